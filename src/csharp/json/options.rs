//! What a serialiser's options say about keys and enums.

use super::Casing;
use crate::csharp::{Index, Type};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum JsonLibrary {
    SystemTextJson,
    JsonNet,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Serializer {
    pub library: JsonLibrary,
    pub options: JsonOptions,
}

/// The default is what a call with no options has.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct JsonOptions {
    pub contract: Option<Contract>,
    /// The first that takes a type is used.
    pub converters: Vec<Converter>,
    pub includes_fields: bool,
    pub skips_read_only_fields: bool,
    pub skips_read_only_properties: bool,
    pub ignores_case: bool,
    /// An array may be written inside an object, beside its type or its identity.
    pub wraps_arrays: bool,
}

/// How members become keys.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Contract {
    Cased(Casing),
    /// The names that attributes give are changed too.
    AllCased(Casing),
    Unknown,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Converter {
    /// Writes names, for one enum or for all. The casing is `None` where it is not known.
    EnumNames(Option<Type>, Option<Casing>),
    EnumNumbers(Type),
    /// Writes this type in a way of its own.
    Custom(Type),
    /// It may take any type.
    Unknown,
}

impl JsonOptions {
    pub fn unknown() -> Self {
        Self {
            contract: Some(Contract::Unknown),
            converters: vec![Converter::Unknown],
            ..Self::default()
        }
    }

    /// Json.NET lays a call's settings over the process's defaults.
    pub fn over(mut self, defaults: &Self) -> Self {
        self.contract = self.contract.or(defaults.contract);
        self.converters.extend_from_slice(&defaults.converters);
        self.wraps_arrays |= defaults.wraps_arrays;
        self
    }

    /// Whether this is the class of either library's options.
    pub fn is_type(ty: &Type) -> bool {
        matches!(
            ty.external_name(),
            Some("JsonSerializerOptions" | "JsonSerializerSettings")
        )
    }
}

impl Converter {
    /// A converter of this class, which is given this casing if it takes one.
    pub fn of_class(index: &Index, class: &Type, casing: Option<Casing>) -> Self {
        let ancestry = index.ancestry(class);
        let base = ancestry.iter().find(|ty| ty.external_name().is_some());
        let name = base.and_then(Type::external_name).unwrap_or_default();
        let subject = base.and_then(|base| base.arguments().first());
        let subject = subject.map(|ty| ty.without_nullable().clone());
        match (name, subject) {
            ("JsonStringEnumConverter" | "StringEnumConverter", subject) => {
                Self::EnumNames(subject, casing.filter(|_| class.declared().is_none()))
            }
            ("JsonNumberEnumConverter", Some(subject)) => Self::EnumNumbers(subject),
            (_, Some(Type::Unknown | Type::Parameter(_))) => Self::Unknown,
            (_, Some(subject)) => Self::Custom(subject),
            _ if name.contains("DateTime") => Self::Custom(Type::named("DateTime", Vec::new())),
            _ => Self::Unknown,
        }
    }

    pub(super) fn may_take(&self, index: &Index, ty: &Type) -> bool {
        match self {
            Self::EnumNames(None, _) => index.is_enum(ty),
            Self::EnumNames(Some(subject), _) | Self::EnumNumbers(subject) => subject == ty,
            Self::Custom(subject) => match (subject.declared(), ty.declared()) {
                (Some(base), Some(class)) => index.derives_from(class, base),
                (Some(_), None) => false,
                _ if subject.external_name() == Some("Enum") => index.is_enum(ty),
                _ => {
                    subject == ty
                        || (index.element_type(subject))
                            .is_some_and(|item| index.element_type(ty) == Some(item))
                }
            },
            Self::Unknown => true,
        }
    }
}
