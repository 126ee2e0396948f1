//! Tests of the kernels' register use and instruction counts on a real GPU's compiler.
//!
//! Mesa's RADV driver can compile for an AMD RDNA2 card without one being present. These tests read
//! its listings, and `scripts/rdna2` prints what they find.

#![cfg(test)]

use std::process::Command;

use ash::vk;
use naga::back::spv;
use naga::valid::Capabilities;

use super::samples::{OTHER_RULES, Sample};
use super::translation::validate;
use super::{Gates, KernelConfig};
use crate::gpu::BoundsChecks;
use crate::search::{Sizes, Stage};

/// The variable that gives the child process its SPIR-V file.
const SHADER_FILE: &str = "LIFEWARP_RDNA2_SHADER";
/// The variable that is set for a soup search's kernels, which bind only buffers.
const IS_SEARCH: &str = "LIFEWARP_RDNA2_SEARCH";

struct Compiled {
    registers: u32,
    spills: u32,
    /// The names of the vector instructions in the longest loop.
    in_loop: Vec<String>,
}

/// Compiles a step kernel, and prints its counts. Also returns its vector instructions for every 32
/// cell updates.
fn compile(sample: &Sample) -> (Compiled, f64) {
    let compiled = compile_text(&sample.source, false, BoundsChecks::Off);
    let Compiled { registers, spills, in_loop } = &compiled;
    let per_word = in_loop.len() as f64 / f64::from(sample.words_in_loop);
    println!("{:<104}{registers:>9}  {spills:>6}  {per_word:.1}", sample.label);
    (compiled, per_word)
}

/// Compiles `source` with RADV, with the options that wgpu would give to naga.
fn compile_text(source: &str, is_search: bool, checks: BoundsChecks) -> Compiled {
    let (module, info) = validate(source, Capabilities::SUBGROUP);
    let mut options =
        spv::Options { lang_version: (1, 3), force_loop_bounding: false, ..Default::default() };
    if is_search {
        // No pipeline asks for this, and RADV takes minutes over the step kernel's large arrays.
        options.zero_initialize_workgroup_memory = spv::ZeroInitializeWorkgroupMemoryMode::None;
    }
    if checks == BoundsChecks::On {
        options.bounds_check_policies.index = naga::proc::BoundsCheckPolicy::Restrict;
    }
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(
        &file,
        bytemuck::cast_slice(&spv::write_vec(&module, &info, &options, None).unwrap()),
    )
    .unwrap();

    // RADV is configured by environment variables and prints to standard error, so it runs in a
    // child process: the ignored test at the end of this file.
    let drivers =
        std::fs::read_dir("/usr/share/vulkan/icd.d").unwrap().map(|entry| entry.unwrap().path());
    let radv = drivers
        .filter(|path| path.to_string_lossy().contains("radeon_icd"))
        .max()
        .expect("mesa-vulkan-drivers is installed");
    let output = Command::new(std::env::current_exe().unwrap())
        .args(["--ignored", "--nocapture", "create_the_pipeline"])
        .env(SHADER_FILE, file.path())
        .envs(is_search.then_some((IS_SEARCH, "1")))
        .env("VK_ICD_FILENAMES", radv)
        .envs([
            ("RADV_FORCE_FAMILY", "navi21"),
            ("RADV_PERFTEST", "cswave32"),
            ("RADV_DEBUG", "shaders,shaderstats,nocache"),
            ("NODEVICE_SELECT", "1"),
        ])
        .output()
        .unwrap();
    let text = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{text}");
    let figure = |name: &str| -> u32 {
        text.lines()
            .rev()
            .find_map(|line| line.strip_prefix(name)?.trim().parse().ok())
            .expect(name)
    };
    Compiled {
        registers: figure("VGPRs:"),
        spills: figure("Spilled VGPRs:") + figure("Spilled SGPRs:"),
        in_loop: longest_loop(&text),
    }
}

/// The vector instructions of the longest loop, which runs from a label to a branch back to it.
fn longest_loop(listing: &str) -> Vec<String> {
    let lines: Vec<&str> = listing.lines().map(str::trim).collect();
    let loops = lines
        .iter()
        .enumerate()
        .filter(|(_, line)| line.starts_with("s_") && line.contains("branch"))
        .filter_map(|(end, branch)| {
            let label = format!("{}:", branch.split_whitespace().nth(1)?);
            let start = lines[..end].iter().rposition(|line| *line == label)?;
            Some(
                lines[start..end]
                    .iter()
                    .filter(|line| line.starts_with("v_"))
                    .filter_map(|line| line.split(' ').next())
                    .map(String::from)
                    .collect(),
            )
        });
    loops.max_by_key(Vec::len).expect("the listing has a loop")
}

