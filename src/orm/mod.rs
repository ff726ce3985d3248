//! Each data library's rules for which class is which table, and which member is which column.

mod dapper_contrib;
mod edmx;
mod ef;
mod entity;
mod linq2db;
mod linq_to_sql;
mod nhibernate;
mod ormlite;
mod poco;
mod shared;

pub use entity::*;

use crate::csharp::Index;

/// The models of every library that the source uses.
pub fn models(index: &Index) -> Vec<EntityModel<'_>> {
    let mut models = ef::models(index);
    models.extend(edmx::models(index));
    models.extend([
        linq_to_sql::model(index),
        linq2db::model(index),
        nhibernate::model(index),
        ormlite::model(index),
        poco::npoco(index),
        poco::petapoco(index),
        dapper_contrib::model(index),
    ]);
    models
}
