//! The JSON that a column holds, in words: `JSON {Kind (1=Gift), Lines[{Sku, Count}], …}`.

use super::advice::Convention;
use super::descriptions::one_line;
use super::detail::{Cut, Detail};
use super::values;
use crate::config::DescriptionLength;
use crate::model::{Column, JSON_LEVEL, JsonKey, Table};

/// A key, with the steps that are left of its path.
type Rest<'a> = (&'a [&'a str], &'a JsonKey);

pub fn remark(table: &Table, column: &Column, detail: &Detail) -> Option<String> {
    let keys = &column.meaning.document.as_ref()?.keys;
    if keys.is_empty() || !detail.keeps(Cut::JsonKeys, table) {
        return Some("JSON".to_owned());
    }
    if is_plain_array(keys) {
        return Some("JSON array".to_owned());
    }
    let steps = Vec::from_iter(keys.iter().map(JsonKey::steps));
    let rests = Vec::from_iter(steps.iter().map(Vec::as_slice).zip(keys));
    let mut outline = Outline {
        length: detail.length(Cut::MemberDescriptions, table),
        said: Vec::new(),
    };
    Some(format!("JSON {}", outline.value("", &rests)))
}

/// What the opening lines must explain for this column, in a database of this level.
pub fn conventions(column: &Column, level: Option<u16>) -> Vec<Convention> {
    let Some(document) = &column.meaning.document else {
        return Vec::new();
    };
    let is_old_text = matches!(column.base_type(), Some("text" | "ntext"));
    let has_enum = document.bindings().next().is_some();
    let conventions = [
        (true, Convention::Documents),
        (
            !document.keys.is_empty() && !is_plain_array(&document.keys),
            Convention::DocumentKeys,
        ),
        (has_enum, Convention::Values),
        (is_old_text, Convention::OldTextDocuments),
        (
            level.is_some_and(|level| level < JSON_LEVEL),
            Convention::OldLevelDocuments,
        ),
    ];
    (conventions.into_iter().filter(|own| own.0).map(|own| own.1)).collect()
}

fn is_plain_array(keys: &[JsonKey]) -> bool {
    matches!(keys, [only] if only.path == "$[*]" && !only.is_open && only.binding.is_none())
}

struct Outline {
    length: DescriptionLength,
    /// Each list of values so far, with the key that it was given at.
    said: Vec<(String, String)>,
}

impl Outline {
    /// What follows a key's name.
    fn value(&mut self, name: &str, rests: &[Rest]) -> String {
        let (mut members, mut is_open) = (Vec::new(), false);
        for group in rests.chunk_by(|a, b| a.0.first() == b.0.first()) {
            let (steps, key) = group[0];
            let inside = Vec::from_iter(
                group
                    .iter()
                    .map(|(own, key)| (&own[own.len().min(1)..], *key)),
            );
            match steps.first().map(|step| step.strip_prefix('.')) {
                None if key.is_open => is_open = true,
                None => return self.values(name, key),
                Some(None) => return format!("[{}]", self.value(name, &inside).trim_start()),
                Some(Some(own)) => {
                    let own = one_line(own);
                    let value = self.value(if own == "*" { name } else { &own }, &inside);
                    members.push(own + &value);
                }
            }
        }
        members.extend(is_open.then(|| "…".to_owned()));
        format!("{{{}}}", members.join(", "))
    }

    fn values(&mut self, name: &str, key: &JsonKey) -> String {
        let Some(binding) = &key.binding else {
            return String::new();
        };
        let values = values::of_enum(binding, self.length);
        let phrase = values.phrase(&values.list);
        let earlier = self.said.iter().find(|said| said.0 == phrase);
        let is_sole = |name: &str| self.said.iter().filter(|said| said.1 == name).count() == 1;
        if let Some((_, first)) = earlier.filter(|said| !said.1.is_empty() && is_sole(&said.1)) {
            return format!(" (values as for {first})");
        }
        self.said.push((phrase.clone(), name.to_owned()));
        format!(" ({phrase})")
    }
}
