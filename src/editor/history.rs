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

use super::replica::{Edit, Replica};
use crate::error::Result;
use crate::life::{Cells, Rect};
use crate::simulation::{Setup, Simulation};

/// Copying more cells than this for a keyframe would cause a noticeable pause.
const MOST_KEYFRAME_CELLS: u64 = 1 << 25;
/// The limit for the anchor keyframe, which is taken before an edit and is worth a longer pause.
pub(super) const MOST_ANCHORED_CELLS: u64 = 1 << 28;
/// The shortest time between two anchor keyframes.
const BETWEEN_ANCHORS: Duration = Duration::from_secs(2);
/// When the keyframes exceed this size or this number, every second one is dropped.
const KEYFRAME_BYTES: u64 = 256 << 20;
const MOST_KEYFRAMES: usize = 256;

/// An index into the history's branches. A branch's index is always greater than its parent's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct ChapterId(usize);

/// A position in the history.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Moment {
    pub chapter: ChapterId,
    pub generation: BigUint,
}

pub(super) enum Change {
    /// Replaces the whole pattern, and perhaps its rule and grid.
    Begin(Setup),
    /// Replaces the cells in a rectangle.
    Patch { rect: Rect, before: Cells, after: Cells },
}

struct Chapter {
    parent: Option<ChapterId>,
    /// The generation at which the change was made.
    generation: BigUint,
    change: Change,
}

/// One step of the route to a moment.
pub(super) enum Leg {
    /// Loads these cells, which belong to this branch.
    Restore(Box<Setup>, ChapterId),
    /// Undoes the patch that began this branch. The simulation must be at the patch's generation.
    Revert(ChapterId),
    /// Runs to this generation.
    Advance(BigUint),
    /// Applies the patch that begins this branch.
    Apply(ChapterId),
    /// Takes a keyframe.
    Keyframe,
}

pub(super) struct History {
    chapters: Vec<Chapter>,
    keyframes: Vec<(ChapterId, Setup)>,
    /// A keyframe from shortly before the latest edits. Thinning the keyframes never drops it.
    anchor: Option<(ChapterId, Setup)>,
    anchored_at: Option<Instant>,
    /// The memory that the branches' changes use.
    pub bytes: u64,
}

impl History {
    pub const FIRST: ChapterId = ChapterId(0);

    pub fn new(setup: Setup) -> Self {
        let first = Chapter {
            parent: None,
            generation: setup.exact_generation(),
            change: Change::Begin(setup),
        };
        Self {
            chapters: vec![first],
            keyframes: Vec::new(),
            anchor: None,
            anchored_at: None,
            bytes: 0,
        }
    }

    pub fn change(&self, chapter: ChapterId) -> &Change {
        &self.chapters[chapter.0].change
    }

    pub fn parent(&self, chapter: ChapterId) -> Option<ChapterId> {
        self.chapters[chapter.0].parent
    }

    pub fn first_generation(&self) -> BigUint {
        self.chapters[0].generation.clone()
    }

    /// Adds a branch that makes `change` at the moment `at`.
    pub fn add(&mut self, at: Moment, change: Change) -> ChapterId {
        self.bytes += match &change {
            Change::Begin(setup) => setup.seed.bytes(),
            Change::Patch { before, after, .. } => before.bytes() + after.bytes(),
        };
        self.chapters.push(Chapter { parent: Some(at.chapter), generation: at.generation, change });
        ChapterId(self.chapters.len() - 1)
    }

    pub fn is_quick_to_copy(simulation: &Simulation) -> bool {
        simulation.slabs(Rect::EVERYWHERE, MOST_KEYFRAME_CELLS).len() <= 1
    }

    /// Takes the anchor keyframe, if one is due. Call this just before an edit, so that saving or
    /// recovering the edit needs no long replay.
    pub fn drop_anchor(&mut self, now: &Moment, simulation: &mut Simulation) -> Result<()> {
        if self.chapters[now.chapter.0].generation != now.generation
            && self.anchored_at.is_none_or(|time| time.elapsed() >= BETWEEN_ANCHORS)
            && simulation.slabs(Rect::EVERYWHERE, MOST_ANCHORED_CELLS).len() <= 1
        {
            self.anchor = Some((now.chapter, simulation.replayable_from_here()?));
            self.anchored_at = Some(Instant::now());
        }
        Ok(())
    }

    /// Stores a copy of the cells, unless there are too many.
    pub fn add_keyframe(&mut self, chapter: ChapterId, simulation: &mut Simulation) -> Result<()> {
        if !Self::is_quick_to_copy(simulation) {
            return Ok(());
        }
        self.keyframes.push((chapter, simulation.replayable_from_here()?));
        let bytes: u64 = self.keyframes.iter().map(|(_, setup)| setup.seed.bytes()).sum();
        if bytes > KEYFRAME_BYTES || self.keyframes.len() > MOST_KEYFRAMES {
            let mut from_last = (0..self.keyframes.len()).rev();
            self.keyframes.retain(|_| from_last.next().is_some_and(|index| index % 2 == 0));
        }
        Ok(())
    }

