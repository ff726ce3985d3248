//! Reading and writing names.

use std::borrow::Cow;

use super::reserved::{RESERVED_ON_PAPER, is_reserved};
use crate::model::{DEFAULT_SCHEMA, ObjectName, Table, is_among, same_name};

/// Puts a name in brackets where T-SQL needs them.
pub fn quote_name(name: &str) -> Cow<'_, str> {
    // Regular identifiers take their letters from the Basic Multilingual Plane.
    let letter = |c: char| c == '_' || (c.is_alphabetic() && c <= '\u{ffff}');
    let regular = name.starts_with(letter)
        && name
            .chars()
            .all(|c| letter(c) || c.is_ascii_digit() || matches!(c, '@' | '#' | '$'));
    let special = |word: &&str| word.eq_ignore_ascii_case(name);
    let reserved = is_reserved(name) || RESERVED_ON_PAPER.iter().any(special) || special(&"GO");
    if regular && !reserved {
        Cow::Borrowed(name)
    } else {
        Cow::Owned(bracketed(name))
    }
}

/// Puts any name in brackets, but for a pseudo-column, which they would make an unknown column.
pub fn bracketed(name: &str) -> String {
    match is_pseudo_column(name) {
        true => name.to_owned(),
        false => format!("[{}]", name.replace(']', "]]")),
    }
}

/// Whether SQL Server gives a graph table this column.
pub fn is_pseudo_column(name: &str) -> bool {
    is_among("$node_id $edge_id $from_id $to_id", name)
}

/// `dbo.[Order Lines]`
pub fn qualified_name(name: &ObjectName) -> String {
    format!("{}.{}", quote_name(&name.schema), quote_name(&name.name))
}

/// `[dbo].[Orders]`
pub fn bracketed_name(name: &ObjectName) -> String {
    format!("{}.{}", bracketed(&name.schema), bracketed(&name.name))
}

/// The name as a query would write it. A bare name is looked for in the login's own schema first.
pub fn table_name(table: &Table) -> String {
    let ObjectName { schema, name } = &table.name;
    match schema == DEFAULT_SCHEMA && !table.has_namesake {
        true => quote_name(name).into_owned(),
        false => qualified_name(&table.name),
    }
}

/// Reads `Orders`, `sales.Orders` or `[db].[sales].[Order Lines]` as its schema and name.
pub fn parse_object_name(text: &str) -> Option<(Option<String>, String)> {
    Name::parse(text).map(|name| (name.schema, name.name))
}

/// Splits a dotted name as `OBJECT_ID` does: a part needs quotes only if it holds a dot.
pub fn split_name(text: &str) -> Option<Vec<String>> {
    let mut parts = Vec::new();
    let mut rest = text.trim();
    loop {
        let length = if rest.starts_with(['[', '"']) {
            let token = super::Lexer::new(rest).next().filter(|t| t.is_name())?;
            parts.push(token.value().into_owned());
            token.end()
        } else {
            let length = rest.find('.').unwrap_or(rest.len());
            parts.push(rest[..length].trim_end().to_owned());
            length
        };
        rest = rest[length..].trim_start();
        if rest.is_empty() {
            return Some(parts);
        }
        rest = rest.strip_prefix('.')?.trim_start();
    }
}

/// An object's name as it is written, with the parts that may be left out.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Name {
    pub server: Option<String>,
    pub database: Option<String>,
    pub schema: Option<String>,
    pub name: String,
}

impl Name {
    pub fn parse(text: &str) -> Option<Self> {
        let parts = split_name(text).filter(|parts| parts.len() <= 4)?;
        Some(Self::from_parts(parts)).filter(|name| !name.name.is_empty())
    }

    pub fn of_object(object: &ObjectName) -> Self {
        Self::from_parts(vec![object.schema.clone(), object.name.clone()])
    }

    pub fn from_parts(mut parts: Vec<String>) -> Self {
        // SQL Server ignores the spaces at the end of a name.
        for part in &mut parts {
            part.truncate(part.trim_end_matches(' ').len());
        }
        let mut next = || parts.pop().filter(|part| !part.is_empty());
        Self {
            name: next().unwrap_or_default(),
            schema: next(),
            database: next(),
            server: next(),
        }
    }

    /// The object that this names for a user with the usual default schema.
    pub fn object(&self) -> ObjectName {
        ObjectName::new(self.schema.as_deref().unwrap_or(DEFAULT_SCHEMA), &self.name)
    }

    pub fn stands_for(&self, object: &ObjectName) -> bool {
        same_name(&self.name, &object.name) && self.object().matches(object)
    }

    /// A table variable is named as a temporary table is, since `[@ITEMS]` is an ordinary table.
    pub fn of_table_variable(variable: &str) -> Self {
        Self::from_parts(vec![format!("#@{variable}")])
    }

    /// A temporary table or a table variable.
    pub fn is_temporary(&self) -> bool {
        let in_tempdb = |database: &String| database.eq_ignore_ascii_case("tempdb");
        self.name.starts_with('#') || self.database.as_ref().is_some_and(in_tempdb)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quotes_only_where_needed() {
        for plain in ["Orders", "Товары", "_x1", "Ref#", "Name"] {
            assert_eq!(quote_name(plain), plain);
        }
        for odd in ["Order", "user", "a b", "1st", "#t", "@v", "", "Go", "Load"] {
            assert_eq!(quote_name(odd), format!("[{odd}]"));
        }
        assert_eq!(quote_name("a]b"), "[a]]b]");
    }

    #[test]
    fn reads_object_names() {
        let name = |schema: Option<&str>, name: &str| Some((schema.map(Into::into), name.into()));
        assert_eq!(parse_object_name("Order"), name(None, "Order"));
        assert_eq!(parse_object_name(" s . [a.]]b]"), name(Some("s"), "a.]b"));
        assert_eq!(parse_object_name("db..Two words"), name(None, "Two words"));
        for bad in ["", "a.", "[a", "[a] b", "a.b.c.d.e"] {
            assert_eq!(parse_object_name(bad), None, "{bad}");
        }
    }
}
