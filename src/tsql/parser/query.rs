//! SELECT, with its common table expressions and set operators.

use super::from::item;
use super::{Parsed, Parser};
use crate::tsql::TokenKind;
use crate::tsql::ast::{Cte, Expr, FromClause, Query, Relation, Select, SelectItem, Top, Values};

/// How many rows of one VALUES list are kept. The rest are passed over.
pub(super) const MAX_VALUES_ROWS: usize = 1000;

const SET_OPERATORS: &[&str] = &["UNION", "EXCEPT", "INTERSECT"];
pub(super) const COMPOUND_ASSIGNMENTS: &[&str] = &["+=", "-=", "*=", "/=", "%=", "&=", "|=", "^="];

/// What may follow FOR XML and FOR JSON.
const SERIALIZING: &[&str] = &[
    ",",
    "RAW",
    "AUTO",
    "EXPLICIT",
    "PATH",
    "ROOT",
    "TYPE",
    "ELEMENTS",
    "XSINIL",
    "ABSENT",
    "BINARY",
    "BASE64",
    "XMLDATA",
    "XMLSCHEMA",
    "INCLUDE_NULL_VALUES",
    "WITHOUT_ARRAY_WRAPPER",
];

/// Words that are not reserved, yet start a clause or a statement where an alias could stand.
const NOT_ALIASES: &[&str] = &["USING", "OUTPUT", "THROW", "WINDOW", "OFFSET"];

