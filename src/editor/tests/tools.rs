//! The editor as a front end drives it, and the tools for building.

use std::time::Duration;

use super::editor_for;
use crate::editor::{
    Answer, Command, Dialog, Editor, Frame, Gesture, GoToForm, Input, Layout, MouseButton, Origin,
    Request, RuleForm, Status,
};
use crate::life::{Cells, Pattern, Point, Rect};

const GLIDER: &str = "bo$2bo$3o!";

/// Works, as a front end that draws every frame would let it, until `is_done`.
pub(super) fn work_until(editor: &mut Editor, is_done: impl Fn(&Status) -> bool) -> Status {
    for _ in 0..20_000 {
        editor.handle(Input::ReadyForFrame);
        let sleep = editor.work(Duration::from_millis(10)).unwrap();
        let status = editor.status();
        if is_done(&status) {
            return status;
        }
        std::thread::sleep(sleep.min(Duration::from_millis(5)));
    }
    panic!("it never got there; the message is {:?}", editor.status().message.map(|own| own.text));
}

pub(super) fn opened(rle: &str) -> Editor {
    let mut editor = editor_for(rle);
    let size = [2000.0, 2000.0];
    let layout = Layout { size, pixels_per_point: 1.0, keeps_corner: false, has_graph: false };
    editor.handle(Input::Layout(layout));
    work_until(&mut editor, |status| status.title.is_some());
    editor
}

pub(super) fn perform(editor: &mut Editor, commands: &[Command]) {
    commands.iter().for_each(|&command| editor.handle(Input::Command(command)));
}

fn point_at(editor: &mut Editor, cell: Point) {
    let pixel = editor.status().canvas.camera.pixel_of(cell).map(|at| at + 0.5);
    editor.handle(Input::Gesture(Gesture::Move { pixel, is_over_canvas: true }));
}

fn click(editor: &mut Editor) {
    editor.handle(Input::Gesture(Gesture::Press { button: MouseButton::Left, has_shift: false }));
    editor.handle(Input::Gesture(Gesture::Release(MouseButton::Left)));
}

fn hold(editor: &mut Editor, rle: &str, cell: Point) {
    editor.handle(Input::Place(Origin::Clipboard(rle.into())));
    point_at(editor, cell);
}

fn cells(editor: &mut Editor) -> Cells {
    editor.workspace.document.simulation().cells().unwrap()
}

pub(super) fn message(editor: &Editor) -> String {
    editor.status().message.map(|message| message.text).unwrap_or_default()
}

fn requests(editor: &mut Editor) -> Vec<Request> {
    editor.take_update().unwrap().requests
}

#[test]
fn a_frame_is_made_only_when_the_last_has_been_drawn() {
    let mut editor = opened(GLIDER);
    let populations_in_frames = |editor: &mut Editor| -> Vec<u64> {
        editor.work(Duration::from_secs(1)).unwrap();
        let frames = editor.take_update().into_iter().flat_map(|update| update.frames);
        let total = |frame| match frame {
            Frame::Map { density, .. } => Some(density.fetch().unwrap().wait().unwrap().total()),
            Frame::Activity(_) => None,
        };
        frames.filter_map(total).collect()
    };
    assert_eq!(populations_in_frames(&mut editor), [5]);
    perform(&mut editor, &[Command::Clear]);
    assert_eq!(populations_in_frames(&mut editor), [0u64; 0]);
    editor.handle(Input::ReadyForFrame);
    assert_eq!(populations_in_frames(&mut editor), [0]);
    assert!(editor.take_update().is_none());
}

#[test]
fn a_bad_answer_leaves_its_dialog_open_and_a_good_one_closes_it() {
    let mut editor = opened(GLIDER);
    perform(&mut editor, &[Command::GoTo]);
    assert!(matches!(requests(&mut editor)[..], [Request::ShowDialog(Dialog::GoTo(_))]));
    editor.handle(Input::Answer(Answer::GoTo(GoToForm { text: "soon".into() })));
    assert!(matches!(requests(&mut editor)[..], [Request::DialogProblem(_)]));
    editor.handle(Input::Answer(Answer::GoTo(GoToForm { text: "40".into() })));
    assert!(matches!(requests(&mut editor)[..], [Request::CloseDialog]));
    work_until(&mut editor, |status| status.shown.generation.saturated() == 40);
}

