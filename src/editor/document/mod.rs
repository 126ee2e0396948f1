//! The pattern in the window, which can be run, edited and moved through its history.
//!
//! Running forwards is the [`Player`]'s job. Anything else, such as undo or stepping back, starts a
//! [`Seek`], which replays the [`History`] in slices. While that is in progress the simulation
//! holds intermediate cells, which must not be shown or edited.

mod seek;

use std::collections::VecDeque;
use std::time::Duration;

use super::history::{BranchId, Change, History, Position, SeekStep};
use super::replay::Replay;
use super::timeline::Timeline;
use super::undo::UndoStacks;
use crate::engine::Options;
use crate::error::{Error, Result};
use crate::generation::Generation;
use crate::life::rule::{B0Mode, Randomness};
use crate::life::{Cells, Rect, Rule, Sample, Universe};
use crate::platform::clock::Instant;
use crate::run::Player;
use crate::simulation::{InitialCells, ResolvedStart, SLICE, Simulation, Until, check_rule};

/// When the stored edits exceed this size, the history is discarded.
const MAX_HISTORY_BYTES: u64 = 2 << 30;

/// Identifies the current cells: if the cells change, so does the stamp.
#[derive(Clone, PartialEq, Eq)]
pub(crate) struct Stamp {
    /// Counts every change other than running forwards.
    pub revision: u64,
    pub generation: Generation,
}

/// A position that the user can choose to save, and its name in the Save dialog.
#[derive(Clone, PartialEq)]
pub(crate) struct Version {
    pub name: &'static str,
    /// Which of the document's successive histories the position belongs to.
    history_number: u64,
    position: Position,
}

impl Version {
    /// Whether the two are the same position, whatever their names.
    pub fn is_like(&self, other: &Self) -> bool {
        self.is_of_the_same_pattern(other) && self.position == other.position
    }

    /// False if another pattern was opened between the two.
    pub fn is_of_the_same_pattern(&self, other: &Self) -> bool {
        self.history_number == other.history_number
    }

    pub fn generation(&self) -> &Generation {
        &self.position.generation
    }
}

/// A move through the history that is in progress.
struct Seek {
    destination: Position,
    /// The steps still to do.
    steps: VecDeque<SeekStep>,
    origin: Position,
    /// The undo stacks before the seek, to restore if it is cancelled.
    undo_stacks: UndoStacks,
    rollback: Rollback,
}

/// How to return to the origin if a seek is cancelled.
enum Rollback {
    /// The seek has only run forwards, so it can simply stop.
    Unneeded,
    /// Load this copy of the cells.
    Copy(Box<ResolvedStart>),
    /// Swap the original simulation back in. It was too large to copy, so the seek uses a second
    /// one.
    SwapBack(Box<Simulation>),
    /// Seek back to the origin. Either there was no memory for a copy, or only patches were applied
    /// or undone.
    Replay,
}

pub(crate) struct Document {
    pub player: Player,
    pub options: Options,
    history: History,
    /// The number of earlier histories that have been discarded.
    history_number: u64,
    undo_stacks: UndoStacks,
    timeline: Timeline,
    /// The branch that the simulation's cells are on.
    branch: BranchId,
    /// The position that was last opened or saved.
    saved: Option<Position>,
    seek: Option<Seek>,
    revision: u64,
    /// Work that takes no longer than this is done before the call returns, so that the next input
    /// sees its result.
    pub(super) blocking_time: Duration,
    /// The running time left until the next keyframe.
    until_keyframe: Duration,
}

impl Document {
    pub fn new(player: Player, options: Options) -> Self {
        let history = History::new(player.run.simulation.start().clone());
        let first = history.start_of(History::FIRST);
        Self {
            history,
            history_number: 0,
            undo_stacks: UndoStacks::new(first.clone()),
            timeline: Timeline::new(first.clone()),
            player,
            options,
            branch: History::FIRST,
            saved: Some(first),
            seek: None,
            revision: 0,
            blocking_time: Duration::from_millis(20),
            until_keyframe: Duration::from_millis(200),
        }
    }

    /// Loads another pattern, and discards the history. On an error, nothing changes.
    pub fn replace(&mut self, start: ResolvedStart) -> Result<()> {
        self.player.run.simulation = Simulation::from_resolved(start.clone(), &self.options)?;
        self.forget_all_before(start);
        self.saved = Some(self.now());
        self.seek = None;
        self.player.pause();
        self.changed();
        Ok(())
    }

