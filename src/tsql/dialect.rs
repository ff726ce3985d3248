//! Which engine a text was written for, by the marks in `grammars/dialects.toml`.
//!
//! Other engines' DDL mostly parses as T-SQL, with other meanings, so a text is judged as a whole.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use serde::Deserialize;

use super::{Lexer, Token, TokenKind};
use crate::model::{is_among, words};

/// Reading stops after this many marks or bytes, since the start of a text tells its engine.
const ENOUGH_MARKS: usize = 24;
const ENOUGH_BYTES: usize = 1 << 18;
const UNKNOWN_ENGINE: &str = "another engine";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Dialects {
    foreign: Vec<String>,
    sql_server: SqlServer,
    engines: Vec<Engine>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct SqlServer {
    names: String,
    marks: Vec<String>,
    family_marks: Vec<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Engine {
    name: String,
    names: String,
    #[serde(default)]
    marks: Vec<String>,
    /// Its scripts look like plain T-SQL.
    #[serde(default)]
    is_relative: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Owner {
    SqlServer,
    Family,
    Foreign,
    Engine(usize),
}

type Mark = (Vec<&'static str>, Owner);

static DIALECTS: LazyLock<Dialects> = LazyLock::new(|| {
    toml::from_str(include_str!("../../grammars/dialects.toml")).expect("dialects.toml is valid")
});

/// By their first token.
static MARKS: LazyLock<FxHashMap<&str, Vec<Mark>>> = LazyLock::new(|| {
    let shared = [
        (&DIALECTS.sql_server.marks, Owner::SqlServer),
        (&DIALECTS.sql_server.family_marks, Owner::Family),
        (&DIALECTS.foreign, Owner::Foreign),
    ];
    let engines = DIALECTS.engines.iter().enumerate();
    let own = engines.map(|(at, engine)| (&engine.marks, Owner::Engine(at)));
    let mut by_start = FxHashMap::<_, Vec<_>>::default();
    for (marks, owner) in shared.into_iter().chain(own) {
        for mark in marks {
            let tokens = Vec::from_iter(mark.split(' '));
            by_start.entry(tokens[0]).or_default().push((tokens, owner));
        }
    }
    by_start
});

/// The engine that the text is for, as in "written for MySQL", unless it may be SQL Server.
///
/// `place` is where the text stands, outermost first with `/` between: folders and a file, or
/// namespaces and a class. It may be empty, and decides only where the text does not.
pub fn other_engine(text: &str, place: &str) -> Option<&'static str> {
    let marks = marks_in(text);
    let count = |owner| marks.iter().filter(|own| **own == owner).count();
    let named = engine_at(place);
    let marked = (0..DIALECTS.engines.len())
        .rev()
        .max_by_key(|&at| count(Owner::Engine(at)))
        .filter(|&at| count(Owner::Engine(at)) > 0);
    let foreign = count(Owner::Foreign) + marked.map_or(0, |at| count(Owner::Engine(at)));
    // One mark that belongs to no engine in particular is taken for a mistake in T-SQL.
    let is_slip = foreign == 1 && marked.is_none();
    if !is_slip && foreign > count(Owner::SqlServer) + count(Owner::Family) {
        let engine = marked.map(|at| &DIALECTS.engines[at]).or(named);
        return Some(engine.map_or(UNKNOWN_ENGINE, |engine| &engine.name));
    }
    let may_be = |engine: &&Engine| {
        count(Owner::SqlServer) == 0 && (engine.is_relative || count(Owner::Family) == 0)
    };
    named.filter(may_be).map(|engine| engine.name.as_str())
}

/// The other engine that a place is named for, if any.
pub fn engine_named(place: &str) -> Option<&'static str> {
    engine_at(place).map(|engine| engine.name.as_str())
}

/// The innermost name counts, and in it the longest: `SqlServerCe` is not `SqlServer`.
fn engine_at(place: &str) -> Option<&'static Engine> {
    let owner = |name: &String| {
        let mut engines = DIALECTS.engines.iter();
        match engines.find(|engine| is_among(&engine.names, name)) {
            None => is_among(&DIALECTS.sql_server.names, name).then_some(None),
            engine => Some(engine),
        }
    };
    place
        .rsplit('/')
        .flat_map(labels)
        .find_map(|name| owner(&name))?
}

/// The words in a file's or folder's name that may name an engine, longest first: `CreateMySql`
/// gives `createmysql`, `mysql` and so on. A numbered name such as `012_import_from_oracle` is
/// split only at its dots, so it is not taken for Oracle's.
fn labels(name: &str) -> Vec<String> {
    let mut labels = Vec::new();
    for part in name.split('.') {
        let is_numbered = part.starts_with(|c: char| c.is_ascii_digit()) || part.contains("__");
        let words = words(part);
        labels.extend([part.to_lowercase(), words.concat()]);
        for at in (1..words.len()).filter(|_| !is_numbered) {
            labels.extend([words[..at].concat(), words[at..].concat()]);
        }
    }
    labels.sort_by_key(|label| std::cmp::Reverse(label.len()));
    labels
}

fn marks_in(text: &str) -> Vec<Owner> {
    let mut found = Vec::new();
    let mut lexer = Lexer::new(text);
    let mut lower = String::new();
    let mut ahead = lexer.token();
    while ahead.kind != TokenKind::End && ahead.offset < ENOUGH_BYTES && found.len() < ENOUGH_MARKS
    {
        let token = std::mem::replace(&mut ahead, lexer.token());
        lower.clear();
        if token.kind != TokenKind::Text {
            lower.push_str(token.text);
            lower.make_ascii_lowercase();
        }
        let starts = [lower.as_str(), kind_name(token)];
        for (mark, owner) in starts.iter().filter_map(|start| MARKS.get(start)).flatten() {
            let following = std::iter::once(ahead).chain(lexer).take(mark.len() - 1);
            let matched = following
                .zip(&mark[1..])
                .take_while(|(token, part)| token.is(part) || kind_name(*token) == **part);
            found.extend((matched.count() == mark.len() - 1).then_some(*owner));
        }
    }
    found
}

fn kind_name(token: Token) -> &'static str {
    match token.kind {
        TokenKind::Word | TokenKind::Quoted => "<name>",
        TokenKind::Text => "<text>",
        TokenKind::Number => "<number>",
        TokenKind::Go => "<go>",
        _ => "",
    }
}

