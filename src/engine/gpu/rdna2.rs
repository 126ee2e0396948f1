//! Compiles the kernel meant for real GPUs for an AMD RDNA2 card that is not there, with Mesa's
//! RADV, and reads its registers and instructions. `scripts/rdna2` prints the report.

#![cfg(test)]

use std::process::Command;

use ash::vk;
use naga::back::spv;
use naga::valid::Capabilities;

use super::form::Form;
use super::mill::{MillSize, MillStage};
use super::source::{Program, Variant};
use super::translation::validate;
use super::{Exchange, Gates, Kernel, Method};
use crate::life::rule::Law;

const SHADER_FILE: &str = "LIFEWARP_RDNA2_SHADER";
/// It is set for the kernels of a soup search, which bind only buffers.
const IS_OF_A_SEARCH: &str = "LIFEWARP_RDNA2_SEARCH";

struct Compiled {
    registers: u32,
    spills: u32,
    /// Vector instructions in the longest loop.
    in_loop: Vec<String>,
}

fn law_of(rule: &str) -> Law {
    Law::new(rule.parse().unwrap(), Default::default())
}

fn kernel_for(rule: &str) -> Kernel {
    Kernel::HARDWARE.for_law(law_of(rule), &Default::default())
}

fn compile(rule: &str, program: Program) -> Compiled {
    compile_text(&program.source(&kernel_for(rule), law_of(rule)), false)
}

fn compile_text(source: &str, is_of_a_search: bool) -> Compiled {
    let (module, info) = validate(source, Capabilities::SUBGROUP);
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
        .envs(is_of_a_search.then_some((IS_OF_A_SEARCH, "1")))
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
fn the_hardware_kernels_fit_rdna2() {
    println!("\n{:<68}registers  spills  vector instructions per 32 updates", "");
    let plain = Variant { pages: 1, has_plain: true, has_others: false, has_walls: false };
    let mixed = Variant { pages: 2, has_others: true, has_walls: true, ..plain };
    let sheet = Form {
        method: Method::Sheet { rows: Kernel::HARDWARE.most_sheet_rows },
        generations: 16,
        exchange: Exchange::Subgroup,
    };
    let walk = Form { method: Method::Walk { strips: 8192 }, generations: 8, ..sheet };
    let cases = [
        ("B3/S23", sheet, plain, 21.0),
        ("B3/S23", sheet, mixed, 24.0),
        ("B3/S23", Form { exchange: Exchange::Workgroup, ..sheet }, plain, 21.0),
        // That is 21 for each update that a walk keeps at 65536x65536.
        ("B3/S23", walk, plain, 19.7),
        ("B3/S23", walk, mixed, 19.7),
        ("B36/S23", sheet, plain, 27.0),
    ];
    for (rule, form, variant, most) in cases {
        let Compiled { registers, spills, mut in_loop } =
            compile(rule, Program { form, variant, is_counted: false, is_odd: false });
        let rows_a_turn = match form.method {
            Method::Sheet { rows } => rows,
            Method::Walk { .. } => 3 * form.generations,
        };
        let per_word = in_loop.len() as f64 / f64::from(4 * rows_a_turn);
        let what = format!(
            "{rule}, {form}{}",
            if variant.has_walls { ", at walls and seams" } else { "" }
        );
        println!("{what:<68}{registers:>9}  {spills:>6}  {per_word:.1}");
        in_loop.sort();
        let common = in_loop.chunk_by(|a, b| a == b).filter(|same| same.len() >= 8);
        println!(
            "    {}",
            common.map(|same| format!("{} {}", same.len(), same[0])).collect::<Vec<_>>().join(", ")
        );
        // Fewer than 8 would mean that the loop had not been unrolled, and was miscounted.
        assert!(spills == 0 && registers <= 128 && (8.0..=most).contains(&per_word));
    }
}

#[test]
fn the_kernels_of_other_families_do_not_spill_on_rdna2_up_to_range_10() {
    println!("\n{:<68}registers  spills  vector instructions per 32 updates", "");
    let variant = Variant { pages: 1, has_plain: true, has_others: true, has_walls: true };
    /// The 33 rows that it sees take half of the registers, so it is the one that is known to spill.
    const LONGEST: &str = "R16,C0,M1,S300..500,B300..400,NM";
    for rule in [
        "B3/S2-i34q",
        "B013568/S01",
        "Brian's Brain",
        "Star Wars",
        "345/2/256",
        "WireWorld",
        "LifeHistory",
        "LifeSuper",
        "Langtons-Ant",
        "Bosco",
        "R10,C0,M1,S123..212,B123..170,NM",
        LONGEST,
    ] {
        let kernel = kernel_for(rule);
        let (method, generations, rows) = match kernel.method {
            Some(walk) => (walk, kernel.generations, kernel.generations),
            None => (Method::Sheet { rows: 5 }, 8, 5),
        };
        let form = Form { method, generations, exchange: Exchange::Subgroup };
        let variant = Variant { has_plain: !kernel.has_many_gates, ..variant };
        let Compiled { registers, spills, in_loop } =
            compile(rule, Program { form, variant, is_counted: false, is_odd: false });
        let what = format!("{rule}, {form}, at walls");
        println!(
            "{what:<68}{registers:>9}  {spills:>6}  {:.1}",
            in_loop.len() as f64 / f64::from(4 * rows)
        );
        assert!(spills <= if rule == LONGEST { 141 } else { 0 }, "{rule}");
    }
}

#[test]
fn the_kernels_of_a_search_do_not_spill_on_rdna2() {
    println!("\n{:<68}registers  spills  vector instructions in the longest loop", "");
    let steps = ["B36/S23", "B3/S2-i34q"].map(|rule| (rule, MillStage::Step));
    for (rule, stage) in MillStage::ALL.map(|stage| ("B3/S23", stage)).into_iter().chain(steps) {
        let source = stage.source(MillSize::EXAMPLE, rule.parse().unwrap(), Gates::TwoInput);
        let Compiled { registers, spills, in_loop } = compile_text(&source, true);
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
        match std::env::var_os(IS_OF_A_SEARCH) {
            Some(_) => &[Kind::STORAGE_BUFFER; 6],
            None => &[
                Kind::STORAGE_BUFFER,
                Kind::STORAGE_IMAGE,
                Kind::SAMPLED_IMAGE,
                Kind::SAMPLED_IMAGE,
            ],
        },
        &[Kind::UNIFORM_BUFFER],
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
