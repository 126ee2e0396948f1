//! Puts the packed engine's shaders together: constants, the files in `shaders/`, and the little
//! that must be generated, which is a rule's circuit, the choice among textures and unrolled loops.

use std::fmt::Write;

use super::form::Form;
use super::{Exchange, Gates, Kernel, Method};
use crate::engine::circuit::{Choices, Circuit, FIRST_CELL, FIRST_CHOICE, Gate};
use crate::engine::tiles::Passes;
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
    let source = format!(
        "const LANES = {}u;\nconst HALO: i32 = {};\nconst ROW_STEP = {}u;\n{}",
        kernel.lanes,
        kernel.halo,
        kernel.row_step(),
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
}

impl Program {
    pub fn new(mut form: Form, variant: Variant, passes: Passes) -> Self {
        if let Method::Walk { .. } = form.method {
            form.generations = passes.length;
        }
        Self { form, variant, is_counted: passes.is_counted }
    }

    pub fn source(self, kernel: &Kernel, rule: &Rule) -> String {
        let Variant { pages, has_plain, has_others, has_walls } = self.variant;
        let constants = format!(
            "const WORKGROUP = {}u;\nconst COUNTS = {};\nconst HAS_PLAIN = {has_plain};\nconst HAS_OTHERS = {has_others};\nconst HAS_WALLS = {has_walls};\n",
            self.form.workgroup(kernel),
            self.is_counted
        );
        let exchange = match self.form.exchange {
            Exchange::Subgroup => shader!("step/exchange-subgroup"),
            Exchange::Workgroup => shader!("step/exchange-workgroup"),
        };
        let method = match self.form.method {
            Method::Walk { .. } => format!(
                "const GENERATIONS: i32 = {};\nconst UNROLLS = {};\n{}{exchange}",
                self.form.generations,
                kernel.unrolls,
                shader!("step/walk")
            ),
            Method::Sheet { rows } => {
                format!("const ROWS: i32 = {rows};\n")
                    + &unrolled(&[shader!("step/sheet"), exchange].concat(), rows)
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
            &circuit(kernel, rule),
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
        shape.reach,
        tile_prelude(kernel),
        shader!("step/strip", "tiles/survey")
    )
}

/// `source`, with a copy of each loop over `r` for each of the `rows`. A loop ends at the first
/// brace that is indented as it is.
fn unrolled(source: &str, rows: u32) -> String {
    let (mut text, mut lines) = (String::new(), source.lines());
    while let Some(line) = lines.next() {
        let Some(indent) = line.strip_suffix("for (var r = 0; r < ROWS; r++) {") else {
            let _ = writeln!(text, "{line}");
            continue;
        };
        let body: Vec<&str> =
            lines.by_ref().take_while(|line| line.strip_prefix(indent) != Some("}")).collect();
        for row in 0..rows {
            let _ = writeln!(text, "{{ let r = {row};\n{}\n}}", body.join("\n"));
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

fn circuit(kernel: &Kernel, rule: &Rule) -> String {
    match (Circuit::new(rule.blocks().expect("two states")), kernel.gates) {
        (Circuit::Conway, Gates::TwoInput) => shader!("step/conway-2").into(),
        (Circuit::Conway, Gates::ThreeInput) => shader!("step/conway-3", "step/sums").into(),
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
            gates.map(function).concat() + shader!("step/counting", "step/sums")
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
        "fn advance_bare(above: vec4u, row: vec4u, below: vec4u) -> vec4u {\n    \
         return advance(flanked(above, 0), flanked(row, 0), flanked(below, 0), true);\n}\n\
         fn advance(above: Trio, row: Trio, below: Trio, is_upper: bool) -> vec4u {\n    let w0 = vec4u(0u);\n    let w1 = vec4u(~0u);\n",
    );
    let cells = ["above", "row", "below"]
        .map(|row| ["before", "middle", "after"].map(|cell| format!("{row}.{cell}")));
    for (wire, cell) in (FIRST_CELL..).zip(cells.as_flattened()) {
        let _ = writeln!(text, "    let w{wire} = {cell};");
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
