//! Videos, through the real `ffmpeg`.

use crate::pictures::Image;
use crate::support::{Folder, Ran};

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs ffmpeg")]
fn a_video_of_an_odd_size_has_its_pictures_colours_up_to_its_edges() {
    let folder = Folder::new();
    let style = "--size 5 --scale 21 --lines off --live-colour #20c040 --dead-colour #f0d060";
    folder.report(&format!("block {style} -n 1 -o a.png -o a.mp4 -o a.webm"));
    let picture = Image::of_png(folder.bytes("a.png"));
    for video in ["a.mp4", "a.webm"] {
        let entries = "stream=width,height,color_range,color_space,color_transfer,color_primaries";
        let mut probe =
            folder.tool("ffprobe", &format!("-v error -show_entries {entries} -of csv=p=0"));
        let found = Ran::from(probe.arg(video).output().unwrap()).ok().out;
        assert_eq!(found.trim(), "106,106,tv,bt709,iec61966-2-1,bt709");

        let decode = format!("-v error -i {video} -frames:v 1 -f rawvideo -pix_fmt rgb24 -");
        let frame = folder.tool("ffmpeg", &decode).output().unwrap().stdout;
        // The middle of each cell, and the added row and column.
        let places = [10, 31, 52, 73, 94, 105];
        for (x, y) in places.into_iter().flat_map(|x| places.map(|y| (x, y))) {
            let shown: [u8; 3] = frame.as_chunks().0[106 * y + x];
            let wanted = picture.pixels[105 * y.min(104) + x.min(104)];
            let is_close = (0..3).all(|channel| shown[channel].abs_diff(wanted[channel]) <= 5);
            assert!(is_close, "{video} at {x},{y}: {shown:?} for {wanted:?}");
        }
    }
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs ffmpeg")]
fn a_picture_too_large_for_the_codec_is_refused_before_the_run() {
    let folder = Folder::new();
    for (picture, video) in [
        ("--size 16385x8", "a.mp4"),
        ("--size 8x16385", "a.webm"),
        ("--size 8x16384 --label", "a.mp4"),
        ("--size 16384", "a.mp4"),
    ] {
        let ran =
            folder.run(&format!("run glider {picture} --scale 1 -n 1e15 -o {video} -o a.rle"));
        ran.fails(2, &["too large for a video", "--scale"]);
        assert_eq!(std::fs::read_dir(folder.path("")).unwrap().count(), 0);
    }
    folder.report("glider --size 16384x8 --scale 1 -n 1 -o a.mp4 -o a.webm");
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs ffmpeg")]
fn a_pattern_that_outgrows_the_codec_keeps_its_video_so_far() {
    let folder = Folder::new();
    let ran = folder.run("run lwss --scale 16 --every 1500 -n 1e15 -o a.mp4");
    ran.fails(2, &["too large for a video", "a.mp4 ends at generation 1,500"]);
    assert!(folder.path("a.mp4").exists());
}
