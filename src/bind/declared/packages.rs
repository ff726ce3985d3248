//! The types of mapped members, and the base classes of entities, that only a package declares.

use crate::bind::mapping::Placed;
use crate::csharp::{Index, Type};
use crate::model::{PackageType, Schema, word_lists};
use crate::orm::instance_members;

pub fn package_types(index: &Index, placed: &[Placed<'_>], schema: &Schema) -> Vec<PackageType> {
    let mut found = Vec::new();
    for placed in placed {
        let table = &schema.tables[placed.table];
        for (member, ty) in instance_members(index, placed.entity.class) {
            let Some(name) = possible_enum(&ty) else {
                continue;
            };
            // An ORM that cannot tell the type from an entity leaves the member and its column out.
            let is_free = |at: &usize| placed.columns.iter().all(|(_, taken)| taken != at);
            let position = (placed.column_of(&member.name))
                .or_else(|| table.column_position(&member.name).filter(is_free));
            if let Some(position) = position.filter(|&at| table.columns[at].can_hold_codes()) {
                found.push(PackageType {
                    column: placed.column_name(position, schema),
                    name,
                    is_base: false,
                    symbol: index.symbol(member.id),
                    location: index.location(member.site),
                });
            }
        }
    }
    // The audit takes the last entry for a column, and a member's own type says more than a base
    // class.
    [inherited(index, placed, schema), found].concat()
}

/// The columns that no member accounts for, where the entity has members that cannot be read.
fn inherited(index: &Index, placed: &[Placed<'_>], schema: &Schema) -> Vec<PackageType> {
    let mut found = Vec::new();
    for own in placed.iter().filter(|own| !own.entity.shares_table) {
        let class = &index[own.entity.class];
        let Some(name) = index
            .unresolved_base(class.id)
            .and_then(Type::external_name)
        else {
            continue;
        };
        let sharers = placed.iter().filter(|other| other.table == own.table);
        let taken = Vec::from_iter(sharers.flat_map(|other| &other.columns).map(|(_, at)| *at));
        let columns = schema.tables[own.table].columns.iter().enumerate();
        let free = columns.filter(|(at, column)| column.can_hold_codes() && !taken.contains(at));
        found.extend(free.map(|(at, _)| PackageType {
            column: own.column_name(at, schema),
            name: name.to_owned(),
            is_base: true,
            symbol: class.full_name.clone(),
            location: index.location(class.sites[0]),
        }));
    }
    found
}

/// The type's name as written, if the source does not declare it and it may be an enum.
fn possible_enum(ty: &Type) -> Option<String> {
    let Type::External(name) = ty.without_nullable() else {
        return None;
    };
    let last = name.segments.last()?;
    let is_known = word_lists().names.no_enums.has(&last.name.to_lowercase());
    let parts: Vec<_> = name.segments.iter().map(|part| &*part.name).collect();
    (last.arguments.is_empty() && !is_known).then(|| parts.join("."))
}
