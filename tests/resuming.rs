//! Resuming a log or an animation: only a job's own file is resumed, in whatever form it was saved.

use std::process::Stdio;

use crate::support::{Folder, Running, in_project, wait_until};

/// The file as spreadsheets and editors may save it again. Its fields are separated by `delimiter`.
fn saved_again(text: &str, delimiter: char) -> Vec<(&'static str, Vec<u8>)> {
    let rewrite = |separator: &str, change: &dyn Fn(&str) -> String| -> String {
        let row =
            |line: &str| line.split(delimiter).map(change).collect::<Vec<_>>().join(separator);
        text.lines().map(|line| row(line) + "\n").collect()
    };
    let quoted = rewrite(",", &|field| format!("\"{field}\""));
    let german = rewrite(";", &|field| as_a_spreadsheet_shows(field).replace('.', ","));
    let tabs = rewrite("\t", &str::to_owned).replace('\n', "\r\n");
    let utf_16 = format!("\u{feff}{tabs}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    vec![
        ("CRLF and a BOM", format!("\u{feff}{}", text.replace('\n', "\r\n")).into()),
        ("no last line end", text.trim_end_matches('\n').into()),
        ("blank lines", text.replace('\n', "\n\n").into()),
        ("quotes", quoted.into()),
        ("rounded", rewrite(",", &as_a_spreadsheet_shows).into()),
        ("semicolons and decimal commas", german.clone().into()),
        (
            "a sep line and empty cells",
            format!("sep=;\n{};;\n", german.replace('\n', ";\n")).into(),
        ),
        ("UTF-16 with tabs", utf_16),
    ]
}

/// As Excel's General format does, which also takes some digests for numbers.
fn as_a_spreadsheet_shows(field: &str) -> String {
    match field.parse::<f64>() {
        Ok(number) if number.abs() >= 1e11 => format!("{number:.5E}").replace('E', "E+"),
        Ok(number) => ((number * 1e6).round() / 1e6).to_string(),
        Err(_) => field.into(),
    }
}

fn fresh_sweep(job: &str) -> String {
    Folder::new().run(&format!("sweep {job} --csv -")).ok().out
}

fn first_lines(text: &str, count: usize) -> String {
    text.split_inclusive('\n').take(count).collect()
}

fn release_2_sweep(name: &str) -> String {
    std::fs::read_to_string(in_project("tests/format-sweep-2").join(name)).unwrap()
}

#[track_caller]
fn assert_sweep_resumes(file: impl AsRef<[u8]>, job: &str, rows: u64, what: &str) {
    let folder = Folder::new();
    folder.write("a.csv", file);
    let resumed = folder.run(&format!("sweep {job} --csv a.csv --json"));
    assert_eq!(resumed.status, Some(0), "{what}: {}", resumed.err);
    let (resumed, fresh) = (resumed.json(), folder.run(&format!("sweep {job} --json")).json());
    assert_eq!((&resumed["resumed"], &resumed["means"]), (&rows.into(), &fresh["means"]), "{what}");
    assert_eq!(folder.text("a.csv"), fresh_sweep(job), "{what}");
}

#[test]
fn a_stored_sweep_with_noise_and_time_averages_takes_more_seeds() {
    let file = std::fs::read(in_project("tests/format-sweep-3/noise.csv")).unwrap();
    let job =
        "--soup 0.4 --seed 0..2 --size 20 --synchrony 0.8,1 --noise 0,0.01 -n 60 --average-from 30";
    assert_sweep_resumes(file, job, 8, "more seeds");
}

#[track_caller]
fn assert_sweep_is_refused(file: &str, job: &str, why: &str) {
    let folder = Folder::new();
    folder.write("a.csv", file);
    folder.run(&format!("sweep {job} --csv a.csv")).fails(2, &["left as it is", why]);
    assert_eq!(folder.text("a.csv"), file);
}

#[test]
fn a_sweeps_rows_say_whose_they_are() {
    assert_eq!(
        fresh_sweep("--soup 0.95 --size 64 --until still -n 1000 --max-population 4000"),
        "rule,width,height,soup,seed,generation,population,density,outcome,since,period,digest,\
         topology,limit,until,max_population,job,synchrony,noise,mean_density\n\
         B3/S23,64,64,0.95,0,1,0,0.0,extinct,1,1,00000000000000000000000000000000,\
         torus,1000,still,4000,j07192143,1.0,0.0,\n"
    );
}

