//! Gates of three inputs, and how each is made of gates of two.

use std::sync::LazyLock;

/// Any function of three bits: bit `4a + 2b + c` is its value at `a`, `b`, `c`.
pub(in crate::engine) type Gate = u8;

/// The gates that are just `a`, `b` or `c`.
pub(super) const INPUTS: [Gate; 3] = [0xf0, 0xcc, 0xaa];
pub(super) const PARITY: Gate = 0x96;
pub(super) const MAJORITY: Gate = 0xe8;
/// `if a { b } else { c }`.
pub(super) const CHOICE: Gate = 0xca;

/// `gate` at each bit of its inputs.
#[inline]
pub(super) fn apply(gate: Gate, [a, b, c]: [u64; 3]) -> u64 {
    let value = |bit: u32| u64::from(gate >> bit & 1).wrapping_neg();
    let choose = |by: u64, yes: u64, no: u64| no ^ by & (yes ^ no);
    let by_c = |bit: u32| choose(c, value(bit + 1), value(bit));
    choose(a, choose(b, by_c(6), by_c(4)), choose(b, by_c(2), by_c(0)))
}

/// `gate` of three other gates that share their inputs.
pub(super) fn composed(gate: Gate, inputs: [Gate; 3]) -> Gate {
    apply(gate, inputs.map(u64::from)) as Gate
}

pub(super) fn heeds(gate: Gate, input: usize) -> bool {
    (gate ^ gate >> (4 >> input)) & !INPUTS[input] != 0
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::engine) enum Connective {
    And,
    Or,
    Xor,
    /// The first, and not the second.
    AndNot,
}

impl Connective {
    #[inline(always)]
    pub fn apply(self, left: u64, right: u64) -> u64 {
        match self {
            Self::And => left & right,
            Self::Or => left | right,
            Self::Xor => left ^ right,
            Self::AndNot => left & !right,
        }
    }

    /// As WGSL has it.
    pub fn symbol(self) -> &'static str {
        match self {
            Self::And => "& ",
            Self::Or => "| ",
            Self::Xor => "^ ",
            Self::AndNot => "& ~",
        }
    }
}

#[derive(Clone, Copy)]
pub(super) enum Formula {
    Constant(bool),
    Input(usize),
    Joined(Connective, [Gate; 2]),
}

/// The last step of a formula for `gate` with the fewest operations.
pub(super) fn formula(gate: Gate) -> Formula {
    static ALL: LazyLock<[Formula; 256]> = LazyLock::new(shortest_formulas);
    ALL[usize::from(gate)]
}

fn shortest_formulas() -> [Formula; 256] {
    let mut formulas = [None; 256];
    (formulas[0x00], formulas[0xff]) =
        (Some(Formula::Constant(false)), Some(Formula::Constant(true)));
    (0..3).for_each(|input| formulas[usize::from(INPUTS[input])] = Some(Formula::Input(input)));
    let mut by_cost = vec![[&[0x00, 0xff][..], &INPUTS].concat()];
    while formulas.iter().any(Option::is_none) {
        let mut found = Vec::new();
        for (lefts, rights) in by_cost.iter().zip(by_cost.iter().rev()) {
            for parts in
                lefts.iter().flat_map(|&left| rights.iter().map(move |&right| [left, right]))
            {
                for connective in
                    [Connective::And, Connective::Or, Connective::Xor, Connective::AndNot]
                {
                    let gate = connective.apply(parts[0].into(), parts[1].into()) as Gate;
                    if formulas[usize::from(gate)].is_none() {
                        formulas[usize::from(gate)] = Some(Formula::Joined(connective, parts));
                        found.push(gate);
                    }
                }
            }
        }
        by_cost.push(found);
    }
    formulas.map(|formula| formula.unwrap_or(Formula::Constant(false)))
}

/// That formula in WGSL, for inputs that are `vec4u`.
pub(in crate::engine) fn formula_text(gate: Gate, inputs: [&str; 3]) -> String {
    match formula(gate) {
        Formula::Constant(value) => if value { "vec4u(~0u)" } else { "vec4u(0u)" }.into(),
        Formula::Input(input) => inputs[input].into(),
        Formula::Joined(connective, [left, right]) => format!(
            "({} {}{})",
            formula_text(left, inputs),
            connective.symbol(),
            formula_text(right, inputs)
        ),
    }
}

/// The same gate, for when its first input and this one have changed places.
pub(in crate::engine) fn with_inputs_swapped(gate: Gate, input: usize) -> Gate {
    let mut inputs = INPUTS;
    inputs.swap(0, input);
    composed(gate, inputs)
}
