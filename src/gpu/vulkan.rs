//! What Vulkan can say of an adapter, and wgpu cannot. On other backends nothing is known.

#[cfg(any(windows, target_os = "linux"))]
use ash::{amd, nv, vk};

/// The bytes of the device's own memory.
#[cfg(any(windows, target_os = "linux"))]
pub(super) fn largest_heap(adapter: &wgpu::Adapter) -> Option<u64> {
    // SAFETY: this only reads properties, from handles that `adapter` keeps alive.
    let properties = unsafe {
        let vulkan = adapter.as_hal::<wgpu::hal::api::Vulkan>()?;
        let instance = vulkan.shared_instance().raw_instance();
        instance.get_physical_device_memory_properties(vulkan.raw_physical_device())
    };
    let heaps = properties.memory_heaps_as_slice().iter();
    let own = heaps.filter(|heap| heap.flags.contains(vk::MemoryHeapFlags::DEVICE_LOCAL));
    own.map(|heap| heap.size).max()
}

/// NVIDIA's multiprocessors, or AMD's compute units.
#[cfg(any(windows, target_os = "linux"))]
pub(super) fn units(adapter: &wgpu::Adapter) -> Option<u32> {
    let mut nvidia = vk::PhysicalDeviceShaderSMBuiltinsPropertiesNV::default();
    let mut amd = vk::PhysicalDeviceShaderCoreProperties2AMD::default();
    // SAFETY: as above. Each of these extensions requires the function, and defines its structure.
    unsafe {
        let vulkan = adapter.as_hal::<wgpu::hal::api::Vulkan>()?;
        let has = |name| vulkan.physical_device_capabilities().supports_extension(name);
        let mut properties = if has(nv::shader_sm_builtins::NAME) {
            vk::PhysicalDeviceProperties2::default().push_next(&mut nvidia)
        } else if has(amd::shader_core_properties2::NAME) {
            vk::PhysicalDeviceProperties2::default().push_next(&mut amd)
        } else {
            return None;
        };
        let instance = vulkan.shared_instance().raw_instance();
        instance.get_physical_device_properties2(vulkan.raw_physical_device(), &mut properties);
    }
    Some(nvidia.shader_sm_count.max(amd.active_compute_unit_count)).filter(|&units| units > 0)
}

/// In hex digits. NVIDIA's tools name a card by it.
#[cfg(any(windows, target_os = "linux"))]
pub(super) fn uuid(adapter: &wgpu::Adapter) -> Option<String> {
    let mut identity = vk::PhysicalDeviceIDProperties::default();
    // SAFETY: as above. The function and the structure are part of Vulkan 1.1.
    unsafe {
        let vulkan = adapter.as_hal::<wgpu::hal::api::Vulkan>()?;
        let shared = vulkan.shared_instance();
        let own_version = vulkan.physical_device_capabilities().properties().api_version;
        if shared.instance_api_version().min(own_version) < vk::API_VERSION_1_1 {
            return None;
        }
        let mut properties = vk::PhysicalDeviceProperties2::default().push_next(&mut identity);
        shared
            .raw_instance()
            .get_physical_device_properties2(vulkan.raw_physical_device(), &mut properties);
    }
    Some(format!("{:032x}", u128::from_be_bytes(identity.device_uuid)))
}

#[cfg(not(any(windows, target_os = "linux")))]
pub(super) fn uuid(_: &wgpu::Adapter) -> Option<String> {
    None
}

#[cfg(not(any(windows, target_os = "linux")))]
pub(super) fn largest_heap(_: &wgpu::Adapter) -> Option<u64> {
    None
}

#[cfg(not(any(windows, target_os = "linux")))]
pub(super) fn units(_: &wgpu::Adapter) -> Option<u32> {
    None
}
