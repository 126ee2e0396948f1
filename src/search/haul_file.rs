//! A census in the text format of apgsearch's hauls.
//!
//! apgsearch's haul is always of the soups from 0 on, with one root. Any other haul gets a line of our
//! own for each range of soups in it: `@RANGE`, the first number, how many there are, and the root.
//! A search with a limit on the population also gets the lines `@MAX_POPULATION` and `@NUM_UNRESOLVED`.

use std::collections::BTreeMap;
use std::io::{self, Write};

use super::checkpoint::Checkpoint;
use super::report::by_count;
use super::source::SourceSpec;
use crate::error::quoted;
use crate::life::Rule;

/// Soups with the same root and consecutive numbers.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct SoupRange {
    pub root: String,
    pub first: u64,
    pub count: u64,
}

#[derive(Default)]
pub(super) struct HaulFile {
    /// As Catagolue writes it.
    pub rule: String,
    /// The soups' symmetry, or a word for another source of starts.
    pub symmetry: String,
    pub soups: u64,
    pub max_population: Option<u64>,
    /// How many of the soups are missing from the census. It is saved only with a `max_population`.
    pub unresolved: u64,
    /// The numbers that were searched, including those of a list's entries that were skipped.
    pub ranges: Vec<SoupRange>,
    /// By apgcode.
    pub objects: BTreeMap<String, u64>,
    /// For each apgcode, the whole ids of some soups that left it.
    pub samples: BTreeMap<String, Vec<String>>,
}

impl HaulFile {
    pub fn of(Checkpoint { spec, first, haul, .. }: &Checkpoint) -> Self {
        // A list has no root. Make one from its first pattern, to tell it from other lists.
        let root = match spec.source {
            Some(SourceSpec::List { first_pattern }) => format!("list_{first_pattern:016x}_"),
            _ => spec.root.clone(),
        };
        let mut file = Self {
            rule: catagolue_rule(&spec.rule),
            symmetry: spec.source.as_ref().map_or(spec.symmetry.clone(), SourceSpec::label),
            soups: haul.starts(),
            max_population: spec.max_population,
            unresolved: haul.unresolved.len() as u64,
            ..Self::default()
        };
        for (code, occurrences) in &haul.objects {
            let ids = occurrences.samples.iter().map(|number| format!("{root}{number}"));
            file.objects.insert(code.clone(), occurrences.count);
            file.samples.insert(code.clone(), ids.collect());
        }
        file.ranges.push(SoupRange { root, first: *first, count: haul.soups });
        file
    }

    /// The root of all the ranges. If they have several it is empty, and samples are whole ids.
    fn root(&self) -> &str {
        let root = self.ranges.first().map_or("", |range| &range.root);
        if self.ranges.iter().all(|range| range.root == root) { root } else { "" }
    }

