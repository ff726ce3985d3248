//! What a prompt says once, and which texts must still say it in full.

use crate::project::{Project, assert_contains};

const STAMP: &str = "Raised by one at every save, so that a save of an older copy of the row fails";

/// Forty tables with the same audit columns, each with a history table.
fn audited() -> Project {
    let mut script = "CREATE TABLE Users (Id int PRIMARY KEY);\n".to_owned();
    for number in 10..50 {
        let audit = "CreatedOnUtc datetime2, CreatedFromHost varchar(80), ModifiedOnUtc datetime2, \
            ModifiedFromHost varchar(80), ConcurrencyStamp bigint";
        script += &format!(
            "CREATE TABLE Book{number} (Id int PRIMARY KEY, Title{number} varchar(80), \
             Owner{number} int REFERENCES Users, {audit});
             CREATE TABLE Book{number}Old (Until date, Id int NOT NULL, Title{number} varchar(80) \
             NOT NULL, Owner{number} int, {audit});\n"
        );
        let owner = format!("Owner{number}");
        for (column, text) in [
            ("ConcurrencyStamp", STAMP),
            (&owner, "Foreign key to the Users table."),
        ] {
            script += &format!(
                "EXEC sp_addextendedproperty 'MS_Description', '{text}', 'SCHEMA', 'dbo', \
                 'TABLE', 'Book{number}', 'COLUMN', '{column}';\n"
            );
        }
    }
    Project::new(&[("db.sql", &script)])
}

#[test]
fn a_repeated_comment_is_stated_once_and_a_fragment_stands_alone() {
    let project = audited();
    project.run("build --schema db.sql").succeeds();
    let prompt = project.read("out/prompt.txt");
    assert_eq!(prompt.matches(STAMP).count(), 1);
    assert_contains(&prompt, "CREATE TABLE Book10 ( -- See common columns\n");
    assert_contains(&prompt, "CREATE TABLE Book10Old (\n");
    assert_contains(&prompt, " Owner10 int REFERENCES Users,\n");

    let beside_its_column = format!(" ConcurrencyStamp bigint -- {STAMP}");
    assert_contains(
        &project.read("out/tables/dbo.Book10.txt"),
        &beside_its_column,
    );
    assert_contains(
        &project.run("select Book10").succeeds().stdout,
        &beside_its_column,
    );
}

#[test]
fn a_copy_is_given_by_its_differences_only_beside_its_original() {
    let project = audited();
    project
        .run("build --schema db.sql --style compact")
        .succeeds();
    assert_contains(
        &project.read("out/prompt.txt"),
        "Book10\n Id int PK\n Title10 varchar?\n Owner10 int? -> Users\n +created\n\
         Book10Old (columns of Book10)\n Until date?\n not null: Title10\nBook11\n",
    );
    let alone = project.run("select Book10Old Book11Old").succeeds().stdout;
    assert_contains(&alone, "Book10Old\n Until date?\n Id int\n");
}

#[test]
fn a_build_says_what_compact_saves_and_a_budget_folds_before_it_cuts() {
    let project = audited();
    let build = |flags: &str| {
        let run = project.run(&format!("build --schema db.sql {flags}"));
        run.succeeds()
    };
    assert_contains(&build("").stdout, "Smaller    --style compact would save ");
    let promised = build("--format json").json()["tokens"]["compact_prompt"].clone();
    let compact = build("--style compact --format json").json();
    assert_eq!(compact["tokens"]["prompt"], promised);
    assert!(compact["tokens"]["compact_prompt"].is_null());

    let folded = project.read("out/prompt.txt");
    build(&format!("--budget {promised}"));
    assert_eq!(project.read("out/prompt.txt"), folded);
}

#[test]
fn a_template_gets_a_folded_context_only_if_it_asks() {
    let listing = "{% for table in tables %}{% for column in table.columns %}\
        {{ table.name }}.{{ column.name }}: {{ column.comment }}\n{% endfor %}{% endfor %}";
    for (name, source, stamps) in [
        ("prompt.jinja", listing, 40),
        ("compact.jinja", listing, 40),
        ("conventions.jinja", "-- Ours\n", 40),
        ("prompt.jinja", "{% include 'compact.jinja' %}", 40),
        (
            "prompt.jinja",
            "{# folded #}{% include 'compact.jinja' %}",
            1,
        ),
        ("catalog.jinja", listing, 1),
    ] {
        let project = audited();
        project.write(&format!("mine/{name}"), source);
        project
            .run("build --schema db.sql --style compact --templates mine")
            .succeeds();
        let prompt = project.read("out/prompt.txt");
        assert_eq!(prompt.matches(STAMP).count(), stamps, "{name}: {source}");
        assert_eq!(prompt.contains("Foreign key to"), stamps > 1);
    }
}
