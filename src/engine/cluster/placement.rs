//! Where a rank of a cluster runs, and on what.

use serde::{Deserialize, Serialize};

use crate::engine::EngineKind;
use crate::format::checkpoint::as_text;

/// One rank's host, engine and GPU. The field names are keys of the JSON report.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Placement {
    pub rank: usize,
    pub host: String,
    #[serde(with = "as_text")]
    pub engine: EngineKind,
    pub adapter: Option<String>,
}
