//! How the real window draws from afar, and what it does with a pattern's script.

use crate::pictures::{HEAD, Image, WIRE};
use crate::support::desktop::Desktop;

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs X11")]
fn a_rules_own_colours_show_from_afar() {
    let desktop = Desktop::new();
    let rows = "1024C1024A2$".repeat(256);
    desktop.folder.write("wires.rle", format!("x = 2048, y = 512, rule = WireWorld\n{rows}!"));
    for engine in ["gpu", "hashlife"] {
        let window = desktop.open(&format!("view wires.rle --engine {engine}"));
        window
            .settles("wires and heads", |image| image.count(WIRE).min(image.count(HEAD)) > 50_000);
        window.quit();
    }
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs X11")]
fn a_soup_has_no_plaid() {
    /// How much the green of each of the middle 300 columns varies, over the middle 300 rows.
    fn contrasts(image: &Image) -> Vec<f64> {
        let (left, top) = (image.width / 2 - 150, image.size().1 / 2 - 200);
        let contrast = |x: usize| {
            let green = |y: usize| f64::from(image.pixels[y * image.width + x][1]);
            let mean = (top..top + 300).map(green).sum::<f64>() / 300.0;
            ((top..top + 300).map(|y| (green(y) - mean).powi(2)).sum::<f64>() / 300.0).sqrt()
        };
        (left..left + 300).map(contrast).collect()
    }
    let desktop = Desktop::new();
    // A block of 2×2 cells is then a little over one pixel wide.
    let window = desktop.open("view --soup 0.3 --size 1000 --colour-by state --engine cpu");
    let image = window.settles("the soup", |image| contrasts(image).iter().all(|&it| it > 10.0));
    let bands: Vec<f64> = contrasts(&image).chunks(4).map(|band| band.iter().sum()).collect();
    let [least, most] =
        [f64::min, f64::max].map(|pick| bands.iter().copied().reduce(pick).unwrap());
    assert!(most < 1.15 * least, "{least} to {most}");
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs X11")]
fn a_script_plays_the_pattern_and_writes_its_labels() {
    let desktop = Desktop::new();
    let script = "AUTOSTART STOP 6 ZOOM 10 GRID OFF COLOR BACKGROUND 0 0 90 COLOR ALIVE Yellow \
                  COLOR LABEL Red LABELSIZE 60 LABEL 1 -8 10 \"Glider\"";
    desktop.folder.write("shown.rle", format!("#C [[ {script} ]]\nx = 3, y = 3\nbo$2bo$3o!"));
    let window = desktop.open("view shown.rle");
    window.says("gen 6 ");
    window.settles("the script's colours", |image| {
        image.count([255, 255, 0]) == 500
            && image.count([0, 0, 90]) > 100_000
            && image.count([255, 0, 0]) > 300
    });
}

#[test]
fn a_script_that_changes_cells_gets_a_warning_without_a_window_too() {
    let folder = crate::support::Folder::new();
    folder.write("fed.rle", "x = 3, y = 1\n3o!\n#C [[ PASTET EVERY 30 PASTE bo$2bo$3o! -9 -9 ]]");
    for command in ["run fed.rle -n 1", "term fed.rle -n 1", "identify fed.rle"] {
        assert!(folder.run(command).ok().err.contains("changes cells with PASTE"), "{command}");
    }
}
