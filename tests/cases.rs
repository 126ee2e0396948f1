//! The inputs in `cases/`, each of which has broken some other Life program.

use crate::support::{Folder, Ran, in_project};

#[test]
fn every_case_gives_its_expected_result_on_cpu_and_gpu() {
    let (folder, table) =
        (Folder::new(), std::fs::read_to_string(in_project("tests/cases/expected.tsv")).unwrap());
    let rows: Vec<Vec<&str>> = table.lines().skip(1).map(|row| row.split('\t').collect()).collect();
    assert!(rows.len() > 20);
    for row in rows {
        let [file, generations, population, bbox, trap] = row[..] else { panic!("{row:?}") };
        let engines: &[&str] = if file == "huge-grid.rle" {
            &["gpu", "cpu"]
        } else {
            &["gpu", "cpu", "reference", "gpu-cell"]
        };
        let mut is_finite = true;
        for &engine in engines {
            if engine == "gpu-cell" && !is_finite {
                continue;
            }
            let mut command =
                folder.command(&format!("run --json -n {generations} --engine {engine}"));
            let report =
                Ran::from(command.arg(in_project("tests/cases").join(file)).output().unwrap())
                    .json();
            let found = report["bbox"].as_object().map_or("-".into(), |bbox| {
                bbox.values().map(ToString::to_string).collect::<Vec<_>>().join(",")
            });
            assert_eq!(
                (report["population"].to_string().as_str(), found.as_str()),
                (population, bbox),
                "{file} on {engine}: {trap}"
            );
            is_finite = !report["width"].is_null();
        }
    }
}

#[test]
fn every_file_from_another_program_gives_its_population() {
    let (folder, cases) = (Folder::new(), in_project("tests/cases/files"));
    let table = std::fs::read_to_string(cases.join("expected.tsv")).unwrap();
    assert_eq!(table.lines().count(), 22);
    let mut wrong = Vec::new();
    for row in table.lines().skip(1) {
        let fields: Vec<&str> = row.split('\t').collect();
        let [file, generations, population, source] = fields[..] else { panic!("{row}") };
        let mut command = folder.command(&format!("run --json -n {generations}"));
        let report = Ran::from(command.arg(cases.join(file)).output().unwrap()).json();
        if report["population"] != population.parse::<u64>().unwrap() {
            wrong.push(format!("{file} has {}, not {population} ({source})", report["population"]));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}
