//! Compiles WGSL to shader modules and compute pipelines.

/// Whether wgpu guards a shader's indexing and integer division.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum BoundsChecks {
    On,
    /// Only for the step kernels, where nearly all of a run's time goes. Such a kernel must keep
    /// every index in range by construction, and never divide by zero.
    Off,
}

pub(super) fn module(
    device: &wgpu::Device,
    label: &str,
    source: &str,
    bounds_checks: BoundsChecks,
) -> wgpu::ShaderModule {
    let descriptor = wgpu::ShaderModuleDescriptor {
        label: Some(label),
        source: wgpu::ShaderSource::Wgsl(source.into()),
    };
    let mut checks = match bounds_checks {
        BoundsChecks::On => wgpu::ShaderRuntimeChecks::checked(),
        BoundsChecks::Off => wgpu::ShaderRuntimeChecks::unchecked(),
    };
    // No shader has its loops bounded. That would add a 64-bit counter to each loop, and stop
    // drivers from unrolling it. It would make a step kernel several times slower, and the others
    // by up to a sixth.
    checks.force_loop_bounding = false;
    // SAFETY: every shader is this crate's own, and its loops end. Those without bounds checks
    // keep to the conditions on `BoundsChecks::Off`.
    unsafe { device.create_shader_module_trusted(descriptor, checks) }
}

/// Compiles the entry point `main`. If `groups` is empty, wgpu derives the layout from the source.
pub(super) fn compute_pipeline(
    device: &wgpu::Device,
    label: &str,
    source: &str,
    groups: &[Option<&wgpu::BindGroupLayout>],
    bounds_checks: BoundsChecks,
) -> wgpu::ComputePipeline {
    let module = module(device, label, source, bounds_checks);
    let layout = (!groups.is_empty()).then(|| {
        device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label: Some(label),
            bind_group_layouts: groups,
            immediate_size: 0,
        })
    });
    device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: Some(label),
        layout: layout.as_ref(),
        module: &module,
        entry_point: Some("main"),
        compilation_options: wgpu::PipelineCompilationOptions {
            constants: &[],
            // The kernels initialise whatever workgroup memory they read.
            zero_initialize_workgroup_memory: false,
        },
        cache: None,
    })
}
