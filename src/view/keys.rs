//! The menus, with each command's label and keyboard shortcut.

use egui::{Event, Key};

use crate::editor::{Command, Tool};
use crate::life::Turn;
use crate::render::{Colouring, Theme};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Binding {
    /// Any of these characters, whatever the keyboard layout. The menu shows the first.
    Typed(&'static str),
    Plain(Key),
    Shift(Key),
    Ctrl(Key),
    CtrlShift(Key),
    Unbound,
}

use Binding::{Ctrl, CtrlShift, Plain, Shift, Typed, Unbound};

pub(super) struct MenuEntry {
    pub command: Command,
    pub label: &'static str,
    binding: Binding,
}

const fn entry(command: Command, label: &'static str, binding: Binding) -> MenuEntry {
    MenuEntry { command, label, binding }
}

pub(super) struct Menu {
    pub title: &'static str,
    /// The entries, in groups that are drawn with a separator between them.
    pub entries: &'static [&'static [MenuEntry]],
}

#[rustfmt::skip]
pub(super) const MENUS: [Menu; 5] = [
    Menu { title: "File", entries: &[
        &[
            entry(Command::New, "New", Ctrl(Key::N)),
            entry(Command::Open, "Open…", Ctrl(Key::O)),
            entry(Command::OpenClipboard, "Open the clipboard", CtrlShift(Key::O)),
            entry(Command::Recover, "Recover lost edits", CtrlShift(Key::R)),
        ],
        &[
            entry(Command::Save, "Save", Ctrl(Key::S)),
            entry(Command::SaveAs, "Save as…", CtrlShift(Key::S)),
            entry(Command::Screenshot, "Save a screenshot…", Plain(Key::F12)),
            entry(Command::Record, "Record, or stop…", Plain(Key::F9)),
        ],
        &[entry(Command::Quit, "Quit", Ctrl(Key::Q))],
    ] },
    Menu { title: "Edit", entries: &[
        &[entry(Command::Undo, "Undo", Ctrl(Key::Z)), entry(Command::Redo, "Redo", Ctrl(Key::Y))],
        &[
            entry(Command::Cut, "Cut", Ctrl(Key::X)),
            entry(Command::Copy, "Copy", Ctrl(Key::C)),
            entry(Command::Paste, "Paste", Ctrl(Key::V)),
            entry(Command::SelectAll, "Select all", Ctrl(Key::A)),
            entry(Command::Cancel, "Deselect or cancel", Plain(Key::Escape)),
        ],
        &[
            entry(Command::Clear, "Clear", Plain(Key::Delete)),
            entry(Command::RandomFill, "Random fill…", Ctrl(Key::Num5)),
            entry(Command::Turn(Turn::Clockwise), "Rotate right", Typed(">")),
            entry(Command::Turn(Turn::Anticlockwise), "Rotate left", Typed("<")),
            entry(Command::Turn(Turn::LeftRight), "Flip sideways", Typed("x")),
            entry(Command::Turn(Turn::TopBottom), "Flip upside down", Typed("y")),
            entry(Command::AdvanceSelection, "Advance the selection", Typed("n.")),
            entry(Command::RewindSelection, "Rewind the selection", Typed(",")),
            entry(Command::NextPasteMode, "Next paste mode", Typed("v")),
            entry(Command::AdoptRule, "Adopt the pasted rule", Typed("u")),
        ],
        &[
            entry(Command::Use(Tool::Draw), "Draw", Typed("d")),
            entry(Command::Use(Tool::Erase), "Erase", Typed("e")),
            entry(Command::Use(Tool::Line), "Line", Typed("/")),
            entry(Command::Use(Tool::Select), "Select", Typed("s")),
            entry(Command::Use(Tool::Move), "Move", Typed("m")),
        ],
    ] },
    Menu { title: "Run", entries: &[
        &[
            entry(Command::Toggle, "Run or pause", Plain(Key::Enter)),
            entry(Command::Step, "One generation", Plain(Key::Space)),
            entry(Command::BigStep, "100 generations", Plain(Key::Tab)),
            entry(Command::StepBack, "Step back", Plain(Key::Backspace)),
            entry(Command::Reset, "Reset", Ctrl(Key::R)),
            entry(Command::GoTo, "Go to or run until…", Ctrl(Key::G)),
        ],
        &[entry(Command::Faster, "Faster", Typed("+=")), entry(Command::Slower, "Slower", Typed("-_"))],
        &[entry(Command::RuleAndGrid, "Rule and grid…", Typed("r")), entry(Command::Probabilities, "Synchrony and noise", Typed("z")), entry(Command::Identify, "Identify", Typed("i")), entry(Command::CopyApgcode, "Copy the apgcode", Typed("o"))],
    ] },
    Menu { title: "View", entries: &[
        &[
            entry(Command::ZoomIn, "Zoom in", Typed("]")),
            entry(Command::ZoomOut, "Zoom out", Typed("[")),
            entry(Command::Fit, "Fit the pattern; again for all", Typed("f")),
            entry(Command::FitGrid, "Fit the whole grid", Typed("w")),
            entry(Command::Follow, "Follow the pattern", Typed("t")),
        ],
        &[
            entry(Command::Patterns, "Patterns", Typed("p")),
            entry(Command::Search, "Search the patterns", Ctrl(Key::F)),
            entry(Command::Graph, "Population graph", Typed("g")),
            entry(Command::FullScreen, "Full screen", Plain(Key::F11)),
            entry(Command::Present, "Present, until Esc", Plain(Key::F5)),
        ],
        &[entry(Command::Notes, "The pattern's comments", Ctrl(Key::I)), entry(Command::Help, "Help", Typed("?"))],
    ] },
    Menu { title: "Look", entries: &[
        &[
            entry(Command::ColourBy(Colouring::Auto), "State, and activity from afar", Unbound),
            entry(Command::ColourBy(Colouring::State), "State", Unbound),
            entry(Command::ColourBy(Colouring::Activity), "Activity", Unbound),
            entry(Command::ColourBy(Colouring::Age), "Age", Unbound),
            entry(Command::NextColouring, "Next colouring", Typed("c")),
        ],
        &[
            entry(Command::Trails, "Trails", Typed("a")),
            entry(Command::Glow, "Glow", Typed("b")),
            entry(Command::Lines, "Grid lines", Typed("l")),
        ],
        &[
            entry(Command::Theme(Theme::Dark), "Dark", Unbound),
            entry(Command::Theme(Theme::Ember), "Ember", Unbound),
            entry(Command::Theme(Theme::Ice), "Ice", Unbound),
            entry(Command::Theme(Theme::Neon), "Neon", Unbound),
            entry(Command::Theme(Theme::Dusk), "Dusk, for colour-blind eyes", Unbound),
            entry(Command::Theme(Theme::Light), "Light", Unbound),
            entry(Command::NextTheme, "Next theme", Typed("k")),
            entry(Command::LightOrDark, "Light or dark", Ctrl(Key::T)),
        ],
    ] },
];

