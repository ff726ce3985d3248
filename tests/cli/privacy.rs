//! What must not reach an artifact or a snapshot.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::project::{Project, Run, assert_contains, small_shop};

fn all_in(project: &Project, path: &str) -> String {
    let entries = walkdir::WalkDir::new(project.path(path))
        .into_iter()
        .map(Result::unwrap);
    let files = entries.filter(|entry| entry.file_type().is_file());
    files
        .map(|file| fs::read_to_string(file.path()).unwrap())
        .collect()
}

#[track_caller]
fn assert_lacks(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(!text.contains(part), "`{part}` is in:\n{text}");
    }
}

const SECRET_SCHEMA: &str = "CREATE TABLE GatewayTypes (Id int PRIMARY KEY, Name varchar(60))
CREATE TABLE Kuratory (Id int PRIMARY KEY, Name nvarchar(60))
CREATE TABLE Orders (Id int PRIMARY KEY, Status int, Pin varchar(40) DEFAULT 'swordfish',
    Mode varchar(9) DEFAULT 'Fast', Link AS 'https://shop:marlin@pay/' + Pin,
    Dsn varchar(99) DEFAULT 'Password=' + 'plaice', GatewayId int REFERENCES GatewayTypes, KuratorId int REFERENCES Kuratory)
INSERT GatewayTypes VALUES (1, 'key_9f8e7d6c5b4a39281706f5e4d3c2b1a0'), (2, 'Cash')
INSERT Kuratory VALUES (1, N'Иванов И.И.'), (2, N'Петрова А.С.')
EXEC sp_addextendedproperty 'MS_Description', 'Sales. Copied with Pwd=halibut', 'SCHEMA', 'dbo', 'TABLE', 'Orders'
GO
CREATE PROCEDURE ResetPin AS UPDATE Orders SET Pin = 'turbot'
GO
CREATE VIEW Locked AS SELECT Id, 'Pwd=' + 'pollock' AS Link FROM Orders
    WHERE Pin IN ('haddock') OR Pin = 48213579 OR Mode = 'Slow'
";
const SECRETS: &[&str] = &[
    "swordfish",
    "marlin",
    "9f8e7d6c",
    "Иванов",
    "halibut",
    "turbot",
    "plaice",
    "pollock",
    "haddock",
    "48213579",
];

#[test]
fn secrets_in_comments_seeds_and_defaults_reach_no_artifact_or_snapshot() {
    let project = small_shop();
    project.write("db.sql", SECRET_SCHEMA);
    let comment = "/// <summary>Where it stands. Ask Server=pay01;Password=Qw3rty-Prod</summary>";
    project.edit(
        "src/Order.cs",
        "    public OrderStatus",
        &format!("{comment}\npublic OrderStatus"),
    );
    project.edit(
        "src/Order.cs",
        "Paid,",
        "\n/// <summary>By token ghp_abcdEFGH1234ijkl</summary>\nPaid,",
    );

    let warnings = project.run("build --descriptions full").succeeds().stderr;
    let artifacts = all_in(&project, "out");
    assert_lacks(
        &artifacts,
        &[SECRETS, &["Qw3rty", "pay01", "ghp_"]].concat(),
    );
    for kept in [
        "Where it stands.",
        "Sales.",
        "DEFAULT 'Fast'",
        "1=Paid",
        "OR Mode = 'Slow'",
    ] {
        assert_contains(&artifacts, kept);
    }
    assert_lacks(&warnings, SECRETS);
    for place in [
        "db.sql:3: left out the default of dbo.Orders.Pin",
        "db.sql:6: the seeded rows of dbo.GatewayTypes are left out",
        "db.sql:7: the seeded rows of dbo.Kuratory are left out",
        "db.sql:12: left out a part of view dbo.Locked",
        "Order.cs:9: left out the comment on dbo.Orders.Status",
        "Order.cs:3: left out a comment in Shop.OrderStatus",
    ] {
        assert_contains(&warnings, place);
    }

    let run = project.run("pull --out snapshot.json").succeeds();
    assert_contains(&run.stderr, "the default of dbo.Orders.Pin");
    assert_lacks(&project.read("snapshot.json"), SECRETS);
}

#[test]
fn rows_that_may_be_people_wait_for_a_note() {
    let project = small_shop();
    project.write(
        "db.sql",
        "CREATE TABLE Opiekunowie (Id int PRIMARY KEY, Label nvarchar(60))
        CREATE TABLE Roles (Id int PRIMARY KEY, Name nvarchar(60))
        CREATE TABLE Orders (Id int PRIMARY KEY, Status int, Care int REFERENCES Opiekunowie, RoleId int REFERENCES Roles)
        INSERT Opiekunowie VALUES (1, 'Okafor'), (2, 'Lindqvist')",
    );
    project.run("build --strict").succeeds();
    assert_lacks(&all_in(&project, "out"), &["Okafor"]);
    let report = project.run("audit --format json").succeeds().json();
    let findings = report["findings"].as_array().unwrap().iter();
    let lookups: Vec<_> = findings.filter(|f| f["rule"] == "unknown-lookup").collect();
    let outline = lookups.iter().map(|f| [&f["table"], &f["severity"]]);
    assert_eq!(
        json!(Vec::from_iter(outline)),
        json!([["dbo.Roles", "warning"], ["dbo.Opiekunowie", "info"]])
    );

    project.write("notes.toml", lookups[1]["note"].as_str().unwrap());
    project.run("build").succeeds();
    assert_contains(
        &project.read("out/tables/dbo.Orders.txt"),
        "1=Okafor, 2=Lindqvist",
    );
}

