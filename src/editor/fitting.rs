//! Points the camera at the pattern: when it opens, on request, and while following it.
//!
//! The camera frames the pattern's *main part*, which leaves out the spaceships that have escaped.
//! Asking to fit a second time shows every cell.

use std::time::Duration;

use super::workspace::{BboxAction, CroppedFit, Workspace};
use crate::life::Rect;
use crate::platform::clock::Instant;

/// While the pattern runs, a second request to fit shows every cell only if it comes within this
/// time of the first.
const REPEAT_TIME: Duration = Duration::from_secs(5);

impl Workspace {
    /// Asks for the camera to be fitted once the bounding box is known.
    pub(super) fn request_fit(&mut self) {
        let is_repeated = self.cropped_fit.take().is_some_and(|last| {
            last.camera_moves == self.canvas.camera.moves
                && (last.generation == self.shown.generation || last.time.elapsed() < REPEAT_TIME)
        });
        self.fits_all = is_repeated || self.bbox_action == Some(BboxAction::Fit);
        // The opening view must not be skipped, since a script begins there.
        self.bbox_action.get_or_insert(BboxAction::Fit);
    }

    /// Carries out `action` on the generation that is shown, or else follows the pattern if that is
    /// switched on.
    pub(super) fn point_camera(&mut self, action: Option<BboxAction>) {
        let (bbox, grid) = (self.shown.bbox, self.document.universe().grid_rect());
        if action.is_none() && !(self.canvas.follows && bbox.is_some()) {
            return;
        }
        self.fits_all &= action != Some(BboxAction::Opening);
        let whole = bbox.or(grid).unwrap_or(Rect::new(-12, -6, 24, 12));
        let follows_a_script = action.is_none() && self.script_runner.fits_all();
        let part = match bbox {
            Some(_) if !self.fits_all && !follows_a_script => {
                self.document.simulation().part_to_show(whole).unwrap_or(whole)
            }
            _ => whole,
        };
        match action {
            None => return self.canvas.camera.follow(part),
            Some(BboxAction::Opening) => self.show_opening_view(part, whole),
            Some(BboxAction::Fit) => {
                self.canvas.camera.fit(part);
                if bbox.map_or(self.shown.population.bits() > 0, |bbox| bbox.checked().is_err()) {
                    self.show_message("The pattern reaches beyond ±2^60, where the view ends");
                }
            }
        }
        let mut arrived = self.canvas.camera.clone();
        arrived.arrive();
        if part != whole && !arrived.visible().covers(whole) && self.cropped_fit_is_ours(action) {
            let (camera_moves, generation) = (arrived.moves, self.shown.generation.clone());
            self.cropped_fit = Some(CroppedFit { camera_moves, generation, time: Instant::now() });
            if self.message.is_none() {
                self.show_message("Escaped spaceships are out of view. Press F to see everything");
            }
        }
    }

    /// Whether the view after `action` was chosen here, and not by a script.
    fn cropped_fit_is_ours(&self, action: Option<BboxAction>) -> bool {
        action == Some(BboxAction::Fit) || !self.script_runner.has_script()
    }

    fn show_opening_view(&mut self, part: Rect, whole: Rect) {
        let (camera, grid) = (&mut self.canvas.camera, self.document.universe().grid_rect());
        if self.demonstration.is_some() && grid.is_some() {
            return camera.cover();
        }
        // Show a finite grid whole, unless the pattern would be tiny in it.
        let roomy = part.grown(part.width.max(part.height).min(80) / 2 + 4);
        let is_lost_in =
            |grid: &Rect| grid.width.max(grid.height) > 512.max(4 * roomy.width.max(roomy.height));
        camera.fit(grid.filter(|grid| !is_lost_in(grid)).unwrap_or(roomy));
        camera.arrive();
        let problem = self.script_runner.begin(&mut self.document, &mut self.canvas, whole);
        if let Some(problem) = problem.filter(|_| self.message.is_none()) {
            self.show_message(problem);
        }
    }
}
