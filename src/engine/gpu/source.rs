//! Puts the packed engine's shaders together: constants, the files in `shaders/`, and the little
//! that must be generated, which is a rule's circuit and the choice among textures.

use std::fmt::Write;

use super::{Exchange, Gates, Kernel};
use crate::engine::circuit::{Choices, Circuit, FIRST_CELL, FIRST_CHOICE, Gate};
use crate::gpu::shader;
use crate::life::Rule;

/// What one dispatch of the step kernel needs. Whatever it does not need is compiled away.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Variant {
    /// The number of textures that it reads.
    pub pages: usize,
    pub has_plain: bool,
    pub has_others: bool,
    pub has_walls: bool,
}

/// The constants that describe a tile, and the functions that go with them.
pub(super) fn tile_prelude(kernel: &Kernel) -> String {
    format!(
        "const LANES = {}u;\nconst HALO: i32 = {};\nconst ROW_STEP = {}u;\n{}",
        kernel.lanes,
        kernel.halo(),
        kernel.row_step(),
        shader!("tiles/tile")
    )
}

/// The step kernel for `rule`, as one dispatch would use it.
pub(crate) fn step_source(
    kernel: &Kernel,
    rule: &Rule,
    generations: u32,
    variant: Variant,
) -> String {
    let Variant { pages, has_plain, has_others, has_walls } = variant;
    let Kernel { workgroup, unrolls, .. } = kernel;
    let constants = format!(
        "const GENERATIONS: i32 = {generations};\nconst WORKGROUP = {workgroup}u;\nconst UNROLLS = {unrolls};\n\
         const HAS_PLAIN = {has_plain};\nconst HAS_OTHERS = {has_others};\nconst HAS_WALLS = {has_walls};\n"
    );
    let exchange = match kernel.exchange {
        Exchange::Subgroup => shader!("step/exchange-subgroup"),
        Exchange::Workgroup => shader!("step/exchange-workgroup"),
    };
    [
        &tile_prelude(kernel),
        &constants,
        shader!("step/step"),
        exchange,
        &page_loader(pages),
        &circuit(kernel, rule),
    ]
    .concat()
}

fn page_loader(pages: usize) -> String {
    let (mut bindings, mut choices) = (String::new(), String::new());
    for page in 1..pages {
        let _ = writeln!(
            bindings,
            "@group(0) @binding({}) var page_{page}: texture_2d<u32>;",
            page + 2
        );
        let _ = writeln!(
            choices,
            "    if page == {page}u {{ return textureLoad(page_{page}, texel, 0); }}"
        );
    }
    format!(
        "{bindings}fn load_from(page: u32, texel: vec2u) -> vec4u {{\n{choices}    return textureLoad(current, texel, 0);\n}}\n"
    )
}

fn circuit(kernel: &Kernel, rule: &Rule) -> String {
    match (Circuit::new(rule.table()), kernel.gates) {
        (Circuit::Conway, Gates::TwoInput) => shader!("step/conway-2").into(),
        (Circuit::Conway, Gates::ThreeInput) => shader!("step/conway-3").into(),
        (Circuit::Counting(counting), _) => {
            let gates = [
                ("even", counting.even),
                ("odd", counting.odd),
                ("correction", counting.correction),
            ];
            let formulas = shortest_formulas();
            let function = |(name, gate): (&str, Gate)| {
                format!(
                    "fn {name}(a: vec4u, b: vec4u, c: vec4u) -> vec4u {{ return {}; }}\n",
                    formulas[usize::from(gate)]
                )
            };
            gates.map(function).concat() + shader!("step/counting")
        }
        (Circuit::Choices(choices), _) => diagram(&choices),
    }
}

/// For each [`Gate`], a formula in `a`, `b` and `c` with the fewest operations of two inputs.
fn shortest_formulas() -> Vec<String> {
    let mut formulas = vec![String::new(); 256];
    let mut by_cost: Vec<Vec<Gate>> = vec![Vec::new()];
    for (gate, name) in
        [(0x00, "vec4u(0u)"), (0xff, "vec4u(~0u)"), (0xf0, "a"), (0xcc, "b"), (0xaa, "c")]
    {
        formulas[usize::from(gate)] = name.into();
        by_cost[0].push(gate);
    }
    while formulas.iter().any(String::is_empty) {
        let mut found = Vec::new();
        for (lefts, rights) in by_cost.iter().zip(by_cost.iter().rev()) {
            for (&left, &right) in
                lefts.iter().flat_map(|left| rights.iter().map(move |right| (left, right)))
            {
                for (gate, operator) in [
                    (left & right, "& "),
                    (left | right, "| "),
                    (left ^ right, "^ "),
                    (left & !right, "& ~"),
                ] {
                    if formulas[usize::from(gate)].is_empty() {
                        formulas[usize::from(gate)] = format!(
                            "({} {operator}{})",
                            formulas[usize::from(left)],
                            formulas[usize::from(right)]
                        );
                        found.push(gate);
                    }
                }
            }
        }
        by_cost.push(found);
    }
    formulas
}

