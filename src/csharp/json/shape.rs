//! The JSON of a type, as a tree.

use super::attributes::{item_converter, named, type_argument};
use super::{Converter, Serializer};
use crate::csharp::{Index, Primitive, StoredForm, Type, TypeId, TypeKind, library};

/// Objects inside objects are followed this far.
pub const MAX_JSON_DEPTH: usize = 4;
/// An entity's navigations lead to the whole model.
const MAX_OBJECTS: usize = 200;
/// A collection may be a collection of itself.
const MAX_COLLECTIONS: usize = 16;

/// The ends of the names of packages' types that are written as arrays.
const ARRAYS: [&str; 7] = [
    "List",
    "Set",
    "Collection",
    "Enumerable",
    "Array",
    "Queue",
    "Stack",
];
/// A class that derives from a package's type with one of these in its name is not written member
/// by member.
const NOT_OBJECTS: [&str; 10] = [
    "Enumerable",
    "Collection",
    "List",
    "Dictionary",
    "Hashtable",
    "Dynamic",
    "ISerializable",
    "Exception",
    "JObject",
    "SmartEnum",
];

#[derive(Debug, Clone, PartialEq)]
pub enum JsonShape {
    /// Anything.
    Unknown,
    /// A text, a number or a truth value.
    Scalar,
    Enum(TypeId, StoredForm),
    Array(Box<Self>),
    /// An object whose keys are data.
    Map(Box<Self>),
    /// With whether it may have other keys.
    Object(Vec<(String, Self)>, bool),
    /// An object of a class, in a member of another.
    Held {
        holder: TypeId,
        class: TypeId,
        shape: Box<Self>,
    },
}

impl JsonShape {
    /// Leaves out the keys of each held object whose holder and class pass the test.
    pub fn leave_open(&mut self, test: &impl Fn(TypeId, TypeId) -> bool) {
        match self {
            Self::Unknown | Self::Scalar | Self::Enum(..) => {}
            Self::Held { holder, class, .. } if test(*holder, *class) => {
                *self = Self::Object(Vec::new(), true);
            }
            Self::Array(shape) | Self::Map(shape) | Self::Held { shape, .. } => {
                shape.leave_open(test);
            }
            Self::Object(keys, _) => keys.iter_mut().for_each(|key| key.1.leave_open(test)),
        }
    }
}

struct Walk<'a> {
    index: &'a Index,
    serializer: &'a Serializer,
    /// The objects that the current one is inside.
    outer: Vec<Type>,
    objects: usize,
    collections: usize,
}

impl Serializer {
    pub fn shape(&self, index: &Index, ty: &Type) -> JsonShape {
        let mut walk = Walk {
            index,
            serializer: self,
            outer: Vec::new(),
            objects: 0,
            collections: 0,
        };
        walk.value(ty, None, None)
    }
}

