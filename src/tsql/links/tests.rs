use super::*;
use crate::model::{ColumnName, SqlSource};
use crate::schema::read_script_text;

const SCHEMA: &str = "
    CREATE TABLE Orders (Id int IDENTITY, UserId int, State int)
    CREATE TABLE Users (Id int IDENTITY, Kind int, State int)
    CREATE TABLE Notes (Owner int, Topic varchar(9), Body varchar(max), Password varchar(9), Gone bit)
    CREATE SYNONYM People FOR Users
    CREATE TYPE Lines AS TABLE (Id int, State int)
    CREATE PROC Move @id int, @to int = 0, @old int OUTPUT WITH EXECUTE AS OWNER AS
        SELECT @OLD = State FROM Orders WHERE Id = @id
        UPDATE Orders SET State = @to
        SELECT Kind FROM Users
    GO
    CREATE PROC Import @lines dbo.Lines READONLY AS INSERT Orders (State) SELECT State FROM @lines
    GO
    CREATE FUNCTION Active() RETURNS TABLE AS RETURN SELECT Sort FROM dbo.InState(1)
    GO
    CREATE FUNCTION InState(@s int) RETURNS TABLE WITH SCHEMABINDING AS
    RETURN (WITH c AS (SELECT * FROM Users) SELECT Kind AS Sort, Id + 1 AS Next FROM c WHERE State = @s)
    GO
    CREATE FUNCTION Wide() RETURNS TABLE RETURN SELECT Kind, x.* FROM Users, Elsewhere x
    GO
    CREATE FUNCTION Steps() RETURNS @t TABLE (n int) AS BEGIN RETURN END
    GO
    CREATE PROC Find @k int = -1 AS DELETE Users WHERE @k = -1 OR Kind = @k";

fn short(column: &ColumnName) -> String {
    format!("{}.{}", column.table.name, column.column)
}

/// `#` is computed and `?` unknown.
fn print_value(value: &[SqlSource]) -> String {
    let sources = value.iter().map(|source| match source {
        SqlSource::Parameter(name) => format!("@{name}"),
        SqlSource::Cell(name, at) => format!("@{name}[{at}]"),
        SqlSource::Column(column) => short(column),
        SqlSource::Literal(literal) => literal.to_string(),
        SqlSource::Computed => "#".to_owned(),
        SqlSource::Unknown => "?".to_owned(),
    });
    sources.collect::<Vec<_>>().join("|")
}

/// `c<v{row}` is a write or an output, `c=v!unless` or `c&v` a test, `[…]` a result set, `a~b` a
/// join, and `…` says that the links are not whole.
fn print(links: &SqlLinks) -> String {
    let writes = links.writes.iter().map(|write| {
        let row = write.row.iter();
        let row =
            row.map(|(name, v)| format!("{{{name}={}}}", print_value(std::slice::from_ref(v))));
        let (column, value) = (short(&write.column), print_value(&write.value));
        format!("{column}<{value}{}", row.collect::<String>())
    });
    let tests = links.tests.iter().map(|test| {
        let operator = if test.is_mask { '&' } else { '=' };
        let unless: String = test.unless.iter().map(|v| format!("!{v}")).collect();
        let (column, value) = (short(&test.column), print_value(&test.value));
        format!("{column}{operator}{value}{unless}")
    });
    let outputs = links.outputs.iter();
    let outputs = outputs.map(|(name, value)| format!("@{name}<{}", print_value(value)));
    let results = links.result_sets.iter().map(|columns| {
        let columns = columns
            .iter()
            .map(|c| format!("{}:{}", c.name, print_value(&c.value)));
        format!("[{}]", columns.collect::<Vec<_>>().join(" "))
    });
    let joins = links.joins.iter().map(|join| {
        let when = join
            .when
            .iter()
            .map(|(c, v)| format!("{{{}={v}}}", short(c)));
        format!(
            "{}~{}{}",
            short(&join.left),
            short(&join.right),
            when.collect::<String>()
        )
    });
    let all = writes
        .chain(tests)
        .chain(outputs)
        .chain(results)
        .chain(joins);
    let partial = (!links.is_whole).then(|| "…".to_owned());
    all.chain(partial).collect::<Vec<_>>().join(" ")
}

