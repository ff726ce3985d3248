//! The notes' and the application's own words, wherever tables are chosen.

use serde_json::json;

use super::{built, picked};
use crate::project::{Project, assert_contains};
use crate::serve::Client;

const NOTES: &str = r#"
[terms]
"активный партнёр" = "a Grants row with Kind = 2"
"fiscal year" = "starts in April"

[tables."dbo.Orders"]
synonyms = ["заказ", "Bestellung", "pedido", "订单", "zamówienie", "주문", "طلب"]

[tables."dbo.Reviews"]
synonyms = ["отзыв", "Rückmeldung", "レビュー", "ความคิดเห็น"]

[columns."dbo.Offers.Rate"]
synonyms = ["скидка", "Nachlass", "税"]
"#;

fn noted() -> Project {
    let script = "CREATE TABLE Orders (Id int); CREATE TABLE Reviews (Id int);
        CREATE TABLE Offers (Rate int); CREATE TABLE Grants (Kind int)";
    let project = Project::new(&[("db.sql", script), ("notes.toml", NOTES)]);
    project
        .run("build --schema db.sql --notes notes.toml")
        .succeeds();
    project
}

#[test]
fn synonyms_are_found_in_any_form_and_script() {
    let project = noted();
    for (question, table) in [
        ("Сколько заказов за вчера?", "dbo.Orders"),
        ("Wie viele Bestellungen gab es?", "dbo.Orders"),
        ("alle Kundenbestellungen", "dbo.Orders"),
        ("¿Cuántos pedidos hay?", "dbo.Orders"),
        ("ile jest zamówień", "dbo.Orders"),
        ("昨天有多少订单？", "dbo.Orders"),
        ("주문은 몇 개입니까", "dbo.Orders"),
        ("عدد الطلبات", "dbo.Orders"),
        ("что пишут в отзывах", "dbo.Reviews"),
        ("die letzten Ruckmeldungen", "dbo.Reviews"),
        ("昨日のレビューの数", "dbo.Reviews"),
        ("มีความคิดเห็นกี่รายการ", "dbo.Reviews"),
        ("размер скидок", "dbo.Offers"),
        ("die höchsten Nachlässe", "dbo.Offers"),
        ("平均税是多少", "dbo.Offers"),
        ("сколько активных партнёров", "dbo.Grants"),
    ] {
        let tables = &picked(&project, question, 3)["tables"];
        assert_eq!(*tables, json!([table]), "{question}");
    }
}

#[test]
fn translated_labels_are_searched() {
    let code = r#"using System.ComponentModel.DataAnnotations;
        public enum Stage { [Display(Name = "Storniert")] Void, [Display(Name = "Offen")] Live }
        public class Order { public int Id { get; set; } public Stage Stage { get; set; } }
        public class Db : Microsoft.EntityFrameworkCore.DbContext { public DbSet<Order> Orders { get; set; } }"#;
    let script = "CREATE TABLE Orders (Id int, Stage int); CREATE TABLE Vans (Id int)";
    let project = Project::new(&[("db.sql", script), ("src/a.cs", code)]);
    project.run("build --schema db.sql --code src").succeeds();
    let tables = &picked(&project, "alle stornierten", 3)["tables"];
    assert_eq!(*tables, json!(["dbo.Orders"]));
}

#[test]
fn the_catalog_and_the_tools_carry_terms_and_synonyms() {
    let project = noted();
    let mut client = Client::of(project.command("serve"));
    let mut call = |tool, arguments| client.call(tool, arguments).unwrap();
    for catalog in [
        project.read("out/catalog.txt"),
        call("db_list_tables", json!({})),
    ] {
        assert_contains(&catalog, "-- \"активный партнёр\" means: a Grants row");
        assert_contains(&catalog, "Orders (1) -- (also called заказ, Bestellung");
    }
    let described = call("db_describe", json!({ "tables": "1. Grants\n2. Zebras" }));
    assert_contains(&described, "\"активный партнёр\" means");
    assert_contains(&described, "\"fiscal year\" means");
    assert_contains(&described, "passed over `Zebras`");
    for (query, found) in [
        ("скидок", "name or value:\ndbo.Offers.Rate int"),
        ("Bestellungen", "or formula:\ndbo.Orders"),
        ("fiscal years", "\"fiscal year\" means"),
    ] {
        assert_contains(&call("db_search", json!({ "query": query })), found);
    }
}

#[test]
fn an_export_carries_each_term_or_warns() {
    let project = noted();
    for format in ["descriptions", "dbt", "m-schema", "m-schema --format json"] {
        let run = project.run(&format!("export --to {format}")).succeeds();
        assert_contains(&run.stdout, "a Grants row with Kind = 2");
        assert_contains(&run.stdout, "Bestellung");
        assert_eq!(run.stdout.contains("starts in April"), format == "dbt");
        assert_eq!(
            run.stderr.contains("\"fiscal year\" is left out"),
            format != "dbt"
        );
    }
    let run = project.run("export --to bird --database d --out bird");
    assert_contains(&run.succeeds().stderr, "\"fiscal year\" is left out");
    let table = project.read("bird/d/database_description/Grants.csv");
    assert_contains(&table, "a Grants row with Kind = 2");
}

#[test]
fn a_history_table_follows_its_owner_when_the_past_is_asked_for() {
    let project = built(
        "CREATE TABLE Tenants (Id int PRIMARY KEY);
         CREATE TABLE Leases (Id int PRIMARY KEY, Rent int, TenantId int REFERENCES Tenants);
         CREATE TABLE LeasesHistory (Id int, Rent int, TenantId int, RentFrom date, RentTo date)",
    );
    for (question, second) in [
        ("the rent of each lease", "dbo.Tenants"),
        ("the previous rent of each lease", "dbo.LeasesHistory"),
    ] {
        let tables = &picked(&project, question, 2)["tables"];
        assert_eq!(*tables, json!(["dbo.Leases", second]), "{question}");
    }
}

#[test]
fn a_function_leads_to_the_tables_that_it_reads() {
    let project = built(
        "CREATE TABLE Vans (Id int); CREATE TABLE Trips (Km int)\nGO\n\
         CREATE FUNCTION dbo.Mileage() RETURNS int AS BEGIN RETURN (SELECT SUM(Km) FROM Trips) END",
    );
    let tables = &picked(&project, "our mileage", 3)["tables"];
    assert_eq!(*tables, json!(["dbo.Trips"]));
    let mut client = Client::of(project.command("serve"));
    let found = client.call("db_search", json!({ "query": "mileage" }));
    assert_contains(&found.unwrap(), "dbo.Mileage (reads dbo.Trips)");
}
