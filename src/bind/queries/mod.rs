//! Lists the application's queries, each with the constants that it requires of its table.
//!
//! This takes a pass of its own over all bodies, so it is done only for the audit.

mod linq;
mod sql;
mod texts;

use rayon::prelude::*;

use super::translate::{Condition, Mapped, Printer, Term};
use super::{entity_models, mapping};
use crate::csharp::{Index, Member, on_deep_stack};
use crate::model::{ColumnTest, Schema, TableRead};
use crate::schema::ModuleText;

pub fn table_reads(
    index: Option<&Index>,
    modules: &[ModuleText],
    schema: &Schema,
) -> Vec<TableRead> {
    on_deep_stack(|| {
        let mut reads = sql::in_modules(modules, schema);
        if let Some(index) = index {
            let models = entity_models(index, schema);
            let placed = &mapping::place(&models, schema);
            reads.extend(in_code(Mapped {
                index,
                placed,
                schema,
            }));
        }
        reads
    })
}

fn in_code(mapped: Mapped<'_, '_>) -> Vec<TableRead> {
    let index = mapped.index;
    let entities = linq::entities(mapped.placed);
    let reads = |member: &Member| {
        let of_code = member.code.iter().flat_map(|code| {
            index.with_body(code, |body| {
                let mut reads = linq::reads(mapped, &entities, member, body);
                for (line, text) in texts::commands(index, member, body) {
                    let location = index.location_at(body.scope, line);
                    let place = |_| Some(location.clone());
                    reads.extend(sql::in_text(
                        &text,
                        mapped.schema,
                        &index.symbol(member.id),
                        &place,
                    ));
                }
                reads
            })
        });
        Vec::from_iter(of_code)
    };
    let own = index
        .members()
        .filter(|member| !index.is_in_package(member.site.scope));
    Vec::from_iter(own)
        .into_par_iter()
        .flat_map_iter(reads)
        .collect()
}

/// What a query requires of one table's rows.
struct Demands {
    /// A position in `Schema::tables`.
    table: usize,
    /// Each with whether the caller can turn it off.
    conditions: Vec<(Condition, bool)>,
    /// The columns that must equal a given value.
    fixed: Vec<String>,
}

impl Demands {
    fn on(table: usize) -> Self {
        Self {
            table,
            conditions: Vec::new(),
            fixed: Vec::new(),
        }
    }

    /// `None` for a fetch by key: whoever has the key wants that row, in whatever state it is.
    fn tests(&self, schema: &Schema) -> Option<Vec<ColumnTest>> {
        let table = &schema.tables[self.table];
        let mut keys = [&table.primary_key].into_iter().chain(&table.unique_keys);
        if keys.any(|key| !key.is_empty() && key.iter().all(|part| self.fixed.contains(part))) {
            return None;
        }
        let printer = Printer::new(schema, self.table);
        let tests = self.conditions.iter().flat_map(|(condition, is_optional)| {
            condition.conjuncts().iter().filter_map(|part| {
                let (column, test) = plain_test(part)?;
                Some(ColumnTest {
                    column: column.to_owned(),
                    sql: printer.conjunct(&test)?,
                    is_optional: *is_optional,
                })
            })
        });
        Some(tests.collect())
    }
}

/// The column that a condition compares with constants, and the condition in one spelling.
fn plain_test(condition: &Condition) -> Option<(&str, Condition)> {
    match condition {
        Condition::Null(Term::Column(cell), _) => Some((&cell.name, condition.clone())),
        Condition::In(term @ Term::Column(cell), literals, holds) => {
            let mut literals = literals.clone();
            literals.sort();
            Some((&cell.name, Condition::In(term.clone(), literals, *holds)))
        }
        Condition::Joined(parts, false) => match &parts[..] {
            [null @ Condition::Null(..), other] | [other, null @ Condition::Null(..)] => {
                let ((column, test), (same, null)) = (plain_test(other)?, plain_test(null)?);
                (column == same).then(|| (column, Condition::any([test, null])))
            }
            _ => None,
        },
        _ => None,
    }
}
