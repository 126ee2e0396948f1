//! A snapshot of everything that a front end's controls show.

use std::sync::Arc;

use super::canvas::Canvas;
use super::clip::PasteMode;
use super::command::Command;
use super::document::Document;
use super::forecast::Forecast;
use super::identify::IdentifyStatus;
use super::probabilities::{Probability, ProbabilityStatus};
use super::refresh::RefreshProgress;
use super::script::ScriptStatus;
use super::settings::WindowSettings;
use super::workspace::{Message, Stats, Workspace};
use crate::engine::{Adapter, EngineKind};
use crate::generation::Generation;
use crate::life::{Rule, Sample, Universe};
use crate::numbers::metric;
use crate::render::Style;
use crate::run::Speed;

#[derive(Clone)]
pub(crate) struct Status {
    /// The number of inputs whose effect this includes, apart from `ReadyForFrame`.
    pub inputs_handled: u64,
    pub refresh_progress: RefreshProgress,
    /// The window's title, once the pattern has been counted.
    pub title: Option<String>,
    pub rule: Rule,
    pub universe: Universe,
    pub synchrony: ProbabilityStatus,
    pub noise: ProbabilityStatus,
    pub shows_probabilities: bool,
    pub has_comments: bool,
    /// The generation on the screen, and its counts.
    pub shown: Stats,
    pub has_been_counted: bool,
    /// The populations for the graph. It is empty unless the graph is switched on.
    pub samples: Vec<Sample>,
    pub run: RunStatus,

    pub canvas: Canvas,
    /// The style and the settings include any changes by the pattern's script.
    pub style: Style,
    pub script: ScriptStatus,
    pub shows_graph: bool,
    pub settings: WindowSettings,
    pub paste_mode: PasteMode,
    /// The floating pattern's rule, if it differs from the grid's.
    pub pasted_rule: Option<Rule>,
    /// What would come of placing the floating pattern where the pointer last rested.
    pub forecast: Option<Arc<Forecast>>,
    /// `Some` while the identify panel is open.
    pub identification: Option<IdentifyStatus>,
    pub message: Option<Message>,
    /// Describes the edits that another window left behind, if there are any to recover.
    pub recoverable: Option<String>,
    is_recording: bool,
    can_undo: bool,
    can_redo: bool,
    can_go_back: bool,
}

#[derive(Clone)]
pub(crate) struct RunStatus {
    /// Whether the pattern is playing, or on its way to a generation.
    pub is_moving: bool,
    /// The generation that a replay of the history is heading for, if one is in progress.
    pub seeks: Option<Generation>,
    pub speed: Speed,
    /// Such as "paused", "30 gen/s" or "going to 1,103, at 640…".
    pub text: String,
    pub engine: EngineKind,
    pub adapter: Option<Adapter>,
}

impl RunStatus {
    fn of(document: &Document) -> Self {
        let simulation = &document.player.run.simulation;
        Self {
            is_moving: document.player.is_playing() || document.goal().is_some(),
            seeks: document.goal().filter(|_| document.is_seeking()),
            speed: document.player.speed(),
            text: describe_run(document),
            engine: simulation.engine(),
            adapter: simulation.adapter().cloned(),
        }
    }
}

fn describe_run(document: &Document) -> String {
    let player = &document.player;
    let (rate, updates) = (metric(player.rate()), metric(player.update_rate()));
    // Cell updates mean little for HashLife, which skips most of them, or for a small pattern.
    let skips_cells = player.run.simulation.capabilities().takes_long_steps;
    let state = match (player.reason(), document.goal()) {
        _ if player.is_searching() && player.idle_for().is_some() => {
            return "finding where the cycle began…".into();
        }
        (_, Some(goal)) => {
            return format!("going to {}, at {}…", goal.brief(), player.generation().brief());
        }
        (Some(reason), _) => return reason,
        _ if !player.is_playing() => return "paused".into(),
        _ if player.rate() == 0.0 => "running".into(),
        _ if skips_cells || player.update_rate() < 1e7 => format!("{rate} gen/s"),
        _ => format!("{rate} gen/s, {updates} cell updates/s"),
    };
    match player.awaited() {
        Some(until) => format!("until {}: {state}", until.name()),
        None => state,
    }
}

