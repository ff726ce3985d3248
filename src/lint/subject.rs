//! Which stored column an expression shows.

use std::ptr;

use super::objects::base;
use super::reading::{Reading, Site};
use super::{Finding, Rule};
use crate::model::{Literal, Model, Table, TypeFamily, is_among, same_name};
use crate::tsql::ast::{Expr, Relation, SelectItem};
use crate::tsql::trace::{Found, Node, SourceId};
use crate::tsql::{Origin, Place, TypeUse, Value, is_case_sensitive, quote_name, table_name};

/// A stored column, as a query uses it.
#[derive(Clone)]
pub struct Subject<'q, 'm> {
    /// In the table or view that the query names.
    pub place: Place<'m>,
    /// In the table behind any views.
    pub base: Place<'m>,
    pub source: SourceId,
    parts: &'q [String],
    /// What ISNULL or COALESCE puts in place of NULL.
    pub fallbacks: Vec<Literal>,
    /// Under a collation that tells upper case from lower.
    pub case_counts: bool,
    /// Its case or its spaces have been evened out.
    pub is_evened: bool,
    /// It is one of the values of a list, from OPENJSON or STRING_SPLIT.
    pub is_unpacked: bool,
}

impl<'q, 'm> Reading<'q, 'm> {
    /// Sees through the functions that leave a code as it is.
    pub fn subject(&self, expr: &'q Expr) -> Option<Subject<'q, 'm>> {
        match (expr, expr.as_builtin()) {
            (Expr::Column(parts), _) => self.named(expr, parts),
            (Expr::Collated(value, collation), _) => Some(Subject {
                case_counts: is_case_sensitive(collation),
                ..self.subject(value)?
            }),
            (Expr::Subquery(query), _) if !query.serialized => match &query.branches[..] {
                [select] => match &select.items[..] {
                    [SelectItem::Value(value, _)] => self.subject(value),
                    _ => None,
                },
                _ => None,
            },
            (Expr::Cast(cast), _) if cast.style.is_none() => {
                let subject = self.subject(&cast.value)?;
                let (column, target) = (
                    subject.place.column,
                    cast.data_type.canonical(TypeUse::Cast),
                );
                let cuts_nothing = match column.family()? {
                    TypeFamily::Text => target.ends_with("(max)"),
                    _ => column.is_whole_number(),
                };
                (TypeFamily::of(&target) == TypeFamily::Text && cuts_nothing).then_some(subject)
            }
            (_, Some((name, [value]))) if is_among("MIN MAX", &name) => self.subject(value),
            (_, Some((name, [value, fallback]))) if is_among("ISNULL COALESCE", &name) => {
                let mut subject = self.subject(value)?;
                subject.fallbacks.push(fallback.literal()?);
                Some(subject)
            }
            (_, Some((name, [value]))) if is_among("UPPER LOWER TRIM LTRIM RTRIM", &name) => {
                Some(Subject {
                    is_evened: true,
                    ..self.subject(value)?
                })
            }
            _ => None,
        }
    }

    fn named(&self, expr: &Expr, parts: &'q [String]) -> Option<Subject<'q, 'm>> {
        let reference = self.trace.reference(Node::of(expr))?;
        let Found::Column { source, value, .. } = &reference.found else {
            return None;
        };
        let Some(place) = shown(self.model, value).filter(|_| reference.parts.len() == parts.len())
        else {
            return self.unpacked(*source, parts);
        };
        let base = base(self.model, place);
        Some(Subject {
            place,
            base,
            source: *source,
            parts,
            fallbacks: Vec::new(),
            case_counts: base.column.case_sensitive,
            is_evened: false,
            is_unpacked: false,
        })
    }

    fn unpacked(&self, source: SourceId, parts: &'q [String]) -> Option<Subject<'q, 'm>> {
        let Relation::Function(name, arguments, columns) = &self.items[source].relation else {
            return None;
        };
        let unpacks = match (&*name.name.to_ascii_uppercase(), arguments.len()) {
            ("OPENJSON", 1) | ("STRING_SPLIT", 2..) => name.schema.is_none() && columns.is_empty(),
            _ => false,
        };
        if !unpacks || !same_name(parts.last()?, "value") || self.may_unpack(&arguments[0]) {
            return None;
        }
        let list = self.subject(&arguments[0])?;
        let is_list = list.place.column.meaning.binding.as_ref()?.list.is_some();
        is_list.then_some(Subject {
            parts,
            is_unpacked: true,
            ..list
        })
    }

