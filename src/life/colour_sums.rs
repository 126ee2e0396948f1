//! The mean colour of a block of cells, by which a multistate pattern is drawn from far away.
//!
//! Each state has a colour and a weight. Adding up the weighted colours of a block's cells, and
//! their weights, gives a [`ColourSum`]. Sums of parts add up to the sum of the whole, so every
//! engine can collect them as it does populations.

use super::brick::occupied_bits;

/// The sums of red, green and blue, each multiplied by its weight, and then the sum of the weights.
#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub(crate) struct ColourSum(pub [f32; 4]);

impl ColourSum {
    pub fn of([red, green, blue]: [u8; 3], weight: f32) -> Self {
        Self([red, green, blue, 1].map(|channel| f32::from(channel) * weight))
    }

    #[inline(always)]
    pub fn add(&mut self, other: Self, times: f32) {
        self.0 = std::array::from_fn(|index| self.0[index] + other.0[index] * times);
    }

    /// The mean colour, which is black if there are no cells.
    pub fn mean(self) -> [u8; 3] {
        let [red, green, blue, weight] = self.0;
        let inverse = weight.max(1.0).recip();
        [red, green, blue].map(|sum| (sum * inverse + 0.5) as u8)
    }
}

/// The [`ColourSum`] of one cell in each of the 256 states.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub(crate) struct StateColours(Vec<ColourSum>);

impl StateColours {
    /// A GPU's sums could overflow with a larger weight.
    pub const MAX_WEIGHT: u8 = 8;

    /// `of_state` gives the colour of a state, and its weight from 1 to [`Self::MAX_WEIGHT`].
    pub fn new(of_state: impl Fn(u8) -> ([u8; 3], u8)) -> Self {
        let sum = |(colour, weight): ([u8; 3], u8)| ColourSum::of(colour, weight.into());
        Self((0..=u8::MAX).map(of_state).map(sum).collect())
    }

    #[inline(always)]
    pub fn of(&self, state: u8) -> ColourSum {
        self.0[usize::from(state)]
    }

    /// The table as integers, for a GPU. Every entry is a whole number, so nothing is rounded.
    pub fn words(&self) -> Vec<u32> {
        self.0.iter().flat_map(|sum| sum.0).map(|number| number as u32).collect()
    }

    /// Given the bit planes of a brick, visits each state in it other than 0, with that state's sum
    /// and a mask of its cells. `sum_colours` in `shaders/tiles/count.wgsl` does the same.
    #[inline(always)]
    pub fn for_each_in(&self, planes: &[u32], mut visit: impl FnMut(ColourSum, u32)) {
        let mut left = occupied_bits(planes);
        while left != 0 {
            // Narrow the cells down, one plane at a time, until all have the same state.
            let (mut same, mut state) = (left, 0);
            for (plane, &bits) in planes.iter().enumerate() {
                if same & bits != 0 {
                    same &= bits;
                    state |= 1 << plane;
                }
            }
            visit(self.of(state), same);
            left ^= same;
        }
    }
}
