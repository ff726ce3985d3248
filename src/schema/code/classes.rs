//! The tables that SqlSugar, FreeSql, XPO, OrmLite and NHibernate make from classes. Their rules
//! are in `orm`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::{Reader, Search};
use crate::csharp::{Index, Scope, TypeId};
use crate::model::{Location, ObjectName, Origin, Table, Warning, WarningId, sort_distinct};
use crate::orm::{
    ClassModel, ClassTable, Doubt, Library, PULL, Presence, is_split, nhibernate_tables,
};
use crate::schema::paths::{common_folder, project_folder};
use crate::schema::{Candidate, Draft, Kind, Nature};

/// A warning names this many tables.
const MAX_NAMED: usize = 5;

pub const SQLSUGAR: Reader = Reader {
    marks: &["Sugar", "InitTables"],
    is_model: true,
    read: |search| {
        Ok(read(
            search,
            Library::SqlSugar.read(search.index),
            "SqlSugar's classes",
        ))
    },
};

pub const FREESQL: Reader = Reader {
    marks: &["FreeSql", "SyncStructure", "IsPrimary", "[Table(Name"],
    is_model: true,
    read: |search| {
        Ok(read(
            search,
            Library::FreeSql.read(search.index),
            "FreeSql's classes",
        ))
    },
};

pub const XPO: Reader = Reader {
    marks: &["DevExpress.Xpo", "Session session"],
    is_model: true,
    read: |search| {
        Ok(read(
            search,
            Library::Xpo.read(search.index),
            "XPO's classes",
        ))
    },
};

/// OrmLite is often used on tables that something else makes, and its classes then tell too little.
/// So only a model that creates its tables counts.
pub const ORMLITE: Reader = Reader {
    marks: &["ServiceStack", "CreateTable"],
    is_model: true,
    read: |search| {
        let mut found = read(
            search,
            Library::OrmLite.read(search.index),
            "OrmLite's classes",
        );
        found.retain(|own| own.kind.nature == Nature::CreatingModel);
        Ok(found)
    },
};

pub const NHIBERNATE: Reader = Reader {
    marks: &["NHibernate", "ClassMap<", "ClassMapping<"],
    is_model: true,
    read: |search| {
        Ok(read(
            search,
            nhibernate_tables(search.index),
            "NHibernate's mappings",
        ))
    },
};

fn read<'i>(
    search: &Search<'i>,
    mut model: ClassModel<'i>,
    label: &'static str,
) -> Vec<Candidate<'i>> {
    let engine = model.other_engine.take().map(|(engine, location)| {
        let message = format!(
            "the code only ever selects {engine}, and its tables are read as SQL Server would get \
             them; if the database is not on SQL Server, prompts for T-SQL will not fit it"
        );
        Warning::at(WarningId::UncertainModel, location, message)
    });
    let databases = model.databases().into_iter();
    let mut found = Vec::from_iter(databases.filter_map(|tables| candidate(search, tables, label)));
    for candidate in &mut found {
        candidate.warnings.extend(engine.clone());
    }
    found
}

fn candidate<'i>(
    search: &Search<'i>,
    mut tables: Vec<ClassTable<'i>>,
    label: &'static str,
) -> Option<Candidate<'i>> {
    let index = search.index;
    let scope = |table: &ClassTable| index[table.class].scope();
    // The code that creates a database stands for all of it.
    let is_whole = tables
        .iter()
        .flat_map(|own| &own.creators)
        .any(|own| search.covers(*own));
    let is_added = |own: &ClassTable| index.is_in_package(index[own.class].scope());
    tables.retain(|own| is_whole || is_added(own) || search.covers(scope(own)));
    let created = tables
        .iter()
        .filter(|own| own.presence == Presence::Created)
        .count();
    let own = tables
        .iter()
        .filter(|own| own.presence != Presence::Foreign);
    let is_creating = created > 0 && created * 2 >= own.count();
    let path = path(index, &tables, is_whole && is_creating)?;

    let (draft, warnings) = draft(index, tables, is_creating);
    let nature = if is_creating {
        Nature::CreatingModel
    } else {
        Nature::Model
    };
    Some(Candidate::of_tables(
        &path,
        Kind { label, nature },
        draft,
        warnings,
    ))
}

