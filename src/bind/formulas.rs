//! The conditions and values that the code works out from a row, and has a name for.

use std::collections::BTreeMap;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::mapping::Placed;
use super::translate::{Condition, Kind, Mapped, RunsIn, Term, Translator, Value, fallbacks};
use crate::csharp::{Constant, Index, Member, MemberKind, Primitive, Role, Type, TypeId};
use crate::model::{Evidence, EvidenceKind, Formula, Literal, Schema, Table, is_among, words};

/// A longer one costs more tokens than it is likely to earn.
const MAX_SQL_CHARS: usize = 400;
/// A member with such a word serves the program, and is no term of the business.
const PLUMBING: &str = "hash serialize dependent transient";
/// A text member with such a word is for a page, a log or a cache.
const PRESENTATION: &str = "string url uri link href path css style color bg hint html icon image cache key audit debug debugger log message";

/// A member that may be a formula of an entity.
#[derive(Clone, Copy)]
struct Candidate<'i> {
    member: &'i Member,
    shape: Shape,
}

#[derive(Clone, Copy, PartialEq)]
enum Shape {
    /// A property or a method of the entity.
    Own,
    /// `bool IsLate(this Order order)`
    Extension,
    /// `IQueryable<Order> Late(this IQueryable<Order> orders)`
    Query,
    /// `Expression<Func<Order, bool>> IsLate`
    Lambda,
}

