//! Translates global query filters to T-SQL conditions on the filtered table.
//!
//! A condition names columns without a qualifier, and follows a navigation by a subquery, so it
//! can be pasted into a query on the table under any alias.

use super::declared;
use super::mapping::Placed;
use super::relations::follow;
use crate::csharp::{
    Constant, Expr, ExprKind, Index, LocalId, MemberId, Operator, Pattern, sole_return,
};
use crate::model::{
    DEFAULT_SCHEMA, Evidence, EvidenceKind, ForeignKey, RowFilter, Schema, TypeFamily,
};
use crate::orm::{Condition, Form, QueryFilter};
use crate::tsql::quote_name;

pub fn add_filters(index: &Index, placed: &[Placed<'_>], schema: &mut Schema) {
    for entity in placed {
        for filter in &entity.entity.filters {
            let conditions = conditions(index, placed, schema, entity, filter);
            let filters = &mut schema.tables[entity.table].meaning.filters;
            for sql in conditions {
                let evidence = Evidence {
                    kind: EvidenceKind::Mapping,
                    symbol: index[entity.entity.class].full_name.clone(),
                    location: Some(filter.location.clone()),
                };
                if !filters.iter().any(|other| other.sql == sql) {
                    filters.push(RowFilter { sql, evidence });
                }
            }
        }
    }
}

/// What can be translated, then `None` if anything is left, as a tenant's id usually is.
fn conditions(
    index: &Index,
    placed: &[Placed<'_>],
    schema: &Schema,
    entity: &Placed<'_>,
    filter: &QueryFilter<'_>,
) -> Vec<Option<String>> {
    let translator = |row| Translator {
        index,
        placed,
        schema,
        entity,
        row,
    };
    let parts = match &filter.condition {
        Condition::Lambda(lambda) => match &lambda.kind {
            ExprKind::Lambda(parameters, body) if let Some(condition) = sole_return(body) => {
                let translator = translator(parameters.first().copied());
                let parts = conjuncts(condition).into_iter();
                parts.map(|part| translator.condition(part, true)).collect()
            }
            _ => vec![None],
        },
        Condition::Equals(property, value) => {
            let operand = Operand::of(Some(value.clone()), None);
            let test =
                translator(None).test_column(entity, property, Operator::Equal, &operand, true);
            vec![test.map(|(sql, _)| sql)]
        }
        Condition::Unknown => vec![None],
    };
    let known: Vec<&str> = parts.iter().flatten().map(String::as_str).collect();
    let translated = (!known.is_empty()).then(|| known.join(" AND "));
    match filter.certain {
        true if known.len() == parts.len() => vec![translated],
        true => translated.map(Some).into_iter().chain([None]).collect(),
        // Whether it applies is not known, but its columns are there.
        false => Vec::from_iter(translated.map(|_| None)),
    }
}

fn conjuncts(expr: &Expr) -> Vec<&Expr> {
    match &expr.kind {
        ExprKind::Binary(Operator::And, a, b) => [conjuncts(a), conjuncts(b)].concat(),
        _ => vec![expr],
    }
}

struct Translator<'a, 'm> {
    index: &'a Index,
    placed: &'a [Placed<'m>],
    schema: &'a Schema,
    entity: &'a Placed<'m>,
    /// The lambda's parameter.
    row: Option<LocalId>,
}

/// What a member is compared with.
enum Operand {
    Null,
    /// Its constant value, and the member that it is written as.
    Value(Option<Constant>, Option<MemberId>),
}

impl Operand {
    fn of(constant: Option<Constant>, member: Option<MemberId>) -> Self {
        match constant {
            Some(Constant::Null) => Self::Null,
            _ => Self::Value(constant, member),
        }
    }
}

impl<'a, 'm> Translator<'a, 'm> {
    /// The condition under which `expr` is `holds`. Negation is pushed inward, because SQL's
    /// `NOT` treats NULL differently from C#'s.
    fn condition(&self, expr: &Expr, holds: bool) -> Option<String> {
        match &expr.kind {
            ExprKind::Unary(Operator::Not, inner) => self.condition(inner, !holds),
            ExprKind::Binary(operator @ (Operator::And | Operator::Or), a, b) => {
                let (a, b) = (self.condition(a, holds)?, self.condition(b, holds)?);
                Some(match (*operator == Operator::And) == holds {
                    true => format!("{a} AND {b}"),
                    false => format!("({a} OR {b})"),
                })
            }
            ExprKind::Binary(operator, a, b) => {
                let forward = self.test(a, *operator, &self.operand(b), holds);
                forward.or_else(|| self.test(b, mirrored(*operator), &self.operand(a), holds))
            }
            ExprKind::Is(subject, pattern) => match &**pattern {
                Pattern::Constant(value) => {
                    self.test(subject, Operator::Equal, &self.operand(value), holds)
                }
                _ => None,
            },
            ExprKind::Member {
                target,
                name,
                member: None,
            } if name == "HasValue" => self.test(
                target.as_deref()?,
                Operator::NotEqual,
                &Operand::Null,
                holds,
            ),
            _ => {
                let truth = Operand::Value(Some(Constant::Bool(holds)), None);
                self.test(expr, Operator::Equal, &truth, true)
            }
        }
    }

    fn operand(&self, expr: &Expr) -> Operand {
        Operand::of(self.index.constant(expr), expr.without_casts().member())
    }

    fn test(
        &self,
        subject: &Expr,
        operator: Operator,
        operand: &Operand,
        holds: bool,
    ) -> Option<String> {
        let path = self.path(subject)?;
        let (sql, _) = self.test_along(self.entity, &path, operator, operand, holds)?;
        Some(sql)
    }

    /// The members from the row to the value, as in `e.Owner.IsDeleted` or `EF.Property<T>(e, "X")`.
    fn path(&self, expr: &Expr) -> Option<Vec<String>> {
        let (target, name) = match &expr.without_casts().kind {
            ExprKind::Local(local) => return (Some(*local) == self.row).then(Vec::new),
            ExprKind::Member {
                target,
                name,
                member: None,
            } if name == "Value" => {
                return self.path(target.as_deref()?);
            }
            ExprKind::Member { target, name, .. } => (target.as_deref()?, name.clone()),
            ExprKind::Call(call) if call.is_on("EF") && call.name == "Property" => {
                let name = self.index.constant(call.argument(1)?)?;
                (call.argument(0)?, name.as_text()?.to_owned())
            }
            _ => return None,
        };
        Some([self.path(target)?, vec![name]].concat())
    }

    /// The SQL, and whether it is true where the value is NULL.
    fn test_along(
        &self,
        entity: &'a Placed<'m>,
        path: &[String],
        operator: Operator,
        operand: &Operand,
        holds: bool,
    ) -> Option<(String, bool)> {
        let (name, rest) = path.split_first()?;
        if rest.is_empty() && entity.column_of(name).is_some() {
            return self.test_column(entity, name, operator, operand, holds);
        }
        let (key, principal) = self.navigation(entity, name)?;
        let ([column], [referenced]) = (&key.columns[..], &key.referenced_columns[..]) else {
            return None;
        };
        let optional = self.schema.tables[entity.table].column(column)?.nullable;
        let (column, referenced) = (quote_name(column), quote_name(referenced));
        if rest.is_empty() {
            let is_null_test = matches!(operand, Operand::Null) && operator.is_equality();
            return is_null_test
                .then(|| null_test(&column, (operator == Operator::Equal) == holds));
        }
        let (inner, admits_null) = self.test_along(principal, rest, operator, operand, holds)?;
        let table = &key.referenced_table;
        let table = match table.schema.as_str() {
            DEFAULT_SCHEMA => quote_name(&table.name).into_owned(),
            schema => format!("{}.{}", quote_name(schema), quote_name(&table.name)),
        };
        let sql = format!("{column} IN (SELECT {referenced} FROM {table} WHERE {inner})");
        Some((or_null(sql, &column, admits_null && optional), admits_null))
    }

    fn navigation(&self, entity: &Placed<'m>, name: &str) -> Option<(ForeignKey, &'a Placed<'m>)> {
        let mut references = entity.entity.references.iter();
        let reference = references.find(|r| {
            r.navigation
                .is_some_and(|member| self.index[member].name == name)
        })?;
        follow(reference, entity, self.placed, self.schema)
    }

    fn test_column(
        &self,
        entity: &Placed<'_>,
        name: &str,
        operator: Operator,
        operand: &Operand,
        holds: bool,
    ) -> Option<(String, bool)> {
        let &(property, position) = entity.columns.iter().find(|(p, _)| p.name == name)?;
        let column = &self.schema.tables[entity.table].columns[position];
        let quoted = quote_name(&column.name);
        let is_plain = !matches!(property.form, Form::Converted(_));
        let literal = match operand {
            Operand::Null => {
                let is_null = (operator == Operator::Equal) == holds;
                return operator.is_equality().then(|| null_test(&quoted, is_null));
            }
            Operand::Value(_, member) if property.ty.declared().is_some() => {
                let member = &self.index[(*member)?];
                if Some(member.owner) != property.ty.declared() {
                    return None;
                }
                let binding = declared::typed(self.index, entity, property, column)?;
                binding
                    .values
                    .into_iter()
                    .find(|v| v.name == member.name)?
                    .stored
            }
            Operand::Value(constant, _) => constant.as_ref().filter(|_| is_plain)?.stored()?,
        };
        // Text is not ordered as the numbers behind it are.
        if operator.is_ordering() && column.family() == Some(TypeFamily::Text) {
            return None;
        }
        let admits_null = (operator == Operator::NotEqual) == holds;
        let sql = format!(
            "{quoted} {} {}",
            symbol(operator, holds)?,
            column.stored(literal)?
        );
        Some((
            or_null(sql, &quoted, admits_null && column.nullable),
            admits_null,
        ))
    }
}

fn null_test(column: &str, is_null: bool) -> (String, bool) {
    let not = if is_null { "" } else { "NOT " };
    (format!("{column} IS {not}NULL"), is_null)
}

fn or_null(sql: String, column: &str, wanted: bool) -> String {
    match wanted {
        true => format!("({sql} OR {column} IS NULL)"),
        false => sql,
    }
}

fn symbol(operator: Operator, holds: bool) -> Option<&'static str> {
    let (affirmed, denied) = match operator {
        Operator::Equal => ("=", "<>"),
        Operator::NotEqual => ("<>", "="),
        Operator::Less => ("<", ">="),
        Operator::LessOrEqual => ("<=", ">"),
        Operator::Greater => (">", "<="),
        Operator::GreaterOrEqual => (">=", "<"),
        _ => return None,
    };
    Some(if holds { affirmed } else { denied })
}

/// The operator with its operands swapped.
fn mirrored(operator: Operator) -> Operator {
    match operator {
        Operator::Less => Operator::Greater,
        Operator::LessOrEqual => Operator::GreaterOrEqual,
        Operator::Greater => Operator::Less,
        Operator::GreaterOrEqual => Operator::LessOrEqual,
        other => other,
    }
}
