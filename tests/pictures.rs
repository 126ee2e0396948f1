//! Pictures and animations.

use std::collections::BTreeSet;
use std::io::Cursor;

use crate::support::{Folder, Ran};

pub const DEAD: [u8; 3] = [16, 20, 28];
pub const LIVE: [u8; 3] = [126, 240, 200];

pub struct Image {
    pub width: usize,
    pub pixels: Vec<[u8; 3]>,
}

impl Image {
    pub fn of_png(bytes: Vec<u8>) -> Self {
        let mut decoder = png::Decoder::new(Cursor::new(bytes));
        decoder.set_transformations(png::Transformations::EXPAND);
        let mut reader = decoder.read_info().unwrap();
        let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
        let width = reader.next_frame(&mut bytes).unwrap().width as usize;
        Self { width, pixels: bytes.as_chunks().0.to_vec() }
    }

    pub fn size(&self) -> (usize, usize) {
        (self.width, self.pixels.len() / self.width)
    }

    pub fn count(&self, colour: [u8; 3]) -> usize {
        self.pixels.iter().filter(|&&pixel| pixel == colour).count()
    }
}

#[test]
fn a_picture_shows_the_region_at_the_scale_even_with_no_adapter() {
    let folder = Folder::new();
    let mut command = folder.command("run glider -n 0 -o glider.png --scale 1 --region 0,-1,4,4");
    Ran::from(command.env("WGPU_BACKEND", "noop").output().unwrap()).ok();
    let expected: Vec<_> = "....,.*..,..*.,***."
        .replace(',', "")
        .chars()
        .map(|cell| if cell == '*' { LIVE } else { DEAD })
        .collect();
    assert_eq!(Image::of_png(folder.bytes("glider.png")).pixels, expected);
}

#[test]
fn a_huge_grid_gives_a_picture_of_a_sensible_size_in_which_a_glider_shows() {
    let folder = Folder::new();
    folder.report("glider --size 65536x32768 -n 4 -o far.png");
    let image = Image::of_png(folder.bytes("far.png"));
    assert_eq!(image.size(), (2048, 1024));
    assert!(
        image.pixels.iter().any(|pixel| pixel[1] > DEAD[1] + 50)
            && image.count(DEAD) >= 2048 * 1024 - 4
    );
}

fn brightness(pixel: [u8; 3]) -> u32 {
    pixel.iter().map(|&channel| u32::from(channel)).sum()
}

#[test]
fn what_changes_or_is_young_is_brighter_than_ash_at_any_scale() {
    let folder = Folder::new();
    // A block and a blinker on the left, and an R-pentomino on the right.
    folder.write(
        "scene.rle",
        "x = 128, y = 64, rule = B3/S23:P128,64\n20$9b2o$9b2o9$15b3o2$97b2o$96b2o$97bo!",
    );
    let halves = |flags: &str| {
        folder.report(&format!("scene.rle -n 40 -o p.png {flags}"));
        let Image { width, pixels } = Image::of_png(folder.bytes("p.png"));
        let brightest = |half: usize| {
            let own = pixels.chunks(width / 2).skip(half).step_by(2).flatten();
            own.copied().map(brightness).max().unwrap()
        };
        [brightest(0), brightest(1)]
    };
    assert_eq!(halves("--scale 1"), [brightness(LIVE); 2]);
    for flags in [
        "--scale 1 --colour-by activity",
        "--scale 1/4",
        "--scale 1/4 --colour-by age --theme ember",
    ] {
        let [ash, front] = halves(flags);
        assert!(ash > brightness(DEAD) && front > ash + 100, "{flags}: {ash} {front}");
    }
}

#[test]
fn a_picture_has_the_trails_and_the_glow_of_the_last_frame_of_its_run() {
    let folder = Folder::new();
    let job = "glider --size 24 -n 30 --scale 3 --colour-by age --trails --glow";
    folder.report(&format!("{job} -o last.png -o f-%02d.png"));
    assert_eq!(folder.bytes("f-30.png"), folder.bytes("last.png"));
    let lit = |flag: &str| {
        folder.report(&job.replace(flag, "-o other.png"));
        72 * 72 - Image::of_png(folder.bytes("other.png")).count(DEAD)
    };
    let both = 72 * 72 - Image::of_png(folder.bytes("last.png")).count(DEAD);
    assert!(5 * 9 < lit("--glow") && lit("--glow") < both && lit("--trails") < both);
}

