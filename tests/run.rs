//! `Run`, as a program uses it.

use std::time::Duration;

use lifewarp::EngineKind::{Cpu, Gpu};
use lifewarp::{
    Error, Limit, Notice, Pattern, Run, RunOptions, Simulation, Start, Topology, Until,
};

use crate::support::{Folder, after, size};

fn options(change: impl FnOnce(&mut RunOptions)) -> RunOptions {
    let mut options = RunOptions::default();
    options.engine = Cpu.into();
    change(&mut options);
    options
}

fn soup() -> Start {
    Start::soup(0.4, 1).size(size(300, 200))
}

fn assert_holds_generation(path: std::path::PathBuf, generation: u64) {
    let mut saved = Simulation::new(&Start::open(path).unwrap()).unwrap();
    assert_eq!(saved.generation(), generation);
    assert_eq!(saved.census().unwrap(), after(&soup(), Cpu, generation).census().unwrap());
}

#[test]
fn a_run_verifies_records_and_saves_in_slices() {
    for engine in [Cpu, Gpu] {
        let folder = Folder::new();
        let options = options(|options| {
            (options.engine, options.verify) = (engine.into(), true);
            options.limit = Some(Limit::After(256));
            options.outputs = vec![folder.path("last.rle")];
            (options.stats, options.every) =
                (Some(folder.path("rows.csv")), 64.try_into().unwrap());
        });
        let (mut run, mut slices) = (Run::new(&soup(), &options).unwrap(), 0);
        while run.advance(Duration::ZERO) {
            assert_eq!(run.progress().last, Some(256));
            slices += 1;
        }
        let summary = run.finish().unwrap();
        assert!(slices >= 4 && summary.verified.unwrap().complete && !summary.was_cancelled);
        assert_eq!(folder.text("rows.csv").lines().count(), 1 + 5);
        assert_holds_generation(folder.path("last.rle"), 256);
        assert!(run.finish().is_err());
    }
}

#[test]
fn another_thread_cancels_a_run_and_the_same_options_resume_it() {
    let folder = Folder::new();
    let mut options = options(|options| {
        options.checkpoint = Some(folder.path("job.lwc"));
        options.outputs = vec![folder.path("last.rle")];
    });
    let mut run = Run::new(&soup(), &options).unwrap();
    while run.advance(Duration::ZERO) && run.progress().generation == 0 {}
    let canceller = run.canceller();
    std::thread::spawn(move || canceller.cancel()).join().unwrap();
    assert!(run.finish().unwrap().was_cancelled && !folder.path("last.rle").exists());

    let reached = run.progress().generation;
    options.limit = Some(Limit::At(reached + 7));
    let mut run = Run::new(&soup(), &options).unwrap();
    assert!(matches!(&run.take_notices()[..], [Notice::Note(note)] if note.contains("going on")));
    assert_eq!(run.progress().first, reached);
    run.finish().unwrap();
    assert_holds_generation(folder.path("last.rle"), reached + 7);
}

#[test]
fn a_cancelled_run_has_a_row_for_its_last_generation() {
    for _ in 0..5 {
        let folder = Folder::new();
        let options = options(|options| options.stats = Some(folder.path("rows.csv")));
        let mut run = Run::new(&soup().size(size(2000, 2000)), &options).unwrap();
        let canceller = run.canceller();
        // The pause only makes it likely that the cancelling comes in mid-step.
        std::thread::spawn(move || {
            std::thread::sleep(Duration::from_millis(20));
            canceller.cancel();
        });
        run.finish().unwrap();
        assert_eq!(folder.text("rows.csv").lines().count() as u64, run.progress().generation + 2);
    }
}

fn settling_soup() -> Start {
    Start::soup(0.3, 5).size(size(400, 300)).topology(Topology::Bounded)
}

#[test]
fn the_cells_stand_still_while_a_cycle_is_probed() {
    let mut run =
        Run::new(&settling_soup(), &options(|options| options.until = Some(Until::Periodic)))
            .unwrap();
    let (mut latest, mut seen_while_searching) = (0, Vec::new());
    while run.advance(Duration::ZERO) {
        let progress = run.progress();
        assert!(progress.generation >= latest);
        latest = progress.generation;
        if progress.is_searching {
            seen_while_searching.push(run.simulation().census().unwrap());
        }
    }
    assert!(seen_while_searching.len() > 10 && run.finish().unwrap().outcome.unwrap().since > 0);
    seen_while_searching.dedup();
    assert_eq!(seen_while_searching, [after(&settling_soup(), Cpu, latest).census().unwrap()]);
}

