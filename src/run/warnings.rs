//! Warns before a run starts if an output file will not look as its options suggest.

use super::{Notice, RunOptions};
use crate::export::OutputKind;
use crate::life::Rule;
use crate::render::palette::Palette;
use crate::render::{Colouring, PictureOptions, Theme};
use crate::simulation::{InitialCells, ResolvedStart};

pub(super) fn about_outputs(options: &RunOptions, start: &ResolvedStart) -> Vec<Notice> {
    let is_array_on_plane = start.universe.size().is_none()
        && matches!(&start.cells, InitialCells::List { pattern, .. } if pattern.is_an_array);
    let mut warnings = Vec::new();
    for path in &options.outputs {
        let why = match OutputKind::of(path) {
            Ok(OutputKind::Array(_)) if is_array_on_plane => Some(
                "holds only the box around the live cells, since the array runs on the infinite plane; the topology torus or bounded keeps its shape",
            ),
            Ok(OutputKind::Drawing) if options.picture.glow => {
                Some("has no glow, which only pixels can have")
            }
            Ok(kind) if kind.is_drawn() => ineffective_option(&options.picture, start.rule),
            _ => None,
        };
        warnings.extend(why.map(|why| Notice::Warning(format!("{} {why}", path.display()))));
    }
    warnings
}

/// If a picture option will have no visible effect, returns the reason, worded to follow a file's
/// name.
fn ineffective_option(picture: &PictureOptions, rule: Rule) -> Option<&'static str> {
    let is_up_close = picture.scale.is_none_or(|scale| scale.level == 0);
    let is_graded = picture.trails
        || picture.glow
        || matches!(picture.colouring, Colouring::Age | Colouring::Activity);
    let background = |theme| Palette::for_rule(theme, rule).dead;
    let has_own_colours = picture.theme != Theme::default()
        && background(picture.theme) == background(Theme::default());
    if picture.lines == Some(true) && picture.scale.is_some_and(|scale| scale.pixels == 1) {
        Some("has no grid lines, which need 2 pixels a cell")
    } else if is_up_close && rule.states() > 2 && is_graded {
        Some(
            "shows each state's own colour where single cells are seen, with no ages, activity, trails or glow",
        )
    } else if is_up_close && has_own_colours {
        Some(
            "has its rule's own colours, whatever the theme; the dead and the live colour can be set",
        )
    } else {
        None
    }
}
