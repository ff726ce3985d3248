//! Which enum a plain column holds, from everything that is written to it and read from it.
//!
//! Every body is sketched, each sketch is summarised, and the members are solved. That leaves
//! effects on columns, which `evidence` sorts by column and `verdict` judges, once.

mod calls;
mod codes;
mod contents;
mod context;
mod documents;
mod effect;
mod evidence;
mod handlers;
pub mod joins;
mod judge;
#[cfg(test)]
mod laws;
mod library;
mod lists;
mod serialized;
mod sketch;
mod solve;
mod summary;
mod text;
mod traces;
mod units;
mod value;
mod verdict;

use rayon::prelude::*;

use crate::csharp::{CodeList, Index, MemberId, StoredForm, TypeId, give_back_memory};
use crate::model::{Binding, ColumnName, ListForm, Reasoning, Schema, Unit};
use context::Context;
pub use documents::Document;
pub use judge::Columns;
pub use library::Library;
use summary::Program;
pub use units::Measurement;
pub use value::ColumnId;

/// Bodies differ much in size, so larger jobs leave one core to finish alone.
const MEMBERS_PER_JOB: usize = 64;

/// A mapped member with no converter, and its column.
pub struct Mapping {
    pub column: ColumnName,
    /// The entity or owned class through which the member is seen.
    pub class: TypeId,
    pub member: MemberId,
}

/// The literals that a column would hold for a list in some form, if it can.
pub type Binder<'a> =
    &'a dyn Fn(&CodeList, &StoredForm, Option<ListForm>, ColumnId) -> Option<Binding>;

pub struct Inputs<'a> {
    pub index: &'a Index,
    pub schema: &'a Schema,
    pub library: &'a Library,
    pub mappings: &'a [Mapping],
    pub binder: Binder<'a>,
    /// The units that value converters show.
    pub measurements: &'a [(ColumnId, Measurement)],
}

pub struct Findings {
    pub columns: Columns,
    pub equalities: Vec<joins::Equality>,
    pub units: Vec<(ColumnId, Unit)>,
    pub documents: Vec<(ColumnId, Document)>,
}

/// Also adds its blind spots, leads and uses of columns as codes to the reasoning.
pub fn analyse(inputs: &Inputs, reasoning: &mut Reasoning) -> Findings {
    let index = inputs.index;
    let context = Context::new(index, inputs.schema, inputs.library, inputs.mappings);
    // Symbols set the order, so that moving code changes no evidence.
    let mut members: Vec<_> = index
        .members()
        .filter(|member| !member.code.is_empty() || member.is_constructor())
        .collect();
    members.par_sort_by_key(|member| {
        (
            &index[member.owner].full_name,
            &member.name,
            member.parameters.len(),
        )
    });
    let sketched: Vec<_> = members
        .par_iter()
        .with_max_len(MEMBERS_PER_JOB)
        .map(|member| sketch::sketch(&context, member))
        .collect();
    index.end_bulk_parsing();
    let mut program = Program::new(&context);
    let mut sketches = Vec::with_capacity(sketched.iter().map(|found| found.units.len()).sum());
    for found in sketched {
        sketches.extend(found.units);
        for (pair, name) in found.set_by_hand {
            program.set_by_hand.entry(pair).or_default().push(name);
        }
    }
    let effects = solve::summarise(&mut program, sketches);
    give_back_memory();
    let solution = solve::Solution::new(&program, effects);
    let mut gathered = evidence::Gathered::new(&program, &solution);
    gathered.add_schema();

    traces::record(&gathered, reasoning);
    Findings {
        columns: lists::columns(&gathered, inputs.binder),
        equalities: joins::in_code(&gathered),
        units: units::judge(&gathered, inputs.measurements),
        documents: documents::judge(&gathered),
    }
}
