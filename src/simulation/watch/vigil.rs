//! What a course has seen of its run, and the inquiries that it starts from that.

use super::inquiry::Aside;
use super::last_check::LastCheck;
use super::repeats::{COARSEST, Glimpse, Repeat, Repeats};
use super::search::{Goal, Search};
use crate::error::{Error, Result};
use crate::numbers::grouped;
use crate::remedy::Remedy;
use crate::simulation::{Setup, Simulation};

pub(super) struct Vigil {
    /// Where the search for a cycle's first generation replays from.
    pub origin: Setup,
    pub repeats: Repeats,
    /// The generations that a resumed job went through before anybody looked.
    unwatched: u64,
    pub checked_at: Option<u64>,
    has_told_of_escape: bool,
}

impl Vigil {
    /// A run that goes on from a checkpoint has `inherited` its looks.
    pub fn begin(
        run: &mut Simulation,
        may_be_coarse: bool,
        inherited: Option<Vec<Glimpse>>,
    ) -> Result<Box<Self>> {
        let (now, origin, is_resumed) = (run.generation(), run.replayable()?, inherited.is_some());
        let mut looks = inherited.unwrap_or_default();
        looks.retain(|look| (origin.generation..now).contains(&look.generation));
        looks.sort_by_key(|look| look.generation);
        looks.dedup_by_key(|look| look.generation);
        let first_look = looks.first().map_or(now, |look| look.generation);
        Ok(Box::new(Self {
            unwatched: if is_resumed { first_look.saturating_sub(origin.generation) } else { 0 },
            repeats: Repeats::new(now, may_be_coarse, looks),
            origin,
            checked_at: None,
            has_told_of_escape: false,
        }))
    }

    pub fn search(&self, repeat: Repeat, now: u64, goal: Goal) -> Box<Aside<Search>> {
        Aside::new(Search::new(self.origin.clone(), repeat, now, goal))
    }

    /// For a run that is about to end. It gives `None` if no cycle can have been missed.
    pub fn last_check(&mut self, run: &mut Simulation, goal: Goal) -> Result<Option<LastCheck>> {
        self.checked_at = Some(run.generation());
        if goal.takes_any_cycle {
            return LastCheck::new(run, &self.repeats.looks, self.unwatched.min(COARSEST));
        }
        match self.repeats.latest {
            [Some(before), Some(now)]
                if before.generation + 1 == now.generation
                    && before.population != now.population =>
            {
                Ok(None)
            }
            _ => LastCheck::new(run, &[], u64::from(run.generation() > self.origin.generation)),
        }
    }

    /// Says once that the cells will never repeat, if that has become evident. If nothing else would
    /// end the run, it is an error.
    pub fn tell_of_escape(&mut self, run: &mut Simulation, is_endless: bool) -> Result<()> {
        if self.has_told_of_escape
            || run.universe().size().is_some()
            || !self.repeats.escape.is_evident()
        {
            return Ok(());
        }
        self.has_told_of_escape = true;
        let cause = format!(
            "by generation {} the pattern is only sending ships away, so its cells will never repeat",
            grouped(run.generation())
        );
        if is_endless {
            return Err(Error::refusal(cause, Remedy::WaitUntilSettled));
        }
        run.notices.push(format!("{cause}: {}", Remedy::WaitUntilSettled));
        Ok(())
    }
}
