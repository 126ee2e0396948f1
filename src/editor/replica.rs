//! A moment of the history, made again on a simulation of its own.

use num_bigint::BigUint;

use crate::engine::Options;
use crate::error::{Error, Result};
use crate::life::{Cells, Rect};
use crate::simulation::{Count, Setup, Simulation};

/// All that it takes, so that another thread can do it.
pub(super) struct Replica {
    pub start: Setup,
    /// The earliest first.
    pub edits: Vec<Edit>,
    pub generation: BigUint,
}

pub(super) struct Edit {
    pub generation: BigUint,
    pub rect: Rect,
    pub cells: Cells,
}

impl Replica {
    /// It fails as soon as `goes_on` says no.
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
