//! The kernels of a soup search, as text.

use super::input::LONGEST_ROOT;
use super::sizes::{BATCHES, COMMON, MillSize, SIDE};
use crate::engine::parts::{Circuit, Gates, circuit_for_trios, unrolled};
use crate::gpu::{BoundsChecks, shader};
use crate::life::Rule;
use crate::search::cpu::{LEAD, ROUND, ships_can_escape};

/// Older soups go to the CPU. Fewer than one in a million of Life's last so long.
pub(super) const OLDEST: u32 = 250 * ROUND;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum MillStage {
    Step,
    Survey,
    Judge,
    Pick,
    Trace,
    Count,
    Sweep,
    Refill,
}

impl MillStage {
    /// In the order of a round, which has many steps.
    pub const ALL: [Self; 8] = [
        Self::Step,
        Self::Survey,
        Self::Judge,
        Self::Pick,
        Self::Trace,
        Self::Count,
        Self::Sweep,
        Self::Refill,
    ];

    /// Only the step, which takes most of a search's time, goes without bounds checks.
    pub fn bounds_checks(self) -> BoundsChecks {
        if self == Self::Step { BoundsChecks::Off } else { BoundsChecks::On }
    }

    pub fn source(self, size: MillSize, rule: Rule, gates: Gates) -> String {
        let MillSize { slots, tiles, batch, workgroup, .. } = size;
        let can_escape = rule.blocks().is_some_and(ships_can_escape);
        let constants = format!(
            "const SIDE = {SIDE}u;\nconst SLOTS = {slots}u;\nconst TILES = {tiles}u;\nconst BATCH = {batch}u;\n\
             const BATCHES = {BATCHES}u;\nconst COMMON = {COMMON}u;\nconst LONGEST_ROOT = {LONGEST_ROOT}u;\n\
             const WORKGROUP = {workgroup}u;\nconst GENERATIONS = 4;\nconst ROUND = {ROUND}u;\nconst OLDEST = {OLDEST}u;\n\
             const LEAD = {LEAD}u;\nconst SHIPS_CAN_ESCAPE = {can_escape};\n"
        );
        let kernel = match self {
            Self::Step => shader!("soups/step"),
            Self::Survey => shader!("soups/scan", "soups/for-each"),
            Self::Judge => shader!("soups/decide", "soups/for-each"),
            Self::Pick => shader!("soups/select", "soups/for-each"),
            Self::Trace => shader!("soups/envelope", "soups/for-each"),
            Self::Count => shader!("soups/count", "soups/for-each"),
            Self::Sweep => shader!("soups/erase", "soups/for-each"),
            Self::Refill => shader!("soups/refill", "soups/for-each"),
        };
        let window = match self {
            Self::Step | Self::Survey | Self::Trace => {
                circuit_for_trios(rule.into(), gates) + shader!("step/trio", "soups/window")
            }
            _ => String::new(),
        };
        let mut bounds = vec![("3", 3), ("4", 4), ("6", 6), ("8", 8), ("12", 12), ("15", 15)];
        // Unrolled, the later generations leave out the rows that are wrong by then.
        bounds.extend((Circuit::new(rule.into()) != Circuit::Wired).then_some(("GENERATIONS", 4)));
        unrolled(&[&constants, shader!("soups/common"), &window, kernel].concat(), &bounds)
    }
}
