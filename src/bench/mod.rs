//! `lifewarp bench`: trials in which contenders take turns, so that a machine whose speed drifts
//! still gives fair ratios. No figure is reported until the cells behind it have been confirmed.

mod engines;
mod files;
mod golly;
mod ledger;
mod processes;
mod suites;
mod trial;

pub(crate) use suites::{Settings, Suite};
pub(crate) use trial::{Bound, Results, Unit};
