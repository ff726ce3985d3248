//! What the source declares: types, their members and their attributes.

use std::ops::Range;
use std::sync::OnceLock;

use super::{Body, Name, Type};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct TypeId(pub(super) u32);

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct MemberId(pub(super) u32);

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FileId(pub(super) u32);

/// Where a name is written, which decides what it can refer to.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Scope {
    pub file: FileId,
    /// Which of the file's namespace levels.
    pub(super) level: u32,
    pub owner: Option<TypeId>,
    pub member: Option<MemberId>,
}

/// Where a declaration starts.
#[derive(Debug, Clone, Copy, Default)]
pub struct Site {
    /// For a type, the scope inside it.
    pub scope: Scope,
    pub(super) offset: usize,
}

/// A type, with all the parts of a partial one merged.
#[derive(Debug)]
pub struct TypeDef {
    pub id: TypeId,
    pub name: String,
    /// With its namespace, and nested types joined by `.`.
    pub full_name: String,
    pub kind: TypeKind,
    pub modifiers: Modifiers,
    pub outer: Option<TypeId>,
    pub type_parameters: Vec<TypeParameter>,
    /// The base class and interfaces as listed, or an enum's underlying type.
    pub bases: Vec<Type>,
    pub attributes: Vec<Attribute>,
    /// In declaration order.
    pub members: Vec<MemberId>,
    pub nested: Vec<TypeId>,
    /// One for each part.
    pub sites: Vec<Site>,
    /// For each part, since each resolves names with its own file's usings.
    pub(super) written_bases: Vec<Vec<Type>>,
    /// So some of its members may be missing.
    pub(super) has_syntax_error: bool,
}

/// A record is a class or a struct.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TypeKind {
    Class,
    Struct,
    Interface,
    Enum,
}

#[derive(Debug)]
pub struct TypeParameter {
    pub name: String,
    pub constraints: Vec<Type>,
}

#[derive(Debug, Clone, Copy, Default)]
pub struct Modifiers {
    pub is_public: bool,
    /// Neither public nor internal.
    pub is_private: bool,
    pub is_static: bool,
    pub is_const: bool,
    pub is_readonly: bool,
    pub is_abstract: bool,
    pub is_virtual: bool,
    pub is_override: bool,
    pub is_partial: bool,
    /// Written as `IFoo.Name`, so that it hides no other member of that name.
    pub is_explicit: bool,
    /// Its type is written with `?`, which a resolved reference type does not show.
    pub has_question_mark: bool,
}

#[derive(Debug)]
pub struct Member {
    pub id: MemberId,
    pub owner: TypeId,
    /// `.ctor` for a constructor, `this` for an indexer, `operator` for a conversion.
    pub name: Name,
    pub kind: MemberKind,
    pub modifiers: Modifiers,
    /// Its type, or what it returns.
    pub ty: Type,
    pub type_parameters: Vec<TypeParameter>,
    pub parameters: Vec<Parameter>,
    pub attributes: Vec<Attribute>,
    /// Present on a property with a `get`; an expression-bodied one has it too.
    pub getter: Option<Accessor>,
    /// `set` or `init`. In its code, `value` is the parameter after the declared ones.
    pub setter: Option<Accessor>,
    pub code: Vec<Code>,
    pub site: Site,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum MemberKind {
    Field,
    Property,
    /// A record's property, set from this parameter of its primary constructor.
    Positional(usize),
    EnumMember,
    Method,
    Constructor,
    /// Its parameters are in scope throughout the type.
    PrimaryConstructor,
    Indexer,
    /// An implicit or explicit conversion operator.
    Conversion,
}

#[derive(Debug, Clone, Copy)]
pub struct Accessor {
    pub is_public: bool,
}

#[derive(Debug)]
pub struct Parameter {
    pub name: Name,
    pub ty: Type,
    pub is_this: bool,
    pub is_params: bool,
    pub default: Option<Box<Code>>,
}

#[derive(Debug)]
pub struct Attribute {
    /// The simple name, without the `Attribute` suffix.
    pub name: String,
    /// Declared when the source has the attribute's class, else the name as written.
    pub ty: Type,
    /// Lowers to a `Return` of a `New`: named arguments are its initialisers.
    pub code: Code,
}

/// A stretch of source that is parsed only when `Index::body` asks for it.
#[derive(Debug)]
pub struct Code {
    pub role: Role,
    pub scope: Scope,
    pub(super) range: Range<usize>,
    pub(super) shape: Shape,
    pub(super) lowered: OnceLock<Box<Body>>,
}

/// What a member's code is for. An expression lowers to a `Return` of it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// Of a method, constructor or operator.
    Body,
    Getter,
    Setter,
    /// Of a field, property, enum member, parameter or attribute.
    Value,
    /// `: base(…)`: lowers to a `Return` of a `Call` named `.ctor` on `Base`.
    BaseCall,
    /// `: this(…)`: the same, on `This`.
    ThisCall,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Shape {
    Statements,
    Expression,
    Arguments,
    Attribute,
    /// A `get;` or `set;` beside an accessor that says `field`. It has no text.
    AutomaticAccessor,
}

impl Modifiers {
    pub fn is_overridable(self) -> bool {
        self.is_virtual || self.is_abstract || self.is_override
    }
}

impl Code {
    /// In bytes.
    pub fn size(&self) -> usize {
        self.range.len()
    }
}

impl Member {
    pub fn code(&self, role: Role) -> Option<&Code> {
        self.code.iter().find(|code| code.role == role)
    }

    pub fn attribute(&self, name: &str) -> Option<&Attribute> {
        self.attributes.iter().find(|a| a.name == name)
    }

    pub fn is_property(&self) -> bool {
        matches!(self.kind, MemberKind::Property | MemberKind::Positional(_))
    }

    /// A field, a property or an enum member.
    pub fn holds_value(&self) -> bool {
        self.is_property() || matches!(self.kind, MemberKind::Field | MemberKind::EnumMember)
    }

    pub fn is_constructor(&self) -> bool {
        matches!(
            self.kind,
            MemberKind::Constructor | MemberKind::PrimaryConstructor
        )
    }

    pub fn is_extension(&self) -> bool {
        self.parameters.first().is_some_and(|first| first.is_this)
    }
}

impl TypeDef {
    /// Its full name without its own: its namespace, or the type that it is nested in.
    pub fn qualifier(&self) -> &str {
        self.full_name.rsplit_once('.').map_or("", |parts| parts.0)
    }

    pub fn attribute(&self, name: &str) -> Option<&Attribute> {
        self.attributes.iter().find(|a| a.name == name)
    }

    /// The scope inside its first part.
    pub fn scope(&self) -> Scope {
        self.sites[0].scope
    }

    /// The type as its own code sees it, with its type parameters as the arguments.
    pub fn own_type(&self) -> Type {
        let parameters = self.type_parameters.iter();
        let arguments = parameters.map(|p| Type::Parameter(p.name.as_str().into()));
        Type::Declared(self.id, arguments.collect())
    }
}
