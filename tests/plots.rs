//! The plots of `run` and `sweep`: their titles, their axes and their two formats.

use crate::support::Folder;

/// The words of each text in an SVG, in order.
fn texts(svg: &str) -> Vec<&str> {
    let texts = svg.lines().filter(|line| line.starts_with("<text"));
    texts.map(|line| line.split(['>', '<']).nth(2).unwrap()).collect()
}

/// The points of the first curve in an SVG.
fn curve(svg: &str) -> Vec<[f64; 2]> {
    let points = svg.split_once("<polyline points=\"").unwrap().1.split_once('"').unwrap().0;
    let point = |(x, y): (&str, &str)| [x.parse().unwrap(), y.parse().unwrap()];
    points.split(' ').map(|pair| point(pair.split_once(',').unwrap())).collect()
}

fn plot(folder: &Folder, command: &str) -> String {
    folder.run(&format!("{command} --plot p.svg")).ok();
    folder.text("p.svg")
}

#[test]
fn the_title_names_the_pattern_and_the_settings() {
    let folder = Folder::new();
    folder.write("mine.rle", "x = 3, y = 1\n3o!");
    for (command, title) in [
        ("run acorn -n 9", "Acorn: B3/S23, infinite plane"),
        ("run mine.rle --size 9 --noise 0.1 -n 9", "mine.rle: B3/S23, 9×9 torus, noise 0.1"),
        ("sweep acorn --size 20,30 -n 9", "Acorn: B3/S23, torus"),
        ("sweep --soup 0.07 --size 20,30 -n 9", "7% soups: B3/S23, torus"),
        ("sweep mine.rle --size 9 --noise 0,0.1 -n 9", "mine.rle: B3/S23, 9×9 torus"),
        (
            "sweep --soup 0.1,0.2 --size 9 --synchrony 0.5 -n 9",
            "Soups: B3/S23, 9×9 torus, synchrony 0.5",
        ),
    ] {
        assert_eq!(texts(&plot(&folder, command))[0], title);
    }
}

#[test]
fn the_axes_fit_the_data() {
    // The density stays between 0.30 and 0.34.
    let job = "--soup 0.5 --size 200 --noise 0.05";
    let folder = Folder::new();
    folder.report(&format!("{job} -n 1000 -o later.lwc"));
    let svg = plot(&folder, "run later.lwc -n 500 --columns density");
    let numbers: Vec<f64> =
        texts(&svg).iter().filter_map(|text| text.replace(',', "").parse().ok()).collect();
    assert!(numbers.len() > 8, "{numbers:?}");
    assert!(
        numbers
            .iter()
            .all(|number| (0.29..0.35).contains(number) || (1000.0..=1500.0).contains(number))
    );
}

#[test]
fn a_power_law_is_straight_on_logarithmic_axes_and_keeps_its_first_points() {
    // A block has 4 cells on a grid of any size, so its density falls with the square of the side.
    let folder = Folder::new();
    let points = curve(&plot(&folder, "sweep block --size 4,10,50,200 -n 1 --log xy"));
    let slope = |pair: &[[f64; 2]]| (pair[1][1] - pair[0][1]) / (pair[1][0] - pair[0][0]);
    assert_eq!(points.len(), 4);
    assert!(points.windows(2).all(|pair| (slope(pair) / slope(&points) - 1.0).abs() < 0.01));

    // Generation 0 has no logarithm. Generations 1, 2 and 4 are evenly spaced.
    let points = curve(&plot(&folder, "run --soup 0.5 --size 16 --noise 0.01 -n 50000 --log x"));
    assert!((points[3][0] - 2.0 * points[1][0] + points[0][0]).abs() < 0.3, "{:?}", &points[..4]);
    let extinct = plot(&folder, "run --soup 0 --size 9 -n 9 --log y");
    assert!(!extinct.contains("<polyline") && !extinct.contains("NaN"));
    let noises = plot(&folder, "sweep --soup 0.5 --size 9 --noise 0,0.1,0.2 -n 9 --log x");
    assert_eq!(texts(&noises)[1], "to generation 9; 1 point at 0 not shown");
    folder.run("run acorn -n 9 --log y").fails(2, &["--plot"]);
    folder.run("run acorn -n 9 --log z --plot p.svg").fails(2, &["x, y or xy"]);
}

#[test]
fn curves_of_the_same_colour_have_different_markers() {
    let svg = plot(&Folder::new(), "sweep --soup 0.3,0.4 --size 8..16 -n 1");
    let first_colour = svg.lines().filter(|line| line.contains(r##"fill="#1868a0""##));
    let shapes: Vec<_> = first_colour.map(|line| line.split(' ').next().unwrap()).collect();
    // The first curve and the ninth have two points each, and then an entry each in the legend.
    assert_eq!(shapes, ["<circle", "<circle", "<polygon", "<polygon", "<circle", "<polygon"]);
}

#[test]
fn a_png_shows_the_curve_where_the_svg_does() {
    let folder = Folder::new();
    for command in ["run acorn -n 30", "sweep --soup 0.1..0.5:0.1 --seed 0..3 --size 20 -n 9"] {
        let points = curve(&plot(&folder, command));
        folder.run(&format!("{command} --plot p.PNG")).ok();
        let png = std::io::Cursor::new(folder.bytes("p.PNG"));
        let mut reader = png::Decoder::new(png).read_info().unwrap();
        let mut rgb = vec![0; reader.output_buffer_size().unwrap()];
        let width = reader.next_frame(&mut rgb).unwrap().width as usize;
        let pixels = rgb.as_chunks::<3>().0;
        for [x, y] in points {
            assert_eq!(pixels[(2.0 * y) as usize * width + (2.0 * x) as usize], [24, 104, 160]);
        }
        let title = &pixels[..width * 90];
        assert!(title.iter().filter(|pixel| pixel[0] < 100).count() > 500);
    }
    folder.run("run acorn -n 9 --plot p.pdf").fails(2, &[".svg or .png"]);
}
