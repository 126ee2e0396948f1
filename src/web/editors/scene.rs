//! Where everything is on the canvas, in the shape of `Scene` in `bindings/web/ts/board/types.ts`.
//! Positions are sent in pixels, because JavaScript's numbers cannot tell neighbouring cells apart
//! far from the origin.

use serde_json::{Value, json};

use crate::editor::{Command, Drag, Status};
use crate::life::{Blocks, Point, Rect};
use crate::render::palette::{Palette, Rgb, is_light};
use crate::render::{Camera, Pixel};

/// The page's own thread draws the labels, so a script must not be able to keep it busy.
const MAX_LABELS: usize = 200;
const MAX_LABEL_CHARS: usize = 300;
const MAX_LABEL_POINTS: f64 = 200.0;

/// `map` is the blocks of the CPU's last image, and `held_number` identifies the held pattern.
pub(super) fn scene(status: &Status, map: Option<Blocks>, held_number: u32) -> Value {
    let (canvas, camera) = (&status.canvas, &status.canvas.camera);
    let (palette, theme) = (status.style.palette(status.rule), Palette::of(status.style.theme));
    let coordinates = |Point { x, y }| [x.to_string(), y.to_string()];
    let middle_of = |cell| camera.pixel_of(cell).map(|at| at + camera.cell_pixels() / 2.0);
    let visible = camera.visible();
    let visible = visible.intersection(camera.bounds).unwrap_or(visible);
    json!({
        "size": camera.size,
        "cellPixels": camera.cell_pixels(),
        "middle": coordinates(camera.cell_at(camera.middle())),
        "pointer": canvas.hovered_cell().map(|cell| {
            json!({ "cell": coordinates(cell), "outline": camera.outline(Rect::cell(cell)) })
        }),
        "visible": { "x": visible.x, "y": visible.y, "width": visible.width, "height": visible.height },
        "grid": camera.outline(camera.bounds),
        "map": map.map(|blocks| corners(camera, blocks.cells())),
        "lines": lines(camera, &palette).filter(|_| status.is_on(Command::Lines)),
        "colours": {
            "dead": palette.dead,
            "live": palette.live,
            "outside": palette.outside,
            "lines": palette.lines,
            "boldLines": palette.bold_lines(),
            "themeDead": theme.dead,
            "themeLive": theme.live,
        },
        "selection": canvas.selection.map(|selection| camera.outline(selection)),
        "held": canvas.held().map(|(_, place)| json!({ "number": held_number, "outline": corners(camera, place) })),
        "line": match canvas.pointer.drag() {
            Some(&Drag::Line { from, to, .. }) => Some([from, to].map(middle_of)),
            _ => None,
        },
        "labels": labels(status, palette.dead),
    })
}

fn labels(status: &Status, background: Rgb) -> Value {
    let camera = &status.canvas.camera;
    let usual_ink = if is_light(background) { [0; 3] } else { [u8::MAX; 3] };
    let shown = status.script.labels(camera).take(MAX_LABELS);
    Value::from_iter(shown.map(|label| {
        json!({
            "text": format!("{:.MAX_LABEL_CHARS$}", label.text),
            "at": label.middle,
            "pixels": label.size.min(MAX_LABEL_POINTS) * camera.pixels_per_point,
            "colour": label.colour.unwrap_or(usual_ink),
            "opacity": label.opacity,
        })
    }))
}

/// The top-left and bottom-right pixels of `cells`. Unlike `Camera::outline`, this does not clamp
/// them to the canvas, so a picture that is stretched between them has the right scale.
fn corners(camera: &Camera, cells: Rect) -> [Pixel; 2] {
    [cells.corner(), Point::new(cells.right(), cells.bottom())].map(|cell| camera.pixel_of(cell))
}

/// `None` if the cells are too small for grid lines.
fn lines(camera: &Camera, palette: &Palette) -> Option<Value> {
    let (strength, bold_every) = (camera.line_strength(), palette.bold_every());
    let origin = camera.pixel_of(camera.lines_origin(bold_every));
    (strength > 0.0)
        .then(|| json!({ "origin": origin, "strength": strength, "boldEvery": bold_every }))
}
