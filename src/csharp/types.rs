//! C# types, as written and as resolved.

use std::sync::Arc;

use super::TypeId;

/// An identifier. Most are short enough to need no allocation.
pub type Name = compact_str::CompactString;

/// A type that names its own argument twice doubles each time that it is put inside itself.
const MAX_PARTS: usize = 1000;

/// `Task<T>` and `ValueTask<T>` are resolved to `T`: nothing here cares when a value arrives.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Type {
    #[default]
    Unknown,
    Primitive(Primitive),
    /// A type of the source, with its type arguments.
    Declared(TypeId, Vec<Type>),
    /// A name that is not the source's own: a package's type, or one not yet resolved.
    External(Arc<TypeName>),
    /// Kept only around value types and type parameters.
    Nullable(Box<Type>),
    Array(Box<Type>),
    Parameter(Arc<str>),
    /// An anonymous type or a tuple.
    Fields(Arc<[(String, Type)]>),
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct TypeName {
    /// Written with `global::`.
    pub rooted: bool,
    pub segments: Vec<Segment>,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Segment {
    pub name: Name,
    pub arguments: Vec<Type>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Primitive {
    Bool,
    Char,
    SByte,
    Byte,
    Short,
    UShort,
    Int,
    UInt,
    Long,
    ULong,
    Float,
    Double,
    Decimal,
    String,
    Object,
    Void,
}

/// Each primitive with its keyword and its name in `System`.
pub(super) const PRIMITIVES: [(Primitive, &str, &str); 16] = [
    (Primitive::Bool, "bool", "Boolean"),
    (Primitive::Char, "char", "Char"),
    (Primitive::SByte, "sbyte", "SByte"),
    (Primitive::Byte, "byte", "Byte"),
    (Primitive::Short, "short", "Int16"),
    (Primitive::UShort, "ushort", "UInt16"),
    (Primitive::Int, "int", "Int32"),
    (Primitive::UInt, "uint", "UInt32"),
    (Primitive::Long, "long", "Int64"),
    (Primitive::ULong, "ulong", "UInt64"),
    (Primitive::Float, "float", "Single"),
    (Primitive::Double, "double", "Double"),
    (Primitive::Decimal, "decimal", "Decimal"),
    (Primitive::String, "string", "String"),
    (Primitive::Object, "object", "Object"),
    (Primitive::Void, "void", "Void"),
];

impl Primitive {
    pub fn from_keyword(keyword: &str) -> Option<Self> {
        PRIMITIVES.iter().find(|p| p.1 == keyword).map(|p| p.0)
    }

    pub fn from_system_name(name: &str) -> Option<Self> {
        PRIMITIVES.iter().find(|p| p.2 == name).map(|p| p.0)
    }

    pub fn system_name(self) -> &'static str {
        PRIMITIVES.iter().find(|p| p.0 == self).map_or("", |p| p.2)
    }

    /// The least and greatest value of an integer type or `char`.
    pub fn range(self) -> Option<(i128, i128)> {
        Some(match self {
            Self::SByte => (i8::MIN.into(), i8::MAX.into()),
            Self::Byte => (0, u8::MAX.into()),
            Self::Short => (i16::MIN.into(), i16::MAX.into()),
            Self::UShort | Self::Char => (0, u16::MAX.into()),
            Self::Int => (i32::MIN.into(), i32::MAX.into()),
            Self::UInt => (0, u32::MAX.into()),
            Self::Long => (i64::MIN.into(), i64::MAX.into()),
            Self::ULong => (0, u64::MAX.into()),
            _ => return None,
        })
    }

    pub fn is_integer(self) -> bool {
        self != Self::Char && self.range().is_some()
    }
}

impl Type {
    pub const BOOL: Self = Self::Primitive(Primitive::Bool);
    pub const INT: Self = Self::Primitive(Primitive::Int);
    pub const STRING: Self = Self::Primitive(Primitive::String);

    /// A library's type, by its simple name.
    pub fn named(name: &str, arguments: Vec<Self>) -> Self {
        let name = name.into();
        Self::External(Arc::new(TypeName {
            rooted: false,
            segments: vec![Segment { name, arguments }],
        }))
    }

    pub fn without_nullable(&self) -> &Self {
        match self {
            Self::Nullable(inner) => inner,
            other => other,
        }
    }

    /// The source's own type, nullable or not.
    pub fn declared(&self) -> Option<TypeId> {
        match self.without_nullable() {
            Self::Declared(id, _) => Some(*id),
            _ => None,
        }
    }

    /// The primitive, nullable or not.
    pub fn primitive(&self) -> Option<Primitive> {
        match self.without_nullable() {
            Self::Primitive(primitive) => Some(*primitive),
            _ => None,
        }
    }

    /// The simple name of a package's type.
    pub fn external_name(&self) -> Option<&str> {
        match self {
            Self::External(name) => name.segments.last().map(|last| last.name.as_str()),
            _ => None,
        }
    }

    pub fn arguments(&self) -> &[Self] {
        match self {
            Self::Declared(_, arguments) => arguments,
            Self::External(name) => name.segments.last().map_or(&[], |last| &last.arguments),
            _ => &[],
        }
    }

    /// Replaces each type parameter that `argument_for` knows.
    pub fn substitute(&self, argument_for: &dyn Fn(&str) -> Option<Self>) -> Self {
        match self {
            Self::Parameter(name) => argument_for(name).unwrap_or_else(|| self.clone()),
            _ => self
                .map_parts(&|part| part.substitute(argument_for))
                .within_limit(),
        }
    }

    /// How many levels of types it has inside it: 0 for `int`, 2 for `List<int[]>`.
    pub fn nesting(&self) -> usize {
        let deepest = match self.without_nullable() {
            Self::Array(element) => Some(element.nesting()),
            Self::Fields(fields) => fields.iter().map(|(_, ty)| ty.nesting()).max(),
            ty => ty.arguments().iter().map(Self::nesting).max(),
        };
        deepest.map_or(0, |levels| levels + 1)
    }

    /// Unknown, if it is made of more than `MAX_PARTS` types.
    pub(super) fn within_limit(self) -> Self {
        match self.room_left(MAX_PARTS) {
            Some(_) => self,
            None => Self::Unknown,
        }
    }

    fn room_left(&self, room: usize) -> Option<usize> {
        let room = room.checked_sub(1)?;
        match self {
            Self::Nullable(inner) | Self::Array(inner) => inner.room_left(room),
            Self::Fields(fields) => (fields.iter()).try_fold(room, |room, f| f.1.room_left(room)),
            _ => (self.arguments().iter()).try_fold(room, |room, ty| ty.room_left(room)),
        }
    }

    /// The same type, with `change` applied to each type directly inside it.
    pub(super) fn map_parts(&self, change: &dyn Fn(&Self) -> Self) -> Self {
        let all = |types: &[Self]| types.iter().map(change).collect();
        match self {
            Self::Declared(id, arguments) => Self::Declared(*id, all(arguments)),
            Self::External(name) if !self.arguments().is_empty() => {
                let segments = name.segments.iter().map(|segment| Segment {
                    name: segment.name.clone(),
                    arguments: all(&segment.arguments),
                });
                let (rooted, segments) = (name.rooted, segments.collect());
                Self::External(Arc::new(TypeName { rooted, segments }))
            }
            Self::Nullable(inner) => change(inner).nullable(),
            Self::Array(element) => Self::Array(Box::new(change(element))),
            Self::Fields(fields) => {
                let changed = fields.iter().map(|(name, ty)| (name.clone(), change(ty)));
                Self::Fields(changed.collect())
            }
            _ => self.clone(),
        }
    }

    pub(super) fn nullable(self) -> Self {
        match self {
            Self::Unknown | Self::Nullable(_) | Self::Array(_) | Self::STRING => self,
            _ => Self::Nullable(Box::new(self)),
        }
    }

    /// This type if it is known, else the other.
    pub(super) fn or(&self, other: &Self) -> Self {
        match self {
            Self::Unknown => other.clone(),
            known => known.clone(),
        }
    }
}