#[test]
fn nothing_is_edited_after_the_window_has_been_told_to_close() {
    let mut editor = opened(GLIDER);
    perform(&mut editor, &[Command::Quit, Command::Clear]);
    assert_eq!(cells(&mut editor).population(), 5);
}

#[test]
fn each_object_that_a_pattern_leaves_is_found_in_turn() {
    let mut editor = opened("b2o$2o$bo!");
    let mut places = Vec::new();
    for index in (0..8).chain([0]) {
        editor.handle(Input::Find("Block".into()));
        let found = Some(("xs4_33".to_owned(), index));
        let status = work_until(&mut editor, |status| {
            status.identification.as_ref().is_some_and(|own| own.found == found)
        });
        let place = status.canvas.selection.unwrap();
        let simulation = editor.workspace.document.simulation();
        assert_eq!(simulation.generation(), 1103);
        assert_eq!((place.area(), simulation.cells_in(place).unwrap().population()), (4, 4));
        places.push(place);
    }
    assert_eq!(places.pop(), Some(places[0]));
    assert!((1..8).all(|later| !places[..later].contains(&places[later])));

    // A glider is found where it has flown to since.
    editor.handle(Input::Answer(Answer::GoTo(GoToForm { text: "+1001".into() })));
    work_until(&mut editor, |status| status.shown.generation.saturated() == 2104);
    editor.handle(Input::Find("xq4_153".into()));
    let status = work_until(&mut editor, |status| status.canvas.selection != Some(places[0]));
    let simulation = editor.workspace.document.simulation();
    assert_eq!(simulation.cells_in(status.canvas.selection.unwrap()).unwrap().population(), 5);

    editor.handle(Input::Find("pulsar".into()));
    work_until(&mut editor, |status| status.message.is_some());
    assert!(message(&editor).contains("not among the objects"));
    perform(&mut editor, &[Command::Clear]);
    editor.handle(Input::Find("loaf".into()));
    perform(&mut editor, &[Command::Cancel, Command::Clear]);
    work_until(&mut editor, |status| status.message.is_some());
    assert!(message(&editor).contains("no longer there"));
}

#[test]
fn a_still_pattern_of_several_objects_lists_each_and_finds_half_of_a_bi_block() {
    let mut editor = opened("2ob2o10b3o$2ob2o!");
    editor.handle(Input::Find("block".into()));
    let status = work_until(&mut editor, |status| status.canvas.selection.is_some());
    let report = status.identification.unwrap().result.unwrap().unwrap();
    let listed: Vec<_> = report.objects.iter().map(|kind| (kind.title(), kind.count)).collect();
    assert_eq!(listed, [("blinker".into(), 1), ("block".into(), 2)]);
    assert_eq!(report.objects[1].picture.as_ref().unwrap().values, [1; 4]);
    assert!([0, 3].map(|x| Some(Rect::new(x, 0, 2, 2))).contains(&status.canvas.selection));
}

#[test]
fn a_selection_is_rewound_if_all_of_it_is_periodic() {
    // Two gliders that are about to collide, a blinker and a block.
    let mut editor = opened("bo8bo$2bo6bo$3o6b3o8$3o10b2o$13b2o!");
    let start = cells(&mut editor);
    perform(&mut editor, &[Command::SelectAll]);
    perform(&mut editor, &[Command::RewindSelection; 9]);
    assert_eq!(message(&editor), "");
    assert!(cells(&mut editor).bbox().unwrap().y < -1);
    editor.workspace.document.simulation().step(9).unwrap();
    assert_eq!(cells(&mut editor), start);

    let mut editor = opened("b2o$2o$bo!");
    perform(&mut editor, &[Command::SelectAll, Command::RewindSelection]);
    assert!(message(&editor).contains("back in time"));
    assert!(!editor.workspace.document.has_unsaved_edits());
}

