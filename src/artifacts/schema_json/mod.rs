//! `schema.json`: the published form of the model.
//!
//! These types are a promise to other programs, so they stay still while the model changes. Their
//! doc comments become the descriptions in the JSON Schema.

mod document;
mod evidence;
mod facts;
mod formula;
mod history;
mod label;
mod ledger;
mod meaning;
mod names;
mod query;
mod routine;
mod table;
mod unbound;
mod unit;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::FORMAT_VERSION;
use crate::config::UnboundEnums;
use crate::model;
use crate::sources::pretty_json;

pub fn to_text(model: &model::Model, chosen: UnboundEnums) -> Result<String> {
    let mut model = model.clone();
    model
        .unbound_enums
        .retain(|unbound| chosen.includes(unbound));
    pretty_json(&Document::from(model))
}

/// A database's schema, with what its columns mean.
#[derive(Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(title = "schema.json"))]
#[serde(deny_unknown_fields)]
pub struct Document {
    pub format_version: u32,
    /// The database's compatibility level, where a source gives it.
    #[serde(default, skip_serializing_if = "is_default")]
    compatibility_level: Option<u16>,
    /// What the notes say of the whole database.
    #[serde(default, skip_serializing_if = "is_default")]
    about: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    terms: Vec<Term>,
    tables: Vec<table::Table>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    synonyms: Vec<Synonym>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    routines: Vec<routine::Routine>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    unbound_enums: Vec<unbound::UnboundEnum>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    queries: Vec<query::SavedQuery>,
}

/// A business term from the notes.
#[derive(Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
struct Term {
    name: String,
    definition: String,
}

/// Another name for one of the tables or views.
#[derive(Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
struct Synonym {
    schema: String,
    name: String,
    table_schema: String,
    table: String,
}

impl From<model::Synonym> for Synonym {
    fn from(model::Synonym { name, target }: model::Synonym) -> Self {
        Self {
            schema: name.schema,
            name: name.name,
            table_schema: target.schema,
            table: target.name,
        }
    }
}

impl From<Synonym> for model::Synonym {
    fn from(synonym: Synonym) -> Self {
        Self {
            name: model::ObjectName::new(synonym.schema, synonym.name),
            target: model::ObjectName::new(synonym.table_schema, synonym.table),
        }
    }
}

impl From<model::Model> for Document {
    fn from(model: model::Model) -> Self {
        let term = |model::Term { name, definition }| Term { name, definition };
        Self {
            format_version: FORMAT_VERSION,
            compatibility_level: model.compatibility_level,
            about: model.about,
            terms: model.terms.into_iter().map(term).collect(),
            tables: convert(model.tables),
            synonyms: convert(model.synonyms),
            routines: convert(model.routines),
            unbound_enums: convert(model.unbound_enums),
            queries: convert(model.queries),
        }
    }
}

impl From<Document> for model::Model {
    fn from(document: Document) -> Self {
        let term = |Term { name, definition }| model::Term { name, definition };
        Self {
            compatibility_level: document.compatibility_level,
            about: document.about,
            terms: document.terms.into_iter().map(term).collect(),
            tables: convert(document.tables),
            synonyms: convert(document.synonyms),
            routines: convert(document.routines),
            unbound_enums: convert(document.unbound_enums),
            queries: convert(document.queries),
        }
    }
}

fn convert<A: Into<B>, B>(items: Vec<A>) -> Vec<B> {
    items.into_iter().map(Into::into).collect()
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// Declares the published twin of one of the model's plain enums, with both conversions.
macro_rules! published_enum {
    ($(#[$doc:meta])* $name:ident { $($variant:ident),+ }) => {
        $(#[$doc])*
        #[derive(Serialize, Deserialize)]
        #[cfg_attr(test, derive(schemars::JsonSchema))]
        #[serde(rename_all = "snake_case")]
        enum $name {
            $($variant),+
        }

        impl From<model::$name> for $name {
            fn from(value: model::$name) -> Self {
                match value {
                    $(model::$name::$variant => Self::$variant),+
                }
            }
        }

        impl From<$name> for model::$name {
            fn from(value: $name) -> Self {
                match value {
                    $($name::$variant => Self::$variant),+
                }
            }
        }
    };
}
use published_enum;

#[cfg(test)]
mod tests {
    use serde_json::Value;

    use super::*;

    #[test]
    fn every_field_survives_reading_and_writing() {
        let fixture = include_str!("../../../tests/fixtures/every_meaning.json");
        let read = |text: &str| model::Model::from(serde_json::from_str::<Document>(text).unwrap());
        let json = |text: &str| serde_json::from_str::<Value>(text).unwrap();

        let written = to_text(&read(fixture), UnboundEnums::All).unwrap();
        assert_eq!(json(&written), json(fixture));
        assert_eq!(read(&written), read(fixture));
    }
}
