//! The extra states of History and Super rules, such as LifeHistory.
//!
//! Odd states are live, and follow an ordinary two-state rule. The extra states record where cells
//! have lived, or label parts of a pattern.

use std::fmt;

/// Which set of extra states a rule has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum HistoryStates {
    History,
    /// History's seven states, and nineteen more.
    Super,
}

impl HistoryStates {
    /// The state of a boundary cell, which never changes and kills any live neighbour.
    pub const BOUNDARY: u8 = 6;

    pub fn states(self) -> u16 {
        match self {
            Self::History => 7,
            Self::Super => 26,
        }
    }

    /// The History state that is nearest to a Super state. Live cells stay live.
    pub fn nearest_history_state(state: u8) -> u8 {
        match state {
            0..=6 => state,
            7 | 8 => state - 4,
            10 | 12 => 2,
            _ => state % 2,
        }
    }

    pub fn name_of(state: u8) -> &'static str {
        const NAMES: [&str; 26] = [
            "dead",
            "live",
            "once live",
            "marked live",
            "marked dead",
            "first live",
            "boundary",
            "marked live 2",
            "marked dead 2",
            "trail 1 live",
            "trail 1",
            "trail 2 live",
            "trail 2",
            "no trail 1",
            "fleeting label",
            "no trail 2",
            "fragile label",
            "no trail 3",
            "cycle 1",
            "no trail 4",
            "cycle 2",
            "no trail 5",
            "cycle 3",
            "no trail 6",
            "cycle fuse",
            "no trail 7",
        ];
        NAMES[usize::from(state) % NAMES.len()]
    }
}

impl fmt::Display for HistoryStates {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}
