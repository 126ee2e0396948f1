//! The pattern browser: a search box, tabs, and a row for each pattern.

use std::path::{Path, PathBuf};
use std::time::Duration;

use egui::{
    Button, Color32, Key, Label, Rect, RichText, ScrollArea, Sense, TextEdit, Ui, UiBuilder, vec2,
};

use super::previews::{self, Preview, Previews};
use super::style::WHOLE_TEXTURE;
use crate::editor::{BrowserItem, BrowserTab, Command, Input, Origin};
use crate::error::printable;
use crate::platform::task::BackgroundTask;
use crate::view::link::EditorLink;

const ROW_HEIGHT: f32 = previews::SIZE.y + 6.0;
const TABS: [(&str, BrowserTab); 4] = [
    ("Built in", BrowserTab::BuiltIn),
    ("Recent", BrowserTab::Recent),
    ("Golly", BrowserTab::Golly),
    ("Folder", BrowserTab::Folder),
];

/// Everything that decides which rows are listed.
#[derive(PartialEq)]
struct Query {
    words: String,
    tab: BrowserTab,
    recent: Vec<PathBuf>,
}

/// The browser's cached listing and previews. Closing the panel drops them, so reopening it rereads
/// the disk.
#[derive(Default)]
pub(in crate::view) struct Browser {
    /// The text in the search box.
    typed: String,
    /// Whether the search box should take the focus.
    pub wants_focus: bool,
    tab: BrowserTab,
    /// Whether a listing has been started for `folder`.
    has_asked: bool,
    folder: Option<PathBuf>,
    listing: Option<BackgroundTask<Vec<BrowserItem>>>,
    on_disk: Vec<BrowserItem>,
    query: Option<Query>,
    rows: Vec<BrowserItem>,
    previews: Previews,
}

/// What clicking a row does: replace the current pattern, or add to it.
#[derive(Clone, Copy)]
enum RowAction {
    Open,
    Place,
}

impl RowAction {
    /// Built-in patterns are mostly components, so they are placed. Files are mostly complete, so
    /// they are opened.
    fn usual(origin: &Origin) -> Self {
        if matches!(origin, Origin::BuiltIn(_)) { Self::Place } else { Self::Open }
    }

    fn apply(self, editor: &EditorLink, origin: &Origin) {
        editor.send(match self {
            Self::Open => Input::Open(origin.clone()),
            Self::Place => Input::Place(origin.clone()),
        });
    }
}

impl Browser {
    pub fn show_folder(&mut self) {
        (self.tab, self.typed) = (BrowserTab::Folder, String::new());
    }

    /// Drops everything but the choice of tab, because the panel has closed.
    pub fn forget(&mut self) {
        *self = Self { tab: self.tab, ..Self::default() };
    }

    pub fn show(&mut self, ui: &mut Ui, editor: &EditorLink) {
        ui.add_space(6.0);
        let field =
            TextEdit::singleline(&mut self.typed).hint_text("Search all the patterns").margin(5);
        let field = ui.add(field.desired_width(f32::INFINITY));
        if std::mem::take(&mut self.wants_focus) {
            self.typed.clear();
            field.request_focus();
        }
        self.tabs(ui, editor);
        self.update_rows(ui, editor);
        let is_entered = field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
        if let Some(first) = self.rows.first().filter(|_| is_entered) {
            RowAction::usual(&first.origin).apply(editor, &first.origin);
        }
        if self.rows.is_empty() {
            ui.weak(self.why_empty(self.tab));
        }

        ui.spacing_mut().item_spacing.y = 2.0;
        let area = ScrollArea::vertical().id_salt((&self.typed, self.tab as u8)).auto_shrink(false);
        area.show_rows(ui, ROW_HEIGHT, self.rows.len(), |ui, rows| {
            for listing in &self.rows[rows] {
                let preview = self.previews.of(ui, &listing.origin, editor.status.style.theme);
                if let Some(action) = row(ui, listing, preview) {
                    action.apply(editor, &listing.origin);
                }
            }
        });
    }

    fn tabs(&mut self, ui: &mut Ui, editor: &EditorLink) {
        ui.horizontal_wrapped(|ui| {
            (ui.spacing_mut().item_spacing.x, ui.spacing_mut().button_padding.x) = (2.0, 7.0);
            for (name, tab) in TABS {
                let is_shown = self.tab == tab && self.typed.is_empty();
                if ui.selectable_label(is_shown, name).clicked() {
                    (self.tab, self.typed) = (tab, String::new());
                }
            }
        });
        if self.tab == BrowserTab::Folder && self.typed.is_empty() {
            let name = self.folder.as_ref().map(|folder| printable(&folder.to_string_lossy()));
            if ui.add(Button::new(name.unwrap_or("Choose a folder…".into())).truncate()).clicked()
            {
                editor.perform(Command::ChooseFolder);
            }
        }
    }

