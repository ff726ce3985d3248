//! What reading any body needs to know: which members are columns, and which types are codes.

use std::hash::Hash;
use std::sync::{Arc, Mutex};

use rustc_hash::FxHashMap;

use super::graph::{Code, Form, Node};
use super::handlers;
use crate::bind::mapping::Mapping;
use crate::csharp::{
    CodeList, CodeListKind, Index, MemberId, MemberKind, Primitive, Type, TypeId, TypeKind, library,
};
use crate::model::{Column, ColumnName, ObjectName, Schema, Table};

/// A package's type whose name ends like this is a command, its parameters or its rows.
const HOLDER_SUFFIXES: [&str; 14] = [
    "Command",
    "CommandDefinition",
    "Reader",
    "DataRecord",
    "DataRow",
    "DataRowView",
    "DataRowCollection",
    "DataTable",
    "DataSet",
    "DataView",
    "DataAdapter",
    "ParameterCollection",
    "DynamicParameters",
    "BulkCopy",
];

pub struct Context<'a> {
    pub index: &'a Index,
    pub schema: &'a Schema,
    /// For a member, and those that it overrides: each class that maps it, with the column.
    columns_of: FxHashMap<MemberId, Vec<(TypeId, Node)>>,
    members_of: FxHashMap<Node, Vec<MemberId>>,
    /// By lower-case name.
    procedures: FxHashMap<String, Vec<usize>>,
    tables: FxHashMap<&'a ObjectName, usize>,
    handlers: FxHashMap<TypeId, Form>,
    code_lists: Memo<TypeId, Option<Arc<CodeList>>>,
    conversions: Memo<TypeId, Option<Code>>,
    pub passed_through: Memo<(MemberId, u32), Vec<usize>>,
}

/// How the graph treats a value of some type. A collection is treated as its elements are.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Nature {
    /// A number or a text, which may stand for an enum's member.
    Plain,
    /// An enum or an enum-like class.
    Coded(TypeId),
    /// A command, a reader, a row or a bag of parameters.
    Holder,
    Other,
}

impl<'a> Context<'a> {
    pub fn new(index: &'a Index, schema: &'a Schema, mappings: &[Mapping]) -> Self {
        let tables = schema.tables.iter().enumerate();
        let mut context = Self {
            index,
            schema,
            columns_of: FxHashMap::default(),
            members_of: FxHashMap::default(),
            procedures: FxHashMap::default(),
            tables: tables.map(|(at, table)| (&table.name, at)).collect(),
            handlers: handlers::registered(index),
            code_lists: Memo::default(),
            conversions: Memo::default(),
            passed_through: Memo::default(),
        };
        for (at, procedure) in schema.procedures.iter().enumerate() {
            let named = context.procedures.entry(procedure.name.name.to_lowercase());
            named.or_default().push(at);
        }
        for mapping in mappings.iter().filter(|mapping| !mapping.converted) {
            let Some((member, node)) = mapping.member.zip(context.column_node(&mapping.column))
            else {
                continue;
            };
            if index.element_type(&index[member].ty).is_some() {
                continue;
            }
            context.members_of.entry(node).or_default().push(member);
            for member in [member].into_iter().chain(index.overridden(member)) {
                let columns = context.columns_of.entry(member).or_default();
                columns.push((mapping.class, node));
            }
        }
        context
    }

    pub fn column_node(&self, name: &ColumnName) -> Option<Node> {
        let table = *self.tables.get(&name.table)?;
        let column = self.schema.tables[table].column_position(&name.column)?;
        Some(Node::Column(table, column))
    }

    pub fn table_and_column(&self, node: Node) -> Option<(&'a Table, &'a Column)> {
        let Node::Column(table, column) = node else {
            return None;
        };
        let table = &self.schema.tables[table];
        Some((table, &table.columns[column]))
    }

    pub fn column(&self, node: Node) -> Option<(ColumnName, &'a Column)> {
        let (table, column) = self.table_and_column(node)?;
        Some((table.name.column(&column.name), column))
    }

    pub fn mapped_members(&self, column: Node) -> &[MemberId] {
        self.members_of.get(&column).map_or(&[], |members| members)
    }

    /// The nodes for a member as seen on `receiver`: an inherited one is a column per entity.
    ///
    /// Seen on a base that several entities share, it is all of their columns to the base's own
    /// code, and none to other code, which may be working on any one of them.
    pub fn member_nodes(&self, member: MemberId, receiver: &Type, is_own: bool) -> Vec<Node> {
        let index = self.index;
        let mapped = self.columns_of.get(&member).map_or(&[][..], |all| all);
        let receiver = receiver.declared().unwrap_or(index[member].owner);
        let mut classes = index.class_chain(receiver);
        let exact = classes.find(|class| mapped.iter().any(|m| m.0 == *class));
        let matching: Vec<_> = (mapped.iter())
            .filter(|m| exact.map_or_else(|| index.derives_from(m.0, receiver), |c| m.0 == c))
            .collect();
        let Some(first) = matching.first() else {
            return vec![Node::Member(member)];
        };
        if !is_own
            && matching
                .iter()
                .any(|other| other.0 != first.0 && other.1 != first.1)
        {
            return Vec::new();
        }
        let mut nodes: Vec<_> = matching.iter().map(|m| m.1).collect();
        nodes.dedup();
        nodes
    }