#[test]
fn a_sweep_refuses_the_rows_of_any_other_job() {
    // The last run dies out at once, and so ends alike in all of these sweeps.
    let job = "--soup 0.3,0.95 --size 64";
    let file = fresh_sweep(&format!("{job} -n 1000"));
    for (flags, why) in [
        ("-n 1000 --topology bounded", "the topology 'torus', not bounded"),
        ("-n 1000 --topology klein", "not klein"),
        ("-n 1000 --topology infinite", "not infinite"),
        ("--to 999", "another limit"),
        ("-n 1000 --until periodic", "another stop condition"),
        ("-n 1000 --max-population 1300", "population limit"),
        ("-n 1000 --rule HighLife", "with the rule 'B3/S23'"),
    ] {
        assert_sweep_is_refused(&file, &format!("{job} {flags}"), why);
    }
    assert_sweep_resumes(&file, &format!("{job} --to 1000"), 2, "the same limit in other words");
    // Both die out on the second grid, so the last rows agree.
    let file = fresh_sweep("3o! --size 20,3x1 -n 9 --topology bounded");
    assert_sweep_is_refused(&file, "obo! --size 20,3x1 -n 9 --topology bounded", "another start");
}

#[test]
fn a_sweep_resumes_after_a_spreadsheet_has_saved_it() {
    for job in [
        "--soup 0.1234567891,0.99 --seed 0..2 --size 30 -n 50",
        "--soup 0.99,0.3 --seed 18446744073709551613..18446744073709551615 --size 9 --until periodic",
        "--soup 0.3,0.4 --seed 0..2 --size 7 -n 123456789012345678",
    ] {
        let today = first_lines(&fresh_sweep(job), 6);
        let twelve_columns = |line: &str| line.split(',').take(12).collect::<Vec<_>>().join(",");
        let release_2: String = today.lines().map(|line| twelve_columns(line) + "\n").collect();
        for file in [today, release_2] {
            for (what, bytes) in saved_again(&file, ',') {
                assert_sweep_resumes(bytes, job, 5, what);
            }
        }
    }
}

#[test]
fn a_random_sweep_with_time_averages_resumes_after_a_spreadsheet_or_a_kill() {
    let job = "--soup 0.4 --seed 0..1 --size 100 --synchrony 0.7,0.70000001 --noise 0,1e-9 -n 250 --average-from 50";
    let file = first_lines(&fresh_sweep(job), 6);
    for (what, bytes) in saved_again(&file, ',') {
        // A last row with no line end may have lost digits of its mean, and is done again.
        let has_line_end = bytes.iter().rev().take(2).any(|byte| b"\r\n\x1a".contains(byte));
        assert_sweep_resumes(bytes, job, 4 + u64::from(has_line_end), what);
    }
    assert_sweep_resumes(&file[..file.len() - 3], job, 4, "a torn mean");
    assert_sweep_is_refused(&file, &job.replace("from 50", "from 60"), "another time average");
    assert_sweep_is_refused(&file, &job.replace("0.7,", "0.8,"), "another");
}

#[test]
fn a_sweep_with_longer_lists_adds_to_a_file() {
    for (job, rows) in [
        ("--soup 0.3,0.4 --size 16,300 --rule Life --rule HighLife -n 50", 16),
        ("glider --size 12 --synchrony 0.9,1 --noise 0,0.01 -n 50 --average-from 9", 8),
    ] {
        let file = fresh_sweep(&format!("{job} --seed 3..4"));
        assert_sweep_resumes(&file, &format!("{job} --seed 3..7"), rows, "more seeds");
        assert_sweep_resumes(&file, &format!("{job} --seed 3..4 --size 9"), rows, "more sizes");
        assert_sweep_is_refused(&file, &format!("{job} --seed 5..7"), "list the file's runs too");

        // A kill leaves the new rows after the old ones.
        let (whole, job) =
            (fresh_sweep(&format!("{job} --seed 3..7")), format!("{job} --seed 3..7"));
        let new_rows = whole.split_inclusive('\n').filter(|row| !file.contains(row));
        let killed = file.clone() + &new_rows.take(4).collect::<String>();
        assert_sweep_resumes(&killed, &job, rows + 4, "rows out of order");
        let twice = killed + file.split_inclusive('\n').nth(2).unwrap();
        assert_sweep_is_refused(&twice, &job, &format!("rows 2 and {} are of the same", rows + 5));
    }
    let (folder, job) = (Folder::new(), "sweep --soup 0.1,0.4 --size 16 --until periodic -n 60");
    folder.write("a.csv", release_2_sweep("periodic.csv"));
    folder.run(&format!("{job} --seed 0..5 --csv a.csv")).ok();
    assert_eq!(folder.text("a.csv"), folder.run(&format!("{job} --seed 0..5 --csv -")).ok().out);
}

