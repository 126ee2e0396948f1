//! Life on a GPU in its simplest form, written directly on wgpu.
//!
//! Two storage textures hold one cell in each texel. A compute shader reads a generation from one
//! and writes the next to the other, and then they swap roles, which is called ping-ponging. One
//! texture would not do: cells are computed in no fixed order, and each needs its neighbours' old
//! states. At the end a render pass draws the cells into `ping_pong.png`, and the same run on the
//! CPU checks them.
//!
//! The shader is `ping_pong.wgsl`, beside this file. lifewarp's real engine still ping-pongs, but
//! packs 128 cells into a texel and advances many generations in each dispatch.

use std::error::Error;
use std::fs::File;

use lifewarp::Grid;
use wgpu::util::{DeviceExt, TextureDataOrder};
use wgpu::{BindingResource, Device, Queue, Texture, TextureFormat, TextureUsages};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// wgpu copies a texture to a buffer in rows of a multiple of 256 bytes, which is 64 texels here.
/// With such a width, the rows need no padding.
const WIDTH: u32 = 192;
const HEIGHT: u32 = 108;
const GENERATIONS: usize = 101;
const PIXELS_PER_CELL: u32 = 4;
/// Must match `@workgroup_size` in the shader.
const WORKGROUP_SIDE: u32 = 8;

fn main() -> Result<()> {
    let instance = wgpu::Instance::default();
    let adapter = pollster::block_on(instance.request_adapter(&Default::default()))?;
    let (device, queue) = pollster::block_on(adapter.request_device(&Default::default()))?;
    let shader = device.create_shader_module(wgpu::include_wgsl!("ping_pong.wgsl"));

    let mut random = fastrand::Rng::with_seed(1);
    let soup: Vec<u32> = (0..WIDTH * HEIGHT).map(|_| random.u32(0..2)).collect();

    let cells = run_on_gpu(&device, &queue, &shader, &soup);
    let picture = draw(&device, &queue, &shader, &cells);
    save_png("ping_pong.png", &picture, &download(&device, &queue, &picture)?)?;

    let states: Vec<u32> = bytemuck::pod_collect_to_vec(&download(&device, &queue, &cells)?);
    if states != run_on_cpu(&soup)? {
        return Err("the GPU's cells differ from the CPU's".into());
    }
    let population: u32 = states.iter().sum();
    println!("Generation {GENERATIONS} has {population} live cells, the same as on the CPU.");
    println!("They are drawn in ping_pong.png.");
    Ok(())
}

/// Advances `start` by [`GENERATIONS`], and returns the texture that holds the result.
fn run_on_gpu(
    device: &Device,
    queue: &Queue,
    shader: &wgpu::ShaderModule,
    start: &[u32],
) -> Texture {
    // A shader writes each texture as a storage texture, and reads it as an ordinary one.
    let usage = TextureUsages::STORAGE_BINDING | TextureUsages::TEXTURE_BINDING;
    let descriptor = describe_texture(WIDTH, HEIGHT, TextureFormat::R32Uint, usage);
    let (order, bytes) = (TextureDataOrder::default(), bytemuck::cast_slice(start));
    let mut current = device.create_texture_with_data(queue, &descriptor, order, bytes);
    let mut next = device.create_texture(&descriptor);

    let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: None,
        layout: None,
        module: shader,
        entry_point: Some("next_generation"),
        compilation_options: Default::default(),
        cache: None,
    });
    // One bind group for each direction, so that a swap moves no cells.
    let layout = pipeline.get_bind_group_layout(0);
    let mut forward = bind(device, &layout, &[&current, &next]);
    let mut backward = bind(device, &layout, &[&next, &current]);

    let mut encoder = device.create_command_encoder(&Default::default());
    let mut pass = encoder.begin_compute_pass(&Default::default());
    pass.set_pipeline(&pipeline);
    for _ in 0..GENERATIONS {
        // wgpu makes each dispatch wait for the writes of the one before it.
        pass.set_bind_group(0, &forward, &[]);
        pass.dispatch_workgroups(
            WIDTH.div_ceil(WORKGROUP_SIDE),
            HEIGHT.div_ceil(WORKGROUP_SIDE),
            1,
        );
        std::mem::swap(&mut current, &mut next);
        std::mem::swap(&mut forward, &mut backward);
    }
    drop(pass);
    queue.submit([encoder.finish()]);
    current
}

