//! Turns tasks into what the step kernel reads: strips of rows, grouped into dispatches.

use std::collections::BTreeMap;

use super::form::Form;
use super::pages::Pages;
use super::source::Variant;
use super::{Kernel, Method};
use crate::engine::tiles::Task;

/// A tile and its eight neighbours lie in at most this many pages.
const MOST_PAGES: usize = 9;

/// Twin of `TileColumn` in `shaders/step/strip.wgsl`.
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct TileColumn {
    places: [u32; 3],
    pages: u32,
}

/// Twin of `Strip` in `shaders/step/strip.wgsl`.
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
    task: u32,
}

/// Strips that write one page.
pub(super) struct StripGroup {
    /// That page, then the others that they read.
    pub pages: Vec<usize>,
    /// Whole workgroups of them.
    pub strips: Vec<Strip>,
    pub variant: Variant,
}

/// Tasks, by their numbers, and the pages that they read. They all write the first.
struct Readers {
    pages: Vec<usize>,
    tasks: Vec<usize>,
}

pub(super) fn groups(
    tasks: &[Task],
    kernel: &Kernel,
    form: Form,
    pages: &Pages,
) -> Vec<StripGroup> {
    let rows = |tasks: &mut dyn Iterator<Item = &Task>| {
        tasks.map(|task| u64::from(task.row_count())).sum()
    };
    let in_batch = rows(&mut tasks.iter());
    let group = |readers: Readers| {
        // A real GPU runs a pass's dispatches side by side, and software one after another.
        let side_by_side = match kernel.is_for_hardware {
            true => in_batch,
            false => rows(&mut readers.tasks.iter().map(|&number| &tasks[number])),
        };
        let tallest = form.tallest_strip(kernel, side_by_side);
        let mut kinds: [Vec<Strip>; 2] = Default::default();
        for &number in &readers.tasks {
            let strip = describe(&tasks[number], &readers.pages, kernel, form, pages);
            kinds[strip.is_plain as usize].extend(cut(
                Strip { task: number as u32, ..strip },
                &tasks[number],
                tallest,
            ));
        }
        if kernel.is_for_hardware {
            // The long ones first, so that the device does not end by waiting for one of them.
            // Software would give all of those to its first thread.
            kinds
                .iter_mut()
                .for_each(|strips| strips.sort_by_key(|strip| std::cmp::Reverse(strip.rows)));
        }
        in_workgroups(readers.pages, kinds, form.strips_in_workgroup(kernel))
    };
    by_pages(tasks, kernel, pages).into_iter().map(group).collect()
}

fn by_pages(tasks: &[Task], kernel: &Kernel, pages: &Pages) -> Vec<Readers> {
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

    // A real GPU wants few large dispatches. Software pays for each texture that a load might read.
    let mut merged: Vec<Readers> = Vec::new();
    for (read, tasks) in apart {
        if let Some(last) =
            merged.last_mut().filter(|last| kernel.is_for_hardware && last.pages[0] == read[0])
        {
            let new: Vec<usize> =
                read.iter().copied().filter(|page| !last.pages.contains(page)).collect();
            if last.pages.len() + new.len() <= MOST_PAGES {
                last.pages.extend(new);
                last.tasks.extend(tasks);
                continue;
            }
        }
        merged.push(Readers { pages: read, tasks });
    }
    merged
}

/// Copies of `strip` that share out the task's rows evenly.
fn cut(strip: Strip, task: &Task, tallest: u32) -> impl Iterator<Item = Strip> {
    task.rows().flat_map(move |rows| {
        let (count, end) = (rows.len() as u32, rows.end);
        let each = count.div_ceil(count.div_ceil(tallest));
        rows.step_by(each as usize).map(move |top| Strip {
            top,
            rows: each.min(end - top),
            ..strip
        })
    })
}

/// `kinds` are the strips that are not plain, and those that are.
fn in_workgroups(read: Vec<usize>, mut kinds: [Vec<Strip>; 2], per_workgroup: usize) -> StripGroup {
    for strips in &mut kinds {
        if let Some(&last) = strips.last() {
            strips.resize(strips.len().next_multiple_of(per_workgroup), Strip { rows: 0, ..last });
        }
        for together in strips.chunks_mut(per_workgroup) {
            together[0].longest = together.iter().map(|strip| strip.rows).fold(0, u32::max);
        }
    }
    let [others, plain] = &kinds;
    let variant = Variant {
        pages: read.len(),
        has_plain: !plain.is_empty(),
        has_others: !others.is_empty(),
        has_walls: kinds.iter().flatten().any(|strip| strip.walls != 0),
    };
    StripGroup { pages: read, strips: kinds.concat(), variant }
}

/// A strip of this task's tile, with no rows yet.
fn describe(task: &Task, read: &[usize], kernel: &Kernel, form: Form, pages: &Pages) -> Strip {
    let row_offsets = [task.north_height, 0, task.height.wrapping_neg()];
    let mut columns = [TileColumn::default(); 3];
    for (level, slots) in task.around.iter().enumerate() {
        for (column, slot) in columns.iter_mut().zip(slots) {
            let page =
                slot.and_then(|slot| read.iter().position(|&page| page == pages.page_of(slot)));
            column.places[level] = slot
                .map_or(0, |slot| pages.place_of(slot))
                .wrapping_add(row_offsets[level].wrapping_mul(kernel.row_step()));
            column.pages |= (page.unwrap_or(0) as u32) << (8 * level);
        }
    }
    let walls = [task.walls.north, task.walls.south, task.walls.west, task.walls.east];
    let walls = walls.into_iter().rfold(0, |bits, wall| bits << 1 | u32::from(wall));

    let halo = kernel.halo;
    let is_in_one_texel = |start: u32| start.is_multiple_of(4) && start % 128 + halo <= 128;
    // A walk heeds walls only in the strips that are not plain.
    let is_plain = (walls == 0 || matches!(form.method, Method::Sheet { .. }))
        && columns.iter().all(|column| column.pages == 0)
        && is_in_one_texel(task.west_width)
        && is_in_one_texel(halo + task.width)
        && halo + task.width >= 128
        && !kernel.has_many_gates;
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
