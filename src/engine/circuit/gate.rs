//! Logic gates of three inputs, and their shortest formulas in two-input operations.

use std::sync::LazyLock;

/// Any function of three bits, as a truth table: bit `4a + 2b + c` is its value at `a`, `b`, `c`.
/// AVX-512's ternary logic instruction uses the same encoding.
pub(in crate::engine) type Gate = u8;

/// The gates that return `a`, `b` and `c` unchanged. Any bitwise expression of these three is the
/// gate for that expression: `INPUTS[0] & INPUTS[1]` is the gate `a & b`.
pub(super) const INPUTS: [Gate; 3] = [0xf0, 0xcc, 0xaa];
/// The low bit of `a + b + c`.
pub(super) const PARITY: Gate = 0x96;
/// The high bit of `a + b + c`.
pub(super) const MAJORITY: Gate = 0xe8;
/// `if a { b } else { c }`.
pub(super) const MUX: Gate = 0xca;

/// Evaluates `gate` at each of the 64 bit positions.
#[inline]
pub(super) fn apply(gate: Gate, [a, b, c]: [u64; 3]) -> u64 {
    let value = |bit: u32| u64::from(gate >> bit & 1).wrapping_neg();
    let choose = |by: u64, yes: u64, no: u64| no ^ by & (yes ^ no);
    let by_c = |bit: u32| choose(c, value(bit + 1), value(bit));
    choose(a, choose(b, by_c(6), by_c(4)), choose(b, by_c(2), by_c(0)))
}

/// The one gate that is equal to feeding `gate` with three gates of the same `a`, `b` and `c`.
pub(super) fn composed(gate: Gate, inputs: [Gate; 3]) -> Gate {
    apply(gate, inputs.map(u64::from)) as Gate
}

/// Whether input number `input` can affect the gate's output.
pub(super) fn depends_on(gate: Gate, input: usize) -> bool {
    (gate ^ gate >> (4 >> input)) & !INPUTS[input] != 0
}

/// A two-input operation that every instruction set has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::engine) enum BinaryOp {
    And,
    Or,
    Xor,
    /// `left & !right`.
    AndNot,
}

impl BinaryOp {
    #[inline(always)]
    pub fn apply(self, left: u64, right: u64) -> u64 {
        match self {
            Self::And => left & right,
            Self::Or => left | right,
            Self::Xor => left ^ right,
            Self::AndNot => left & !right,
        }
    }

    /// The text to put before the right operand in WGSL.
    pub fn symbol(self) -> &'static str {
        match self {
            Self::And => "& ",
            Self::Or => "| ",
            Self::Xor => "^ ",
            Self::AndNot => "& ~",
        }
    }
}

/// The outermost step of a formula for a gate.
#[derive(Clone, Copy)]
pub(super) enum Formula {
    Constant(bool),
    Input(usize),
    /// An operation on two simpler gates of the same inputs, which have formulas of their own.
    Joined(BinaryOp, [Gate; 2]),
}

/// A formula for `gate` with the fewest operations.
pub(super) fn formula(gate: Gate) -> Formula {
    static ALL: LazyLock<[Formula; 256]> = LazyLock::new(shortest_formulas);
    ALL[usize::from(gate)]
}

/// Finds formulas for all 256 gates: those with one operation, then those with two, and so on.
fn shortest_formulas() -> [Formula; 256] {
    let mut formulas = [None; 256];
    formulas[0x00] = Some(Formula::Constant(false));
    formulas[0xff] = Some(Formula::Constant(true));
    for (input, gate) in INPUTS.into_iter().enumerate() {
        formulas[usize::from(gate)] = Some(Formula::Input(input));
    }
    // `by_cost[n]` lists the gates that take n operations.
    let mut by_cost = vec![[&[0x00, 0xff][..], &INPUTS].concat()];
    while formulas.iter().any(Option::is_none) {
        let mut found = Vec::new();
        // The operands' costs add up to one less than the cost that is being listed.
        for (lefts, rights) in by_cost.iter().zip(by_cost.iter().rev()) {
            for &left in lefts {
                for &right in rights {
                    for op in [BinaryOp::And, BinaryOp::Or, BinaryOp::Xor, BinaryOp::AndNot] {
                        let gate = op.apply(left.into(), right.into()) as Gate;
                        if formulas[usize::from(gate)].is_none() {
                            formulas[usize::from(gate)] = Some(Formula::Joined(op, [left, right]));
                            found.push(gate);
                        }
                    }
                }
            }
        }
        by_cost.push(found);
    }
    formulas.map(|formula| formula.unwrap_or(Formula::Constant(false)))
}

/// The gate as a WGSL expression, given the names of three `vec4u` inputs.
pub(in crate::engine) fn formula_text(gate: Gate, inputs: [&str; 3]) -> String {
    match formula(gate) {
        Formula::Constant(value) => if value { "vec4u(~0u)" } else { "vec4u(0u)" }.into(),
        Formula::Input(input) => inputs[input].into(),
        Formula::Joined(op, operands) => {
            let [left, right] = operands.map(|operand| formula_text(operand, inputs));
            format!("({left} {}{right})", op.symbol())
        }
    }
}

/// The gate that gives the same result when its first input and number `input` change places.
pub(in crate::engine) fn swap_inputs(gate: Gate, input: usize) -> Gate {
    let mut inputs = INPUTS;
    inputs.swap(0, input);
    composed(gate, inputs)
}
