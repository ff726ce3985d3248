//! Follows `docs/first-steps.md` on the example, with the stand-in server and a scripted model.
#![cfg(unix)]

use std::process::Command;

use serde_json::json;

use super::eval::model::{Model, Says, sql};
use super::eval::stage::rows;
use super::query::stage::Stage;
use crate::project::{Project, Run, assert_contains};

const PAGE: &str = include_str!("../../../docs/first-steps.md");

fn git(project: &Project, line: &str) {
    let mut command = Command::new("sh");
    command.current_dir(project.path("")).args(["-ec", line]);
    // A git hook that runs the tests would point git at its own repository.
    for name in ["GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE"] {
        command.env_remove(name);
    }
    Run::of(command.env("GIT_CONFIG_GLOBAL", "/dev/null")).succeeds();
}

/// A block's file is the last name in backticks before it.
fn save(project: &Project, prose: &str, text: &str) {
    match prose.rsplit('`').nth(1).unwrap() {
        "schemagloss.toml" => project.append("schemagloss.toml", text),
        name => project.write(name, text),
    }
}

#[test]
fn every_command_of_the_page_runs_as_it_says() {
    let project = Project::new(&[]);
    let example = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/shop");
    let start = "git init -q; git config user.name t; git config user.email t@example.invalid";
    git(
        &project,
        &format!("cp -R '{example}/src' '{example}/db' .; {start}"),
    );
    let stage = Stage::stand_in(|query| query.contains("Status = 2").then(|| rows(json!([[731]]))));
    let model = Model::start(|call| match call.has("birthday") {
        true => Says::Text("no such data".into()),
        false => sql("SELECT COUNT(*) FROM Orders WHERE Status = 2"),
    });

    let mut printed = String::new();
    for part in Vec::from_iter(PAGE.split("```")).chunks_exact(2) {
        let (language, text) = part[1].split_once('\n').unwrap();
        if language != "sh" {
            save(&project, part[0], text);
            continue;
        }
        for line in text.lines() {
            let Some(arguments) = line.strip_prefix("schemagloss ") else {
                git(
                    &project,
                    &format!("{line}; git update-ref refs/remotes/origin/main HEAD || :"),
                );
                continue;
            };
            let (arguments, code) = arguments
                .split_once("# exits with ")
                .unwrap_or((arguments, "0"));
            let arguments =
                arguments.replace("localhost:8080", &format!("127.0.0.1:{}", model.port));
            let arguments = arguments.replace("NAME", "m");
            let run = Run::of(project.command(&arguments).env("SHOP_DB", &stage.reader));
            assert_eq!(run.code, code.parse().ok(), "{line}: {run:#?}");
            printed += &run.stdout;
        }
    }

    assert_contains(&printed, "For 'Paid', write Status = 2");
    assert_contains(&printed, "731");
    let prompt = project.read("out/prompt.txt");
    assert_contains(&prompt, "'P'=Planned");
    assert!(!prompt.contains("Email"));
    assert_contains(&project.read("runs/first/report.html"), "bare");
}
