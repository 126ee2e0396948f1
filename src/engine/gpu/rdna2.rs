//! Compiles the kernel meant for real GPUs for an AMD RDNA2 card that is not there, with Mesa's
//! RADV, and reads its registers and instructions. `scripts/rdna2` prints the report.

#![cfg(test)]

use std::process::Command;

use ash::vk;
use naga::back::spv;
use naga::valid::Capabilities;

use super::Kernel;
use super::source::tests::validate;
use super::source::{Variant, step_source};
use super::strips::strip_rows;

const SHADER_FILE: &str = "LIFEWARP_RDNA2_SHADER";

struct Compiled {
    registers: u32,
    spills: u32,
    /// Vector instructions in the loop over rows.
    in_loop: Vec<String>,
}

fn compile(rule: &str, variant: Variant) -> Compiled {
    let kernel = Kernel::HARDWARE;
    let (module, info) = validate(
        &step_source(&kernel, &rule.parse().unwrap(), kernel.generations, variant),
        Capabilities::SUBGROUP,
    );
    let options =
        spv::Options { lang_version: (1, 3), force_loop_bounding: false, ..Default::default() };
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(
        &file,
        bytemuck::cast_slice(&spv::write_vec(&module, &info, &options, None).unwrap()),
    )
    .unwrap();

    // The driver takes its orders from the environment and prints to standard error, so it runs
    // in a process of its own.
    let drivers =
        std::fs::read_dir("/usr/share/vulkan/icd.d").unwrap().map(|entry| entry.unwrap().path());
    let radv = drivers
        .filter(|path| path.to_string_lossy().contains("radeon_icd"))
        .max()
        .expect("mesa-vulkan-drivers is installed");
    let output = Command::new(std::env::current_exe().unwrap())
        .args(["--ignored", "--nocapture", "create_the_pipeline"])
        .env(SHADER_FILE, file.path())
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

/// A loop is whatever lies between a label and a later branch back to it.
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
fn the_hardware_kernel_fits_rdna2() {
    let (kernel, side) = (Kernel::HARDWARE, 65536u32);
    let tallest =
        strip_rows(&kernel, u64::from(side.div_ceil(kernel.shape().width)) * u64::from(side));
    let rows = f64::from(kernel.tile_rows / kernel.tile_rows.div_ceil(tallest));
    let kept = f64::from(kernel.shape().width) / f64::from(128 * kernel.lanes) * rows
        / (rows + 2.0 * f64::from(kernel.generations));
    println!(
        "\n{} generations a pass; at {side}x{side}, {:.1}% of the updates are kept",
        kernel.generations,
        100.0 * kept
    );
    println!("{:<44}registers  spills  vector instructions per 32 kept updates", "");

    let plain = Variant { pages: 1, has_plain: true, has_others: false, has_walls: false };
    let cases = [
        ("B3/S23", "inner strips", plain),
        (
            "B3/S23",
            "inner strips, beside the rest",
            Variant { pages: 2, has_others: true, has_walls: true, ..plain },
        ),
        (
            "B3/S23",
            "strips at walls and page seams",
            Variant { pages: 2, has_plain: false, has_others: true, has_walls: true },
        ),
        ("B36/S23", "inner strips", plain),
    ];
    for (index, (rule, what, variant)) in cases.into_iter().enumerate() {
        let Compiled { registers, spills, mut in_loop } = compile(rule, variant);
        let rows_a_turn = if variant.has_plain { 3 } else { 1 };
        let per_word =
            in_loop.len() as f64 / f64::from(rows_a_turn * 4 * kernel.generations) / kept;
        println!("{:<44}{registers:>9}  {spills:>6}  {per_word:.1}", format!("{rule}, {what}"));
        in_loop.sort();
        let common = in_loop.chunk_by(|a, b| a == b).filter(|same| same.len() >= 8);
        println!(
            "    {}",
            common.map(|same| format!("{} {}", same.len(), same[0])).collect::<Vec<_>>().join(", ")
        );
        assert!(spills == 0 && registers <= 128);
        // Fewer than 8 would mean that the loop had not been unrolled, and was miscounted.
        assert!(per_word >= 8.0 && (index > 1 || per_word <= 21.0));
    }
}

#[test]
#[ignore = "the test above runs it, with the environment that it needs"]
fn create_the_pipeline() {
    let Some(path) = std::env::var_os(SHADER_FILE) else { return };
    let words = ash::util::read_spv(&mut std::fs::File::open(path).unwrap()).unwrap();
    let types = [
        vk::DescriptorType::STORAGE_BUFFER,
        vk::DescriptorType::STORAGE_IMAGE,
        vk::DescriptorType::SAMPLED_IMAGE,
        vk::DescriptorType::SAMPLED_IMAGE,
    ];
    let binding = |(number, kind)| {
        vk::DescriptorSetLayoutBinding::default()
            .binding(number)
            .descriptor_type(kind)
            .descriptor_count(1)
            .stage_flags(vk::ShaderStageFlags::COMPUTE)
    };
    let bindings: Vec<_> = (0..).zip(types).map(binding).collect();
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
        let sets = [device
            .create_descriptor_set_layout(
                &vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings),
                None,
            )
            .unwrap()];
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
        // As wgpu does. Without it, subgroups are always 64 wide.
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
