//! Editing and history, with no window.

mod browser;
mod probabilities;
mod scripts;
mod tools;

use super::clip::{Clip, PasteMode};
use super::command::Command;
use super::dialog::{Dialog, FileForm, Purpose};
use super::document::Document;
use super::outputs::Outputs;
use super::workspace::{Request, Workspace};
use crate::life::{Cells, Pattern, Point, Rect, Rule, Size, Soup, Topology, Turn, Universe};
use crate::run::{Player, Speed};
use crate::{EngineKind, Run, RunOptions, Start};

fn document(start: &Start) -> Document {
    document_on(start, EngineKind::Cpu)
}

fn document_on(start: &Start, engine: EngineKind) -> Document {
    let options = RunOptions { engine: engine.into(), ..RunOptions::default() };
    let run = Run::interactive(start.resolve().unwrap(), &options).unwrap();
    Document::new(Player::new(run, Speed::default()), options.engine)
}

fn on_torus(rle: &str) -> Document {
    document(
        &Start::pattern(rle.parse().unwrap())
            .size(Size::new(40, 30).unwrap())
            .at(Point::new(10, 10)),
    )
}

/// The generation, the rule and the cells, once all that was asked for is done.
fn state(document: &mut Document) -> (u64, String, Cells) {
    while document.idle_for().is_some() {
        document.work(crate::simulation::SLICE).unwrap();
    }
    (
        document.simulation().generation(),
        document.rule().to_string(),
        document.simulation().cells().unwrap(),
    )
}

fn points(document: &mut Document) -> Vec<(i64, i64)> {
    state(document).2.iter().map(|(cell, _)| (cell.x, cell.y)).collect()
}

#[test]
fn a_line_of_billions_of_cells_is_previewed_only_where_visible_and_is_refused() {
    let (near, visible) = (Point::new(0, 0), Rect::cell(Point::new(0, 0)).grown(4));
    for (x, y) in [(1, 0), (-1, 0), (0, 1), (0, -1), (1, -1)] {
        let far = Point::new(x << 40, y << 40);
        for (from, to) in [(near, far), (far, near)] {
            assert_eq!(super::editing::line(from, to, visible).count(), 5);
        }
    }
    let mut document = document(&Start::pattern("3o!".parse().unwrap()));
    assert!(document.stroke(&[near, Point::new(1 << 40, 9)], 1).is_err());
    assert_eq!(document.simulation().cells().unwrap().population(), 3);
}

#[test]
fn a_stroke_has_no_gaps_and_leaves_out_what_is_off_the_grid() {
    let mut document = on_torus("x = 0, y = 0\n!");
    document.stroke(&[Point::new(-5, 2), Point::new(50, 13)], 1).unwrap();
    let drawn = points(&mut document);
    assert_eq!(drawn.iter().map(|cell| cell.0).collect::<Vec<_>>(), (0..40).collect::<Vec<_>>());
    assert!(drawn.windows(2).all(|pair| pair[1].1 - pair[0].1 <= 1));
    document.stroke(&[Point::new(-5, 2), Point::new(50, 13)], 0).unwrap();
    assert_eq!(points(&mut document), []);
}

#[test]
fn undo_and_redo_retrace_any_mix_of_edits_and_runs() {
    for seed in 0..12 {
        let (mut random, mut document) = (fastrand::Rng::with_seed(seed), on_torus("b2o$2o$bo!"));
        let mut states = vec![state(&mut document)];
        for _ in 0..25 {
            let (cell, before) =
                (Point::new(random.i64(0..30), random.i64(0..20)), document.stamp());
            let area = Rect::new(cell.x, cell.y, 9, 9);
            match random.u8(0..7) {
                0 => document.step(random.u64(1..700)),
                1 if document.can_go_back() => document.step_back(),
                2 => document.fill(area, Soup::new(0.5, random.u64(..)).unwrap()),
                3 => document.clear(None),
                4 => document.change_rule_and_grid(
                    ["B36/S23", "B3/S23"][random.usize(..2)].parse().unwrap(),
                    document.universe(),
                    false,
                ),
                5 if document.can_go_back() => document.reset(),
                _ => document.paste_clip(
                    &Clip::of(Pattern::named("acorn").unwrap()).unwrap(),
                    area.middle(),
                    PasteMode::Or,
                ),
            }
            .unwrap();
            let now = state(&mut document);
            if document.stamp() != before {
                states.push(now);
            }
        }
        for expected in states.iter().rev().skip(1) {
            document.undo().unwrap();
            assert!(state(&mut document) == *expected, "undo, with seed {seed}");
        }
        assert!(!document.can_undo() && !document.has_unsaved_edits());
        for expected in &states[1..] {
            document.redo().unwrap();
            assert!(state(&mut document) == *expected, "redo, with seed {seed}");
        }
    }
}

