//! The enums that no column is known to hold, from the source to each artifact.

use serde_json::json;

use crate::project::{Project, assert_contains, small_shop};

const LISTED: &str = "-- Urgency { Low = 1, High = 5 } may concern Tickets\n";

/// No ORM maps `TicketInfo`, and only its name ties it to its table.
fn shop_with_tickets() -> Project {
    let project = small_shop();
    project.write(
        "src/Ticket.cs",
        "namespace Shop;
        public enum Urgency { Low = 1, High = 5 }
        public enum Theme { Light, Dark }
        public class TicketInfo { public Urgency Rank { get; set; } }",
    );
    let tickets = "CREATE TABLE Tickets (Id int PRIMARY KEY, RankId int)";
    project.write("db.sql", project.read("db.sql") + tickets);
    project
}

#[test]
fn a_likely_enum_ends_the_prompt_and_the_texts_of_its_table() {
    let project = shop_with_tickets();
    let summary = project.run("build").succeeds().stdout;
    assert_contains(&summary, "Unbound    1 enum headed for the database");
    let prompt = project.read("out/prompt.txt");
    assert!(prompt.ends_with(LISTED), "{prompt}");
    assert_contains(
        &prompt,
        "RankId int\n);\n\n-- These C# enums head for the database, but are tied to no column.",
    );
    assert!(project.read("out/tables/dbo.Tickets.txt").ends_with(LISTED));
    assert_contains(&project.run("select Tickets").succeeds().stdout, LISTED);
    assert!(
        !project
            .read("out/tables/dbo.Orders.txt")
            .contains("Urgency")
    );
    assert!(
        !project
            .run("select Orders")
            .succeeds()
            .stdout
            .contains("Urgency")
    );
    assert_contains(
        &project.run("audit").succeeds().stdout,
        "It may hold Shop.Urgency",
    );
}

#[test]
fn the_setting_chooses_what_the_artifacts_list() {
    let project = shop_with_tickets();
    for (which, listed) in [("none", 0), ("likely", 1), ("all", 2)] {
        let run = project.run(&format!("build --format json --unbound-enums {which}"));
        assert_eq!(
            run.succeeds().json()["unbound_enums"],
            json!({"likely": 1, "listed": listed})
        );
        let published = &project.json("out/schema.json")["unbound_enums"];
        assert_eq!(published.as_array().map_or(0, Vec::len), listed);
        assert_eq!(project.read("out/prompt.txt").matches(" }").count(), listed);
    }
    assert_contains(
        &project.read("out/prompt.txt"),
        "a guess.\n-- Theme { Light = 0, Dark = 1 }\n",
    );
    let report = project.run("check").finds_fault().stdout;
    assert_contains(&report, "`unbound_enums` was all, now likely");
    assert_contains(
        &report,
        "Shop.Theme removed from the enums that are tied to no column",
    );
    project.edit("schemagloss.toml", "code", "unbound_enums = 'all'\ncode");
    project.run("check").succeeds();
}

#[test]
fn a_budget_cuts_them_before_any_other_content() {
    let project = shop_with_tickets();
    let compact = project
        .run("build --style compact --format json")
        .succeeds()
        .json();
    let budget = compact["tokens"]["prompt"].as_u64().unwrap() - 1;
    let fitted = project
        .run(&format!(
            "build --style compact --format json --budget {budget}"
        ))
        .succeeds()
        .json();
    assert_eq!(
        fitted["cuts"][0]["what"],
        "enums that are tied to no column"
    );
    assert!(!project.read("out/prompt.txt").contains("Urgency"));
}

#[test]
fn a_note_that_binds_denies_or_hides_the_column_takes_the_enum_off_the_list() {
    let project = shop_with_tickets();
    for note in ["enum = 'Urgency'", "enum = false", "hide = true"] {
        project.write("notes.toml", format!("[columns.'Tickets.RankId']\n{note}"));
        project.run("build").succeeds();
        assert!(!project.read("out/prompt.txt").contains("tied to no column"));
    }
    project.run("build --unbound-enums all").succeeds();
    assert!(!project.read("out/schema.json").contains("Urgency"));
}
