//! Every command in the README, the manual and `--help` is run here, and so is every example. Each
//! must succeed without a warning and leave the files that it names, and some must print known results.
//!
//! A block that cannot run here says why in a comment that starts with "Needs", or is one of those
//! that CI itself runs.

use lifewarp::{EngineKind, Pattern, Point, Start};

use crate::support::desktop::Desktop;
use crate::support::{Folder, Ran, after, in_project, program, size};

/// Stands in for the program. A window is given a few seconds, and then asked to close.
const LIFEWARP: &str = r#"#!/bin/sh
case "${1:-view}" in
view) "$PROGRAM" "$@" &
    while kill -0 $! && ! xdotool search --name gen.*lifewarp; do sleep 0.1; done
    kill $!; wait $!; test $? = 130 ;;
*) exec "$PROGRAM" "$@" ;;
esac"#;

/// Stands in for `cargo run`, with what `cargo test` has already built.
const CARGO: &str = r#"#!/bin/sh
case "$1 $2" in
"run --example") exec "$(dirname "$PROGRAM")/examples/$3" ;;
"run --release") shift 3; exec lifewarp "$@" ;;
*) exit 1 ;;
esac"#;

/// Runs each script, and checks that each of `known` is there and prints its text. A known command
/// that ends in a line break matches only at the end of a line.
fn run_all(mut scripts: Vec<String>, known: &[(&str, &str)]) {
    scripts.iter_mut().for_each(|script| script.push('\n'));
    let desktop = Desktop::new();
    for (name, script) in [("lifewarp", LIFEWARP), ("cargo", CARGO)] {
        desktop.folder.write_script(name, script);
    }
    let path = format!("{}:{}", desktop.folder.path("").display(), std::env::var("PATH").unwrap());
    for (command, _) in known {
        assert!(scripts.iter().any(|script| script.contains(command)), "{command} is not shown");
    }
    for script in &scripts {
        let mut shell = desktop.attach(desktop.folder.tool("bash", "-e -o pipefail -c"));
        let ran = Ran::from(
            shell.arg(script).env("PATH", &path).env("PROGRAM", program()).output().unwrap(),
        );
        assert!(ran.status == Some(0) && !ran.err.contains("warning:"), "{script}\n{}", ran.err);
        for name in files_named(script) {
            assert!(!desktop.folder.bytes(name).is_empty(), "{script} leaves {name} empty");
        }
        for (_, text) in known.iter().filter(|(command, _)| script.contains(command)) {
            assert!(ran.out.contains(text), "{script} does not print {text}, but\n{}", ran.out);
        }
    }
}

fn files_named(script: &str) -> Vec<&str> {
    let words: Vec<&str> = script.split_whitespace().collect();
    let follows_a_flag =
        |pair: &&[&str]| ["-o", "--stats", "--plot", "--checkpoint", ">"].contains(&pair[0]);
    words
        .windows(2)
        .filter(follows_a_flag)
        .map(|pair| pair[1])
        .filter(|name| !name.contains('$'))
        .collect()
}

fn pages() -> Vec<String> {
    let manual = std::fs::read_dir(in_project("docs")).unwrap().map(|entry| entry.unwrap().path());
    let pages = manual
        .filter(|path| path.extension().is_some_and(|end| end == "md"))
        .chain([in_project("README.md")]);
    pages.map(|path| std::fs::read_to_string(path).unwrap()).collect()
}

