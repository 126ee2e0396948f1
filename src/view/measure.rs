//! Drives the window from another thread and times it, for `lifewarp bench window`.

use std::thread::{self, JoinHandle, sleep};
use std::time::{Duration, Instant};

use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

use super::remote::Remote;
use crate::editor::{Command, Workspace};
use crate::run::Speed;

#[derive(serde::Serialize)]
pub(crate) struct Timings {
    /// The frames per second that showed a new generation, at the slowest zoom.
    frames_per_second: f64,
    /// The longest delay from a pan, a zoom or a pause to the frame that showed it.
    answer_seconds: f64,
    /// The fraction of one core that the paused window used.
    idle_share: f64,
}

pub(super) fn start(workspace: &mut Workspace, window: Remote) -> JoinHandle<Option<Timings>> {
    workspace.document.player.set_speed(Speed::FLAT_OUT);
    workspace.perform(Command::Toggle);
    thread::spawn(move || measure(&window))
}

fn measure(window: &Remote) -> Option<Timings> {
    let ask = |command| window.call(command);
    // Visit each zoom once before timing, because the first use compiles shaders.
    const ZOOMS: usize = 9;
    while ask(None)? < 4 {
        sleep(Duration::from_millis(200));
    }
    for _ in 0..ZOOMS {
        ask(Some(Command::ZoomIn))?;
        sleep(Duration::from_millis(150));
    }

    let (mut frames_per_second, mut answer_seconds) = (f64::INFINITY, 0f64);
    let mut time = |command| {
        sleep(Duration::from_millis(fastrand::u64(30..130)));
        let asked = Instant::now();
        ask(Some(command))?;
        answer_seconds = answer_seconds.max(asked.elapsed().as_secs_f64());
        Some(())
    };
    for _ in 0..ZOOMS {
        use Command::{Pan, Toggle, ZoomOut};
        for command in [Pan(1, 0), Pan(-1, 0), Toggle, Toggle, ZoomOut] {
            time(command)?;
        }
        sleep(Duration::from_millis(400));
        let (before, started) = (ask(None)?, Instant::now());
        sleep(Duration::from_secs(1));
        frames_per_second =
            frames_per_second.min((ask(None)? - before) as f64 / started.elapsed().as_secs_f64());
    }

    ask(Some(Command::Toggle))?;
    sleep(Duration::from_millis(1500));
    let (before, started) = (processor_seconds()?, Instant::now());
    sleep(Duration::from_secs(3));
    let idle_share = (processor_seconds()? - before) / started.elapsed().as_secs_f64();
    ask(Some(Command::Quit));
    Some(Timings { frames_per_second, answer_seconds, idle_share })
}

fn processor_seconds() -> Option<f64> {
    let (mut system, pid) = (System::new().ok()?, sysinfo::get_current_pid().ok()?);
    let times = ProcessRefreshKind::nothing().without_tasks().with_cpu();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, times);
    Some(system.process(pid)?.accumulated_cpu_time() as f64 / 1000.0)
}
