//! The queries, and what is made of their answers. `compile::real_server` runs them for real.

use serde_json::{Value, json};
use tempfile::TempDir;

use super::*;
use crate::model::{Binding, BoundValue, ColumnFacts, Dead, Literal, Schema, Spellings, Storage};
use crate::schema::{self, ReadOptions, Source};

fn tables(ddl: &str) -> Vec<Table> {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("schema.sql");
    std::fs::write(&path, ddl).unwrap();
    let schema = schema::read(
        &[Source::Path(path)],
        &ReadOptions::default(),
        &mut Vec::new(),
    );
    schema.unwrap().tables
}

/// For every table, each of which is sampled if `samples` is set.
fn options(tables: &[Table], values: bool, samples: bool) -> Options {
    let names = |is_wanted: bool| {
        tables
            .iter()
            .filter(|_| is_wanted)
            .map(|t| t.name.clone())
            .collect()
    };
    Options {
        max_rows: 1000,
        tables: names(true),
        values: names(values),
        samples: names(samples),
    }
}

const PLAIN: (bool, bool) = (false, false);
const VALUES: (bool, bool) = (true, false);

fn bind(table: &mut Table, storage: Storage, flags: bool, values: &[Literal]) {
    let member = |stored: &Literal| BoundValue {
        labels: Vec::new(),
        alias_of: None,
        forbidden: false,
        member: None,
        stored: stored.clone(),
        name: stored.to_string(),
        description: None,
        obsolete: false,
    };
    table.columns[0].meaning.binding = Some(Binding {
        id: "Kind".to_owned(),
        description: None,
        storage,
        flags,
        list: None,
        values: values.iter().map(member).collect(),
        complete: true,
        declared: Vec::new(),
        other_rows: Vec::new(),
        contradicted: false,
        evidence: Vec::new(),
        declaration: None,
    });
}

fn text(text: &str) -> Literal {
    Literal::Text(text.to_owned())
}

/// The answer to `sql::distinct_values`, from series, thing, value and rows.
fn seen(values: &[(u32, u32, Option<&str>, u32)]) -> Value {
    let row = |(series, thing, value, rows): &(_, _, _, _)| json!({"series": series, "thing": thing, "value": value, "row_count": rows});
    values.iter().map(row).collect()
}

struct Run {
    tables: Vec<Table>,
    file: Value,
    queries: Vec<String>,
    warnings: Vec<Warning>,
}

impl Run {
    /// Gives the answers in order, where `null` is a timeout. The first is that to the estimates.
    fn of(mut tables: Vec<Table>, (values, samples): (bool, bool), answers: Value) -> Self {
        let options = &options(&tables, values, samples);
        let (mut queries, mut warnings) = (Vec::new(), Vec::new());
        let mut database = |sql: &str| {
            queries.push(sql.to_owned());
            match answers.get(queries.len() - 1).expect(sql) {
                Value::Null => Err(Failure::new(FailureKind::Timeout, "too slow")),
                rows => Ok(rows.clone()),
            }
        };
        let folder = TempDir::new().unwrap();
        let mut journal = Journal::open(&folder.path().join("p.json"), String::new()).unwrap();
        let profile = measure(
            &mut database,
            &tables,
            options,
            &mut journal,
            |_, _| {},
            &mut warnings,
        );
        assert_eq!(queries.len(), answers.as_array().unwrap().len());
        let file = serde_json::to_value(profile.unwrap()).unwrap();
        let profile: Profile = serde_json::from_value(file.clone()).unwrap();
        assert_eq!(profile.apply(&mut tables), [""; 0]);
        Self {
            tables,
            file,
            queries,
            warnings,
        }
    }

    fn facts(&self, column: usize) -> &ColumnFacts {
        &self.tables[0].columns[column].meaning.facts
    }

    fn saved(&self, column: usize) -> &Value {
        &self.file["tables"][0]["columns"][column]
    }

    fn dead(&self) -> Vec<Option<Dead>> {
        let columns = self.tables[0].columns.iter();
        columns.map(|c| c.meaning.facts.dead.clone()).collect()
    }
}

fn always(value: i128, or_null: bool) -> Option<Dead> {
    let value = Literal::Number(value);
    Some(Dead::Always { value, or_null })
}

