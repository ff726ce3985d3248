//! Why a text must not be run. This catches accidents: only a login's permissions are a guard.

use super::objects::is_local;
use super::outline::full_name;
use super::reading::Reading;
use super::subject::written;
use crate::model::{is_among, same_name};
use crate::tsql::ast::{Expr, Relation, SelectItem};
use crate::tsql::trace::{Found, SourceId, takes_names};
use crate::tsql::{Queries, Token, TokenKind, Unread, is_pseudo_column, table_name};

const ONE_SELECT: &str = "send exactly one SELECT";

/// Reserved words that no SELECT has. A statement needs no `;` before it, so one may start anywhere.
const ACTING: &str = "INSERT UPDATE DELETE TRUNCATE CREATE ALTER DROP EXEC EXECUTE GRANT DENY REVOKE \
    COMMIT ROLLBACK BEGIN SAVE WAITFOR DBCC BACKUP RESTORE KILL SHUTDOWN RECONFIGURE CHECKPOINT \
    WRITETEXT UPDATETEXT SETUSER REVERT";
const REMOTE: &str = "OPENQUERY OPENROWSET OPENDATASOURCE";
const LOCKING: &str = "UPDLOCK XLOCK TABLOCKX";
/// Each stands for a column without naming it.
const STAND_INS: &str = "IDENTITYCOL ROWGUIDCOL $IDENTITY $ROWGUID";

/// What the words alone show, whether or not they can be parsed.
pub fn of_tokens(sql: &str, tokens: &[Token]) -> Option<String> {
    let mut previous_end = 0;
    for (at, token) in tokens.iter().enumerate() {
        let reason = of_gap(&sql[previous_end..token.offset]).or_else(|| of_token(&tokens[at..]));
        if reason.is_some() {
            return reason;
        }
        previous_end = token.end();
    }
    of_gap(&sql[previous_end..])
}

/// Readers of T-SQL differ on where such a comment or word ends.
fn of_gap(gap: &str) -> Option<String> {
    let has_comment = gap.contains("--") || gap.contains("/*");
    let mut letters = gap.chars().peekable();
    while let Some(letter) = letters.next() {
        let is_odd = match letter {
            '\r' => has_comment && letters.peek() != Some(&'\n'),
            '\n' | '\t' => false,
            _ => letter.is_control() || matches!(letter, '\u{2028}' | '\u{2029}' | '\u{200b}'),
        };
        if is_odd {
            return Some(odd_character(letter));
        }
    }
    None
}

fn odd_character(letter: char) -> String {
    format!(
        "the text has the character U+{:04X} outside a string, which a server may read in another \
         way; take it out",
        u32::from(letter)
    )
}

fn of_token(from_here: &[Token]) -> Option<String> {
    let token = from_here.first()?;
    if !matches!(token.kind, TokenKind::Keyword | TokenKind::Word) {
        return None;
    }
    let word = token.text.to_ascii_uppercase();
    let is_next = |at: usize, text| from_here.get(at).is_some_and(|token| token.is(text));
    let is_plain = |c: &char| c.is_alphanumeric() || "_@#$".contains(*c);
    Some(match &*word {
        _ if is_among(ACTING, &word) => {
            format!("the text has {word}, which does more than read; {ONE_SELECT}")
        }
        _ if is_among(REMOTE, &word) => format!(
            "{word} reaches another server or a file, and may write there; read only this \
             database's tables"
        ),
        _ if is_among(LOCKING, &word) => {
            format!("the hint {word} would block those who write; leave it out")
        }
        _ if is_among(STAND_INS, &word) => {
            format!("{word} names no column; write the column's name")
        }
        "INTO" => "INTO makes or fills a table; leave it out".to_owned(),
        "NEXT" if is_next(1, "VALUE") && is_next(2, "FOR") => {
            "NEXT VALUE FOR advances a sequence for good; leave it out".to_owned()
        }
        _ => odd_character(token.text.chars().find(|c| !is_plain(c))?),
    })
}