#[test]
fn a_marked_glider_is_rewound_and_keeps_its_marks() {
    let mut editor = opened("x = 9, y = 3, rule = LifeHistory\n.A6.D$2.A$3A!");
    perform(&mut editor, &[Command::SelectAll]);
    perform(&mut editor, &[Command::RewindSelection; 4]);
    let rewound = cells(&mut editor);
    let glider = GLIDER.parse::<Pattern>().unwrap().cells;
    assert_eq!(rewound.odd_states(), glider.moved(Point::new(-1, -1)));
    assert_eq!(rewound.get(Point::new(8, 0)), 4);
}

#[test]
fn a_floating_ship_moves_in_time_along_its_lane() {
    let glider = GLIDER.parse::<Pattern>().unwrap().cells;
    for (command, distance) in [(Command::AdvanceSelection, 2), (Command::RewindSelection, -2)] {
        let mut editor = opened("x = 0, y = 0\n!");
        hold(&mut editor, GLIDER, Point::new(1, 1));
        let held = editor.status().canvas.floating.unwrap();
        let [lane] = held.lanes[..] else { panic!("a glider has one lane") };
        assert!(lane.direction.iter().all(|part| (part - 0.5f64.sqrt()).abs() < 1e-9));
        // Over its four phases, the cells of this glider lie on the diagonals from y - x = -1 to 2.
        let diagonals = lane.edges.map(|[x, y]| (y - x).round());
        assert_eq!(diagonals, [-2.0, 3.0]);
        perform(&mut editor, &[command; 8]);
        click(&mut editor);
        assert_eq!(cells(&mut editor), glider.moved(Point::new(distance, distance)));
    }
}

#[test]
fn the_forecast_is_what_then_happens() {
    let mut texts = Vec::new();
    for x in [-11, -9, -8, -7, 12] {
        let mut editor = opened("2o$2o!");
        hold(&mut editor, GLIDER, Point::new(x, -8));
        let status = work_until(&mut editor, |status| status.current_forecast().is_some());
        let forecast = status.current_forecast().unwrap();
        click(&mut editor);
        assert!(editor.status().current_forecast().is_none());
        let wait = forecast.text.split(" in ").nth(1).and_then(|rest| rest.split(' ').next());
        if let Some(wait) = wait {
            editor.workspace.document.simulation().step(wait.parse().unwrap()).unwrap();
            assert_eq!(cells(&mut editor), forecast.result, "{}", forecast.text);
        }
        texts.push(forecast.text.clone());
    }
    assert!(texts.iter().any(|text| text.starts_with("Everything will vanish")), "{texts:?}");
    assert!(texts.iter().any(|text| text.starts_with(char::is_numeric)), "{texts:?}");
    assert_eq!(texts[4], "Nothing will collide");
}

#[test]
fn a_pasted_pattern_has_a_colour_for_each_state() {
    let mut editor = opened("o!");
    hold(&mut editor, "x = 3, y = 1, rule = LifeHistory\nABD!", Point::default());
    let held = editor.status().canvas.floating.unwrap();
    assert_eq!((&held.picture.values[..], held.rule.states()), (&[1, 2, 4][..], 7));
}