    pub fn simulation(&mut self) -> &mut Simulation {
        &mut self.player.run.simulation
    }

    /// The rule, including its B0 mode.
    pub fn rule(&self) -> Rule {
        self.player.run.simulation.start().rule
    }

    /// The synchrony, the noise and their seed. If the rule is deterministic, the seed is the one
    /// with which the pattern was opened.
    pub fn randomness(&self) -> Randomness {
        let seed = self.history.first_start().seed();
        self.rule().randomness().unwrap_or(Randomness::default().with_seed(seed))
    }

    /// The B0 mode. If the rule has no B0, this is the mode that a B0 rule would get by default:
    /// literal for a soup, and otherwise relative.
    pub fn b0(&self) -> B0Mode {
        let simulation = &self.player.run.simulation;
        simulation.b0().unwrap_or(match simulation.start().cells {
            InitialCells::Soup { .. } => B0Mode::Literal,
            _ => B0Mode::Relative,
        })
    }

    pub fn universe(&self) -> Universe {
        self.player.run.simulation.universe()
    }

    pub fn stamp(&self) -> Stamp {
        Stamp { revision: self.revision, generation: self.player.generation() }
    }

    /// The position that the simulation is actually at.
    fn now(&self) -> Position {
        Position { branch: self.branch, generation: self.player.generation() }
    }

    /// The current position as the user sees it: the destination, if a seek is in progress.
    fn position(&self) -> Position {
        self.seek.as_ref().map_or_else(|| self.now(), |seek| seek.destination.clone())
    }

    /// Whether a seek is in progress, so that the simulation's cells are not the ones to show.
    pub fn is_seeking(&self) -> bool {
        self.seek.is_some()
    }

    /// The generation that the document is seeking or stepping to, if any.
    pub fn goal(&self) -> Option<Generation> {
        if self.is_seeking() { Some(self.position().generation) } else { self.player.destination() }
    }

    /// Running alone does not count as an edit, since it can be repeated.
    pub fn has_unsaved_edits(&self) -> bool {
        self.saved.as_ref().is_none_or(|saved| saved.branch != self.undo_stacks.last_edit)
    }

    /// Whether there are unsaved edits at any generation but the current one. Saving the current
    /// generation would then lose what was drawn.
    pub fn has_edits_at_other_generations(&self) -> bool {
        if !self.has_unsaved_edits() {
            return false;
        }
        let now = self.position();
        let since = self.saved.as_ref().map_or(History::FIRST, |saved| saved.branch);
        // All of a recovered pattern is unsaved, including its first generation.
        let has_left_the_start =
            self.saved.is_none() && self.history.first_generation() != now.generation;
        has_left_the_start
            || self.last_edit().position != now
            || self.history.edits_since(since, now.branch).any(|drawn| *drawn != now.generation)
    }

    pub fn saved_generation(&self) -> Option<&Generation> {
        self.saved.as_ref().map(|saved| &saved.generation)
    }

    pub fn mark_saved(&mut self, version: &Version) {
        self.saved = Some(version.position.clone());
    }

    pub fn mark_unsaved(&mut self) {
        self.saved = None;
    }

    fn version(&self, name: &'static str, position: Position) -> Version {
        Version { name, history_number: self.history_number, position }
    }

    pub fn current(&self) -> Version {
        self.version("Now", self.position())
    }

    /// The cells as the last edit left them.
    pub fn last_edit(&self) -> Version {
        let position = self.history.start_of(self.undo_stacks.last_edit);
        let is_the_start = position.generation == self.history.first_generation();
        self.version(if is_the_start { "The start" } else { "The last edit" }, position)
    }

    /// Whether the document has gone back to before its last edit.
    pub fn has_later_edits(&self) -> bool {
        self.position().branch != self.undo_stacks.last_edit
    }

    fn start(&self) -> Version {
        self.version("The start", self.history.earlier(self.last_edit().position, 0.into()))
    }

    /// The versions that a crash would lose: the edited start, if it differs from the last edit,
    /// and the last edit.
    pub(super) fn unsaved_versions(&self) -> [Option<Version>; 2] {
        let (start, last_edit) = (self.start(), self.last_edit());
        let is_on_disk =
            start.position.branch == History::FIRST || self.saved.as_ref() == Some(&start.position);
        let is_apart = !is_on_disk && !start.is_like(&last_edit);
        [is_apart.then_some(start), Some(last_edit)]
            .map(|version| version.filter(|_| self.has_unsaved_edits()))
    }

