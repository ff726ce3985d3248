//! What reading any body needs to know: which members are columns, and which types are codes.

use std::hash::Hash;
use std::sync::{Arc, PoisonError, RwLock};

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Mapping;
use super::calls::{MAX_BODIES, Overrides};
use super::library::Library;
use super::value::{Atom, ColumnId, Form, Literals, Node, Value};
use crate::csharp::{
    CodeList, CodeListKind, ExprKind, Index, Member, MemberId, MemberKind, Primitive, Role, Stmt,
    Type, TypeId, TypeKind,
};
use crate::model::{
    Column, ColumnName, DEFAULT_SCHEMA, ObjectName, Schema, SqlSource, Table, same_name,
};
use crate::orm::dapper::TypeMaps;
use crate::tsql;

pub struct Context<'a> {
    pub index: &'a Index,
    pub schema: &'a Schema,
    pub library: &'a Library,
    tables: FxHashMap<&'a ObjectName, usize>,
    /// Positions in the schema, by lower-case name.
    procedures: FxHashMap<String, Vec<usize>>,
    /// For a mapped member or its backing field: each class that maps it, with the column.
    columns_of: FxHashMap<MemberId, Vec<(TypeId, ColumnId)>>,
    pub member_of: FxHashMap<ColumnId, MemberId>,
    /// Classes with a field that holds a command or the like, and those derived from them.
    wrappers: FxHashSet<TypeId>,
    /// The source's types that are neither plain classes nor collections.
    natures: FxHashMap<TypeId, Nature>,
    code_lists: Memo<TypeId, Option<Arc<CodeList>>>,
    locations: Memo<(MemberId, TypeId, bool), Location>,
    pub overrides: Memo<(MemberId, TypeId), Arc<Overrides>>,
    pub implementations: Memo<MemberId, Arc<[MemberId]>>,
    pub operator_forms: Memo<TypeId, Option<Form>>,
    pub instance_values: Memo<(TypeId, String), Option<Literals>>,
    /// By the list, and the methods that a member of it goes through.
    pub conversions: Memo<(TypeId, Vec<MemberId>), Option<Literals>>,
    pub data_members: Memo<Type, Arc<[(MemberId, Type)]>>,
    pub handlers: FxHashMap<TypeId, Form>,
    pub type_maps: TypeMaps,
    entities: FxHashSet<TypeId>,
    ignores_underscores: bool,
}

/// How a value of some type is followed. A collection is followed as its elements are.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Nature {
    /// A number or a text, which may stand for a member of a list.
    Plain,
    /// `object`, a type parameter, a tuple, a package's type: it may have anything inside.
    Open,
    /// A command, a reader, a row, a parameter, or a wrapper around one.
    Holder,
    /// An enum or an enum-like class: its type says all there is to know.
    Coded(TypeId),
    /// Any other class of the source. Its members are followed, and it is not.
    Class,
    /// A truth value or a date.
    Amount,
}

/// Where a field or property keeps its value: in columns if it is mapped, and else in a `Node`.
#[derive(Clone, Default)]
pub struct Location {
    pub read: Value,
    pub written: Value,
    /// False when a write reaches only one of several places.
    pub is_certain: bool,
}

impl Nature {
    pub fn is_followed(self) -> bool {
        matches!(self, Self::Plain | Self::Open | Self::Holder)
    }
}

