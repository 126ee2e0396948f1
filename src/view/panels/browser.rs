//! The pattern browser: a search box, tabs, categories, and a row for each pattern.

use std::path::PathBuf;
use std::time::Duration;

use egui::{Button, ComboBox, Key, Label, RichText, ScrollArea, TextEdit, Ui, vec2};

use super::browser_row;
use super::previews::Previews;
use super::style::sentence;
use crate::editor::{Browser, BrowserTab, Choice, Command, Input};
use crate::error::printable;
use crate::format::builtin::Category;
use crate::numbers::{count_with_noun, grouped};
use crate::view::link::EditorLink;

const TABS: [(&str, BrowserTab); 4] = [
    ("Library", BrowserTab::Library),
    ("Recent", BrowserTab::Recent),
    ("Golly", BrowserTab::Golly),
    ("Folder or zip", BrowserTab::Folder),
];
/// In a list that is longer than this, the rows have one height, so that only those in view need
/// to be laid out.
const MAX_GROWING_ROWS: usize = 40;
const MAX_SUBFOLDERS: usize = 400;

/// Closing the panel drops its lists and previews, so reopening it rereads the disk.
#[derive(Default)]
pub(in crate::view) struct BrowserPanel {
    choice: Choice,
    /// Whether the search box should take the focus.
    pub wants_focus: bool,
    /// Whether Enter was pressed in the search box, and the first match has yet to be found.
    wants_the_first: bool,
    /// The recent files when the previews were made. Saving a file changes them.
    recent: Vec<PathBuf>,
    browser: Browser,
    previews: Previews,
}

impl BrowserPanel {
    /// Shows the collection that has just been chosen.
    pub fn show_folder(&mut self) {
        self.choice = Choice { tab: BrowserTab::Folder, ..Choice::default() };
        self.browser.read_again(BrowserTab::Folder);
        self.previews.forget_files();
    }

    /// Drops everything but the choice of tab and category, because the panel has closed.
    pub fn forget(&mut self) {
        let Choice { tab, category, .. } = self.choice;
        *self = Self { choice: Choice { tab, category, ..Choice::default() }, ..Self::default() };
    }

    pub fn show(&mut self, ui: &mut Ui, editor: &EditorLink) {
        ui.add_space(6.0);
        self.search_box(ui);
        self.tabs(ui);
        match self.choice.tab {
            _ if self.choice.is_a_search() => {}
            BrowserTab::Library => self.categories(ui),
            BrowserTab::Recent => {}
            BrowserTab::Golly => self.subfolders(ui),
            BrowserTab::Folder => {
                collection_buttons(ui, editor);
                self.subfolders(ui);
            }
        }
        self.update(ui, editor);
        ui.add(Label::new(RichText::new(self.summary(editor)).small().weak()).wrap());
        if let Some(problem) = self.browser.problem(self.choice.tab) {
            ui.colored_label(ui.visuals().warn_fg_color, sentence(problem));
        }
        self.rows(ui, editor);
    }

    fn search_box(&mut self, ui: &mut Ui) {
        let hint = "Search: gun, period 30, Conway…";
        let field = TextEdit::singleline(&mut self.choice.words).hint_text(hint).margin(5);
        let field = ui.add(field.char_limit(200).desired_width(f32::INFINITY));
        if std::mem::take(&mut self.wants_focus) {
            self.choice.words.clear();
            field.request_focus();
        }
        let is_entered = field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
        self.wants_the_first &= !field.changed();
        self.wants_the_first = (self.wants_the_first || is_entered) && self.choice.is_a_search();
    }

    fn tabs(&mut self, ui: &mut Ui) {
        ui.horizontal_wrapped(|ui| {
            (ui.spacing_mut().item_spacing.x, ui.spacing_mut().button_padding.x) = (2.0, 8.0);
            for (name, tab) in TABS {
                let is_shown = self.choice.tab == tab && !self.choice.is_a_search();
                if ui.selectable_label(is_shown, name).clicked() {
                    self.choice =
                        Choice { tab, category: self.choice.category, ..Choice::default() };
                }
            }
        });
    }

    fn categories(&mut self, ui: &mut Ui) {
        ui.scope(|ui| {
            let spacing = ui.spacing_mut();
            (spacing.item_spacing, spacing.button_padding) = (vec2(4.0, 4.0), vec2(8.0, 2.0));
            spacing.interact_size.y = 20.0;
            ui.horizontal_wrapped(|ui| {
                for category in [None].into_iter().chain(Category::ALL.map(Some)) {
                    let title = RichText::new(category.map_or("Best", Category::title)).size(12.0);
                    let button = Button::new(title).selected(self.choice.category == category);
                    if ui.add(button.corner_radius(10.0)).clicked() {
                        self.choice.category = category;
                    }
                }
            });
        });
    }

