//! Carries out a page's input, and collects the notices that the page gets back.

use serde_json::json;

use super::PageEditor;
use super::requests::{Look, PageInput, RuleFields};
use crate::editor::{
    Answer, Command, Dialog, FillForm, GoToForm, Input, Layout, Request, RuleForm, RulePreview,
};
use crate::error::{Error, Result};
use crate::life::{Point, Rect};
use crate::platform::os;
use crate::render::Pixel;
use crate::run::Speed;
use crate::web::start::origin_of;

/// An input that changes nothing itself. It makes the editor send a new status and frame after its
/// camera has been moved directly.
const CAMERA_HAS_MOVED: Input = Input::Glide(0.0);

fn whole_number<T: std::str::FromStr>(text: &str) -> Result<T> {
    text.parse().map_err(|_| Error::input(format!("{text:.30} is out of range")))
}

impl PageEditor {
    /// Carries out `input`. An error is shown as a message, as in `Editor::handle`.
    pub(super) fn handle(&mut self, input: PageInput) {
        if let Err(error) = self.try_handle(input) {
            self.editor.handle(Input::ShowError(error.to_string()));
        }
        // Collect any message now, because the next input may dismiss it.
        self.collect_notices();
    }

    fn try_handle(&mut self, input: PageInput) -> Result<()> {
        let workspace = &mut self.editor.workspace;
        let input = match input {
            PageInput::Command(command) => Input::Command(command),
            PageInput::Gesture(gesture) => Input::Gesture(gesture),
            PageInput::Layout { size, pixels_per_point } => self.layout(size, pixels_per_point),
            PageInput::Pinch { by, factor, anchor } => {
                workspace.canvas.camera.pinch(by, factor, anchor);
                workspace.canvas.follows = false;
                CAMERA_HAS_MOVED
            }
            PageInput::LookAt { x, y, cell_pixels } => {
                let cell = Point::new(whole_number(&x)?, whole_number(&y)?);
                workspace.canvas.camera.look_at(cell.checked()?, cell_pixels);
                workspace.canvas.follows = false;
                CAMERA_HAS_MOVED
            }
            PageInput::Look(look) => return self.change_look(&look),
            PageInput::Play(plays) if plays == workspace.document.player.is_playing() => {
                return Ok(());
            }
            PageInput::Play(_) => {
                // While the pattern is heading for a generation, `Toggle` would only cancel that.
                // So stop first, and `Toggle` then starts playing.
                if workspace.document.goal().is_some() {
                    workspace.document.stop()?;
                }
                Input::Command(Command::Toggle)
            }
            PageInput::Speed(text) => Input::SetSpeed(text.parse().map_err(Error::input)?),
            PageInput::SpeedNotch(notch) => Input::SetSpeed(Speed::at_notch(notch)),
            PageInput::GoTo(text) => Input::Answer(Answer::GoTo(GoToForm { text })),
            _ if !os::HAS_EXTRAS => return Ok(()),
            PageInput::Scrub { generation, begins_drag } => {
                Input::Scrub { generation: whole_number(&generation)?, begins_drag }
            }
            PageInput::Place(text) => Input::Place(origin_of(text)),
            PageInput::Fill(density) => {
                let (selection, visible) =
                    (workspace.canvas.selection, workspace.canvas.camera.visible());
                let form =
                    FillForm::new(selection, visible, workspace.document.universe(), density);
                Input::Answer(Answer::Fill(form))
            }
            PageInput::SetProbability { which, value, begins_drag } => {
                Input::SetProbability { which, value, begins_drag }
            }
            PageInput::PreviewRule(fields) => Input::PreviewRule(self.rule_form(fields)?),
            PageInput::SetRule(fields) => Input::Answer(Answer::Rule(self.rule_form(fields)?)),
            PageInput::ReadCell => {
                let Some(cell) = workspace.canvas.hovered_cell() else { return Ok(()) };
                let state = workspace.document.simulation().cells_in(Rect::cell(cell))?.get(cell);
                let (x, y) = (cell.x.to_string(), cell.y.to_string());
                self.notices.push(json!({ "cell": { "x": x, "y": y, "state": state } }));
                return Ok(());
            }
        };
        self.editor.handle(input);
        Ok(())
    }

    fn layout(&self, size: Pixel, pixels_per_point: f64) -> Input {
        let has_graph = self.editor.workspace.shows_graph;
        Input::Layout(Layout { size, pixels_per_point, keeps_corner: false, has_graph })
    }

    /// Sends the commands that change the current display settings to those in `look`.
    fn change_look(&mut self, look: &Look) -> Result<()> {
        let status = self.editor.status();
        let style = look.style_over(status.style)?;
        let wanted = [
            (Command::Theme(style.theme), Some(true)),
            (Command::ColourBy(style.colouring), Some(true)),
            (Command::Trails, look.trails),
            (Command::Glow, look.glow),
            (Command::Lines, look.lines),
            (Command::Graph, look.graph),
        ];
        for (command, is_on) in wanted {
            if is_on.is_some_and(|is_on| is_on != status.is_on(command)) {
                self.editor.handle(Input::Command(command));
            }
        }
        let camera = &status.canvas.camera;
        self.editor.handle(self.layout(camera.size, camera.pixels_per_point));
        Ok(())
    }

    fn rule_form(
        &self,
        RuleFields { rule, topology, size, crops }: RuleFields,
    ) -> Result<RuleForm> {
        let present = RuleForm::new(&self.editor.workspace.document);
        Ok(RuleForm { rule, topology: topology.parse()?, size, crops, ..present })
    }

    /// Takes the editor's message and its requests, and keeps those that a page has a use for.
    pub(super) fn collect_notices(&mut self) {
        let workspace = &mut self.editor.workspace;
        let message =
            |text: &str, is_error| json!({ "message": { "text": text, "isError": is_error } });
        let shown = workspace.message.take();
        self.notices.extend(shown.map(|shown| message(&shown.text, shown.until.is_none())));
        for request in std::mem::take(&mut workspace.requests) {
            self.notices.push(match request {
                Request::SetClipboard(text) => json!({ "clipboard": text }),
                Request::CloseDialog => json!({ "answered": { "problem": null } }),
                Request::DialogProblem(problem) => json!({ "answered": { "problem": problem } }),
                Request::RulePreview(RulePreview { form, explanation, boxes, torus, .. }) => {
                    json!({ "rulePreview": {
                        "rule": form.rule,
                        "explanation": explanation,
                        "counts": boxes.map(|boxes| boxes.text()),
                        "torus": torus,
                    } })
                }
                Request::ShowDialog(Dialog::DoesNotFit(_)) => {
                    message("the pattern would reach outside the grid: place it elsewhere, or make the grid larger", true)
                }
                _ => continue,
            });
        }
    }
}
