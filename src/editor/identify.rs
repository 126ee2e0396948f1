//! Identifies the pattern or the selection on a background thread, for the identify panel.

use std::sync::Arc;

use super::clip::check_clip_size;
use super::document::Document;
use crate::analysis::{IdentifyOptions, Identity, identify_with_ash};
use crate::engine::Options;
use crate::error::Result;
use crate::format::{self, ReadOptions};
use crate::life::{Blocks, DensityMap, Rect};
use crate::objects::{Classifier, common_name, table_of};
use crate::platform::task::BackgroundTask;
use crate::settling::Ash;
use crate::simulation::{InitialCells, ResolvedStart};

/// The most blocks on a side of an object's picture.
const MAX_PICTURE_SIDE: u64 = 64;

/// One kind of object that the pattern is, or leaves.
pub(crate) struct ObjectKind {
    pub apgcode: String,
    pub name: Option<String>,
    pub count: u64,
    /// `None` if the code does not spell out the cells, as that of a growing pattern does not.
    pub picture: Option<DensityMap>,
}

impl ObjectKind {
    fn new(apgcode: &str, count: u64, identity: &Identity) -> Self {
        let name = common_name(apgcode, 1, identity.rule.without_marks());
        Self { apgcode: apgcode.into(), name, count, picture: picture_of(apgcode) }
    }

    /// The name, or else what the apgcode's prefix says of the object.
    pub fn title(&self) -> String {
        let prefix = self.apgcode.split('_').next().unwrap_or_default();
        match (&self.name, prefix.split_at_checked(2)) {
            (Some(name), _) => name.clone(),
            (_, Some(("xs", cells))) => format!("still life of {cells} cells"),
            (_, Some(("xp", period))) => format!("oscillator of period {period}"),
            (_, Some(("xq", period))) => format!("spaceship of period {period}"),
            (_, Some(("yl", _))) => "growing pattern".into(),
            _ => "unnamed object".into(),
        }
    }
}

fn picture_of(apgcode: &str) -> Option<DensityMap> {
    let text = Some(apgcode).filter(|code| format::is_apgcode(code))?;
    let cells =
        format::read(&mut text.as_bytes(), "the apgcode", ReadOptions::default()).ok()?.cells;
    let bbox = cells.bbox()?;
    let level = bbox.width.max(bbox.height).div_ceil(MAX_PICTURE_SIDE).next_power_of_two().ilog2();
    let mut picture = DensityMap::new(Blocks::covering(bbox, level));
    picture.add_cells(&cells);
    Some(picture)
}

/// What the identification found.
pub(crate) struct Report {
    pub identity: Identity,
    /// The rarest first, because those are the ones that people look for.
    pub objects: Vec<ObjectKind>,
    /// Where the objects are, if that is known.
    pub(super) ash: Option<Arc<Ash>>,
}

impl Report {
    fn new(identity: Identity, ash: Option<Arc<Ash>>, is_twisted: bool) -> Self {
        let table = table_of(identity.rule.without_marks());
        let ash = ash.filter(|_| table.is_some() && !is_twisted);
        let in_the_ash = || Some(ash.as_ref()?.objects(&mut Classifier::new(table?)));
        let as_a_whole = || Some([(identity.apgcode.clone()?, 1)].into());
        let counts = identity.objects.clone().or_else(in_the_ash).or_else(as_a_whole);
        let kind = |(code, count): (String, u64)| ObjectKind::new(&code, count, &identity);
        let mut objects: Vec<_> = counts.into_iter().flatten().map(kind).collect();
        objects.sort_by_key(|kind| (kind.count, std::cmp::Reverse(kind.apgcode.len())));
        Self { identity, objects, ash }
    }
}

/// What the identify panel shows.
#[derive(Clone)]
pub(crate) struct IdentifyStatus {
    pub is_of_a_selection: bool,
    /// The report or an error message, or `None` while the work goes on.
    pub result: Option<std::result::Result<Arc<Report>, String>>,
    /// The apgcode of the object that was last looked for, and which of its kind it is, from 0.
    pub found: Option<(String, u64)>,
}

impl IdentifyStatus {
    /// The apgcode of the object that was last found, or else that of the whole pattern.
    pub(super) fn apgcode_to_copy(&self) -> Option<String> {
        let found = self.found.as_ref().map(|(code, _)| code.clone());
        found.or_else(|| self.result.as_ref()?.as_ref().ok()?.identity.apgcode.clone())
    }
}

/// An identification in progress, or its result. Dropping it cancels the work.
pub(super) struct Identification {
    pub status: IdentifyStatus,
    /// The selection that was identified, if it was not the whole pattern.
    pub selection: Option<Rect>,
    /// The document's generation when the identification began.
    pub began_at: u64,
    /// An apgcode or a name to look for once the report is there and the document is at rest.
    pub wanted: Option<String>,
    /// Whether the document has been sent to the generation in which the wanted object is there.
    pub has_run_ahead: bool,
    task: BackgroundTask<Report>,
}

impl Identification {
    /// Starts the task. A selection is run by itself on the infinite plane, from generation 0.
    pub fn start(document: &mut Document, selection: Option<Rect>) -> Result<Self> {
        let start = match selection {
            Some(selection) => {
                let cells = document.copy_cells(selection)?.cells.moved(selection.corner());
                ResolvedStart::on_the_plane(InitialCells::list(cells), document.rule())
            }
            None => {
                document.check_not_seeking()?;
                check_clip_size(document.simulation().population()?)?;
                document.simulation().replayable_from_here()?
            }
        };
        // Choose the engine afresh, because the window's was chosen to suit drawing.
        let engine = Options { max_memory: document.options.max_memory, ..Options::default() };
        let task = BackgroundTask::start(move |canceller| {
            let options = IdentifyOptions { engine, canceller, ..IdentifyOptions::default() };
            let is_twisted = start.universe.is_twisted();
            let (identity, ash) = identify_with_ash(start, &options)?;
            Ok(Report::new(identity, ash, is_twisted))
        })?;
        let status =
            IdentifyStatus { is_of_a_selection: selection.is_some(), result: None, found: None };
        let began_at = document.simulation().generation();
        Ok(Self { status, selection, began_at, wanted: None, has_run_ahead: false, task })
    }

    /// Collects the result. Returns whether it has just arrived.
    pub fn poll(&mut self) -> bool {
        let Some(result) = self.task.take() else { return false };
        self.status.result = Some(result.map(Arc::new).map_err(|error| error.to_string()));
        true
    }

    pub fn report(&self) -> Option<Arc<Report>> {
        self.status.result.clone()?.ok()
    }
}
