//! Whose versions a table holds, or how to ask it for its own, in words.

use super::descriptions::sentences;
use super::names::{Tables, name_among};
use crate::model::{History, Table, Versions};
use crate::tsql::quote_name;

pub fn remark(table: &Table, tables: Tables) -> Option<String> {
    let of_another = table.meaning.history.as_ref().map(|own| kept(own, tables));
    let own = table.is_temporal.then(|| temporal(table));
    let remarks = Vec::from_iter(of_another.into_iter().chain(own));
    (!remarks.is_empty()).then(|| sentences(&remarks))
}

fn kept(history: &History, tables: Tables) -> String {
    let of = name_among(&history.of, tables);
    match (history.versions, &history.current) {
        (Versions::Closed, Some(sql)) => format!("History of {of}; current row: {sql}"),
        (_, Some(sql)) => format!("History of {of}; last version, even of a deleted row: {sql}"),
        (Versions::Replaced, None) => format!("History of {of}: old values only"),
        (Versions::Deleted, None) => format!("History of {of}: deleted rows only"),
        (_, None) => format!("History of {of}"),
    }
}

fn temporal(table: &Table) -> String {
    let period = table.period().map(|columns| {
        let [start, end] = columns.map(|column| quote_name(&column.name));
        let is_hidden = columns.iter().all(|column| column.hidden);
        let aside = if is_hidden { ", which * omits" } else { "" };
        format!("; a version lasts from {start} to {end}{aside}")
    });
    format!(
        "Temporal: for the past, put FOR SYSTEM_TIME AS OF 'UTC time' or ALL after its name{}",
        period.unwrap_or_default()
    )
}
