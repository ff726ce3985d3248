//! Strings as they are put together, so that SQL built from pieces can be read.

use super::*;
use crate::csharp::{Call, Constant, Operator};
use crate::tsql;

const MAX_TEXT_BYTES: usize = 1 << 20;
const VERBS: [&str; 8] = [
    "select", "insert", "update", "delete", "merge", "with", "exec", "execute",
];
const HOLE: &str = "@schemagloss_hole_";

/// A string in which each part that is not constant is a parameter of our own.
#[derive(Clone, Default)]
pub struct Text {
    pieces: Vec<Piece>,
    bytes: usize,
}

#[derive(Clone)]
enum Piece {
    Constant(String),
    Hole(Atoms),
    /// A named constant: a code when it is between quotes, and else a name or a piece of SQL.
    Code(String, Atoms),
}

impl Text {
    fn of(piece: Piece) -> Self {
        let bytes = match &piece {
            Piece::Constant(text) | Piece::Code(text, _) => text.len() + 1,
            Piece::Hole(_) => HOLE.len(),
        };
        let pieces = vec![piece];
        Self { pieces, bytes }
    }

    fn constant(text: String) -> Self {
        Self::of(Piece::Constant(text))
    }

    fn hole(atoms: Atoms) -> Self {
        Self::of(Piece::Hole(atoms))
    }

    fn then(mut self, more: Self) -> Self {
        if self.bytes + more.bytes <= MAX_TEXT_BYTES {
            self.bytes += more.bytes;
            self.pieces.extend(more.pieces);
        }
        self
    }

    /// Replaces `{0}` and the like with these values.
    pub(super) fn formatted(self, values: &[Self]) -> Self {
        let mut whole = Self::default();
        for piece in self.pieces {
            let mut rest = match &piece {
                Piece::Constant(text) => text.as_str(),
                other => {
                    whole = whole.then(Self::of(other.clone()));
                    continue;
                }
            };
            while let Some((before, after)) = rest.split_once('{')
                && let Some((position, after)) = after.split_once('}')
            {
                let value = position.parse().ok().and_then(|at: usize| values.get(at));
                let value = value.cloned().unwrap_or_else(|| Self::hole(Vec::new()));
                whole = whole.then(Self::constant(before.to_owned())).then(value);
                rest = after;
            }
            whole = whole.then(Self::constant(rest.to_owned()));
        }
        whole
    }

    pub(super) fn with_parameters(self, values: Vec<Atoms>) -> Self {
        self.formatted(&values.into_iter().map(Self::hole).collect::<Vec<_>>())
    }

    /// The SQL, and the atoms of each of our own parameters in it.
    pub(super) fn sql(&self) -> (String, Vec<(String, Atoms)>) {
        let (mut sql, mut holes) = (String::new(), Vec::new());
        let mut is_quoted = false;
        for (at, piece) in self.pieces.iter().enumerate() {
            let next = self.pieces.get(at + 1);
            let closes = matches!(next, Some(Piece::Constant(next)) if next.starts_with('\''));
            let follows_quoted = std::mem::replace(&mut is_quoted, closes && sql.ends_with('\''));
            match piece {
                Piece::Constant(text) => {
                    sql += &text[usize::from(follows_quoted)..];
                    is_quoted = false;
                }
                Piece::Code(text, _) if !is_quoted => sql += text,
                Piece::Hole(atoms) | Piece::Code(_, atoms) => {
                    if is_quoted {
                        sql.truncate(sql.len() - if sql.ends_with("N'") { 2 } else { 1 });
                    }
                    let name = format!("{HOLE}{at}_");
                    sql += &name;
                    holes.push((name[1..].to_owned(), atoms.clone()));
                }
            }
        }
        (sql, holes)
    }
}

impl<'a> Reader<'a> {
    /// `None` unless at least part of the string is known.
    pub(super) fn text(&mut self, expr: &'a Expr) -> Option<Text> {
        let is_builder = matches!(
            expr.ty.external_name(),
            Some("StringBuilder" | "FormattableString")
        );
        if self.in_text || expr.ty != Type::STRING && !is_builder {
            return None;
        }
        if let Some(known) = self
            .variable_of(expr)
            .and_then(|v| self.variables.get(&v)?.text.clone())
        {
            return Some(known);
        }
        match &expr.kind {
            ExprKind::Literal(Constant::Text(text)) => Some(Text::constant(text.clone())),
            ExprKind::Member {
                member: Some(member),
                ..
            } => self.index.fixed_text(*member).map(Text::constant),
            ExprKind::NameOf(name, _) => Some(Text::constant(name.clone())),
            ExprKind::Binary(Operator::Add, left, right) => {
                Some(self.piece(left).then(self.piece(right)))
            }
            ExprKind::Interpolated(parts) => Some(self.pieces(parts)),
            ExprKind::New(new) => Some(
                self.pieces(
                    new.arguments
                        .iter()
                        .map(|a| &a.value)
                        .filter(|v| v.ty == Type::STRING),
                ),
            ),
            ExprKind::Call(call) => match call.name.as_str() {
                "ToString" | "Trim" => self.text(call.target.as_ref()?),
                "Concat" => Some(self.pieces(call.operands().skip(1))),
                "Format" => self.format_call(call),
                _ => None,
            },
            _ => None,
        }
    }

