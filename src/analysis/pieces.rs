//! Counts the objects on a torus or a bounded grid that has become periodic.
//!
//! The grid is taken a piece at a time, so that its size does not matter. Small objects that are
//! clear of the edges are counted there and then. The few cells that are left over, which are large
//! objects or need an edge, are then taken apart together.

use crate::error::Result;
use crate::life::{Cells, Point, Rect, Size, Topology};
use crate::objects::{CellList, Classifier, Cluster, ObjectCounts, clusters_over, table_of};
use crate::platform::cancel::Canceller;
use crate::settling::{Effort, Prover};
use crate::simulation::Simulation;

/// The side of a piece.
const PIECE: u64 = 512;
/// A piece is read with this margin, so that a small object across its border is seen whole.
const MARGIN: u64 = 64;
/// The longest side of a small object, over all its phases.
const SMALL: u64 = MARGIN / 2;
/// For how many generations a piece is run, in turn, until all of its clusters repeat.
const SPANS: [u64; 3] = [4, 32, 256];

/// The cells of `simulation` repeat every `period` generations. It gives `None` if it is cancelled,
/// or if some cells are too many or too slow to take apart.
pub(super) fn count_in_pieces(
    simulation: &mut Simulation,
    period: u64,
    classifier: &mut Classifier,
    canceller: &Canceller,
) -> Result<Option<ObjectCounts>> {
    let universe = simulation.universe();
    let is_plain = table_of(simulation.rule()).is_some();
    let mut counts = ObjectCounts::new();
    let mut left_over = Vec::new();
    if let Some(size) =
        universe.size().filter(|size| is_plain && size.width.min(size.height) > 2 * MARGIN as u32)
    {
        for piece in size.rect().cut(PIECE, PIECE) {
            if canceller.is_cancelled() {
                return Ok(None);
            }
            count_piece(simulation, size, piece, period, classifier, &mut counts, &mut left_over)?;
        }
    } else {
        left_over.extend(simulation.cells()?.iter());
    }

    let mut prover = Prover::new(universe, simulation.rule_pair(), canceller.clone());
    let effort = Effort::for_a_cycle(period);
    let Some(ash) = prover.prove(&Cells::from_unsorted(left_over), simulation.generation(), effort)
    else {
        return Ok(None);
    };
    for (code, count) in ash.objects(classifier) {
        *counts.entry(code).or_default() += count;
    }
    Ok(Some(counts))
}

/// Counts the small objects whose first cell lies in `piece`, and lists the piece's other cells.
fn count_piece(
    simulation: &mut Simulation,
    size: Size,
    piece: Rect,
    period: u64,
    classifier: &mut Classifier,
    counts: &mut ObjectCounts,
    left_over: &mut Vec<(Point, u8)>,
) -> Result<()> {
    let walls = (simulation.universe().topology() == Topology::Bounded).then_some(size.rect());
    let mut found = Vec::new();
    for span in SPANS {
        // What is cut off at the rim goes wrong, and that spreads by a cell a generation.
        let cells = around(simulation, piece.grown(MARGIN + span), size, walls.is_some())?;
        let mut clusters = clusters_over(&cells, classifier.table(), span, walls);
        // The next piece may need a longer span. It finds the same clusters with that only if all
        // near the border repeat: a block may yet turn out to be a shuttle's.
        clusters.retain(|cluster| cluster.extent.intersection(piece.grown(SMALL)).is_some());
        let mut all_repeat = true;
        let classify = |Cluster { cells, extent }| {
            let is_small = extent.width.max(extent.height) <= SMALL;
            let is_clear = walls.is_none_or(|walls| walls.covers(extent.grown(1)));
            // A ship may be on its way to an eater, which would then be no object by itself.
            let object = classifier.classify(&cells, span).filter(|object| !object.orbit.moves());
            all_repeat &= object.is_some();
            (cells, object.filter(|_| is_small && is_clear))
        };
        found = clusters.into_iter().map(classify).collect();
        if all_repeat || span >= period {
            break;
        }
    }
    for (cells, object) in found {
        match object {
            Some(object) if piece.contains(cells[0]) => object.add_to(counts),
            Some(_) => {}
            None => left_over.extend(cells.with_states().filter(|&(cell, _)| piece.contains(cell))),
        }
    }
    Ok(())
}

/// The cells of `rect`, where a torus is laid out as a tiling of itself.
fn around(
    simulation: &mut Simulation,
    rect: Rect,
    size: Size,
    has_walls: bool,
) -> Result<CellList> {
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
