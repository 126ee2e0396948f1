//! Maps between the window's pixels and cells, and animates panning and zooming.
//!
//! Positions are 128-bit fixed-point numbers, because an `f64` cannot tell neighbouring cells apart
//! far from the origin.

use super::palette::FULL_LINES_FROM;
use crate::life::{Blocks, Point, Rect};

/// The fixed-point units in one cell.
const CELL: i128 = 1 << 24;
/// The closest zoom, in points per cell.
const MAX_CELL_POINTS: f64 = 256.0;
/// The closest zoom that [`Camera::fit`] chooses, in points per cell.
const MAX_FITTED_CELL_POINTS: f64 = 28.0;
/// The time constant of the easing: the distance to the goal shrinks by a factor of e in this time.
const EASING_SECONDS: f64 = 0.045;

/// A place on the canvas, in pixels from its top-left corner.
pub(crate) type Pixel = [f64; 2];

/// A position and a zoom.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Pose {
    /// The position at the middle of the canvas, in fixed-point units.
    centre: [i128; 2],
    /// The width of a cell in pixels. It is less than 1 when zoomed out.
    cell_pixels: f64,
}

impl Pose {
    /// Converts a length in pixels to fixed-point units.
    fn units(self, pixels: f64) -> i128 {
        (pixels / self.cell_pixels * CELL as f64).round() as i128
    }
}

/// Most methods only set a goal. [`Self::glide`] moves toward it on each frame, and
/// [`Self::arrive`] jumps there.
#[derive(Clone, Debug)]
pub(crate) struct Camera {
    pose: Pose,
    /// The pose toward which `pose` is moving.
    goal: Pose,
    /// The size of the canvas, in pixels.
    pub size: Pixel,
    pub pixels_per_point: f64,
    /// If the view needs more blocks than this, [`Self::blocks`] uses the next larger size.
    pub max_blocks: u64,
    /// The grid. The centre of the view cannot leave it.
    pub bounds: Rect,
    /// Counts the zooms, pans and fits, by which a caller can tell that the user has moved the view.
    pub moves: u64,
}

impl Camera {
    pub fn new(bounds: Rect) -> Self {
        let pose = Pose { centre: [0; 2], cell_pixels: 8.0 };
        let size = [1.0; 2];
        Self {
            pose,
            goal: pose,
            size,
            pixels_per_point: 1.0,
            max_blocks: u64::MAX,
            bounds,
            moves: 0,
        }
    }

    pub fn cell_pixels(&self) -> f64 {
        self.pose.cell_pixels
    }

    /// The position of the canvas's top-left corner on one axis, in fixed-point units.
    ///
    /// If a cell is a whole number of pixels, it is snapped so that cell edges fall on whole pixels.
    /// The threshold is not one half, because a canvas of odd size lands exactly there and would
    /// jitter.
    fn corner(&self, axis: usize) -> i128 {
        let exact = self.pose.centre[axis] - self.pose.units(self.size[axis] / 2.0);
        if self.pose.cell_pixels.fract() != 0.0 {
            return exact;
        }
        let within_cell = exact.rem_euclid(CELL);
        let pixels = within_cell as f64 / CELL as f64 * self.pose.cell_pixels;
        exact - within_cell + self.pose.units((pixels + 0.25).floor())
    }

    pub fn cell_at(&self, pixel: Pixel) -> Point {
        let limit = i128::from(Point::LIMIT - 1);
        let [x, y] = [0, 1].map(|axis| {
            (self.corner(axis) + self.pose.units(pixel[axis])).div_euclid(CELL).clamp(-limit, limit)
                as i64
        });
        Point::new(x, y)
    }

    /// The pixel at the top-left corner of `cell`.
    pub fn pixel_of(&self, cell: Point) -> Pixel {
        [(0, cell.x), (1, cell.y)].map(|(axis, at)| {
            (i128::from(at) * CELL - self.corner(axis)) as f64 / CELL as f64 * self.pose.cell_pixels
        })
    }

    /// The top-left and bottom-right pixels of `cells`, clamped to just outside the canvas.
    pub fn outline(&self, cells: Rect) -> [Pixel; 2] {
        [cells.corner(), Point::new(cells.right(), cells.bottom())].map(|cell| {
            [0, 1].map(|axis| self.pixel_of(cell)[axis].clamp(-64.0, self.size[axis] + 64.0))
        })
    }

