//! Handing out ranges of soups, and putting what comes back in order.

use std::collections::BTreeMap;
use std::ops::Range;
use std::time::Duration;

use super::haul::Portion;
use super::pool::Workforce;
use super::ranks::POLL;
use crate::error::Result;

struct Hired {
    crew: Box<dyn Workforce>,
    busy_with: usize,
}

pub(super) struct Foreman {
    /// This process's own is the first.
    crews: Vec<Hired>,
    ungiven: Range<u64>,
    /// By their first soups: those that came before their turn.
    early: BTreeMap<u64, Portion>,
    early_bytes: usize,
}

impl Foreman {
    pub fn new(crews: Vec<Box<dyn Workforce>>, soups: Range<u64>) -> Self {
        let crews = crews.into_iter().map(|crew| Hired { crew, busy_with: 0 }).collect();
        Self { crews, ungiven: soups, early: BTreeMap::new(), early_bytes: 0 }
    }

    pub fn crews(&self) -> impl Iterator<Item = &dyn Workforce> {
        self.crews.iter().map(|hired| &*hired.crew)
    }

    /// The portion that begins with the soup `next`, if it comes within about `wait`.
    pub fn portion_from(&mut self, next: u64, wait: Duration) -> Result<Option<Portion>> {
        self.hand_out();
        if !self.early.contains_key(&next) {
            let mut wait = if self.crews.len() > 1 { POLL } else { wait };
            for hired in &mut self.crews {
                while let Some(portion) = hired.crew.take(std::mem::take(&mut wait))? {
                    hired.busy_with -= usize::from(!portion.has_more);
                    self.early_bytes += portion.bytes();
                    self.early.insert(portion.soups.start, portion);
                }
            }
        }
        Ok(self.early.remove(&next).inspect(|portion| self.early_bytes -= portion.bytes()))
    }

    /// One range to each in turn, so that a short search is shared too.
    fn hand_out(&mut self) {
        /// A soup that takes very long must not let the others' results fill the memory.
        const MOST_EARLY_BYTES: usize = 128 << 20;
        while self.early_bytes < MOST_EARLY_BYTES && !self.ungiven.is_empty() {
            let hungry = self
                .crews
                .iter_mut()
                .filter(|hired| hired.busy_with < hired.crew.appetite().portions);
            let Some(hired) = hungry.min_by_key(|hired| hired.busy_with) else { return };
            let end = self
                .ungiven
                .end
                .min(self.ungiven.start.saturating_add(hired.crew.appetite().portion));
            hired.crew.give(std::mem::replace(&mut self.ungiven.start, end)..end);
            hired.busy_with += 1;
        }
    }
}
