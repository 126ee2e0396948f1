//! Contenders that run this program as a child process, to measure its total time, its memory, MPI
//! ranks or the window.

use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use serde_json::Value;
use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System};

use super::benchmark::{Contender, Measurement, Unit};
use super::workload::{DigestCheck, Workload};
use crate::engine::EngineKind;
use crate::error::{Error, Result};

/// The measurements and output of a child process that succeeded.
pub(super) struct ChildRun {
    pub seconds: f64,
    /// CPU time over all threads. Where the system does not report that, it is the wall-clock time.
    pub cpu_seconds: f64,
    /// The peak resident memory, sampled every 10 ms.
    peak_bytes: u64,
    pub printed: Vec<u8>,
}

impl ChildRun {
    /// Runs `command` to its end. Exit status 2 is taken to mean that the job is too large for this
    /// machine, which skips the contender.
    pub fn run(command: &mut Command) -> Result<Self> {
        let name = command.get_program().to_string_lossy().into_owned();
        let failed = |why: &dyn std::fmt::Display| Error::failed(format!("{name} failed: {why}"));
        let (started, cpu_before) = (Instant::now(), childrens_cpu_seconds());
        let child = command
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .map_err(|why| failed(&why))?;
        let (pid, is_over) = (Pid::from_u32(child.id()), AtomicBool::new(false));
        let (output, seconds, peak_bytes) = std::thread::scope(|scope| {
            let watcher = scope.spawn(|| peak_memory(pid, &is_over));
            let (output, seconds) = (child.wait_with_output(), started.elapsed().as_secs_f64());
            is_over.store(true, Ordering::Relaxed);
            (output, seconds, watcher.join().unwrap_or(0))
        });
        let output = output.map_err(|why| failed(&why))?;
        let cpu_seconds = childrens_cpu_seconds()
            .zip(cpu_before)
            .map_or(seconds, |(after, before)| after - before);
        let stderr = String::from_utf8_lossy(&output.stderr);
        match output.status.code() {
            Some(0) => Ok(Self { seconds, cpu_seconds, peak_bytes, printed: output.stdout }),
            Some(2) => Err(Error::too_large(stderr.trim().trim_start_matches("error: "))),
            _ => Err(failed(&stderr.trim())),
        }
    }

    /// The peak memory, or `None` if the process ended too soon to be sampled.
    pub fn memory(&self, name: impl Into<String>) -> Option<Measurement> {
        (self.seconds >= 0.03 && self.peak_bytes > 0)
            .then(|| Measurement::new(name, Unit::Bytes, self.peak_bytes as f64))
    }

    pub fn json(&self) -> Value {
        serde_json::from_slice(&self.printed).unwrap_or_default()
    }

    fn number(&self, key: &str) -> Result<f64> {
        self.json()[key]
            .as_f64()
            .ok_or_else(|| Error::failed(format!("a run did not report its {key}")))
    }
}

#[cfg(unix)]
fn childrens_cpu_seconds() -> Option<f64> {
    // SAFETY: zeros are a valid `rusage`, and the call only fills it in.
    let usage = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        (libc::getrusage(libc::RUSAGE_CHILDREN, &mut usage) == 0).then_some(usage)?
    };
    let seconds = |time: libc::timeval| time.tv_sec as f64 + time.tv_usec as f64 / 1e6;
    Some(seconds(usage.ru_utime) + seconds(usage.ru_stime))
}

#[cfg(not(unix))]
fn childrens_cpu_seconds() -> Option<f64> {
    None
}

fn peak_memory(pid: Pid, is_over: &AtomicBool) -> u64 {
    let (Ok(mut system), mut peak) = (System::new(), 0) else { return 0 };
    while !is_over.load(Ordering::Relaxed) {
        std::thread::sleep(Duration::from_millis(10));
        let memory = ProcessRefreshKind::nothing().without_tasks().with_memory();
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, memory);
        peak = peak.max(system.process(pid).map_or(0, |process| process.memory()));
    }
    peak
}

pub(super) fn this_program() -> Result<Command> {
    let path = std::env::current_exe()
        .map_err(|why| Error::failed(format!("this program cannot find itself: {why}")))?;
    Ok(Command::new(path))
}

/// Runs the workload and records its digest. `command` must end with `lifewarp run` and its flags.
fn run_workload(
    command: &mut Command,
    workload: &Workload,
    producer: &str,
    digests: &mut DigestCheck,
) -> Result<ChildRun> {
    let finished = ChildRun::run(command.args(workload.arguments()).arg("--json"))?;
    digests.record(workload, producer, finished.json()["digest"].as_str().unwrap_or("none"))?;
    Ok(finished)
}

/// Measures the wall-clock time from the start of the process to its end.
pub(super) fn whole_time(name: &'static str, workload: Workload) -> Contender {
    Box::new(move |digests| {
        let finished = run_workload(this_program()?.arg("run"), &workload, "cpu", digests)?;
        Ok(vec![Measurement::new(name, Unit::Seconds, finished.seconds)])
    })
}

pub(super) fn memory(name: &str, workload: Workload, engine: EngineKind) -> Contender {
    let (name, engine) = (name.to_owned(), engine.to_string());
    Box::new(move |digests| {
        let mut command = this_program()?;
        command.args(["run", "--engine", &engine]);
        let finished = run_workload(&mut command, &workload, &engine, digests)?;
        Ok(finished.memory(&name).into_iter().collect())
    })
}

/// Measures cell updates a second with `count` MPI ranks, all on this machine.
pub(super) fn ranks(name: &'static str, workload: Workload, count: u32, threads: u32) -> Contender {
    Box::new(move |digests| {
        let mut command = Command::new("mpirun");
        command.args(["--bind-to", "none", "-n", &count.to_string()]);
        command.arg(this_program()?.get_program());
        command.args(["run", "--engine=cpu", "--threads", &threads.to_string()]);
        let finished = run_workload(&mut command, &workload, name, digests)?;
        let rate = finished.number("updates_per_second")?;
        Ok(vec![Measurement::new(name, Unit::UpdatesPerSecond, rate)])
    })
}

/// Opens the window on a soup and reads its own timings. Each of `wanted` is a JSON key, the name
/// to report it under, and its unit.
pub(super) fn window(
    side: u32,
    more: &'static [&'static str],
    wanted: &'static [(&'static str, &'static str, Unit)],
) -> Contender {
    Box::new(move |_| {
        let mut command = this_program()?;
        command.args(["view", "--soup=0.5", &format!("--size={side}"), "--measure"]);
        let finished = ChildRun::run(command.args(more))?;
        wanted
            .iter()
            .map(|&(key, name, unit)| Ok(Measurement::new(name, unit, finished.number(key)?)))
            .collect()
    })
}
