//! Entity Framework Core and EF6 code first.
//!
//! A context's configuration is run by the C# evaluator, with `builder` standing in for the
//! library and writing to a `Draft`. The conventions then fill in what the draft leaves open.

mod builder;
mod context;
mod conversion;
mod discovery;
mod discriminator;
mod draft;
mod entities;
mod foreign_keys;
mod in_sight;
mod names;
mod options;
mod plural;
mod seeds;

use rayon::prelude::*;

pub use in_sight::ConversionsInSight;

use super::EntityModel;
use crate::csharp::Index;

/// One model for each context that may be configured for SQL Server.
pub fn models(index: &Index) -> Vec<EntityModel<'_>> {
    let contexts = context::find(index);
    let models = contexts.into_par_iter().map(|context| {
        let mut evaluator = builder::configure(index, context);
        entities::finish(&mut evaluator)
    });
    models.collect()
}
