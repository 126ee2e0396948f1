//! `lifewarp patterns`: searches the library of built-in patterns, or a collection of files.

use std::io::IsTerminal;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use serde_json::json;

use super::ending::Ending;
use super::output;
use crate::error::{Result, printable, quoted};
use crate::format::builtin::{Category, LibraryEntry, similar_names};
use crate::format::collection::{self, CollectedFile};
use crate::numbers::{count_with_noun, grouped};

/// A search that finds more than this prints one line for each, without the descriptions.
const MAX_DESCRIBED: usize = 30;
const LINE_WIDTH: usize = 100;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  lifewarp patterns
  lifewarp patterns glider gun
  lifewarp patterns period 30 --category oscillator --json
  lifewarp patterns gun --in .")]
pub(super) struct Args {
    /// Find the patterns that have all these words in their names, descriptions or discoverers
    words: Vec<String>,
    /// Keep only this kind of built-in pattern
    #[arg(long, value_parser = category_parser(), conflicts_with = "collection")]
    category: Option<Category>,
    /// Search the files in this folder or zip archive, instead of the built-in patterns
    #[arg(long = "in", value_name = "FOLDER|ZIP")]
    collection: Option<PathBuf>,
    /// List every pattern. With no words, a terminal is otherwise shown only a few of the best
    #[arg(long)]
    all: bool,
    /// Print a JSON array, with an object for each pattern
    #[arg(long)]
    json: bool,
}

fn category_parser() -> impl TypedValueParser<Value = Category> {
    let names = PossibleValuesParser::new(Category::ALL.map(Category::name));
    names.try_map(|name| Category::from_name(&name).ok_or("there is no such category"))
}

/// A pattern as it is printed.
struct Row {
    name: String,
    title: String,
    /// A built-in pattern's behaviour, or a file's rule.
    detail: String,
    description: String,
}

impl Row {
    fn of_entry(entry: &LibraryEntry) -> Self {
        let credit = entry.discoverer().map(|name| format!(" Found by {name}."));
        let description = entry.description() + &credit.unwrap_or_default();
        Self { name: entry.name(), title: entry.title(), detail: entry.behaviour(), description }
    }

    fn of_file(file: &CollectedFile) -> Self {
        let credit = file.author.as_ref().map(|name| format!(" By {name}."));
        Self {
            name: printable(&file.path.to_string_lossy()),
            title: file.title.clone(),
            detail: file.rule.clone().unwrap_or_default(),
            description: file.description.clone() + &credit.unwrap_or_default(),
        }
    }
}

pub(super) fn run(args: &Args) -> Result<Ending> {
    let words = args.words.join(" ");
    match &args.collection {
        Some(root) => search_collection(args, root, &words)?,
        None => search_library(args, &words)?,
    }
    Ok(Ending::Done)
}

fn search_library(args: &Args, words: &str) -> Result<()> {
    let mut found = LibraryEntry::search(words);
    found.retain(|entry| args.category.is_none_or(|category| entry.category() == category));
    let wants_a_list = args.all || args.category.is_some() || !words.is_empty();
    if args.json {
        return output::print_json(&found);
    } else if !wants_a_list && std::io::stdout().is_terminal() {
        return output::print(overview());
    } else if found.is_empty() {
        let similar = similar_names(words).into_iter().next().filter(|_| args.category.is_none());
        let hint = similar.map(|name| format!(": did you mean {name}?")).unwrap_or_default();
        output::note(format_args!("no built-in pattern matches {}{hint}", quoted(words)));
    }
    print(&found.iter().map(Row::of_entry).collect::<Vec<_>>())
}

/// The featured patterns, and how to find the others.
fn overview() -> String {
    let featured: Vec<Row> = LibraryEntry::featured().iter().map(Row::of_entry).collect();
    let all = LibraryEntry::all();
    let mut text = table(&featured).join("\n");
    text += "\n\nOpen one with `lifewarp view NAME`. ";
    text += &format!("There are {} in all:\n\n", grouped(all.len() as u64));
    for category in Category::ALL {
        let count = all.iter().filter(|entry| entry.category() == category).count();
        text += &format!("{count:>5}  {:<12}{}\n", category.name(), category.description());
    }
    text + "\n`lifewarp patterns WORDS` searches them, and --category or --all lists them."
}

fn search_collection(args: &Args, root: &Path, words: &str) -> Result<()> {
    let mut files = Vec::new();
    let is_whole = collection::list(root, |file| {
        files.extend(file);
        ControlFlow::Continue(())
    })?;
    let (count, place) = (files.len() as u64, printable(&root.to_string_lossy()));
    if !is_whole {
        let searched = count_with_noun(count, "pattern");
        output::warn(format_args!("{place} has too many files: only {searched} were searched"));
    }
    let found = collection::search(files.iter(), words);
    if args.json {
        return output::print_json(&found.into_iter().map(as_json).collect::<Vec<_>>());
    } else if files.is_empty() {
        output::note(format_args!("{place} holds no pattern files"));
    } else if found.is_empty() {
        output::note(format_args!("no pattern in {place} matches {}", quoted(words)));
    }
    print(&found.into_iter().map(Row::of_file).collect::<Vec<_>>())
}

fn as_json(file: &CollectedFile) -> serde_json::Value {
    json!({
        "name": file.path.to_string_lossy(),
        "title": file.title,
        "category": file.folder,
        "description": file.description,
        "rule": file.rule.as_deref().unwrap_or("B3/S23"),
        "discoverer": file.author,
    })
}

fn print(rows: &[Row]) -> Result<()> {
    let mut lines = Vec::new();
    for (row, line) in rows.iter().zip(table(rows)) {
        lines.push(line);
        if rows.len() <= MAX_DESCRIBED {
            lines.extend(wrapped(&row.description));
        }
    }
    if lines.is_empty() { Ok(()) } else { output::print(lines.join("\n")) }
}

/// A line for each row, in columns. An unusually long cell pushes the rest of its line along.
fn table(rows: &[Row]) -> Vec<String> {
    const MAX_COLUMN: usize = 32;
    let width = |text: fn(&Row) -> &String| {
        rows.iter().map(|row| text(row).chars().count()).max().unwrap_or(0).min(MAX_COLUMN)
    };
    let (names, titles) = (width(|row| &row.name), width(|row| &row.title));
    let line = |Row { name, title, detail, .. }: &Row| {
        format!("{name:<names$}  {title:<titles$}  {detail}").trim_end().to_owned()
    };
    rows.iter().map(line).collect()
}

/// Breaks `text` into indented lines.
fn wrapped(text: &str) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split_whitespace() {
        match lines.last_mut() {
            Some(line) if line.len() + word.len() < LINE_WIDTH => *line += &format!(" {word}"),
            _ => lines.push(format!("    {word}")),
        }
    }
    lines
}
