//! `select`, by names and by question.

mod replies;
mod routes;
mod words;

use serde_json::{Value, json};

use crate::project::{Project, Run, assert_contains, built_with_every_meaning};

fn shop() -> Project {
    let project = Project::new(&[]);
    let config = concat!(env!("CARGO_MANIFEST_DIR"), "/schemagloss.toml");
    Run::of(project.command("build --out out --config").arg(config)).succeeds();
    project
}

fn picked(project: &Project, question: &str, limit: usize) -> Value {
    let mut command = project.command(&format!("select --format json --limit {limit} --question"));
    Run::of(command.arg(question)).succeeds().json()
}

fn built(script: &str) -> Project {
    let project = Project::new(&[("db.sql", script)]);
    project.run("build --schema db.sql").succeeds();
    project
}

#[test]
fn adds_the_tables_that_join_and_says_so() {
    let project = shop();
    let reply = project
        .run("select [dbo].[USERS], products --format json")
        .succeeds()
        .json();
    assert_eq!(
        reply["tables"],
        json!(["dbo.Users", "dbo.Products", "dbo.OrderLines", "dbo.Orders"])
    );

    let run = project.run("select users products giftcards").succeeds();
    assert_contains(&run.stdout, "CREATE TABLE OrderLines");
    assert_contains(
        &run.stderr,
        "added dbo.OrderLines, dbo.Orders to join the others",
    );
    assert_contains(&run.stderr, "no known join leads to dbo.GiftCards");
    assert_contains(&run.stderr, "tokens in o200k_base");
}

#[test]
fn equally_short_routes_are_all_added_unless_there_are_many() {
    let links = |count| -> String {
        let link = |n| format!("CREATE TABLE L{n} (A int REFERENCES A, B int REFERENCES B);");
        (0..count).map(link).collect()
    };
    for (routes, added) in [(2, 2), (9, 4)] {
        let ends = "CREATE TABLE A (Id int PRIMARY KEY); CREATE TABLE B (Id int PRIMARY KEY);";
        let reply = built(&format!("{ends}{}", links(routes)))
            .run("select A B --format json")
            .json();
        assert_eq!(reply["added"].as_array().unwrap().len(), added);
    }
}

#[test]
fn a_near_miss_gets_a_suggestion() {
    shop()
        .run("select Paymnets")
        .fails_with("did you mean dbo.Payments");
}

#[test]
fn active_partners_finds_the_roles() {
    let reply = picked(&shop(), "How many active partners are there?", 6);
    for table in ["dbo.Users", "dbo.UserRoles", "dbo.Roles"] {
        assert_contains(&reply["tables"].to_string(), &format!("\"{table}\""));
    }
}

#[test]
fn a_question_is_matched_with_members_descriptions_and_terms() {
    let project = built_with_every_meaning("");
    assert_eq!(
        picked(&project, "Who uses the saunas?", 1)["tables"],
        json!(["dbo.Members"])
    );
    assert_eq!(
        picked(&project, "List the people who were paused", 1)["tables"],
        json!(["dbo.Members"])
    );

    let reply = picked(&project, "Count the big households", 1);
    assert_eq!(reply["tables"], json!(["dbo.Plans"]));
    let prompt = reply["prompt"].as_str().unwrap();
    assert_contains(prompt, "\"big household\" means");
    assert!(!prompt.contains("squad"), "{prompt}");
}

#[test]
fn a_question_is_matched_with_profiled_values() {
    let project = built("CREATE TABLE Cars (Paint varchar(9)); CREATE TABLE Vans (Id int)");
    let facts = r#""name": "Paint", "facts": { "values": ["crimson", "teal"] },"#;
    project.edit("out/schema.json", r#""name": "Paint","#, facts);
    assert_eq!(
        picked(&project, "the teal ones", 5)["tables"],
        json!(["dbo.Cars"])
    );
}

#[test]
fn russian_is_stemmed_and_run_together_names_are_split() {
    let project = built(
        "CREATE TABLE Заказы (Сумма int); CREATE TABLE Склады (Адрес int);
         CREATE TABLE TAXRATES (X int); CREATE TABLE Other (Tax_paid int, Rates_used int, Y int)",
    );
    assert_eq!(
        picked(&project, "Сколько всего заказов?", 5)["tables"],
        json!(["dbo.Заказы"])
    );
    assert_eq!(
        picked(&project, "the tax rate", 1)["tables"],
        json!(["dbo.TAXRATES"])
    );
}

#[test]
fn a_file_of_questions_gives_an_object_a_line() {
    let project = shop();
    project.write("q.txt", "\u{feff}gift cards\r\n\r\nxyzzy\r\n");
    let run = project.run("select --questions q.txt --limit 1").succeeds();
    let lines: Vec<Value> = (run.stdout.lines())
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    assert_eq!(lines.len(), 2);
    assert_eq!(lines[0]["tables"], json!(["dbo.GiftCards"]));
    assert_eq!(lines[1]["tables"], json!([]));
    assert_eq!(lines[1].get("prompt"), None);
    assert_contains(&run.stderr, "warning: q.txt:3: \"xyzzy\" has no prompt");

    project.write("q.txt", "\r\n");
    let run = project.run("select --questions q.txt").succeeds();
    assert_contains(&run.stderr, "warning: q.txt has no questions");
}

#[test]
fn a_question_that_matches_nothing_fails_in_either_format() {
    let project = shop();
    for format in ["text", "json"] {
        let run = project.run(&format!("select --question xyzzy --format {format}"));
        assert_eq!(run.fails_with("no word of the question").stdout, "");
    }
}

#[test]
fn missing_damaged_or_newer_artifacts_are_named() {
    let project = built("CREATE TABLE A (Id int)");
    project
        .run("select A --from gone")
        .fails_with("run `schemagloss build` first");
    project.write("out/schema.json", "{\"format_version\": 1, \"tabl");
    project.run("select A").fails_with("schema.json is damaged");
    project.write("out/schema.json", "{\"format_version\": 99}");
    project
        .run("select A")
        .fails_with("install a newer schemagloss");
}