#[test]
fn the_hardware_kernels_fit_rdna2() {
    println!("\n{:<104}registers  spills  vector instructions per 32 updates", "");
    let cases = [
        ("B3/S23", "", 21.0),
        ("B3/S23", "walls,seams", 24.0),
        ("B3/S23", "barriers=1", 21.0),
        ("B3/S23", "barriers=0,sheet=12,generations=4", 21.0),
        ("B3/S23", "exchange=workgroup", 21.0),
        // With the halo's share, 19.7 is 21 for every 32 useful updates on a 65536×65536 grid.
        ("B3/S23", "strips=8192", 19.7),
        ("B3/S23", "strips=8192,walls,seams", 19.7),
        ("B36/S23", "", 27.0),
    ];
    for (rule, settings, most) in cases {
        let (Compiled { registers, spills, .. }, per_word) =
            compile(&Sample::new(KernelConfig::HARDWARE, rule, settings));
        // Fewer than 8 would mean that the loop was not unrolled, and so was miscounted.
        assert!(spills == 0 && registers <= 128 && (8.0..=most).contains(&per_word));
    }
}

#[test]
fn the_kernels_of_other_families_do_not_spill_on_rdna2_up_to_range_10() {
    println!("\n{:<104}registers  spills  vector instructions per 32 updates", "");
    let samples = Sample::all(KernelConfig::HARDWARE, &OTHER_RULES);
    let spills: Vec<u32> = samples.iter().map(|sample| compile(sample).0.spills).collect();
    assert!(spills.iter().all(|&spills| spills == 0));
    // This rule is known to spill: the 33 rows that it looks at take half of the registers.
    let longest = Sample::new(KernelConfig::HARDWARE, "R16,C0,M1,S300..500,B300..400,NM", "walls");
    assert!(compile(&longest).0.spills <= 141);
}

#[test]
fn the_kernels_of_a_search_do_not_spill_on_rdna2() {
    println!("\n{:<68}registers  spills  vector instructions in the longest loop", "");
    let steps = ["B36/S23", "B3/S2-i34q"].map(|rule| (rule, Stage::Step));
    for (rule, stage) in Stage::ALL.map(|stage| ("B3/S23", stage)).into_iter().chain(steps) {
        let source = stage.source(Sizes::EXAMPLE, rule.parse().unwrap(), Gates::TwoInput);
        let Compiled { registers, spills, in_loop } =
            compile_text(&source, true, stage.bounds_checks());
        println!(
            "{:<68}{registers:>9}  {spills:>6}  {}",
            format!("{rule}, {stage:?}"),
            in_loop.len()
        );
        assert_eq!(spills, 0, "{rule}, {stage:?}");
    }
}

#[test]
#[ignore = "the tests above run it, with the environment that it needs"]
fn create_the_pipeline() {
    let Some(path) = std::env::var_os(SHADER_FILE) else { return };
    let words = ash::util::read_spv(&mut std::fs::File::open(path).unwrap()).unwrap();
    use vk::DescriptorType as Kind;
    let groups: [&[Kind]; 2] = [
        match std::env::var_os(IS_SEARCH) {
            Some(_) => &[Kind::STORAGE_BUFFER; 6],
            None => &[
                Kind::STORAGE_BUFFER,
                Kind::STORAGE_IMAGE,
                Kind::SAMPLED_IMAGE,
                Kind::SAMPLED_IMAGE,
            ],
        },
        &[Kind::UNIFORM_BUFFER, Kind::STORAGE_BUFFER],
    ];
    let binding = |(number, &kind)| {
        vk::DescriptorSetLayoutBinding::default()
            .binding(number)
            .descriptor_type(kind)
            .descriptor_count(1)
            .stage_flags(vk::ShaderStageFlags::COMPUTE)
    };
    // SAFETY: each handle is used only after the call that made it succeeded, and none is destroyed.
    unsafe {
        let entry = ash::Entry::load().unwrap();
        let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_1);
        let instance = entry
            .create_instance(
                &vk::InstanceCreateInfo::default().application_info(&application),
                None,
            )
            .unwrap();
        let queues = [vk::DeviceQueueCreateInfo::default().queue_priorities(&[1.0])];
        let card = instance.enumerate_physical_devices().unwrap()[0];
        let device = instance
            .create_device(card, &vk::DeviceCreateInfo::default().queue_create_infos(&queues), None)
            .unwrap();
        let module = device
            .create_shader_module(&vk::ShaderModuleCreateInfo::default().code(&words), None)
            .unwrap();
        let sets = groups.map(|kinds| {
            let bindings: Vec<_> = (0..).zip(kinds).map(binding).collect();
            let set = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
            device.create_descriptor_set_layout(&set, None).unwrap()
        });
        let layout = device
            .create_pipeline_layout(
                &vk::PipelineLayoutCreateInfo::default().set_layouts(&sets),
                None,
            )
            .unwrap();
        let stage = vk::PipelineShaderStageCreateInfo::default()
            .stage(vk::ShaderStageFlags::COMPUTE)
            .module(module)
            .name(c"main");
        // wgpu sets this flag too. Without it, subgroups are always 64 wide.
        let stage = stage.flags(vk::PipelineShaderStageCreateFlags::ALLOW_VARYING_SUBGROUP_SIZE);
        device
            .create_compute_pipelines(
                vk::PipelineCache::null(),
                &[vk::ComputePipelineCreateInfo::default().stage(stage).layout(layout)],
                None,
            )
            .unwrap();
        std::mem::forget(entry);
    }
}
