//! Reads a [`Script`] from a pattern's comments.
//!
//! A later command overrides an earlier one. Words that are not known are skipped, which also
//! skips the decorations that lifewarp does not have, and their arguments.

use super::commands::{Label, LabelLook, Script, Waypoint};
use crate::format::viewer_script::{Word, words};
use crate::render::Theme;
use crate::render::palette::{Rgb, is_light};

/// LifeViewer's themes in the order of their numbers, each with the nearest of ours.
const THEMES: [(&str, Theme); 20] = [
    ("Mono", Theme::Dark),
    ("Blues", Theme::Ice),
    ("Fire", Theme::Ember),
    ("Poison", Theme::Dark),
    ("Yellow", Theme::Dusk),
    ("Gray", Theme::Ice),
    ("Inverse", Theme::Light),
    ("Day", Theme::Light),
    ("Occupied", Theme::Ice),
    ("Red", Theme::Ember),
    ("LifeHistory", Theme::Dark),
    ("Generations", Theme::Ember),
    ("Golly", Theme::Dark),
    ("MCell", Theme::Dusk),
    ("Catagolue", Theme::Light),
    ("Caterer", Theme::Dark),
    ("Life32", Theme::Light),
    ("Margolus", Theme::Neon),
    ("PCA", Theme::Neon),
    ("Book", Theme::Light),
];

/// Returns `None` if the comments hold no commands.
pub(crate) fn parse(comments: &[String]) -> Option<Script> {
    let words = words(comments);
    let mut parser = Parser {
        words: &words,
        script: Script::default(),
        waypoint: Waypoint::default(),
        point_of_interest: None,
        label_look: LabelLook::default(),
        dead_colour: None,
    };
    while let Some((word, rest)) = parser.words.split_first() {
        parser.words = rest;
        match word {
            Word::Quoted(text) => parser.waypoint().caption = Some(text.clone()),
            Word::Plain(command) => {
                let is_known = |known: &String| known == command;
                if parser.obey(command).is_none() && !parser.script.misread.iter().any(is_known) {
                    parser.script.misread.push(command.to_string());
                }
            }
        }
    }
    (!words.is_empty()).then(|| parser.finish())
}

struct Parser<'a> {
    /// The words that are left.
    words: &'a [Word<'a>],
    script: Script,
    /// The waypoint that is being read. It joins the script when the next one begins.
    waypoint: Waypoint,
    /// Receives the commands after `POI`, and is then discarded. They describe a point of interest,
    /// which LifeViewer shows only on request.
    point_of_interest: Option<Waypoint>,
    label_look: LabelLook,
    /// The colour of cells that have died.
    dead_colour: Option<Rgb>,
}