impl Parser<'_> {
    pub(super) fn query(&mut self) -> Parsed<Query> {
        self.nested(|parser| {
            let mut query = Query {
                ctes: parser.ctes()?,
                ..Query::default()
            };
            query.branches.push(parser.branch()?);
            parser.finish_query(&mut query)?;
            Ok(query)
        })
    }

    pub(super) fn at_cte(&self) -> bool {
        let mut ahead = *self;
        if !ahead.eat("WITH") || !ahead.token.is_name() {
            return false;
        }
        let namespaces = ahead.bump().is("XMLNAMESPACES");
        namespaces || (ahead.column_list().is_ok() && ahead.eat_all(&["AS", "("]))
    }

    pub(super) fn ctes(&mut self) -> Parsed<Vec<Cte>> {
        if !self.eat("WITH") {
            return Ok(Vec::new());
        }
        if self.eat("XMLNAMESPACES") {
            self.options();
            if !self.eat(",") {
                return Ok(Vec::new());
            }
        }
        self.list(|parser| {
            let name = parser.identifier()?;
            let columns = parser.column_list()?;
            parser.expect("AS")?;
            let query = parser.parenthesized(Self::query)?;
            Ok(Cte {
                name,
                columns,
                query,
            })
        })
    }

    /// Reads whatever follows a query's first branch.
    pub(super) fn finish_query(&mut self, query: &mut Query) -> Parsed<()> {
        while self.at_any(SET_OPERATORS) {
            query.subtracts |= !self.bump().is("UNION");
            query.distinct |= !self.eat("ALL");
            query.branches.push(self.branch()?);
        }
        if self.eat_all(&["ORDER", "BY"]) && !self.breaks_off() {
            query.order.extend(self.ordering()?);
            self.paging(&mut query.paging)?;
        }
        if self.eat_all(&["FOR", "XML"]) || self.eat_all(&["FOR", "JSON"]) {
            query.serialized = true;
            while self.token.kind == TokenKind::Word || self.at_any(&[",", "("]) {
                match self.eat_any(SERIALIZING) {
                    true => self.options(),
                    false => self.skip(),
                }
            }
        }
        self.query_options();
        Ok(())
    }

    pub(super) fn query_options(&mut self) {
        if self.eat("OPTION") {
            self.options();
        }
    }

    pub(super) fn ordering(&mut self) -> Parsed<Vec<(Expr, bool)>> {
        self.list(|parser| {
            let key = parser.expression()?;
            Ok((key, !parser.eat("ASC") && parser.eat("DESC")))
        })
    }

    fn paging(&mut self, operands: &mut Vec<Expr>) -> Parsed<()> {
        if self.eat("OFFSET") {
            operands.push(self.scalar()?);
            self.eat_any(&["ROW", "ROWS"]);
            if self.eat_all(&["FETCH", "NEXT"]) || self.eat_all(&["FETCH", "FIRST"]) {
                operands.push(self.scalar()?);
                self.eat_any(&["ROW", "ROWS"]);
                self.eat("ONLY");
            }
        }
        Ok(())
    }

    fn branch(&mut self) -> Parsed<Select> {
        if !self.at("(") {
            return self.select();
        }
        let inner = self.parenthesized(Self::query)?;
        let mut select = Select::default();
        select.items.push(SelectItem::Star(Vec::new()));
        select.from.items.push(item(Relation::Query(inner.into())));
        Ok(select)
    }

    fn select(&mut self) -> Parsed<Select> {
        self.expect("SELECT")?;
        self.eat("ALL");
        let distinct = self.eat("DISTINCT");
        let mut from = FromClause::default();
        let mut select = Select {
            grouped: distinct,
            distinct,
            top: self.top(&mut from)?,
            items: self.list(Self::select_item)?,
            into: self.eat("INTO").then(|| self.name()).transpose()?,
            from,
            ..Select::default()
        };
        if self.eat("FROM") {
            self.list(|parser| parser.joined_tables(&mut select.from))?;
        }
        self.filter("WHERE", &mut select.from)?;
        if self.eat_all(&["GROUP", "BY"]) {
            select.grouped = true;
            self.grouping(&mut select)?;
        }
        select.grouped |= self.at("HAVING");
        self.filter("HAVING", &mut select.from)?;
        if self.eat("WINDOW") {
            self.list(|parser| {
                parser.identifier()?;
                parser.expect("AS")?;
                let keys = parser.values_in(|parser| {
                    let (partition, order) = parser.window()?;
                    Ok(partition.into_iter().chain(order).collect())
                })?;
                select.from.operands.extend(keys);
                Ok(())
            })?;
        }
        Ok(select)
    }

    pub(super) fn filter(&mut self, keyword: &str, from: &mut FromClause) -> Parsed<()> {
        if self.eat(keyword) && !self.breaks_off() {
            from.conditions.push(self.expression()?);
            from.on_count += usize::from(keyword == "ON");
        }
        Ok(())
    }

    pub(super) fn top(&mut self, from: &mut FromClause) -> Parsed<Option<Top>> {
        if !self.eat("TOP") {
            return Ok(None);
        }
        let count = self.values_in(|parser| match parser.token.is_name() {
            true => Err(parser.expected("a number")),
            false => Ok(vec![parser.nested(Self::primary)?]),
        })?;
        let is_one = matches!(&count[..], [Expr::Number(digits)] if digits == "1");
        from.operands.extend(count);
        let widens = self.eat("PERCENT") | self.eat_all(&["WITH", "TIES"]);
        Ok(Some(match is_one && !widens {
            true => Top::OneRow,
            false => Top::Other,
        }))
    }

    fn grouping(&mut self, select: &mut Select) -> Parsed<()> {
        self.eat("ALL");
        let keys = self.list(|parser| {
            let is_set = parser.eat_set_name();
            select.subtotals |= is_set;
            match is_set || (parser.at("(") && parser.peek().is(")")) {
                true => parser.values_in(Self::grouping_set),
                false => Ok(vec![parser.expression()?]),
            }
        })?;
        select.keys = keys.into_iter().flatten().collect();
        select.subtotals |= self.eat_all(&["WITH", "ROLLUP"]) || self.eat_all(&["WITH", "CUBE"]);
        Ok(())
    }

    fn eat_set_name(&mut self) -> bool {
        self.eat_all(&["GROUPING", "SETS"])
            || (self.peek().is("(") && self.eat_any(&["ROLLUP", "CUBE"]))
    }

    /// `(a, (b, c), ROLLUP(d), ())`
    fn grouping_set(&mut self) -> Parsed<Vec<Expr>> {
        if self.eat_all(&["(", ")"]) {
            return Ok(Vec::new());
        }
        let member = |parser: &mut Self| {
            let mut after = *parser;
            after.skip_group();
            // `(a + b) * c` only starts as a set does.
            let is_set = parser.at("(") && after.at_any(&[",", ")"]);
            match is_set || parser.eat_set_name() {
                true => parser.nested(Self::grouping_set),
                false => Ok(vec![parser.expression()?]),
            }
        };
        let members = self.parenthesized(|parser| parser.list(member))?;
        Ok(members.into_iter().flatten().collect())
    }

    pub(super) fn select_item(&mut self) -> Parsed<SelectItem> {
        self.count_term()?;
        if self.eat("*") {
            return Ok(SelectItem::Star(Vec::new()));
        }
        let next = self.peek();
        if self.token.kind == TokenKind::Variable {
            if next.is("=") || next.is_any(COMPOUND_ASSIGNMENTS) {
                let variable = self.take_value();
                let value = self.assigned_value(Expr::Variable(variable.clone()))?;
                return Ok(SelectItem::Assign(variable, value));
            }
        } else if next.is("=") && (self.token.is_name() || self.token.kind == TokenKind::Text) {
            let alias = self.take_value();
            self.bump();
            return Ok(SelectItem::Value(self.expression()?, Some(alias)));
        } else if next.is(".") {
            let mut ahead = *self;
            if let Ok(qualifiers) = ahead.dotted()
                && ahead.eat_all(&[".", "*"])
            {
                *self = ahead;
                return Ok(SelectItem::Star(qualifiers));
            }
        }
        let value = self.expression()?;
        Ok(SelectItem::Value(value, self.alias()?))
    }

    /// Reads `= value`, and `+= value` as `target + value`.
    pub(super) fn assigned_value(&mut self, target: Expr) -> Parsed<Expr> {
        if self.at_any(COMPOUND_ASSIGNMENTS) {
            let operator = char::from(self.bump().text.as_bytes()[0]);
            let rest = vec![(operator, self.expression()?)];
            return Ok(Expr::Arithmetic(target.into(), rest));
        }
        self.expect("=")?;
        self.expression()
    }

    pub(super) fn alias(&mut self) -> Parsed<Option<String>> {
        let explicit = self.eat("AS");
        if self.token.kind == TokenKind::Text {
            return Ok(Some(self.take_value()));
        }
        if explicit {
            return self.any_identifier().map(Some);
        }
        let bare = self.token.is_name() && !self.at_any(NOT_ALIASES) && !self.peek().is(":");
        Ok(bare.then(|| self.take_value()))
    }

    pub(super) fn values(&mut self) -> Parsed<Values> {
        self.expect("VALUES")?;
        let mut values = Values::default();
        loop {
            if values.rows.len() < MAX_VALUES_ROWS {
                values
                    .rows
                    .push(self.parenthesized(|parser| parser.list(Self::expression))?);
            } else {
                values.truncated = true;
                self.excess_row.get_or_insert(self.token.offset);
                self.skip_group();
            }
            if !self.eat(",") {
                return Ok(values);
            }
        }
    }
}
