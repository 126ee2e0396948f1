//! Tells which of a picture's colours are live cells. Transparent pixels never are.
//!
//! | The picture has | Live is |
//! |---|---|
//! | Two colours | The rarer, whatever its brightness |
//! | A transparent background | All that is drawn on it |
//! | A white background | Every other colour, as in Golly |
//! | Another background | Every colour that differs from it by more than faint grid lines do |
//! | Many shades of its background, as a scan has | The rarer side of a threshold of brightness |
//!
//! The background is the commonest colour.

use std::cmp::Reverse;
use std::hash::{Hash, Hasher};

use rustc_hash::FxHashMap;

use crate::format::reader::LivePixels;

/// Once this many colours have been counted, as in a photograph, new ones are rounded first.
const MAX_COLOURS: usize = 1 << 16;
/// A picture with this many colours close to its background is taken to be a scan.
const SHADES_OF_A_SCAN: usize = 8;
/// A colour is close to the background if it is this many times nearer to it than the furthest is.
const FAINTNESS: u32 = 8;

/// Red, green and blue, with 16 bits each.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Colour([u16; 3]);

/// Every pixel is hashed, and one word is much quicker to hash than an array.
impl Hash for Colour {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        hasher.write_u64(self.0.iter().fold(0, |high, &channel| high << 16 | u64::from(channel)));
    }
}

impl Colour {
    const WHITE: Self = Self([u16::MAX; 3]);
    const HALF_BRIGHTNESS: u32 = 1 << 15;

    /// Decodes a grey or RGB pixel, with or without alpha. Returns `None` if it is mostly
    /// transparent.
    #[inline(always)]
    pub fn of_pixel(pixel: &[u8], channel_bytes: usize) -> Option<Self> {
        // Repeating a channel's only byte scales it to 16 bits.
        let channel = |index: usize| {
            let start = index * channel_bytes;
            u16::from_be_bytes([pixel[start], pixel[start + channel_bytes - 1]])
        };
        let (colour, alpha) = match pixel.len() >> channel_bytes.ilog2() {
            1 => ([channel(0); 3], u16::MAX),
            2 => ([channel(0); 3], channel(1)),
            3 => ([channel(0), channel(1), channel(2)], u16::MAX),
            _ => ([channel(0), channel(1), channel(2)], channel(3)),
        };
        (alpha > u16::MAX / 2).then_some(Self(colour))
    }

    fn brightness(self) -> u32 {
        let [red, green, blue] = self.0.map(u32::from);
        (3 * red + 6 * green + blue) / 10
    }

    /// The largest difference in any channel.
    fn distance(self, other: Self) -> u32 {
        let difference = |channel: usize| self.0[channel].abs_diff(other.0[channel]);
        difference(0).max(difference(1)).max(difference(2)).into()
    }

    /// The colour reduced to five bits a channel, and scaled back to the full range.
    fn rounded(self) -> Self {
        Self(self.0.map(|channel| (channel >> 11) * 2114))
    }
}

/// The test that decides whether an opaque pixel is a live cell.
pub(super) enum LiveColours {
    None,
    All,
    Only(Colour),
    FartherThan { distance: u32, background: Colour },
    DarkerThan(u32),
    AtLeastAsBrightAs(u32),
}

impl LiveColours {
    #[inline]
    pub fn contains(&self, colour: Colour) -> bool {
        match *self {
            Self::None => false,
            Self::All => true,
            Self::Only(live) => colour == live,
            Self::FartherThan { distance, background } => colour.distance(background) > distance,
            Self::DarkerThan(threshold) => colour.brightness() < threshold,
            Self::AtLeastAsBrightAs(threshold) => colour.brightness() >= threshold,
        }
    }

    fn on_side(side: LivePixels, threshold: u32) -> Self {
        match side {
            LivePixels::Dark => Self::DarkerThan(threshold),
            LivePixels::Bright => Self::AtLeastAsBrightAs(threshold),
        }
    }
}

