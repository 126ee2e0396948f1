//! The library of patterns, the contents of an archive and the names of rules, for the app's panels.

use std::ops::ControlFlow;
use std::path::Path;

use serde::Deserialize;
use serde_json::{Value, json};

use super::editors::with_image;
use super::start::origin_of;
use crate::editor::{Thumbnail, named_rules};
use crate::error::Result;
use crate::format::builtin::{Category, LibraryEntry};
use crate::format::collection::{self, CollectedFile};
use crate::render::Style;
use crate::render::live::Image;

#[derive(Deserialize)]
pub(super) struct LibraryQuery {
    words: String,
    category: Option<String>,
}

/// With no words and no category, the entries that are most worth seeing come first.
pub(super) fn search(LibraryQuery { words, category }: &LibraryQuery) -> Value {
    let category = category.as_deref().and_then(Category::from_name);
    let mut entries = LibraryEntry::search(words);
    if words.trim().is_empty() {
        let featured = LibraryEntry::featured();
        let others = LibraryEntry::all().into_iter().filter(|entry| !featured.contains(entry));
        entries = featured.iter().copied().chain(others).collect();
    }
    entries.retain(|entry| category.is_none_or(|wanted| entry.category() == wanted));
    let describe = |entry: &LibraryEntry| {
        let (name, title, description) = (entry.name(), entry.title(), entry.description());
        json!({ "name": name, "title": title, "description": description })
    };
    json!({
        "categories": Vec::from_iter(Category::ALL.map(|category| [category.name(), category.title()])),
        "entries": Vec::from_iter(entries.iter().map(describe)),
    })
}

/// Each entry's name is a path that begins with the archive's, and can be opened as a file.
pub(super) fn collection(archive: &Path) -> Result<Value> {
    if !collection::is_collection(archive) {
        return Ok(Value::Null);
    }
    let mut entries = Vec::new();
    collection::list(archive, |file| {
        entries.extend(file.map(|CollectedFile { path, title, description, .. }| {
            json!({ "name": path.to_string_lossy(), "title": title, "description": description })
        }));
        ControlFlow::Continue(())
    })?;
    Ok(entries.into())
}

/// A picture of at most `side` pixels a side. `text` is a name in the library, or an apgcode.
pub(super) fn thumbnail(text: String, side: u64, theme: &str, out: &mut Vec<u8>) -> Result<Value> {
    let origin = origin_of(text);
    let Some(Thumbnail { map, rule, .. }) = Thumbnail::of(&origin, [side; 2], None)? else {
        return Ok(Value::Null);
    };
    let style = Style { theme: theme.parse()?, ..Style::default() };
    Ok(json!({ "picture": with_image(Image::of_live_cells(&map, style, rule), out) }))
}

pub(super) fn rule_names() -> Value {
    named_rules().map(|(name, about)| json!([name, about])).collect()
}
