//! What the database says against a list: values beyond it, and members that a CHECK forbids.

use rustc_hash::FxHashMap;

use crate::model::{
    Claim, Column, ColumnName, EvidenceKind, Literal, Rank, Schema, SqlSource, SqlValue, Storage,
    Table,
};
use crate::schema::MAX_VIEW_DEPTH;
use crate::tsql::ast::{Comparison, Expr};
use crate::tsql::{ViewText, links, parse_expression};

/// The literals that the database's own code stores in each table's column, or looks for there.
pub struct Contradictions(FxHashMap<ColumnName, Vec<Literal>>);

impl Contradictions {
    pub fn find(schema: &Schema) -> Self {
        let definitions = schema.tables.iter().flat_map(|table| &table.definition);
        let of_views: Vec<_> = definitions
            .map(|definition| links(ViewText::new(definition).query(), schema, &[]))
            .collect();
        let modules = [&schema.procedures, &schema.triggers, &schema.functions];
        let of_modules = modules.into_iter().flatten().map(|module| &module.links);
        let mut seen: FxHashMap<_, Vec<_>> = FxHashMap::default();
        let mut add = |name: &ColumnName, value: &SqlValue, counts: fn(&Literal) -> bool| {
            let literals = Vec::from_iter(value.iter().filter_map(|source| match source {
                SqlSource::Literal(literal) if counts(literal) => Some(literal.clone()),
                _ => None,
            }));
            if !literals.is_empty()
                && let Some((table, column)) = base_column(name, schema)
            {
                let of_column = seen.entry(table.name.column(&column.name));
                of_column.or_default().extend(literals);
            }
        };
        for links in of_modules.chain(&of_views) {
            for write in &links.writes {
                add(&write.column, &write.value, |_| true);
            }
            for test in links.tests.iter().filter(|test| !test.is_mask) {
                add(&test.column, &test.value, |literal| !literal.is_marker());
            }
        }
        Self(seen)
    }

    /// Marks the claim's list incomplete if the column has values beyond it, and marks the members
    /// that a CHECK forbids.
    pub fn check(&self, claim: &mut Claim, schema: &Schema) {
        let Some((table, column)) = base_column(&claim.column, schema) else {
            return;
        };
        let binding = &mut claim.binding;
        let last_step = binding.evidence.last().map(|step| step.kind);
        let is_by_key = claim.rank == Rank::Key && last_step == Some(EvidenceKind::Lookup);
        let mut unchecked = table.unchecked_keys.iter();
        binding.complete &= !(is_by_key && unchecked.any(|key| *key == [&*column.name]));
        if binding.list.is_some() || binding.storage == Storage::Unknown {
            return;
        }
        let stored = || binding.values.iter().map(|value| &value.stored);
        let bits = stored().try_fold(0, |bits, literal| match literal {
            Literal::Number(number) => Some(bits | number),
            Literal::Text(_) => None,
        });
        let is_listed = |literal: &Literal| match (binding.flags, bits, literal) {
            (false, ..) => stored().any(|member| member.is_same(literal)),
            (true, Some(bits), Literal::Number(number)) => number & !bits == 0,
            (true, ..) => true,
        };
        binding.contradicted =
            binding.complete && !self.values(table, column).iter().all(is_listed);
        binding.complete &= !binding.contradicted;

        let checks = Vec::from_iter(table.checks.iter().filter_map(|sql| parse_expression(sql)));
        for value in binding.values.iter_mut().filter(|_| !binding.flags) {
            let refuses = |check| holds(check, column, &value.stored) == Some(false);
            value.forbidden = checks.iter().any(refuses);
        }
    }

    /// Marks the value lists incomplete where the column has values beyond them.
    pub fn open_value_lists(&self, schema: &mut Schema) {
        for table in &mut schema.tables {
            for at in 0..table.columns.len() {
                let Some(mut list) = table.columns[at].meaning.value_list.take() else {
                    continue;
                };
                let is_listed = |seen: &Literal| list.values.iter().any(|v| v.stored.is_same(seen));
                list.complete &= self.values(table, &table.columns[at]).iter().all(is_listed);
                table.columns[at].meaning.value_list = Some(list);
            }
        }
    }

    /// Every value that the schema shows the column to hold, or to have room for.
    fn values(&self, table: &Table, column: &Column) -> Vec<Literal> {
        let default = (column.default.as_deref()).and_then(|sql| parse_expression(sql)?.literal());
        let at = table.column_position(&column.name);
        let seeded = (table.seeded_rows.iter()).filter_map(|row| row.get(at?)?.as_ref());
        let in_sql = self.0.get(&table.name.column(&column.name));
        let all = (default.iter().chain(seeded))
            .chain(&column.allowed_values)
            .chain(in_sql.into_iter().flatten());
        all.filter_map(|value| column.stored(value.clone()))
            .collect()
    }
}

/// The column itself, or the one that a view passes through.
fn base_column<'a>(name: &ColumnName, schema: &'a Schema) -> Option<(&'a Table, &'a Column)> {
    let find = |name: &ColumnName| {
        let table = schema.table(&name.table)?;
        Some((table, table.column(&name.column)?))
    };
    let chain = std::iter::successors(find(name), |(_, own)| find(own.passes_through.as_ref()?));
    chain.take(MAX_VIEW_DEPTH + 1).last()
}

/// Whether a condition holds where the column has this value, if that alone settles it.
fn holds(condition: &Expr, column: &Column, value: &Literal) -> Option<bool> {
    let operand = |expr: &Expr| match expr.column_name() {
        Some(name) => (*name == column.name).then(|| value.clone()),
        None => column.stored(expr.literal()?),
    };
    let any = |truths: Vec<Option<bool>>, wanted: bool| match truths.contains(&Some(wanted)) {
        true => Some(wanted),
        false => truths.iter().all(Option::is_some).then_some(!wanted),
    };
    let each = |parts: &[Expr]| parts.iter().map(|p| holds(p, column, value)).collect();
    // Whether case counts depends on the collation.
    let equals = |a: &Expr, b: &Expr| {
        let (a, b) = (operand(a)?, operand(b)?);
        (a == b || !a.is_same(&b)).then_some(a == b)
    };
    match condition {
        Expr::And(parts) => any(each(parts), false),
        Expr::Or(parts) => any(each(parts), true),
        Expr::Not(inner) => holds(inner, column, value).map(|truth| !truth),
        Expr::IsNull(tested) => operand(tested).map(|_| false),
        Expr::In(tested, items) => any(items.iter().map(|i| equals(tested, i)).collect(), true),
        Expr::Compare(a, Comparison::Equal, b) => equals(a, b),
        Expr::Compare(a, Comparison::NotEqual | Comparison::Distinct, b) => Some(!equals(a, b)?),
        Expr::Compare(a, comparison, b) => {
            let (Literal::Number(a), Literal::Number(b)) = (operand(a)?, operand(b)?) else {
                return None;
            };
            Some(match comparison {
                Comparison::Less => a < b,
                Comparison::LessOrEqual => a <= b,
                Comparison::Greater => a > b,
                _ => a >= b,
            })
        }
        _ => None,
    }
}
