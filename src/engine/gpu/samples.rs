//! Samples of the step kernel for cards that are not there, whose compilers then show how many
//! registers and instructions each takes. `scripts/rdna2` and `scripts/sm90` print those counts.
//! `scripts/check-systems fxc` gives DirectX's compiler the samples and every other shader.

#![cfg(test)]

use naga::ShaderStage;
use naga::back::{hlsl, msl};
use naga::valid::Capabilities;

use super::source::{Program, Variant};
use super::translation::{shaders_for_fxc, validate};
use super::tuner::Forms;
use super::{KernelConfig, Method};
use crate::gpu::BoundsChecks;

/// A variable that replaces the usual samples. Each of its lines is a rule, and then a tuning.
const CHOSEN: &str = "LIFEWARP_SAMPLES";

pub(super) struct Sample {
    pub label: String,
    pub source: String,
    pub workgroup: u32,
    /// The words of 32 cells that an invocation advances in one turn of its main loop.
    pub words_in_loop: u32,
}

impl Sample {
    /// The kernel with which `device` starts on a large grid. `settings` is a tuning, which may also
    /// have `walls` for strips at dead edges, `seams` for strips between textures, and `counted`.
    pub fn new(device: KernelConfig, rule: &str, settings: &str) -> Self {
        const FEATURES: [&str; 3] = ["walls", "seams", "counted"];
        let (features, tuning): (Vec<_>, Vec<_>) =
            settings.split(',').partition(|word| FEATURES.contains(word));
        let [has_walls, has_seams, is_counted] = FEATURES.map(|word| features.contains(&word));
        let forms = Forms::on(device, rule, [65_536; 2], &tuning.join(","));
        let (config, Forms { kernel, rule_pair, .. }) = (forms.first_guess(), forms);
        let has_regular = config.rows().is_some() || !kernel.has_many_gates();
        let has_irregular = has_walls || has_seams || !has_regular;
        let pages = 1 + usize::from(has_seams);
        let variant = Variant { pages, has_regular, has_irregular, has_walls };
        let rows_in_loop = match config.method {
            Method::Sheet { rows } => rows * (1 + u32::from(rule_pair.alternates())),
            Method::Walk { .. } if kernel.unrolls_walk => 3 * config.generations,
            Method::Walk { .. } => config.generations,
        };
        let program = Program { config, variant, is_counted, is_odd: false };
        Self {
            label: format!("{rule:.24}: {config} {}", features.join(" ")),
            source: program.source(&kernel, rule_pair),
            workgroup: config.workgroup,
            words_in_loop: 4 * rows_in_loop,
        }
    }

    /// The samples for these rules and settings, unless the environment chooses others.
    pub fn all(device: KernelConfig, usual: &[(&str, &str)]) -> Vec<Self> {
        let chosen = std::env::var(CHOSEN).unwrap_or_default();
        let chosen: Vec<_> =
            chosen.lines().map(|line| line.rsplit_once(' ').unwrap_or((line, ""))).collect();
        let cases = if chosen.is_empty() { usual } else { &chosen };
        cases.iter().map(|(rule, settings)| Self::new(device, rule, settings)).collect()
    }
}

/// Rules with other circuits than Life's, at the dead edges of a grid.
pub(super) const OTHER_RULES: [(&str, &str); 13] = [
    ("B3/S2-i34q", "walls,counted"),
    ("B013568/S01", "walls"),
    ("Brian's Brain", "walls"),
    ("Brian's Brain", "walls,counted"),
    ("Brian's Brain", "walls,exchange=workgroup"),
    ("Star Wars", "walls"),
    ("345/2/256", "walls"),
    ("WireWorld", "walls"),
    ("LifeHistory", "walls"),
    ("LifeSuper", "walls"),
    ("Langtons-Ant", "walls"),
    ("Bosco", "walls"),
    ("R10,C0,M1,S123..212,B123..170,NM", "walls"),
];

/// Writes an H100's kernels in Metal's language, which is C++, and so can be compiled as CUDA.
#[test]
#[ignore = "`scripts/sm90` runs it"]
fn write_the_kernels_of_an_h100() {
    let Some(folder) = std::env::var_os("LIFEWARP_SAMPLES_FOLDER") else { return };
    let usual = [
        ("B3/S23", ""),
        ("B3/S23", "walls,seams"),
        ("B3/S23", "counted"),
        ("B3/S23", "walls,seams,counted"),
        ("B3/S23", "barriers=1"),
        ("B3/S23", "barriers=0"),
        ("B3/S23", "sheet=17"),
        ("B36/S23", ""),
        ("B36/S23", "walls,seams,counted"),
        ("Brian's Brain", ""),
        ("Brian's Brain", "strips=8448"),
        ("WireWorld", ""),
        ("WireWorld", "strips=8448"),
    ];
    for (index, sample) in
        Sample::all(Forms::H100, &[&usual[..], &OTHER_RULES].concat()).iter().enumerate()
    {
        let (module, info) = validate(&sample.source, Capabilities::SUBGROUP);
        let options = msl::Options {
            lang_version: (2, 2),
            zero_initialize_workgroup_memory: false,
            force_loop_bounding: false,
            emit_int_div_checks: false,
            ..Default::default()
        };
        let (text, _) = msl::write_string(&module, &info, &options, &Default::default()).unwrap();
        let heading =
            format!("// {} {} {}\n", sample.workgroup, sample.words_in_loop, sample.label);
        let path = std::path::Path::new(&folder).join(format!("{index:03}.metal"));
        std::fs::write(path, heading + &text).unwrap();
    }
}

/// Writes each entry point's HLSL as wgpu would for FXC, in a file whose name `scripts/fxc.c` reads.
#[test]
#[ignore = "`scripts/check-systems fxc` runs it"]
fn write_the_kernels_for_fxc() {
    let Some(folder) = std::env::var_os("LIFEWARP_SAMPLES_FOLDER") else { return };
    let mut shaders = shaders_for_fxc();
    // Those have only a few rows, and these have as many as a run would take.
    for rule in ["B3/S23", "B3/S2-i34q", "Brian's Brain", "WireWorld", "Bosco"] {
        let sample = Sample::new(Forms::H100, rule, "walls,seams,counted,exchange=workgroup");
        shaders.push((sample.source, BoundsChecks::Off));
    }
    let mut seen = std::collections::HashSet::new();
    shaders.retain(|(source, _)| seen.insert(source.clone()));
    for (index, (source, checks)) in shaders.iter().enumerate() {
        let (module, info) = validate(source, Capabilities::empty());
        let options = hlsl::Options {
            shader_model: hlsl::ShaderModel::V5_1,
            // This holds `num_workgroups`, which HLSL lacks. No shader has so many bind groups.
            special_constants_binding: Some(hlsl::BindTarget { space: 9, ..Default::default() }),
            zero_initialize_workgroup_memory: false,
            restrict_indexing: *checks == BoundsChecks::On,
            force_loop_bounding: false,
            ..Default::default()
        };
        let mut text = String::new();
        let written =
            hlsl::Writer::new(&mut text, &options, &Default::default()).write(&module, &info, None);
        for (entry, name) in module.entry_points.iter().zip(written.unwrap().entry_point_names) {
            let kind = match entry.stage {
                ShaderStage::Vertex => "vs",
                ShaderStage::Fragment => "ps",
                _ => "cs",
            };
            let file = format!("{index:03}.{}.{kind}_5_1", name.unwrap());
            std::fs::write(std::path::Path::new(&folder).join(file), &text).unwrap();
        }
    }
}
