//! Expressions and conditions.

use super::{Parsed, Parser};
use crate::tsql::TokenKind;
use crate::tsql::ast::{Case, Cast, Comparison, Expr};

const ADDITIVE: &[&str] = &["+", "-", "&", "|", "^", "||"];
const MULTIPLICATIVE: &[&str] = &["*", "/", "%"];

/// Reserved words that are whole values.
const NILADIC: &[&str] = &[
    "CURRENT_TIMESTAMP",
    "CURRENT_DATE",
    "CURRENT_USER",
    "SESSION_USER",
    "SYSTEM_USER",
    "USER",
    "DEFAULT",
    "IDENTITYCOL",
    "ROWGUIDCOL",
];

/// Reserved words that are called like functions.
const CALLABLE: &[&str] = &[
    "COALESCE", "NULLIF", "LEFT", "RIGHT", "CONTAINS", "FREETEXT", "UPDATE", "IDENTITY",
];

impl Parser<'_> {
    pub(super) fn expression(&mut self) -> Parsed<Expr> {
        self.nested(|parser| parser.logical("OR", Expr::Or, Self::conjunction))
    }

    /// An expression without comparisons, for places where `NOT NULL` or `IN` may follow it.
    pub(super) fn scalar(&mut self) -> Parsed<Expr> {
        self.chain(ADDITIVE, |parser| parser.chain(MULTIPLICATIVE, Self::unary))
    }

    fn conjunction(&mut self) -> Parsed<Expr> {
        self.logical("AND", Expr::And, Self::predicate)
    }

    fn logical(
        &mut self,
        word: &str,
        join: fn(Vec<Expr>) -> Expr,
        operand: fn(&mut Self) -> Parsed<Expr>,
    ) -> Parsed<Expr> {
        let first = operand(self)?;
        if !self.at(word) {
            return Ok(first);
        }
        let mut operands = vec![first];
        while self.eat(word) && !self.breaks_off() {
            operands.push(operand(self)?);
        }
        Ok(join(operands))
    }

    fn predicate(&mut self) -> Parsed<Expr> {
        if self.eat("NOT") {
            return self.nested(Self::predicate).map(not);
        }
        let left = self.scalar()?;
        match self.token.kind {
            TokenKind::Symbol => self.comparison(left),
            TokenKind::Keyword => self.test(left),
            _ => Ok(left),
        }
    }

    fn comparison(&mut self, left: Expr) -> Parsed<Expr> {
        let comparison = match self.token.text {
            "=" | "*=" => Comparison::Equal,
            "<>" | "!=" => Comparison::NotEqual,
            "<" if self.peek().is(">") => Comparison::NotEqual,
            "<" if self.peek().is("=") => Comparison::LessOrEqual,
            ">" if self.peek().is("=") => Comparison::GreaterOrEqual,
            "<" => Comparison::Less,
            "<=" | "!>" => Comparison::LessOrEqual,
            ">" => Comparison::Greater,
            ">=" | "!<" => Comparison::GreaterOrEqual,
            _ => return Ok(left),
        };
        self.bump();
        // T-SQL allows a space inside an operator.
        self.eat_any(&["=", ">"]);
        self.eat_any(&["ANY", "ALL", "SOME"]);
        Ok(compare(left, comparison, self.scalar()?))
    }

    /// IS, IN, LIKE and BETWEEN.
    fn test(&mut self, left: Expr) -> Parsed<Expr> {
        let is = self.eat("IS");
        let negatable = is || (self.at("NOT") && self.peek().is_any(&["IN", "LIKE", "BETWEEN"]));
        let negated = negatable && self.eat("NOT");
        let test = if is && self.eat_all(&["DISTINCT", "FROM"]) {
            compare(left, Comparison::Distinct, self.scalar()?)
        } else if is {
            self.expect("NULL")?;
            Expr::IsNull(left.into())
        } else if self.eat("IN") {
            Expr::In(left.into(), self.in_list()?)
        } else if self.eat("LIKE") {
            let pattern = self.scalar()?;
            let escape = self.eat("ESCAPE").then(|| self.scalar()).transpose()?;
            Expr::Like(left.into(), pattern.into(), escape.map(Box::new))
        } else if self.eat("BETWEEN") {
            self.between(left)?
        } else {
            left
        };
        Ok(if negated { not(test) } else { test })
    }

    /// Becomes two comparisons, as it does in SQL Server's catalog.
    fn between(&mut self, value: Expr) -> Parsed<Expr> {
        let low = self.scalar()?;
        self.expect("AND")?;
        let high = self.scalar()?;
        if !is_small(&value) {
            return Ok(Expr::Call(vec!["BETWEEN".into()], vec![value, low, high]));
        }
        Ok(Expr::And(vec![
            compare(value.clone(), Comparison::GreaterOrEqual, low),
            compare(value, Comparison::LessOrEqual, high),
        ]))
    }

    fn in_list(&mut self) -> Parsed<Vec<Expr>> {
        // Dapper expands `IN @list`.
        if self.token.kind == TokenKind::Variable || self.peek().is("SELECT") {
            return Ok(vec![self.primary()?]);
        }
        self.parenthesized(|parser| parser.list(Self::expression))
    }

    fn chain(
        &mut self,
        operators: &[&str],
        operand: fn(&mut Self) -> Parsed<Expr>,
    ) -> Parsed<Expr> {
        let first = operand(self)?;
        let mut rest = Vec::new();
        while self.token.kind == TokenKind::Symbol && operators.contains(&self.token.text) {
            let operator = match self.bump().text {
                "||" => '+',
                text => char::from(text.as_bytes()[0]),
            };
            rest.push((operator, operand(self)?));
        }
        Ok(match rest.is_empty() {
            true => first,
            false => Expr::Arithmetic(first.into(), rest),
        })
    }

    fn unary(&mut self) -> Parsed<Expr> {
        if !matches!(self.token.text, "-" | "+" | "~") {
            let value = self.primary()?;
            return self.suffixes(value);
        }
        let operator = char::from(self.bump().text.as_bytes()[0]);
        Ok(match (operator, self.nested(Self::unary)?) {
            ('+', value) => value,
            ('-', Expr::Number(digits)) if !digits.starts_with('-') => {
                Expr::Number(format!("-{digits}"))
            }
            (_, value) => Expr::Unary(operator, value.into()),
        })
    }

    fn suffixes(&mut self, value: Expr) -> Parsed<Expr> {
        let value = if self.eat("COLLATE") {
            Expr::Collated(value.into(), self.identifier()?)
        } else if self.at("AT") && self.eat_all(&["AT", "TIME", "ZONE"]) {
            let zone = self.nested(Self::primary)?;
            Expr::Call(vec!["AT TIME ZONE".into()], vec![value, zone])
        } else if self.eat_any(&[".", "::"]) {
            let name = self.any_identifier()?;
            let arguments = self.at("(").then(|| self.arguments()).transpose()?;
            Expr::Method(value.into(), name, arguments)
        } else {
            return Ok(value);
        };
        self.nested(|parser| parser.suffixes(value))
    }

    pub(super) fn primary(&mut self) -> Parsed<Expr> {
        self.count_term()?;
        match self.token.kind {
            TokenKind::Number => Ok(Expr::Number(self.take_value())),
            TokenKind::Text => Ok(Expr::Text(self.take_value())),
            TokenKind::Variable => Ok(Expr::Variable(self.take_value())),
            TokenKind::Word | TokenKind::Quoted => self.named(),
            TokenKind::Keyword => self.keyword_value(),
            _ if self.at("(") => self.group(),
            _ if self.at("{") => self.braced(),
            _ if self.at("?") => Ok(Expr::Opaque(self.take_value())),
            _ => Err(self.expected("a value")),
        }
    }

    fn group(&mut self) -> Parsed<Expr> {
        self.bump();
        let value = match self.at_any(&["SELECT", "WITH"]) {
            true => Expr::Subquery(self.query()?.into()),
            false => self.expression()?,
        };
        let value = match value {
            Expr::Subquery(mut query) => {
                self.nested(|parser| parser.finish_query(&mut query))?;
                Expr::Subquery(query)
            }
            other => other,
        };
        self.expect(")")?;
        Ok(value)
    }

    /// An ODBC escape, or a placeholder such as `{0}`.
    fn braced(&mut self) -> Parsed<Expr> {
        let mut literal = *self;
        let start = self.bump().offset;
        literal.bump();
        let is_literal = literal.eat_any(&["d", "t", "ts", "guid"])
            && literal.bump().kind == TokenKind::Text
            && literal.at("}");
        if !is_literal {
            self.leave_unread();
        }
        while !self.at_batch_end() && !self.at_any(&["{", "}"]) {
            self.bump();
        }
        self.expect("}")?;
        Ok(Expr::Opaque(self.text_from(start).to_owned()))
    }

    fn keyword_value(&mut self) -> Parsed<Expr> {
        if self.eat("NULL") {
            Ok(Expr::Null)
        } else if self.eat("CASE") {
            self.case()
        } else if self.eat("EXISTS") {
            Ok(Expr::Exists(self.parenthesized(Self::query)?.into()))
        } else if self.at_any(&["CONVERT", "TRY_CONVERT"]) {
            self.convert()
        } else if self.at_any(NILADIC) {
            Ok(Expr::Opaque(self.bump().text.to_ascii_uppercase()))
        } else if self.at_any(CALLABLE) && self.peek().is("(") {
            let start = self.token.offset;
            let name = vec![self.take_value()];
            self.call(name, start)
        } else {
            Err(self.expected("a value"))
        }
    }

    fn named(&mut self) -> Parsed<Expr> {
        let start = self.token.offset;
        if self.at_any(&["CAST", "TRY_CAST"]) && self.peek().is("(") {
            return self.cast();
        }
        if self.at("NEXT") && self.eat_all(&["NEXT", "VALUE", "FOR"]) {
            let sequence = self.name()?.object();
            let [schema, name] =
                [&sequence.schema, &sequence.name].map(|part| crate::tsql::quote_name(part));
            return Ok(Expr::Opaque(format!("NEXT VALUE FOR {schema}.{name}")));
        }
        let name = self.dotted()?;
        if self.eat("::") {
            let member = self.any_identifier()?;
            let callee = format!("{}::{member}", name.join("."));
            return match self.at("(") {
                true => self.call(vec![callee], start),
                false => Ok(Expr::Opaque(callee)),
            };
        }
        // `column (SELECT …)` is a column and then another statement.
        match self.at("(") && !self.peek().is("SELECT") {
            true => self.call(name, start),
            false => Ok(Expr::Column(name)),
        }
    }

    fn cast(&mut self) -> Parsed<Expr> {
        let fallible = self.bump().is("TRY_CAST");
        self.parenthesized(|parser| {
            let value = parser.expression()?;
            parser.expect("AS")?;
            Ok(Expr::Cast(Box::new(Cast {
                value,
                data_type: parser.data_type()?,
                style: None,
                fallible,
            })))
        })
    }

    fn convert(&mut self) -> Parsed<Expr> {
        let fallible = self.bump().is("TRY_CONVERT");
        self.parenthesized(|parser| {
            let data_type = parser.data_type()?;
            parser.expect(",")?;
            Ok(Expr::Cast(Box::new(Cast {
                value: parser.expression()?,
                data_type,
                style: parser.optional_expression(",")?,
                fallible,
            })))
        })
    }

    fn case(&mut self) -> Parsed<Expr> {
        let operand = (!self.at("WHEN")).then(|| self.expression()).transpose()?;
        let mut branches = Vec::new();
        while self.eat("WHEN") {
            let when = self.expression()?;
            self.expect("THEN")?;
            branches.push((when, self.expression()?));
        }
        let otherwise = self.optional_expression("ELSE")?;
        self.expect("END")?;
        Ok(Expr::Case(Box::new(Case {
            operand,
            branches,
            otherwise,
        })))
    }

    pub(super) fn optional_expression(&mut self, opener: &str) -> Parsed<Option<Expr>> {
        self.eat(opener).then(|| self.expression()).transpose()
    }
}

fn not(condition: Expr) -> Expr {
    Expr::Not(condition.into())
}

fn compare(left: Expr, comparison: Comparison, right: Expr) -> Expr {
    Expr::Compare(left.into(), comparison, right.into())
}

/// Whether the value is safe to copy. BETWEEN copies its value, so nested ones would double the
/// tree at each level.
fn is_small(value: &Expr) -> bool {
    !matches!(value, Expr::And(_) | Expr::Subquery(_) | Expr::Exists(_))
        && value.children().into_iter().all(is_small)
}
