//! Labels that the code gives to the members of an enum, or of a class that is used as one.

use rustc_hash::FxHashMap;

use super::conventions::Conventions;
use super::{labels_of, report_faults};
use crate::bind::descriptions::Siblings;
use crate::csharp::{Index, Member, TypeId};
use crate::model::{Binding, Label, Schema, simple_name};

/// By the member's name.
type Labels<'i> = FxHashMap<&'i str, Vec<Label>>;

pub fn label(index: &Index, schema: &mut Schema) {
    let conventions = Conventions::new(index);
    let mut lists = FxHashMap::<TypeId, Labels>::default();
    let columns = schema.tables.iter_mut().flat_map(|t| &mut t.columns);
    for binding in columns.flat_map(|column| column.meaning.all_bindings_mut()) {
        let Some(list) = declared_type(index, binding) else {
            continue;
        };
        let labels = (lists.entry(list)).or_insert_with(|| of_list(index, &conventions, list));
        for value in &mut binding.values {
            let own = labels.get(value.name_in_code()).into_iter().flatten();
            value.labels.extend(own.cloned());
        }
    }
}

fn declared_type(index: &Index, binding: &Binding) -> Option<TypeId> {
    let place = &binding.declaration.as_ref()?.location;
    let mut named = index.types_named(simple_name(&binding.id)).iter().copied();
    named.find(|&id| {
        index[id].full_name == binding.id && index.location(index[id].sites[0]) == *place
    })
}

fn of_list<'i>(index: &'i Index, conventions: &Conventions, list: TypeId) -> Labels<'i> {
    let members = index.members_of(list).filter(|member| member.holds_value());
    let labelled = members.map(|member| (&*member.name, of_member(index, conventions, member)));
    let mut all: Labels = labelled.collect();
    if all.values().all(Vec::is_empty) {
        return all;
    }
    let first = |labels: &[Label]| labels.first().map(|label| label.text.clone());
    let texts = all.iter().map(|(name, labels)| (*name, first(labels)));
    let siblings = Siblings::new(&index[list].name, texts);
    all.retain(|name, labels| first(labels).is_some_and(|text| !siblings.is_pasted(name, &text)));
    all
}

fn of_member(index: &Index, conventions: &Conventions, member: &Member) -> Vec<Label> {
    let caption = index.caption(&member.attributes, member.owner);
    let name = caption.name.or_else(|| conventions.text_of(member));
    if name.is_none() && caption.short_name.is_none() && caption.description.is_none() {
        return Vec::new();
    }
    let (symbol, place) = (index.symbol(member.id), index.location(member.site));
    let labels = |text| labels_of(index, text, &symbol, &place);
    let mut all = Vec::from_iter(name.iter().chain(&caption.short_name).flat_map(labels));
    match (&name, &caption.description) {
        // A member with no name is shown by its description. The neutral text is already the
        // value's description, so only translations become labels.
        (None, Some(text)) => all.extend(labels(text).into_iter().filter(|l| l.language.is_some())),
        (Some(_), Some(text)) => report_faults(index, text, &place),
        (_, None) => {}
    }
    all
}
