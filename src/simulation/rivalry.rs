//! When `auto` tries a tree, and when it gives that up. All of it is in seconds, and none of it
//! changes a cell.
//!
//! A dense engine's cost is easy to foresee, and HashLife's is not: it is slow until it has learnt a
//! pattern. So a tree gets a *stake*, a share of what the job would take on a dense engine. Each
//! generation that it makes adds what that would have cost, and the time that it takes comes off.
//! When nothing is left the job goes back, and the next stake must be twice as large.

use super::meter::Work;
use super::setup::{Seed, Setup};
use crate::engine::{self, EngineKind, Options};
use crate::life::rule::Law;
use crate::life::tree::TreeView;

/// Whoever looks at the cells more often than this gains little from a tree.
const SHORTEST_HOP: u64 = 256;
/// A job that has no more than this left stays where it is.
const TRIFLE: f64 = 0.002;
/// Moving more than this would keep a run from answering for too long.
const MOST_MOVED_BYTES: f64 = 3e9;
/// The same for a soup on a finite grid, which has far less to gain.
const MOST_MOVED_SOUP_BYTES: f64 = 512e6;
/// By this generation a pattern on the plane is likely to be too thinly spread for tiles.
const RIPE: u64 = 1 << 16;
/// For a byte of a dense engine to go into a tree and come back.
const SECONDS_PER_MOVED_BYTE: f64 = 1.5e-9;
const LARGEST_STAKE: f64 = 10.0;

pub(super) struct Rivalry {
    pub starts_on_a_tree: bool,
    /// The engine to go back to.
    pub dense: EngineKind,
    /// Tests have it change at every multiple of this generation, whatever the times.
    pub forced_every: Option<u64>,
    law: Law,
    is_soup: bool,
    most_moved_bytes: f64,
    expected_generations: Option<u64>,
    /// The work that had been done when it was last taken into account.
    accounted: Work,
    /// What a generation takes on the dense engine, as measured or foreseen.
    dense_cost: f64,
    /// The same as a multiple of what [`DenseNeeds`] foresaw.
    correction: f64,
    generations_since_foreseen: f64,
    stake: f64,
    balance: f64,
    credited_for_moving: f64,
    lost: f64,
    /// No tree is tried before the job has taken this long.
    next_try: f64,
}

/// What a dense engine would take for the cells of a tree, if none of them slept.
pub(super) struct DenseNeeds {
    seconds_per_generation: f64,
    pub bytes: f64,
}

impl DenseNeeds {
    pub fn of(tree: TreeView<'_>, law: Law) -> Self {
        let occupancy = tree.occupancy();
        let squares = |level: usize| occupancy[level.min(occupancy.len() - 1)];
        // A tile costs much the same for one glider as for a band of them.
        Self {
            seconds_per_generation: 2e-7
                + (2e-7 * squares(9) + 4e-8 * squares(6)) * engine::effort(law) as f64,
            bytes: 32e3 * squares(8) * law.first().layers() as f64,
        }
    }
}

impl Rivalry {
    /// `None` for a job that no tree can hold.
    pub fn new(setup: &Setup, options: &Options) -> Option<Self> {
        let work = Some(setup.workload()).filter(engine::Workload::can_be_a_tree)?;
        let is_long = options.expected_generations.is_some_and(|count| count >= 16 * SHORTEST_HOP);
        let is_plane = setup.universe.size().is_none();
        let starts_on_a_tree = match setup.seed {
            Seed::Tree { .. } => true,
            // A small pattern is in a dense engine at no cost, and may be done there at once.
            Seed::Cells { .. } => is_long && (1 << 15..1 << 28).contains(&work.active_cells),
            Seed::Checkpoint(ref checkpoint) => {
                is_plane && setup.generation >= RIPE && checkpoint.packed_bytes < 1 << 28
            }
            Seed::Soup { .. } => false,
        };
        let is_soup = matches!(setup.seed, Seed::Soup { .. } | Seed::Checkpoint(_));
        Some(Self {
            starts_on_a_tree,
            dense: EngineKind::Auto,
            law: Law::new(setup.rule, setup.universe),
            forced_every: engine::forced_switches(options),
            is_soup: is_soup && !starts_on_a_tree,
            most_moved_bytes: if is_soup && !is_plane {
                MOST_MOVED_SOUP_BYTES
            } else {
                MOST_MOVED_BYTES
            },
            expected_generations: options.expected_generations,
            accounted: Work::default(),
            dense_cost: 0.0,
            correction: 1.0,
            generations_since_foreseen: 0.0,
            stake: 0.0,
            balance: 0.0,
            credited_for_moving: 0.0,
            lost: 0.0,
            next_try: 0.0,
        })
    }

