//! Logic gates of three inputs, and their shortest formulas in two-input operations.

/// Any function of three bits, as a truth table: bit `4a + 2b + c` is its value at `a`, `b`, `c`.
/// AVX-512's ternary logic instruction uses the same encoding.
pub(in crate::engine) type Gate = u8;

/// The gates that return `a`, `b` and `c` unchanged. Any bitwise expression of these three is the
/// gate for that expression: `INPUTS[0] & INPUTS[1]` is the gate `a & b`.
pub(super) const INPUTS: [Gate; 3] = [0xf0, 0xcc, 0xaa];
/// The low bit of `a + b + c`.
pub(in crate::engine) const PARITY: Gate = 0x96;
/// The high bit of `a + b + c`.
pub(in crate::engine) const MAJORITY: Gate = 0xe8;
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
    pub const fn apply(self, left: u64, right: u64) -> u64 {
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
pub(super) const fn formula(gate: Gate) -> Formula {
    static ALL: [Option<Formula>; 256] = shortest_formulas();
    ALL[gate as usize].expect("every gate has a formula")
}

/// Finds formulas for all 256 gates: those with one operation, then those with two, and so on. It
/// runs in the compiler, which has no iterators.
const fn shortest_formulas() -> [Option<Formula>; 256] {
    const OPS: [BinaryOp; 4] = [BinaryOp::And, BinaryOp::Or, BinaryOp::Xor, BinaryOp::AndNot];
    let mut formulas = [None; 256];
    // The gates in the order in which they are found. Those of n operations begin at `starts[n]`.
    let (mut gates, mut count, mut starts) = ([0; 256], 0, [0; GateProgram::MAX_STEPS + 2]);
    while count < 5 {
        let (gate, formula) = match count {
            0 => (0x00, Formula::Constant(false)),
            1 => (0xff, Formula::Constant(true)),
            _ => (INPUTS[count - 2], Formula::Input(count - 2)),
        };
        (formulas[gate as usize], gates[count]) = (Some(formula), gate);
        count += 1;
    }
    let mut cost = 1;
    while count < 256 {
        starts[cost] = count;
        let (mut left, mut left_cost) = (0, 0);
        while left < starts[cost] && count < 256 {
            left_cost += (left == starts[left_cost + 1]) as usize;
            // The operands' costs add up to one less than the cost that is being listed.
            let mut trial = OPS.len() * starts[cost - 1 - left_cost];
            while trial < OPS.len() * starts[cost - left_cost] {
                let (op, operands) =
                    (OPS[trial % OPS.len()], [gates[left], gates[trial / OPS.len()]]);
                let gate = op.apply(operands[0] as u64, operands[1] as u64) as Gate;
                if formulas[gate as usize].is_none() {
                    (formulas[gate as usize], gates[count]) =
                        (Some(Formula::Joined(op, operands)), gate);
                    count += 1;
                }
                trial += 1;
            }
            left += 1;
        }
        cost += 1;
    }
    formulas
}

/// A gate's shortest formula as a list of steps, from which the compiler can make code. Values are
/// numbered: the three inputs, all zeros, all ones, and then the result of each step.
pub(in crate::engine) struct GateProgram {
    pub steps: [(BinaryOp, [usize; 2]); Self::MAX_STEPS],
    length: usize,
    pub output: usize,
}

impl GateProgram {
    pub const MAX_STEPS: usize = 5;
    pub const FIRST_RESULT: usize = 5;

    pub const fn of(gate: Gate) -> Self {
        let steps = [(BinaryOp::And, [0; 2]); Self::MAX_STEPS];
        let mut program = Self { steps, length: 0, output: 0 };
        program.output = program.add(gate);
        program
    }

    /// Adds the steps for `gate`, and returns the number of its value.
    const fn add(&mut self, gate: Gate) -> usize {
        match formula(gate) {
            Formula::Input(input) => input,
            Formula::Constant(is_on) => 3 + is_on as usize,
            Formula::Joined(op, [left, right]) => {
                let operands = [self.add(left), self.add(right)];
                self.steps[self.length] = (op, operands);
                self.length += 1;
                Self::FIRST_RESULT + self.length - 1
            }
        }
    }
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
#[cfg(target_arch = "x86_64")]
pub(in crate::engine) fn swap_inputs(gate: Gate, input: usize) -> Gate {
    let mut inputs = INPUTS;
    inputs.swap(0, input);
    composed(gate, inputs)
}