#[test]
fn a_hide_that_matches_nothing_stops_every_command_before_it_writes() {
    let project = small_shop();
    project.write("db.sql", "CREATE TABLE Users (PassportNumber varchar(9))");
    for key in [
        "columns.'dbo.Users.PassportNo'",
        "columns.'*.Tax*'",
        "tables.Staff",
    ] {
        project.write("notes.toml", format!("[{key}]\nhide = true"));
        for command in [
            "build",
            "audit --output out/a.txt",
            "profile --dry-run --values",
        ] {
            let run = project.run(command).fails_with("a `hide` matches nothing");
            assert_contains(&run.stderr, "notes.toml:1");
            assert!(run.stdout.is_empty() && !project.path("out").exists());
        }
    }
}

#[test]
fn a_description_does_not_name_what_is_hidden() {
    let project = small_shop();
    project.write(
        "db.sql",
        "CREATE TABLE Users (PassportNo varchar(9), Notes varchar(9))
        EXEC sp_addextendedproperty 'MS_Description', 'Notes on buyers. One for each PassportNo.', 'SCHEMA', 'dbo', 'TABLE', 'Users'
        ALTER TABLE Users ADD Id int",
    );
    project.write("notes.toml", "[columns.'Users.*No*']\nhide = true");
    project.run("build").succeeds();
    assert_lacks(&all_in(&project, "out"), &["PassportNo"]);
    assert_contains(&project.read("out/prompt.txt"), "Notes on buyers.");
}

#[test]
fn pull_keeps_to_the_configured_tables_and_the_snapshot_still_builds() {
    let project = Project::new(&[
        (
            "db.sql",
            "CREATE TABLE Users (Id int) CREATE TABLE AmlSuspects (Id int, Alias varchar(9))\nGO\n\
             CREATE PROCEDURE Report AS SELECT * FROM AmlSuspects",
        ),
        ("notes.toml", "[columns.'AmlSuspects.Alias']\nhide = true"),
        (
            "schemagloss.toml",
            "schema = 'db.sql'\nexclude = 'Aml*'\nnotes = 'notes.toml'\nstrict = true",
        ),
    ]);
    project.run("pull --out snapshot.json").succeeds();
    assert_lacks(&project.read("snapshot.json"), &["Aml", "Alias"]);
    project.run("build").succeeds();
    project.run("check --schema snapshot.json").succeeds();
}

#[test]
fn text_that_an_old_profile_took_from_people_is_not_printed() {
    let project = small_shop();
    project.write("db.sql", "CREATE TABLE Orders (Id int PRIMARY KEY, Status varchar(20), Kurator nvarchar(50), Nationality nvarchar(9))");
    let column = |name, values: &[&str]| {
        let values: Vec<_> = values
            .iter()
            .map(|v| json!({"value": v, "rows": 9}))
            .collect();
        json!({"name": name, "type": null, "values": values})
    };
    let columns = [
        column("Status", &["Paid", "Okafor"]),
        column("Kurator", &["Иванов И.И."]),
        column("Nationality", &["казах"]),
    ];
    let table = json!({"schema": "dbo", "name": "Orders", "rows_read": 18, "columns": columns});
    let profile = json!({"written_by": "schemagloss profile", "format_version": 1, "made_at": "2023-05-01T00:00:00Z", "tables": [table]});
    project.write("profile.json", profile.to_string());
    project.write(
        "notes.toml",
        "columns.'Orders.Status' = { enum = 'OrderStatus', storage = 'name' }",
    );
    project.run("build --profile profile.json").succeeds();
    assert_lacks(&all_in(&project, "out"), &["Okafor", "Иванов", "казах"]);
    assert_contains(
        &project.read("out/prompt.txt"),
        "Also holds other text (as of 2023-05). includes 'New'",
    );
}