#[test]
fn dying_states_have_their_own_colours() {
    let folder = Folder::new();
    folder
        .run_with_input(
            "run - -n 0 -o states.png --scale 1",
            "x = 4, y = 1, rule = 345/2/4:P4,1\n.ABC!",
        )
        .ok();
    let image = Image::of_png(folder.bytes("states.png"));
    assert!(
        image.pixels[..2] == [DEAD, LIVE]
            && image.pixels.iter().all(|&colour| image.count(colour) == 1)
    );
}

#[test]
fn a_gif_has_a_frame_every_k_generations_and_room_for_all_of_them() {
    let folder = Folder::new();
    folder.report("glider -n 40 --every 4 --scale 1 -o glider.gif");
    let mut decoder =
        gif::DecodeOptions::new().read_info(Cursor::new(folder.bytes("glider.gif"))).unwrap();
    let mut first_cells = Vec::new();
    while let Some(frame) = decoder.read_next_frame().unwrap() {
        assert_eq!(frame.buffer.iter().filter(|&&pixel| pixel != 0).count(), 5);
        let first = frame.buffer.iter().position(|&pixel| pixel != 0).unwrap();
        first_cells.push((first % usize::from(frame.width), first / usize::from(frame.width)));
    }
    assert_eq!(first_cells, (0..11).map(|step| (3 + step, 2 + step)).collect::<Vec<_>>());
}

#[test]
fn a_gif_of_one_period_shows_each_phase_once() {
    let folder = Folder::new();
    for (job, frames) in [
        ("pulsar --until periodic", 3),
        ("pulsar -n 3", 3),
        ("pulsar -n 4", 5),
        ("glider -n 4", 5),
        ("block -n 0", 1),
    ] {
        folder.report(&format!("{job} -o film.gif"));
        let bytes = folder.bytes("film.gif");
        assert_eq!(gif::Decoder::new(&bytes[..]).unwrap().into_iter().count(), frames, "{job}");
    }
}

#[test]
fn colours_lines_and_a_label_can_be_set() {
    let folder = Folder::new();
    let draw = |flags: &str| {
        folder.report(&format!(
            "block --size 40x4 -o b.png --scale 4 --live-colour gold --dead-color #001020 {flags}"
        ));
        Image::of_png(folder.bytes("b.png"))
    };
    let (gold, red) = ([255, 215, 0], [255, 0, 0]);
    let plain = draw("-n 0");
    assert_eq!([plain.count(gold), plain.count([0, 16, 32])], [64, 160 * 16 - 64]);
    assert_eq!(draw("-n 0 --line-colour red").count(red), 160 * 7);
    let [early, late] = ["-n 1 --label", "-n 8 --label"].map(draw);
    assert!(early.pixels.starts_with(&plain.pixels) && early.pixels != late.pixels);
    // The letters have smooth edges, in shades between the two colours.
    let shades: BTreeSet<_> = early.pixels[plain.pixels.len()..].iter().collect();
    assert!(shades.len() > 8 && shades.contains(&gold), "{shades:?}");
    assert!(shades.iter().all(|&&[red, green, _]| green.abs_diff(red - red / 5 + 16) < 8));
}

#[test]
fn a_gif_keeps_its_frame_rate() {
    let folder = Folder::new();
    folder.report("r-pentomino -n 29 -o r.gif --fps 30 --label");
    let frames = gif::Decoder::new(Cursor::new(folder.bytes("r.gif"))).unwrap().into_iter();
    assert_eq!(frames.map(|frame| frame.unwrap().delay).sum::<u16>(), 100);
    folder.run("run block -n 1 -o r.gif --fps 60").fails(2, &["50"]);
    folder.run("run block -n 1 -o r.png --fps 10").fails(2, &["--fps"]);
}

