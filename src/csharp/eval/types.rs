//! How types relate to each other. `None` is an answer that is not known.

use crate::csharp::{Index, Primitive, Type};

impl Index {
    /// Whether a `from` is a `to`. `None` when a package's type may make it one.
    pub fn is_assignable(&self, to: &Type, from: &Type) -> Option<bool> {
        if is_open(to) || is_open(from) {
            return None;
        }
        if *to == Type::Primitive(Primitive::Object) {
            return Some(true);
        }
        if to.external_name() == Some("Enum") && from.external_name().is_none() {
            return Some(self.is_enum(from) && !matches!(from, Type::Nullable(_)));
        }
        let mut ancestry = vec![from.clone()];
        if matches!(from, Type::Declared(..)) {
            ancestry = self.ancestry(from);
        }
        if let Some(ancestor) = ancestry.iter().find(|a| same_definition(a, to)) {
            // With variance, other type arguments may still fit.
            return same_type(ancestor, to).filter(|same| *same);
        }
        let from_package = |ty: &Type| !matches!(ty, Type::Declared(..));
        let hidden = to.external_name().is_some() && ancestry.iter().any(from_package);
        (!hidden).then_some(false)
    }
}

/// Whether the type may stand for any other.
pub(super) fn is_open(ty: &Type) -> bool {
    matches!(ty, Type::Unknown | Type::Parameter(_))
}

/// A package's types are compared by their simple names.
pub(super) fn same_type(a: &Type, b: &Type) -> Option<bool> {
    match (a, b) {
        _ if is_open(a) || is_open(b) => None,
        (Type::Nullable(a), Type::Nullable(b)) | (Type::Array(a), Type::Array(b)) => {
            same_type(a, b)
        }
        _ if !same_definition(a, b) || a.arguments().len() != b.arguments().len() => Some(false),
        _ => {
            let mut pairs = a.arguments().iter().zip(b.arguments());
            pairs.try_fold(true, |same, (a, b)| Some(same && same_type(a, b)?))
        }
    }
}

/// Whether the types are the same but for their type arguments.
pub(super) fn same_definition(a: &Type, b: &Type) -> bool {
    match (a, b) {
        (Type::Declared(a, _), Type::Declared(b, _)) => a == b,
        (Type::External(_), Type::External(_)) => a.external_name() == b.external_name(),
        _ => a == b,
    }
}
