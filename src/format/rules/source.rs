//! Reading rule files from a folder or a zip archive.
//!
//! An old `.table` or `.tree` file is the body of a single section, with its colours in a separate
//! `.colors` file. These are combined into the text of a `.rule` file, the form in which every
//! table is stored.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::file::{self, MAX_FILE_BYTES};
use super::folders::{EXTENSIONS, rule_name};
use crate::error::{Error, Result, printable};
use crate::format::scanner::{starts_with_any_case, whole_text};
use crate::life::Rule;
use crate::platform::os;

/// Whether this is the name of a rule file or of a `.colors` file.
pub(crate) fn is_rule_file(file_name: &str) -> bool {
    rule_name(file_name).is_some() || file_name.to_ascii_lowercase().ends_with(".colors")
}

/// A place that is searched for rule files.
pub(super) enum Source<'a> {
    Archive(&'a [RuleFile]),
    Folder { path: PathBuf, file_names: BTreeSet<String> },
}

/// The text of a rule file, or of a `.colors` file.
#[derive(Clone)]
pub(crate) struct RuleFile {
    /// Where the file was found. For a file in an archive, this is only its name.
    pub path: String,
    pub text: String,
}

impl Source<'_> {
    pub fn folder(path: PathBuf) -> Self {
        Self::Folder { file_names: os::file_names(&path), path }
    }

    pub fn file_names(&self) -> Vec<&str> {
        match self {
            Self::Archive(files) => files.iter().map(|file| file.path.as_str()).collect(),
            Self::Folder { file_names, .. } => file_names.iter().map(String::as_str).collect(),
        }
    }

    /// Reads the file with this name, ignoring case but preferring an exact match.
    ///
    /// The name is only compared with the folder's listing, so it cannot reach a file elsewhere.
    pub fn file(&self, file_name: &str) -> Result<Option<RuleFile>> {
        let alike = self.file_names().into_iter().filter(|own| own.eq_ignore_ascii_case(file_name));
        let Some(own) = alike.min_by_key(|&own| own != file_name) else { return Ok(None) };
        match self {
            Self::Archive(files) => Ok(files.iter().find(|file| file.path == own).cloned()),
            Self::Folder { path, .. } if os::is_file(&path.join(own)) => {
                RuleFile::open(&path.join(own)).map(Some)
            }
            Self::Folder { .. } => Ok(None),
        }
    }

    /// The first of `name.rule`, `name.table` and `name.tree` that defines a rule. As in Golly, a
    /// `.rule` file that only gives colours is skipped.
    pub fn definition(&self, name: &str) -> Result<Option<RuleFile>> {
        for extension in EXTENSIONS {
            match self.file(&format!("{name}.{extension}"))? {
                Some(found) if extension == "rule" && !found.defines_a_rule() => {}
                Some(found) => return Ok(Some(found)),
                None => {}
            }
        }
        Ok(None)
    }
}

impl RuleFile {
    pub(super) fn open(path: &Path) -> Result<Self> {
        let text = os::open(path)
            .and_then(|mut file| whole_text(&mut file, MAX_FILE_BYTES))
            .map_err(Error::reading(path))?;
        Ok(Self { path: path.to_string_lossy().into(), text })
    }

    pub fn defines_a_rule(&self) -> bool {
        file::has_table(&self.text) || self.has_line("n_states") || self.has_line("num_states")
    }

    /// Whether any line begins with `start`, ignoring case.
    fn has_line(&self, start: &str) -> bool {
        self.text.lines().any(|line| starts_with_any_case(line, start))
    }

    /// The section heading to add, if the text is an old `.table` or `.tree` file.
    fn bare_section(&self) -> Option<&'static str> {
        let has_line = |start| self.has_line(start);
        if has_line("@rule") || has_line("@table") || has_line("@tree") {
            None
        } else if has_line("num_states") || has_line("num_nodes") {
            Some("@TREE")
        } else {
            (has_line("n_states") || has_line("symmetries")).then_some("@TABLE")
        }
    }

    /// Reads the rule. The files that give it colours and state names are looked for in `sources`.
    pub(super) fn read(&self, sources: &[Source<'_>]) -> Result<Rule> {
        let text_of = |file_name: String| {
            let found = sources.iter().find_map(|source| source.file(&file_name).ok().flatten());
            found.map(|file| file.text)
        };
        let stem = Path::new(&self.path).file_stem().unwrap_or_default().to_string_lossy();
        let (mut text, mut first_line) = (self.text.clone(), 1);
        if let Some(heading) = self.bare_section() {
            let name = stem.replace(|c| !file::is_name_symbol(c), "_");
            (text, first_line) = (format!("@RULE {name}\n{heading}\n{text}"), -1);
            if let Some(colours) = text_of(format!("{stem}.colors")) {
                text += &colours_section(&colours);
            }
        }
        // `Foo-x` takes the colours and names that it lacks from `Foo-shared`.
        if let Some((family, _)) = stem.rsplit_once('-')
            && let Some(shared) = text_of(format!("{family}-shared.rule"))
        {
            text += &file::inherited(&shared);
        }
        file::read(&text, &printable(&self.path), first_line)
    }
}

/// Converts a `.colors` file to a `@COLORS` section, by removing `color =` or `gradient =` from
/// each line.
fn colours_section(colours: &str) -> String {
    let mut section = String::from("\n@COLORS");
    for line in colours.lines() {
        let line = line.trim_start();
        if let Some(numbers) = line.strip_prefix("color").or(line.strip_prefix("gradient")) {
            section += "\n";
            section += numbers.trim_start_matches([' ', '\t', '=']);
        }
    }
    section
}
