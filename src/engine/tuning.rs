//! Overrides of the choices that engines make by themselves, for tests and for tuning.
//!
//! They arrive as `--tuning key=value,…`. `docs/performance.md` lists them. They are no part of the
//! stable interface, and none but `fault` changes a result.

use std::str::FromStr;

use super::cpu::InstructionSet;
use super::gpu::{Exchange, Gates, Layout};
use crate::error::{Error, Result, quoted};
use crate::life::Point;

#[derive(Clone, Debug, Default)]
pub(crate) struct Tuning {
    pub instructions: Option<InstructionSet>,
    pub tile_rows: Option<u32>,
    pub generations: Option<u32>,
    pub strips: Option<u32>,
    pub workgroup: Option<u32>,
    pub exchange: Option<Exchange>,
    pub gates: Option<Gates>,
    pub layout: Option<Layout>,
    pub texture_side: Option<u32>,
    /// Use the kernel meant for real GPUs, even on a software adapter.
    pub hardware: bool,
    /// Compute all of a finite grid, and never look for what could sleep.
    pub sleepless: bool,
    pub fault: Option<Fault>,
    /// Destroy the device after this many submissions of passes, as a driver might.
    pub lose_device: Option<u32>,
}

/// A cell to flip behind the verifier's back, to show that it notices.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Fault {
    pub generation: u64,
    pub cell: Point,
}

impl Tuning {
    fn set(&mut self, key: &str, value: &str) -> Option<()> {
        let number = |least: u32, most: u32| {
            value.parse().ok().filter(|number| (least..=most).contains(number))
        };
        let power_of_two =
            |least, most| number(least, most).filter(|number| number.is_power_of_two());
        match (key, value) {
            ("isa", _) => {
                self.instructions =
                    Some(InstructionSet::available().find(|set| set.name() == value)?)
            }
            ("tile-rows", _) => self.tile_rows = Some(power_of_two(64, 2048)?),
            ("generations", _) => self.generations = Some(number(1, 32)?),
            ("strips", _) => self.strips = Some(number(1, 1 << 20)?),
            ("workgroup", _) => self.workgroup = Some(power_of_two(8, 256)?),
            ("exchange", "subgroup") => self.exchange = Some(Exchange::Subgroup),
            ("exchange", "workgroup") => self.exchange = Some(Exchange::Workgroup),
            ("gates", "2") => self.gates = Some(Gates::TwoInput),
            ("gates", "3") => self.gates = Some(Gates::ThreeInput),
            ("layout", "linear") => self.layout = Some(Layout::Linear),
            ("layout", "block") => self.layout = Some(Layout::Block),
            ("texture", _) => self.texture_side = Some(power_of_two(64, 32768)?),
            ("hardware", "") => self.hardware = true,
            ("sleepless", "") => self.sleepless = true,
            ("lose-device", _) => self.lose_device = Some(number(1, u32::MAX)?),
            ("fault", _) => {
                let (generation, cell) = value.split_once('@')?;
                self.fault = Some(Fault {
                    generation: generation.parse().ok()?,
                    cell: cell.replace('/', ",").parse().ok()?,
                });
            }
            _ => return None,
        }
        Some(())
    }
}

impl FromStr for Tuning {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let mut tuning = Self::default();
        for setting in text.split(',').filter(|setting| !setting.is_empty()) {
            let (key, value) = setting.split_once('=').unwrap_or((setting, ""));
            tuning.set(key, value).ok_or_else(|| {
                Error::input(format!(
                    "{} is no tuning that this machine has: docs/performance.md lists them",
                    quoted(setting)
                ))
            })?;
        }
        Ok(tuning)
    }
}
