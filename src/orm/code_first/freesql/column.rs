//! FreeSql's columns: their settings, their types on SQL Server and the form of their enums.

use super::{Layer, Reader};
use crate::csharp::eval::Value;
use crate::csharp::{Index, Member, Primitive, Type, TypeId};
use crate::model::{Column, same_name};
use crate::orm::code_first::settings::{Settings, number};
use crate::orm::code_first::table::{
    ClassTable, Doubt, base_first, can_be_null, is_package_enum, is_unresolved, listed_type,
    system_name,
};
use crate::orm::shared::members::{NAME, NUMBER, UNKNOWN_CONVERTER, instance_members, property};
use crate::orm::{Encoding, Form, Property};

const TYPES: &str = "Boolean=bit Byte=tinyint SByte=smallint Int16=smallint UInt16=int Int32=int \
    UInt32=bigint Int64=bigint UInt64=decimal(20,0) Single=real Double=float Decimal=decimal(10,2) \
    String=nvarchar(255) Char=char(1) Guid=uniqueidentifier DateTime=datetime \
    DateTimeOffset=datetimeoffset DateOnly=date TimeOnly=time TimeSpan=time Byte[]=varbinary(255)";
const ARGUMENTS: [&str; 12] = [
    "Name",
    "DbType",
    "IsPrimary",
    "IsIdentity",
    "IsNullable",
    "IsIgnore",
    "IsVersion",
    "MapType",
    "Position",
    "StringLength",
    "Precision",
    "Scale",
];
const SHAPING: [&str; 8] = [
    "DbType",
    "MapType",
    "StringLength",
    "Precision",
    "Scale",
    "IsNullable",
    "IsPrimary",
    "IsIdentity",
];

struct Mapped<'i> {
    member: &'i Member,
    ty: Type,
    settings: Settings<'i>,
}

impl<'i> Reader<'_, 'i> {
    pub(super) fn add_columns(&mut self, table: &mut ClassTable<'i>) {
        let (index, class) = (self.index, table.class);
        let mut members = instance_members(index, class);
        members.retain(|(own, _)| {
            own.is_property() && own.modifiers.is_public && own.setter.is_some()
        });
        base_first(index, class, &mut members);
        let mut all = Vec::new();
        for (member, ty) in members {
            let settings = self.column_settings(class, member, &ty);
            let stored = settings.ty("MapType").unwrap_or(&ty);
            let is_column = default_type(index, stored).is_some() || self.is_handled(&ty);
            let is_ignored = settings.is_on("IsIgnore");
            table.doubt_column(&settings, is_column && !is_ignored, &["Name"], &SHAPING);
            let is_navigation = self.marks.among(&member.attributes, "Navigate").is_some();
            match system_name(stored) {
                _ if is_ignored => {}
                _ if is_column => all.push(Mapped {
                    member,
                    ty,
                    settings,
                }),
                Some(name) if is_unresolved(stored) && !is_navigation => {
                    table.doubts.insert(Doubt::new(
                        format!("if `{name}` is an enum, its columns are missing from"),
                        "add the source of its package to --code",
                    ));
                }
                _ => self.add_link(class, member, &ty),
            }
        }
        // Positive positions come first, and negative ones last.
        all.sort_by_key(|own| {
            let position = own.settings.number("Position");
            (-position.signum(), position)
        });
        let key = key(&all, &table.table.name.name);
        for (at, mapped) in all.into_iter().enumerate() {
            let Mapped {
                member,
                ty,
                settings,
            } = mapped;
            let stored = settings.ty("MapType").unwrap_or(&ty);
            let is_handled = self.is_handled(&ty);
            let written = settings.text("DbType").unwrap_or_default().to_lowercase();
            let column = Column {
                sql_type: sql_type(index, stored, &settings)
                    .filter(|_| !is_handled || !written.is_empty()),
                nullable: (settings.flag("IsNullable"))
                    .unwrap_or(can_be_null(stored) && !written.contains("not null")),
                identity: is_identity(stored, &settings),
                ..Column::default()
            };
            let form = if is_handled {
                UNKNOWN_CONVERTER
            } else {
                form(index, &ty, &settings)
            };
            let mut columns = settings.texts("Name");
            columns.extend(columns.is_empty().then(|| member.name.to_string()));
            let is_json = (member.attribute("JsonMap").is_some() || settings.is_on("JsonMap"))
                && default_type(index, &ty).is_none();
            let property = Property {
                columns,
                encoding: is_json.then_some(Encoding::SOME_JSON),
                ..property(index, member, ty.clone(), String::new(), form)
            };
            table.push(property, column, key.contains(&at));
        }
    }

    fn is_handled(&self, ty: &Type) -> bool {
        self.handled
            .iter()
            .any(|own| own.without_nullable() == ty.without_nullable())
    }

    fn column_settings(&mut self, class: TypeId, member: &'i Member, ty: &Type) -> Settings<'i> {
        let mut settings = Settings::of([
            ("Name", Value::text(&*member.name)),
            ("DbType", Value::NULL),
            ("MapType", Value::NULL),
            ("IsIgnore", Value::bool(false)),
            ("IsIdentity", Value::bool(false)),
            ("StringLength", number(0)),
            ("Precision", number(0)),
            ("Scale", number(0)),
        ]);
        for layer in self.layers.clone() {
            match layer {
                Layer::Attributes => {
                    for attribute in self.marks.all(&member.attributes, "Column") {
                        self.run
                            .read_attribute(attribute, (&[], &ARGUMENTS), &mut settings);
                    }
                }
                Layer::Fluent => {
                    for own in Vec::from_iter(self.index.class_chain(class))
                        .into_iter()
                        .rev()
                    {
                        self.overlay(&(own, Some(member.name.to_string())), &mut settings);
                    }
                }
                Layer::Callbacks => {
                    self.convert_name(class, &mut settings, false);
                    self.annotate(member, &mut settings);
                    let property = self.run.reflect(class, member, ty);
                    self.handle(class, Some(property), &mut settings);
                }
            }
        }
        let is_json = member.attribute("JsonMap").is_some() || settings.is_on("JsonMap");
        if is_json && default_type(self.index, ty).is_none() && settings.ty("MapType").is_none() {
            settings.set("MapType", Value::Type(Type::STRING));
            if settings.number("StringLength") == 0 {
                settings.set("StringLength", number(-1));
            }
        }
        self.convert_name(class, &mut settings, true);
        settings
    }

    /// The attributes of `System.ComponentModel.DataAnnotations`.
    fn annotate(&mut self, member: &'i Member, settings: &mut Settings<'i>) {
        let attributes = &member.attributes;
        let flags = [
            ("Required", "IsNullable", false),
            ("NotMapped", "IsIgnore", true),
            ("Key", "IsPrimary", true),
        ];
        for (attribute, name, value) in flags {
            if self.annotation(attributes, attribute).is_some() {
                settings.set(name, Value::bool(value));
            }
        }
        for length in ["MaxLength", "StringLength"] {
            if let Some(attribute) = self.annotation(attributes, length) {
                self.run
                    .read_attribute(attribute, (&["StringLength"], &[]), settings);
            }
        }
        if let Some(attribute) = self.annotation(attributes, "Column") {
            self.run
                .read_attribute(attribute, (&["Name"], &["TypeName"]), settings);
            if let Some(written) = settings.text("TypeName") {
                settings.set("DbType", Value::text(written));
            }
        }
        let generated = self.annotation(attributes, "DatabaseGenerated");
        let option = generated.and_then(|own| self.index.attribute_argument(own, Some(0), ""));
        if option.and_then(|own| own.member_name()) == Some("Identity") {
            settings.set("IsIdentity", Value::bool(true));
        }
    }
}

