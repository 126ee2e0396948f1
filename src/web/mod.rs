//! What a web page can ask of the library. `bindings/web` passes the requests in from JavaScript.
//!
//! A [`Session`] owns everything that one WebAssembly instance has open, under numbers that the caller
//! chooses. [`Session::answer`] takes a request as JSON, and gives its result as JSON. Bytes, such as a
//! file or a picture, travel beside the JSON in both directions. `bindings/web/ts/core/protocol.ts`
//! is the other end.
//!
//! - `start` turns a request's description of a first generation into a `Start`.
//! - `simulations` serves the JavaScript class `Simulation`.
//! - `editors` serves the app and the viewers, and `library` the app's lists of patterns and rules.
//!
//! Every request returns quickly unless its documentation says otherwise, because one Worker serves
//! every viewer on a page.

mod editors;
mod library;
mod simulations;
mod start;

use std::collections::BTreeMap;
use std::path::Path;

#[cfg(feature = "web-extras")]
pub use editors::OffscreenCanvas;
use editors::{EditorOptions, EditorRequest, GpuCanvas, PageEditor, PageInput};
use library::LibraryQuery;
use serde::Deserialize;
use serde_json::{Value, json};
use simulations::SimulationRequest;
use start::StartRequest;

use crate::error::{Error, Result};
use crate::gpu::browser::{self, Offer};
use crate::hint::Hint;
pub use crate::platform::os::waiting::EventLoop;
use crate::platform::os::{self, files};
use crate::simulation::Simulation;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum Request {
    /// Keeps the request's bytes as a file of this name.
    PutFile(String),
    RemoveFile(String),
    NewEditor(u32, StartRequest, EditorOptions),
    Editor(u32, Vec<PageInput>, EditorRequest),
    Close(u32),

    // The small build has none of the rest.
    /// Lets the engines use the page's GPU, or with `None` stops them.
    #[cfg(feature = "web-extras")]
    OfferGpu(Option<Offer>),
    #[cfg(feature = "web-extras")]
    NewSimulation(u32, StartRequest),
    #[cfg(feature = "web-extras")]
    Simulation(u32, SimulationRequest),
    #[cfg(feature = "web-extras")]
    Library(LibraryQuery),
    /// A name or an apgcode, the most pixels on a side, and a theme.
    #[cfg(feature = "web-extras")]
    Thumbnail(String, u64, String),
    #[cfg(feature = "web-extras")]
    RuleNames,
    /// The patterns in the file of this name, or `null` unless it is a zip archive of several.
    #[cfg(feature = "web-extras")]
    Collection(String),
}

/// The editors and simulations that are open in one WebAssembly instance. The default has no GPU.
#[derive(Default)]
pub struct Session {
    editors: BTreeMap<u32, Box<PageEditor>>,
    simulations: BTreeMap<u32, Box<Simulation>>,
    canvas: GpuCanvas,
}

impl Session {
    /// A session that can wait for a GPU by way of `event_loop`, and draw with it on the host's `canvas`.
    #[cfg(feature = "web-extras")]
    pub fn with_gpu(event_loop: EventLoop, canvas: fn() -> OffscreenCanvas) -> Self {
        os::waiting::set_event_loop(event_loop);
        Self { canvas: GpuCanvas::of_host(canvas), ..Self::default() }
    }

    /// Carries out a request, and returns `{"value": …}` or `{"error": {"kind": …, "message": …}}`.
    /// `bytes` are the request's, and are replaced by the result's.
    pub fn answer(&mut self, request: &str, bytes: &mut Vec<u8>) -> String {
        let given = std::mem::take(bytes);
        let request = serde_json::from_str(request)
            .map_err(|why| Error::input(format!("an argument is not valid: {why}")));
        match request.and_then(|request| self.perform(request, given, bytes)) {
            Ok(value) => json!({ "value": value }),
            Err(error) => {
                json!({ "error": { "kind": kind_of(&error), "message": error.message().worded_by(advice) } })
            }
        }
        .to_string()
    }

    fn perform(&mut self, request: Request, given: Vec<u8>, out: &mut Vec<u8>) -> Result<Value> {
        match request {
            Request::PutFile(name) => files::put(Path::new(&name), given),
            Request::RemoveFile(name) => drop(files::take(Path::new(&name))),
            Request::NewEditor(id, start, options) => {
                self.editors
                    .insert(id, PageEditor::open(&start, options, &mut self.canvas)?.into());
            }
            Request::Editor(id, inputs, request) => {
                let editor = self.editors.get_mut(&id).ok_or_else(closed)?;
                return editor.perform(inputs, request, &mut self.canvas, out);
            }
            Request::Close(id) => drop((self.editors.remove(&id), self.simulations.remove(&id))),
            #[cfg(feature = "web-extras")]
            Request::OfferGpu(offer) => browser::offer(offer),
            #[cfg(feature = "web-extras")]
            Request::NewSimulation(id, start) => {
                let (simulation, state) = simulations::open(&start)?;
                self.simulations.insert(id, simulation.into());
                return Ok(state);
            }
            #[cfg(feature = "web-extras")]
            Request::Simulation(id, request) => {
                let simulation = self.simulations.get_mut(&id).ok_or_else(closed)?;
                return simulations::perform(simulation, request, out);
            }
            #[cfg(feature = "web-extras")]
            Request::Library(query) => return Ok(library::search(&query)),
            #[cfg(feature = "web-extras")]
            Request::Thumbnail(text, side, theme) => {
                return library::thumbnail(text, side, &theme, out);
            }
            #[cfg(feature = "web-extras")]
            Request::RuleNames => return Ok(library::rule_names()),
            #[cfg(feature = "web-extras")]
            Request::Collection(name) => return library::collection(Path::new(&name)),
        }
        Ok(Value::Null)
    }
}

fn closed() -> Error {
    Error::failed("the pattern has been closed, or was lost when the engine stopped")
}

/// Words a hint for a browser, which has no folders.
fn advice(hint: Hint) -> &'static str {
    match hint {
        Hint::NameRuleFolder => "open the rule's file together with the pattern",
        other => other.in_plain_words(),
    }
}

/// The `kind` of a JavaScript `LifewarpError`.
fn kind_of(error: &Error) -> &'static str {
    match error {
        Error::Input(_) | Error::Syntax { .. } | Error::Read { .. } => "input",
        Error::TooLarge(_) | Error::OutOfMemory(_) => "memory",
        Error::NoAdapter(_) | Error::Device(_) => "gpu",
        _ => "failed",
    }
}
