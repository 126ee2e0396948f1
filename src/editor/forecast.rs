//! Works out in the background what would happen if the floating pattern were placed where it is.

use std::sync::Arc;
use std::time::Duration;

use super::canvas::Canvas;
use super::clip::PasteMode;
use super::document::{Document, Stamp};
use super::held_clip::HeldClip;
use crate::analysis::{IdentifyOptions, Identity, Kind, identify_with_ash};
use crate::engine::{EngineKind, Options};
use crate::error::Result;
use crate::life::{Cells, Rect};
use crate::numbers::{count_with_noun, grouped};
use crate::objects::in_words;
use crate::platform::clock::Instant;
use crate::platform::task::BackgroundTask;
use crate::simulation::{InitialCells, ResolvedStart, check_states};

/// There is no forecast for a larger population than this, because it would come too late to be of
/// use.
const MAX_CELLS: u64 = 20_000;
/// There is also no forecast if the grid's occupied area is larger than this, because even counting
/// its cells would be slow.
const MAX_AREA: u64 = 1 << 28;
/// How far a forecast looks ahead.
const GENERATIONS: u64 = 10_000;
/// A forecast begins once the pointer has been on one cell for this long.
const DELAY: Duration = Duration::from_millis(40);
/// A forecast names the objects if there are at most this many kinds. Otherwise it only counts
/// them.
const MAX_NAMED_KINDS: usize = 4;

pub(crate) struct Forecast {
    /// The rectangle in which the pattern was taken to be placed.
    pub place: Rect,
    /// One sentence, with no full stop.
    pub text: String,
    /// The cells at the moment when it has all settled. Empty if nothing would collide.
    pub result: Cells,
}

/// Everything that a forecast depends on.
struct ForecastKey {
    held: Arc<HeldClip>,
    place: Rect,
    mode: PasteMode,
    stamp: Stamp,
}

impl PartialEq for ForecastKey {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.held, &other.held)
            && (self.place, self.mode, &self.stamp) == (other.place, other.mode, &other.stamp)
    }
}

#[derive(Default)]
enum Progress {
    #[default]
    Unavailable,
    WaitingUntil(Instant),
    Running(BackgroundTask<Forecast>),
    Done(Arc<Forecast>),
}

#[derive(Default)]
pub(super) struct Forecaster {
    key: Option<ForecastKey>,
    progress: Progress,
}

impl Forecaster {
    pub fn is_busy(&self) -> bool {
        matches!(self.progress, Progress::WaitingUntil(_) | Progress::Running(_))
    }

    pub fn forecast(&self) -> Option<Arc<Forecast>> {
        if let Progress::Done(forecast) = &self.progress { Some(forecast.clone()) } else { None }
    }

    /// Starts, abandons or collects the forecast. Returns whether the one to show has changed.
    pub fn update(&mut self, canvas: &Canvas, mode: PasteMode, document: &mut Document) -> bool {
        let key = ForecastKey::of(canvas, mode, document);
        if key != self.key {
            let had_forecast = self.forecast().is_some();
            let progress = match key {
                Some(_) => Progress::WaitingUntil(Instant::now() + DELAY),
                None => Progress::Unavailable,
            };
            *self = Self { key, progress };
            return had_forecast;
        }
        // A forecast is only a help, so one that fails is simply not shown.
        match (&mut self.progress, key) {
            (Progress::WaitingUntil(time), Some(key)) if *time <= Instant::now() => {
                let task = key.start(document).ok().flatten();
                self.progress = task.map_or(Progress::Unavailable, Progress::Running);
                false
            }
            (Progress::Running(task), _) => {
                let Some(result) = task.take() else { return false };
                self.progress =
                    result.map_or(Progress::Unavailable, |done| Progress::Done(done.into()));
                true
            }
            _ => false,
        }
    }
}

impl ForecastKey {
    /// `None` unless a pattern is floating over a paused grid.
    fn of(canvas: &Canvas, mode: PasteMode, document: &Document) -> Option<Self> {
        let held = canvas.floating.clone().filter(|_| document.idle_for().is_none())?;
        let place = held.place_at(canvas.hovered_cell()?);
        Some(Self { held, place, mode, stamp: document.stamp() })
    }

    /// Starts to work out the forecast, unless the pattern is of a kind that gets no forecast.
    fn start(self, document: &mut Document) -> Result<Option<BackgroundTask<Forecast>>> {
        let Self { held, place, mode, .. } = self;
        // Placing a History or Super pattern gives the grid that rule, if it only adds marks.
        let marked = held.clip.rule.filter(|marked| marked.adds_marks_to(document.rule()));
        let (rule, universe) = (marked.unwrap_or(document.rule()), document.universe());
        let simulation = document.simulation();
        // Under B0 the rule depends on the generation, which a forecast counts from 0. Under
        // synchrony or noise, nothing settles for good.
        if rule.has_b0()
            || rule.is_random()
            || !universe.rect().covers(place)
            || simulation.slabs(Rect::EVERYWHERE, MAX_AREA).len() > 1
            || simulation.exact_population()?.0 + held.clip.cells.population() > MAX_CELLS.into()
        {
            return Ok(None);
        }
        let unmarked = held.clip.without_marks_for(rule);
        let added = unmarked.as_ref().unwrap_or(&held.clip).cells.moved(place.checked()?.corner());
        check_states(added.highest_state(), &rule)?;
        let before = simulation.cells()?;
        let under = before.cropped(place);
        let after = before.without(&under).overlaid(&mode.combine(&under, &added, rule));
        let start = ResolvedStart {
            universe,
            ..ResolvedStart::on_the_plane(InitialCells::list(after), rule)
        };
        let engine =
            Options { threads: Some(std::num::NonZeroUsize::MIN), ..EngineKind::Cpu.into() };
        let task = BackgroundTask::start(move |canceller| {
            let options = IdentifyOptions { engine, limit: Some(GENERATIONS), canceller };
            let (identity, ash) = identify_with_ash(start, &options)?;
            let settled_at = identity.lifespan.filter(|&lifespan| lifespan > 0);
            let result = ash.zip(settled_at).map(|(ash, generation)| ash.cells_at(generation));
            Ok(Forecast { place, text: describe(&identity), result: result.unwrap_or_default() })
        });
        task.map(Some)
    }
}

fn describe(identity: &Identity) -> String {
    let wait = count_with_noun(identity.lifespan.unwrap_or(0), "generation");
    match identity.kind {
        Kind::StillLife | Kind::Oscillator | Kind::Spaceship => "Nothing will collide".into(),
        Kind::Settles if identity.lifespan == Some(0) => "Nothing will collide".into(),
        Kind::Extinct => format!("Everything will vanish, in {wait}"),
        Kind::Growth => "The pattern will grow for ever".into(),
        Kind::Unknown => {
            format!("It will not have settled in {} generations", grouped(GENERATIONS))
        }
        Kind::Settles => match &identity.objects {
            None => format!("It will settle in {wait}"),
            Some(objects) if objects.len() > MAX_NAMED_KINDS => {
                format!("{}, in {wait}", count_with_noun(objects.values().sum(), "object"))
            }
            Some(objects) => {
                format!(
                    "{}, in {wait}",
                    in_words(objects, identity.rule.without_marks()).join(", ")
                )
            }
        },
    }
}
