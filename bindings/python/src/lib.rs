//! The native half of the Python package, imported as `lifewarp._native`.
//!
//! The public API is the Python code in `python/lifewarp/`, which checks its arguments and calls
//! this module. `Start` describes a first generation, `Simulation` steps it, and `identify`,
//! `search` and `sweep` each do a whole job. Counts of any size cross the boundary as decimal
//! strings, and reports as JSON. Long calls release the GIL and respond to Ctrl-C.

mod arguments;
mod calls;
mod jobs;
mod searches;
mod simulation;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::arguments::Start;
    #[pymodule_export]
    use crate::jobs::{identify, sweep};
    #[pymodule_export]
    use crate::searches::{Pattern, merge, search};
    #[pymodule_export]
    use crate::simulation::Simulation;
}
