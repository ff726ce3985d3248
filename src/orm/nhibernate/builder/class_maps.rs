//! Turns the finished parts into `ClassMap`s, with the defaults of the style that each is in.

use super::Library;
use super::part::{Key, Kind, Part, PartId, Style};
use crate::csharp::eval::Value;
use crate::csharp::{Index, Primitive, Type};
use crate::orm::Form;
use crate::orm::nhibernate::class_map::{Certainty, ClassMap, Column, Inheritance, Item, Table};
use crate::orm::nhibernate::{table_name, types};
use crate::orm::shared::configured::common_form;
use crate::orm::shared::members::{NAME, NUMBER, UNKNOWN_CONVERTER};
use crate::orm::shared::running::text;

pub fn finish(index: &Index, library: &Library<'_>) -> Vec<ClassMap> {
    let reader = Reader { index, library };
    let maps = library
        .parts
        .iter()
        .enumerate()
        .filter_map(|(id, part)| match part.kind {
            Kind::Class(inheritance) => Some(reader.class_map(id, inheritance)),
            _ => None,
        });
    maps.collect()
}

pub(super) struct Reader<'a, 'i> {
    pub index: &'a Index,
    pub library: &'a Library<'i>,
}

impl Reader<'_, '_> {
    fn class_map(&self, id: PartId, inheritance: Inheritance) -> ClassMap {
        let (index, part) = (self.index, &self.library.parts[id]);
        let base = index.base_class(part.class).unwrap_or(part.class);
        let value = part.choices(Key::DiscriminatorValue);
        // An enum gives `None`: it may be stored as its name or as its number.
        let stored = |value: &Value| match value {
            Value::Constant(constant) => constant.stored(),
            _ => None,
        };
        let discriminator = self.library.child(id, Kind::Discriminator);
        let discriminator = discriminator.filter(|&at| !self.library.parts[at].has(Key::Formula));
        ClassMap {
            class: part.class,
            inheritance,
            table: self.table(part, vec![index[part.class].name.clone()]),
            key: self.key(id, &index[base].name),
            items: self.items(id),
            discriminator: discriminator
                .map(|at| self.column(&self.library.parts[at], vec!["class".to_owned()])),
            discriminator_value: value
                .settled()
                .map_or(Some(None), |value| value.map(stored)),
            unions_subclasses: part.has(Key::UnionsSubclasses),
            is_filtered: part.has(Key::Where),
            is_not_created: part.has(Key::NotCreated),
            mapping_class: (self.library.map_classes.entities.iter())
                .find(|map| map.class == part.class)
                .map(|map| map.map),
            location: part.location.clone(),
        }
    }

    /// The candidates for a name.
    pub(super) fn names(
        &self,
        part: &Part,
        key: Key,
        defaults: Vec<String>,
    ) -> (Vec<String>, Certainty) {
        let choices = part.choices(key);
        let mut names = Vec::new();
        for name in choices.values.iter().filter_map(text) {
            let mut plurals = self.library.plurals.iter();
            let plural = plurals
                .find(|(likeliest, _)| name.trim_end_matches(['`', ']']).ends_with(*likeliest));
            match plural {
                Some((likeliest, all)) => {
                    names.extend(all.iter().map(|other| name.replace(likeliest, other)))
                }
                None => names.push(name),
            }
        }
        names.extend(defaults.into_iter().filter(|_| choices.may_be_default));
        names.dedup();
        let is_unknown = choices.has_unknown_convention
            || choices.values.iter().any(|value| text(value).is_none());
        let certainty = match () {
            () if is_unknown => Certainty::Unknown,
            () if names.len() > 1 || !part.is_certain => Certainty::Assumed,
            () => Certainty::Settled,
        };
        (names, certainty)
    }

