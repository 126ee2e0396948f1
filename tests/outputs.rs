//! Outputs that fail, that are shared, or that are no regular files.

use std::process::Stdio;

use crate::support::{Folder, Running, wait_until};

fn names(folder: &Folder) -> Vec<String> {
    let entries = std::fs::read_dir(folder.path("")).unwrap();
    let mut names: Vec<_> =
        entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

/// The generation as messages give it, once the file has been found to hold `job`'s cells.
fn saved_generation(folder: &Folder, file: &str, job: &str) -> (u64, String) {
    let saved = folder.report(&format!("{file} -n 0"));
    let generation = saved["generation"].as_u64().unwrap();
    assert_eq!(saved["digest"], folder.report(&format!("{job} -n {generation}"))["digest"]);
    (generation, indicatif::HumanCount(generation).to_string())
}

#[test]
#[cfg_attr(not(unix), ignore = "needs ulimit")]
fn statistics_that_fill_their_disk_cost_nothing_else_and_are_made_whole_later() {
    let (folder, job) = (Folder::new(), "blinker --size 8");
    let files = "--stats rows.csv --checkpoint job.lwc -o last.rle --plot plot.svg";
    let ran = folder.run_script(&format!("ulimit -f 400; exec $0 run {job} -n 1e9 {files}"));
    let (generation, shown) = saved_generation(&folder, "job.lwc", job);
    assert_eq!(saved_generation(&folder, "last.rle", job).0, generation);
    let account = format!(
        "generation {shown}, which was saved in last.rle, plot.svg, job.lwc; rows.csv ends at"
    );
    ran.fails(1, &["cannot write rows.csv", &account]);
    assert!(generation > 1000 && folder.text("rows.csv").ends_with(",3\n"));

    let job = format!("run {job} -n {}", generation + 5);
    folder.run(&format!("{job} {files}")).ok();
    assert!(folder.text("rows.csv") == folder.run(&format!("{job} --stats -")).ok().out);
}

#[test]
#[cfg_attr(not(unix), ignore = "needs ulimit")]
fn a_checkpoint_with_no_room_for_the_unwritten_rows_keeps_the_cells() {
    let (folder, job) = (Folder::new(), "--soup 0.4 --size 100 --rule B34/S34");
    let ran = folder.run_script(&format!(
        "ulimit -f 3; exec $0 run {job} -n 9000 --stats rows.csv --checkpoint job.lwc"
    ));
    ran.fails(1, &["cannot write rows.csv", "the cells alone", "which was saved in job.lwc"]);
    assert!(saved_generation(&folder, "job.lwc", job).0 > 0);
}

#[test]
#[cfg_attr(not(unix), ignore = "needs ulimit")]
fn a_gif_that_fails_on_the_way_costs_nothing_else() {
    let files = "-o film.gif -o last.rle --checkpoint job.lwc";
    for (limit, job, picture, status, why) in [
        ("ulimit -f 200", "--soup 0.4 --size 200 --rule B34/S34", "", 1, "cannot write film.gif"),
        (":", "r-pentomino", "--scale 64 --every 2000 --fit all", 2, "--scale"),
    ] {
        let folder = Folder::new();
        let ran =
            folder.run_script(&format!("{limit}; exec $0 run {job} -n 1e9 {files} {picture}"));
        let (generation, shown) = saved_generation(&folder, "job.lwc", job);
        assert!(generation > 0 && saved_generation(&folder, "last.rle", job).0 == generation);
        ran.fails(
            status,
            &[why, &format!("generation {shown}, which was saved in last.rle, job.lwc")],
        );
    }
}

#[test]
#[cfg_attr(not(unix), ignore = "needs ulimit")]
fn statistics_that_fail_leave_an_older_file_whole() {
    let folder = Folder::new();
    folder.write("rows.csv", "older");
    folder
        .run_script("ulimit -f 40; exec $0 run blinker -n 1e9 --stats rows.csv")
        .fails(1, &["rows.csv"]);
    assert_eq!(
        (folder.text("rows.csv"), names(&folder)),
        ("older".into(), vec!["rows.csv".into()])
    );
}

#[test]
fn a_jobs_files_are_locked_until_it_ends_however_that_is() {
    let (folder, job) = (Folder::new(), "run --soup 0.4 --size 300 --rule B34/S34");
    let files = ["--checkpoint job.lwc", "--stats rows.csv", "--plot plot.svg", "-o last.rle"];
    let mut first = folder.command(&format!("{job} -n 1e12 {}", files.join(" ")));
    let mut first = Running::start(first.stderr(Stdio::null()));
    // The checkpoint is locked last.
    wait_until("the locks", || folder.path(".job.lwc.lifewarp.lock").exists());
    // Windows lets few users make links, but ignores case.
    let other_name = if cfg!(unix) { "--stats link.csv" } else { "--stats ROWS.csv" };
    if cfg!(unix) {
        folder.link("link.csv", "rows.csv");
    }
    for file in files.into_iter().chain([other_name]) {
        folder
            .run(&format!("{job} -n 5 {file}"))
            .fails(2, &[file.split(' ').nth(1).unwrap(), "in use by another run"]);
    }
    folder.run("convert glider job.lwc").fails(2, &["in use by another run"]);

    first.kill();
    folder.run(&format!("{job} -n 5 {}", files.join(" "))).ok();
    let left: Vec<String> = names(&folder).into_iter().filter(|name| name != "link.csv").collect();
    assert_eq!(left, ["job.lwc", "last.rle", "plot.svg", "rows.csv"]);
}

#[test]
fn long_names_that_start_alike_are_locked_apart() {
    let (folder, start) = (Folder::new(), "a".repeat(200));
    folder.report(&format!("glider -n 4 -o {start}1.rle -o {start}2.rle"));
    assert_eq!(names(&folder).len(), 2);
}

#[test]
#[cfg_attr(not(unix), ignore = "needs links")]
fn two_names_for_one_place_are_refused() {
    let folder = Folder::new();
    std::fs::create_dir(folder.path("sub")).unwrap();
    folder.link("dangling", "z.lwc");
    folder.link("here", ".");
    for other in ["sub/../z.lwc", "./z.lwc", "dangling", "here/z.lwc"] {
        folder
            .run(&format!("run glider -n 4 --stats z.lwc --checkpoint {other}"))
            .fails(2, &["two outputs"]);
    }
    folder.run("run glider -n 4 --stats - -o -").fails(2, &["two outputs"]);
    folder.run("run glider -n 4 --checkpoint -").fails(2, &["regular file"]);
}

#[test]
fn a_dash_is_standard_output_and_the_report_moves_to_standard_error() {
    let folder = Folder::new();
    for job in ["glider -n 8", "--soup 0.05 --size 600 --topology bounded --until periodic"] {
        let report = folder.report(&format!("{job} --stats rows.csv -o last.rle"));
        for (flag, file) in [("--stats", "rows.csv"), ("-o", "last.rle")] {
            let ran = folder.run(&format!("run {job} {flag} - --json")).ok();
            assert_eq!(ran.out, folder.text(file));
            assert_eq!(
                serde_json::from_str::<serde_json::Value>(&ran.err).unwrap()["digest"],
                report["digest"]
            );
        }
    }
    assert_eq!(names(&folder), ["last.rle", "rows.csv"]);
    folder.run("convert glider - --region 0,0,2,2").fails(2, &["--region"]);
    folder.run("convert glider a.rle --region 0,0,2,2").fails(2, &["--region"]);
}

#[test]
#[cfg_attr(not(unix), ignore = "needs links, named pipes and a shell")]
fn a_reader_that_leaves_ends_the_run_and_costs_no_file() {
    let folder = Folder::new();
    let quiet =
        folder.run_script("set -o pipefail; $0 run blinker -n 1e15 --stats - | head -2").ok();
    assert_eq!((&*quiet.out, &*quiet.err), ("generation,population\n0,3\n", ""));
    folder
        .run_script("set -o pipefail; $0 run blinker -n 1e15 --stats - -o last.rle | head -2")
        .fails(1, &["saved in last.rle"]);
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs Linux's /proc")]
fn open_files_are_written_through_and_no_link_is_replaced() {
    const ROWS: &str = "generation,population\n0,4\n";
    for (descriptor, redirection) in [(1, ">>log"), (3, "3>>log")] {
        let folder = Folder::new();
        folder.link("out", &format!("/proc/self/fd/{descriptor}"));
        folder.write("log", "earlier\n");
        folder
            .run_script(&format!(
                "for n in 1 2; do $0 run block -n 0 --stats out || exit; done {redirection}"
            ))
            .ok();
        folder.run_script("$0 run block -n 0 --stats log >>log").ok();
        assert_eq!(folder.text("log"), format!("earlier\n{}", ROWS.repeat(3)));
        assert!(folder.path("out").is_symlink());
    }
}

#[test]
#[cfg_attr(not(unix), ignore = "needs links, named pipes and a shell")]
fn a_dangling_link_is_followed_and_a_loop_is_refused() {
    let folder = Folder::new();
    std::fs::create_dir(folder.path("sub")).unwrap();
    folder.link("sub/link.rle", "../real.rle");
    folder.run("convert glider sub/link.rle").ok();
    assert!(folder.path("sub/link.rle").is_symlink() && folder.text("real.rle").contains("3o!"));
    folder.link("loop.rle", "loop.rle");
    folder.run("convert glider loop.rle").fails(2, &["loop"]);
}

#[test]
#[cfg_attr(not(unix), ignore = "needs links, named pipes and a shell")]
fn named_pipes_are_written_through() {
    let folder = Folder::new();
    let pipes = "a.csv a.rle a.gif a.svg a.png";
    let run = |name: &str| {
        format!(
            "$0 run glider -n 8 --stats {name}.csv -o {name}.rle -o {name}.gif --plot {name}.svg -o {name}.png"
        )
    };
    folder
        .run_script(&format!(
            "mkfifo {pipes}; for p in {pipes}; do cat $p >got-$p & done; {} && wait && {}",
            run("a"),
            run("b")
        ))
        .ok();
    for pipe in pipes.split(' ') {
        assert!(!folder.path(pipe).is_file());
        assert!(
            folder.bytes(&format!("got-{pipe}")) == folder.bytes(&pipe.replacen('a', "b", 1)),
            "{pipe}"
        );
    }
}

#[test]
#[cfg_attr(not(unix), ignore = "needs links, named pipes and a shell")]
fn a_pipe_that_is_named_like_a_temporary_or_lock_file_blocks_nothing() {
    let folder = Folder::new();
    folder.run_script("mkfifo .a.rle.lifewarp-123456.tmp .a.rle.lifewarp.lock; timeout -s KILL 80 $0 run glider -n 4 -o a.rle").ok();
    assert_eq!(names(&folder).len(), 3);
}

#[test]
fn the_null_device_takes_any_output_and_leaves_no_file() {
    let (folder, null) = (Folder::new(), if cfg!(windows) { "NUL" } else { "/dev/null" });
    assert_eq!(folder.report(&format!("glider -n 4 --stats {null} -o {null}"))["population"], 5);
    assert_eq!(names(&folder), [""; 0]);
}

#[test]
fn a_sweeps_plot_never_replaces_its_pattern() {
    let folder = Folder::new();
    folder.run("convert glider glider.png").ok();
    let picture = folder.bytes("glider.png");
    folder.run("sweep glider.png --size 16,32 -n 4 --plot glider.png").fails(2, &["its own file"]);
    assert_eq!(folder.bytes("glider.png"), picture);
}

#[test]
fn a_table_never_replaces_a_rule_file_or_poses_as_compressed() {
    let rule = "@RULE Mine\n@TABLE\nn_states:2\nneighborhood:vonNeumann\nsymmetries:none\n010001\n";
    let folder = Folder::new();
    folder.write("Mine.rule", rule);
    for job in ["run glider -n 4 --stats", "search --soups 1 --each", "search --soups 1 --csv"] {
        folder.run(&format!("{job} Mine.rule")).fails(2, &["is a rule file"]);
        folder.run(&format!("{job} rows.csv.gz")).fails(2, &["cannot be compressed"]);
    }
    folder.run("sweep glider --size 16 -n 4 --csv rows.csv.gz").fails(2, &["cannot be compressed"]);
    assert_eq!(names(&folder), ["Mine.rule"]);
    assert_eq!(folder.text("Mine.rule"), rule);
    folder.write("rows.table", "older rows");
    folder.run("run glider -n 4 --stats rows.table").ok();
}
