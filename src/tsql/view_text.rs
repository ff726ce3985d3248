//! A view's definition on one line, and with parts of it left out.
//!
//! A definition is what follows the view's name: `AS SELECT …`, perhaps after a list of columns. It
//! is cut only by whole parts, such as an item, a table or a condition, so what stays is still true.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::ast::SelectItem;
use super::{Lexer, Parser, Token, TokenKind, quote_name};

/// Stands for a part that is left out.
const LEFT_OUT: &str = "…";

const CLAUSES: &[&str] = &[
    "SELECT",
    "TOP",
    "JOIN",
    "INNER",
    "FULL",
    "CROSS",
    "OUTER",
    "APPLY",
    "ON",
    "WHERE",
    "BY",
    "HAVING",
    "UNION",
    "EXCEPT",
    "INTERSECT",
    "ORDER",
    "OR",
    ",",
];
const AGGREGATES: &[&str] = &["COUNT", "COUNT_BIG", "SUM", "MIN", "MAX", "AVG"];
const FUNCTIONS: &[&str] = &[
    "CAST",
    "TRY_CAST",
    "CONVERT",
    "TRY_CONVERT",
    "ISNULL",
    "COALESCE",
    "NULLIF",
    "IIF",
    "LEFT",
    "RIGHT",
    "CONCAT",
    "DATEADD",
    "DATEDIFF",
    "GETDATE",
    "GETUTCDATE",
    "ROW_NUMBER",
];

pub struct ViewText<'a> {
    text: &'a str,
    tokens: Vec<Token<'a>>,
}

/// An item, a table or a condition, by the positions of its tokens.
#[derive(Default)]
pub struct Part {
    span: Range<usize>,
    /// Without those of its subqueries, which have parts of their own.
    pub own: Vec<usize>,
    /// It is an item of a SELECT.
    is_item: bool,
    is_outermost: bool,
}

/// A query that is being split into parts.
#[derive(Default)]
struct Level {
    part: Part,
    /// How many parentheses and CASEs are open.
    open: usize,
    in_between: bool,
    in_items: bool,
    is_nested: bool,
    /// Where the operand of TOP ends.
    top_end: Option<usize>,
}

impl<'a> ViewText<'a> {
    pub fn new(text: &'a str) -> Self {
        let tokens = Lexer::new(text).collect();
        Self { text, tokens }
    }

    pub fn tokens(&self) -> &[Token<'a>] {
        &self.tokens
    }

