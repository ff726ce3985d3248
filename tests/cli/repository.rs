//! Merges, `--against-ref` and the recipes' scripts, on real repositories. They need bash and git.
#![cfg(unix)]

use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;
use std::{env, fs};

use crate::project::{Project, Run, assert_contains, loans};

const SWAP: [&str; 2] = ["Issued = 2, Overdue = 3", "Issued = 3, Overdue = 2"];

/// Runs a script that stops at the first failure. Programs in the project's `bin` come first.
fn shell(project: &Project, script: &str) -> Run {
    let binaries = Path::new(env!("CARGO_BIN_EXE_schemagloss"))
        .parent()
        .unwrap();
    let path = format!(
        "{}:{}:{}",
        project.path("bin").display(),
        binaries.display(),
        env::var("PATH").unwrap()
    );
    let mut command = Command::new("bash");
    command.current_dir(project.path("")).args(["-ec", script]);
    // A git hook that runs the tests would point git at its own repository.
    for name in ["GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE"] {
        command.env_remove(name);
    }
    Run::of(command.envs([("PATH", &*path), ("GIT_CONFIG_GLOBAL", "/dev/null")]))
}

fn commit(project: &Project) {
    shell(
        project,
        "schemagloss build; git add --all; git commit -qm change",
    )
    .succeeds();
}

/// On `main`, with its artifacts in a folder that is not the default one.
fn repository(project: Project) -> Project {
    project.append("schemagloss.toml", "out = 'docs/db prompt'\n");
    project.write(
        ".gitignore",
        "/bin\n/summary.md\n/changes.md\n/remote\n/clone\n/audit.html\n",
    );
    let start =
        "git init -qb main; git config user.name t; git config user.email t@example.invalid";
    shell(&project, start).succeeds();
    commit(&project);
    project
}

fn on_branch(project: &Project, name: &str, file: &str, [old, new]: [&str; 2]) {
    shell(project, &format!("git checkout -qb {name} main")).succeeds();
    project.edit(file, old, new);
    commit(project);
}

fn with_cards() -> Project {
    let project = loans();
    project.append(
        "db.sql",
        "CREATE TABLE Cards (Id int PRIMARY KEY, Kind int)\n",
    );
    project.write(
        "src/Card.cs",
        "public enum CardKind { Debit, Credit, Gift }",
    );
    project.write("notes.toml", "columns.'Cards.Kind'.enum = 'CardKind'");
    project
}

#[test]
fn changes_to_two_enums_and_to_neighbouring_tables_merge_and_pass() {
    let project = repository(with_cards());
    on_branch(&project, "a", "src/Loan.cs", [", Overdue = 3", ""]);
    project.edit(
        "db.sql",
        "State int NOT NULL",
        "State int NOT NULL, Amount money",
    );
    commit(&project);
    on_branch(&project, "b", "src/Card.cs", [", Gift", ""]);
    project.edit("db.sql", "Kind int", "Kind int, Ends date");
    commit(&project);

    shell(
        &project,
        "git merge -q --no-edit a; schemagloss check --against-ref a",
    )
    .succeeds();
    let fresh = "git clone -q . clone; cd clone; test ! -e docs/*/manifest.json; schemagloss check
        schemagloss build; test -z \"$(git status --porcelain)\"";
    shell(&project, fresh).succeeds();
}

#[test]
fn a_build_settles_a_conflict_and_keeps_both_ledgers() {
    let project = loans();
    project.edit("src/Loan.cs", "Issued = 2,", "\n\nIssued = 2,\n\n");
    let project = repository(project);
    on_branch(&project, "a", "src/Loan.cs", ["Draft = 1,", ""]);
    on_branch(&project, "b", "src/Loan.cs", ["Overdue = 3", ""]);
    assert_contains(&shell(&project, "git merge a").stdout, "prompt/schema.json");
    project.run("check").finds_fault();

    commit(&project);
    project.run("check --against-ref a").succeeds();
    let column = &project.json("docs/db prompt/schema.json")["tables"][0]["columns"][1];
    let former = &column["ledger"]["former_values"];
    assert_eq!(
        [&former[0]["name"], &former[1]["name"]],
        ["Draft", "Overdue"]
    );
}

#[test]
fn a_commit_is_read_in_the_folder_that_it_configures() {
    let project = repository(loans());
    project.edit("schemagloss.toml", "docs/db prompt", "moved");
    project.edit("src/Loan.cs", ", Overdue = 3", "");
    project.run("build").succeeds();
    let check = "cd src; schemagloss check --against-ref main";
    assert_contains(
        &shell(&project, check).finds_fault().stdout,
        "does not say that 3 meant Overdue",
    );
    shell(
        &project,
        &format!("schemagloss build --against-ref main; {check}"),
    )
    .succeeds();
    project
        .run("check --against-ref absent")
        .fails_with("cannot find the commit `absent`");
}