    /// How strongly grid lines show at this zoom, from 0 to 1.
    pub fn line_strength(&self) -> f64 {
        let cell_points = self.cell_pixels() / self.pixels_per_point;
        (2.0 * cell_points / f64::from(FULL_LINES_FROM) - 1.0).clamp(0.0, 1.0)
    }

    /// The nearest cell, at or before the canvas's top-left corner, where two bold grid lines cross.
    pub fn lines_origin(&self, bold_every: u16) -> Point {
        let Point { x, y } = self.cell_at([0.0; 2]);
        let last_bold = |at: i64| at - at.rem_euclid(bold_every.max(1).into());
        Point::new(last_bold(x), last_bold(y))
    }

    pub fn visible(&self) -> Rect {
        Rect::cell(self.cell_at([0.0; 2])).union(Rect::cell(self.cell_at(self.size)))
    }

    /// The blocks that an engine must count to fill the canvas: the smallest that cover at least a
    /// pixel.
    pub fn blocks(&self) -> Blocks {
        let shown =
            self.visible().intersection(self.bounds).unwrap_or(Rect::cell(self.bounds.corner()));
        let finest = (-self.pose.cell_pixels.log2() - 1e-6).ceil() as u32;
        let [fine, coarse] = [finest, finest + 1].map(|level| {
            let level = level.min(Blocks::MAX_LEVEL);
            Blocks { level, rect: Blocks::covering(shown, level).rect.grown(1) }
        });
        let is_too_fine = fine.rect.area() > self.max_blocks.into() && self.pose.cell_pixels < 2.0;
        if is_too_fine { coarse } else { fine }
    }

    /// Moves the centre of `pose` inside the bounds.
    fn limited(&self, mut pose: Pose) -> Pose {
        let ranges = [self.bounds.columns(), self.bounds.rows()];
        for (centre, range) in pose.centre.iter_mut().zip(ranges) {
            let (first, last) = (range.start.max(-Point::LIMIT), range.end.min(Point::LIMIT));
            *centre = (*centre).clamp(i128::from(first) * CELL, i128::from(last) * CELL);
        }
        pose
    }

    /// The pixels per cell at which `cells` just fits the canvas.
    fn filling(&self, cells: Rect) -> f64 {
        (self.size[0] / cells.width.max(1) as f64).min(self.size[1] / cells.height.max(1) as f64)
    }

    fn limited_zoom(&self, cell_pixels: f64) -> f64 {
        let smallest =
            (self.filling(self.bounds) / 4.0).clamp(0.5f64.powi(Blocks::MAX_LEVEL as i32 - 4), 1.0);
        cell_pixels.clamp(smallest, MAX_CELL_POINTS * self.pixels_per_point)
    }

    /// Returns the goal's centre, as an offset in cells from the top-left corner of `origin`, and
    /// its zoom in pixels per cell.
    pub fn goal_from(&self, origin: Point) -> ([f64; 2], f64) {
        let offset = [(0, origin.x), (1, origin.y)].map(|(axis, at)| {
            (self.goal.centre[axis] - i128::from(at) * CELL) as f64 / CELL as f64
        });
        (offset, self.goal.cell_pixels)
    }

    /// Sets the goal from values such as [`Self::goal_from`] returns. It does not add to
    /// [`Self::moves`].
    pub fn set_goal(&mut self, origin: Point, offset: [f64; 2], cell_pixels: f64) {
        let centre = [origin.x, origin.y].map(|at| i128::from(at) * CELL);
        self.goal =
            self.shifted(Pose { centre, cell_pixels: self.limited_zoom(cell_pixels) }, offset);
    }

    /// Moves the view this many cells right and down at once. It does not add to [`Self::moves`].
    pub fn shift(&mut self, cells: [f64; 2]) {
        (self.pose, self.goal) = (self.shifted(self.pose, cells), self.shifted(self.goal, cells));
    }

    fn shifted(&self, pose: Pose, cells: [f64; 2]) -> Pose {
        let moved =
            |axis: usize| pose.centre[axis].saturating_add((cells[axis] * CELL as f64) as i128);
        self.limited(Pose { centre: [0, 1].map(moved), ..pose })
    }

