//! A private X server with a window manager, driven by xdotool.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use super::{Folder, Ran, Running, wait_until};
use crate::pictures::Image;

pub struct Desktop {
    pub folder: Folder,
    display: String,
    _manager: Running,
    server: Running,
}

impl Desktop {
    pub fn new() -> Self {
        let folder = Folder::new();
        let mut server = Running::start(
            folder
                .tool(
                    "Xvfb",
                    "-displayfd 1 -screen 0 1600x1000x24 -nolisten tcp -noreset -nocursor -fbdir .",
                )
                .stdout(Stdio::piped())
                .stderr(Stdio::null()),
        );
        let display = format!(
            ":{}",
            BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap()
        );
        let mut openbox = folder.tool("openbox", "--sm-disable --startup");
        let manager = Running::start(
            openbox
                .arg("touch managed")
                .env("DISPLAY", &display)
                .env("HOME", folder.path(""))
                .stdout(Stdio::null())
                .stderr(Stdio::null()),
        );
        wait_until("the window manager", || folder.path("managed").exists());
        Self { folder, display, _manager: manager, server }
    }

    pub fn attach(&self, mut command: Command) -> Command {
        command.env("DISPLAY", &self.display).env_remove("WAYLAND_DISPLAY");
        // No file picker may open on the real desktop, so there is no bus, and no zenity but a test's.
        command.env(
            "DBUS_SESSION_BUS_ADDRESS",
            format!("unix:path={}", self.folder.path("no-bus").display()),
        );
        if command.get_program() == env!("CARGO_BIN_EXE_lifewarp") {
            command.env("PATH", self.folder.path(""));
        }
        command
    }

    pub fn tool(&self, name: &str, arguments: &str) -> Ran {
        self.attach(self.folder.tool(name, arguments)).output().unwrap().into()
    }

    pub fn open(&self, arguments: &str) -> Window<'_> {
        self.open_at_scale(arguments, "1")
    }

    pub fn open_at_scale(&self, arguments: &str, factor: &str) -> Window<'_> {
        let process = Running::start(
            self.attach(self.folder.command(arguments)).env("WINIT_X11_SCALE_FACTOR", factor),
        );
        let mut id = String::new();
        wait_until("the window", || {
            id = self.tool("xdotool", "search --name gen.*lifewarp").out.trim().into();
            !id.is_empty()
        });
        let window = Window { desktop: self, process, id };
        window.act("windowactivate --sync ID");
        window
    }
}

impl Drop for Desktop {
    /// Asked nicely, the server removes its socket.
    fn drop(&mut self) {
        self.server.signal("TERM");
        let _ = self.server.0.wait();
    }
}

pub struct Window<'a> {
    desktop: &'a Desktop,
    pub process: Running,
    id: String,
}

impl Window<'_> {
    /// Runs xdotool, with `ID` standing for this window.
    pub fn act(&self, arguments: &str) -> String {
        self.desktop.tool("xdotool", &arguments.replace("ID", &self.id)).ok().out
    }

    pub fn press(&self, keys: &str) {
        self.act(&format!("key {keys}"));
    }

    /// The part of an xdotool command that moves the pointer.
    pub fn to(&self, (x, y): (usize, usize)) -> String {
        format!("mousemove --window ID {x} {y}")
    }

    pub fn title(&self) -> String {
        self.act("getwindowname ID")
    }

    #[track_caller]
    pub fn says(&self, text: &str) {
        wait_until(text, || self.title().contains(text));
    }

    pub fn quit(mut self) {
        self.press("ctrl+q");
        assert_eq!(self.process.status(), Some(0));
    }

    /// The window's pixels, from the server's own frame buffer, which is in XWD format.
    pub fn screenshot(&self) -> Image {
        let facts = self.desktop.tool("xwininfo", &format!("-id {}", self.id)).ok().out;
        let fact = |name| {
            facts
                .lines()
                .find_map(|line| line.trim().strip_prefix(name)?.trim().parse::<i64>().ok())
                .unwrap()
        };
        let [left, top, width, height] =
            ["Absolute upper-left X:", "Absolute upper-left Y:", "Width:", "Height:"].map(fact);
        let screen = self.desktop.folder.bytes("Xvfb_screen0");
        let field = |index: usize| i64::from(u32::from_be_bytes(screen.as_chunks().0[index]));
        let (start, screen_width, screen_height) = (field(0) + 12 * field(19), field(4), field(5));
        let pixel = |x: i64, y: i64| {
            let at = (start
                + 4 * (y.clamp(0, screen_height - 1) * screen_width + x.clamp(0, screen_width - 1)))
                as usize;
            [screen[at + 2], screen[at + 1], screen[at]]
        };
        Image {
            width: width as usize,
            pixels: (top..top + height)
                .flat_map(|y| (left..left + width).map(move |x| pixel(x, y)))
                .collect(),
        }
    }

    /// Waits for pixels that pass `test` and have stopped changing.
    #[track_caller]
    pub fn settles(&self, what: &str, test: impl Fn(&Image) -> bool) -> Image {
        let (mut last, mut repeats) = (self.screenshot(), 0);
        wait_until(what, || {
            std::thread::sleep(std::time::Duration::from_millis(60));
            let now = self.screenshot();
            repeats = if now.pixels == last.pixels { repeats + 1 } else { 0 };
            last = now;
            repeats >= 3 && test(&last)
        });
        last
    }
}