#[test]
fn a_digest_that_became_a_number_is_restored() {
    let job = "--soup 0.3 --seed 0..3 --size 30 -n 50";
    let file = first_lines(&fresh_sweep(job), 4);
    let damaged = file.replace("7bb93708bdf8a58017da8b6f59634735", "7.12345E+31");
    assert_ne!(damaged, file);
    assert_sweep_resumes(damaged, job, 3, "a digest");
}

#[test]
fn a_sweep_that_was_edited_is_refused_and_nothing_of_the_users_is_lost() {
    let job = "--soup 0.3 --seed 0..3 --size 30 -n 50";
    let file = fresh_sweep(job);
    assert_sweep_is_refused(&file.replace(",50,168,", ",50,169,"), job, "line 2 ends otherwise");
    assert_sweep_is_refused(&format!("{}total,,,,,,417\n", first_lines(&file, 4)), job, "line 5");
}

#[test]
fn a_sweep_resumes_wherever_a_kill_has_cut_its_last_row() {
    let job = "--soup 0.3 --seed 0..2 --size 30 -n 50";
    let file = fresh_sweep(job);
    for length in (first_lines(&file, 2).len()..first_lines(&file, 3).len() - 1).rev().step_by(5) {
        assert_sweep_resumes(&file[..length], job, 1, &file[..length]);
    }
}

#[test]
fn sweeps_of_release_2_resume() {
    for (name, job, rows) in [
        ("torus.csv", "--soup 0.3,0.95,0.5 --size 64 -n 1000", 2),
        ("periodic.csv", "--soup 0.1,0.4,0.5 --seed 0..3 --size 16 --until periodic -n 60", 8),
        ("settled.csv", "--soup 0.4 --seed 0..3 --size 16 --topology infinite --until settled", 3),
        ("sweep-15-digits.csv", "--soup 0.3 --seed 0..5 --size 30 -n 50", 3),
        (
            "history.csv",
            "--soup 0.3 --seed 0..19 --size 16 --rule LifeHistory --until periodic",
            20,
        ),
        (
            "history-limit.csv",
            "--soup 0.3 --seed 0..7 --size 16 --rule LifeHistory --max-population 130 -n 50",
            8,
        ),
    ] {
        assert_sweep_resumes(release_2_sweep(name), job, rows, name);
    }
}

#[test]
fn sweeps_of_release_2_are_not_taken_for_other_jobs() {
    let file = release_2_sweep("torus.csv");
    for (flags, why) in [
        ("--topology bounded", "line 2 ends otherwise"),
        ("--topology klein", "line 2 ends otherwise"),
        ("--topology infinite", "another topology"),
        ("--max-population 1300", "line 2 ends otherwise"),
    ] {
        assert_sweep_is_refused(&file, &format!("--soup 0.3,0.95 --size 64 -n 1000 {flags}"), why);
    }
    let job = "--soup 0.1,0.4 --seed 0..3 --size 16 -n 60";
    assert_sweep_is_refused(&release_2_sweep("periodic.csv"), job, "another stop condition");
    let job = "--soup 0.4 --seed 0..3 --size 16 -n 60 --until periodic";
    assert_sweep_is_refused(&release_2_sweep("plain.csv"), job, "ends otherwise");
}

