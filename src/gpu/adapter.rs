//! Finding GPUs.

use std::sync::OnceLock;

use super::allotment::{Card, INTEL, NVIDIA, withheld_by};
use super::vulkan;
use crate::error::{Error, Result, quoted};
use crate::platform::memory;
use crate::remedy::Remedy;

/// An adapter that can run the kernels, not yet opened.
#[derive(Clone)]
pub(crate) struct Found {
    pub instance: wgpu::Instance,
    pub adapter: wgpu::Adapter,
    pub info: wgpu::AdapterInfo,
    pub known_units: Option<u32>,
    /// Whether it is [`stand_in`].
    pub is_stand_in: bool,
}

impl Found {
    pub fn is_software(&self) -> bool {
        self.info.device_type == wgpu::DeviceType::Cpu
    }

    pub fn uses_host_memory(&self) -> bool {
        matches!(self.info.device_type, wgpu::DeviceType::Cpu | wgpu::DeviceType::IntegratedGpu)
    }

    /// Whether any function of three bits is one instruction. Intel's have that from Xe-HP on,
    /// all of which are sold as Arc or for data centres.
    pub fn has_three_input_gates(&self) -> bool {
        let is_new = ["Arc", "Data Center"].iter().any(|line| self.info.name.contains(line));
        self.info.vendor == NVIDIA || self.info.vendor == INTEL && is_new
    }

    /// Its multiprocessors or compute units, or those of a middling GPU of its kind.
    pub fn units(&self) -> u32 {
        self.known_units.unwrap_or(match self.info.device_type {
            wgpu::DeviceType::Cpu => 2,
            wgpu::DeviceType::IntegratedGpu => 12,
            _ => 48,
        })
    }

    /// What its textures may take, if that can be known without trying.
    pub fn memory(&self) -> Option<u64> {
        if self.is_software() {
            return Some(memory::budget());
        } else if self.uses_host_memory() {
            return Some(memory::budget_of_a_shared_gpu());
        }
        // The driver and the desktop need some too.
        vulkan::largest_heap(&self.adapter).map(|heap| heap.saturating_sub(heap / 32 + (256 << 20)))
    }
}

pub(crate) const NO_ROOM_FOR_A_DRIVER: &str =
    "this process's limit on memory (ulimit) leaves too little for a GPU's driver";

pub(crate) const HOW_TO_GET_A_DRIVER: &str = match cfg!(target_os = "linux") {
    true => {
        "Install your GPU's Vulkan driver; on Debian or Ubuntu, `apt install mesa-vulkan-drivers` covers AMD and Intel and adds a software adapter"
    }
    false => "Install your GPU's latest driver",
};

/// Drivers and their compilers abort when an allocation fails. Mesa's map over 500 MB.
pub(crate) fn has_room_for_a_driver() -> bool {
    memory::address_space_left().is_none_or(|left| left >= 1 << 30)
}

#[derive(Default)]
struct Roster {
    allotted: Vec<Found>,
    /// The variable that hides some others.
    limited_by: Option<&'static str>,
}

/// Listing adapters loads every driver, so it is done once, and only when one is wanted.
static ROSTER: OnceLock<Roster> = OnceLock::new();

/// The adapters that this process may use, the preferred one first.
pub(crate) fn all() -> &'static [Found] {
    if ROSTER.get().is_none() && !has_room_for_a_driver() {
        return &[];
    }
    &ROSTER.get_or_init(|| allot(enumerate())).allotted
}

/// Says that there are more GPUs than [`all`] has, if there are.
pub(crate) fn word_of_hidden() -> Option<String> {
    Some(format!("{} hides some of this machine's GPUs", ROSTER.get()?.limited_by?))
}

fn enumerate() -> Vec<Found> {
    let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
    descriptor.backends = wgpu::Backends::PRIMARY;
    descriptor.flags = wgpu::InstanceFlags::empty();
    // Refuse a texture that would not fit, which drivers would otherwise page out or die of.
    descriptor.memory_budget_thresholds.for_resource_creation = Some(99);
    let instance = wgpu::Instance::new(descriptor.with_env());
    let can_compute = |adapter: &wgpu::Adapter| {
        adapter.get_downlevel_capabilities().flags.contains(wgpu::DownlevelFlags::COMPUTE_SHADERS)
    };
    let mut found: Vec<Found> =
        pollster::block_on(instance.enumerate_adapters(wgpu::Backends::all()))
            .into_iter()
            .filter(can_compute)
            .map(|adapter| Found {
                instance: instance.clone(),
                info: adapter.get_info(),
                known_units: vulkan::units(&adapter),
                is_stand_in: false,
                adapter,
            })
            .collect();
    found.sort_by_key(|found| match found.info.device_type {
        wgpu::DeviceType::DiscreteGpu => 0,
        wgpu::DeviceType::IntegratedGpu => 1,
        wgpu::DeviceType::VirtualGpu | wgpu::DeviceType::Other => 2,
        wgpu::DeviceType::Cpu => 3,
    });
    found
}