    pub fn procedure(&self, schema: Option<&str>, name: &str) -> Option<usize> {
        let named = self.procedures.get(&name.to_lowercase())?;
        let wanted = ObjectName::new(schema.unwrap_or(crate::model::DEFAULT_SCHEMA), name);
        let exact = (named.iter()).find(|&&at| self.schema.procedures[at].name.matches(&wanted));
        exact
            .or(named
                .first()
                .filter(|_| schema.is_none() && named.len() == 1))
            .copied()
    }

    pub fn code_list(&self, ty: TypeId) -> Option<Arc<CodeList>> {
        self.code_lists
            .get(ty, || self.index.code_list(ty).map(Arc::new))
    }

    pub fn is_list_of(&self, ty: TypeId, kind: CodeListKind) -> bool {
        self.code_list(ty).is_some_and(|list| list.kind == kind)
    }

    pub fn nature(&self, ty: &Type) -> Nature {
        match self.own_nature(ty) {
            Nature::Other if !library::is_dictionary(ty) => (self.index.element_type(ty))
                .map_or(Nature::Other, |element| self.own_nature(&element)),
            nature => nature,
        }
    }

    fn own_nature(&self, ty: &Type) -> Nature {
        match ty.without_nullable() {
            Type::Primitive(p) if *p == Primitive::String || p.range().is_some() => Nature::Plain,
            Type::Declared(id, _) => self.declared_nature(*id),
            ty => match ty.external_name() {
                Some("Guid") => Nature::Plain,
                Some(name) if HOLDER_SUFFIXES.iter().any(|s| name.ends_with(s)) => Nature::Holder,
                Some(name) if is_parameter_type(name) => Nature::Holder,
                _ => Nature::Other,
            },
        }
    }

    fn declared_nature(&self, id: TypeId) -> Nature {
        let definition = &self.index[id];
        let lists_itself = || {
            let mut statics = self.index.members_of(id).filter(|m| m.modifiers.is_static);
            statics.any(|member| member.holds_value() && member.ty.declared() == Some(id))
        };
        if definition.kind == TypeKind::Enum
            || lists_itself() && self.is_list_of(id, CodeListKind::Instances)
        {
            Nature::Coded(id)
        } else if definition.name.ends_with("DataReader") {
            Nature::Holder
        } else {
            Nature::Other
        }
    }

    /// What a value of this type is when it is sent as a command's parameter.
    pub fn sent_code(&self, ty: TypeId) -> Option<Code> {
        let by_base_class = || {
            let ancestors = self.index.ancestry(&self.index[ty].own_type());
            let mut names = ancestors.iter().filter_map(Type::external_name);
            let property = names.find_map(handlers::smart_enum_property)?;
            let literals = self
                .index
                .instance_values(&*self.code_list(ty)?, property)?;
            Some(Form::Converted(literals.into()))
        };
        let handled = self.handlers.get(&ty).cloned().or_else(by_base_class);
        handled
            .map(|form| Code::new(ty, form))
            .or_else(|| self.plain_code(ty))
    }

    /// What a column must hold for a library to read it as this type.
    pub fn read_code(&self, ty: TypeId) -> Option<Code> {
        let code = self.sent_code(ty)?;
        Some(if code.form == Form::Value {
            Code::new(ty, Form::Unknown)
        } else {
            code
        })
    }

    /// What a value of this enum, or enum-like class, is when it is used as a plain value.
    pub fn plain_code(&self, ty: TypeId) -> Option<Code> {
        if self.index[ty].kind == TypeKind::Enum {
            return Some(Code::new(ty, Form::Value));
        }
        self.conversions.get(ty, || {
            let list = self.code_list(ty)?;
            let members = (self.index.class_chain(ty)).flat_map(|c| self.index.members_of(c));
            let operators: Vec<_> = members
                .filter(|m| m.kind == MemberKind::Conversion && m.ty.primitive().is_some())
                .collect();
            let [operator] = operators[..] else {
                return None;
            };
            let literals = self.index.convert_with(operator.id, &list)?;
            Some(Code::new(ty, Form::Converted(literals.into())))
        })
    }
}

pub fn is_parameter_type(name: &str) -> bool {
    matches!(
        name,
        "SqlParameter"
            | "DbParameter"
            | "IDataParameter"
            | "IDbDataParameter"
            | "DataParameter"
            | "OleDbParameter"
            | "OdbcParameter"
    )
}

/// Results that several threads may ask for. Two may work one out at once, to the same end.
pub struct Memo<K, V>(Mutex<FxHashMap<K, V>>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Eq + Hash, V: Clone> Memo<K, V> {
    pub fn get(&self, key: K, work_out: impl FnOnce() -> V) -> V {
        if let Some(known) = self.0.lock().ok().and_then(|all| all.get(&key).cloned()) {
            return known;
        }
        let value = work_out();
        if let Ok(mut all) = self.0.lock() {
            all.insert(key, value.clone());
        }
        value
    }
}
