//! The methods of the JavaScript class `Simulation`. Large numbers travel as decimal text.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use serde::Deserialize;
use serde_json::{Value, json};

use super::start::{StartRequest, parse_optional};
use crate::analysis::{IdentifyOptions, identify_with_ash};
use crate::error::{Error, Result};
use crate::export::{Animation, OutputKind};
use crate::life::{Point, Rect};
use crate::objects::common_name;
use crate::platform::os::files;
use crate::render::{AnimationFormat, PictureOptions};
use crate::simulation::{Count, Simulation};

/// How long one request steps. The caller asks again until the generation has been reached.
const SLICE: Duration = Duration::from_millis(25);
const MAX_GIF_FRAMES: u32 = 1000;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum SimulationRequest {
    /// Steps toward this generation. The result is `null` until that has been reached.
    Advance(String),
    State,
    Digest,
    Bbox,
    /// The state of each cell in a region, as bytes.
    Cells(Region),
    SetCell([i64; 2], u8),
    /// May work for long.
    Identify,
    /// The bytes of a file of this name. A GIF advances the simulation, and may work for long.
    Save(String, PictureRequest),
}

#[derive(Clone, Copy, Deserialize)]
pub(super) struct Region {
    x: i64,
    y: i64,
    width: u64,
    height: u64,
}

impl Region {
    fn rect(self) -> Result<Rect> {
        Rect::new(self.x, self.y, self.width, self.height).checked()
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct PictureRequest {
    scale: Option<String>,
    region: Option<Region>,
    theme: Option<String>,
    colouring: Option<String>,
    trails: Option<bool>,
    glow: Option<bool>,
    lines: Option<bool>,
    label: Option<bool>,
    fps: Option<f64>,
    /// The number of frames in a GIF, and the generations from one to the next.
    frames: Option<u32>,
    every: Option<u64>,
}

impl PictureRequest {
    fn options(&self) -> Result<PictureOptions> {
        Ok(PictureOptions {
            scale: parse_optional(&self.scale)?,
            region: self.region.map(Region::rect).transpose()?,
            theme: parse_optional(&self.theme)?.unwrap_or_default(),
            colouring: parse_optional(&self.colouring)?.unwrap_or_default(),
            trails: self.trails.unwrap_or(false),
            glow: self.glow.unwrap_or(false),
            lines: self.lines,
            label: self.label.unwrap_or(false),
            fps: self.fps,
            ..PictureOptions::default()
        })
    }
}

/// Returns the simulation with its [`state`].
pub(super) fn open(request: &StartRequest) -> Result<(Simulation, Value)> {
    let start = request.start()?;
    let mut simulation = Simulation::with_options(&start, &request.options()?)?;
    let state = state(&mut simulation, start.warnings())?;
    Ok((simulation, state))
}

/// The values of the JavaScript class's properties, with any warnings that have arisen since the
/// last time.
fn state(simulation: &mut Simulation, warnings: &[String]) -> Result<Value> {
    Ok(json!({
        "population": simulation.exact_population()?.to_string(),
        "generation": simulation.exact_generation().to_string(),
        "rule": simulation.rule().to_string(),
        "engine": simulation.engine().to_string(),
        "warnings": ([warnings, &simulation.take_notices()].concat()),
    }))
}

pub(super) fn perform(
    simulation: &mut Simulation,
    request: SimulationRequest,
    out: &mut Vec<u8>,
) -> Result<Value> {
    Ok(match request {
        SimulationRequest::Advance(target) => {
            let target: Count = target.parse()?;
            simulation.advance(target.0.clone(), SLICE)?;
            let has_arrived = simulation.exact_generation() >= target;
            if has_arrived { state(simulation, &[])? } else { Value::Null }
        }
        SimulationRequest::State => state(simulation, &[])?,
        SimulationRequest::Digest => simulation.census()?.digest.to_string().into(),
        SimulationRequest::Bbox => {
            simulation.check_addressable()?;
            let numbers = |Rect { x, y, width, height }| {
                json!([x.to_string(), y.to_string(), width.to_string(), height.to_string()])
            };
            simulation.bbox()?.map(numbers).into()
        }
        SimulationRequest::Cells(region) => {
            *out = simulation.to_vec(region.rect()?)?;
            Value::Null
        }
        SimulationRequest::SetCell([x, y], cell_state) => {
            simulation.set_cell(Point::new(x, y), cell_state)?;
            state(simulation, &[])?
        }
        SimulationRequest::Identify => {
            let start = simulation.replayable_from_here()?;
            let (identity, _) = identify_with_ash(start, &IdentifyOptions::default())?;
            let facts: Vec<_> =
                identity.facts().into_iter().map(|fact| json!([fact.label, fact.text])).collect();
            let mut report = json!(identity);
            (report["headline"], report["facts"]) = (identity.headline().into(), facts.into());
            let name_of = |code: &String| {
                Some((code.clone(), common_name(code, 1, identity.rule.without_marks())?.into()))
            };
            report["names"] = Value::Object(
                identity.objects.iter().flat_map(BTreeMap::keys).filter_map(name_of).collect(),
            );
            report
        }
        SimulationRequest::Save(name, picture) => {
            let warnings = save(simulation, Path::new(&name), &picture)?;
            *out = files::take(Path::new(&name)).unwrap_or_default().to_vec();
            state(simulation, &warnings)?
        }
    })
}

fn save(simulation: &mut Simulation, path: &Path, picture: &PictureRequest) -> Result<Vec<String>> {
    match OutputKind::of(path)? {
        OutputKind::Animation(AnimationFormat::Gif) => {}
        OutputKind::Animation(_) => {
            return Err(Error::input("the only animation that a browser can save is a GIF"));
        }
        _ => return simulation.save_as(path, &picture.options()?),
    }
    let (frames, every) = (picture.frames.unwrap_or(100), picture.every.unwrap_or(1));
    if !(1..=MAX_GIF_FRAMES).contains(&frames) || every == 0 {
        return Err(Error::input(format!(
            "a GIF has from 1 to {MAX_GIF_FRAMES} frames, which are at least a generation apart"
        )));
    }
    let mut animation = Animation::new(path, &picture.options()?)?;
    animation.add_frame(simulation)?;
    for _ in 1..frames {
        simulation.step(every)?;
        animation.add_frame(simulation)?;
    }
    animation.finish().map(|()| Vec::new())
}