#[test]
fn stepping_back_and_resetting_keep_the_edits_made_before_then() {
    let mut document = on_torus("bo$2bo$3o!");
    document.stroke(&[Point::new(30, 3), Point::new(32, 3)], 1).unwrap();
    let first = state(&mut document);
    document.step(999).unwrap();
    let earlier = state(&mut document);
    document.step(1).unwrap();
    state(&mut document);
    document.clear(None).unwrap();
    document.step_back().unwrap();
    assert!(state(&mut document) == earlier);
    document.reset().unwrap();
    assert!(state(&mut document) == first);
}

#[test]
fn turns_go_the_right_way_and_four_come_back() {
    let (mut document, mut selection) = (on_torus("4o$o!"), Rect::new(10, 10, 4, 2));
    let before = points(&mut document);
    let clip = document.copy_cells(selection).unwrap();
    for (turn, rle) in [
        (Turn::Clockwise, "2o$bo$bo$bo!"),
        (Turn::Anticlockwise, "o$o$o$2o!"),
        (Turn::LeftRight, "4o$3bo!"),
        (Turn::TopBottom, "o$4o!"),
    ] {
        assert_eq!(clip.turned(turn), Clip::of(rle.parse().unwrap()).unwrap(), "{turn:?}");
    }
    for _ in 0..4 {
        selection = document.turn(selection, Turn::Clockwise).unwrap();
    }
    assert_eq!(points(&mut document), before);
}

#[test]
fn an_edit_that_cannot_be_made_leaves_the_grid_as_it_was() {
    let mut document = on_torus("20o!");
    let (before, rule) = (state(&mut document), document.rule());
    let small = Universe::new(Topology::Bounded, Size::new(8, 8).unwrap()).unwrap();
    assert!(document.change_rule_and_grid(rule, small, false).is_err());
    assert!(
        document.change_rule_and_grid("/03/3".parse().unwrap(), Universe::INFINITE, false).is_err()
    );
    assert!(document.shift(Rect::new(10, 10, 20, 1), Point::new(-11, 0), None).is_err());
    assert!(state(&mut document) == before && !document.has_unsaved_edits());
    document.change_rule_and_grid(rule, small, true).unwrap();
    assert_eq!(points(&mut document).len(), 8);
}

#[test]
fn closing_asks_about_edits_unless_they_will_be_saved() {
    let closes = |is_edited: bool, is_saved_on_exit: bool| {
        let mut workspace = workspace("3o!");
        if is_saved_on_exit {
            workspace.outputs = Outputs::new(&["out.rle".into()], false);
        }
        workspace.perform(if is_edited { Command::Clear } else { Command::Step });
        workspace.perform(Command::Quit);
        let closes = matches!(workspace.requests[..], [Request::Close]);
        assert_ne!(closes, matches!(workspace.dialog, Some(Dialog::Save(_))));
        closes
    };
    assert_eq!(
        [closes(false, false), closes(true, false), closes(true, true)],
        [true, false, true]
    );
}