    /// The range of a haul that has no `@RANGE` line. apgsearch always begins at soup 0. lifewarp
    /// 0.2.0 could begin anywhere, so if the haul `is_ours`, its lowest sample is taken for its
    /// first soup. That is right unless the first soup left nothing.
    fn implied_range(&self, root: &str, is_ours: bool) -> SoupRange {
        let ids = self.samples.values().flatten().filter(|_| is_ours);
        let numbers = ids.filter_map(|id| id.strip_prefix(root)?.parse().ok());
        SoupRange { root: root.into(), first: numbers.min().unwrap_or(0), count: self.soups }
    }

    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let (Self { rule, symmetry, soups, .. }, root) = (self, self.root());
        writeln!(out, "unauthenticated\n@VERSION lifewarp-{}", env!("CARGO_PKG_VERSION"))?;
        let implied = self.implied_range(root, true);
        if implied.first > 0 || self.ranges != [implied] {
            for SoupRange { root, first, count } in &self.ranges {
                writeln!(out, "@RANGE {first} {count} {}", escaped(root))?;
            }
        }
        if let Some(limit) = self.max_population {
            writeln!(out, "@MAX_POPULATION {limit}\n@NUM_UNRESOLVED {}", self.unresolved)?;
        }
        writeln!(
            out,
            "@MD5 {:x}\n@ROOT {root}\n@RULE {rule}\n@SYMMETRY {symmetry}",
            md5::compute(root)
        )?;
        writeln!(out, "@NUM_SOUPS {soups}\n@NUM_OBJECTS {}", self.objects.values().sum::<u64>())?;
        writeln!(out, "\n@CENSUS TABLE")?;
        for (code, count) in by_count(&self.objects) {
            writeln!(out, "{code} {count}")?;
        }
        writeln!(out, "\n@SAMPLE_SOUPIDS")?;
        for (code, _) in by_count(&self.objects) {
            let ids = self.samples.get(code).into_iter().flatten();
            let numbers: Vec<_> =
                ids.map(|id| escaped(id.strip_prefix(root).unwrap_or(id))).collect();
            writeln!(out, "{code} {}", numbers.join(" "))?;
        }
        Ok(())
    }

    /// An error is worded to follow the file's name.
    pub fn parse(text: &str) -> Result<Self, String> {
        let (mut file, mut headers, mut section) = (Self::default(), BTreeMap::new(), None);
        for (number, line) in (1u64..).zip(text.lines()) {
            let line = line.trim_start().trim_end_matches('\u{1a}');
            let (key, value) = line.split_once([' ', '\t']).unwrap_or((line, ""));
            let refusal = |what: &str| {
                format!("has {} on line {number}, where a haul has {what}", quoted(line))
            };
            match (key, section) {
                ("", _) => {}
                ("@CENSUS" | "@SAMPLE_SOUPIDS", _) => section = Some(key),
                ("@RANGE", None) => {
                    file.ranges
                        .push(parse_range(value).ok_or_else(|| refusal("a range of soups"))?);
                }
                ("@VERSION" | "@ROOT", Some(_)) => {
                    return Err(format!(
                        "has a second haul from line {number}: give each its own file"
                    ));
                }
                (_, None) => drop(headers.insert(key, value)),
                (_, Some("@CENSUS")) => {
                    let count =
                        value.trim().parse().map_err(|_| refusal("an apgcode and its count"))?;
                    file.objects.insert(key.into(), count);
                }
                (_, Some(_)) => {
                    file.samples
                        .insert(key.into(), value.split_whitespace().map(unescaped).collect());
                }
            }
        }
        let header = |key: &str| {
            let missing =
                || format!("is neither a haul nor a search's checkpoint: it has no line {key}");
            headers.get(key).map(|value| value.trim()).ok_or_else(missing)
        };
        let count = |key: &str| {
            let value = header(key)?;
            value
                .parse::<u64>()
                .map_err(|_| format!("has {} for {key}, which is no count", quoted(value)))
        };
        // A root may begin or end with a space, but text editors both add and remove such spaces.
        // Keep them only if the root's MD5 confirms them.
        let (trimmed, md5) = (header("@ROOT")?, header("@MD5").unwrap_or_default());
        let root = Some(headers["@ROOT"]).filter(|it| format!("{:x}", md5::compute(it)) == md5);
        let root = root.unwrap_or(trimmed);
        (file.rule, file.symmetry) =
            (catagolue_rule(header("@RULE")?), header("@SYMMETRY")?.into());
        file.soups = count("@NUM_SOUPS")?;
        if headers.contains_key("@MAX_POPULATION") {
            file.max_population = Some(count("@MAX_POPULATION")?);
            file.unresolved = count("@NUM_UNRESOLVED")?;
        }
        let (stated, total) =
            (count("@NUM_OBJECTS")?, file.objects.values().map(|&it| u128::from(it)).sum::<u128>());
        if total != stated.into() || section.is_none() {
            return Err(format!(
                "is cut off or damaged: it lists {total} objects, but says that it has {stated}"
            ));
        }
        let is_ours = header("@VERSION").is_ok_and(|version| version.starts_with("lifewarp"));
        // We give each object a line of samples. The last number on a line that was cut may be short.
        if is_ours && (1..file.objects.len()).contains(&file.samples.len()) && !text.ends_with('\n')
        {
            return Err("is cut off among its sample soups".into());
        }
        for id in file.samples.values_mut().flatten() {
            id.insert_str(0, root);
        }
        if file.ranges.is_empty() {
            file.ranges.push(file.implied_range(root, is_ours));
        }
        Ok(file)
    }
}

fn parse_range(text: &str) -> Option<SoupRange> {
    let mut words = text.split_whitespace();
    let (first, count) = (words.next()?.parse().ok()?, words.next()?.parse().ok()?);
    Some(SoupRange { root: unescaped(words.next().unwrap_or_default()), first, count })
}

/// Catagolue writes B3/S23 as b3s23. A MAP rule is base 64, where case and slashes matter.
fn catagolue_rule(text: &str) -> String {
    let rule = text.parse::<Rule>().map_or(text.into(), |rule| rule.to_string());
    if rule.starts_with("MAP") { rule } else { rule.to_lowercase().replace('/', "") }
}

/// Escapes the spaces in an id or a root, as in a URL, so that it is one word.
fn escaped(text: &str) -> String {
    text.replace('%', "%25").replace(' ', "%20")
}

fn unescaped(word: &str) -> String {
    word.replace("%20", " ").replace("%25", "%")
}
