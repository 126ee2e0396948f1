//! Printing a rule in canonical form: the simplest notation that can express it, spelled as in
//! Golly.

use std::fmt;

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD_NO_PAD;

use super::block::{Block, BlockTable, CENTRE, Neighbourhood};
use super::family::{Family, Rule};
use super::hensel;

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&match self.family() {
            Family::TwoState(table) => {
                // A two-state hexagonal MAP is written with its rows swapped. The swap changes no
                // other notation.
                self.in_other_map_order().blocks().unwrap_or(table).notation(2)
            }
            Family::Generations { table, states } => table.notation(*states),
            // Older versions of Golly know `LifeHistory`, but not `B3/S23History`.
            Family::Marked { marks, .. } if self.without_marks() == Self::default() => {
                format!("Life{marks}")
            }
            Family::Marked { table, marks } => format!("{}{marks}", table.notation(2)),
            Family::LargerThanLife(larger) => larger.to_string(),
            Family::Table(table) => table.name.clone(),
        })
    }
}

impl fmt::Debug for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.randomness() {
            Some(randomness) => write!(f, "Rule({self} {randomness})"),
            None => write!(f, "Rule({self})"),
        }
    }
}

impl BlockTable {
    fn notation(&self, states: u16) -> String {
        if self.neighbourhood == Neighbourhood::Above {
            let number: u8 = (0..8).map(|row| u8::from(self.lives(row << 6)) << row).sum();
            return format!("W{number}");
        }
        let letter = self.neighbourhood.letter();
        match (self.conditions(0), self.conditions(CENTRE)) {
            (Some(birth), Some(survival)) if states == 2 => format!("B{birth}/S{survival}{letter}"),
            (Some(birth), Some(survival)) => format!("{survival}/{birth}/{states}{letter}"),
            _ if states == 2 => self.as_map(),
            _ => format!("{}/{states}", self.as_map()),
        }
    }

    /// The counts and Hensel letters for birth (`centre` is 0) or survival (`centre` is
    /// [`CENTRE`]). Returns `None` if they cannot express the table, which then needs a MAP string.
    fn conditions(&self, centre: Block) -> Option<String> {
        let mut text = String::new();
        for count in 0..=self.neighbourhood.mask().count_ones() {
            let is_wanted = |block: &Block| block & CENTRE == 0 && block.count_ones() == count;
            let blocks = self.neighbourhood.map_order().filter(is_wanted);
            let (live, dead): (Vec<Block>, Vec<Block>) =
                blocks.partition(|block| self.lives(block | centre));
            if live.is_empty() {
                continue;
            }
            text += &count.to_string();
            if dead.is_empty() {
                continue;
            }
            let letters_of = |blocks: &[Block]| -> String {
                let used: Vec<char> =
                    blocks.iter().filter_map(|&block| hensel::letter(block)).collect();
                hensel::letters(count).filter(|letter| used.contains(letter)).collect()
            };
            let (with, without) = (letters_of(&live), letters_of(&dead));
            if self.neighbourhood != Neighbourhood::Moore
                || with.contains(|letter| without.contains(letter))
            {
                return None;
            }
            text += &if with.len() <= without.len() + 1 { with } else { format!("-{without}") };
        }
        Some(text)
    }

    fn as_map(&self) -> String {
        let bits: Vec<u8> =
            self.neighbourhood.map_order().map(|block| u8::from(self.lives(block))).collect();
        let bytes: Vec<u8> =
            bits.chunks(8).map(|byte| byte.iter().fold(0, |high, bit| high << 1 | bit)).collect();
        format!("MAP{}", STANDARD_NO_PAD.encode(bytes))
    }
}
