//! `lifewarp view`: opens the window, and saves the outputs when it closes.

use super::args::{EngineArgs, PlayArgs, StartArgs, StyleArgs};
use super::ending::Ending;
use crate::error::Result;

#[derive(clap::Args, Default)]
#[command(after_help = "\
Keys: Enter runs and pauses, Space steps, Tab takes a big step, + and - change speed, ] and [ and
the wheel zoom, arrows pan, f fits, t follows, l toggles grid lines and ? shows all the rest. A left
drag draws, and a right or middle drag pans.

Examples:
  lifewarp view gosper-gun --play
  lifewarp view --soup 0.35 --size 4096 --play --speed max --glow
  lifewarp view r-pentomino --find boat
  lifewarp view --size 64x48 -o drawing.rle")]
pub(super) struct Args {
    #[command(flatten)]
    style: StyleArgs,
    /// Run until the pattern has settled, and show this object: a name or an apgcode
    #[arg(long, value_name = "OBJECT")]
    find: Option<String>,
    /// Steers the window by itself, prints timings as JSON and closes; for `lifewarp bench`
    #[arg(long, hide = true)]
    measure: bool,
    #[arg(skip)]
    is_demonstration: bool,
    #[command(flatten)]
    start: StartArgs,
    #[command(flatten)]
    play: PlayArgs,
    #[command(flatten)]
    engine: EngineArgs,
}

impl Args {
    /// The arguments for `lifewarp` with no command, which opens a demonstration.
    pub fn demonstration() -> Self {
        Self { is_demonstration: true, ..Self::default() }
    }
}

#[cfg(not(feature = "window"))]
pub(super) fn run(_: &Args) -> Result<Ending> {
    Err(crate::Error::input(
        "this build has no window: use `lifewarp run` or `lifewarp term`, or install it again without --no-default-features",
    ))
}

#[cfg(feature = "window")]
pub(super) fn run(args: &Args) -> Result<Ending> {
    use super::args::ReopenedOutput;
    use super::output;
    use super::signals::{SecondCtrlC, cancel_on_signals};
    use crate::editor::{self, Origin, Outputs, WindowSettings};
    use crate::export::OutputKind;
    use crate::format::{builtin, collection};
    use crate::run::{Player, Run};
    use crate::simulation::Start;
    use crate::view::{self, Demonstration, Launch};

    let mut engine = args.engine.options();
    let outputs = &args.play.outputs;
    let (start, reopened) = match ReopenedOutput::find(&args.start, outputs, &engine)? {
        Some(ReopenedOutput { start, files }) => (Ok(start), files),
        None => (args.start.start_or_empty(&engine), Vec::new()),
    };
    let bare = args.start.bare_pattern();
    let (mut start, left_to_open) = match start.and_then(|start| start.resolve()) {
        Ok(start) => (start, None),
        Err(error) if !reopened.is_empty() => return Err(error),
        Err(error) => {
            // An empty window browses a collection, or offers a grid to a file that only lacks one.
            let can_go_on = |path: &&std::path::Path| {
                let size = || Origin::File(path.into()).suggested_size(engine.max_memory);
                collection::is_collection(path) || path.is_file() && size().is_some()
            };
            let path = bare.filter(can_go_on).ok_or(error)?;
            (Start::pattern(Default::default()).resolve()?, Some(Origin::File(path.into())))
        }
    };
    let name = bare.filter(|path| !path.is_file()).and_then(|path| path.to_str());
    if let Some(entry) = name.and_then(builtin::find) {
        start.notes.author = entry.discoverer().map(Into::into);
        start.notes.comments = entry.comments();
    }
    engine.is_drawn = true;
    let options = args.play.options(engine)?;
    let desktop = view::Desktop::connect()?;
    let gpu = view::open_gpu(&options.engine)?;
    let player = if args.is_demonstration {
        let Demonstration { start, speed } = Demonstration::for_adapter(&gpu)?;
        let mut player = Player::new(Run::interactive(start.resolve()?, &options)?, speed);
        player.toggle();
        player
    } else {
        args.play.player(Run::interactive(start, &options)?)
    };
    cancel_on_signals(player.run.canceller(), SecondCtrlC::Exits);
    let own_folder = editor::own_folder().filter(|_| !args.measure);
    let remembered = own_folder.as_deref().map(WindowSettings::load).unwrap_or_default();
    let began_empty = reopened.is_empty() && !args.start.has_cells() || left_to_open.is_some();
    // An array stores neither the rule nor the grid, so the Save command should not use one.
    let is_a_pattern_file = |path: &&std::path::PathBuf| {
        matches!(OutputKind::of(path), Ok(OutputKind::Pattern(_) | OutputKind::Checkpoint))
    };
    let own_file = match args.start.has_cells() {
        true => reopened.iter().find(is_a_pattern_file),
        false => reopened.iter().chain(outputs).find(is_a_pattern_file),
    };
    let opened = args.start.file().filter(|_| left_to_open.is_none());
    let launch = Launch {
        player,
        options: options.engine,
        settings: remembered.clone().with_style(args.style.or(remembered.style())),
        own_folder,
        file: own_file.cloned().or(opened.map(ToOwned::to_owned)),
        owns_file: own_file.is_some(),
        left_to_open,
        outputs: Outputs::new(outputs, began_empty),
        reopened,
        find: args.find.clone(),
        has_own_theme: args.style.theme.is_some(),
        has_own_speed: args.play.speed.is_some(),
        is_demonstration: args.is_demonstration,
        measures: args.measure,
    };
    let mut closed = desktop.show(gpu, launch);
    let canceller = closed.run().canceller();
    let ending = if canceller.is_cancelled() { Ending::Interrupted } else { Ending::Done };
    canceller.cancel();
    let mut notes = Vec::new();
    let saved = closed.save(|run| output::finish(run).map(drop), &mut notes);
    notes.iter().for_each(output::note);
    closed.outcome?;
    saved?;
    if let Some(timings) = closed.timings {
        output::print_json(&timings)?;
    }
    Ok(ending)
}