#[test]
fn a_typed_name_gets_its_extension_and_replaces_a_file_only_when_asked_twice() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("kept.rle");
    std::fs::write(&file, "old").unwrap();
    let mut workspace = Workspace::new(on_torus("3o!"), Default::default());
    workspace.perform(Command::SaveAs);
    let Some(Dialog::File(mut form)) = workspace.dialog.take() else { panic!("no dialog") };
    for (typed, closes) in [(folder.path().to_str(), false), (Some(" kept "), false), (None, true)]
    {
        assert_eq!(std::fs::read_to_string(&file).unwrap(), "old");
        if let Some(typed) = typed {
            form.name = typed.into();
        }
        let path = form.typed_path();
        assert_eq!(
            workspace.take_file(&mut form, path).unwrap() == super::dialog::DialogOutcome::Close,
            closes
        );
    }
    assert_eq!(Pattern::open(&file).unwrap().cells.population(), 3);
}

#[test]
fn a_paste_tells_what_it_guessed_and_keeps_to_the_cap_on_memory() {
    let mut workspace = Workspace::new(on_torus("3o!"), Default::default());
    paste(&mut workspace, "01\n001\n111\n").unwrap();
    assert!(workspace.message.as_ref().unwrap().text.contains("not as long as the first"));

    workspace.document.options.max_memory = Some(10_000_000);
    let huge = "x = 0, y = 0\n2000000000o!";
    for refused in
        [paste(&mut workspace, huge), workspace.open(super::Origin::Clipboard(huge.into()), None)]
    {
        assert!(refused.unwrap_err().to_string().contains("MB of memory that it may use"));
    }
}

#[test]
fn a_far_generation_can_be_gone_to_edited_and_undone() {
    let start = Start::pattern(Pattern::named("gosper-gun").unwrap()).resolve().unwrap();
    let run = Run::interactive(start, &RunOptions::default()).unwrap();
    let mut document = Document::new(Player::new(run, Speed::default()), Default::default());
    let count = |document: &mut Document| {
        while document.idle_for().is_some() {
            document.work(crate::simulation::SLICE).unwrap();
        }
        format!(
            "{} {}",
            document.stamp().generation,
            document.simulation().exact_population().unwrap()
        )
    };
    let form = super::GoToForm { text: "3e20".into() };
    document.go_to(form.generation(0.into()).unwrap()).unwrap();
    assert_eq!(count(&mut document), "300000000000000000000 50000000000000000036");
    document.clear(Some(Rect::new(0, 0, 36, 9))).unwrap();
    assert_eq!(count(&mut document), "300000000000000000000 50000000000000000000");
    document.step_back().unwrap();
    assert!(count(&mut document).starts_with("299999999999999999999 500000000000000000"));
    for expected in [
        "300000000000000000000 50000000000000000000",
        "300000000000000000000 50000000000000000036",
        "0 36",
    ] {
        document.undo().unwrap();
        assert_eq!(count(&mut document), expected);
    }

    document.go_to(6_000_000_000_000u64.into()).unwrap();
    count(&mut document);
    let all = document.simulation().bbox().unwrap();
    assert!(
        document.copy_cells(all.unwrap()).unwrap_err().to_string().contains("too many to copy")
    );
    let beyond_the_gun = Rect::new(0, 100, 1 << 50, 1 << 50);
    let near = document.simulation().cells_in(Rect::new(0, 0, 1000, 100)).unwrap();
    document.clear(Some(beyond_the_gun)).unwrap();
    assert_eq!(document.simulation().cells().unwrap(), near);
    document.undo().unwrap();
    assert_eq!(count(&mut document), "6000000000000 1000000000036");
    document.clear(all).unwrap();
    assert_eq!(count(&mut document), "6000000000000 0");
    document.undo().unwrap();
    assert_eq!(count(&mut document), "6000000000000 1000000000036");
    assert_eq!(crate::numbers::brief(&(num_bigint::BigUint::from(1u8) << 100)), "1.268e30");

    let speed =
        std::iter::successors(Some(Speed::FLAT_OUT), |speed| Some(speed.faster())).nth(54).unwrap();
    assert_eq!(speed.to_string(), "steps of 2^70");
    document.player.set_speed(speed);
    document.toggle().unwrap();
    while document.stamp().generation.exact().bits() < 72 {
        document.work(crate::simulation::SLICE).unwrap();
    }
}

