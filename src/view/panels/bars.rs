//! The bar of menus and tools at the top, and the status bar at the bottom.

use egui::{Align, Button, Layout, RichText, Slider, Ui, vec2};

use super::style::{accent, button, command_button, sentence};
use crate::editor::Workspace;
use crate::editor::{Command, Tool};
use crate::numbers::{brief, in_groups, metric};
use crate::run::Speed;
use crate::view::keys::{MENUS, Menu};

pub(super) fn tools(ui: &mut Ui, workspace: &mut Workspace) {
    ui.horizontal_wrapped(|ui| {
        ui.scope(|ui| {
            ui.visuals_mut().widgets.inactive.weak_bg_fill = egui::Color32::TRANSPARENT;
            ui.spacing_mut().item_spacing.x = 0.0;
            for menu in &MENUS {
                ui.menu_button(menu.title, |ui| entries(ui, workspace, menu));
            }
        });
        ui.separator();
        button(ui, workspace, "⏮", Command::Reset);
        button(ui, workspace, "−1", Command::StepBack);
        let is_moving =
            workspace.document.player.is_playing() || workspace.document.goal().is_some();
        let run = Button::new(if is_moving { "⏸ Pause" } else { "▶ Run" })
            .selected(true)
            .min_size(vec2(78.0, 0.0));
        command_button(ui, workspace, run, Command::Toggle);
        button(ui, workspace, "+1", Command::Step);
        button(ui, workspace, "+100", Command::BigStep);
        speed(ui, workspace);
        ui.separator();
        for (text, tool) in [
            ("Draw", Tool::Draw),
            ("Erase", Tool::Erase),
            ("Select", Tool::Select),
            ("Move", Tool::Move),
        ] {
            button(ui, workspace, text, Command::Use(tool));
        }
        button(ui, workspace, "⟲", Command::Undo);
        button(ui, workspace, "⟳", Command::Redo);
        ui.separator();
        for (text, command) in [
            ("Fit", Command::Fit),
            ("Follow", Command::Follow),
            ("Patterns", Command::Patterns),
            ("Rule", Command::RuleAndGrid),
            ("?", Command::Help),
        ] {
            button(ui, workspace, text, command);
        }
    });
}

fn entries(ui: &mut Ui, workspace: &mut Workspace, menu: &Menu) {
    ui.set_min_width(230.0);
    ui.spacing_mut().item_spacing.y = 1.0;
    for (index, group) in menu.entries.iter().enumerate() {
        if index > 0 {
            ui.separator();
        }
        for entry in *group {
            let is_on = workspace.is_on(entry.command) == Some(true);
            let button = Button::new(entry.label).shortcut_text(entry.keys()).selected(is_on);
            if ui.add_enabled(workspace.can(entry.command), button).clicked() {
                workspace.perform(entry.command);
            }
        }
    }
}

fn speed(ui: &mut Ui, workspace: &mut Workspace) {
    let speed = workspace.document.player.speed();
    let mut notch = speed.notch();
    ui.spacing_mut().slider_width = 90.0;
    let slider = Slider::new(&mut notch, 0..=Speed::LAST_NOTCH).show_value(false);
    if ui.add(slider).on_hover_text("Speed  (+ and -)").changed() {
        workspace.document.player.set_speed(Speed::at_notch(notch));
    }
    ui.add_sized([84.0, 24.0], egui::Label::new(speed.to_string()).extend());
}

pub(super) fn status(ui: &mut Ui, workspace: &mut Workspace) {
    let (document, camera) = (&workspace.document, &workspace.camera);
    let (player, simulation) = (&document.player, &document.player.run.simulation);
    ui.spacing_mut().interact_size.y = 18.0;
    ui.horizontal(|ui| {
        let mut field = |name: &str, value: String, width: f32| {
            let start = ui.cursor().left();
            ui.weak(name);
            let label = ui.label(value);
            ui.add_space((start + width - ui.cursor().left()).max(12.0));
            label
        };
        let shown = &workspace.shown;
        field("Generation", brief(&shown.generation), 140.0)
            .on_hover_text(in_groups(&shown.generation));
        field("Population", brief(&shown.population), 150.0)
            .on_hover_text(in_groups(&shown.population));
        field("Rule", format!("{:.24}", document.rule().to_string()), 0.0);
        field("Grid", document.universe().describe(), 0.0);
        let cell = workspace
            .pointer
            .over_canvas
            .map(|pixel| camera.cell_at(pixel))
            .filter(|&cell| camera.bounds.contains(cell));
        field("Cell", cell.map_or("–".into(), |cell| format!("{}, {}", cell.x, cell.y)), 120.0);

        let state = match (player.reason(), document.goal()) {
            _ if player.is_searching() && player.idle_for().is_some() => {
                "Finding where the cycle began…".into()
            }
            (_, Some(goal)) => {
                format!("Going to {}, at {}…", brief(&goal), brief(&player.generation()))
            }
            (Some(reason), _) => sentence(&reason),
            _ if !player.is_playing() => "Paused".into(),
            _ if player.rate() == 0.0 => "Running".into(),
            _ => format!("{} gen/s", metric(player.rate())),
        };
        let state = match player.awaited().filter(|_| player.is_playing()) {
            Some(until) => format!("Until {}: {state}", until.name()),
            None => state,
        };
        ui.label(RichText::new(state).color(accent(ui)));

        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            let engine = match simulation.adapter() {
                Some(adapter) if adapter.software => {
                    format!("{} (software adapter)", simulation.engine())
                }
                _ => simulation.engine().to_string(),
            };
            let pixels = camera.cell_pixels();
            let scale = if pixels >= 1.0 {
                format!("{} px a cell", (pixels * 10.0).round() / 10.0)
            } else {
                format!("{} cells a px", metric(pixels.recip()))
            };
            let details = ui.add(
                egui::Label::new(RichText::new(format!("{scale}   {engine}")).weak()).truncate(),
            );
            simulation.adapter().map(|adapter| details.on_hover_text(adapter.to_string()));
        });
    });
}
