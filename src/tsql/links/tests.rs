use super::*;
use crate::model::{Column, ColumnName, Synonym, Table};

fn schema() -> Schema {
    let table = |name: &str, columns: &str| Table {
        name: ObjectName::new("dbo", name),
        columns: Vec::from_iter(columns.split(' ').map(|name| Column {
            name: name.to_owned(),
            identity: name == "Id",
            ..Column::default()
        })),
        ..Table::default()
    };
    let mut schema = Schema {
        tables: vec![
            table("Orders", "Id UserId State"),
            table("Users", "Id Kind State"),
        ],
        procedures: Vec::new(),
        mapped_classes: Vec::new(),
        synonyms: vec![Synonym {
            name: ObjectName::new("dbo", "People"),
            target: ObjectName::new("dbo", "Users"),
        }],
    };
    let text = "CREATE PROC Move @id int, @to int = 0, @old int OUTPUT WITH EXECUTE AS OWNER AS
        SELECT @OLD = State FROM Orders WHERE Id = @id
        UPDATE Orders SET State = @to
        SELECT Kind FROM Users";
    let read = read_procedure(&ObjectName::new("dbo", "Move"), text, &schema).unwrap();
    schema.procedures.push(read.procedure);
    schema
}

/// `p>c` is written, `p=c` compared and `p<c` read; `[…]` is a result set and `a~b` a join.
#[track_caller]
fn check(sql: &str, expected: &str) {
    let links = links(sql, &schema());
    let short = |column: &ColumnName| format!("{}.{}", column.table.name, column.column);
    let parameters = links.parameters.iter().map(|link| {
        let role = ['>', '=', '<'][link.role as usize];
        format!("{}{role}{}", link.parameter, short(&link.column))
    });
    let results = links.result_sets.iter().map(|columns| {
        let source = |source: &Option<_>| source.as_ref().map_or("-".to_owned(), short);
        let columns = columns
            .iter()
            .map(|c| format!("{}:{}", c.name, source(&c.source)));
        format!("[{}]", columns.collect::<Vec<_>>().join(" "))
    });
    let joins = links
        .joins
        .iter()
        .map(|(a, b)| format!("{}~{}", short(a), short(b)));
    let found: Vec<String> = parameters.chain(results).chain(joins).collect();
    assert_eq!(found.join(" "), expected);
}

#[test]
fn inserts_match_by_position() {
    check(
        "insert Orders (State, UserId) values (@s, @u + 1)",
        "s>Orders.State",
    );
    check(
        "INSERT INTO dbo.Users VALUES (@k, 1), (@l, 2)",
        "k>Users.Kind l>Users.Kind",
    );
    check(
        "INSERT Orders (UserId, State) SELECT Id, @s FROM Users",
        "s>Orders.State",
    );
    check("INSERT Orders (UserId, State) VALUES (@values)", "");
}

#[test]
fn updates_find_their_target() {
    check(
        "UPDATE o SET State = @s FROM Orders o JOIN Users u ON u.Id = o.UserId WHERE u.State = @t",
        "s>Orders.State t=Users.State Orders.UserId~Users.Id",
    );
    check(
        "UPDATE People WITH (ROWLOCK) SET Kind = ISNULL(@k, Kind), State += @n",
        "k>Users.Kind",
    );
    check(
        "WITH c AS (SELECT State s FROM Users) UPDATE c SET s = @s",
        "s>Users.State",
    );
    check(
        "DELETE u OUTPUT deleted.Kind FROM Users u WHERE State <> @s",
        "s=Users.State [Kind:Users.Kind]",
    );
}

#[test]
fn merge_sees_through_its_source() {
    check(
        "MERGE Users t USING (SELECT @i, @k) s (Id, Kind) ON t.Id = s.Id
         WHEN MATCHED AND t.State = @s THEN UPDATE SET Kind = s.Kind
         WHEN NOT MATCHED THEN INSERT (State) VALUES (Kind);",
        "i=Users.Id k>Users.Kind k>Users.State s=Users.State",
    );
}

