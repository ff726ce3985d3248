//! SQL text of which some parts are known only at run time.
//!
//! Each such part is a hole. It is written as a variable, so that the ordinary parser reads the rest.
//!
//! | Built as | Read as | The hole is |
//! |---|---|---|
//! | `'SELECT * FROM ' + @table` | `SELECT * FROM @@hole` | any SQL |
//! | `'… Kind = ' + CAST(@k AS varchar)` | `… Kind = @@hole_k` | the value of the caller's `@k` |
//! | `$"… Kind = '{k}'"` in C# | `… Kind = @schemagloss_hole_0_` | the first of `Script::holes` |

use super::{Lexer, Token};
use crate::model::{Schema, same_name};

/// Stands for any SQL.
pub const HOLE: &str = "@@hole";
/// Stands for a hole while text is being computed. It is one character, so that `UPPER` and
/// `REPLACE` leave it whole.
pub const GAP: &str = "\u{1}";
/// Text is not built beyond this. It stops `SET @s = @s + @s` from doubling without end.
pub const MAX_TEXT_BYTES: usize = 1 << 20;
const PARAMETER: &str = "schemagloss_hole_";

/// Computed text as the parser can read it.
pub fn with_gaps_as_holes(text: &str) -> String {
    text.replace(GAP, HOLE)
}

/// The hole that stands for the value of this variable.
pub(super) fn value_of(variable: &str) -> String {
    format!("{HOLE}_{variable} ")
}

/// Whether the variable is a hole. The parser has dropped its first `@`.
pub(super) fn is_hole(variable: &str) -> bool {
    variable.starts_with(&HOLE[1..])
}

/// The variable whose value this hole stands for.
pub(super) fn variable_in(hole: &str) -> Option<&str> {
    hole.strip_prefix(&HOLE[1..])?.strip_prefix('_')
}

/// Whether some hole may be more than a value.
pub(super) fn hides_sql(text: &str) -> bool {
    text.split(HOLE).skip(1).any(|rest| !rest.starts_with('_'))
}

pub(super) fn is_only_holes(text: &str) -> bool {
    text.split(HOLE).all(str::is_empty)
}

pub fn known_tokens(text: &str) -> impl Iterator<Item = Token<'_>> {
    Lexer::new(text).filter(|token| !token.text.starts_with(HOLE))
}

/// Which of `Script::holes` a parameter is, by its lower-case name.
pub fn position(parameter: &str) -> Option<usize> {
    parameter
        .strip_prefix(PARAMETER)?
        .trim_end_matches('_')
        .parse()
        .ok()
}

fn parameter(position: usize) -> String {
    format!("@{PARAMETER}{position}_")
}

/// SQL in which each hole is a parameter, with what was put there.
pub struct Script<T> {
    pub sql: String,
    pub holes: Vec<T>,
}

/// Makes a `Script` of texts and holes, in their order.
pub struct Writer<'s, T> {
    script: Script<T>,
    is_quoted: bool,
    /// Where the last thing written starts, if it is a hole in the place of a name.
    hole_at: Option<usize>,
    schema: &'s Schema,
}

impl<'s, T: Clone> Writer<'s, T> {
    pub fn new(schema: &'s Schema) -> Self {
        let script = Script {
            sql: String::new(),
            holes: Vec::new(),
        };
        Self {
            script,
            is_quoted: false,
            hole_at: None,
            schema,
        }
    }

    pub fn is_quoted(&self) -> bool {
        self.is_quoted
    }

    /// Whether what comes next is inside quotes or follows an operator, and so is no SQL.
    pub fn awaits_value(&self) -> bool {
        self.is_quoted || self.script.sql.trim_end().ends_with(['=', '<', '>', '&'])
    }

    pub fn is_full(&self) -> bool {
        self.script.sql.len() > MAX_TEXT_BYTES
    }

    /// A hole at the start of a name is left out, or replaced by the prefix that the schema has:
    /// `{schema}.Orders` is `Orders`, and `{prefix}Orders` is `shop_Orders`.
    pub fn text(&mut self, mut text: &str) {
        // Code often appends `_` to a prefix that lacks it, so that belongs to the hole.
        if text == "_" && self.hole_at.is_some() {
            return;
        }
        if let Some(start) = self.hole_at.take()
            && text.starts_with(|c: char| c == '.' || c == '[' || is_in_name(c))
        {
            self.script.sql.truncate(start);
            if let Some(prefix) = self.prefix_of(text) {
                self.script.sql += prefix;
            }
            text = text
                .strip_prefix('.')
                .filter(|rest| !rest.contains('.') || !rest.starts_with("dbo"))
                .unwrap_or(text);
        }
        self.is_quoted ^= text.matches('\'').count() % 2 == 1;
        self.script.sql += text;
    }

    /// A hole that continues a name, as in `Orders{year}`, is left out.
    pub fn hole(&mut self, value: &T) {
        let is_value = self.awaits_value();
        let Script { sql, holes } = &mut self.script;
        let name = parameter(holes.len());
        if self.is_quoted {
            *sql += &format!("'+{name}+'");
        } else if self.hole_at.is_some() || sql.ends_with(|c| is_in_name(c) || "@.".contains(c)) {
            return;
        } else {
            self.hole_at = (!is_value).then_some(sql.len());
            *sql += &name;
            sql.push(' ');
        }
        holes.push(value.clone());
    }

    /// A hole that is all there is between its quotes loses them: `N'{k}'` is read as `{k}`.
    pub fn finish(self) -> Script<T> {
        let Script { mut sql, holes } = self.script;
        if sql.contains("_+''") {
            for name in (0..holes.len()).map(parameter) {
                let quoted = format!("''+{name}+''");
                sql = sql
                    .replace(&format!("N{quoted}"), &name)
                    .replace(&quoted, &name);
            }
        }
        Script { sql, holes }
    }

    /// The `shop_` of the only table or procedure that is the text's first word with such a prefix.
    fn prefix_of(&self, text: &str) -> Option<&'s str> {
        let word = text
            .split(|c| !is_in_name(c))
            .next()
            .filter(|word| !word.is_empty())?;
        let tables = self.schema.tables.iter().map(|table| &table.name);
        let names = tables.chain(self.schema.procedures.iter().map(|module| &module.name));
        let mut prefixes = names.filter_map(|name| {
            let (prefix, rest) = name
                .name
                .split_at_checked(name.name.len().checked_sub(word.len())?)?;
            let is_one_word = prefix.is_empty() || prefix.find('_') == Some(prefix.len() - 1);
            (is_one_word && same_name(rest, word)).then_some(prefix)
        });
        prefixes.next().filter(|_| prefixes.next().is_none())
    }
}

fn is_in_name(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}
