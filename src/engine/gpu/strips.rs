//! Cuts the rows that a pass must compute into *strips*, and groups the strips into dispatches.
//!
//! A [`Task`] names a tile, its neighbours, and the rows of it to advance. A [`Strip`] is a run of
//! those rows that is small enough for one workgroup, with the addresses that the shader needs. One
//! dispatch writes one page (a texture of tiles), so strips are grouped by page.

use std::collections::BTreeMap;

use super::launch::LaunchConfig;
use super::pages::Pages;
use super::source::Variant;
use super::{KernelConfig, Method};
use crate::engine::tiles::Task;
use crate::life::BRICK;

/// A tile and its eight neighbours lie in at most this many pages.
const MAX_PAGES: usize = 9;

/// Must match `TileColumn` in `shaders/step/strip.wgsl`.
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct TileColumn {
    addresses: [u32; 3],
    pages: u32,
}

/// Must match `Strip` in `shaders/step/strip.wgsl`, which describes the fields.
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(super) struct Strip {
    columns: [TileColumn; 3],
    top: u32,
    rows: u32,
    width: u32,
    height: u32,
    west_width: u32,
    walls: u32,
    max_rows: u32,
    is_regular: u32,
    task: u32,
    first_brick: u32,
    first_row: u32,
}

/// Strips that can share a dispatch.
pub(super) struct StripGroup {
    /// The page that they write, and then the other pages that they read.
    pub pages: Vec<usize>,
    /// Padded to fill whole workgroups.
    pub strips: Vec<Strip>,
    pub variant: Variant,
}

/// The indices of some tasks, and the pages that they read. They all write the first page.
struct TaskGroup {
    pages: Vec<usize>,
    tasks: Vec<usize>,
}

/// Cuts `tasks` into strips for this launch configuration.
pub(super) fn groups(
    tasks: &[Task],
    kernel: &KernelConfig,
    config: LaunchConfig,
    pages: &Pages,
) -> Vec<StripGroup> {
    let rows = |tasks: &mut dyn Iterator<Item = &Task>| {
        tasks.map(|task| u64::from(task.row_count())).sum()
    };
    let in_batch = rows(&mut tasks.iter());
    let to_strips = |group: TaskGroup| {
        // A real GPU runs a pass's dispatches concurrently, so it is their total that must fill the
        // device. A software adapter runs them one after another.
        let concurrent_rows = if kernel.is_for_hardware {
            in_batch
        } else {
            rows(&mut group.tasks.iter().map(|&number| &tasks[number]))
        };
        let max_rows = config.max_strip_rows(kernel, concurrent_rows);
        // The irregular strips, and the regular ones.
        let mut kinds: [Vec<Strip>; 2] = Default::default();
        for &number in &group.tasks {
            let strip = describe(&tasks[number], &group.pages, kernel, config, pages);
            let strip = Strip { task: number as u32, ..strip };
            kinds[strip.is_regular as usize].extend(cut(strip, &tasks[number], max_rows));
        }
        if kernel.is_for_hardware {
            // Tall strips go first, so that the pass does not end by waiting for one of them. A
            // software adapter would give all of those to its first thread.
            for strips in &mut kinds {
                strips.sort_by_key(|strip| std::cmp::Reverse(strip.rows));
            }
        }
        in_workgroups(group.pages, kinds, config.strips_per_workgroup(kernel))
    };
    by_pages(tasks, kernel, pages).into_iter().map(to_strips).collect()
}

/// Groups tasks by the pages that they write and read.
fn by_pages(tasks: &[Task], kernel: &KernelConfig, pages: &Pages) -> Vec<TaskGroup> {
    let mut apart: BTreeMap<Vec<usize>, Vec<usize>> = BTreeMap::new();
    let mut read = Vec::new();
    for (number, task) in tasks.iter().enumerate() {
        read.clear();
        read.push(pages.page_of(task.slot));
        for page in task.around.as_flattened().iter().flatten().map(|&slot| pages.page_of(slot)) {
            if !read.contains(&page) {
                read.push(page);
            }
        }
        read[1..].sort_unstable();
        match apart.get_mut(&read) {
            Some(tasks) => tasks.push(number),
            None => drop(apart.insert(read.clone(), vec![number])),
        }
    }

    // On a real GPU, merge the groups that write the same page, since few large dispatches are
    // faster. A software adapter pays on every load for each texture that the load might read.
    let mut merged: Vec<TaskGroup> = Vec::new();
    for (read, tasks) in apart {
        if let Some(last) =
            merged.last_mut().filter(|last| kernel.is_for_hardware && last.pages[0] == read[0])
        {
            let new: Vec<usize> =
                read.iter().copied().filter(|page| !last.pages.contains(page)).collect();
            if last.pages.len() + new.len() <= MAX_PAGES {
                last.pages.extend(new);
                last.tasks.extend(tasks);
                continue;
            }
        }
        merged.push(TaskGroup { pages: read, tasks });
    }
    merged
}