fn allot(found: Vec<Found>) -> Roster {
    let card = |found: &Found| {
        let (uuid, bus) = (vulkan::uuid(&found.adapter), &found.info.device_pci_bus_id);
        let bus = if bus.is_empty() { uuid.clone().unwrap_or_default() } else { bus.clone() };
        Card { vendor: found.info.vendor, bus, uuid }
    };
    let (cards, mut listing): (Vec<Card>, _) =
        (found.iter().map(card).collect(), Roster::default());
    for (found, card) in found.into_iter().zip(&cards) {
        match withheld_by(card, &cards, |name| std::env::var(name).ok()) {
            Some(variable) => listing.limited_by = Some(variable),
            None => listing.allotted.push(found),
        }
    }
    listing
}

/// wgpu's backend that computes nothing, described as an H100. It is never listed, nor chosen.
pub(crate) fn stand_in() -> Result<&'static Found> {
    static FOUND: OnceLock<Option<Found>> = OnceLock::new();
    let found = FOUND.get_or_init(|| {
        let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
        (descriptor.backends, descriptor.flags) =
            (wgpu::Backends::NOOP, wgpu::InstanceFlags::empty());
        descriptor.backend_options.noop = wgpu::NoopBackendOptions {
            enable: true,
            limits: Some(wgpu::Limits {
                max_texture_dimension_2d: 32_768,
                ..wgpu::Limits::default()
            }),
            features: Some(wgpu::Features::SUBGROUP),
            subgroup_min_size: Some(32),
            ..Default::default()
        };
        let instance = wgpu::Instance::new(descriptor);
        let adapter =
            pollster::block_on(instance.enumerate_adapters(wgpu::Backends::NOOP)).pop()?;
        let device_type = wgpu::DeviceType::DiscreteGpu;
        let info = wgpu::AdapterInfo { vendor: NVIDIA, device_type, ..adapter.get_info() };
        Some(Found { instance, adapter, info, known_units: Some(132), is_stand_in: true })
    });
    found.as_ref().ok_or_else(|| Error::NoAdapter("wgpu's noop backend would not start".into()))
}

/// The adapter with this number in [`all`] or this text in its name; by default the first.
///
/// Where several are equally fit, `turn` says which, so that ranks on one host take different ones.
pub(crate) fn find(wanted: Option<&str>, turn: usize) -> Result<&'static Found> {
    let all = all();
    let Some(first) = all.first() else {
        if !has_room_for_a_driver() {
            return Err(Error::NoAdapter(format!(
                "{NO_ROOM_FOR_A_DRIVER}: raise it, or {}",
                Remedy::UseCpu
            )));
        }
        let cause = word_of_hidden().unwrap_or(HOW_TO_GET_A_DRIVER.into());
        return Err(Error::NoAdapter(format!(
            "no GPU adapter was found. {cause}. Or {}",
            Remedy::UseCpu
        )));
    };
    let Some(wanted) = wanted else { return Ok(take_turns(all.iter(), turn).unwrap_or(first)) };
    let numbered = wanted.parse().ok().and_then(|number: usize| all.get(number));
    let is_named = |found: &&Found| found.info.name.to_lowercase().contains(&wanted.to_lowercase());
    let named = || take_turns(all.iter().filter(is_named), turn);
    // One digit is always a number: it would match nearly any name.
    let is_digit = wanted.len() == 1 && wanted.parse::<u8>().is_ok();
    numbered.or_else(|| named().filter(|_| !is_digit)).ok_or_else(|| {
        let names: Vec<String> = all
            .iter()
            .enumerate()
            .map(|(number, found)| {
                let kind = if found.is_software() { ", a software adapter" } else { "" };
                format!("{number}: {}{kind}", found.info.name)
            })
            .collect();
        Error::NoAdapter(format!(
            "no adapter matches {}. This machine has {}",
            quoted(wanted),
            names.join("; ")
        ))
    })
}

/// One of the adapters that are of the first one's kind. One card may be listed once for each backend.
fn take_turns<'a>(adapters: impl Iterator<Item = &'a Found>, turn: usize) -> Option<&'a Found> {
    let kind = |found: &Found| (found.info.device_type, found.info.backend);
    let mut adapters = adapters.peekable();
    let best = kind(adapters.peek()?);
    let peers: Vec<&Found> = adapters.filter(|found| kind(found) == best).collect();
    Some(peers[turn % peers.len()])
}