#[test]
fn the_script_quotes_names_and_reads_no_protected_column() {
    let tables = tables(
        "CREATE TABLE Statuses (Id int PRIMARY KEY, Name varchar(9) NOT NULL);
         CREATE TABLE [a]]b].[x'; DROP --] (
             [Is]]On] bit NOT NULL, StatusId int REFERENCES Statuses, CountryId int NOT NULL,
             Country nvarchar(max), Body ntext, Shape geography, SeenAt date, Token char(9),
             Pay money MASKED WITH (FUNCTION = 'default()'), Twice AS Pay * 2);",
    );
    let options = Options {
        samples: [tables[0].name.clone()].into(),
        ..options(&tables, true, false)
    };
    let script = script(&tables, &options);
    assert!(!script.contains("[Pay]") && !script.contains("[Twice]"));
    insta::assert_snapshot!(script);
}

#[test]
fn wide_tables_take_few_queries_within_the_servers_limits() {
    for (width, batches) in [(274, 1), (1024, 4)] {
        let columns: Vec<_> = (0..width).map(|n| format!("C{n} nvarchar(9)")).collect();
        let tables = tables(&format!("CREATE TABLE T ({})", columns.join(",")));
        let plan = &plans(&tables, &Estimates::new(), &options(&tables, true, false))[0];
        let queries = table::possible_queries(plan);
        assert_eq!(queries.len(), 5 * batches);
        for (_, sql) in queries {
            assert!(sql.starts_with("SELECT ") && !sql.contains(';'));
            let bytes_in_a_row =
                8 * sql.matches("END) AS ").count() + 8 * sql.matches("longest_").count();
            assert!(bytes_in_a_row < 8060);
        }
    }
}

const SUSPECTS: &str =
    "CREATE TABLE T (Off_ bit NOT NULL, On_ bit NOT NULL, Day date, Fee money, Mixed bit)";

fn counts_of_suspects(rows: u32) -> Value {
    json!([{"row_count": rows, "blanks_0": rows, "nulls_2": rows, "nulls_3": 1, "blanks_3": rows - 1, "nulls_4": 1}])
}

#[test]
fn a_table_read_whole_proves_its_dead_columns() {
    let run = Run::of(
        tables(SUSPECTS),
        PLAIN,
        json!([[], counts_of_suspects(999)]),
    );
    let never = Some(Dead::NeverFilled);
    assert_eq!(
        run.dead(),
        [
            always(0, false),
            always(1, false),
            never.clone(),
            always(0, true),
            None
        ]
    );
    assert_eq!(run.tables[0].meaning.min_rows, Some(100));

    let run = Run::of(tables(SUSPECTS), PLAIN, json!([[], counts_of_suspects(2)]));
    assert_eq!(run.dead(), [None, None, never, None, None]);
}

#[test]
fn a_sample_proves_nothing_until_it_is_confirmed() {
    let estimate = json!([{"schema_name": "dbo", "table_name": "T", "row_count": 400_000}]);
    let run = |confirmation: &[Value]| {
        let answers = [&[estimate.clone(), counts_of_suspects(1000)], confirmation].concat();
        Run::of(tables(SUSPECTS), PLAIN, answers.into())
    };
    let confirmed = run(&[json!([{"found": 0}])]);
    assert_eq!(confirmed.dead().iter().flatten().count(), 4);
    assert_eq!(confirmed.tables[0].meaning.min_rows, Some(100_000));
    assert!(confirmed.queries[2].contains("WHERE ([Off_] <> 0 OR [Off_] IS NULL)"));

    let alive = json!([{"alive_0": 1, "alive_1": 1, "alive_2": 1, "alive_3": 0}]);
    let partly = run(&[json!([{"found": 1}]), alive]);
    assert_eq!(partly.dead(), [None, None, None, always(0, true), None]);

    let timed_out = run(&[Value::Null]);
    assert_eq!(timed_out.dead().iter().flatten().count(), 0);
    assert!(
        timed_out.warnings[0]
            .message
            .contains("confirming that timed out")
    );
}

const PLACES: &str = "CREATE TABLE T (CountryName nvarchar(50), CountryId int NOT NULL)";

/// The answer to `sql::pairs`, from pair, ids, texts, combinations and labelled ids.
fn paired(pairs: &[[u32; 5]]) -> Value {
    let row = |[pair, ids, texts, combinations, labelled]: &[u32; 5]| json!({"pair": pair, "ids": ids, "texts": texts, "combinations": combinations, "labelled_ids": labelled});
    pairs.iter().map(row).collect()
}

