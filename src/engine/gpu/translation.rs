//! Tests that every variant of every shader is valid, and that naga can translate it for Vulkan,
//! DirectX and Metal. They need no GPU.
#![cfg(test)]

use naga::back::{hlsl, msl, spv};
use naga::valid::{Capabilities, FunctionInfo, ModuleInfo, ValidationFlags, Validator};
use naga::{ArraySize, Block, Expression, Function, Module, Statement, TypeInner};

use super::launch::LaunchConfig;
use super::source::{Program, Variant, change_scan_source, tile_prelude};
use super::{Barriers, Exchange, Gates, KernelConfig, Method};
use crate::gpu::{BoundsChecks, shader};
use crate::life::rule::AlternatingRule;
use crate::life::{Rule, Size};
use crate::search::{Sizes, Stage};

pub(super) fn validate(source: &str, capabilities: Capabilities) -> (Module, ModuleInfo) {
    let module = naga::front::wgsl::parse_str(source)
        .unwrap_or_else(|error| panic!("{}", error.emit_to_string(source)));
    let info = Validator::new(ValidationFlags::all(), capabilities).validate(&module);
    (module, info.unwrap_or_else(|error| panic!("{}", error.emit_to_string(source))))
}

/// Translates `source` to SPIR-V, HLSL and Metal's language, and panics on any failure.
fn translate(source: &str, needs: Capabilities) {
    let (module, info) = validate(source, needs);
    assert_eq!(unfit_for_fxc(&module, &info), None, "{source}");
    for (_, found) in module.types.iter() {
        if let TypeInner::Array { size: ArraySize::Constant(length), .. } = found.inner {
            assert!(length.get() <= 1 << 16, "FXC refuses an array of {length}: {source}");
        }
    }

    let lang_version = if needs.is_empty() { (1, 0) } else { (1, 3) };
    spv::write_vec(&module, &info, &spv::Options { lang_version, ..Default::default() }, None)
        .unwrap();

    // FXC, DirectX's older compiler, stops at shader model 5.1. Subgroups need 6.0.
    let shader_model =
        if needs.is_empty() { hlsl::ShaderModel::V5_1 } else { hlsl::ShaderModel::V6_0 };
    let options = hlsl::Options { shader_model, ..Default::default() };
    let written =
        hlsl::Writer::new(String::new(), &options, &Default::default()).write(&module, &info, None);
    assert!(written.unwrap().entry_point_names.iter().all(Result::is_ok));

    let options = msl::Options { lang_version: (2, 2), ..Default::default() };
    let (_, written) = msl::write_string(&module, &info, &options, &Default::default()).unwrap();
    assert!(written.entry_point_names.iter().all(Result::is_ok));
}

/// The name of a function that assigns to a vector's component by a variable index, if there is
/// one. FXC fails or hangs on that, so the shaders must use an array there.
fn unfit_for_fxc<'a>(module: &'a Module, info: &ModuleInfo) -> Option<&'a str> {
    let helpers = module.functions.iter().map(|(handle, function)| (function, &info[handle]));
    let entries = module
        .entry_points
        .iter()
        .enumerate()
        .map(|(index, entry)| (&entry.function, info.get_entry_point(index)));
    let is_unfit = |&(function, info): &(&Function, &FunctionInfo)| {
        any_statement(&function.body, &|statement| {
            let &Statement::Store { pointer, .. } = statement else { return false };
            let Expression::Access { base, .. } = function.expressions[pointer] else {
                return false;
            };
            match *info[base].ty.inner_with(&module.types) {
                TypeInner::Pointer { base, .. } => {
                    matches!(module.types[base].inner, TypeInner::Vector { .. })
                }
                ref other => matches!(other, TypeInner::ValuePointer { .. }),
            }
        })
    };
    helpers.chain(entries).find(is_unfit)?.0.name.as_deref()
}

fn any_statement(block: &Block, test: &impl Fn(&Statement) -> bool) -> bool {
    block.iter().any(|statement| match statement {
        Statement::Block(inner) => any_statement(inner, test),
        Statement::If { accept: one, reject: other, .. }
        | Statement::Loop { body: one, continuing: other, .. } => {
            any_statement(one, test) || any_statement(other, test)
        }
        Statement::Switch { cases, .. } => cases.iter().any(|case| any_statement(&case.body, test)),
        statement => test(statement),
    })
}

