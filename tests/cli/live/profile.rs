//! Saving a profile, and building with one.

use std::sync::Arc;

use serde_json::json;

use super::server::{Log, OK, Reply, Server, Tls};
use super::{catalog, run_on};
use crate::project::{Project, Run, assert_contains};

const PROFILE: &str = "profile.json";
const SECOND_TABLE: &str = "[sales].[Order Lines]";

/// The first table is empty. The second has 2,000 rows, and no `Note` in any.
fn answer(log: &Log) -> Reply {
    let sql = log.queries.last().unwrap();
    match (
        sql.starts_with("SELECT COUNT_BIG"),
        sql.contains(SECOND_TABLE),
    ) {
        (true, true) => Reply::Rows(vec![json!({"row_count": 2000, "nulls_5": 2000})]),
        (true, false) => Reply::Rows(vec![json!({"row_count": 0})]),
        (false, _) => catalog(log),
    }
}

fn serve(on_query: impl Fn(&Log) -> Reply + Send + Sync + 'static) -> Arc<Server> {
    Server::start(Tls::Absent, |_| OK, on_query)
}

fn profile(project: &Project, server: &Server, flags: &str) -> Run {
    let arguments = format!("profile --schema env:DB --out {PROFILE} {flags}");
    run_on(project, server.port, "Encrypt=Disable", &arguments)
}

fn is_about(log: &Log, table: &str) -> bool {
    log.queries.last().unwrap().contains(table)
}

fn count_queries(server: &Server, part: &str) -> usize {
    let log = server.log.lock().unwrap();
    log.queries.iter().filter(|sql| sql.contains(part)).count()
}

#[test]
fn a_saved_profile_reaches_the_prompt_with_no_database() {
    let script = include_str!("../../fixtures/live/catalog.sql");
    let (project, server) = (Project::new(&[("db.sql", script)]), serve(answer));
    let run = profile(&project, &server, "--values").succeeds();
    assert_contains(&run.stdout, "Profiled 2 of 2 tables");
    assert_contains(
        &run.stdout,
        "Left out (name looks personal or secret): dbo.Клиенты.Имя",
    );
    assert!(!project.path("profile.json.partial").exists());
    let is_harmless = |sql: &String| sql.starts_with("SELECT ") || sql == "SET LOCK_TIMEOUT 5000";
    assert!(server.log.lock().unwrap().queries.iter().all(is_harmless));

    project
        .run("build --schema db.sql --profile profile.json")
        .succeeds();
    let prompt = project.read("out/prompt.txt");
    for remark in ["Empty: it has no rows", "1k+ rows", "Never filled"] {
        assert_contains(&prompt, remark);
    }
    assert_contains(&project.read("out/catalog.txt"), "Empty");
    let month = &project.json(PROFILE)["made_at"].as_str().unwrap()[..7].to_owned();
    assert_contains(&prompt, &format!("no such data (as of {month})"));
    for artifact in [prompt, project.read("out/schema.json")] {
        assert!(!artifact.contains("2000") && !artifact.contains("made_at"));
    }
}

#[test]
fn a_partial_run_keeps_the_other_tables_and_says_what_it_removes() {
    let (project, server) = (Project::new(&[]), serve(answer));
    profile(&project, &server, "--values").succeeds();
    let made_at = project.json(PROFILE)["made_at"]
        .as_str()
        .unwrap()
        .to_owned();
    project.edit(PROFILE, &made_at, "2023-05-01T00:00:00Z");

    let sent = count_queries(&server, SECOND_TABLE);
    let run = profile(&project, &server, "--include Клиенты").succeeds();
    assert_contains(&run.stdout, "Kept from the old profile: 1 table");
    assert_eq!(count_queries(&server, SECOND_TABLE), sent);
    let tables = &project.json(PROFILE)["tables"];
    assert_eq!(tables[1]["rows_read"], 2000);
    assert_eq!(tables[1]["made_at"], "2023-05-01T00:00:00Z");
    assert_eq!(tables[0]["with_values"], true);

    project.write("notes.toml", "tables.'sales.*'.hide = true");
    let run = profile(
        &project,
        &server,
        "--include Клиенты --notes notes.toml --reset",
    )
    .succeeds();
    assert_contains(
        &run.stdout,
        "Removed from the old profile: sales.Order Lines",
    );
    assert!(
        !project.read(PROFILE).contains("Order Lines")
            && !project.read(PROFILE).contains("with_values")
    );
}