pub fn of_unread(sql: &str, tokens: &[Token], unread: &Unread) -> String {
    let line = |offset: usize| sql[..offset].matches('\n').count() + 1;
    let start = |token: &Token| String::from_iter(token.text.chars().take(40));
    let has_limit =
        (tokens.windows(2)).any(|two| two[0].is("LIMIT") && two[1].kind == TokenKind::Number);
    let fault = match unread {
        Unread::NoQuery => return format!("the text has no query; {ONE_SELECT}"),
        _ if has_limit => return "T-SQL has no LIMIT; write SELECT TOP (n)".to_owned(),
        Unread::Statement(token) => {
            let (line, start) = (line(token.offset), start(token));
            return format!("line {line}: `{start}` is no part of a SELECT; {ONE_SELECT}");
        }
        Unread::Rows { offset, limit } => {
            return format!(
                "line {}: a VALUES list has more than the limit of {limit} rows; split it with UNION ALL",
                line(*offset)
            );
        }
        Unread::Syntax(error) => format!("line {}: {error}", line(error.offset)),
        Unread::Part(token) if token.kind == TokenKind::End => "the query is unfinished".to_owned(),
        Unread::Part(token) => {
            let (line, start) = (line(token.offset), start(token));
            format!("line {line}: the part at `{start}` cannot be read")
        }
    };
    format!("{fault}; check its T-SQL syntax, or write it more plainly")
}

pub fn of_reading(parsed: &Queries, reading: &Reading) -> Option<String> {
    let is_for_sqlcmd = |token: &Token| matches!(token.kind, TokenKind::Go | TokenKind::Directive);
    if !parsed.is_alone || reading.tokens.iter().any(is_for_sqlcmd) {
        return Some(format!("the text has several statements; {ONE_SELECT}"));
    }
    let mut items = reading.selects.iter().flat_map(|select| &select.items);
    if items.any(|item| matches!(item, SelectItem::Assign(..))) {
        return Some("the SELECT sets a variable, and gives no rows; select the value".to_owned());
    }
    (0..reading.items.len())
        .find_map(|source| of_source(reading, source))
        .or_else(|| of_names(reading))
}

fn of_source(reading: &Reading, source: SourceId) -> Option<String> {
    match (
        &reading.items[source].relation,
        reading.trace.sources[source].table,
    ) {
        (Relation::Table(name), _) if name.is_temporary() => Some(
            "a temporary table or a table variable needs a second statement; use WITH".to_owned(),
        ),
        (Relation::Table(name), _) if !is_local(name) => Some(format!(
            "{} names a database; write only the schema and the table",
            full_name(name)
        )),
        // The login's own schema comes first, and may have a hidden table of that name.
        (Relation::Table(name), Some(table))
            if name.schema.is_none()
                && same_name(&name.name, &table.name.name)
                && !name.stands_for(&table.name) =>
        {
            Some(format!(
                "{} needs its schema; write {}",
                full_name(name),
                table_name(table)
            ))
        }
        (Relation::Function(name, ..), _) if takes_names(name) => Some(format!(
            "the columns that {} reads cannot be told; write the query without it",
            name.name
        )),
        _ => None,
    }
}

/// A table may have columns that the artifacts lack, and the server would take a name for one.
fn of_names(reading: &Reading) -> Option<String> {
    let has_stored = |sources: &[SourceId]| {
        (sources.iter()).any(|&source| reading.trace.sources[source].table.is_some())
    };
    let mut columns = reading.exprs.iter().map(|seen| seen.expr);
    if columns.any(|expr| matches!(expr, Expr::Column(_)) && reading.found(expr).is_none()) {
        return Some("a column cannot be placed; write the query more plainly".to_owned());
    }
    reading.trace.references.iter().find_map(|reference| {
        let name = written(&reference.parts);
        match &reference.found {
            Found::Column {
                passed: sources, ..
            }
            | Found::Open(sources)
                if has_stored(sources) =>
            {
                Some(format!(
                    "{name} could belong to more than one table; put its table's alias before it"
                ))
            }
            Found::Missing(sources)
                if sources.iter().any(|&source| reading.is_open(source))
                    || reference
                        .parts
                        .last()
                        .is_some_and(|last| is_pseudo_column(last)) =>
            {
                Some(format!(
                    "{name} is not among the columns that are known; use only those"
                ))
            }
            _ => None,
        }
    })
}
