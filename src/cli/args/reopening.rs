//! Reopens an output: `view -o FILE` and `term -o FILE` start from the pattern that FILE already
//! holds, unless another start is given.

use std::path::{Path, PathBuf};

use super::StartArgs;
use crate::cli::advice::with_flags;
use crate::cli::output;
use crate::engine::Options;
use crate::error::{Error, Result};
use crate::export::{OutputKind, has_contents};
use crate::format::{self, Format, ReadOptions};
use crate::life::Cells;
use crate::simulation::Start;

/// A start that was read from one of the files that are saved on leaving.
pub(in crate::cli) struct ReopenedOutput {
    pub start: Start,
    /// The outputs that hold this pattern. The first is the one that was read.
    pub files: Vec<PathBuf>,
}

impl ReopenedOutput {
    /// Returns `None` if the first generation does not come from one of the `outputs`.
    pub fn find(args: &StartArgs, outputs: &[PathBuf], engine: &Options) -> Result<Option<Self>> {
        let mut files: Vec<PathBuf> =
            outputs.iter().filter(|path| has_contents(path)).cloned().collect();
        if args.has_cells() {
            let Some(named) = args.file() else { return Ok(None) };
            files.retain(|path| path.canonicalize().ok() == named.canonicalize().ok());
            let Some(file) = files.first() else { return Ok(None) };
            if OutputKind::of(file)?.is_drawn() {
                return Err(Error::input(format!(
                    "{} holds the pattern, and -o would replace it by a picture of the window: name another file",
                    file.display()
                )));
            }
            return Ok(Some(Self { start: args.start_in_place(file, engine)?, files }));
        }

        // A picture is scaled and coloured, so the cells cannot always be read back from it.
        files.retain(|path| OutputKind::of(path).is_ok_and(|kind| !kind.is_drawn()));
        files.sort_by_key(|path| !holds_the_rule_and_grid(path));
        let Some((file, others)) = files.split_first() else { return Ok(None) };
        args.start_or_empty(engine)?;
        let start = open(args, file, engine).map_err(|why| unreadable(file, why))?;
        for other in others {
            if shape(other, engine)? != shape(file, engine)? {
                return Err(Error::input(format!(
                    "{} and {} hold different patterns, and -o would replace both: give the one to go on with as START",
                    file.display(),
                    other.display()
                )));
            }
        }
        Ok(Some(Self { start, files }))
    }
}

fn holds_the_rule_and_grid(path: &Path) -> bool {
    matches!(
        OutputKind::of(path),
        Ok(OutputKind::Pattern(Format::Rle | Format::Macrocell) | OutputKind::Checkpoint)
    )
}

/// Opens `file` under the command line's rule and grid. If the drawing no longer fits those, it
/// keeps the file's own and warns.
fn open(args: &StartArgs, file: &Path, engine: &Options) -> Result<Start> {
    let checked = |start: Start| start.resolve().map(|_| start);
    let why = match args.start_in_place(file, engine).and_then(checked) {
        Ok(start) => return Ok(start),
        Err(why) => why,
    };
    match Start::open_capped(file, engine.max_memory).and_then(checked) {
        Ok(start) => {
            output::warn(format_args!(
                "{} keeps its own rule and grid: {}",
                file.display(),
                with_flags(&why)
            ));
            Ok(start)
        }
        Err(_) => Err(why),
    }
}

/// The file's cells, moved to the origin so that formats without a position compare equal.
fn shape(file: &Path, engine: &Options) -> Result<Cells> {
    let options = ReadOptions { is_grid_given: true, ..ReadOptions::within(engine.max_memory) };
    let cells = format::open(file, options).map_err(|why| unreadable(file, why))?.cells;
    Ok(cells.moved(cells.bbox().map(|bbox| bbox.corner().negated()).unwrap_or_default()))
}

fn unreadable(file: &Path, why: Error) -> Error {
    let why = why.message().preceded_by(format!("-o opens {} if it exists, but ", file.display()));
    Error::input(why.followed_by(". It is unchanged: mend it, remove it or name another file"))
}
