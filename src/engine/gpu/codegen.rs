//! Generates the WGSL for a rule.
//!
//! `engine/circuit/` turns a rule into a *netlist* of bitwise gates. Here each gate becomes one
//! `let`, on words that hold one bit for each of many cells.

use std::fmt::Write;

use rustc_hash::FxHashSet;

use crate::engine::circuit::{
    self, Counting, Element, Listing, Netlist, Operation, Wire, formula_text,
};
use crate::life::rule::AlternatingRule;

/// The three gates that `shaders/step/life-like.wgsl` calls.
pub(super) fn life_like_gates(counting: Counting) -> String {
    let function = |(name, gate)| {
        format!(
            "fn {name}(a: vec4u, b: vec4u, c: vec4u) -> vec4u {{ return {}; }}\n",
            formula_text(gate, ["a", "b", "c"])
        )
    };
    [("even", counting.even), ("odd", counting.odd), ("correction", counting.correction)]
        .map(function)
        .concat()
}

/// `advance` and `advance_by_columns`, for any rule with two states and range 1. A sheet calls the
/// first, and a walk the second.
pub(super) fn two_state_rule(rule_pair: AlternatingRule) -> String {
    let [netlist, _] = circuit::netlists(rule_pair);
    let function = |heading: &str, has_neighbours: bool| {
        let mut body = FunctionBody {
            netlist: &netlist,
            has_neighbours,
            text: String::new(),
            named: FxHashSet::default(),
        };
        let result = body.name_of(netlist.outputs[0], 0);
        format!("fn {heading} -> vec4u {{\n{}    return {result};\n}}\n", body.text)
    };
    function("advance(above: ThreeCells, row: ThreeCells, below: ThreeCells, is_upper: bool)", true)
        + &function("advance_by_columns(above: vec4u, row: vec4u, below: vec4u)", false)
}

/// The body of one of those two functions, as it is being written.
struct FunctionBody<'a> {
    netlist: &'a Netlist,
    /// Whether the arguments are `ThreeCells`s, which include each cell's west and east neighbours. If
    /// not, a wire's neighbours are fetched with `with_neighbours` where they are needed.
    has_neighbours: bool,
    text: String,
    /// The variables that `text` already defines.
    named: FxHashSet<String>,
}

impl FunctionBody<'_> {
    /// Returns the variable that holds `wire`'s value for the cell `right` columns to the right
    /// (-1, 0 or 1). On first use, it defines that variable and those that it depends on.
    fn name_of(&mut self, wire: Wire, right: i32) -> String {
        let side = |right: i32| ["before", "middle", "after"][(right + 1) as usize];
        let name = format!("{}_{wire}", side(right));
        if !self.named.insert(name.clone()) {
            return name;
        }
        let value = match self.netlist.elements[wire] {
            Element::Constant(is_on) => formula_text(if is_on { 0xff } else { 0 }, [""; 3]),
            Element::Cell { down, .. } => {
                let row = ["above", "row", "below"][(down + 1) as usize];
                if self.has_neighbours { format!("{row}.{}", side(right)) } else { row.into() }
            }
            Element::Beside { wire, right } if self.has_neighbours => self.name_of(wire, right),
            Element::Beside { wire, right } => {
                format!("with_neighbours({}, 0).{}", self.name_of(wire, 0), side(right))
            }
            Element::Gate { gate, inputs } => formula_text(
                gate,
                inputs.map(|input| self.name_of(input, right)).each_ref().map(String::as_str),
            ),
        };
        let _ = writeln!(self.text, "    let {name} = {value};");
        name
    }
}

/// The `advance` that `shaders/step/walk-general.wgsl` calls.
pub(super) fn general_rule(rule_pair: AlternatingRule) -> String {
    let [even, odd] = circuit::netlists(rule_pair);
    let from_odd = if rule_pair.alternates() {
        format!("if is_odd {{\n{}}}\n", general_body(&odd))
    } else {
        String::new()
    };
    format!(
        "fn advance(window: Window, is_odd: bool) -> Planes {{\n{from_odd}{}}}\n",
        general_body(&even)
    )
}

/// The statements that compute one netlist. Each works on a single `u32`, since a texel's four
/// components interleave its cells, and a neighbour is usually just another component.
fn general_body(netlist: &Netlist) -> String {
    let (listing, mut text) = (Listing::by_wire(netlist, 4), String::new());
    for (value, &operation) in listing.operations.iter().enumerate() {
        let _ = match operation {
            Operation::Constant(is_on) => {
                writeln!(text, "    let v{value} = {}u;", u32::from(is_on).wrapping_neg())
            }
            Operation::Load { bit_plane, strand, down } => writeln!(
                text,
                "    let v{value} = window[{}][{bit_plane}][{strand}];",
                netlist.range as i32 + down
            ),
            Operation::Shift { from, by: by @ 0.. } => {
                writeln!(text, "    let v{value} = shifted_down(v{from}, {by}u);")
            }
            Operation::Shift { from, by } => {
                writeln!(text, "    let v{value} = shifted_up(v{from}, {}u);", -by)
            }
            Operation::Join { connective, inputs: [left, right] } => {
                writeln!(text, "    let v{value} = v{left} {}v{right};", connective.symbol())
            }
            Operation::Gate { .. } => unreachable!("its gates have two inputs"),
        };
    }
    let texel = |plane: usize| {
        let components = listing.outputs.iter().map(|planes| format!("v{}", planes[plane]));
        format!("vec4u({})", components.collect::<Vec<_>>().join(", "))
    };
    let texels: Vec<String> = (0..netlist.outputs.len()).map(texel).collect();
    text + &format!("    return Planes({});\n", texels.join(", "))
}
