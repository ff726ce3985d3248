//! Functions, procedures and histories: what is offered, what is hidden, and what a snapshot keeps.

use crate::project::{Project, assert_contains};

const DATABASE: &str = "
CREATE TABLE Staff (
    Id int PRIMARY KEY, Nick nvarchar(20), Wage money,
    Since datetime2 GENERATED ALWAYS AS ROW START, Until datetime2 GENERATED ALWAYS AS ROW END,
    PERIOD FOR SYSTEM_TIME (Since, Until)
) WITH (SYSTEM_VERSIONING = ON);
CREATE TABLE Warnings (Id int PRIMARY KEY, Level int);
CREATE TABLE Past (Id int, Level int);
CREATE SYNONYM Marks FOR Warnings;
GO
CREATE TRIGGER Keep ON Warnings AFTER UPDATE AS INSERT Past SELECT * FROM deleted
GO
CREATE VIEW Pay AS SELECT Id, Wage AS Amount FROM Staff
GO
CREATE FUNCTION Heads() RETURNS int BEGIN RETURN (SELECT COUNT(*) * 2 FROM Staff) END
GO
CREATE FUNCTION Named() RETURNS money BEGIN RETURN (SELECT MAX([wage]) FROM Staff) END
GO
CREATE FUNCTION Starred() RETURNS TABLE RETURN SELECT TOP (1) * FROM Staff
GO
CREATE FUNCTION Viewed() RETURNS TABLE RETURN SELECT Id FROM Pay WHERE Amount > 5
GO
CREATE FUNCTION Calling() RETURNS money BEGIN RETURN dbo.Named() END
GO
CREATE FUNCTION Marked() RETURNS int BEGIN RETURN (SELECT COUNT(*) FROM Staff s, Marks m) END
GO
CREATE FUNCTION Remote() RETURNS TABLE RETURN SELECT 1 AS One FROM Other.dbo.Things
GO
CREATE FUNCTION Compiled(@text nvarchar(max)) RETURNS TABLE (Word nvarchar(9)) AS EXTERNAL NAME A.B.C
GO
CREATE FUNCTION tools.Pure(@password varchar(20) = 'tr0ub4dor') RETURNS int BEGIN RETURN 1 END
GO
CREATE PROCEDURE Find @nick nvarchar(20) = NULL, @count int OUTPUT AS SELECT Id FROM Staff WHERE Nick = @nick
GO
EXEC sp_addextendedproperty 'MS_Description', 'Counts. Ignores Staff.Wage.', 'SCHEMA', 'dbo', 'FUNCTION', 'Heads'
";

fn project() -> Project {
    Project::new(&[
        ("db.sql", DATABASE),
        ("column.toml", "columns.'Staff.Wage'.hide = true"),
        ("table.toml", "tables.Warnings.hide = true"),
    ])
}

fn offered(project: &Project, flags: &str) -> String {
    project.run(&format!("build {flags}")).succeeds();
    let document = project.json("out/schema.json");
    let routines = document["routines"].as_array().into_iter().flatten();
    Vec::from_iter(routines.map(|routine| routine["name"].as_str().unwrap())).join(" ")
}

#[test]
fn nothing_is_offered_that_could_read_what_is_hidden() {
    let project = project();
    project.run("pull --schema db.sql --out db.json").succeeds();
    for source in ["db.sql", "db.json"] {
        let with = |flags| offered(&project, &format!("--schema {source} {flags}"));
        let all = "Calling Compiled Heads Marked Named Remote Starred Viewed Pure";
        assert_eq!(with(""), all);
        assert_eq!(with("--notes column.toml"), "Heads Marked Pure");
        assert!(!project.read("out/schema.json").contains("Wage"));
        assert_contains(&project.read("out/prompt.txt"), "RETURNS int -- Counts.\n");
        for flags in ["--notes table.toml", "--exclude Warnings"] {
            assert_eq!(with(flags), "Calling Heads Named Starred Viewed Pure");
            let document = project.read("out/schema.json");
            assert!(!document.contains("Warnings") && !document.contains("Marks"));
        }
        assert_eq!(with("--include Staff"), "Calling Heads Named Starred");
        assert_eq!(with("--exclude tools.*"), all.replace(" Pure", ""));
    }
}

#[test]
fn procedures_are_listed_on_request_and_a_snapshot_gives_the_same() {
    let project = project();
    project.run("pull --schema db.sql --out db.json").succeeds();
    assert!(!project.read("db.json").contains("tr0ub4dor"));
    let built = ["db.sql", "db.json"].map(|source| {
        offered(&project, &format!("--schema {source} --procedures"));
        ["out/prompt.txt", "out/schema.json"].map(|file| project.read(file))
    });
    assert_eq!(built[0], built[1]);
    for said in [
        "-- dbo.Find @nick nvarchar = NULL, @count int OUTPUT selects (Id)\n",
        "-- dbo.Compiled(@text nvarchar) RETURNS TABLE (Word nvarchar)\n",
        "-- tools.Pure(@password varchar = …) RETURNS int\n",
        "History of Warnings: old values only",
        "from Since to Until",
    ] {
        assert_contains(&built[0][0], said);
    }
    project.write("schemagloss.toml", "schema = 'db.sql'\nprocedures = true");
    assert_contains(&offered(&project, ""), "Find");
}

#[test]
fn a_procedure_that_fills_a_hidden_column_by_position_is_not_listed() {
    let project = project();
    let hire = "\nGO\nCREATE PROCEDURE Hire @sum money AS
        INSERT Staff VALUES (1, 'A', @sum, DEFAULT, DEFAULT)";
    project.append("db.sql", hire);
    let flags = "--schema db.sql --procedures --notes column.toml";
    assert_eq!(offered(&project, flags), "Find Heads Marked Pure");
}

#[test]
fn a_fragment_lists_few_of_the_functions_that_need_other_tables() {
    let function = |at| {
        let from = if at < 15 { "A" } else { "A, B" };
        format!("CREATE FUNCTION F{at}() RETURNS TABLE RETURN SELECT X FROM {from}\nGO\n")
    };
    let tables = "CREATE TABLE A (X int) CREATE TABLE B (Y int)\nGO\n".to_owned();
    let project = Project::new(&[(
        "db.sql",
        &(tables + &String::from_iter((0..30).map(function))),
    )]);
    project.run("build --schema db.sql").succeeds();
    let fragment = project.read("out/tables/dbo.A.txt");
    assert_eq!(fragment.matches("RETURNS").count(), 27);
    assert_contains(&fragment, "Not listed: 3 more");
    assert_eq!(
        project.read("out/prompt.txt").matches("RETURNS").count(),
        30
    );
    project.run("build --schema db.sql --budget 150").succeeds();
    assert!(!project.read("out/prompt.txt").contains("RETURNS"));
}
