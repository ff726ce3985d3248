//! `explain`

use crate::project::{assert_contains, small_shop};

#[test]
fn shows_the_source_line_however_the_column_is_named() {
    let project = small_shop();
    let text = project.run("explain dbo.Orders.Status").succeeds().stdout;
    assert_contains(&text, "A model reads: 0=New, 1=Paid, 2=Shipped");
    assert_contains(
        &text,
        "Order.cs:6\n            | public OrderStatus Status { get; set; }",
    );
    for name in ["orders.STATUS", "[dbo].[Orders].[Status]"] {
        assert_eq!(
            project.run(&format!("explain {name}")).succeeds().stdout,
            text
        );
    }
    let column = project
        .run("explain Orders.Status --format json")
        .succeeds()
        .json();
    assert_eq!(column["enum"], "Shop.OrderStatus");
    assert_eq!(column["reasons"][0]["evidence"][0]["line"], 6);
    assert_contains(
        &project.run("explain dbo.orders").succeeds().stdout,
        "Status  int NOT NULL  0=New",
    );
}

#[test]
fn says_what_was_considered_and_why_it_lost() {
    let project = small_shop();
    let explained = || project.run("explain Orders.Status").succeeds().stdout;
    project.write(
        "notes.toml",
        "[columns.'Orders.Status']\nvalues = { 5 = 'Open' }",
    );
    assert_contains(
        &explained(),
        "Shop.OrderStatus by value, from a declared type, is outranked by a note",
    );

    project.write("notes.toml", "[columns.'Orders.Status']\nenum = false");
    assert_contains(&explained(), "was set aside: the notes say `enum = false`");

    project.write("notes.toml", "");
    project.edit(
        "src/Order.cs",
        "public OrderStatus Status",
        "public int Status",
    );
    let text = explained();
    assert_contains(&text, "A member is mapped to it, but its type is no enum");
    assert_contains(&text, "Shop.OrderStatus has its name, which is no evidence");
}

#[test]
fn a_wrong_name_gets_the_right_one() {
    let project = small_shop();
    project
        .run("explain Order.Status")
        .fails_with("did you mean dbo.Orders?");
    project
        .run("explain dbo.Order")
        .fails_with("did you mean dbo.Orders?");
    project
        .run("explain Orders.Staus")
        .fails_with("did you mean Status?");
}
