//! What each rule finds, and what it leaves alone.

use serde_json::Value;

use super::shop_with;
use crate::project::{Project, assert_contains};

fn findings(project: &Project, rule: &str) -> Vec<Value> {
    let report = project.run("audit --format json").succeeds().json();
    let all = report["findings"].as_array().unwrap().iter();
    all.filter(|finding| finding["rule"] == rule)
        .cloned()
        .collect()
}

/// The last line of a field of each finding, after the finding's column.
fn told(project: &Project, rule: &str, field: &str) -> Vec<String> {
    let line = |finding: &Value| {
        let name = finding["column"].as_str().or(finding["table"].as_str());
        let text = finding[field].as_str().unwrap().lines().last().unwrap();
        format!("{}: {text}", name.unwrap_or("-"))
    };
    findings(project, rule).iter().map(line).collect()
}

#[test]
fn unexplained_codes_come_surest_first_and_plain_columns_lack_nothing() {
    let project = shop_with(
        "CREATE TABLE Tickets (Id int PRIMARY KEY, Grade char(1), Step int CHECK (Step IN (1, 5)), TypeId int,
            CreatedAt datetime2, Quantity tinyint, ContentType varchar(50), HttpStatusCode int, StatusCount int,
            City varchar(50), State char(2), Urgent char(1) CHECK (Urgent IN ('Y', 'N')), TaxRateType decimal(5,2),
            Unit varchar(9) CHECK (Unit IN ('hour', 'day')), Mode int, OrderStatusDate date)
        EXEC sp_addextendedproperty 'MS_Description', '1 = mail, 2 = chat', 'SCHEMA', 'dbo', 'TABLE', 'Tickets', 'COLUMN', 'Mode'",
        "public enum TicketType { Bug, Idea } public enum FileType { Png }",
    );
    assert_eq!(
        told(&project, "unexplained-code", "note"),
        [
            r#"TypeId: enum = "Shop.TicketType""#,
            r#"Grade: # values = { "A" = "", "B" = "" }"#,
            r#"Step: # values = { 1 = "", 5 = "" }"#,
        ]
    );
}

#[test]
fn a_number_named_as_a_code_is_one_and_a_shared_word_suggests_no_enum() {
    let project = shop_with(
        "CREATE TABLE Calls (ChannelCode int, ReasonCode smallint, Op_Cd smallint, PostalCode int,
            Type int, FILE_NUMBER_TYPE_CODE nvarchar(20), FileType nvarchar(20))",
        "public enum Type { A } public enum PhoneCallType { B } public enum Channel { Web }",
    );
    assert_eq!(
        told(&project, "unexplained-code", "note"),
        [
            r#"ChannelCode: enum = "Shop.Channel""#,
            r#"Type: # values = { 0 = "", 1 = "" }"#,
            r#"ReasonCode: # values = { 0 = "", 1 = "" }"#,
            r#"Op_Cd: # values = { 0 = "", 1 = "" }"#,
            r#"FILE_NUMBER_TYPE_CODE: # values = { "A" = "", "B" = "" }"#,
        ]
    );
}

#[test]
fn pasting_the_offered_notes_fixes_the_findings() {
    let project = shop_with(
        r#"CREATE TABLE [Old "v1.2" Tickets] (Id int, TicketType int, OrderId int, BatchId int)"#,
        "public enum TicketType { Bug, Idea }",
    );
    let found = [
        findings(&project, "unexplained-code"),
        findings(&project, "unlinked-id"),
    ]
    .concat();
    let notes: Vec<_> = found
        .iter()
        .map(|finding| finding["note"].as_str().unwrap())
        .collect();
    assert_eq!(notes.len(), 3);
    project.write("notes.toml", notes.join("\n"));
    project
        .run("audit --strict --min-coverage 100 --fail-on info --ignore undescribed")
        .succeeds();
}

#[test]
fn an_unlinked_id_is_offered_the_table_that_it_is_named_after() {
    let project = shop_with(
        "CREATE TABLE shop_Categories (Id int PRIMARY KEY, ParentId int)
        CREATE TABLE RelatedOrders (Id int PRIMARY KEY, OrderId2 int, MainCategoryId int, LinkedOrderId int REFERENCES Orders,
            EntityId int, EntityName varchar(9), ExternalOrderId int, TransactionId varchar(40))",
        "",
    );
    assert_eq!(
        told(&project, "unlinked-id", "note"),
        [
            r#"OrderId2: references = "dbo.Orders.Id""#,
            r#"MainCategoryId: references = "dbo.shop_Categories.Id""#,
            r#"ParentId: references = "dbo.shop_Categories.Id""#,
        ]
    );
}

#[test]
fn a_check_a_default_rows_and_a_type_are_held_against_the_enum() {
    let project = shop_with(
        "CREATE TABLE Statuses (Id int PRIMARY KEY, Name varchar(9))
        INSERT Statuses VALUES (0, 'Fresh'), (1, 'Shipped'), (5, 'Lost')
        CREATE TABLE T (A int CHECK (A IN (0, 1, 7)), B int DEFAULT CONVERT(int, 9), C varchar(4),
            Sound int DEFAULT 1 CHECK (Sound IN (0, 1, 2)), Bits int DEFAULT 3)",
        "[System.Flags] public enum Rights { Read = 1, Write = 2 }",
    );
    project.write(
        "notes.toml",
        "[columns.'T.*']\nenum = 'OrderStatus'\n[columns.'T.Bits']\nenum = 'Rights'\n[columns.'Statuses.Id']\nenum = 'OrderStatus'",
    );
    assert_eq!(
        told(&project, "enum-mismatch", "message"),
        [
            "Id: The lookup table dbo.Statuses numbers 1=Shipped (there 2) otherwise than Shop.OrderStatus, \
             and has 5=Lost, which Shop.OrderStatus lacks, and has no row for 2=Shipped of Shop.OrderStatus",
            "C: A varchar(4) cannot hold 'Shipped' of Shop.OrderStatus",
            "A: Its CHECK constraint refuses 2=Shipped of Shop.OrderStatus, and allows 7, which Shop.OrderStatus lacks",
            "B: Its default, 9, is no member of Shop.OrderStatus",
        ]
    );
}

