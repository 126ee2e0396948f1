//! Parses `--rotate`, `--flip`, `--crop` and `--add` into one list.
//!
//! Their order matters, and clap's derive macro loses the order between different flags, so the
//! traits are implemented by hand.

use std::path::PathBuf;

use clap::{Arg, ArgAction, ArgMatches, Command};

use crate::life::{Point, Rect, Turn};

#[derive(Clone)]
pub(super) enum Transform {
    Turn(&'static [Turn]),
    Crop(Rect),
    Add { pattern: PathBuf, at: Point },
}

pub(super) struct Transforms(pub Vec<Transform>);

type Parsed = Result<Transform, String>;

struct TransformFlag {
    name: &'static str,
    value: &'static str,
    help: &'static str,
    parse: fn(&str) -> Parsed,
}

#[rustfmt::skip]
const FLAGS: [TransformFlag; 4] = [
    TransformFlag { name: "rotate", value: "DEGREES", help: "Turn it clockwise by 90, 180 or 270", parse: parse_rotation },
    TransformFlag { name: "flip", value: "AXIS", help: "x swaps left and right, and y top and bottom", parse: parse_flip },
    TransformFlag { name: "crop", value: "X,Y,W,H", help: "Keep only these cells", parse: parse_crop },
    TransformFlag { name: "add", value: "PATTERN@X,Y", help: "Add a pattern, with its top-left corner there", parse: parse_addition },
];

fn parse_rotation(text: &str) -> Parsed {
    Ok(Transform::Turn(match text.trim() {
        "90" | "-270" => &[Turn::Clockwise],
        "180" | "-180" => &[Turn::LeftRight, Turn::TopBottom],
        "270" | "-90" => &[Turn::Anticlockwise],
        _ => return Err("choose 90, 180 or 270".into()),
    }))
}

fn parse_flip(text: &str) -> Parsed {
    Ok(Transform::Turn(match text.trim() {
        "x" | "X" => &[Turn::LeftRight],
        "y" | "Y" => &[Turn::TopBottom],
        _ => return Err("choose x or y".into()),
    }))
}

fn parse_crop(text: &str) -> Parsed {
    text.parse().map(Transform::Crop).map_err(|why| why.to_string())
}

fn parse_addition(text: &str) -> Parsed {
    let (pattern, at) = text.rsplit_once('@').ok_or("say where it goes, as in glider@10,-4")?;
    let at = at.parse::<Point>().and_then(Point::checked).map_err(|why| why.to_string())?;
    Ok(Transform::Add { pattern: pattern.into(), at })
}

impl clap::Args for Transforms {
    fn augment_args(command: Command) -> Command {
        command.args(FLAGS.map(|TransformFlag { name, value, help, parse }| {
            Arg::new(name)
                .long(name)
                .value_name(value)
                .help(help)
                .help_heading("Changes, made in the order given")
                .action(ArgAction::Append)
                .allow_hyphen_values(true)
                .value_parser(parse)
        }))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl clap::FromArgMatches for Transforms {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let mut placed = Vec::new();
        for flag in &FLAGS {
            if let Some(indices) = matches.indices_of(flag.name)
                && let Some(values) = matches.get_many::<Transform>(flag.name)
            {
                placed.extend(indices.zip(values));
            }
        }
        placed.sort_by_key(|&(place, _)| place);
        Ok(Self(placed.into_iter().map(|(_, transform)| transform.clone()).collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        *self = Self::from_arg_matches(matches)?;
        Ok(())
    }
}