/// The step kernel's source for each kind of circuit and each variant.
fn step_kernels((method, barriers, exchange): (Method, Barriers, Exchange)) -> Vec<String> {
    let config = LaunchConfig { method, workgroup: 128, barriers, generations: 8, exchange };
    let circuits = [
        ("B3/S23", Gates::TwoInput),
        ("B3/S23", Gates::ThreeInput),
        ("B0368/S8", Gates::TwoInput),
        ("B2-a/S12", Gates::TwoInput),
        ("B/S", Gates::TwoInput),
    ];
    let mut sources = Vec::new();
    for (rule, gates) in circuits {
        let (rule, kernel) = (
            rule.parse::<Rule>().unwrap().into(),
            KernelConfig { gates, ..KernelConfig::HARDWARE },
        );
        for switches in 0..16 {
            let [has_regular, has_irregular, has_walls, is_counted] =
                [1, 2, 4, 8].map(|bit| switches & bit != 0);
            // Only irregular strips read more than one texture.
            let variant = Variant {
                pages: if has_irregular { 9 } else { 1 },
                has_regular,
                has_irregular,
                has_walls,
            };
            let program = Program { config, variant, is_counted, is_odd: false };
            sources.extend((has_regular || has_irregular).then(|| program.source(&kernel, rule)));
        }
    }
    // These rules have a walk of their own, and the last has no sheet.
    for rule in ["Brian's Brain", "B0/S", "R2,C2,S5,B6"] {
        let rule_pair = AlternatingRule::new(rule.parse().unwrap(), Default::default());
        let kernel = KernelConfig::HARDWARE.for_job(None, rule_pair, &Default::default());
        let walk = LaunchConfig { exchange, generations: 2, ..LaunchConfig::walk(&kernel, 1) };
        let variant = Variant { pages: 2, has_regular: true, has_irregular: true, has_walls: true };
        for config in [walk].into_iter().chain((kernel.range == 1).then_some(config)) {
            let program = Program { config, variant, is_counted: true, is_odd: true };
            sources.push(program.source(&kernel, rule_pair));
        }
    }
    for settings in ["synchrony=0.5", "noise=0.5", "synchrony=0.5 noise=0.5"] {
        let rule_pair = Rule::default().with_randomness(settings.parse().unwrap()).unwrap().into();
        let kernel = KernelConfig::HARDWARE.for_job(None, rule_pair, &Default::default());
        let config = LaunchConfig { exchange, ..LaunchConfig::walk(&kernel, 1) };
        let variant = Variant { pages: 2, has_regular: true, has_irregular: true, has_walls: true };
        let program = Program { config, variant, is_counted: true, is_odd: false };
        sources.push(program.source(&kernel, rule_pair));
    }
    sources
}

/// Every other shader's source, with each combination of the Boolean constants that it uses, and
/// how it is compiled.
fn other_shaders() -> Vec<(String, BoundsChecks)> {
    let shaders = [
        shader!("tiles/piece", "common/mix", "common/soup", "tiles/soup"),
        shader!("tiles/piece", "common/mix", "common/counts", "tiles/census"),
        shader!("tiles/piece", "tiles/read"),
        shader!("tiles/piece", "tiles/survivors"),
        shader!("tiles/piece", "tiles/write"),
        shader!("tiles/count", "common/density"),
        shader!("step/cell"),
        shader!("common/mix", "cells/brick", "common/soup", "cells/soup"),
        shader!("common/mix", "cells/brick", "common/counts", "cells/planes", "cells/census"),
        shader!("cells/brick", "cells/planes", "cells/read"),
        shader!("cells/brick", "cells/write"),
        shader!("cells/count", "common/density"),
        shader!("common/token"),
        shader!("draw/traces", "draw/contrast"),
        shader!("draw/cover", "draw/traces", "draw/tones"),
        shader!("draw/cover", "draw/glow"),
        shader!("draw/cover", "draw/screen"),
    ];
    let switches = "EVERYTHING SHAPE KEEPS_OUTSIDE IS_IN_BYTES HAS_ZOOMED IS_BY_AGE IS_BY_ACTIVITY IS_BLENDED HAS_COLOURS HAS_GLOW HAS_LINES IS_HEXAGONAL";
    let mut sources = vec![
        (change_scan_source(&KernelConfig::HARDWARE), BoundsChecks::On),
        (super::tile_copy::source(&KernelConfig::HARDWARE), BoundsChecks::On),
    ];
    for shader in shaders {
        let mut variants = vec![tile_prelude(&KernelConfig::HARDWARE) + shader];
        for switch in switches.split(' ').filter(|switch| shader.contains(switch)) {
            let both = |source: &String| {
                [false, true].map(|value| format!("const {switch} = {value};\n{source}"))
            };
            variants = variants.iter().flat_map(both).collect();
        }
        let is_a_step = shader == shader!("step/cell");
        let checks = if is_a_step { BoundsChecks::Off } else { BoundsChecks::On };
        sources.extend(variants.into_iter().map(|source| (source, checks)));
    }
    for (rule, gates) in
        [("B3/S23", Gates::ThreeInput), ("B36/S23", Gates::TwoInput), ("B2-a/S12", Gates::TwoInput)]
    {
        let rule = rule.parse().unwrap();
        let size = Size { width: 70, height: 9 };
        sources.push((crate::sweep::grid_batch_source(rule, gates, size, true), BoundsChecks::Off));
        for stage in Stage::ALL {
            sources.push((stage.source(Sizes::EXAMPLE, rule, gates), stage.bounds_checks()));
        }
    }
    sources
}