    /// The time that the rest of the job would take on the dense engine.
    fn dense_time_left(&self, work: Work, hop: u64) -> f64 {
        let expected =
            self.expected_generations.map_or(0, |all| all.saturating_sub(work.generations));
        self.dense_cost * expected.max(hop) as f64
    }

    fn affordable_stake(&self, work: Work, hop: u64) -> f64 {
        let elapsed = work.busy.as_secs_f64();
        let whole = elapsed + self.dense_time_left(work, hop);
        match self.is_soup {
            // It is chaos at first, and may always be.
            true => (0.03 * whole - self.lost).min(elapsed.min(0.2).max(0.015 * elapsed)),
            false => 0.15 * whole - self.lost,
        }
        .min(LARGEST_STAKE)
    }

    /// Says whether a dense engine of so many `bytes` is to give way. `hop` is the way to its target.
    pub fn calls_for_a_tree(&mut self, work: Work, hop: u64, bytes: u64) -> bool {
        let seconds = (work.busy.saturating_sub(self.accounted.busy)).as_secs_f64();
        let generations = work.generations.saturating_sub(self.accounted.generations);
        if seconds < TRIFLE / 4.0 || generations == 0 {
            return false;
        }
        (self.dense_cost, self.accounted) = (seconds / generations as f64, work);
        let moving = 1e-4 + SECONDS_PER_MOVED_BYTE * bytes as f64;
        let stake = self.affordable_stake(work, hop);
        let is_worth_it = hop >= SHORTEST_HOP
            && bytes as f64 <= self.most_moved_bytes
            && work.busy.as_secs_f64() >= self.next_try
            && self.dense_time_left(work, hop) >= TRIFLE.max(8.0 * moving)
            && stake >= (2.0 * moving).max((2.0 * self.stake).min(LARGEST_STAKE));
        if is_worth_it {
            (self.stake, self.balance, self.credited_for_moving) = (stake, stake - moving, moving);
        }
        is_worth_it
    }

    pub fn note_the_move_to(&mut self, tree: TreeView<'_>) {
        self.correction = self.dense_cost / DenseNeeds::of(tree, self.law).seconds_per_generation;
        self.generations_since_foreseen = 0.0;
    }

    /// Says whether a tree has used its stake up. `under_way` are the generations of its unfinished step.
    pub fn gives_up_on(
        &mut self,
        tree: TreeView<'_>,
        work: Work,
        hop: u64,
        under_way: f64,
    ) -> Option<DenseNeeds> {
        let seconds = work.busy.saturating_sub(self.accounted.busy).as_secs_f64();
        let generations = work.generations.saturating_sub(self.accounted.generations) as f64;
        self.accounted = work;
        self.generations_since_foreseen += generations;
        // What was gained long ago is no reason to go on losing.
        let most = self.stake.max(work.busy.as_secs_f64() / 4.0);
        self.balance = (self.balance + self.dense_cost * generations).min(most + seconds) - seconds;
        let is_solvent =
            |rivalry: &Self| rivalry.balance + rivalry.dense_cost * under_way / 2.0 >= 0.0;
        if is_solvent(self) {
            return None;
        }

        // The pattern may have grown, and with it what a dense engine would have taken.
        let needs = DenseNeeds::of(tree, self.law);
        let cost = self.correction * needs.seconds_per_generation;
        self.balance += (cost - self.dense_cost).max(0.0)
            * std::mem::take(&mut self.generations_since_foreseen)
            / 2.0;
        self.dense_cost = cost;
        if self.stake == 0.0 {
            self.stake = self.affordable_stake(work, hop).max(25.0 * TRIFLE);
            self.balance += self.stake;
        }
        // It may lose what the move would cost, too.
        let moving = SECONDS_PER_MOVED_BYTE * needs.bytes / 2.0;
        self.balance += (moving - self.credited_for_moving).max(0.0);
        self.credited_for_moving = self.credited_for_moving.max(moving);
        // It goes nowhere that it could not come back from.
        if needs.bytes > self.most_moved_bytes {
            self.balance = self.stake.max(work.busy.as_secs_f64() / 4.0);
        }
        (!is_solvent(self)).then_some(needs)
    }

    /// After the move back, or after finding that there can be none.
    pub fn note_giving_up(&mut self, work: Work) {
        self.lost += self.stake;
        self.next_try = 2.0 * work.busy.as_secs_f64();
        (self.balance, self.accounted) = (self.stake.max(work.busy.as_secs_f64()), work);
    }
}