    /// The query alone, without the columns and the AS before it.
    pub fn query(&self) -> &'a str {
        let lead = self.tokens.iter().find(|token| token.is("AS"));
        self.text[lead.map_or(0, Token::end)..].trim_start()
    }

    /// Whether it can be read, and nothing is left out of it.
    pub fn is_whole(&self) -> bool {
        !self.tokens.iter().any(|token| token.is(LEFT_OUT)) && self.selects_star().is_some()
    }

    /// Whether `*` gives some of its columns. `None` if it cannot be read.
    pub fn selects_star(&self) -> Option<bool> {
        let (_, query) = Parser::view(&format!("CREATE VIEW v {}", self.text)).ok()?;
        let mut items = query.branches[0].items.iter();
        Some(items.any(|item| matches!(item, SelectItem::Star(_))))
    }

    /// Without the outermost items that only name columns.
    pub fn without_plain_items(&self) -> String {
        self.without(|part| part.is_item && part.is_outermost && self.is_plain(part))
    }

    /// Without the items that have no bearing on which rows there are. An aggregate with no GROUP
    /// BY stays, and so does a subquery's item that is its only one or that a condition names.
    pub fn without_items(&self) -> String {
        let conditions = self.parts().into_iter().filter(|part| !part.is_item);
        let name = |at: usize| self.tokens[at].value().to_lowercase();
        let tested: FxHashSet<_> = conditions.flat_map(|part| part.own).map(name).collect();
        let is_grouped = self.tokens.iter().any(|token| token.is("GROUP"));
        self.without(|part| {
            let Range { start, end } = part.span;
            let makes_one_row =
                !is_grouped && part.own.iter().any(|&at| self.is_at(at, AGGREGATES));
            let is_alone = start > 0 && !self.is_at(start - 1, &[","]) && !self.is_at(end, &[","]);
            let alias = if self.is_at(start + 1, &["="]) {
                start
            } else {
                end - 1
            };
            let is_tested = !self.is_plain(part)
                && self.tokens[alias].is_name()
                && tested.contains(&name(alias));
            part.is_item && !makes_one_row && (part.is_outermost || !(is_alone || is_tested))
        })
    }

    fn is_plain(&self, part: &Part) -> bool {
        let mut tokens = part.own.iter().map(|&at| &self.tokens[at]).enumerate();
        tokens.all(|(at, token)| match at % 2 {
            0 => token.is_name() || token.is("*"),
            _ => token.is("."),
        })
    }

    /// The text on one line, in one spelling, with no comments or parts that `is_left_out`.
    pub fn without(&self, is_left_out: impl Fn(&Part) -> bool) -> String {
        let mut ends = vec![0; self.tokens.len()];
        for part in self.parts().iter().filter(|part| is_left_out(part)) {
            ends[part.span.start] = part.span.end.max(ends[part.span.start]);
        }
        let (mut line, mut at) = (String::new(), 0);
        while let Some(token) = self.tokens.get(at) {
            let word = match token.kind {
                _ if ends[at] > at => LEFT_OUT.to_owned(),
                TokenKind::Quoted => quote_name(&token.value()).into_owned(),
                _ if self.is_syntax(at) => token.text.to_ascii_uppercase(),
                _ => token.text.to_owned(),
            };
            if word == LEFT_OUT && line.ends_with(&format!("{LEFT_OUT},")) {
                line.pop();
            } else {
                if at > 0 && self.is_spaced(at) {
                    line.push(' ');
                }
                line.push_str(&word);
            }
            at = ends[at].max(at + 1);
        }
        line
    }

    /// Whether the token is a keyword or a common function, whose case means nothing.
    fn is_syntax(&self, at: usize) -> bool {
        let token = &self.tokens[at];
        let is_function =
            self.is_at(at + 1, &["("]) && (token.is_any(AGGREGATES) || token.is_any(FUNCTIONS));
        let is_member = at > 0 && self.is_at(at - 1, &[".", "::"]);
        (token.kind == TokenKind::Keyword || is_function) && !is_member
    }

    /// Whether a space goes before the token. The source's own spacing plays no part.
    fn is_spaced(&self, at: usize) -> bool {
        let (before, token) = (&self.tokens[at - 1], &self.tokens[at]);
        let is_call =
            token.is("(") && (before.is_name() || before.is_any(FUNCTIONS)) && !before.is("APPLY");
        let awaits_value = |token: &Token| {
            matches!(token.kind, TokenKind::Keyword | TokenKind::Symbol)
                && !token.is_any(&[")", "END"])
        };
        let is_signed = before.is("-")
            && token.kind == TokenKind::Number
            && at > 1
            && awaits_value(&self.tokens[at - 2]);
        !(is_call
            || is_signed
            || before.is_any(&["(", ".", "::"])
            || token.is_any(&[")", ",", ".", "::"]))
    }

    fn parts(&self) -> Vec<Part> {
        let lead = self.tokens.iter().position(|token| token.is("AS"));
        let mut parts = Vec::new();
        let (mut level, mut outer) = (Level::default(), Vec::new());
        for (at, token) in self.tokens.iter().enumerate() {
            if level.top_end == Some(at) {
                parts.extend(level.end_part(at, at, false));
            }
            if token.is("(") && self.is_at(at + 1, &["SELECT", "WITH"]) {
                level.part.own.push(at);
                outer.push(std::mem::take(&mut level));
                level.part.span.start = at + 1;
                level.is_nested = true;
            } else if let Some(enclosing) = outer.pop_if(|_| token.is(")") && level.open == 0) {
                parts.extend(level.end_part(at, at, level.in_items));
                level = enclosing;
            } else if level.open == 0 && token.is("AND") && std::mem::take(&mut level.in_between) {
                level.part.own.push(at);
            } else if level.open == 0 && (Some(at) == lead || self.separates(at)) {
                parts.extend(level.end_part(at, at + 1, level.in_items));
                level.in_items &= token.is_any(&[",", "DISTINCT", "ALL", "TOP"]);
                level.in_items |= token.is("SELECT");
                level.top_end = token.is("TOP").then(|| self.end_of_top(at));
            } else {
                level.open += usize::from(token.is_any(&["(", "CASE"]));
                level.open = (level.open).saturating_sub(usize::from(token.is_any(&[")", "END"])));
                level.in_between |= level.open == 0 && token.is("BETWEEN");
                level.part.own.push(at);
            }
        }
        let end = self.tokens.len();
        for level in outer.iter_mut().chain([&mut level]) {
            parts.extend(level.end_part(end, end, level.in_items));
        }
        parts
    }

    fn is_at(&self, at: usize, words: &[&str]) -> bool {
        self.tokens.get(at).is_some_and(|token| token.is_any(words))
    }

    /// Several of these words are also functions, or belong to operators.
    fn separates(&self, at: usize) -> bool {
        let follows = |words| at > 0 && self.is_at(at - 1, words);
        match self.tokens[at].text.to_ascii_uppercase().as_str() {
            "AND" => true,
            "DISTINCT" | "ALL" => follows(&["SELECT", "UNION"]),
            "FROM" => !follows(&["DISTINCT"]),
            "LEFT" | "RIGHT" => !self.is_at(at + 1, &["("]),
            "GROUP" => self.is_at(at + 1, &["BY"]),
            _ => self.is_at(at, CLAUSES),
        }
    }

    fn end_of_top(&self, top: usize) -> usize {
        let mut open = 0;
        let operand = self.tokens[top + 1..].iter().position(|token| {
            open += i32::from(token.is("(")) - i32::from(token.is(")"));
            open == 0
        });
        let mut end = top + 2 + operand.unwrap_or(0);
        for word in ["PERCENT", "WITH", "TIES"] {
            end += usize::from(self.is_at(end, &[word]));
        }
        end
    }
}

