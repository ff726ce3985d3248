//! Reads the JSON in a reply, whatever its shape.

use serde_json::{Deserializer, Map, Value};

use super::tokens::Lexicon;
use super::{Findings, Standing, lines};
use crate::link::lists::lists;

/// Bounds the work on a text that is full of brackets.
const MAX_TRIES: usize = 50;

/// The last array or object that names a table, since a model may correct itself.
pub fn read(lexicon: &Lexicon, reply: &str) -> Option<Findings> {
    let (mut found, mut from) = (None, 0);
    for _ in 0..MAX_TRIES {
        let Some(start) = reply[from..].find(['[', '{']).map(|at| from + at) else {
            break;
        };
        let mut values = Deserializer::from_str(&reply[start..]).into_iter::<Value>();
        from = start + 1;
        if let Some(Ok(value)) = values.next() {
            from = start + values.byte_offset();
            let mut findings = Findings::default();
            walk(lexicon, &value, false, &mut findings);
            if findings
                .mentions
                .iter()
                .any(|(_, standing)| *standing == Standing::Named)
            {
                found = Some((findings, format!("{}\n{}", &reply[..start], &reply[from..])));
            }
        }
    }
    let (mut findings, around) = found?;
    let around = lines::read(lexicon, &around);
    let aside = around
        .mentions
        .into_iter()
        .filter(|(_, standing)| *standing == Standing::Named);
    findings
        .mentions
        .extend(aside.map(|(table, _)| (table, Standing::Aside)));
    findings
        .other_words
        .extend(around.other_words.into_iter().chain(around.unknown));
    Some(findings)
}

fn walk(lexicon: &Lexicon, value: &Value, is_refused: bool, findings: &mut Findings) {
    match value {
        Value::String(text) => {
            let read = lines::read(lexicon, &format!("- {text}"));
            let standing = |own| if is_refused { Standing::Refused } else { own };
            (findings.mentions).extend(
                read.mentions
                    .into_iter()
                    .map(|(at, own)| (at, standing(own))),
            );
            findings
                .unknown
                .extend(read.unknown.into_iter().filter(|_| !is_refused));
            findings.other_words.extend(read.other_words);
        }
        Value::Array(items) => {
            for item in items {
                walk(lexicon, item, is_refused, findings);
            }
        }
        Value::Object(fields) => object(lexicon, fields, is_refused, findings),
        _ => {}
    }
}

fn object(
    lexicon: &Lexicon,
    fields: &Map<String, Value>,
    is_refused: bool,
    findings: &mut Findings,
) {
    let words = &lists().replies;
    let is_refused = is_refused || says_no(fields);
    let is_answer =
        |key: &str| words.answer_keys.has_part_of(key) && !words.remark_keys.has_part_of(key);
    let has_answer = fields.keys().any(|key| is_answer(&key.to_lowercase()));
    for (key, value) in fields {
        let lower = key.to_lowercase();
        let is_table = matches!(&lexicon.tokens(key)[..], [token] if token.is_table() && (token.is_exact || !has_answer));
        if is_table {
            let is_refused =
                is_refused || *value == false || value.as_object().is_some_and(says_no);
            walk(lexicon, &Value::from(&**key), is_refused, findings);
            continue;
        }
        findings.other_words.push(key.clone());
        let is_remark = words.remark_keys.has_part_of(&lower) || (has_answer && value.is_string());
        if words.refusal_keys.has_part_of(&lower) {
            walk(lexicon, value, true, findings);
        } else if let (true, Some(name), Some(schema)) = (
            is_answer(&lower),
            value.as_str(),
            fields.get("schema").and_then(Value::as_str),
        ) {
            walk(
                lexicon,
                &Value::from(format!("{schema}.{name}")),
                is_refused,
                findings,
            );
        } else if is_answer(&lower) || !is_remark {
            walk(lexicon, value, is_refused, findings);
        }
    }
}

fn says_no(fields: &Map<String, Value>) -> bool {
    let asks = |key: &str| lists().replies.need_keys.has_part_of(&key.to_lowercase());
    fields
        .iter()
        .any(|(key, value)| *value == false && asks(key))
}
