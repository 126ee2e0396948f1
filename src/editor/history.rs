//! The history of a pattern, for undo, stepping back and reset.
//!
//! Life cannot run backwards, but it can be run again. So the history stores only the edits, as a
//! tree of *branches*. Each branch begins with one [`Change`], made at some generation of its
//! parent. A [`Position`] is a generation on a branch.
//!
//! To reach a position, [`History::route`] plans a replay of the branches that lead to it.
//! *Keyframes* are copies of the cells taken along the way, which keep that replay short.

use std::collections::VecDeque;
use std::time::Duration;

use super::replay::{Edit, Replay};
use crate::error::Result;
use crate::generation::Generation;
use crate::life::{Cells, Rect, Rule};
use crate::platform::clock::Instant;
use crate::simulation::{ResolvedStart, Simulation};

/// Copying more cells than this for a keyframe would cause a noticeable pause.
const MAX_KEYFRAME_CELLS: u64 = 1 << 25;
/// The limit for the anchor keyframe, which is taken before an edit and is worth a longer pause.
pub(super) const MAX_ANCHOR_CELLS: u64 = 1 << 28;
/// The shortest time between two anchor keyframes.
const ANCHOR_INTERVAL: Duration = Duration::from_secs(2);
/// When the keyframes exceed this size or this number, every second one is dropped.
const KEYFRAME_BYTES: u64 = 256 << 20;
const MAX_KEYFRAMES: usize = 256;

/// An index into the history's branches. A branch's index is always greater than its parent's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct BranchId(usize);

/// A position in the history.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Position {
    pub branch: BranchId,
    pub generation: Generation,
}

pub(super) enum Change {
    /// Replaces the whole pattern, and perhaps its rule and grid.
    Begin(ResolvedStart),
    /// Replaces the cells in a rectangle.
    Patch { rect: Rect, before: Cells, after: Cells },
    /// Replaces the rule by one that differs only in its synchrony or noise, and keeps the cells.
    Randomness { before: Rule, after: Rule },
}

struct Branch {
    parent: Option<BranchId>,
    /// The generation at which the change was made.
    generation: Generation,
    change: Change,
}

/// One step of the route to a position.
pub(super) enum SeekStep {
    /// Loads these cells, which belong to this branch.
    Restore(Box<ResolvedStart>, BranchId),
    /// Undoes the change that began this branch. The simulation must be at the change's generation.
    Revert(BranchId),
    /// Runs to this generation.
    Advance(Generation),
    /// Makes the change that begins this branch.
    Apply(BranchId),
    /// Takes a keyframe.
    Keyframe,
}

pub(super) struct History {
    branches: Vec<Branch>,
    keyframes: Vec<(BranchId, ResolvedStart)>,
    /// A keyframe from shortly before the latest edits. Thinning the keyframes never drops it.
    anchor: Option<(BranchId, ResolvedStart)>,
    anchored_at: Option<Instant>,
    /// The memory that the branches' changes use.
    pub bytes: u64,
}

impl History {
    pub const FIRST: BranchId = BranchId(0);

    pub fn new(start: ResolvedStart) -> Self {
        let generation = start.generation.clone();
        let branches = vec![Branch { parent: None, generation, change: Change::Begin(start) }];
        Self { branches, keyframes: Vec::new(), anchor: None, anchored_at: None, bytes: 0 }
    }

    pub fn change(&self, branch: BranchId) -> &Change {
        &self.branches[branch.0].change
    }

    pub fn parent(&self, branch: BranchId) -> Option<BranchId> {
        self.branches[branch.0].parent
    }

    /// The start that the history began with.
    pub fn first_start(&self) -> &ResolvedStart {
        let Change::Begin(start) = self.change(Self::FIRST) else {
            unreachable!("the first branch is made from a start")
        };
        start
    }

    pub fn first_generation(&self) -> Generation {
        self.branches[0].generation.clone()
    }

    /// Adds a branch that makes `change` at the position `at`.
    pub fn add(&mut self, at: Position, change: Change) -> BranchId {
        self.bytes += match &change {
            Change::Begin(start) => start.cells.bytes(),
            Change::Patch { before, after, .. } => before.bytes() + after.bytes(),
            Change::Randomness { .. } => 0,
        };
        self.branches.push(Branch { parent: Some(at.branch), generation: at.generation, change });
        BranchId(self.branches.len() - 1)
    }

    pub fn is_quick_to_copy(simulation: &Simulation) -> bool {
        simulation.slabs(Rect::EVERYWHERE, MAX_KEYFRAME_CELLS).len() <= 1
    }

    /// Takes the anchor keyframe, if one is due. Call this just before an edit, so that saving or
    /// recovering the edit needs no long replay.
    pub fn take_anchor(&mut self, now: &Position, simulation: &mut Simulation) -> Result<()> {
        if self.branches[now.branch.0].generation != now.generation
            && self.anchored_at.is_none_or(|time| time.elapsed() >= ANCHOR_INTERVAL)
            && simulation.slabs(Rect::EVERYWHERE, MAX_ANCHOR_CELLS).len() <= 1
        {
            self.anchor = Some((now.branch, simulation.replayable_from_here()?));
            self.anchored_at = Some(Instant::now());
        }
        Ok(())
    }

    /// Stores a copy of the cells, unless there are too many.
    pub fn add_keyframe(&mut self, branch: BranchId, simulation: &mut Simulation) -> Result<()> {
        if !Self::is_quick_to_copy(simulation) {
            return Ok(());
        }
        self.keyframes.push((branch, simulation.replayable_from_here()?));
        let bytes: u64 = self.keyframes.iter().map(|(_, start)| start.cells.bytes()).sum();
        if bytes > KEYFRAME_BYTES || self.keyframes.len() > MAX_KEYFRAMES {
            let mut from_last = (0..self.keyframes.len()).rev();
            self.keyframes.retain(|_| from_last.next().is_some_and(|index| index % 2 == 0));
        }
        Ok(())
    }