#[test]
fn a_new_rule_keeps_live_cells_and_no_state_that_it_lacks() {
    let life: Rule = "Life".parse().unwrap();
    for (rle, kept) in [
        ("x = 5, y = 1, rule = LifeSuper\nABCDI!", "obobo!"),
        ("x = 3, y = 1, rule = WireWorld\nABC!", "o!"),
    ] {
        for engine in [EngineKind::Cpu, EngineKind::HashLife] {
            let start = Start::pattern(rle.parse().unwrap());
            let mut document = document_on(&start, engine);
            document.change_rule_and_grid(life, Universe::INFINITE, false).unwrap();
            let cells = state(&mut document).2;
            let at_origin = cells.moved(cells.bbox().unwrap().corner().negated());
            assert_eq!(at_origin, kept.parse::<Pattern>().unwrap().cells, "{rle} on {engine}");
        }
    }
}

#[test]
fn a_pasted_pattern_keeps_its_marks_unless_the_rule_is_another_one() {
    let marked = "x = 3, y = 1, rule = LifeHistory\nABC!";
    for (own, expected, highest) in [
        ("LifeSuper", "LifeSuper", 3),
        ("LifeHistory", "LifeHistory", 3),
        ("Life", "LifeHistory", 3),
        ("HighLife", "B36/S23", 1),
    ] {
        let document = on_torus(&format!("x = 0, y = 0, rule = {own}\n!"));
        let mut workspace = Workspace::new(document, Default::default());
        paste(&mut workspace, marked).unwrap();
        workspace.place(Point::new(3, 3), false).unwrap();
        let cells = workspace.document.simulation().cells().unwrap();
        assert_eq!(workspace.document.rule().to_string(), expected);
        assert_eq!((cells.highest_state(), cells.odd_states().population()), (highest, 2));
    }
}

#[test]
fn the_rule_form_keeps_or_changes_how_b0_runs() {
    use crate::life::rule::B0Mode::{Literal, Relative};

    let start = Start::pattern("x = 0, y = 0, rule = B0/S\n!".parse().unwrap());
    let mut document = document_on(&start, EngineKind::Cpu);
    let population_after_a_step = |document: &mut Document| {
        let mut copy = crate::Simulation::from_resolved(
            document.simulation().start().clone(),
            &Default::default(),
        )
        .unwrap();
        copy.step(1).unwrap();
        copy.population().unwrap()
    };
    for (chosen, mode, population) in [(None, Relative, 0), (Some(Literal), Literal, 24)] {
        let mut form = super::RuleForm::new(&document);
        (form.rule, form.b0) = ("B0/S:T6,4".into(), chosen.unwrap_or(form.b0));
        let (rule, universe) = form.choice(&document).unwrap();
        document.change_rule_and_grid(rule, universe, false).unwrap();
        document.clear(None).unwrap();
        assert_eq!((document.b0(), population_after_a_step(&mut document)), (mode, population));
    }
    for _ in 0..2 {
        document.undo().unwrap();
        document.finish_seek().unwrap();
    }
    assert_eq!(document.simulation().b0(), Some(Relative));
}

#[test]
fn the_rule_form_knows_a_table_that_came_with_the_pattern() {
    let table =
        "@RULE Lone\n@TABLE\nn_states:2\nneighborhood:vonNeumann\nsymmetries:none\n1,0,0,0,0,0";
    let document = on_torus(&format!("x = 1, y = 1, rule = Lone\no!\n{table}"));
    let mut form = super::RuleForm::new(&document);
    form.rule = "Lone:P9,9".into();
    assert_eq!(form.choice(&document).unwrap(), (document.rule(), "P9,9".parse().unwrap()));
    form.rule = "Lonely".into();
    assert!(form.choice(&document).unwrap_err().to_string().contains("no Lonely.rule"));
}

