//! Files of an editor's cells: for downloads, for links, and for the browser's storage.

use std::path::Path;

use serde::Deserialize;
use serde_json::{Value, json};

use crate::editor::Workspace;
use crate::error::{Error, Result};
use crate::platform::os::files;
use crate::render::PictureOptions;
use crate::simulation::{InitialCells, ResolvedStart, Simulation};

/// A link has RLE up to this population. Beyond it, a checkpoint is smaller or quicker to make.
const MAX_RLE_POPULATION: u64 = 100_000;

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Snapshot {
    /// The cells as the last edit left them, or else as they were opened.
    Origin,
    Now,
    /// The selected cells, alone on the infinite plane.
    Selection,
}

fn save_to(
    simulation: &mut Simulation,
    name: &str,
    picture: &PictureOptions,
    out: &mut Vec<u8>,
) -> Result<Vec<String>> {
    let warnings = simulation.save_as(Path::new(name), picture)?;
    *out = files::take(Path::new(name)).unwrap_or_default().to_vec();
    Ok(warnings)
}

pub(super) fn save(
    workspace: &mut Workspace,
    of: Snapshot,
    name: &str,
    out: &mut Vec<u8>,
) -> Result<Value> {
    let (document, picture) = (&mut workspace.document, PictureOptions::from(workspace.style));
    let mut save = |simulation: &mut Simulation| save_to(simulation, name, &picture, out);
    let warnings = match of {
        Snapshot::Origin => document.with_version(&document.last_edit(), save)?,
        Snapshot::Now => {
            document.check_not_seeking()?;
            save(document.simulation())?
        }
        Snapshot::Selection => {
            let selection =
                workspace.canvas.selection.ok_or_else(|| Error::input("nothing is selected"))?;
            let cells = InitialCells::list(document.copy_cells(selection)?.cells);
            let start = ResolvedStart::on_the_plane(cells, document.rule());
            save(&mut Simulation::from_resolved(start, &Default::default())?)?
        }
    };
    Ok(json!({ "warnings": warnings }))
}

/// Saves the earliest cells that lead to the present ones with no edit. That generation usually has
/// the fewest cells, and whoever opens the link can go back to it.
pub(super) fn save_for_link(workspace: &mut Workspace, out: &mut Vec<u8>) -> Result<Value> {
    let document = &mut workspace.document;
    let version =
        if document.has_later_edits() { document.current() } else { document.last_edit() };
    document.with_version(&version, |simulation| {
        let picture = PictureOptions::default();
        // A warning means that the RLE has lost something, which a checkpoint never does.
        let is_text = simulation.exact_population()? <= MAX_RLE_POPULATION.into()
            && save_to(simulation, "link.rle", &picture, out)
                .is_ok_and(|warnings| warnings.is_empty());
        if !is_text {
            save_to(simulation, "link.lwc", &picture, out)?;
        }
        Ok(json!({ "isText": is_text }))
    })
}