#[test]
fn statistics_resume_after_a_spreadsheet_has_saved_them() {
    for (job, first, last) in [
        ("--soup 0.4 --size 30 --columns population,density,births --every 3", "20", "40"),
        ("--soup 0.4 --size 30 --columns density", "20", "40"),
        ("diehard --at -50,-9 --columns bbox,deaths --every 20", "150", "200"),
        ("gosper-gun --every 123456789012345", "3e14", "5e14"),
    ] {
        let (folder, files) = (Folder::new(), "--stats a.csv --checkpoint a.lwc");
        folder.report(&format!("{job} -n {first} {files}"));
        let (checkpoint, whole) =
            (folder.bytes("a.lwc"), folder.run(&format!("run {job} -n {last} --stats -")).ok().out);
        for (what, bytes) in saved_again(&folder.text("a.csv"), ',') {
            folder.write("a.lwc", &checkpoint);
            folder.write("a.csv", bytes);
            folder.report(&format!("{job} -n {last} {files}"));
            assert_eq!(folder.text("a.csv"), whole, "{job}: {what}");
        }
    }
}

#[test]
fn statistics_of_another_job_are_known_by_any_of_their_columns() {
    for (own, other, columns) in [
        ("--soup 0.4 --size 30", "--soup 0.4 --size 30 --topology bounded", "density"),
        ("--soup 0.4 --size 30", "--soup 0.4 --size 30 --topology bounded", "births"),
        ("glider", "glider --at -7,0", "population,bbox"),
    ] {
        let (folder, flags) = (Folder::new(), format!("--columns {columns} --stats a.csv"));
        folder.report(&format!("{own} -n 20 {flags} --checkpoint a.lwc"));
        folder.report(&format!("{other} -n 20 {flags}"));
        let before = folder.text("a.csv");
        let resumed = folder.run(&format!("run {own} -n 40 {flags} --checkpoint a.lwc"));
        resumed.fails(2, &["not this job's", "differs"]);
        assert_eq!(folder.text("a.csv"), before);
    }
}

#[test]
fn a_column_that_a_user_added_is_kept() {
    for (job, first, more) in [
        ("run acorn --checkpoint a.lwc --stats a.csv", "-n 2", "-n 4"),
        ("sweep --soup 0.5 --size 8 -n 5 --csv a.csv", "--seed 0..2", "--seed 0..4"),
    ] {
        let (folder, plain) = (Folder::new(), Folder::new());
        folder.run(&format!("{job} {first}")).ok();
        let (text, notes) = (folder.text("a.csv"), ["My notes", "1,5", "", "odd"]);
        let annotate =
            |(line, note): (&str, &str)| format!("{note};{}\r\n", line.replace(',', ";"));
        folder.write("a.csv", text.lines().zip(notes).map(annotate).collect::<String>());
        for _ in 0..2 {
            folder.run(&format!("{job} {more}")).ok();
        }
        plain.run(&format!("{job} {more}")).ok();
        let (text, notes) = (plain.text("a.csv"), ["My notes", "\"1,5\"", "", "odd", "", ""]);
        let expected = text.lines().zip(notes).map(|(line, note)| format!("{line},{note}\n"));
        assert_eq!(folder.text("a.csv"), expected.collect::<String>());
    }
}

#[test]
fn statistics_that_have_lost_rows_are_refused() {
    let (folder, job) = (Folder::new(), "run acorn --checkpoint a.lwc --stats a.csv");
    folder.run(&format!("{job} -n 5")).ok();
    let whole = folder.text("a.csv");
    for deleted in [1..2, 3..4, 6..7, 1..7] {
        let mut lines: Vec<&str> = whole.split_inclusive('\n').collect();
        lines.drain(deleted);
        folder.write("a.csv", lines.concat());
        folder.run(&format!("{job} -n 9")).fails(2, &["gap", "left as it is"]);
        assert_eq!(folder.text("a.csv"), lines.concat());
    }
}

#[test]
fn what_a_user_added_below_a_log_is_not_cut_off() {
    for (job, first, more) in [
        ("run acorn --checkpoint a.lwc --stats a.txt", "-n 5", "-n 9"),
        ("search --root a --checkpoint a.json --each a.txt", "--soups 5", "--soups 9"),
        ("search --root a --checkpoint a.json --csv a.txt", "--soups 5", "--soups 9"),
        ("sweep --soup 0.3 --size 16 -n 10 --csv a.txt", "--seed 0..1", "--seed 0..2"),
    ] {
        let folder = Folder::new();
        folder.run(&format!("{job} {first}")).ok();
        let log = folder.text("a.txt");
        // Many editors put no line end after the last line.
        for added in ["mean,8.5\n", "mean,8.5", ",=AVERAGE(B2:B3)", "done"] {
            folder.write("a.txt", log.clone() + added);
            folder.run(&format!("{job} {more}")).fails(2, &["left as it is", "line"]);
            assert_eq!(folder.text("a.txt"), log.clone() + added);
        }
    }
}

