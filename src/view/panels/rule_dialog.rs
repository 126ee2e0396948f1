//! The dialog for the rule and the grid. A rule can be typed, ticked together, or chosen by name.

use egui::{Button, Grid, Label, RichText, ScrollArea, TextEdit, Ui, vec2};

use super::fields::{Reaction, accept_or_cancel, main_field};
use crate::editor::{Answer, CountBoxes, Input, RuleForm, RulePreview, named_rules};
use crate::life::Topology;
use crate::life::rule::{B0Mode, simplified};
use crate::view::link::EditorLink;

const EDGES: [(&str, Topology); 6] = [
    ("Infinite", Topology::Infinite),
    ("Torus", Topology::Torus),
    ("Bounded", Topology::Bounded),
    ("Klein", Topology::Klein),
    ("Cross-surface", Topology::CrossSurface),
    ("Sphere", Topology::Sphere),
];

/// The width of the left column, beside which the list of names stands if there is room.
const FORM_WIDTH: f32 = 440.0;
pub(super) const WIDTH: f32 = FORM_WIDTH + 290.0;

/// What is typed in the search box of the list of names.
#[derive(Default)]
pub(super) struct RuleDialog {
    search: String,
}

impl RuleDialog {
    pub fn show(
        &mut self,
        ui: &mut Ui,
        editor: &EditorLink,
        preview: &mut RulePreview,
    ) -> Reaction {
        let before = preview.form.clone();
        ui.heading("Rule and grid");
        if ui.available_width() >= WIDTH {
            ui.horizontal_top(|ui| {
                ui.allocate_ui(vec2(FORM_WIDTH, 0.0), |ui| ui.vertical(|ui| fields(ui, preview)));
                ui.add_space(14.0);
                ui.vertical(|ui| self.names(ui, &mut preview.form, 270.0));
            });
        } else {
            fields(ui, preview);
            ui.separator();
            self.names(ui, &mut preview.form, 110.0);
        }
        if preview.form != before {
            editor.send(Input::PreviewRule(preview.form.clone()));
        }
        let accept = if preview.torus.is_some() { "Use that torus" } else { "Apply" };
        accept_or_cancel(ui, accept, || Answer::Rule(preview.form.clone()))
    }

    fn names(&mut self, ui: &mut Ui, form: &mut RuleForm, height: f32) {
        let field = TextEdit::singleline(&mut self.search).hint_text("Find a rule by name");
        let field = ui.add(field.margin(5).desired_width(f32::INFINITY));
        let (search, chosen) = (simplified(&self.search), simplified(&form.rule));
        let matches = |text: &str| search.is_empty() || simplified(text).contains(&search);
        let rules: Vec<_> =
            named_rules().filter(|(name, about)| matches(name) || matches(about)).collect();
        let is_entered =
            field.lost_focus() && ui.input(|input| input.key_pressed(egui::Key::Enter));
        if is_entered && !search.is_empty() {
            form.rule = rules.first().map_or(&*self.search, |&(name, _)| name).into();
        }
        if rules.is_empty() {
            ui.weak("No rule has that in its name.");
        }
        ui.spacing_mut().item_spacing.y = 0.0;
        let area = ScrollArea::vertical().id_salt("names").auto_shrink(false);
        area.max_height(height).min_scrolled_height(height).show_rows(
            ui,
            24.0,
            rules.len(),
            |ui, rows| {
                for &(name, about) in &rules[rows] {
                    let is_chosen = [name, about].map(simplified).contains(&chosen);
                    let row = Button::selectable(is_chosen, name).truncate();
                    let row = row.right_text(RichText::new(format!("{about:.18}")).small().weak());
                    if ui
                        .add(row.min_size(vec2(ui.available_width(), 24.0)))
                        .on_hover_text(about)
                        .clicked()
                    {
                        form.rule = name.into();
                    }
                }
            },
        );
    }
}

fn fields(ui: &mut Ui, preview: &mut RulePreview) {
    let RulePreview { form, boxes, explanation, .. } = preview;
    main_field(ui, &mut form.rule, "B3/S23, HighLife, B2-a/S12, 345/2/4, B3/S23:T30+5,20");
    if count_boxes(ui, boxes.as_mut()) {
        form.rule = boxes.as_ref().map(CountBoxes::text).unwrap_or_default();
    }
    // The room is kept for three lines, so that the dialog does not jump as the text changes.
    ui.scope(|ui| {
        ui.set_min_height(54.0);
        ui.add(Label::new(RichText::new(&*explanation).weak()).wrap());
    });
    ui.separator();
    ui.horizontal_wrapped(|ui| {
        EDGES.map(|(name, topology)| ui.selectable_value(&mut form.topology, topology, name))
    });
    ui.add_enabled_ui(form.topology != Topology::Infinite, |ui| {
        ui.horizontal(|ui| {
            ui.label("Size");
            let field = TextEdit::singleline(&mut form.size).hint_text("WxH");
            ui.add(field.margin(5).desired_width(130.0));
            ui.checkbox(&mut form.crops, "Cut off cells that do not fit");
        })
    });
    if let Some(size) = &preview.torus {
        ui.label(format!("This rule cannot run in endless space. It can on a {size} torus."));
    }
    if preview.has_b0_choice {
        ui.horizontal(|ui| {
            ui.label("B0");
            ui.selectable_value(&mut form.b0, B0Mode::Relative, "Relative")
                .on_hover_text("The cells are those that differ from the background, as in Golly");
            ui.selectable_value(&mut form.b0, B0Mode::Literal, "Literal")
                .on_hover_text("The cells are the live ones, and empty space comes alive");
        });
    }
    if preview.drops_marks {
        ui.label("The marks that this rule lacks will be dropped. Live cells stay live.");
    }
}

/// Shows a box for each number of neighbours, which are greyed out if the rule does not just count
/// them. Returns whether one was clicked.
fn count_boxes(ui: &mut Ui, boxes: Option<&mut CountBoxes>) -> bool {
    let (mut is_clicked, is_enabled) = (false, boxes.is_some());
    let mut unticked = [0, 0];
    let sets = match boxes {
        Some(CountBoxes { counts, .. }) => [&mut counts.birth, &mut counts.survival],
        None => unticked.each_mut(),
    };
    ui.add_enabled_ui(is_enabled, |ui| {
        Grid::new("counts").min_col_width(0.0).spacing([3.0, 4.0]).show(ui, |ui| {
            for (name, set) in ["Born with", "Survives with"].into_iter().zip(sets) {
                ui.label(format!("{name} "));
                for count in 0..=8 {
                    let button = Button::new(count.to_string()).selected(*set >> count & 1 == 1);
                    if ui.add(button.min_size(vec2(28.0, 26.0))).clicked() {
                        *set ^= 1 << count;
                        is_clicked = true;
                    }
                }
                ui.weak("neighbours");
                ui.end_row();
            }
        })
    });
    is_clicked
}