#[test]
fn the_rule_dialog_explains_a_rule_and_its_boxes_keep_the_rest_of_the_text() {
    let editor = opened("o!");
    let document = &editor.workspace.document;
    let preview =
        |rule: &str| RuleForm { rule: rule.into(), ..RuleForm::new(document) }.preview(document);
    assert_eq!(
        preview("Life").explanation,
        "B3 means that a dead cell is born if 3 of its 8 neighbours are live. S23 means that a live cell survives if 2 or 3 are live, and otherwise dies."
    );
    for (typed, ticked) in [
        ("Life", "B36/S23"),
        ("Brian's Brain:T30,20", "B26/S/3:T30,20"),
        ("LifeHistory", "B36/S23History"),
    ] {
        let mut boxes = preview(typed).boxes.unwrap();
        boxes.counts.birth ^= 1 << 6;
        assert_eq!(boxes.text(), ticked);
        assert_eq!(preview(ticked).boxes.unwrap().counts, boxes.counts);
    }
    assert!(preview("B2-a/S12").boxes.is_none() && preview("B9").explanation.is_empty());
    for (name, _) in crate::editor::named_rules().take(40) {
        assert_ne!(preview(name).explanation, "", "{name}");
    }
}

#[test]
fn a_lone_glider_is_found_after_it_has_gone_round_a_torus() {
    let mut editor = opened("x = 3, y = 3, rule = B3/S23:T20,20\nbo$2bo$3o!");
    perform(&mut editor, &[Command::Identify]);
    editor.handle(Input::Answer(Answer::GoTo(GoToForm { text: "164".into() })));
    work_until(&mut editor, |status| status.shown.generation.saturated() == 164);
    editor.handle(Input::Find("glider".into()));
    let status = work_until(&mut editor, |status| status.canvas.selection.is_some());
    assert_eq!(status.canvas.selection, cells(&mut editor).bbox());
}

#[test]
fn lanes_follow_a_change_of_rule_and_a_forecast_knows_boundary_cells() {
    let mut editor = opened("x = 0, y = 0\n!");
    hold(&mut editor, "x = 9, y = 9, rule = LifeHistory\n.A$2.A$3A6$9F!", Point::default());
    let status = work_until(&mut editor, |status| status.current_forecast().is_some());
    assert_ne!(status.current_forecast().unwrap().text, "Nothing will collide");
    assert_eq!(status.canvas.floating.unwrap().lanes.len(), 1);
    let form = RuleForm { rule: "Seeds".into(), ..RuleForm::new(&editor.workspace.document) };
    editor.handle(Input::Answer(Answer::Rule(form)));
    assert!(editor.status().canvas.floating.unwrap().lanes.is_empty());
}

#[test]
fn commands_that_need_the_cells_wait_for_a_slow_undo_unless_it_is_called_off() {
    for is_called_off in [false, true] {
        let mut editor = opened(GLIDER);
        // Run by the document, the pattern might leave a copy that makes the replay needless.
        editor.workspace.document.simulation().step(41).unwrap();
        editor.workspace.document.blocking_time = Duration::ZERO;
        perform(&mut editor, &[Command::StepBack, Command::SelectAll, Command::Cut]);
        assert!(editor.workspace.document.is_seeking());
        perform(&mut editor, &[if is_called_off { Command::Cancel } else { Command::ZoomIn }]);
        let status = work_until(&mut editor, |status| !status.run.is_moving);
        let outcome = (status.canvas.selection, cells(&mut editor).population());
        if is_called_off {
            assert_eq!(outcome, (None, 5));
        } else {
            let mut at_40 = opened(GLIDER);
            at_40.workspace.document.simulation().step(40).unwrap();
            assert_eq!(outcome, (cells(&mut at_40).bbox(), 0));
        }
        assert!(status.message.is_none_or(|message| message.until.is_some()));
    }
}

#[test]
fn a_plain_ship_is_aimed_in_life_history_without_gaining_marks() {
    let mut editor = opened("x = 2, y = 1, rule = LifeHistory\n2D!");
    editor.handle(Input::Place(Origin::BuiltIn("glider")));
    assert!(editor.status().pasted_rule.is_none());
    for command in [Command::RewindSelection, Command::RewindSelection, Command::AdvanceSelection] {
        perform(&mut editor, &[command]);
        let held = editor.status().canvas.floating.unwrap();
        assert_eq!((held.clip.cells.population(), message(&editor)), (5, String::new()));
    }
}
