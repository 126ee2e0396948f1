//! What `python/lifewarp/` is made of. Large numbers and reports pass as text.

mod arguments;
mod jobs;
mod simulation;
mod waiting;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::arguments::Start;
    #[pymodule_export]
    use crate::jobs::{identify, search, sweep};
    #[pymodule_export]
    use crate::simulation::Simulation;
}