/// Each line is SQL, `=>`, and its links. A line without `=>` goes on in the next.
#[track_caller]
fn check_in(schema: &str, cases: &str) {
    let schema = read_script_text(schema);
    let table_parameters = [("rows".to_owned(), "[dbo].[lines]".to_owned())];
    let mut wrong = Vec::new();
    let mut rest = cases;
    while let Some((sql, after)) = rest.split_once("=>") {
        let expected;
        (expected, rest) = after.split_once('\n').unwrap_or((after, ""));
        let found = print(&links(sql, &schema, &table_parameters));
        if found != expected.trim() {
            wrong.push(format!("{} gives {found}", sql.trim()));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[track_caller]
fn check(cases: &str) {
    check_in(SCHEMA, cases);
}

#[test]
fn inserts_match_by_position() {
    check(
        "insert Orders (State, UserId) values (@s, @u + 1) => Orders.State<@s Orders.UserId<#
         INSERT INTO dbo.Users VALUES (@k, 1), (@l, 2) => Users.Kind<@k|@l Users.State<1|2
         INSERT Orders (State) SELECT Kind FROM Users => Orders.State<Users.Kind
         INSERT Orders (UserId, State) VALUES (@values) => Orders.State<? Orders.UserId<?
         INSERT Orders VALUES (NULL, DEFAULT) INSERT Users DEFAULT VALUES =>
         DELETE Users OUTPUT deleted.Kind INTO Orders (State) => Orders.State<Users.Kind",
    );
}

#[test]
fn updates_find_their_target() {
    check(
        "UPDATE o SET State = u.Kind FROM Orders o JOIN Users u ON u.Id = o.UserId
             => Orders.State<Users.Kind Orders.UserId~Users.Id
         UPDATE People WITH (ROWLOCK) SET Kind = ISNULL(@k, Kind), State += @n
             => Users.Kind<@k|Users.Kind Users.State<#
         WITH c AS (SELECT State s FROM Users) UPDATE c SET s = '3' => Users.State<3
         DELETE u OUTPUT deleted.Kind FROM Users u WHERE State <> @s => Users.State=@s [Kind:Users.Kind]",
    );
}

#[test]
fn merge_sees_through_its_source() {
    check(
        "MERGE Users t USING (SELECT @i, @k) s (Id, Kind) ON t.Id = s.Id
         WHEN MATCHED AND t.State = @s THEN UPDATE SET Kind = s.Kind
         WHEN NOT MATCHED THEN INSERT (State) VALUES (Kind);
             => Users.Kind<@k{State=@s} Users.State<@k Users.Id=@i Users.State=@s",
    );
}

#[test]
fn a_write_knows_the_rest_of_its_row() {
    check(
        "INSERT Notes (Owner, Topic, Body) VALUES (@o, 'Tax', @b)
             => Notes.Body<@b{Owner=@o}{Topic='Tax'} Notes.Owner<@o{Topic='Tax'} Notes.Topic<'Tax'
         UPDATE Users SET Kind = @k WHERE 2 = State => Users.Kind<@k{State=2} Users.State=2
         UPDATE Users SET Kind = @k, State = State + 1 WHERE State = 2
             => Users.Kind<@k Users.State<# Users.State=2
         UPDATE a SET Kind = @k FROM Users a, Users b WHERE b.State = 2 => Users.Kind<@k Users.State=2",
    );
}

#[test]
fn only_equality_and_bit_tests_compare() {
    check(
        "DELETE Users WHERE Kind IN (@p, 2) => Users.Kind=@p|2
         DELETE Users WHERE Kind NOT IN @p => Users.Kind=@p
         DELETE Users WHERE (Kind & @p) = @p => Users.Kind&@p
         DELETE Users WHERE @p IS NULL OR @p = Kind => Users.Kind=@p
         DELETE Users WHERE Kind = COALESCE(@p, Kind) => Users.Kind=@p
         DELETE Users WHERE ISNULL(Kind, -1) = ISNULL(@p, -1) => Users.Kind=@p
         DELETE Users WHERE EXISTS (SELECT * FROM Orders WHERE Kind = @p) => Users.Kind=@p
         DELETE Users WHERE Kind = @p AND => Users.Kind=@p
         DELETE Users WHERE CASE Kind WHEN 4 THEN 1 END > 0 => Users.Kind=4
         DELETE Users WHERE Kind >= @p OR Kind BETWEEN @p AND 9 OR Kind + 1 = @p =>
         DELETE Users WHERE CAST(Kind AS bit) = @p OR ISNULL(Kind, State) = @p =>
         DELETE Users WHERE EXISTS (SELECT * FROM Elsewhere WHERE Kind = @p) =>
         DELETE Users WHERE EXISTS (SELECT * FROM Other.dbo.Users WHERE Kind = @p) =>
         DELETE Users WHERE EXISTS (SELECT * FROM Orders, Users WHERE State = @p) =>
         SET @p = @p * 2 DELETE Users WHERE Kind = @p => @p<#",
    );
}

#[test]
fn a_value_that_means_all_rows_guards_its_test() {
    check(
        "DELETE Users WHERE (@p = -1 OR Kind = @p) AND State = @p => Users.Kind=@p!-1 Users.State=@p
         DELETE Users WHERE Kind = @p OR ISNULL(@p, 0) IN (0, 9) OR @q = 5 => Users.Kind=@p!0!9
         DECLARE @k int = (SELECT Kind FROM Users) IF @k = 1 OR @k = 2 RETURN => Users.Kind=1 Users.Kind=2
         EXEC Find @a => Users.Kind=@a!-1
         EXEC Find -1 =>",
    );
}

#[test]
fn an_expression_passes_on_computes_or_hides_its_operands() {
    for (expressions, value) in [
        (
            "CAST(Kind AS varchar(9)); MAX(Kind); NULLIF(Kind, 0); RTRIM(LTRIM(Kind))",
            "Users.Kind",
        ),
        (
            "SUBSTRING(Kind, 1, 4000); CASE WHEN Id > 1 THEN Kind END",
            "Users.Kind",
        ),
        (
            "ISNULL(Kind, 4); IIF(Id > 1, Kind, 4); Kind | 4; Kind & ~4",
            "Users.Kind|4",
        ),
        (
            "Kind * 2; -Kind; COUNT(Kind); 'a' + Kind; LEFT(Kind, 1); CAST(Kind AS bit); 1.5",
            "#",
        ),
        (
            "GETDATE(); @@IDENTITY; ROW_NUMBER() OVER (ORDER BY Id); CONVERT(char, @d, 101)",
            "#",
        ),
        (
            "dbo.F(Kind); JSON_VALUE(@j, '$.a'); @x.value('.', 'int'); {0}; Missing",
            "?",
        ),
        (
            "LAG(Kind) OVER (ORDER BY Id); (SELECT value FROM STRING_SPLIT(@s, ','))",
            "?",
        ),
        ("NULL; CAST(NULL AS date)", ""),
    ] {
        for expression in expressions.split("; ") {
            check(&format!("SELECT {expression} v FROM Users => [v:{value}]"));
        }
    }
}

#[test]
fn a_long_or_private_text_is_computed() {
    check(
        "UPDATE Notes SET Body = 'Dear customer, we are sorry to hear that your order is late' => Notes.Body<#
         UPDATE Notes SET Body = 'ann@example.com' => Notes.Body<#
         UPDATE Notes SET Password = 'letmein' WHERE Password = 'guest' => Notes.Password<#
         SELECT 'letmein' AS ApiKey, 'Paid' AS State => [ApiKey:# State:'Paid']",
    );
}

#[test]
fn a_value_with_too_many_sources_is_computed() {
    let each = |step: fn(u32) -> String| (0..65).map(step).collect::<String>();
    let (sets, unions) = (
        each(|n| format!("SET @v = {n} ")),
        each(|n| format!(" UNION SELECT {n}")),
    );
    check(&format!(
        "DECLARE @v int, @w int {sets} SET @w = @v SELECT @w => [:#]
         SELECT NULL{unions} => [:#]"
    ));
}

#[test]
fn results_are_kept_in_order() {
    check(
        "SELECT u.*, s = o.State, 1 FROM Users u CROSS JOIN Orders o
             => [Id:Users.Id Kind:Users.Kind State:Users.State s:Orders.State :1]
         SELECT Kind, State FROM Users UNION SELECT Kind, o.State FROM Users, Orders o
             => [Kind:Users.Kind State:Orders.State|Users.State]
         SELECT Kind, x.*, State FROM Users, Elsewhere x => [Kind:Users.Kind]
         SELECT Kind FROM Users FOR JSON PATH; SELECT ,; SELECT @p => [:#] [] [:@p] …",
    );
}

#[test]
fn a_variable_or_temporary_table_is_all_that_is_put_in_it() {
    check(
        "DECLARE @c int = @p; SET @c = @q; UPDATE Users SET Kind = @c => Users.Kind<@p|@q
         SET @p = @p * 2; UPDATE Users SET Kind = @p => Users.Kind<@p|# @p<#
         SET @p = (SELECT TOP 1 Kind FROM Users) => @p<Users.Kind
         CREATE TABLE #t (n int IDENTITY, k int, s int DEFAULT 7) INSERT #t SELECT Kind, State FROM Users
         UPDATE #t SET s = s + 1 SELECT * FROM #t WHERE k = @k
             => Users.Kind=@k [n:# k:Users.Kind s:Users.State|7|#]
         SELECT Kind INTO #t FROM Users SELECT * FROM #t => [Kind:Users.Kind]
         CREATE TABLE #t (k int) EXEC Fill SELECT k FROM #t => [k:?] …
         DECLARE @k int DECLARE c CURSOR FOR SELECT Kind FROM Users FETCH NEXT FROM c INTO @k
         UPDATE Orders SET State = @k => Orders.State<Users.Kind",
    );
}

#[test]
fn a_table_valued_parameter_has_cells() {
    check(
        "INSERT Users SELECT * FROM @Rows => Users.Kind<@rows[0] Users.State<@rows[1]
         EXEC Import @rows => Orders.State<@rows[1]
         DECLARE @t Lines INSERT @t SELECT Id, Kind FROM Users EXEC Import @t => Orders.State<Users.Kind
         INSERT Users (Kind) SELECT State FROM @others => Users.Kind<?",
    );
}

#[test]
fn calls_are_followed() {
    check(
        "EXEC dbo.move @a, @old = @c OUTPUT, @to = 5
             => Orders.State<0|5 Orders.Id=@a @c<Orders.State [Kind:Users.Kind]
         INSERT Notes (Owner) EXEC Move => Notes.Owner<Users.Kind Orders.State<0
         EXEC Missing @a OUTPUT => @a<? …",
    );
}

#[test]
fn an_inline_function_gives_its_base_columns() {
    check(
        "SELECT * FROM dbo.InState(@a) WHERE Sort = @b => Users.Kind=@b Users.State=@a [Sort:Users.Kind Next:#]
         SELECT f.Sort FROM Orders CROSS APPLY Active() f => Users.State=1 [Sort:Users.Kind]
         SELECT *, 1 FROM Wide() => [Kind:Users.Kind] …
         SELECT n FROM Steps() => [n:?]",
    );
}

#[test]
fn dynamic_sql_is_read_in_place() {
    check(
        "DECLARE @sql nvarchar(max) = 'SELECT Kind FROM Users WHERE 1 = 1'
         IF @s IS NOT NULL SET @sql += ' AND State = @inner'
         EXEC sp_executesql @sql, N'@inner int', @s => Users.State=@s [Kind:Users.Kind]
         DECLARE @k int EXEC sp_executesql N'SELECT @o = Kind FROM Users', N'@o int OUT', @k OUT
         SELECT @k => [:Users.Kind]
         CREATE TABLE #t (k int) DECLARE @sql varchar(99)
         SET @sql = 'INSERT #t SELECT Kind FROM Users WHERE State = ' + CAST(@s AS varchar)
         EXEC (@sql) SELECT k FROM #t => Users.State=@s [k:Users.Kind]
         EXEC ('UPDATE Notes SET Owner = ' + @a + ', Topic = ''' + @b + '''')
             => Notes.Owner<? Notes.Topic<? …",
    );
}

#[test]
fn a_join_has_the_constant_of_its_own_on() {
    check(
        "DELETE n FROM Notes n JOIN Users ON Gone = 0 AND Owner = Id AND Topic = 'User'
             => Notes.Gone=0 Notes.Topic='User' Notes.Owner~Users.Id{Notes.Topic='User'}
         DELETE n FROM Notes n JOIN Users ON Owner = Id WHERE Topic = 'User'
             => Notes.Topic='User' Notes.Owner~Users.Id",
    );
}

#[test]
fn another_database_says_nothing() {
    check(
        "UPDATE [Old].[dbo].[Users] SET Kind = @k => Users.Kind<@k
         UPDATE Old..Users SET Kind = @k DELETE Orders WHERE State = @s => Orders.State=@s
         UPDATE Remote.Shop.dbo.Users SET Kind = @k =>",
    );
    check_in(
        &format!("USE Shop {SCHEMA}"),
        "UPDATE Old.dbo.Users SET Kind = @k =>
         UPDATE shop..Users SET Kind = @k DELETE Orders WHERE State = @s => Users.Kind<@k Orders.State=@s
         UPDATE Remote.Shop.dbo.Users SET Kind = @k =>",
    );
}

#[test]
fn tables_are_listed_even_where_the_text_cannot_be_read() {
    let sql = "DELETE People; EXEC Import; SELECT , FROM Notes JOIN Elsewhere";
    let tables = links(sql, &read_script_text(SCHEMA), &[]).tables;
    let names: Vec<_> = tables.iter().map(|table| &table.name).collect();
    assert_eq!(names, ["Notes", "Orders", "Users"]);
}

#[test]
fn other_text_has_no_links() {
    check(
        "=>
         Could not update the order's state => …
         AND State = @s =>
         ((( =>
         @ => …",
    );
}
