//! A collection: the pattern files in a folder or in a zip archive, such as LifeWiki's.
//!
//! [`list`] reads the start of each file, and gives a [`CollectedFile`] with the title and the
//! description that its comments hold. A file in an archive gets the path that it would have if the
//! archive were a folder, such as `all.zip/glider.rle`, and [`super::open`] accepts such paths.

use std::fs::File;
use std::io::Read;
use std::ops::{ControlFlow, Deref};
use std::path::{Path, PathBuf};

use super::archive::{self, ArchiveFile};
use super::query::Query;
use super::reader::Heading;
use super::saving::Format;
use crate::error::{Error, Result, printable};
use crate::platform::os;

/// Limits on searching a folder: the patterns found, the entries visited, and the depth.
const MAX_FILES: usize = 100_000;
const MAX_ENTRIES: usize = 500_000;
const MAX_DEPTH: usize = 12;
/// How much of each file is read for its comments.
const HEADING_BYTES: u64 = 16 << 10;
const MAX_DESCRIPTION_CHARS: usize = 600;

/// A pattern file, and what its comments say.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct CollectedFile {
    pub path: PathBuf,
    /// The pattern's name, or else the file's.
    pub title: String,
    /// The folder within the collection, with `/` between its parts. It is empty at the top.
    pub folder: String,
    pub description: String,
    pub author: Option<String>,
    /// The rule, as the file writes it.
    pub rule: Option<String>,
}

impl CollectedFile {
    /// Describes the file at `path`, which may be within an archive. Its folder is given in full.
    pub fn at(path: &Path) -> Self {
        let heading = match archive::containing(path) {
            Some((archive, name)) => ArchiveFile::open(archive)
                .map(|mut archive| heading_in_archive(&mut archive, &name))
                .unwrap_or_default(),
            None => heading_of_file(path),
        };
        let folder = printable(&path.parent().unwrap_or(path).to_string_lossy());
        Self { folder, ..Self::new(path.into(), path, heading) }
    }

    fn new(path: PathBuf, root: &Path, heading: Heading) -> Self {
        let within = path.parent().and_then(|folder| folder.strip_prefix(root).ok());
        let parts: Vec<_> =
            within.into_iter().flatten().map(|part| part.to_string_lossy()).collect();
        let folder = printable(&parts.join("/"));
        let mut file = Self { path, folder, author: heading.author, ..Self::default() };
        file.rule = heading.rule.as_deref().map(printable);
        let file_name = file.file_name();
        // Many files give their own file name as the pattern's name, or as their first comment.
        let is_file_name = |text: &str| text.trim().eq_ignore_ascii_case(&file_name);
        let comments = heading.comments.iter().map(String::as_str);
        file.description = description(comments.filter(|line| !is_file_name(line)));
        file.title = heading.name.filter(|name| !is_file_name(name)).unwrap_or(file_name.clone());
        file
    }

    /// The folder that it is in, and each folder of the collection that holds that one.
    pub fn folders(&self) -> impl Iterator<Item = &str> {
        let ends = self.folder.match_indices('/').map(|(at, _)| at).chain([self.folder.len()]);
        ends.filter(|&end| end > 0).map(|end| &self.folder[..end])
    }

    pub fn file_name(&self) -> String {
        printable(&self.path.file_name().unwrap_or_default().to_string_lossy())
    }
}

/// Joins a file's comments into a paragraph, without links and without commands for a viewer.
fn description<'a>(comments: impl Iterator<Item = &'a str>) -> String {
    let text = comments.collect::<Vec<_>>().join(" ");
    let mut parts = text.split("[[");
    let first = parts.next();
    let after_commands = parts.map(|part| part.split_once("]]").unwrap_or_default().1);
    let is_link = |word: &&str| word.contains("://") || word.starts_with("www.");
    let words = first.into_iter().chain(after_commands).flat_map(str::split_whitespace);
    let mut description = words.filter(|word| !is_link(word)).collect::<Vec<_>>().join(" ");
    if let Some((end, _)) = description.char_indices().nth(MAX_DESCRIPTION_CHARS) {
        description.truncate(description[..end].rfind(' ').unwrap_or(end));
        description.push('…');
    }
    description
}

fn heading_of(input: impl Read) -> Heading {
    super::read_heading(&mut input.take(HEADING_BYTES))
}

