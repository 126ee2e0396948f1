//! Carries out commands.

use super::clip::{PasteMode, TimeDirection};
use super::command::{Command, Tool};
use super::dialog::{Dialog, FillForm, GoToForm, Purpose};
use super::loading::Replacement;
use super::rule_form::RuleForm;
use super::workspace::{Request, Workspace};
use crate::error::{Error, Result};
use crate::life::Point;
use crate::platform::os;
use crate::render::{Colouring, Theme};
use crate::run::Player;

/// The item after `now` in `all`, wrapping round at the end.
fn after<T: Copy + PartialEq>(now: T, all: &[T]) -> T {
    all.iter().copied().skip_while(|&each| each != now).nth(1).unwrap_or(all[0])
}

impl Workspace {
    /// Runs the command, and shows its error if it fails.
    pub fn perform(&mut self, command: Command) {
        self.message = None;
        if self.postpone(command) {
            return;
        }
        if matches!(command, Command::Toggle | Command::Step | Command::BigStep)
            && self.document.has_later_edits()
        {
            self.show_message(
                "This runs without the edits that were made later. Undo goes back to them",
            );
        }
        self.take_over_from_script(command);
        self.attempt(|workspace| workspace.try_perform(command));
    }

    /// If `command` changes a part of the look that a script has set, makes that part the user's
    /// own, so that the command goes on from what is on the screen.
    fn take_over_from_script(&mut self, command: Command) {
        let Self { script_runner, style, settings, .. } = self;
        match command {
            Command::Lines => {
                settings.grid_lines = script_runner.has_lines.take().unwrap_or(settings.grid_lines)
            }
            Command::Trails => style.has_trails |= script_runner.give_up_trails(),
            Command::Theme(_) | Command::LightOrDark | Command::NextTheme => {
                style.theme = script_runner.give_up_theme().unwrap_or(style.theme)
            }
            _ => {}
        }
    }

