//! Drives the window from another thread and times it, for `lifewarp bench window`.

use std::thread::{self, JoinHandle, sleep};
use std::time::{Duration, Instant};

use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

use super::remote::Remote;
use crate::editor::{Answer, Command, Dialog, Input, RuleForm, Workspace};
use crate::run::Speed;

#[derive(serde::Serialize)]
pub(crate) struct Timings {
    /// The frames per second that showed a new generation, at the slowest zoom.
    frames_per_second: f64,
    /// The longest delay from a pan or a zoom to the frame that showed it, while the pattern ran.
    answer_seconds: f64,
    /// The same while the editor was saving the pattern, or changing its rule.
    busy_answer_seconds: f64,
    /// The longest wait for a frame after the first use of a zoom level or an effect such as glow,
    /// which compiles shaders.
    first_answer_seconds: f64,
    /// The longest delay from a pause or a resumption to the frame that showed it.
    pause_seconds: f64,
    /// The fraction of one core that the paused window used.
    idle_share: f64,
}

pub(super) fn start(workspace: &mut Workspace, window: Remote) -> JoinHandle<Option<Timings>> {
    let mut dialog_of = |command| {
        workspace.perform(command);
        workspace.dialog.take()
    };
    let forms = match (dialog_of(Command::SaveAs), dialog_of(Command::RuleAndGrid)) {
        (Some(Dialog::File(file)), Some(Dialog::Rule(rule))) => Some((file, rule.form)),
        _ => None,
    };
    workspace.document.player.set_speed(Speed::FLAT_OUT);
    workspace.perform(Command::Toggle);
    thread::spawn(move || {
        let (file, rule) = forms?;
        let folder = tempfile::tempdir().ok()?;
        let slow_work = [
            Answer::File(file, folder.path().join("soup.lwc")),
            Answer::Rule(RuleForm { rule: "B3/S2-i34q".into(), ..rule }),
        ];
        measure(&window, slow_work)
    })
}

/// Waits for a random time, and then times `call`.
fn time(call: impl FnOnce() -> Option<u64>) -> Option<f64> {
    sleep(Duration::from_millis(fastrand::u64(30..130)));
    let asked = Instant::now();
    call().map(|_| asked.elapsed().as_secs_f64())
}

fn measure(window: &Remote, slow_work: [Answer; 2]) -> Option<Timings> {
    use Command::{Glow, Pan, Quit, Toggle, Trails, Undo, ZoomIn, ZoomOut};
    let ask = |command| window.call(Some(Input::Command(command)));
    let ask_the_editor = |command| window.call_the_editor(Some(Input::Command(command)));
    const ZOOMS: usize = 9;
    while window.call(None)? < 4 {
        sleep(Duration::from_millis(200));
    }
    let mut first_answer_seconds = 0f64;
    for command in [ZoomIn; ZOOMS].into_iter().chain([Glow, Glow, Trails, Trails]) {
        let (started, mut input) = (Instant::now(), Some(Input::Command(command)));
        while started.elapsed() < Duration::from_millis(300) {
            let asked = Instant::now();
            window.call(input.take())?;
            first_answer_seconds = first_answer_seconds.max(asked.elapsed().as_secs_f64());
        }
    }

    let (mut frames_per_second, mut answer_seconds, mut pause_seconds) =
        (f64::INFINITY, 0f64, 0f64);
    for _ in 0..ZOOMS {
        for command in [Pan(1, 0), Pan(-1, 0), ZoomOut] {
            answer_seconds = answer_seconds.max(time(|| ask(command))?);
        }
        for _ in 0..2 {
            pause_seconds = pause_seconds.max(time(|| ask_the_editor(Toggle))?);
        }
        sleep(Duration::from_millis(400));
        let (before, started) = (window.call(None)?, Instant::now());
        sleep(Duration::from_secs(1));
        let frames = window.call(None)? - before;
        frames_per_second = frames_per_second.min(frames as f64 / started.elapsed().as_secs_f64());
    }

    ask_the_editor(Toggle)?;
    sleep(Duration::from_millis(1500));
    let (before, started) = (processor_seconds()?, Instant::now());
    sleep(Duration::from_secs(3));
    let idle_share = (processor_seconds()? - before) / started.elapsed().as_secs_f64();

    let mut busy_answer_seconds = 0f64;
    for answer in slow_work {
        window.call(Some(Input::Answer(answer)))?;
        for command in [Pan(1, 0), Pan(-1, 0)].repeat(4) {
            busy_answer_seconds = busy_answer_seconds.max(time(|| ask(command))?);
        }
        window.call_the_editor(None)?;
    }
    // With the change of rule undone, the window closes without a question.
    ask_the_editor(Undo)?;
    ask(Quit);
    Some(Timings {
        frames_per_second,
        answer_seconds,
        busy_answer_seconds,
        first_answer_seconds,
        pause_seconds,
        idle_share,
    })
}

fn processor_seconds() -> Option<f64> {
    let (mut system, pid) = (System::new().ok()?, sysinfo::get_current_pid().ok()?);
    let times = ProcessRefreshKind::nothing().without_tasks().with_cpu();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, times);
    Some(system.process(pid)?.accumulated_cpu_time() as f64 / 1000.0)
}
