use super::{ReadOptions, folder, read_files, script};

const A: &str = "CREATE TABLE A (X int)";

#[test]
fn files_as_people_save_them_read_alike() {
    let clean = "CREATE TABLE Товар (Код int NOT NULL)\nGO\n-- note\nCREATE VIEW V AS SELECT * FROM Товар\n";
    let utf16 = [0xfeff]
        .into_iter()
        .chain(clean.encode_utf16())
        .flat_map(u16::to_le_bytes);
    for saved in [
        clean.replace('\n', "\r").into_bytes(),
        format!("\u{feff}{}", clean.replace('\n', "\r\n")).into_bytes(),
        clean.replace(' ', "\u{a0}").into_bytes(),
        clean
            .replace("CREATE", "create")
            .replace("GO", "go")
            .into_bytes(),
        utf16.collect(),
    ] {
        let read = read_files(
            &[("моя папка/A.SQL", saved)],
            &[""],
            &ReadOptions::default(),
        );
        assert_eq!(read.unwrap().schema, script(clean).schema);
    }
}

#[test]
fn numbers_order_the_scripts_only_when_text_order_fails() {
    let add = |column| format!("ALTER TABLE A ADD {column} int");
    folder(&[("2.sql", A), ("10.sql", &add("Z")), ("3.sql", &add("Y"))])
        .check(&["A(X int, Y int, Z int)"], &[]);
    folder(&[("1.sql", A), ("10.sql", &add("Z")), ("3.sql", &add("Y"))])
        .check(&["A(X int, Z int, Y int)"], &[]);
}

#[test]
fn rollbacks_and_versions_before_a_baseline_do_not_run() {
    let drop = "DROP TABLE A";
    folder(&[
        ("1_a.up.sql", A),
        ("1_a.down.sql", "CREATE TABLE B (X int)"),
        ("Rollback/1.sql", drop),
    ])
    .check(&["A(X int)"], &[]);
    folder(&[(
        "1.sql",
        &format!("-- migrate:up\n{A}\n-- migrate:down\n{drop}"),
    )])
    .check(&["A(X int)"], &[]);
    folder(&[
        ("B2__base.sql", A),
        ("V2__old.sql", drop),
        (
            "V3__new.sql",
            "ALTER TABLE ${flyway:defaultSchema}.A ADD Y int",
        ),
    ])
    .check(&["A(X int, Y int)"], &[]);
}

#[test]
fn variables_come_from_options_and_are_reported_when_missing() {
    let options = ReadOptions {
        variables: [("area".to_owned(), "s".to_owned())].into(),
        ..ReadOptions::default()
    };
    let text = ":r gone.sql\nCREATE TABLE $(AREA).A (X int) CREATE TABLE $area$.B (X int)\nCREATE TABLE [$(Other)].C (X int)";
    read_files(&[("a.sql", text)], &["a.sql"], &options)
        .unwrap()
        .check(
            &["$(Other).C(X int)", "s.A(X int)", "s.B(X int)"],
            &[
                "a.sql:1: passed over `:r gone.sql`",
                "a.sql:3: `$(Other)` has a variable with no value",
            ],
        );
}

#[test]
fn a_project_brings_its_variables_its_references_and_types_in_any_order() {
    let project = r#"<Project><ItemGroup>
        <Build Include="a %28new%29.SQL;types\**\*.sql" /><Build Include="gone.sql" />
        <SqlCmdVariable Include="Size"><DefaultValue>9</DefaultValue></SqlCmdVariable>
        <ProjectReference Include="..\same\p.csproj" />
        <ProjectReference Include="..\other\p.sqlproj"><DatabaseSqlCmdVariable>O</DatabaseSqlCmdVariable></ProjectReference>
        </ItemGroup></Project>"#;
    let content = r#"<Project Sdk="MSBuild.Sdk.SqlProj/3.0.0"><ItemGroup><Content Remove="old.sql" /></ItemGroup></Project>"#;
    let files = [
        ("db/p.sqlproj", project),
        ("db/a (new).sql", "CREATE TABLE A (X Code)"),
        (
            "db/Types/code.sql",
            "CREATE TYPE Code FROM char($(Size)) NOT NULL",
        ),
        ("same/p.csproj", content),
        ("same/b.sql", "CREATE TABLE B (X int)"),
        ("same/old.sql", "CREATE TABLE Old (X int)"),
        (
            "other/p.sqlproj",
            r#"<Project Sdk="Microsoft.Build.Sql" />"#,
        ),
        ("other/c.sql", "CREATE TABLE C (X int)"),
    ];
    let read = read_files(&files, &["db"], &ReadOptions::default()).unwrap();
    read.check(
        &["A(X char(9)!)", "B(X int)"],
        &["db/p.sqlproj:2: passed over gone.sql"],
    );
}

#[test]
fn sources_merge_or_continue_one_another() {
    let files = [
        ("a.sql", A),
        (
            "same.sql",
            "CREATE TABLE a (x INTEGER) CREATE TABLE B (X int)",
        ),
        ("other.sql", "CREATE TABLE A (X bigint)"),
        (
            "more.sql",
            "IF COL_LENGTH('A', 'Y') IS NULL ALTER TABLE A ADD Y int",
        ),
    ];
    let read = |sources: &[&str]| read_files(&files, sources, &ReadOptions::default()).unwrap();
    read(&["a.sql", "same.sql"]).check(&["A(X int)", "B(X int)"], &[]);
    read(&["a.sql", "more.sql"]).check(&["A(X int, Y int)"], &[]);
    read(&["a.sql", "other.sql"]).check(
        &["A(X int)"],
        &["dbo.A is defined differently in other.sql"],
    );
    folder(&files[..3]).check(
        &["A(X int)", "B(X int)"],
        &["other.sql:1: dbo.A is defined in two different ways"],
    );
}

#[test]
fn patterns_choose_tables_and_leave_no_mention_of_the_rest() {
    let text = "CREATE TABLE Secret (Id int PRIMARY KEY) CREATE TABLE audit.Log (X int)
        CREATE TABLE [A [1]]] (S int REFERENCES Secret) CREATE VIEW V AS SELECT Id FROM Secret";
    let read = |include: &[&str], exclude: &[&str]| {
        let [include, exclude] =
            [include, exclude].map(|list| list.iter().map(|&p| p.to_owned()).collect());
        let options = ReadOptions {
            include,
            exclude,
            ..ReadOptions::default()
        };
        read_files(&[("a.sql", text)], &["a.sql"], &options)
    };
    read(&["dbo.*"], &["SECRE?", "typo"]).unwrap().check(
        &["A [1](S int)", "V(Id int!)"],
        &["the table pattern `typo` matches nothing"],
    );
    read(&["log", "[A [1]]]"], &[])
        .unwrap()
        .check(&["audit.Log(X int)", "A [1](S int)"], &[]);
    assert!(read(&[], &["*"]).is_err_and(|error| error.to_string().contains("no table is left")));
}