pub fn add_formulas(index: &Index, placed: &[Placed<'_>], schema: &mut Schema) {
    let outside = outside_members(index);
    let mapped = Mapped {
        index,
        placed,
        schema,
    };
    let found: Vec<_> = (0..placed.len())
        .into_par_iter()
        .map(|entity| formulas_of(mapped, entity, &outside))
        .collect();
    let mut by_name: BTreeMap<_, Vec<&Formula>> = BTreeMap::new();
    for (entity, formulas) in placed.iter().zip(&found) {
        // An inherited formula is given on the base class's table alone, unless this table has its
        // own copy of the columns.
        let is_inherited = |formula: &Formula| {
            placed.iter().zip(&found).any(|(base, theirs)| {
                let (class, base_class) = (entity.entity.class, base.entity.class);
                (base.model == entity.model && class != base_class)
                    && index.derives_from(class, base_class)
                    && (base.table == entity.table || formula.sql.contains("(SELECT "))
                    && theirs
                        .iter()
                        .any(|other| other.evidence == formula.evidence)
            })
        };
        for formula in formulas.iter().filter(|formula| !is_inherited(formula)) {
            by_name
                .entry((entity.table, &formula.name))
                .or_default()
                .push(formula);
        }
    }
    for ((table, name), namesakes) in by_name {
        let table = &mut schema.tables[table];
        if table.column(name).is_none() && namesakes.iter().all(|own| own.sql == namesakes[0].sql) {
            let first = namesakes.into_iter().min_by_key(|own| &own.evidence.symbol);
            table.meaning.formulas.extend(first.cloned());
        }
    }
}

/// The members of other classes that take an entity, under the class or interface that they take.
fn outside_members(index: &Index) -> FxHashMap<TypeId, Vec<(Candidate<'_>, Vec<TypeId>)>> {
    let mut found: FxHashMap<_, Vec<_>> = FxHashMap::default();
    for member in index.members().filter(|member| is_offered(index, member)) {
        let element = |ty: &Type| match (ty.external_name(), ty.arguments()) {
            (Some("IQueryable" | "IEnumerable" | "DbSet"), [element]) => Some(element.clone()),
            _ => None,
        };
        let (shape, subject) = match (&member.parameters[..], lambda_type(&member.ty)) {
            ([], Some((subject, result))) if is_scalar(index, result) => {
                (Shape::Lambda, subject.clone())
            }
            ([only], _) if only.is_this && is_scalar(index, &member.ty) => {
                (Shape::Extension, only.ty.clone())
            }
            ([only], _)
                if only.is_this
                    && let Some(subject) = element(&member.ty) =>
            {
                match element(&only.ty).filter(|given| *given == subject) {
                    Some(_) => (Shape::Query, subject),
                    None => continue,
                }
            }
            _ => continue,
        };
        let bounds = match &subject {
            Type::Parameter(name) => {
                let own = member
                    .type_parameters
                    .iter()
                    .filter(|own| *own.name == **name);
                own.flat_map(|own| &own.constraints)
                    .filter_map(Type::declared)
                    .collect()
            }
            _ => Vec::from_iter(subject.declared()),
        };
        if let Some(&first) = bounds.first() {
            found
                .entry(first)
                .or_default()
                .push((Candidate { member, shape }, bounds));
        }
    }
    found
}

fn is_offered(index: &Index, member: &Member) -> bool {
    !member.code.is_empty()
        && (member.modifiers.is_public || !member.modifiers.is_private)
        && (member.holds_value() || member.kind == MemberKind::Method)
        && !index.is_in_package(member.site.scope)
}

/// The parameter and the result of an `Expression<Func<,>>`.
fn lambda_type(ty: &Type) -> Option<(&Type, &Type)> {
    match (ty.external_name()?, ty.arguments()) {
        ("Expression", [inner]) => lambda_type(inner),
        ("Func", [subject, result]) => Some((subject, result)),
        _ => None,
    }
}

fn is_scalar(index: &Index, ty: &Type) -> bool {
    let name = ty.without_nullable().external_name();
    ty.primitive()
        .is_some_and(|own| !matches!(own, Primitive::Void | Primitive::Object))
        || matches!(name, Some("DateTime" | "DateTimeOffset" | "DateOnly"))
        || index.is_enum(ty)
}

fn formulas_of<'i>(
    mapped: Mapped<'i, '_>,
    entity: usize,
    outside: &FxHashMap<TypeId, Vec<(Candidate<'i>, Vec<TypeId>)>>,
) -> Vec<Formula> {
    let (index, own) = (mapped.index, mapped.placed[entity].entity);
    let ancestry = index.ancestry(&index[own.class].own_type());
    let mut candidates = Vec::<Candidate>::new();
    let mut names = Vec::new();
    for owner in ancestry.iter().filter_map(Type::declared) {
        for member in index
            .members_of(owner)
            .filter(|member| member.parameters.is_empty())
        {
            let has_code = member
                .code(Role::Getter)
                .or(member.code(Role::Body))
                .is_some();
            if has_code
                && !member.modifiers.is_static
                && is_offered(index, member)
                && is_scalar(index, &member.ty)
                && own.property(&member.name).is_none()
                && !names.contains(&&member.name)
            {
                candidates.push(Candidate {
                    member,
                    shape: Shape::Own,
                });
            }
            names.push(&member.name);
        }
        let fitting = outside.get(&owner).into_iter().flatten();
        let fitting =
            fitting.filter(|(_, bounds)| bounds.iter().all(|&b| index.derives_from(own.class, b)));
        candidates.extend(fitting.map(|(candidate, _)| *candidate));
    }
    let formulas = candidates.into_iter();
    formulas
        .filter_map(|candidate| formula(mapped, entity, candidate))
        .collect()
}

fn formula<'i>(mapped: Mapped<'i, '_>, entity: usize, candidate: Candidate<'i>) -> Option<Formula> {
    let (index, placed, member) = (mapped.index, &mapped.placed[entity], candidate.member);
    let ty = match candidate.shape {
        Shape::Query => &Type::BOOL,
        _ => lambda_type(&member.ty).map_or(&member.ty, |(_, result)| result),
    };
    let is_noise = |word: &String| {
        is_among(PLUMBING, word) || *ty == Type::STRING && is_among(PRESENTATION, word)
    };
    if words(&member.name).iter().any(is_noise) {
        return None;
    }
    let in_query = member
        .ty
        .external_name()
        .is_some_and(|name| ["Expression", "IQueryable"].contains(&name));
    let translator = mapped.translator(
        entity,
        if in_query {
            RunsIn::Query
        } else {
            RunsIn::Memory
        },
    );
    let value = evaluate(&translator, placed.entity.class, candidate)?;
    let rows = translator.own_rows(&translator.row())?;
    let mut name = name_of(index, placed.entity.class, candidate);
    if rows != Condition::Always(true) && !name.contains('.') {
        name = format!("{}.{name}", index[placed.entity.class].name);
    }
    let is_condition = ty.primitive() == Some(Primitive::Bool);
    let sql = if is_condition {
        let condition = value.is(true)?;
        let table = &mapped.schema.tables[placed.table];
        let is_alias = matches!(value, Value::Scalar(..)) || is_flag(&condition);
        (!is_alias && tests_the_row(&condition, table)).then_some(())?;
        translator
            .printer()
            .condition(&Condition::all([rows, condition]))?
    } else {
        let (term, kind) = with_names(index, value, ty)?.scalar()?;
        let is_known = match kind {
            Kind::Opaque | Kind::Length => false,
            Kind::Coded(_) => index.is_enum(ty),
            _ => true,
        };
        (is_known && term.reads_a_row() && !is_alias(&term)).then_some(())?;
        translator.printer().term(&match rows {
            Condition::Always(true) => term,
            rows => Term::Case(Box::new(rows), Box::new(term), Box::new(Term::Null)),
        })?
    };
    let evidence = Evidence {
        kind: EvidenceKind::Usage,
        symbol: index.symbol(member.id),
        location: Some(index.location(member.site)),
    };
    (sql.chars().count() <= MAX_SQL_CHARS).then_some(Formula {
        name,
        sql,
        is_condition,
        evidence,
    })
}

