//! Whether a rule, a grid and some cells go together.

use crate::error::{Error, Result};
use crate::life::{Cells, Rule, Universe};
use crate::remedy::Remedy;

pub(crate) fn check_rule(rule: &Rule, universe: Universe) -> Result<()> {
    let why = match universe.size() {
        None if rule.fills_the_void() => {
            "gives birth in empty space (B0), which would fill the infinite plane at once"
        }
        None if rule.states() > 2 => {
            "is a Generations rule, which is not supported on the infinite plane"
        }
        _ => return Ok(()),
    };
    Err(Error::refusal(format!("{rule} {why}"), Remedy::GiveFiniteGrid))
}

pub(crate) fn check_states(cells: &Cells, rule: &Rule) -> Result<()> {
    let highest = cells.highest_state();
    if u16::from(highest) >= rule.states() {
        return Err(Error::input(format!(
            "the pattern has cells in state {highest}, but {rule} has only states 0 to {}: give the rule that it was made for",
            rule.states() - 1
        )));
    }
    Ok(())
}