fn diagram(circuit: &Choices) -> String {
    let mut text = String::from(
        "fn advance(above: vec4u, row: vec4u, below: vec4u) -> vec4u {\n    let w0 = vec4u(0u);\n    let w1 = vec4u(~0u);\n",
    );
    for (west, row) in (FIRST_CELL..).step_by(3).zip(["above", "row", "below"]) {
        let (middle, east) = (west + 1, west + 2);
        let _ = writeln!(text, "    let {row}_sides = sides({row});");
        let _ = writeln!(
            text,
            "    let w{west} = {row}_sides.west;\n    let w{middle} = {row};\n    let w{east} = {row}_sides.east;"
        );
    }
    for (wire, choice) in (FIRST_CHOICE..).zip(&circuit.choices) {
        let _ = writeln!(
            text,
            "    let w{wire} = (w{0} & w{1}) | (~w{0} & w{2});",
            choice.cell, choice.live, choice.dead
        );
    }
    text + &format!("    return w{};\n}}\n", circuit.output)
}

#[cfg(test)]
pub(super) mod tests {
    use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};

    use super::*;

    pub fn validate(source: &str, capabilities: Capabilities) -> (naga::Module, ModuleInfo) {
        let module = naga::front::wgsl::parse_str(source)
            .unwrap_or_else(|error| panic!("{}", error.emit_to_string(source)));
        let info = Validator::new(ValidationFlags::all(), capabilities).validate(&module);
        (module, info.unwrap_or_else(|error| panic!("{}", error.emit_to_string(source))))
    }

    #[test]
    fn every_step_kernel_is_valid_and_one_kind_needs_no_optional_feature() {
        let variant = Variant { pages: 9, has_plain: true, has_others: true, has_walls: true };
        for (exchange, needs) in [
            (Exchange::Workgroup, Capabilities::empty()),
            (Exchange::Subgroup, Capabilities::SUBGROUP),
        ] {
            for gates in [Gates::TwoInput, Gates::ThreeInput] {
                for rule in ["B3/S23", "B0368/S8", "B2-a/S12", "B/S"] {
                    validate(
                        &step_source(
                            &Kernel { exchange, gates, ..Kernel::HARDWARE },
                            &rule.parse().unwrap(),
                            8,
                            variant,
                        ),
                        needs,
                    );
                }
            }
        }
    }

    #[test]
    fn no_other_shader_needs_an_optional_feature() {
        let constants = "const EVERYTHING = true; const SHAPE = true; const KEEPS = true; const IS_IN_BYTES = false;
            const BAND = 32u; const REACH = 256;
            const IS_DENSITY = true; const IS_BLENDED = true; const HAS_STATES = true; const HAS_TRAILS = true; const HAS_LINES = true;";
        let shaders = [
            shader!("tiles/piece", "common/mix", "common/soup", "tiles/soup"),
            shader!("tiles/piece", "common/mix", "common/counts", "tiles/census"),
            shader!("tiles/piece", "tiles/survey"),
            shader!("tiles/piece", "tiles/read"),
            shader!("tiles/piece", "tiles/write"),
            shader!("tiles/count", "common/density"),
            shader!("step/cell"),
            shader!("common/mix", "cells/brick", "common/soup", "cells/soup"),
            shader!("common/mix", "cells/brick", "common/counts", "cells/layers", "cells/census"),
            shader!("cells/brick", "cells/layers", "cells/read"),
            shader!("cells/brick", "cells/write"),
            shader!("cells/count", "common/density"),
            shader!("draw/shade"),
            shader!("draw/cover", "draw/trails"),
            shader!("draw/cover", "draw/screen"),
        ];
        for shader in shaders {
            validate(
                &[constants, &tile_prelude(&Kernel::HARDWARE), shader].concat(),
                Capabilities::empty(),
            );
        }
    }
}