    fn format_call(&mut self, call: &'a Call) -> Option<Text> {
        let mut arguments =
            (call.arguments.iter().map(|a| &a.value)).skip_while(|a| a.ty != Type::STRING);
        let format = self.text(arguments.next()?)?;
        Some(format.formatted(&arguments.map(|value| self.piece(value)).collect::<Vec<_>>()))
    }

    fn pieces(&mut self, parts: impl IntoIterator<Item = &'a Expr>) -> Text {
        (parts.into_iter()).fold(Text::default(), |text, part| text.then(self.piece(part)))
    }

    fn piece(&mut self, part: &'a Expr) -> Text {
        let known = self.text(part);
        let is_named = matches!(part.kind, ExprKind::NameOf(..) | ExprKind::Member { .. });
        let mut atoms = match &known {
            Some(_) if !is_named => Vec::new(),
            _ => self.without_facts(|this| this.value(part)),
        };
        if let Some(list) = part.ty.declared().filter(|_| self.index.is_enum(&part.ty)) {
            // In a string it is its name, but some libraries make a parameter of it.
            atoms = vec![Atom::Code(Code::new(list, Form::Parsed))];
        }
        match known {
            Some(text) if codes(&atoms).next().is_some() => {
                Text::of(Piece::Code(text.sql().0, atoms))
            }
            Some(text) => text,
            None => Text::hole(atoms),
        }
    }

    /// The string's parts are read again in their turn, so nothing is recorded now.
    fn without_facts<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        let (facts, was_in_text) = (
            std::mem::take(self.facts),
            std::mem::replace(&mut self.in_text, true),
        );
        let result = read(self);
        (*self.facts, self.in_text) = (facts, was_in_text);
        result
    }

    pub(super) fn assigned_text(
        &mut self,
        operator: Option<Operator>,
        target: &'a Expr,
        value: &'a Expr,
    ) -> Option<Text> {
        match operator {
            None => self.text(value),
            Some(Operator::Add) => Some(self.text(target)?.then(self.piece(value))),
            Some(_) => None,
        }
    }

    /// Follows `builder.Append(…)`, and returns whether that is what the call was.
    pub(super) fn append_text(&mut self, call: &'a Call) -> bool {
        let Some(target) = call
            .target
            .as_ref()
            .filter(|_| call.name.starts_with("Append"))
        else {
            return false;
        };
        let mut builder = target;
        while let ExprKind::Call(inner) = &builder.kind
            && let Some(next) = &inner.target
        {
            builder = next;
        }
        if builder.ty.external_name() != Some("StringBuilder") {
            return false;
        }
        self.all(call.operands());
        let more = match call.name.as_str() {
            "AppendFormat" => self.format_call(call).unwrap_or_default(),
            _ => self.pieces(call.argument(0)),
        };
        let line_end = Text::constant(if call.name == "AppendLine" { "\n" } else { "" }.to_owned());
        let binding = self
            .variable_of(builder)
            .and_then(|v| self.variables.get_mut(&v));
        if let Some(binding) = binding {
            binding.text = binding
                .text
                .take()
                .map(|text| text.then(more).then(line_end));
        }
        true
    }

    /// What running this text would do, if it is SQL or names a procedure.
    pub(super) fn statement_of(&self, sql: &str) -> Option<Statement> {
        let mut words = sql.split(|c: char| !c.is_ascii_alphabetic() && c != '_');
        let is_verb = |word: &str| VERBS.iter().any(|verb| verb.eq_ignore_ascii_case(word));
        if sql.trim().contains(char::is_whitespace) && words.any(is_verb) {
            return Some(Statement::Text(sql.to_owned()));
        }
        // A schema that is only known at run time is left out.
        let name = sql
            .rsplit_once('.')
            .filter(|(s, _)| s.contains(HOLE))
            .map_or(sql, |(_, name)| name);
        let (schema, name) = tsql::parse_object_name(name.trim())?;
        self.context
            .procedure(schema.as_deref(), &name)
            .map(Statement::Procedure)
    }
}