impl Parser<'_> {
    /// Reads the arguments of `command`. Returns `None` if they make no sense.
    fn obey(&mut self, command: &str) -> Option<()> {
        match command {
            "ZOOM" | "Z" | "X" | "Y" if self.takes("INITIAL") => {}
            "ZOOM" | "Z" => self.aim().zoom = Some(self.zoom()?),
            "X" => self.aim().centre.get_or_insert_default()[0] = self.number()?,
            "Y" => self.aim().centre.get_or_insert_default()[1] = self.number()?,
            "AUTOFIT" => self.waypoint().fits_all = !self.takes("OFF"),
            "GPS" => self.waypoint().steps_a_second = Some(self.positive()?),
            "STEP" => self.waypoint().generations_a_step = Some(self.whole()?.max(1)),
            "T" => {
                let is_relative = self.peek()?.starts_with('+');
                let (number, before) = (self.whole()?, self.waypoint.generation);
                let generation = if is_relative { before.saturating_add(number) } else { number };
                self.begin_waypoint(Some(generation).filter(|&it| it >= before)?, 0.0);
            }
            "PAUSE" => {
                let seconds = self.number().filter(|&seconds| seconds >= 0.0)?;
                self.begin_waypoint(self.waypoint.generation, seconds);
            }
            "LINEAR" | "BEZIER" => {
                self.take(|what| ["ALL", "X", "Y", "ZOOM", "Z"].contains(&what).then_some(()))?;
                self.waypoint().is_linear = command == "LINEAR";
            }
            // The text is the title of LifeViewer's pop-up window. Skip it, or it would become a
            // caption.
            "TITLE" => _ = self.quoted(),
            "POI" => self.point_of_interest = Some(Waypoint::default()),
            "AUTOSTART" => self.script.starts_playing = !self.takes("OFF"),
            "STOP" => self.script.stop_at = self.generation_or_off()?,
            "LOOP" => self.script.loop_at = self.generation_or_off()?,
            "TRACK" => self.script.track = Some([self.number()?, self.number()?]),
            "TRACKLOOP" => {
                let (period, track) = (self.generation_or_off()?, [self.number()?, self.number()?]);
                (self.script.loop_at, self.script.track) = (period, Some(track));
            }
            "GRID" => self.script.has_lines = Some(!self.takes("OFF")),
            "GRIDMAJOR" => self.script.colours.bold_every = Some(self.whole()?.try_into().ok()?),
            "THEME" if self.takes("CUSTOM") => {}
            "THEME" => self.script.theme = Some(self.take(theme)?),
            "COLOR" | "COLOUR" => self.colour_command()?,
            "WIDTH" => self.script.size[0] = Some(self.positive()? as u32),
            "HEIGHT" => self.script.size[1] = Some(self.positive()? as u32),
            "LABEL" => self.label()?,
            "LABELSIZE" => self.label_look.size = self.positive()?.min(128.0),
            "LABELALPHA" => self.label_look.opacity = self.number()?.clamp(0.0, 1.0),
            "LABELT" if self.takes("ALL") => self.label_look.generations = [0, u64::MAX],
            "LABELT" => self.label_look.generations = [self.whole()?, self.whole()?],
            "LABELTRACK" if self.takes("FIXED") => self.label_look.track = [0.0; 2],
            "LABELTRACK" => self.label_look.track = [self.number()?, self.number()?],
            _ => {}
        }
        Some(())
    }

    fn waypoint(&mut self) -> &mut Waypoint {
        self.point_of_interest.as_mut().unwrap_or(&mut self.waypoint)
    }

    /// The current waypoint, for a command that positions the camera. Such a command turns off an
    /// `AUTOFIT` that was inherited from the waypoint before.
    fn aim(&mut self) -> &mut Waypoint {
        let was_fitted = self.script.waypoints.last().is_some_and(|before| before.fits_all);
        let waypoint = self.waypoint();
        waypoint.fits_all &= !was_fitted;
        waypoint
    }

    fn begin_waypoint(&mut self, generation: u64, pause: f64) {
        self.point_of_interest = None;
        // A `T 0` at the start only goes on with the opening view.
        if self.script.waypoints.is_empty() && generation == 0 && pause == 0.0 {
            return;
        }
        let next = Waypoint { generation, pause, caption: None, ..self.waypoint };
        self.script.waypoints.push(std::mem::replace(&mut self.waypoint, next));
    }

    fn colour_command(&mut self) -> Option<()> {
        let what = self.take(|what| Some(what.to_owned()))?;
        let colour = self.colour()?;
        let states = &mut self.script.colours.states;
        match what.as_str() {
            "BACKGROUND" => states[0] = Some(colour),
            "ALIVE" => states[1] = Some(colour),
            "DEAD" => self.dead_colour = Some(colour),
            "GRID" => self.script.colours.lines = Some(colour),
            "LABEL" => self.label_look.colour = Some(colour),
            _ => {
                if let Some(state) = what.parse().ok().and_then(|it: usize| states.get_mut(it)) {
                    *state = Some(colour);
                }
            }
        }
        Some(())
    }

    /// Three numbers, a name such as `Gold`, or `#ffd700`.
    fn colour(&mut self) -> Option<Rgb> {
        if self.peek()?.starts_with(|first: char| first.is_ascii_digit()) {
            let mut channel = || self.take(|word| word.parse().ok());
            return Some([channel()?, channel()?, channel()?]);
        }
        self.take(|word| match word.strip_prefix('#') {
            Some(digits) => {
                let number = u32::from_str_radix(digits, 16).ok().filter(|_| digits.len() == 6)?;
                let [_, red, green, blue] = number.to_be_bytes();
                Some([red, green, blue])
            }
            None => csscolorparser::NAMED_COLORS.get(word.into()).copied(),
        })
    }

    fn label(&mut self) -> Option<()> {
        let (cell, zoom) = ([self.number()?, self.number()?], self.zoom()?);
        // Some labels also give a range of zooms, or are `FIXED`.
        while self.number().is_some() || self.takes("FIXED") {}
        let text = self.quoted()?;
        self.script.labels.push(Label { text, cell, zoom, look: self.label_look });
        Some(())
    }

    fn quoted(&mut self) -> Option<String> {
        let (Word::Quoted(text), rest) = self.words.split_first()? else { return None };
        self.words = rest;
        Some(text.clone())
    }

    fn peek(&self) -> Option<&str> {
        match self.words.first()? {
            Word::Plain(word) => Some(word),
            Word::Quoted(_) => None,
        }
    }

    /// Moves past the next word, but only if `read` accepts it.
    fn take<T>(&mut self, read: impl FnOnce(&str) -> Option<T>) -> Option<T> {
        let value = read(self.peek()?)?;
        self.words = &self.words[1..];
        Some(value)
    }

    fn takes(&mut self, wanted: &str) -> bool {
        self.take(|word| (word == wanted).then_some(())).is_some()
    }

    /// A decimal number, or a fraction such as `-1/4`.
    fn number(&mut self) -> Option<f64> {
        self.take(|word| {
            let (above, below) = word.split_once('/').unwrap_or((word, "1"));
            let number = above.parse::<f64>().ok()? / below.parse::<f64>().ok()?;
            (number.abs() < 1e18).then_some(number)
        })
    }

    fn positive(&mut self) -> Option<f64> {
        self.number().filter(|&number| number > 0.0)
    }

    fn whole(&mut self) -> Option<u64> {
        self.number().filter(|&number| number >= 0.0).map(|number| number as u64)
    }

    /// Reads a zoom, and returns it in points per cell. A negative number in a script means cells
    /// per point, so `-4` gives 0.25.
    fn zoom(&mut self) -> Option<f64> {
        let number = self.number().filter(|&number| number != 0.0)?;
        Some(if number < 0.0 { -number.recip() } else { number })
    }

    fn generation_or_off(&mut self) -> Option<Option<u64>> {
        if self.takes("OFF") {
            return Some(None);
        }
        self.whole().map(|generation| Some(generation).filter(|&generation| generation > 0))
    }

    fn finish(self) -> Script {
        let Self { mut script, waypoint, dead_colour, .. } = self;
        script.waypoints.push(waypoint);
        // Cells that have died leave a trail, unless they look like the background.
        let background = &mut script.colours.states[0];
        *background = background.or(dead_colour);
        script.colours.trail = dead_colour.filter(|_| dead_colour != *background);
        // The colours that a script leaves out must suit its background.
        if let Some(dead) = *background
            && script.theme.is_none()
        {
            script.theme = Some(if is_light(dead) { Theme::Light } else { Theme::Dark });
        }
        script
    }
}

/// One of LifeViewer's themes by its number or its name, or one of ours.
fn theme(word: &str) -> Option<Theme> {
    let known = match word.parse::<usize>() {
        Ok(number) => THEMES.get(number),
        Err(_) => THEMES.iter().find(|(name, _)| name.eq_ignore_ascii_case(word)),
    };
    known.map(|&(_, theme)| theme).or(word.parse().ok())
}
