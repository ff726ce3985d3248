use super::{Draft, finish, script};
use crate::model::Literal;

#[test]
fn a_written_script_and_a_generated_one_give_the_same_schema() {
    let written = script(
        "create table s.P (Id int primary key)
         create table T (Id integer identity primary key, P int references S.p, At datetime2 default current_timestamp,
           Kind char not null check (kind in ('b', 'a')), On_ bit default cast(0 as bit), Twice as id * 2, unique (p, kind))",
    );
    let generated = script(
        "CREATE TABLE [dbo].[T]([Id] [int] IDENTITY(1,1) NOT NULL, [P] [int] NULL, [At] [datetime2](7) NULL,
           [Kind] [char](1) NOT NULL, [On_] [bit] NULL, [Twice] AS ([Id]*(2)),
           CONSTRAINT [PK] PRIMARY KEY CLUSTERED ([Id] ASC) WITH (PAD_INDEX = OFF) ON [PRIMARY]) ON [PRIMARY]
         CREATE TABLE [s].[P]([Id] [int] NOT NULL, PRIMARY KEY ([Id]))
         CREATE UNIQUE NONCLUSTERED INDEX [U] ON [dbo].[T] ([P], [Kind])
         CREATE UNIQUE INDEX [Filtered] ON [dbo].[T] ([P]) WHERE ([P] IS NOT NULL)
         ALTER TABLE [dbo].[T] ADD DEFAULT (getdate()) FOR [At]
         ALTER TABLE [dbo].[T] ADD DEFAULT ((0)) FOR [On_]
         ALTER TABLE [dbo].[T] WITH CHECK ADD FOREIGN KEY([P]) REFERENCES [s].[P] ([Id]) ON DELETE SET NULL
         ALTER TABLE [dbo].[T] WITH CHECK ADD CONSTRAINT [C] CHECK (([Kind]='a' OR [Kind]='b'))
         ALTER TABLE [dbo].[T] CHECK CONSTRAINT [C]",
    );
    written.check(
        &[
            "T(Id int!, P int, At datetime2 = GETDATE(), Kind char(1)!, On_ bit = 0, Twice as Id * 2, \
             pk Id, unique P+Kind, P -> s.P.Id, check Kind IN ('a', 'b'))",
            "s.P(Id int!, pk Id)",
        ],
        &[],
    );
    assert_eq!(written.schema, generated.schema);
    let again = finish::finish(Draft::from(written.schema), &mut Vec::new());
    assert_eq!(again, generated.schema);
}

#[test]
fn only_trusted_checks_that_list_values_give_allowed_values() {
    let read = script(
        "CREATE TABLE T (A int CHECK (A IS NULL OR A IN (3, 1, '2')), B int CHECK (B = 1 OR A = 2),
           C int, D int CONSTRAINT K CHECK (D = 1), E int CHECK (E IN (1, 2) AND A > 0), CHECK (E IN (2, 3)))
         ALTER TABLE T WITH NOCHECK ADD CHECK (C = 1)
         ALTER TABLE T NOCHECK CONSTRAINT K
         ALTER TABLE T CHECK CONSTRAINT K",
    );
    let columns = read.schema.tables[0].columns.iter();
    let allowed: Vec<_> = columns
        .map(|column| column.allowed_values.clone())
        .collect();
    let expected = [&[1, 2, 3][..], &[], &[], &[], &[2]];
    assert_eq!(
        allowed,
        expected.map(|values| Vec::from_iter(values.iter().copied().map(Literal::Number)))
    );
}

#[test]
fn views_see_through_ctes_derived_tables_synonyms_and_later_views() {
    script(
        "CREATE VIEW V3 AS WITH c (x, y) AS (SELECT Id, N FROM V1) SELECT d.* FROM (SELECT x, y FROM c) d
         CREATE VIEW V1 AS SELECT a.Id, b.N, CAST(a.N AS bit) Flag FROM Other b RIGHT JOIN A a ON 1 = 1
         CREATE VIEW V2 AS (SELECT Id, N FROM A) UNION ALL (SELECT Id, Id FROM A)
         CREATE SYNONYM Other FOR dbo.A
         CREATE TABLE A (Id int NOT NULL, N int NOT NULL)
         EXEC sp_addextendedproperty 'MS_Description', 'Why.', 'SCHEMA', dbo, 'VIEW', V2, 'COLUMN', n",
    )
    .check(
        &[
            "A(Id int!, N int!)",
            "V1(Id int! <A.Id, N int <A.N, Flag bit)",
            "V2(Id int! <A.Id, N int! -- Why.)",
            "V3(x int! <V1.Id, y int <V1.N)",
        ],
        &[],
    );
}

