//! `console` and `term`, through pipes and in a real pseudo-terminal under tmux.

use std::io::Read;
use std::process::Stdio;

use crate::support::{Folder, Ran, in_project, program, wait_until};

/// A shell that runs the program, then says how it ended and what state it left the terminal in.
struct Terminal(Folder);

impl Terminal {
    fn open(arguments: &str) -> Self {
        let terminal = Self(Folder::new());
        let after = "echo status $?; stty -a | grep -o -e '-*icanon'; sleep 600";
        terminal.0.write(
            "script",
            format!(
                "sh -c 'echo $$ >pid; exec \"$@\"' - '{}' {arguments}; {after}",
                program().display()
            ),
        );
        terminal.tmux("-u -f /dev/null new-session -d -x 80 -y 30 sh script");
        terminal
    }

    fn tmux(&self, arguments: &str) -> String {
        Ran::from(
            self.0
                .tool("tmux", &format!("-S socket {arguments}"))
                .env("LANG", "C.UTF-8")
                .output()
                .expect("tmux is installed"),
        )
        .ok()
        .out
    }

    fn press(&self, keys: &str) {
        self.tmux(&format!("send-keys {keys}"));
    }

    #[track_caller]
    fn shows(&self, text: &str) -> String {
        let mut screen = String::new();
        wait_until(text, || {
            screen = self.tmux("capture-pane -p");
            screen.contains(text)
        });
        screen
    }

