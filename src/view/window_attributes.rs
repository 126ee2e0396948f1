//! The initial size and the icon of the window.

use winit::dpi::LogicalSize;
use winit::event_loop::ActiveEventLoop;
use winit::window::{Icon, Window, WindowAttributes};

use crate::editor::WindowSize;
use crate::render::Theme;
use crate::render::palette::Palette;

/// The space to leave on the screen for a title bar, a task bar or a dock, in points.
const SCREEN_MARGIN: [u32; 2] = [16, 80];
const MIN_SIZE: [u32; 2] = [320, 240];

/// The attributes of a window of the `wanted` size, reduced to fit the screen.
pub(super) fn attributes(event_loop: &ActiveEventLoop, wanted: WindowSize) -> WindowAttributes {
    let monitor = event_loop.primary_monitor().or(event_loop.available_monitors().next());
    let screen = monitor.map(|monitor| monitor.size().to_logical::<u32>(monitor.scale_factor()));
    let screen: [u32; 2] = screen.filter(|screen| screen.width > 0).map_or([8192; 2], Into::into);
    let [width, height] = [0, 1].map(|axis| {
        wanted.points[axis]
            .min(screen[axis].saturating_sub(SCREEN_MARGIN[axis]))
            .max(MIN_SIZE[axis])
    });
    // The title is set once there is a generation to show.
    Window::default_attributes()
        .with_title("")
        .with_inner_size(LogicalSize::new(width, height))
        .with_maximized(wanted.is_maximised)
        .with_window_icon(icon())
}

/// A glider on a rounded tile, brighter toward its head.
fn icon() -> Option<Icon> {
    const SIDE: u32 = 64;
    /// The tone of each cell, or 0.
    const GLIDER: [[usize; 3]; 3] = [[0, 140, 0], [0, 0, 185], [140, 185, 235]];
    let ramp = Palette::of(Theme::Dark).ramp();
    let pixel = |index: u32| {
        let place = [index % SIDE, index / SIDE];
        let cell =
            place.map(|at| at.checked_sub(9).filter(|at| at % 16 < 14).map(|at| at as usize / 16));
        let tone = cell[1].zip(cell[0]).and_then(|(y, x)| GLIDER.get(y)?.get(x).copied());
        let [red, green, blue] = ramp[tone.unwrap_or(0)];
        let [across, down] = place.map(|at| ((at as f32 - 31.5).abs() - 21.0).max(0.0));
        [red, green, blue, (255.0 * (11.5 - across.hypot(down))) as u8]
    };
    Icon::from_rgba((0..SIDE * SIDE).flat_map(pixel).collect(), SIDE, SIDE).ok()
}
