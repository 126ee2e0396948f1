//! Overrides for the choices that the engines normally make by themselves.
//!
//! They arrive as `--tuning key=value,…`, and `docs/optimising.md` lists the keys. They are for
//! tests and for performance work, and are not a stable interface. Apart from the deliberate faults
//! of a test build, none of them changes a result.

use std::str::FromStr;

use super::cpu::vector::InstructionSet;
use super::hashlife::StreamLifeMode;
use crate::error::{Error, Result, quoted};

/// The most rows that an invocation of a sheet can hold. The shaders keep a bit for each in a word.
pub(super) const MAX_SHEET_ROWS: u32 = 28;

/// The parsed overrides. `None` leaves a choice to the engine.
#[derive(Clone, Debug, Default)]
pub(crate) struct Tuning {
    /// The CPU's vector instructions.
    pub instructions: Option<InstructionSet>,
    /// Whether the CPU computes Larger than Life by running sums, where it could also use a circuit.
    pub running_sums: Option<bool>,
    pub tile_rows: Option<u32>,
    /// The generations that one pass over the tiles advances.
    pub generations: Option<u32>,
    pub method: Option<Method>,
    pub autotune: Option<AutotuneMode>,
    /// The workgroup size of a walk, and of the soup search's kernels.
    pub workgroup: Option<u32>,
    pub sheet_workgroup: Option<u32>,
    pub barriers: Option<Barriers>,
    /// The number of soups that a search runs at once on a GPU.
    pub slots: Option<u32>,
    pub exchange: Option<Exchange>,
    pub gates: Option<Gates>,
    pub layout: Option<Layout>,
    /// The longest side that a texture may have.
    pub texture_side: Option<u32>,
    /// Treat a software adapter as a real GPU, in the choice of engine and of kernel.
    pub hardware: bool,
    /// Compute all of a finite grid in every pass, even the parts that have stopped changing.
    pub sleepless: bool,
    /// Under `auto`, switch between HashLife and a tiled engine after this many generations.
    pub switch_every: Option<u32>,
    pub streaming: StreamLifeMode,
    #[cfg(feature = "faults")]
    pub faults: super::faults::Faults,
}

/// How the GPU's step kernel advances a strip, which is some consecutive rows of a tile.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Method {
    /// A workgroup holds the whole strip in registers, with this many rows in each invocation.
    /// See `shaders/step/sheet.wgsl`.
    Sheet { rows: u32 },
    /// A few invocations go down the strip row by row. The work is cut into about this many
    /// strips, to fill the device. See `shaders/step/walk.wgsl`.
    Walk { strips: u32 },
}

/// How many barriers a GPU's step kernel meets in each generation. For a sheet, that depends on how
/// its invocations trade rows with those above and below.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Barriers {
    /// By shuffles, so one subgroup must hold the whole sheet.
    Zero = 0,
    /// Through two copies of a buffer in workgroup memory, by turns.
    One = 1,
    /// Through one buffer in workgroup memory.
    Two = 2,
}

/// How the invocations that share a row pass the cells at their ends to each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Exchange {
    /// By subgroup shuffles, which are an optional feature.
    Subgroup,
    /// Through workgroup memory, which every adapter has.
    Workgroup,
}

/// Which circuit for B3/S23 a GPU runs: the one with the fewest gates of two inputs, or of three.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Gates {
    TwoInput,
    ThreeInput,
}

/// How a tile's rows are arranged in a texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Layout {
    /// One below another. This suits a real GPU, which stores nearby texels together in 2D.
    Block,
    /// End to end along one row of the texture. This suits a software adapter, whose textures are
    /// plain arrays.
    Linear,
}

/// Whether the GPU engine times several launch configurations to find the fastest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum AutotuneMode {
    /// Use the first guess.
    Off,
    /// Use the cached result of an earlier run if there is one, but time nothing.
    CachedOnly,
    /// If nothing is cached, start timing once the run has lasted long enough to repay it.
    IfLong,
    /// If nothing is cached, start timing at once.
    Immediately,
}

impl Tuning {
    /// Applies one setting. Returns `None` if the key is unknown or the value is out of range.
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
            ("sums", "always") => self.running_sums = Some(true),
            ("sums", "never") => self.running_sums = Some(false),
            ("tile-rows", _) => self.tile_rows = Some(power_of_two(64, 2048)?),
            ("generations", _) => self.generations = Some(number(1, 32)?),
            ("strips", _) => self.method = Some(Method::Walk { strips: number(1, 1 << 20)? }),
            ("sheet", _) => self.method = Some(Method::Sheet { rows: number(1, MAX_SHEET_ROWS)? }),
            ("workgroup", _) => self.workgroup = Some(power_of_two(8, 256)?),
            ("sheet-workgroup", _) => {
                self.sheet_workgroup = Some(number(32, 256).filter(|size| size % 32 == 0)?)
            }
            ("barriers", "0") => self.barriers = Some(Barriers::Zero),
            ("barriers", "1") => self.barriers = Some(Barriers::One),
            ("barriers", "2") => self.barriers = Some(Barriers::Two),
            ("slots", _) => self.slots = Some(number(1, 1 << 17)?),
            ("exchange", "workgroup") => self.exchange = Some(Exchange::Workgroup),
            ("gates", "2") => self.gates = Some(Gates::TwoInput),
            ("gates", "3") => self.gates = Some(Gates::ThreeInput),
            ("layout", "linear") => self.layout = Some(Layout::Linear),
            ("layout", "block") => self.layout = Some(Layout::Block),
            ("texture", _) => self.texture_side = Some(power_of_two(64, 32768)?),
            ("tune", "never") => self.autotune = Some(AutotuneMode::Off),
            ("tune", "cached") => self.autotune = Some(AutotuneMode::CachedOnly),
            ("tune", "now") => self.autotune = Some(AutotuneMode::Immediately),
            ("switch", _) => self.switch_every = Some(number(1, u32::MAX)?),
            ("streams", "never") => self.streaming = StreamLifeMode::Never,
            ("streams", _) => {
                self.streaming = StreamLifeMode::Always { merged_level: number(8, 20)? }
            }
            ("hardware", "") => self.hardware = true,
            ("sleepless", "") => self.sleepless = true,
            #[cfg(feature = "faults")]
            (
                "fault" | "lose-device" | "drop-pass" | "miscompile" | "late" | "miscount"
                | "rates",
                _,
            ) => self.faults.set(key, value)?,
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
                    "{} is no tuning that this machine has: docs/optimising.md lists them",
                    quoted(setting)
                ))
            })?;
        }
        Ok(tuning)
    }
}
