//! Carries out commands, and says which are enabled or switched on.

use super::clip::PasteMode;
use super::command::{Command, Tool};
use super::dialog::{Dialog, GoToForm, Purpose, RuleForm};
use super::identify::IdentifyTask;
use super::loading::Replacement;
use super::workspace::{BboxAction, Request, Workspace};
use crate::error::{Error, Result};
use crate::life::Point;
use crate::render::{Colouring, Theme};
use crate::run::Player;

/// The item after `now` in `all`, wrapping round at the end.
fn after<T: Copy + PartialEq>(now: T, all: &[T]) -> T {
    all.iter().copied().skip_while(|&each| each != now).nth(1).unwrap_or(all[0])
}

impl Workspace {
    /// Whether a toggle is switched on. `None` for other commands.
    pub fn is_on(&self, command: Command) -> Option<bool> {
        Some(match command {
            Command::Use(tool) => self.tool == tool,
            Command::PasteBy(mode) => self.paste_mode == mode,
            Command::Record => self.recorder.is_some(),
            Command::Follow => self.view.follows,
            Command::Lines => self.settings.grid_lines,
            Command::Trails => self.view.style.has_trails,
            Command::Glow => self.view.style.has_glow,
            Command::Theme(theme) => self.view.style.theme == theme,
            Command::ColourBy(colouring) => self.view.style.colouring == colouring,
            Command::Patterns => self.settings.patterns,
            Command::Graph => self.view.shows_graph,
            _ => return None,
        })
    }

    /// Whether the command is enabled.
    pub fn can(&self, command: Command) -> bool {
        match command {
            Command::Undo => self.document.can_undo(),
            Command::Redo => self.document.can_redo(),
            Command::Cut | Command::Copy | Command::Nudge(..) => self.selection.is_some(),
            Command::Recover => self.recovery.orphan.is_some(),
            Command::AdoptRule => self.pasted_rule().is_some(),
            Command::Turn(_) | Command::AdvanceSelection => {
                self.selection.is_some() || self.floating.is_some()
            }
            Command::StepBack | Command::Reset => self.document.can_go_back(),
            Command::FitGrid => self.document.universe().size().is_some(),
            _ => true,
        }
    }

    /// Runs the command, and shows its error if it fails.
    pub fn perform(&mut self, command: Command) {
        self.message = None;
        if matches!(command, Command::Toggle | Command::Step | Command::BigStep)
            && self.document.has_later_edits()
        {
            self.show_message(
                "This runs without the edits that were made later. Undo goes back to them",
            );
        }
        self.attempt(|workspace| workspace.try_perform(command));
    }

