//! The transitions of von Neumann's rule and of its two variants, with Golly's state numbers.
//!
//! | States | Kind | What it does |
//! |---|---|---|
//! | 0 | Ground | Nothing, until a pulse sensitises it |
//! | 1 to 8 | Sensitised | Reads the next few pulses and gaps, as the code of the cell to become |
//! | 9 to 16 | Ordinary transmission | Passes a pulse in the direction in which it points |
//! | 17 to 24 | Special transmission | The same. Each kind's pulses destroy the other kind |
//! | 25 to 28 | Confluent | Delays the AND of its inputs by two generations, and sends it all round |
//! | 29 to 31 | Crossing | A confluent cell through which two wires cross. Only the variants have it |
//!
//! Golly defines the variants, and the tests compare all three rules with it.

use Kind::{Ordinary, Special};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Variant {
    /// Von Neumann's own rule.
    Original,
    /// Renato Nobili's adds crossings, and lets a confluent cell with no output store its pulse.
    Nobili,
    /// Tim Hutton's has crossings too. A wire builds relative to its own direction, and then
    /// retracts by itself.
    Hutton,
}

/// A number of quarter turns anticlockwise from east.
pub(super) type Direction = u8;
const EAST: Direction = 0;
const NORTH: Direction = 1;
const WEST: Direction = 2;
const SOUTH: Direction = 3;

const GROUND: u8 = 0;
// The sensitised states are named by the bits that they have read.
const S: u8 = 1;
const S0: u8 = 2;
const S1: u8 = 3;
const S00: u8 = 4;
const S01: u8 = 5;
const S10: u8 = 6;
const S11: u8 = 7;
const S000: u8 = 8;
/// A quiet confluent cell. Add 1 if it has just taken a pulse, and 2 if it is sending one.
const CONFLUENT: u8 = 25;
/// A crossing that carries a pulse. Add 1 for a horizontal one, 2 for a vertical one, or both.
const CROSSING: u8 = 28;

/// The two kinds of transmission cell.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Ordinary,
    Special,
}

/// A transmission cell.
#[derive(Clone, Copy)]
struct Arrow {
    kind: Kind,
    direction: Direction,
    is_excited: bool,
}

impl Arrow {
    fn of(state: u8) -> Option<Self> {
        let number = state.checked_sub(9).filter(|&number| number < 16)?;
        let kind = if number < 8 { Ordinary } else { Special };
        Some(Self { kind, direction: number % 4, is_excited: number & 4 != 0 })
    }

    fn state(self) -> u8 {
        quiet(self.kind, self.direction) + 4 * u8::from(self.is_excited)
    }
}

/// The state of a transmission cell that has no pulse.
fn quiet(kind: Kind, direction: Direction) -> u8 {
    direction % 4 + if kind == Ordinary { 9 } else { 17 }
}

/// All that a cell needs to know of one neighbour.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Neighbour {
    /// A transmission cell that points at the cell, and is excited.
    Pulse(Kind),
    /// A transmission cell that points at the cell, and is not excited.
    QuietInput(Kind),
    /// A transmission cell that points elsewhere, and so takes pulses from a confluent cell.
    Output,
    /// A confluent cell or a crossing that is sending a pulse toward the cell.
    ConfluentPulse,
    /// The ground or sensitised state that a transmission cell points at, under Hutton's rule.
    Site(u8),
    /// A quiet special transmission cell that the cell points at, under Hutton's rule.
    QuietSpecialAhead,
    Inert,
}

impl Neighbour {
    /// Classifies the neighbour in `state` that lies on this `side` of a cell in state `centre`.
    pub fn seen(variant: Variant, centre: u8, side: Direction, state: u8) -> Self {
        let is_ahead = Arrow::of(centre).is_some_and(|own| own.direction == side);
        let is_watched = is_ahead && variant == Variant::Hutton;
        let Some(Arrow { kind, direction, is_excited }) = Arrow::of(state) else {
            return match state {
                GROUND..=S000 if is_watched => Self::Site(state),
                _ if centre < CONFLUENT && is_sending(state, side) => Self::ConfluentPulse,
                _ => Self::Inert,
            };
        };
        let is_input = direction == (side + 2) % 4;
        if is_watched && kind == Special && !is_excited {
            Self::QuietSpecialAhead
        } else if is_input && is_excited {
            Self::Pulse(kind)
        } else if is_input {
            Self::QuietInput(kind)
        } else if centre >= CONFLUENT {
            Self::Output
        } else {
            Self::Inert
        }
    }
}

