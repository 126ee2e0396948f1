//! The real window under Xvfb, checked by its title, its pixels and the cells that it saves.

use lifewarp::{Simulation, Start};

use crate::pictures::{DEAD, Image, LIVE};
use crate::support::desktop::{Desktop, Window};
use crate::support::{Folder, Ran, wait_until};

const WARNING: [u8; 3] = [255, 143, 0];

/// Where a whole finite grid lies in the window, found from its pixels alone.
struct GridOnScreen {
    corner: (usize, usize),
    cell: usize,
}

impl GridOnScreen {
    fn find(window: &Window<'_>, columns: usize) -> Self {
        let image = window.settles("the grid", |image| image.count(DEAD) > 1000);
        let dead = || {
            image
                .pixels
                .iter()
                .enumerate()
                .filter(|(_, pixel)| **pixel == DEAD)
                .map(|(at, _)| (at % image.width, at / image.width))
        };
        let (left, right) =
            (dead().map(|at| at.0).min().unwrap(), dead().map(|at| at.0).max().unwrap());
        // The first row and column of each cell are its grid lines.
        Self {
            corner: (left - 1, dead().next().unwrap().1 - 1),
            cell: (right + 2 - left) / columns,
        }
    }

    fn corner_of(&self, x: usize, y: usize) -> (usize, usize) {
        (self.corner.0 + x * self.cell, self.corner.1 + y * self.cell)
    }

    fn middle_of(&self, x: usize, y: usize) -> (usize, usize) {
        let (left, top) = self.corner_of(x, y);
        (left + self.cell / 2, top + self.cell / 2)
    }
}

