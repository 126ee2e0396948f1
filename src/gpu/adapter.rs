//! Lists the machine's adapters, and picks one.

use std::sync::OnceLock;

use super::browser;
use super::health::NO_GPU_AFTER_FORK;
use super::visible_devices::{Card, INTEL, NVIDIA, hidden_by};
use super::vulkan;
use crate::error::{Error, Result, quoted};
use crate::hint::{Hint, Message};
use crate::platform::fork::Process;
use crate::platform::{memory, os};

/// An adapter that can run compute shaders, and what is known about it before it is opened.
#[derive(Clone)]
pub(crate) struct AdapterInfo {
    pub instance: wgpu::Instance,
    pub adapter: wgpu::Adapter,
    pub info: wgpu::AdapterInfo,
    pub(super) vulkan: vulkan::Properties,
}

impl AdapterInfo {
    /// Whether it runs shaders on the CPU, as lavapipe does.
    pub fn is_software(&self) -> bool {
        self.info.device_type == wgpu::DeviceType::Cpu
    }

    pub fn uses_host_memory(&self) -> bool {
        matches!(self.info.device_type, wgpu::DeviceType::Cpu | wgpu::DeviceType::IntegratedGpu)
    }

    /// Whether any Boolean function of three words is one instruction. That holds for NVIDIA
    /// (LOP3), and for Intel from Xe-HP on, whose names all contain "Arc" or "Data Center".
    pub fn has_three_input_gates(&self) -> bool {
        let is_new = ["Arc", "Data Center"].iter().any(|line| self.info.name.contains(line));
        self.info.vendor == NVIDIA || self.info.vendor == INTEL && is_new
    }

    /// The number of multiprocessors or compute units, or a typical number for its kind.
    pub fn units(&self) -> u32 {
        self.vulkan.units.or(apple_cores(&self.info.name)).unwrap_or(match self.info.device_type {
            wgpu::DeviceType::Cpu => 2,
            wgpu::DeviceType::IntegratedGpu => 12,
            _ => 48,
        })
    }

    /// The bytes that textures may take, or `None` if only allocating would tell.
    pub fn memory(&self) -> Option<u64> {
        if self.is_software() {
            return Some(memory::budget());
        } else if self.uses_host_memory() {
            return Some(memory::budget_of_a_shared_gpu());
        }
        // Leave some for the driver and the desktop.
        self.vulkan.largest_heap.map(|heap| heap.saturating_sub(heap / 32 + (256 << 20)))
    }
}

/// The GPU cores in a typical Apple chip of this name, such as "Apple M3 Max". Metal does not report
/// them, and they differ tenfold between the smallest and the largest.
fn apple_cores(name: &str) -> Option<u32> {
    let chip = name.strip_prefix("Apple M")?;
    Some(match chip.split(' ').nth(1) {
        Some("Ultra") => 64,
        Some("Max") => 32,
        Some("Pro") => 16,
        _ => 10,
    })
}

pub(crate) const NO_ROOM_FOR_A_DRIVER: &str =
    "this process's limit on memory (ulimit) leaves too little for a GPU's driver";

pub(crate) const HOW_TO_GET_A_DRIVER: &str = if cfg!(target_family = "wasm") {
    "Use a browser that has WebGPU and JavaScript Promise Integration"
} else if cfg!(target_os = "linux") {
    "Install your GPU's Vulkan driver; on Debian or Ubuntu, `apt install mesa-vulkan-drivers` covers AMD and Intel and adds a software adapter"
} else {
    "Install your GPU's latest driver"
};

/// Whether the limit on address space leaves enough to load a driver. Drivers and their compilers
/// abort the process when an allocation fails, and Mesa's map over 500 MB.
pub(crate) fn has_room_for_a_driver() -> bool {
    memory::address_space_left().is_none_or(|left| left >= 1 << 30)
}

#[derive(Default)]
struct AdapterList {
    visible: Vec<AdapterInfo>,
    /// The environment variable that hides some other adapters, if any.
    hidden_by: Option<&'static str>,
}

/// Listing adapters loads every driver, so it is done once, and only when a GPU is wanted.
static ADAPTERS: OnceLock<AdapterList> = OnceLock::new();
/// The process that loaded the drivers.
static LOADED_BY: OnceLock<Process> = OnceLock::new();

/// Whether this is a forked child, whose copy of the drivers lacks their threads.
fn has_inherited_drivers() -> bool {
    LOADED_BY.get().is_some_and(|process| !process.is_current())
}

/// The adapters that this process may use, the preferred one first.
pub(crate) fn all() -> &'static [AdapterInfo] {
    if cfg!(target_family = "wasm") && !browser::has_offer() {
        return &[];
    }
    if has_inherited_drivers() || ADAPTERS.get().is_none() && !has_room_for_a_driver() {
        return &[];
    }
    LOADED_BY.get_or_init(Process::current);
    &ADAPTERS.get_or_init(|| keep_visible(enumerate())).visible
}

/// A message for the user, if an environment variable hides some GPUs from [`all`].
pub(crate) fn hidden_gpus_notice() -> Option<String> {
    Some(format!("{} hides some of this machine's GPUs", ADAPTERS.get()?.hidden_by?))
}

