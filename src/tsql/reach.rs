//! Everything that a module's body could read, found from its words alone.
//!
//! It errs towards too much, and needs no statement to be understood, since what it misses could
//! give away a hidden column.

use rustc_hash::FxHashSet;

use super::resolve::trace::is_method;
use super::{Lexer, Name, Token, TokenKind, is_builtin_table_function, is_catalog};
use crate::model::{DEFAULT_SCHEMA, same_name};

/// They give the names and the SQL of whatever the database has.
pub const CATALOG_FUNCTIONS: &[&str] =
    &["COL_NAME", "INDEX_COL", "OBJECT_DEFINITION", "OBJECT_NAME"];

const BEFORE_SOURCES: &[&str] = &["FROM", "JOIN", "APPLY", "USING"];
const BEFORE_TARGETS: &[&str] = &["INTO", "INSERT", "UPDATE", "DELETE", "MERGE", "TABLE"];
/// After one of these, a comma no longer parts tables.
const AFTER_SOURCES: &[&str] = &[
    "WHERE", "GROUP", "ORDER", "HAVING", "SELECT", "SET", "DECLARE", "INSERT", "UPDATE", "INTO",
    "EXEC", "EXECUTE", "RETURN", "VALUES", "OPTION", ";",
];

#[derive(Default)]
pub struct Mentions {
    /// What stands where a table does, and is read.
    pub sources: Vec<Name>,
    /// What is changed. One may be an alias.
    pub targets: Vec<Name>,
    /// Functions and procedures that are not SQL Server's own.
    pub calls: Vec<Name>,
    /// Every name, in lower case.
    pub words: FxHashSet<String>,
    /// The names that it gives to common table expressions and cursors, in lower case.
    pub own_names: FxHashSet<String>,
    /// Something takes in columns without naming them.
    pub has_star: bool,
    pub has_dynamic_sql: bool,
    pub reads_catalog: bool,
}

impl Mentions {
    pub fn of(body: &str) -> Self {
        let tokens = Vec::from_iter(Lexer::new(body));
        let mut found = Self::default();
        // For each open parenthesis, whether it is in a FROM clause.
        let mut in_from = vec![false];
        let (mut at, mut expects_source) = (0, false);
        while let Some(token) = tokens.get(at) {
            let is_source = std::mem::take(&mut expects_source);
            if token.is_name() && !token.is_any(BEFORE_SOURCES) {
                at = found.name(&tokens, at, is_source);
                continue;
            }
            if token.is("(") {
                in_from.push(is_source);
            } else if token.is(")") && in_from.len() > 1 {
                in_from.pop();
            }
            let next = tokens.get(at + 1);
            if let Some(is_in_from) = in_from.last_mut() {
                let ends = token.is_any(AFTER_SOURCES)
                    || (token.is("FOR") && next.is_some_and(|own| own.is_any(&["XML", "JSON"])));
                let starts = token.is_any(BEFORE_SOURCES);
                *is_in_from = starts || (*is_in_from && !ends);
                expects_source = starts || (*is_in_from && token.is_any(&[",", "("]));
            }
            // `OPENQUERY(…)` and its kin are reserved words.
            let opens_rowset = is_source
                && token.kind == TokenKind::Keyword
                && !token.is_any(&["SELECT", "VALUES", "OPENXML"])
                && next.is_some_and(|next| next.is("("));
            let executes_text = token.is_any(&["EXEC", "EXECUTE"]) && is_dynamic(&tokens[at + 1..]);
            found.has_dynamic_sql |= opens_rowset || executes_text;
            found.has_star |= takes_in_columns(&tokens[..at], token, next);
            at += 1;
        }
        found
    }

    /// Takes the dotted name at `start`, and returns where it ends.
    fn name(&mut self, tokens: &[Token], start: usize, is_source: bool) -> usize {
        let is = |at: usize, texts: &[&str]| tokens.get(at).is_some_and(|t| t.is_any(texts));
        let before = |back: usize, texts: &[&str]| back <= start && is(start - back, texts);
        let mut parts = vec![tokens[start].value().into_owned()];
        let mut end = start + 1;
        while is(end, &["."]) && !is(end + 1, &["*"]) {
            let part = tokens.get(end + 1).filter(|part| !part.is("."));
            parts.push(part.map_or(String::new(), |part| part.value().into_owned()));
            end += 1 + usize::from(part.is_some());
        }
        self.words.extend(parts.iter().map(|p| p.to_lowercase()));
        self.has_star |= tokens[start].is_any(&["$IDENTITY", "$ROWGUID"]);
        let name = Name::from_parts(parts);
        let has_arguments = is(end, &["("]) && !is(end + 1, &["NOLOCK", "READUNCOMMITTED"]);
        let is_executed = before(1, &["EXEC", "EXECUTE"])
            || (before(1, &["="]) && before(3, &["EXEC", "EXECUTE"]));
        let starts_cte = before(1, &["WITH"]) || (before(1, &[","]) && before(2, &[")"]));
        if before(1, &["DECLARE"]) || (starts_cte && name.schema.is_none() && !is_source) {
            self.own_names.insert(name.name.to_lowercase());
        }
        if name.is_temporary() {
            return end;
        }
        if is_source && is_catalog(&name) {
            self.reads_catalog = true;
        } else if is_executed {
            self.calls.push(name);
        } else if before(1, BEFORE_TARGETS) {
            self.targets.push(name);
        } else if !has_arguments {
            self.sources.extend(is_source.then_some(name));
        } else if name.schema.is_some() {
            let is_own = name
                .schema
                .as_deref()
                .is_some_and(|own| same_name(own, DEFAULT_SCHEMA));
            (self.calls).extend((is_own || !is_method(&name.name)).then_some(name));
        } else if is_source && !is_builtin_table_function(&name) {
            self.calls.push(name);
        } else {
            self.reads_catalog |= tokens[start].is_any(CATALOG_FUNCTIONS);
        }
        end
    }
}

/// Whether what follows EXEC is a text, or a variable that names the procedure.
fn is_dynamic(rest: &[Token]) -> bool {
    match rest {
        [status, equals, called, ..] if status.kind == TokenKind::Variable && equals.is("=") => {
            !called.is_name()
        }
        [first, ..] => !first.is_name() && !first.is("AS"),
        [] => false,
    }
}

/// A `*` before a value multiplies. `COUNT(*)` and `EXISTS (SELECT * …)` read no column.
fn takes_in_columns(before: &[Token], token: &Token, next: Option<&Token>) -> bool {
    if !token.is("*") {
        return token.is_any(&["IDENTITYCOL", "ROWGUIDCOL", "PIVOT", "UNPIVOT"]);
    }
    match before {
        [.., name, open] if open.is("(") => !name.is_any(&["COUNT", "COUNT_BIG"]),
        [.., exists, _, select] if select.is("SELECT") && exists.is("EXISTS") => false,
        [.., dot] if dot.is(".") => true,
        _ => next.is_some_and(|next| next.is_any(&[",", "FROM", "INTO"])),
    }
}
