//! Checks the engines' density maps and shape hashes against plain counts, and against each other.

use super::fingerprint::Fingerprint;
use crate::EngineKind::{Cpu, Gpu, GpuCell, HashLife, Reference};
use crate::life::{Blocks, ColourSum, StateColours};
use crate::{Options, Pattern, Point, Rect, Simulation, Start};

fn on_each_engine(start: &Start) -> Vec<Simulation> {
    let small_textures =
        Options { tuning: "hardware,tile-rows=64,texture=64".into(), ..Gpu.into() };
    let options = [Reference.into(), Cpu.into(), Gpu.into(), small_textures, GpuCell.into()];
    // The textbook shader has no infinite plane.
    let able = if start.resolve().unwrap().universe.size().is_some() { 5 } else { 4 };
    options[..able]
        .iter()
        .map(|options| Simulation::with_options(start, options).unwrap())
        .collect()
}

#[test]
fn density_is_the_count_of_each_block_on_cpu_and_gpu() {
    let soup = Start::soup(0.3, 1).size("1100x150".parse().unwrap());
    let cells = Simulation::new(&soup).unwrap().cells().unwrap();
    let far = Point::new(-(1 << 40) - 77, -101);
    for (start, corner) in
        [(soup, Point::default()), (Start::pattern(cells.clone().into()).at(far), far)]
    {
        let region = Rect::new(5, 3, 1061, 140).moved(corner);
        let inside = cells.clone().moved(corner).cropped(region);
        for mut life in on_each_engine(&start) {
            for level in [0, 1, 2, 3, 4, 5, 6, 9, 13, 45] {
                let blocks = Blocks::covering(region, level);
                let mut expected = vec![0; blocks.rect.area() as usize];
                for (cell, _) in inside.iter() {
                    let block =
                        Point::new(cell.x >> level, cell.y >> level).minus(blocks.rect.corner());
                    expected[block.y as usize * blocks.rect.width as usize + block.x as usize] += 1;
                }
                assert!(
                    life.density(region, blocks).unwrap().values == expected,
                    "level {level} on {life:?}"
                );
            }
        }
    }
}

#[test]
fn a_blocks_colour_is_the_weighted_mean_of_its_cells_on_every_engine() {
    let start = Start::soup(0.3, 1).size("1100x70".parse().unwrap());
    let start = start.rule("345/2/7".parse().unwrap());
    let of_state = |state: u8| ([state.wrapping_mul(40), 255 - state, 9], 1 + state % 8);
    let (colours, region) = (StateColours::new(of_state), Rect::new(5, 3, 1061, 60));
    let mut engines = on_each_engine(&start);
    engines.push(Simulation::with_options(&start, &HashLife.into()).unwrap());
    for mut life in engines {
        life.step(9).unwrap();
        let cells = life.cells_in(region).unwrap();
        assert_eq!(cells.highest_state(), 6);
        for level in [1, 3, 4, 6, 13] {
            let blocks = Blocks::covering(region, level);
            let mut sums = vec![ColourSum::default(); blocks.rect.area() as usize];
            for (cell, state) in cells.iter() {
                let at = Point::new(cell.x >> level, cell.y >> level).minus(blocks.rect.corner());
                let (colour, weight) = of_state(state);
                let index = (at.y * blocks.rect.width as i64 + at.x) as usize;
                sums[index].add(ColourSum::of(colour, weight.into()), 1.0);
            }
            let map = life.coloured_density(region, blocks, Some(&colours)).unwrap();
            assert!(map.values == life.density(region, blocks).unwrap().values);
            assert_eq!(map.mean_colours().count(), sums.len());
            // In a vast block, a GPU gives every crowded square the same weight.
            let tolerance = if level > 10 { 3 } else { 0 };
            for (found, sum) in map.mean_colours().zip(sums) {
                let is_near =
                    |channel: usize| found[channel].abs_diff(sum.mean()[channel]) <= tolerance;
                assert!((0..3).all(is_near), "{found:?} at level {level} on {life:?}");
            }
        }
    }
}

#[test]
fn a_shape_is_the_same_anywhere_on_the_plane_on_cpu_and_gpu() {
    let shapes_of = |rle: &str, x, y| {
        let start = Start::pattern(rle.parse::<Pattern>().unwrap()).at(Point::new(x, y));
        on_each_engine(&start).into_iter().map(|mut life| Fingerprint::of(&mut life).unwrap().shape)
    };
    let wide = "3o30bo$o70b2o70$5bo!";
    let places = [(0, 0), (-13, -40), (475, 250), (955, 1000), (-(1 << 50) + 31, 1 << 50)];
    let mut shapes: Vec<_> = places.into_iter().flat_map(|(x, y)| shapes_of(wide, x, y)).collect();
    shapes.dedup();
    assert_eq!(shapes.len(), 1);
    assert!(shapes_of("3o31bo$o70b2o70$5bo!", 0, 0).all(|other| other != shapes[0]));
}

#[test]
fn a_large_shape_is_the_same_in_a_tree_and_out_of_one() {
    let soup = Start::soup(0.5, 1).size("500x300".parse().unwrap());
    let pattern = Simulation::new(&soup).unwrap().to_pattern().unwrap().cells;
    let shape = |engine: crate::EngineKind, x, y, generations| {
        let start = Start::pattern(pattern.clone().into()).at(Point::new(x, y));
        let mut life = Simulation::with_options(&start, &engine.into()).unwrap();
        life.step(generations).unwrap();
        Fingerprint::of(&mut life).unwrap().shape
    };
    assert_eq!(shape(Cpu, 0, 0, 0), shape(HashLife, -77, 1 << 50, 0));
    assert_ne!(shape(Cpu, 0, 0, 0), shape(HashLife, 0, 0, 1));
}
