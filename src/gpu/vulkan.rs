//! Properties of an adapter that wgpu does not report, read from Vulkan directly.

/// Each is `None` if the driver does not say, or the adapter's backend is not Vulkan.
#[derive(Clone, Default)]
pub(super) struct Properties {
    /// The size in bytes of the largest heap of device-local memory.
    pub largest_heap: Option<u64>,
    /// The number of NVIDIA's multiprocessors or AMD's compute units.
    pub units: Option<u32>,
    /// The device's UUID in hex digits. `CUDA_VISIBLE_DEVICES` may name a card by it.
    pub uuid: Option<String>,
}

#[cfg(any(windows, target_os = "linux"))]
pub(super) fn properties(adapter: &wgpu::Adapter) -> Properties {
    use ash::{amd, nv, vk};

    // SAFETY: the adapter's handles are only read from, and none is destroyed.
    let Some(vulkan) = (unsafe { adapter.as_hal::<wgpu::hal::api::Vulkan>() }) else {
        return Properties::default();
    };
    let (shared, device) = (vulkan.shared_instance(), vulkan.raw_physical_device());
    let (instance, capabilities) = (shared.raw_instance(), vulkan.physical_device_capabilities());
    // SAFETY: `device` belongs to `instance`, and `vulkan` keeps both alive.
    let memory = unsafe { instance.get_physical_device_memory_properties(device) };
    let is_local = |heap: &&vk::MemoryHeap| heap.flags.contains(vk::MemoryHeapFlags::DEVICE_LOCAL);
    let heaps = memory.memory_heaps_as_slice().iter().filter(is_local);
    let largest_heap = heaps.map(|heap| heap.size).max();
    let version = shared.instance_api_version().min(capabilities.properties().api_version);
    if version < vk::API_VERSION_1_1 {
        return Properties { largest_heap, ..Default::default() };
    }

    let mut identity = vk::PhysicalDeviceIDProperties::default();
    let mut nvidia = vk::PhysicalDeviceShaderSMBuiltinsPropertiesNV::default();
    let mut amd = vk::PhysicalDeviceShaderCoreProperties2AMD::default();
    let mut query = vk::PhysicalDeviceProperties2::default().push_next(&mut identity);
    if capabilities.supports_extension(nv::shader_sm_builtins::NAME) {
        query = query.push_next(&mut nvidia);
    } else if capabilities.supports_extension(amd::shader_core_properties2::NAME) {
        query = query.push_next(&mut amd);
    }
    // SAFETY: the handles are valid, as above. The function and `identity` are part of Vulkan 1.1,
    // and a vendor's structure is passed only if the device has the extension that defines it.
    unsafe { instance.get_physical_device_properties2(device, &mut query) };
    let units = nvidia.shader_sm_count.max(amd.active_compute_unit_count);
    let uuid = format!("{:032x}", u128::from_be_bytes(identity.device_uuid));
    Properties { largest_heap, units: (units > 0).then_some(units), uuid: Some(uuid) }
}

#[cfg(not(any(windows, target_os = "linux")))]
pub(super) fn properties(_: &wgpu::Adapter) -> Properties {
    Properties::default()
}
