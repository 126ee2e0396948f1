//! The history of a pattern, for undo, stepping back and reset.
//!
//! Life cannot run backwards, but it can be run again. So the history stores only the edits, as a
//! tree of *branches*. Each branch begins with one [`Change`], made at some generation of its
//! parent. A [`Moment`] is a generation on a branch.
//!
//! To reach a moment, [`History::route`] plans a replay of the branches that lead to it.
//! *Keyframes* are copies of the cells taken along the way, which keep that replay short.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use num_bigint::BigUint;

use super::replay::{Edit, Replay};
use crate::error::Result;
use crate::life::{Cells, Rect};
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
pub(super) struct Moment {
    pub branch: BranchId,
    pub generation: BigUint,
}

pub(super) enum Change {
    /// Replaces the whole pattern, and perhaps its rule and grid.
    Begin(ResolvedStart),
    /// Replaces the cells in a rectangle.
    Patch { rect: Rect, before: Cells, after: Cells },
}

struct Branch {
    parent: Option<BranchId>,
    /// The generation at which the change was made.
    generation: BigUint,
    change: Change,
}

/// One step of the route to a moment.
pub(super) enum SeekStep {
    /// Loads these cells, which belong to this branch.
    Restore(Box<ResolvedStart>, BranchId),
    /// Undoes the patch that began this branch. The simulation must be at the patch's generation.
    Revert(BranchId),
    /// Runs to this generation.
    Advance(BigUint),
    /// Applies the patch that begins this branch.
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

    pub fn new(setup: ResolvedStart) -> Self {
        let first = Branch {
            parent: None,
            generation: setup.generation.exact(),
            change: Change::Begin(setup),
        };
        Self {
            branches: vec![first],
            keyframes: Vec::new(),
            anchor: None,
            anchored_at: None,
            bytes: 0,
        }
    }

    pub fn change(&self, branch: BranchId) -> &Change {
        &self.branches[branch.0].change
    }

    pub fn parent(&self, branch: BranchId) -> Option<BranchId> {
        self.branches[branch.0].parent
    }

    pub fn first_generation(&self) -> BigUint {
        self.branches[0].generation.clone()
    }

    /// Adds a branch that makes `change` at the moment `at`.
    pub fn add(&mut self, at: Moment, change: Change) -> BranchId {
        self.bytes += match &change {
            Change::Begin(setup) => setup.cells.bytes(),
            Change::Patch { before, after, .. } => before.bytes() + after.bytes(),
        };
        self.branches.push(Branch { parent: Some(at.branch), generation: at.generation, change });
        BranchId(self.branches.len() - 1)
    }

    pub fn is_quick_to_copy(simulation: &Simulation) -> bool {
        simulation.slabs(Rect::EVERYWHERE, MAX_KEYFRAME_CELLS).len() <= 1
    }

    /// Takes the anchor keyframe, if one is due. Call this just before an edit, so that saving or
    /// recovering the edit needs no long replay.
    pub fn take_anchor(&mut self, now: &Moment, simulation: &mut Simulation) -> Result<()> {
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
        let bytes: u64 = self.keyframes.iter().map(|(_, setup)| setup.cells.bytes()).sum();
        if bytes > KEYFRAME_BYTES || self.keyframes.len() > MAX_KEYFRAMES {
            let mut from_last = (0..self.keyframes.len()).rev();
            self.keyframes.retain(|_| from_last.next().is_some_and(|index| index % 2 == 0));
        }
        Ok(())
    }