/// Whether `state` is a confluent cell or a crossing that sends a pulse along the axis of `side`.
fn is_sending(state: u8, side: Direction) -> bool {
    match state {
        ..CONFLUENT => false,
        CONFLUENT..=CROSSING => (state - CONFLUENT) & 2 != 0,
        _ => (state - CROSSING) & axis_bit(side) != 0,
    }
}

/// 1 for a horizontal direction, and 2 for a vertical one.
fn axis_bit(direction: Direction) -> u8 {
    1 << (direction % 2)
}

/// A cell's neighbours, by their direction from it.
#[derive(Clone, Copy)]
pub(super) struct Around(pub [Neighbour; 4]);

impl Around {
    fn on(self, side: Direction) -> Neighbour {
        self.0[usize::from(side % 4)]
    }

    fn has(self, neighbour: Neighbour) -> bool {
        self.0.contains(&neighbour)
    }

    fn count(self, neighbour: Neighbour) -> usize {
        self.0.iter().filter(|&&own| own == neighbour).count()
    }

    /// The [`axis_bit`]s of the sides that have this neighbour.
    fn axes(self, neighbour: Neighbour) -> u8 {
        (0..4).filter(|&side| self.on(side) == neighbour).fold(0, |all, side| all | axis_bit(side))
    }

    /// The direction and the kind of an arriving pulse. Of several, the lowest direction counts.
    fn first_pulse(self) -> Option<(Direction, Kind)> {
        (0..4).find_map(|direction| match self.on(direction + 2) {
            Neighbour::Pulse(kind) => Some((direction, kind)),
            _ => None,
        })
    }
}

/// The next state of a cell in state `centre`.
pub(super) fn next(variant: Variant, centre: u8, around: Around) -> u8 {
    match (Arrow::of(centre), variant) {
        (Some(arrow), Variant::Hutton) => retracting(arrow, around),
        (Some(arrow), _) => transmission(arrow, around),
        (None, _) if centre >= CONFLUENT => confluent(variant, centre, around),
        (None, Variant::Hutton) => relative_construction(centre, around),
        (None, _) => construction(centre, around.first_pulse().is_some()),
    }
}

/// The next state of a ground or sensitised cell, which reads a 1 if a pulse arrives.
fn construction(state: u8, has_pulse: bool) -> u8 {
    let [on_0, on_1] = match state {
        GROUND => [GROUND, S],
        S => [S0, S1],
        S0 => [S00, S01],
        S1 => [S10, S11],
        S00 => [S000, quiet(Ordinary, WEST)],
        S01 => [quiet(Ordinary, SOUTH), quiet(Special, EAST)],
        S10 => [quiet(Special, NORTH), quiet(Special, WEST)],
        S11 => [quiet(Special, SOUTH), CONFLUENT],
        _ => [quiet(Ordinary, EAST), quiet(Ordinary, NORTH)],
    };
    if has_pulse { on_1 } else { on_0 }
}

/// Hutton's [`construction`]. An ordinary pulse is a 1. A wire sends a special pulse for a 0, so
/// that every bit shows the wire's direction, and what is built is turned to match. A special pulse
/// on the ground extends the wire.
fn relative_construction(state: u8, around: Around) -> u8 {
    let is_one = around.has(Neighbour::Pulse(Ordinary));
    let built = construction(state, is_one);
    // A working wire never causes the cases with no pulse, or with pulses of both kinds. Their
    // results follow no principle, and are simply Golly's.
    let Some((heading, first_kind)) = around.first_pulse() else {
        return match state {
            S01 => S11,
            S10 => quiet(Special, EAST),
            S11 => Arrow { kind: Ordinary, direction: WEST, is_excited: true }.state(),
            S000 => S000,
            _ => built,
        };
    };
    match Arrow::of(built) {
        _ if state == S01 && is_one && first_kind == Special => CONFLUENT + heading,
        Some(arrow) => quiet(arrow.kind, arrow.direction + heading),
        None if built == GROUND => quiet(Ordinary, heading),
        None => built,
    }
}

