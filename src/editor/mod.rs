//! What the window shows and what can be done to it, with no window: nothing here knows of egui.
//!
//! A [`Document`] is the pattern, which runs, takes edits and travels through its `history`. A
//! [`Workspace`] adds the camera, the selection and the open [`Dialog`]. `perform`, `gestures`,
//! `placing` and `files` say what commands, the pointer, pasting, and opening and saving do to it.
//! [`Outputs`] are the files that are saved on closing.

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