    /// Walks from `end` to the root. Yields `end`, and then the moment at which each ancestor was
    /// left.
    fn lineage(&self, end: Moment) -> impl Iterator<Item = Moment> + '_ {
        std::iter::successors(Some(end), |moment| {
            let Branch { parent, generation, .. } = &self.branches[moment.branch.0];
            Some(Moment { branch: (*parent)?, generation: generation.clone() })
        })
    }

    /// The generations of the edits that lead to `branch`, and are newer than the branch `since`.
    pub fn edits_since(&self, since: BranchId, branch: BranchId) -> impl Iterator<Item = &BigUint> {
        self.lineage(self.start_of(branch))
            .take_while(move |moment| moment.branch.0 > since.0)
            .map(|moment| &self.branches[moment.branch.0].generation)
    }

    /// The moment at `generation` in the past of `now`, after any edits made at that generation.
    pub fn earlier(&self, now: Moment, generation: BigUint) -> Moment {
        let generation = generation.max(self.first_generation());
        let had_begun = |moment: &Moment| self.branches[moment.branch.0].generation <= generation;
        let branch = self.lineage(now).find(had_begun).map_or(Self::FIRST, |moment| moment.branch);
        Moment { branch, generation }
    }

    /// The first generation at which the pasts of two moments may differ, or `None` if they are on
    /// the same branch.
    pub fn divergence(&self, one: &Moment, other: &Moment) -> Option<BigUint> {
        let [mut one, mut other] = [one, other].map(|end| self.lineage(end.clone()).peekable());
        let mut divergence = None;
        // Climb from the newer branch, which cannot be the common ancestor, until the two meet.
        while let (Some(a), Some(b)) = (one.peek(), other.peek())
            && a.branch != b.branch
        {
            let left = if a.branch.0 > b.branch.0 { one.next() } else { other.next() }?;
            let begun = &self.branches[left.branch.0].generation;
            divergence = Some(divergence.map_or(begun, |other: &BigUint| other.min(begun)));
        }
        divergence.cloned()
    }

    /// The latest stored cells of this branch itself, at or before `generation`.
    fn stored_cells_for(&self, branch: BranchId, generation: &BigUint) -> Option<&ResolvedStart> {
        let own = self
            .keyframes
            .iter()
            .chain(&self.anchor)
            .filter(|(of, _)| *of == branch)
            .map(|(_, setup)| setup);
        let usable = own.filter(|setup| setup.generation.exact() <= *generation);
        let beginning =
            if let Change::Begin(setup) = self.change(branch) { Some(setup) } else { None };
        usable.max_by_key(|setup| setup.generation.exact()).or(beginning)
    }

    /// Collects what is needed to rebuild `end` in a separate simulation.
    pub fn replay(&self, end: Moment) -> Replay {
        let (mut edits, mut at) = (Vec::new(), end.clone());
        loop {
            if let Some(start) = self.stored_cells_for(at.branch, &at.generation) {
                edits.reverse();
                return Replay { start: start.clone(), edits, generation: end.generation };
            }
            let Branch { parent, generation, change } = &self.branches[at.branch.0];
            if let Change::Patch { rect, after, .. } = change {
                edits.push(Edit {
                    generation: generation.clone(),
                    rect: *rect,
                    cells: after.clone(),
                });
            }
            // The first branch always has a start, so the loop ends there at the latest.
            at = Moment { branch: parent.unwrap_or(Self::FIRST), generation: generation.clone() };
        }
    }

    /// The moment at which a branch began.
    pub fn start_of(&self, branch: BranchId) -> Moment {
        Moment { branch, generation: self.branches[branch.0].generation.clone() }
    }

    /// Plans the steps from `now` to `end`.
    pub fn route(&self, mut now: Moment, end: Moment) -> VecDeque<SeekStep> {
        let last_branch = end.branch;
        let lineage: Vec<Moment> = self.lineage(end).collect();
        // A branch is newer than its parent, so the lineage is sorted.
        let is_on_the_way = |branch: BranchId| {
            lineage.binary_search_by(|moment| branch.0.cmp(&moment.branch.0)).is_ok()
        };
        // Patches made at the current generation can be undone in place, without a replay.
        let mut reverts = VecDeque::new();
        while let Branch { parent: Some(parent), ref generation, change: Change::Patch { .. } } =
            self.branches[now.branch.0]
            && *generation == now.generation
            && !is_on_the_way(now.branch)
        {
            reverts.push_back(SeekStep::Revert(now.branch));
            now.branch = parent;
        }

        // Work back from the end, until reaching the current cells or a stored copy.
        let mut steps = VecDeque::new();
        for Moment { branch, generation } in lineage {
            let start = self.stored_cells_for(branch, &generation);
            steps.push_front(SeekStep::Advance(generation.clone()));
            if branch == now.branch
                && (start.map_or(BigUint::ZERO, |start| start.generation.exact())
                    ..=generation.clone())
                    .contains(&now.generation)
            {
                reverts.append(&mut steps);
                return reverts;
            }
            let Some(setup) = start else {
                steps.push_front(SeekStep::Apply(branch));
                continue;
            };
            // One step back is often followed by more, so leave a keyframe shortly before the end.
            if branch == last_branch && generation > setup.generation.exact() + 256u16 {
                steps.push_front(SeekStep::Keyframe);
                steps.push_front(SeekStep::Advance(generation - 64u8));
            }
            steps.push_front(SeekStep::Restore(Box::new(setup.clone()), branch));
            break;
        }
        steps
    }
}