/// The same run on a [`Grid`], which is also two buffers that swap.
fn run_on_cpu(start: &[u32]) -> Result<Vec<u32>> {
    let (rows, cols) = (HEIGHT as usize, WIDTH as usize);
    let positions = || (0..rows).flat_map(|row| (0..cols).map(move |col| (row, col)));
    let mut grid = Grid::new(rows, cols)?;
    for ((row, col), &state) in positions().zip(start) {
        grid.set_next(row, col, state as u8);
    }
    grid.flip();

    for _ in 0..GENERATIONS {
        for (row, col) in positions() {
            let mut live_in_block = 0;
            for near_row in [row + rows - 1, row, row + 1] {
                for near_col in [col + cols - 1, col, col + 1] {
                    live_in_block += grid.get_current(near_row % rows, near_col % cols);
                }
            }
            let state = grid.get_current(row, col);
            let neighbours = live_in_block - state;
            grid.set_next(row, col, u8::from(neighbours == 3 || state == 1 && neighbours == 2));
        }
        grid.flip();
    }
    Ok(positions().map(|(row, col)| grid.get_current(row, col).into()).collect())
}

/// Draws `cells` into a new texture. A window would draw into its surface in the same way.
fn draw(device: &Device, queue: &Queue, shader: &wgpu::ShaderModule, cells: &Texture) -> Texture {
    let (width, height) = (WIDTH * PIXELS_PER_CELL, HEIGHT * PIXELS_PER_CELL);
    let (format, usage) = (TextureFormat::Rgba8Unorm, TextureUsages::RENDER_ATTACHMENT);
    let picture = device.create_texture(&describe_texture(width, height, format, usage));
    let options = wgpu::PipelineCompilationOptions {
        constants: &[("PIXELS_PER_CELL", PIXELS_PER_CELL.into())],
        ..Default::default()
    };
    let pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: None,
        vertex: wgpu::VertexState {
            module: shader,
            entry_point: Some("cover"),
            compilation_options: Default::default(),
            buffers: &[],
        },
        fragment: Some(wgpu::FragmentState {
            module: shader,
            entry_point: Some("paint"),
            compilation_options: options,
            targets: &[Some(format.into())],
        }),
        primitive: Default::default(),
        depth_stencil: None,
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    });

    let mut encoder = device.create_command_encoder(&Default::default());
    let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: &[Some(wgpu::RenderPassColorAttachment {
            view: &picture.create_view(&Default::default()),
            depth_slice: None,
            resolve_target: None,
            ops: Default::default(),
        })],
        ..Default::default()
    });
    pass.set_pipeline(&pipeline);
    pass.set_bind_group(0, &bind(device, &pipeline.get_bind_group_layout(0), &[cells]), &[]);
    pass.draw(0..3, 0..1);
    drop(pass);
    queue.submit([encoder.finish()]);
    picture
}

/// A plain 2D texture that can be used as `usage` says, and can be copied from.
fn describe_texture(
    width: u32,
    height: u32,
    format: TextureFormat,
    usage: TextureUsages,
) -> wgpu::TextureDescriptor<'static> {
    wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: usage | TextureUsages::COPY_SRC,
        view_formats: &[],
    }
}

/// Binds `textures` in order, from binding 0.
fn bind(device: &Device, layout: &wgpu::BindGroupLayout, textures: &[&Texture]) -> wgpu::BindGroup {
    let views: Vec<_> =
        textures.iter().map(|texture| texture.create_view(&Default::default())).collect();
    let entry = |(binding, view)| wgpu::BindGroupEntry {
        binding,
        resource: BindingResource::TextureView(view),
    };
    let entries: Vec<_> = (0..).zip(&views).map(entry).collect();
    device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
}

/// Waits for the GPU, and returns the bytes of a texture that has four to a texel. The CPU cannot
/// read a texture directly, so they go through a buffer that it can map.
fn download(device: &Device, queue: &Queue, texture: &Texture) -> Result<Vec<u8>> {
    let row_bytes = 4 * texture.width();
    let buffer = device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: (row_bytes * texture.height()).into(),
        usage: wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ,
        mapped_at_creation: false,
    });
    let layout =
        wgpu::TexelCopyBufferLayout { bytes_per_row: Some(row_bytes), ..Default::default() };
    let destination = wgpu::TexelCopyBufferInfo { buffer: &buffer, layout };
    let mut encoder = device.create_command_encoder(&Default::default());
    encoder.copy_texture_to_buffer(texture.as_image_copy(), destination, texture.size());
    queue.submit([encoder.finish()]);

    // If mapping fails, `get_mapped_range` returns an error, so the callback has nothing to do.
    buffer.map_async(wgpu::MapMode::Read, .., |_| {});
    device.poll(wgpu::PollType::wait_indefinitely())?;
    Ok(buffer.get_mapped_range(..)?.to_vec())
}

fn save_png(path: &str, picture: &Texture, pixels: &[u8]) -> Result<()> {
    let mut encoder = png::Encoder::new(File::create(path)?, picture.width(), picture.height());
    encoder.set_color(png::ColorType::Rgba);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(pixels)?;
    Ok(writer.finish()?)
}
