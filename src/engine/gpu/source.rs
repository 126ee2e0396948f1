//! Assembles the packed engine's shaders.
//!
//! A step kernel is a few constants, some files from `shaders/step/`, and the rule's circuit. This
//! file also generates the two things that WGSL cannot express: unrolled loops, and a choice
//! between a variable number of textures.

use std::fmt::Write;

use super::launch::LaunchConfig;
use super::{Barriers, Exchange, Gates, KernelConfig, Method, codegen};
use crate::engine::circuit::Circuit;
use crate::engine::tiles::Passes;
use crate::gpu::shader;
use crate::life::rule::{AlternatingRule, Randomness};

/// The cases that one dispatch of the step kernel must handle. The others are compiled away.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Variant {
    /// The number of textures that it reads.
    pub pages: usize,
    /// Whether any strip can use the fast loads of its halo.
    pub has_regular: bool,
    /// Whether any strip needs the general loads.
    pub has_irregular: bool,
    /// Whether any strip touches a dead edge of the grid.
    pub has_walls: bool,
}

/// The constants and helper functions with which every shader for these tiles starts.
pub(super) fn tile_prelude(kernel: &KernelConfig) -> String {
    let source = format!(
        "const LANES = {}u;\nconst HALO: i32 = {};\nconst ROW_STEP = {}u;\nconst PLANES: i32 = {};\nconst PLANE_STEP = {}u;\n{}",
        kernel.lanes,
        kernel.halo,
        kernel.row_step(),
        kernel.planes,
        kernel.plane_step(),
        shader!("tiles/tile")
    );
    #[cfg(feature = "faults")]
    let source = kernel.miscompile.applied_to(&source);
    source
}

/// Identifies one step pipeline, among those for one rule and one [`KernelConfig`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Program {
    /// A walk is compiled for exactly `config.generations`. A sheet runs any number up to that.
    pub config: LaunchConfig,
    pub variant: Variant,
    /// Whether it counts the population of each generation.
    pub is_counted: bool,
    /// Whether it starts at an odd generation of a rule that alternates.
    pub is_odd: bool,
}

impl Program {
    pub fn new(mut config: LaunchConfig, variant: Variant, passes: Passes) -> Self {
        if let Method::Walk { .. } = config.method {
            config.generations = passes.length;
        }
        Self { config, variant, is_counted: passes.is_counted, is_odd: passes.is_odd }
    }

    /// The program's WGSL.
    pub fn source(self, kernel: &KernelConfig, rule_pair: AlternatingRule) -> String {
        let Variant { pages, has_regular, has_irregular, has_walls } = self.variant;
        let constants = format!(
            "const WORKGROUP = {}u;\nconst PARITY: i32 = {};\nconst COUNTS_POPULATION = {};\nconst HAS_REGULAR = {has_regular};\nconst HAS_IRREGULAR = {has_irregular};\nconst HAS_WALLS = {has_walls};\n",
            self.config.workgroup,
            u32::from(self.is_odd),
            self.is_counted
        );
        // Leave the populations' buffer out unless it is needed. Dispatches that share a writable
        // buffer cannot run concurrently.
        let population = if self.is_counted {
            shader!("step/population")
        } else {
            "fn add_population(generation: i32, workgroup: u32, population: u32) {}\n"
        };
        let method = match self.config.method {
            Method::Sheet { rows } => self.sheet(rows, kernel, rule_pair),
            Method::Walk { .. } if kernel.is_general => self.general_walk(kernel, rule_pair),
            Method::Walk { .. } => self.two_state_walk(kernel, rule_pair),
        };
        let shared = shader!("step/strip", "step/load-store", "step/three-cells");
        let source =
            [&tile_prelude(kernel), &constants, shared, population, &method, &page_loader(pages)]
                .concat();
        #[cfg(feature = "faults")]
        let source = kernel.miscompile.applied_to(&source);
        source
    }

