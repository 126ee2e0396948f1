//! Parses a sweep's lists. Clap splits a list at its commas, and each item is then one value or a
//! range `FIRST..LAST:STEP`.

use std::ops::RangeInclusive;

use crate::cli::args::parse_probability;
use crate::life::Size;
use crate::numbers::parse_count;

/// The most values that a range may expand to.
const MAX_RANGE_VALUES: u64 = 100_000;

/// The values that one item of a list stands for.
#[derive(Clone)]
pub(super) struct ListItem<T>(pub Vec<T>);

struct SteppedRange<T> {
    first: T,
    last: T,
    step: Option<T>,
}

/// Returns `None` if `text` is a single value.
fn parse_range<T: PartialOrd + Default>(
    text: &str,
    parse: fn(&str) -> Result<T, String>,
) -> Result<Option<SteppedRange<T>>, String> {
    let Some((first, rest)) = text.split_once("..") else { return Ok(None) };
    let (last, step) = rest.split_once(':').map_or((rest, None), |(last, step)| (last, Some(step)));
    let range = SteppedRange {
        first: parse(first)?,
        last: parse(last.trim_start_matches('='))?,
        step: step.map(parse).transpose()?,
    };
    if range.first <= range.last && range.step.as_ref().is_none_or(|step| *step > T::default()) {
        Ok(Some(range))
    } else {
        Err("a range goes upward, by a step above 0".into())
    }
}

fn check_steps(steps: u64) -> Result<u64, String> {
    if steps >= MAX_RANGE_VALUES {
        return Err("a range with a step has at most 100,000 values".into());
    }
    Ok(steps)
}

fn parse_integer(text: &str) -> Result<u64, String> {
    Ok(parse_count(text.trim())?)
}

fn expand_range(range: SteppedRange<u64>) -> Result<impl Iterator<Item = u64>, String> {
    let SteppedRange { first, last, step } = range;
    let step = step.unwrap_or(1);
    Ok((0..=check_steps((last - first) / step)?).map(move |index| first + index * step))
}

/// Parses an item of `--soup`, `--synchrony` or `--noise`.
pub(super) fn parse_probabilities(text: &str) -> Result<ListItem<f64>, String> {
    let Some(SteppedRange { first, last, step }) = parse_range(text, parse_probability)? else {
        return parse_probability(text).map(|one| ListItem(vec![one]));
    };
    let step = step.ok_or("a range of probabilities needs a step, as in 0.05..0.95:0.05")?;
    // Round off the accumulated error, so that 0.15 in a range equals `--soup 0.15` exactly. A
    // range of tiny values, as of noise, is rounded to more decimal places.
    let places = if last < 1e-6 { 1e18 } else { 1e12 };
    let value_at = |index: u64| ((first + index as f64 * step) * places).round() / places;
    Ok(ListItem((0..=check_steps(((last - first) / step + 1e-9) as u64)?).map(value_at).collect()))
}

/// A range of seeds with no step is not expanded, so it can be of any length.
pub(super) fn parse_seeds(text: &str) -> Result<ListItem<RangeInclusive<u64>>, String> {
    Ok(ListItem(match parse_range(text, parse_integer)? {
        None => vec![parse_integer(text)?..=parse_integer(text)?],
        Some(SteppedRange { first, last, step: None }) => vec![first..=last],
        Some(range) => expand_range(range)?.map(|seed| seed..=seed).collect(),
    }))
}

pub(super) fn parse_sizes(text: &str) -> Result<ListItem<Size>, String> {
    let sizes = match parse_range(text, parse_integer)? {
        None => text.parse().map(|size| vec![size]),
        Some(range) => expand_range(range)?.map(|side| Size::new(side, side)).collect(),
    };
    sizes.map(ListItem).map_err(|why| why.to_string())
}

pub(super) fn flatten<T: Clone>(lists: &[ListItem<T>]) -> Vec<T> {
    lists.iter().flat_map(|list| list.0.clone()).collect()
}