impl Walk<'_> {
    /// `chosen` and `for_items` are the converters that a member's attributes choose.
    fn value(
        &mut self,
        ty: &Type,
        chosen: Option<Converter>,
        for_items: Option<Converter>,
    ) -> JsonShape {
        let (index, serializer, ty) = (self.index, self.serializer, ty.without_nullable());
        let converter = chosen.or_else(|| serializer.converter_of(index, ty));
        if let Some(list) = ty.declared().filter(|_| index.is_enum(ty)) {
            return JsonShape::Enum(list, serializer.form_by(index, list, converter.as_ref()));
        }
        let attributes =
            (ty.declared()).map_or_else(Vec::new, |class| serializer.type_attributes(index, class));
        let item = (index.element_type(ty)).filter(|_| named(&attributes, "JsonObject").is_none());
        match (ty, item) {
            (Type::Primitive(Primitive::Object), _) => JsonShape::Unknown,
            (Type::Primitive(_), _) => JsonShape::Scalar,
            _ if converter.is_some() => JsonShape::Unknown,
            (Type::Array(_), Some(Type::Primitive(Primitive::Byte))) => JsonShape::Scalar,
            (_, Some(item)) if self.collections < MAX_COLLECTIONS => {
                let for_items = for_items.or_else(|| item_converter(index, &attributes));
                self.collections += 1;
                let shape = self.collection(ty, &item, for_items);
                self.collections -= 1;
                shape
            }
            (Type::Declared(..) | Type::Fields(_), None) if for_items.is_none() => self.object(ty),
            _ => JsonShape::Unknown,
        }
    }

    fn collection(&mut self, ty: &Type, item: &Type, chosen: Option<Converter>) -> JsonShape {
        let ancestry = self.index.ancestry(ty);
        let is_array = |ty: &Type| {
            let name = ty.external_name().unwrap_or_default();
            matches!(ty, Type::Array(_)) || ARRAYS.iter().any(|end| name.ends_with(end))
        };
        match item.arguments() {
            [_, value] if ancestry.iter().any(library::is_dictionary) => {
                JsonShape::Map(self.value(value, chosen, None).into())
            }
            _ if ancestry.iter().any(is_array) && !self.serializer.options.wraps_arrays => {
                JsonShape::Array(self.value(item, chosen, None).into())
            }
            _ => JsonShape::Unknown,
        }
    }

    fn object(&mut self, ty: &Type) -> JsonShape {
        let is_own_way = |base: &Type| {
            let name = base.external_name().unwrap_or_default();
            NOT_OBJECTS.iter().any(|part| name.contains(part))
        };
        if self.index.ancestry(ty).iter().any(is_own_way) || self.is_tuple(ty) {
            return JsonShape::Unknown;
        }
        if self.outer.contains(ty)
            || self.outer.len() >= MAX_JSON_DEPTH
            || self.objects >= MAX_OBJECTS
        {
            return JsonShape::Object(Vec::new(), true);
        }
        self.objects += 1;
        self.outer.push(ty.clone());
        let shape = match ty {
            Type::Fields(fields) => self.anonymous(fields),
            _ => self.class(ty),
        };
        self.outer.pop();
        match (
            shape,
            self.outer.last().and_then(Type::declared),
            ty.declared(),
        ) {
            (Some(shape), Some(holder), Some(class)) => JsonShape::Held {
                holder,
                class,
                shape: shape.into(),
            },
            (shape, ..) => shape.unwrap_or(JsonShape::Unknown),
        }
    }

    /// No class's member can have an anonymous type. A tuple's names are not written.
    fn is_tuple(&self, ty: &Type) -> bool {
        let Type::Fields(fields) = ty else {
            return false;
        };
        let is_numbered = |name: &str| {
            (name.strip_prefix("Item")).is_some_and(|number| number.parse::<u8>().is_ok())
        };
        self.outer.iter().any(|outer| outer.declared().is_some())
            || fields.iter().any(|(name, _)| is_numbered(name))
    }

    fn anonymous(&mut self, fields: &[(String, Type)]) -> Option<JsonShape> {
        let keys = fields.iter().map(|(name, ty)| {
            let key = self.serializer.plain_key(name)?;
            Some((key, self.value(ty, None, None)))
        });
        Some(JsonShape::Object(keys.collect::<Option<_>>()?, false))
    }

    fn own_keys(&mut self, ty: &Type) -> Option<(Vec<(String, JsonShape)>, bool)> {
        let (keys, is_open) = self.serializer.keys(self.index, ty)?;
        let keys = (keys.into_iter()).map(|key| {
            (
                key.name,
                self.value(&key.ty, key.converter, key.item_converter),
            )
        });
        Some((keys.collect(), is_open))
    }

    fn class(&mut self, ty: &Type) -> Option<JsonShape> {
        let (index, class) = (self.index, ty.declared()?);
        let (mut keys, mut is_open) = self.own_keys(ty)?;
        if self.serializer.is_json_net() {
            // It writes the class that an object has at run time, by that class's rules.
            let derived = index.derived_types(class);
            let has_own_rules = |other: &TypeId| {
                let mut attributes = index[*other].attributes.iter();
                attributes.any(|own| own.name.starts_with("Json") || own.name == "DataContract")
            };
            let is_sure = index[class].kind != TypeKind::Interface
                && (index[class].attribute("DataContract").is_some()
                    || !derived.iter().any(has_own_rules));
            return is_sure.then_some(JsonShape::Object(keys, is_open || !derived.is_empty()));
        }
        let attributes = Vec::from_iter(&index[class].attributes);
        let listed = attributes.iter().filter(|a| a.name == "JsonDerivedType");
        let mut is_tagged = false;
        for attribute in listed {
            let tag = index.attribute_argument(attribute, Some(1), "typeDiscriminator");
            is_tagged |= tag.is_some();
            let derived = type_argument(index, attribute, Some(0), "derivedType")?;
            let (more, may_have_more) = self.own_keys(derived).unwrap_or((Vec::new(), true));
            is_open |= may_have_more;
            for (name, shape) in more {
                match keys.iter_mut().find(|key| key.0 == name) {
                    Some(key) if key.1 != shape => key.1 = JsonShape::Unknown,
                    Some(_) => {}
                    None => keys.push((name, shape)),
                }
            }
        }
        if is_tagged {
            let given = named(&attributes, "JsonPolymorphic").and_then(|own| {
                index.attribute_argument(own, None, "TypeDiscriminatorPropertyName")
            });
            let name = match given {
                Some(given) => index.constant(given)?.as_text()?.to_owned(),
                None => "$type".to_owned(),
            };
            keys.insert(0, (name, JsonShape::Scalar));
        }
        Some(JsonShape::Object(keys, is_open))
    }
}
