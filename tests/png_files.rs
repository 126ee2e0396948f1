//! PNG pictures as patterns.

use lifewarp::{Cells, Pattern};
use png::{BitDepth, ColorType};

use crate::support::Folder;

/// A glider in 5×5 pixels, with three kinds of live pixel. The background is 0.
const GLIDER: [u8; 25] =
    [0, 1, 0, 0, 0, 0, 0, 2, 0, 0, 3, 1, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0];

fn encode(
    size: [u32; 2],
    kind: ColorType,
    depth: BitDepth,
    palette: &[u8],
    data: &[u8],
) -> Vec<u8> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, size[0], size[1]);
    encoder.set_color(kind);
    encoder.set_depth(depth);
    if !palette.is_empty() {
        encoder.set_palette(palette);
    }
    let mut writer = encoder.write_header().unwrap();
    writer.write_image_data(data).unwrap();
    writer.finish().unwrap();
    file
}

/// The glider in `colours`: the background's bytes, and then those of one live pixel or more.
fn glider(kind: ColorType, depth: BitDepth, colours: &[&[u8]]) -> Vec<u8> {
    let pixels = GLIDER.map(|index| colours[usize::from(index).min(colours.len() - 1)]);
    encode([5, 5], kind, depth, &[], &pixels.concat())
}

fn cells(file: &[u8]) -> Cells {
    Pattern::read(file).unwrap().cells
}

fn glider_cells() -> Cells {
    "bo$2bo$3o!".parse::<Pattern>().unwrap().cells
}

#[test]
fn cells_are_distinguished_from_the_background_whatever_their_brightness() {
    use BitDepth::{Eight, Sixteen};
    use ColorType::{Grayscale, GrayscaleAlpha, Rgb, Rgba};
    let pictures: [(ColorType, BitDepth, &[&[u8]]); 14] = [
        (Rgb, Eight, &[&[255, 255, 255], &[255, 255, 0]]),
        (Rgb, Eight, &[&[0, 0, 0], &[0, 0, 90]]),
        (Rgb, Eight, &[&[0, 0, 0], &[255, 255, 255]]),
        (Rgb, Eight, &[&[200, 0, 0], &[0, 100, 0]]),
        (Rgb, Eight, &[&[255, 255, 255], &[0, 0, 0], &[255, 165, 0], &[240, 240, 240]]),
        (Rgb, Eight, &[&[0, 0, 0], &[255, 255, 255], &[200, 0, 0], &[0, 0, 120]]),
        (Grayscale, Eight, &[&[0], &[1]]),
        (Grayscale, Eight, &[&[255], &[200]]),
        (Grayscale, Sixteen, &[&[0, 0], &[0, 1]]),
        (Rgb, Sixteen, &[&[255; 6], &[255, 255, 160, 0, 0, 0]]),
        (GrayscaleAlpha, Eight, &[&[0, 0], &[0, 255]]),
        (Rgba, Eight, &[&[9, 9, 9, 0], &[255, 255, 255, 255]]),
        (Rgba, Eight, &[&[0, 0, 0, 0], &[0, 0, 0, 255], &[255, 255, 0, 255], &[0, 0, 255, 200]]),
        (Rgba, Eight, &[&[255, 255, 255, 255], &[255, 165, 0, 255]]),
    ];
    for (kind, depth, colours) in pictures {
        assert_eq!(cells(&glider(kind, depth, colours)), glider_cells(), "{colours:?}");
    }
    let one_bit = [0x40, 0x20, 0xe0, 0, 0];
    let indexed =
        encode([5, 5], ColorType::Indexed, BitDepth::One, &[0, 0, 80, 80, 0, 0], &one_bit);
    assert_eq!(cells(&indexed), glider_cells());
}

