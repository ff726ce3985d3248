//! Reading a catalog, and the snapshot that `pull` saves of it.

use std::sync::Arc;

use serde_json::{Value, json};

use super::server::{OK, Reply, Server, Tls};
use super::{answer_from, fixture, pull, run_on};
use crate::project::{Project, assert_contains};

const PLAIN: &str = "Encrypt=Disable";
const SNAPSHOT: &str = "db/schema.json";

fn serve(views: Value) -> Arc<Server> {
    Server::start(Tls::Absent, |_| OK, move |log| answer_from(&views, log))
}

fn pulled() -> Project {
    let project = Project::new(&[]);
    pull(&project, &serve(fixture()), PLAIN).succeeds();
    project
}

#[test]
fn a_snapshot_builds_what_the_server_builds() {
    let project = pulled();
    let server = serve(fixture());
    run_on(
        &project,
        server.port,
        PLAIN,
        "build --schema env:DB --out live",
    )
    .succeeds();
    project
        .run("build --schema db/schema.json --out saved")
        .succeeds();
    assert_contains(&project.read("live/prompt.txt"), "Кто покупает");
    assert_eq!(
        project.read("saved/manifest.json"),
        project.read("live/manifest.json")
    );
}

#[test]
fn a_snapshot_loses_nothing_and_holds_no_secret() {
    let project = pulled();
    project
        .run("pull --schema db/schema.json --out again.json")
        .succeeds();
    let snapshot = project.read(SNAPSHOT);
    assert_eq!(project.read("again.json"), snapshot);
    for private in ["127.0.0.1", "reader", "hush", "UPDATE"] {
        assert!(!snapshot.contains(private), "{private}");
    }
    let write = json!({"column": "sales.[Order Lines].Status", "value": ["@To"]});
    assert_eq!(
        project.json(SNAPSHOT)["procedures"][0]["writes"],
        json!([write])
    );
}

#[test]
fn the_order_of_the_servers_rows_changes_nothing() {
    let mut views = fixture();
    for rows in views.as_object_mut().unwrap().values_mut() {
        rows.as_array_mut().unwrap().reverse();
    }
    let project = Project::new(&[]);
    pull(&project, &serve(views), PLAIN).succeeds();
    assert_eq!(project.read(SNAPSHOT), pulled().read(SNAPSHOT));
}

#[test]
fn a_large_database_takes_no_more_queries() {
    let mut views = fixture();
    for table in 1000..1250 {
        let row = json!({"name_text": format!("T{table}"), "object_id": table, "schema_id": 1});
        views["tables"].as_array_mut().unwrap().push(row);
        views["columns"].as_array_mut().unwrap().extend((1..=14).map(|id| {
            json!({"object_id": table, "column_id": id, "name_text": format!("C{id}"), "user_type_id": 56})
        }));
    }
    let (project, server) = (Project::new(&[]), serve(views));
    let run = pull(&project, &server, PLAIN).succeeds();
    assert_contains(
        &run.stdout,
        "252 tables, 1 view, 3,517 columns, 1 procedure",
    );
    let log = server.log.lock().unwrap();
    assert_eq!((log.logins.len(), log.queries.len()), (1, 24));
    assert!(log.queries.iter().all(|sql| sql.starts_with("SELECT ")));
}

#[test]
fn missing_permissions_name_the_grant() {
    let project = Project::new(&[]);
    pull(&project, &serve(json!({})), PLAIN).fails_with("GRANT VIEW DEFINITION");
    let mut views = fixture();
    views["check_constraints"][0]["definition_text"] = Value::Null;
    let run = pull(&project, &serve(views), PLAIN).succeeds();
    assert_contains(&run.stderr, "hides the definitions in sales.Order Lines");
    assert_contains(&run.stderr, "GRANT VIEW DEFINITION");
}

#[test]
fn a_failed_pull_keeps_the_old_snapshot() {
    let project = pulled();
    let before = project.read(SNAPSHOT);
    let server = Server::start(Tls::Absent, |_| OK, |_| Reply::Error(229, "Denied."));
    pull(&project, &server, PLAIN).fails_with("refused a query: Denied (error 229)");
    assert_eq!(project.read(SNAPSHOT), before);
}

#[test]
fn pull_replaces_only_a_snapshot() {
    let project = pulled();
    project.write("appsettings.json", "{}");
    (project.run("pull --schema db/schema.json --out appsettings.json"))
        .fails_with("was not written by `schemagloss pull`");
    assert_eq!(project.read("appsettings.json"), "{}");
    (project.run("pull --schema db/schema.json --out schema.sql")).fails_with("end in .json");
}

#[test]
fn a_snapshot_that_cannot_be_read_says_why() {
    let project = pulled();
    let good = project.read(SNAPSHOT);
    for (text, message) in [
        (
            good.replace("\"format_version\": 3", "\"format_version\": 99, \"x\": 0"),
            "install a newer",
        ),
        (
            good.replace("\"nullable\"", "\"nulable\""),
            "unknown field `nulable`",
        ),
        (
            format!("<<<<<<< HEAD\n{good}"),
            "save it again with `schemagloss pull`",
        ),
        (
            "{\"format_version\": 1, \"tables\": []}".to_owned(),
            "was not written by",
        ),
    ] {
        project.write(SNAPSHOT, text);
        project
            .run("build --schema db/schema.json")
            .fails_with(message);
    }
}
