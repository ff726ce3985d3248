//! The field that the compiler makes for a property whose accessors say `field`.

use std::sync::OnceLock;

use super::declarations::Shape;
use super::lexer::Lexer;
use super::outline::Outline;
use super::*;

pub const KEYWORD: &str = "field";

/// One that no source can write.
pub fn name(property: &Member) -> String {
    format!("{}.{KEYWORD}", property.name)
}

/// The field takes the property's initialiser, and an accessor with no body gets one that uses it.
pub fn add(outline: &mut Outline, source: &str) {
    let says_field = |code: &Code| {
        let text = source.get(code.range.clone()).unwrap_or_default();
        code.role != Role::Value
            && text.contains(KEYWORD)
            && Lexer::new(text).any(|(_, range)| text.get(range) == Some(KEYWORD))
    };
    for at in 0..outline.members.len() {
        let id = MemberId(outline.members.len() as u32);
        let property = &mut outline.members[at];
        if property.kind != MemberKind::Property || !property.code.iter().any(says_field) {
            continue;
        }
        for (role, accessor) in [
            (Role::Getter, property.getter),
            (Role::Setter, property.setter),
        ] {
            if accessor.is_some() && property.code(role).is_none() {
                property.code.push(Code {
                    role,
                    scope: property.site.scope,
                    range: property.site.offset..property.site.offset,
                    shape: Shape::AutomaticAccessor,
                    lowered: OnceLock::new(),
                });
            }
        }
        let mut site = property.site;
        site.scope.member = Some(id);
        let field = Member {
            id,
            owner: property.owner,
            name: name(property).into(),
            kind: MemberKind::Field,
            modifiers: Modifiers {
                is_private: true,
                is_static: property.modifiers.is_static,
                ..Modifiers::default()
            },
            ty: property.ty.clone(),
            type_parameters: Vec::new(),
            parameters: Vec::new(),
            attributes: Vec::new(),
            getter: None,
            setter: None,
            code: (property
                .code
                .extract_if(.., |code| code.role == Role::Value))
            .collect(),
            site,
        };
        outline.members.push(field);
    }
}