impl Level {
    fn end_part(&mut self, end: usize, next: usize, is_item: bool) -> Option<Part> {
        let mut part = std::mem::take(&mut self.part);
        self.part.span.start = next;
        (part.span.end, part.is_item, part.is_outermost) = (end, is_item, !self.is_nested);
        (!part.span.is_empty()).then_some(part)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn without_x(query: &str) -> String {
        let text = ViewText::new(query);
        text.without(|part| part.own.iter().any(|&at| text.tokens[at].is("x")))
    }

    #[test]
    fn comments_brackets_and_line_breaks_go() {
        assert_eq!(
            without_x("AS\n select [a]as[Order],/* b */- -1 n -- c\nFROM [dbo].[T] WHERE ( a>1 )"),
            "AS SELECT a AS [Order], - -1 n FROM dbo.T WHERE (a > 1)"
        );
    }

    #[test]
    fn a_part_goes_whole_and_alone() {
        for (query, left) in [
            (
                "SELECT TOP (5) x, x + 1, a FROM T",
                "SELECT TOP (5) …, a FROM T",
            ),
            ("WHERE x BETWEEN 1 AND 2 AND a = 3", "WHERE … AND a = 3"),
            ("WHERE x IS DISTINCT FROM 7 OR a = 3", "WHERE … OR a = 3"),
            ("WHERE CASE WHEN x = 1 AND a = 2 THEN 3 END = 3", "WHERE …"),
            ("WHERE LEFT(x, 1) = 'a' GROUP BY a", "WHERE … GROUP BY a"),
            ("WHERE x IN (SELECT 7) HAVING a = 1", "WHERE … HAVING a = 1"),
            (
                "FROM T LEFT JOIN x y ON a = b",
                "FROM T LEFT JOIN … ON a = b",
            ),
            (
                "WHERE EXISTS (SELECT 1 FROM x)",
                "WHERE EXISTS (SELECT 1 FROM …)",
            ),
            ("(x, a) AS SELECT 1, 2", "… AS SELECT 1, 2"),
            ("WHERE x = (SELECT 1 FROM", "WHERE …"),
        ] {
            assert_eq!(without_x(query), left);
        }
    }

    #[test]
    fn items_go_for_brevity_unless_they_bear_on_the_rows() {
        let ranked =
            "AS SELECT a FROM (SELECT a, b + 1 c, RANK() OVER (ORDER BY b) n FROM T) t WHERE n = 1";
        assert_eq!(
            ViewText::new(ranked).without_items(),
            "AS SELECT … FROM (SELECT …, RANK() OVER (ORDER BY b) n FROM T) t WHERE n = 1"
        );
        let text = ViewText::new(
            "AS SELECT DISTINCT t.*, a, a + 1 AS b, MAX(c) m FROM (SELECT a FROM T) t \
             UNION ALL SELECT d FROM U",
        );
        let rest = "MAX(c) m FROM (SELECT a FROM T) t UNION ALL SELECT … FROM U";
        assert_eq!(
            text.without_plain_items(),
            format!("AS SELECT DISTINCT …, a + 1 AS b, {rest}")
        );
        assert_eq!(
            text.without_items(),
            format!("AS SELECT DISTINCT …, {rest}")
        );
    }
}