#[test]
fn a_conflict_has_both_places_until_a_note_settles_it() {
    let project = shop_with(
        "",
        r#"public enum Phase { Open, Closed }
        [System.ComponentModel.DataAnnotations.Schema.Table("Orders")]
        public class Sale { public int Id { get; set; } public Phase Status { get; set; } }
        public class ReportContext : DbContext { public DbSet<Sale> Sales { get; set; } }"#,
    );
    let found = findings(&project, "conflicting-evidence");
    assert_contains(found[0]["message"].as_str().unwrap(), "Shop.Phase");
    let places = found[0]["places"].as_array().unwrap().iter();
    let mut lines: Vec<_> = places
        .map(|place| place["line"].as_u64().unwrap())
        .collect();
    lines.sort();
    assert_eq!(lines, [3, 6, 9, 11]);
    assert!(findings(&project, "unexplained-code").is_empty());

    project.write("notes.toml", found[0]["note"].as_str().unwrap());
    project
        .run("audit --fail-on warning --min-coverage 100")
        .succeeds();
}

#[test]
fn an_opaque_converter_and_a_member_without_a_column_are_found() {
    let project = shop_with("", "");
    project.edit(
        "src/Order.cs",
        "public int Id",
        "public int Totl { get; set; } public int Id",
    );
    project.edit("db.sql", "Status int", "Total int, Status varchar(9)");
    project.edit(
        "src/Order.cs",
        "public DbSet",
        "protected override void OnModelCreating(ModelBuilder b) =>
            b.Entity<Order>().Property(o => o.Status).HasConversion(new Vendor.Scrambler());
        public DbSet",
    );
    assert_eq!(
        told(&project, "unknown-storage", "message"),
        ["Status: It holds Shop.OrderStatus, but the source does not show in what form"]
    );
    assert_eq!(
        told(&project, "missing-column", "fix"),
        ["Totl: Map it to Total if that is its column, or else add the column"]
    );
}

#[test]
fn a_model_of_another_database_takes_one_warning() {
    let each = |pattern: &str| -> String {
        (1..=5)
            .map(|n| pattern.replace('#', &n.to_string()))
            .collect()
    };
    let project = shop_with(
        &each("CREATE TABLE Old# (Id int) "),
        &format!(
            "{} public class OldContext : DbContext {{ {} }}",
            each("public class Row# { public int Id { get; set; } public int Gone { get; set; } }"),
            each("public DbSet<Row#> Old# { get; set; }")
        ),
    );
    let found = findings(&project, "missing-column");
    assert_contains(
        found[0]["message"].as_str().unwrap(),
        "4 more members of Shop in 5 tables",
    );
    assert_eq!(
        found
            .iter()
            .filter(|finding| finding["severity"] == "warning")
            .count(),
        1
    );
}

#[test]
fn a_table_that_no_code_uses_comes_after_one_in_use() {
    let project = shop_with(
        "CREATE TABLE Archives (Id int, Kind int) CREATE TABLE Tickets (Id int, Mode int)",
        "public class Archive { public int Id { get; set; } public int Kind { get; set; } }
        public class Ticket { public int Id { get; set; } public int Mode { get; set; } }
        public class Desk : DbContext { public DbSet<Archive> Archives { get; set; } public DbSet<Ticket> Tickets { get; set; } }",
    );
    project.write(
        "src/Use.cs",
        "class Use { object All(Shop.Desk desk) => desk.Tickets; }",
    );
    assert_eq!(
        told(&project, "unexplained-code", "severity"),
        ["Mode: warning", "Kind: warning"]
    );
}

#[test]
fn stale_notes_include_a_misspelt_rule() {
    let project = shop_with("", "");
    project.write(
        "notes.toml",
        "[tables.Order]\n[columns.'Orders.*']\nignore = ['undescibed']",
    );
    assert_eq!(
        told(&project, "stale-note", "fix"),
        [
            "-: Did you mean `dbo.Orders`?",
            "-: Did you mean `undescribed`?"
        ]
    );
}

#[test]
fn tables_and_cryptic_columns_want_a_description() {
    let project = shop_with(
        "CREATE TABLE Pairs (A int REFERENCES Orders, B int REFERENCES Orders)
        CREATE TABLE Legacy (CST_NM varchar(9), CreatedAt date)",
        "",
    );
    project.write(
        "notes.toml",
        "[tables.Orders]\ndescription = 'One for each checkout.'",
    );
    assert_eq!(
        told(&project, "undescribed", "severity"),
        ["CST_NM: info", "dbo.Legacy: info"]
    );
}

#[test]
fn a_line_that_compares_a_column_several_times_is_named_once() {
    let project = shop_with(
        "CREATE TABLE Tickets (Id int PRIMARY KEY, Lane int)",
        r#"public class Ticket { public int Id { get; set; } public int Lane { get; set; } }
        public class Desk : DbContext {
            public DbSet<Ticket> Tickets { get; set; }
            string Name(Ticket t) => t.Lane == 2 ? "a" : t.Lane == 3 ? "b" : t.Lane == 5 ? "c" : "";
        }"#,
    );
    let report = project.run("audit").succeeds().stdout;
    assert_contains(&report, "is compared with 2, 3, 5");
    assert_eq!(report.matches("Shop.Desk.Name").count(), 1, "{report}");
}
