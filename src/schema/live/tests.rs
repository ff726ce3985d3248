//! The fixture follows Microsoft's documentation of the catalog views. It is no server's capture.

use std::path::Path;

use serde_json::{Value, json};

use super::*;
use crate::model::Schema;
use crate::schema::{self, ReadOptions, Source, finish};

fn fixture() -> Value {
    serde_json::from_str(include_str!("../../../tests/fixtures/live/catalog.json")).unwrap()
}

fn read_views(views: &Value) -> (Schema, BTreeSet<ObjectName>) {
    let mut database = |sql: &str| Ok(views[sql.rsplit("sys.").next().unwrap()].clone());
    let (draft, hidden) = assemble(&Catalog::read(&mut database).unwrap());
    let mut warnings = Vec::new();
    let schema = finish::finish(draft, &mut warnings);
    assert_eq!(warnings, []);
    (schema, hidden)
}

/// The name and type of each column, when `Клиенты` has only these.
fn columns(mut columns: Value) -> Vec<String> {
    for (column, id) in columns.as_array_mut().unwrap().iter_mut().zip(1..) {
        column["object_id"] = json!(10);
        column["column_id"] = json!(id);
    }
    let mut views = fixture();
    views["columns"] = columns;
    views["sql_modules"] = json!([]);
    let vector = json!({"name_text": "vector", "user_type_id": 255, "system_type_id": 165});
    views["types"].as_array_mut().unwrap().push(vector);
    let (schema, _) = read_views(&views);
    let table = schema.table(&ObjectName::new("dbo", "Клиенты")).unwrap();
    let columns = table.columns.iter();
    columns
        .map(|c| format!("{} {}", c.name, c.sql_type.as_deref().unwrap_or("?")))
        .collect()
}

#[track_caller]
fn assert_same(live: &Schema, scripted: &Schema) {
    let (live, scripted) = (format!("{live:#?}"), format!("{scripted:#?}"));
    for (live, scripted) in live.lines().zip(scripted.lines()) {
        assert_eq!(live, scripted);
    }
}

#[test]
fn the_catalog_gives_what_its_script_gives() {
    let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/live/catalog.sql");
    let options = ReadOptions::default();
    let scripted = schema::read(&[Source::Path(script)], &options, &mut Vec::new()).unwrap();
    let (mut live, hidden) = read_views(&fixture());
    assert!(hidden.is_empty());
    // Only the server knows the type of an expression.
    let doubled = &mut live.tables[2].columns[5];
    assert_eq!(doubled.sql_type.take().unwrap(), "decimal(20,2)");
    assert_same(&live, &scripted);
}

#[test]
fn a_null_definition_is_hidden_and_not_absent() {
    let mut views = fixture();
    for view in ["default_constraints", "sql_modules"] {
        for row in views[view].as_array_mut().unwrap() {
            row["definition_text"] = Value::Null;
        }
    }
    let (schema, hidden) = read_views(&views);
    let hidden: Vec<_> = hidden.iter().map(ToString::to_string).collect();
    assert_eq!(
        hidden,
        [
            "dbo.Open_Lines",
            "dbo.SetStatus",
            "sales.KeepRegion",
            "sales.Order Lines",
            "sales.Statuses"
        ]
    );
    let view = &schema.tables[0];
    assert_eq!(view.columns[1].sql_type.as_deref(), Some("tinyint"));
}

#[test]
fn a_key_to_a_table_that_cannot_be_seen_is_reported() {
    let mut views = fixture();
    views["tables"].as_array_mut().unwrap().remove(1);
    let (_, hidden) = read_views(&views);
    assert_eq!(hidden, [ObjectName::new("sales", "Order Lines")].into());
}

#[test]
fn a_column_outlives_a_type_that_cannot_be_seen() {
    let found = columns(json!([
        {"name_text": "Alias", "user_type_id": 300, "system_type_id": 231, "max_length": 20},
        {"name_text": "Clr", "user_type_id": 301, "system_type_id": 240},
    ]));
    assert_eq!(found, ["Alias nvarchar(10)", "Clr ?"]);
}

