//! Full disks, network shares and NFS. `support/file_systems.c` stands in for the last two.

use std::os::unix::fs::PermissionsExt;
use std::process::{Command, Stdio};

use crate::support::{Folder, Ran, Running, in_project, wait_until};

/// A command for each kind of file that is written, with the file's name last. Each writes over 1 kB.
const WRITERS: [&str; 15] = [
    "search --root a --soups 300 --each out.tsv",
    "search --root a --soups 300 -o out.txt",
    "run acorn -n 900 --stats out.csv",
    "run acorn -n 900 --plot out.svg",
    "sweep --soup 0.1..0.9:0.1 --size 8 -n 5 --plot out.svg",
    "run --soup 0.5 --size 200 -n 1 -o out.lwc",
    "run --soup 0.5 --size 200 -n 1 -o out.rle.gz",
    "run --soup 0.5 --size 200 -n 1 -o out.mc",
    "run --soup 0.5 --size 200 -n 1 -o out.npy",
    "run --soup 0.5 --size 200 -n 1 -o out.png",
    "run --soup 0.5 --size 200 -n 1 -o out.svg",
    // Its frames fit at first, and fill the disk later.
    "run blinker --size 5 --scale 1 -n 99 -o out.gif",
    // Its frames fit, and only the animation does not.
    "run glider --size 5 --scale 99 -n 4 -o out.gif",
    "run glider --size 5 --scale 99 -n 4 -o out.mp4",
    "convert gosper-gun --scale 16 out.svg",
];

/// A folder in which the program runs with `support/file_systems.c` preloaded.
struct NetworkShare(Folder);

impl NetworkShare {
    fn new() -> Self {
        let folder = Folder::new();
        let mut compiler = folder.tool("cc", "-shared -fPIC -o share.so");
        compiler.arg(in_project("tests/support/file_systems.c")).arg("-ldl");
        Ran::from(compiler.output().unwrap()).ok();
        Self(folder)
    }

    fn command(&self, behaviour: &[(&str, &str)], arguments: &str) -> Command {
        let mut command = self.0.command(arguments);
        command.env("LD_PRELOAD", self.0.path("share.so")).envs(behaviour.iter().copied());
        command
    }

    fn run(&self, behaviour: &[(&str, &str)], arguments: &str) -> Ran {
        self.command(behaviour, arguments).output().unwrap().into()
    }
}

fn output_of(command: &str) -> &str {
    command.rsplit(' ').next().unwrap()
}

fn hidden_files(folder: &Folder) -> Vec<String> {
    let entries = std::fs::read_dir(folder.path("")).unwrap();
    let names = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap());
    names.filter(|name| name.starts_with('.')).collect()
}

#[test]
fn a_full_disk_leaves_every_older_file_as_it_was() {
    for command in WRITERS {
        let (folder, name) = (Folder::new(), output_of(command));
        folder.write(name, "older");
        let ran = folder.run_script(&format!("ulimit -f 1; exec $0 {command}"));
        assert!(matches!(ran.status, Some(1 | 2)), "{command}: {:?} {}", ran.status, ran.err);
        assert!(folder.bytes(name) == b"older", "{command}");
        assert_eq!(hidden_files(&folder), [""; 0], "{command}");
    }
}

#[test]
fn a_full_disk_leaves_older_numbered_pictures_unmixed() {
    // The first picture is far smaller than the second.
    let folder = Folder::new();
    let job = "run r-pentomino --size 100 --rule B34/S234 -n 500 --every 500 --scale 8 --lines off -o f-%d.png";
    folder.write("f-0.png", "older");
    folder.run(job).ok();
    let [first, second] = ["f-0.png", "f-1.png"].map(|name| folder.bytes(name).len());
    let kilobytes = first.div_ceil(1024);
    assert!(first > "older".len() && second > 1024 * kilobytes, "{first} {second}");

    folder.write("f-0.png", "older");
    let ran = folder.run_script(&format!("ulimit -f {kilobytes}; exec $0 {job}"));
    ran.fails(1, &["cannot write f-%d.png"]);
    assert_eq!((folder.text("f-0.png"), hidden_files(&folder)), ("older".into(), vec![]));
}