/// Every adapter that has compute shaders: discrete GPUs first, and software last.
fn enumerate() -> Vec<AdapterInfo> {
    let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
    descriptor.backends = wgpu::Backends::PRIMARY;
    descriptor.flags = wgpu::InstanceFlags::empty();
    // Have wgpu refuse a texture that would not fit. Drivers would page it out, or crash.
    descriptor.memory_budget_thresholds.for_resource_creation = Some(99);
    let instance = wgpu::Instance::new(descriptor.with_env());
    let can_compute = |adapter: &wgpu::Adapter| {
        adapter.get_downlevel_capabilities().flags.contains(wgpu::DownlevelFlags::COMPUTE_SHADERS)
    };
    let mut found: Vec<AdapterInfo> = os::block_on(adapters_of(&instance))
        .into_iter()
        .filter(can_compute)
        .map(|adapter| AdapterInfo {
            instance: instance.clone(),
            info: browser::completed(adapter.get_info()),
            vulkan: vulkan::properties(&adapter),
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

async fn adapters_of(instance: &wgpu::Instance) -> Vec<wgpu::Adapter> {
    if cfg!(target_family = "wasm") {
        // A browser gives one adapter, and on a laptop the slower one unless it is told otherwise.
        let power_preference = wgpu::PowerPreference::HighPerformance;
        let wanted = wgpu::RequestAdapterOptions { power_preference, ..Default::default() };
        return Vec::from_iter(instance.request_adapter(&wanted).await);
    }
    instance.enumerate_adapters(wgpu::Backends::all()).await
}

/// Drops the adapters that `CUDA_VISIBLE_DEVICES` or a similar variable hides.
fn keep_visible(found: Vec<AdapterInfo>) -> AdapterList {
    let card = |found: &AdapterInfo| {
        let (uuid, bus) = (found.vulkan.uuid.clone(), &found.info.device_pci_bus_id);
        let bus = if bus.is_empty() { uuid.clone().unwrap_or_default() } else { bus.clone() };
        Card { vendor: found.info.vendor, bus, uuid }
    };
    let cards: Vec<Card> = found.iter().map(card).collect();
    let mut listing = AdapterList::default();
    for (found, card) in found.into_iter().zip(&cards) {
        match hidden_by(card, &cards, |name| std::env::var(name).ok()) {
            Some(variable) => listing.hidden_by = Some(variable),
            None => listing.visible.push(found),
        }
    }
    listing
}

/// The adapter that `wanted` names, by its index in [`all`] or by part of its name. With no
/// `wanted`, it is the preferred one.
///
/// If several adapters fit equally, `turn` chooses among them. The processes of a cluster pass
/// their rank on the host, and so take different GPUs.
pub(crate) fn find(wanted: Option<&str>, turn: usize) -> Result<&'static AdapterInfo> {
    let all = all();
    let Some(first) = all.first() else {
        let cause = if has_inherited_drivers() {
            format!("{NO_GPU_AFTER_FORK}, or ")
        } else if !has_room_for_a_driver() {
            format!("{NO_ROOM_FOR_A_DRIVER}: raise it, or ")
        } else {
            let cause = hidden_gpus_notice().unwrap_or(HOW_TO_GET_A_DRIVER.into());
            format!("no GPU adapter was found. {cause}. Or ")
        };
        return Err(Error::NoAdapter(Message::with_hint(cause, Hint::UseCpu)));
    };
    let Some(wanted) = wanted else { return Ok(round_robin(all.iter(), turn).unwrap_or(first)) };
    let numbered = wanted.parse().ok().and_then(|number: usize| all.get(number));
    let is_named =
        |found: &&AdapterInfo| found.info.name.to_lowercase().contains(&wanted.to_lowercase());
    let named = || round_robin(all.iter().filter(is_named), turn);
    // A single digit is always an index, since it would match nearly any name.
    let is_digit = wanted.len() == 1 && wanted.parse::<u8>().is_ok();
    numbered.or_else(|| named().filter(|_| !is_digit)).ok_or_else(|| {
        let describe = |(number, found): (usize, &AdapterInfo)| {
            let kind = if found.is_software() { ", a software adapter" } else { "" };
            format!("{number}: {}{kind}", found.info.name)
        };
        let names = all.iter().enumerate().map(describe).collect::<Vec<_>>().join("; ");
        Error::no_adapter(format!(
            "no adapter matches {}. This machine has {names}",
            quoted(wanted)
        ))
    })
}

/// Picks number `turn`, cyclically, of the adapters that have the first one's device type and
/// backend. The backend must match because a card is listed once for each.
fn round_robin<'a>(
    adapters: impl Iterator<Item = &'a AdapterInfo>,
    turn: usize,
) -> Option<&'a AdapterInfo> {
    let kind = |found: &AdapterInfo| (found.info.device_type, found.info.backend);
    let mut adapters = adapters.peekable();
    let best = kind(adapters.peek()?);
    let peers: Vec<&AdapterInfo> = adapters.filter(|found| kind(found) == best).collect();
    Some(peers[turn % peers.len()])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_apple_chips_cores_follow_from_its_name() {
        for (name, cores) in [
            ("Apple M1", Some(10)),
            ("Apple M4 Pro", Some(16)),
            // Asahi Linux's driver adds the chip's code.
            ("Apple M1 Max (G13C C0)", Some(32)),
            ("Apple M2 Ultra", Some(64)),
            ("Apple Paravirtual device", None),
            ("AMD Radeon Pro 5500M", None),
        ] {
            assert_eq!(apple_cores(name), cores, "{name}");
        }
    }
}
