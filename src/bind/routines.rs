//! Which of the schema's functions and procedures the artifacts may offer.

use std::collections::BTreeSet;

use super::notes::{hidden_columns, is_named_in};
use crate::model::{
    ColumnName, Reach, Reasoning, Routine, RoutineKind, Schema, Synonym, Table, cut_before,
};

/// Takes them from the schema, which must still have what the notes hide.
pub fn offered(schema: &mut Schema, reasoning: &Reasoning, with_procedures: bool) -> Vec<Routine> {
    let mut routines = std::mem::take(&mut schema.routines);
    routines.retain(|routine| with_procedures || routine.kind != RoutineKind::Procedure);
    if routines.is_empty() {
        return routines;
    }
    let hidden = hidden_columns(&schema.tables, reasoning);
    if !hidden.is_empty() {
        withhold(&mut routines, &hidden, &schema.tables);
    }
    for routine in &mut routines {
        routine.reach = Reach::default();
    }
    routines
}

/// Keeps the synonyms for what is shown, each with its target spelled as that declares it.
pub fn aim_synonyms(synonyms: &mut Vec<Synonym>, schema: &Schema, routines: &[Routine]) {
    synonyms.retain_mut(|synonym| {
        let table = schema.table(&synonym.target).map(|table| &table.name);
        let mut routines = routines.iter().map(|routine| &routine.name);
        let target = table.or_else(|| routines.find(|name| name.matches(&synonym.target)));
        target.is_some_and(|target| {
            synonym.target.clone_from(target);
            true
        })
    });
}

fn withhold(routines: &mut Vec<Routine>, hidden: &BTreeSet<ColumnName>, tables: &[Table]) {
    let mut hidden_tables = BTreeSet::new();
    let mut shown_names = BTreeSet::new();
    for table in tables {
        let names = table.columns.iter().map(|column| &column.name);
        let shown =
            Vec::from_iter(names.filter(|name| !hidden.contains(&table.name.column(*name))));
        match shown.is_empty() {
            true => _ = hidden_tables.insert(&table.name),
            false => {
                let names = shown.into_iter().chain([&table.name.name]);
                shown_names.extend(names.map(|name| name.to_lowercase()));
            }
        }
    }
    // The columns of a hidden table have names such as `Date`, which anything may use.
    let columns = hidden.iter().filter(|c| !hidden_tables.contains(&c.table));
    let names = (columns.map(|c| &c.column)).chain(hidden_tables.iter().map(|table| &table.name));
    let names = Vec::from_iter(names.filter(|name| !shown_names.contains(&name.to_lowercase())));
    let folded = BTreeSet::from_iter(names.iter().map(|name| name.to_lowercase()));
    routines.retain(|routine| {
        let own = routine
            .fields()
            .map(|field| field.name.trim_start_matches('@'));
        let mut own = own.chain([&*routine.name.name]);
        let tied = routine.fields().flat_map(|field| &field.column);
        let mut columns = routine.reach.columns.iter().chain(tied);
        !routine.reach.is_open
            && !routine
                .reads
                .iter()
                .any(|name| hidden_tables.contains(name))
            && !columns.any(|own| hidden.contains(own))
            && !own.any(|name| folded.contains(&name.to_lowercase()))
    });
    for text in routines.iter_mut().flat_map(Routine::descriptions_mut) {
        cut_before(text, |text| {
            names.iter().any(|name| is_named_in(text, name))
        });
    }
}
