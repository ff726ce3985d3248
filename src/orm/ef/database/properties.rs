//! Writes each property with its column's name and facets, wherever they were stated.

use super::provider_types::provider_type;
use crate::csharp::LIBRARY_STRUCTS;
use crate::csharp::{Primitive, Type, TypeKind};
use crate::model::Literal;
use crate::orm::ef::DraftId;
use crate::orm::ef::builder::Builder;
use crate::orm::ef::context::Version;
use crate::orm::ef::discovery::{Mapped, Role};
use crate::orm::ef::discriminator::discriminator;
use crate::orm::ef::draft::{Draft, Strategy};
use crate::orm::ef::facets::Facets;
use crate::orm::ef::foreign_keys::ForeignKey;
use crate::orm::ef::store::{Generated, Property};
use crate::orm::ef::{entities, seeds};

const EF6_DISCRIMINATOR_LENGTH: i128 = 128;

/// Those that the type declares, its key first, with those of its complex types.
pub fn properties<'i>(
    builder: &mut Builder<'i>,
    id: DraftId,
    keys: &[ForeignKey<'i>],
) -> Vec<Property<'i>> {
    let draft = &mut builder.host.draft;
    for name in draft.types[id].period.clone().into_iter().flatten() {
        draft.types[id].property(&name).ty = Type::named("DateTime", Vec::new());
    }
    let mut members = draft.members(id);
    draft.doubt_unresolved_members(id, &members);
    members.retain(|mapped| draft.home(id, &mapped.name) == id);
    let key = draft.key(id);
    members.sort_by_key(|mapped| {
        key.iter()
            .position(|part| *part == mapped.name)
            .unwrap_or(key.len())
    });
    let mut properties = Vec::new();
    for mapped in members {
        match mapped.role {
            Role::Column => properties.extend(property(builder, id, &mapped, keys)),
            Role::Owned(inner) if builder.host.draft.is_complex(inner) => {
                properties.extend(complex(builder, id, &mapped, inner, keys));
            }
            _ => {}
        }
    }
    properties
}

fn complex<'i>(
    builder: &mut Builder<'i>,
    holder: DraftId,
    mapped: &Mapped<'i>,
    id: DraftId,
    keys: &[ForeignKey<'i>],
) -> Vec<Property<'i>> {
    let draft = &builder.host.draft;
    let is_optional = mapped
        .member
        .is_some_and(|member| member.modifiers.has_question_mark)
        && !draft.requires_navigation(holder, &mapped.name);
    if draft.types[id].json {
        return vec![Property {
            name: mapped.name.clone(),
            column: draft.types[id].json_column.clone(),
            required: !is_optional,
            ..Property::document()
        }];
    }
    let members = properties(builder, id, keys)
        .into_iter()
        .map(|member| Property {
            name: format!("{}.{}", mapped.name, member.name),
            in_optional: member.in_optional || is_optional,
            ..member
        });
    members.collect()
}

/// `None` if its column's name is not known.
fn property<'i>(
    builder: &mut Builder<'i>,
    id: DraftId,
    mapped: &Mapped<'i>,
    keys: &[ForeignKey<'i>],
) -> Option<Property<'i>> {
    let (draft, name) = (&builder.host.draft, &mapped.name);
    let mut configured = draft.configuration(id, name);
    let column = draft.column(id, name, &configured)?;
    let is_named = configured.column.is_set()
        || mapped
            .member
            .is_some_and(|m| draft.attributed_column(m).is_some());
    let bound = entities::property(builder, id, mapped, configured.clone(), keys);
    let discriminator_length = discriminator_length(builder, id, name);
    let draft = &builder.host.draft;
    let mut facets = draft.facets(id, name);
    draft.inherit_conversion(id, name, &mut configured, keys);
    configured.fill_from(&draft.bulk_rules(&mapped.ty));
    let (ty, usual_length) = provider_type(draft, &mapped.ty, &configured.conversions, &bound.form);
    let ty = if facets.has_unknown_type {
        Type::Unknown
    } else {
        ty
    };
    let own_keys = keys
        .iter()
        .filter(|key| key.dependent == id && key.properties.contains(name));
    let own_keys = Vec::from_iter(own_keys);
    let is_discriminator = draft.types[id].discriminator.as_ref() == Some(name);
    let is_key = !draft.is_complex(id) && draft.key(id).contains(name);
    let required = is_key
        || (facets.required)
            .unwrap_or_else(|| is_discriminator || draft.is_required(mapped, &facets, &own_keys));
    let shares_row = is_key
        && own_keys
            .iter()
            .any(|key| draft.tables(key.principal) == draft.tables(id));
    let counts = is_key && own_keys.is_empty() && draft.counts_by_convention(id, mapped);
    if draft.context.version == Version::Six
        && ty.external_name() == Some("Guid")
        && facets.generated == Some(Generated::OnAdd)
    {
        facets.default_sql = Some("newsequentialid()".to_owned());
    }
    let generated = facets.generated.unwrap_or(if counts {
        Generated::OnAdd
    } else {
        Generated::Never
    });
    let evaluated = facets
        .default_value
        .as_ref()
        .and_then(|(value, _)| seeds::stored(builder, &bound, value));
    let draft = &mut builder.host.draft;
    if ty == Type::Unknown && facets.column_type.is_none() {
        draft.doubt(
            Some(id),
            bound.location,
            "the type of a column is not known".to_owned(),
        );
    }
    // A converter that could not be evaluated changes what is written for the default.
    let is_plain = ty.primitive() == mapped.ty.primitive() && mapped.ty.declared().is_none();
    Some(Property {
        name: name.clone(),
        ty: if required || ty == Type::Unknown {
            ty
        } else {
            Type::Nullable(ty.into())
        },
        column: (is_named || !shares_row).then_some(column),
        column_type: facets.column_type,
        order: facets.order,
        required,
        in_optional: false,
        max_length: facets.max_length.or(discriminator_length).or(usual_length),
        precision: match (facets.precision, facets.scale) {
            (None, None) => None,
            (digits, scale) => Some((digits.unwrap_or(18), scale)),
        },
        ansi: facets.unicode == Some(false),
        fixed_length: facets.fixed_length == Some(true),
        concurrency_token: facets.concurrency_token == Some(true),
        generated,
        identity: facets.identity,
        default_value: facets
            .default_value
            .map(|(_, written)| written)
            .filter(|_| is_plain),
        default_sql: facets
            .default_sql
            .or(evaluated.as_ref().map(Literal::to_string)),
        computed: facets.computed,
        comment: bound.comment,
    })
}

