//! The buttons' icons, as vector shapes in a square of 16 points.

use egui::{Button, Color32, Painter, Pos2, Shape, Stroke, Ui, vec2};

use super::style::command_button;
use crate::editor::Command;
use crate::view::link::EditorLink;

type Vertex = (f32, f32);

#[derive(Clone, Copy)]
pub(super) enum IconPart {
    Path(&'static [Vertex]),
    /// A filled polygon, which must be convex.
    Solid(&'static [Vertex]),
    /// A centre and a radius.
    Disc(Vertex, f32),
    /// A centre, a radius, and the start and end angles in degrees, clockwise from the right.
    Arc(Vertex, f32, [i16; 2]),
}

use IconPart::{Arc, Disc, Path, Solid};

pub(super) type Icon = &'static [IconPart];

#[rustfmt::skip]
mod drawings {
    use super::*;

    pub const RESET: Icon = &[Path(&[(2., 3.), (2., 13.)]), Solid(&[(3., 8.), (9., 3.), (9., 13.)]), Solid(&[(9., 8.), (15., 3.), (15., 13.)])];
    pub const STEP_BACK: Icon = &[Solid(&[(3., 8.), (10., 3.), (10., 13.)]), Path(&[(12.5, 3.), (12.5, 13.)])];
    pub const STEP: Icon = &[Path(&[(3.5, 3.), (3.5, 13.)]), Solid(&[(6., 3.), (13., 8.), (6., 13.)])];
    pub const BIG_STEP: Icon = &[Solid(&[(2., 3.), (8.5, 8.), (2., 13.)]), Solid(&[(8.5, 3.), (15., 8.), (8.5, 13.)])];
    pub const PLAY: Icon = &[Solid(&[(4., 2.), (14., 8.), (4., 14.)])];
    pub const PAUSE: Icon = &[Solid(&[(3., 2.), (7., 2.), (7., 14.), (3., 14.)]), Solid(&[(9., 2.), (13., 2.), (13., 14.), (9., 14.)])];
    pub const PENCIL: Icon = &[Path(&[(2., 14.), (3., 10.), (11., 2.), (14., 5.), (6., 13.), (2., 14.)]), Path(&[(9., 4.), (12., 7.)])];
    pub const ERASER: Icon = &[Path(&[(14., 14.), (5., 14.), (1.5, 10.), (9.5, 2.), (15., 7.5), (8.5, 14.)]), Path(&[(5., 6.5), (10.5, 12.)])];
    pub const LINE: Icon = &[Path(&[(3., 13.), (13., 3.)]), Disc((3., 13.), 2.), Disc((13., 3.), 2.)];
    pub const SELECT: Icon = &[
        Path(&[(2., 5.), (2., 2.), (5., 2.)]), Path(&[(11., 2.), (14., 2.), (14., 5.)]), Path(&[(14., 11.), (14., 14.), (11., 14.)]), Path(&[(5., 14.), (2., 14.), (2., 11.)]),
        Path(&[(7., 2.), (9., 2.)]), Path(&[(7., 14.), (9., 14.)]), Path(&[(2., 7.), (2., 9.)]), Path(&[(14., 7.), (14., 9.)]),
    ];
    pub const MOVE: Icon = &[
        Path(&[(8., 2.), (8., 14.)]), Path(&[(2., 8.), (14., 8.)]),
        Solid(&[(8., 0.), (11., 3.5), (5., 3.5)]), Solid(&[(8., 16.), (5., 12.5), (11., 12.5)]), Solid(&[(0., 8.), (3.5, 5.), (3.5, 11.)]), Solid(&[(16., 8.), (12.5, 11.), (12.5, 5.)]),
    ];
    pub const UNDO: Icon = &[Path(&[(5.5, 2.5), (2., 6.), (5.5, 9.5)]), Path(&[(2., 6.), (10., 6.)]), Arc((10., 10.), 4., [-90, 90]), Path(&[(10., 14.), (7., 14.)])];
    pub const REDO: Icon = &[Path(&[(10.5, 2.5), (14., 6.), (10.5, 9.5)]), Path(&[(14., 6.), (6., 6.)]), Arc((6., 10.), 4., [90, 270]), Path(&[(6., 14.), (9., 14.)])];
    pub const FIT: Icon = &[Path(&[(9.5, 2.), (14., 2.), (14., 6.5)]), Path(&[(14., 2.), (9.5, 6.5)]), Path(&[(6.5, 14.), (2., 14.), (2., 9.5)]), Path(&[(2., 14.), (6.5, 9.5)])];
    pub const FOLLOW: Icon = &[Arc((8., 8.), 5., [0, 360]), Disc((8., 8.), 1.8), Path(&[(8., 0.), (8., 3.)]), Path(&[(8., 13.), (8., 16.)]), Path(&[(0., 8.), (3., 8.)]), Path(&[(13., 8.), (16., 8.)])];
    pub const GLIDER: Icon = &[Disc((8., 3.), 2.1), Disc((13., 8.), 2.1), Disc((3., 13.), 2.1), Disc((8., 13.), 2.1), Disc((13., 13.), 2.1)];
    pub const IDENTIFY: Icon = &[Arc((6.5, 6.5), 4.8, [0, 360]), Path(&[(10., 10.), (14.5, 14.5)]), Disc((6.5, 6.5), 1.6)];
    pub const NOTES: Icon = &[Path(&[(2., 2.5), (14., 2.5), (14., 11.5), (7., 11.5), (4., 14.5), (4., 11.5), (2., 11.5), (2., 2.5)]), Path(&[(5., 5.5), (11., 5.5)]), Path(&[(5., 8.5), (9., 8.5)])];
    pub const RECORD: Icon = &[Arc((8., 8.), 6.5, [0, 360]), Disc((8., 8.), 3.8)];
    pub const PRESENT: Icon = &[Path(&[(1., 2.5), (15., 2.5), (15., 11.5), (1., 11.5), (1., 2.5)]), Solid(&[(6.5, 4.5), (10.5, 7.), (6.5, 9.5)]), Path(&[(5., 14.5), (11., 14.5)])];
    pub const CLOCKWISE: Icon = &[Arc((8., 8.5), 5.5, [20, 310]), Solid(&[(14.5, 1.5), (14.5, 7.), (9., 7.)])];
    pub const ANTICLOCKWISE: Icon = &[Arc((8., 8.5), 5.5, [-130, 160]), Solid(&[(1.5, 1.5), (7., 7.), (1.5, 7.)])];
    pub const LEFT_RIGHT: Icon = &[Path(&[(8., 1.), (8., 15.)]), Solid(&[(0.5, 8.), (5.5, 4.), (5.5, 12.)]), Solid(&[(15.5, 8.), (10.5, 12.), (10.5, 4.)])];
    pub const TOP_BOTTOM: Icon = &[Path(&[(1., 8.), (15., 8.)]), Solid(&[(8., 0.5), (12., 5.5), (4., 5.5)]), Solid(&[(8., 15.5), (4., 10.5), (12., 10.5)])];
    pub const CLOSE: Icon = &[Path(&[(3.5, 3.5), (12.5, 12.5)]), Path(&[(12.5, 3.5), (3.5, 12.5)])];
}

pub(super) use drawings::*;

fn paint(painter: &Painter, icon: Icon, middle: Pos2, ink: Color32) {
    let (corner, pen) = (middle.round() - vec2(8.0, 8.0), Stroke::new(1.5, ink));
    let place = |&(x, y): &Vertex| corner + vec2(x, y);
    painter.extend(icon.iter().map(|part| match *part {
        Path(vertices) => Shape::line(vertices.iter().map(place).collect(), pen),
        Solid(vertices) => {
            Shape::convex_polygon(vertices.iter().map(place).collect(), ink, Stroke::NONE)
        }
        Disc(middle, radius) => Shape::circle_filled(place(&middle), radius, ink),
        Arc(middle, radius, [from, to]) => {
            let way = |degrees: i16| egui::Vec2::angled(f32::from(degrees).to_radians());
            let angles = (from..=to).step_by(10);
            Shape::line(angles.map(|angle| place(&middle) + radius * way(angle)).collect(), pen)
        }
    }));
}

pub(super) fn button(ui: &mut Ui, editor: &EditorLink, icon: Icon, command: Command) {
    let is_on = editor.status.is_on(command) || command == Command::Toggle;
    let width = if command == Command::Toggle { 44.0 } else { 28.0 };
    let is_possible = editor.status.can(command);
    let blank = Button::new(()).selected(is_on).min_size(vec2(width, 25.0));
    let response = command_button(ui, editor, blank, command);
    let ink = match is_on {
        true if command == Command::Record => Color32::from_rgb(255, 72, 72),
        true => ui.visuals().selection.stroke.color,
        false => ui.visuals().text_color().gamma_multiply(if is_possible { 1.0 } else { 0.35 }),
    };
    paint(ui.painter(), icon, response.rect.center(), ink);
}
