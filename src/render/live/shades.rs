//! Turns a density map into a texture of one byte a block, which says how bright that is.

use crate::engine::DeviceMap;
use crate::gpu::{Commands, Gpu, shader};

/// Groups of blocks in a workgroup. A row of the texture is a whole number of them, and so of the
/// 256 bytes that copies need.
const WORKGROUP: u32 = 64;
pub(super) const ROW_MULTIPLE: u32 = WORKGROUP * DeviceMap::GROUP as u32;

/// Twin of `Shading` in `shaders/draw/shade.wgsl`.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Shading {
    groups: [u32; 2],
    stride: u32,
    is_in_bytes: u32,
    weight: [f32; 4],
}

/// Has `encoder` fill the top of `texture`, by way of `transfer`, which is as large.
pub(super) fn shade(
    gpu: &Gpu,
    encoder: &mut Commands,
    map: &DeviceMap,
    transfer: &wgpu::Buffer,
    texture: &wgpu::Texture,
) {
    let (blocks, rows) = (map.blocks, map.blocks.rect.height as u32);
    // Half the cells alive is the brightest.
    let weight = if blocks.level == 0 { 0.0 } else { 510.0 * 0.25f32.powi(blocks.level as i32) };
    let shading = Shading {
        groups: [DeviceMap::groups_in_row(blocks) as u32, rows],
        stride: texture.width() / DeviceMap::GROUP as u32,
        is_in_bytes: DeviceMap::is_in_bytes(blocks).into(),
        weight: [weight; 4],
    };
    let shading = gpu.upload("shading", &[shading], wgpu::BufferUsages::UNIFORM);
    let resources = [&shading, &map.buffer, transfer].map(wgpu::Buffer::as_entire_binding);
    gpu.dispatch(
        encoder,
        "shade",
        shader!("draw/shade"),
        resources,
        [texture.width() / ROW_MULTIPLE, rows, 1],
    );

    let layout = wgpu::TexelCopyBufferLayout {
        offset: 0,
        bytes_per_row: Some(texture.width()),
        rows_per_image: None,
    };
    encoder.copy_buffer_to_texture(
        wgpu::TexelCopyBufferInfo { buffer: transfer, layout },
        texture.as_image_copy(),
        wgpu::Extent3d { height: rows, ..texture.size() },
    );
}
