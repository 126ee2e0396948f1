//! The past of a pattern, for undo, step back and reset.
//!
//! Life cannot run backwards, but it can be run again. So the past is kept as its causes: a tree
//! of *chapters*, each a fresh start or an edit at some generation. Any *moment* is reached by
//! replaying the chapters that lead to it, from the nearest *keyframe* where there is one.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use num_bigint::BigUint;

use super::replica::{Edit, Replica};
use crate::error::Result;
use crate::life::{Cells, Rect};
use crate::simulation::{Setup, Simulation};

/// Copying more cells than this for a keyframe would be felt.
const MOST_KEYFRAME_CELLS: u64 = 1 << 25;
/// Before an edit a larger copy is worth its cost, once in so long.
pub(super) const MOST_ANCHORED_CELLS: u64 = 1 << 28;
const BETWEEN_ANCHORS: Duration = Duration::from_secs(2);
/// Past this, every second keyframe is dropped.
const KEYFRAME_BYTES: u64 = 256 << 20;
const MOST_KEYFRAMES: usize = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct ChapterId(usize);

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Moment {
    pub chapter: ChapterId,
    pub generation: BigUint,
}

pub(super) enum Change {
    Begin(Setup),
    Patch { rect: Rect, before: Cells, after: Cells },
}

struct Chapter {
    parent: Option<ChapterId>,
    generation: BigUint,
    change: Change,
}

/// One step on the way to a moment.
pub(super) enum Leg {
    /// Takes these cells, which belong to this chapter.
    Restore(Box<Setup>, ChapterId),
    /// Takes back the patch that began this chapter, at the generation of that patch.
    Revert(ChapterId),
    Advance(BigUint),
    /// Makes the patch that begins this chapter.
    Apply(ChapterId),
    Keyframe,
}

pub(super) struct History {
    chapters: Vec<Chapter>,
    keyframes: Vec<(ChapterId, Setup)>,
    /// A keyframe from shortly before the latest edits, which is never dropped, and when it was taken.
    anchor: Option<(ChapterId, Setup)>,
    anchored_at: Option<Instant>,
    /// What the chapters hold.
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

    /// For just before an edit, so that saving or recovering it needs no long replay.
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

    /// Keeps a copy of the cells, unless they are too many.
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

    /// The moments at which each chapter on the way to `end` was left, from `end` itself backwards.
    fn lineage(&self, end: Moment) -> impl Iterator<Item = Moment> + '_ {
        std::iter::successors(Some(end), |moment| {
            let Chapter { parent, generation, .. } = &self.chapters[moment.chapter.0];
            Some(Moment { chapter: (*parent)?, generation: generation.clone() })
        })
    }

    /// The generations of the edits that lead to `chapter` and were made after the chapter `since`.
    pub fn edits_since(
        &self,
        since: ChapterId,
        chapter: ChapterId,
    ) -> impl Iterator<Item = &BigUint> {
        // A chapter is newer than its parent.
        self.lineage(self.opening_of(chapter))
            .take_while(move |moment| moment.chapter.0 > since.0)
            .map(|moment| &self.chapters[moment.chapter.0].generation)
    }

    /// The given generation in the past of `now`, after any edits that were made in it.
    pub fn earlier(&self, now: Moment, generation: BigUint) -> Moment {
        let generation = generation.max(self.first_generation());
        let had_begun = |moment: &Moment| self.chapters[moment.chapter.0].generation <= generation;
        let chapter =
            self.lineage(now).find(had_begun).map_or(Self::FIRST, |moment| moment.chapter);
        Moment { chapter, generation }
    }

    /// The first generation in which the pasts of two moments may differ, unless they are of one chapter.
    pub fn parting(&self, one: &Moment, other: &Moment) -> Option<BigUint> {
        let [mut one, mut other] = [one, other].map(|end| self.lineage(end.clone()).peekable());
        let mut parting = None;
        // A chapter is newer than its parent, so the newer of the two is never the one that they share.
        while let (Some(a), Some(b)) = (one.peek(), other.peek())
            && a.chapter != b.chapter
        {
            let left = if a.chapter.0 > b.chapter.0 { one.next() } else { other.next() }?;
            let begun = &self.chapters[left.chapter.0].generation;
            parting = Some(parting.map_or(begun, |other: &BigUint| other.min(begun)));
        }
        parting.cloned()
    }

    /// The latest cells of this very chapter that are kept, up to `generation`.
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
            // The first chapter is a beginning.
            at = Moment { chapter: parent.unwrap_or(Self::FIRST), generation: generation.clone() };
        }
    }

    /// The moment at which a chapter began.
    pub fn opening_of(&self, chapter: ChapterId) -> Moment {
        Moment { chapter, generation: self.chapters[chapter.0].generation.clone() }
    }

    /// The way from `now` to `end`.
    pub fn route(&self, mut now: Moment, end: Moment) -> VecDeque<Leg> {
        let last_chapter = end.chapter;
        let lineage: Vec<Moment> = self.lineage(end).collect();
        // A chapter is newer than its parent, so the lineage is sorted.
        let is_on_the_way = |chapter: ChapterId| {
            lineage.binary_search_by(|moment| chapter.0.cmp(&moment.chapter.0)).is_ok()
        };
        let mut reverts = VecDeque::new();
        while let Chapter { parent: Some(parent), ref generation, change: Change::Patch { .. } } =
            self.chapters[now.chapter.0]
            && *generation == now.generation
            && !is_on_the_way(now.chapter)
        {
            reverts.push_back(Leg::Revert(now.chapter));
            now.chapter = parent;
        }

        // Built from the end backwards, until there is somewhere to set out from.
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
            // Whoever steps back once is likely to do so again.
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
