//! The settings that the window remembers between launches. Losing them costs little, so errors in
//! reading or writing their file are ignored.

use std::fs::File;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::format::whole_text;
use crate::platform::files::write_atomically;
use crate::render::Style;

const FILE: &str = "settings.json";
const MAX_FILE_BYTES: u64 = 1 << 20;
const MAX_RECENT: usize = 20;

/// The folder for settings and recovery files.
pub(crate) fn own_folder() -> Option<PathBuf> {
    let named = std::env::var_os("LIFEWARP_CONFIG").filter(|folder| !folder.is_empty());
    named.map(PathBuf::from).or_else(|| Some(dirs::config_dir()?.join("lifewarp")))
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct WindowSize {
    pub points: [u32; 2],
    pub is_maximised: bool,
}

/// These fields are stored in the settings file, so their names and meanings must not change.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct WindowSettings {
    theme: String,
    colour_by: String,
    trails: bool,
    glow: bool,
    pub grid_lines: bool,
    pub graph: bool,
    pub patterns: bool,
    pub window: WindowSize,
    /// Recently used files, newest first.
    pub recent: Vec<PathBuf>,
    /// The folder that the pattern browser shows.
    pub folder: Option<PathBuf>,
}

impl Default for WindowSettings {
    fn default() -> Self {
        let style = Style::default();
        Self {
            theme: style.theme.name().into(),
            colour_by: style.colouring.name().into(),
            trails: style.has_trails,
            glow: style.has_glow,
            grid_lines: true,
            graph: true,
            patterns: false,
            window: WindowSize { points: [1280, 720], is_maximised: false },
            recent: Vec::new(),
            folder: None,
        }
    }
}

/// The valid settings in the settings file, if it exists and is a JSON object.
fn stored(folder: &Path) -> Option<Value> {
    let path = folder.join(FILE);
    path.metadata().ok().filter(|file| file.is_file() && file.len() <= MAX_FILE_BYTES)?;
    let text = whole_text(&mut File::open(path).ok()?, MAX_FILE_BYTES).ok()?;
    let mut settings: Map<String, Value> = serde_json::from_str(&text).ok()?;
    settings.retain(|name, value| WindowSettings::deserialize(json!({ name: value })).is_ok());
    Some(settings.into())
}

impl WindowSettings {
    pub fn load(folder: &Path) -> Self {
        stored(folder).and_then(|value| Self::deserialize(value).ok()).unwrap_or_default()
    }

    /// Saves only the settings that differ from `at_launch`. That way a command-line flag is not
    /// made permanent, and another window's changes are not overwritten.
    pub fn save(&self, at_launch: &Self, folder: &Path) {
        let (Ok(Value::Object(now)), Ok(before)) =
            (serde_json::to_value(self), serde_json::to_value(at_launch))
        else {
            return;
        };
        let mut kept = stored(folder).unwrap_or_default();
        for (name, value) in now.into_iter().filter(|(name, value)| before[name] != *value) {
            kept[name] = value;
        }
        if self != at_launch && std::fs::create_dir_all(folder).is_ok() {
            let _ = write_atomically(&folder.join(FILE), |out| Ok(writeln!(out, "{kept:#}")?));
        }
    }

    pub fn style(&self) -> Style {
        Style {
            theme: self.theme.parse().unwrap_or_default(),
            colouring: self.colour_by.parse().unwrap_or_default(),
            has_trails: self.trails,
            has_glow: self.glow,
            ..Style::default()
        }
    }

    pub fn with_style(self, style: Style) -> Self {
        let (theme, colour_by) = (style.theme.name().into(), style.colouring.name().into());
        Self { theme, colour_by, trails: style.has_trails, glow: style.has_glow, ..self }
    }

    pub fn note_recent(&mut self, file: &Path) {
        // JSON cannot hold a path that is not valid Unicode.
        let Some(file) = std::path::absolute(file).ok().filter(|file| file.to_str().is_some())
        else {
            return;
        };
        self.recent.retain(|known| *known != file);
        self.recent.insert(0, file);
        self.recent.truncate(MAX_RECENT);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_byte_order_mark_or_one_bad_value_loses_no_other_setting() {
        let folder = tempfile::tempdir().unwrap();
        let edited = "\u{feff}{\"graph\": false, \"patterns\": \"true\"}";
        std::fs::write(folder.path().join(FILE), edited).unwrap();
        let loaded = WindowSettings::load(folder.path());
        assert_eq!(loaded, WindowSettings { graph: false, ..WindowSettings::default() });
        let changed = WindowSettings { grid_lines: false, ..loaded.clone() };
        changed.save(&loaded, folder.path());
        assert_eq!(WindowSettings::load(folder.path()), changed);
    }

    #[test]
    fn only_changes_are_saved_and_a_damaged_file_is_harmless() {
        let folder = tempfile::tempdir().unwrap();
        let flagged = WindowSettings { trails: true, ..WindowSettings::default() };
        for damage in [&b""[..], b"[1]", b"{\"window\": -3}", b"{\"glow\": tr", b"\xff\0"] {
            std::fs::write(folder.path().join(FILE), damage).unwrap();
            assert_eq!(WindowSettings::load(folder.path()), WindowSettings::default());
            WindowSettings { glow: true, ..flagged.clone() }.save(&flagged, folder.path());
            assert_eq!(
                WindowSettings::load(folder.path()),
                WindowSettings { glow: true, ..WindowSettings::default() }
            );
        }
    }
}
