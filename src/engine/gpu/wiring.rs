//! A rule's circuit as WGSL.

use std::fmt::Write;

use rustc_hash::FxHashSet;

use crate::engine::circuit::{
    self, Counting, Element, Listing, Netlist, Operation, Wire, formula_text,
};
use crate::life::rule::Law;

/// The three gates that `shaders/step/counting.wgsl` calls.
pub(super) fn for_counting(counting: Counting) -> String {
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

/// Any rule of two states and range 1, for a sheet and for a walk.
pub(super) fn for_trios(law: Law) -> String {
    let [netlist, _] = circuit::netlists(law);
    let function = |heading: &str, has_trios: bool| {
        let mut body = TrioBody {
            netlist: &netlist,
            has_trios,
            text: String::new(),
            named: FxHashSet::default(),
        };
        let result = body.name_of(netlist.outputs[0], 0);
        format!("fn {heading} -> vec4u {{\n{}    return {result};\n}}\n", body.text)
    };
    function("advance(above: Trio, row: Trio, below: Trio, is_upper: bool)", true)
        + &function("advance_bare(above: vec4u, row: vec4u, below: vec4u)", false)
}

struct TrioBody<'a> {
    netlist: &'a Netlist,
    /// Whether the rows come with their neighbours. If not, any wire can fetch its own.
    has_trios: bool,
    text: String,
    named: FxHashSet<String>,
}

impl TrioBody<'_> {
    /// Of a wire's value for the cell so many columns to the right.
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
                if self.has_trios { format!("{row}.{}", side(right)) } else { row.into() }
            }
            Element::Beside { wire, right } if self.has_trios => self.name_of(wire, right),
            Element::Beside { wire, right } => {
                format!("flanked({}, 0).{}", self.name_of(wire, 0), side(right))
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

/// The function that `shaders/step/layers.wgsl` calls.
pub(super) fn for_layers(law: Law) -> String {
    let [even, odd] = circuit::netlists(law);
    let from_odd = if law.alternates() {
        format!("if is_odd {{\n{}}}\n", layers_body(&odd))
    } else {
        String::new()
    };
    format!(
        "fn advance(window: Window, is_odd: bool) -> Layers {{\n{from_odd}{}}}\n",
        layers_body(&even)
    )
}

/// A texel is a row of four strands.
fn layers_body(netlist: &Netlist) -> String {
    let (listing, mut text) = (Listing::by_wire(netlist, 4), String::new());
    for (value, &operation) in listing.operations.iter().enumerate() {
        let _ = match operation {
            Operation::Constant(is_on) => {
                writeln!(text, "    let v{value} = {}u;", u32::from(is_on).wrapping_neg())
            }
            Operation::Load { layer, strand, down } => writeln!(
                text,
                "    let v{value} = window[{}][{layer}][{strand}];",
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
    let texel = |layer: usize| {
        format!(
            "vec4u({})",
            listing
                .outputs
                .iter()
                .map(|strand| format!("v{}", strand[layer]))
                .collect::<Vec<_>>()
                .join(", ")
        )
    };
    text + &format!(
        "    return Layers({});\n",
        (0..netlist.outputs.len()).map(texel).collect::<Vec<_>>().join(", ")
    )
}