fn evaluate<'i>(
    translator: &Translator<'i, '_>,
    class: TypeId,
    candidate: Candidate<'i>,
) -> Option<Value> {
    let (member, row) = (candidate.member, translator.row());
    match candidate.shape {
        Shape::Own => translator.result_of(translator.dispatch(member.id, class)?, Vec::new()),
        Shape::Extension => translator.result_of(member, vec![Value::Row(row)]),
        Shape::Lambda => translator.result_of_lambda(translator.dispatch(member.id, member.owner)?),
        Shape::Query => {
            let all = Value::Rows(row, None, Condition::Always(true));
            match translator.result_of(member, vec![all])? {
                Value::Rows(_, None, kept) => Some(Value::test(kept)),
                _ => None,
            }
        }
    }
}

/// `IsLate` for the entity's own member, `OrderRules.IsLate` for a lambda in another class, and
/// `LateOrders` for a specification class, whose member is only an override.
fn name_of(index: &Index, class: TypeId, Candidate { member, shape }: Candidate<'_>) -> String {
    let owner = &index[member.owner].name;
    match shape {
        Shape::Lambda if !index.overridden(member.id).is_empty() => owner.clone(),
        Shape::Lambda if !index.derives_from(class, member.owner) => {
            format!("{owner}.{}", member.name)
        }
        // The name that the compiler gives the getter of an extension property.
        _ => member.name.trim_start_matches("get_").to_owned(),
    }
}

/// An enum that is worked out is stored nowhere, so its names say more than its numbers.
fn with_names(index: &Index, value: Value, ty: &Type) -> Option<Value> {
    let Some(list) = ty.declared().and_then(|id| index.code_list(id)) else {
        return Some(value);
    };
    let named = value.clone().map(&|outcome| match &outcome {
        Value::Constant(Constant::Null) => Some(outcome),
        Value::Constant(own) => {
            let mut members = list.members.iter();
            let member = members
                .find(|m| m.value.as_ref().and_then(Constant::as_integer) == own.as_integer())?;
            Some(Value::Constant(Constant::Text(
                index[member.id].name.to_string(),
            )))
        }
        _ => None,
    });
    Some(named.unwrap_or(value))
}

/// Whether it only says that a `bit` of the row is set.
fn is_flag(condition: &Condition) -> bool {
    matches!(condition, Condition::In(Term::Column(cell), bits, true) if cell.is_bit && *bits == [Literal::Number(1)])
}

/// A test of nothing but the row's own key asks whether the object has been saved.
fn tests_the_row(condition: &Condition, table: &Table) -> bool {
    let is_unsaved = |literals: &[Literal]| {
        literals
            .iter()
            .all(|own| own.is_marker() || own.to_string().starts_with("'00000000-"))
    };
    let mut found = condition.has_subquery()
        || matches!(condition, Condition::In(_, literals, _) if !is_unsaved(literals));
    condition.walk(&mut |term| {
        found |= match term {
            Term::Column(cell) => !cell.path.is_empty() || !table.is_sole_key(&cell.name),
            _ => matches!(term, Term::Total(..)),
        }
    });
    found
}

/// Whether it is one column under another name, as `Note` and `Note ?? ""` are.
fn is_alias(term: &Term) -> bool {
    let is_nothing = |term: &Term| matches!(term, Term::Literal(own) if own.is_marker());
    match term {
        Term::Column(_) => true,
        Term::Cast(inner, "bigint" | "nvarchar(max)") | Term::Select(_, inner) => is_alias(inner),
        Term::Concat(parts) => {
            matches!(&parts[..], [only, rest] if is_alias(only) && *rest == Term::Literal(Literal::Text(String::new())))
        }
        Term::Case(..) => {
            matches!(&fallbacks(term)[..], [only, rest] if is_alias(only) && is_nothing(rest))
        }
        _ => false,
    }
}
