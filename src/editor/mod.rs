//! The pattern editor, without its user interface. The desktop window and the browser are both
//! front ends to it, and all of it can be tested without either.
//!
//! A front end sees only the [`Editor`]. [`Input`] goes in, and an [`Update`] comes out, with a
//! [`Status`] to show in the controls, [`Frame`]s to draw, and [`Request`]s to carry out. All of
//! those are plain values that borrow nothing, so the editor can run on a thread of its own. Then
//! the front end goes on answering the user while the editor saves a file or compiles a kernel.
//!
//! Inside the editor:
//!
//! - A [`Document`] is the pattern with its `history`. It can be run, edited, and taken back to any
//!   earlier generation.
//! - A [`Workspace`] adds the rest of the state, and carries out the input. Its `Canvas` holds
//!   the camera, the tool and the selection.
//! - `refresh` fetches the frames and the population from the engine.
//! - `script` obeys the LifeViewer commands in the pattern's comments.
//! - [`Outputs`] are the files that are saved on closing, and [`Recovery`] keeps unsaved edits on
//!   disk in case of a crash.

mod activity_preview;
mod answers;
mod browser;
mod canvas;
mod clip;
mod command;
mod dialog;
mod document;
mod editing;
mod files;
mod finding;
mod fitting;
mod forecast;
mod frame;
mod gestures;
mod held_clip;
mod history;
mod identify;
mod input;
mod interface;
mod loading;
mod outputs;
mod perform;
mod placing;
mod pointer;
mod postponed;
mod probabilities;
mod probability_edits;
mod recovery;
mod refresh;
mod replay;
mod rule_form;
pub(crate) mod script;
mod settings;
mod spiral;
mod status;
#[cfg(test)]
pub(crate) mod tests;
mod timeline;
mod undo;
mod workspace;

pub(crate) use browser::{Browser, BrowserItem, BrowserTab, Choice, Thumbnail};
pub(crate) use clip::PasteMode;
pub(crate) use command::{Command, Tool};
pub(crate) use dialog::{Dialog, DoesNotFitForm, FileForm, FillForm, GoToForm, Purpose, SaveForm};
pub(crate) use document::Document;
#[cfg(target_family = "wasm")]
pub(crate) use document::Version;
pub(crate) use editing::line;
pub(crate) use frame::{Frame, MapLimits};
pub(crate) use held_clip::HeldClip;
pub(crate) use identify::{IdentifyStatus, ObjectKind, Report};
pub(crate) use input::{Answer, Input, Layout};
pub(crate) use interface::{Editor, Update};
pub(crate) use loading::Origin;
pub(crate) use outputs::Outputs;
pub(crate) use pointer::{Drag, Gesture, MouseButton};
pub(crate) use probabilities::Probability;
pub(crate) use recovery::Recovery;
pub(crate) use rule_form::{CountBoxes, RuleForm, RulePreview, named_rules};
pub(crate) use settings::{WindowSettings, WindowSize, own_folder};
pub(crate) use spiral::spiral_of_soup;
pub(crate) use status::{RunStatus, Status};
pub(crate) use workspace::{Message, Request, Workspace};