#[test]
fn the_disclosure_has_each_text_with_its_origin() {
    let project = Project::new(&[]);
    let config = Path::new(env!("CARGO_MANIFEST_DIR")).join("schemagloss.toml");
    let on_example =
        |arguments| Run::of(project.command(arguments).arg("--config").arg(&config)).succeeds();
    let report = on_example("audit --disclosure --format json").json();
    let listed = report["disclosed"].as_array().unwrap();
    for (kind, text, origin, file) in [
        ("row", "N'Германия'", "profile", "profile.json"),
        ("row", "2=Partner", "profile", "profile.json"),
        (
            "comment",
            "Recounted every night",
            "schema",
            "001_tables.sql",
        ),
        (
            "comment",
            "Replaced by BusinessmanStatus",
            "code",
            "User.cs",
        ),
        ("literal", "'9999-12-31'", "schema", "001_tables.sql"),
    ] {
        let entry = listed
            .iter()
            .find(|entry| entry["text"].as_str().unwrap().starts_with(text))
            .expect(text);
        assert_eq!([&entry["kind"], &entry["origin"]], [kind, origin]);
        assert!(entry["file"].as_str().unwrap().ends_with(file), "{entry}");
    }

    on_example("build --out out");
    let text = on_example("audit --disclosure").stdout;
    let document = project.json("out/schema.json");
    let mut pending = vec![&document];
    while let Some(value) = pending.pop() {
        match value {
            Value::Array(items) => pending.extend(items),
            Value::Object(fields) => pending.extend(
                fields
                    .iter()
                    .filter(|(key, _)| *key != "description")
                    .map(|f| f.1),
            ),
            Value::String(prose) if prose.contains(' ') && !prose.contains(['=', '>', '<']) => {
                assert_contains(&text, prose)
            }
            _ => {}
        }
    }
}

#[test]
fn the_disclosure_has_a_views_texts_and_refreshes_only_its_own_file() {
    let project = small_shop();
    let view = "CREATE VIEW Open1 AS SELECT Id FROM Orders WHERE 'north' <> 'south'";
    project.append("db.sql", view);
    for format in ["text", "markdown", "json", "csv"] {
        let command = format!("audit --disclosure --format {format} --output list");
        project.run(&command).succeeds();
        assert_contains(&project.read("list"), "north");
        project.edit("db.sql", "north", "east");
        project.run(&command).succeeds();
        assert_lacks(&project.read("list"), &["north"]);
        project.edit("db.sql", "east", "north");
    }
    (project.run("audit --disclosure --output db.sql")).fails_with("--force");
    assert_contains(&project.read("db.sql"), view);
}

#[test]
fn a_filter_does_not_give_away_what_a_secret_column_is_compared_with() {
    let code = r#"using Microsoft.EntityFrameworkCore;
        public class Clerk {
            public int Id { get; set; }
            public string Password { get; set; }
        }
        public class Office : DbContext {
            public DbSet<Clerk> Clerks { get; set; }
            protected override void OnModelCreating(ModelBuilder model) =>
                model.Entity<Clerk>().HasQueryFilter(c => c.Password != "sesame");
        }"#;
    let sql = "CREATE TABLE Clerks (Id int PRIMARY KEY, Password varchar(50))";
    let project = Project::new(&[("src/A.cs", code), ("db.sql", sql)]);
    project.run("build --code src --schema db.sql").succeeds();
    assert_lacks(&all_in(&project, "out"), &["sesame"]);
    assert_contains(&project.read("out/prompt.txt"), "hides some rows");
}

#[test]
fn an_obsolete_mark_does_not_name_what_is_hidden() {
    let code = r#"public class Clerk {
            public int Id { get; set; }
            public int NetWage { get; set; }
            [System.Obsolete("Use NetWage instead")] public int Pay { get; set; }
        }
        public class Office : Microsoft.EntityFrameworkCore.DbContext {
            public Microsoft.EntityFrameworkCore.DbSet<Clerk> Clerks { get; set; }
        }"#;
    let sql = "CREATE TABLE Clerks (Id int PRIMARY KEY, NetWage int, Pay int)";
    let notes = "columns.'Clerks.NetWage'.hide = true";
    let project = Project::new(&[("src/A.cs", code), ("db.sql", sql), ("notes.toml", notes)]);
    (project.run("build --code src --schema db.sql --notes notes.toml")).succeeds();
    assert_lacks(&all_in(&project, "out"), &["NetWage"]);
    assert_contains(&project.read("out/prompt.txt"), "Obsolete");
}

#[test]
fn a_history_goes_with_what_is_hidden_of_its_table_unless_it_is_kept() {
    let sql = "CREATE TABLE Rooms (Id int)
        CREATE TABLE Clerks (Id int PRIMARY KEY, Desk int, Wage int)
        CREATE TABLE Former (Id int, Desk int, Wage int, ChangedAt date)
        GO
        CREATE TRIGGER Keep ON Clerks AFTER UPDATE AS
        INSERT Former SELECT Id, Desk, Wage, GETDATE() FROM deleted";
    let built = |notes: &str| {
        let project = Project::new(&[("db.sql", sql), ("notes.toml", notes)]);
        (project.run("build --schema db.sql --notes notes.toml")).succeeds();
        all_in(&project, "out")
    };
    let without_column = built("columns.'Clerks.Wage'.hide = true");
    assert_contains(&without_column, "History of Clerks");
    assert_lacks(&without_column, &["Wage"]);
    assert_lacks(&built("tables.Clerks.hide = true"), &["Former", "Wage"]);
    let kept = built("tables.Clerks.hide = true\ntables.Former.hide = false");
    assert_contains(&kept, "Wage");
    assert_lacks(&kept, &["Clerks"]);
}