#[test]
fn only_equality_and_bit_tests_compare() {
    for test in [
        "Kind IN (@p, 2)",
        "Kind NOT IN @p",
        "(Kind & @p) <> 0",
        "(@p IS NULL OR @p = Kind)",
        "Kind = COALESCE(@p, Kind)",
        "EXISTS (SELECT * FROM Orders WHERE Kind = @p)",
        "Kind = @p AND",
    ] {
        check(&format!("DELETE Users WHERE {test}"), "p=Users.Kind");
    }
    for test in [
        "Kind >= @p",
        "Kind BETWEEN @p AND 9",
        "Kind + 1 = @p",
        "CAST(Kind AS bit) = @p",
        "EXISTS (SELECT * FROM Elsewhere WHERE Kind = @p)",
        "EXISTS (SELECT * FROM Other.dbo.Users WHERE Kind = @p)",
        "EXISTS (SELECT * FROM Orders, Users WHERE State = @p)",
    ] {
        check(&format!("DELETE Users WHERE {test}"), "");
    }
}

#[test]
fn results_have_a_source_only_when_unchanged() {
    check(
        "SELECT u.*, s = o.State, ISNULL(Kind, 0) k, 1 FROM Users u CROSS JOIN Orders o",
        "[Id:Users.Id Kind:Users.Kind State:Users.State s:Orders.State k:- :-]",
    );
    check(
        "SELECT Kind, State FROM Users UNION SELECT Kind, o.State FROM Users, Orders o",
        "[Kind:Users.Kind State:-]",
    );
    check(
        "SELECT Kind, x.*, State FROM Users, Elsewhere x",
        "[Kind:Users.Kind]",
    );
    check(
        "SELECT Kind FROM Users FOR JSON PATH; SELECT ,; SELECT 1",
        "[:-] [] [:-]",
    );
}

#[test]
fn variables_and_temporary_tables_are_followed_while_they_are_plain_copies() {
    check(
        "DECLARE @c int = @p; UPDATE Users SET Kind = @c",
        "p>Users.Kind",
    );
    check(
        "DECLARE @c int = @p; SET @c = @q; UPDATE Users SET Kind = @c",
        "",
    );
    check("SET @p = @p * 2; UPDATE Users SET Kind = @p", "");
    check("SET @p = (SELECT TOP 1 Kind FROM Users)", "p<Users.Kind");
    check(
        "CREATE TABLE #t (n int IDENTITY, k int, s int) INSERT #t SELECT Kind, State FROM Users
         UPDATE #t SET s = s + 1 SELECT k, s FROM #t WHERE k = @k",
        "k=Users.Kind [k:Users.Kind s:-]",
    );
    check(
        "SELECT Kind INTO #t FROM Users SELECT * FROM #t",
        "[Kind:Users.Kind]",
    );
}

#[test]
fn calls_are_followed() {
    check(
        "EXEC dbo.move @a, @old = @c OUTPUT, @to = @b",
        "a=Orders.Id b>Orders.State c<Orders.State [Kind:Users.Kind]",
    );
    check(
        "DECLARE @sql nvarchar(max) = 'SELECT Kind FROM Users WHERE 1 = 1'
         IF @s IS NOT NULL SET @sql += ' AND State = @inner'
         EXEC sp_executesql @sql, N'@inner int', @s",
        "s=Users.State [Kind:Users.Kind]",
    );
}

#[test]
fn a_database_name_is_ours_unless_the_command_has_another() {
    check("UPDATE [Shop].[dbo].[Users] SET Kind = @k", "k>Users.Kind");
    check(
        "UPDATE Old..Users SET Kind = @k DELETE Orders WHERE State = @s",
        "s=Orders.State",
    );
    check("UPDATE Remote.Shop.dbo.Users SET Kind = @k", "");
}

#[test]
fn other_text_has_no_links() {
    for text in [
        "",
        "Could not update the order's state",
        "AND State = @s",
        "(((",
        "@",
    ] {
        check(text, "");
    }
}
