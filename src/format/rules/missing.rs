//! Error messages for a rule that could not be found.

use super::built_in::BUILT_IN;
use super::file;
use super::folders::{EXTENSIONS, rule_name};
use super::source::{RuleFile, Source};
use crate::error::{Error, printable, quoted};
use crate::hint::Hint;
use crate::life::Rule;
use crate::life::rule::{NAMED, aliases, simplified};

/// Looks for a file that holds the rule `name` under the wrong file name, such as `Snail.rule.txt`
/// or `Snail (1).rule`, and returns an error that says to rename it.
pub(super) fn misnamed(name: &str, sources: &[Source<'_>]) -> Option<Error> {
    let lower_name = name.to_lowercase();
    let has_second_extension = |file_name: &str| {
        EXTENSIONS.iter().any(|known| file_name.starts_with(&format!("{lower_name}.{known}.")))
    };
    for source in sources {
        for file_name in source.file_names() {
            let lower = file_name.to_lowercase();
            let is_text_of_that_name =
                lower == lower_name || lower.strip_suffix(".txt") == Some(&lower_name);
            let is_named_for_it = is_text_of_that_name || has_second_extension(&lower);
            if !is_named_for_it && rule_name(file_name).is_none() {
                continue;
            }
            let Ok(Some(found)) = source.file(file_name) else { continue };
            let declares_it = file::declared_name(&found.text)
                .is_some_and(|declared| declared.eq_ignore_ascii_case(name));
            if (declares_it || is_named_for_it) && found.defines_a_rule() {
                return Some(misnamed_error(name, &found));
            }
        }
    }
    None
}

fn misnamed_error(name: &str, found: &RuleFile) -> Error {
    Error::input(format!(
        "the rule file {} is misnamed: it holds the rule {}, so rename it {}.rule",
        found.path,
        quoted(name),
        printable(name)
    ))
}

/// The error for a rule that is nowhere in `sources`. `notation_error` came from parsing `name` as
/// a rule string, and is shown if `name` looks like one.
pub(super) fn not_found(name: &str, notation_error: Error, sources: &[Source<'_>]) -> Error {
    if let Some(refusal) = unsupported(name) {
        return refusal;
    }
    let mut places: Vec<String> = Vec::new();
    for source in sources {
        let place = match source {
            Source::Archive([]) => continue,
            Source::Archive(_) => "the zip archive".into(),
            Source::Folder { path, .. } => printable(&path.to_string_lossy()),
        };
        if !places.contains(&place) {
            places.push(place);
        }
    }
    let absence = format!("there is no {name}.rule in {}", places.join(", "));
    let hint = closest_name(name, sources)
        .map_or(String::new(), |close| format!(" (did you mean {}?)", printable(&close)));
    match (Rule::resembles_notation(name), file::is_name(name)) {
        (true, false) => notation_error,
        (true, true) => Error::input(format!(
            "{notation_error}. If it names a rule file, that is missing: {absence}"
        )),
        (false, true) => Error::refusal(
            format!(
                "the rule file for {} is missing: {absence}, and no rule of that name is built in{hint}",
                quoted(name)
            ),
            Hint::NameRuleFolder,
        ),
        (false, false) => Error::input(format!(
            "{} is no rule that lifewarp knows, and no rule file has that name{hint}: write one like B3/S23",
            quoted(name)
        )),
    }
}

/// The error for a rule that Golly or LifeViewer implements in code, and so has no table to find.
fn unsupported(name: &str) -> Option<Error> {
    name.to_ascii_lowercase().ends_with("investigator").then(|| {
        Error::input(format!(
            "{} is of the Investigator family, which is not supported: run it in Golly, or give its table as a .rule file",
            quoted(name)
        ))
    })
}

/// The known rule name that is closest to `name`, if it is within a typing mistake or two.
fn closest_name(name: &str, sources: &[Source<'_>]) -> Option<String> {
    let installed = sources.iter().flat_map(Source::file_names).filter_map(rule_name);
    let mut known: Vec<&str> = installed.collect();
    known.extend(NAMED.iter().map(|&(name, _)| name));
    known.extend(BUILT_IN.map(|table| table.name));
    for (alias, _) in aliases() {
        known.push(alias);
    }
    let distance = |known: &str| strsim::damerau_levenshtein(&simplified(known), &simplified(name));
    let closest = known.into_iter().min_by_key(|known| distance(known))?;
    (distance(closest) <= 1 + closest.len() / 8).then(|| closest.to_owned())
}
