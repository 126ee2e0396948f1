//! The library in a forked child, which is how Python's `multiprocessing` starts its workers.

use std::process::Command;

use lifewarp::EngineKind::{Cpu, Gpu};
use lifewarp::{Options, SearchOptions, Simulation, SoupSearch, Start};

use crate::support::{Folder, Ran, size};

/// Whether this is a process in which only the test `name` runs. If not, it runs such a process. A
/// child that is forked beside other tests could inherit a lock that one of them holds.
fn is_alone(name: &str) -> bool {
    if std::env::var_os("LIFEWARP_TEST_ALONE").is_some() {
        return true;
    }
    let mut alone = Command::new(std::env::current_exe().unwrap());
    alone.args(["--exact", "--nocapture", &format!("forking::{name}")]);
    let ran = Ran::from(alone.env("LIFEWARP_TEST_ALONE", "").output().unwrap()).ok();
    assert!(ran.out.contains("1 passed"), "{}", ran.out);
    false
}

/// Fails if `work` panics or hangs in a forked child.
fn in_a_child(work: impl FnOnce()) {
    // SAFETY: the child runs only `work`, and leaves without unwinding into the test harness.
    unsafe {
        let child = libc::fork();
        if child == 0 {
            // This only keeps a broken test from hanging.
            libc::alarm(90);
            let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(work));
            libc::_exit(outcome.is_err().into());
        }
        let mut status = -1;
        libc::waitpid(child, &mut status, 0);
        assert_eq!(status, 0);
    }
}

fn soup() -> Start {
    Start::soup(0.4, 1).size(size(6000, 6000))
}

#[test]
fn a_child_steps_and_saves_what_its_parent_began() {
    if !is_alone("a_child_steps_and_saves_what_its_parent_began") {
        return;
    }
    let (folder, mut options) = (Folder::new(), Options::from(Cpu));
    options.threads = Some(2.try_into().unwrap());
    let mut life = Simulation::with_options(&soup(), &options).unwrap();
    life.step(32).unwrap();
    life.save(folder.path("parent.lwc")).unwrap();
    in_a_child(|| {
        life.step(32).unwrap();
        life.save(folder.path("child.lwc")).unwrap();
    });
    life.step(32).unwrap();
    assert_eq!(
        folder.report("child.lwc -n 0")["digest"],
        life.census().unwrap().digest.to_string()
    );
    in_a_child(|| drop(life));
}

#[test]
fn a_child_is_told_that_it_cannot_use_its_parents_gpu() {
    if !is_alone("a_child_is_told_that_it_cannot_use_its_parents_gpu") {
        return;
    }
    let start = Start::soup(0.4, 1).size(size(300, 300));
    let mut life = Some(Simulation::with_options(&start, &Gpu.into()).unwrap());
    life.as_mut().unwrap().step(32).unwrap();
    in_a_child(|| {
        let mut inherited = life.take().unwrap();
        let stepped = inherited.step(32).and_then(|()| inherited.census().map(drop));
        let created = Simulation::with_options(&start, &Gpu.into()).map(drop);
        for error in [stepped.unwrap_err(), created.unwrap_err()] {
            assert!(error.to_string().contains("fork"), "{error}");
        }
        drop(inherited);
        let mut automatic = Simulation::new(&soup()).unwrap();
        automatic.step(1).unwrap();
    });
    life.unwrap().step(32).unwrap();
}

#[test]
fn children_search_different_soups() {
    if !is_alone("children_search_different_soups") {
        return;
    }
    let (folder, mut options) = (Folder::new(), SearchOptions::default());
    options.soups = Some(0);
    let random_root = || SoupSearch::new(&options).unwrap().finish().unwrap().root;
    random_root();
    for name in ["first", "second"] {
        in_a_child(|| folder.write(name, random_root()));
    }
    assert_ne!(folder.text("first"), folder.text("second"));
}
