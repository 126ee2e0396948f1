//! Counts and draws one whole generation in slices, so that the window answers all the while.
//! The simulation stands still from a survey's first slice to its last.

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

struct Pending {
    subject: Subject,
    /// The bands still to draw, and then to count.
    drawing: Vec<Rect>,
    counting: Option<Counting>,
    is_drawn: bool,
    spent: Duration,
}

struct Counting {
    bands: Vec<Rect>,
    tally: Tally,
    sum: Census,
}

#[derive(Default)]
pub(super) struct Survey {
    drawn: Option<Subject>,
    counted: Option<(Stamp, Tally, Census)>,
    pending: Option<Pending>,
    /// A running simulation is left alone until then, so that it gets at least half of the time.
    rests_until: Option<Instant>,
    /// The generations that have been drawn.
    pub drawings: u64,
}

/// About as many cells as are drawn or counted in ten milliseconds.
fn band_cells(simulation: &Simulation) -> u64 {
    match (simulation.engine(), simulation.adapter().map(|adapter| adapter.software)) {
        (EngineKind::Gpu, Some(false)) => 1 << 32,
        (EngineKind::Gpu, _) => 1 << 25,
        (_, Some(false)) => 1 << 26,
        (EngineKind::Cpu, _) => 1 << 24,
        _ => 1 << 20,
    }
}

impl Survey {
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
        self.pending.is_some()
    }

    /// Whether the screen lags behind the cells or the camera, and it is time to catch up.
    pub fn is_due(&self, workspace: &Workspace) -> bool {
        let wanted = Self::subject(workspace);
        let is_current =
            self.drawn == Some(wanted) && self.has_count(workspace) && workspace.framing.is_none();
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
        self.pending.take_if(|pending| {
            pending.subject.stamp != wanted.stamp || workspace.document.is_away()
        });
        let mut pending = match self.pending.take() {
            // A moved camera comes before the count, which is taken up again afterwards.
            Some(pending) if pending.is_drawn && pending.subject != wanted => Pending {
                counting: pending.counting,
                spent: pending.spent,
                ..self.begin(workspace, painter)
            },
            Some(pending) => pending,
            None if self.is_due(workspace) => self.begin(workspace, painter),
            None => return Ok(false),
        };
        let has_time = || started.elapsed() < slice;
        let mut is_new = false;

        while let Some(band) = pending.drawing.pop_if(|_| has_time()) {
            painter.add(workspace.document.simulation(), band)?;
        }
        if pending.drawing.is_empty() && !std::mem::replace(&mut pending.is_drawn, true) {
            self.publish(pending.subject, painter)?;
            is_new = true;
        }
        if let Some(Counting { bands, tally, sum }) = &mut pending.counting {
            // One band is never left over for a frame of its own.
            while let Some(band) =
                (has_time() || bands.len() == 1 && pending.is_drawn).then(|| bands.pop()).flatten()
            {
                *sum = sum.plus(workspace.document.simulation().census_in(band, *tally)?);
            }
        }
        pending.spent += started.elapsed();
        if !pending.is_drawn
            || pending.counting.as_ref().is_some_and(|counting| !counting.bands.is_empty())
        {
            self.pending = Some(pending);
            return Ok(is_new);
        }
        self.rests_until = Some(Instant::now() + pending.spent);
        self.counted = pending
            .counting
            .map(|counting| (wanted.stamp, counting.tally, counting.sum))
            .or(self.counted);
        if let Some((stamp, tally, census)) = self.counted {
            workspace.counted(stamp.generation, census, tally == Tally::Everything);
        }
        Ok(true)
    }

    fn begin(&self, workspace: &mut Workspace, painter: &mut Painter) -> Pending {
        let (subject, tally, has_count) =
            (Self::subject(workspace), Self::tally(workspace), self.has_count(workspace));
        let simulation = workspace.document.simulation();
        let (is_drawn, cells) = (self.drawn == Some(subject), band_cells(simulation));
        let drawing = if is_drawn {
            Vec::new()
        } else {
            simulation.bands(painter.begin(subject.blocks), cells)
        };
        let cells = if tally == Tally::Everything { cells / 2 } else { cells };
        let counting = (!has_count).then(|| Counting {
            bands: simulation.bands(Rect::EVERYWHERE, cells),
            tally,
            sum: Census::default(),
        });
        Pending { subject, drawing, counting, is_drawn, spent: Duration::ZERO }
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