impl Status {
    pub(super) fn of(
        workspace: &Workspace,
        inputs_handled: u64,
        refresh_progress: RefreshProgress,
    ) -> Self {
        let Workspace { document, shows_graph, has_been_counted, .. } = workspace;
        let recoverable = workspace.recovery.orphan.as_ref().map(|orphan| {
            let (name, generation) = (&orphan.name, orphan.generation);
            format!("A window ended with unsaved edits to {name:.40}, at generation {generation}.")
        });
        let mut settings = workspace.settings.clone();
        settings.grid_lines = workspace.script_runner.has_lines.unwrap_or(settings.grid_lines);
        Self {
            inputs_handled,
            refresh_progress,
            title: (*has_been_counted && refresh_progress.has_map).then(|| workspace.title()),
            rule: document.rule(),
            universe: document.universe(),
            synchrony: workspace.probability_status(Probability::Synchrony),
            noise: workspace.probability_status(Probability::Noise),
            shows_probabilities: workspace.shows_probabilities,
            has_comments: !document.player.run.simulation.start().notes.comments.is_empty(),
            shown: workspace.shown.clone(),
            has_been_counted: *has_been_counted,
            samples: if *shows_graph { document.samples().to_vec() } else { Vec::new() },
            run: RunStatus::of(document),
            canvas: workspace.canvas.clone(),
            style: workspace.shown_style(),
            script: workspace.script_runner.status(&workspace.shown.generation),
            shows_graph: *shows_graph,
            settings,
            paste_mode: workspace.paste_mode,
            pasted_rule: workspace.pasted_rule(),
            forecast: workspace.forecaster.forecast(),
            identification: workspace.identification.as_ref().map(|own| own.status.clone()),
            message: workspace.message.clone(),
            recoverable,
            is_recording: workspace.is_recording,
            can_undo: document.can_undo(),
            can_redo: document.can_redo(),
            can_go_back: document.can_go_back(),
        }
    }

    /// The forecast, unless the floating pattern has moved since it was made.
    pub fn current_forecast(&self) -> Option<&Forecast> {
        let (_, place) = self.canvas.held()?;
        self.forecast.as_deref().filter(|forecast| forecast.place == place)
    }

    /// Whether `command` is a toggle that is switched on.
    pub fn is_on(&self, command: Command) -> bool {
        match command {
            Command::Use(tool) => self.canvas.tool == tool,
            Command::PasteBy(mode) => self.paste_mode == mode,
            Command::Record => self.is_recording,
            Command::Follow => self.canvas.follows,
            Command::Lines => self.settings.grid_lines,
            Command::Trails => self.style.has_trails,
            Command::Glow => self.style.has_glow,
            Command::Theme(theme) => self.style.theme == theme,
            Command::ColourBy(colouring) => self.style.colouring == colouring,
            Command::Patterns => self.settings.patterns,
            Command::Probabilities => self.shows_probabilities,
            Command::Graph => self.shows_graph,
            _ => false,
        }
    }

    /// Whether the command is enabled.
    pub fn can(&self, command: Command) -> bool {
        let Canvas { selection, floating, .. } = &self.canvas;
        match command {
            Command::Undo => self.can_undo,
            Command::Redo => self.can_redo,
            Command::Cut | Command::Copy | Command::Nudge(..) => selection.is_some(),
            Command::Recover => self.recoverable.is_some(),
            Command::AdoptRule => self.pasted_rule.is_some(),
            Command::Turn(_) | Command::AdvanceSelection | Command::RewindSelection => {
                selection.is_some() || floating.is_some()
            }
            Command::CopyApgcode => {
                self.identification.as_ref().is_some_and(|own| own.apgcode_to_copy().is_some())
            }
            Command::StepBack | Command::Reset => self.can_go_back,
            Command::FitGrid => self.universe.size().is_some(),
            _ => true,
        }
    }
}