fn draft(index: &Index, tables: Vec<ClassTable>, is_creating: bool) -> (Draft, Vec<Warning>) {
    let (mut draft, mut doubts) = (Draft::default(), BTreeMap::<Doubt, Vec<_>>::new());
    let mut note = |doubt, own: &ClassTable, column: Option<&str>| {
        let place = index.location(index[own.class].sites[0]);
        (doubts.entry(doubt).or_default()).push((own.table.name.with_part(column), place));
    };
    let (kept, left): (Vec<_>, Vec<_>) =
        (tables.into_iter()).partition(|own| left_out(own, is_creating).is_none());
    let owners = Vec::from_iter(kept.iter().map(|own| (own.table.name.folded(), own.class)));
    for own in left {
        let name = own.table.name.folded();
        let is_missing = owners.iter().all(|(other, _)| *other != name);
        if let Some(doubt) = left_out(&own, is_creating).filter(|_| is_missing) {
            note(doubt, &own, None);
        }
    }
    let mut positions = BTreeMap::new();
    for own in kept {
        let name = own.table.name.folded();
        // A class that extends an entity under the same name holds what a query adds to its rows.
        let extends = |(other, class): &(ObjectName, TypeId)| {
            *other == name && *class != own.class && index.derives_from(own.class, *class)
        };
        let has_share = own
            .entities
            .first()
            .is_some_and(|entity| entity.shares_table);
        if own.presence != Presence::Created && !has_share && owners.iter().any(extends) {
            continue;
        }
        for doubt in &own.doubts {
            note(doubt.clone(), &own, None);
        }
        for column in own
            .table
            .columns
            .iter()
            .filter(|own| own.sql_type.is_none())
        {
            let cause =
                "these columns' types are left out, as they are unknown or not SQL Server's:";
            note(Doubt::new(cause, PULL), &own, Some(&column.name));
        }
        let at = *positions.entry(name).or_insert(draft.tables.len());
        if let Some(first) = draft.tables.get_mut(at) {
            extend(first, own.table);
        } else {
            let origin = Origin {
                definition: Some(index.location(index[own.class].sites[0])),
                rows: None,
            };
            draft.origins.insert(own.table.name.clone(), origin);
            draft.tables.push(own.table);
        }
    }
    draft.tables.retain(|table| !table.columns.is_empty());
    (draft, doubts.into_iter().map(warning).collect())
}

/// Why the schema cannot state the table.
fn left_out(own: &ClassTable, is_creating: bool) -> Option<Doubt> {
    let cause = match own.presence {
        Presence::Declared if is_creating => {
            "nothing creates or queries these classes' tables, so they are left out:"
        }
        Presence::Foreign if is_creating => {
            "the application does not make these, which may be views, so they are left out:"
        }
        _ if is_split(&own.table.name.name) => {
            "there is one table for each period, named at run time, so these are left out:"
        }
        _ => return None,
    };
    Some(Doubt::new(
        cause,
        "if the database has them, `pull` the schema from the server",
    ))
}

/// The path to give `--schema` for these tables, which will also cover classes that are added
/// later: the code that creates them, or else the projects that declare them. `None` if all of the
/// classes are in packages.
fn path(index: &Index, tables: &[ClassTable], by_creators: bool) -> Option<PathBuf> {
    let own = tables
        .iter()
        .filter(|own| !index.is_in_package(index[own.class].scope()));
    let files = |scopes: Vec<Scope>| {
        let mut files: Vec<&Path> = scopes.into_iter().map(|own| index.path(own)).collect();
        sort_distinct(&mut files);
        files
    };
    let classes = files(own.map(|own| index[own.class].scope()).collect());
    let creators = files(tables.iter().flat_map(|own| own.creators.clone()).collect());
    Some(match (&creators[..], &tables.first()?.database) {
        _ if classes.is_empty() => return None,
        // One piece of code may create several databases.
        (_, Some(_)) => common_folder(classes),
        ([only], _) if by_creators => only.to_path_buf(),
        ([_, ..], _) if by_creators => common_folder(creators),
        _ => {
            let folders = Vec::from_iter(classes.iter().map(|file| project_folder(file).join("*")));
            common_folder(folders.iter().map(PathBuf::as_path))
        }
    })
}

/// Adds another class's share of a table.
fn extend(table: &mut Table, mut other: Table) {
    other
        .columns
        .retain(|own| table.column(&own.name).is_none());
    other
        .foreign_keys
        .retain(|own| !table.foreign_keys.contains(own));
    table.columns.extend(other.columns);
    table.foreign_keys.extend(other.foreign_keys);
    table.unique_keys.extend(other.unique_keys);
    if table.primary_key.is_empty() {
        table.primary_key = other.primary_key;
    }
}

fn warning((doubt, mut tables): (Doubt, Vec<(String, Location)>)) -> Warning {
    tables.sort();
    tables.dedup_by(|a, b| a.0 == b.0);
    let names = Vec::from_iter(tables.iter().take(MAX_NAMED).map(|(name, _)| name.as_str()));
    let more = match tables.len() - names.len() {
        0 => String::new(),
        more => format!(" and {more} more"),
    };
    Warning {
        location: doubt
            .location
            .or(tables.first().map(|(_, own)| own.clone())),
        message: format!(
            "{} {}{more}; {}",
            doubt.cause,
            names.join(", "),
            doubt.remedy
        ),
        id: WarningId::UncertainModel,
    }
}