#[test]
fn spellings_are_counted_and_no_text_is_asked_for_unless_the_id_is_a_code() {
    for flags in [PLAIN, VALUES] {
        let values = seen(&[
            (0, 1, None, 9),
            (0, 2, None, 9),
            (1, 1, None, 9),
            (1, 1, None, 9),
        ]);
        let counts = json!([{"row_count": 18, "blanks_0": 9, "longest_0": 7}]);
        let run = Run::of(
            tables(PLACES),
            flags,
            json!([[], counts, paired(&[[0, 1, 2, 2, 0]]), values]),
        );
        assert!(
            !run.queries[3].contains("WHEN series IN (-1, 0")
                && !run.queries[3].contains("WHEN series IN (-1, 1")
        );
        let expected = Spellings {
            id_column: Some("CountryId".to_owned()),
            examples: Vec::new(),
        };
        assert_eq!(run.facts(0).spellings, Some(expected));
        assert!(run.facts(0).has_empty_text && run.facts(0).values.is_empty());
    }
}

#[test]
fn text_of_any_name_spells_an_id_if_the_lookups_labels_are_among_it() {
    let ddl = "CREATE TABLE A (Kraj nvarchar(50), City nvarchar(50), BillingCountry nvarchar(50), CountryId int REFERENCES Countries)
               CREATE TABLE Countries (Id int PRIMARY KEY, Name nvarchar(50))
               GO
               CREATE VIEW V AS SELECT Kraj FROM A";
    let counts = json!([{"row_count": 30, "longest_0": 8, "longest_1": 8, "longest_2": 8}]);
    let pairs = paired(&[[0, 3, 4, 4, 3], [1, 3, 9, 9, 1], [2, 3, 3, 9, 3]]);
    let values = seen(&[(1, 1, Some("Germany"), 9), (1, 1, Some("Германия"), 9)]);
    let run = Run::of(
        tables(ddl),
        VALUES,
        json!([[], counts, pairs, values, [{"row_count": 0}]]),
    );
    assert!(run.queries[3].contains("CASE WHEN series IN (-1, 1, 4) THEN value END"));
    let found = run.facts(0).spellings.as_ref().unwrap();
    assert_eq!(found.id_column.as_deref(), Some("CountryId"));
    assert_eq!(found.examples, [[text("Germany"), text("Германия")]]);
    assert!(run.facts(1).spellings.is_none() && run.facts(2).spellings.is_none());
    // The view lacks the id, so it has nothing to say, and no date.
    assert_eq!(
        run.tables[2].columns[0].meaning.facts,
        ColumnFacts::default()
    );
}

fn listed(show_values: Option<bool>, flags: (bool, bool), values: &[(&str, u32)]) -> Run {
    let mut tables = tables("CREATE TABLE T (Kurator nvarchar(50))");
    tables[0].columns[0].meaning.show_values = show_values;
    let longest = values
        .iter()
        .map(|(text, _)| text.trim().chars().count())
        .max();
    let values: Vec<_> = (1..)
        .zip(values)
        .map(|(n, (text, rows))| (0, n, Some(*text), *rows))
        .collect();
    Run::of(
        tables,
        flags,
        json!([[], [{"row_count": 18, "longest_0": longest}], seen(&values)]),
    )
}

#[test]
fn short_values_are_codes_and_the_rare_ones_are_left_out() {
    let run = listed(None, VALUES, &[("KE ", 5), ("NGA", 9), ("NR", 4)]);
    assert_eq!(run.facts(0).values, [text("KE "), text("NGA")]);
    assert!(run.facts(0).may_hold_others && !run.file.to_string().contains("NR"));
    assert_eq!(run.saved(0)["left_out"], "rare_values");
}

#[test]
fn longer_text_is_saved_only_for_a_column_that_a_note_names() {
    let values = [("Okafor", 9), ("Li", 8), ("Qw3rty-Prod", 1)];
    let run = listed(None, VALUES, &values);
    assert!(run.queries[2].contains("CASE WHEN series IN (-1) THEN value END"));
    assert_eq!(run.saved(0)["left_out"], "not_codes");
    assert!(run.saved(0)["values"].is_null());
    assert_eq!(
        listed(Some(true), PLAIN, &values).facts(0).values,
        [text("Li"), text("Okafor")]
    );
}

#[test]
fn one_personal_value_withholds_its_column() {
    let run = listed(None, VALUES, &[("Bob", 9), ("Zed", 9)]);
    assert_eq!(run.saved(0)["left_out"], "personal_content");
    assert!(!run.saved(0).to_string().contains(['B', 'Z']));
}

#[test]
fn personal_and_protected_columns_are_listed_and_not_read() {
    let ddl = "CREATE TABLE T (Surname nvarchar(50), Pay int MASKED WITH (FUNCTION = 'default()'))";
    let run = Run::of(tables(ddl), VALUES, json!([[], [{"row_count": 19}]]));
    assert_eq!(run.saved(0)["left_out"], "personal_name");
    assert_eq!(run.saved(1)["skipped"], "masked");
    assert_eq!(run.dead(), [None, None]);
}