fn run_action(project: &Project, base: &str, accept: &str) -> Run {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/.github/action/run.sh");
    let inputs = format!("OUT= CHECK=true AUDIT=true BASE={base} ACCEPT='{accept}'");
    shell(
        project,
        &format!("{inputs} GITHUB_STEP_SUMMARY=summary.md bash '{script}'"),
    )
}

#[test]
fn the_action_fails_on_a_renumbering_although_it_was_rebuilt() {
    let project = repository(loans());
    on_branch(&project, "swap", "src/Loan.cs", SWAP);
    run_action(&project, "main", "").finds_fault();
    let summary = project.read("summary.md");
    assert_contains(&summary, "2 meant Issued, now Overdue");
    assert_contains(&summary, "## Schema audit");
    run_action(&project, "main", "Loans.State\n").succeeds();
}

#[test]
fn the_action_warns_when_the_target_has_no_artifacts() {
    let project = repository(loans());
    shell(&project, "git rm -rq docs; git commit -qm none").succeeds();
    project.run("build").succeeds();
    assert_contains(
        &run_action(&project, "main", "").succeeds().stdout,
        "::warning::",
    );
}

/// The commands of a job in GitLab's recipe.
fn gitlab_script(job: &str) -> String {
    let recipe = include_str!("../../examples/ci/gitlab.yml");
    let (_, job) = recipe.split_once(&format!("\n{job}:\n")).unwrap();
    let lines = job.split_once("  script:\n").unwrap().1.lines();
    let lines = lines.take_while(|line| line.starts_with("    "));
    let command = |line: &str| match line.strip_prefix("    - ") {
        Some(start) => format!("\n{}", start.trim_start_matches(">-")),
        None => line.to_owned(),
    };
    lines
        .filter(|line| !line.contains("# "))
        .map(command)
        .collect()
}

#[test]
fn gitlabs_check_fails_on_a_renumbering() {
    let project = repository(loans());
    on_branch(&project, "swap", "src/Loan.cs", SWAP);
    let job = |base| {
        let start = format!(
            "git config remote.origin.url .; CI_MERGE_REQUEST_DIFF_BASE_SHA=$(git rev-parse {base})"
        );
        shell(&project, &(start + &gitlab_script("check")))
    };
    assert_contains(
        &job("main").finds_fault().stdout,
        "2 meant Issued, now Overdue",
    );
    job("swap").succeeds();
}

#[test]
fn the_nightly_jobs_push_the_configured_snapshot_profile_and_artifacts() {
    let github = include_str!("../../examples/ci/github.yml")
        .split("run: |\n")
        .skip(1);
    let github =
        github.flat_map(|step| step.lines().take_while(|line| line.starts_with("        ")));
    for script in [gitlab_script("refresh"), Vec::from_iter(github).join("\n")] {
        let project = loans();
        project.run("pull --out db/saved.json").succeeds();
        project.edit(
            "schemagloss.toml",
            "'db.sql'",
            "'db/saved.json'\nprofile = 'db/facts.json'",
        );
        project.write("db/facts.json", include_str!("../fixtures/v1/profile.json"));
        let project = repository(project);
        project.edit("db.sql", "State int", "Amount money, State int");
        // In place of a server, `pull` reads the script and `profile` touches its file.
        let stand_in = format!(
            "#!/usr/bin/env bash\n[[ $1 == profile ]] && exec echo >>db/facts.json\n\
             exec '{}' \"${{@/env:SCHEMAGLOSS_DB/db.sql}}\"",
            env!("CARGO_BIN_EXE_schemagloss")
        );
        for (name, text) in [("bin/schemagloss", &*stand_in), ("bin/gh", "#!/bin/sh")] {
            project.write(name, text);
            fs::set_permissions(project.path(name), fs::Permissions::from_mode(0o755)).unwrap();
        }
        let start = "git init -q --bare remote; git remote add origin remote; RUNNER_TEMP=.
            git -C remote config receive.advertisePushOptions true
            PUSH_TOKEN=t CI_SERVER_HOST=example.invalid CI_PROJECT_PATH=p
            git config url.remote.insteadOf https://oauth2:t@example.invalid/p.git\n";
        shell(&project, &format!("{start}{script}")).succeeds();
        let pushed = shell(&project, "git -C remote show --name-only refresh-schema").succeeds();
        for file in [
            "db/saved.json",
            "db/facts.json",
            "docs/db prompt/prompt.txt",
        ] {
            assert_contains(&pushed.stdout, file);
        }
    }
}
