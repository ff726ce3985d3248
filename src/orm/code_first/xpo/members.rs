//! XPO's columns: which members are stored, under which names, and with which types.

use super::hierarchy::Hierarchy;
use crate::csharp::{Attribute, Member, MemberKind, Role, Type, TypeId, TypeKind};
use crate::model::{Column, ForeignKey};
use crate::orm::Form;
use crate::orm::code_first::table::{
    ClassTable, base_first, is_unresolved, listed_type, object_name,
};
use crate::orm::shared::members::{
    NUMBER, UNKNOWN_CONVERTER, converted, instance_members, property, reference, sharing,
};

const TYPES: &str = "Boolean=bit Byte=tinyint SByte=numeric(3,0) Int16=smallint UInt16=numeric(5,0) \
    Int32=int UInt32=numeric(10,0) Int64=bigint UInt64=numeric(20,0) Single=float Double=float \
    Decimal=money Char=nchar(1) Guid=uniqueidentifier DateTime=datetime DateOnly=date \
    TimeOnly=time TimeSpan=float Byte[]=varbinary(max)";
const DEFAULT_SIZE: i128 = 100;
const MAX_SIZE: i128 = 4000;
/// Keys that are references to other classes' keys are followed this far.
const MAX_KEY_DEPTH: usize = 4;

impl<'i> Hierarchy<'i> {
    /// The members that the class adds to its persistent parent, those of its other bases first.
    pub fn own_members(&self, class: TypeId) -> Vec<(&'i Member, Type)> {
        let index = self.index;
        let parent = self.parent(class).map(|own| index[own].own_type());
        let mut members = instance_members(index, class);
        members.retain(|(member, _)| {
            let inherited = parent
                .as_ref()
                .and_then(|own| index.find_value(own, &member.name));
            inherited.is_none_or(|(id, _)| id != member.id && !self.is_stored(&index[id]))
        });
        base_first(index, class, &mut members);
        members
    }

    /// Public fields and writable properties are stored, and whatever else is marked.
    fn is_stored(&self, member: &'i Member) -> bool {
        let has = |name| self.marks.on_member(member, name).is_some();
        let is_writable = match member.kind {
            MemberKind::Field => !member.modifiers.is_readonly,
            _ => member.getter.is_some() && member.setter.is_some_and(|own| own.is_public),
        };
        let by_default = member.modifiers.is_public && is_writable;
        !has("NonPersistent") && !has("PersistentAlias") && (by_default || has("Persistent"))
    }

    pub fn add_members(&self, table: &mut ClassTable<'i>) {
        let index = self.index;
        let mut members = self.own_members(table.class);
        members.retain(|(member, _)| self.is_stored(member));
        for (member, ty) in &members {
            let key = self.marks.on_member(member, "Key");
            let Some(parts) = self.parts(ty) else {
                self.add_member(table, 0, (member, ty), "", key);
                continue;
            };
            // The parts of a compound key keep their own names.
            let prefix = self.mapped_name(&member.attributes);
            let prefix = prefix
                .or(key.is_none().then(|| member.name.to_string()))
                .unwrap_or_default();
            table
                .entities
                .extend(ty.declared().map(|own| sharing(own, &table.entities[0])));
            let at = table.entities.len() - 1;
            for (part, ty) in &parts {
                self.add_member(table, at, (part, ty), &prefix, key);
            }
        }
        for (member, _) in &members {
            let Some(indexed) = self.marks.on_member(member, "Indexed") else {
                continue;
            };
            if self.is_true(indexed, None, "Unique") {
                let others = (0..).map_while(|at| index.attribute_text(indexed, Some(at), ""));
                let others = Vec::from_iter(others).join(";");
                let names = [&*member.name]
                    .into_iter()
                    .chain(others.split(';').map(str::trim));
                let names = names.filter(|name| !name.is_empty()).map(str::to_owned);
                table.add_unique(&Vec::from_iter(names));
            }
        }
    }