fn of_enum(sql_type: &str, flags: bool, run_with: (bool, bool), found: &[&str]) -> Run {
    let mut tables = tables(&format!("CREATE TABLE T (Kind {sql_type})"));
    match sql_type {
        "int" => bind(
            &mut tables[0],
            Storage::Value,
            flags,
            &[1, 2].map(Literal::Number),
        ),
        _ => bind(
            &mut tables[0],
            Storage::Name,
            flags,
            &[text("R"), text("Wr")],
        ),
    }
    let values: Vec<_> = (1..)
        .zip(found)
        .map(|(n, code)| (0, n, Some(*code), 2))
        .collect();
    Run::of(
        tables,
        run_with,
        json!([[], [{"row_count": 6, "longest_0": 900}], seen(&values)]),
    )
}

#[test]
fn a_code_that_an_enum_lacks_opens_its_list() {
    for (run, unknown) in [
        (
            of_enum("int", false, PLAIN, &["1", "2", "3"]),
            Literal::Number(3),
        ),
        (
            of_enum("int", true, PLAIN, &["0", "3", "6"]),
            Literal::Number(6),
        ),
        (
            of_enum("char(9)", false, VALUES, &["r ", "Wr", "Own  "]),
            text("Own"),
        ),
    ] {
        assert_eq!(run.facts(0).unknown_codes, [unknown]);
        assert!(
            !run.tables[0].columns[0]
                .meaning
                .binding
                .as_ref()
                .unwrap()
                .complete
        );
    }
    assert!(
        !of_enum("char(9)", true, PLAIN, &["R, Wr", "R"])
            .facts(0)
            .has_strays()
    );
}

#[test]
fn other_text_in_an_enums_column_is_counted_and_never_saved() {
    for run_with in [PLAIN, VALUES] {
        let run = of_enum(
            "varchar(max)",
            false,
            run_with,
            &["R", "Okafor", "Rang twice, no reply"],
        );
        assert!(run.facts(0).has_other_text && run.facts(0).unknown_codes.is_empty());
        assert_eq!(run.saved(0)["other_rows"], 4);
        assert!(!run.file.to_string().contains("Okafor") && !run.file.to_string().contains("Rang"));
    }
    let too_many_to_send = of_enum("varchar(max)", false, PLAIN, &[]);
    assert!(too_many_to_send.facts(0).has_other_text);
}

#[test]
fn saves_lookup_rows_and_the_codes_that_they_lack() {
    let ddl = "CREATE TABLE Statuses (Id int PRIMARY KEY, Name varchar(9));
               CREATE TABLE Orders (StatusId int REFERENCES Statuses)";
    let rows = json!([{"code": "2", "label_0": "Paid"}, {"code": "1", "label_0": "New"}]);
    let answers = json!([[], [{"row_count": 9}], seen(&[(0, 1, Some("8"), 1)]), [{"row_count": 2}], [], rows]);
    let run = Run::of(tables(ddl), PLAIN, answers);
    assert_eq!(run.facts(0).unknown_codes, [Literal::Number(8)]);
    let mut schema = Schema {
        tables: run.tables,
        ..Schema::default()
    };
    let profile: Profile = serde_json::from_value(run.file).unwrap();
    profile.add_lookup_rows(&mut schema);
    let names: Vec<_> = schema.tables[1]
        .lookup_rows
        .iter()
        .map(|r| &r.name)
        .collect();
    assert_eq!(names, ["New", "Paid"]);
}

#[test]
fn the_rows_of_a_lookup_that_may_be_people_are_not_saved() {
    for (table, label, reason) in [
        ("Kuratory", "Okafor", "not_codes"),
        ("Roles", "Иванов И.И.", "personal_content"),
    ] {
        let ddl = format!(
            "CREATE TABLE {table} (Id int PRIMARY KEY, Label nvarchar(9), Parent int);
            CREATE TABLE Z (Id int REFERENCES {table})"
        );
        let rows = json!([{"code": "1", "label_0": label}]);
        let run = Run::of(
            tables(&ddl),
            VALUES,
            json!([[], [{"row_count": 1}], [], rows, [{"row_count": 0}]]),
        );
        assert_eq!(run.saved(1)["left_out"], reason);
        assert!(!run.file.to_string().contains(label));
    }
}