    pub(super) fn table(&self, part: &Part, defaults: Vec<String>) -> Table {
        let (names, certainty) = self.names(part, Key::Table, defaults);
        let choices = part.choices(Key::Schema);
        let schema = |value: &Value| match value.as_text() {
            _ if value.is_null() => None,
            Some("") => None,
            name => Some(name.unwrap_or_default().to_owned()),
        };
        let mut schemas: Vec<_> = choices.values.iter().map(schema).collect();
        let package_may_choose = choices.may_be_default && part.style == Style::FluentInPackage;
        if choices.has_unknown_convention || package_may_choose {
            schemas.push(Some(String::new()));
        } else if choices.may_be_default {
            let configured = &self.library.configuration.default_schemas;
            schemas.extend(configured.iter().all(String::is_empty).then_some(None));
            schemas.extend(configured.iter().cloned().map(Some));
        }
        let in_each = |name| {
            schemas
                .iter()
                .map(move |schema| table_name(schema.as_deref(), name))
        };
        let names: Vec<_> = names.iter().map(String::as_str).flat_map(in_each).collect();
        let of_schema = match &names[..] {
            [first, ..] if first.has_unknown_schema() => Certainty::Unknown,
            [_] => Certainty::Settled,
            _ => Certainty::Assumed,
        };
        Table {
            names,
            certainty: certainty.max(of_schema),
        }
    }

    pub(super) fn column(&self, part: &Part, defaults: Vec<String>) -> Column {
        let (names, certainty) = self.names(part, Key::Column, defaults);
        let settled = |key| part.choices(key).settled().flatten().cloned();
        let is_settled = |keys: &[Key]| {
            keys.iter()
                .all(|key| part.choices(*key).settled().is_some())
        };
        let has_known_type = is_settled(&[
            Key::Type,
            Key::SqlType,
            Key::Length,
            Key::Precision,
            Key::Scale,
        ]);
        let number = |value| match value {
            Some(Value::Constant(constant)) => constant.as_integer(),
            _ => None,
        };
        let holds = |value: Option<Value>| value.and_then(|value| value.as_bool());
        let own = types::element(self.index, part.class, &part.member);
        let is_identity_by_default = part.kind == Kind::Id
            && part.style != Style::ByCode
            && matches!(own.primitive(), Some(Primitive::Int | Primitive::Long));
        Column {
            names,
            ty: match has_known_type {
                true => settled(Key::Type).map(|ty| ty.as_type().cloned().unwrap_or_default()),
                false => Some(Type::Unknown),
            },
            sql_type: settled(Key::SqlType).as_ref().and_then(text),
            length: number(settled(Key::Length)),
            precision: number(settled(Key::Precision)),
            scale: number(settled(Key::Scale)),
            not_null: holds(settled(Key::NotNull)).unwrap_or(part.kind == Kind::Version),
            is_key: part.is_key,
            is_unconstrained: part.has(Key::Unconstrained),
            is_identity: holds(settled(Key::Identity)).unwrap_or(is_identity_by_default),
            certainty: match () {
                () if part.has(Key::Unread) => Certainty::Unknown,
                () if is_settled(&[Key::NotNull, Key::Identity]) => certainty,
                () => certainty.max(Certainty::Assumed),
            },
        }
    }

    /// The column of a part's child of this kind, which has these names unless the code gives one.
    pub(super) fn inner_column(&self, id: PartId, kind: Kind, names: Vec<String>) -> Column {
        match self.library.child(id, kind) {
            Some(inner) => self.column(&self.library.parts[inner], names),
            None => Column {
                certainty: if names.len() > 1 {
                    Certainty::Assumed
                } else {
                    Certainty::Settled
                },
                names,
                ..Column::default()
            },
        }
    }

    pub(super) fn key(&self, id: PartId, class: &str) -> Column {
        let part = &self.library.parts[id];
        let names = match part.style {
            Style::ByCode => vec![format!("{}_key", class.to_lowercase())],
            _ => self.foreign_key_names(part, class),
        };
        self.inner_column(id, Kind::Key, names)
    }

    pub(super) fn foreign_key_names(&self, part: &Part, stem: &str) -> Vec<String> {
        let by_convention = part.style == Style::FluentInPackage
            || self.library.configuration.has_unknown_convention;
        let usual = by_convention.then(|| format!("{stem}Id"));
        [format!("{stem}_id")].into_iter().chain(usual).collect()
    }

