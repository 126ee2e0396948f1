//! Counts and draws one whole generation in slices, so that the window answers all the while.
//! The simulation stands still from a refresh's first slice to its last.

use std::time::{Duration, Instant};

use super::document::Stamp;
use super::workspace::Workspace;
use crate::engine::EngineKind;
use crate::error::Result;
use crate::life::{Blocks, Census, Rect, Tally};
use crate::render::live::Painter;
use crate::simulation::Simulation;

/// All that a map depends on.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Subject {
    stamp: Stamp,
    blocks: Blocks,
    has_trails: bool,
}

struct Underway {
    subject: Subject,
    /// The slabs still to draw, and then to count.
    drawing: Vec<Rect>,
    tallying: Option<Tallying>,
    is_drawn: bool,
    spent: Duration,
}

struct Tallying {
    slabs: Vec<Rect>,
    tally: Tally,
    sum: Census,
}

#[derive(Default)]
pub(super) struct Refresh {
    drawn: Option<Subject>,
    counted: Option<(Stamp, Tally, Census)>,
    underway: Option<Underway>,
    /// A running simulation is left alone until then, so that it gets at least half of the time.
    rests_until: Option<Instant>,
    /// The generations that have been drawn.
    pub drawings: u64,
}

/// About as many cells as are drawn or counted in ten milliseconds.
fn slab_cells(simulation: &Simulation) -> u64 {
    match (simulation.engine(), simulation.adapter().map(|adapter| adapter.software)) {
        (EngineKind::Gpu, Some(false)) => 1 << 32,
        (EngineKind::Gpu, _) => 1 << 25,
        (_, Some(false)) => 1 << 26,
        (EngineKind::Cpu, _) => 1 << 24,
        _ => 1 << 20,
    }
}

impl Refresh {
    fn subject(workspace: &Workspace) -> Subject {
        Subject {
            stamp: workspace.document.stamp(),
            blocks: workspace.camera.blocks(),
            has_trails: workspace.switches.has_trails,
        }
    }

    fn tally(workspace: &Workspace) -> Tally {
        if workspace.needs_bbox() { Tally::Everything } else { Tally::Population }
    }

    fn has_count(&self, workspace: &Workspace) -> bool {
        self.counted.is_some_and(|(stamp, tally, _)| {
            stamp == workspace.document.stamp()
                && [Tally::Everything, Self::tally(workspace)].contains(&tally)
        })
    }

    pub fn is_under_way(&self) -> bool {
        self.underway.is_some()
    }

    /// Whether the screen lags behind the cells or the camera, and it is time to catch up.
    pub fn is_due(&self, workspace: &Workspace) -> bool {
        let wanted = Self::subject(workspace);
        let is_current =
            self.drawn == Some(wanted) && self.has_count(workspace) && workspace.aim.is_none();
        let has_only_run = self.drawn.is_some_and(|drawn| {
            Subject { stamp: Stamp { generation: wanted.stamp.generation, ..drawn.stamp }, ..drawn }
                == wanted
        });
        let is_resting = self.rests_until.is_some_and(|until| Instant::now() < until)
            && workspace.document.idle_for() == Some(Duration::ZERO);
        !(is_current || workspace.document.is_away() || has_only_run && is_resting)
    }

    /// Works for about `slice`, and says whether there is something new to show.
    pub fn work(
        &mut self,
        workspace: &mut Workspace,
        painter: &mut Painter,
        slice: Duration,
    ) -> Result<bool> {
        let started = Instant::now();
        let wanted = Self::subject(workspace);
        self.underway.take_if(|underway| {
            underway.subject.stamp != wanted.stamp || workspace.document.is_away()
        });
        let mut underway = match self.underway.take() {
            // A moved camera comes before the count, which is taken up again afterwards.
            Some(underway) if underway.is_drawn && underway.subject != wanted => Underway {
                tallying: underway.tallying,
                spent: underway.spent,
                ..self.begin(workspace, painter)
            },
            Some(underway) => underway,
            None if self.is_due(workspace) => self.begin(workspace, painter),
            None => return Ok(false),
        };
        let has_time = || started.elapsed() < slice;
        let mut is_new = false;

        while let Some(slab) = underway.drawing.pop_if(|_| has_time()) {
            painter.add(workspace.document.simulation(), slab)?;
        }
        if underway.drawing.is_empty() && !std::mem::replace(&mut underway.is_drawn, true) {
            self.publish(underway.subject, painter)?;
            is_new = true;
        }
        if let Some(Tallying { slabs, tally, sum }) = &mut underway.tallying {
            // One slab is never left over for a frame of its own.
            while let Some(slab) =
                (has_time() || slabs.len() == 1 && underway.is_drawn).then(|| slabs.pop()).flatten()
            {
                *sum = sum.plus(workspace.document.simulation().census_in(slab, *tally)?);
            }
        }
        underway.spent += started.elapsed();
        if !underway.is_drawn
            || underway.tallying.as_ref().is_some_and(|tallying| !tallying.slabs.is_empty())
        {
            self.underway = Some(underway);
            return Ok(is_new);
        }
        self.rests_until = Some(Instant::now() + underway.spent);
        self.counted = underway
            .tallying
            .map(|tallying| (wanted.stamp, tallying.tally, tallying.sum))
            .or(self.counted);
        if let Some((stamp, tally, census)) = self.counted {
            workspace.counted(stamp.generation, census, tally == Tally::Everything);
        }
        Ok(true)
    }

    fn begin(&self, workspace: &mut Workspace, painter: &mut Painter) -> Underway {
        let (subject, tally, has_count) =
            (Self::subject(workspace), Self::tally(workspace), self.has_count(workspace));
        let simulation = workspace.document.simulation();
        let (is_drawn, cells) = (self.drawn == Some(subject), slab_cells(simulation));
        let drawing = if is_drawn {
            Vec::new()
        } else {
            simulation.slabs(painter.begin(subject.blocks), cells)
        };
        let cells = if tally == Tally::Everything { cells / 2 } else { cells };
        let tallying = (!has_count).then(|| Tallying {
            slabs: simulation.slabs(Rect::EVERYWHERE, cells),
            tally,
            sum: Census::default(),
        });
        Underway { subject, drawing, tallying, is_drawn, spent: Duration::ZERO }
    }

    fn publish(&mut self, subject: Subject, painter: &mut Painter) -> Result<()> {
        let Stamp { revision, generation } = subject.stamp;
        let fading = match self.drawn.replace(subject).map(|before| before.stamp) {
            Some(before) if before.revision == revision && before.generation <= generation => {
                (generation - before.generation).min(3)
            }
            _ => u64::MAX,
        };
        self.drawings += u64::from(fading > 0);
        painter.finish(subject.has_trails.then_some(fading))
    }
}
