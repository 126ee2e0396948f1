//! Error messages for a rule that could not be found.

use super::built_in::BUILT_IN;
use super::file;
use super::folders::{EXTENSIONS, rule_name};
use super::source::Source;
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
                let (path, shown, name) = (printable(&found.path), quoted(name), printable(name));
                return Some(Error::input(format!(
                    "the rule file {path} is misnamed: it holds the rule {shown}, so rename it {name}.rule"
                )));
            }
        }
    }
    None
}

/// The error for a rule that is nowhere in `sources`. `notation_error` came from parsing `name` as
/// a rule string, and is shown if `name` looks like one.
pub(super) fn not_found(name: &str, notation_error: Error, sources: &[Source<'_>]) -> Error {
    let (shown, is_notation) = (quoted(name), Rule::resembles_notation(name));
    // LifeViewer implements these in code, so there is no table to find.
    if name.to_ascii_lowercase().ends_with("investigator") {
        return Error::input(format!(
            "{shown} is of the Investigator family, which is not supported: run it in Golly, or give its table as a .rule file"
        ));
    } else if is_notation && !file::is_name(name) {
        return notation_error;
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
    if is_notation {
        return Error::input(format!(
            "{notation_error}. If it names a rule file, that is missing: {absence}"
        ));
    }
    let hint = closest_name(name, sources)
        .map_or(String::new(), |close| format!(" (did you mean {}?)", printable(&close)));
    if !file::is_name(name) {
        return Error::input(format!(
            "{shown} is no rule that lifewarp knows, and no rule file has that name{hint}: write one like B3/S23"
        ));
    }
    let cause = format!(
        "the rule file for {shown} is missing: {absence}, and no rule of that name is built in{hint}"
    );
    Error::refusal(cause, Hint::NameRuleFolder)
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
    let name = simplified(name);
    let distance = |known: &str| strsim::damerau_levenshtein(&simplified(known), &name);
    let closest = known.into_iter().min_by_key(|known| distance(known))?;
    (distance(closest) <= 1 + closest.len() / 8).then(|| closest.to_owned())
}
