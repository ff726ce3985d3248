//! A small application compiled for a test, which can add to what the binder found.

use std::fs;
use std::path::Path;

use super::{read_code, read_schema, schema_sources};
use crate::bind;
use crate::config::{Config, SourceFlags};
use crate::model::*;
use crate::notes::Notes;

pub fn staged(
    [code, sql, notes]: [&str; 3],
    add: impl FnOnce(&mut Schema, &mut Reasoning),
) -> (Model, Reasoning) {
    let folder = tempfile::tempdir().unwrap();
    let path = |name| folder.path().join(name);
    let config = "code = '.'\nschema = 'db.sql'";
    for (name, text) in [
        ("App.cs", code),
        ("db.sql", sql),
        ("notes.toml", notes),
        ("config.toml", config),
    ] {
        fs::write(path(name), text).unwrap();
    }
    let config = Config::read(Some(path("config.toml")), &[]).unwrap();
    let settings = config.sources(&SourceFlags::default()).unwrap();
    let warnings = &mut Vec::new();
    let index = read_code(&settings.code, warnings).unwrap().unwrap();
    let mut schema = read_schema(
        &schema_sources(&settings).unwrap(),
        &settings,
        Some(&index),
        warnings,
    )
    .unwrap()
    .schema;
    let notes = Notes::read(&path("notes.toml"), encoding_rs::UTF_8).unwrap();
    let mut reasoning = bind::bind(
        Some(&index),
        &crate::flow::Library::new(&[]).unwrap(),
        &notes,
        &mut schema,
        warnings,
        || (),
    );
    assert_eq!(*warnings, []);

    add(&mut schema, &mut reasoning);
    let unbound_enums = bind::unbound_enums(&index, &schema.tables, &reasoning);
    bind::hide(&mut schema.tables, &mut reasoning);
    let model = Model {
        tables: schema.tables,
        unbound_enums,
        ..Model::default()
    };
    (model, reasoning)
}

/// `Orders.Status`, in the default schema.
pub fn column(name: &str) -> ColumnName {
    let (table, column) = name.split_once('.').unwrap();
    ObjectName::new(DEFAULT_SCHEMA, table).column(column)
}

pub fn meaning<'a>(schema: &'a mut Schema, name: &str) -> &'a mut ColumnMeaning {
    let name = column(name);
    let table = schema
        .tables
        .iter_mut()
        .find(|table| table.name == name.table)
        .unwrap();
    let at = table.column_position(&name.column).unwrap();
    &mut table.columns[at].meaning
}

/// Turns the claim that a column was bound by into one that was set aside.
pub fn reject(schema: &mut Schema, reasoning: &mut Reasoning, name: &str, reason: Option<Reason>) {
    meaning(schema, name).binding = None;
    for claim in (reasoning.claims.iter_mut()).filter(|claim| claim.column == column(name)) {
        claim.outcome = Outcome::Rejected("it was set aside".to_owned());
        (claim.rank, claim.reason) = (Rank::Flow, reason);
    }
}

pub fn lead(list: &str, met: Option<&str>) -> Lead {
    Lead {
        list: list.to_owned(),
        tables: met.map(|name| column(name).table).into_iter().collect(),
        column: met.map(column),
        symbol: "Store.Save".to_owned(),
        location: None,
    }
}

pub fn blind_spot(kind: BlindKind, subject: Option<&str>, list: &str) -> BlindSpot {
    BlindSpot {
        kind,
        symbol: "Store.Save".to_owned(),
        location: Location::line(Path::new("Store.cs"), 7),
        subject: subject.map(str::to_owned),
        lists: vec![list.to_owned()],
        columns: Vec::new(),
    }
}