    /// Zooms in by `factor`, keeping the cell at `anchor` in place.
    pub fn zoom(&mut self, factor: f64, anchor: Pixel) {
        self.moves += 1;
        let wanted = self.limited_zoom(self.goal.cell_pixels * factor);
        // With a whole number of pixels per cell, all cells are drawn the same size.
        let can_round = wanted >= 4.0 && wanted.round() != self.goal.cell_pixels;
        self.zoom_to(if can_round { wanted.round() } else { wanted }, anchor);
    }

    fn zoom_to(&mut self, cell_pixels: f64, anchor: Pixel) {
        let mut goal = Pose { cell_pixels, ..self.goal };
        for (axis, at) in anchor.into_iter().enumerate() {
            let from_centre = at - self.size[axis] / 2.0;
            goal.centre[axis] += self.goal.units(from_centre) - goal.units(from_centre);
        }
        self.goal = self.limited(goal);
    }

    /// Resizes the canvas. Cells keep their distance from its top-left corner.
    pub fn reframe(&mut self, size: Pixel) {
        for pose in [&mut self.pose, &mut self.goal] {
            let moved =
                [0, 1].map(|axis| pose.units(size[axis] / 2.0) - pose.units(self.size[axis] / 2.0));
            pose.centre = [0, 1].map(|axis| pose.centre[axis] + moved[axis]);
        }
        self.size = size;
    }

    pub fn middle(&self) -> Pixel {
        self.size.map(|side| side / 2.0)
    }

    /// Moves the goal this many pixels right and down.
    pub fn pan(&mut self, by: Pixel) {
        self.moves += 1;
        let centre = [0, 1].map(|axis| self.goal.centre[axis] + self.goal.units(by[axis]));
        self.goal = self.limited(Pose { centre, ..self.goal });
    }

    /// Moves the cells along with the pointer, without easing.
    pub fn drag(&mut self, by: Pixel) {
        self.goal = self.pose;
        self.pan(by.map(|pixels| -pixels));
        self.pose = self.goal;
    }

    /// Moves the cells along with two fingers, and zooms by `factor` about the `anchor` between them.
    /// There is no easing, and the zoom is not rounded, so the cells stay under the fingers.
    #[cfg(target_family = "wasm")]
    pub fn pinch(&mut self, by: Pixel, factor: f64, anchor: Pixel) {
        self.drag(by);
        self.zoom_to(self.limited_zoom(self.goal.cell_pixels * factor), anchor);
        self.arrive();
    }

    /// Jumps to the view that has `cell` in its middle.
    #[cfg(target_family = "wasm")]
    pub fn look_at(&mut self, cell: Point, cell_pixels: f64) {
        self.moves += 1;
        self.aim(Rect::cell(cell), self.limited_zoom(cell_pixels));
        self.goal = self.limited(self.goal);
        self.arrive();
    }

    /// Sets the goal to show all of `cells`, with a margin.
    pub fn fit(&mut self, cells: Rect) {
        self.moves += 1;
        let cell_pixels =
            (self.filling(cells) * 0.94).min(MAX_FITTED_CELL_POINTS * self.pixels_per_point);
        self.aim(cells, if cell_pixels >= 3.0 { cell_pixels.floor() } else { cell_pixels });
    }

    /// Zooms until the grid covers the whole canvas, without easing.
    pub fn cover(&mut self) {
        let Rect { width, height, .. } = self.bounds;
        self.aim(self.bounds, (self.size[0] / width as f64).max(self.size[1] / height as f64));
        self.arrive();
    }

    /// Keeps `cells` in the middle. Zooms out if they outgrow the canvas, but never zooms in.
    pub fn follow(&mut self, cells: Rect) {
        let filling = self.filling(cells);
        let has_outgrown = filling * 0.94 < self.goal.cell_pixels;
        self.aim(cells, if has_outgrown { filling * 0.7 } else { self.goal.cell_pixels });
        if !self.visible().contains(cells.middle()) {
            self.arrive();
        }
    }

    /// Sets the goal to the middle of `cells`, at this zoom.
    fn aim(&mut self, cells: Rect, cell_pixels: f64) {
        let middle = |start: i64, end: i64| (i128::from(start) + i128::from(end)) * CELL / 2;
        self.goal = Pose {
            centre: [middle(cells.x, cells.right()), middle(cells.y, cells.bottom())],
            cell_pixels: cell_pixels.max(1e-17),
        };
    }

