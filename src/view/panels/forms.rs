//! The dialogs that change the pattern: its rule and grid, a random fill, and where to run to.

use egui::{Slider, TextEdit, Ui};

use super::fields::{conclude, main_field};
use crate::editor::{DialogOutcome, GoToForm, RuleForm, Workspace};
use crate::error::Result;
use crate::life::rule::B0Mode;
use crate::life::{Rect, Soup, Topology, Universe};
use crate::simulation::Until;

const RULES: [(&str, &str); 6] = [
    ("Life", "B3/S23"),
    ("HighLife", "B36/S23"),
    ("Day & Night", "B3678/S34678"),
    ("Seeds", "B2/S"),
    ("Brian's Brain", "B2/S/3"),
    ("Star Wars", "B2/S345/4"),
];

const EDGES: [(&str, Topology); 6] = [
    ("Infinite", Topology::Infinite),
    ("Torus", Topology::Torus),
    ("Bounded", Topology::Bounded),
    ("Klein", Topology::Klein),
    ("Cross-surface", Topology::CrossSurface),
    ("Sphere", Topology::Sphere),
];

pub(super) fn rule_and_grid(
    ui: &mut Ui,
    workspace: &mut Workspace,
    form: &mut RuleForm,
) -> Result<DialogOutcome> {
    ui.heading("Rule and grid");
    main_field(ui, &mut form.rule, "B3/S23, HighLife, B2-a/S12, 345/2/4, B3/S23:T30+5,20");
    ui.horizontal_wrapped(|ui| {
        for (name, rule) in RULES {
            if ui.small_button(name).on_hover_text(rule).clicked() {
                form.rule = rule.into();
            }
        }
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

    let mut choice = form.choice(&workspace.document);
    let needs_size = choice
        .as_ref()
        .is_ok_and(|(rule, universe)| universe.size().is_none() && !rule.runs_on_infinite_plane());
    if needs_size {
        if form.size.is_empty() {
            form.size = RuleForm::USUAL_SIZE.into();
        }
        let size = &form.size;
        ui.label(format!("This rule cannot run in endless space. It can on a {size} torus."));
        choice =
            choice.and_then(|(rule, _)| Ok((rule, Universe::new(Topology::Torus, size.parse()?)?)));
    }
    if choice.as_ref().is_ok_and(|&(rule, universe)| rule.has_a_b0_choice_on(universe)) {
        ui.horizontal(|ui| {
            ui.label("B0");
            ui.selectable_value(&mut form.b0, B0Mode::Relative, "Relative")
                .on_hover_text("The cells are those that differ from the background, as in Golly");
            ui.selectable_value(&mut form.b0, B0Mode::Literal, "Literal")
                .on_hover_text("The cells are the live ones, and empty space comes alive");
        });
    }
    let own = workspace.document.rule();
    if choice.as_ref().is_ok_and(|&(rule, _)| own.states_under(rule).is_some()) {
        ui.label("The marks that this rule lacks will be dropped. Live cells stay live.");
    }
    conclude(ui, if needs_size { "Use that torus" } else { "Apply" }, || {
        let (rule, universe) = choice?;
        if (rule, universe) == (own, workspace.document.universe()) {
            return Ok(());
        }
        workspace.document.change_rule_and_grid(rule, universe, form.crops)
    })
}

pub(super) fn go_to(
    ui: &mut Ui,
    workspace: &mut Workspace,
    form: &mut GoToForm,
) -> Result<DialogOutcome> {
    let document = &mut workspace.document;
    ui.heading("Go to a generation");
    main_field(ui, &mut form.text, "1103, 1e6, 2^100, +500 or -20");
    let conditions = [Until::Still, Until::Periodic, Until::Settled];
    let chosen = ui.horizontal(|ui| {
        ui.label("Or run until it is");
        conditions.map(|until| ui.button(until.name()).clicked().then_some(until))
    });
    if let Some(until) = chosen.inner.into_iter().flatten().next() {
        document.run_until(until)?;
        return Ok(DialogOutcome::Close);
    }
    conclude(ui, "Go", || document.go_to(form.generation(document.stamp().generation)?))
}

pub(super) fn fill(ui: &mut Ui, workspace: &mut Workspace) -> Result<DialogOutcome> {
    let visible = workspace.camera.visible();
    let middle = Rect::cell(visible.middle()).grown(2048);
    let (what, rect) = match (workspace.selection, workspace.document.universe().size()) {
        (Some(selection), _) => ("the selection", selection),
        (_, Some(size)) => ("the whole grid", size.rect()),
        _ if middle.covers(visible) => ("what is in view", visible),
        _ => ("the middle of the view", visible.intersection(middle).unwrap_or(visible)),
    };
    // A grid may be infinite in only one direction.
    let rect = rect.intersection(workspace.document.universe().rect()).unwrap_or(rect);
    ui.heading("Random fill");
    ui.label(format!("This replaces {what}, {} × {} cells.", rect.width, rect.height));
    ui.spacing_mut().slider_width = 300.0;
    let mut percent = workspace.fill_density * 100.0;
    ui.add(Slider::new(&mut percent, 0.0..=100.0).max_decimals(1).suffix("%").text("alive"));
    workspace.fill_density = percent / 100.0;
    conclude(ui, "Fill", || {
        workspace.document.fill(rect, Soup::new(workspace.fill_density, fastrand::u32(..).into())?)
    })
}
