//! Dynamic SQL: its text is pieced together from literals, and read in place.

use super::Reader;
use crate::tsql::ast::{Argument, Expr, Statement};
use crate::tsql::holes::{self, HOLE};
use crate::tsql::{Lexer, Parser, TokenKind};

const MAX_DYNAMIC_DEPTH: usize = 2;
const MAX_DYNAMIC_BYTES: usize = 64 * 1024;

impl Reader<'_> {
    /// `arguments` is what follows the text in `sp_executesql`: the declarations, then the values.
    pub(super) fn execute_text(&mut self, text: &Expr, arguments: &[Argument]) {
        let (declarations, arguments) = arguments.split_at(arguments.len().min(1));
        let declared: String = declarations
            .iter()
            .map(|list| self.text(&list.value))
            .collect();
        let variables = Lexer::new(&declared).filter(|token| token.kind == TokenKind::Variable);
        let parameters: Vec<String> = variables.map(|token| token.value().into_owned()).collect();
        let text = match self.depth < MAX_DYNAMIC_DEPTH {
            true => self.text(text),
            false => HOLE.to_owned(),
        };
        let passed = self.resolver.passed(&parameters, arguments);
        if holes::hides_sql(&text) {
            self.resolver.lose_sight(&passed);
        }

        let (texts, unreadable) = (std::mem::take(&mut self.texts), self.unreadable.take());
        self.resolver.variables.enter_batch();
        self.depth += 1;
        self.resolver.receive(&passed);
        self.read(Parser::new(&text));
        self.depth -= 1;
        self.resolver.variables.leave_batch();
        (self.texts, self.unreadable) = (texts, unreadable);
    }

    /// Notes the text that a variable is given. Whatever any branch appends is kept:
    ///
    /// ```text
    /// SET @sql = 'SELECT * FROM Orders WHERE 1 = 1'
    /// IF @kind > 0 SET @sql += ' AND Kind = @kind'
    /// ```
    ///
    /// A new text that is not a whole statement may be one of several choices, and becomes a hole.
    pub(super) fn note_text(&mut self, variable: &str, value: &Expr) {
        let key = variable.to_lowercase();
        let mut text = self.text(value);
        if let Some(old) = self
            .texts
            .get(&key)
            .filter(|old| !text.starts_with(*old) && *old != HOLE)
        {
            let first = Parser::new(&text).next_statement();
            let whole = matches!(
                first,
                Some((_, Statement::Select(_) | Statement::Change(_)))
            );
            if !whole && *old != text {
                text = HOLE.to_owned();
            }
        }
        self.texts.insert(key, text);
    }

    fn text(&self, value: &Expr) -> String {
        let pieces = match value {
            Expr::Text(text) => return text.clone(),
            Expr::Variable(name) => return self.known_text(name).unwrap_or(HOLE).to_owned(),
            // A variable is cast to text to put its value in the SQL.
            Expr::Cast(cast) => match &cast.value {
                Expr::Variable(name) if self.known_text(name).is_none() => {
                    return holes::value_of(name);
                }
                inner => vec![inner],
            },
            Expr::Arithmetic(..) => value.children(),
            _ => return HOLE.to_owned(),
        };
        let mut text = String::new();
        for piece in pieces {
            text.push_str(&self.text(piece));
            if text.len() > MAX_DYNAMIC_BYTES {
                return HOLE.to_owned();
            }
        }
        text
    }

    fn known_text(&self, variable: &str) -> Option<&str> {
        let text = self.texts.get(&variable.to_lowercase())?;
        Some(text.as_str()).filter(|text| !holes::is_only_holes(text))
    }
}