#[test]
fn numbered_frames_are_the_pictures_of_their_generations_and_resume_from_a_checkpoint() {
    let (folder, job) = (Folder::new(), "glider --size 12 --scale 3");
    for last in [7, 15] {
        folder.report(&format!("{job} -n {last} --every 5 -o f-%04d.png --checkpoint job.lwc"));
    }
    for frame in 0..4 {
        folder.report(&format!("{job} -n {} -o one.png", 5 * frame));
        assert_eq!(folder.bytes(&format!("f-000{frame}.png")), folder.bytes("one.png"));
    }
    assert!(!folder.path("f-0004.png").exists());
}

#[test]
fn frames_left_from_a_longer_run_are_kept_and_the_first_is_named() {
    let folder = Folder::new();
    let said = |last: u64| {
        folder.run(&format!("run glider --size 8 --engine cpu -n {last} -o f-%04d.png")).ok().err
    };
    assert_eq!([said(3), said(3)], ["", ""]);
    let warning = said(1);
    assert!(warning.starts_with("warning: f-0002.png and any frames after it"), "{warning}");
    assert!(folder.path("f-0002.png").exists() && folder.path("f-0003.png").exists());
}

#[test]
fn an_svg_has_the_cells_as_shapes() {
    let folder = Folder::new();
    folder.report("glider -n 0 -o g.svg --region 0,0,3,3");
    assert!(
        folder
            .text("g.svg")
            .contains(r##"<path fill="#7ef0c8" d="M1 0h1v1h-1zM2 1h1v1h-1zM0 2h3v1h-3z"/>"##)
    );
}

/// This uses a stand-in for `ffmpeg`. `videos.rs` uses the real one.
#[test]
#[cfg_attr(not(unix), ignore = "needs a shell")]
fn a_video_is_the_frames_given_to_ffmpeg_which_must_be_there_before_the_run() {
    let folder = Folder::new();
    let run =
        |job: &str| Ran::from(folder.command(job).env("PATH", folder.path("")).output().unwrap());
    run("run glider -n 1e15 -o v.mp4").fails(2, &["ffmpeg", "PATH"]);
    let install = |script: &str| {
        folder.run_script(&format!("printf '#!/bin/sh\\n{script}' >ffmpeg; chmod +x ffmpeg")).ok()
    };
    install("echo Unknown encoder >&2; exit 1");
    run("run glider -n 1e15 -o v.webm").fails(2, &["Unknown encoder"]);
    install("for last; do :; done; /bin/cat >$last");
    run("run blinker --size 5 --scale 1 -n 2 -o v.mp4 -o last.png").ok();
    let (video, last) = (folder.bytes("v.mp4"), Image::of_png(folder.bytes("last.png")));
    assert!(video.len() == 3 * 75 && video.ends_with(last.pixels.as_flattened()));
}

#[test]
fn a_job_that_is_done_already_keeps_its_gif() {
    for limit in ["-n 20", "--until periodic"] {
        let (folder, job) =
            (Folder::new(), format!("glider --size 9 {limit} --checkpoint g.lwc -o g.gif"));
        folder.report(&job);
        let whole = folder.bytes("g.gif");
        folder.report(&job);
        assert!(folder.bytes("g.gif") == whole, "{limit}");
    }
}

#[test]
fn a_style_that_will_not_show_gets_a_warning() {
    for (job, words) in [
        ("wireworld-diode -o a.png --theme light", "own colours"),
        ("wireworld-diode -o a.gif --trails", "no ages"),
        ("glider -o a.svg --glow", "no glow"),
        ("glider -o a.png --scale 1 --lines on", "no grid lines"),
    ] {
        let ran = Folder::new().run(&format!("run -n 1 {job}")).ok();
        assert!(ran.err.contains(words), "{job}: {}", ran.err);
    }
    assert_eq!(
        Folder::new().run("run -n 1 glider -o a.png --glow --theme light --lines on").err,
        ""
    );
}

#[test]
fn a_label_takes_the_state_that_stands_out_most() {
    let folder = Folder::new();
    let table = "@TABLE\nn_states:3\nneighborhood:vonNeumann\nsymmetries:none\n1,1,1,1,1,2";
    folder.write("Dim.rule", format!("@RULE Dim\n{table}\n@COLORS\n1 0 0 90\n2 250 250 0\n"));
    folder.report("block --rule Dim.rule -n 0 -o a.png --label");
    assert!(Image::of_png(folder.bytes("a.png")).count([250, 250, 0]) > 0);
}

/// Wires of WireWorld's orange on the left, and of electron heads on the right.
pub fn wires() -> String {
    format!("x = 128, y = 64, rule = WireWorld:P128,64\n{}!", "64C64A2$".repeat(32))
}

pub const WIRE: [u8; 3] = [214, 122, 44];
pub const HEAD: [u8; 3] = [110, 200, 255];

#[test]
fn a_rules_own_colours_show_from_afar_on_every_engine_and_in_every_kind_of_picture() {
    let folder = Folder::new();
    folder.write("wires.rle", wires());
    for engine in ["reference", "cpu", "gpu", "hashlife"] {
        for (scale, pixels) in [("1/2", 1024), ("1/64", 1)] {
            let outputs = "-o a.png -o a.svg -o f-%d.png";
            folder.report(&format!("wires.rle -n 0 --engine {engine} --scale {scale} {outputs}"));
            for name in ["a.png", "f-0.png"] {
                let image = Image::of_png(folder.bytes(name));
                assert_eq!([image.count(WIRE), image.count(HEAD)], [pixels; 2], "{engine} {scale}");
            }
            assert!(folder.text("a.svg").contains("#d67a2c"));
        }
    }
    folder.report("wires.rle -n 0 --scale 1/2 -o a.png --colour-by activity");
    assert_eq!(Image::of_png(folder.bytes("a.png")).count(WIRE), 0);
}

#[test]
fn a_gif_lets_escaped_gliders_fly_out_and_pictures_of_cells_keep_them() {
    let folder = Folder::new();
    let frames = |flags: &str| -> Vec<gif::Frame> {
        folder.report(&format!("r-pentomino -n 1200 --every 20 --scale 1 -o r.gif {flags}"));
        let decoder = gif::Decoder::new(Cursor::new(folder.bytes("r.gif"))).unwrap();
        decoder.into_iter().map(Result::unwrap).collect()
    };
    let cells = |frame: &gif::Frame| frame.buffer.iter().filter(|&&pixel| pixel != 0).count();
    // Six gliders have escaped, and 86 cells of ash are left.
    let main = frames("");
    assert!(main[0].width < 170 && cells(&main[60]) == 86, "{}", main[0].width);
    for flags in ["--fit all", "-o f-%d.png"] {
        let all = frames(flags);
        assert!(all[0].width > 500 && cells(&all[60]) == 116, "{flags}");
    }
    // A glider that has escaped is still drawn for as long as it is within the picture.
    let all = frames("--fit all");
    let corner = |frame: &gif::Frame| {
        let first = frame.buffer.iter().position(|&pixel| pixel != 0).unwrap();
        [first % usize::from(frame.width), first / usize::from(frame.width)]
    };
    let [left, top] = [0, 1].map(|axis| corner(&all[0])[axis] - corner(&main[0])[axis]);
    for (main, all) in main.iter().zip(&all) {
        let rows = all.buffer.chunks(all.width.into()).skip(top).take(main.height.into());
        assert!(rows.flat_map(|row| &row[left..][..main.width.into()]).eq(main.buffer.iter()));
    }
}

#[test]
fn a_picture_loses_escaped_gliders_only_on_request_or_with_a_warning_when_it_would_be_shrunk() {
    let folder = Folder::new();
    for (flags, population, has_warning) in [
        ("-n 4000", 116, false),
        ("-n 5000 --scale 1", 116, false),
        ("-n 4000 --fit main", 86, false),
        ("-n 1e6", 86, true),
    ] {
        let ran = folder.run(&format!("run r-pentomino -o r.png {flags}")).ok();
        assert_eq!(ran.err.contains("r.png leaves out spaceships"), has_warning, "{flags}");
        assert_eq!(folder.report("r.png -n 0")["population"], population, "{flags}");
    }
    assert_eq!(folder.run("run r-pentomino -n 1e6 -o r.png --fit all").ok().err, "");
    assert!(Image::of_png(folder.bytes("r.png")).width > 1000);
    folder.run("run block -n 0 -o r.png --fit some").fails(2, &["main or all"]);
}