/// Copies of `strip` that divide each run of the task's rows evenly, into at most `max_rows` each.
fn cut(strip: Strip, task: &Task, max_rows: u32) -> impl Iterator<Item = Strip> {
    task.rows().flat_map(move |rows| {
        let (count, end) = (rows.len() as u32, rows.end);
        let each = count.div_ceil(count.div_ceil(max_rows));
        rows.step_by(each as usize).map(move |top| Strip {
            top,
            rows: each.min(end - top),
            ..strip
        })
    })
}

/// Joins the irregular strips and the regular ones. Each kind is padded with empty strips, so that
/// no workgroup has both.
fn in_workgroups(read: Vec<usize>, mut kinds: [Vec<Strip>; 2], per_workgroup: usize) -> StripGroup {
    for strips in &mut kinds {
        if let Some(&last) = strips.last() {
            strips.resize(strips.len().next_multiple_of(per_workgroup), Strip { rows: 0, ..last });
        }
        for together in strips.chunks_mut(per_workgroup) {
            together[0].max_rows = together.iter().map(|strip| strip.rows).fold(0, u32::max);
        }
    }
    let [irregular, regular] = &kinds;
    let variant = Variant {
        pages: read.len(),
        has_regular: !regular.is_empty(),
        has_irregular: !irregular.is_empty(),
        has_walls: kinds.iter().flatten().any(|strip| strip.walls != 0),
    };
    StripGroup { pages: read, strips: kinds.concat(), variant }
}

/// A strip of the task's tile with no rows yet. `read` lists the pages that its dispatch binds.
fn describe(
    task: &Task,
    read: &[usize],
    kernel: &KernelConfig,
    config: LaunchConfig,
    pages: &Pages,
) -> Strip {
    // Bias the north and south tiles' addresses, so that the shader can reach their rows as if they
    // were rows of the middle tile, below 0 or past its height.
    let row_offsets = [task.north_height, 0, task.height.wrapping_neg()];
    let mut columns = [TileColumn::default(); 3];
    for (level, slots) in task.around.iter().enumerate() {
        for (column, slot) in columns.iter_mut().zip(slots) {
            let page =
                slot.and_then(|slot| read.iter().position(|&page| page == pages.page_of(slot)));
            column.addresses[level] = slot
                .map_or(0, |slot| pages.address_of(slot))
                .wrapping_add(row_offsets[level].wrapping_mul(kernel.row_step()));
            column.pages |= (page.unwrap_or(0) as u32) << (8 * level);
        }
    }
    let walls = [task.walls.north, task.walls.south, task.walls.west, task.walls.east];
    let walls = walls.into_iter().rfold(0, |bits, wall| bits << 1 | u32::from(wall));

    let halo = kernel.halo;
    let is_in_one_texel = |start: u32| start.is_multiple_of(4) && start % 128 + halo <= 128;
    // The fast loads need each halo to come from one texel of the same page, by a shift of whole
    // bits, and the two halos to lie in different lanes. A walk ignores dead edges in a regular
    // strip, and needs a second copy of the rule's circuit for such strips.
    let is_sheet = matches!(config.method, Method::Sheet { .. });
    let is_regular = (is_sheet || walls == 0 && !kernel.has_many_gates())
        && columns.iter().all(|column| column.pages == 0)
        && is_in_one_texel(task.west_width)
        && is_in_one_texel(halo + task.width)
        && halo + task.width >= 128;
    Strip {
        columns,
        width: task.width,
        height: task.height,
        west_width: task.west_width,
        walls,
        is_regular: is_regular.into(),
        first_brick: task.origin.x.div_euclid(BRICK) as u32,
        first_row: task.origin.y as u32,
        ..Strip::default()
    }
}
