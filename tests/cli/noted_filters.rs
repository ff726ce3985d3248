//! The notes' `filter` and `synonyms`.

use crate::project::{Project, assert_contains, small_shop};

const SCHEMA: &str = "
CREATE TABLE Users (Id int PRIMARY KEY, IsDeleted bit NOT NULL, Kind int NULL)
CREATE TABLE Orders (Id int PRIMARY KEY, Status int NOT NULL, UserId int, IsDeleted bit NOT NULL)
CREATE TABLE Logs (Id int PRIMARY KEY)
";

fn noted(notes: &str) -> Project {
    let project = small_shop();
    project.write("db.sql", SCHEMA);
    project.write("notes.toml", notes);
    project
}

/// The conditions that the prompt states, in the order of the tables.
fn conditions(notes: &str) -> Vec<String> {
    let project = noted(notes);
    project.run("build --strict").succeeds();
    let stated = ["Logs", "Orders", "Users"].into_iter().filter_map(|table| {
        let fragment = project.read(&format!("out/tables/dbo.{table}.txt"));
        let (_, rest) = fragment.split_once("reads only rows where ")?;
        Some(format!("{table}: {}", rest.lines().next()?))
    });
    stated.collect()
}

#[test]
fn a_filter_is_stated_on_one_line_and_can_follow_an_and() {
    for (written, stated) in [
        ("IsDeleted = 0", "IsDeleted = 0"),
        (
            "IsDeleted = 0 -- gone\n AND Kind>1",
            "IsDeleted = 0 AND Kind>1",
        ),
        (
            "(Kind = 1) OR (Kind IS NULL)",
            "((Kind = 1) OR (Kind IS NULL))",
        ),
        ("(Kind = 1 OR Kind = 2)", "(Kind = 1 OR Kind = 2)"),
        ("Kind BETWEEN 1 AND 3", "Kind BETWEEN 1 AND 3"),
        (
            "EXISTS (SELECT 1 FROM Orders o WHERE o.UserId = Users.Id)",
            "EXISTS (SELECT 1 FROM Orders o WHERE o.UserId = Users.Id)",
        ),
    ] {
        let notes = format!("tables.Users.filter = '''{written}'''");
        assert_eq!(conditions(&notes), [format!("Users: {stated}")]);
    }
}

#[test]
fn a_pattern_filters_the_tables_that_have_the_column() {
    let all = "tables.'*'.filter = 'IsDeleted = 0'\n";
    assert_eq!(
        conditions(all),
        ["Orders: IsDeleted = 0", "Users: IsDeleted = 0"]
    );
    let but_orders = format!("{all}tables.Orders.filter = false");
    assert_eq!(conditions(&but_orders), ["Users: IsDeleted = 0"]);
}

#[test]
fn lint_asks_for_a_noted_filter() {
    let project = noted("tables.Orders.filter = 'IsDeleted = 0'");
    project.run("build").succeeds();
    project.write("bad.sql", "SELECT COUNT(*) FROM Orders o");
    project.write(
        "good.sql",
        "SELECT COUNT(*) FROM Orders WHERE IsDeleted = 0",
    );
    assert_contains(&project.run("lint bad.sql").stdout, "Add o.IsDeleted = 0");
    project.run("lint good.sql").succeeds();
}

#[test]
fn a_filter_that_does_not_fit_is_stale() {
    for (key, filter, message) in [
        ("Users", "IsDelted = 0", "did you mean `IsDeleted`?"),
        ("Users", "u.IsDeleted = 0", "write `IsDeleted` alone"),
        ("Users", "IsDeleted", "not one T-SQL condition"),
        ("Users", "IsDeleted = false", "0 for false"),
        (
            "Users",
            "Kind = 1; DROP TABLE Users",
            "not one T-SQL condition",
        ),
        ("Users", "Kind = @kind", "uses the variable @kind"),
        (
            "Users",
            "Id IN (SELECT Id FROM Gone)",
            "reads `Gone`, which is no table",
        ),
        ("'*'", "Archived = 0", "tests `Archived`"),
    ] {
        let project = noted(&format!("tables.{key}.filter = '{filter}'"));
        let run = project.run("build");
        assert_contains(&run.stderr, message);
        assert_eq!(run.stderr.matches("notes.toml:1").count(), 1, "{filter}");
        assert!(!project.read("out/prompt.txt").contains("only rows"));
    }
}

#[test]
fn synonyms_are_stated() {
    let project = noted(
        "tables.Orders.synonyms = ['purchase', ' заказ ', '']
        columns.'Users.Kind'.synonyms = ['tier']",
    );
    project.run("build --strict").succeeds();
    let prompt = project.read("out/prompt.txt");
    assert_contains(&prompt, "Also called purchase, заказ\n");
    assert_contains(&prompt, "Also called tier\n");
}
