//! Changing the engine in mid-run.

use super::Simulation;
use super::setup::active_area;
use crate::engine::{self, Built, Decision, EngineKind, Options, SLAB_CELLS, Workload};
use crate::error::{Error, Result};
use crate::life::Rect;

/// `auto` thinks again after this many updates: some tens of milliseconds of a CPU.
const UPDATES_BETWEEN_LOOKS: u128 = 1 << 32;

impl Simulation {
    pub(crate) fn is_free_to_move(&self) -> bool {
        self.options.leaves_the_choice() && self.cluster.ranks().is_none()
    }

    /// Moves to a hardware GPU, if the pattern has grown enough to be worth one.
    pub(super) fn look_for_a_gpu(&mut self) -> Result<()> {
        let Some(before) = self.last_look.filter(|_| !self.is_a_tree()) else { return Ok(()) };
        let work = self.work();
        if work.updates - before.updates < UPDATES_BETWEEN_LOOKS {
            return Ok(());
        }
        self.last_look = Some(work);

        let generations = u128::from(work.generations - before.generations).max(1);
        let computed = ((work.updates - before.updates) / generations) as u64;
        let left =
            self.options.expected_generations.and_then(|all| all.checked_sub(work.generations));
        let mut workload = Workload { active_cells: computed, ..self.setup.workload() };
        // The count below is taken only if it could matter.
        if !workload.is_worth_a_gpu(left) {
            return Ok(());
        }
        // A thin stream of gliders keeps many tiles awake, but is judged as it would be at the start.
        workload.active_cells = computed.min(active_area(self.population()?));
        workload.cells_to_move =
            self.occupied().iter().map(|region| region.rect.area() as u64).sum();

        match engine::decide(&workload, left, || engine::offer(&self.options)) {
            Decision::Cpu => {}
            Decision::CpuForWantOfGpu(_) => self.last_look = None,
            Decision::Gpu => {
                self.last_look = None;
                if let Err(error) = self.move_to(EngineKind::Gpu) {
                    self.notices.push(format!("{error}, so this stays on the CPU"));
                }
            }
        }
        Ok(())
    }

    /// Goes on on the CPU if `auto` chose a GPU that has run out of memory, and fails otherwise.
    pub(super) fn leave_a_full_gpu(&mut self, why: String) -> Result<()> {
        if self.built.adapter.is_some()
            && self.is_free_to_move()
            && self.move_to(EngineKind::Cpu).is_ok()
        {
            self.notices.push(format!("{why}, so this goes on on the CPU"));
            return Ok(());
        }
        Err(Error::OutOfMemory(why))
    }

    /// Goes on on the CPU, whichever engine was asked for: a wrong cell is worse than a slow one.
    pub(super) fn leave_a_wrong_gpu(&mut self, why: &str) -> Result<()> {
        self.move_to(EngineKind::Cpu).map_err(|error| match error {
            // The cells are sound, and can be saved.
            Error::TooLarge(cause) | Error::OutOfMemory(cause) => {
                Error::OutOfMemory(format!("{why}, and the CPU cannot take over: {cause}"))
            }
            error => error,
        })?;
        self.notices.push(format!("{why}, so this goes on on the CPU"));
        Ok(())
    }

    /// After an error it is still on the old engine, and nothing is lost.
    pub(super) fn move_to(&mut self, engine: EngineKind) -> Result<()> {
        self.finish_steps()?;
        let options = Options { engine, adapter: None, ..self.options.clone() };
        let mut built = if self.is_at_its_start() {
            // A soup is quicker to make again than to copy.
            let mut built = self.cluster.build(self.setup.workload(), &options)?;
            self.setup.seed.plant(&mut built)?;
            built
        } else {
            self.copied(&options)?
        };
        self.notices
            .extend(self.built.engine.take_notices().into_iter().chain(built.notice.clone()));
        // An engine that counts moves only to another that does, so the log goes on unbroken.
        built.engine.count_populations(self.counts_populations())?;
        self.install(built);
        Ok(())
    }

    pub(super) fn install(&mut self, built: Built) {
        self.built = built;
        if !self.engines.contains(&self.built.kind) {
            self.engines.push(self.built.kind);
        }
    }

    /// A new engine that holds the current cells.
    pub(super) fn copied(&mut self, options: &Options) -> Result<Built> {
        let mut built = self.cluster.build(self.setup.workload(), options)?;
        self.copy_cells_to(&mut built)?;
        Ok(built)
    }

    /// `other` is empty, and has the same rule and grid.
    pub(super) fn copy_cells_to(&mut self, other: &mut Built) -> Result<()> {
        if let Some(own) = self.built.as_hashlife() {
            return other.plant(own.tree(), Default::default());
        }
        for slab in self.slabs(Rect::EVERYWHERE, SLAB_CELLS) {
            let cells = self.read(slab)?;
            if let Some(bbox) = cells.bbox() {
                other.engine.write(bbox, &cells)?.wait()?;
            }
        }
        Ok(())
    }
}
