//! The pattern browser's lists and thumbnails.

use std::io::Write;
use std::path::PathBuf;

use super::workspace;
use crate::editor::{Browser, BrowserTab, Choice, Origin, Thumbnail};
use crate::format::builtin::{Category, LibraryEntry};
use crate::render::Theme;

fn titles(
    browser: &mut Browser,
    choice: &Choice,
    recent: &[PathBuf],
    root: &PathBuf,
) -> Vec<String> {
    browser.update(choice, recent, Some(root));
    while browser.is_busy() {
        std::thread::yield_now();
        browser.update(choice, recent, Some(root));
    }
    (0..browser.count()).map(|index| browser.item(index).unwrap().title).collect()
}

#[test]
fn a_folder_is_listed_searched_and_previewed() {
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path().to_owned();
    std::fs::create_dir_all(root.join("Ships/Slow")).unwrap();
    for name in ["Ships/Slow/Long Zed.rle", "Ships/b.rle", "bar.RLE", "notes.txt", ".hidden.rle"] {
        std::fs::write(root.join(name), "300o!").unwrap();
    }
    std::fs::write(root.join("c.rle"), "#N Cee\n#C Trevorrow never saw this.\no!").unwrap();
    let (mut browser, recent) = (Browser::default(), [root.join("c.rle")]);
    let mut listed = |choice: Choice| titles(&mut browser, &choice, &recent, &root);

    assert_eq!(listed(Choice::default())[0], "Gosper's glider gun");
    assert_eq!(
        listed(Choice { category: Some(Category::Breeder), ..Choice::default() }),
        ["Breeder"]
    );
    assert_eq!(listed(Choice { tab: BrowserTab::Recent, ..Choice::default() }), ["Cee"]);
    // The recent file is in the folder too, and is listed once.
    assert_eq!(listed(Choice { words: "trevorrow saw".into(), ..Choice::default() }), ["Cee"]);
    assert_eq!(listed(Choice { words: "zed ships".into(), ..Choice::default() }), ["Long Zed.rle"]);
    let all = Choice { tab: BrowserTab::Folder, ..Choice::default() };
    assert_eq!(listed(all.clone()), ["bar.RLE", "Cee", "b.rle", "Long Zed.rle"]);
    assert_eq!(listed(Choice { subfolder: "Ships".into(), ..all }), ["b.rle", "Long Zed.rle"]);
    assert_eq!(browser.subfolders(), [("Ships".into(), 2), ("Ships/Slow".into(), 1)]);

    let thumbnail =
        Thumbnail::of(&browser.item(0).unwrap().origin, [80, 50], None).unwrap().unwrap();
    assert_eq!((thumbnail.map.values, &*thumbnail.caption), (vec![4; 75], "300 × 1, B3/S23"));
}

#[test]
fn opening_an_archive_of_many_patterns_browses_it_and_its_files_open() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("all.zip");
    let mut archive = zip::ZipWriter::new(std::fs::File::create(&path).unwrap());
    for name in ["one.rle", "two.rle"] {
        archive.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(b"5o!").unwrap();
    }
    archive.finish().unwrap();

    let mut workspace = workspace("3o!");
    workspace.open(Origin::File(path.clone()), None).unwrap();
    assert_eq!(
        (workspace.settings.folder.as_ref(), workspace.settings.patterns),
        (Some(&path), true)
    );
    workspace.open(Origin::File(path.join("two.rle")), None).unwrap();
    assert_eq!(workspace.document.simulation().population().unwrap(), 5);
    let (mut browser, choice) =
        (Browser::default(), Choice { tab: BrowserTab::Recent, ..Choice::default() });
    assert_eq!(titles(&mut browser, &choice, &workspace.settings.recent, &path), ["two.rle"]);
}

#[test]
fn each_built_in_pattern_has_a_thumbnail_that_fits_and_is_not_blank() {
    for entry in LibraryEntry::all() {
        let (origin, theme) = (Origin::BuiltIn(entry.phrase()), Theme::default());
        let thumbnail = Thumbnail::of(&origin, [82, 66], Some(theme)).unwrap().unwrap();
        let ([width, height], pixels) = thumbnail.draw([82, 66], 9, theme).unwrap();
        assert!(width <= 83 && height <= 67, "{}", entry.name());
        assert!(pixels.iter().any(|&pixel| pixel != pixels[0]), "{}", entry.name());
    }
}
