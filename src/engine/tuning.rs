//! Overrides of the choices that engines make by themselves, for tests and for tuning.
//!
//! They arrive as `--tuning key=value,…`. `docs/performance.md` lists them. They are no part of the
//! stable interface, and none changes a result.

use std::str::FromStr;

use super::cpu::vector::InstructionSet;
use super::gpu::{Exchange, Gates, Layout, Method, TuningMode};
use super::hashlife::Streaming;
use crate::error::{Error, Result, quoted};

#[derive(Clone, Debug, Default)]
pub(crate) struct Tuning {
    pub instructions: Option<InstructionSet>,
    pub tile_rows: Option<u32>,
    pub generations: Option<u32>,
    pub method: Option<Method>,
    pub mode: Option<TuningMode>,
    pub workgroup: Option<u32>,
    pub sheet_workgroup: Option<u32>,
    /// The soups that a search runs at once on a GPU.
    pub slots: Option<u32>,
    pub exchange: Option<Exchange>,
    pub gates: Option<Gates>,
    pub layout: Option<Layout>,
    pub texture_side: Option<u32>,
    /// Take a software adapter for a real GPU, in the choice of engine and of kernel.
    pub hardware: bool,
    /// Compute all of a finite grid, and never look for what could sleep.
    pub sleepless: bool,
    /// Under `auto`, change between a tree and a dense engine after each so many generations.
    pub switch_every: Option<u32>,
    pub streaming: Streaming,
    #[cfg(feature = "faults")]
    pub faults: super::faults::Faults,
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
            ("strips", _) => self.method = Some(Method::Walk { strips: number(1, 1 << 20)? }),
            ("sheet", _) => self.method = Some(Method::Sheet { rows: number(1, 28)? }),
            ("workgroup", _) => self.workgroup = Some(power_of_two(8, 256)?),
            ("sheet-workgroup", _) => {
                self.sheet_workgroup = Some(number(96, 256).filter(|size| size % 32 == 0)?)
            }
            ("slots", _) => self.slots = Some(number(1, 1 << 17)?),
            ("exchange", "workgroup") => self.exchange = Some(Exchange::Workgroup),
            ("gates", "2") => self.gates = Some(Gates::TwoInput),
            ("gates", "3") => self.gates = Some(Gates::ThreeInput),
            ("layout", "linear") => self.layout = Some(Layout::Linear),
            ("layout", "block") => self.layout = Some(Layout::Block),
            ("texture", _) => self.texture_side = Some(power_of_two(64, 32768)?),
            ("tune", "never") => self.mode = Some(TuningMode::Guess),
            ("tune", "cached") => self.mode = Some(TuningMode::Remembered),
            ("tune", "now") => self.mode = Some(TuningMode::ContestAtOnce),
            ("switch", _) => self.switch_every = Some(number(1, u32::MAX)?),
            ("streams", "never") => self.streaming = Streaming::Never,
            ("streams", _) => self.streaming = Streaming::Always { merged_level: number(8, 20)? },
            ("hardware", "") => self.hardware = true,
            ("sleepless", "") => self.sleepless = true,
            #[cfg(feature = "faults")]
            ("fault" | "lose-device" | "drop-pass" | "miscompile" | "late" | "miscount", _) => {
                self.faults.set(key, value)?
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
