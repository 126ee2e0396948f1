//! What a web page can ask of the library. `bindings/web` passes the requests in from JavaScript.
//!
//! A [`Session`] owns everything that one WebAssembly instance has open, under numbers that the caller
//! chooses. [`Session::answer`] takes a request as JSON, and gives its result as JSON. Bytes, such as a
//! file or a picture, travel beside the JSON in both directions. `bindings/web/ts/core/protocol.ts`
//! has the same requests as TypeScript types.
//!
//! - `start` turns a request's description of a first generation into a `Start`.
//! - `simulations` serves the JavaScript class `Simulation`.
//!
//! No request works for long unless it says so, because one Worker serves every viewer on a page.

mod simulations;
mod start;

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;
use serde_json::{Value, json};
use simulations::SimulationRequest;
use start::StartRequest;

use crate::error::{Error, Result};
use crate::gpu::browser::{self, Offer};
pub use crate::platform::os::waiting::EventLoop;
use crate::platform::os::{self, files};
use crate::simulation::Simulation;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum Request {
    /// Lets the engines use the page's GPU, or with `None` stops them.
    OfferGpu(Option<Offer>),
    /// Keeps the request's bytes as a file of this name.
    PutFile(String),
    RemoveFile(String),
    NewSimulation(u32, StartRequest),
    Simulation(u32, SimulationRequest),
    Close(u32),
}

/// The simulations that are open in one WebAssembly instance.
pub struct Session {
    simulations: BTreeMap<u32, Simulation>,
}

impl Session {
    /// A session with nothing open.
    pub fn new(event_loop: EventLoop) -> Self {
        os::waiting::set_event_loop(event_loop);
        Self { simulations: BTreeMap::new() }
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
                json!({ "error": { "kind": kind_of(&error), "message": error.to_string() } })
            }
        }
        .to_string()
    }

    fn perform(&mut self, request: Request, given: Vec<u8>, out: &mut Vec<u8>) -> Result<Value> {
        match request {
            Request::OfferGpu(offer) => browser::offer(offer),
            Request::PutFile(name) => files::put(Path::new(&name), given),
            Request::RemoveFile(name) => drop(files::take(Path::new(&name))),
            Request::NewSimulation(id, start) if os::HAS_EXTRAS => {
                let (simulation, state) = simulations::open(&start)?;
                self.simulations.insert(id, simulation);
                return Ok(state);
            }
            Request::Simulation(id, request) if os::HAS_EXTRAS => {
                let simulation = self.simulations.get_mut(&id).ok_or_else(closed)?;
                return simulations::perform(simulation, request, out);
            }
            Request::NewSimulation(..) | Request::Simulation(..) => {
                return Err(Error::failed("the small build has no simulations"));
            }
            Request::Close(id) => drop(self.simulations.remove(&id)),
        }
        Ok(Value::Null)
    }
}

fn closed() -> Error {
    Error::failed("the pattern has been closed, or was lost when the engine stopped")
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
