//! Labels, formulas, units, JSON and histories, in the commands other than `build`.

use crate::project::{Project, assert_contains};

const CODE: &str = r#"using System;
using System.ComponentModel.DataAnnotations;
using System.Text.Json;
using Microsoft.EntityFrameworkCore;
public enum Finish { Matt = 1, Gloss = 2 }
public enum Stage { [Display(Name = "On hold")] Held, Done }
public class Options { public Finish Coating { get; set; } }
public class Job {
    public int Id { get; set; }
    public Stage Stage { get; set; }
    public int Length { get; set; }
    public string Owner { get; set; }
    public string Options { get; set; }
    public bool IsInternal => Owner == "print room";
    public bool IsLong => Length > 45;
    public TimeSpan Taken() => TimeSpan.FromMinutes(Length);
    public void Choose(Options options) => Options = JsonSerializer.Serialize(options);
}
public class Shop : DbContext { public DbSet<Job> Jobs { get; set; } }
"#;

const SCHEMA: &str = "
CREATE TABLE Jobs (
    Id int PRIMARY KEY, Stage int NOT NULL, Length int NOT NULL, Owner varchar(20) NOT NULL,
    Options nvarchar(max))
CREATE TABLE Versions (Id int, Stage int, Length int, Ended datetime2 NULL)
GO
CREATE TRIGGER Keep ON Jobs AFTER INSERT, UPDATE, DELETE AS BEGIN
    UPDATE Versions SET Ended = GETUTCDATE() WHERE Id IN (SELECT Id FROM deleted) AND Ended IS NULL
    INSERT INTO Versions (Id, Stage, Length) SELECT Id, Stage, Length FROM inserted
END
GO
CREATE FUNCTION LongestJob() RETURNS int AS BEGIN RETURN (SELECT MAX(Length) FROM Jobs) END
";

fn built(notes: &str) -> Project {
    let project = Project::new(&[
        (
            "schemagloss.toml",
            "code = 'src'\nschema = 'db.sql'\nnotes = 'notes.toml'\n",
        ),
        ("src/Job.cs", CODE),
        ("db.sql", SCHEMA),
        ("notes.toml", notes),
    ]);
    project.run("build --strict").succeeds();
    project.merge();
    project
}

#[test]
fn explain_gives_the_place_of_each() {
    let project = built("");
    for (name, statement, place) in [
        ("Jobs", "IsLong means Length > 45", "Job.cs:15"),
        ("Jobs.Length", "In minutes", "Job.cs:16"),
        ("Jobs.Options", "2=Gloss", "Job.cs:17"),
        ("Jobs.Stage", "Held is shown as \"On hold\"", "Job.cs:6"),
        ("Versions", "History of Jobs", "Keep"),
    ] {
        let text = project.run(&format!("explain {name}")).succeeds().stdout;
        let (_, evidence) = text.rsplit_once(statement).expect(&text);
        assert_contains(evidence, place);
    }
}

#[test]
fn the_disclosure_has_their_text() {
    let text = built("tables.Jobs.synonyms = ['print run']")
        .run("audit --disclosure")
        .succeeds()
        .stdout;
    for part in ["On hold", "Owner = 'print room'", "print run"] {
        assert_contains(&text, part);
    }
}

#[test]
fn a_hidden_column_or_table_takes_them_with_it() {
    for (note, name) in [
        ("columns.'Jobs.Length'.hide = true", "IsLong"),
        ("columns.'Jobs.Length'.hide = true", "LongestJob"),
        ("columns.'Jobs.Owner'.hide = true", "print room"),
        ("columns.'Jobs.Options'.hide = true", "Coating"),
        ("columns.'Versions.Ended'.hide = true", "Ended"),
        ("tables.Jobs.hide = true", "Jobs"),
    ] {
        for file in ["out/prompt.txt", "out/schema.json"] {
            assert_contains(&built("").read(file), name);
            assert!(!built(note).read(file).contains(name), "{name} in {file}");
        }
    }
}

#[test]
fn a_change_that_misreads_old_rows_fails_the_check_each_time() {
    for (old, new, message) in [
        ("FromMinutes", "FromHours", "counted minutes, now hours"),
        (
            "Matt = 1, Gloss = 2",
            "Matt = 2, Gloss = 1",
            "at $.Coating: 1 meant Matt, now Gloss",
        ),
    ] {
        let project = built("");
        project.edit("src/Job.cs", old, new);
        let report = project.pull_request().finds_fault().stdout;
        assert_contains(&report, message);
        project.append(
            "schemagloss.toml",
            &report[report.find("[[accept]]").unwrap()..],
        );
        project.pull_request().succeeds();

        for (from, to) in [(new, old), (old, new)] {
            project.merge();
            project.edit("src/Job.cs", from, to);
            project.pull_request().finds_fault();
        }
    }
}

#[test]
fn other_changes_are_listed_and_pass() {
    let project = built("");
    project.edit("src/Job.cs", "> 45", "> 60");
    project.edit("src/Job.cs", "On hold", "Waiting");
    project.edit("db.sql", "LongestJob()", "LongestJob(@since date)");
    let report = project.pull_request().succeeds().stdout;
    for change in [
        "`IsLong means Length > 60` added",
        "`Held is shown as \"On hold\"` removed",
        "dbo.LongestJob changed",
    ] {
        assert_contains(&report, change);
    }
}

#[test]
fn a_formula_gives_no_secret_away() {
    let project = built("");
    project.edit(
        "db.sql",
        "Options nvarchar",
        "Pin varchar(9) NOT NULL, Options nvarchar",
    );
    let members = r#"public string Pin { get; set; }
        public bool IsMaster => Pin == "sesame";
        public string DefaultPassword => Owner + "tuesday";
        public bool IsLong"#;
    project.edit("src/Job.cs", "public bool IsLong", members);
    project.run("build --strict").succeeds();
    let model = project.read("out/schema.json");
    assert!(
        !model.contains("sesame") && !model.contains("tuesday"),
        "{model}"
    );
}
