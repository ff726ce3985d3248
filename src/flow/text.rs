//! Strings as they are put together, so that SQL which is built from pieces can be read.

use super::value::{Atom, Shape, Value};
use crate::model::{ListForm, Literal, Schema};
use crate::tsql::holes;

/// SQL with choices in it is read once for each, up to this many.
const MAX_VARIANTS: usize = 16;
const MAX_DEPTH: usize = 32;
const VERBS: [&str; 8] = [
    "select", "insert", "update", "delete", "merge", "with", "exec", "execute",
];
const OPENERS: [&str; 5] = ["declare", "if", "begin", "set", "--"];

pub type Script = holes::Script<Value>;

pub fn joined(parts: Vec<Value>) -> Value {
    let mut pieces: Vec<Value> = Vec::new();
    for part in parts
        .iter()
        .filter(|part| !matches!(part.literal(), Some(Literal::Text(text)) if text.is_empty()))
    {
        match part.atoms() {
            [] => {}
            [Atom::Built(Shape::Text, inner)] => pieces.extend_from_slice(inner),
            _ => pieces.push(part.clone()),
        }
    }
    match &pieces[..] {
        [] => Literal::Text(String::new()).into(),
        [only] => only.map(|atom| match atom {
            Atom::Built(Shape::Hole, inner) => Some(inner[0].clone()),
            _ => None,
        }),
        _ => Atom::Built(Shape::Text, pieces.into()).into(),
    }
}

pub fn spelled(literal: &Literal) -> String {
    match literal {
        Literal::Text(text) => text.clone(),
        Literal::Number(number) => number.to_string(),
    }
}

/// Replaces `{0}` and the like.
pub fn formatted(format: &Atom, item: &mut dyn FnMut(i128) -> Value) -> Value {
    match format {
        Atom::Built(Shape::Text, pieces) => joined(
            pieces
                .iter()
                .map(|piece| piece.map(|atom| Some(formatted(atom, item))))
                .collect(),
        ),
        Atom::Literal(literal, _)
            if let Literal::Text(text) = &**literal
                && text.contains('{') =>
        {
            let (mut pieces, mut rest) = (Vec::new(), text.as_str());
            while let Some((before, after)) = rest.split_once('{')
                && let Some((position, after)) = after.split_once('}')
            {
                let hole = position
                    .parse()
                    .map_or_else(|_| Atom::Foreign.into(), &mut *item);
                pieces.extend([Literal::Text(before.to_owned()).into(), hole]);
                rest = after;
            }
            pieces.push(Literal::Text(rest.to_owned()).into());
            joined(pieces)
        }
        _ => format.clone().into(),
    }
}

/// The items and the separator of a text such as `a + "," + b` or `string.Join(",", items)`.
pub fn as_list(text: &Atom) -> Option<(Vec<Value>, ListForm)> {
    fn flatten(value: &Value, items: &mut Vec<Value>, separators: &mut Vec<String>, count: usize) {
        match value.atoms() {
            [Atom::Literal(literal, None)] => separators.push(spelled(literal)),
            [Atom::Built(shape @ (Shape::Text | Shape::Hole | Shape::Listed), parts)] => {
                let count = if *shape == Shape::Listed { 2 } else { count };
                parts
                    .iter()
                    .for_each(|part| flatten(part, items, separators, count));
            }
            [] => {}
            _ => items.extend(vec![value.clone(); count]),
        }
    }
    let (mut items, mut separators) = (Vec::new(), Vec::new());
    flatten(&text.clone().into(), &mut items, &mut separators, 1);
    separators.retain(|separator| !separator.is_empty());
    separators.dedup();
    let is_separator = |text: &str| matches!(text.trim(), "," | ";" | "|") || matches!(text, " ");
    match &separators[..] {
        [only] if items.len() > 1 && is_separator(only) => {
            Some((items, ListForm::Delimited(only.clone())))
        }
        _ => None,
    }
}

/// Composed text is worth keeping in a member or a column only as SQL or as a list.
pub fn as_stored(value: &Value) -> Value {
    value.map(|atom| match atom {
        Atom::Built(Shape::Text, _) if !has_sql(atom) && as_list(atom).is_none() => {
            Some(Atom::Foreign.into())
        }
        _ => atom.is_blank().then_some(Value::NOTHING),
    })
}