    fn try_perform(&mut self, command: Command) -> Result<()> {
        let (document, style) = (&mut self.document, &mut self.style);
        match command {
            // A viewer in a web page has no use for these, and so need not download them.
            Command::New
            | Command::Open
            | Command::ChooseFolder
            | Command::Save
            | Command::SaveAs
            | Command::Recover
            | Command::DiscardRecovered
            | Command::Record
            | Command::Screenshot
            | Command::Quit
            | Command::Cut
            | Command::Copy
            | Command::Clear
            | Command::Turn(_)
            | Command::Nudge(..)
            | Command::AdvanceSelection
            | Command::RewindSelection
            | Command::AdoptRule
            | Command::RuleAndGrid
            | Command::Identify
            | Command::IdentifyAgain
                if !os::HAS_EXTRAS => {}
            Command::New => self.replace(Replacement::Empty)?,
            Command::Open => self.ask_for_file(Purpose::Open),
            Command::OpenClipboard => self.requests.push(Request::GetClipboard { opens: true }),
            Command::ChooseFolder => self.ask_for_file(Purpose::Folder),
            Command::Save | Command::SaveAs => self.save(command == Command::SaveAs)?,
            Command::Recover => self.recover()?,
            Command::DiscardRecovered => self.recovery.discard_orphan(),
            Command::RecoverLater => self.recovery.orphan = None,
            // Every command dismisses the message.
            Command::DismissMessage => {}
            Command::Record if self.is_recording => {
                self.is_recording = false;
                self.requests.push(Request::StopRecording);
            }
            Command::Record => self.ask_for_file(Purpose::Record),
            Command::Screenshot => self.ask_for_file(Purpose::Screenshot { has_panels: false }),
            Command::Quit => self.close()?,

            Command::Undo => document.undo()?,
            Command::Redo => document.redo()?,
            Command::Cut | Command::Copy => self.copy(command == Command::Cut)?,
            Command::Paste => self.requests.push(Request::GetClipboard { opens: false }),
            Command::SelectAll => self.canvas.selection = document.simulation().bbox()?,
            Command::Cancel if self.canvas.is_presenting => self.try_perform(Command::Present)?,
            Command::Cancel if self.canvas.pointer.is_dragging() => self.canvas.pointer.drag = None,
            Command::Cancel if document.goal().is_some() => document.stop()?,
            Command::Cancel if self.canvas.floating.is_some() => self.canvas.floating = None,
            Command::Cancel if self.canvas.selection.is_some() => self.canvas.selection = None,
            Command::Cancel if self.identification.is_some() => self.identification = None,
            Command::Cancel => document.stop()?,
            Command::Clear => document.clear(self.canvas.selection)?,
            Command::RandomFill => {
                let (selection, visible) = (self.canvas.selection, self.canvas.camera.visible());
                let form =
                    FillForm::new(selection, visible, document.universe(), self.fill_density);
                self.dialog = Some(Dialog::Fill(form));
            }
            Command::Turn(turn) => self.turn(turn)?,
            Command::Nudge(across, down) => {
                self.shift_selection(Point::new(across.into(), down.into()))?
            }
            Command::AdvanceSelection => self.move_in_time(TimeDirection::Forward)?,
            Command::RewindSelection => self.move_in_time(TimeDirection::Backward)?,
            Command::PasteBy(mode) => self.paste_mode = mode,
            Command::NextPasteMode => {
                let mode = after(self.paste_mode, &PasteMode::ALL);
                self.paste_mode = mode;
                self.show_message(format!("Paste mode {mode:?}: {}", mode.meaning()));
            }
            Command::AdoptRule => self.adopt_rule()?,
            Command::Pen(state) if u16::from(state) >= document.rule().states() => {
                return Err(Error::input(format!("{} has no state {state}", document.rule())));
            }
            Command::Pen(0) => self.canvas.tool = Tool::Erase,
            Command::Pen(state) => {
                self.canvas.pen = state;
                self.canvas.tool =
                    if self.canvas.tool == Tool::Line { Tool::Line } else { Tool::Draw };
            }
            Command::Notes => {
                let mut notes = document.simulation().start().notes.clone();
                notes.name.get_or_insert_with(|| self.name());
                self.dialog = Some(Dialog::Notes(notes));
            }

            Command::Toggle => document.toggle()?,
            Command::Step => document.step(1)?,
            Command::BigStep => document.step(Player::BIG_STEP)?,
            Command::StepBack => document.step_back()?,
            Command::Reset => document.reset()?,
            Command::GoTo => self.dialog = Some(Dialog::GoTo(GoToForm::default())),
            Command::Faster => document.player.set_speed(document.player.speed().faster()),
            Command::Slower => document.player.set_speed(document.player.speed().slower()),
            Command::RuleAndGrid => {
                self.dialog = Some(Dialog::Rule(RuleForm::new(document).preview(document)))
            }
            Command::Identify => self.identify(self.canvas.selection)?,
            Command::IdentifyAgain => {
                self.identify(self.identification.as_ref().and_then(|last| last.selection))?
            }
            Command::CloseIdentify => self.identification = None,
            Command::CopyApgcode => self.copy_apgcode()?,

            Command::ZoomIn
            | Command::ZoomOut
            | Command::Pan(..)
            | Command::Follow
            | Command::Use(_) => self.canvas.perform(command),
            Command::Fit => self.request_fit(),
            Command::FitGrid => {
                if let Some(grid) = document.universe().grid_rect() {
                    self.canvas.camera.fit(grid);
                }
            }
            Command::Lines => self.settings.grid_lines ^= true,
            Command::Trails => style.has_trails ^= true,
            Command::Glow => style.has_glow ^= true,
            Command::Theme(theme) => style.theme = theme,
            Command::LightOrDark => {
                let is_light = style.theme == Theme::Light;
                style.theme = if is_light { Theme::Dark } else { Theme::Light };
            }
            Command::NextTheme => {
                let theme = after(style.theme, &Theme::ALL);
                style.theme = theme;
                self.show_message(format!("Theme: {}", theme.name()));
            }
            Command::ColourBy(colouring) => style.colouring = colouring,
            Command::NextColouring => {
                let colouring = after(style.colouring, &Colouring::ALL);
                style.colouring = colouring;
                self.show_message(format!("Colour by: {}", colouring.name()));
            }
            Command::Patterns => self.settings.patterns ^= true,
            Command::Search => {
                self.settings.patterns = true;
                self.requests.push(Request::FocusSearch);
            }
            Command::Probabilities => self.shows_probabilities ^= true,
            Command::Graph => self.shows_graph ^= true,
            Command::FullScreen => self.requests.push(Request::FullScreen),
            Command::Present => {
                self.canvas.is_presenting ^= true;
                self.requests.push(Request::Present(self.canvas.is_presenting));
            }
            Command::Help => self.dialog = Some(Dialog::Help),
        }
        Ok(())
    }
}