/// How many pixels have each colour.
#[derive(Default)]
pub(super) struct ColourCounts {
    opaque: FxHashMap<Colour, u64>,
    transparent: u64,
}

impl ColourCounts {
    /// Counts one pixel, which is `None` if it is transparent.
    #[inline]
    pub fn add(&mut self, pixel: Option<Colour>) {
        let Some(colour) = pixel else {
            self.transparent += 1;
            return;
        };
        let is_rounded = self.opaque.len() >= MAX_COLOURS && !self.opaque.contains_key(&colour);
        *self.opaque.entry(if is_rounded { colour.rounded() } else { colour }).or_default() += 1;
    }

    /// Decides which colours are live. `ink` is the user's choice of dark or bright, if they gave
    /// one.
    pub fn live_colours(&self, ink: Option<LivePixels>) -> LiveColours {
        // Sort by frequency, with the brighter colour first in a tie.
        let mut colours: Vec<Colour> = self.opaque.keys().copied().collect();
        colours.sort_by_key(|colour| Reverse((self.opaque[colour], colour.brightness(), *colour)));
        let Some(&background) = colours.first() else { return LiveColours::None };
        if let Some(ink) = ink {
            return match colours[..] {
                [a, b] if a.brightness() == b.brightness() => LiveColours::Only(b),
                _ => LiveColours::on_side(ink, self.threshold()),
            };
        }
        let is_on_white = background == Colour::WHITE && colours.len() > 1;
        if self.transparent > 0 && colours.len() == 1
            || self.transparent > self.opaque[&background] && !is_on_white
        {
            return LiveColours::All;
        }
        match colours[..] {
            [_] => return LiveColours::None,
            [_, rarer] => return LiveColours::Only(rarer),
            _ => {}
        }

        let distances = colours[1..].iter().map(|colour| colour.distance(background));
        let faint = distances.clone().fold(0, u32::max) / FAINTNESS;
        if distances.filter(|&distance| distance <= faint).count() >= SHADES_OF_A_SCAN {
            let threshold = self.threshold();
            let dark = self.count(|colour| colour.brightness() < threshold);
            let is_dark_rarer = 2 * dark <= self.count(|_| true);
            let side = if is_dark_rarer { LivePixels::Dark } else { LivePixels::Bright };
            return LiveColours::on_side(side, threshold);
        }
        LiveColours::FartherThan { distance: if is_on_white { 0 } else { faint }, background }
    }

    fn count(&self, is_wanted: impl Fn(Colour) -> bool) -> u64 {
        self.opaque.iter().filter(|&(&colour, _)| is_wanted(colour)).map(|(_, count)| count).sum()
    }

    /// The brightness that separates dark from bright. It is half of full brightness, unless the
    /// picture's colours all lie on one side of that, in which case it is the middle of their
    /// range.
    fn threshold(&self) -> u32 {
        let brightnesses = self.opaque.keys().map(|colour| colour.brightness());
        let darkest = brightnesses.clone().min().unwrap_or(0);
        let brightest = brightnesses.max().unwrap_or(0);
        if darkest == brightest || (darkest + 1..=brightest).contains(&Colour::HALF_BRIGHTNESS) {
            Colour::HALF_BRIGHTNESS
        } else {
            (darkest + brightest).div_ceil(2)
        }
    }

    /// Says which pixels were taken as live, for the warning that this was a guess.
    pub fn describe(&self, live: &LiveColours) -> String {
        let mean_brightness = |is_live: bool| {
            let those = self.opaque.iter().filter(|&(&colour, _)| live.contains(colour) == is_live);
            let sum: u64 =
                those.map(|(colour, count)| u64::from(colour.brightness()) * count).sum();
            sum.checked_div(self.count(|colour| live.contains(colour) == is_live))
        };
        let pixels = match (mean_brightness(true), mean_brightness(false)) {
            (None, _) => return "it is all one colour, which was taken as dead".into(),
            (_, None) => "opaque",
            (live, dead) if live < dead => "dark",
            _ => "bright",
        };
        format!("its {pixels} pixels were taken as live")
    }
}
