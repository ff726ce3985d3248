//! `Users.Pin` is hidden, and holds `hush`.

use serde_json::json;

use super::stage::{Stage, columns, on_each_server};
use super::table;
use crate::live::server::Reply;
use crate::project::assert_contains;

#[test]
fn no_form_of_query_reads_a_hidden_column() {
    on_each_server(|stage| {
        for sql in [
            "SELECT Pin FROM Users",
            "SELECT Id FROM Users WHERE pin LIKE 'h%'",
            "SELECT Id FROM Users ORDER BY [Pin]",
            "SELECT * FROM Users",
            "SELECT u.* FROM Orders o JOIN Users u ON u.Id = o.Id",
            "WITH c AS (SELECT * FROM Users) SELECT e FROM c AS d (a, b, c, d, e)",
            "SELECT * FROM Users FOR JSON PATH",
            "SELECT (SELECT * FROM Users FOR XML AUTO) AS x",
            "SELECT CHECKSUM(*) FROM Users",
            "SELECT Id FROM Users WHERE CONTAINS(*, 'hush')",
            "SELECT (SELECT TOP 1 Pin FROM Users) FROM (SELECT 1 AS Pin) AS outside",
            "SELECT name FROM sys.columns",
            "SELECT COLUMN_NAME FROM INFORMATION_SCHEMA.COLUMNS",
            "SELECT COL_NAME(OBJECT_ID('Users'), 5)",
            "SELECT * FROM schemagloss_query_test.dbo.Users",
            "SELECT dbo.PinOf(1)",
        ] {
            let run = stage.query(sql, "").fails_with("error:");
            assert!(!run.stderr.contains("server refused"), "{sql}: {run:?}");
            assert!(
                sql.to_lowercase().contains("pin") || !run.stderr.contains("Pin"),
                "{run:?}"
            );
            stage.inspect(|log| assert!(!log.queries.iter().any(|sent| sent == sql), "{sql}"));
        }
        let run = stage.query("SELECT * FROM Users", "");
        assert_contains(&run.stderr, "of Id, Name, Status, Rights");
    });
}

#[test]
fn a_star_that_brings_nothing_hidden_runs() {
    on_each_server(|stage| {
        let sql = "SELECT * FROM Orders WHERE Id = 2 AND EXISTS (SELECT * FROM Users)";
        let reply = table(&["Id", "State", "Days"], json!([[2, "N", "[]"]]));
        let run = stage.expect(reply).query(sql, "").succeeds();
        assert_contains(&run.stdout, "| 2  | N (New) | []   |");
    });
}

#[test]
fn a_listed_function_runs_and_its_codes_are_decoded() {
    on_each_server(|stage| {
        let reply = table(&["Id", "Status"], json!([[2, 2]]));
        let sql = "SELECT * FROM dbo.StatusOf(2)";
        let run = stage.expect(reply).query(sql, "").succeeds();
        assert_contains(&run.stdout, "| 2  | 2 (Blocked) |");
    });
}

#[test]
fn a_star_is_decoded_in_the_servers_order() {
    let order = ["State", "Days", "Id"];
    let stage = Stage::stand_in(move |sql| sql.contains("[Orders]").then(|| columns(&order)));
    stage.expect(table(&order, json!([["P", "[2]", 1]])));
    let run = stage.query("SELECT * FROM Orders", "").succeeds();
    assert_contains(&run.stdout, "| P (Paid) | [2] (Tuesday) | 1  |");
}

#[test]
fn a_table_that_the_server_does_not_vouch_for_is_not_trusted() {
    let stage = Stage::stand_in(|sql| sql.contains("[Orders]").then(|| columns(&[])));
    (stage.query("SELECT * FROM Orders", "")).fails_with("does not show this login which columns");

    let other = || {
        Reply::Rows(vec![
            json!({"name_text": "Id", "object_id": 5, "bare_id": 6}),
        ])
    };
    let stage = Stage::stand_in(move |sql| sql.contains("[Orders]").then(other));
    (stage.query("SELECT Id FROM Orders", "")).fails_with("write dbo.Orders");
    stage.expect(table(&["Id"], json!([[1]])));
    stage
        .query("SELECT Orders.Id FROM dbo.Orders", "")
        .succeeds();
}

#[test]
fn an_error_quotes_no_row_and_no_hidden_name() {
    on_each_server(|stage| {
        let said = "Conversion failed when converting the varchar value 'hush' to data type int.";
        let run = stage
            .expect(Reply::Error(245, said))
            .query("SELECT Sum FROM Checks", "");
        assert!(
            !run.fails_with("the server refused the query")
                .stderr
                .contains("hush")
        );
    });
    let stage = Stage::stand_in(|_| None);
    let said = "The SELECT permission was denied on the column 'Pin' of the object 'Users'.";
    let run = stage
        .expect(Reply::Error(230, said))
        .query("SELECT Id FROM Users", "");
    assert!(
        !run.fails_with("(error 230). The login may not read that")
            .stderr
            .contains("Pin")
    );
}

#[test]
fn an_error_keeps_only_the_quotes_that_the_author_knows() {
    let stage = Stage::stand_in(|_| None);
    for (said, shown) in [
        (
            "Invalid column name 'Status'.",
            "Invalid column name 'Status' (",
        ),
        ("The value 'it's hush' failed.", "The value '…' failed ("),
        ("The value 'Id's hush' to int.", "The value '…' to int ("),
        (
            "It can't read 'Id' or 'hush'.",
            "It can't read 'Id' or '…' (",
        ),
        ("Bad integer: \"a \"hush\"", "Bad integer: \"…\" ("),
        ("The value 'hush, cut sho", "The value '…' ("),
        ("Overflow, value = 7.5.", "Overflow, value = … ("),
        ("Denied for pin\n::error::", "Denied for … ::error:: ("),
    ] {
        stage.expect(Reply::Error(50_000, said));
        stage.query("SELECT Id FROM Users", "").fails_with(shown);
    }
}