    pub(super) fn items(&self, parent: PartId) -> Vec<Item> {
        let mut items = Vec::new();
        for &id in &self.library.parts[parent].children {
            let part = &self.library.parts[id];
            match part.kind {
                Kind::CompositeId | Kind::NaturalId if part.member.is_empty() => {
                    items.extend(self.items(id))
                }
                _ if part.has(Key::Formula) => {}
                Kind::Key | Kind::Ignored => {}
                _ if part.has(Key::Unread) && part.kind != Kind::Collection => {
                    items.push(Item::Unread)
                }
                _ => self
                    .item(id)
                    .into_iter()
                    .for_each(|item| push(&mut items, item, part.is_certain)),
            }
        }
        items
    }

    fn item(&self, id: PartId) -> Option<Item> {
        let part = &self.library.parts[id];
        let member = part.member.clone();
        let class = &self.index[part.class].name;
        Some(match part.kind {
            Kind::Id | Kind::Version | Kind::Property => Item::Property {
                column: self.column(part, vec![member.clone()]),
                form: self.form(part),
                member,
            },
            Kind::Reference => {
                let names = match part.style {
                    Style::ByCode => vec![member.clone()],
                    _ if part.is_key => vec![member.clone()],
                    _ => self.foreign_key_names(part, &member),
                };
                Item::Reference {
                    column: self.column(part, names),
                    member,
                }
            }
            Kind::Component | Kind::CompositeId => {
                let Some(prefix) = part
                    .choices(Key::Prefix)
                    .settled()
                    .map(|value| value.and_then(text))
                else {
                    return Some(Item::Unread);
                };
                Item::Component {
                    prefix: prefix.unwrap_or_default().replace("{property}", &member),
                    items: self.items(id),
                    member,
                }
            }
            Kind::Join => Item::Join {
                table: self.table(part, vec![member]),
                key: self.key(id, class),
                items: self.items(id),
            },
            Kind::Collection => self.collection(id),
            Kind::Unread => Item::Unread,
            _ => return None,
        })
    }

    /// Fluent NHibernate stores an enum's name by default.
    pub(super) fn form(&self, part: &Part) -> Form {
        let index = self.index;
        let choices = part.choices(Key::Type);
        let is_enum = index.is_enum(&types::element(index, part.class, &part.member));
        let default = match (part.kind, part.style) {
            (Kind::Property, Style::Fluent | Style::FluentInPackage)
                if self.library.configuration.has_unknown_convention =>
            {
                Form::NumberIfNumeric
            }
            // Names do not go into a numeric column, so there a convention gives numbers.
            (Kind::Property, Style::FluentInPackage) => Form::ByColumnType,
            (Kind::Property, Style::Fluent) => NAME,
            _ => NUMBER,
        };
        if !is_enum && choices.may_be_default && !part.states(Key::Type) {
            return default;
        }
        let stated = |ty: &Type| types::form(index, part.class, &part.member, ty);
        let forms = choices
            .values
            .iter()
            .map(|value| value.as_type().map_or(UNKNOWN_CONVERTER, stated));
        let forms = forms
            .chain(choices.may_be_default.then_some(default))
            .chain(
                choices
                    .has_unknown_convention
                    .then_some(Form::NumberIfNumeric),
            );
        common_form(&forms.collect::<Vec<_>>())
    }
}

/// Two branches that each map a member give it one column, which is either's.
fn push(items: &mut Vec<Item>, item: Item, is_certain: bool) {
    let earlier = items
        .iter_mut()
        .find(|other| !is_certain && other.member() == item.member());
    match (earlier, item) {
        (
            Some(Item::Property { column, form, .. }),
            Item::Property {
                column: other,
                form: theirs,
                ..
            },
        ) => {
            column.names.extend(other.names);
            column.certainty = column
                .certainty
                .max(other.certainty)
                .max(Certainty::Assumed);
            *form = common_form(&[form.clone(), theirs]);
        }
        (_, item) => items.push(item),
    }
}
