//! The editor's status as JSON, in the shape of `Status` in `bindings/web/ts/board/types.ts`.

use serde_json::{Value, json};

use super::PageEditor;
use super::painting::Painting;
use super::scene::scene;
use crate::editor::{Command, Status};
use crate::life::Sample;

/// The graph's samples are divided into this many stretches. Only the lowest and the highest sample
/// of each stretch are sent to the page.
const GRAPH_STRETCHES: usize = 400;

impl PageEditor {
    pub(super) fn status_as_json(&self, status: &Status) -> Value {
        let (workspace, Status { rule, universe, run, canvas, style, .. }) =
            (&self.editor.workspace, status);
        let (document, palette) = (&workspace.document, style.palette(*rule));
        let states: Vec<_> =
            (0..rule.states()).map(|state| palette.state(state as u8, *rule)).collect();
        let edit = document.has_unsaved_edits().then(|| {
            let generation = self.last_edit.value.generation().to_string();
            json!({ "revision": self.last_edit.changes, "generation": generation })
        });
        let map = match self.painting {
            Painting::OnCpu { blocks, .. } => blocks,
            Painting::OnGpu { .. } => None,
        };
        json!({
            "name": workspace.name(),
            "rule": rule.to_string(),
            "hasRuleTable": rule.as_table().is_some(),
            "chance": rule.randomness().map(|randomness| randomness.describe()),
            "synchrony": { "value": status.synchrony.value, "refusal": status.synchrony.refusal },
            "noise": { "value": status.noise.value, "refusal": status.noise.refusal },
            "grid": {
                "topology": universe.topology().to_string(),
                "size": universe.size().map(|size| size.to_string()),
                "description": universe.describe(),
            },
            "states": states,
            "population": status.has_been_counted.then(|| status.shown.population.to_string()),
            "generation": status.shown.generation.to_string(),
            "goal": document.goal().map(|goal| goal.to_string()),
            "isMoving": run.is_moving,
            "activity": run.text,
            "speed": { "notch": run.speed.notch(), "text": run.speed.to_string(), "rate": run.speed.rate() },
            "engine": run.engine.to_string(),
            "isDrawnByGpu": matches!(self.painting, Painting::OnGpu { .. }),
            "edit": edit,
            "look": {
                "theme": style.theme.name(),
                "colouring": style.colouring.name(),
                "trails": style.has_trails,
                "glow": style.has_glow,
                "lines": status.is_on(Command::Lines),
                "graph": status.shows_graph,
            },
            "tool": format!("{:?}", canvas.tool),
            "pen": canvas.pen,
            "follows": canvas.follows,
            "isDragging": canvas.pointer.is_dragging(),
            "isPlacing": canvas.floating.is_some(),
            "pastedRule": status.pasted_rule.map(|rule| rule.to_string()),
            "canUndo": status.can(Command::Undo),
            "canRedo": status.can(Command::Redo),
            "canGoBack": status.can(Command::StepBack),
            "samples": thinned(&status.samples),
            "script": {
                "warning": status.script.warning,
                "caption": status.script.caption,
                "size": status.script.viewer_size(),
            },
            "scene": scene(status, map, self.held.changes),
        })
    }
}

/// Reduces `samples` to a number that can be sent with each picture. It keeps the first, the last
/// and the extremes of each stretch.
fn thinned(samples: &[Sample]) -> Vec<[f64; 2]> {
    let mut kept = Vec::from_iter(samples.first());
    for stretch in samples.chunks(samples.len().div_ceil(GRAPH_STRETCHES).max(1)) {
        let population = |sample: &&Sample| sample.population;
        let mut extremes =
            [stretch.iter().min_by_key(population), stretch.iter().max_by_key(population)];
        extremes.sort_by_key(|sample| sample.map(|sample| sample.generation));
        kept.extend(extremes.into_iter().flatten());
    }
    kept.extend(samples.last());
    kept.dedup();
    kept.iter().map(|sample| [sample.generation as f64, sample.population as f64]).collect()
}