    /// Walks from `end` to the root. Yields `end`, and then the position at which each ancestor was
    /// left.
    fn lineage(&self, end: Position) -> impl Iterator<Item = Position> + '_ {
        std::iter::successors(Some(end), |position| {
            let Branch { parent, generation, .. } = &self.branches[position.branch.0];
            Some(Position { branch: (*parent)?, generation: generation.clone() })
        })
    }

    /// The generations of the edits that lead to `branch`, and are newer than the branch `since`.
    pub fn edits_since(
        &self,
        since: BranchId,
        branch: BranchId,
    ) -> impl Iterator<Item = &Generation> {
        self.lineage(self.start_of(branch))
            .take_while(move |position| position.branch.0 > since.0)
            .map(|position| &self.branches[position.branch.0].generation)
    }

    /// The position at `generation` in the past of `now`, after any edits made at that generation.
    pub fn earlier(&self, now: Position, generation: Generation) -> Position {
        let generation = generation.max(self.first_generation());
        let had_begun =
            |position: &Position| self.branches[position.branch.0].generation <= generation;
        let branch =
            self.lineage(now).find(had_begun).map_or(Self::FIRST, |position| position.branch);
        Position { branch, generation }
    }

    /// The first generation at which the pasts of two positions may differ, or `None` if they are on
    /// the same branch.
    pub fn divergence(&self, one: &Position, other: &Position) -> Option<Generation> {
        let [mut one, mut other] = [one, other].map(|end| self.lineage(end.clone()).peekable());
        let mut divergence = None;
        // Climb from the newer branch, which cannot be the common ancestor, until the two meet.
        while let (Some(a), Some(b)) = (one.peek(), other.peek())
            && a.branch != b.branch
        {
            let left = if a.branch.0 > b.branch.0 { one.next() } else { other.next() }?;
            let begun = &self.branches[left.branch.0].generation;
            divergence = Some(divergence.map_or(begun, |other: &Generation| other.min(begun)));
        }
        divergence.cloned()
    }

    /// The latest stored cells of this branch itself, at or before `generation`.
    fn stored_cells_for(
        &self,
        branch: BranchId,
        generation: &Generation,
    ) -> Option<&ResolvedStart> {
        let copies = self.keyframes.iter().chain(&self.anchor);
        let usable = copies.filter(|(of, copy)| *of == branch && copy.generation <= *generation);
        let beginning =
            if let Change::Begin(start) = self.change(branch) { Some(start) } else { None };
        usable.map(|(_, copy)| copy).max_by_key(|copy| &copy.generation).or(beginning)
    }

    /// Collects what is needed to rebuild `end` in a separate simulation.
    pub fn replay(&self, end: Position) -> Replay {
        let (mut edits, mut at) = (Vec::new(), end.clone());
        loop {
            if let Some(start) = self.stored_cells_for(at.branch, &at.generation) {
                edits.reverse();
                return Replay { start: start.clone(), edits, generation: end.generation };
            }
            let Branch { parent, generation, change } = &self.branches[at.branch.0];
            let edit = match change {
                Change::Patch { rect, after, .. } => Some(Edit::Cells(*rect, after.clone())),
                Change::Randomness { after, .. } => Some(Edit::Rule(*after)),
                Change::Begin(_) => None,
            };
            edits.extend(edit.map(|edit| (generation.clone(), edit)));
            // The first branch always has a start, so the loop ends there at the latest.
            at = Position { branch: parent.unwrap_or(Self::FIRST), generation: generation.clone() };
        }
    }

    /// The position at which a branch began.
    pub fn start_of(&self, branch: BranchId) -> Position {
        Position { branch, generation: self.branches[branch.0].generation.clone() }
    }

    /// Plans the steps from `now` to `end`.
    pub fn route(&self, mut now: Position, end: Position) -> VecDeque<SeekStep> {
        let last_branch = end.branch;
        let lineage: Vec<Position> = self.lineage(end).collect();
        // A branch is newer than its parent, so the lineage is sorted.
        let is_on_the_way = |branch: BranchId| {
            lineage.binary_search_by(|position| branch.0.cmp(&position.branch.0)).is_ok()
        };
        // Changes made at the current generation can be undone in place, unless they replaced the
        // whole pattern.
        let mut reverts = VecDeque::new();
        while let Branch { parent: Some(parent), ref generation, ref change } =
            self.branches[now.branch.0]
            && !matches!(change, Change::Begin(_))
            && *generation == now.generation
            && !is_on_the_way(now.branch)
        {
            reverts.push_back(SeekStep::Revert(now.branch));
            now.branch = parent;
        }

        // Work back from the end, until reaching the current cells or a stored copy.
        let mut steps = VecDeque::new();
        for Position { branch, generation } in lineage {
            let stored = self.stored_cells_for(branch, &generation);
            steps.push_front(SeekStep::Advance(generation.clone()));
            if branch == now.branch
                && now.generation <= generation
                && stored.is_none_or(|stored| stored.generation <= now.generation)
            {
                reverts.append(&mut steps);
                return reverts;
            }
            let Some(start) = stored else {
                steps.push_front(SeekStep::Apply(branch));
                continue;
            };
            // One step back is often followed by more, so leave a keyframe shortly before the end.
            if branch == last_branch && generation > start.generation.clone() + 256 {
                steps.push_front(SeekStep::Keyframe);
                steps.push_front(SeekStep::Advance(generation.saturating_sub(&64.into())));
            }
            steps.push_front(SeekStep::Restore(Box::new(start.clone()), branch));
            break;
        }
        steps
    }
}
