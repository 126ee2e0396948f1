//! Counts and draws one whole generation in slices, so that the window answers all the while.
//! The simulation stands still from a refresh's first slice to its last.

use std::time::{Duration, Instant};

use super::foresight::Foresight;
use crate::editor::{Aim, Headcount, Stamp, Workspace};
use crate::engine::{Density, EngineKind};
use crate::error::Result;
use crate::life::{Blocks, Census, Point, Rect, Tally};
use crate::numbers::saturated;
use crate::render::live::{ColourParams, Painter};
use crate::render::{Look, Passage};
use crate::simulation::Simulation;

/// All that a map depends on.
#[derive(Clone, PartialEq, Eq)]
struct Subject {
    stamp: Stamp,
    blocks: Blocks,
    look: Look,
}

/// A map in the making.
struct Mapping {
    subject: Subject,
    density: Density,
    slabs_left: Vec<Rect>,
}

/// A generation's count, which is whole once no slab is left.
struct PartCount {
    stamp: Stamp,
    tally: Tally,
    sum: Census,
    slabs_left: Vec<Rect>,
}

#[derive(Default)]
pub(super) struct Refresh {
    /// What the painter's map is of.
    drawn: Option<Subject>,
    /// Whether that must be drawn again, since more is known of it.
    is_outdated: bool,
    foresight: Foresight,
    mapping: Option<Mapping>,
    count: Option<PartCount>,
    /// The time that the refresh under way has taken so far.
    spent: Option<Duration>,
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
            look: workspace.switches.look,
        }
    }

    fn tally(workspace: &Workspace) -> Tally {
        if workspace.needs_bbox() { Tally::Everything } else { Tally::Population }
    }

    /// The count, whole or not, if it is of the current cells and has all that is wanted.
    fn usable_count(&self, workspace: &Workspace) -> Option<&PartCount> {
        self.count.as_ref().filter(|count| {
            count.stamp == workspace.document.stamp()
                && [Tally::Everything, Self::tally(workspace)].contains(&count.tally)
        })
    }

    pub fn has_a_map(&self) -> bool {
        self.drawn.is_some()
    }

    fn has_drawn(&self, subject: &Subject) -> bool {
        self.drawn.as_ref() == Some(subject) && !self.is_outdated
    }

    /// Whether the picture is as good as it will get, or is changing anyway.
    pub fn is_settled(&self, workspace: &Workspace) -> bool {
        !(self.is_outdated || self.foresight.is_at_work() || self.foresight.is_wanted(workspace))
    }

    /// Begins or takes in a look at a paused pattern's activity.
    pub fn foresee(&mut self, workspace: &mut Workspace, painter: &mut Painter) -> Result<()> {
        let subject = Self::subject(workspace);
        if !self.has_drawn(&subject) || workspace.aim.is_some() {
            return Ok(());
        }
        if let Some(seen) = self.foresight.take() {
            painter.set_history(&seen);
            self.is_outdated = true;
        } else if self.foresight.is_wanted(workspace) {
            self.foresight.begin(workspace, painter.blank_density(subject.blocks).blocks)?;
        }
        Ok(())
    }

    pub fn is_under_way(&self) -> bool {
        self.spent.is_some()
    }

    /// Whether the screen lags behind the cells or the camera, and it is time to catch up.
    pub fn is_due(&self, workspace: &Workspace) -> bool {
        let wanted = Self::subject(workspace);
        let is_counted =
            self.usable_count(workspace).is_some_and(|count| count.slabs_left.is_empty());
        let is_current = self.has_drawn(&wanted) && is_counted && workspace.aim.is_none();
        let has_only_run = self.drawn.as_ref().is_some_and(|drawn| {
            drawn.stamp.revision == wanted.stamp.revision
                && (drawn.blocks, drawn.look) == (wanted.blocks, wanted.look)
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
        if workspace.document.is_away() {
            (self.mapping, self.spent) = (None, None);
        }
        if !self.is_under_way() && !self.is_due(workspace) {
            return Ok(false);
        }
        let started = Instant::now();
        // The map comes before the count, so that a moved camera is answered soon.
        // A new pattern is counted first, since that aims the camera.
        let is_aimed = workspace.aim != Some(Aim::Opening) && workspace.has_been_counted;
        self.mapping.take_if(|_| !is_aimed);
        let has_new_map = is_aimed && self.map(workspace, painter, started + slice)?;
        let is_over = self.mapping.is_none() && self.count(workspace, started + slice)?;

        let spent = self.spent.take().unwrap_or_default() + started.elapsed();
        if is_over {
            self.rests_until = Some(Instant::now() + spent);
        } else {
            self.spent = Some(spent);
        }
        Ok(has_new_map || is_over)
    }

    /// Goes on with the map, and says whether the painter was given a new one.
    fn map(
        &mut self,
        workspace: &mut Workspace,
        painter: &mut Painter,
        deadline: Instant,
    ) -> Result<bool> {
        let subject = Self::subject(workspace);
        let simulation = workspace.document.simulation();
        let mut mapping = match self.mapping.take() {
            // It is finished even if the camera has moved, or a long glide would show nothing.
            Some(mapping) if mapping.subject.stamp == subject.stamp => mapping,
            _ if self.has_drawn(&subject) => return Ok(false),
            _ => {
                let density = painter.blank_density(subject.blocks);
                let slabs_left = simulation.slabs(density.blocks.cells(), slab_cells(simulation));
                Mapping { subject, density, slabs_left }
            }
        };
        while let Some(slab) = mapping.slabs_left.pop() {
            simulation.add_to_density(slab, &mut mapping.density)?;
            if Instant::now() >= deadline && !mapping.slabs_left.is_empty() {
                self.mapping = Some(mapping);
                return Ok(false);
            }
        }

        let Mapping { subject, density, .. } = mapping;
        let Stamp { revision, generation } = &subject.stamp;
        let before = self.drawn.as_ref().map(|before| &before.stamp);
        let before = before
            .filter(|before| before.revision == *revision && before.generation <= *generation);
        let elapsed = before.map(|before| saturated(&(generation - &before.generation)));
        self.drawings += u64::from(elapsed != Some(0));
        let params = ColourParams {
            look: subject.look,
            rule: workspace.document.rule(),
            population: saturated(&workspace.shown.population),
            passage: Passage::new(elapsed.unwrap_or(0), generation.bit(0)),
            continues_run: elapsed.is_some(),
        };
        painter.update(density, params)?;
        let has_the_same_view = self.drawn.as_ref().is_some_and(|drawn| {
            (drawn.blocks, drawn.look.colouring, drawn.look.has_trails)
                == (subject.blocks, subject.look.colouring, subject.look.has_trails)
        });
        self.foresight.note(has_the_same_view && elapsed.is_some(), elapsed != Some(0));
        (self.drawn, self.is_outdated) = (Some(subject), false);
        Ok(true)
    }

    /// Goes on with the count, and says whether the workspace was given it.
    fn count(&mut self, workspace: &mut Workspace, deadline: Instant) -> Result<bool> {
        if self.usable_count(workspace).is_none() {
            self.count = None;
        }
        let (stamp, tally) = (workspace.document.stamp(), Self::tally(workspace));
        let simulation = workspace.document.simulation();
        if simulation.is_a_tree() {
            let (generation, population) =
                (stamp.generation.clone(), simulation.exact_population()?.0);
            let bbox = if tally == Tally::Everything { simulation.bbox()? } else { None };
            workspace
                .counted(Headcount { generation, population, bbox }, tally == Tally::Everything);
            self.count =
                Some(PartCount { stamp, tally, sum: Census::default(), slabs_left: Vec::new() });
            return Ok(true);
        }
        let count = self.count.get_or_insert_with(|| {
            let cells = slab_cells(simulation) / if tally == Tally::Everything { 2 } else { 1 };
            PartCount {
                stamp: stamp.clone(),
                tally,
                sum: Census::default(),
                slabs_left: simulation.slabs(Rect::EVERYWHERE, cells),
            }
        });
        // One slab is never left over for a frame of its own.
        if count.slabs_left.len() > 1 && Instant::now() >= deadline {
            return Ok(false);
        }
        while let Some(slab) = count.slabs_left.pop() {
            count.sum =
                count.sum.plus(simulation.census_in(slab, count.tally, Point::default())?);
            if count.slabs_left.len() > 1 && Instant::now() >= deadline {
                return Ok(false);
            }
        }
        let Census { population, bbox, .. } = count.sum;
        workspace.counted(
            Headcount { generation: stamp.generation, population: population.into(), bbox },
            count.tally == Tally::Everything,
        );
        Ok(true)
    }
}