/// The positions of the key's columns: those stated, or else the first that a convention finds.
fn key(all: &[Mapped], table: &str) -> Vec<usize> {
    let those = |test: &dyn Fn(&Mapped) -> bool| {
        Vec::from_iter((0..all.len()).filter(|at| test(&all[*at])))
    };
    let named = |name: &str| {
        those(&|own| {
            own.settings.flag("IsPrimary").is_none()
                && own
                    .settings
                    .text("Name")
                    .is_some_and(|own| same_name(&own, name))
        })
    };
    let rules = [
        those(&|own| own.settings.is_on("IsPrimary")),
        named("id"),
        those(&|own| is_identity(&own.ty, &own.settings)),
        named(&format!("{table}id")),
        named(&format!("{table}_id")),
    ];
    rules
        .into_iter()
        .find(|key| !key.is_empty())
        .unwrap_or_default()
}

fn is_identity(ty: &Type, settings: &Settings) -> bool {
    settings.is_on("IsIdentity") && ty.primitive().is_some_and(Primitive::is_integer)
}

/// `None` for a type that no column holds.
fn default_type(index: &Index, ty: &Type) -> Option<&'static str> {
    match ty.declared().filter(|_| index.is_enum(ty)) {
        Some(id) if index[id].attribute("Flags").is_some() => Some("bigint"),
        Some(_) => Some("int"),
        None if is_package_enum(ty) => Some("int"),
        None => listed_type(TYPES, ty),
    }
}

fn sql_type(index: &Index, ty: &Type, settings: &Settings) -> Option<String> {
    let written = match settings.text("DbType") {
        Some(written) => written.to_lowercase(),
        None => default_type(index, ty)?.to_owned(),
    };
    // What follows the type, such as `NOT NULL`, is no part of it.
    let end = written.find(')').map(|at| at + 1).or(written.find(' '));
    let written = &written[..end.unwrap_or(written.len())];
    let name = written.split('(').next()?.trim();
    let is_bytes = system_name(ty) == Some("Byte[]");
    let length = match settings.is_on("IsVersion") && is_bytes {
        true => 16,
        false => settings.number("StringLength"),
    };
    let is_sized = match is_bytes {
        true => name.ends_with("binary"),
        false => *ty == Type::STRING && name.ends_with("char"),
    };
    let is_decimal =
        ty.primitive() == Some(Primitive::Decimal) && matches!(name, "decimal" | "numeric");
    Some(
        match (settings.number("Precision"), settings.number("Scale")) {
            _ if is_sized && length < 0 => format!("{name}(max)"),
            _ if is_sized && length > 0 => format!("{name}({length})"),
            (precision @ 1.., scale) if is_decimal => format!("{name}({precision},{scale})"),
            (_, scale @ 1..) if is_decimal => format!("{name}(10,{scale})"),
            _ => written.to_owned(),
        },
    )
}

fn form(index: &Index, ty: &Type, settings: &Settings) -> Form {
    let is_text = settings.ty("MapType") == Some(&Type::STRING);
    match ty.primitive() {
        _ if index.is_enum(ty) && settings.doubted_by(&["MapType"]).is_some() => {
            Form::NumberIfNumeric
        }
        _ if index.is_enum(ty) && is_text => NAME,
        Some(Primitive::Bool) | None if is_text => UNKNOWN_CONVERTER,
        _ => NUMBER,
    }
}
