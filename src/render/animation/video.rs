//! Encodes MP4 and WebM videos by piping frames to `ffmpeg`.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::process::{Child, Command, Stdio};

use tempfile::TempDir;

use super::format::AnimationFormat;
use crate::error::{Error, Result, printable};
use crate::hint::Hint;
use crate::platform::os;
use crate::render::palette::Rgb;

/// A running `ffmpeg`. It writes to a temporary folder, because it needs an output in which it can
/// seek.
pub(super) struct Ffmpeg {
    process: Child,
    folder: TempDir,
    stderr: File,
}

const RESULT: &str = "video";

/// The longest side, in pixels, that the H.264 and VP9 encoders take.
const MAX_SIDE: u32 = 16_384;

/// Our colours are sRGB. A player has to guess for a video without tags, and shifts the colours if
/// its guess differs from the encoder's.
const COLOUR_CONVERSION: &str = "scale=out_color_matrix=bt709:out_range=tv:flags=bicubic+accurate_rnd,\
    format=yuv420p,\
    setparams=colorspace=bt709:color_primaries=bt709:color_trc=iec61966-2-1:range=tv";
const COLOUR_TAGS: &str =
    "-colorspace bt709 -color_primaries bt709 -color_trc iec61966-2-1 -color_range tv";

impl Ffmpeg {
    /// Makes a tiny video, so that a missing program or encoder is found before the run.
    pub fn check(format: AnimationFormat) -> Result<()> {
        let trial = Self::start(format, [16, 16], 1.0, [0; 3]).and_then(|mut ffmpeg| {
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

    /// Refuses a picture that the encoders would refuse only once the run is over.
    pub fn check_size([width, height]: [u32; 2]) -> Result<()> {
        // ffmpeg counts 8 bytes a pixel and a margin, and the total must fit in an `i32`.
        let bytes = 8 * (u64::from(width) + 129) * (u64::from(height) + 129);
        if width.max(height) <= MAX_SIDE && i32::try_from(bytes).is_ok() {
            return Ok(());
        }
        let why = format!(
            "a picture of {width}x{height} pixels is too large for a video, which has at most {MAX_SIDE} on a side and 263 million in all"
        );
        Err(Error::refusal(why, Hint::ShrinkPicture))
    }

    /// Players need even sides, so an odd side gets one more line of the `background` colour.
    pub fn start(
        format: AnimationFormat,
        [width, height]: [u32; 2],
        fps: f64,
        background: Rgb,
    ) -> io::Result<Self> {
        let [red, green, blue] = background;
        let even = [width, height].map(|side| side.next_multiple_of(2).to_string()).join(":");
        let padding = format!("format=rgb24,pad={even}:color=0x{red:02x}{green:02x}{blue:02x}");
        let (folder, stderr) = (os::temporary_folder()?, os::temporary_file()?);
        let encoding = match format {
            AnimationFormat::WebM => "-c:v libvpx-vp9 -crf 24 -b:v 0 -cpu-used 5 -row-mt 1 -f webm",
            _ => "-c:v libx264 -crf 16 -preset veryfast -movflags +faststart -f mp4",
        };
        let input = format!("-f rawvideo -pix_fmt rgb24 -s {width}x{height} -r {fps} -i -");
        let mut command = Command::new("ffmpeg");
        command
            // Without -xerror, ffmpeg reports success for a video that a full disk has cut off.
            .args(["-v", "error", "-xerror"])
            .args(input.split(' '))
            .args(["-vf", &format!("{padding},{COLOUR_CONVERSION}")])
            .args(COLOUR_TAGS.split(' '))
            .args(encoding.split(' '))
            .arg(folder.path().join(RESULT))
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(stderr.try_clone()?);
        // A Ctrl-C at the terminal must not cut the video short.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        Ok(Self { process: command.spawn()?, folder, stderr })
    }

    /// Sends one frame, as red, green and blue bytes.
    pub fn add(&mut self, pixels: &[u8]) -> io::Result<()> {
        let written = self.process.stdin.as_mut().map_or(Ok(()), |input| input.write_all(pixels));
        written.or_else(|why| self.wait().and(Err(why)))
    }

    /// Waits for `ffmpeg` to exit, and copies the video to `out`.
    pub fn finish(mut self, out: &mut dyn Write) -> io::Result<()> {
        self.wait()?;
        io::copy(&mut File::open(self.folder.path().join(RESULT))?, out).map(drop)
    }

    /// Closes the input and waits. On failure, the error quotes the first line that `ffmpeg`
    /// printed.
    fn wait(&mut self) -> io::Result<()> {
        if self.process.wait()?.success() {
            return Ok(());
        }
        let mut said = Vec::new();
        self.stderr.rewind()?;
        (&self.stderr).take(400).read_to_end(&mut said)?;
        let said = String::from_utf8_lossy(&said);
        Err(io::Error::other(match said.lines().next() {
            Some(complaint) => format!("ffmpeg failed: {}", printable(complaint)),
            // Its error output is a file on the same disk as the video, so a full disk leaves no
            // message.
            None => format!(
                "ffmpeg failed without a message: the temporary folder {} may be full",
                std::env::temp_dir().display()
            ),
        }))
    }
}

impl Drop for Ffmpeg {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
