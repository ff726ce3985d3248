//! A saved query's parameters: what a caller may pass, and the values that the server gets.

use std::collections::BTreeSet;

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Map, Value, json};

use super::codes::Codes;
use super::value_type::ValueType;
use crate::model::{Model, QueryParameter, SavedQuery, same_name};
use crate::mssql::{Argument, Bound};

/// The most that MCP clients take, for a tool and for its arguments.
pub const MAX_NAME_CHARS: usize = 64;

/// A parameter, with what the model knows of its values.
pub struct Typed<'a> {
    parameter: &'a QueryParameter,
    value_type: ValueType,
    sql_type: String,
    codes: Option<Codes>,
}

/// The JSON Schema of a call's arguments.
pub fn input_schema(query: &SavedQuery, model: &Model) -> Result<Map<String, Value>> {
    let (mut properties, mut required) = (Map::new(), Vec::new());
    for parameter in &query.parameters {
        properties.insert(
            parameter.name.clone(),
            Typed::new(parameter, model)?.schema(),
        );
        if parameter.default.is_none() && !parameter.optional {
            required.push(&parameter.name);
        }
    }
    let schema = [
        ("type", json!("object")),
        ("properties", properties.into()),
        ("required", json!(required)),
        ("additionalProperties", json!(false)),
    ];
    Ok(Map::from_iter(
        schema.map(|(key, value)| (key.to_owned(), value)),
    ))
}

pub fn bind(
    query: &SavedQuery,
    mut values: Map<String, Value>,
    model: &Model,
) -> Result<Vec<Argument>> {
    let names = Vec::from_iter(query.parameters.iter().map(|parameter| &*parameter.name));
    if let Some(unknown) = values.keys().find(|key| !names.contains(&key.as_str())) {
        let known = if names.is_empty() {
            "none".to_owned()
        } else {
            names.join(", ")
        };
        bail!(
            "{} takes no `{unknown}`; its parameters are: {known}",
            query.name
        );
    }
    let argument = |parameter: &QueryParameter| {
        let typed = Typed::new(parameter, model)?;
        Ok(Argument {
            name: parameter.name.clone(),
            value: typed.bind(values.remove(&parameter.name).unwrap_or_default())?,
            sql_type: typed.sql_type,
        })
    };
    query.parameters.iter().map(argument).collect()
}

impl<'a> Typed<'a> {
    pub fn new(parameter: &'a QueryParameter, model: &Model) -> Result<Self> {
        let name = &parameter.name;
        ensure!(
            name.len() <= MAX_NAME_CHARS
                && name.starts_with(|first: char| first.is_ascii_alphabetic())
                && name
                    .chars()
                    .all(|letter| letter.is_ascii_alphanumeric() || letter == '_'),
            "a parameter's name is up to {MAX_NAME_CHARS} ASCII letters, digits and `_`, with a letter first"
        );
        let (value_type, sql_type) = ValueType::parse(&parameter.sql_type)?;
        let column = (parameter.column.as_ref()).and_then(|name| model.column(name));
        let codes = column.and_then(|(table, column)| {
            let conditional = column.meaning.values_when.iter();
            let lists = conditional.filter_map(|held| Codes::of_binding(&held.binding));
            let all = lists.reduce(|mut all, more| {
                all.members.extend(more.members);
                all
            });
            // Rows that meet none of the conditions hold something else.
            let all = all.map(|all| Codes {
                complete: false,
                are_bits: false,
                ..all
            });
            all.or_else(|| Codes::of_column(model, table, column))
        });
        Ok(Self {
            parameter,
            value_type,
            sql_type,
            codes,
        })
    }

    /// Null stands for a value that was not given.
    pub fn bind(&self, value: Value) -> Result<Bound> {
        let QueryParameter {
            name,
            default,
            optional,
            ..
        } = self.parameter;
        let value = match (value, default) {
            (Value::Null, Some(default)) => Value::from(default.as_str()),
            (Value::Null, None) if *optional => return Ok(Bound::Null),
            (Value::Null, None) => bail!("pass `{name}`: {}", self.expectation()),
            (value, _) => value,
        };
        let stored = match &self.codes {
            Some(codes) if self.takes_several() => sum_of_bits(codes, &value),
            Some(codes) => scalar(&value).and_then(|text| stored(codes, &text)),
            None => scalar(&value),
        };
        (stored.and_then(|text| self.value_type.bind(&text)))
            .with_context(|| format!("`{name}` cannot be {value}; pass {}", self.expectation()))
    }

    fn takes_several(&self) -> bool {
        (self.codes.as_ref()).is_some_and(|codes| codes.are_bits && codes.list.is_none())
    }

    fn expectation(&self) -> String {
        let Some(codes) = &self.codes else {
            return self.value_type.expectation();
        };
        let count = if self.takes_several() {
            "one or more"
        } else {
            "one"
        };
        let others = if codes.complete {
            ""
        } else {
            ", or a value as the column stores it"
        };
        format!("{count} of {}{others}", labels(codes).join(", "))
    }

    fn schema(&self) -> Value {
        let mut schema = match &self.codes {
            None => self.value_type.schema(),
            Some(codes) if !codes.complete => {
                json!({ "type": "string", "description": format!("Takes {}.", self.expectation()) })
            }
            Some(codes) => json!({ "type": "string", "enum": labels(codes) }),
        };
        let own = schema
            .as_object_mut()
            .and_then(|schema| schema.remove("description"));
        if self.takes_several() {
            schema = json!({ "type": "array", "items": schema, "minItems": 1 });
        }
        let sentences = [
            self.parameter.description.clone(),
            own.as_ref().and_then(scalar),
            (self.parameter.default.as_ref()).map(|default| format!("The default is {default}.")),
        ];
        let sentences = Vec::from_iter(sentences.into_iter().flatten());
        if !sentences.is_empty() {
            schema["description"] = sentences.join(" ").into();
        }
        schema
    }
}

fn labels(codes: &Codes) -> Vec<&str> {
    let mut seen = BTreeSet::new();
    let labels = codes.members.iter().map(|member| member.label());
    labels.filter(|label| seen.insert(*label)).collect()
}

fn scalar(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Bool(_) | Value::Number(_) => Some(value.to_string()),
        _ => None,
    }
}

/// A name comes before a stored value, and the exact spelling before another. A name that two
/// values share stands for neither.
fn stored(codes: &Codes, given: &str) -> Option<String> {
    let members = || codes.members.iter();
    let matches: [BTreeSet<_>; 3] = [
        members()
            .filter(|m| m.label() == given)
            .map(|m| &m.stored)
            .collect(),
        members()
            .filter(|m| m.stored == given)
            .map(|m| &m.stored)
            .collect(),
        members()
            .filter(|m| same_name(m.label(), given.trim()))
            .map(|m| &m.stored)
            .collect(),
    ];
    match matches.iter().find(|found| !found.is_empty()) {
        Some(found) => found
            .first()
            .filter(|_| found.len() == 1)
            .map(|&stored| stored.clone()),
        None => (!codes.complete).then(|| given.to_owned()),
    }
}

/// A list of names, or one text with commas between them.
fn sum_of_bits(codes: &Codes, value: &Value) -> Option<String> {
    let items = match value {
        Value::Array(items) => items.iter().map(scalar).collect::<Option<Vec<_>>>()?,
        other => scalar(other)?
            .split(',')
            .map(|item| item.trim().to_owned())
            .collect(),
    };
    let bits = items
        .iter()
        .map(|item| stored(codes, item)?.parse::<i128>().ok());
    let sum = bits.reduce(|sum, bits| Some(sum? | bits?))??;
    Some(sum.to_string())
}
