//! Colours the terminal's cells by age, or by activity when zoomed out.

use crate::life::{DensityMap, Rule};
use crate::render::palette::BRIGHTEST;
use crate::render::{ActivityBuffer, Colouring, Style, TimeStep};

/// ANSI colours from blue for ash to orange. Each is legible on both black and white.
const RAMP: [u8; 7] = [27, 33, 37, 35, 142, 172, 202];
/// The tone of the oldest single cells, which is the first colour of the ramp.
const COLDEST: u8 = 100;

#[derive(Default)]
pub(super) struct AgeColours {
    activity: Option<ActivityBuffer>,
    /// The generation of the previous map.
    generation: u64,
}

impl AgeColours {
    /// The ANSI colour of each block of `map`, or `None` if the rule's states have colours of their
    /// own.
    pub fn colours(&mut self, map: &DensityMap, rule: Rule, generation: u64) -> Option<DensityMap> {
        let colouring = if map.blocks.level == 0 { Colouring::Age } else { Colouring::Activity };
        let style = Style { colouring, ..Style::default() }.at(map.blocks.level, rule);
        let is_single_table_cell = map.blocks.level == 0 && rule.as_table().is_some();
        if !style.is_graded() || is_single_table_cell || map.colours.is_some() {
            return None;
        }
        let elapsed = generation.checked_sub(std::mem::replace(&mut self.generation, generation));
        self.activity.take_if(|activity| activity.blocks != map.blocks || elapsed.is_none());
        let activity = self.activity.get_or_insert_with(|| ActivityBuffer::new(map.blocks, style));
        activity.add(map, TimeStep::new(elapsed.unwrap_or(0), generation % 2 == 1));
        let colour = |tone: u8| {
            let step = usize::from(tone.saturating_sub(COLDEST)) * RAMP.len()
                / usize::from(BRIGHTEST - COLDEST + 1);
            u32::from(RAMP[step])
        };
        let values = activity.tones(map).into_iter().map(colour).collect();
        Some(DensityMap::of_values(map.blocks, values))
    }
}
