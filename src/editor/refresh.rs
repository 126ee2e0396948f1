//! Brings the picture and the population up to date with the simulation.
//!
//! A *refresh* builds a density map of the view, and counts the whole grid. Both can be slow for a
//! huge grid, so they are done one slab of rows at a time, between inputs. The simulation does not
//! advance until the refresh is complete.

use std::time::Duration;

use super::activity_preview::ActivityPreview;
use super::document::Stamp;
use super::frame::{Frame, MapLimits};
use super::workspace::{BboxAction, Stats, Workspace};
use crate::engine::{Density, EngineKind};
use crate::error::Result;
use crate::life::{Blocks, Census, CensusKind, Point, Rect};
use crate::numbers::saturated;
use crate::platform::clock::Instant;
use crate::render::live::ColourParams;
use crate::render::{Style, TimeStep};
use crate::simulation::Simulation;

/// Everything that a density map depends on. If this is unchanged, the map is still valid.
#[derive(Clone, PartialEq, Eq)]
struct MapKey {
    stamp: Stamp,
    blocks: Blocks,
    style: Style,
}

/// A density map that is being built.
struct PartialMap {
    key: MapKey,
    density: Density,
    slabs_left: Vec<Rect>,
}

/// A generation's census, which is complete once no slabs are left.
struct PartialCount {
    stamp: Stamp,
    kind: CensusKind,
    sum: Census,
    slabs_left: Vec<Rect>,
}

/// How far the picture has got.
#[derive(Clone, Copy)]
pub(crate) struct RefreshProgress {
    /// Whether there has been a frame. Until then the canvas is blank.
    pub has_map: bool,
    /// Whether the picture needs no further work, so that a screenshot of it would be final.
    pub is_final: bool,
    /// The number of different generations drawn so far.
    pub generations_drawn: u64,
}

pub(super) struct Refresh {
    limits: MapLimits,
    /// Whether the front end has drawn the last frame, and so can use another.
    is_frame_allowed: bool,
    /// The frames that the front end has not taken yet.
    frames: Vec<Frame>,
    /// What the last map shows.
    drawn: Option<MapKey>,
    /// Whether that map must be coloured again, because its activity has since been found.
    is_outdated: bool,
    preview: ActivityPreview,
    partial_map: Option<PartialMap>,
    count: Option<PartialCount>,
    /// The time spent on the refresh in progress, or `None` if there is none.
    spent: Option<Duration>,
    /// A running simulation is not refreshed again before this, so that it gets at least half of
    /// the time.
    not_before: Option<Instant>,
    generations_drawn: u64,
}