#[test]
fn a_log_that_fills_its_disk_has_only_whole_rows_and_resumes() {
    for (job, file, kilobytes) in [
        ("search --root a --soups 3000 --engine cpu", "--checkpoint a.json --each", 100),
        ("sweep --soup 0.4 --seed 0..999 --size 8 -n 5", "--csv", 20),
    ] {
        let folder = Folder::new();
        let whole = folder.run(&format!("{job} {} -", output_of(file))).ok().out;
        let ran = folder.run_script(&format!("ulimit -f {kilobytes}; exec $0 {job} {file} a.txt"));
        ran.fails(1, &["cannot write a.txt"]);
        let kept = folder.text("a.txt");
        assert!(whole.starts_with(&kept) && (kept.is_empty() || kept.ends_with('\n')), "{job}");
        folder.run(&format!("{job} {file} a.txt")).ok();
        assert!(folder.text("a.txt") == whole, "{job}");
    }
}

#[test]
fn a_log_that_there_is_no_room_to_rewrite_is_left_as_it_was() {
    let (folder, job) = (Folder::new(), "sweep --soup 0.4 --seed 0..99 --size 8 -n 5 --csv a.csv");
    folder.run(job).ok();
    let saved_again = folder.text("a.csv").replace(',', ";");
    folder.write("a.csv", &saved_again);
    folder.run_script(&format!("ulimit -f 1; exec $0 {job}")).fails(1, &["cannot write a.csv"]);
    assert_eq!(folder.text("a.csv"), saved_again);
}

#[test]
fn a_share_that_refuses_to_sync_or_set_permissions_takes_every_file() {
    let jobs = [
        "run acorn -o a.rle -o a.gif --stats a.csv --checkpoint a.lwc --checkpoint-every 0s -n",
        "search --root a -o b.txt --each b.tsv --checkpoint b.json --soups",
        "sweep --soup 0.4 --size 8 -n 5 --csv c.csv --seed 0..2 --seed",
    ];
    for error in [libc::ENOTSUP, libc::EINVAL, libc::ENOTTY] {
        let (share, plain, error) = (NetworkShare::new(), Folder::new(), error.to_string());
        share.0.write("a.rle", "private");
        std::fs::set_permissions(share.0.path("a.rle"), PermissionsExt::from_mode(0o600)).unwrap();
        for job in jobs {
            let more = if job.starts_with("sweep") { "5,9" } else { "9" };
            for amount in ["5", more] {
                share
                    .run(&[("SYNC_ERRNO", &error), ("NO_CHMOD", "")], &format!("{job} {amount}"))
                    .ok();
            }
            plain.run(&format!("{job} {more}")).ok();
        }
        for name in ["a.rle", "a.gif", "a.csv", "b.txt", "b.tsv", "c.csv"] {
            assert!(share.0.bytes(name) == plain.bytes(name), "{name}");
        }
        assert_eq!(share.0.path("a.rle").metadata().unwrap().permissions().mode() & 0o777, 0o600);
    }
}

#[test]
fn a_sync_that_reports_lost_data_replaces_no_file() {
    let share = NetworkShare::new();
    for error in [libc::EIO, libc::ENOSPC] {
        for command in &WRITERS[..6] {
            let name = output_of(command);
            share.0.write(name, "older");
            share.run(&[("SYNC_ERRNO", &error.to_string())], command).fails(1, &[name]);
            assert_eq!(share.0.text(name), "older");
        }
    }
}

#[test]
fn on_nfs_a_killed_runs_temporary_file_is_removed() {
    let share = NetworkShare::new();
    share.0.write(".a.rle.lifewarp-123456.tmp", "half a pattern");
    share.run(&[("NFS_LOCKS", "")], "run glider -n 1 -o a.rle").ok();
    assert_eq!(hidden_files(&share.0), [""; 0]);
}

#[test]
fn another_users_abandoned_lock_file_still_leaves_a_run_locked() {
    let not_ours = ("NOT_OURS", ".a.rle.lifewarp.lock");
    for behaviour in [&[not_ours][..], &[not_ours, ("NFS_LOCKS", "")]] {
        let (share, job) =
            (NetworkShare::new(), "run --soup 0.4 --size 99 --rule B34/S34 -o a.rle");
        share.0.write(".a.rle.lifewarp.lock", "");
        let endless = format!("{job} -n 1e15 --checkpoint a.lwc --checkpoint-every 10ms");
        let mut first = Running::start(share.command(behaviour, &endless).stderr(Stdio::null()));
        wait_until("a checkpoint", || share.0.path("a.lwc").exists());
        for second in [&*format!("{job} -n 1"), "convert glider a.rle"] {
            share.run(behaviour, second).fails(2, &["in use by another run"]);
            // The lock file's owner is kept out too.
            share.0.run(second).fails(2, &["in use by another run"]);
        }
        first.kill();
        share.run(behaviour, &format!("{job} -n 1")).ok();
    }
}