#[cfg(test)]
mod tests {
    use super::other_engine;

    const PLAIN: &str = "CREATE TABLE A (Id int NOT NULL, Serial varchar(9))";

    #[test]
    fn the_text_decides() {
        for (text, engine) in [
            ("CREATE TABLE `a` (id int) ENGINE=InnoDB", Some("MySQL")),
            ("CREATE TABLE a (id SERIAL PRIMARY KEY)", Some("PostgreSQL")),
            ("PRAGMA foreign_keys=OFF;", Some("SQLite")),
            ("CREATE TABLE a (b VARCHAR2(9))", Some("Oracle")),
            (
                "CREATE TABLE IF NOT EXISTS a (b BOOLEAN NULL)",
                Some("another engine"),
            ),
            ("GRANT SELECT ON SCHEMA::x TO y -- AUTO_INCREMENT", None),
            ("INSERT a VALUES ('ENGINE=InnoDB', 'bigserial')", None),
            ("ALTER TABLE a ADD COLUMN b int", None),
            (PLAIN, None),
        ] {
            assert_eq!(other_engine(text, "SqlServer/a.sql"), engine, "{text}");
        }
    }

    #[test]
    fn a_name_decides_where_the_text_does_not() {
        let batch = "CREATE TABLE A (Id int IDENTITY)\nGO";
        for (text, place, engine) in [
            (PLAIN, "db/MySql/Create.sql", Some("MySQL")),
            (PLAIN, "001_init.sqlite.sql", Some("SQLite")),
            (PLAIN, "mysql/shop_mssql.sql", None),
            (PLAIN, "012_import_from_oracle.sql", None),
            (batch, "oracle_links.sql", None),
            (batch, "SqlServerCe/a.sql", Some("SQL Server Compact")),
            ("CREATE TABLE A (At datetime2)", "SqlServerCe/a.sql", None),
        ] {
            assert_eq!(other_engine(text, place), engine, "{place}");
        }
    }
}
