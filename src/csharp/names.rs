//! Resolves type and namespace names as the compiler does.

use std::sync::{Arc, OnceLock};

use super::*;
use crate::model::simple_name;

/// One namespace level of a file, with the usings written there.
#[derive(Default)]
pub struct Level {
    pub parent: Option<u32>,
    pub namespace: String,
    pub usings: Vec<Using>,
    /// The types of its `using static`, once they are asked for.
    pub static_imports: OnceLock<Vec<TypeId>>,
}

pub enum Using {
    Namespace(String),
    /// A namespace after `global::`, which is never relative to those around it.
    Rooted(String),
    Static(Type),
    Alias(String, Type),
}

/// What a name stands for.
pub(super) enum Meaning {
    Namespace(String),
    Type(Type),
}

/// Which usings a lookup may use.
#[derive(Clone, Copy, PartialEq)]
enum Usings {
    All,
    /// The target of a using is resolved without the usings beside it.
    OuterOnly,
}

impl Index {
    pub fn resolve_name(&self, dotted: &str, scope: Scope) -> Type {
        let segments = dotted.split(['.', '+']).map(|name| Segment {
            name: name.trim().into(),
            arguments: Vec::new(),
        });
        let name = TypeName {
            rooted: false,
            segments: segments.collect(),
        };
        self.resolve(&Type::External(Arc::new(name)), scope)
    }

    /// Whether code here is inside this namespace or has a using for it.
    pub fn imports(&self, scope: Scope, namespace: &str) -> bool {
        self.levels(scope).any(|(at, level)| {
            level.namespace == namespace || self.imported(scope, at).any(|n| n == namespace)
        })
    }

    /// Whether a package's type is written with this namespace, or bare where it is imported.
    pub fn comes_from(&self, ty: &Type, scope: Scope, namespace: &str) -> bool {
        match dotted(ty).rsplit_once('.') {
            Some((written, _)) => written == namespace,
            None => ty.external_name().is_some() && self.imports(scope, namespace),
        }
    }

    /// Whether code here can name the type's static members without naming the type.
    pub fn has_in_scope(&self, scope: Scope, ty: TypeId) -> bool {
        let mut around = self.enclosing(scope).flat_map(|t| self.class_chain(t));
        around.any(|other| other == ty) || self.static_imports(scope).any(|other| other == ty)
    }

    /// Whether the code may name a static member of this type, going by its text: through the type,
    /// one of its `heirs` or an alias, or bare.
    pub(super) fn may_name_static_of(&self, code: &Code, ty: TypeId, heirs: &[TypeId]) -> bool {
        let text = &self.file(code.scope).text[code.range.clone()];
        let usings = (self.levels(code.scope)).flat_map(|(at, _)| self.usings(code.scope, at));
        let aliases = usings.filter_map(|using| match using {
            Using::Alias(alias, _) => Some(alias),
            _ => None,
        });
        let types = heirs.iter().copied().chain([ty]);
        let mut names = types.clone().map(|ty| &self[ty].name).chain(aliases);
        names.any(|name| text.contains(name))
            || types
                .into_iter()
                .any(|ty| self.has_in_scope(code.scope, ty))
    }

    pub(super) fn resolve(&self, written: &Type, scope: Scope) -> Type {
        self.resolve_with(written, scope, Usings::All)
    }

    /// A base list sees the type's own parameters, but not its members.
    pub(super) fn resolve_base(&self, written: &Type, inside: Scope) -> Type {
        let resolved = self.resolve(written, inside);
        match (resolved.declared(), inside.owner) {
            (Some(base), Some(own)) if self[base].outer == Some(own) => {
                let owner = self[own].outer;
                self.resolve(written, Scope { owner, ..inside })
            }
            _ => resolved,
        }
    }

    pub(super) fn resolve_attribute(&self, written: &Type, scope: Scope) -> Type {
        let Type::External(name) = written else {
            return written.clone();
        };
        let mut long = TypeName::clone(name);
        if let Some(last) = long.segments.last_mut() {
            last.name += "Attribute";
        }
        let long = self.resolve(&Type::External(Arc::new(long)), scope);
        if long.declared().is_some() {
            return long;
        }
        // `[Table]` must not be taken for an entity that happens to be called Table.
        match self.resolve(written, scope) {
            Type::Declared(id, _) if !self[id].name.ends_with("Attribute") => written.clone(),
            resolved => resolved,
        }
    }

