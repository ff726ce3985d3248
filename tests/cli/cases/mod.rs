//! Builds each small application under `tests/cases/`, and compares the result with its answers.
//!
//! A `.case` file is a comment, then files under `-- code/PATH --` and `-- db/PATH --`, then
//! `-- expect --`, whose lines `expectations` describes. To run only the cases whose path holds
//! some text: `CASE=efcore/owned cargo test --test cli cases`.

mod expectations;

use std::path::Path;
use std::{env, fs};

use rayon::prelude::*;
use walkdir::WalkDir;

use crate::project::Project;

#[test]
fn every_case_gives_its_answers() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases");
    let wanted = env::var("CASE").unwrap_or_default();
    let names: Vec<String> = (WalkDir::new(&root).sort_by_file_name().into_iter())
        .map(|entry| entry.unwrap().into_path())
        .map(|path| {
            path.strip_prefix(&root)
                .unwrap()
                .to_string_lossy()
                .replace('\\', "/")
        })
        .filter(|name| name.ends_with(".case") && name.contains(&wanted))
        .collect();
    assert!(!names.is_empty(), "no case matches `{wanted}`");

    let faults: Vec<String> = (names.par_iter())
        .flat_map_iter(|name| {
            let faults = run_case(&fs::read_to_string(root.join(name)).unwrap());
            faults
                .into_iter()
                .map(move |fault| format!("{name}: {fault}"))
        })
        .collect();
    assert!(faults.is_empty(), "\n{}\n", faults.join("\n"));
}

fn run_case(text: &str) -> Vec<String> {
    let mut files = sections(text);
    let (last, expected) = files.pop().unwrap();
    assert_eq!(last, "expect", "a case ends with its answers");
    let project = Project::new(&[]);
    for (path, text) in files {
        project.write(path, text);
    }
    let sources = match (project.path("code").exists(), project.path("db").exists()) {
        (true, true) => "--code code --schema db",
        (true, false) => "--code code --schema code",
        (false, _) => "--schema db",
    };
    let run = project.run(&format!("build --no-config {sources} --out out"));
    match run.code {
        Some(0) => expectations::faults(&expected, &project.json("out/schema.json"), &|file| {
            project.read(&format!("out/{file}"))
        }),
        _ => vec![run.stderr],
    }
}

fn sections(text: &str) -> Vec<(&str, String)> {
    let mut sections: Vec<(&str, String)> = Vec::new();
    for line in text.lines() {
        let heading = line
            .strip_prefix("-- ")
            .and_then(|rest| rest.strip_suffix(" --"));
        let is_section =
            |name: &&str| *name == "expect" || name.starts_with("code/") || name.starts_with("db/");
        if let Some(name) = heading.filter(is_section) {
            sections.push((name, String::new()));
        } else if let Some((_, body)) = sections.last_mut() {
            body.extend([line, "\n"]);
        }
    }
    sections
}