    fn why_empty(&self, tab: BrowserTab) -> &'static str {
        match tab {
            _ if self.listing.is_some() => "Looking…",
            _ if !self.typed.is_empty() => "No pattern has those words in its name or its folder.",
            BrowserTab::Golly => "Golly was not found. Choose its Patterns folder under Folder.",
            BrowserTab::Recent => "Files that you open or save will be here.",
            _ => "No pattern files.",
        }
    }

    /// Updates the rows from the disk listing, the tab and the search words.
    fn update_rows(&mut self, ui: &Ui, editor: &EditorLink) {
        if !self.has_asked || self.folder != editor.status.settings.folder {
            (self.has_asked, self.folder) = (true, editor.status.settings.folder.clone());
            let folder = self.folder.clone();
            let list = move |canceller| Ok(BrowserItem::on_disk(folder, &canceller));
            self.listing = BackgroundTask::start(list).ok();
        }
        if let Some(listed) = self.listing.as_mut().and_then(BackgroundTask::take) {
            (self.on_disk, self.listing, self.query) = (listed.unwrap_or_default(), None, None);
        } else if self.listing.is_some() {
            ui.ctx().request_repaint_after(Duration::from_millis(50));
        }

        let (words, recent) =
            (self.typed.trim().to_lowercase(), editor.status.settings.recent.clone());
        let query = Query { words, tab: self.tab, recent };
        if self.query.as_ref() == Some(&query) {
            return;
        } else if self.query.as_ref().is_some_and(|before| before.recent != query.recent) {
            // A file may have been overwritten.
            self.previews.forget();
        }
        let item = |path| BrowserItem::of_file(BrowserTab::Recent, path, Path::new(""));
        let recent = query.recent.iter().cloned().map(item);
        // A search covers all tabs, so it would otherwise list a recent file twice.
        let is_elsewhere =
            |row: &BrowserItem| self.on_disk.iter().any(|other| other.origin == row.origin);
        let recent = recent.filter(|row| query.words.is_empty() || !is_elsewhere(row));
        let all = BrowserItem::built_in().chain(recent).chain(self.on_disk.iter().cloned());
        let is_wanted = |row: &BrowserItem| {
            if query.words.is_empty() { row.tab == query.tab } else { row.has(&query.words) }
        };
        self.rows = all.filter(is_wanted).collect();
        self.query = Some(query);
    }
}

fn row(ui: &mut Ui, listing: &BrowserItem, preview: Option<&Preview>) -> Option<RowAction> {
    let (area, response) =
        ui.allocate_exact_size(vec2(ui.available_width(), ROW_HEIGHT), Sense::click());
    let is_hovered = response.contains_pointer();
    if is_hovered {
        ui.painter().rect_filled(area, 5.0, ui.visuals().widgets.inactive.bg_fill);
    }
    let frame = Rect::from_min_size(area.min + vec2(3.0, 3.0), previews::SIZE);
    let background = preview.map_or(ui.visuals().extreme_bg_color, |preview| preview.background);
    ui.painter().rect_filled(frame, 4.0, background);
    if let Some(picture) = preview.and_then(|preview| preview.picture.as_ref()) {
        let scale =
            ((frame.size() - vec2(6.0, 6.0)) / picture.resolution_vec2()).min_elem().min(8.0);
        let size = picture.resolution_vec2() * if scale >= 1.0 { scale.floor() } else { scale };
        let place = Rect::from_min_size((frame.center() - size / 2.0).round(), size);
        ui.painter().image(picture.id(), place, WHOLE_TEXTURE, Color32::WHITE);
    }

    let beside = Rect::from_min_max(frame.right_top() + vec2(8.0, 2.0), area.max - vec2(8.0, 0.0));
    let mut ui = ui.new_child(UiBuilder::new().max_rect(beside));
    (ui.spacing_mut().interact_size.y, ui.spacing_mut().button_padding) = (16.0, vec2(7.0, 1.0));
    let line = |text: RichText| Label::new(text).truncate().show_tooltip_when_elided(false);
    let small = |text: &str| line(RichText::new(text).small().weak());
    ui.add(line(RichText::new(&listing.title).size(13.0)));
    ui.add(small(&listing.detail));
    let caption = preview.map_or("", |preview| &preview.caption);
    let mut action = response.clicked().then(|| RowAction::usual(&listing.origin));
    response.on_hover_text(format!("{}\n{}\n{caption}", listing.title, listing.detail));
    if !is_hovered {
        ui.add(small(caption));
        return action;
    }
    ui.horizontal(|ui| {
        for (text, meaning) in [("Open", RowAction::Open), ("Place", RowAction::Place)] {
            let button = Button::new(RichText::new(text).small()).selected(true);
            action = ui.add(button).clicked().then_some(meaning).or(action);
        }
    });
    action
}