    fn resolve_with(&self, written: &Type, scope: Scope, usings: Usings) -> Type {
        let resolved = written.map_parts(&|part| self.resolve_with(part, scope, usings));
        match &resolved {
            Type::External(name) => match self.meaning(name, scope, usings) {
                Some(Meaning::Type(ty)) => ty,
                _ => library_type(resolved),
            },
            Type::Nullable(inner) if self.is_reference_type(inner) => Type::clone(inner),
            _ => resolved,
        }
    }

    pub(super) fn is_reference_type(&self, ty: &Type) -> bool {
        match ty {
            Type::Declared(id, _) => {
                matches!(self[*id].kind, TypeKind::Class | TypeKind::Interface)
            }
            Type::External(_) => !LIBRARY_STRUCTS.contains(&ty.external_name().unwrap_or_default()),
            _ => ty.primitive() == Some(Primitive::Object),
        }
    }

    fn meaning(&self, name: &TypeName, scope: Scope, usings: Usings) -> Option<Meaning> {
        let (first, rest) = name.segments.split_first()?;
        let mut meaning = match name.rooted {
            true => self.inside_namespace("", first, scope)?,
            false => self.lookup(first, scope, usings)?,
        };
        for (at, segment) in rest.iter().enumerate() {
            meaning = match &meaning {
                // An alias of a package's namespace.
                Meaning::Type(Type::External(prefix)) => {
                    let mut whole = TypeName::clone(prefix);
                    whole.segments.extend_from_slice(&rest[at..]);
                    return Some(Meaning::Type(library_type(Type::External(Arc::new(whole)))));
                }
                _ => self.inside(&meaning, segment, scope)?,
            };
        }
        Some(meaning)
    }

    pub(super) fn simple_name(&self, segment: &Segment, scope: Scope) -> Option<Meaning> {
        self.lookup(segment, scope, Usings::All)
    }

    pub(super) fn inside(&self, outer: &Meaning, name: &Segment, scope: Scope) -> Option<Meaning> {
        match outer {
            Meaning::Namespace(namespace) => self.inside_namespace(namespace, name, scope),
            Meaning::Type(ty) => self.nested_type(ty.declared()?, name).map(Meaning::Type),
        }
    }

    fn lookup(&self, segment: &Segment, scope: Scope, usings: Usings) -> Option<Meaning> {
        if self.type_parameter(&segment.name, scope).is_some() {
            return Some(Meaning::Type(Type::Parameter(segment.name.as_str().into())));
        }
        // Most names are no type's, and then only a namespace or an alias can have them.
        if self.types_named(&segment.name).is_empty()
            && !self.namespaces.contains_key(&*segment.name)
        {
            let mut levels = self.levels(scope).map(|(at, _)| at);
            let may_import = |at| usings == Usings::All || at != scope.level;
            return levels.find_map(|at| may_import(at).then(|| self.alias(segment, scope, at))?);
        }
        if let Some(nested) = (self.enclosing(scope)).find_map(|ty| self.nested_type(ty, segment)) {
            return Some(Meaning::Type(nested));
        }
        let in_source = self.levels(scope).find_map(|(at, level)| {
            let own = self.inside_namespace(&level.namespace, segment, scope);
            let may_import = usings == Usings::All || at != scope.level;
            own.or_else(|| may_import.then(|| self.through_usings(segment, scope, at))?)
        });
        // New projects import System without saying so.
        in_source.or_else(|| self.top_level_type(segment, scope, ["System"]))
    }

    fn alias(&self, segment: &Segment, scope: Scope, level: u32) -> Option<Meaning> {
        let target = self.usings(scope, level).find_map(|using| match using {
            Using::Alias(alias, target) if *alias == segment.name => Some(target),
            _ => None,
        });
        let target = target.filter(|_| segment.arguments.is_empty())?;
        let at = level_scope(scope, level);
        Some(match self.resolve_with(target, at, Usings::OuterOnly) {
            Type::External(name) => (self.meaning(&name, at, Usings::OuterOnly))
                .unwrap_or(Meaning::Type(Type::External(name))),
            ty => Meaning::Type(ty),
        })
    }