    fn is_restored_with(&self, status: i32) {
        let screen = self.shows("icanon");
        assert!(screen.contains(&format!("status {status}\nicanon")), "{screen}");
        assert_eq!(self.tmux("display -p #{alternate_on}#{cursor_flag}"), "01\n");
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        let _ = self.0.tool("tmux", "-S socket kill-server").status();
    }
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs tmux")]
fn closing_the_terminal_still_saves() {
    let job = "--soup 0.4 --size 300 --rule B34/S34";
    for (command, sign, file) in [
        (format!("run {job} -n 1e12 --checkpoint job.lwc"), "updates/s", "job.lwc"),
        (format!("term {job} --play -o last.rle"), "B34/S34", "last.rle"),
    ] {
        let terminal = Terminal::open(&command);
        terminal.shows(sign);
        terminal.tmux("kill-server");
        wait_until(file, || terminal.0.path(file).exists());
        assert_eq!(terminal.0.report(&format!("{file} -n 0"))["width"], 300);
    }
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs tmux")]
fn term_asks_before_it_replaces_the_pattern_that_it_opened() {
    let folder = Folder::new();
    let file = folder.path("drawing.rle").display().to_string();
    let generation = |name: &str| folder.report(&format!("{name} -n 0"))["generation"].clone();
    folder.report("glider --size 20 --at 1,1 -n 0 -o drawing.rle");
    for (start, answer, kept) in [("", "n", 0), (&file, "C-c", 0), ("", "y", 1)] {
        let terminal = Terminal::open(&format!("term {start} --size 20 -o {file}"));
        terminal.shows("gen 0  pop 5");
        terminal.press("Space");
        terminal.shows("gen 1  pop 5");
        terminal.press("q");
        terminal.shows("[y/N]");
        terminal.press(answer);
        terminal.is_restored_with(0);
        assert_eq!(generation("drawing.rle"), kept, "{answer}");
    }
    assert_eq!(generation("drawing-last.rle"), 1);
    assert_eq!(
        folder.report("drawing.rle -n 0")["digest"],
        folder.report("glider --size 20 --at 1,1 -n 1")["digest"]
    );
}

#[test]
fn the_console_prints_its_transcript() {
    let [input, transcript] = ["in", "out"].map(|end| {
        std::fs::read_to_string(in_project(&format!("tests/cases/console.{end}"))).unwrap()
    });
    let folder = Folder::new();
    assert_eq!(folder.run_with_input("console", input).ok().out, transcript);
    assert_eq!(folder.run_with_input("console", "\n 6, 11 ,12,16,16,\n").ok().out, transcript);
}

#[test]
fn the_console_names_a_bad_offset_and_asks_again() {
    let out = Folder::new()
        .run_with_input("console --size 3x2 -n 1 --topology torus", "y\n6\n1,two\n0\n")
        .ok()
        .out;
    assert_eq!(out.matches("Enter the offsets").count(), 3);
    assert!(
        out.contains("offset 6")
            && out.contains("'two'")
            && out.contains("generation = 0:\n*  \n   \ngeneration = 1:\n   \n   \nGood life!"),
        "{out}"
    );
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs tmux")]
fn on_a_terminal_one_key_answers_the_console() {
    let terminal = Terminal::open("console -n 0");
    terminal.shows("Welcome!");
    terminal.press("x");
    terminal.shows("Enter the offsets");
    terminal.press("0,1 Enter");
    terminal.shows("Good life!\nPress");
    terminal.press("q");
    terminal.is_restored_with(0);
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs tmux")]
fn term_walks_a_glider_key_by_key_in_the_same_place() {
    let terminal = Terminal::open("term glider --size 20 --chars '*0' -o last.rle");
    let printed = Folder::new().run("term glider --size 20 --chars *0 -n 4").ok().out;
    assert!(printed.starts_with(&format!(
        "generation = 0:\n{}0000000000*000000000\n",
        format!("{}\n", "0".repeat(20)).repeat(9)
    )));
    for (generation, (rows, key)) in
        printed.split("generation = ").skip(1).zip(["Space", "n", "z", "Space", "q"]).enumerate()
    {
        let screen = terminal.shows(&format!("gen {generation}  pop 5"));
        assert!(screen.starts_with(rows.split_once('\n').unwrap().1), "{screen}");
        terminal.press(key);
    }
    terminal.is_restored_with(0);
    assert_eq!(terminal.0.report("last.rle -n 0")["generation"], 4);
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs tmux")]
fn term_plays_zooms_pans_survives_a_resize_and_says_why_it_paused() {
    let terminal = Terminal::open("term diehard --until still --speed max");
    let close = terminal.shows("██");
    terminal.press("Right");
    wait_until("a pan", || terminal.tmux("capture-pane -p") != close);
    terminal.press("[");
    terminal.shows("▄");
    terminal.press("[ [");
    assert!(terminal.shows("1:2").contains(|symbol| ('\u{2801}'..='\u{28ff}').contains(&symbol)));
    for size in ["-x 2 -y 2", "-x 100 -y 12"] {
        terminal.tmux(&format!("resize-window {size}"));
    }
    terminal.press("Enter");
    assert_eq!(
        terminal
            .shows("extinct since generation 130")
            .lines()
            .position(|line| line.contains("gen 130")),
        Some(11)
    );
    terminal.press("C-c");
    terminal.is_restored_with(130);
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs tmux")]
fn term_restores_the_terminal_on_sigterm() {
    let terminal = Terminal::open("term --soup 0.3 --size 3000 --play");
    terminal.shows("running");
    terminal.0.tool("kill", &terminal.0.text("pid")).status().unwrap();
    terminal.is_restored_with(130);
}

#[test]
fn term_needs_a_limit_for_a_pipe_and_ends_quietly_when_it_closes() {
    let folder = Folder::new();
    folder.run("term glider").fails(2, &["-n"]);
    let mut child = folder
        .command("term glider -n 1e15")
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut start = [0; 28];
    child.stdout.take().unwrap().read_exact(&mut start).unwrap();
    assert_eq!(&start, b"generation = 0:\n.*.\n..*\n***\n");
    assert_eq!(Ran::from(child.wait_with_output().unwrap()).ok().err, "");
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs tmux")]
fn term_draws_a_hexagonal_rule_in_a_hexagonal_layout() {
    // The six neighbours of the middle cell of a 3x3 block.
    let folder = Folder::new();
    folder.write("ring.rle", "x = 3, y = 3, rule = B2/S34H\n2o$obo$b2o!");
    let terminal = Terminal::open(&format!("term {}", folder.path("ring.rle").display()));
    let screen = terminal.shows("gen 0  pop 6");
    let columns = |line: &str| -> Vec<usize> {
        line.chars().enumerate().filter(|&(_, glyph)| glyph == '⬢').map(|(at, _)| at).collect()
    };
    let rows: Vec<_> = screen.lines().map(columns).filter(|row| !row.is_empty()).collect();
    let left = rows[1][0];
    assert_eq!(rows, [[left + 1, left + 3], [left, left + 4], [left + 1, left + 3]], "{screen}");
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs tmux")]
fn a_search_shows_a_live_table_until_it_is_ended() {
    let terminal = Terminal::open("search --root live_ --engine cpu --threads 1");
    assert!(terminal.shows("Ctrl-C ends it").contains("%  beehive"));
    terminal.0.tool("kill", &terminal.0.text("pid")).status().unwrap();
    assert!(terminal.shows("status 130").contains("lifewarp view --soup-id live_"));
}

#[test]
fn an_output_that_was_saved_inverted_is_not_inverted_again_when_it_is_reopened() {
    let (folder, flags) = (Folder::new(), "--rule B0/S8 --size 8 --b0 literal");
    folder.report(&format!("block {flags} -n 1 -o saved.rle"));
    let expected = folder.run("term saved.rle -n 1").ok().out;
    assert_eq!(folder.run(&format!("term {flags} -n 1 -o saved.rle")).ok().out, expected);
}

#[test]
fn term_prints_every_kth_generation() {
    let printed = Folder::new().run("term blinker -n 7 --every 3").ok().out;
    let headings: Vec<&str> =
        printed.lines().filter(|line| line.starts_with("generation")).collect();
    assert_eq!(headings, ["generation = 0:", "generation = 3:", "generation = 6:"]);
}
