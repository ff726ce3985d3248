//! The GitHub Action's script, on a real repository. It needs bash and git.
#![cfg(unix)]

use std::env;
use std::path::Path;
use std::process::Command;

use crate::project::{Project, Run, assert_contains, small_shop};

fn in_project(project: &Project, program: &str) -> Command {
    let mut command = Command::new(program);
    command.current_dir(project.path(""));
    // A git hook that runs the tests would point git at its own repository.
    for name in ["GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE"] {
        command.env_remove(name);
    }
    command
}

fn run_action(project: &Project, accept: &str) -> Run {
    let binaries = Path::new(env!("CARGO_BIN_EXE_schemagloss"))
        .parent()
        .unwrap();
    let path = format!("{}:{}", binaries.display(), env::var("PATH").unwrap());
    let inputs = [
        ("OUT", "out"),
        ("CHECK", "true"),
        ("AUDIT", "true"),
        ("ACCEPT", accept),
        ("BASE", "HEAD"),
    ];
    Run::of(
        in_project(project, "bash")
            .arg(concat!(
                env!("CARGO_MANIFEST_DIR"),
                "/.github/action/run.sh"
            ))
            .envs(inputs)
            .env("PATH", path)
            .env("TMPDIR", project.path(""))
            .env("GITHUB_STEP_SUMMARY", "summary.md"),
    )
}

#[test]
fn a_renumbering_fails_the_job_although_it_was_rebuilt() {
    let project = small_shop();
    project.run("build").succeeds();
    let commit =
        "-c user.name=t -c user.email=t@example.invalid -c commit.gpgsign=false commit -m base";
    for arguments in ["init", "add --force .", commit] {
        Run::of(in_project(&project, "git").args(arguments.split(' '))).succeeds();
    }
    project.edit("src/Order.cs", "New, Paid", "New, Held, Paid");
    project.run("build").succeeds();

    run_action(&project, "").finds_fault();
    let summary = project.read("summary.md");
    assert_contains(&summary, "1 meant Paid, now Held");
    assert_contains(&summary, "## Schema audit");
    run_action(&project, "Orders.Status\n").succeeds();
}
