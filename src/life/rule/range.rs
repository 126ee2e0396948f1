//! Ranges of Life-like rules, such as `B3/S23..B36/S238`.

use super::block::{BlockTable, Counts, Neighbourhood};
use super::family::{Family, Rule};
use crate::error::{Error, Result};

impl Rule {
    /// Every Life-like rule that has all the births and survivals of this one, and none that `last`
    /// lacks. They begin with this rule and end with `last`, and the survivals vary fastest.
    ///
    /// ```
    /// let rules = lifewarp::Rule::default().up_to("B36/S238".parse()?)?;
    /// let names: Vec<String> = rules.iter().map(ToString::to_string).collect();
    /// assert_eq!(names, ["B3/S23", "B3/S238", "B36/S23", "B36/S238"]);
    /// # Ok::<(), lifewarp::Error>(())
    /// ```
    pub fn up_to(self, last: Self) -> Result<Vec<Self>> {
        let (least, most) = (self.life_like_counts()?, last.life_like_counts()?);
        let of_counts = |counts| Self::of_blocks(BlockTable::counting(counts), 2);
        if least.birth & !most.birth != 0 || least.survival & !most.survival != 0 {
            let [smallest, largest] =
                [|a, b| a & b, |a, b| a | b].map(|join: fn(u16, u16) -> u16| {
                    let birth = join(least.birth, most.birth);
                    of_counts(Counts { birth, survival: join(least.survival, most.survival) })
                });
            return Err(Error::input(format!(
                "no rules lie between {self} and {last}, since the second lacks a birth or a survival of the first: the smallest range with both is {smallest}..{largest}"
            )));
        }
        let between = |least: u16, most: u16| {
            (least..=most).filter(move |counts| counts & least == least && counts & !most == 0)
        };
        let mut rules = Vec::new();
        for birth in between(least.birth, most.birth) {
            let survivals = between(least.survival, most.survival);
            rules.extend(survivals.map(|survival| of_counts(Counts { birth, survival })));
        }
        Ok(rules)
    }

    fn life_like_counts(self) -> Result<Counts> {
        let counts = match self.family() {
            Family::TwoState(table) if table.neighbourhood == Neighbourhood::Moore => {
                table.counts()
            }
            _ => None,
        };
        counts.ok_or_else(|| {
            Error::input(format!(
                "a range of rules has Life-like ends, such as B36/S23, and {self} is none"
            ))
        })
    }
}