#[test]
fn the_noise_of_a_scan_is_no_cells_and_a_guess_gets_a_warning() {
    let shade = |(noise, index): (u8, u8)| if index == 0 { 255 - noise / 2 } else { noise };
    let pixels: Vec<u8> = (0..).zip(GLIDER).map(shade).collect();
    let scan = encode([5, 5], ColorType::Grayscale, BitDepth::Eight, &[], &pixels);
    let pattern = Pattern::read(&scan[..]).unwrap();
    assert_eq!(pattern.cells, glider_cells());
    assert!(pattern.warnings[0].contains("dark pixels were taken as live"));
}

#[test]
fn ink_chooses_between_two_colours_that_are_both_bright() {
    let folder = Folder::new();
    folder.write("g.png", glider(ColorType::Rgb, BitDepth::Eight, &[&[255; 3], &[255, 255, 0]]));
    assert_eq!(folder.report("g.png --ink dark -n 0")["population"], 5);
    assert_eq!(folder.report("g.png --ink bright -n 0")["population"], 20);
}

#[test]
fn our_own_pictures_open_as_the_cells_that_they_show() {
    let folder = Folder::new();
    let round_trip = |job: &str, rule: &str, style: &str| {
        let drawn = folder.report(&format!("{job} --size 23x17 {rule} -o a.png {style}"));
        let opened = folder.run(&format!("run a.png --topology torus {rule} -n 0 --json"));
        assert_eq!(opened.err, "", "{style}");
        assert_eq!(opened.json()["digest"], drawn["digest"], "{job} {style}");
    };
    for style in [
        "",
        "--scale 1 --live-colour red --dead-colour black",
        "--scale 2 --lines on --line-colour white --live-colour navy",
        "--theme light --label --scale 1",
        "--theme ember --trails",
        "--theme ice --colour-by age --trails",
        "--theme neon --glow",
        "--theme dusk --colour-by activity",
    ] {
        round_trip("--soup 0.4 -n 9", "", style);
        round_trip("--soup 0.8 -n 0", "", style);
    }
    round_trip("--soup 0.4 -n 5", "--rule 345/2/4", "");
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs ulimit")]
fn an_array_of_any_shape_opens_or_is_refused_within_the_memory() {
    const SIDE: usize = 1 << 21;
    let folder = Folder::new();
    let striped: Vec<u8> = (0..SIDE).map(|index| (index % 2) as u8 * 255).collect();
    let picture = |size| encode(size, ColorType::Grayscale, BitDepth::Eight, &[], &striped);
    folder.write("tall.png", picture([1, SIDE as u32]));
    folder.write("wide.png", picture([SIDE as u32, 1]));
    folder.write("tall.pbm", [format!("P4\n1 {SIDE}\n").as_bytes(), &striped].concat());
    for file in ["tall.png", "tall.pbm"] {
        let script = format!("ulimit -d 60000; exec $0 convert {file} out.rle");
        folder.run_script(&script).fails(2, &[file, "live cells need"]);
    }
    folder.run_script("ulimit -d 60000; exec $0 convert wide.png out.rle").ok();
    assert_eq!(Pattern::open(folder.path("out.rle")).unwrap().cells.population(), SIDE as u64 / 2);
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs ulimit")]
fn a_picture_that_would_not_fit_in_the_memory_is_refused() {
    for picture in [
        "--size 16384 --scale 1 -o a.png",
        "--size 60 --scale 256 -o a.gif",
        "--size 3000 --scale 1 --trails -o a.png",
    ] {
        let script = format!("ulimit -d 160000; exec $0 run glider --engine cpu -n 1 {picture}");
        let ran = Folder::new().run_script(&script);
        assert!(matches!(ran.status, Some(1 | 2)), "{picture}: {}", ran.err);
        assert!(ran.err.contains("more than is free"), "{picture}: {}", ran.err);
    }
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs ulimit")]
fn one_very_long_row_runs_in_little_memory() {
    let folder = Folder::new();
    folder.write("row.pbm", [&b"P4\n16777216 1\n"[..], &vec![0xe0; 1 << 21]].concat());
    let script = "ulimit -d 200000; exec $0 run row.pbm -n 1 --engine hashlife --json";
    assert_eq!(folder.run_script(script).json()["population"], 3 << 21);
}