/// Commands and shortcuts that no menu lists.
const OTHERS: &[MenuEntry] = &[
    entry(Command::Nudge(-1, 0), "", Shift(Key::ArrowLeft)),
    entry(Command::Nudge(1, 0), "", Shift(Key::ArrowRight)),
    entry(Command::Nudge(0, -1), "", Shift(Key::ArrowUp)),
    entry(Command::Nudge(0, 1), "", Shift(Key::ArrowDown)),
    entry(Command::AdvanceSelection, "", Ctrl(Key::Space)),
    entry(Command::Pan(-1, 0), "", Plain(Key::ArrowLeft)),
    entry(Command::Pan(1, 0), "", Plain(Key::ArrowRight)),
    entry(Command::Pan(0, -1), "", Plain(Key::ArrowUp)),
    entry(Command::Pan(0, 1), "", Plain(Key::ArrowDown)),
    entry(Command::Redo, "", CtrlShift(Key::Z)),
    entry(Command::Help, "", Plain(Key::F1)),
    entry(Command::IdentifyAgain, "Identify it as it is now", Unbound),
    entry(Command::CloseIdentify, "Close this panel", Unbound),
    entry(Command::RecoverLater, "Leave them for the next window", Unbound),
    entry(Command::DiscardRecovered, "Delete them for good", Unbound),
];

fn entries() -> impl Iterator<Item = &'static MenuEntry> {
    MENUS.iter().flat_map(|menu| menu.entries).flat_map(|group| *group).chain(OTHERS)
}

impl MenuEntry {
    /// The shortcut as it is shown to the user, such as `Ctrl+S`.
    pub fn keys(&self) -> String {
        let ctrl = if cfg!(target_os = "macos") { "Cmd" } else { "Ctrl" };
        match self.binding {
            Typed(characters) => characters[..1].to_uppercase(),
            Unbound => String::new(),
            Plain(Key::Escape) => "Esc".into(),
            Plain(key) => key.name().into(),
            Shift(key) => format!("Shift+{}", key.name()),
            Ctrl(key) => format!("{ctrl}+{}", key.name()),
            CtrlShift(key) => format!("{ctrl}+Shift+{}", key.name()),
        }
    }
}

/// The command for a key press. A digit selects the state to draw.
pub(super) fn command_of(event: &Event) -> Option<Command> {
    let is_bound = |binding: Binding| match (event, binding) {
        (Event::Text(text), Typed(characters)) => {
            text.len() == 1 && characters.contains(&text.to_ascii_lowercase())
        }
        (&Event::Key { key, pressed: true, modifiers, .. }, _) => {
            match (modifiers.command, modifiers.shift) {
                (false, false) => binding == Plain(key) && !modifiers.alt,
                (false, true) => binding == Shift(key),
                (true, false) => binding == Ctrl(key),
                (true, true) => binding == CtrlShift(key),
            }
        }
        _ => false,
    };
    let pen =
        if let Event::Text(text) = event { text.parse().ok().map(Command::Pen) } else { None };
    pen.or(entries().find(|entry| is_bound(entry.binding)).map(|entry| entry.command))
}

/// A command's label and its shortcut.
pub(super) fn tooltip(command: Command) -> String {
    if let Command::PasteBy(mode) = command {
        return format!("{}  (V for the next mode)", mode.meaning());
    }
    let entry = entries().find(|entry| entry.command == command);
    entry.map_or(String::new(), |entry| match entry.binding {
        Unbound => entry.label.into(),
        _ => format!("{}  ({})", entry.label.trim_end_matches('…'), entry.keys()),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_key_has_two_meanings() {
        for entry in entries().filter(|entry| entry.binding != Unbound) {
            assert_eq!(
                entries().filter(|other| other.keys() == entry.keys()).count(),
                1,
                "{}",
                entry.keys()
            );
        }
    }
}