    fn add_member(
        &self,
        table: &mut ClassTable<'i>,
        entity: usize,
        (member, ty): (&'i Member, &Type),
        prefix: &str,
        key: Option<&'i Attribute>,
    ) {
        let index = self.index;
        let name = format!("{prefix}{}", self.column_name(member));
        let mut columns = self.columns(member, ty, &name, MAX_KEY_DEPTH);
        let names = Vec::from_iter(columns.iter().map(|own| own.name.clone()));
        if let Some(target) = self.stored(ty) {
            let referenced = self.key(self.root(target));
            if self.marks.on_member(member, "NoForeignKey").is_none() && !referenced.is_empty() {
                table.table.foreign_keys.push(ForeignKey {
                    columns: names.clone(),
                    referenced_table: object_name(&self.table_name(target)),
                    referenced_columns: referenced.into_iter().map(|own| own.name).collect(),
                });
            }
            (table.entities[entity].references).push(reference(index, member, &names, target));
        }
        let nullable = self.marks.on_member(member, "Nullable");
        for column in &mut columns {
            column.nullable = nullable.is_none_or(|own| self.is_true(own, Some(0), "IsNullable"));
            column.identity = key.is_some_and(|own| self.is_true(own, Some(0), "AutoGenerate"))
                && matches!(column.sql_type.as_deref(), Some("int" | "bigint"));
            table.push_column(column.clone(), key.is_some());
        }
        if let [only] = &names[..] {
            let mut property = property(
                index,
                member,
                ty.clone(),
                only.clone(),
                self.form(member, ty),
            );
            if self.stored(ty).is_some() {
                // The column holds the object's key, and nothing that the member's type tells of.
                property.ty = Type::Unknown;
            }
            table.entities[entity].properties.push(property);
        }
    }

    fn column_name(&self, member: &'i Member) -> String {
        (self.mapped_name(&member.attributes)).unwrap_or(member.name.to_string())
    }

    /// The columns of a root class's key.
    pub fn key(&self, root: TypeId) -> Vec<Column> {
        self.key_within(root, MAX_KEY_DEPTH)
    }

    fn key_within(&self, root: TypeId, depth: usize) -> Vec<Column> {
        let mut members = self.own_members(root).into_iter();
        let key = members
            .find(|(own, _)| self.is_stored(own) && self.marks.on_member(own, "Key").is_some());
        let (Some((member, ty)), Some(depth)) = (key, depth.checked_sub(1)) else {
            return Vec::new();
        };
        let prefix = self.mapped_name(&member.attributes).unwrap_or_default();
        match self.parts(&ty) {
            Some(parts) => Vec::from_iter(parts.iter().flat_map(|(part, ty)| {
                self.columns(
                    part,
                    ty,
                    &format!("{prefix}{}", self.column_name(part)),
                    depth,
                )
            })),
            None => self.columns(member, &ty, &self.column_name(member), depth),
        }
    }

    /// The stored members of a struct.
    fn parts(&self, ty: &Type) -> Option<Vec<(&'i Member, Type)>> {
        let own = ty
            .declared()
            .filter(|id| self.index[*id].kind == TypeKind::Struct)?;
        let mut parts = instance_members(self.index, own);
        parts.retain(|(part, _)| self.marks.on_member(part, "Persistent").is_some());
        (!parts.is_empty()).then_some(parts)
    }

    /// One for a value, one for each part of a referenced key, and none for anything else.
    fn columns(&self, member: &'i Member, ty: &Type, name: &str, depth: usize) -> Vec<Column> {
        let index = self.index;
        let column = |name: String, sql_type| Column {
            name,
            sql_type,
            ..Column::default()
        };
        if let Some(target) = self.stored(ty) {
            return match &self.key_within(self.root(target), depth)[..] {
                [] => vec![column(name.to_owned(), None)],
                [only] => vec![column(name.to_owned(), only.sql_type.clone())],
                parts => Vec::from_iter(
                    parts
                        .iter()
                        .map(|own| column(format!("{name}{}", own.name), own.sql_type.clone())),
                ),
            };
        }
        let stated = self.marks.on_member(member, "DbType");
        let stated = stated.and_then(|own| index.attribute_text(own, Some(0), "DbColumnTypeName"));
        let sql_type = match (stated, self.converter(member)) {
            (Some(stated), _) => Some(stated),
            (None, Some(converter)) => self
                .storage_type(converter)
                .and_then(|own| self.sql_type(member, own)),
            (None, None) => match self.sql_type(member, ty) {
                None if !is_unresolved(ty) => return Vec::new(),
                found => found,
            },
        };
        vec![column(name.to_owned(), sql_type)]
    }

    fn sql_type(&self, member: &'i Member, ty: &Type) -> Option<String> {
        let index = self.index;
        if let Some(id) = ty.declared().filter(|_| index.is_enum(ty)) {
            return self.sql_type(member, &Type::Primitive(index.underlying_type(id)));
        }
        if *ty != Type::STRING {
            return listed_type(TYPES, ty).map(str::to_owned);
        }
        let size = self.marks.on_member(member, "Size");
        let size = match size.and_then(|own| index.attribute_argument(own, Some(0), "Size")) {
            Some(size) if size.member_name() == Some("Unlimited") => -1,
            Some(size) if size.member_name() != Some("DefaultStringMappingFieldSize") => {
                index.constant(size)?.as_integer()?
            }
            _ => DEFAULT_SIZE,
        };
        Some(match size {
            1..=MAX_SIZE => format!("nvarchar({size})"),
            _ => "nvarchar(max)".to_owned(),
        })
    }

    /// The type in `[ValueConverter(typeof(…))]`.
    fn converter(&self, member: &'i Member) -> Option<&'i Type> {
        let attribute = self.marks.on_member(member, "ValueConverter")?;
        self.index
            .attribute_argument(attribute, Some(0), "ConverterType")?
            .as_typeof()
    }

    fn storage_type(&self, converter: &Type) -> Option<&'i Type> {
        let index = self.index;
        let (getter, _) = index.find_value(converter, "StorageType")?;
        index
            .body(index[getter].code(Role::Getter)?)
            .value()?
            .as_typeof()
    }

    fn form(&self, member: &'i Member, ty: &Type) -> Form {
        let index = self.index;
        let Some(converter) = self.converter(member) else {
            return NUMBER;
        };
        match index
            .methods_named(converter, "ConvertToStorageType")
            .first()
        {
            Some((method, _)) => converted(index, ty, |list| index.convert_with(*method, list)),
            None => UNKNOWN_CONVERTER,
        }
    }

    pub fn is_true(&self, attribute: &Attribute, position: Option<usize>, name: &str) -> bool {
        self.index.attribute_flag(attribute, position, name) == Some(true)
    }
}
