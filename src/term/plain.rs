//! Prints a generation as lines of text, with one character for each cell.

use std::io::Write;
use std::str::FromStr;

use crate::engine::SLAB_CELLS;
use crate::error::{Error, printable};
use crate::life::Rect;
use crate::platform::files::Written;
use crate::simulation::Simulation;

/// The largest area to print. Without a limit, two distant gliders would print almost for ever.
const MAX_CELLS: u128 = 1 << 34;

/// The characters for live and dead cells.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Chars {
    pub live: char,
    pub dead: char,
}

impl Default for Chars {
    fn default() -> Self {
        Self { live: '*', dead: '.' }
    }
}

impl FromStr for Chars {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.chars().collect::<Vec<_>>()[..] {
            [live, dead] if live != dead && printable(text) == text => Ok(Self { live, dead }),
            _ => Err("give two different characters, the live one first, as in '*.'"),
        }
    }
}

impl Chars {
    /// The character for `state`. States from 2 up are letters from `B`, as in RLE.
    pub(super) fn of(self, state: u8) -> char {
        match state {
            0 => self.dead,
            1 => self.live,
            _ => char::from(b'A' + (state - 1).min(25)),
        }
    }
}

/// Prints `generation = G:` and the rows of `region`, which defaults to the bounding box.
pub(crate) fn print_generation(
    out: &mut dyn Write,
    simulation: &mut Simulation,
    region: Option<Rect>,
    chars: Chars,
) -> Written {
    let region = if region.is_some() { region } else { simulation.bbox()? };
    if let Some(Rect { width, height, .. }) =
        region.filter(|region| region.area() > MAX_CELLS || region.width > SLAB_CELLS)
    {
        let why = format!(
            "{width}x{height} cells are too many to print: save them with `lifewarp run -o`"
        );
        return Err(Error::too_large(why).into());
    }
    writeln!(out, "generation = {}:", simulation.exact_generation())?;
    for slab in region.into_iter().flat_map(|region| region.slabs(SLAB_CELLS)) {
        for row in simulation.to_vec(slab)?.chunks(slab.width as usize) {
            writeln!(out, "{}", row.iter().map(|&state| chars.of(state)).collect::<String>())?;
        }
    }
    Ok(())
}