    fn through_usings(&self, segment: &Segment, scope: Scope, level: u32) -> Option<Meaning> {
        if let Some(meaning) = self.alias(segment, scope, level) {
            return Some(meaning);
        }
        self.top_level_type(segment, scope, self.imported(scope, level))
            .or_else(|| {
                let mut types = self.static_imports_at(scope, level);
                types.find_map(|ty| self.nested_type(ty, segment).map(Meaning::Type))
            })
    }

    fn inside_namespace(&self, namespace: &str, name: &Segment, scope: Scope) -> Option<Meaning> {
        self.top_level_type(name, scope, [namespace]).or_else(|| {
            let namesakes = self.namespaces.get(&*name.name)?;
            let inner = join(namespace, &name.name);
            let mut projects = namesakes.get(&inner)?.iter();
            // A namespace `Order` in an unrelated project does not hide the class `Order`.
            let mut types = self.types_named(&name.name).iter();
            let exists = name.arguments.is_empty()
                && (projects.any(|&project| self.can_see_project(scope, project))
                    || !types.any(|&ty| self.can_see(scope, self[ty].scope())));
            exists.then_some(Meaning::Namespace(inner))
        })
    }

    /// Of several, the one in the same file, else project; a tie is a type that we cannot know.
    fn top_level_type<'n>(
        &self,
        segment: &Segment,
        scope: Scope,
        namespaces: impl IntoIterator<Item = &'n str>,
    ) -> Option<Meaning> {
        let namesakes = self.top_level_types.get(&*segment.name)?;
        // Comparing with a lone namespace is quicker than hashing each.
        let lone = namesakes.iter().next().filter(|_| namesakes.len() == 1);
        let named = namespaces.into_iter().filter_map(|namespace| match lone {
            Some((own, types)) => (own == namespace).then_some(types),
            None => namesakes.get(namespace),
        });
        let mut candidates: Vec<_> = (named.flatten().map(|&id| &self[id]))
            .filter(|ty| ty.type_parameters.len() == segment.arguments.len())
            .filter(|ty| self.can_see(scope, ty.scope()))
            .map(|ty| (self.distance(scope, ty.scope()), ty.id))
            .collect();
        candidates.sort_unstable();
        candidates.dedup();
        let is_linked = |a: TypeId, b: TypeId| {
            let (a, b) = (self[a].scope(), self[b].scope());
            a.file != b.file && self.path(a) == self.path(b)
        };
        Some(Meaning::Type(match candidates[..] {
            [] => return None,
            [first, second, ..] if first.0 == second.0 && !is_linked(first.1, second.1) => {
                Type::Unknown
            }
            [(_, id), ..] => Type::Declared(id, segment.arguments.clone()),
        }))
    }

    /// Of two types of one name, that with the lower number is meant.
    fn distance(&self, from: Scope, to: Scope) -> u8 {
        let target = self.project_id(to);
        let referenced = self.project(from).visible.as_ref();
        match () {
            () if from.file == to.file => 0,
            () if self.is_in_package(to) => 4,
            () if self.project_id(from) == target => 1,
            () if referenced.is_some_and(|projects| projects.contains(&target)) => 2,
            () => 3,
        }
    }

    fn nested_type(&self, outer: TypeId, segment: &Segment) -> Option<Type> {
        self.types_named(&segment.name).first()?;
        let mut nested = self.class_chain(outer).flat_map(|ty| &self[ty].nested);
        let found = nested.find(|&&id| {
            self[id].name == segment.name
                && self[id].type_parameters.len() == segment.arguments.len()
        });
        found.map(|&id| Type::Declared(id, segment.arguments.clone()))
    }

    pub(super) fn type_parameter(&self, name: &str, scope: Scope) -> Option<&TypeParameter> {
        let of_member = scope.member.iter().flat_map(|&m| &self[m].type_parameters);
        let of_types = (self.enclosing(scope)).flat_map(|ty| &self[ty].type_parameters);
        of_member.chain(of_types).find(|p| p.name == name)
    }

    /// The type that the code is in, and those around it.
    pub(super) fn enclosing(&self, scope: Scope) -> impl Iterator<Item = TypeId> {
        std::iter::successors(scope.owner, |&ty| self[ty].outer)
    }

    pub(super) fn namespace_of(&self, ty: TypeId) -> &str {
        &self.level(self[ty].scope()).namespace
    }

    pub(super) fn level(&self, scope: Scope) -> &Level {
        &self.file(scope).levels[scope.level as usize]
    }

    /// The types whose members `using static` brings in.
    pub fn static_imports(&self, scope: Scope) -> impl Iterator<Item = TypeId> {
        (self.levels(scope)).flat_map(move |(at, _)| self.static_imports_at(scope, at))
    }

    fn static_imports_at(&self, scope: Scope, level: u32) -> impl Iterator<Item = TypeId> {
        let at = level_scope(scope, level);
        let resolve = |using: &Using| match using {
            Using::Static(ty) => self.resolve_with(ty, at, Usings::OuterOnly).declared(),
            _ => None,
        };
        let types = || self.usings(scope, level).filter_map(resolve).collect();
        (self.level(at).static_imports.get_or_init(types).iter()).copied()
    }

    fn imported(&self, scope: Scope, level: u32) -> impl Iterator<Item = &str> {
        self.usings(scope, level).filter_map(|using| match using {
            Using::Namespace(namespace) | Using::Rooted(namespace) => Some(namespace.as_str()),
            _ => None,
        })
    }

    fn usings(&self, scope: Scope, level: u32) -> impl Iterator<Item = &Using> {
        let file = self.file(scope);
        let global = (level == 0).then(|| &self.global_usings[file.project]);
        (file.levels[level as usize].usings.iter()).chain(global.into_iter().flatten())
    }

    /// From the innermost outward.
    fn levels(&self, scope: Scope) -> impl Iterator<Item = (u32, &Level)> {
        let levels = &self.file(scope).levels;
        let outward = std::iter::successors(Some(scope.level), |&at| levels[at as usize].parent);
        outward.map(|at| (at, &levels[at as usize]))
    }

    /// Makes absolute each using that is written relative to a namespace around it.
    pub(super) fn qualify_usings(&mut self) {
        for file in &self.files {
            for Level { namespace, .. } in &file.levels {
                let namesakes = self.namespaces.entry(simple_name(namespace).to_owned());
                let projects = namesakes.or_default().entry(namespace.clone());
                projects.or_default().insert(file.project);
            }
        }
        for level in self.files.iter_mut().flat_map(|file| &mut file.levels) {
            for using in &mut level.usings {
                let Using::Namespace(name) = using else {
                    continue;
                };
                let outward = std::iter::successors(Some(level.namespace.as_str()), |inner| {
                    inner.rsplit_once('.').map(|(outer, _)| outer)
                });
                let mut candidates = outward.map(|outer| join(outer, name));
                if let Some(namesakes) = self.namespaces.get(simple_name(name))
                    && let Some(absolute) = candidates.find(|c| namesakes.contains_key(c))
                {
                    *name = absolute;
                }
            }
        }
    }
}

