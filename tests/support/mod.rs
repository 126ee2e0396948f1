//! What the tests share.

#[cfg(feature = "window")]
pub mod desktop;
pub mod strategies;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};
use std::time::{Duration, Instant};

use lifewarp::{Cells, EngineKind, Options, Pattern, Point, Simulation, Size, Start};
use serde_json::Value;

pub const PACKED: [EngineKind; 2] = [EngineKind::Cpu, EngineKind::Gpu];

/// `scripts/gpu-kit` moves the tests to another machine, where these two paths differ.
pub fn program() -> PathBuf {
    std::env::var_os("LIFEWARP_PROGRAM")
        .map_or(env!("CARGO_BIN_EXE_lifewarp").into(), PathBuf::from)
}

pub fn in_project(path: &str) -> PathBuf {
    std::env::var_os("LIFEWARP_PROJECT")
        .map_or(env!("CARGO_MANIFEST_DIR").into(), PathBuf::from)
        .join(path)
}

pub fn size(width: u64, height: u64) -> Size {
    Size::new(width, height).unwrap()
}

pub fn simulation(start: &Start, engine: EngineKind, tuning: &str) -> Simulation {
    let mut options = Options::from(engine);
    options.tuning = tuning.into();
    Simulation::with_options(start, &options).unwrap()
}

pub fn after(start: &Start, engine: EngineKind, generations: u64) -> Simulation {
    let mut life = simulation(start, engine, "");
    life.step(generations).unwrap();
    life
}

