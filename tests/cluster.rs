//! Real MPI ranks on this one machine.

use std::process::{Command, Stdio};

use crate::support::{Folder, Ran, Running, program, wait_until};

fn mpirun(folder: &Folder, ranks: usize, arguments: &str) -> Command {
    let mut command = folder.tool("mpirun", &format!("-n {ranks}"));
    command
        .arg(program())
        .args(["run", "--json"])
        .args(arguments.split_whitespace())
        .stdin(Stdio::null());
    command
}

fn on_ranks(folder: &Folder, ranks: usize, arguments: &str) -> Ran {
    mpirun(folder, ranks, arguments).output().expect("Open MPI is installed").into()
}

#[test]
#[cfg_attr(not(feature = "mpi"), ignore = "needs the mpi feature")]
fn the_report_is_the_same_for_any_number_of_ranks() {
    let folder = Folder::new();
    let jobs: [(&str, &[usize]); 20] = [
        ("--soup 0.4 --size 1001x1103 -n 203 --verify", &[1, 2, 3, 4]),
        ("--soup 0.4 --size 77x59 --topology bounded -n 101", &[2, 3, 4]),
        ("--soup 0.4 --size 40x5 --rule B03/S23 -n 9", &[4]),
        ("--soup 0.4 --size 40x5 --rule B013568/S01 --b0 relative -n 9", &[2]),
        (
            "--soup 0.4 --rule B013568/S01:P50,90 --b0 relative -n 71 --stats /dev/null --every 7",
            &[3],
        ),
        ("--soup 0.4 --size 90x70 --rule 345/2/4 -n 30", &[3]),
        ("--soup 0.5 --size 120x90 --rule Bosco -n 40", &[3]),
        ("wireworld-diode --size 30x6 -n 57", &[2]),
        ("langtons-ant --size 70x60 -n 12000 --engine cpu", &[2]),
        ("--soup 0.4 --size 1000x301 -n 128 --engine gpu", &[2]),
        ("--soup 0.4 --size 2101x200 -n 75 --engine gpu --tuning hardware", &[3]),
        // Empty edge rows are skipped, and the shards sleep.
        ("lwss --size 700x900 --at 300,447 -n 3000 --engine cpu", &[2]),
        ("glider --size 700x900 -n 4000 --engine gpu --tuning hardware,tile-rows=64", &[2]),
        ("--soup 0 --size 50x200 --topology bounded --rule B01/S1 -n 64", &[2]),
        ("glider --size 13x11 --until periodic", &[3]),
        ("--soup 0.4 --size 501x403 --synchrony 0.8 --noise 0.01 --seed 7 -n 99", &[2, 3, 4]),
        ("--soup 0 --size 77x59 --topology bounded --noise 0.001 -n 101", &[2, 3]),
        ("--soup 0.4 --size 40x5 --synchrony 0.6 -n 9 --average-from 2", &[2, 4]),
        ("acorn --size 300x400 --at 99,197 --synchrony 0.5 -n 300", &[2]),
        ("--soup 0.4 --size 1000x201 --synchrony 0.9 --noise 0.01 -n 70 --engine gpu", &[3]),
    ];
    for (job, counts) in jobs {
        let alone = folder.report(job);
        for &ranks in counts {
            let shared = on_ranks(&folder, ranks, job).json();
            for key in
                ["generation", "population", "bbox", "digest", "outcome", "engine", "mean_density"]
            {
                assert_eq!(shared[key], alone[key], "{key} of {job} on {ranks} ranks");
            }
        }
    }
}

#[test]
#[cfg_attr(not(feature = "mpi"), ignore = "needs the mpi feature")]
fn births_are_counted_on_a_cluster_too() {
    let (folder, job) =
        (Folder::new(), "--soup 0.4 --size 90x200 -n 40 --every 20 --columns births,bbox");
    folder.report(&format!("{job} --stats alone.csv"));
    on_ranks(&folder, 2, &format!("{job} --stats shared.csv")).ok();
    assert_eq!(folder.text("shared.csv"), folder.text("alone.csv"));
}

#[test]
#[cfg_attr(not(feature = "mpi"), ignore = "needs the mpi feature")]
fn files_are_those_of_one_process_and_a_checkpoint_resumes_on_other_ranks() {
    let (folder, job) = (Folder::new(), "--soup 0.4 --size 300x401 --every 50");
    folder.report(&format!("{job} -n 200 --stats alone.csv -o alone.rle -o alone.png"));
    for (ranks, last) in [(3, 70), (2, 130), (4, 200)] {
        on_ranks(&folder, ranks, &format!("{job} -n {last} --checkpoint job.lwc --stats shared.csv -o shared.rle -o shared.png")).ok();
    }
    for extension in ["csv", "rle", "png"] {
        assert!(
            folder.bytes(&format!("shared.{extension}"))
                == folder.bytes(&format!("alone.{extension}")),
            "{extension}"
        );
    }
}

