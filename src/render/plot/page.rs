//! The shapes that a plot is made of, and their form in SVG.

use std::io::{self, Write};

use crate::error::printable;
use crate::render::palette::Rgb;

/// A place on the page, in CSS pixels from its top-left corner.
pub(super) type Place = [f32; 2];

/// The size of an exponent, and how far it is raised, as shares of the size of its text.
pub(super) const EXPONENT_SIZE: f32 = 0.72;
pub(super) const EXPONENT_RISE: f32 = 0.42;

pub(super) struct Page {
    pub size: [f32; 2],
    /// They are drawn in order, on white.
    pub shapes: Vec<Shape>,
}

pub(super) enum Shape {
    /// A line through the points. If it is not `is_data`, it is a part of the axes or of a bar.
    Line {
        points: Vec<Place>,
        colour: Rgb,
        width: f32,
        is_data: bool,
    },
    Dot {
        centre: Place,
        radius: f32,
        colour: Rgb,
    },
    /// A filled convex polygon, whose corners go clockwise.
    Polygon {
        corners: Vec<Place>,
        colour: Rgb,
    },
    Text(Text),
}

pub(super) struct Text {
    pub words: String,
    /// Follows the words, small and raised. It is usually empty.
    pub exponent: String,
    /// A point on the baseline.
    pub at: Place,
    pub anchor: Anchor,
    pub size: f32,
    /// Whether it reads from the bottom up.
    pub is_upright: bool,
}

/// Which part of a text lies at its place.
#[derive(Clone, Copy)]
pub(super) enum Anchor {
    Start,
    Middle,
    End,
}

/// The colour of all text, and of the axes.
pub(super) const INK: Rgb = [34, 37, 43];

impl Page {
    pub fn write_svg(&self, out: &mut dyn Write) -> io::Result<()> {
        let [width, height] = self.size;
        writeln!(
            out,
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" font-family="Helvetica, Arial, sans-serif" fill="{}" stroke-linejoin="round">"#,
            hex(INK)
        )?;
        writeln!(out, r##"<rect width="{width}" height="{height}" fill="#ffffff"/>"##)?;
        for shape in &self.shapes {
            match shape {
                Shape::Line { points, colour, width, is_data } => {
                    let start = if *is_data { r#"polyline points=""# } else { r#"path d="M"# };
                    let (points, colour) = (listed(points), hex(*colour));
                    writeln!(
                        out,
                        r#"<{start}{points}" fill="none" stroke="{colour}" stroke-width="{width}"/>"#
                    )?;
                }
                Shape::Dot { centre: [x, y], radius, colour } => {
                    let colour = hex(*colour);
                    writeln!(
                        out,
                        r#"<circle cx="{x:.1}" cy="{y:.1}" r="{radius}" fill="{colour}"/>"#
                    )?;
                }
                Shape::Polygon { corners, colour } => writeln!(
                    out,
                    r#"<polygon points="{}" fill="{}"/>"#,
                    listed(corners),
                    hex(*colour)
                )?,
                Shape::Text(text) => text.write_svg(out)?,
            }
        }
        writeln!(out, "</svg>")
    }
}

impl Text {
    fn write_svg(&self, out: &mut dyn Write) -> io::Result<()> {
        let Self { at: [x, y], size, .. } = *self;
        let anchor = match self.anchor {
            Anchor::Start => "start",
            Anchor::Middle => "middle",
            Anchor::End => "end",
        };
        write!(out, r#"<text x="{x:.1}" y="{y:.1}" font-size="{size:.1}" text-anchor="{anchor}""#)?;
        if self.is_upright {
            write!(out, r#" transform="rotate(-90 {x:.1} {y:.1})""#)?;
        }
        write!(out, ">{}", escaped(&self.words))?;
        if !self.exponent.is_empty() {
            let (rise, size) = (-EXPONENT_RISE * size, EXPONENT_SIZE * size);
            let exponent = escaped(&self.exponent);
            write!(out, r#"<tspan dy="{rise:.1}" font-size="{size:.1}">{exponent}</tspan>"#)?;
        }
        writeln!(out, "</text>")
    }
}

fn listed(points: &[Place]) -> String {
    points.iter().map(|[x, y]| format!("{x:.1},{y:.1}")).collect::<Vec<_>>().join(" ")
}

fn hex([red, green, blue]: Rgb) -> String {
    format!("#{red:02x}{green:02x}{blue:02x}")
}

/// Escapes `text` for XML, because a pattern's name may hold any characters.
fn escaped(text: &str) -> String {
    printable(text).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
