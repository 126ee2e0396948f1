//! Fitting the camera, and obeying LifeViewer's commands.

use super::tools::{message, opened, perform, work_until};
use crate::editor::{Answer, Command, Editor, GoToForm, Input, Origin, Status};
use crate::life::{Point, Rect};
use crate::render::{Camera, Theme};
use crate::run::Speed;

fn glider(script: &str) -> Editor {
    opened(&format!("#C [[ {script} ]]\nx = 3, y = 3\nbo$2bo$3o!"))
}

fn generation(status: &Status) -> u64 {
    status.shown.generation.saturated()
}

fn go_to(editor: &mut Editor, wanted: u64) -> Status {
    editor.handle(Input::Answer(Answer::GoTo(GoToForm { text: wanted.to_string() })));
    work_until(editor, |status| generation(status) == wanted)
}

/// The camera, once it has come to rest.
fn camera(editor: &mut Editor) -> Camera {
    while editor.workspace.bbox_action.is_some() {
        work_until(editor, |_| true);
    }
    editor.handle(Input::Glide(100.0));
    editor.status().canvas.camera
}

/// The place in the middle of the canvas, and the pixels a cell.
fn view(editor: &mut Editor) -> ([f64; 2], f64) {
    let (centre, zoom) = camera(editor).goal_from(Point::default());
    (centre, (zoom * 1e6).round() / 1e6)
}

#[test]
fn a_fit_frames_the_ash_and_a_second_one_the_escaped_gliders_too() {
    let mut editor = opened("b2o$2o$bo!");
    // An earlier fit does not make the next one a second.
    perform(&mut editor, &[Command::Fit]);
    camera(&mut editor);
    go_to(&mut editor, 3000);
    let whole = editor.workspace.document.simulation().bbox().unwrap().unwrap();
    for shows_all in [false, true, false] {
        perform(&mut editor, &[Command::Fit]);
        let visible = camera(&mut editor).visible();
        assert_eq!(visible.covers(whole), shows_all);
        assert_eq!(message(&editor).contains("Escaped"), !shows_all);
        let inside = editor.workspace.document.simulation().cells_in(visible).unwrap();
        assert_eq!(
            (inside.population(), visible.width < 130),
            if shows_all { (116, false) } else { (86, true) }
        );
    }
    perform(&mut editor, &[Command::Follow]);
    go_to(&mut editor, 3100);
    assert!(camera(&mut editor).visible().width < 200);
}

#[test]
fn a_script_sets_the_view_and_the_look_and_a_later_command_overrides_an_earlier() {
    let mut editor = opened(
        "#C [[ ZOOM 3 THUMBSIZE 2 X 10 THEME Fire GRID TITLE \"A glider\" WIDTH 600\n#C GPS 10 STEP 4 ]] Y 7\n\
         x = 4, y = 6\nbo$2bo$3o!\n[[ Z -4 Y -1/2 GRID OFF GRIDMAJOR 5 COLOUR ALIVE 1 2 3 COLOR GRID Red ]]",
    );
    assert_eq!(view(&mut editor), ([12.0, 2.5], 0.25));
    let status = work_until(&mut editor, |_| true);
    let palette = status.style.palette(status.rule);
    assert_eq!((palette.live, palette.lines, palette.bold_every()), ([1, 2, 3], [255, 0, 0], 5));
    assert_eq!((status.style.theme, status.run.speed), (Theme::Ember, Speed::Rate(40)));
    assert!(!status.is_on(Command::Lines) && !status.run.is_moving && status.message.is_none());
    assert_eq!((status.script.viewer_size(), status.script.caption), ([Some(600), None], None));

    // None of that is stored, or outlasts the pattern.
    let stored = editor.workspace.current_settings();
    assert!(stored.grid_lines && stored.style() == Default::default());
    editor.handle(Input::Open(Origin::Clipboard("3o!".into())));
    let status = work_until(&mut editor, |status| status.title.is_some());
    assert_eq!((status.style, status.run.speed), Default::default());
    assert!(status.is_on(Command::Lines));
}

#[test]
fn the_users_choices_replace_the_scripts() {
    let mut editor = glider("THEME 6 COLOR ALIVE 1 2 3 GRID OFF GPS 4 ZOOM 8 T 40 ZOOM 2");
    assert_eq!(editor.status().style.theme, Theme::Light);
    perform(&mut editor, &[Command::LightOrDark, Command::Lines, Command::ZoomIn]);
    work_until(&mut editor, |_| true);
    perform(&mut editor, &[Command::Faster]);
    let status = go_to(&mut editor, 40);
    assert!(status.style == Default::default() && status.is_on(Command::Lines));
    assert_eq!((view(&mut editor).1, status.run.speed), (16.0, Speed::Rate(8)));
    // Going back to the start hands the camera back.
    go_to(&mut editor, 0);
    assert_eq!(view(&mut editor).1, 8.0);
}

