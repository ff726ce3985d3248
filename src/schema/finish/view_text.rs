//! What is withheld from a view's definition: private text, and the names that the user hides.

use rustc_hash::FxHashSet;

use crate::model::{
    ColumnName, ObjectName, Table, Wording, looks_private, names_secret, same_name,
};
use crate::tsql::{Token, TokenKind, ViewText, has_secret_token};

/// A longer string is prose or data, and no code.
const MAX_LITERAL_CHARS: usize = 50;

/// The definition on one line, without comments or any part whose constants may be private.
pub fn screened(definition: &str) -> String {
    let text = ViewText::new(definition);
    text.without(|part| {
        let tokens = Vec::from_iter(part.own.iter().map(|&at| text.tokens()[at]));
        let names = || tokens.iter().filter(|t| t.is_name()).map(Token::value);
        let is_about_people = || names().any(|name| Wording::of(&name).is_private());
        let is_private = |value: &str| {
            let is_long = value.chars().count() > MAX_LITERAL_CHARS;
            let has_private_shape = || looks_private(value) && !is_date(value);
            is_long
                || (value.contains(char::is_alphanumeric)
                    && (is_about_people() || has_private_shape()))
        };
        has_secret_token(&tokens, names().any(|name| names_secret(&name)))
            || tokens.iter().any(|token| {
                let breaks_line = |c: char| c.is_control() || matches!(c, '\u{2028}' | '\u{2029}');
                token.text.contains(breaks_line)
                    || (token.kind == TokenKind::Text && is_private(&token.value()))
            })
    })
}

/// `20260304` or `2026-03-04`, perhaps with a time.
fn is_date(text: &str) -> bool {
    let (day, time) = text.split_once([' ', 'T']).unwrap_or((text, ""));
    day.parse::<jiff::civil::Date>().is_ok()
        && (time.is_empty() || time.parse::<jiff::civil::Time>().is_ok())
}

/// Cuts every mention of what is hidden out of the views. `tables` must still have all of it.
pub fn withhold_from_views(
    tables: &mut [Table],
    hides_table: impl Fn(&ObjectName) -> bool,
    hides_column: impl Fn(&ColumnName) -> bool,
) {
    for at in 0..tables.len() {
        if tables[at].definition.is_some() && !hides_table(&tables[at].name) {
            tables[at].definition = withheld(&tables[at], tables, &hides_table, &hides_column);
        }
    }
    for table in tables {
        table.reads.retain(|name| !hides_table(name));
    }
}

fn withheld(
    view: &Table,
    tables: &[Table],
    hides_table: &impl Fn(&ObjectName) -> bool,
    hides_column: &impl Fn(&ColumnName) -> bool,
) -> Option<String> {
    let text = ViewText::new(view.definition.as_deref()?);
    let tokens = text.tokens();
    let word = |token: &Token| token.value().to_lowercase();
    let words: FxHashSet<_> = tokens.iter().filter(|t| t.is_name()).map(word).collect();
    let is_named = |table: &Table| words.contains(&table.name.name.to_lowercase());
    let is_read = |table: &Table| view.reads.contains(&table.name);
    let (hidden, shown): (Vec<&Table>, Vec<&Table>) = (tables.iter())
        .filter(|table| is_read(table) || is_named(table) || table.name == view.name)
        .partition(|table| hides_table(&table.name));
    // It is read through a synonym, which may give it away as well.
    if !hidden.iter().all(|table| is_named(table)) {
        return None;
    }

    let columns =
        |table: &&Table| Vec::from_iter(table.columns.iter().map(|c| table.name.column(&c.name)));
    let folded = |name: &ColumnName| name.column.to_lowercase();
    let (private, public): (Vec<_>, Vec<_>) =
        shown.iter().flat_map(columns).partition(hides_column);
    let public: FxHashSet<_> = public.iter().map(folded).collect();
    let of_hidden = hidden.iter().flat_map(columns).map(|name| folded(&name));
    let names: FxHashSet<_> = (of_hidden.filter(|name| !public.contains(name)))
        .chain(private.iter().map(folded))
        .collect();
    let is_hidden_table = |at: usize| {
        let qualifier = match &tokens[..at] {
            [.., name, dot] if dot.is(".") && name.is_name() => Some(name.value()),
            _ => None,
        };
        let is_it = |table: &&Table| same_name(&table.name.name, &tokens[at].value());
        let means_another = || public.contains(&word(&tokens[at])) || shown.iter().any(is_it);
        hidden
            .iter()
            .copied()
            .filter(is_it)
            .any(|table| match &qualifier {
                Some(schema) => same_name(schema, &table.name.schema),
                None => is_read(table) || !means_another(),
            })
    };
    let is_hidden = |&at: &usize| {
        tokens[at].is_name() && (names.contains(&word(&tokens[at])) || is_hidden_table(at))
    };
    Some(text.without(|part| part.own.iter().any(is_hidden)))
}
