//! The identify panel, which says what the pattern or the selection is, and lists its objects.

use std::collections::HashMap;

use egui::{
    Align, Color32, Grid, Label, Layout, Rect, RichText, ScrollArea, Sense, Sides, TextureHandle,
    Ui, UiBuilder, vec2,
};

use super::icons;
use super::style::{WHOLE_TEXTURE, accent, button, colour, sentence, texture_of};
use crate::analysis::Identity;
use crate::editor::{Command, IdentifyStatus, Input, ObjectKind, Report};
use crate::life::DensityMap;
use crate::numbers::grouped;
use crate::render::palette::Palette;
use crate::view::link::EditorLink;

/// The side of an object's picture, in points.
const PICTURE: f32 = 46.0;
const ROW_HEIGHT: f32 = PICTURE + 6.0;

#[derive(Default)]
pub(super) struct IdentifyPanel {
    /// The objects' pictures in white, by apgcode.
    pictures: HashMap<String, TextureHandle>,
}

impl IdentifyPanel {
    pub fn show(&mut self, ui: &mut Ui, editor: &EditorLink, status: &IdentifyStatus) {
        ui.add_space(6.0);
        Sides::new().shrink_left().truncate().show(
            ui,
            |ui| {
                ui.heading(if status.is_of_a_selection { "The selection" } else { "This pattern" })
            },
            |ui| icons::button(ui, editor, icons::CLOSE, Command::CloseIdentify),
        );
        match &status.result {
            None => {
                self.pictures.clear();
                ui.label("Running a copy until it repeats, settles or grows regularly…");
            }
            Some(Err(error)) => _ = ui.colored_label(ui.visuals().warn_fg_color, sentence(error)),
            Some(Ok(report)) => {
                let area = ScrollArea::vertical().auto_shrink(false);
                area.show(ui, |ui| self.report(ui, editor, report, status.found.as_ref()));
            }
        }
    }

    fn report(
        &mut self,
        ui: &mut Ui,
        editor: &EditorLink,
        report: &Report,
        found: Option<&(String, u64)>,
    ) {
        ui.label(RichText::new(format!("{}.", report.identity.headline())).color(accent(ui)));
        facts(ui, &report.identity);
        ui.horizontal(|ui| {
            button(ui, editor, "Identify again", Command::IdentifyAgain);
            button(ui, editor, "Copy apgcode", Command::CopyApgcode);
        });
        if report.objects.is_empty() {
            return;
        }
        ui.separator();
        ui.label(
            RichText::new("Click an object to go to it, and again for the next.").small().weak(),
        );
        ui.spacing_mut().item_spacing.y = 2.0;
        for kind in &report.objects {
            let index = found.filter(|(code, _)| *code == kind.apgcode).map(|&(_, index)| index);
            if self.row(ui, editor, kind, index) {
                editor.send(Input::Find(kind.apgcode.clone()));
            }
        }
    }

    /// Shows one kind of object, and returns whether it was clicked. `index` says which of them is
    /// in view, if one is.
    fn row(
        &mut self,
        ui: &mut Ui,
        editor: &EditorLink,
        kind: &ObjectKind,
        index: Option<u64>,
    ) -> bool {
        let (area, response) =
            ui.allocate_exact_size(vec2(ui.available_width(), ROW_HEIGHT), Sense::click());
        if !ui.is_rect_visible(area) {
            return false;
        }
        if index.is_some() {
            ui.painter().rect_filled(area, 5.0, ui.visuals().selection.bg_fill);
        } else if response.contains_pointer() {
            ui.painter().rect_filled(area, 5.0, ui.visuals().widgets.inactive.bg_fill);
        }
        let palette = Palette::of(editor.status.style.theme);
        let frame = Rect::from_min_size(area.min + vec2(3.0, 3.0), vec2(PICTURE, PICTURE));
        ui.painter().rect_filled(frame, 4.0, colour(palette.dead));
        if let Some(picture) = &kind.picture {
            self.picture(ui, &kind.apgcode, picture, frame.shrink(4.0), colour(palette.live));
        }

        let beside =
            Rect::from_min_max(frame.right_top() + vec2(8.0, 4.0), area.max - vec2(8.0, 0.0));
        let mut ui = ui.new_child(UiBuilder::new().max_rect(beside));
        ui.spacing_mut().interact_size.y = 18.0;
        let line = |text: RichText| Label::new(text).truncate().show_tooltip_when_elided(false);
        let count = match index {
            Some(index) => format!("{} of {}", grouped(index + 1), grouped(kind.count)),
            None => grouped(kind.count),
        };
        Sides::new().shrink_left().truncate().show(
            &mut ui,
            |ui| ui.add(line(sentence(&kind.title()).into())),
            |ui| ui.label(RichText::new(count).color(accent(ui))),
        );
        ui.add(line(RichText::new(&kind.apgcode).small().weak()));
        response
            .on_hover_text(format!("{}\n{:.200}", sentence(&kind.title()), kind.apgcode))
            .clicked()
    }

    fn picture(&mut self, ui: &Ui, apgcode: &str, map: &DensityMap, room: Rect, ink: Color32) {
        let tint = |value| if value > 0 { Color32::WHITE } else { Color32::TRANSPARENT };
        let texture =
            self.pictures.entry(apgcode.into()).or_insert_with(|| texture_of(ui, map, tint));
        let scale = (room.size() / texture.resolution_vec2()).min_elem().min(6.0);
        let size = texture.resolution_vec2() * if scale >= 1.0 { scale.floor() } else { scale };
        let place = Rect::from_min_size((room.center() - size / 2.0).round(), size);
        ui.painter().image(texture.id(), place, WHOLE_TEXTURE, ink);
    }
}

fn facts(ui: &mut Ui, identity: &Identity) {
    ui.scope(|ui| {
        ui.spacing_mut().interact_size.y = 18.0;
        Grid::new("facts").num_columns(2).spacing([12.0, 2.0]).show(ui, |ui| {
            // The objects have a list of their own, with pictures.
            for fact in identity.facts().into_iter().filter(|fact| fact.label != "Objects") {
                ui.with_layout(Layout::top_down(Align::Min), |ui| {
                    ui.add(Label::new(RichText::new(fact.label).weak()).extend())
                });
                ui.add(Label::new(format!("{:.120}", fact.text)).wrap());
                ui.end_row();
            }
        })
    });
}