fn heading_of_file(path: &Path) -> Heading {
    // Opening a pipe would wait for a writer.
    let file = path.is_file().then(|| File::open(path).ok()).flatten();
    file.map(heading_of).unwrap_or_default()
}

fn heading_in_archive(archive: &mut ArchiveFile, name: &str) -> Heading {
    archive.reader_of(name).map(heading_of).unwrap_or_default()
}

fn has_pattern_extension(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    extension == "mcl" || !extension.is_empty() && Format::of_path(path).is_some()
}

fn has_extension(path: &Path, wanted: &str) -> bool {
    path.extension().is_some_and(|own| own.eq_ignore_ascii_case(wanted))
}

/// Whether `path` is a folder, or an archive with several patterns of which none is the main one.
pub(crate) fn is_collection(path: &Path) -> bool {
    path.is_dir()
        || has_extension(path, "zip")
            && ArchiveFile::open(path).is_ok_and(|archive| archive.holds_many_patterns())
}

/// Fails if `root` cannot be listed.
pub(crate) fn check(root: &Path) -> Result<()> {
    list(root, |_| ControlFlow::Break(())).map(drop)
}

/// Calls `found` for each pattern file in the folder or archive `root`, in the order of their paths.
/// It is also called with `None` for each other entry of a folder, so that it can end a long search.
///
/// Returns `false` if some files were left out, because `found` stopped it or there are too many.
pub(crate) fn list(
    root: &Path,
    mut found: impl FnMut(Option<CollectedFile>) -> ControlFlow<()>,
) -> Result<bool> {
    let mut count = 0;
    let mut found = |file: Option<CollectedFile>| {
        count += usize::from(file.is_some());
        if count > MAX_FILES { ControlFlow::Break(()) } else { found(file) }
    };
    if os::is_file(root) || !root.metadata().map_err(Error::reading(root))?.is_dir() {
        let archive = ArchiveFile::open(root)?;
        return Ok(list_archive(archive, root, root, &mut found).is_continue());
    }
    root.read_dir().map_err(Error::reading(root))?;
    let is_shown = |entry: &walkdir::DirEntry| {
        entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
    };
    let walk = walkdir::WalkDir::new(root).max_depth(MAX_DEPTH);
    let by_name = walk.sort_by_key(|entry| entry.file_name().to_ascii_lowercase());
    let mut entries = by_name.into_iter().filter_entry(is_shown).flatten();
    let listing = entries.by_ref().take(MAX_ENTRIES).try_for_each(|entry| {
        let path = entry.into_path();
        let is_archive = has_extension(&path, "zip");
        let is_wanted = is_archive || has_extension(&path, "lwc") || has_pattern_extension(&path);
        if !is_wanted || !path.is_file() {
            return found(None);
        } else if !is_archive {
            let heading = heading_of_file(&path);
            return found(Some(CollectedFile::new(path, root, heading)));
        }
        let Ok(mut archive) = ArchiveFile::open(&path) else { return found(None) };
        match archive.main_pattern() {
            Some(name) => {
                let heading = heading_in_archive(&mut archive, &name);
                found(Some(CollectedFile::new(path, root, heading)))
            }
            None => list_archive(archive, &path, root, &mut found),
        }
    });
    Ok(listing.is_continue() && entries.next().is_none())
}

/// Lists the patterns in `archive`, which is at `path` in the collection `root`.
fn list_archive(
    mut archive: ArchiveFile,
    path: &Path,
    root: &Path,
    found: &mut dyn FnMut(Option<CollectedFile>) -> ControlFlow<()>,
) -> ControlFlow<()> {
    let mut names = archive.names();
    names.retain(|name| has_pattern_extension(name.as_ref()));
    names.sort_by_cached_key(|name| name.to_lowercase());
    for name in names {
        let heading = heading_in_archive(&mut archive, &name);
        found(Some(CollectedFile::new(archive::path_of(path, &name), root, heading)))?;
    }
    ControlFlow::Continue(())
}

/// The files that have all of `words` in their names or comments, the closest matches first.
pub(crate) fn search<F>(files: impl Iterator<Item = F>, words: &str) -> Vec<F>
where
    F: Deref<Target = CollectedFile>,
{
    Query::new(words).best_first(files, |file| {
        let [author, rule] = [&file.author, &file.rule].map(|text| text.as_deref().unwrap_or(""));
        [
            format!("{}\n{}", file.title, file.file_name()),
            file.folder.clone(),
            format!("{}\n{author}\n{rule}", file.description),
        ]
    })
}
