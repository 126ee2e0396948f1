//! The objects that a search is to find, parsed from the user's names, apgcodes or RLE.

use std::collections::BTreeSet;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::constellation::Constellation;
use super::fallback::{Fallback, SoupFate};
use crate::engine::EngineKind;
use crate::error::{Error, Result, quoted};
use crate::format::is_apgcode;
use crate::format::list::one_line_rle;
use crate::life::rule::BlockTable;
use crate::life::{Pattern, Rule};
use crate::objects::{Classifier, PATHOLOGICAL, apgcode_named, in_words};

/// A soup that leaves any of the `codes` or the `constellations` is a match. Checkpoints store this.
#[derive(Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Wanted {
    /// The apgcodes of single objects.
    pub codes: BTreeSet<String>,
    /// Each [`Constellation`] as one line of RLE.
    pub constellations: BTreeSet<String>,
    /// Whether a match must leave nothing else.
    pub only: bool,
    /// How many matches are kept.
    pub most: u64,
}

impl Wanted {
    /// Adds the object that `text` describes. The text is a name, an apgcode, a file or the RLE of the
    /// object in any phase and orientation.
    pub fn add(&mut self, text: &str, rule: Rule, table: &'static BlockTable) -> Result<()> {
        let text = text.trim();
        let refusal =
            |why: String| Error::input(format!("{} cannot be found, because {why}", quoted(text)));
        let code = if is_apgcode(text) { text } else { apgcode_named(text).unwrap_or(text) };
        if has_no_cells(code) {
            self.codes.insert(code.into());
            return Ok(());
        }
        let is_spelt_out = is_apgcode(code) || code.ends_with('!');
        let pattern = match is_spelt_out {
            true => code.parse()?,
            false if Path::new(text).is_file() => Pattern::open(text)?,
            false => Pattern::named(text)?,
        };
        if let Some(warning) = pattern.warnings.first() {
            return Err(refusal(format!("it is malformed: {warning}")));
        }
        let cells = pattern.under(rule).map_err(|why| refusal(why.to_string()))?.cells;

        // Run the pattern, to learn which apgcodes a census would give it.
        let mut fallback = Fallback::new(rule, Classifier::new(table), Default::default());
        fallback.is_thorough = true;
        let objects = match fallback.run(&cells, EngineKind::Cpu)? {
            SoupFate::Settled { lifespan: 0, objects, .. } if !objects.is_empty() => objects,
            SoupFate::Grew(objects) => objects,
            _ => {
                return Err(refusal(format!(
                    "it is no still life, oscillator, spaceship, gun or puffer under {rule}"
                )));
            }
        };
        if objects.values().sum::<u64>() == 1 {
            self.codes.extend(objects.into_keys());
        } else if Constellation::new(&cells, table).is_some() {
            self.constellations.insert(one_line_rle(&cells));
        } else {
            let parts = in_words(&objects, rule).join(" and ");
            return Err(refusal(format!("a census counts it as {parts}: look for one of those")));
        }
        Ok(())
    }
}

/// Whether `code` is one of the census codes that do not encode an object's cells.
fn has_no_cells(code: &str) -> bool {
    let is_growth = code.strip_prefix("yl").is_some_and(|it| it.starts_with(char::is_numeric));
    is_growth || code.starts_with("zz_") || code.starts_with("ov_") || code == PATHOLOGICAL
}
