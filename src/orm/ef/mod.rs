//! Entity Framework Core and EF6 code first.
//!
//! A context's configuration is run by the C# evaluator, with `builder` standing in for the
//! library and writing to a `Draft`. The conventions then fill in what the draft leaves open.
//! `entities` gives the result to `bind`, and `database` gives it as a source of the schema.

mod annotations;
mod builder;
mod connection;
mod context;
mod conversion;
mod database;
mod discovery;
mod discriminator;
mod draft;
mod encoding;
mod entities;
mod facets;
mod foreign_keys;
mod hierarchy;
mod in_sight;
mod json;
mod link_tables;
mod names;
mod naming;
mod options;
mod pairing;
mod plural;
mod primary_keys;
mod relationship;
mod seeds;
pub mod store;
mod stored_form;

use rayon::prelude::*;

pub use connection::share_a_connection;
pub use context::set_element;
pub use database::{ContextDatabase, context_databases};
pub use in_sight::ConversionsInSight;
pub use plural::plurals;

use super::EntityModel;
use crate::csharp::Index;

/// A position in `Draft::types`.
type DraftId = usize;

/// Several times what a model of a thousand entities with loops over all their properties takes.
const CONFIGURATION_STEPS: usize = 20_000_000;

/// One model for each context that may be configured for SQL Server.
pub fn models(index: &Index) -> Vec<EntityModel<'_>> {
    let contexts = context::find(index);
    let models = contexts.into_par_iter().map(|context| {
        let mut evaluator = builder::configure(index, context, CONFIGURATION_STEPS);
        entities::finish(&mut evaluator)
    });
    models.collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::csharp::{StoredForm, on_deep_stack};
    use crate::orm::Form;

    /// The form of an enum that these statements configure in a thousand steps, and the warnings.
    fn configured(statements: &str) -> (Form, String) {
        let index = Index::from_source(&format!(
            "enum Status {{ New, Paid }} class Order {{ public Status Status {{ get; set; }} }}
             class Shop : DbContext {{
                 public DbSet<Order> Orders {{ get; set; }}
                 protected override void OnModelCreating(ModelBuilder b) {{ {statements} }}
             }}"
        ));
        let form = on_deep_stack(|| {
            let mut builder = builder::configure(&index, context::find(&index).remove(0), 1000);
            let model = entities::finish(&mut builder);
            model.entities[0].properties[0].form.clone()
        });
        let warnings = index.take_warnings();
        (form, warnings.iter().map(ToString::to_string).collect())
    }

    #[test]
    fn past_a_limit_it_is_named_and_no_form_is_assumed() {
        let loops = "var n = new[] { 1, 2, 3, 4, 5, 6, 7, 8, 9, 10 };
            foreach (var i in n) foreach (var j in n) foreach (var k in n) b.Entity<Order>();";
        for (statements, limit) in [
            (loops, "1000 steps"),
            ("OnModelCreating(b);", "32 nested calls"),
            ("OnModelCreating(b); OnModelCreating(b);", "32 nested calls"),
        ] {
            let (form, warnings) = configured(statements);
            assert_eq!(form, Form::Converted(StoredForm::Unknown));
            let expected =
                format!("test.cs:2: this context's configuration passed the limit of {limit}");
            assert!(warnings.contains(&expected), "{warnings}");
        }
    }

    #[test]
    fn recursion_under_an_unknown_condition_costs_nothing_after_it() {
        let (form, warnings) = configured(
            "if (Package.Again) { OnModelCreating(b); OnModelCreating(b); }
             b.Entity<Order>().Property(o => o.Status).HasConversion<string>();",
        );
        assert_eq!(form, Form::Converted(StoredForm::Name));
        assert_eq!(warnings, "");
    }
}
