//! The tables of a FROM clause, and how they are joined.

use super::{Parsed, Parser};
use crate::tsql::ast::{Expr, FromClause, FromItem, Query, Relation};
use crate::tsql::{Name, TokenKind};

#[derive(Clone, Copy)]
struct Join {
    left_optional: bool,
    right_optional: bool,
    has_condition: bool,
}

impl Parser<'_> {
    /// The names that stand where a table's would, found without reading any statement.
    pub fn table_names(mut self) -> Vec<Name> {
        const BEFORE_TABLES: &[&str] =
            &["FROM", "JOIN", "INTO", "INSERT", "UPDATE", "MERGE", "USING"];
        let mut names = Vec::new();
        while self.token.kind != TokenKind::End {
            if self.bump().is_any(BEFORE_TABLES) {
                self.terms = 0;
                names.extend(self.name().ok());
            }
        }
        names
    }

    /// Adds one table and everything that is joined to it.
    pub(super) fn joined_tables(&mut self, from: &mut FromClause) -> Parsed<()> {
        let first = from.items.len();
        self.table_source(from)?;
        loop {
            if self.at_any(&["PIVOT", "UNPIVOT"]) {
                self.pivot(from, first)?;
                continue;
            }
            let Some(join) = self.join() else {
                return Ok(());
            };
            let right = from.items.len();
            if join.has_condition {
                // Joins nest without parentheses too: `a JOIN b JOIN c ON … ON …`.
                self.nested(|parser| parser.joined_tables(from))?;
                self.filter("ON", from)?;
            } else {
                self.table_source(from)?;
            }
            let (left, right) = from.items[first..].split_at_mut(right - first);
            for (side, optional) in [(left, join.left_optional), (right, join.right_optional)] {
                if optional {
                    side.iter_mut().for_each(|item| item.optional = true);
                }
            }
        }
    }

    fn join(&mut self) -> Option<Join> {
        let mut ahead = *self;
        let side = ahead.token;
        ahead.eat_any(&["INNER", "LEFT", "RIGHT", "FULL", "CROSS"]);
        ahead.eat("OUTER");
        if !side.is("MERGE") {
            ahead.eat_any(&["LOOP", "HASH", "MERGE", "REMOTE"]);
        }
        ahead.eat_any(&["JOIN", "APPLY"]).then(|| *self = ahead)?;
        Some(Join {
            left_optional: side.is_any(&["RIGHT", "FULL"]),
            right_optional: side.is_any(&["LEFT", "FULL", "OUTER"]),
            has_condition: !side.is_any(&["CROSS", "OUTER"]),
        })
    }

    pub(super) fn table_source(&mut self, from: &mut FromClause) -> Parsed<()> {
        self.count_term()?;
        let relation = if !self.at("(") {
            self.named_relation()?
        } else if self.peek().is_any(&["SELECT", "WITH"]) {
            Relation::Query(self.parenthesized(Self::query)?.into())
        } else if self.peek().is("VALUES") {
            Relation::Values(self.parenthesized(Self::values)?)
        } else {
            match self.nested(|parser| parser.parenthesized_tables(from))? {
                Some(query) => Relation::Query(query),
                None => return Ok(()),
            }
        };
        self.table_hints();
        let mut item = item(relation);
        item.alias = self.alias()?;
        if item.alias.is_some() && !matches!(item.relation, Relation::Table(_)) {
            item.columns = self.column_list()?;
        }
        self.table_hints();
        from.items.push(item);
        Ok(())
    }

    /// Reads `(a JOIN b ON …)`, or returns the query if it turns out to be `((SELECT …) UNION …)`.
    fn parenthesized_tables(&mut self, from: &mut FromClause) -> Parsed<Option<Box<Query>>> {
        self.parenthesized(|parser| {
            parser.joined_tables(from)?;
            let unnamed = |item: &mut FromItem| {
                item.alias.is_none() && matches!(item.relation, Relation::Query(_))
            };
            match from.items.pop_if(unnamed).map(|item| item.relation) {
                Some(Relation::Query(mut query)) => {
                    parser.finish_query(&mut query)?;
                    Ok(Some(query))
                }
                _ => Ok(None),
            }
        })
    }

    fn named_relation(&mut self) -> Parsed<Relation> {
        self.eat("::");
        let mut name = match self.token.kind == TokenKind::Keyword && self.peek().is("(") {
            true => Name::from_parts(vec![self.take_value()]),
            false => self.name()?,
        };
        if self.eat(".") {
            name = self.name()?;
        }
        if !self.at("(") || self.at_bare_hint() || self.peek().is("SELECT") {
            self.system_time()?;
            return Ok(Relation::Table(name));
        }
        let arguments = { *self }.arguments().unwrap_or_default();
        self.skip_group();
        let typed = name.name.to_ascii_uppercase().starts_with("OPEN") && self.eat("WITH");
        let columns = match typed && self.at("(") {
            true => self.table_elements()?,
            false => Vec::new(),
        };
        Ok(Relation::Function(name, arguments, columns))
    }

    fn system_time(&mut self) -> Parsed<()> {
        if !self.eat_all(&["FOR", "SYSTEM_TIME"]) || self.eat("ALL") {
            return Ok(());
        }
        if self.eat_all(&["CONTAINED", "IN"]) {
            self.skip_group();
            return Ok(());
        }
        self.eat("AS");
        while self.eat_any(&["OF", "FROM", "TO", "BETWEEN", "AND"]) {
            self.primary()?;
        }
        Ok(())
    }

    /// The old form of a hint, without WITH.
    fn at_bare_hint(&self) -> bool {
        const HINTS: &str = "NOLOCK READUNCOMMITTED READCOMMITTED REPEATABLEREAD SERIALIZABLE \
            READPAST UPDLOCK XLOCK ROWLOCK PAGLOCK TABLOCK TABLOCKX HOLDLOCK NOWAIT NOEXPAND INDEX";
        self.at("(") && {
            let word = self.peek();
            HINTS.split(' ').any(|hint| word.is(hint))
        }
    }

    pub(super) fn table_hints(&mut self) {
        if self.eat("TABLESAMPLE") {
            self.eat("SYSTEM");
            self.skip_group();
        }
        if self.at_bare_hint() || (self.at("WITH") && self.peek().is("(") && self.eat("WITH")) {
            self.skip_group();
        }
        self.eat("HOLDLOCK");
    }

    fn pivot(&mut self, from: &mut FromClause, first: usize) -> Parsed<()> {
        let input = FromClause {
            items: from.items.split_off(first),
            ..FromClause::default()
        };
        let spreads = self.bump().is("PIVOT");
        let (outer, listed) = self.parenthesized(|parser| {
            let value = parser.scalar()?;
            parser.expect("FOR")?;
            let label = parser.scalar()?;
            parser.expect("IN")?;
            let operands = [&value].into_iter().chain(value.children()).chain([&label]);
            let outer = operands.filter_map(Expr::column_name).cloned();
            Ok((outer.collect(), parser.column_list()?))
        })?;
        let (removed, added) = if spreads {
            (outer, listed)
        } else {
            (listed, outer)
        };
        if pivot_depth(&input) >= super::MAX_NESTING {
            return Err(self.error(super::Problem::TooDeep));
        }
        let mut item = item(Relation::Pivot {
            input: input.into(),
            removed,
            added,
        });
        item.alias = self.alias()?;
        from.items.push(item);
        Ok(())
    }
}

pub(super) fn item(relation: Relation) -> FromItem {
    FromItem {
        relation,
        alias: None,
        columns: Vec::new(),
        optional: false,
    }
}

/// Pivots nest by following one another, which the parser's own depth does not see.
fn pivot_depth(from: &FromClause) -> usize {
    match from.items.first().map(|item| &item.relation) {
        Some(Relation::Pivot { input, .. }) => 1 + pivot_depth(input),
        _ => 0,
    }
}