#[test]
fn running_until_a_condition_ends_where_it_first_held_and_leaves_the_speed_alone() {
    let start = Start::pattern(Pattern::named("diehard").unwrap());
    for until in [crate::Until::Still, crate::Until::Periodic, crate::Until::Settled] {
        let mut document = document(&start);
        document.run_until(until).unwrap();
        assert_eq!(document.player.awaited(), Some(until));
        assert_eq!(state(&mut document).0, 130, "{until:?}");
        assert_eq!((document.player.speed(), document.player.awaited()), (Speed::default(), None));
    }
}

#[test]
fn undo_takes_back_a_run_that_began_with_the_window() {
    let start = Start::pattern(Pattern::named("glider").unwrap()).resolve().unwrap();
    let mut player =
        Player::new(Run::interactive(start, &RunOptions::default()).unwrap(), Speed::default());
    player.step(9);
    let mut document = Document::new(player, Default::default());
    assert_eq!(state(&mut document).0, 9);
    document.undo().unwrap();
    assert_eq!(state(&mut document).0, 0);
}

#[test]
fn a_step_back_that_is_called_off_leaves_the_cells_as_they_were() {
    // The first is copied, and the second is too large for that.
    for height in [64, 40_000] {
        let start = Start::soup(0.4, 1).size(Size::new(1024, height).unwrap());
        let mut document = document(&start);
        // Played by the document, it might leave a keyframe.
        document.simulation().step(3).unwrap();
        let before = state(&mut document);
        document.blocking_time = std::time::Duration::ZERO;
        document.step_back().unwrap();
        assert!(document.is_seeking() && document.simulation().generation() == 0);
        document.stop().unwrap();
        assert!(!document.is_seeking() && state(&mut document) == before);
        document.undo().unwrap();
        assert_eq!(state(&mut document).0, 0);
    }
}

#[test]
fn the_graph_has_the_true_count_of_every_generation() {
    let start = Start::pattern(Pattern::named("diehard").unwrap());
    let mut document = document(&start);
    document.set_counts_every_generation(true);
    for _ in 0..2 {
        document.step(100).unwrap();
        state(&mut document);
    }
    let mut plain = crate::Simulation::with_options(&start, &EngineKind::Reference.into()).unwrap();
    assert_eq!(document.samples().len(), 200);
    for sample in document.samples() {
        plain.step(1).unwrap();
        assert_eq!(sample.generation, plain.generation());
        assert_eq!(sample.population, plain.population().unwrap().into());
    }
}

#[test]
fn scrubbing_keeps_the_future_and_its_edits_until_the_past_is_changed() {
    let mut document = on_torus("bo$2bo$3o!");
    let last = |document: &Document| document.samples().last().unwrap().generation;
    document.set_counts_every_generation(true);
    document.step(20).unwrap();
    state(&mut document);
    document.stroke(&[Point::new(30, 3), Point::new(32, 3)], 1).unwrap();
    document.step(20).unwrap();
    let end = state(&mut document);
    document.scrub_to(5.into()).unwrap();
    assert_eq!((points(&mut document).len(), last(&document)), (5, 40));
    document.scrub_to(99.into()).unwrap();
    assert!(state(&mut document) == end);

    document.scrub_to(5.into()).unwrap();
    state(&mut document);
    document.step(20).unwrap();
    state(&mut document);
    assert_eq!(last(&document), 25);
    assert!(document.samples().iter().all(|sample| sample.population == 5));
}

