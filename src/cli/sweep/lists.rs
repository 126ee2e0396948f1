//! Lists on the command line: items between commas, each a value or a range `FIRST..LAST:STEP`.

use std::ops::RangeInclusive;

use crate::cli::args::parse_probability;
use crate::life::Size;
use crate::numbers::parse_count;

/// Of a range that is written out.
const MOST_STEPS: u64 = 100_000;

#[derive(Clone)]
pub(super) struct Listed<T>(pub Vec<T>);

struct Stepped<T> {
    first: T,
    last: T,
    step: Option<T>,
}

/// `None` if it is no range.
fn stepped<T: PartialOrd + Default>(
    text: &str,
    parse: fn(&str) -> Result<T, String>,
) -> Result<Option<Stepped<T>>, String> {
    let Some((first, rest)) = text.split_once("..") else { return Ok(None) };
    let (last, step) = rest.split_once(':').map_or((rest, None), |(last, step)| (last, Some(step)));
    let range = Stepped {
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
    if steps < MOST_STEPS {
        Ok(steps)
    } else {
        Err("a range with a step has at most 100,000 values".into())
    }
}

fn whole(text: &str) -> Result<u64, String> {
    Ok(parse_count(text.trim())?)
}

fn wholes(
    Stepped { first, last, step }: Stepped<u64>,
) -> Result<impl Iterator<Item = u64>, String> {
    let step = step.unwrap_or(1);
    Ok((0..=check_steps((last - first) / step)?).map(move |index| first + index * step))
}

pub(super) fn parse_soups(text: &str) -> Result<Listed<f64>, String> {
    let Some(Stepped { first, last, step }) = stepped(text, parse_probability)? else {
        return parse_probability(text).map(|one| Listed(vec![one]));
    };
    let step = step.ok_or("a range of soups needs a step, as in 0.05..0.95:0.05")?;
    // So 0.15 is the very number that `--soup 0.15` would be.
    let tidy = |index: u64| ((first + index as f64 * step) * 1e12).round() / 1e12;
    Ok(Listed((0..=check_steps(((last - first) / step + 1e-9) as u64)?).map(tidy).collect()))
}

pub(super) fn parse_seeds(text: &str) -> Result<Listed<RangeInclusive<u64>>, String> {
    Ok(Listed(match stepped(text, whole)? {
        None => vec![whole(text)?..=whole(text)?],
        Some(Stepped { first, last, step: None }) => vec![first..=last],
        Some(range) => wholes(range)?.map(|seed| seed..=seed).collect(),
    }))
}

pub(super) fn parse_sizes(text: &str) -> Result<Listed<Size>, String> {
    let sizes = match stepped(text, whole)? {
        None => text.parse().map(|size| vec![size]),
        Some(range) => wholes(range)?.map(|side| Size::new(side, side)).collect(),
    };
    sizes.map(Listed).map_err(|why| why.to_string())
}

pub(super) fn joined<T: Clone>(lists: &[Listed<T>]) -> Vec<T> {
    lists.iter().flat_map(|list| list.0.clone()).collect()
}