    fn subfolders(&mut self, ui: &mut Ui) {
        const ALL: &str = "All folders";
        let (subfolders, chosen) = (self.browser.subfolders(), &mut self.choice.subfolder);
        if subfolders.is_empty() && chosen.is_empty() {
            return;
        }
        let shown = if chosen.is_empty() { ALL.into() } else { chosen.clone() };
        let menu = ComboBox::from_id_salt("subfolders").selected_text(shown).truncate();
        menu.width(ui.available_width()).height(420.0).show_ui(ui, |ui| {
            ui.selectable_value(chosen, String::new(), ALL);
            for (folder, count) in subfolders.iter().take(MAX_SUBFOLDERS) {
                let text = format!("{folder}  ({})", grouped(*count as u64));
                ui.selectable_value(chosen, folder.clone(), text);
            }
        });
    }

    fn update(&mut self, ui: &Ui, editor: &EditorLink) {
        let settings = &editor.status.settings;
        if self.recent != settings.recent {
            self.recent.clone_from(&settings.recent);
            self.previews.forget_files();
        }
        self.previews.update(ui, editor.status.style.theme);
        self.browser.update(&self.choice, &settings.recent, settings.folder.as_ref());
        let is_busy = self.browser.is_busy();
        if is_busy {
            ui.ctx().request_repaint_after(Duration::from_millis(30));
        }
        // A match from the library can be opened at once, because those always come first. A file
        // must wait for the search to end, because a better one may still be found.
        let first = self.browser.item(0).filter(|_| self.wants_the_first);
        if let Some(first) = first.filter(|first| !is_busy || !first.is_a_file()) {
            let input = if first.is_an_object { Input::Place } else { Input::Open };
            editor.send(input(first.origin));
            self.wants_the_first = false;
        }
        self.wants_the_first &= is_busy;
    }

    /// The line above the rows, which says what they are or why there are none.
    fn summary(&self, editor: &EditorLink) -> String {
        let (count, is_a_search) = (self.browser.count() as u64, self.choice.is_a_search());
        let patterns = count_with_noun(count, "pattern");
        let text = match (self.choice.tab, self.choice.category) {
            _ if self.browser.is_busy() => return format!("Looking… {patterns} so far."),
            _ if is_a_search && count == 0 => "No pattern has all of those words.",
            _ if is_a_search => return format!("{patterns}, from all the tabs."),
            (BrowserTab::Library, None) => {
                "A few to start with. Click one, and press Enter to run it."
            }
            (BrowserTab::Library, Some(category)) => {
                return format!("{} {patterns}.", category.description());
            }
            _ if count > 0 => return format!("{patterns}."),
            (BrowserTab::Recent, _) => "Files that you open or save will be here.",
            (BrowserTab::Golly, _) => {
                "Golly was not found. If you have it, choose its Patterns folder under Folder or zip."
            }
            (BrowserTab::Folder, _) if editor.status.settings.folder.is_none() => {
                "Browse any folder or zip of patterns, such as LifeWiki's collection."
            }
            (BrowserTab::Folder, _) => "No pattern files were found there.",
        };
        text.into()
    }

    fn rows(&mut self, ui: &mut Ui, editor: &EditorLink) {
        ui.spacing_mut().item_spacing.y = 2.0;
        let (count, area) = (self.browser.count(), ScrollArea::vertical().id_salt(&self.choice));
        let may_grow = count <= MAX_GROWING_ROWS;
        let mut show = |ui: &mut Ui, rows: std::ops::Range<usize>| {
            for (index, item) in rows.filter_map(|index| Some((index, self.browser.item(index)?))) {
                let row = |ui: &mut Ui| browser_row::show(ui, &item, &mut self.previews, may_grow);
                if let Some(input) = ui.push_id(index, row).inner {
                    editor.send(input);
                }
            }
        };
        if may_grow {
            area.auto_shrink(false).show(ui, |ui| show(ui, 0..count));
        } else {
            area.auto_shrink(false).show_rows(ui, browser_row::HEIGHT, count, show);
        }
    }
}

/// The name of the chosen collection, and the buttons that choose another.
fn collection_buttons(ui: &mut Ui, editor: &EditorLink) {
    ui.horizontal_wrapped(|ui| {
        // Opening an archive of many patterns browses it.
        for (text, command) in
            [("Choose a folder…", Command::ChooseFolder), ("Open a zip…", Command::Open)]
        {
            if ui.button(text).clicked() {
                editor.perform(command);
            }
        }
    });
    if let Some(path) = &editor.status.settings.folder {
        let name = printable(&path.file_name().unwrap_or(path.as_os_str()).to_string_lossy());
        let label = Label::new(name).truncate().show_tooltip_when_elided(false);
        ui.add(label).on_hover_text(printable(&path.to_string_lossy()));
    }
}