#[test]
fn nested_joins_and_pivots_keep_their_columns() {
    script(
        "CREATE TABLE A (K int NOT NULL, Y int NOT NULL, N int NOT NULL)
         CREATE VIEW J AS SELECT a.K, b.Y, c.N FROM A a LEFT JOIN A b JOIN A c ON b.K = c.K ON a.K = b.K
         CREATE VIEW P AS SELECT * FROM A PIVOT (SUM(N) FOR Y IN ([1], [2])) p
         CREATE VIEW U AS SELECT K, x.* FROM A, Elsewhere.dbo.X x",
    )
    .check(
        &["A(K int!, Y int!, N int!)", "J(K int! <A.K, Y int <A.Y, N int <A.N)", "P(K int! <A.K, 1, 2)", "U(K int! <A.K)"],
        &["a.sql:4: view dbo.U selects * from something"],
    );
}

#[test]
fn constraints_found_at_run_time_are_dropped() {
    script(
        "CREATE TABLE P (Id int PRIMARY KEY)
         CREATE TABLE T (A int DEFAULT 1 REFERENCES P, B int DEFAULT 2 REFERENCES P)
         DECLARE @sql nvarchar(max) = N''
         SELECT @sql += 'ALTER TABLE T DROP CONSTRAINT ' + QUOTENAME(name) + ';'
           FROM sys.foreign_keys WHERE referenced_object_id = OBJECT_ID('P')
         SELECT @sql = CONCAT(@sql, 'ALTER TABLE T DROP ', d.name) FROM sys.default_constraints d
           JOIN sys.columns c ON c.object_id = d.parent_object_id AND c.column_id = d.parent_column_id
           WHERE c.name = 'B' AND OBJECT_NAME(c.object_id) = 'T'
         EXEC (@sql)",
    )
    .check(&["P(Id int!, pk Id)", "T(A int = 1, B int)"], &[]);
}

#[test]
fn guards_are_answered_from_the_schema_so_far() {
    for (guard, holds) in [
        ("COL_LENGTH('T', 'N') = 20", true),
        ("COL_LENGTH('T', 'At') IS NULL", false),
        (
            "COLUMNPROPERTY(OBJECT_ID('T'), 'N', 'AllowsNull') = 0",
            false,
        ),
        (
            "OBJECT_ID('K', 'PK') IS NOT NULL AND OBJECT_ID('T', 'V') IS NULL",
            true,
        ),
        (
            "EXISTS (SELECT * FROM dbo.sysobjects WHERE id = OBJECT_ID('T') AND OBJECTPROPERTY(id, 'IsUserTable') = 1)",
            true,
        ),
        (
            "EXISTS (SELECT 1 FROM INFORMATION_SCHEMA.COLUMNS WHERE COLUMN_NAME = 'n' AND IS_NULLABLE = 'NO')",
            false,
        ),
        (
            "EXISTS (SELECT 1 FROM sys.tables t JOIN sys.schemas s ON s.schema_id = t.schema_id WHERE s.name = 'dbo' AND t.name LIKE 't%')",
            true,
        ),
        (
            "EXISTS (SELECT 1 FROM sys.indexes WHERE name = 'Other')",
            false,
        ),
        (
            "(SELECT COUNT(*) FROM sys.columns WHERE object_id = OBJECT_ID('T')) > 3",
            false,
        ),
        (
            "EXISTS (SELECT * FROM sys.columns WHERE OBJECT_NAME(object_id) = 't' AND name = 'At')",
            true,
        ),
        (
            "EXISTS (SELECT * FROM sys.objects WHERE parent_object_id = 0 AND name = 'K')",
            false,
        ),
        ("COL_LENGTH('T', 'Missing') IS DISTINCT FROM 4", true),
        ("OBJECT_ID('Missing') IS NOT DISTINCT FROM NULL", true),
        ("EXISTS (SELECT * FROM T WHERE Id = 1)", true),
        (
            "EXISTS (SELECT * FROM T WHERE Id = 2) OR SCHEMA_ID('x') IS NOT NULL",
            false,
        ),
    ] {
        let read = script(&format!(
            "CREATE TABLE T (Id int CONSTRAINT K PRIMARY KEY, N nvarchar(10), At date) INSERT T (Id) VALUES (1)
             IF {guard} CREATE TABLE Yes (A int); ELSE CREATE TABLE Zero (A int)"
        ));
        let names: Vec<_> = read
            .schema
            .tables
            .iter()
            .map(|table| table.name.name.as_str())
            .collect();
        assert_eq!(names, ["T", if holds { "Yes" } else { "Zero" }], "{guard}");
        read.check_warnings(&[]);
    }
}

#[test]
fn guards_follow_renames_and_drops() {
    script(
        "CREATE TABLE A (X int CONSTRAINT K PRIMARY KEY, Y int CONSTRAINT U UNIQUE)
         DECLARE @u int = OBJECT_ID('U')
         EXEC sp_rename 'A', 'B' EXEC sp_rename 'K', 'L' ALTER TABLE B DROP CONSTRAINT U
         IF EXISTS (SELECT * FROM sys.objects WHERE name = 'A') OR OBJECT_ID('K') IS NOT NULL
           OR EXISTS (SELECT * FROM sys.objects WHERE object_id = @u) DROP TABLE B
         IF EXISTS (SELECT * FROM sys.tables WHERE name = 'b') AND OBJECT_NAME(OBJECT_ID('l')) = 'L'
           ALTER TABLE B ADD Z int",
    )
    .check(&["B(X int!, Y int, Z int, pk X)"], &[]);
}