    fn try_perform(&mut self, command: Command) -> Result<()> {
        let (document, view) = (&mut self.document, &mut self.view);
        match command {
            Command::New => self.replace(Replacement::Empty)?,
            Command::Open => self.ask_for_file(Purpose::Open),
            Command::OpenClipboard => self.requests.push(Request::GetClipboard { opens: true }),
            Command::Save | Command::SaveAs => self.save(command == Command::SaveAs)?,
            Command::Recover => self.recover()?,
            Command::DiscardRecovered => self.recovery.discard_orphan(),
            Command::Record if self.recorder.is_some() => self.stop_recording()?,
            Command::Record => self.ask_for_file(Purpose::Record),
            Command::Screenshot => self.ask_for_file(Purpose::Screenshot { has_panels: false }),
            Command::Quit => self.close()?,

            Command::Undo => document.undo()?,
            Command::Redo => document.redo()?,
            Command::Cut | Command::Copy => self.copy(command == Command::Cut)?,
            Command::Paste => self.requests.push(Request::GetClipboard { opens: false }),
            Command::SelectAll => self.bbox_action = Some(BboxAction::Select),
            Command::Cancel if view.is_presenting => self.try_perform(Command::Present)?,
            Command::Cancel if self.pointer.is_dragging() => self.pointer.drag = None,
            Command::Cancel if document.goal().is_some() => document.stop()?,
            Command::Cancel if self.floating.is_some() => self.floating = None,
            Command::Cancel if self.selection.is_some() => self.selection = None,
            Command::Cancel => document.stop()?,
            Command::Clear => document.clear(self.selection)?,
            Command::RandomFill => self.dialog = Some(Dialog::Fill),
            Command::Turn(turn) => match (&mut self.floating, self.selection) {
                (Some(clip), _) => *clip = clip.turned(turn),
                (None, Some(selection)) => self.selection = Some(document.turn(selection, turn)?),
                (None, None) => self.show_message("Select some cells first, or paste some"),
            },
            Command::Nudge(across, down) => {
                self.shift_selection(Point::new(across.into(), down.into()))?
            }
            Command::AdvanceSelection => self.advance_selection()?,
            Command::PasteBy(mode) => self.paste_mode = mode,
            Command::NextPasteMode => {
                let mode = after(self.paste_mode, &PasteMode::ALL);
                self.paste_mode = mode;
                self.show_message(format!("Paste mode {mode:?}: {}", mode.meaning()));
            }
            Command::AdoptRule => self.adopt_rule()?,
            Command::Use(tool) => (self.tool, self.floating) = (tool, None),
            Command::Pen(state) if u16::from(state) >= document.rule().states() => {
                return Err(Error::input(format!("{} has no state {state}", document.rule())));
            }
            Command::Pen(0) => self.tool = Tool::Erase,
            Command::Pen(state) => {
                self.pen = state;
                self.tool = if self.tool == Tool::Line { Tool::Line } else { Tool::Draw };
            }
            Command::Notes => self.dialog = Some(Dialog::Notes),

            Command::Toggle => document.toggle()?,
            Command::Step => document.step(1)?,
            Command::BigStep => document.step(Player::BIG_STEP)?,
            Command::StepBack => document.step_back()?,
            Command::Reset => document.reset()?,
            Command::GoTo => self.dialog = Some(Dialog::GoTo(GoToForm::default())),
            Command::Faster => document.player.set_speed(document.player.speed().faster()),
            Command::Slower => document.player.set_speed(document.player.speed().slower()),
            Command::RuleAndGrid => self.dialog = Some(Dialog::Rule(RuleForm::new(document))),
            Command::Identify => {
                let task = IdentifyTask::open(document, self.selection)?;
                document.stop()?;
                self.dialog = Some(Dialog::Identify(Box::new(task)));
            }

            Command::ZoomIn => self.zoom(2.0),
            Command::ZoomOut => self.zoom(0.5),
            Command::Pan(across, down) => {
                view.follows = false;
                let pixels = 80.0 * self.camera.pixels_per_point;
                self.camera.pan([across, down].map(|way| f64::from(way) * pixels));
            }
            Command::Fit => self.bbox_action = Some(BboxAction::Fit),
            Command::FitGrid => {
                if let Some(grid) = document.universe().grid_rect() {
                    self.camera.fit(grid);
                }
            }
            Command::Follow => view.follows ^= true,
            Command::Lines => self.settings.grid_lines ^= true,
            Command::Trails => view.style.has_trails ^= true,
            Command::Glow => view.style.has_glow ^= true,
            Command::Theme(theme) => view.style.theme = theme,
            Command::LightOrDark => {
                let is_light = view.style.theme == Theme::Light;
                view.style.theme = if is_light { Theme::Dark } else { Theme::Light };
            }
            Command::NextTheme => {
                let theme = after(view.style.theme, &Theme::ALL);
                view.style.theme = theme;
                self.show_message(format!("Theme: {}", theme.name()));
            }
            Command::ColourBy(colouring) => view.style.colouring = colouring,
            Command::NextColouring => {
                let colouring = after(view.style.colouring, &Colouring::ALL);
                view.style.colouring = colouring;
                self.show_message(format!("Colour by: {}", colouring.name()));
            }
            Command::Patterns => self.settings.patterns ^= true,
            Command::Search => (self.settings.patterns, self.wants_to_search) = (true, true),
            Command::Graph => view.shows_graph ^= true,
            Command::FullScreen => self.requests.push(Request::FullScreen),
            Command::Present => {
                view.is_presenting ^= true;
                self.requests.push(Request::Present(view.is_presenting));
            }
            Command::Help => self.dialog = Some(Dialog::Help),
        }
        Ok(())
    }
}