fn level_scope(scope: Scope, level: u32) -> Scope {
    Scope {
        file: scope.file,
        level,
        ..Scope::default()
    }
}

/// The base library's value types that are not primitives. Any other package's type is taken for a class.
pub const LIBRARY_STRUCTS: [&str; 6] = [
    "Guid",
    "DateTime",
    "DateTimeOffset",
    "TimeSpan",
    "DateOnly",
    "TimeOnly",
];

/// The base library's names that stand for something simpler.
fn library_type(ty: Type) -> Type {
    match (ty.external_name().unwrap_or_default(), ty.arguments()) {
        ("Task" | "ValueTask", [result]) => result.clone(),
        // `typeof(Nullable<>)` stays as it is.
        ("Nullable", [inner]) if *inner != Type::Unknown => inner.clone().nullable(),
        ("dynamic", []) => Type::Unknown,
        (name, []) => Primitive::from_system_name(name).map_or(ty, Type::Primitive),
        _ => ty,
    }
}

/// A package's type as it was written, without type arguments.
pub fn dotted(ty: &Type) -> String {
    let Type::External(name) = ty else {
        return String::new();
    };
    let names: Vec<_> = name.segments.iter().map(|s| s.name.as_str()).collect();
    names.join(".")
}

pub fn join(outer: &str, name: &str) -> String {
    match outer {
        "" => name.to_owned(),
        _ => [outer, name].join("."),
    }
}