impl<'a> Context<'a> {
    pub fn new(
        index: &'a Index,
        schema: &'a Schema,
        library: &'a Library,
        mappings: &[Mapping],
    ) -> Self {
        let mut context = Self {
            index,
            schema,
            library,
            tables: schema
                .tables
                .iter()
                .map(|table| &table.name)
                .zip(0..)
                .collect(),
            procedures: FxHashMap::default(),
            columns_of: FxHashMap::default(),
            member_of: FxHashMap::default(),
            wrappers: FxHashSet::default(),
            natures: FxHashMap::default(),
            code_lists: Memo::default(),
            locations: Memo::default(),
            overrides: Memo::default(),
            implementations: Memo::default(),
            operator_forms: Memo::default(),
            instance_values: Memo::default(),
            conversions: Memo::default(),
            data_members: Memo::default(),
            handlers: super::handlers::registered(index),
            type_maps: TypeMaps::read(index, schema),
            entities: mappings.iter().map(|mapping| mapping.class).collect(),
            ignores_underscores: !index.mentioning("MatchNamesWithUnderscores").is_empty(),
        };
        for (at, procedure) in schema.procedures.iter().enumerate() {
            let named = context.procedures.entry(procedure.name.name.to_lowercase());
            named.or_default().push(at);
        }
        context.classify_types();
        let plain = mappings.par_iter().filter_map(|mapping| {
            let member = &index[mapping.member];
            let column = context
                .column_id(&mapping.column)
                .filter(|_| index.element_type(&member.ty).is_none())?;
            let field = context
                .nature(&member.ty)
                .is_followed()
                .then(|| backing_field(index, member));
            Some((mapping, column, field.flatten()))
        });
        for (mapping, column, field) in plain.collect::<Vec<_>>() {
            context.member_of.entry(column).or_insert(mapping.member);
            for member in field.into_iter().chain([mapping.member]) {
                context
                    .columns_of
                    .entry(member)
                    .or_default()
                    .push((mapping.class, column));
            }
        }
        context
    }

    fn classify_types(&mut self) {
        let index = self.index;
        for class in index.types_with_packages() {
            let mut members = index.members_of(class.id);
            let mut statics = index.members_of(class.id).filter(|m| m.modifiers.is_static);
            let lists_itself =
                statics.any(|m| m.holds_value() && m.ty.declared() == Some(class.id));
            let is_holder = |ty: &Type| {
                let ty = index.element_type(ty).unwrap_or_else(|| ty.clone());
                ty.external_name()
                    .is_some_and(|name| self.library.is_holder(name))
            };
            let keeps_holder = |member: &Member| match member.kind {
                MemberKind::PrimaryConstructor => {
                    member.parameters.iter().any(|p| is_holder(&p.ty))
                }
                _ => member.holds_value() && !member.modifiers.is_static && is_holder(&member.ty),
            };
            if class.kind == TypeKind::Enum
                || lists_itself && self.is_list_of(class.id, CodeListKind::Instances)
            {
                self.natures.insert(class.id, Nature::Coded(class.id));
            } else if members.any(keeps_holder) {
                self.wrappers
                    .extend(index.derived_types(class.id).into_iter().chain([class.id]));
            }
        }
        for &wrapper in &self.wrappers {
            for ty in index
                .ancestry(&index[wrapper].own_type())
                .iter()
                .filter_map(Type::declared)
            {
                self.natures.entry(ty).or_insert(Nature::Holder);
            }
        }
    }

    pub fn nature(&self, ty: &Type) -> Nature {
        let own = match ty.without_nullable() {
            Type::Primitive(Primitive::Object) => return Nature::Open,
            Type::Primitive(Primitive::Bool | Primitive::Void) => return Nature::Amount,
            Type::Primitive(_) => return Nature::Plain,
            Type::Declared(id, _) if let Some(&nature) = self.natures.get(id) => return nature,
            Type::Declared(..) => Nature::Class,
            ty => match ty.external_name() {
                Some("Guid") => return Nature::Plain,
                Some("DateTime" | "DateTimeOffset" | "TimeSpan" | "DateOnly" | "Task") => {
                    return Nature::Amount;
                }
                Some(name) if self.library.is_holder(name) => return Nature::Holder,
                _ => Nature::Open,
            },
        };
        // A class may be a collection of itself.
        let element = self
            .index
            .element_type(ty)
            .filter(|e| e.declared().is_none() || self.index.element_type(e).is_none());
        element.map_or(own, |element| self.nature(&element))
    }

    pub fn is_wrapper(&self, class: TypeId) -> bool {
        self.wrappers.contains(&class)
    }

    pub fn code_list(&self, ty: TypeId) -> Option<Arc<CodeList>> {
        self.code_lists
            .get(ty, || self.index.code_list(ty).map(Arc::new))
    }

    pub fn is_list_of(&self, ty: TypeId, kind: CodeListKind) -> bool {
        self.code_list(ty).is_some_and(|list| list.kind == kind)
    }