fn saved(desktop: &Desktop, name: &str) -> Vec<(i64, i64)> {
    let cells =
        Simulation::new(&Start::open(desktop.folder.path(name)).unwrap()).unwrap().cells().unwrap();
    cells.iter().map(|(cell, _)| (cell.x, cell.y)).collect()
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs X11")]
fn keys_step_run_and_go_back() {
    let desktop = Desktop::new();
    let window = desktop.open("view glider --size 30 -n 300 --speed 500 -o last.rle");
    window.says("gen 0 - pop 5 - lifewarp");
    for (keys, title) in [
        ("space space space space", "gen 4 "),
        ("Tab", "gen 104 "),
        ("BackSpace", "gen 103 "),
        ("ctrl+r", "gen 0 "),
        ("Return", "gen 300 "),
    ] {
        window.press(keys);
        window.says(title);
    }
    window.press("ctrl+g 7 7 Return space");
    window.says("gen 78 ");
    window.quit();
    assert_eq!(
        desktop.folder.report("last.rle -n 0")["digest"],
        desktop.folder.report("glider --size 30 -n 78")["digest"]
    );
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs X11")]
fn every_engine_draws_the_very_cells() {
    let (desktop, job) = (Desktop::new(), "--soup 0.3 --size 37x21");
    desktop.folder.report(&format!("{job} -n 1 --scale 1 -o cells.png"));
    let expected = Image::of_png(desktop.folder.bytes("cells.png"));
    for engine in ["gpu", "gpu-cell", "cpu"] {
        let window = desktop.open(&format!("view {job} --engine {engine}"));
        window.press("space");
        window.says("gen 1 ");
        let (grid, image) = (GridOnScreen::find(&window, 37), window.screenshot());
        let middles =
            (0..21).flat_map(|y| (0..37).map(move |x| (x, y))).map(|(x, y)| grid.middle_of(x, y));
        let wrong = middles
            .zip(&expected.pixels)
            .map(|((x, y), colour)| (x, y, image.pixels[y * image.width + x], *colour))
            .find(|pixel| pixel.2 != pixel.3);
        assert_eq!(wrong, None, "{engine}");
        window.quit();
    }
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs X11")]
fn zoomed_out_the_gpu_counts_what_the_cpu_counts() {
    let desktop = Desktop::new();
    let [gpu, cpu] = ["gpu", "cpu"].map(|engine| {
        let window = desktop.open(&format!("view --soup 0.1 --size 3001x2050 --engine {engine}"));
        window.settles("the soup", |image| image.count(image.pixels[0]) < 600_000);
        window.press("F12");
        window.act(&format!("type {engine}"));
        window.press("Return");
        wait_until("the screenshot", || desktop.folder.path(&format!("{engine}.png")).exists());
        window.quit();
        Image::of_png(desktop.folder.bytes(&format!("{engine}.png")))
    });
    let differing =
        gpu.pixels.iter().zip(&cpu.pixels).filter(|(a, b)| a[1].abs_diff(b[1]) > 2).count();
    assert!(gpu.size() == cpu.size() && differing == 0, "{differing} pixels differ");
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs X11")]
fn a_lone_glider_shows_in_a_billion_cells() {
    let desktop = Desktop::new();
    let window = desktop.open("view glider --size 32768 --at 9000,9000");
    window.settles("the glider", |image| image.count(LIVE) > 1000);
    window.press("w");
    let far = window.settles("the whole grid", |image| {
        image.count(DEAD) < 400_000 && image.count(DEAD) > 200_000
    });
    let inside = (100..500).flat_map(|y| (450..850).map(move |x| (x, y)));
    assert!((1..10).contains(
        &inside.filter(|(x, y)| far.pixels[y * far.width + x][1] > DEAD[1] + 15).count()
    ));
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs X11")]
fn a_click_lands_on_its_cell_after_a_resize_at_any_scale_factor() {
    let desktop = Desktop::new();
    for factor in ["1", "1.5", "2"] {
        let file = format!("drawn-{factor}.rle");
        let window = desktop.open_at_scale(&format!("view --size 20x10 -o {file}"), factor);
        window.act("windowsize ID 1301 803 windowmove ID 20 40");
        window.settles("the new size", |image| image.size() == (1301, 803));
        window.press("w");
        let grid = GridOnScreen::find(&window, 20);
        // The first pixel of one cell, and the last of another.
        let (first, (x, y)) = (grid.corner_of(3, 2), grid.corner_of(19, 9));
        window.act(&format!("{} click 1 {} click 1", window.to(first), window.to((x - 1, y - 1))));
        window.says("pop 2 ");
        window.quit();
        assert_eq!(saved(&desktop, &file), [(3, 2), (18, 8)], "at a scale factor of {factor}");
    }
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs X11")]
fn a_fast_drag_has_no_gaps_keeps_its_state_and_is_undone_whole() {
    let desktop = Desktop::new();
    let window = desktop.open("view --offsets 90 --size 40x20 -o drawn.rle");
    let grid = GridOnScreen::find(&window, 40);
    let drag = |from: usize, to: usize| {
        window.act(&format!(
            "{} mousedown 1 {} mouseup 1",
            window.to(grid.middle_of(from, 2)),
            window.to(grid.middle_of(to, 2))
        ))
    };
    drag(1, 38);
    window.says("pop 38 ");
    drag(20, 39);
    window.says("pop 19 ");
    for (keys, title) in [("ctrl+z", "pop 38 "), ("ctrl+z", "pop 1 "), ("ctrl+y ctrl+y", "pop 19 ")]
    {
        window.press(keys);
        window.says(title);
    }
    window.quit();
    assert_eq!(saved(&desktop, "drawn.rle"), (1..20).map(|x| (x, 2)).collect::<Vec<_>>());
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs X11")]
fn a_minimised_or_tiny_window_keeps_running_and_comes_back() {
    let desktop = Desktop::new();
    let window = desktop.open("view glider --size 30 --play");
    for (away, back) in [
        ("windowminimize --sync ID", "windowactivate --sync ID"),
        ("windowsize ID 1 1", "windowsize ID 900 600"),
    ] {
        // It must have taken in its new size, too, before it is asked to fit the glider.
        for change in [away, back] {
            window.act(change);
            for _ in 0..2 {
                let before = window.title();
                wait_until("more generations", || window.title() != before);
            }
        }
    }
    window.press("Return w");
    window.settles("the glider", |image| image.width == 900 && image.count(LIVE) > 500);
    window.quit();
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs X11")]
fn cells_go_through_the_system_clipboard_as_rle() {
    let desktop = Desktop::new();
    let window = desktop.open("view glider --size 20x10 --at 1,1 -o pasted.rle");
    let grid = GridOnScreen::find(&window, 20);
    window.press("ctrl+a ctrl+x");
    window.says("pop 0 ");
    assert_eq!(
        desktop.tool("xclip", "-o -selection clipboard").out,
        "x = 3, y = 3, rule = B3/S23\nbo$2bo$3o!\n"
    );
    window.press("ctrl+v x");
    window.act(&format!("{} click 1", window.to(grid.middle_of(11, 6))));
    window.says("pop 5 ");
    window.quit();
    assert_eq!(saved(&desktop, "pasted.rle"), [(11, 5), (10, 6), (10, 7), (11, 7), (12, 7)]);
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs X11")]
fn the_selection_is_identified_and_its_code_copied() {
    let desktop = Desktop::new();
    let window = desktop.open("view lwss --size 20x10");
    window.says("pop 9 ");
    window.press("ctrl+a i");
    wait_until("the code", || {
        window.press("o");
        desktop.tool("xclip", "-o -selection clipboard").out == "xq4_6frc"
    });
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs X11")]
fn dialogs_open_save_change_the_rule_and_ask_before_edits_are_lost() {
    let desktop = Desktop::new();
    desktop.folder.write("bad.rle", "x = 3, y = 1\n3?!");
    desktop.folder.write("stars.rle", "x = 2, y = 1, rule = 345/02/4\nAB!");
    let mut window = desktop.open("view glider");
    let answer = |window: &Window<'_>, keys: &str, text: &str| {
        window.press(keys);
        window.act(&format!("type {text}"));
        window.press("Return");
    };
    for (keys, text) in [("ctrl+o", "bad.rle"), ("r", "B9")] {
        answer(&window, keys, text);
        window.settles("a complaint", |image| image.count(WARNING) > 0);
        window.press("Escape");
        window.settles("the glider as it was", |image| {
            image.count(WARNING) == 0 && image.count(LIVE) > 1000
        });
    }
    // This file needs a size, and the one that is offered is taken.
    answer(&window, "ctrl+o", "stars.rle");
    window.press("Return");
    window.says("stars.rle - gen 0 - pop 2 ");
    answer(&window, "r", "34/2/5");
    window.says("*stars.rle");
    answer(&window, "ctrl+q Return", "kept");
    assert_eq!(window.process.status(), Some(0));
    assert!(desktop.folder.text("kept.rle").contains("rule = 34/2/5:T256,256\nAB!"));
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs X11")]
fn the_systems_picker_chooses_the_file_where_there_is_one() {
    let desktop = Desktop::new();
    desktop.folder.write("row.rle", "7o!");
    desktop.folder.write("picked.rle", "old");
    desktop.folder.write_script(
        "zenity",
        "#!/bin/sh\ncase $* in *--save*) echo picked.rle;; *) echo row.rle;; esac",
    );
    let window = desktop.open("view glider");
    for (keys, title) in [("ctrl+o", "row.rle - gen 0 - pop 7 "), ("ctrl+s", "picked.rle - ")] {
        window.press(keys);
        window.says(title);
    }
    window.quit();
    assert_eq!(saved(&desktop, "picked.rle").len(), 7);
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs X11")]
fn the_window_has_the_styles_of_pictures() {
    let (desktop, job) = (Desktop::new(), "--soup 0.3 --size 37x21 --theme ember");
    for (style, steps) in [("--colour-by activity", 0), ("--colour-by age --trails", 6)] {
        desktop.folder.report(&format!("{job} {style} -n {steps} --scale 1 -o cells.png"));
        let expected = Image::of_png(desktop.folder.bytes("cells.png"));
        let plain = desktop.open("view --size 37x21");
        let grid = GridOnScreen::find(&plain, 37);
        plain.quit();
        let window = desktop.open(&format!("view {job} {style}"));
        for generation in 1..=steps {
            window.press("space");
            window.says(&format!("gen {generation} "));
        }
        window.settles(style, |image| {
            let middles = (0..21)
                .flat_map(|y| (0..37).map(move |x| (x, y)))
                .map(|(x, y)| grid.middle_of(x, y));
            let shown = middles.flat_map(|(x, y)| image.pixels[y * image.width + x]);
            // The window takes its contrast from a few more blocks than the grid has.
            shown
                .zip(expected.pixels.as_flattened())
                .all(|(shown, &drawn)| shown.abs_diff(drawn) <= 12)
        });
        window.quit();
    }
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs X11")]
fn trails_outlast_zooming_out() {
    let desktop = Desktop::new();
    let window = desktop.open("view glider --size 2048 --trails --play --speed 60 -n 60");
    window.says("gen 60 ");
    window.press("w");
    let is_lit = |pixel: &&[u8; 3]| pixel[2] > DEAD[2] + 12;
    window.settles("a streak", |image| {
        let middle = (290..330).flat_map(|y| &image.pixels[y * image.width + 620..][..40]);
        // The glider itself is in at most 4 blocks of 2×2 pixels.
        image.count(DEAD) < 400_000 && (8..80).contains(&middle.filter(is_lit).count())
    });
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs X11")]
fn a_line_is_drawn_dragged_and_recovered_after_a_crash() {
    let desktop = Desktop::new();
    let mut window = desktop.open("view --size 40x20");
    let grid = GridOnScreen::find(&window, 40);
    let drag = |(x, y): (usize, usize), (to_x, to_y): (usize, usize)| {
        let [from, to] =
            [grid.middle_of(x, y), grid.middle_of(to_x, to_y)].map(|place| window.to(place));
        window.act(&format!(
            "{from} mousedown 1 {} {to} mouseup 1",
            window.to(grid.middle_of(0, 19))
        ));
    };
    window.press("slash");
    drag((5, 10), (8, 10));
    window.says("pop 4 ");
    window.press("ctrl+a s");
    drag((6, 10), (16, 12));
    window.press("shift+Down");
    wait_until("the copy", || {
        let files = std::fs::read_dir(desktop.folder.path("config/recovery"))
            .into_iter()
            .flatten()
            .flatten();
        // A temporary file is complete before it takes the copy's name, and a crash would lose it.
        let mut copies = files
            .filter(|file| file.path().extension() == Some("lwc".as_ref()))
            .filter_map(|file| Simulation::new(&Start::open(file.path()).ok()?).ok());
        copies.any(|mut copy| copy.bbox().unwrap().is_some_and(|bbox| bbox.y == 13))
    });
    window.process.kill();

    let window = desktop.open("view -o found.rle");
    window.press("ctrl+shift+r");
    window.says("*Untitled - gen 0 - pop 4 ");
    window.quit();
    assert_eq!(saved(&desktop, "found.rle"), (15..19).map(|x| (x, 13)).collect::<Vec<_>>());
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs X11")]
fn the_window_fits_the_screen_remembers_its_settings_and_records_and_presents() {
    const EMBER: [u8; 3] = [255, 198, 84];
    let desktop = Desktop::new();
    let window = desktop.open_at_scale("view glider", "2");
    let (width, height) = window.screenshot().size();
    assert!(width <= 1600 && height <= 1000);
    window.press("k");
    window.act("windowsize ID 1000 840");
    window.settles("the new size", |image| image.width == 1000 && image.count(EMBER) > 1000);
    window.quit();

    let window = desktop.open("view");
    window.press("ctrl+f");
    window.act("type blinker");
    window.press("Return");
    window.act(&format!("{} click 1", window.to((100, 240))));
    window.says("pop 3 ");
    window.settles("a blinker", |image| image.size() == (500, 420) && image.count(EMBER) > 0);
    window.press("F9 Return space");
    window.says("gen 1 ");
    window.press("F9 F5");
    window.settles("only cells", |image| {
        image.width == 1600
            && image.count(EMBER) + image.count(image.pixels[0]) == image.pixels.len()
    });
    let recording = desktop.folder.bytes("recording.gif");
    assert_eq!(
        gif::Decoder::new(&recording[..]).unwrap().into_iter().map(Result::unwrap).count(),
        2
    );
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs X11")]
fn a_stop_condition_pauses_the_window() {
    let desktop = Desktop::new();
    let window = desktop.open("view diehard --play --speed max --until still -o last.rle");
    window.says("gen 130 - pop 0 ");
    window.settles("a pause", |_| true);
    window.quit();
    assert_eq!(desktop.folder.report("last.rle -n 0")["generation"], 130);
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs X11")]
fn with_no_display_or_no_adapter_it_points_to_run_and_term() {
    let advice = ["lifewarp run", "lifewarp term"];
    Ran::from(
        Folder::new()
            .command("")
            .env_remove("DISPLAY")
            .env_remove("WAYLAND_DISPLAY")
            .output()
            .unwrap(),
    )
    .fails(2, &advice);
    let desktop = Desktop::new();
    Ran::from(
        desktop
            .attach(desktop.folder.command("view glider"))
            .env("WGPU_BACKEND", "noop")
            .output()
            .unwrap(),
    )
    .fails(2, &advice);
}

const DRAWING: &str = "view --size 64x48 -o drawing.rle";
/// A row of three and a lone cell, far from the middle. One generation later there are three cells.
const DRAWN: [(i64, i64); 4] = [(2, 3), (3, 3), (4, 3), (9, 3)];

fn draw(window: &Window<'_>, cells: &[(i64, i64)]) {
    let grid = GridOnScreen::find(window, 64);
    for &(x, y) in cells {
        window.act(&format!("{} click 1", window.to(grid.middle_of(x as usize, y as usize))));
    }
}

/// Draws [`DRAWN`] on an empty grid.
fn drawn_in<'a>(desktop: &'a Desktop, command: &str) -> Window<'a> {
    let window = desktop.open(command);
    draw(&window, &DRAWN);
    window.says("pop 4 ");
    window
}

fn step(window: &Window<'_>) {
    window.press("space");
    window.says("gen 1 ");
}

fn close_and_answer(mut window: Window<'_>, keys: &str) {
    window.press(&format!("ctrl+q {keys}"));
    assert_eq!(window.process.status(), Some(0));
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs X11")]
fn a_drawing_is_reopened_in_its_place_by_the_command_that_made_it() {
    let desktop = Desktop::new();
    for (flags, file) in [
        ("--size 64x48", "a.rle"),
        ("--rule B36/S23:T64,48 -o b.cells -o b.png", "b.mc"),
        ("--size 64x48 --topology bounded --rule B36/S23", "c.lwc"),
    ] {
        let command = format!("view {flags} -o {file}");
        drawn_in(&desktop, &command).quit();
        let first = desktop.folder.bytes(file);
        let window = desktop.open(&command);
        window.says(&format!("{file} - gen 0 - pop 4 "));
        window.quit();
        assert_eq!(desktop.folder.bytes(file), first, "{command}");

        let window = desktop.open(&command);
        draw(&window, &[(60, 40)]);
        window.says("pop 5 ");
        window.quit();
        assert_eq!(saved(&desktop, file), [&DRAWN[..], &[(60, 40)]].concat(), "{command}");
    }
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs X11")]
fn closing_asks_before_a_drawing_is_replaced_by_a_later_generation() {
    let desktop = Desktop::new();
    let window = drawn_in(&desktop, DRAWING);
    step(&window);
    close_and_answer(window, "Return");
    assert_eq!(saved(&desktop, "drawing.rle"), DRAWN);

    for (command, answer) in [(DRAWING, "Return"), ("view ./drawing.rle -o drawing.rle", "d")] {
        let window = desktop.open(command);
        step(&window);
        close_and_answer(window, answer);
        assert_eq!(saved(&desktop, "drawing.rle"), DRAWN, "{command}");
    }

    let window = drawn_in(&desktop, "view --size 64x48 -o ash.rle");
    step(&window);
    close_and_answer(window, "Down Return");
    assert_eq!(saved(&desktop, "ash.rle"), [(3, 2), (3, 3), (3, 4)]);
    assert!(!desktop.folder.path("drawing-last.rle").exists());
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs X11")]
fn a_signal_keeps_both_the_drawing_and_the_last_generation() {
    let desktop = Desktop::new();
    for last in ["drawing-last.rle", "drawing-last-2.rle"] {
        let mut window = match desktop.folder.path("drawing.rle").exists() {
            true => desktop.open(DRAWING),
            false => drawn_in(&desktop, DRAWING),
        };
        step(&window);
        window.process.signal("TERM");
        assert_eq!(window.process.status(), Some(130));
        assert_eq!(saved(&desktop, "drawing.rle"), DRAWN);
        assert_eq!(saved(&desktop, last), [(3, 2), (3, 3), (3, 4)]);
    }
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs X11")]
fn a_drawing_outlasts_the_next_pattern_in_its_window() {
    let desktop = Desktop::new();
    desktop.folder.write("other.rle", "x = 2, y = 2\n2o$2o!");
    let window = drawn_in(&desktop, DRAWING);
    window.press("ctrl+n Return");
    window.says("Untitled - gen 0 - pop 0 ");
    window.quit();
    assert_eq!(saved(&desktop, "drawing.rle"), DRAWN);

    let window = desktop.open(DRAWING);
    window.press("ctrl+o");
    window.act("type other.rle");
    window.press("Return");
    window.says("other.rle - gen 0 - pop 4 ");
    window.quit();
    assert_eq!(saved(&desktop, "drawing.rle"), DRAWN);
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs X11")]
fn a_file_that_cannot_be_reopened_is_left_alone() {
    let desktop = Desktop::new();
    let folder = &desktop.folder;
    folder.write("torn.rle", "x = 3, y = 1\n3?!");
    folder.run("view -o torn.rle").fails(2, &["torn.rle", "unchanged"]);
    folder.report("glider -n 0 -o glider.rle -o glider.png");
    folder.report("acorn -n 0 -o acorn.rle");
    folder.run("view -o glider.rle -o acorn.rle").fails(2, &["different patterns", "START"]);
    folder.run("view glider.png -o glider.png").fails(2, &["picture"]);

    let picture = folder.bytes("glider.png");
    desktop.open("view -o glider.png").quit();
    assert_eq!(folder.bytes("glider.png"), picture);

    // A drawing that has outgrown the command's grid still opens.
    let window = desktop.open("view --size 4 -o acorn.rle");
    window.says("acorn.rle - gen 0 - pop 7 ");
    window.quit();
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs X11")]
fn the_view_pans_while_the_editor_is_stuck_and_what_was_typed_meanwhile_is_not_lost() {
    let desktop = Desktop::new();
    // Opening a named pipe blocks the editor until something is written to it.
    desktop.tool("mkfifo", "slow.rle");
    let window = desktop.open("view glider");
    let leftmost_live = |image: &Image| {
        let canvas = image.pixels.chunks(image.width).skip(100).take(400);
        canvas.filter_map(|row| row.iter().position(|&pixel| pixel == LIVE)).min()
    };
    let before = window.settles("the glider", |image| image.count(LIVE) > 1000);
    window.press("ctrl+o");
    window.settles("the dialog", |image| leftmost_live(image) != leftmost_live(&before));
    window.act("type slow.rle");
    window.press("Return space space");
    window.settles("the glider again", |image| leftmost_live(image) == leftmost_live(&before));
    window.act(&format!(
        "{} mousedown 3 {} mouseup 3",
        window.to((500, 300)),
        window.to((300, 300))
    ));
    window.settles("the glider, moved", |image| {
        leftmost_live(image).map(|x| x + 200) == leftmost_live(&before)
    });
    window.says("gen 0 - pop 5 ");
    desktop.folder.write("slow.rle", "3o!");
    window.says("slow.rle - gen 2 - pop 3 ");
    window.quit();
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs X11")]
fn the_window_opens_on_a_named_object_of_a_soup() {
    let desktop = Desktop::new();
    let identity = desktop.folder.run("identify --soup-id k_test1 --json").json();
    let window = desktop.open("view --soup-id k_test1 --find blinker");
    window.says(&format!("gen {} ", identity["lifespan"]));
    wait_until("the blinker to be selected", || {
        window.press("ctrl+c");
        let copied = desktop.tool("xclip", "-o -selection clipboard").out;
        copied.ends_with("\n3o!\n") || copied.ends_with("\no$o$o!\n")
    });
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs X11")]
fn a_folder_is_browsed_and_a_search_opens_a_file_by_its_comments_or_a_built_in_pattern() {
    let desktop = Desktop::new();
    std::fs::create_dir(desktop.folder.path("mine")).unwrap();
    desktop.folder.write("mine/a.rle", "3o!");
    desktop.folder.write("mine/b.rle", "#C A zebra crossing.\n7o!");
    let window = desktop.open("view mine");
    window.settles("two thumbnails", |image| image.count(LIVE) > 400);
    for (words, title) in [("zebra", "b.rle - gen 0 - pop 7 "), ("simkin", "Simkin's glider gun")] {
        window.press("ctrl+f");
        window.act(&format!("type {words}"));
        window.press("Return");
        window.says(title);
    }
    window.quit();
}
