//! Finds the tables that have a class and that no code seems to use. The audit ranks them last.

use std::collections::{BTreeMap, BTreeSet};

use crate::csharp::{Index, MemberId};
use crate::model::{MappedMember, ObjectName};

/// Neither the table nor its class is named anywhere but in generated code and the class's file.
pub fn tables(index: &Index, members: &[MappedMember]) -> BTreeSet<ObjectName> {
    let mut by_table = BTreeMap::<_, (BTreeSet<_>, BTreeSet<_>)>::new();
    for member in members {
        let table = &member.column.table;
        let (names, files) = by_table.entry(table).or_default();
        names.insert(&*table.name);
        names.extend(member.symbol.rsplit('.').nth(1));
        files.insert(&member.location.file);
    }
    let mapped = by_table.len();
    by_table.retain(|_, (names, files)| {
        let is_use = |user: MemberId| {
            let file = index.location(index[user].site).file;
            let is_generated = file
                .to_string_lossy()
                .to_lowercase()
                .ends_with(".designer.cs");
            !is_generated && !files.contains(&file)
        };
        !names
            .iter()
            .flat_map(|name| index.mentioning(name))
            .any(is_use)
    });
    // The code that was given holds only the model, which says nothing of what is used.
    if by_table.len() == mapped {
        return BTreeSet::new();
    }
    by_table.into_keys().cloned().collect()
}
