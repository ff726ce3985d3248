//! The value conversions that configuration sets.

use crate::csharp::eval::Value;
use crate::csharp::{Primitive, Type};

pub const CONVERTING_METHODS: [&str; 4] = [
    "HasConversion",
    "HaveConversion",
    "SetValueConverter",
    "SetProviderClrType",
];

#[derive(Clone)]
pub struct Conversion<'i> {
    /// The type that it converts, where that is known.
    pub model: Type,
    /// The type that it converts to, where that is stated.
    pub provider: Type,
    pub method: Method<'i>,
}

#[derive(Clone)]
pub enum Method<'i> {
    /// The conversion was taken away again.
    None,
    /// The library's own conversion to this type.
    Provider(Primitive),
    Function(Value<'i>),
    /// A SmartEnum's `Value`.
    Value,
    /// What is stored for false, and for true.
    Truths(Value<'i>, Value<'i>),
    /// The `Ticks` of a date or a span.
    Ticks,
    Unknown,
}

/// The conversions set on one property.
#[derive(Clone, Default)]
pub struct Conversions<'i> {
    pub certain: Option<Conversion<'i>>,
    /// Set later, under conditions that could not be evaluated.
    pub possible: Vec<Conversion<'i>>,
}

impl<'i> Conversions<'i> {
    pub fn set(&mut self, conversion: Conversion<'i>, in_doubt: bool) {
        if in_doubt {
            self.possible.push(conversion);
        } else {
            self.certain = Some(conversion);
            self.possible.clear();
        }
    }

    pub fn is_set(&self) -> bool {
        self.certain.is_some() || !self.possible.is_empty()
    }

    pub fn fill_from(&mut self, other: &Self) {
        if self.certain.is_none() {
            self.certain.clone_from(&other.certain);
            self.possible.extend_from_slice(&other.possible);
        }
    }
}

impl<'i> Conversion<'i> {
    pub fn of_any_type(method: Method<'i>) -> Self {
        let provider = match method {
            Method::Provider(primitive) => Type::Primitive(primitive),
            _ => Type::Unknown,
        };
        let model = Type::Unknown;
        Self {
            model,
            provider,
            method,
        }
    }

    pub fn may_convert(&self, ty: &Type) -> bool {
        let (model, ty) = (self.model.without_nullable(), ty.without_nullable());
        let same_package_type =
            model.external_name().is_some() && model.external_name() == ty.external_name();
        matches!(model, Type::Unknown | Type::Parameter(_)) || model == ty || same_package_type
    }
}
