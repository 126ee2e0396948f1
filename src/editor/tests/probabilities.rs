//! The sliders for synchrony and noise.

use super::tools::{message, perform, work_until};
use super::{document, editor_for, state};
use crate::editor::Probability::{self, Noise, Synchrony};
use crate::editor::{Answer, Command, Editor, Input, RuleForm};
use crate::{Size, Start};

fn soup() -> Start {
    Start::soup(0.5, 7).size(Size::new(70, 40).unwrap())
}

fn editor_of_soup() -> Editor {
    let mut editor = editor_for("o!");
    editor.workspace.document = document(&soup());
    editor
}

/// Drags a slider through `values`, each of which the document gets to see.
fn drag(editor: &mut Editor, which: Probability, values: &[f64]) {
    for (index, &value) in values.iter().enumerate() {
        editor.handle(Input::SetProbability { which, value, begins_drag: index == 0 });
        work_until(editor, |status| {
            let given = status.rule.randomness().unwrap_or_default();
            value == if which == Noise { given.noise() } else { given.synchrony() }
        });
    }
}

#[test]
fn the_sliders_give_the_cells_of_a_run_with_those_settings() {
    let mut editor = editor_of_soup();
    // The second slider's input overtakes the first's, which must not be lost.
    editor.handle(Input::SetProbability { which: Synchrony, value: 0.75, begins_drag: true });
    editor.handle(Input::SetProbability { which: Noise, value: 0.01, begins_drag: true });
    perform(&mut editor, &[Command::BigStep]);
    let mut expected = document(&soup().synchrony(0.75).noise(0.01));
    expected.step(100).unwrap();
    assert!(state(&mut editor.workspace.document) == state(&mut expected));

    let form = RuleForm { rule: "HighLife".into(), ..RuleForm::new(&editor.workspace.document) };
    editor.handle(Input::Answer(Answer::Rule(form)));
    assert_eq!(editor.status().rule.to_string(), "B36/S23");
    assert_eq!(editor.status().rule.randomness(), expected.rule().randomness());
}

#[test]
fn a_drag_is_one_edit_which_undo_going_back_and_saving_all_follow() {
    let mut editor = editor_of_soup();
    let now = |editor: &mut Editor| {
        let document = &mut editor.workspace.document;
        (state(document), document.rule())
    };
    let mut seen = vec![now(&mut editor)];
    for (which, values) in [(Synchrony, [0.9, 0.5]), (Noise, [0.1, 0.02]), (Synchrony, [0.7, 1.0])]
    {
        perform(&mut editor, &[Command::BigStep]);
        seen.push(now(&mut editor));
        drag(&mut editor, which, &values);
        seen.push(now(&mut editor));
    }
    perform(&mut editor, &[Command::BigStep]);
    let end = now(&mut editor);

    // Saving an earlier version, and recovery after a crash, replay the history like this.
    let document = &editor.workspace.document;
    assert!(document.has_unsaved_edits());
    let mut replay =
        document.replay_of(&document.current()).make(&document.options, || true).unwrap();
    assert!((replay.cells().unwrap(), replay.rule()) == (end.0.2.clone(), end.1));

    for expected in seen.iter().rev() {
        perform(&mut editor, &[Command::Undo]);
        assert!(now(&mut editor) == *expected, "undo to generation {}", expected.0.0);
    }
    for expected in seen[1..].iter().chain([&end]) {
        perform(&mut editor, &[Command::Redo]);
        assert!(now(&mut editor) == *expected, "redo to generation {}", expected.0.0);
    }
    editor.workspace.document.go_to(200.into()).unwrap();
    assert!(now(&mut editor) == seen[4]);
    perform(&mut editor, &[Command::Reset]);
    assert!(now(&mut editor) == seen[0]);
}

#[test]
fn noise_on_the_infinite_plane_is_refused_with_the_reason() {
    let mut editor = editor_for("3o!");
    let status = editor.status();
    assert!(status.synchrony.refusal.is_none());
    assert!(status.noise.refusal.unwrap().contains("empty space"));
    editor.handle(Input::SetProbability { which: Noise, value: 0.1, begins_drag: true });
    assert!(message(&editor).contains("empty space"));
    assert_eq!(editor.status().noise.value, 0.0);
}