fn has_sql(text: &Atom) -> bool {
    match text {
        Atom::Literal(literal, _) => {
            matches!(&**literal, Literal::Text(text) if starts_as_sql(text) || text.contains("= ") && text.contains('@'))
        }
        _ => text.parts().iter().flat_map(Value::atoms).any(has_sql),
    }
}

pub fn starts_as_sql(text: &str) -> bool {
    let text = text.trim_start().trim_start_matches([';', '(']);
    let first = text.split_whitespace().next().unwrap_or_default();
    VERBS
        .iter()
        .chain(&OPENERS)
        .any(|word| word.eq_ignore_ascii_case(first))
        && (first.len() < text.len() || text.ends_with('\n'))
        && is_sql(text)
}

pub fn is_sql(text: &str) -> bool {
    let mut words = text.split(|c: char| !c.is_ascii_alphabetic() && c != '_');
    text.contains(char::is_whitespace)
        && words.any(|word| VERBS.iter().any(|verb| verb.eq_ignore_ascii_case(word)))
}

/// Each way in which the text can come out. `resolve` says what a piece that waits is, and with
/// `None`, that it is too early to tell.
pub fn scripts(
    text: &Value,
    schema: &Schema,
    resolve: &mut dyn FnMut(&Value) -> Option<Value>,
) -> Option<Vec<Script>> {
    let (mut scripts, mut variants) = (Vec::new(), 1);
    while scripts.len() < variants.min(MAX_VARIANTS) {
        let mut writer = Writer {
            out: holes::Writer::new(schema),
            variant: scripts.len(),
            variants,
            resolve,
        };
        writer.write(text, 0)?;
        variants = writer.variants;
        scripts.push(writer.out.finish());
    }
    Some(scripts)
}

/// Walks the pieces of a text, taking one of each choice.
struct Writer<'r> {
    out: holes::Writer<'r, Value>,
    variant: usize,
    variants: usize,
    resolve: &'r mut dyn FnMut(&Value) -> Option<Value>,
}

impl Writer<'_> {
    fn write(&mut self, piece: &Value, depth: usize) -> Option<()> {
        let is_value = self.out.awaits_value();
        let waits = piece.atoms().iter().any(Atom::waits);
        let is_past_limit = depth > MAX_DEPTH || self.out.is_full();
        if is_past_limit || (waits && is_value) {
            self.out.hole(piece);
            return Some(());
        }
        let known = if waits {
            (self.resolve)(piece)?
        } else {
            piece.clone()
        };
        let is_text = |atom: &&Atom| match atom {
            Atom::Literal(_, name) => name.is_none() || !self.out.is_quoted(),
            _ => matches!(
                atom,
                Atom::Built(Shape::Text | Shape::Hole | Shape::Listed, _)
            ),
        };
        let mut texts: Vec<_> = known.atoms().iter().filter(is_text).collect();
        if texts.is_empty() || is_value && texts.len() < known.atoms().len() {
            if !known.is_nothing() {
                self.out.hole(piece);
            }
            return Some(());
        }
        if texts.len() > 1 {
            texts.retain(|text| !text.is_blank());
        }
        self.variants = self.variants.max(texts.len());
        match texts.get(self.variant % texts.len().max(1)).copied() {
            Some(Atom::Literal(literal, _)) => self.out.text(&spelled(literal)),
            Some(Atom::Built(Shape::Hole, inner))
                if !matches!(inner[0].atoms(), [Atom::Literal(_, None)]) =>
            {
                self.out.hole(&inner[0])
            }
            // `string.Join(" AND ", conditions)` is written out with every condition. A list of
            // names or values between commas is a hole, since their order is not known.
            Some(Atom::Built(Shape::Listed, parts))
                if parts[1]
                    .literal()
                    .is_some_and(|separator| spelled(separator).contains(char::is_alphabetic)) =>
            {
                let items = parts[0].atoms().iter().flat_map(|item| {
                    item.parts()
                        .first()
                        .filter(|_| matches!(item, Atom::Built(Shape::Item(_), _)))
                        .map_or(std::slice::from_ref(item), Value::atoms)
                });
                for (at, item) in items.enumerate() {
                    if at > 0 {
                        self.write(&parts[1], depth + 1)?;
                    }
                    self.write(&item.clone().into(), depth + 1)?;
                }
            }
            Some(Atom::Built(Shape::Listed, parts)) if !parts[1].is_nothing() => {
                self.out.hole(&parts[0])
            }
            Some(built) => built
                .parts()
                .iter()
                .try_for_each(|part| self.write(part, depth + 1))?,
            None => {}
        }
        Some(())
    }
}
