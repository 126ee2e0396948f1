//! What each rank runs on.

use serde::{Deserialize, Serialize};

use crate::engine::EngineKind;
use crate::format::checkpoint::as_text;

/// Its keys are in the report.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Placement {
    pub rank: usize,
    pub host: String,
    #[serde(with = "as_text")]
    pub engine: EngineKind,
    pub adapter: Option<String>,
}