/// From version 8, EF Core gives it the first Fibonacci number that holds every value.
fn discriminator_length(builder: &mut Builder<'_>, id: DraftId, name: &str) -> Option<i128> {
    let (index, draft) = (builder.index, &builder.host.draft);
    draft.types[id]
        .discriminator
        .as_ref()
        .filter(|own| *own == name)?;
    if draft.context.version == Version::Six {
        return Some(EF6_DISCRIMINATOR_LENGTH);
    }
    let settings = &index.project(index[draft.context.class].scope()).settings;
    let recent = settings.definition("NET8_0_OR_GREATER");
    let is_before_8 = recent.settled && !recent.holds;
    if is_before_8 || draft.property_type(id, name) != Type::STRING {
        return None;
    }
    let unnamed = draft
        .family(id)
        .into_iter()
        .filter(|id| draft.types[*id].discriminator_value.is_none());
    let mut lengths = Vec::from_iter(unnamed.map(|id| draft.class_name(id).chars().count()));
    lengths.extend(discriminator(builder, id)?.values.iter().filter_map(
        |value| match &value.stored {
            Literal::Text(text) => Some(text.chars().count()),
            Literal::Number(_) => None,
        },
    ));
    let longest = lengths.into_iter().max()? as i128;
    let sizes = std::iter::successors(Some((1, 1)), |(earlier, size)| {
        Some((*size, earlier + size))
    });
    sizes.map(|(_, size)| size).find(|size| *size >= longest)
}

impl<'i> Draft<'i> {
    fn is_required(&self, mapped: &Mapped<'i>, facets: &Facets, keys: &[&ForeignKey<'i>]) -> bool {
        let is_value_type = match &mapped.ty {
            Type::Primitive(primitive) => {
                !matches!(primitive, Primitive::String | Primitive::Object)
            }
            Type::Declared(id, _) => {
                matches!(self.index[*id].kind, TypeKind::Enum | TypeKind::Struct)
            }
            other => other
                .external_name()
                .is_some_and(|name| LIBRARY_STRUCTS.contains(&name)),
        };
        let is_declared = match self.context.version {
            Version::Core => mapped
                .member
                .is_some_and(|member| self.index.is_declared_non_null(member)),
            Version::Six => {
                facets.concurrency_token == Some(true)
                    && facets.generated == Some(Generated::OnAddOrUpdate)
            }
        };
        let is_nullable = matches!(mapped.ty, Type::Nullable(_));
        let by_key = keys.iter().filter_map(|key| key.required).max();
        is_value_type || by_key.unwrap_or(is_declared && !is_nullable)
    }

    /// Whether a part of the key is an identity unless something says otherwise.
    fn counts_by_convention(&self, id: DraftId, mapped: &Mapped<'i>) -> bool {
        let is_many = self.types[id]
            .owner
            .as_ref()
            .is_some_and(|owner| owner.many);
        let (family, key) = (self.family(id), self.key(id));
        let numbers_owned_items =
            is_many && mapped.name == "Id" && key.last() == Some(&mapped.name);
        mapped.ty.primitive().is_some_and(Primitive::is_integer)
            && (key.len() == 1 || numbers_owned_items)
            && (mapped.ty.primitive() != Some(Primitive::Byte))
            && !family
                .iter()
                .any(|id| self.strategy(*id) == Some(Strategy::ConcreteType))
    }

    /// A package's type may be an enum that has a column, or an entity that has a table.
    fn doubt_unresolved_members(&mut self, id: DraftId, mapped: &[Mapped<'i>]) {
        let index = self.index;
        for (member, ty) in index.value_members(&self.types[id].ty) {
            let (member, ty) = (&index[member], ty.without_nullable());
            let is_plain = |name: &&str| {
                ty.arguments().is_empty() && !crate::csharp::library::is_interface_name(name)
            };
            if let Some(name) = ty.external_name().filter(is_plain)
                && self.is_mapped_by_convention(id, member)
                && !mapped.iter().any(|own| own.name == member.name)
            {
                let cause = format!("the type {name} is not in the source");
                self.doubt(Some(id), index.location(member.site), cause);
            }
        }
    }
}
