//! Each data library's rules for which class is which table, and which member is which column.

mod code_first;
pub mod dapper;
mod dapper_contrib;
mod edmx;
mod ef;
mod entity;
mod linq2db;
mod linq_to_sql;
mod nhibernate;
pub mod nop;
mod poco;
mod shared;

use rustc_hash::FxHashSet;

pub use code_first::{ClassModel, ClassTable, Doubt, Library, PULL, Presence};
pub use ef::store as ef_store;
pub use ef::{ContextDatabase, context_databases};
pub use ef::{ConversionsInSight, share_a_connection};
pub use entity::*;
pub use nhibernate::tables as nhibernate_tables;
pub use shared::members::{instance_members, property};

use crate::csharp::Index;

/// The models of every library that the source uses.
pub fn models(index: &Index) -> Vec<EntityModel<'_>> {
    let mut models = overruled(ef::models(index), edmx::models(index));
    models.extend(linq_to_sql::models(index));
    models.extend(overruled(
        vec![linq2db::model(index)],
        vec![nop::model(index)],
    ));
    models.extend([
        nhibernate::model(index),
        poco::npoco(index),
        poco::petapoco(index),
    ]);
    models.push(dapper_contrib::model(index, &models));
    models.extend(code_first::models(index));
    models
}

/// Both sets of models, where a library's conventions do not apply to a class whose mapping is
/// supplied from outside it, as a designer's file supplies Entity Framework's.
fn overruled<'i>(
    mut conventional: Vec<EntityModel<'i>>,
    supplied: Vec<EntityModel<'i>>,
) -> Vec<EntityModel<'i>> {
    let entities = supplied.iter().flat_map(|model| &model.entities);
    let classes: FxHashSet<_> = entities.map(|entity| entity.class).collect();
    for model in &mut conventional {
        (model.entities).retain(|entity| !classes.contains(&entity.class));
    }
    conventional.extend(supplied);
    conventional
}