#[test]
fn playing_stops_exactly_at_stop_and_never_passes_a_loop() {
    let mut editor = glider("AUTOSTART GPS 60 STEP 7 STOP 10 LOOP 24");
    let stopped = work_until(&mut editor, |status| !status.run.is_moving && generation(status) > 0);
    assert_eq!(generation(&stopped), 10);
    // It plays on from there, starts again, and so comes to the same stop.
    perform(&mut editor, &[Command::Toggle]);
    let highest = std::cell::Cell::new(0);
    let stopped = work_until(&mut editor, |status| {
        highest.set(generation(status).max(highest.get()));
        !status.run.is_moving && generation(status) == 10
    });
    assert!(highest.get() < 24 && stopped.message.is_none());
    // A jump may pass both.
    go_to(&mut editor, 100);
    assert!(!glider("AUTOSTART AUTOSTART OFF").status().run.is_moving);
}

#[test]
fn a_tracked_ship_stands_still_even_after_the_user_has_moved_the_view() {
    let mut editor = glider("ZOOM 10 TRACKLOOP 400 1/4 0.25");
    go_to(&mut editor, 40);
    assert_eq!(view(&mut editor), ([11.5; 2], 10.0));
    perform(&mut editor, &[Command::Pan(1, 0)]);
    go_to(&mut editor, 80);
    assert_eq!(view(&mut editor), ([29.5, 21.5], 10.0));
}

#[test]
fn the_camera_and_the_speed_pass_through_the_waypoints() {
    let mut editor =
        glider("ZOOM 2 GPS 10 POI X 999 T 100 X 40 ZOOM 8 GPS 30 \"east\" T +100 Y 20 LINEAR ALL");
    for (wanted, centre, zoom, rate, caption) in [
        (50, [21.5, 1.5], 4.0, 20, Some("east")),
        (100, [41.5, 1.5], 8.0, 30, None),
        (125, [41.5, 6.5], 8.0, 30, None),
        (900, [41.5, 21.5], 8.0, 30, None),
        (50, [21.5, 1.5], 4.0, 20, Some("east")),
    ] {
        let status = go_to(&mut editor, wanted);
        assert_eq!(view(&mut editor), (centre, zoom), "{wanted}");
        assert_eq!(
            (status.run.speed, status.script.caption.as_deref()),
            (Speed::Rate(rate), caption)
        );
    }
}

#[test]
fn the_pattern_stands_still_while_the_camera_moves_in_a_pause() {
    let mut editor = glider("AUTOSTART STEP 5 ZOOM 2 T 8 PAUSE 0.3 ZOOM 16 STOP 9");
    let zoom = |status: &Status| status.canvas.camera.goal_from(Point::default()).1;
    let midway = work_until(&mut editor, |status| zoom(status) > 2.0);
    assert!(generation(&midway) == 8 && zoom(&midway) < 16.0 && midway.run.is_moving);
    assert_eq!(zoom(&work_until(&mut editor, |status| generation(status) == 9)), 16.0);
}

#[test]
fn autofit_keeps_every_cell_in_view() {
    let mut editor = opened("#C [[ AUTOFIT ]]\nb2o$2o$bo!");
    go_to(&mut editor, 2000);
    let whole: Rect = editor.workspace.document.simulation().bbox().unwrap().unwrap();
    assert!(camera(&mut editor).visible().covers(whole));
}

#[test]
fn a_label_stands_at_its_cell_and_grows_with_the_zoom() {
    let mut editor = glider(
        r#"ZOOM 8 LABEL 1 -4 4 "two\nlines" LABELT 5 9 0 LABEL 0 0 8 "later" LABELT ALL LABEL 0 0 99 "tiny""#,
    );
    let (status, camera) = (editor.status(), camera(&mut editor));
    let labels: Vec<_> =
        status.script.labels(&camera).map(|it| (it.text, it.middle, it.size)).collect();
    assert_eq!(labels, [("two\nlines", [1000.0, 960.0], 36.0)]);
    assert_eq!(go_to(&mut editor, 5).script.labels(&camera).count(), 2);
}

#[test]
fn a_script_that_changes_cells_has_a_warning_that_stays() {
    let mut editor = glider("RLE block 2o$2o! PASTET 10 PASTE block 20 20");
    perform(&mut editor, &[Command::Toggle, Command::Cancel]);
    assert!(editor.status().script.warning.unwrap().contains("PASTE"));
}

#[test]
fn bad_arguments_are_named_and_harm_nothing() {
    let mut editor =
        glider("ZOOM X 1/0 GPS -3 T 9 T 2 THEME 77 COLOR ALIVE 300 0 0 Y 5 LABEL 1 2 3");
    assert!(
        message(&editor).ends_with("ZOOM, X, GPS, T, THEME, COLOR, LABEL"),
        "{}",
        message(&editor)
    );
    go_to(&mut editor, 9);
    assert_eq!(view(&mut editor).0, [1.5, 6.5]);
    for extreme in [
        "ZOOM 1e17 X 9e17 TRACK 9e17 -9e17 STEP 9e17 GPS 9e17",
        "ZOOM -9e17 GPS 1e-300 T 9e17 ZOOM 1e-300",
    ] {
        let mut editor = glider(extreme);
        assert_eq!(go_to(&mut editor, 1000).shown.population, 5u8.into());
        assert!(camera(&mut editor).cell_pixels().is_normal());
    }
}