#[test]
#[cfg_attr(not(feature = "mpi"), ignore = "needs the mpi feature")]
fn what_a_cluster_cannot_run_is_refused_once() {
    let folder = Folder::new();
    for (job, why) in [
        ("glider -n 1", "--size"),
        ("--soup 0.5 --size 2000000000 -n 1", "largest square"),
        ("missing.rle -n 1", "missing.rle"),
        ("glider --size 64 -n 1 --engine hashlife", "one process only: use --engine cpu"),
    ] {
        let ran = on_ranks(&folder, 2, job);
        assert_eq!(ran.err.matches("error:").count(), 1, "{}", ran.err);
        ran.fails(2, &[why]);
    }
}

#[test]
#[cfg_attr(not(feature = "mpi"), ignore = "needs the mpi feature")]
fn a_rank_that_fails_ends_the_job() {
    let (folder, job) = (Folder::new(), "--soup 0.4 --size 600 --rule B34/S34 -n 1e12");
    // Open MPI now and then garbles its own notice of the abort, and says that it did.
    (0..20)
        .map(|_| on_ranks(&folder, 2, &format!("{job} --engine gpu --tuning lose-device=9")))
        .inspect(|ran| assert_eq!(ran.status, Some(1), "{}", ran.err))
        .find(|ran| !ran.err.contains("show_help.c"))
        .expect("Open MPI garbled every notice")
        .fails(1, &["on rank", "GPU failed", "MPI_ABORT"]);

    let mut command =
        mpirun(&folder, 3, &format!("{job} --checkpoint job.lwc --checkpoint-every 10ms"));
    let mut launcher = Running::start(command.stderr(Stdio::null()));
    wait_until("a checkpoint", || folder.path("job.lwc").exists());
    Ran::from(folder.tool("pkill", &format!("-KILL -n -P {}", launcher.0.id())).output().unwrap())
        .ok();
    assert_ne!(launcher.status(), Some(0));
    folder.report("job.lwc -n 0");
}

#[test]
#[cfg_attr(not(feature = "mpi"), ignore = "needs the mpi feature")]
fn a_rank_whose_gpu_is_wrong_takes_the_cpu() {
    let (folder, job) = (Folder::new(), "--soup 0.4 --size 300x200 -n 70");
    let ran = on_ranks(&folder, 2, &format!("{job} --engine gpu --tuning hardware,miscompile=all"));
    assert!(
        ran.err.contains("on rank 0 and 1 more") && ran.err.contains("so this runs on the CPU"),
        "{}",
        ran.err
    );
    assert_eq!(ran.json()["digest"], folder.report(job)["digest"]);
}

#[test]
#[cfg_attr(not(feature = "mpi"), ignore = "needs the mpi feature")]
fn ranks_agree_on_one_engine_and_each_is_reported() {
    let (folder, job) = (Folder::new(), "--soup 0.001 --size 2048 --until still --tuning hardware");
    let engines = |report: &serde_json::Value| -> Vec<String> {
        let ranks = report["placement"].as_array().unwrap().iter().enumerate();
        let engine = |(number, rank): (usize, &serde_json::Value)| {
            assert!(rank["rank"] == number && rank["host"] != "");
            assert_eq!(rank["adapter"].is_null(), rank["engine"] == "cpu");
            rank["engine"].as_str().unwrap().into()
        };
        ranks.map(engine).collect()
    };
    let equal = on_ranks(&folder, 2, job).json();
    assert_eq!(engines(&equal), ["gpu", "gpu"]);

    let mut command = mpirun(&folder, 2, job);
    command.args([":", "-n", "1", "env", "VK_ICD_FILENAMES=none"]).arg(program()).arg("run");
    let ran = Ran::from(command.output().unwrap());
    assert!(
        ran.err
            .contains("on rank 2, no GPU driver was found, so this runs on the CPU on every rank"),
        "{}",
        ran.err
    );
    let unequal = ran.json();
    assert_eq!(engines(&unequal), ["cpu"; 3]);
    assert_eq!((&unequal["engine"], &unequal["digest"]), (&"cpu".into(), &equal["digest"]));
}
