//! `audit`: its gates and baseline here, and its rules and formats beside.

mod formats;
mod rules;
mod usual_filter;

use serde_json::json;

use crate::project::{Project, assert_contains, small_shop};

/// The small shop with more tables, and more C# in its namespace.
fn shop_with(sql: &str, code: &str) -> Project {
    let project = small_shop();
    project.write("db.sql", project.read("db.sql") + sql);
    project.write("src/Order.cs", project.read("src/Order.cs") + code);
    project
}

fn half_explained() -> Project {
    shop_with("CREATE TABLE Tickets (Id int, Kind int)", "")
}

#[test]
fn only_a_gate_makes_it_fail() {
    let project = half_explained();
    let coverage = &project.run("audit --format json").succeeds().json()["coverage"];
    assert_eq!(
        (&coverage["percent"], &coverage["tables"][1]["code_like"]),
        (&json!(50.0), &json!(1))
    );

    project
        .run("audit --min-coverage 50% --fail-on error")
        .succeeds();
    let low = project.run("audit --min-coverage 50.1").finds_fault();
    assert_contains(&low.stderr, "coverage is 50%, below the minimum of 50.1%");
    project.run("audit --fail-on warning").finds_fault();
    project
        .run("audit --min-coverage 101")
        .fails_with("from 0 to 100");

    project.write(
        "schemagloss.toml",
        project.read("schemagloss.toml") + "[audit]\nmin_coverage = 80",
    );
    project.run("audit").finds_fault();
    project.run("audit --min-coverage 10").succeeds();
}

#[test]
fn a_baseline_lets_old_findings_pass_and_fails_on_new_ones() {
    let project = half_explained();
    let audit = |flags: &str| project.run(&format!("audit --baseline old.json {flags}"));
    audit("").fails_with("add --update-baseline");
    audit("--update-baseline").succeeds();
    audit("--fail-on info").succeeds();

    project.edit("db.sql", "Kind int", "Mode int");
    let report = audit("--format json").finds_fault().json();
    assert_eq!(report["baseline"], json!({ "accepted": 2, "fixed": 1 }));
    assert_eq!(report["findings"].as_array().unwrap().len(), 1);
    assert_eq!(report["findings"][0]["column"], "Mode");

    project
        .run("audit --baseline db.sql --update-baseline")
        .fails_with("db.sql was not written by");
    project
        .run("audit --update-baseline")
        .fails_with("pass --baseline FILE");
}

#[test]
fn a_rule_is_switched_off_everywhere_or_by_table_or_column() {
    let project = half_explained();
    project
        .run("audit --fail-on warning --ignore unexplained-code")
        .succeeds();
    project
        .run("audit --ignore unexplained")
        .fails_with("did you mean `unexplained-code`?");
    for (entry, code) in [
        ("tables.'Tick*'", 0),
        ("columns.'*.Kind'", 0),
        ("columns.'Tickets.Id'", 1),
    ] {
        project.write(
            "notes.toml",
            format!("[{entry}]\nignore = ['unexplained-code']"),
        );
        assert_eq!(
            project.run("audit --fail-on warning").code,
            Some(code),
            "{entry}"
        );
    }
}

#[test]
fn names_that_say_nothing_are_no_coverage_and_no_meaning() {
    let project = half_explained();
    let prompt_with = |note: &str| {
        project.write("notes.toml", format!("[columns.'Tickets.Kind']\n{note}"));
        let run = project.run("audit --min-coverage 100").finds_fault();
        assert_contains(&run.stdout, "warning[unexplained-code] dbo.Tickets.Kind");
        project.run("build --strict").succeeds();
        project.read("out/tables/dbo.Tickets.txt")
    };
    let bare = prompt_with("");
    for note in [
        "values = { 1 = '1' }",
        "values = { 1 = 'TODO', 2 = '?' }",
        "description = '1 = todo'",
    ] {
        assert_eq!(prompt_with(note), bare);
    }
    assert_contains(
        &prompt_with("values = { 1 = 'Bug', 2 = 'TODO' }"),
        "includes 1=Bug\n",
    );

    project.write(
        "notes.toml",
        "columns.'Tickets.Kind'.values = { 1 = 'Todo', 2 = 'Done' }",
    );
    project.run("audit --min-coverage 100").succeeds();
}

#[test]
fn waived_columns_are_counted_and_waiving_them_all_is_a_warning() {
    let project = half_explained();
    project.write("notes.toml", "columns.'*.Kind'.enum = false");
    let run = project
        .run("audit --min-coverage 100 --fail-on warning")
        .succeeds();
    assert_contains(&run.stdout, "Waived     1 more");

    project.write("notes.toml", "columns.'*.*'.enum = false");
    let report = project
        .run("audit --fail-on warning --format json")
        .finds_fault()
        .json();
    assert_eq!(report["coverage"]["waived"], 2);
    assert_eq!(report["findings"][0]["rule"], "blanket-waiver");
}
