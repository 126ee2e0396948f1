//! Puts the packed engine's shaders together: constants, the files in `shaders/`, and the little
//! that must be generated, which is the choice among textures and unrolled loops. `wiring` adds the rule.

use std::fmt::Write;

use super::form::Form;
use super::{Exchange, Gates, Kernel, Method, wiring};
use crate::engine::circuit::Circuit;
use crate::engine::tiles::Passes;
use crate::gpu::shader;
use crate::life::rule::Law;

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
    let source = format!(
        "const LANES = {}u;\nconst HALO: i32 = {};\nconst ROW_STEP = {}u;\nconst LAYERS: i32 = {};\nconst LAYER_STEP = {}u;\n{}",
        kernel.lanes,
        kernel.halo,
        kernel.row_step(),
        kernel.layers,
        kernel.layer_step(),
        shader!("tiles/tile")
    );
    #[cfg(feature = "faults")]
    let source = kernel.miscompile.applied_to(&source);
    source
}

/// All that tells one step pipeline from another, among those for one rule and one [`Kernel`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Program {
    /// A walk's `generations` are those of each pass. A sheet takes any number up to them.
    pub form: Form,
    pub variant: Variant,
    pub is_counted: bool,
    /// As in [`Passes`].
    pub is_odd: bool,
}

impl Program {
    pub fn new(mut form: Form, variant: Variant, passes: Passes) -> Self {
        if let Method::Walk { .. } = form.method {
            form.generations = passes.length;
        }
        Self { form, variant, is_counted: passes.is_counted, is_odd: passes.is_odd }
    }

    pub fn source(self, kernel: &Kernel, law: Law) -> String {
        let Variant { pages, has_plain, has_others, has_walls } = self.variant;
        let constants = format!(
            "const WORKGROUP = {}u;\nconst COUNTS = {};\nconst HAS_PLAIN = {has_plain};\nconst HAS_OTHERS = {has_others};\nconst HAS_WALLS = {has_walls};\n",
            self.form.workgroup(kernel),
            self.is_counted
        );
        let exchange = match self.form.exchange {
            Exchange::Subgroup => shader!("step/exchange-subgroup"),
            Exchange::Workgroup if kernel.is_layered => shader!("step/exchange-stepwise"),
            Exchange::Workgroup => shader!("step/exchange-workgroup"),
        };
        let method = match self.form.method {
            _ if kernel.is_layered => {
                let (generations, range, parity) =
                    (self.form.generations, kernel.range, u32::from(self.is_odd));
                let bounds = [
                    ("GENERATIONS", generations),
                    ("LAYERS", kernel.layers),
                    ("2 * RANGE", 2 * range),
                ];
                format!(
                    "const GENERATIONS: i32 = {generations};\nconst RANGE: i32 = {range};\nconst PARITY: i32 = {parity};\n{}{exchange}",
                    unrolled(shader!("step/layers", "step/walking"), &bounds)
                )
            }
            Method::Walk { .. } => format!(
                "const GENERATIONS: i32 = {};\nconst UNROLLS = {};\n{}{exchange}",
                self.form.generations,
                kernel.unrolls,
                shader!("step/walk", "step/walking")
            ),
            Method::Sheet { rows } => {
                format!("const ROWS: i32 = {rows};\n")
                    + &unrolled(&[shader!("step/sheet"), exchange].concat(), &[("ROWS", rows)])
            }
        };
        // A buffer that a pass may write keeps its dispatches from running side by side.
        let tally = match self.is_counted {
            true => shader!("step/tally"),
            false => "fn report(generation: i32, workgroup: u32, population: u32) {}\n",
        };
        let shared = shader!("step/strip", "step/loading", "step/trio");
        let source = [
            &tile_prelude(kernel),
            &constants,
            shared,
            tally,
            &method,
            &page_loader(pages),
            &circuit(kernel, law),
        ]
        .concat();
        #[cfg(feature = "faults")]
        let source = kernel.miscompile.applied_to(&source);
        source
    }
}

pub(super) fn survey_source(kernel: &Kernel) -> String {
    let (shape, surveyors) = (kernel.shape(), if kernel.is_for_hardware { 128 } else { 32 });
    format!(
        "const BAND = {}u;\nconst REACH = {};\nconst SURVEYORS = {surveyors}u;\n{}{}",
        shape.band,
        shape.reach_in_cells(),
        tile_prelude(kernel),
        shader!("step/strip", "tiles/survey")
    )
}

/// `source`, with a copy of the body for each turn of each loop that is marked `unrolled`. Such a
/// loop counts from 0 to one of the `bounds`, and ends at the first brace that is indented as it is.
pub(super) fn unrolled(source: &str, bounds: &[(&str, u32)]) -> String {
    let (mut text, mut lines) = (String::new(), source.lines());
    while let Some(line) = lines.next() {
        let heading = line.split_once("for (var ").filter(|_| line.ends_with("// unrolled"));
        let bound = bounds.iter().find(|(name, _)| line.contains(&format!("< {name};")));
        let Some(((indent, rest), &(_, turns))) = heading.zip(bound) else {
            let _ = writeln!(text, "{line}");
            continue;
        };
        let counter = rest.split(' ').next().unwrap_or_default();
        let body: Vec<&str> =
            lines.by_ref().take_while(|line| line.strip_prefix(indent) != Some("}")).collect();
        let body = unrolled(&body.join("\n"), bounds);
        for turn in 0..turns {
            let _ = writeln!(text, "{{ let {counter} = {turn};\n{body}}}");
        }
    }
    text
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

fn circuit(kernel: &Kernel, law: Law) -> String {
    if kernel.is_layered { wiring::for_layers(law) } else { circuit_for_trios(law, kernel.gates) }
}

/// The function `advance`, for a rule of two states and range 1.
pub(super) fn circuit_for_trios(law: Law, gates: Gates) -> String {
    match (Circuit::new(law), gates) {
        (Circuit::Conway, Gates::TwoInput) => shader!("step/conway-2").into(),
        (Circuit::Conway, Gates::ThreeInput) => shader!("step/conway-3", "step/sums").into(),
        (Circuit::Counting(counting), _) => {
            wiring::for_counting(counting) + shader!("step/counting", "step/sums")
        }
        (Circuit::Wired, _) => wiring::for_trios(law),
    }
}