#[test]
fn a_guard_that_is_not_decided_does_not_add_over_a_description() {
    let describe = |verb: &str, text: &str, column: &str| {
        format!(
            "IF @@ROWCOUNT = 0 EXEC sp_{verb}extendedproperty 'MS_Description', {text}, 'SCHEMA', dbo, 'TABLE', T, 'COLUMN', {column}\n"
        )
    };
    let start = "CREATE TABLE T (A int, B int)\n".to_owned() + &describe("add", "'Mine.'", "A");
    let export = |column| {
        describe("add", "'Old. [schemagloss] 1 [/schemagloss]'", column)
            + &describe("update", "@text", "@column")
            + "GO\n"
    };
    script(&(start.clone() + &describe("add", "'Other.'", "A")))
        .check(&["T(A int -- Mine., B int)"], &[]);
    let exported = start + &export("A") + &export("A");
    script(&exported).check(
        &["T(A int -- Mine. [schemagloss] 1 [/schemagloss], B int)"],
        &[],
    );
    // The part on A is now outdated, and only the loop would remove it.
    script(&(exported + &export("B"))).check_warnings(&["a.sql:10: passed over sp_update"]);
}

#[test]
fn what_cannot_be_followed_is_reported_with_its_line() {
    script(
        "IF SERVERPROPERTY('Edition') = 'Express' PRINT 'no' ELSE CREATE TABLE A (X int)
         IF @@VERSION LIKE '%Azure%' CREATE INDEX I ON A (X)
         EXEC ('ALTER TABLE A ADD ' + HOST_NAME() + ' int')
         EXEC ('GRANT SELECT ON A TO ' + HOST_NAME())
         ALTER TABLE A MODIFY X bigint
         CREATE TABLE B (X int DEFAULT *, Y Mystery NEWFANGLED (1, 2) NOT NULL)
         ALTER TABLE Gone ADD X int",
    )
    .check(
        &["A(X int)", "B(X int, Y mystery!)"],
        &[
            "a.sql:1: cannot tell whether",
            "a.sql:3: passed over dynamic SQL",
            "a.sql:5: passed over a statement",
            "a.sql:6: passed over a part of dbo.B",
            "a.sql:7: passed over a change to dbo.Gone",
            "a.sql:6: dbo.B.Y has the type dbo.Mystery",
        ],
    );
}

#[test]
fn text_that_is_not_a_statement_is_reported() {
    for stray in [
        "CRATE TABLE B (X int)",
        "CREATE OR REPLACE VIEW V AS SELECT 1 X",
        "\\connect db",
    ] {
        script(&format!(
            "CREATE TABLE A (X int); THROW 1, 'x', 1;\n{stray}"
        ))
        .check(&["A(X int)"], &["a.sql:2: passed over a statement"]);
    }
}

#[test]
fn control_flow_decides_what_runs() {
    script(
        "BEGIN TRY CREATE TABLE A (X int) END TRY BEGIN CATCH DROP TABLE A END CATCH
         GRANT CREATE TABLE, ALTER TO someone
         DROP SEQUENCE IF EXISTS S ALTER TABLE A ADD Y int
         GOTO later
         DROP TABLE A
         later: SELECT Y INTO B FROM A
         IF OBJECT_ID('B') IS NOT NULL RETURN
         DROP TABLE B
         GO
         CREATE PROC #Add @table sysname, @type sysname = 'bit' AS EXEC ('ALTER TABLE ' + @table + ' ADD Z ' + @type)
         GO
         EXEC #Add 'B'
         SET NOEXEC ON
         DROP TABLE A",
    )
    .check(&["A(X int, Y int)", "B(Y int, Z bit)"], &["a.sql:13: SET NOEXEC ON"]);
}

#[test]
fn procedures_take_the_links_of_those_they_call() {
    let read = script(
        "CREATE TABLE s.T (State int)
         GO
         CREATE PROC s.A @a int AS EXEC B @a
         GO
         CREATE PROC s.B (@b int) AS BEGIN EXEC C @c = @b EXEC B @b END
         GO
         CREATE PROC s.C @c int AS UPDATE T SET State = @c",
    );
    for procedure in &read.schema.procedures {
        let [write] = procedure.links.writes.as_slice() else {
            panic!("{procedure:?}");
        };
        let own = crate::model::SqlSource::Parameter(procedure.parameters[0].clone());
        assert_eq!(write.column.to_string(), "s.T.State");
        assert_eq!(write.value, [own]);
        assert!(procedure.links.is_whole);
    }
    assert_eq!(read.schema.procedures.len(), 3);
}

#[test]
fn an_unqualified_key_falls_back_on_its_own_schema() {
    script(
        "CREATE TABLE s.P (Id int PRIMARY KEY)
         CREATE TABLE s.T (P int REFERENCES P, Q int REFERENCES Q)",
    )
    .check(
        &["s.P(Id int!, pk Id)", "s.T(P int, Q int, P -> s.P.Id)"],
        &["the foreign key from s.T (Q)"],
    );
}
