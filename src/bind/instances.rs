//! An enum-like class that is stored in its owner's table, as an owned or complex type.

use rustc_hash::FxHashSet;

use super::form::binding;
use crate::csharp::{CodeList, CodeListKind, ExprKind, Index, StoredForm, walk};
use crate::model::{Binding, Column, Evidence, EvidenceKind};
use crate::orm::{Entity, Form, Property};

/// The instances, if the property tells them apart and the code makes no others.
pub fn owned_part(
    index: &Index,
    entity: &Entity<'_>,
    property: &Property,
    column: &Column,
) -> Option<Binding> {
    let is_plain = entity.shares_table && !matches!(property.form, Form::Converted(_));
    let member = property.member.filter(|_| is_plain)?;
    let list = index.code_list(entity.class);
    let list = list.filter(|list| list.kind == CodeListKind::Instances)?;
    let literals = index.instance_values(&list, &property.name)?;
    let distinct: FxHashSet<_> = literals.iter().flatten().collect();
    if distinct.len() < literals.len() || has_other_instances(index, &list) {
        return None;
    }
    let evidence = vec![Evidence {
        kind: EvidenceKind::Constants,
        symbol: index.symbol(member),
        location: Some(property.location.clone()),
    }];
    let form = StoredForm::Converted(literals);
    binding(index, &list, &form, None, column, evidence)
}

/// A class with a few well-known instances, such as `Money.Zero`, has many more.
fn has_other_instances(index: &Index, list: &CodeList) -> bool {
    let class = &index[list.ty];
    let mut users = index.mentioning(&class.name);
    users.extend(&class.members);
    users.retain(|user| !list.members.iter().any(|member| member.id == *user));
    let mut code = users.into_iter().flat_map(|user| &index[user].code);
    code.any(|code| {
        let mut makes_one = false;
        walk(&index.body(code).statements, &mut |expr| {
            makes_one |=
                matches!(expr.kind, ExprKind::New(_)) && expr.ty.declared() == Some(list.ty);
        });
        makes_one
    })
}