#[test]
fn a_saved_drawing_is_never_replaced_by_its_ash_unasked() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("drawing.rle");
    let mut workspace = Workspace::new(on_torus("3o!"), Default::default());
    workspace.perform(Command::Save);
    let Some(Dialog::File(mut form)) = workspace.dialog.take() else { panic!("no dialog") };
    workspace.take_file(&mut form, file.clone()).unwrap();
    workspace.document.stroke(&[Point::new(30, 3)], 1).unwrap();
    workspace.document.step(290).unwrap();
    state(&mut workspace.document);

    for command in [Command::Save, Command::Quit] {
        workspace.perform(Command::Toggle);
        workspace.perform(command);
        assert!(!workspace.document.player.is_playing());
        let Some(Dialog::Save(form)) = workspace.dialog.take() else { panic!("{command:?}") };
        assert_eq!(
            form.versions.iter().map(|version| version.name).collect::<Vec<_>>(),
            ["The start", "Now"]
        );
        if command == Command::Quit {
            workspace.save_version(form.saving, false).unwrap();
        }
    }
    let saved = Pattern::open(&file).unwrap();
    assert_eq!((saved.generation, saved.cells.population()), (0, 4));
    assert!(matches!(workspace.requests[..], [Request::Close]));
}

#[test]
fn recorded_frames_are_replaced_only_after_asking_and_then_all_of_them() {
    let folder = tempfile::tempdir().unwrap();
    let frame = |number: u32| folder.path().join(format!("frame-{number:04}.png"));
    for number in 0..3 {
        std::fs::write(frame(number), "old").unwrap();
    }
    let (mut workspace, series) = (workspace("3o!"), folder.path().join("frame-%04d.png"));
    workspace.canvas.camera.size = [2.0; 2];
    let mut form = FileForm::new(Purpose::Record, None);
    workspace.take_file(&mut form, series.clone()).unwrap();
    assert!(form.to_replace.is_some() && !workspace.is_recording);

    workspace.take_file(&mut form, series).unwrap();
    let Some(Request::StartRecording(mut recorder)) = workspace.requests.pop() else {
        panic!("no recording")
    };
    assert!(recorder.add(vec![[0; 3]; 4], [[0; 3]; 256]));
    workspace.finish_recording(*recorder).unwrap();
    assert_ne!(std::fs::read(frame(0)).unwrap(), b"old");
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[test]
fn a_drawn_start_is_not_given_up_unasked_for_a_later_edit() {
    for command in [Command::Save, Command::Quit] {
        let mut workspace = workspace("3o!");
        workspace.outputs = Outputs::new(&["out.rle".into()], false);
        workspace.document.stroke(&[Point::new(30, 3)], 1).unwrap();
        workspace.document.step(10).unwrap();
        state(&mut workspace.document);
        workspace.document.stroke(&[Point::new(35, 3)], 1).unwrap();
        workspace.perform(command);
        let Some(Dialog::Save(form)) = workspace.dialog else { panic!("{command:?}") };
        assert_eq!(form.versions[0].name, "The start");
    }
}

#[test]
fn edits_to_a_huge_pattern_are_kept_when_the_window_is_ended() {
    let folder = tempfile::tempdir().unwrap();
    let mut document = document(&Start::soup(0.0, 0).size(Size::new(17_000, 17_000).unwrap()));
    let mut recovery = super::Recovery::within(folder.path());
    document.stroke(&[Point::new(30, 3)], 1).unwrap();
    assert!(recovery.update(&document, String::new()).is_err());
    recovery.flush(&document, String::new()).unwrap();
    drop(recovery);
    let orphan = super::Recovery::within(folder.path()).orphan.unwrap();
    assert_eq!(Pattern::open(orphan.path()).unwrap().cells.population(), 1);
}

fn paste(workspace: &mut Workspace, text: &str) -> crate::Result<()> {
    workspace.load_floating(&super::Origin::Clipboard(text.into()))
}

fn with_selection(rle: &str, selection: Rect) -> Workspace {
    let mut workspace = workspace(rle);
    workspace.canvas.selection = Some(selection);
    workspace
}

pub(crate) fn editor_for(rle: &str) -> super::Editor {
    let limits = super::MapLimits {
        longest_side: 4096,
        max_bytes: 1 << 26,
        max_blocks_while_running: u64::MAX,
    };
    super::Editor::new(
        Workspace::new(document(&Start::pattern(rle.parse().unwrap())), Default::default()),
        limits,
    )
}

fn workspace(rle: &str) -> Workspace {
    Workspace::new(on_torus(rle), Default::default())
}

#[test]
fn each_paste_mode_meets_the_cells_under_it_in_its_own_way() {
    for (mode, columns) in
        PasteMode::ALL.into_iter().zip([&[10, 11, 13][..], &[10, 13], &[11, 13], &[10]])
    {
        let mut workspace = Workspace { paste_mode: mode, ..workspace("2o!") };
        paste(&mut workspace, "o2bo!").unwrap();
        workspace.place(Point::new(12, 10), false).unwrap();
        let found: Vec<_> = points(&mut workspace.document).iter().map(|cell| cell.0).collect();
        assert_eq!(found, columns, "{mode:?}");
    }
}

#[test]
fn a_paste_that_does_not_fit_can_have_a_larger_grid_or_be_cut() {
    let mut workspace = workspace("x = 0, y = 0\n!");
    let ask = |workspace: &mut Workspace| {
        paste(workspace, "50o!").unwrap();
        workspace.place(Point::new(20, 5), false).unwrap();
        assert_eq!(points(&mut workspace.document), []);
        let Some(Dialog::DoesNotFit(form)) = workspace.dialog.take() else { panic!("no dialog") };
        form
    };
    let form = ask(&mut workspace);
    workspace.place_what_fits(form.middle, false).unwrap();
    assert_eq!(points(&mut workspace.document).len(), 40);
    workspace.perform(Command::Undo);
    let form = ask(&mut workspace);
    workspace.enlarge_grid(form.larger.unwrap()).unwrap();
    workspace.place(Point::new(60, 5), false).unwrap();
    assert_eq!(points(&mut workspace.document).len(), 50);
}

#[test]
fn a_pasted_patterns_rule_is_offered_even_where_its_states_do_not_fit() {
    let mut workspace = workspace("o!");
    paste(&mut workspace, "x = 3, y = 1, rule = WireWorld\nABC!").unwrap();
    assert!(workspace.place(Point::new(20, 5), false).is_err());
    workspace.perform(Command::AdoptRule);
    workspace.place(Point::new(20, 5), false).unwrap();
    let (_, rule, cells) = state(&mut workspace.document);
    assert_eq!((&*rule, cells.population(), cells.highest_state()), ("WireWorld", 4, 3));
}

#[test]
fn a_selection_is_nudged_over_other_cells_and_leaves_them_behind() {
    let mut workspace = with_selection("o2bo!", Rect::new(10, 10, 2, 1));
    (0..6).for_each(|_| workspace.perform(Command::Nudge(1, 0)));
    assert_eq!(points(&mut workspace.document), [(13, 10), (16, 10)]);
    workspace.perform(Command::Undo);
    assert_eq!(points(&mut workspace.document), [(13, 10), (15, 10)]);
}

#[test]
fn a_selection_or_a_floating_pattern_is_advanced_by_itself() {
    let mut workspace = with_selection("3o7b3o!", Rect::new(10, 10, 3, 1));
    workspace.perform(Command::AdvanceSelection);
    assert_eq!(
        points(&mut workspace.document),
        [(11, 9), (11, 10), (20, 10), (21, 10), (22, 10), (11, 11)]
    );
    assert_eq!(workspace.canvas.selection, Some(Rect::new(10, 9, 3, 3)));
    paste(&mut workspace, "3o!").unwrap();
    workspace.perform(Command::AdvanceSelection);
    assert_eq!(workspace.canvas.floating.unwrap().clip.frame, Rect::new(0, 0, 1, 3));
}

#[test]
fn edits_that_a_window_left_behind_are_recovered_as_they_were_drawn() {
    let folder = tempfile::tempdir().unwrap();
    let launch =
        || Workspace { recovery: super::Recovery::within(folder.path()), ..workspace("3o!") };
    let mut first = launch();
    first.document.step(7).unwrap();
    state(&mut first.document);
    first.document.stroke(&[Point::new(30, 3), Point::new(33, 3)], 1).unwrap();
    let drawn = state(&mut first.document);
    first.document.step(50).unwrap();
    first.recovery.flush(&first.document, "drawing.rle".into()).unwrap();
    assert!(launch().recovery.orphan.is_none(), "its window is still open");
    drop(first);

    let mut second = launch();
    second.perform(Command::Recover);
    assert!(state(&mut second.document) == drawn && second.title().starts_with("*drawing.rle"));
    second.replace_now(super::loading::Replacement::Empty).unwrap();
    drop(second);
    assert!(launch().recovery.orphan.is_none());
}

#[test]
fn a_new_pattern_keeps_a_chosen_grid_but_nothing_of_the_demonstration() {
    for is_demonstration in [false, true] {
        let mut workspace = workspace("3o!");
        if is_demonstration {
            workspace.demonstrate("");
        }
        workspace.perform(Command::New);
        assert_eq!(workspace.document.universe() == Universe::INFINITE, is_demonstration);
        assert_eq!(workspace.current_settings(), Default::default());
    }
}

#[test]
fn looking_back_before_an_edit_does_not_give_it_up_but_undoing_it_does() {
    let mut document = on_torus("3o!");
    document.step(100).unwrap();
    state(&mut document);
    document.mark();
    document.stroke(&[Point::new(30, 3)], 1).unwrap();
    document.reset().unwrap();
    state(&mut document);
    let drawn = document
        .with_version(&document.last_edit(), |cells| Ok((cells.generation(), cells.population()?)));
    assert_eq!((drawn.unwrap(), document.versions().len()), ((100, 4), 2));
    for is_edited in [true, true, false] {
        assert_eq!(document.has_unsaved_edits(), is_edited);
        document.undo().unwrap();
        state(&mut document);
    }
}

#[test]
fn an_undo_that_is_called_off_halfway_leaves_the_edit_whole() {
    let mut document = on_torus("3o!");
    document.shift(Rect::new(10, 10, 3, 1), Point::new(0, 5), None).unwrap();
    let moved = state(&mut document);
    document.blocking_time = std::time::Duration::ZERO;
    document.undo().unwrap();
    assert!(document.is_seeking());
    document.stop().unwrap();
    assert!(state(&mut document) == moved && document.has_unsaved_edits());
}

#[test]
fn a_dialog_goes_with_its_pattern_and_an_array_is_not_a_saved_drawing() {
    let (folder, mut workspace) = (tempfile::tempdir().unwrap(), workspace("3o!"));
    workspace.perform(Command::SaveAs);
    workspace.open(super::Origin::BuiltIn("glider"), None).unwrap();
    assert!(workspace.dialog.is_none());
    workspace.document.stroke(&[Point::new(30, 3)], 1).unwrap();
    workspace.perform(Command::SaveAs);
    let Some(Dialog::File(mut form)) = workspace.dialog.take() else { panic!("no dialog") };
    workspace.take_file(&mut form, folder.path().join("cells.npy")).unwrap();
    assert!(workspace.document.has_unsaved_edits());
}

#[test]
fn a_drawn_start_is_kept_for_recovery_beside_a_later_edit() {
    let folder = tempfile::tempdir().unwrap();
    let (mut document, mut recovery) = (on_torus("3o!"), super::Recovery::within(folder.path()));
    for x in [30, 35] {
        document.stroke(&[Point::new(x, 3)], 1).unwrap();
        document.step(10).unwrap();
        state(&mut document);
    }
    recovery.flush(&document, String::new()).unwrap();
    drop(recovery);
    let (mut next, mut offered) = (super::Recovery::within(folder.path()), Vec::new());
    while let Some(orphan) = &next.orphan {
        offered.push(orphan.generation);
        next.discard_orphan();
    }
    offered.sort();
    assert_eq!(offered, [0, 10]);
}

#[test]
fn drawing_on_the_way_to_a_goal_stops_there() {
    let mut document = on_torus("3o!");
    document.player.step(100);
    document.stroke(&[Point::new(30, 3)], 1).unwrap();
    assert_eq!(points(&mut document).len(), 4);
}
