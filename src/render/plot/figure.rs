//! What a plot shows: its titles, its axes and its data.

use std::str::FromStr;

use crate::error::{Error, Result, quoted};

/// Which axes of a plot are logarithmic. It parses from `x`, `y` or `xy`.
///
/// Such an axis has no place for 0, so points there are left out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct LogAxes {
    /// The horizontal axis.
    pub x: bool,
    /// The vertical axis.
    pub y: bool,
}

impl LogAxes {
    /// Whether `point` has a place on the axes.
    pub(crate) fn can_show(self, point: &DataPoint) -> bool {
        (point.x > 0.0 || !self.x) && (point.y > 0.0 || !self.y)
    }
}

impl FromStr for LogAxes {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.to_ascii_lowercase().replace([',', ' '], "").as_str() {
            "x" => Ok(Self { x: true, y: false }),
            "y" => Ok(Self { x: false, y: true }),
            "xy" | "yx" | "both" => Ok(Self { x: true, y: true }),
            _ => Err(Error::input(format!("{} names no axes: choose x, y or xy", quoted(text)))),
        }
    }
}

/// Panels one above another, which share a title and their x axis.
pub(crate) struct Figure {
    pub title: String,
    /// A smaller line below the title. It may be empty.
    pub subtitle: String,
    pub x: Axis,
    pub panels: Vec<Panel>,
    pub log: LogAxes,
}

pub(crate) struct Axis {
    pub name: String,
    /// If the values are not numbers, the labels of the positions 1, 2 and so on. Otherwise empty.
    pub categories: Vec<String>,
}

impl Axis {
    pub fn named(name: impl Into<String>) -> Self {
        Self { name: name.into(), categories: Vec::new() }
    }
}

pub(crate) struct Panel {
    pub y: Axis,
    pub curves: Vec<Curve>,
}

/// The points that share a colour and an entry in the legend, in order of x.
pub(crate) struct Curve {
    pub name: String,
    pub points: Vec<DataPoint>,
}

#[derive(Clone, Copy)]
pub(crate) struct DataPoint {
    pub x: f64,
    pub y: f64,
    /// Half the height of the point's error bar, if it has one.
    pub error: Option<f64>,
}
