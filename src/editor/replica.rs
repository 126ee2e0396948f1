//! Rebuilds a moment of the history in a separate simulation, for saving and for crash recovery.

use num_bigint::BigUint;

use crate::engine::Options;
use crate::error::{Error, Result};
use crate::life::{Cells, Rect};
use crate::simulation::{Count, Setup, Simulation};

/// A start and the edits that follow it. It owns its data, so it can be sent to another thread.
pub(super) struct Replica {
    pub start: Setup,
    /// The edits, earliest first.
    pub edits: Vec<Edit>,
    /// The generation at which to stop.
    pub generation: BigUint,
}

pub(super) struct Edit {
    pub generation: BigUint,
    pub rect: Rect,
    pub cells: Cells,
}

impl Replica {
    /// Runs the replay. Fails as soon as `goes_on` returns `false`.
    pub fn make(self, options: &Options, goes_on: impl Fn() -> bool) -> Result<Simulation> {
        let mut simulation = Simulation::from_setup(self.start, options)?;
        simulation.disown_origin();
        let reach = |simulation: &mut Simulation, generation: BigUint| {
            let way = Count(generation - simulation.exact_generation().0);
            simulation.leap_while(&way, &goes_on)?;
            if goes_on() { Ok(()) } else { Err(Error::Failed("the replay was called off".into())) }
        };
        for Edit { generation, rect, cells } in self.edits {
            reach(&mut simulation, generation)?;
            simulation.set_cells(rect, &cells)?;
        }
        reach(&mut simulation, self.generation).map(|()| simulation)
    }
}
