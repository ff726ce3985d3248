//! Works out what each column means, from the code and the schema.
//!
//! Two questions are kept apart: which member is which column, and which enum a member carries.
//! Each source of evidence makes claims, and `resolve` ranks them.

mod declared;
mod descriptions;
mod filters;
mod flow;
mod form;
mod idle;
mod instances;
mod keys;
mod mapping;
mod namesakes;
mod naming;
mod notes;
mod relations;
mod resolve;
mod seeded_rows;
mod snapshot;
mod stand_ins;
mod unbound;
mod value_lists;

use std::path::PathBuf;

use crate::csharp::{self, Index};
use crate::model::{Reasoning, Schema, Warning};
use crate::notes::Notes;
use crate::orm;
pub use notes::hide;
pub use unbound::unbound_enums;

/// Fills in the `meaning` of every table and column.
///
/// `library` has the path and text of each of the user's files of library rows.
pub fn bind(
    index: Option<&Index>,
    _library: &[(PathBuf, String)],
    notes: &Notes,
    schema: &mut Schema,
    warnings: &mut Vec<Warning>,
) -> Reasoning {
    let mut reasoning = Reasoning::default();
    if let Some(index) = index {
        csharp::on_deep_stack(|| read_code(index, schema, &mut reasoning));
        warnings.extend(index.take_warnings());
    }
    flow::joins::add(schema, flow::joins::in_procedures(schema));
    csharp::on_deep_stack(|| notes::apply(notes, index, schema, &mut reasoning));
    warnings.extend(reasoning.stale_notes.iter().map(Warning::from));
    reasoning.claims = resolve::resolve(reasoning.claims, &reasoning.noted, schema);
    value_lists::fill(schema, &reasoning.claims);
    notes::overrule_conditions(schema, &reasoning);
    reasoning
}

fn read_code(index: &Index, schema: &mut Schema, reasoning: &mut Reasoning) {
    reasoning.enums = index.enums();
    let mut models = orm::models(index);
    models.push(snapshot::model(index, schema, &models));
    models.push(stand_ins::model(
        index,
        schema,
        &mapping::place(&models, schema),
    ));
    let placed = mapping::place(&models, schema);
    mapping::record(index, &placed, schema, reasoning);
    reasoning.idle_tables = idle::tables(index, &reasoning.mapped_members);
    reasoning.claims = declared::claims(index, &placed, schema);
    reasoning.package_types = declared::package_types(index, &placed, schema);
    reasoning
        .leads
        .extend(namesakes::leads(index, &placed, schema));
    declared::list_discriminators(index, &placed, schema);
    relations::add_joins(&placed, schema);
    seeded_rows::add(&placed, schema);
    filters::add_filters(index, &placed, schema);
    descriptions::describe(index, &placed, schema);
    let found = flow::analyse(index, schema, &mapping::mappings(&placed, schema));
    reasoning.claims.extend(found.claims);
    flow::joins::add(schema, found.equalities);
}
