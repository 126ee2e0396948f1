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

/// `advance` and `advance_by_columns`, for any rule with two states and range 1. The search and the
/// sweep call the first, and a walk the second.
pub(super) fn two_state_rule(rule_pair: AlternatingRule) -> String {
    let [netlist, _] = circuit::netlists(rule_pair);
    let function = |heading: &str, arguments: Arguments| {
        let (body, outputs) = FunctionBody::of(&netlist, arguments);
        format!("fn {heading} -> vec4u {{\n{body}    return {outputs};\n}}\n")
    };
    let by_rows = "advance(above: ThreeCells, row: ThreeCells, below: ThreeCells, is_upper: bool)";
    let by_columns = "advance_by_columns(above: vec4u, row: vec4u, below: vec4u)";
    function(by_rows, Arguments::WithNeighbours) + &function(by_columns, Arguments::Texels)
}

/// The `advance_row` that `shaders/step/sheet.wgsl` calls, for any rule of range 1.
pub(super) fn sheet_rule(rule_pair: AlternatingRule) -> String {
    let body = |index: usize| {
        // A netlist adds up columns, and shares each sum with the cells beside it. Transposed, it
        // adds up rows, and the compiler shares each sum with the rows above and below. That costs
        // less in a sheet, and makes no difference to an isotropic rule.
        let is_transposed = rule_pair.0[index].is_isotropic();
        let netlist = &circuit::netlists(rule_pair)[index];
        let (body, outputs) = FunctionBody::of(netlist, Arguments::Planes { is_transposed });
        format!("{body}    return Planes({outputs});\n")
    };
    let second = if rule_pair.alternates() {
        format!("if is_second_rule {{\n{}}}\n", body(1))
    } else {
        String::new()
    };
    format!(
        "fn advance_row(above: PlanesWithNeighbours, row: PlanesWithNeighbours, below: PlanesWithNeighbours, is_upper: bool, is_second_rule: bool) -> Planes {{\n{second}{}}}\n",
        body(0)
    )
}

/// What the arguments `above`, `row` and `below` of a generated function hold.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Arguments {
    /// One texel each. A wire's neighbours are fetched from other lanes where they are needed.
    Texels,
    /// A `ThreeCells` each, which includes every cell's west and east neighbours.
    WithNeighbours,
    /// A `ThreeCells` for each bit plane. If `is_transposed`, the netlist's rows are taken from
    /// their columns.
    Planes { is_transposed: bool },
}

/// The statements that compute a netlist of range 1 on whole texels, as they are being written.
struct FunctionBody<'a> {
    netlist: &'a Netlist,
    arguments: Arguments,
    text: String,
    /// The variables that `text` already defines.
    named: FxHashSet<String>,
}

impl<'a> FunctionBody<'a> {
    /// Returns the statements, and a list of the variables that hold the outputs.
    fn of(netlist: &'a Netlist, arguments: Arguments) -> (String, String) {
        let mut body =
            Self { netlist, arguments, text: String::new(), named: FxHashSet::default() };
        let outputs: Vec<_> = netlist.outputs.iter().map(|&wire| body.name_of(wire, 0)).collect();
        (body.text, outputs.join(", "))
    }

    /// Returns the variable that holds `wire`'s value for the cell `right` columns to the right.
    /// On first use, it defines that variable and those that it depends on.
    fn name_of(&mut self, wire: Wire, right: i32) -> String {
        let row = |down: i32| ["above", "row", "below"][(down + 1) as usize];
        let side = |right: i32| ["before", "middle", "after"][(right + 1) as usize];
        let direction = if right < 0 { "west" } else { "east" };
        let name = format!("wire_{wire}_{direction}_{}", right.abs());
        if !self.named.insert(name.clone()) {
            return name;
        }
        let value = match self.netlist.elements[wire] {
            Element::Constant(is_on) => formula_text(if is_on { 0xff } else { 0 }, [""; 3]),
            Element::Cell { bit_plane, down } => match self.arguments {
                Arguments::Texels => row(down).into(),
                Arguments::WithNeighbours => format!("{}.{}", row(down), side(right)),
                Arguments::Planes { is_transposed } => {
                    let (down, right) = if is_transposed { (right, down) } else { (down, right) };
                    format!("{}[{bit_plane}].{}", row(down), side(right))
                }
            },
            Element::Beside { wire, right: by } if self.arguments == Arguments::Texels => {
                format!("with_neighbours({}, 0).{}", self.name_of(wire, 0), side(by))
            }
            Element::Beside { wire, right: by } => self.name_of(wire, right + by),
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
