//! Assembles the WGSL of each stage of a round.

use super::input::{LISTED_WORDS, MAX_ROOT_LENGTH};
use super::sizes::{BOARD_SIDE, COMMON_IDS, MAX_BATCHES, Sizes};
use crate::engine::parts::{Circuit, Gates, two_state_circuit, unrolled};
use crate::gpu::{BoundsChecks, shader};
use crate::life::Rule;
use crate::search::cpu::{ESCAPE_GAP, ROUND, ships_can_escape};
use crate::search::source::{Collisions, MAX_GLIDERS, MAX_TARGET_PERIOD, Starts};

/// Older soups are left to the CPU. Under Life, fewer than one in a million last so long.
pub(super) const MAX_GENERATIONS: u32 = 250 * ROUND;

/// One kernel. Each has a file of its name in `shaders/soups/`. The refill kernel has a form for each
/// kind of start.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stage {
    Step,
    Inspect,
    Limit,
    Envelope,
    Count,
    Erase,
    RefillSoups,
    RefillCollisions,
    RefillListed,
}

impl Stage {
    /// Every stage, in the order in which a round runs them.
    pub const ALL: [Self; 9] = [
        Self::Step,
        Self::Inspect,
        Self::Limit,
        Self::Envelope,
        Self::Count,
        Self::Erase,
        Self::RefillSoups,
        Self::RefillCollisions,
        Self::RefillListed,
    ];

    /// Whether a search of these `starts` runs this stage. `has_limit` says whether the search has
    /// a limit on the population.
    pub(super) fn is_needed(self, starts: &Starts, has_limit: bool) -> bool {
        match self {
            Self::Limit => has_limit,
            Self::RefillSoups => matches!(starts, Starts::Soups(_)),
            Self::RefillCollisions => matches!(starts, Starts::Collisions(_)),
            Self::RefillListed => matches!(starts, Starts::Listed(_)),
            _ => true,
        }
    }

    /// The invocations in each of its workgroups.
    fn workgroup(self, size: Sizes) -> u32 {
        match self {
            Self::Step | Self::Inspect => size.workgroup,
            // The count kernel would need too much workgroup memory for more.
            _ => size.workgroup.min(32),
        }
    }

    /// The workgroups for each group.
    pub fn workgroups(self, size: Sizes) -> u32 {
        size.workgroup / self.workgroup(size)
    }

    /// Only the step, which takes most of a search's time, goes without bounds checks.
    pub fn bounds_checks(self) -> BoundsChecks {
        if self == Self::Step { BoundsChecks::Off } else { BoundsChecks::On }
    }

    pub fn source(self, size: Sizes, rule: Rule, gates: Gates) -> String {
        let Sizes { group_slots: slots, group_tiles: tiles, batch, .. } = size;
        let workgroup = self.workgroup(size);
        let can_escape = rule.blocks().is_some_and(ships_can_escape);
        let lead = Collisions::LEAD;
        let constants = format!(
            "const BOARD_SIDE = {BOARD_SIDE}u;\nconst SLOTS = {slots}u;\nconst TILES = {tiles}u;\nconst BATCH = {batch}u;\n\
             const MAX_BATCHES = {MAX_BATCHES}u;\nconst COMMON_IDS = {COMMON_IDS}u;\nconst MAX_ROOT_LENGTH = {MAX_ROOT_LENGTH}u;\n\
             const WORKGROUP = {workgroup}u;\nconst GENERATIONS = 4;\nconst STEPS = ROUND / 4u;\nconst ROUND = {ROUND}u;\nconst MAX_GENERATIONS = {MAX_GENERATIONS}u;\n\
             const ESCAPE_GAP = {ESCAPE_GAP}u;\nconst SHIPS_CAN_ESCAPE = {can_escape};\nconst LISTED_WORDS = {LISTED_WORDS}u;\n\
             const MAX_GLIDERS = {MAX_GLIDERS}u;\nconst MAX_TARGET_PERIOD = {MAX_TARGET_PERIOD}u;\nconst LEAD = {lead}u;\n"
        );
        let kernel = match self {
            Self::Step => shader!("soups/step"),
            Self::Inspect => shader!("soups/inspect", "soups/scan", "soups/decide"),
            Self::Envelope => shader!("soups/envelope", "soups/for-each"),
            Self::Count => shader!("soups/count", "soups/for-each"),
            Self::Erase => shader!("soups/erase", "soups/for-each"),
            Self::Limit => shader!("soups/limit", "soups/for-each"),
            Self::RefillSoups => shader!("soups/refill", "soups/start-soup", "soups/for-each"),
            Self::RefillCollisions => {
                shader!("soups/refill", "soups/segments", "soups/start-collision", "soups/for-each")
            }
            Self::RefillListed => {
                shader!("soups/refill", "soups/segments", "soups/start-listed", "soups/for-each")
            }
        };
        let window = match self {
            Self::Step | Self::Inspect | Self::Envelope => {
                two_state_circuit(rule.into(), gates) + shader!("step/three-cells", "soups/window")
            }
            _ => String::new(),
        };
        let mut bounds =
            vec![("2", 2), ("3", 3), ("4", 4), ("5", 5), ("8", 8), ("12", 12), ("15", 15)];
        // Once the generations are unrolled, the compiler drops the rows that are already wrong in
        // the later ones. A general rule's circuit is too large to unroll.
        if Circuit::new(rule.into()) != Circuit::General {
            bounds.push(("GENERATIONS", 4));
        }
        unrolled(
            &[&constants, shader!("soups/common", "soups/tile"), &window, kernel].concat(),
            &bounds,
        )
    }
}