/// The size of a slab: about as many cells as the engine draws or counts in ten milliseconds.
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
    pub fn new(limits: MapLimits) -> Self {
        Self {
            limits,
            is_frame_allowed: false,
            frames: Vec::new(),
            drawn: None,
            is_outdated: false,
            preview: ActivityPreview::default(),
            partial_map: None,
            count: None,
            spent: None,
            not_before: None,
            generations_drawn: 0,
        }
    }

    pub fn allow_a_frame(&mut self) {
        self.is_frame_allowed = true;
    }

    pub fn take_frames(&mut self) -> Vec<Frame> {
        std::mem::take(&mut self.frames)
    }

    pub fn progress(&self, workspace: &Workspace) -> RefreshProgress {
        let is_at_rest = workspace.document.idle_for().is_none();
        let is_behind = is_at_rest && !self.has_drawn(&Self::key(workspace));
        RefreshProgress {
            has_map: self.has_map(),
            is_final: self.has_final_activity(workspace) && !is_behind,
            generations_drawn: self.generations_drawn,
        }
    }

    fn key(workspace: &Workspace) -> MapKey {
        let Workspace { document, canvas, .. } = workspace;
        MapKey {
            stamp: document.stamp(),
            blocks: canvas.camera.blocks(),
            style: workspace.shown_style(),
        }
    }

    fn wanted_census(workspace: &Workspace) -> CensusKind {
        if workspace.needs_bbox() { CensusKind::Everything } else { CensusKind::Population }
    }

    /// The count, complete or not, if it is of the current cells and includes everything needed.
    fn usable_count(&self, workspace: &Workspace) -> Option<&PartialCount> {
        self.count.as_ref().filter(|count| {
            count.stamp == workspace.document.stamp()
                && [CensusKind::Everything, Self::wanted_census(workspace)].contains(&count.kind)
        })
    }

    pub fn has_map(&self) -> bool {
        self.drawn.is_some()
    }

    fn has_drawn(&self, key: &MapKey) -> bool {
        self.drawn.as_ref() == Some(key) && !self.is_outdated
    }

    /// Whether a paused pattern's activity has been drawn, or is not wanted.
    pub fn has_final_activity(&self, workspace: &Workspace) -> bool {
        !(self.is_outdated || self.preview.is_running() || self.preview.is_wanted(workspace))
    }

    /// Starts the preview of a paused pattern's activity, or sends its result as a frame.
    pub fn update_activity_preview(&mut self, workspace: &mut Workspace) -> Result<()> {
        let key = Self::key(workspace);
        if !self.has_drawn(&key) || workspace.bbox_action.is_some() {
            return Ok(());
        }
        if let Some(activity) = self.preview.take() {
            self.frames.push(Frame::Activity(activity));
            self.is_outdated = true;
        } else if self.preview.is_wanted(workspace) {
            let blank = self.limits.blank_map(key.blocks, key.style, workspace.document.rule());
            self.preview.begin(workspace, blank.blocks)?;
        }
        Ok(())
    }

    pub fn is_in_progress(&self) -> bool {
        self.spent.is_some()
    }

    /// Whether [`Self::work`] would do anything.
    pub fn has_work(&self, workspace: &Workspace) -> bool {
        self.is_in_progress() || self.is_frame_allowed && self.is_due(workspace)
    }

    /// Whether a refresh should start now, because the cells or the camera have changed.
    fn is_due(&self, workspace: &Workspace) -> bool {
        let wanted = Self::key(workspace);
        let is_counted =
            self.usable_count(workspace).is_some_and(|count| count.slabs_left.is_empty());
        let is_current = self.has_drawn(&wanted) && is_counted && workspace.bbox_action.is_none();
        let only_generation_differs = self.drawn.as_ref().is_some_and(|drawn| {
            drawn.stamp.revision == wanted.stamp.revision
                && (drawn.blocks, drawn.style) == (wanted.blocks, wanted.style)
        });
        let is_too_soon = self.not_before.is_some_and(|until| Instant::now() < until)
            && workspace.document.idle_for() == Some(Duration::ZERO);
        !(is_current || workspace.document.is_seeking() || only_generation_differs && is_too_soon)
    }

    /// Works for about `slice`. Returns whether there is something new to show.
    pub fn work(&mut self, workspace: &mut Workspace, slice: Duration) -> Result<bool> {
        if workspace.document.is_seeking() {
            (self.partial_map, self.spent) = (None, None);
        }
        let is_running = workspace.document.player.is_playing();
        workspace.canvas.camera.max_blocks =
            if is_running { self.limits.max_blocks_while_running } else { u64::MAX };
        if !self.has_work(workspace) {
            return Ok(false);
        }
        let started = Instant::now();
        // Normally the map comes before the count, so that the picture keeps up with the camera. A
        // new pattern is counted first, because its bounding box positions the camera.
        let is_camera_placed =
            workspace.bbox_action != Some(BboxAction::Opening) && workspace.has_been_counted;
        self.partial_map.take_if(|_| !is_camera_placed);
        let has_new_map = is_camera_placed && self.map(workspace, started + slice)?;
        let is_over = self.partial_map.is_none() && self.count(workspace, started + slice)?;

        let spent = self.spent.take().unwrap_or_default() + started.elapsed();
        if is_over {
            self.not_before = Some(Instant::now() + spent);
        } else {
            self.spent = Some(spent);
        }
        Ok(has_new_map || is_over)
    }

    /// Continues the map until `deadline`. Returns whether a new one was made into a frame.
    fn map(&mut self, workspace: &mut Workspace, deadline: Instant) -> Result<bool> {
        let key = Self::key(workspace);
        let simulation = workspace.document.simulation();
        let mut partial_map = match self.partial_map.take() {
            // Finish the map even if the camera has moved, or a long movement would never get one.
            Some(partial_map) if partial_map.key.stamp == key.stamp => partial_map,
            _ if self.has_drawn(&key) => return Ok(false),
            _ => {
                let density = self.limits.blank_map(key.blocks, key.style, simulation.rule());
                let slabs_left = simulation.slabs(density.blocks.cells(), slab_cells(simulation));
                PartialMap { key, density, slabs_left }
            }
        };
        while let Some(slab) = partial_map.slabs_left.pop() {
            simulation.add_to_density(slab, &mut partial_map.density)?;
            if Instant::now() >= deadline && !partial_map.slabs_left.is_empty() {
                self.partial_map = Some(partial_map);
                return Ok(false);
            }
        }

        let PartialMap { key, density, .. } = partial_map;
        let Stamp { revision, generation } = &key.stamp;
        let before = self.drawn.as_ref().map(|before| &before.stamp);
        let before = before
            .filter(|before| before.revision == *revision && before.generation <= *generation);
        let elapsed = before.map(|before| generation.since(&before.generation).saturated());
        self.generations_drawn += u64::from(elapsed != Some(0));
        let params = ColourParams {
            style: key.style,
            rule: workspace.document.rule(),
            population: saturated(&workspace.shown.population),
            time_step: TimeStep::new(elapsed.unwrap_or(0), generation.is_odd()),
            continues_run: elapsed.is_some(),
        };
        self.frames.push(Frame::Map { density, params });
        self.is_frame_allowed = false;
        let has_the_same_view = self.drawn.as_ref().is_some_and(|drawn| {
            (drawn.blocks, drawn.style.colouring, drawn.style.has_trails)
                == (key.blocks, key.style.colouring, key.style.has_trails)
        });
        self.preview.note(has_the_same_view && elapsed.is_some(), elapsed != Some(0));
        (self.drawn, self.is_outdated) = (Some(key), false);
        Ok(true)
    }

    /// Continues the count until `deadline`. Returns whether the workspace was given the result.
    fn count(&mut self, workspace: &mut Workspace, deadline: Instant) -> Result<bool> {
        if self.usable_count(workspace).is_none() {
            self.count = None;
        }
        let (stamp, kind) = (workspace.document.stamp(), Self::wanted_census(workspace));
        let simulation = workspace.document.simulation();
        let has_bbox = kind == CensusKind::Everything;
        let generation = stamp.generation.clone();
        let mut new = PartialCount { stamp, kind, sum: Census::default(), slabs_left: Vec::new() };
        if simulation.capabilities().compresses_cells {
            // Counting is quick, but the population may not fit in a census.
            let population = simulation.exact_population()?.0;
            let bbox = if has_bbox { simulation.bbox()? } else { None };
            workspace.counted(Stats { generation, population, bbox }, has_bbox);
            self.count = Some(new);
            return Ok(true);
        }
        let count = self.count.get_or_insert_with(|| {
            let cells = slab_cells(simulation) / if has_bbox { 2 } else { 1 };
            new.slabs_left = simulation.slabs(Rect::EVERYWHERE, cells);
            new
        });
        // Run past the deadline rather than leave a single slab for the next slice.
        if count.slabs_left.len() > 1 && Instant::now() >= deadline {
            return Ok(false);
        }
        while let Some(slab) = count.slabs_left.pop() {
            count.sum = count.sum.plus(simulation.census_in(slab, count.kind, Point::default())?);
            if count.slabs_left.len() > 1 && Instant::now() >= deadline {
                return Ok(false);
            }
        }
        let Census { population, bbox, .. } = count.sum;
        let stats = Stats { generation, population: population.into(), bbox };
        workspace.counted(stats, count.kind == CensusKind::Everything);
        Ok(true)
    }
}
