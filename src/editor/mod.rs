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

mod clip;
mod command;
mod dialog;
mod document;
mod editing;
mod files;
mod gestures;
mod history;
mod inquest;
mod loading;
mod outputs;
mod perform;
mod placing;
mod pointer;
mod recovery;
mod replica;
mod settings;
mod shelves;
#[cfg(test)]
mod tests;
mod timeline;
mod undo;
mod workspace;

pub(crate) use clip::{Clip, PasteMode};
pub(crate) use command::{Command, Tool};
pub(crate) use dialog::{
    Dialog, FileForm, GoToForm, Purpose, RoomForm, RuleForm, SaveForm, Verdict,
};
pub(crate) use document::{Document, Stamp};
pub(crate) use editing::line;
pub(crate) use inquest::Inquest;
pub(crate) use loading::Origin;
pub(crate) use outputs::Outputs;
pub(crate) use pointer::{Drag, Gesture, MouseButton};
pub(crate) use recovery::Recovery;
pub(crate) use settings::{WindowSettings, WindowSize, own_folder};
pub(crate) use shelves::{Shelf, ShelfItem, Thumbnail};
pub(crate) use workspace::{Aim, Headcount, Message, Request, Workspace};
