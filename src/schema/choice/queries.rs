//! The tables that the code's own SQL names.

use std::collections::BTreeSet;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::csharp::{Index, Member, MemberId};
use crate::model::{is_among, sort_distinct};
use crate::orm::TableName;
use crate::schema::finish::is_system_database;
use crate::tsql::{Lexer, Name, Token, TokenKind};

/// A statement that names a table has one of these words, in one of these spellings.
const KEYWORDS: &str = "FROM from From INTO into Into UPDATE update Update";
/// They name tables as they once were.
const MIGRATION_METHODS: &str = "Up Down";
const MIGRATION_NAMESPACES: &str = "Migration Migrations Update Upgrade Upgrades";

pub type Named = (Option<String>, String);

#[derive(Default)]
pub struct Queries {
    /// In lower case, each with its schema if that is written.
    pub tables: BTreeSet<Named>,
    /// The tables of each statement that names several.
    pub together: BTreeSet<Vec<Named>>,
    /// Every name in the statements, in lower case.
    pub words: FxHashSet<String>,
}

impl Queries {
    pub fn of(index: &Index) -> Self {
        let mut members: Vec<MemberId> =
            (KEYWORDS.split(' ').flat_map(|word| index.mentioning(word))).collect();
        sort_distinct(&mut members);
        members.retain(|&member| !is_migration(index, &index[member]));
        let read = |mut found: Self, member: MemberId| {
            index.strings_in(member).for_each(|text| found.add(text));
            found
        };
        let join = |mut first: Self, second: Self| {
            first.tables.extend(second.tables);
            first.together.extend(second.together);
            first.words.extend(second.words);
            first
        };
        (members.into_par_iter().fold(Self::default, read)).reduce(Self::default, join)
    }

    fn add(&mut self, literal: &str) {
        if !literal.contains(' ') {
            return;
        }
        let text = (literal
            .replace("\\n", " ")
            .replace("\\r", " ")
            .replace("\\t", " "))
        .replace("\\\"", "\"")
        .replace("\"\"", "\"");
        let tokens: Vec<Token> = Lexer::new(&text).collect();
        if !is_statement(&tokens) {
            return;
        }
        let names = tokens.iter().filter(|token| token.is_name());
        self.words
            .extend(names.map(|name| name.value().to_lowercase()));
        let named = (0..tokens.len()).filter_map(|at| table_after(&tokens, at));
        let named = Vec::from_iter(named.map(|table| (table.schema, table.name)));
        self.tables.extend(named.iter().cloned());
        self.together.extend((named.len() > 1).then_some(named));
    }
}

fn is_migration(index: &Index, member: &Member) -> bool {
    let mut namespaces = index[member.owner].full_name.rsplit('.').skip(1);
    is_among(MIGRATION_METHODS, &member.name)
        || namespaces.any(|name| is_among(MIGRATION_NAMESPACES, name))
}

/// Prose such as "select one from the list" has the words, but neither capitals nor SQL's signs.
fn is_statement(tokens: &[Token]) -> bool {
    let has = |word: &str| tokens.iter().any(|token| token.is(word));
    let pairs = [
        ("select", "from"),
        ("insert", "into"),
        ("update", "set"),
        ("delete", "from"),
    ];
    let is_sign = |token: &Token| {
        token.kind == TokenKind::Variable
            || token.is_any(&["*", "="])
            || matches!(token.text, "FROM" | "INTO" | "SET")
    };
    pairs.iter().any(|(verb, word)| has(verb) && has(word)) && tokens.iter().any(is_sign)
}

fn table_after(tokens: &[Token], at: usize) -> Option<TableName> {
    let keyword = &tokens[at];
    let is_target = keyword.is_any(&["into", "update"]);
    if !is_target && !keyword.is_any(&["from", "join"]) {
        return None;
    }
    let mut parts = Vec::new();
    let mut end = at + 1;
    loop {
        parts.push(
            tokens
                .get(end)
                .filter(|token| token.is_name())?
                .value()
                .to_lowercase(),
        );
        end += 1;
        match tokens.get(end) {
            Some(next) if next.is(".") => end += 1,
            // A name that goes on in a hole, or a function.
            Some(next) if next.is("{") && next.offset == tokens[end - 1].end() => return None,
            Some(next) if next.is("(") && !is_target => return None,
            _ => break,
        }
    }
    let name = Name::from_parts(parts);
    let is_old_system_view =
        name.name.starts_with("sys") && name.schema.is_none() && !name.name.starts_with("sys_");
    let is_system = is_old_system_view
        || name
            .schema
            .as_deref()
            .is_some_and(|own| is_among("sys information_schema", own))
        || name.database.as_deref().is_some_and(is_system_database);
    let is_local = name.is_temporary() || name.schema.is_none() && is_alias(tokens, &name.name);
    (!is_system && !is_local).then(|| TableName::new(name.schema, name.name))
}

/// Whether the statement gives the name itself: `WITH x AS (…)`, or `Orders x`.
fn is_alias(tokens: &[Token], name: &str) -> bool {
    let is_it = |token: &Token| token.is_name() && token.value().eq_ignore_ascii_case(name);
    tokens
        .windows(2)
        .any(|pair| is_it(&pair[1]) && (pair[0].is_name() || pair[0].is("as")))
        || tokens
            .windows(3)
            .any(|run| is_it(&run[0]) && run[1].is("as") && run[2].is("("))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_tables_and_not_prose_aliases_or_functions() {
        let index = Index::from_source(
            r##"class A { void F() {
                Run("SELECT o.Id FROM sales.[Orders] o JOIN Users u ON u.Id = o.UserId\nJOIN Split(@a) s");
                Run(@"with Recent as (select * from Lines) update r set N = 1 from Recent r, #Work");
                Run($"insert into Log(Id) select 1 from sys.tables, Part_{day} where 1 = 1");
                Run($"DELETE FROM Part_{day}");
                Show("Please select a report from the list");
            } }"##,
        );
        let tables = Queries::of(&index).tables.into_iter();
        let names = tables.map(|(schema, name)| format!("{}.{name}", schema.unwrap_or_default()));
        assert_eq!(
            Vec::from_iter(names),
            [".lines", ".log", ".users", "sales.orders"]
        );
    }
}