    /// Jumps to the goal.
    pub fn arrive(&mut self) {
        self.pose = self.goal;
    }

    pub fn is_gliding(&self) -> bool {
        self.pose != self.goal
    }

    /// Moves toward the goal for `seconds`.
    ///
    /// The centre and the cells per pixel both close their gap by the same fraction. That keeps the
    /// anchor of a zoom in place on every frame.
    pub fn glide(&mut self, seconds: f64) {
        let (left, goal) = ((-seconds / EASING_SECONDS).exp(), self.goal);
        let gaps = [0, 1].map(|axis| (self.pose.centre[axis] - goal.centre[axis]) as f64 * left);
        let cells_in_pixel = goal.cell_pixels.recip()
            + (self.pose.cell_pixels.recip() - goal.cell_pixels.recip()) * left;
        self.pose = Pose {
            centre: [0, 1].map(|axis| goal.centre[axis] + gaps[axis] as i128),
            cell_pixels: cells_in_pixel.recip(),
        };
        let is_near = gaps.iter().all(|gap| gap.abs() / CELL as f64 * goal.cell_pixels < 0.5);
        if is_near && (cells_in_pixel * goal.cell_pixels - 1.0).abs() < 0.002 {
            self.arrive();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn looking_at(cells: Rect) -> Camera {
        let mut camera = Camera { size: [1001.0, 600.0], ..Camera::new(Rect::EVERYWHERE) };
        camera.fit(cells);
        camera.arrive();
        camera
    }

    #[test]
    fn a_cell_is_found_where_it_is_drawn_at_any_distance() {
        for far in [0, -1000, 1 << 40, -(1 << 59) + 3] {
            let camera = looking_at(Rect::new(far, -far, 40, 30));
            for cell in [Point::new(far, -far), Point::new(far + 39, 29 - far)] {
                let [x, y] = camera.pixel_of(cell);
                assert_eq!(camera.cell_at([x + 0.5, y + 0.5]), cell);
                assert_eq!(camera.cell_at([x - 0.5, y - 0.5]), cell.minus(Point::new(1, 1)));
            }
        }
    }

    #[test]
    fn the_cell_under_the_pointer_stays_there_all_through_a_zoom() {
        let mut camera = looking_at(Rect::new(1 << 50, 0, 200, 100));
        let cell = Point::new((1 << 50) + 17, 80);
        let pointer = camera.pixel_of(cell).map(|at| at + camera.cell_pixels() / 2.0);
        camera.zoom(8.0, pointer);
        let mut frames = 0;
        while camera.is_gliding() {
            camera.glide(0.016);
            assert_eq!(camera.cell_at(pointer), cell);
            frames += 1;
        }
        assert!((5..60).contains(&frames), "{frames} frames");
        assert_eq!(camera.cell_pixels(), 32.0);
    }

    #[test]
    fn a_fit_shows_everything_in_no_more_blocks_than_pixels() {
        for cells in
            [Rect::new(0, 0, 1, 1), Rect::new(-5, 9, 4096, 4096), Rect::new(0, 0, 1 << 40, 3)]
        {
            let camera = looking_at(cells);
            assert!(camera.visible().covers(cells) && camera.blocks().cells().covers(cells));
            assert!(
                camera.blocks().rect.width <= 1001 + 4 && camera.blocks().rect.height <= 600 + 4
            );
        }
    }

    #[test]
    fn a_panel_that_opens_moves_no_cell() {
        let mut camera = looking_at(Rect::new(0, 0, 50, 50));
        let before = camera.pixel_of(Point::new(7, 7));
        camera.reframe([737.0, 504.0]);
        assert_eq!(camera.pixel_of(Point::new(7, 7)), before);
    }

    #[test]
    fn a_drag_moves_the_cells_with_the_pointer_and_cannot_lose_a_finite_grid() {
        let mut camera = looking_at(Rect::new(0, 0, 50, 50));
        let before = camera.pixel_of(Point::default());
        camera.drag([30.0, -7.0]);
        let after = camera.pixel_of(Point::default());
        assert_eq!([after[0] - before[0], after[1] - before[1]].map(f64::round), [30.0, -7.0]);
        camera.bounds = Rect::new(0, 0, 50, 50);
        camera.drag([1e9, 1e9]);
        assert!(camera.visible().contains(Point::default()));
    }
}
