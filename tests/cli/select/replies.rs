//! A model's reply, in the forms that models write.

use serde_json::Value;

use super::built;
use crate::project::{Project, Run, assert_contains};

fn unjoined_tables() -> Project {
    built(
        "CREATE TABLE Users (Id int); CREATE TABLE Orders (Id int); CREATE TABLE Products (Id int);
         CREATE TABLE Roles (Id int); CREATE TABLE Payments (Id int); CREATE TABLE Status (Id int);
         CREATE TABLE [Order Lines] (Id int); CREATE TABLE sales.Orders (Id int);
         CREATE TABLE Audit_Log (Id int)",
    )
}

fn select(project: &Project, reply: &str) -> Run {
    Run::of(project.command("select --format json --").arg(reply))
}

/// In `replies.txt`, each reply follows a line with `==` and its tables.
#[test]
fn every_form_gives_its_tables() {
    let project = unjoined_tables();
    for case in include_str!("replies.txt").split("== ").skip(1) {
        let (expected, reply) = case.split_once('\n').unwrap();
        let found = select(&project, reply).succeeds().json();
        let tables = found["tables"].as_array().unwrap().iter();
        let names = Vec::from_iter(tables.filter_map(Value::as_str));
        assert_eq!(names.join(", ").replace("dbo.", ""), expected, "{reply}");
    }
}

#[test]
fn what_is_passed_over_is_noted() {
    let reply =
        "<think>Hm</think>Tables:\n- Users — has Roles\n- Invoices\nProducts is not needed.";
    let run = select(&unjoined_tables(), reply).succeeds();
    for part in [
        "the reasoning",
        "`Invoices`, which is no table",
        "dbo.Products, which is said not to be needed",
        "dbo.Roles, which is only in a remark",
        "the words \"Tables has",
    ] {
        assert_contains(&run.stderr, &format!("note: passed over {part}"));
    }
    assert_eq!(run.json()["passed_over"].as_array().unwrap().len(), 5);
}

#[test]
fn a_mistyped_name_is_still_an_error() {
    let project = unjoined_tables();
    for text in [
        "Users, Paymnets",
        "Users Paymnets",
        "Users and Paymnets",
        "1. Users\n2. Paymnets",
        "[\"Paymnets\"]",
        "Payment",
    ] {
        select(&project, text).fails_with("did you mean dbo.Payments");
    }
    select(&project, "Users, Order Lnes").fails_with("did you mean dbo.Order Lines");
    select(&project, "Users, Zebra").fails_with("there is no table `Zebra`");
    select(&project, "<think>Users, or").fails_with("no table was named");
}