#[test]
fn with_no_memory_for_a_copy_the_same_cycle_is_found() {
    let end = |max_memory| {
        let options = options(|options| {
            (options.until, options.engine.max_memory) = (Some(Until::Periodic), max_memory);
        });
        let mut run = Run::new(&settling_soup(), &options)?;
        Ok::<_, Error>((
            run.finish()?.outcome,
            run.progress().generation,
            run.simulation().census()?,
        ))
    };
    // The grid needs more than half of this.
    assert!(matches!(end(Some(45_000)), Err(Error::TooLarge(_))));
    assert_eq!(end(Some(90_000)).unwrap(), end(None).unwrap());
}

#[test]
fn a_file_that_fails_costs_no_other() {
    let folder = Folder::new();
    std::fs::create_dir(folder.path("gone")).unwrap();
    let options = options(|options| {
        options.limit = Some(Limit::After(9));
        options.outputs =
            ["gone/a.rle", "kept.rle", "gone/b.rle"].map(|name| folder.path(name)).into();
    });
    let mut run = Run::new(&soup(), &options).unwrap();
    if cfg!(windows) {
        // There, the run's locks keep the folder from being removed.
        for name in ["gone/a.rle", "gone/b.rle"] {
            std::fs::create_dir(folder.path(name)).unwrap();
        }
    } else {
        std::fs::remove_dir_all(folder.path("gone")).unwrap();
    }
    assert!(matches!(run.finish(), Err(Error::Write { path, .. }) if path.ends_with("b.rle")));
    let [Notice::Failure(Error::Write { .. }), Notice::Note(account)] = &run.take_notices()[..]
    else {
        panic!("expected the other failure, and a note of what was saved")
    };
    assert!(account.contains("generation 9, which was saved in") && account.ends_with("kept.rle"));
    assert_holds_generation(folder.path("kept.rle"), 9);
}

#[test]
fn an_edit_in_mid_run_is_an_error_and_spoils_no_checkpoint() {
    let folder = Folder::new();
    let options = options(|options| {
        (options.limit, options.checkpoint) = (Some(Limit::After(9)), Some(folder.path("job.lwc")));
    });
    let mut run = Run::new(&Start::pattern(Pattern::named("acorn").unwrap()), &options).unwrap();
    run.simulation().set_cell(Default::default(), 1).unwrap();
    assert!(run.finish().unwrap_err().to_string().contains("edited"));
    assert!(!folder.path("job.lwc").exists());
}

#[test]
fn a_run_holds_its_files_until_it_has_finished() {
    let folder = Folder::new();
    let options = options(|options| {
        (options.limit, options.checkpoint) = (Some(Limit::After(9)), Some(folder.path("job.lwc")));
    });
    let mut first = Run::new(&soup(), &options).unwrap();
    assert!(Run::new(&soup(), &options).unwrap_err().to_string().contains("in use by another run"));
    first.finish().unwrap();
    assert_eq!(Run::new(&soup(), &options).unwrap().progress().first, 9);
}

#[test]
fn a_plot_is_well_formed_whatever_the_pattern_is_called() {
    let (folder, mut pattern) = (Folder::new(), Pattern::named("glider").unwrap());
    pattern.name = Some("a\u{fffe}b\u{ffff}c\u{1}d".into());
    let options = options(|options| {
        (options.limit, options.plot) = (Some(Limit::After(4)), Some(folder.path("plot.svg")));
    });
    Run::new(&Start::pattern(pattern), &options).unwrap().finish().unwrap();
    assert!(folder.text("plot.svg").contains("a\u{fffd}b\u{fffd}c\u{fffd}d"));
}

#[test]
fn a_timer_saves_no_checkpoint_of_the_first_generation() {
    let folder = Folder::new();
    let options = options(|options| {
        (options.checkpoint, options.checkpoint_every) =
            (Some(folder.path("job.lwc")), Duration::ZERO);
    });
    let mut run = Run::new(&soup(), &options).unwrap();
    while !folder.path("job.lwc").exists() {
        assert!(run.advance(Duration::ZERO));
    }
    assert_ne!(Pattern::open(folder.path("job.lwc")).unwrap().generation, 0);
}