/// Every variant of every shader that FXC may be given: all but those that need subgroups.
pub(super) fn shaders_for_fxc() -> Vec<(String, BoundsChecks)> {
    let methods = METHODS.into_iter().filter(|method| method.2 == Exchange::Workgroup);
    let steps = methods.flat_map(step_kernels).map(|source| (source, BoundsChecks::Off));
    other_shaders().into_iter().chain(steps).collect()
}

const METHODS: [(Method, Barriers, Exchange); 4] = [
    (Method::Sheet { rows: 2 }, Barriers::One, Exchange::Workgroup),
    (Method::Sheet { rows: 1 }, Barriers::Two, Exchange::Subgroup),
    (Method::Sheet { rows: 1 }, Barriers::Zero, Exchange::Subgroup),
    (Method::Walk { strips: 1 }, Barriers::Zero, Exchange::Subgroup),
];

#[test]
fn every_step_kernel_translates_and_one_kind_needs_no_optional_feature() {
    for method @ (_, _, exchange) in METHODS {
        let needs = if exchange == Exchange::Subgroup {
            Capabilities::SUBGROUP
        } else {
            Capabilities::empty()
        };
        for source in step_kernels(method) {
            assert!(!source.contains("// unrolled"));
            translate(&source, needs);
        }
    }
}

#[test]
fn every_other_shader_translates_and_needs_no_optional_feature() {
    other_shaders().iter().for_each(|(source, _)| translate(source, Capabilities::empty()));
}

#[test]
fn no_file_of_shaders_is_left_out() {
    let kernels = METHODS.into_iter().flat_map(step_kernels);
    let all: String =
        kernels.chain(other_shaders().into_iter().map(|(source, _)| source)).collect();
    let folders = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/shaders")).unwrap();
    for file in folders.flat_map(|folder| std::fs::read_dir(folder.unwrap().path()).unwrap()) {
        let path = file.unwrap().path();
        let text = std::fs::read_to_string(&path).unwrap();
        assert!(all.contains(text.lines().next().unwrap()), "{}", path.display());
    }
}

#[test]
fn the_construct_that_fxc_cannot_compile_is_noticed() {
    for (variable, target, expected) in [
        ("vec4u", "cells[index]", Some("fill")),
        ("array<vec4u, 2>", "cells[1][index]", Some("fill")),
        ("vec4u", "cells[2]", None),
        ("array<u32, 4>", "cells[index]", None),
    ] {
        let source = format!(
            "fn fill() {{ var cells: {variable}; for (var index = 0; index < 4; index++) {{ {target} |= 1u; }} }}"
        );
        let (module, info) = validate(&source, Capabilities::empty());
        assert_eq!(unfit_for_fxc(&module, &info), expected, "{source}");
    }
}

#[test]
fn a_searchs_state_is_as_large_as_its_shaders_say() {
    let source = Stage::Erase.source(Sizes::EXAMPLE, Rule::default(), Gates::TwoInput);
    let (module, _) = validate(&source, Capabilities::empty());
    let words = |name| {
        let (_, found) =
            module.types.iter().find(|(_, it)| it.name.as_deref() == Some(name)).unwrap();
        found.inner.size(module.to_ctx()) as usize / 4
    };
    // The size of a type that ends in an open array counts one element of that.
    let more_groups = Sizes::EXAMPLE.groups as usize - 1;
    assert_eq!(words("SearchState") + more_groups * words("Group"), Sizes::EXAMPLE.state_words());
}
