//! Works out what each column means, from the code and the schema.
//!
//! Two questions are kept apart: which member is which column, and which enum a member carries.
//! Each source of evidence makes claims, and `resolve` ranks them.

mod captions;
mod contradictions;
mod declared;
mod descriptions;
mod documents;
mod filters;
mod form;
mod formulas;
mod idle;
mod instances;
mod keys;
mod labels;
mod lookups;
mod mapping;
mod namesakes;
mod notes;
mod owners;
mod queries;
mod ranks;
mod relations;
mod resolve;
pub mod routines;
mod seeded_rows;
mod snapshot;
mod stand_ins;
mod translate;
mod unbound;
mod units;
mod value_lists;

use crate::csharp::{self, CodeList, Index, StoredForm};
use crate::flow::{self, ColumnId, Columns, Library};
use crate::model::{Claim, Rank, Reasoning, Schema, Warning};
use crate::notes::Notes;
use crate::orm;
use crate::schema::Evidence;
use contradictions::Contradictions;
pub use notes::{hide, prepare};
pub use queries::table_reads;
pub use unbound::unbound_enums;

/// A copy of a copy is followed this far.
const MAX_COPIES: usize = 8;

/// Fills in the `meaning` of every table and column. `past_peak` is called once the memory that
/// following values takes has been given back.
pub fn bind(
    index: Option<&Index>,
    library: &Library,
    notes: &Notes,
    schema: &mut Schema,
    warnings: &mut Vec<Warning>,
    past_peak: impl FnOnce(),
) -> Reasoning {
    let mut reasoning = Reasoning::default();
    let (columns, equalities) = match index {
        Some(index) => csharp::on_deep_stack(|| read_code(index, library, schema, &mut reasoning)),
        None => Default::default(),
    };
    csharp::give_back_memory();
    past_peak();
    warnings.extend(index.iter().flat_map(|index| index.take_warnings()));
    flow::joins::add(schema, equalities, &columns);
    reasoning.claims.extend(columns.claims(schema));
    csharp::on_deep_stack(|| notes::apply(notes, index, schema, &mut reasoning));
    warnings.extend(reasoning.stale_notes.iter().map(Warning::from));
    let contradictions = Contradictions::find(schema);
    settle(&columns, &contradictions, schema, &mut reasoning);
    contradictions.open_value_lists(schema);
    value_lists::fill(schema, &reasoning.claims, &columns);
    notes::overrule_conditions(schema, &reasoning);
    documents::yield_to_bindings(schema);
    owners::narrow_joins(schema);
    labels::label_values(index, schema, &reasoning, warnings);
    reasoning
}

/// A column that copies another is judged again once that one is bound.
fn settle(
    columns: &Columns,
    contradictions: &Contradictions,
    schema: &mut Schema,
    reasoning: &mut Reasoning,
) {
    let (mut flowing, stated): (Vec<_>, Vec<_>) = reasoning
        .claims
        .drain(..)
        .partition(|claim| claim.rank == Rank::Flow);
    for _ in 0..MAX_COPIES {
        reasoning.claims = resolve::resolve(
            [&stated[..], &flowing].concat(),
            &reasoning.noted,
            contradictions,
            schema,
        );
        let before = std::mem::replace(&mut flowing, columns.claims(schema));
        let outline = |claim: &Claim| {
            (
                claim.column.clone(),
                claim.reason,
                claim.binding.id.clone(),
                claim.binding.complete,
            )
        };
        if before.iter().map(outline).eq(flowing.iter().map(outline)) {
            break;
        }
    }
    for (ColumnId { table, column }, values_when) in columns.values_when(schema) {
        let declared = &mut schema.tables[table].columns[column].meaning.values_when;
        if declared.is_empty() {
            *declared = values_when;
        }
    }
}

fn read_code(
    index: &Index,
    library: &Library,
    schema: &mut Schema,
    reasoning: &mut Reasoning,
) -> (Columns, Vec<flow::joins::Equality>) {
    let models;
    (models, reasoning.enums) = rayon::join(|| entity_models(index, schema), || index.enums());
    let placed = mapping::place(&models, schema);
    mapping::record(index, &placed, schema, reasoning);
    reasoning.idle_tables = idle::tables(index, &reasoning.mapped_members);
    reasoning.claims = declared::claims(index, &placed, schema);
    declared::separate_siblings(index, &placed, &mut reasoning.claims, schema);
    reasoning.package_types = declared::package_types(index, &placed, schema);
    reasoning
        .leads
        .extend(namesakes::leads(index, &placed, schema));
    declared::list_discriminators(index, &placed, schema);
    declared::list_booleans(index, &placed, schema);
    relations::add_joins(&placed, schema);
    seeded_rows::add(&placed, schema);
    seeded_rows::copy_those_of_enums(&reasoning.enums, schema);
    filters::add_filters(index, &placed, schema);
    formulas::add_formulas(index, &placed, schema);
    descriptions::describe(index, &placed, schema);
    labels::name_columns_and_tables(index, &placed, schema);
    let found = follow_values(index, library, &placed, schema, reasoning);
    for (ColumnId { table, column }, unit) in found.units {
        schema.tables[table].columns[column].meaning.unit = Some(unit);
    }
    documents::add(index, &placed, found.documents, schema);
    (found.columns, found.equalities)
}

fn follow_values(
    index: &Index,
    library: &Library,
    placed: &[mapping::Placed],
    schema: &Schema,
    reasoning: &mut Reasoning,
) -> flow::Findings {
    let mappings = &mapping::mappings(placed, schema);
    let binder = &|list: &CodeList, form: &StoredForm, several, column: ColumnId| {
        let rows = lookups::Rows::behind(&column.name(schema), schema)
            .filter(|_| *form == StoredForm::Name);
        let better = rows.and_then(|rows| rows.better_form(index, list));
        form::binding(
            index,
            list,
            better.as_ref().unwrap_or(form),
            several,
            column.of(schema).1,
            Vec::new(),
        )
    };
    flow::analyse(
        &flow::Inputs {
            index,
            schema,
            library,
            mappings,
            binder,
            measurements: &units::declared(index, library, placed),
        },
        reasoning,
    )
}

fn entity_models<'i>(index: &'i Index, schema: &Schema) -> Vec<orm::EntityModel<'i>> {
    let mut models = orm::models(index);
    if let Some(misfit) = Evidence::of_models(index, &models).misfit(schema) {
        index.warn(misfit);
    }
    models.push(snapshot::model(index, schema, &models));
    models.push(stand_ins::model(
        index,
        schema,
        &mapping::place(&models, schema),
    ));
    models
}
