//! What the model says of a table, and how much each kind of text tells.

use crate::model::{Binding, Column, Label, Literal, Table};

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    TableName,
    /// A synonym or a label, which is written for people and may be in any language.
    TableAlias,
    SchemaName,
    TableDescription,
    LookupRow,
    /// Also a formula's, a JSON key's, and that of a key which points to the table.
    ColumnName,
    ColumnAlias,
    Description,
    Value,
    ValueAlias,
    /// The name or description of a routine that reads the table.
    Routine,
}

impl Kind {
    pub fn weight(self) -> f32 {
        match self {
            Self::TableName | Self::TableAlias => 1.0,
            Self::TableDescription | Self::ColumnAlias => 0.8,
            Self::LookupRow => 0.7,
            Self::ColumnName | Self::Value | Self::ValueAlias => 0.65,
            Self::Description => 0.6,
            Self::Routine => 0.4,
            Self::SchemaName => 0.3,
        }
    }

    /// The share of its weight that a phrase gives for one word, however many others go unmatched.
    pub fn lone_word(self) -> f32 {
        match self {
            Self::TableName | Self::TableAlias => 0.5,
            // A list of permissions or events has nearly every word of the schema in some row.
            Self::LookupRow | Self::Value | Self::ValueAlias | Self::Routine => 0.1,
            _ => 0.4,
        }
    }

    pub fn is_alias(self) -> bool {
        matches!(
            self,
            Self::TableAlias | Self::ColumnAlias | Self::ValueAlias
        )
    }
}

/// All but the names of the table and its columns.
pub fn texts(table: &Table) -> Vec<(&str, Kind)> {
    fn of<'a>(
        texts: impl IntoIterator<Item = &'a str>,
        kind: Kind,
    ) -> impl Iterator<Item = (&'a str, Kind)> {
        texts.into_iter().map(move |text| (text, kind))
    }
    let meaning = &table.meaning;
    let rows = table.lookup_rows.iter().map(|row| &*row.name);
    let formulas = meaning.formulas.iter().map(|formula| &*formula.name);
    let mut texts: Vec<_> = of(table.descriptions(), Kind::TableDescription)
        .chain(of(table_aliases(table), Kind::TableAlias))
        .chain(of(rows, Kind::LookupRow))
        .chain(of(formulas, Kind::ColumnName))
        .collect();
    for column in &table.columns {
        let members = bindings(column).flat_map(|binding| &binding.values);
        let prose = members.filter_map(|value| value.description.as_deref());
        texts.extend(of(column.descriptions().chain(prose), Kind::Description));
        texts.extend(of(column_aliases(column), Kind::ColumnAlias));
        texts.extend(of(json_keys(column), Kind::ColumnName));
        texts.extend(of(value_names(column), Kind::Value));
        texts.extend(of(value_aliases(column), Kind::ValueAlias));
    }
    texts
}

pub fn table_aliases(table: &Table) -> impl Iterator<Item = &str> {
    aliases(&table.meaning.synonyms, &table.meaning.labels)
}

pub fn column_aliases(column: &Column) -> impl Iterator<Item = &str> {
    aliases(&column.meaning.synonyms, &column.meaning.labels)
}

pub fn value_aliases(column: &Column) -> impl Iterator<Item = &str> {
    let members = bindings(column).flat_map(|binding| &binding.values);
    members.flat_map(|value| aliases(&[], &value.labels))
}

fn aliases<'a>(synonyms: &'a [String], labels: &'a [Label]) -> impl Iterator<Item = &'a str> {
    let labels = labels.iter().map(|label| &*label.text);
    synonyms.iter().map(String::as_str).chain(labels)
}

/// Each key on the way to a place in the column's JSON.
pub fn json_keys(column: &Column) -> impl Iterator<Item = &str> {
    let places = column.meaning.document.iter().flat_map(|json| &json.keys);
    places.flat_map(|place| place.path.split('.').skip(1))
}

/// With those inside its JSON.
pub fn bindings(column: &Column) -> impl Iterator<Item = &Binding> {
    let inner = column
        .meaning
        .document
        .iter()
        .flat_map(|json| json.bindings());
    let own = column.meaning.bindings().map(|(_, binding)| binding);
    own.chain(inner.map(|(_, binding)| binding))
}

/// The names and the text literals of a column's known values.
pub fn value_names(column: &Column) -> Vec<&str> {
    let bound = bindings(column).flat_map(|binding| binding.known_values());
    let listed = column
        .meaning
        .value_list
        .iter()
        .flat_map(|list| &list.values);
    let unnamed = column
        .allowed_values
        .iter()
        .chain(&column.meaning.facts.values);
    let values = bound
        .chain(listed.map(|value| (&value.stored, value.name.as_deref())))
        .chain(unnamed.map(|stored| (stored, None)));
    let mut names = Vec::new();
    for (stored, name) in values {
        names.extend(name);
        if let Literal::Text(text) = stored {
            names.push(text);
        }
    }
    names
}