    /// The versions to offer for saving, earliest first.
    pub fn versions(&self) -> Vec<Version> {
        let mut versions = vec![self.start(), self.last_edit(), self.current()];
        versions.sort_by(|one, other| one.generation().cmp(other.generation()));
        versions.dedup_by(|later, earlier| later.is_like(earlier));
        versions
    }

    pub(super) fn replay_of(&self, version: &Version) -> Replay {
        self.history.replay(version.position.clone())
    }

    /// Runs `action` on a simulation at `version`, without moving the document.
    pub fn with_version<T>(
        &mut self,
        version: &Version,
        action: impl FnOnce(&mut Simulation) -> Result<T>,
    ) -> Result<T> {
        if version.position == self.now() {
            return action(self.simulation());
        }
        action(&mut self.replay_of(version).make(&self.options, || true)?)
    }

    pub fn can_undo(&self) -> bool {
        self.undo_stacks.can_undo(self.position())
    }

    pub fn can_redo(&self) -> bool {
        self.undo_stacks.can_redo()
    }

    pub fn can_go_back(&self) -> bool {
        self.position().generation > self.history.first_generation()
    }

    /// Adds an undo point at the current position.
    pub fn mark(&mut self) {
        self.undo_stacks.mark(self.position());
    }

    pub fn toggle(&mut self) -> Result<()> {
        if self.goal().is_some() {
            return self.stop();
        }
        if !self.player.is_playing() {
            self.mark();
        }
        self.player.toggle();
        Ok(())
    }

    /// Runs at full speed until the condition holds.
    pub fn run_until(&mut self, until: Until) -> Result<()> {
        self.check_not_seeking()?;
        self.mark();
        self.player.run_until(until);
        Ok(())
    }

    /// Pauses, and cancels any seek.
    pub fn stop(&mut self) -> Result<()> {
        self.player.pause();
        self.cancel_seek()
    }

    pub fn step(&mut self, generations: u64) -> Result<()> {
        self.go_to(self.goal().unwrap_or(self.now().generation) + generations)
    }

    pub fn step_back(&mut self) -> Result<()> {
        self.go_to(self.position().generation.saturating_sub(&1.into()))
    }

    /// Goes back to the first generation, with the edits that were made in it.
    pub fn reset(&mut self) -> Result<()> {
        self.go_to(self.history.first_generation())
    }

    /// Goes back to the first generation and plays from there, with no new undo point.
    pub fn play_again(&mut self) -> Result<()> {
        let start = self.history.earlier(self.position(), 0.into());
        self.seek_to(|_, _| Some(start))?;
        self.finish_seek()?;
        self.player.toggle();
        Ok(())
    }

    /// Runs forwards or seeks back to `generation`. One before the first is treated as the first.
    pub fn go_to(&mut self, generation: Generation) -> Result<()> {
        self.player.run.simulation.check_reach(&generation.exact())?;
        if generation > self.now().generation && !self.is_seeking() {
            self.mark();
            self.player.reach(generation);
            return self.work(self.blocking_time);
        }
        let earlier = self.history.earlier(self.position(), generation);
        self.seek_to(|undo_stacks, now| {
            undo_stacks.mark(now);
            Some(earlier)
        })
    }

    pub fn undo(&mut self) -> Result<()> {
        self.seek_to(|undo_stacks, now| undo_stacks.undo(now))
    }

    pub fn redo(&mut self) -> Result<()> {
        self.seek_to(|undo_stacks, now| undo_stacks.redo(now))
    }

    /// Completes any seek, however long it takes.
    pub fn finish_seek(&mut self) -> Result<()> {
        while self.is_seeking() {
            self.work(SLICE)?;
        }
        Ok(())
    }

    /// Fails if a seek is in progress.
    pub fn check_not_seeking(&self) -> Result<()> {
        if self.is_seeking() {
            return Err(Error::input(
                "the pattern is still being replayed: wait a moment, or press Esc to call that off",
            ));
        }
        Ok(())
    }

    /// Replaces the cells in `rect` with `change` of them. One undo reverts all patches since the
    /// last [`Self::mark`].
    pub fn patch(&mut self, rect: Rect, change: impl FnOnce(&Cells) -> Cells) -> Result<()> {
        self.check_not_seeking()?;
        // The edit is meant for the generation on the screen, so stop heading for another.
        if self.player.destination().is_some() {
            self.player.pause();
        }
        let before = self.simulation().cells_in(rect)?;
        let after = change(&before);
        if after != before {
            self.history.take_anchor(&self.now(), &mut self.player.run.simulation)?;
            self.simulation().set_cells(rect, &after)?;
            self.record(Change::Patch { rect, before, after })?;
        }
        Ok(())
    }

