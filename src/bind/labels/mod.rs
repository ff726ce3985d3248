//! What the application's users see for a table, a column or a value.

mod conventions;
mod members;
mod names;
mod rows;
mod wording;

use std::collections::BTreeSet;

use crate::csharp::{Index, Text};
use crate::model::{
    Evidence, EvidenceKind, Label, Location, Reasoning, Schema, Warning, WarningId,
};
pub use names::name_columns_and_tables;

/// Labels the values of every enum, once the columns are bound.
pub fn label_values(
    index: Option<&Index>,
    schema: &mut Schema,
    reasoning: &Reasoning,
    warnings: &mut Vec<Warning>,
) {
    rows::label(schema, reasoning);
    if let Some(index) = index {
        crate::csharp::on_deep_stack(|| members::label(index, schema));
        // A broken file may have been reported for a column's label.
        let mut new = index.take_warnings();
        new.retain(|warning| !warnings.contains(warning));
        warnings.extend(new);
        warnings.extend(unknown_languages(index));
    }
    let columns = schema.tables.iter_mut().flat_map(|t| &mut t.columns);
    for binding in columns.flat_map(|column| column.meaning.all_bindings_mut()) {
        wording::keep_telling(binding);
    }
}

/// The neutral text, and then each wanted translation. `place` is the declaration's.
fn labels_of(index: &Index, text: &Text, symbol: &str, place: &Location) -> Vec<Label> {
    let wanted = index.languages().iter().map(|language| Some(&**language));
    let label = |language: Option<&str>| {
        let (text, file) = text.get(language)?;
        Some(Label {
            text: wording::tidied(&text)?,
            language: language.map(str::to_owned),
            evidence: Evidence {
                kind: EvidenceKind::Display,
                symbol: symbol.to_owned(),
                location: Some(file.unwrap_or_else(|| place.clone())),
            },
        })
    };
    let labels = [None].into_iter().chain(wanted).filter_map(label).collect();
    report_faults(index, text, place);
    labels
}

fn report_faults(index: &Index, text: &Text, place: &Location) {
    let is_missing = text.files.get(&text.key, None).is_none() && text.neutral().is_none();
    let faults = Vec::from_iter(text.files.0.iter().filter_map(|file| file.fault()));
    faults.iter().for_each(|&fault| index.warn(fault.clone()));
    let Some(class) = (text.resource_class.as_ref()).filter(|_| is_missing && faults.is_empty())
    else {
        return;
    };
    let (location, message) = match text.files.0.is_empty() {
        true => (
            Location::file(place.file.clone()),
            format!(
                "the labels from {class} are left out, since no .resx is known to be its own; if \
                 its project is outside --code, add it"
            ),
        ),
        false => (
            place.clone(),
            format!(
                "this label is left out, since {class} has no text for `{}`; add one to its .resx",
                text.key
            ),
        ),
    };
    index.warn(Warning::at(WarningId::MissingText, location, message));
}

fn unknown_languages(index: &Index) -> Vec<Warning> {
    let files = index.text_files();
    let unknown = |language: &&String| !files.iter().any(|file| file.serves(language));
    let warning = |language| {
        let known = BTreeSet::from_iter(files.iter().filter_map(|file| file.language.as_deref()));
        let remedy = match known.is_empty() {
            true => "it has no translations, so remove the setting".to_owned(),
            false => format!("choose among {}", Vec::from_iter(known).join(", ")),
        };
        let message =
            format!("`languages` names {language}, which no file of the code has; {remedy}");
        Warning::new(WarningId::UnknownLanguage, message)
    };
    index
        .languages()
        .iter()
        .filter(unknown)
        .map(warning)
        .collect()
}
