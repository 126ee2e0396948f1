//! Checks that a rule, a grid and a pattern's states suit each other.

use crate::error::{Error, Result};
use crate::hint::Hint;
use crate::life::rule::B0Mode;
use crate::life::{Rule, Topology, Universe};

/// Refuses a rule that cannot run on `universe`.
pub(crate) fn check_rule(rule: &Rule, universe: Universe) -> Result<()> {
    check_randomness(*rule, universe)?;
    let (least, whole) = (2 * rule.range(), universe.rect());
    let needed = if universe.size().is_none() && !rule.runs_on_infinite_plane() {
        let why = format!(
            "{rule} gives birth in empty space (B0), which would fill the {} at once",
            universe.describe()
        );
        return Err(Error::refusal(why, Hint::GiveFiniteGrid));
    } else if rule.range() > 1 && universe.is_twisted() {
        "a plain torus or dead edges".into()
    } else if rule.range() > 1 && universe.min_side().is_some_and(|breadth| breadth < least) {
        format!("sides of at least {least}, twice its range")
    } else if rule.is_triangular()
        && universe.topology() != Topology::Bounded
        && (universe.is_twisted() || (whole.width | whole.height) % 2 == 1)
    {
        "even sides and no twist, so that its triangles fit together".into()
    } else {
        return Ok(());
    };
    Err(Error::input(format!(
        "{rule} cannot run on the {}: it needs {needed}",
        universe.describe()
    )))
}

/// Refuses a random rule that needs a finite grid, if `universe` is none.
pub(super) fn check_randomness(rule: Rule, universe: Universe) -> Result<()> {
    let Some(randomness) = rule.randomness().filter(|_| universe.size().is_none()) else {
        return Ok(());
    };
    let space = universe.describe();
    let why = if randomness.has_noise() {
        format!("noise flips cells in empty space too, which would fill the {space} at once")
    } else if rule.has_b0() {
        format!(
            "{rule} gives birth in empty space (B0), and without full synchrony that would fill the {space} with random cells"
        )
    } else {
        return Ok(());
    };
    Err(Error::refusal(why, Hint::GiveFiniteGrid))
}

/// Refuses to wait for a cycle or a still grid under a random rule.
pub(crate) fn check_can_repeat(rule: Rule) -> Result<()> {
    match rule.randomness() {
        Some(randomness) => Err(Error::input(format!(
            "with {} a pattern has no period and no lifespan, since cells that repeat once need not repeat again: run it for a number of generations",
            randomness.describe()
        ))),
        None => Ok(()),
    }
}

/// Refuses a B0 `mode` in which `rule` cannot run on `universe`.
pub(crate) fn check_b0(mode: B0Mode, rule: Rule, universe: Universe) -> Result<()> {
    match mode {
        B0Mode::Literal if rule.has_b0() && universe.size().is_none() => {
            let why = format!(
                "taken literally, {rule} would fill the {} at once (B0)",
                universe.describe()
            );
            Err(Error::refusal(why, Hint::GiveFiniteGrid))
        }
        B0Mode::Relative if !rule.runs_on_infinite_plane() => Err(Error::input(format!(
            "{rule} runs only literally: B0 can be relative under a rule of two states, or a History or Super rule whose background stays alive"
        ))),
        _ => Ok(()),
    }
}

/// Refuses a pattern whose `highest` state does not exist under `rule`.
pub(crate) fn check_states(highest: u8, rule: &Rule) -> Result<()> {
    if u16::from(highest) >= rule.states() {
        let as_a_mask =
            if highest == u8::MAX { ", or if it is a mask, save it as 0 and 1" } else { "" };
        return Err(Error::input(format!(
            "the pattern has cells in state {highest}, but {rule} has only states 0 to {}: give the rule that it was made for{as_a_mask}",
            rule.states() - 1
        )));
    }
    Ok(())
}