#[test]
fn reads_the_columns_of_later_versions() {
    let found = columns(json!([
        {"name_text": "graph_id_1A2B", "user_type_id": 127, "graph_type": 1, "is_hidden": 1},
        {"name_text": "$node_id_3C4D", "user_type_id": 231, "max_length": 2000, "graph_type": 2},
        {"name_text": "ValidFrom", "user_type_id": 42, "scale": 7, "is_hidden": 1},
        {"name_text": "Embedding", "user_type_id": 255, "vector_dimensions": 384},
    ]));
    let expected = [
        "$node_id nvarchar(1000)",
        "ValidFrom datetime2",
        "Embedding vector(384)",
    ];
    assert_eq!(found, expected);
}

#[test]
fn reads_policies_trust_and_the_level() {
    let mut views = fixture();
    views["foreign_keys"] = json!([{"object_id": 70, "is_not_trusted": 1}]);
    views["databases WHERE name = DB_NAME()"] = json!([{"compatibility_level": 110}]);
    views["security_policies"] =
        json!([{"object_id": 1, "is_enabled": 1}, {"object_id": 2, "is_enabled": 0}]);
    views["security_predicates"] = json!([
        {"object_id": 1, "target_object_id": 20, "predicate_type": 0},
        {"object_id": 1, "target_object_id": 10, "predicate_type": 1},
        {"object_id": 2, "target_object_id": 10, "predicate_type": 0},
    ]);
    let (schema, _) = read_views(&views);
    let filtered = schema.tables.iter().filter(|table| table.has_row_filter);
    let filtered = Vec::from_iter(filtered.map(|table| &table.name.name));
    assert_eq!(filtered, ["Open_Lines", "Order Lines"]);
    assert_eq!(schema.tables[2].unchecked_keys, [["Customer", "Region"]]);
    assert_eq!(schema.compatibility_level, Some(110));
}

#[test]
fn reads_a_period_only_while_versioning_is_on() {
    for (temporal_type, period) in [(2, Some(["PlacedAt", "Version"])), (0, None)] {
        let mut views = fixture();
        views["tables"][0]["temporal_type"] = json!(temporal_type);
        for column in views["columns"].as_array_mut().unwrap() {
            let bounds = ["PlacedAt", "Version"];
            if let Some(at) = bounds.iter().position(|name| column["name_text"] == *name) {
                column["generated_always_type"] = json!(at + 1);
            }
        }
        let table = &read_views(&views).0.tables[2];
        assert_eq!(table.is_temporal, period.is_some());
        assert_eq!(table.period().map(|both| both.map(|c| &*c.name)), period);
    }
}

#[test]
fn a_disabled_trigger_keeps_no_history() {
    for is_disabled in [0, 1] {
        let mut views = fixture();
        let log = json!({"name_text": "Past", "object_id": 90, "schema_id": 5});
        views["tables"].as_array_mut().unwrap().push(log);
        let column = |(name, id)| json!({"object_id": 90, "column_id": id, "name_text": name});
        let columns = views["columns"].as_array_mut().unwrap();
        columns.extend([("Id", 1), ("Status", 2)].map(column));
        views["triggers"][0]["is_disabled"] = json!(is_disabled);
        let text = "CREATE TRIGGER T ON L FOR UPDATE AS INSERT Past SELECT Id, Status FROM deleted";
        views["sql_modules"] = json!([{"object_id": 51, "definition_text": text}]);
        let (schema, _) = read_views(&views);
        let log = schema.table(&ObjectName::new("sales", "Past")).unwrap();
        assert_eq!(log.meaning.history.is_some(), is_disabled == 0);
    }
}

#[test]
fn a_server_may_lack_the_views_of_policies_but_not_refuse_them() {
    use crate::mssql::{Failure, FailureKind};
    for (number, is_read) in [(208, true), (229, false)] {
        let mut database = |sql: &str| match sql.contains("security_") {
            true => Err(Failure::new(FailureKind::Rejected(number), "no")),
            false => Ok(json!([])),
        };
        assert_eq!(Catalog::read(&mut database).is_ok(), is_read);
    }
}