    /// A view's column that passes through is its base column.
    pub fn column_id(&self, name: &ColumnName) -> Option<ColumnId> {
        let mut found = self.own_column_id(name)?;
        for _ in 0..crate::schema::MAX_VIEW_DEPTH {
            match self
                .column(found)
                .passes_through
                .as_ref()
                .and_then(|base| self.own_column_id(base))
            {
                Some(base) => found = base,
                None => break,
            }
        }
        Some(found)
    }

    fn own_column_id(&self, name: &ColumnName) -> Option<ColumnId> {
        let table = *self.tables.get(&name.table)?;
        let column = self.schema.tables[table].column_position(&name.column)?;
        Some(ColumnId { table, column })
    }

    pub fn column_value(&self, name: &ColumnName) -> Value {
        (self.column_id(name))
            .map_or(Atom::Outside, |id| Atom::Column([id].into()))
            .into()
    }

    /// A parameter that is not given may be anything.
    pub fn sql_value(&self, source: &SqlSource) -> Value {
        match source {
            SqlSource::Column(name) => self.column_value(name),
            SqlSource::Literal(literal) => literal.clone().into(),
            SqlSource::Computed => Atom::Foreign.into(),
            SqlSource::Parameter(_) | SqlSource::Cell(..) | SqlSource::Unknown => {
                Atom::Outside.into()
            }
        }
    }

    /// The position of the procedure that this text names, if that is all it is.
    pub fn procedure(&self, text: &str) -> Option<usize> {
        let is_name = text.len() < 300 && !self.procedures.is_empty();
        let (schema, name) =
            is_name.then(|| tsql::parse_object_name(text.trim().trim_start_matches('.')))??;
        let named = self.procedures.get(&name.to_lowercase())?;
        let wanted = ObjectName::new(schema.as_deref().unwrap_or(DEFAULT_SCHEMA), name);
        let exact = named
            .iter()
            .find(|&&at| self.schema.procedures[at].name.matches(&wanted));
        exact
            .or(named
                .first()
                .filter(|_| schema.is_none() && named.len() == 1))
            .copied()
    }

    pub fn names_cell(&self, wanted: &str, cell: &str) -> bool {
        same_name(wanted, cell)
            || self.ignores_underscores && same_name(wanted, &cell.replace('_', ""))
    }

    /// The key that the column refers to, or else the column itself.
    pub fn key_of(&self, id: ColumnId) -> ColumnId {
        let (table, column) = id.of(self.schema);
        let key = table.key_from(&column.name).and_then(|key| {
            self.column_id(&key.referenced_table.column(key.referenced_columns.first()?))
        });
        key.unwrap_or(id)
    }

    pub fn is_entity(&self, class: TypeId) -> bool {
        self.entities.contains(&class)
    }