/// Waits for something that is sure to happen. The limit only keeps a broken test from hanging.
#[track_caller]
pub fn wait_until(what: &str, mut has_happened: impl FnMut() -> bool) {
    let started = Instant::now();
    while !has_happened() {
        assert!(started.elapsed() < Duration::from_secs(90), "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(15));
    }
}

/// A process that is ended if the test is.
pub struct Running(pub Child);

impl Running {
    pub fn start(command: &mut Command) -> Self {
        // Tests that run in the background or under `nohup` ignore these, and their children would too.
        #[cfg(unix)]
        // SAFETY: `signal` may be called between a fork and an exec.
        unsafe {
            std::os::unix::process::CommandExt::pre_exec(command, || {
                libc::signal(libc::SIGINT, libc::SIG_DFL);
                libc::signal(libc::SIGHUP, libc::SIG_DFL);
                Ok(())
            });
        }
        Self(
            command.stdin(Stdio::null()).spawn().unwrap_or_else(|why| panic!("{command:?}: {why}")),
        )
    }

    pub fn signal(&self, name: &str) {
        Command::new("kill").args([format!("-{name}"), self.0.id().to_string()]).status().unwrap();
    }

    /// Waits until it has begun its run, and so has handlers for its signals.
    pub fn wait_for_its_handlers(&self) {
        let threads =
            || std::fs::read_dir(format!("/proc/{}/task", self.0.id())).unwrap().flatten();
        wait_until("the handlers", || {
            threads().any(|thread| {
                std::fs::read_to_string(thread.path().join("comm"))
                    .is_ok_and(|name| name.contains("ctrl-c"))
            })
        });
    }

    /// Ends it with no warning. It must still be running.
    pub fn kill(&mut self) {
        assert_eq!(self.0.try_wait().unwrap(), None);
        self.0.kill().unwrap();
        self.0.wait().unwrap();
    }

    pub fn status(&mut self) -> Option<i32> {
        wait_until("the process to end", || self.0.try_wait().unwrap().is_some());
        self.0.wait().unwrap().code()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

pub struct Ran {
    pub status: Option<i32>,
    pub out: String,
    pub err: String,
}

impl From<Output> for Ran {
    fn from(Output { status, stdout, stderr }: Output) -> Self {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self { status: status.code(), out: text(&stdout), err: text(&stderr) }
    }
}

impl Ran {
    #[track_caller]
    pub fn ok(self) -> Self {
        assert_eq!(self.status, Some(0), "{}", self.err);
        self
    }

    #[track_caller]
    pub fn json(self) -> Value {
        serde_json::from_str(&self.ok().out).unwrap()
    }

    /// Checks the exit status, and that the message holds each of `words`.
    #[track_caller]
    pub fn fails(self, status: i32, words: &[&str]) {
        assert_eq!(self.status, Some(status), "{}", self.err);
        assert!(
            words.iter().all(|word| self.err.contains(word)) && !self.err.contains("panicked"),
            "{words:?} in {}",
            self.err
        );
    }
}

/// An empty folder to run the program in. Arguments are given as one text, split at spaces.
pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), content).unwrap();
    }

    #[cfg(feature = "window")]
    pub fn write_script(&self, name: &str, script: &str) {
        self.write(name, script);
        Ran::from(self.tool("chmod", "+x").arg(name).output().unwrap()).ok();
    }

    pub fn link(&self, name: &str, target: &str) {
        Ran::from(self.tool("ln", "-s").args([target, name]).output().unwrap()).ok();
    }

    pub fn bytes(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap_or_else(|why| panic!("{name}: {why}"))
    }

    pub fn text(&self, name: &str) -> String {
        String::from_utf8(self.bytes(name)).unwrap()
    }

    pub fn tool(&self, name: impl AsRef<Path>, arguments: &str) -> Command {
        let mut command = Command::new(name.as_ref());
        command.current_dir(self.0.path()).args(arguments.split_whitespace());
        command
            .env("LIFEWARP_CACHE", self.path("cache"))
            .env("LIFEWARP_CONFIG", self.path("config"));
        // Open MPI is to stay on this machine, whoever runs it and however few the cores.
        command.envs([
            ("OMPI_MCA_btl", "self,vader"),
            ("OMPI_MCA_pml", "ob1"),
            ("OMPI_MCA_oob_tcp_if_include", "lo"),
        ]);
        command.envs(
            [
                "OMPI_ALLOW_RUN_AS_ROOT",
                "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM",
                "OMPI_MCA_rmaps_base_oversubscribe",
            ]
            .map(|name| (name, "1")),
        );
        command
    }

    pub fn command(&self, arguments: &str) -> Command {
        self.tool(program(), arguments)
    }

    /// A shell's script, in which `$0` is the program.
    pub fn shell(&self, script: &str) -> Command {
        let mut command = self.tool("bash", "-c");
        command.arg(script).arg(program());
        command
    }

    pub fn run_script(&self, script: &str) -> Ran {
        self.shell(script).output().unwrap().into()
    }

    pub fn run(&self, arguments: &str) -> Ran {
        self.run_with_input(arguments, "")
    }

    pub fn run_with_input(&self, arguments: &str, input: impl AsRef<[u8]>) -> Ran {
        let mut child = self
            .command(arguments)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let _ = child.stdin.take().unwrap().write_all(input.as_ref());
        child.wait_with_output().unwrap().into()
    }

    /// Starts a job that would last for long, and ends it with `signal` once it `is_under_way`.
    #[track_caller]
    pub fn interrupt(&self, arguments: &str, signal: &str, is_under_way: impl Fn() -> bool) {
        let errors = std::fs::File::create(self.path("errors")).unwrap();
        let mut job = Running::start(self.command(arguments).stdout(Stdio::null()).stderr(errors));
        wait_until("the job to be under way", || {
            assert_eq!(job.0.try_wait().unwrap(), None, "{}", self.text("errors"));
            is_under_way()
        });
        job.signal(signal);
        assert_eq!(job.status(), (signal != "KILL").then_some(130), "{}", self.text("errors"));
    }

    /// The JSON of `lifewarp run`.
    #[track_caller]
    pub fn report(&self, arguments: &str) -> Value {
        self.run(&format!("run --json {arguments}")).json()
    }
}

/// Built-in patterns, each with its corner.
pub fn scene(parts: &[(&str, i64, i64)]) -> Start {
    let cells = parts.iter().flat_map(|&(name, x, y)| {
        let pattern = Pattern::named(name).unwrap();
        pattern
            .cells
            .iter()
            .map(|(cell, state)| (Point::new(cell.x + x, cell.y + y), state))
            .collect::<Vec<_>>()
    });
    Start::pattern(Cells::new(cells).unwrap().into())
}

/// Cells in all of a rule's states, of which the lowest two are the commonest.
pub fn noise(rule: lifewarp::Rule, width: u64, height: u64, seed: u64) -> Start {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut state = |_| {
        let end = if random.bool() { rule.states() } else { 2 };
        random.u16(..end) as u8
    };
    let states: Vec<u8> = (0..width * height).map(&mut state).collect();
    Start::pattern(Pattern::from_slice(&states, width as usize).unwrap()).rule(rule)
}
