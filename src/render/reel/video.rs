//! MP4 and WebM, through `ffmpeg`.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::process::{Child, Command, Stdio};

use tempfile::TempDir;

use super::medium::Medium;
use crate::error::{Error, Result, printable};

/// An `ffmpeg` that is being given frames. It writes in a folder of its own, since it must seek.
pub(super) struct Ffmpeg {
    process: Child,
    folder: TempDir,
    complaints: File,
}

const RESULT: &str = "video";

impl Ffmpeg {
    /// Makes a tiny video, so that a missing program or encoder is found before the run.
    pub fn check(medium: Medium) -> Result<()> {
        let trial = Self::start(medium, [16, 16], 1.0).and_then(|mut ffmpeg| {
            ffmpeg.add(&[0; 3 * 16 * 16])?;
            ffmpeg.finish(&mut io::sink())
        });
        trial.map_err(|why| match why.kind() {
            io::ErrorKind::NotFound => Error::input(
                "a video needs the program ffmpeg, which is not on the PATH: install it, or record a .gif or frame-%04d.png",
            ),
            _ => Error::input(format!("this video cannot be made: {why}")),
        })
    }

    pub fn start(medium: Medium, [width, height]: [u32; 2], fps: f64) -> io::Result<Self> {
        let (folder, complaints) = (tempfile::tempdir()?, tempfile::tempfile()?);
        let encoding = match medium {
            Medium::WebM => "-c:v libvpx-vp9 -crf 24 -b:v 0 -cpu-used 5 -row-mt 1 -f webm",
            _ => "-c:v libx264 -crf 16 -preset veryfast -movflags +faststart -f mp4",
        };
        let mut command = Command::new("ffmpeg");
        command
            .args(
                format!("-v error -f rawvideo -pix_fmt rgb24 -s {width}x{height} -r {fps} -i -")
                    .split(' '),
            )
            // Players want this layout of colours, and that wants even sides.
            .args(["-vf", "pad=ceil(iw/2)*2:ceil(ih/2)*2", "-pix_fmt", "yuv420p"])
            .args(encoding.split(' '))
            .arg(folder.path().join(RESULT))
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(complaints.try_clone()?);
        // A Ctrl-C at the terminal must not cut the video short.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        Ok(Self { process: command.spawn()?, folder, complaints })
    }

    /// Three bytes a pixel.
    pub fn add(&mut self, pixels: &[u8]) -> io::Result<()> {
        let written = self.process.stdin.as_mut().map_or(Ok(()), |input| input.write_all(pixels));
        written.or_else(|why| self.wait().and(Err(why)))
    }

    pub fn finish(mut self, out: &mut dyn Write) -> io::Result<()> {
        self.wait()?;
        io::copy(&mut File::open(self.folder.path().join(RESULT))?, out).map(drop)
    }

    fn wait(&mut self) -> io::Result<()> {
        if self.process.wait()?.success() {
            return Ok(());
        }
        let mut said = Vec::new();
        self.complaints.rewind()?;
        (&self.complaints).take(400).read_to_end(&mut said)?;
        let said = String::from_utf8_lossy(&said);
        Err(io::Error::other(format!(
            "ffmpeg failed: {}",
            printable(said.lines().next().unwrap_or_default())
        )))
    }
}

impl Drop for Ffmpeg {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
