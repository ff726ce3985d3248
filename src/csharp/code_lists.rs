//! Types that list the values a column can hold: enums, and classes used as enums.

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::*;
use crate::model::{EnumDefinition, EnumMember, Literal, is_garbled, singular, word_lists, words};

#[derive(Debug, Clone)]
pub struct CodeList {
    pub ty: TypeId,
    pub kind: CodeListKind,
    pub flags: bool,
    pub members: Vec<CodeMember>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum CodeListKind {
    Enum,
    /// A class of constants of one type.
    Constants,
    /// A class whose static members are its only instances.
    Instances,
}

#[derive(Debug, Clone)]
pub struct CodeMember {
    pub id: MemberId,
    /// `None` for an instance, and where the source does not settle the value.
    pub value: Option<Constant>,
}

/// What a column holds for each member of a code list.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum StoredForm {
    Value,
    Name,
    /// One for each member, and `None` for a member that is never stored.
    Converted(Vec<Option<Literal>>),
    Unknown,
}

impl CodeList {
    /// Each member's value after an unchecked cast.
    pub fn values_as(&self, to: Primitive) -> Vec<Option<Literal>> {
        let cast = |member: &CodeMember| member.value.as_ref()?.cast(to)?.stored();
        self.members.iter().map(cast).collect()
    }
}

impl Index {
    pub fn code_list(&self, ty: TypeId) -> Option<CodeList> {
        let definition = Some(&self[ty]).filter(|ty| !is_garbled(&ty.full_name))?;
        let listed = |kind, members: Vec<&Member>| CodeList {
            ty,
            kind,
            flags: definition.attribute("Flags").is_some(),
            members: (members.iter())
                .filter(|member| !is_garbled(&member.name))
                .map(|member| CodeMember {
                    id: member.id,
                    value: self.member_constant(member.id),
                })
                .collect(),
        };
        if definition.kind == TypeKind::Enum {
            return Some(listed(CodeListKind::Enum, self.members_of(ty).collect()));
        }
        let statics = (self.members_of(ty))
            .filter(|m| m.holds_value() && m.modifiers.is_static && m.setter.is_none());
        let (instances, others): (Vec<_>, Vec<_>) = statics.partition(|m| {
            let is_own = m.ty.declared().is_some_and(|id| self.derives_from(id, ty));
            is_own && !m.modifiers.is_private
        });
        if instances.len() >= 2 {
            return Some(listed(CodeListKind::Instances, instances));
        }
        let constants = self.constants_that_look_like_codes(definition, others)?;
        let list = listed(CodeListKind::Constants, constants);
        let values: Option<FxHashSet<_>> = list.members.iter().map(|m| m.value.as_ref()).collect();
        (values?.len() >= 2).then_some(list)
    }

    /// Judged from declarations alone, so that most classes cost no parsing.
    fn constants_that_look_like_codes<'a>(
        &self,
        class: &TypeDef,
        mut statics: Vec<&'a Member>,
    ) -> Option<Vec<&'a Member>> {
        statics.retain(|m| m.ty.primitive().is_some() && !m.modifiers.is_private);
        let first = statics.first().filter(|_| statics.len() >= 2)?;
        let can_be_stored = first.ty == Type::STRING || first.ty.primitive()?.range().is_some();
        let is_service = !class.modifiers.is_static
            && (self.members_of(class.id))
                .any(|m| m.kind == MemberKind::Method && !m.modifiers.is_static);
        let settings = statics.iter().filter(|m| names_a_setting(&m.name)).count();
        let is_list = can_be_stored
            && !is_service
            && statics.iter().all(|member| member.ty == first.ty)
            && settings * 4 < statics.len()
            && !holds_settings(&class.name);
        is_list.then_some(statics)
    }

    /// The source's enums, sorted by full name.
    pub fn enums(&self) -> Vec<EnumDefinition> {
        let own = |ty: &&TypeDef| !self.is_in_package(ty.scope());
        let mut enums: Vec<_> = on_deep_stack(|| {
            (self.types.par_iter().filter(own))
                .filter(|ty| ty.kind == TypeKind::Enum && !is_garbled(&ty.full_name))
                .map(|ty| self.enum_definition(ty))
                .collect()
        });
        enums.sort_by(|a, b| a.id.cmp(&b.id));
        enums
    }

    fn enum_definition(&self, ty: &TypeDef) -> EnumDefinition {
        let legible = self.members_of(ty.id).filter(|m| !is_garbled(&m.name));
        let members = legible.map(|member| {
            let folded = self.fold_member(member.id);
            EnumMember {
                name: member.name.to_string(),
                value: folded.as_ref().and_then(|folded| folded.value.as_integer()),
                depends_on_build: folded.is_some_and(|folded| folded.unsettled),
                description: self.member_description(member.id),
                obsolete: member.attribute("Obsolete").is_some(),
            }
        });
        EnumDefinition {
            id: ty.full_name.clone(),
            flags: ty.attribute("Flags").is_some(),
            description: self.type_description(ty.id),
            members: members.collect(),
            location: self.location(ty.sites[0]),
        }
    }

    /// Whether the type may have members that its list lacks.
    pub fn may_lack_members(&self, ty: TypeId) -> bool {
        self[ty].has_syntax_error
            || self.members_of(ty).any(|member| is_garbled(&member.name))
            || self.has_conditional_members(ty)
    }

    /// Whether a build symbol could add members to the type that we did not see.
    fn has_conditional_members(&self, ty: TypeId) -> bool {
        let site = self[ty].sites[0];
        let text = &self.file(site.scope).text;
        let last = self
            .members_of(ty)
            .last()
            .map_or(site, |member| member.site);
        let rest = text
            .get(last.offset..)
            .filter(|_| last.scope.file == site.scope.file);
        let end = rest.and_then(|rest| rest.find('}')).unwrap_or_default();
        self.is_unsettled(site, last.offset + end)
    }
}

/// `OrderStatusConstants` says what its constants are; `AppConstants` and `Constants` do not.
fn holds_settings(class_name: &str) -> bool {
    let (lists, mut name) = (word_lists(), words(class_name));
    let last = name.pop().unwrap_or_default();
    if !lists.constants.vague_classes.has(&last) {
        return lists.constants.setting_classes.has(&last);
    }
    let subject = singular(&name.pop().unwrap_or_default());
    !lists.codes.kinds.has_ending_of(&subject) && !lists.code_columns.suffixes.has(&subject)
}

fn names_a_setting(name: &str) -> bool {
    let [first, .., last] = &words(name)[..] else {
        return false;
    };
    let lists = &word_lists().constants;
    lists.bounds.has(first) || lists.measures.has(last)
}
