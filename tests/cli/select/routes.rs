//! Which tables are added to join the named ones.

use super::built;
use crate::project::{Project, assert_contains};

const CHAIN: &str = "
    CREATE TABLE Staff (Id int PRIMARY KEY);
    CREATE TABLE Currencies (Id int PRIMARY KEY);
    CREATE TABLE Branches (Id int PRIMARY KEY);
    CREATE TABLE Clients (Id int PRIMARY KEY, EXTRA);
    CREATE TABLE Accounts (Id int PRIMARY KEY, ClientId int REFERENCES Clients);
    CREATE TABLE Cards (Id int PRIMARY KEY, AccountId int REFERENCES Accounts);
    CREATE TABLE Charges (Id int PRIMARY KEY, CardId int REFERENCES Cards, EXTRA);";

fn added(project: &Project, names: &str) -> String {
    let run = project.run(&format!("select {names} --format json"));
    let reply = run.succeeds().json();
    let tables = reply["added"].as_array().unwrap().iter();
    let mut names = Vec::from_iter(tables.map(|name| name.as_str().unwrap().replace("dbo.", "")));
    names.sort();
    names.join(" ")
}

#[test]
fn a_chain_of_owners_wins_over_a_shared_parent() {
    for extra in [
        "CreatedBy int NOT NULL REFERENCES Staff",
        "CurrencyId int NOT NULL REFERENCES Currencies",
        "BranchId int NOT NULL REFERENCES Branches",
    ] {
        let project = built(&CHAIN.replace("EXTRA", extra));
        for names in ["Clients Charges", "Charges Clients"] {
            assert_eq!(added(&project, names), "Accounts Cards", "{extra}");
        }
    }
    let project = built(&CHAIN.replace("EXTRA", "ApprovedById int REFERENCES Staff"));
    assert_eq!(added(&project, "Staff Clients Charges"), "Accounts Cards");
    assert_eq!(added(&project, "Staff Charges"), "");
}

#[test]
fn two_keys_to_one_parent_are_no_route() {
    let project = built(
        "CREATE TABLE Staff (Id int PRIMARY KEY); CREATE TABLE Orders (Id int PRIMARY KEY);
         CREATE TABLE Payments (OrderId int REFERENCES Orders, CreatedBy int REFERENCES Staff);
         CREATE TABLE Parcels (OrderId int REFERENCES Orders);
         CREATE TABLE Posts (CreatedBy int REFERENCES Staff)",
    );
    assert_eq!(added(&project, "Payments Parcels Posts"), "");
    let notes = project.run("select Payments Parcels Posts").stderr;
    assert_contains(&notes, "like one of them, it has a key to dbo.Orders\n");
    assert_contains(&notes, "leads to dbo.Posts from the tables before it\n");
}

#[test]
fn a_route_leaves_a_table_by_its_own_parts() {
    let project = built(
        "CREATE TABLE Loan (Id int PRIMARY KEY); CREATE TABLE Book (Id int PRIMARY KEY);
         CREATE TABLE Genre (Id int PRIMARY KEY); CREATE TABLE Offer (Id int PRIMARY KEY);
         CREATE TABLE LoanItem (LoanId int NOT NULL REFERENCES Loan, BookId int NOT NULL REFERENCES Book);
         CREATE TABLE BookGenre (BookId int NOT NULL REFERENCES Book, GenreId int NOT NULL REFERENCES Genre);
         CREATE TABLE OfferUseLog (OfferId int NOT NULL REFERENCES Offer, LoanId int NOT NULL REFERENCES Loan);
         CREATE TABLE OfferGenre (OfferId int NOT NULL REFERENCES Offer, GenreId int NOT NULL REFERENCES Genre)",
    );
    assert_eq!(added(&project, "Loan Genre"), "Book BookGenre LoanItem");
}

#[test]
fn no_route_crosses_a_hub() {
    let table = |name| {
        format!(
            "CREATE TABLE {name} (Id int PRIMARY KEY, TenantId int NOT NULL REFERENCES Tenants);"
        )
    };
    let tables = ["Cars", "Desks", "Posts", "Rooms", "Tools"]
        .map(table)
        .concat();
    let project = built(&format!(
        "CREATE TABLE Tenants (Id int PRIMARY KEY); {tables}
         CREATE TABLE Trips (CarId int NOT NULL REFERENCES Cars)"
    ));
    assert_eq!(added(&project, "Trips Posts"), "");
    assert_eq!(added(&project, "Trips Tenants"), "Cars");
}

#[test]
fn a_join_that_only_a_name_suggests_is_said_to_be_so() {
    let project = built(
        "CREATE TABLE Clients (Id int PRIMARY KEY); CREATE TABLE Cards (Id int, AccountId int, IsClient bit);
         CREATE TABLE Accounts (Id int PRIMARY KEY, ClientId int REFERENCES Clients)",
    );
    let run = project.run("select Clients Cards").succeeds();
    assert_contains(&run.stderr, "added dbo.Accounts");
    assert_contains(
        &run.stderr,
        "only its name suggests that dbo.Cards.AccountId points to dbo.Accounts",
    );
}

#[test]
fn a_route_through_wide_tables_is_added_beside_a_shorter_one() {
    let filler = String::from_iter((0..12).map(|n| format!(", C{n} int")));
    let project = built(&format!(
        "CREATE TABLE Guests (Id int PRIMARY KEY); CREATE TABLE Rooms (Id int PRIMARY KEY);
         CREATE TABLE GuestRooms (G int NOT NULL REFERENCES Guests, R int NOT NULL REFERENCES Rooms);
         CREATE TABLE Stays (G int NOT NULL REFERENCES Guests, R int NOT NULL REFERENCES Rooms {filler});
         CREATE TABLE Notes (G int NOT NULL REFERENCES Guests, R int NOT NULL REFERENCES Rooms)"
    ));
    assert_eq!(added(&project, "Guests Rooms"), "GuestRooms Stays");
}
