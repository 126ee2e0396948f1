//! [`merge`]: adds up the results of several searches.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Serialize;

use super::checkpoint::{Checkpoint, check_is_no_checkpoint};
use super::haul::SAMPLES;
use super::haul_file::{HaulFile, SoupRange};
use crate::error::{Error, Result, printable, quoted};
use crate::format::{whole_text, write_pattern_file};
use crate::life::Rule;
use crate::run::lock_all;

/// The largest file that is read. A haul with a million kinds of object is a tenth of this size.
const MAX_HAUL_BYTES: u64 = 1 << 30;

/// The sum of some searches.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct MergeReport {
    /// How many soups or other starts they ran.
    pub soups: u64,
    /// How many objects of each apgcode those left.
    pub objects: BTreeMap<String, u64>,
    /// For each apgcode, the ids of up to ten soups that have it.
    pub samples: BTreeMap<String, Vec<String>>,
    /// The rule.
    pub rule: String,
    /// The soups' symmetry, or a word for another source of starts, such as `gliders-3`.
    pub symmetry: String,
}

/// Adds up hauls and search checkpoints, and saves the sum as a haul if there is an `output`.
///
/// It refuses files that differ in their rule, their symmetry or their limit on the population, or
/// that have a soup in common.
pub fn merge(files: &[impl AsRef<Path>], output: Option<&Path>) -> Result<MergeReport> {
    let _locks = lock_all(output.into_iter(), None)?;
    output.map_or(Ok(()), check_is_no_checkpoint)?;
    let names: Vec<String> =
        files.iter().map(|it| printable(&it.as_ref().to_string_lossy())).collect();
    let (mut sum, mut ranges) = (None::<HaulFile>, Vec::new());
    for (path, name) in files.iter().zip(&names) {
        let haul = open(path.as_ref(), name)?;
        ranges.extend(haul.ranges.iter().map(|range| (range.clone(), name.as_str())));
        match &mut sum {
            None => sum = Some(haul),
            Some(sum) => add(sum, haul).map_err(|why| {
                Error::input(format!("{} and {name} cannot be added up, because {why}", names[0]))
            })?,
        }
    }
    let mut sum = sum.ok_or_else(|| Error::input("there is nothing to add up: name some hauls"))?;
    check_disjoint(&ranges)?;
    sum.ranges = joined(ranges.into_iter().map(|(range, _)| range).collect());
    if let Some(path) = output {
        write_pattern_file(path, |out| Ok(sum.write(out)?))?;
    }
    let HaulFile { rule, symmetry, soups, objects, samples, .. } = sum;
    Ok(MergeReport { soups, objects, samples, rule: usual_spelling(&rule), symmetry })
}

fn open(path: &Path, name: &str) -> Result<HaulFile> {
    let text = match name {
        "-" => whole_text(&mut std::io::stdin(), MAX_HAUL_BYTES),
        _ => std::fs::File::open(path).and_then(|mut file| whole_text(&mut file, MAX_HAUL_BYTES)),
    };
    let text = text.map_err(Error::reading(path))?;
    if !text.trim_start().starts_with('{') {
        return HaulFile::parse(&text).map_err(|why| Error::input(format!("{name} {why}")));
    }
    Checkpoint::read(text.as_bytes(), path).map(|checkpoint| HaulFile::of(&checkpoint))
}

/// The error says why `more` does not belong in the `sum`.
fn add(sum: &mut HaulFile, more: HaulFile) -> Result<(), String> {
    if sum.rule != more.rule {
        let [one, other] = [&sum.rule, &more.rule].map(|rule| quoted(&usual_spelling(rule)));
        return Err(format!("they are under different rules, {one} and {other}"));
    } else if sum.symmetry != more.symmetry {
        let [one, other] = [&sum.symmetry, &more.symmetry].map(|symmetry| quoted(symmetry));
        return Err(format!("their starts differ in symmetry or source, {one} and {other}"));
    } else if sum.max_population != more.max_population {
        let [one, other] = [sum.max_population, more.max_population]
            .map(|limit| limit.map_or("none".into(), |limit| limit.to_string()));
        return Err(format!("their limits on the population differ, {one} and {other}"));
    }
    let too_many = || "a count would pass 2^64 - 1".to_owned();
    let total = |haul: &HaulFile| haul.objects.values().sum::<u64>();
    total(sum).checked_add(total(&more)).ok_or_else(too_many)?;
    sum.soups = sum.soups.checked_add(more.soups).ok_or_else(too_many)?;
    sum.unresolved = sum.unresolved.checked_add(more.unresolved).ok_or_else(too_many)?;
    for (code, count) in more.objects {
        *sum.objects.entry(code).or_default() += count;
    }
    for (code, ids) in more.samples {
        let samples = sum.samples.entry(code).or_default();
        samples.extend(ids);
        samples.sort_by(|one, other| (one.len(), one).cmp(&(other.len(), other)));
        samples.truncate(SAMPLES);
    }
    Ok(())
}

fn usual_spelling(rule: &str) -> String {
    rule.parse::<Rule>().map_or(printable(rule), |rule| rule.to_string())
}

/// Fails if two of the ranges have an id in common. Each range comes with its file's name. Even
/// ranges with different roots can overlap: soup 10 of the root `a` is soup 0 of the root `a1`.
fn check_disjoint(ranges: &[(SoupRange, &str)]) -> Result<()> {
    // Cut each range where its numbers gain a digit. Call a root without its trailing digits a
    // *stem*. A piece then holds every id of its stem and its length that lies alphabetically
    // between its first id and its last. So pieces can be compared as intervals.
    let mut pieces = Vec::new();
    for (SoupRange { root, first, count }, name) in ranges {
        let stem = root.trim_end_matches(|symbol: char| symbol.is_ascii_digit());
        let (mut start, end) = (u128::from(*first), u128::from(*first) + u128::from(*count));
        while start < end {
            let next = end.min(10u128.pow(start.max(1).ilog10() + 1));
            let [first, last] = [start, next - 1].map(|number| format!("{root}{number}"));
            pieces.push(((stem, first.len()), first, last, name));
            start = next;
        }
    }
    pieces.sort();
    for [(kind, _, last, one), (other_kind, first, _, other)] in pieces.array_windows() {
        if kind == other_kind && first <= last {
            return Err(Error::input(format!(
                "{one} and {other} overlap: both have the soup {}, which would be counted twice",
                quoted(first)
            )));
        }
    }
    Ok(())
}

/// Sorts the ranges, and joins those that are consecutive.
fn joined(mut ranges: Vec<SoupRange>) -> Vec<SoupRange> {
    ranges.sort();
    ranges.dedup_by(|later, earlier| {
        let follows = later.root == earlier.root && later.first - earlier.first == earlier.count;
        if follows {
            earlier.count = earlier.count.saturating_add(later.count);
        }
        follows
    });
    ranges
}