    /// A list inside a list is not followed, since such a chain has no limit.
    fn may_unpack(&self, expr: &Expr) -> bool {
        match self.found(expr) {
            Some(Found::Column { source, .. }) => {
                matches!(self.items[*source].relation, Relation::Function(..))
            }
            _ => {
                matches!(expr, Expr::Subquery(_))
                    || expr
                        .children()
                        .into_iter()
                        .any(|part| self.may_unpack(part))
            }
        }
    }

    /// Each use of a stored column by its name.
    pub fn uses(&self) -> impl Iterator<Item = Subject<'q, 'm>> {
        let columns = self.exprs.iter().map(|seen| seen.expr);
        let columns = columns.filter(|expr| matches!(expr, Expr::Column(_)));
        columns.filter_map(|expr| self.subject(expr))
    }

    /// Whether any name in the query may stand for this column of a table.
    pub fn mentions(&self, wanted: Place) -> bool {
        let is_wanted = |origin: &Origin<'m>| {
            matches!(origin, Origin::Column(place)
                if ptr::eq(place.column, wanted.column)
                    || ptr::eq(base(self.model, *place).column, wanted.column))
        };
        self.trace
            .references
            .iter()
            .any(|reference| match &reference.found {
                Found::Column { value, .. } if !value.origins.contains(&Origin::Unknown) => {
                    value.origins.iter().any(is_wanted)
                }
                _ => (reference.parts.last())
                    .is_some_and(|name| same_name(name, &wanted.column.name)),
            })
    }

    /// The literal that another column of the subject's row must equal at this site.
    pub fn pinned(&self, subject: &Subject, column: &str, site: Site) -> Option<Literal> {
        self.given(site).find_map(|condition| {
            let (tested, [value]) = condition.membership()? else {
                return None;
            };
            let other = self.subject(tested)?;
            let is_it = other.source == subject.source
                && [other.place, other.base]
                    .iter()
                    .any(|p| p.column.name == column);
            other.base.column.stored(value.literal().filter(|_| is_it)?)
        })
    }
}

impl Subject<'_, '_> {
    /// As the query has it: `o.Status`.
    pub fn written(&self) -> String {
        written(self.parts)
    }

    /// Another column of its row, as the query would write that.
    pub fn beside(&self, column: &str) -> String {
        let qualifiers = &self.parts[..self.parts.len() - 1];
        written(&[qualifiers, &[column.to_owned()]].concat())
    }

    /// `Orders.Status`
    pub fn name(&self) -> String {
        place_name(self.place)
    }

    pub fn finding(&self, rule: Rule, message: String) -> Finding {
        Finding::at(
            rule,
            self.place.table,
            Some(&self.place.column.name),
            message,
        )
    }
}

impl Finding {
    pub(super) fn at(rule: Rule, table: &Table, column: Option<&str>, message: String) -> Self {
        Self {
            rule,
            table: Some(table.name.to_string()),
            column: column.map(str::to_owned),
            message,
        }
    }
}

pub fn written(parts: &[String]) -> String {
    let named = parts.iter().filter(|part| !part.is_empty());
    Vec::from_iter(named.map(|part| quote_name(part))).join(".")
}

pub fn place_name(place: Place) -> String {
    let column = quote_name(&place.column.name);
    format!("{}.{column}", table_name(place.table))
}

/// The one column whose stored values this has, as do `MAX(Status)` and a union of views on it.
pub fn shown<'m>(model: &'m Model, value: &Value<'m>) -> Option<Place<'m>> {
    let unchanged = |origin: &Origin<'m>| match origin {
        Origin::Column(place)
            if value.sql_type.as_deref()? == place.column.sql_type.as_deref()? =>
        {
            Some(*place)
        }
        _ => None,
    };
    value.column().or_else(|| {
        let places: Vec<_> = value.origins.iter().map(unchanged).collect::<Option<_>>()?;
        let [first, others @ ..] = &places[..] else {
            return None;
        };
        let shared = if others.is_empty() {
            *first
        } else {
            base(model, *first)
        };
        others
            .iter()
            .all(|other| base(model, *other) == shared)
            .then_some(shared)
    })
}