#[test]
fn sample_rows_keep_only_their_shape_and_skip_secrets() {
    let tables = tables("CREATE TABLE T (Phone varchar(20), Password varchar(20))");
    let run = Run::of(
        tables,
        (false, true),
        json!([[], [{"row_count": 1}], [{"cell_0": "+1 555"}]]),
    );
    assert!(!run.queries[2].contains("Password"));
    assert_eq!(
        run.file["tables"][0]["sample_rows"],
        json!([{"Phone": "+9 999"}])
    );
    assert_eq!(run.facts(0).shapes, ["+9 999"]);
}

#[test]
fn a_table_that_fails_or_hides_its_rows_is_not_called_empty() {
    let ddl = "CREATE TABLE A (X bit); CREATE TABLE B (X bit); CREATE TABLE C (X bit)";
    let estimate = json!([{"schema_name": "dbo", "table_name": "B", "row_count": 500}]);
    let answers = json!([estimate, null, [{"row_count": 0}], [{"row_count": 0}]]);
    let run = Run::of(tables(ddl), PLAIN, answers);
    let sizes: Vec<_> = run.tables.iter().map(|t| t.meaning.min_rows).collect();
    assert_eq!(sizes, [None, None, Some(0)]);
    assert_eq!(run.file["tables"][0]["not_profiled"], "timed out");
    assert!(run.warnings[1].message.contains("row-level security"));
}

#[test]
fn rows_that_may_be_hidden_prove_nothing_empty_or_dead() {
    let estimate = |rows| json!([{"schema_name": "dbo", "table_name": "T", "row_count": rows}]);
    let few_hidden = Run::of(
        tables(SUSPECTS),
        PLAIN,
        json!([estimate(9), [{"row_count": 0}]]),
    );
    assert_eq!(few_hidden.tables[0].meaning.min_rows, None);

    let mut filtered = tables(SUSPECTS);
    filtered[0].has_row_filter = true;
    for (tables, estimates) in [(tables(SUSPECTS), estimate(120)), (filtered, json!([]))] {
        let run = Run::of(tables, PLAIN, json!([estimates, counts_of_suspects(100)]));
        assert_eq!(run.dead().iter().flatten().count(), 0);
    }
}

#[test]
fn a_fact_that_the_schema_contradicts_is_not_stated() {
    let before = "CREATE TABLE A (X date, Y int, Z varchar(9)); CREATE TABLE B (X int)";
    let counts = json!([{"row_count": 9, "nulls_0": 9, "blanks_1": 9, "blanks_2": 2}]);
    let run = Run::of(
        tables(before),
        PLAIN,
        json!([[], counts, [], [{"row_count": 0}]]),
    );
    assert!(run.dead().iter().flatten().count() == 2 && run.facts(2).has_empty_text);
    assert_eq!(
        run.facts(0).as_of.as_deref(),
        run.file["made_at"].as_str().map(|time| &time[..7])
    );

    let mut after = tables(
        "CREATE TABLE A (X date NOT NULL, Y int CHECK (Y IN (1, 2)), Z varchar(9) CHECK (Z IN ('a')))
         CREATE TABLE B (X int) INSERT B VALUES (1)",
    );
    let profile: Profile = serde_json::from_value(run.file).unwrap();
    assert_eq!(profile.apply(&mut after), ["dbo.A.X can no longer be NULL"]);
    assert!(
        after[0]
            .columns
            .iter()
            .all(|c| c.meaning.facts == ColumnFacts::default())
    );
    assert_eq!(after[1].meaning.min_rows, None);
}

#[test]
fn says_where_the_schema_has_moved_on() {
    let before = tables("CREATE TABLE A (X date, Y date, Z date); CREATE TABLE B (X date)");
    let counts = json!([{"row_count": 9, "nulls_0": 9, "nulls_1": 9}]);
    let run = Run::of(before, PLAIN, json!([[], counts, counts]));
    let mut after = tables(
        "CREATE TABLE a (x date, Y int, W int); CREATE TABLE C (X int);\nGO\nCREATE VIEW V AS SELECT x FROM a",
    );
    let profile: Profile = serde_json::from_value(run.file).unwrap();
    assert_eq!(
        profile.dropped_from(&after),
        ["dbo.a.Z is gone", "dbo.B is gone"]
    );
    let changes = ["dbo.a.Y has another type", "dbo.a.W is new", "dbo.C is new"];
    assert_eq!(profile.apply(&mut after), changes);
    let dead =
        |table: usize, column: usize| after[table].columns[column].meaning.facts.dead.is_some();
    assert!(dead(0, 0) && !dead(0, 1) && dead(2, 0));
}
