//! Caps on memory, the user's and the system's. An allocation past `ulimit` aborts the process, so
//! an orderly message shows that none was tried.

use lifewarp::{Error, Start};

use crate::support::{Folder, in_project};

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs Linux's limits")]
fn under_a_limit_on_address_space_a_growing_pattern_is_saved() {
    let job = "--soup 0.5 --size 9000 --topology infinite --rule B2/S";
    for limit in ["-v 170000", "-d 90000"] {
        let folder = Folder::new();
        let ran = folder.run_script(&format!(
            "ulimit {limit}; exec $0 run {job} -n 1e9 --checkpoint job.lwc --threads 2"
        ));
        ran.fails(1, &["memory", "which was saved in job.lwc"]);
        assert!(folder.report("job.lwc -n 0")["generation"].as_u64().unwrap() > 0);
    }
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs Linux's limits")]
fn under_such_a_limit_a_job_is_refused_or_run_but_no_driver_aborts() {
    let folder = Folder::new();
    let run = |job: &str| folder.run_script(&format!("ulimit -v 300000; exec $0 run {job}"));
    run("--soup 0.5 --size 65536 -n 1").fails(2, &["needs", "largest square"]);
    run("glider -n 4 --engine gpu").fails(2, &["ulimit", "--engine cpu"]);
    assert!(run("--soup 0.001 --size 8192 -n 1e6").ok().err.contains("runs on the CPU"));
}

#[test]
fn the_cap_holds_from_a_patterns_first_byte() {
    let folder = Folder::new();
    std::fs::copy(in_project("tests/cases/sparse-tree.mc"), folder.path("tree.mc")).unwrap();
    folder.write("long.rle", "x=0,y=0\n2000000000o!");
    folder.write("shorter.rle", "x=0,y=0\n390000000o!");
    folder.write("sparse.rle", format!("x=0,y=0\n{}!", "o9999$".repeat(1_000_000)));
    for file in ["tree.mc", "long.rle", "shorter.rle", "sparse.rle"] {
        for engine in ["cpu", "reference"] {
            let script = format!(
                "ulimit -d 400000; exec $0 run {file} -n 1 --max-memory 100M --engine {engine}"
            );
            folder.run_script(&script).fails(2, &["MB", "that it may use"]);
        }
    }
    assert!(matches!(
        Start::open_within(folder.path("long.rle"), 100_000_000),
        Err(Error::TooLarge(_))
    ));
}

/// Windows gives the main thread an eighth of what Linux does.
#[test]
#[cfg_attr(not(unix), ignore = "needs ulimit")]
fn a_stack_of_one_megabyte_is_enough() {
    for job in [
        "acorn --until settled --plot p.svg -o a.gif --every 500 -o a.mc",
        "--soup 0.5 --size 300 -n 40 --engine gpu --tuning hardware",
    ] {
        Folder::new().run_script(&format!("ulimit -s 1024; exec $0 run {job}")).ok();
    }
}