    /// Walks from `end` to the root. Yields `end`, and then the moment at which each ancestor was
    /// left.
    fn lineage(&self, end: Moment) -> impl Iterator<Item = Moment> + '_ {
        std::iter::successors(Some(end), |moment| {
            let Chapter { parent, generation, .. } = &self.chapters[moment.chapter.0];
            Some(Moment { chapter: (*parent)?, generation: generation.clone() })
        })
    }

    /// The generations of the edits that lead to `chapter`, and are newer than the branch `since`.
    pub fn edits_since(
        &self,
        since: ChapterId,
        chapter: ChapterId,
    ) -> impl Iterator<Item = &BigUint> {
        self.lineage(self.opening_of(chapter))
            .take_while(move |moment| moment.chapter.0 > since.0)
            .map(|moment| &self.chapters[moment.chapter.0].generation)
    }

    /// The moment at `generation` in the past of `now`, after any edits made at that generation.
    pub fn earlier(&self, now: Moment, generation: BigUint) -> Moment {
        let generation = generation.max(self.first_generation());
        let had_begun = |moment: &Moment| self.chapters[moment.chapter.0].generation <= generation;
        let chapter =
            self.lineage(now).find(had_begun).map_or(Self::FIRST, |moment| moment.chapter);
        Moment { chapter, generation }
    }

    /// The first generation at which the pasts of two moments may differ, or `None` if they are on
    /// the same branch.
    pub fn parting(&self, one: &Moment, other: &Moment) -> Option<BigUint> {
        let [mut one, mut other] = [one, other].map(|end| self.lineage(end.clone()).peekable());
        let mut parting = None;
        // Climb from the newer branch, which cannot be the common ancestor, until the two meet.
        while let (Some(a), Some(b)) = (one.peek(), other.peek())
            && a.chapter != b.chapter
        {
            let left = if a.chapter.0 > b.chapter.0 { one.next() } else { other.next() }?;
            let begun = &self.chapters[left.chapter.0].generation;
            parting = Some(parting.map_or(begun, |other: &BigUint| other.min(begun)));
        }
        parting.cloned()
    }

    /// The latest stored cells of this branch itself, at or before `generation`.
    fn start_for(&self, chapter: ChapterId, generation: &BigUint) -> Option<&Setup> {
        let own = self
            .keyframes
            .iter()
            .chain(&self.anchor)
            .filter(|(of, _)| *of == chapter)
            .map(|(_, setup)| setup);
        let usable = own.filter(|setup| setup.exact_generation() <= *generation);
        let beginning =
            if let Change::Begin(setup) = self.change(chapter) { Some(setup) } else { None };
        usable.max_by_key(|setup| setup.exact_generation()).or(beginning)
    }

    /// Collects what is needed to rebuild `end` in a separate simulation.
    pub fn replica(&self, end: Moment) -> Replica {
        let (mut edits, mut at) = (Vec::new(), end.clone());
        loop {
            if let Some(start) = self.start_for(at.chapter, &at.generation) {
                edits.reverse();
                return Replica { start: start.clone(), edits, generation: end.generation };
            }
            let Chapter { parent, generation, change } = &self.chapters[at.chapter.0];
            if let Change::Patch { rect, after, .. } = change {
                edits.push(Edit {
                    generation: generation.clone(),
                    rect: *rect,
                    cells: after.clone(),
                });
            }
            // The first branch always has a start, so the loop ends there at the latest.
            at = Moment { chapter: parent.unwrap_or(Self::FIRST), generation: generation.clone() };
        }
    }

    /// The moment at which a branch began.
    pub fn opening_of(&self, chapter: ChapterId) -> Moment {
        Moment { chapter, generation: self.chapters[chapter.0].generation.clone() }
    }

    /// Plans the steps from `now` to `end`.
    pub fn route(&self, mut now: Moment, end: Moment) -> VecDeque<Leg> {
        let last_chapter = end.chapter;
        let lineage: Vec<Moment> = self.lineage(end).collect();
        // A branch is newer than its parent, so the lineage is sorted.
        let is_on_the_way = |chapter: ChapterId| {
            lineage.binary_search_by(|moment| chapter.0.cmp(&moment.chapter.0)).is_ok()
        };
        // Patches made at the current generation can be undone in place, without a replay.
        let mut reverts = VecDeque::new();
        while let Chapter { parent: Some(parent), ref generation, change: Change::Patch { .. } } =
            self.chapters[now.chapter.0]
            && *generation == now.generation
            && !is_on_the_way(now.chapter)
        {
            reverts.push_back(Leg::Revert(now.chapter));
            now.chapter = parent;
        }

        // Work back from the end, until reaching the current cells or a stored copy.
        let mut legs = VecDeque::new();
        for Moment { chapter, generation } in lineage {
            let start = self.start_for(chapter, &generation);
            legs.push_front(Leg::Advance(generation.clone()));
            if chapter == now.chapter
                && (start.map_or(BigUint::ZERO, Setup::exact_generation)..=generation.clone())
                    .contains(&now.generation)
            {
                reverts.append(&mut legs);
                return reverts;
            }
            let Some(setup) = start else {
                legs.push_front(Leg::Apply(chapter));
                continue;
            };
            // One step back is often followed by more, so leave a keyframe shortly before the end.
            if chapter == last_chapter && generation > setup.exact_generation() + 256u16 {
                legs.push_front(Leg::Keyframe);
                legs.push_front(Leg::Advance(generation - 64u8));
            }
            legs.push_front(Leg::Restore(Box::new(setup.clone()), chapter));
            break;
        }
        legs
    }
}
