//! Tips for two common mistakes: another program's flag, and a pattern with no command before it.

use std::path::Path;

use clap::error::{ContextKind, ContextValue, ErrorKind};

use crate::format::{self, builtin};

/// Each of our flags, with the names that other programs use for it.
const OTHER_NAMES: [(&str, &[&str]); 7] = [
    ("-n", &["steps", "step", "gens", "gen", "generation", "iterations", "ticks", "count", "m"]),
    ("--soup", &["random", "density", "fill", "probability", "p"]),
    ("--size", &["width", "height", "rows", "cols", "columns", "grid", "s"]),
    ("--topology", &["wrap", "torus", "toroidal", "bounded", "infinite"]),
    ("--engine", &["gpu", "cpu", "algorithm", "algo", "a"]),
    ("--root", &["seed", "prefix"]),
    ("--output", &["out", "save"]),
];

/// Replaces clap's suggestion in `error` if we have a better one. `command` is the top-level
/// command.
pub(super) fn with_hint(mut error: clap::Error, command: &clap::Command) -> clap::Error {
    let typed = |kind| error.get(kind).map(ToString::to_string).unwrap_or_default();
    let tip = match error.kind() {
        ErrorKind::UnknownArgument => for_flag(&typed(ContextKind::InvalidArg), command),
        ErrorKind::InvalidSubcommand => for_command(&typed(ContextKind::InvalidSubcommand)),
        _ => None,
    };
    if let Some(tip) = tip {
        // The usage line would still name the flag that clap guessed.
        error.remove(ContextKind::Usage);
        error.remove(ContextKind::SuggestedArg);
        error.remove(ContextKind::SuggestedSubcommand);
        error.insert(ContextKind::Suggested, ContextValue::StyledStrs(vec![tip.into()]));
    }
    error
}

/// Suggests our equivalent of the unknown flag `typed`, if the subcommand has one.
fn for_flag(typed: &str, command: &clap::Command) -> Option<String> {
    let name = typed.strip_prefix('-')?.trim_start_matches('-').split('=').next()?;
    let &(flag, _) = OTHER_NAMES.iter().find(|(_, others)| others.contains(&name))?;
    let subcommand = std::env::args_os().nth(1).and_then(|word| command.find_subcommand(word));
    let subcommand = subcommand.or(command.find_subcommand("run"))?;
    let is_it = |argument: &&clap::Arg| match flag.strip_prefix("--") {
        Some(long) => argument.get_long() == Some(long),
        None => argument.get_short() == flag.chars().last(),
    };
    let argument = subcommand.get_arguments().find(is_it)?;
    Some(format!("use {flag} with `lifewarp {}`: {}", subcommand.get_name(), argument.get_help()?))
}

/// Suggests `view` and `run` if the unknown subcommand `typed` looks like a pattern.
fn for_command(typed: &str) -> Option<String> {
    let is_pattern = Path::new(typed).is_file()
        || typed.contains(['.', '/'])
        || format::is_apgcode(typed)
        || builtin::find(typed).is_some();
    is_pattern.then(|| {
        format!("to open a pattern, use `lifewarp view {typed}`; `lifewarp run {typed} -n 100` needs no window")
    })
}