/// Whether a pulse that a transmission cell passes on arrives from behind it or from either side.
fn is_fed(arrow: Arrow, around: Around) -> bool {
    let feeding = [Neighbour::Pulse(arrow.kind), Neighbour::ConfluentPulse];
    (1..4).any(|turns| feeding.contains(&around.on(arrow.direction + turns)))
}

fn transmission(arrow: Arrow, around: Around) -> u8 {
    let other_kind = if arrow.kind == Ordinary { Special } else { Ordinary };
    if around.has(Neighbour::Pulse(other_kind)) {
        GROUND
    } else {
        Arrow { is_excited: is_fed(arrow, around), ..arrow }.state()
    }
}

/// Hutton's [`transmission`]. While the cell ahead is being built, the tip of an ordinary wire
/// stays excited, and is special for each 0 and ordinary for each 1. With the last bit it retracts.
fn retracting(arrow: Arrow, around: Around) -> u8 {
    use Neighbour::{Pulse, QuietInput, QuietSpecialAhead, Site};

    let (usual, ahead) = (transmission(arrow, around), around.on(arrow.direction));
    let excited = |kind| Arrow { kind, is_excited: true, ..arrow }.state();
    let has_quiet_wire = around.has(QuietInput(Ordinary));
    match (arrow.kind, arrow.is_excited, ahead) {
        (Ordinary, ..) if usual == GROUND => GROUND,
        (Ordinary, false, Site(S01 | S000) | QuietSpecialAhead)
        | (Ordinary, true, Site(S00 | S000) | QuietSpecialAhead)
            if is_fed(arrow, around) =>
        {
            GROUND
        }
        (Ordinary, true, Site(S11)) if is_fed(arrow, around) => S,
        (Ordinary, true, Site(S11)) => GROUND,
        (Ordinary, true, Site(GROUND..=S1)) if !is_fed(arrow, around) => excited(Special),
        (Special, true, Site(GROUND)) => {
            Arrow { is_excited: around.has(Pulse(Special)), ..arrow }.state()
        }
        (Special, true, Site(S..=S00)) if around.has(Pulse(Ordinary)) => excited(Ordinary),
        (Special, true, Site(S..=S00)) if has_quiet_wire => excited(Special),
        (Special, true, Site(S01..=S000)) if has_quiet_wire && usual != GROUND => {
            quiet(Ordinary, arrow.direction)
        }
        _ => usual,
    }
}

/// The next state of a confluent cell or a crossing.
fn confluent(variant: Variant, state: u8, around: Around) -> u8 {
    use Neighbour::{Output, Pulse, QuietInput};

    if around.has(Pulse(Special)) {
        return GROUND;
    }
    let (pulse, gap, outputs) = (Pulse(Ordinary), QuietInput(Ordinary), around.count(Output));
    let is_crossing = match variant {
        Variant::Original => false,
        Variant::Nobili => outputs == 2 && around.axes(pulse) | around.axes(gap) == 0b11,
        Variant::Hutton => {
            let inputs =
                around.count(pulse) + around.count(gap) + around.count(QuietInput(Special));
            state > CROSSING || state == CONFLUENT && inputs == 2 && outputs == 2
        }
    };
    if is_crossing {
        return if around.has(pulse) { CROSSING + around.axes(pulse) } else { CONFLUENT };
    }
    let held = if state > CROSSING { 0 } else { state - CONFLUENT };
    let takes_pulse = around.has(pulse) && !around.has(gap);
    if variant == Variant::Nobili && outputs == 0 && !takes_pulse {
        CONFLUENT + held
    } else {
        CONFLUENT + 2 * (held & 1) + u8::from(takes_pulse)
    }
}