    fn sheet(self, rows: u32, kernel: &KernelConfig, rule_pair: AlternatingRule) -> String {
        let trade = match self.config.barriers {
            Barriers::Zero => shader!("step/trade-subgroup"),
            Barriers::One => concat!("const COPIES = 2u;\n", shader!("step/trade-workgroup")),
            Barriers::Two => concat!("const COPIES = 1u;\n", shader!("step/trade-workgroup")),
        };
        let exchange = match self.config.exchange {
            Exchange::Subgroup => shader!("step/exchange-subgroup"),
            Exchange::Workgroup => shader!("step/exchange-workgroup"),
        };
        let rule = match Circuit::new(rule_pair) {
            Circuit::General => codegen::sheet_rule(rule_pair),
            _ => two_state_circuit(rule_pair, kernel.gates) + shader!("step/sheet-two-states"),
        };
        let rules = 1 + u32::from(rule_pair.alternates());
        let bounds =
            [("ROWS", rows), ("ROWS - 1", rows - 1), ("PLANES", kernel.planes), ("RULES", rules)];
        let sheet = unrolled(&[shader!("step/sheet"), trade, exchange].concat(), &bounds);
        format!("const ROWS: i32 = {rows};\nconst RULES: i32 = {rules};\n{sheet}{rule}")
    }

    fn two_state_walk(self, kernel: &KernelConfig, rule_pair: AlternatingRule) -> String {
        format!(
            "const GENERATIONS: i32 = {};\nconst UNROLLS_WALK = {};\n{}{}",
            self.config.generations,
            kernel.unrolls_walk,
            shader!("step/walk", "step/walk-common", "step/exchange-subgroup"),
            two_state_circuit(rule_pair, kernel.gates)
        )
    }

    fn general_walk(self, kernel: &KernelConfig, rule_pair: AlternatingRule) -> String {
        let exchange = match self.config.exchange {
            Exchange::Subgroup => shader!("step/exchange-subgroup"),
            Exchange::Workgroup => shader!("step/exchange-general"),
        };
        let (generations, range) = (self.config.generations, kernel.range);
        let bounds =
            [("GENERATIONS", generations), ("PLANES", kernel.planes), ("2 * RANGE", 2 * range)];
        let random = random_bits(rule_pair.first().randomness());
        format!(
            "const GENERATIONS: i32 = {generations};\nconst RANGE: i32 = {range};\n{}{exchange}{}{random}",
            unrolled(shader!("step/walk-general", "step/walk-common"), &bounds),
            codegen::general_rule(rule_pair)
        )
    }
}

/// The WGSL with which a general walk applies synchrony and noise, or else stubs that do nothing. It
/// does not hold the probabilities, so changing those needs no new shader.
fn random_bits(randomness: Option<Randomness>) -> String {
    match randomness {
        Some(randomness) => format!(
            "const IS_RANDOM = true;\nconst IS_ASYNCHRONOUS = {};\nconst HAS_NOISE = {};\n{}",
            randomness.is_asynchronous(),
            randomness.has_noise(),
            shader!("common/mix", "step/random")
        ),
        None => "const IS_RANDOM = false;\nfn prepare_draws(lane: LaneState) {}\n\
            fn with_deviations(lane: LaneState, y: i32, now: vec4u, by_rule: vec4u) -> vec4u { return by_rule; }\n"
            .into(),
    }
}

/// The WGSL of the kernel that compares the two buffers after a pass.
pub(super) fn change_scan_source(kernel: &KernelConfig) -> String {
    let (shape, workgroup) = (kernel.shape(), if kernel.is_for_hardware { 128 } else { 32 });
    format!(
        "const BAND = {}u;\nconst REACH = {};\nconst WORKGROUP = {workgroup}u;\n{}{}",
        shape.band,
        shape.reach_in_cells(),
        tile_prelude(kernel),
        shader!("step/strip", "tiles/change-scan")
    )
}

/// Unrolls the loops in `source` whose first line ends in `// unrolled`, if `bounds` has a value
/// for the loop's limit. This works on the text, so such a loop must have the form
/// `for (var i = 0; i < LIMIT; i++) {`, and end at the first brace with the same indentation.
pub(crate) fn unrolled(source: &str, bounds: &[(&str, u32)]) -> String {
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

/// The bindings of the textures after the first, and `load_from`, which chooses between them.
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

/// The WGSL that defines `advance` and `advance_by_columns`, for a rule with two states and range
/// 1.
pub(crate) fn two_state_circuit(rule_pair: AlternatingRule, gates: Gates) -> String {
    match (Circuit::new(rule_pair), gates) {
        (Circuit::Conway, Gates::TwoInput) => shader!("step/conway-2").into(),
        (Circuit::Conway, Gates::ThreeInput) => shader!("step/conway-3", "step/sums").into(),
        (Circuit::Counting(counting), _) => {
            codegen::life_like_gates(counting) + shader!("step/life-like", "step/sums")
        }
        (Circuit::General, _) => codegen::two_state_rule(rule_pair),
    }
}
