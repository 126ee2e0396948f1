//! Cells in two sets.

use crate::life::tree::Id;

/// The cells are those of both. Which of them are where changes only the speed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::engine::hashlife) struct Parted<T> {
    pub rest: T,
    pub northbound: T,
}

impl Parted<Id> {
    pub const EMPTY: Self = Self::unparted(Id::EMPTY);

    pub const fn unparted(rest: Id) -> Self {
        Self { rest, northbound: Id::EMPTY }
    }
}

impl<T> Parted<T> {
    pub fn map<U>(self, mut change: impl FnMut(T) -> U) -> Parted<U> {
        Parted { rest: change(self.rest), northbound: change(self.northbound) }
    }
}

impl<const N: usize> Parted<[Id; N]> {
    pub fn of_all(pairs: [Parted<Id>; N]) -> Self {
        Self { rest: pairs.map(|pair| pair.rest), northbound: pairs.map(|pair| pair.northbound) }
    }

    pub fn each(self) -> [Parted<Id>; N] {
        std::array::from_fn(|index| Parted {
            rest: self.rest[index],
            northbound: self.northbound[index],
        })
    }
}
