//! Signals, as shells, terminals and batch systems really send them.

use std::process::Stdio;
use std::time::Duration;

use crate::support::{Folder, Running, wait_until};

const JOB: &str = "--soup 0.4 --size 2048 --rule B34/S34 --engine cpu -n 1e12";

fn started(folder: &Folder, script: &str) -> Running {
    let process = Running::start(folder.shell(script).stdout(Stdio::null()).stderr(Stdio::null()));
    process.wait_for_its_handlers();
    process
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs Linux's /proc")]
fn a_signal_that_comes_twice_still_saves() {
    for signal in ["INT", "TERM", "HUP", "XCPU", "USR1"] {
        let folder = Folder::new();
        let mut process = started(&folder, &format!("exec $0 run {JOB} --checkpoint job.lwc"));
        let send = format!("kill -{signal} {}", process.0.id());
        folder.run_script(&format!("{send}; sleep 0.002; {send}; sleep 0.002; {send}"));
        assert_eq!(process.status(), Some(130), "{signal}");
        assert_eq!(folder.report("job.lwc -n 0")["width"], 2048, "{signal}");
    }
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs Linux's /proc")]
fn an_interrupted_run_says_so_in_its_report_and_names_what_it_saves() {
    let folder = Folder::new();
    let job = "gosper-gun --size 50 -n 1e9 --every 1000 -o gun.gif --engine reference --json";
    let mut process = started(&folder, &format!("exec $0 run {job} >report 2>notes"));
    process.signal("INT");
    assert_eq!(process.status(), Some(130));
    assert!(folder.text("report").contains(r#""interrupted":true"#));
    let notes = folder.text("notes");
    assert!(notes.contains("some 1,000,000 frames") && notes.contains("another Ctrl-C"), "{notes}");
}

/// Nobody reads the pipe, so the save never ends.
#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs Linux's /proc")]
fn only_a_deliberate_second_ctrl_c_leaves_a_save_unfinished() {
    let folder = Folder::new();
    let mut process =
        started(&folder, &format!("mkfifo stuck.rle; exec $0 run {JOB} -o stuck.rle -o kept.rle"));
    process.signal("INT");
    wait_until("the regular file", || folder.path("kept.rle").exists());
    std::thread::sleep(Duration::from_millis(600));
    for signal in ["TERM", "HUP"] {
        process.signal(signal);
    }
    std::thread::sleep(Duration::from_millis(200));
    assert!(process.0.try_wait().unwrap().is_none());
    process.signal("INT");
    assert_eq!(process.status(), Some(130));
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs Linux's /proc")]
fn an_ignored_signal_stays_ignored() {
    let folder = Folder::new();
    let mut process = started(
        &folder,
        &format!("exec nohup $0 run {JOB} --checkpoint job.lwc --checkpoint-every 20ms"),
    );
    process.signal("HUP");
    let mut reached = 0;
    for _ in 0..3 {
        wait_until("a later checkpoint", || {
            let saved = folder.path("job.lwc").exists().then(|| folder.report("job.lwc -n 0"));
            let saved = saved.map_or(0, |report| report["generation"].as_u64().unwrap());
            saved > std::mem::replace(&mut reached, saved)
        });
    }
    assert!(process.0.try_wait().unwrap().is_none());
}