    /// Replaces all the cells, and perhaps the rule and the grid, as one edit.
    pub fn begin(&mut self, cells: InitialCells, rule: Rule, universe: Universe) -> Result<()> {
        self.check_not_seeking()?;
        check_rule(&rule, universe)?;
        let (notes, generation) =
            (self.simulation().start().notes.clone(), self.player.generation());
        let start = ResolvedStart { cells, rule, universe, generation, notes };
        self.player.run.simulation = Simulation::from_resolved(start.clone(), &self.options)?;
        self.mark();
        self.record(Change::Begin(start))
    }

    /// Goes on under `rule`, which differs from the present one only in its synchrony or noise. One
    /// undo reverts all such changes since the last [`Self::mark`].
    pub fn change_randomness(&mut self, rule: Rule) -> Result<()> {
        self.check_not_seeking()?;
        let before = self.rule();
        if rule == before {
            return Ok(());
        }
        // A run that waits for a cycle would now never find one.
        if self.player.is_playing() && !self.player.plays_at_its_speed() {
            self.player.pause();
        }
        self.history.take_anchor(&self.now(), &mut self.player.run.simulation)?;
        self.player.run.simulation.change_rule(rule, &self.options)?;
        self.record(Change::Randomness { before, after: rule })
    }

    /// Adds a branch for a change that has just been made to the simulation.
    fn record(&mut self, change: Change) -> Result<()> {
        self.branch = self.history.add(self.now(), change);
        self.undo_stacks.last_edit = self.branch;
        if self.history.bytes > MAX_HISTORY_BYTES {
            let present = self.simulation().replayable_from_here()?;
            self.forget_all_before(present);
        }
        self.changed();
        Ok(())
    }

    fn forget_all_before(&mut self, start: ResolvedStart) {
        self.history_number += 1;
        (self.history, self.branch, self.saved) = (History::new(start), History::FIRST, None);
        (self.undo_stacks, self.timeline) =
            (UndoStacks::new(self.now()), Timeline::new(self.now()));
    }

    /// Turns on or off the counting of every generation's population, where that is cheap.
    pub fn set_counts_every_generation(&mut self, is_wanted: bool) {
        if is_wanted != self.player.population_history.is_some() {
            self.player.population_history = is_wanted.then(Default::default);
        }
    }

    /// The known populations. After going back, these include later generations.
    pub fn samples(&self) -> &[Sample] {
        self.timeline.series.samples()
    }

    /// Adds populations to the graph. They must be of the current generation, or those just run
    /// through.
    pub fn note(&mut self, samples: impl IntoIterator<Item = Sample>) {
        self.timeline.note(&self.history, self.now(), samples);
    }

    /// Seeks to a generation on the graph, including the edits that were made up to there.
    pub fn scrub_to(&mut self, generation: Generation) -> Result<()> {
        let frontier = self.timeline.frontier.clone();
        let position = self.history.earlier(frontier.clone(), generation.min(frontier.generation));
        self.player.pause();
        self.seek_to(|_, now| (position != now).then_some(position))
    }

    fn changed(&mut self) {
        self.revision += 1;
        self.note([]);
        self.player.start_over();
    }

    /// The time until there is work to do, or `None` if the document is at rest.
    pub fn idle_for(&self) -> Option<Duration> {
        if self.is_seeking() { Some(Duration::ZERO) } else { self.player.idle_for() }
    }

    /// Seeks or runs for about `slice`.
    pub fn work(&mut self, slice: Duration) -> Result<()> {
        if self.is_seeking() {
            return self.continue_seek(slice);
        }
        let started = Instant::now();
        let worked = self.player.work(slice);
        let counted =
            self.player.population_history.as_mut().map(|kept| std::mem::take(&mut kept.samples));
        self.note(counted.unwrap_or_default());
        worked?;
        self.until_keyframe = self.until_keyframe.saturating_sub(started.elapsed());
        if self.until_keyframe.is_zero() { self.take_keyframe() } else { Ok(()) }
    }

    /// Takes a keyframe, and schedules the next so that keyframes cost at most 5% of the time.
    fn take_keyframe(&mut self) -> Result<()> {
        let started = Instant::now();
        self.history.add_keyframe(self.branch, &mut self.player.run.simulation)?;
        self.until_keyframe = (20 * started.elapsed()).max(Duration::from_millis(200));
        Ok(())
    }
}