#[test]
fn no_flag_brings_back_a_table_that_the_configuration_leaves_out() {
    let (project, server) = (Project::new(&[]), serve(answer));
    for patterns in ["exclude = 'sales.*'", "include = 'dbo.*'"] {
        project.write("schemagloss.toml", patterns);
        for flags in ["--exclude Nothing", "--include *.*"] {
            profile(&project, &server, flags).succeeds();
            assert_eq!(count_queries(&server, SECOND_TABLE), 0, "{flags}");
        }
    }
}

#[test]
fn a_stale_hide_stops_it_before_a_row_is_read() {
    let project = Project::new(&[("notes.toml", "columns.'*.Passport'.hide = true")]);
    let server = serve(answer);
    profile(&project, &server, "--values --notes notes.toml").fails_with("matches nothing");
    assert_eq!(count_queries(&server, "NOLOCK"), 0);
}

#[test]
fn a_table_that_times_out_is_recorded_and_the_run_goes_on() {
    let server = serve(|log| {
        if is_about(log, "[Клиенты]") {
            Reply::Silence
        } else {
            answer(log)
        }
    });
    let project = Project::new(&[]);
    let run = profile(&project, &server, "--query-timeout 1 --lock-timeout 2").succeeds();
    assert_contains(&run.stderr, "dbo.Клиенты was not profiled");
    let tables = &project.json(PROFILE)["tables"];
    assert_eq!(tables[0]["not_profiled"], "timed out");
    assert_eq!(tables[1]["rows_read"], 2000);
    assert_eq!(
        count_queries(&server, "SET LOCK_TIMEOUT 2000"),
        2,
        "once for each connection"
    );
}

#[test]
fn an_interrupted_run_keeps_the_old_file_and_the_finished_tables() {
    let project = Project::new(&[]);
    profile(&project, &serve(answer), "").succeeds();
    let old = project.read(PROFILE);
    // The server goes away during the second table, and outlasts the three retries.
    let server = Server::start(
        Tls::Absent,
        |log| {
            if (3..=5).contains(&log.logins.len()) {
                Reply::HangUp
            } else {
                OK
            }
        },
        |log| {
            if log.logins.len() == 2 && is_about(log, SECOND_TABLE) {
                Reply::HangUp
            } else {
                answer(log)
            }
        },
    );
    profile(&project, &server, "").fails_with("run it again");
    assert_eq!(project.read(PROFILE), old);

    let run = profile(&project, &server, "").succeeds();
    assert_contains(&run.stderr, "1 table came from a run that stopped early");
    assert_eq!(count_queries(&server, "[Клиенты]"), 1);
    assert_eq!(project.json(PROFILE)["tables"][1]["rows_read"], 2000);
}

#[test]
fn a_login_that_can_read_nothing_replaces_nothing() {
    let server = serve(|log| {
        if is_about(log, "NOLOCK") {
            Reply::Error(229, "Denied.")
        } else {
            catalog(log)
        }
    });
    let project = Project::new(&[]);
    profile(&project, &server, "").fails_with("db_datareader");
    assert_eq!(project.path("").read_dir().unwrap().count(), 0);
}

#[test]
fn a_dry_run_prints_the_sql_and_reads_no_rows() {
    let (project, server) = (Project::new(&[]), serve(answer));
    let run = profile(&project, &server, "--dry-run --max-rows 50").succeeds();
    assert_contains(&run.stdout, "(SELECT TOP (50) [Id], [Region]");
    assert_eq!(count_queries(&server, "NOLOCK"), 0);
    assert!(!project.path(PROFILE).exists());
}

#[test]
fn mistakes_are_named() {
    let project = Project::new(&[("db.sql", "CREATE TABLE T (A int)"), ("other.json", "{}")]);
    (project.run("profile --schema db.sql --out p.json")).fails_with("reads a live database");
    (project.run("profile --schema db.sql --dry-run --sample U"))
        .fails_with("--sample U is no table");
    (project.run("build --schema db.sql --profile p.json"))
        .fails_with("there is no profile at p.json");
    (project.run("build --schema db.sql --profile other.json"))
        .fails_with("was not written by `schemagloss profile`");
}

#[test]
fn a_huge_file_of_unfinished_work_is_an_error() {
    let project = Project::new(&[]);
    project.grow("profile.json.partial", 201);
    profile(&project, &serve(answer), "")
        .fails_with("partial, which may be deleted: it is over the limit of 200 MB");
}
