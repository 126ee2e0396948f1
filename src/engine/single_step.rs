//! One generation of a few cells, for callers that have no engine of their own.

use super::step::Step;
use super::tuning::Tuning;
use super::{cpu, reference};
use crate::error::Result;
use crate::life::rule::AlternatingRule;
use crate::life::{Cells, Point, Rect, Rule, Universe};
use crate::platform::os;

/// The reference's work on a cell grows with the range. Above this, it is quicker to build a `cpu`
/// engine for the one step.
const LONGEST_RANGE_FOR_THE_REFERENCE: u32 = 20;

/// Adds to `next` the generation that follows `cells`, which lie in `bbox` with nothing else around.
/// `rule` has no B0.
pub(crate) fn step_on_plane(
    rule: Rule,
    cells: &[(Point, u8)],
    bbox: Rect,
    next: &mut Vec<(Point, u8)>,
) -> Result<()> {
    if rule.range() <= LONGEST_RANGE_FOR_THE_REFERENCE || !os::HAS_EXTRAS {
        reference::step_on_plane(rule, cells, bbox, next);
        return Ok(());
    }
    let rule_pair = AlternatingRule::new(rule, Universe::INFINITE);
    let tuning = Tuning { running_sums: Some(true), ..Tuning::default() };
    let mut engine = cpu::new(Universe::INFINITE, rule_pair, &tuning, 1, u64::MAX);
    engine.replace(bbox, &Cells::from_unsorted(cells.to_vec()))?;
    Step::of(1).finish(&mut *engine, &mut || {})?;
    next.extend(engine.read(bbox.grown(rule.range().into()))?.wait()?.iter());
    Ok(())
}

/// About how many nanoseconds [`step_on_plane`] takes. It steps the dead cells in and around `bbox` too.
pub(crate) fn nanoseconds_to_step(rule: Rule, bbox: Rect) -> u128 {
    const FOR_A_ROW_OF_NEIGHBOURS: u128 = 2;
    let rows = 2 * rule.range().min(LONGEST_RANGE_FOR_THE_REFERENCE) + 1;
    bbox.grown(rule.range().into()).area() * u128::from(rows) * FOR_A_ROW_OF_NEIGHBOURS
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_range_gives_the_cells_of_the_reference() {
        let mut random = fastrand::Rng::with_seed(1);
        for text in
            ["R21,C3,S150-400,B100-300", "R25,C2,S90-300,B80-200,NC", "R22,C2,S9-200,B30-90,NL"]
        {
            let (rule, bbox) = (text.parse().unwrap(), Rect::new(-7, 1001, 40, 30));
            let cells: Vec<_> = bbox.points().filter(|_| random.bool()).map(|at| (at, 1)).collect();
            let (mut found, mut expected) = (Vec::new(), Vec::new());
            step_on_plane(rule, &cells, bbox, &mut found).unwrap();
            reference::step_on_plane(rule, &cells, bbox, &mut expected);
            assert!(expected.len() > 100, "{text}");
            assert_eq!(Cells::from_unsorted(found), Cells::from_unsorted(expected), "{text}");
        }
    }
}
