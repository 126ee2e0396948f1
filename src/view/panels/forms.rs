//! The dialogs for where to run to, and for a random fill.

use egui::{Slider, Ui};

use super::fields::{Reaction, accept_or_cancel, main_field};
use crate::editor::{Answer, FillForm, GoToForm};
use crate::simulation::Until;

pub(super) fn go_to(ui: &mut Ui, form: &mut GoToForm) -> Reaction {
    ui.heading("Go to a generation");
    main_field(ui, &mut form.text, "1103, 1e6, 2^100, +500 or -20");
    let conditions = [Until::Still, Until::Periodic, Until::Settled];
    let chosen = ui.horizontal(|ui| {
        ui.label("Or run until it is");
        conditions.map(|until| ui.button(until.name()).clicked().then_some(until))
    });
    let reaction = accept_or_cancel(ui, "Go", || Answer::GoTo(form.clone()));
    match chosen.inner.into_iter().flatten().next() {
        Some(until) => Reaction::Answer(Answer::RunUntil(until)),
        None => reaction,
    }
}

pub(super) fn fill(ui: &mut Ui, form: &mut FillForm) -> Reaction {
    let FillForm { region, rect, density } = form;
    ui.heading("Random fill");
    ui.label(format!("This replaces {region}, {} × {} cells.", rect.width, rect.height));
    ui.spacing_mut().slider_width = 300.0;
    let mut percent = *density * 100.0;
    ui.add(Slider::new(&mut percent, 0.0..=100.0).max_decimals(1).suffix("%").text("alive"));
    *density = percent / 100.0;
    accept_or_cancel(ui, "Fill", || Answer::Fill(form.clone()))
}
