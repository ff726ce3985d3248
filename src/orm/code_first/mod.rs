//! The libraries that make tables from classes: SqlSugar, FreeSql, XPO and OrmLite.
//!
//! Each states its rules once, as `ClassTable`s. Their entities bind enums whatever the schema's
//! source is, and their tables are a source themselves.

mod classes;
mod filters;
mod freesql;
mod host;
mod links;
mod marks;
mod ormlite;
mod settings;
mod sites;
mod sqlsugar;
mod table;
mod xpo;

pub use table::{ClassTable, Doubt, PULL, Presence, object_name, system_name};

use super::EntityModel;
use crate::csharp::Index;
use crate::model::Location;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Library {
    SqlSugar,
    FreeSql,
    Xpo,
    OrmLite,
}

/// What one library makes of the source.
#[derive(Default)]
pub struct ClassModel<'i> {
    pub tables: Vec<ClassTable<'i>>,
    /// Where another engine is named, when the code can select no SQL Server.
    pub other_engine: Option<(String, Location)>,
}

impl Library {
    pub fn read(self, index: &Index) -> ClassModel<'_> {
        match self {
            Self::SqlSugar => sqlsugar::read(index),
            Self::FreeSql => freesql::read(index),
            Self::Xpo => xpo::read(index),
            Self::OrmLite => ormlite::read(index),
        }
    }
}

impl<'i> ClassModel<'i> {
    /// The tables of each database, the default one first.
    pub fn databases(mut self) -> Vec<Vec<ClassTable<'i>>> {
        self.tables.sort_by(|a, b| a.database.cmp(&b.database));
        let mut all: Vec<Vec<ClassTable>> = Vec::new();
        for table in self.tables {
            match all.last_mut() {
                Some(last) if last[0].database == table.database => last.push(table),
                _ => all.push(vec![table]),
            }
        }
        all
    }
}

pub fn models(index: &Index) -> impl Iterator<Item = EntityModel<'_>> {
    let libraries = [
        Library::SqlSugar,
        Library::FreeSql,
        Library::Xpo,
        Library::OrmLite,
    ]
    .into_iter();
    let databases = libraries.flat_map(|library| library.read(index).databases());
    databases.map(|tables| EntityModel {
        entities: tables.into_iter().flat_map(|own| own.entities).collect(),
    })
}