    pub fn column(&self, id: ColumnId) -> &'a Column {
        id.of(self.schema).1
    }

    /// `is_own` says that the receiver is `this`. In a base class, `this.Status = x` writes to
    /// every table that inherits it. Elsewhere, `entity.Status = x` writes to just one of them, and
    /// we cannot tell which.
    pub fn location(&self, member: MemberId, receiver: &Type, is_own: bool) -> Location {
        let receiver = receiver.declared().unwrap_or(self.index[member].owner);
        self.locations.get((member, receiver, is_own), || {
            let found = match self.exact_column(member, receiver) {
                Some(column) => vec![(column.clone(), column)],
                None => self.candidates(member, receiver),
            };
            let column = |(read, _): &(Atom, Atom)| match read {
                Atom::Column(ids) => Some(ids[0]),
                _ => None,
            };
            if let Some(all) = found.iter().map(column).collect::<Option<Arc<[_]>>>()
                && is_own
                && !all.is_empty()
            {
                let read = Value::from(Atom::Column(all));
                return Location {
                    written: read.clone(),
                    read,
                    is_certain: true,
                };
            }
            if found.len() > MAX_BODIES {
                return Location {
                    read: Atom::Outside.into(),
                    ..Location::default()
                };
            }
            let is_certain = found.iter().filter_map(column).count() < 2;
            let (read, written): (Vec<_>, Vec<_>) = found.into_iter().unzip();
            Location {
                read: Value::from_iter(read),
                written: Value::from_iter(written),
                is_certain,
            }
        })
    }

    pub fn exact_column(&self, member: MemberId, receiver: TypeId) -> Option<Atom> {
        let mapped = self.columns_of.get(&member)?;
        let class = self
            .index
            .class_chain(receiver)
            .find(|class| mapped.iter().any(|m| m.0 == *class))?;
        // An owned class is in each of its owners' tables.
        let mut columns: Vec<_> = mapped
            .iter()
            .filter(|m| m.0 == class)
            .map(|m| m.1)
            .collect();
        columns.sort_unstable();
        columns.dedup();
        Some(Atom::Column(columns.into()))
    }

    /// What is read and what is written, for each class that the receiver may be.
    fn candidates(&self, member: MemberId, receiver: TypeId) -> Vec<(Atom, Atom)> {
        let index = self.index;
        let is_related =
            |class| index.derives_from(class, receiver) || index.derives_from(receiver, class);
        let overrides = self.implementations(member);
        let overrides = overrides
            .iter()
            .copied()
            .filter(|&other| is_related(index[other].owner));
        let mut found = Vec::new();
        for member in overrides.chain([member]) {
            let mapped = self.columns_of.get(&member).into_iter().flatten();
            let mapped = mapped.filter(|m| index.derives_from(m.0, receiver));
            let before = found.len();
            found.extend(mapped.map(|m| (Atom::Column([m.1].into()), Atom::Column([m.1].into()))));
            let declared = &index[member];
            let is_abstract =
                declared.modifiers.is_abstract || index[declared.owner].kind == TypeKind::Interface;
            if found.len() == before && (found.is_empty() || !is_abstract) {
                let has_setter = declared.code(Role::Setter).is_some();
                let written = if has_setter {
                    Node::Given(member)
                } else {
                    Node::Value(member)
                };
                found.push((Atom::Member(Node::Value(member)), Atom::Member(written)));
            }
        }
        found.sort_unstable();
        found.dedup();
        found
    }

    /// A constant's value, with its name.
    pub fn constant(&self, id: MemberId) -> Option<Value> {
        let member = &self.index[id];
        member.ty.primitive()?;
        let literal = match member.modifiers.is_static {
            true => self.index.member_constant(id)?.stored()?,
            false => return None,
        };
        Some(Atom::Literal(literal.into(), Some(id)).into())
    }
}

impl ColumnId {
    pub fn of(self, schema: &Schema) -> (&Table, &Column) {
        let table = &schema.tables[self.table];
        (table, &table.columns[self.column])
    }

    pub fn name(self, schema: &Schema) -> ColumnName {
        let (table, column) = self.of(schema);
        table.name.column(&column.name)
    }
}

/// The field that a property's getter ends by returning.
fn backing_field(index: &Index, property: &Member) -> Option<MemberId> {
    index.with_body(property.code(Role::Getter)?, |body| {
        let Stmt::Return(Some(value)) = body.statements.last()? else {
            return None;
        };
        let ExprKind::Member {
            target: Some(target),
            member: Some(field),
            ..
        } = &value.kind
        else {
            return None;
        };
        (matches!(target.kind, ExprKind::This) && index[*field].kind == MemberKind::Field)
            .then_some(*field)
    })
}

/// Results that several threads may ask for. Two may work one out at once, to the same end.
pub struct Memo<K, V>(RwLock<FxHashMap<K, V>>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(RwLock::default())
    }
}

impl<K: Eq + Hash, V: Clone> Memo<K, V> {
    pub fn get(&self, key: K, work_out: impl FnOnce() -> V) -> V {
        let known = self
            .0
            .read()
            .unwrap_or_else(PoisonError::into_inner)
            .get(&key)
            .cloned();
        known.unwrap_or_else(|| {
            let value = work_out();
            let mut all = self.0.write().unwrap_or_else(PoisonError::into_inner);
            all.insert(key, value.clone());
            value
        })
    }
}