#[test]
fn a_log_resumes_wherever_a_kill_has_cut_the_row_after_its_checkpoint() {
    for (job, first, more) in [
        (
            "run acorn --size 99 --columns density,bbox --checkpoint a.lwc --stats a.txt",
            "-n 5",
            "-n 6",
        ),
        ("search --root réel --checkpoint a.lwc --each a.txt", "--soups 5", "--soups 6"),
        ("search --root réel --checkpoint a.lwc --csv a.txt", "--soups 5", "--soups 6"),
    ] {
        let folder = Folder::new();
        let run = |limit: &str| folder.run(&format!("{job} {limit} --engine cpu")).ok();
        run(first);
        let (checkpoint, covered) = (folder.bytes("a.lwc"), folder.bytes("a.txt").len());
        run(more);
        let whole = folder.bytes("a.txt");
        for length in (covered + 1..whole.len()).take(12) {
            folder.write("a.lwc", &checkpoint);
            folder.write("a.txt", &whole[..length]);
            run(more);
            assert_eq!(folder.bytes("a.txt"), whole, "{job}, cut at {length}");
        }
    }
}

#[test]
fn a_searchs_lines_resume_after_a_spreadsheet_has_saved_them() {
    let (folder, job) = (Folder::new(), "search --root a --checkpoint a.json --each a.tsv");
    folder.run(&format!("{job} --soups 20")).ok();
    let checkpoint = folder.bytes("a.json");
    let whole = folder.run("search --root a --soups 30 --each -").ok().out;
    for (what, bytes) in saved_again(&folder.text("a.tsv"), '\t') {
        folder.write("a.json", &checkpoint);
        folder.write("a.tsv", bytes);
        folder.run(&format!("{job} --soups 30")).ok();
        assert_eq!(folder.text("a.tsv"), whole, "{what}");
    }
}

#[test]
fn a_resumed_animation_holds_the_whole_job() {
    let (folder, job) = (Folder::new(), "r-pentomino --every 3 --label --trails");
    let files = "-o a.gif -o a-%02d.png --checkpoint a.lwc";
    let assert_whole = |last: u64, flags: &str| {
        let resumed = folder.run(&format!("run {job} -n {last} {flags} {files}")).ok();
        folder.report(&format!("{job} -n {last} {flags} -o whole.gif -o whole-%02d.png"));
        for ending in [".gif", "-00.png", &format!("-{:02}.png", last / 3)] {
            let [own, whole] = ["a", "whole"].map(|name| folder.bytes(&format!("{name}{ending}")));
            assert!(own == whole, "{ending} at {last}");
        }
        resumed.err.contains("computed again")
    };
    assert!(!assert_whole(20, "") && !assert_whole(30, "") && !assert_whole(40, "--theme light"));
    assert!(assert_whole(50, "--scale 1/2"));
    std::fs::remove_file(folder.path("a.lwc.frames")).unwrap();
    assert!(assert_whole(60, "--scale 1/2"));
    let mut damaged = folder.bytes("a.lwc.frames");
    damaged[110] ^= 1;
    folder.write("a.lwc.frames", damaged);
    assert!(assert_whole(70, "--scale 1/2"));
    folder.report(&format!("r-pentomino -n {} --checkpoint a.lwc", 80));
    assert!(assert_whole(90, "--scale 1/2"));
}

#[test]
fn an_animation_keeps_its_frames_through_a_kill() {
    let (folder, job) = (Folder::new(), "--soup 0.4 --size 40 --rule B34/S34 --scale 1 --every 50");
    let files = "-o a.gif --checkpoint a.lwc --checkpoint-every 1ms";
    let mut command = folder.command(&format!("run {job} -n 1e12 {files}"));
    let mut running = Running::start(command.stderr(Stdio::null()));
    wait_until("a checkpoint", || folder.path("a.lwc").exists());
    running.kill();
    let last = folder.report("a.lwc -n 100")["generation"].clone();
    let resumed = folder.run(&format!("run {job} -n {last} {files}")).ok();
    assert!(!resumed.err.contains("computed again"), "{}", resumed.err);
    folder.report(&format!("{job} -n {last} -o whole.gif"));
    assert!(folder.bytes("a.gif") == folder.bytes("whole.gif"));
}
