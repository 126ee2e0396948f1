//! Turns tasks into what the step kernel reads: strips of rows, grouped into dispatches.

use std::collections::{BTreeMap, BTreeSet};

use super::Kernel;
use super::pages::Pages;
use super::source::Variant;
use crate::engine::tiles::Task;

/// A tile and its eight neighbours lie in at most this many pages.
const MOST_PAGES: usize = 9;

/// Twin of `TileColumn` in `shaders/step/step.wgsl`.
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct TileColumn {
    places: [u32; 3],
    pages: u32,
}

/// Twin of `Strip` in `shaders/step/step.wgsl`.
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
    longest: u32,
    is_plain: u32,
}

/// Strips that write one page.
pub(super) struct StripGroup {
    /// That page, then the others that they read.
    pub pages: Vec<usize>,
    /// Whole workgroups of them.
    pub strips: Vec<Strip>,
    pub variant: Variant,
}

pub(super) fn groups(tasks: &[Task], kernel: &Kernel, pages: &Pages) -> Vec<StripGroup> {
    let mut by_pages: BTreeMap<Vec<usize>, Vec<&Task>> = BTreeMap::new();
    for task in tasks {
        let own = pages.page_of(task.slot);
        let others: BTreeSet<usize> = task
            .around
            .as_flattened()
            .iter()
            .flatten()
            .map(|&slot| pages.page_of(slot))
            .filter(|&page| page != own)
            .collect();
        by_pages.entry([own].into_iter().chain(others).collect()).or_default().push(task);
    }

    // A real GPU wants few large dispatches. Software pays for each texture that a load might read.
    let mut merged: Vec<(Vec<usize>, Vec<&Task>)> = Vec::new();
    for (read, tasks) in by_pages {
        match merged.last_mut().filter(|(last, _)| kernel.skips_branches && last[0] == read[0]) {
            Some((last, all))
                if last.len() + read.iter().filter(|page| !last.contains(page)).count()
                    <= MOST_PAGES =>
            {
                let new: Vec<usize> =
                    read.into_iter().filter(|page| !last.contains(page)).collect();
                last.extend(new);
                all.extend(tasks);
            }
            _ => merged.push((read, tasks)),
        }
    }
    merged.into_iter().map(|(read, tasks)| group(read, &tasks, kernel, pages)).collect()
}

/// The height to which strips are cut, when a dispatch has this many rows.
pub(crate) fn strip_rows(kernel: &Kernel, rows: u64) -> u32 {
    // Each strip also computes two passes' length of rows that it does not keep.
    (rows / u64::from(kernel.strips)).clamp(kernel.generations.into(), kernel.tile_rows.into())
        as u32
}

fn group(read: Vec<usize>, tasks: &[&Task], kernel: &Kernel, pages: &Pages) -> StripGroup {
    let tallest = strip_rows(kernel, tasks.iter().map(|task| u64::from(task.row_count())).sum());
    let mut kinds: [Vec<Strip>; 2] = Default::default();
    for task in tasks {
        let strip = describe(task, &read, kernel, pages);
        for rows in task.rows() {
            let each = (rows.len() as u32).div_ceil((rows.len() as u32).div_ceil(tallest));
            let cut = rows.clone().step_by(each as usize).map(|top| Strip {
                top,
                rows: each.min(rows.end - top),
                ..strip
            });
            kinds[strip.is_plain as usize].extend(cut);
        }
    }

    let per_workgroup = (kernel.workgroup / kernel.lanes) as usize;
    for strips in &mut kinds {
        // The long ones first, so that the device does not end by waiting for one of them.
        strips.sort_by_key(|strip| std::cmp::Reverse(strip.rows));
        if let Some(&last) = strips.last() {
            strips.resize(strips.len().next_multiple_of(per_workgroup), Strip { rows: 0, ..last });
        }
        for together in strips.chunks_mut(per_workgroup) {
            together[0].longest = together[0].rows;
        }
    }
    let [others, plain] = &kinds;
    let variant = Variant {
        pages: read.len(),
        has_plain: !plain.is_empty(),
        has_others: !others.is_empty(),
        has_walls: others.iter().any(|strip| strip.walls != 0),
    };
    StripGroup { pages: read, strips: kinds.concat(), variant }
}

/// A strip of this task's tile, with no rows yet.
fn describe(task: &Task, read: &[usize], kernel: &Kernel, pages: &Pages) -> Strip {
    let row_offsets = [task.north_height, 0, task.height.wrapping_neg()]
        .map(|rows| rows.wrapping_mul(kernel.row_step()));
    let mut columns = [TileColumn::default(); 3];
    for (level, slots) in task.around.iter().enumerate() {
        for (column, slot) in columns.iter_mut().zip(slots) {
            let page =
                slot.and_then(|slot| read.iter().position(|&page| page == pages.page_of(slot)));
            column.places[level] =
                slot.map_or(0, |slot| pages.place_of(slot)).wrapping_add(row_offsets[level]);
            column.pages |= (page.unwrap_or(0) as u32) << (8 * level);
        }
    }
    let walls = [task.walls.north, task.walls.south, task.walls.west, task.walls.east];
    let walls = walls.into_iter().rfold(0, |bits, wall| bits << 1 | u32::from(wall));

    let halo = kernel.halo();
    let is_in_one_texel = |start: u32| start.is_multiple_of(4) && start % 128 + halo <= 128;
    let is_plain = walls == 0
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
        is_plain: is_plain.into(),
        ..Strip::default()
    }
}
