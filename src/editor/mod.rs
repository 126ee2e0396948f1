//! The pattern editor, without its user interface. Nothing here depends on egui, so all of it can
//! be tested without a window.
//!
//! - A [`Document`] is the pattern with its `history`. It can be run, edited, and taken back to any
//!   earlier generation.
//! - A [`Workspace`] adds the rest of the window's state: the camera, the tool, the selection and
//!   the open [`Dialog`].
//! - The window passes [`Command`]s and mouse [`Gesture`]s to the workspace, and carries out the
//!   [`Request`]s that the workspace makes in return.
//! - [`Outputs`] are the files that are saved on closing, and [`Recovery`] keeps unsaved edits on
//!   disk in case of a crash.

mod browser;
mod clip;
mod command;
mod dialog;
mod document;
mod editing;
mod files;
mod gestures;
mod history;
mod identify;
mod loading;
mod outputs;
mod perform;
mod placing;
mod pointer;
mod recovery;
mod replay;
mod settings;
#[cfg(test)]
mod tests;
mod timeline;
mod undo;
mod workspace;

pub(crate) use browser::{BrowserItem, BrowserTab, Thumbnail};
pub(crate) use clip::{Clip, PasteMode};
pub(crate) use command::{Command, Tool};
pub(crate) use dialog::{
    Dialog, DialogOutcome, DoesNotFitForm, FileForm, GoToForm, Purpose, RuleForm, SaveForm,
};
pub(crate) use document::{Document, Stamp};
pub(crate) use editing::line;
pub(crate) use identify::IdentifyTask;
pub(crate) use loading::Origin;
pub(crate) use outputs::Outputs;
pub(crate) use pointer::{Drag, Gesture, MouseButton};
pub(crate) use recovery::Recovery;
pub(crate) use settings::{WindowSettings, WindowSize, own_folder};
pub(crate) use workspace::{BboxAction, Message, Request, Stats, Workspace};