fn blocks(language: &str) -> Vec<String> {
    let of_page = |page: &String| {
        page.split("```")
            .skip(1)
            .step_by(2)
            .filter_map(|block| Some(block.strip_prefix(language)?.strip_prefix('\n')?.to_owned()))
            .collect::<Vec<_>>()
    };
    pages().iter().flat_map(of_page).collect()
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs X11")]
fn the_commands_in_the_manual_work() {
    let is_for_ci = |line: &str| line.starts_with("scripts/") || line.starts_with("cargo install");
    let can_run = |block: &String| {
        !block.contains("# Needs") && (cfg!(feature = "mpi") || !block.contains("mpirun"))
    };
    let scripts = blocks("sh")
        .into_iter()
        .filter(can_run)
        .map(|block| block.lines().filter(|line| !is_for_ci(line)).collect::<Vec<_>>().join("\n"));
    let scripts: Vec<String> = scripts.collect();
    assert!(scripts.len() >= 15);
    // These are release 1's results.
    run_all(
        scripts,
        &[
            ("--soup 0.5 --size 16384 -n 1000", "bf16e90f85da3f46d61767714f0411dc"),
            ("--soup 0.5 --size 4096 -n 1000", "5345ab58e7796d953552e140f8f2f8c6"),
            ("-n 2000 --checkpoint soup.lwc", "61e505707bf1735596e11ae3017c4349"),
            ("acorn --until settled", "5,206"),
            ("--example until_it_ends", "since generation 830"),
            ("--example soup", "201 of 756"),
        ],
    );
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs X11")]
fn each_help_has_examples_and_they_work() {
    let mut examples = Vec::new();
    for command in [
        "",
        "view",
        "run",
        "sweep",
        "identify",
        "search",
        "merge",
        "term",
        "console",
        "convert",
        "bench",
        "adapters",
        "patterns",
        "completions",
        "man",
    ] {
        let help = Folder::new().run(&format!("{command} --help")).ok().out;
        let listed = help
            .split_once("Examples:")
            .expect(command)
            .1
            .lines()
            .filter(|line| line.starts_with("  lifewarp"));
        examples.extend(listed.map(|line| line.trim().split("  ").next().unwrap().to_owned()));
    }
    assert!(examples.len() >= 20);
    run_all(
        examples,
        &[
            ("--soup 0.5 --size 4096 -n 1000", "5345ab58e7796d953552e140f8f2f8c6"),
            ("--verify", "match the reference"),
            ("acorn --until settled", "5,206"),
            ("lifewarp patterns\n", "gosper-gun"),
            ("--category oscillator", "p30-beehive-hassler"),
        ],
    );
}

#[test]
fn the_manual_shows_each_example_as_it_is() {
    let (shown, commands) = (blocks("rust"), blocks("sh").concat());
    for entry in std::fs::read_dir(in_project("examples")).unwrap() {
        let path = entry.unwrap().path();
        let (source, name) =
            (std::fs::read_to_string(&path).unwrap(), path.file_stem().unwrap().to_string_lossy());
        // The README only points to this one, which has a test of its own.
        if name == "ping_pong" {
            continue;
        }
        let body: String = source
            .split_once("Result<()> {\n")
            .unwrap()
            .1
            .lines()
            .map(|line| format!("{}\n", line.strip_prefix("    ").unwrap_or(line)))
            .collect();
        assert!(shown.contains(&body.replace("Ok(())\n}\n", "")), "{name} differs from the manual");
        assert!(commands.contains(&format!("cargo run --example {name}\n")), "{name} is not run");
    }
}

#[test]
fn the_ping_pong_example_draws_the_cells_that_lifewarp_computes() {
    let folder = Folder::new();
    let example = program().with_file_name("examples").join("ping_pong");
    let ran = Ran::from(folder.tool(example, "").output().unwrap()).ok();

    // The example's soup, on its 192×108 torus.
    let (mut random, grid) = (fastrand::Rng::with_seed(1), size(192, 108));
    let soup: Vec<u8> = (0..192 * 108).map(|_| random.u32(0..2) as u8).collect();
    let start = Start::pattern(Pattern::from_slice(&soup, 192).unwrap());
    let mut life = after(&start.size(grid).at(Point::new(0, 0)), EngineKind::Reference, 101);
    let population = life.population().unwrap();
    assert!(ran.out.contains(&format!("has {population} live cells")), "{}", ran.out);

    let png = std::io::Cursor::new(folder.bytes("ping_pong.png"));
    let mut reader = png::Decoder::new(png).read_info().unwrap();
    let mut rgba = vec![0; reader.output_buffer_size().unwrap()];
    assert_eq!(reader.next_frame(&mut rgba).unwrap().width, 4 * 192);
    // A cell is 4×4 pixels, and a live one is fully red.
    let rows = rgba.chunks(4 * 4 * 192).step_by(4);
    let drawn = rows.flat_map(|row| row.iter().step_by(4 * 4).map(|&red| u8::from(red == 255)));
    assert!(drawn.eq(life.to_vec(grid.rect()).unwrap()));
}
