//! Decides for each event of the mouse or the keyboard whether it is for the editor or for egui's
//! controls, or must wait for a later frame.

use egui::{Event, Key, Order, PointerButton, Pos2};

use super::link::EditorLink;
use super::{keys, mouse};
use crate::editor::{Command, Gesture, Input};
use crate::render::Pixel;

/// Routes events by the previous frame's layout.
pub(super) struct Router<'a> {
    pub context: &'a egui::Context,
    /// The canvas in points, once it has been laid out.
    pub canvas: Option<egui::Rect>,
    /// The canvas's top-left corner in the window, in pixels.
    pub corner: Pixel,
    pub has_dialog: bool,
}

#[derive(Default)]
pub(super) struct Routed {
    pub for_egui: Vec<Event>,
    /// The events for a later frame, in order.
    pub held: Vec<Event>,
}

impl Router<'_> {
    /// Sends the editor its share of `events`.
    ///
    /// Keys and left clicks are held back while the focus may be about to move, so that what is
    /// typed ahead reaches the dialog that it is meant for. Panning and zooming go on meanwhile,
    /// unless they follow a click that is held.
    pub fn route(
        &self,
        events: Vec<Event>,
        is_focus_moving: bool,
        editor: &mut EditorLink,
    ) -> Routed {
        let mut routed = Routed::default();
        let (mut is_focus_moving, mut holds_the_pointer) = (is_focus_moving, false);
        for event in events {
            let is_click =
                matches!(event, Event::PointerButton { button: PointerButton::Primary, .. });
            // A click while another pattern is being opened was aimed at the old pattern, and must
            // not draw on the new one.
            let is_press = matches!(event, Event::PointerButton { pressed: true, .. });
            if is_click && is_press && editor.is_opening_a_pattern() {
                continue;
            }
            let can_overtake = !holds_the_pointer && !is_click && mouse::is_pointer_event(&event);
            if (is_focus_moving || editor.should_defer_input()) && !can_overtake {
                // A drag needs the moves that follow its click.
                holds_the_pointer |= is_click;
                routed.held.push(event);
                continue;
            }
            is_focus_moving |= self.ends_editing(&event);
            if !self.send_to_editor(&event, editor) {
                routed.for_egui.push(event);
            }
            editor.flush();
        }
        routed
    }

    /// Whether the event closes a dialog or a menu, or leaves a text field.
    fn ends_editing(&self, event: &Event) -> bool {
        matches!(event, Event::Key { key: Key::Enter | Key::Escape, pressed: true, .. })
            && (self.has_dialog
                || self.context.text_edit_focused()
                || self.context.any_popup_open())
    }

    /// Sends the event's gestures or its command. Returns `true` if egui should not see it.
    fn send_to_editor(&self, event: &Event, editor: &EditorLink) -> bool {
        let is_free = !self.has_dialog && !self.context.any_popup_open();
        let scale = f64::from(self.context.pixels_per_point());
        let move_to = |position: Pos2| {
            let order = self.context.layer_id_at(position).map(|layer| layer.order);
            let is_bare = matches!(order, None | Some(Order::Background | Order::Tooltip));
            let is_within = self.canvas.is_some_and(|canvas| canvas.contains(position));
            // Use the middle of the pixel, so that rounding cannot move it into the next cell.
            let pixel = [(0, position.x), (1, position.y)]
                .map(|(axis, at)| (f64::from(at) * scale + 0.01).floor() + 0.5 - self.corner[axis]);
            Gesture::Move { pixel, is_over_canvas: is_free && is_bare && is_within }
        };
        for gesture in mouse::gestures_of(event, move_to) {
            editor.send(Input::Gesture(gesture));
        }

        // The pattern browser's search box and the sliders' numbers are typed outside a dialog.
        let is_free = is_free && !self.context.text_edit_focused();
        let command = match event {
            Event::Cut => Some(Command::Cut),
            Event::Copy => Some(Command::Copy),
            Event::Paste(_) => Some(Command::Paste),
            event => keys::command_of(event),
        };
        let Some(command) = command.filter(|&command| is_free || command == Command::Quit) else {
            // Hide plain keys from egui, which would move its focus on Tab and the arrows, and then
            // treat Space as a click.
            return is_free && matches!(event, Event::Key { modifiers, .. } if !modifiers.command);
        };
        editor.perform(command);
        true
    }
}
