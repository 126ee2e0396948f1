//! A turn of following changes, which may take many calls.

use super::changes::{ChangeRule, MAX_LEVEL, Tiles, list_differences};
use super::policy::{MIN_FOLLOWED_GENERATIONS, Turn, Turns};
use crate::life::Point;
use crate::life::rule::DecisionTree;
use crate::life::tree::{NodeStore, Root};
use crate::platform::clock::Instant;

/// Tiles are written back to the tree once they take this much memory.
const MAX_TILE_BYTES: u64 = 8 << 20;

pub(super) struct Follower {
    rule: ChangeRule,
    pub turns: Turns,
    /// What is left of the turn in progress, and the cells around which the next changes lie.
    current: Option<(Turn, Vec<Point>)>,
}

/// What one call of [`Follower::follow`] did.
pub(super) struct Followed {
    pub root: Root,
    pub generations: u64,
    /// The cells that changed, summed over the generations.
    pub changes: u64,
}

impl Follower {
    pub fn new(rule: &DecisionTree) -> Self {
        Self { rule: ChangeRule::new(rule), turns: Turns::new(rule), current: None }
    }

    /// Starts a `turn` from the generation `now`, if few enough cells differ in the `next`.
    pub fn start(&mut self, store: &mut NodeStore, turn: Turn, now: Root, next: Option<Root>) {
        let changed =
            next.and_then(|next| differences(store, [now, next], turn.max_first_changes()));
        self.turns.after_search(changed.is_some());
        self.current = changed.map(|changed| (turn, changed));
    }

    pub fn stop(&mut self) {
        self.current = None;
    }

    /// Advances `root` by up to `limit` generations, until about the `deadline`. Returns `None`, and
    /// ends the turn, if the byte tree should do that instead.
    pub fn follow(
        &mut self,
        store: &mut NodeStore,
        root: Root,
        limit: u64,
        deadline: Instant,
    ) -> Option<Followed> {
        let (turn, changed) = self.current.take()?;
        if limit < MIN_FOLLOWED_GENERATIONS || root.level > MAX_LEVEL {
            return None;
        }
        let (mut tiles, mut generations) = (Tiles::new(store, root, &changed), 0);
        let is_over = loop {
            // Leave a round number of generations, which the byte tree can do in long steps.
            let wanted = (limit - generations - 1) % MIN_FOLLOWED_GENERATIONS + 1;
            let done = tiles.advance(store, &mut self.rule, wanted, turn.max_changes);
            generations += done;
            if done < wanted || tiles.followed >= turn.length || tiles.is_still() {
                break true;
            }
            let is_full = tiles.bytes() > MAX_TILE_BYTES.min(store.budget / 8);
            if generations == limit || is_full || Instant::now() >= deadline {
                break false;
            }
        };
        let root = tiles.to_root(store).ok()?;
        if !is_over {
            let rest = Turn { length: turn.length - tiles.followed, ..turn };
            self.current = Some((rest, tiles.changed()));
        }
        Some(Followed { root, generations, changes: tiles.followed })
    }
}

/// The cells that differ between two generations, unless there are more than `max_len`.
fn differences(store: &mut NodeStore, roots: [Root; 2], max_len: usize) -> Option<Vec<Point>> {
    let level = Some(roots[0].level.max(roots[1].level)).filter(|&level| level <= MAX_LEVEL)?;
    let (old, new) = (store.padded(roots[0], level).ok()?, store.padded(roots[1], level).ok()?);
    let mut changed = Vec::new();
    list_differences(store, [old.id, new.id], (level, old.square().corner), &mut changed, max_len)?;
    Some(changed)
}
