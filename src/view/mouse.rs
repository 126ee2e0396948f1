//! Translates egui's pointer events into the editor's gestures.

use egui::{Event, MouseWheelUnit, PointerButton, Pos2};

use crate::editor::{Gesture, MouseButton};

/// `move_to` makes the gesture for moving the pointer to a position in the window.
pub(super) fn gestures_of(event: &Event, move_to: impl Fn(Pos2) -> Gesture) -> Vec<Gesture> {
    match *event {
        Event::PointerMoved(position) => vec![move_to(position)],
        Event::PointerGone => vec![Gesture::Leave],
        Event::PointerButton { pos, button, pressed, modifiers } => {
            let button = match button {
                PointerButton::Primary => MouseButton::Left,
                PointerButton::Secondary => MouseButton::Right,
                _ => MouseButton::Other,
            };
            let press = Gesture::Press { button, has_shift: modifiers.shift };
            vec![move_to(pos), if pressed { press } else { Gesture::Release(button) }]
        }
        Event::WindowFocused(false) => vec![Gesture::LoseFocus],
        Event::MouseWheel { unit, delta, .. } => {
            let per_notch = if unit == MouseWheelUnit::Point { 50.0 } else { 1.0 };
            // Two notches double the zoom.
            vec![Gesture::Zoom((f64::from(delta.y) / per_notch / 2.0).exp2())]
        }
        Event::Zoom(factor) => vec![Gesture::Zoom(factor.into())],
        _ => Vec::new(),
    }
}

pub(super) fn is_pointer_event(event: &Event) -> bool {
    matches!(
        event,
        Event::PointerMoved(_)
            | Event::MouseMoved(_)
            | Event::PointerGone
            | Event::PointerButton { .. }
            | Event::MouseWheel { .. }
            | Event::Zoom(_)
    )
}
