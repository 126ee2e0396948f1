//! Counting the ash of a finite grid, a piece at a time, so that its size does not matter.

use crate::error::Result;
use crate::life::{Point, Rect, Size, Topology};
use crate::objects::{Clump, Counted, Dots, Naturalist, clusters_over};
use crate::platform::cancel::Canceller;
use crate::simulation::Simulation;

const PIECE: u64 = 512;
/// How far a cluster may reach out of its piece.
const OVERHANG: u64 = 64;
/// For how many generations clusters are watched, in turn.
const SPANS: [u64; 4] = [4, 32, 256, 1200];
/// Catagolue's word for what is no object by itself: here, what leans on a wall or goes round the torus.
const UNEXPLAINED: &str = "PATHOLOGICAL";

/// The cells of `simulation`, on a torus or a bounded grid of this `size`, have this `period`.
pub(super) fn count_in_pieces(
    simulation: &mut Simulation,
    size: Size,
    period: u64,
    naturalist: &mut Naturalist,
    canceller: &Canceller,
) -> Result<Option<Counted>> {
    let walls = (simulation.universe().topology() == Topology::Bounded).then_some(size.rect());
    let mut counted = Counted::new();
    let mut count_piece = |piece: Rect| -> Result<()> {
        for span in SPANS {
            // What is cut off at the rim goes wrong, and that spreads by a cell a generation.
            let dots = around(simulation, piece.grown(OVERHANG + span), size, walls.is_some())?;
            let clumps = clusters_over(&dots, naturalist.table(), span, walls);
            // The next piece may need a longer span. It finds the same clusters with that only if all
            // near the seam repeat: a block may yet turn out to be a shuttle's.
            let near = piece.grown(OVERHANG / 2);
            let examine = |clump: &Clump| {
                let is_whole = piece.grown(OVERHANG + span / 2).covers(clump.extent);
                let specimen = is_whole.then(|| naturalist.examine(&clump.dots, span)).flatten();
                (clump.dots[0], specimen)
            };
            let is_near = |clump: &&Clump| clump.extent.intersection(near).is_some();
            let found: Vec<_> = clumps.iter().filter(is_near).map(examine).collect();
            if found.iter().all(|(_, specimen)| specimen.is_some())
                || span >= period
                || span == SPANS[SPANS.len() - 1]
            {
                for (_, specimen) in found.into_iter().filter(|(first, _)| piece.contains(*first)) {
                    match specimen {
                        Some(specimen) => specimen.add_to(&mut counted),
                        None => *counted.entry(UNEXPLAINED.into()).or_default() += 1,
                    }
                }
                break;
            }
        }
        Ok(())
    };
    for piece in size.rect().cut(PIECE, PIECE) {
        if canceller.is_cancelled() {
            return Ok(None);
        }
        count_piece(piece)?;
    }
    Ok(Some(counted))
}

/// The cells of `rect`, where a torus is laid out as a tiling of itself.
fn around(simulation: &mut Simulation, rect: Rect, size: Size, has_walls: bool) -> Result<Dots> {
    let copies = |from: i64, to: i64, side: u32| {
        let side = i64::from(side);
        let laps =
            if has_walls { 0..=0 } else { from.div_euclid(side)..=(to - 1).div_euclid(side) };
        laps.map(move |lap| lap * side)
    };
    let mut points = Vec::new();
    for y in copies(rect.y, rect.bottom(), size.height) {
        for x in copies(rect.x, rect.right(), size.width) {
            let offset = Point::new(x, y);
            if let Some(part) = rect.moved(offset.negated()).intersection(size.rect()) {
                points.extend(simulation.cells_in(part)?.iter().map(|(cell, _)| cell.plus(offset)));
            }
        }
    }
    Ok(points.into_iter().collect())
}
