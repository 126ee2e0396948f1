//! What a search reports to its caller, during the search and at its end.

use std::collections::BTreeMap;
use std::io::{self, Write};

use serde::Serialize;

/// The result of a [`SoupSearch`](crate::SoupSearch). Soups from its checkpoint are included.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct SearchReport {
    /// How many soups were searched, from the first on.
    pub soups: u64,
    /// How many objects of each apgcode they left. Of a soup that grows, only the objects that grow
    /// are counted.
    pub objects: BTreeMap<String, u64>,
    /// For each apgcode, the ids of the first ten soups that have it.
    pub samples: BTreeMap<String, Vec<String>>,
    /// The ten soups that took longest to settle, the longest first.
    pub longest_lived: Vec<Methuselah>,
    /// The ids of the soups that neither settled nor grew within the limit.
    pub unresolved: Vec<String>,
    /// The speed since the search was started or resumed.
    pub soups_per_second: f64,
    /// `gpu` if a GPU counted any of the soups, and otherwise `cpu`.
    pub engine: String,
    /// The GPU, if one was used.
    pub adapter: Option<String>,
    /// What the ids begin with.
    pub root: String,
    /// The first soup's number.
    pub first: u64,
    /// The soups' symmetry.
    pub symmetry: String,
    /// The rule.
    pub rule: String,
    /// How many soups the GPU left to the CPU, because they were too large, too old or too complex.
    pub sent_back: u64,
    /// How many soups were run again on the reference engine.
    pub verified: u64,
    /// Whether the search was cancelled before its end.
    pub interrupted: bool,
}

/// A soup that lived long.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Methuselah {
    /// Its id.
    pub id: String,
    /// The generation at which it settled.
    pub lifespan: u64,
}

/// A message for the user of a search that is under way.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SearchNews {
    /// A choice that the search made, such as to resume from a checkpoint.
    Note(String),
    /// Why a GPU was given up. The CPU searches its soups instead.
    GpuFailed(String),
    /// The first soup with some rare object.
    #[non_exhaustive]
    Rare {
        /// The soup.
        id: String,
        /// The object.
        apgcode: String,
    },
    /// A soup that lived longer than all before it.
    Record(Methuselah),
    /// The id of a soup that neither settled nor grew within the limit.
    Unresolved(String),
}

impl SearchReport {
    /// Each apgcode with its count, the commonest first.
    pub(crate) fn by_count(&self) -> Vec<(&String, &u64)> {
        let mut objects: Vec<_> = self.objects.iter().collect();
        objects.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
        objects
    }

    /// Writes the census in the text format of apgsearch's hauls.
    pub(super) fn write_haul(&self, out: &mut dyn Write) -> io::Result<()> {
        let Self { root, rule, symmetry, soups, .. } = self;
        // Catagolue writes B3/S23 as b3s23. A MAP rule is base 64, where case and slashes matter.
        let rule = if rule.starts_with("MAP") {
            rule.clone()
        } else {
            rule.to_lowercase().replace('/', "")
        };
        writeln!(out, "unauthenticated\n@VERSION lifewarp-{}", env!("CARGO_PKG_VERSION"))?;
        writeln!(
            out,
            "@MD5 {:x}\n@ROOT {root}\n@RULE {rule}\n@SYMMETRY {symmetry}",
            md5::compute(root)
        )?;
        writeln!(out, "@NUM_SOUPS {soups}\n@NUM_OBJECTS {}", self.objects.values().sum::<u64>())?;
        writeln!(out, "\n@CENSUS TABLE")?;
        for (code, count) in self.by_count() {
            writeln!(out, "{code} {count}")?;
        }
        writeln!(out, "\n@SAMPLE_SOUPIDS")?;
        for (code, _) in self.by_count() {
            let numbers: Vec<&str> =
                self.samples[code].iter().map(|id| &id[root.len()..]).collect();
            writeln!(out, "{code} {}", numbers.join(" "))?;
        }
        Ok(())
    }
}
