//! ServiceStack OrmLite, which stores an enum's name unless the enum says otherwise.

use std::collections::BTreeMap;

use super::classes::{Api, Classes};
use super::marks::Marks;
use super::sites::{self, Reach};
use super::table::{ClassTable, Doubt, can_be_null, is_unresolved, listed_type, system_name};
use super::{ClassModel, host};
use crate::csharp::{Attribute, Constant, Index, Member, Type, TypeId};
use crate::model::{Column, ForeignKey, Location};
use crate::orm::shared::members::{
    NAME, NUMBER, UNKNOWN_CONVERTER, as_characters, instance_members, is_scalar, property,
    reference,
};
use crate::orm::shared::uses::{self, library_calls, used_classes};
use crate::orm::{Form, TableName};

const NAMESPACE: &str = "ServiceStack.OrmLite";
const CREATING: Api = Api {
    creating: &[
        "CreateTable",
        "CreateTables",
        "CreateTableIfNotExists",
        "DropAndCreateTable",
        "DropAndCreateTables",
    ],
    imported: Some(NAMESPACE),
    querying: &[],
    is_own: |_| true,
    repositories: &[],
};
const QUERYING: uses::Api = uses::Api {
    namespace: NAMESPACE,
    generic: &[
        "From",
        "Select",
        "SelectByIds",
        "Single",
        "SingleById",
        "LoadSelect",
        "LoadSingleById",
        "Where",
        "Count",
        "DeleteById",
    ],
    writing: &[
        "Insert",
        "InsertAll",
        "Update",
        "UpdateAll",
        "Save",
        "SaveAll",
        "Delete",
    ],
};
const TYPES: &str = "Boolean=bit Byte=int SByte=int Int16=int UInt16=int Int32=int UInt32=int \
    Int64=bigint UInt64=bigint Single=float Double=float Decimal=decimal(38,6) Char=char(1) \
    Guid=uniqueidentifier DateTime=datetime DateTimeOffset=datetimeoffset DateOnly=datetime \
    TimeOnly=bigint TimeSpan=bigint Byte[]=varbinary(max)";
const SQL_SERVER_DIALECTS: [&str; 8] = ["", "2008", "2012", "2014", "2016", "2017", "2019", "2022"];
const OTHER_DIALECTS: [&str; 5] = ["Sqlite", "PostgreSql", "MySql", "Oracle", "Firebird"];
const NAME_LENGTH: i128 = 255;

struct Reader<'i> {
    index: &'i Index,
    marks: Marks<'i>,
    /// The types whose converter the application replaces. `Enum` stands for every enum.
    converted: Vec<&'i Type>,
    /// The serialiser that writes the names may have been told to write numbers.
    prefers_numbers: bool,
    is_unicode: bool,
    string_length: Option<i128>,
}

pub fn read(index: &Index) -> ClassModel<'_> {
    let namespace = "ServiceStack.DataAnnotations";
    let marks = Marks { index, namespace };
    let library = Marks {
        namespace: NAMESPACE,
        ..marks
    };
    if !marks.are_in_use() && !library.are_in_use() {
        return ClassModel::default();
    }
    let (reach, mut run) = (Reach::new(index), host::start(index));
    let classes = Classes {
        index,
        reach: &reach,
        names_table: &|class| {
            ["Alias", "Schema"]
                .iter()
                .any(|name| marks.on_class(class, name).is_some())
        },
        is_column: &|_| false,
        queried: used_classes(index, &QUERYING),
    };
    let found = classes.find(&mut run, &CREATING, &[]);
    let converters = library_calls(index, NAMESPACE, "RegisterConverter");
    let option = |name| {
        let mut given = sites::assignments(index, name);
        given.retain(|site| index.imports(site.body.scope, NAMESPACE));
        given.first().copied()
    };
    let constant = |name| index.constant(option(name)?.expr);
    let reader = Reader {
        index,
        marks,
        converted: converters
            .iter()
            .flat_map(|(_, call)| &call.type_arguments)
            .collect(),
        prefers_numbers: !index.mentioning("TreatEnumAsInteger").is_empty(),
        is_unicode: constant("UseUnicode") == Some(Constant::Bool(true)),
        string_length: constant("StringLength").and_then(|own| own.as_integer()),
    };
    let mut doubts = Vec::from_iter(option("NamingStrategy").map(|site| {
        Doubt::at(
            site.location(index),
            "this naming strategy is not run, so it is left out for",
        )
    }));
    let mut migrations = index.types().filter(|own| {
        index
            .external_ancestor(&own.own_type(), "MigrationBase")
            .is_some()
    });
    doubts.extend(
        migrations
            .find(|own| index.imports(own.scope(), NAMESPACE))
            .map(|own| {
                Doubt::at(
                    index.location(own.sites[0]),
                    "OrmLite's migrations are not replayed, so columns may differ in",
                )
            }),
    );
    let mut tables = Vec::new();
    for (class, found) in found {
        let mut table = reader.table(class);
        found.describe(&mut table);
        table.doubts.extend(doubts.iter().cloned());
        tables.push(table);
    }
    add_foreign_keys(&mut tables);
    ClassModel {
        tables,
        other_engine: other_engine(index),
    }
}

impl<'i> Reader<'i> {
    fn table(&self, class: TypeId) -> ClassTable<'i> {
        let (index, marks) = (self.index, self.marks);
        let named = |attribute| self.name(marks.inherited(class, attribute));
        let name = named("Alias").unwrap_or(index[class].name.clone());
        let mut table = ClassTable::new(class, vec![TableName::new(named("Schema"), name)]);
        table.doubt_package_base(index);
        let has = |member, name| marks.on_member(member, name).is_some();
        let mut members = instance_members(index, class);
        members.retain(|(own, _)| {
            let is_skipped = ["Ignore", "Reference", "ReferenceField", "CustomSelect"]
                .iter()
                .any(|name| has(own, name));
            own.is_property() && own.modifiers.is_public && !is_skipped
        });
        let is_stated = |own| has(own, "PrimaryKey") || has(own, "AutoId");
        let mut keys = Vec::from_iter(
            members
                .iter()
                .map(|(own, _)| *own)
                .filter(|own| is_stated(own)),
        );
        if keys.is_empty() {
            let id = members.iter().find(|(own, _)| own.name == "Id");
            keys.extend(id.or(members.first()).map(|(own, _)| *own));
        }
        for (member, ty) in members {
            let name = self
                .name(marks.on_member(member, "Alias"))
                .unwrap_or(member.name.to_string());
            let is_key = keys.iter().any(|own| own.id == member.id);
            let is_object = !is_scalar(index, &ty);
            let is_optional =
                (can_be_null(&ty) || is_object) && member.attribute("Required").is_none();
            let column = Column {
                name: name.clone(),
                sql_type: self.sql_type(member, &ty),
                nullable: matches!(ty, Type::Nullable(_)) || is_optional,
                identity: is_key && has(member, "AutoIncrement"),
                ..Column::default()
            };
            // A computed column is the database's own, unless it is stored.
            if !(has(member, "Compute") || has(member, "Computed")) || has(member, "Persisted") {
                table.push_column(column, is_key);
            }
            let is_unique = marks
                .on_member(member, "Index")
                .is_some_and(|own| self.is_unique(own));
            (table.table.unique_keys)
                .extend((is_unique || has(member, "Unique")).then(|| vec![name.clone()]));
            if let Some(to) = self.referenced(member) {
                let columns = std::slice::from_ref(&name);
                table
                    .entity()
                    .references
                    .push(reference(index, member, columns, to));
            }
            if !is_object && member.setter.is_some() {
                let form = self.form(&ty);
                table
                    .entity()
                    .properties
                    .push(property(index, member, ty, name, form));
            }
        }
        for attribute in marks.all(&index[class].attributes, "UniqueConstraint") {
            let names = (0..).map_while(|at| index.attribute_text(attribute, Some(at), ""));
            table.add_unique(&Vec::from_iter(names));
        }
        table
    }

    fn name(&self, attribute: Option<&Attribute>) -> Option<String> {
        let name = self.index.attribute_text(attribute?, Some(0), "Name");
        name.filter(|name| !name.is_empty())
    }

    fn is_unique(&self, attribute: &Attribute) -> bool {
        self.index.attribute_flag(attribute, Some(0), "Unique") == Some(true)
    }

    fn referenced(&self, member: &'i Member) -> Option<TypeId> {
        let key = ["References", "ForeignKey"]
            .iter()
            .find_map(|name| self.marks.on_member(member, name))?;
        let target = self.index.attribute_argument(key, Some(0), "Type")?;
        target.as_typeof()?.declared()
    }

    fn is_converted(&self, ty: &Type) -> bool {
        let is_enum = self.index.is_enum(ty);
        (self.converted.iter()).any(|own| {
            let is_for_all_enums = own.external_name() == Some("Enum");
            *own == ty.without_nullable() || (is_enum && is_for_all_enums)
        })
    }

    fn sql_type(&self, member: &'i Member, ty: &Type) -> Option<String> {
        let index = self.index;
        if let Some(custom) = self.marks.on_member(member, "CustomField")
            && let Some(written) = index.attribute_text(custom, Some(0), "Sql")
        {
            return Some(written);
        }
        let number = |attribute, at, name| {
            let argument =
                index.attribute_argument(member.attribute(attribute)?, Some(at), name)?;
            match argument.member_name() {
                Some("MaxText" | "MaxValue") => Some(i32::MAX.into()),
                _ => index.constant(argument)?.as_integer(),
            }
        };
        // With two arguments, the library's own attribute takes the least length first.
        let length = number("StringLength", 1, "MaximumLength").or(number(
            "StringLength",
            0,
            "MaximumLength",
        ));
        let text = |length: i128, is_unicode| {
            let (name, most) = if is_unicode {
                ("nvarchar", 4000)
            } else {
                ("varchar", 8000)
            };
            match length == i32::MAX.into() {
                true => format!("{name}(max)"),
                false => format!("{name}({})", length.min(most)),
            }
        };
        let own_enum = ty.declared().filter(|_| index.is_enum(ty));
        Some(match (own_enum, system_name(ty)) {
            _ if self.is_converted(ty) => return None,
            (Some(id), _) if is_number(index, id) => {
                listed_type(TYPES, &Type::Primitive(index.underlying_type(id)))?.to_owned()
            }
            (Some(id), _) if index[id].attribute("EnumAsChar").is_some() => "char(1)".to_owned(),
            (Some(_), _) => text(length.unwrap_or(NAME_LENGTH), false),
            (_, Some("String")) => text(
                length.or(self.string_length).unwrap_or(8000),
                self.is_unicode,
            ),
            (_, Some("UInt64" | "Byte[]")) if member.name == "RowVersion" => {
                "rowversion".to_owned()
            }
            (_, Some("Decimal"))
                if let Some(precision) = number("DecimalLength", 0, "Precision") =>
            {
                format!(
                    "decimal({precision},{})",
                    number("DecimalLength", 1, "Scale")?
                )
            }
            _ if let Some(listed) = listed_type(TYPES, ty) => listed.to_owned(),
            _ if is_unresolved(ty) => return None,
            // Any other object is serialised.
            _ => text(
                length.unwrap_or(i32::MAX.into()),
                self.is_unicode && length.is_none(),
            ),
        })
    }

    fn form(&self, ty: &Type) -> Form {
        let index = self.index;
        match ty.declared() {
            None => NAME,
            Some(_) if self.is_converted(ty) => UNKNOWN_CONVERTER,
            Some(id) if is_number(index, id) => NUMBER,
            Some(id) if index[id].attribute("EnumAsChar").is_some() => {
                Form::Default(as_characters(index, ty))
            }
            Some(_) if self.prefers_numbers => Form::NumberIfNumeric,
            Some(_) => NAME,
        }
    }
}

fn is_number(index: &Index, id: TypeId) -> bool {
    ["Flags", "EnumAsInt"]
        .iter()
        .any(|name| index[id].attribute(name).is_some())
}

fn add_foreign_keys(tables: &mut [ClassTable]) {
    let keys = tables.iter().map(|own| {
        (
            own.class,
            (own.table.name.clone(), own.table.primary_key.clone()),
        )
    });
    let keys = BTreeMap::from_iter(keys);
    for ClassTable {
        entities, table, ..
    } in tables
    {
        let references = entities.iter().flat_map(|own| &own.references);
        table.foreign_keys.extend(references.filter_map(|own| {
            let (name, key) = keys.get(&own.principal).filter(|(_, key)| key.len() == 1)?;
            Some(ForeignKey {
                columns: own.columns.concat(),
                referenced_table: name.clone(),
                referenced_columns: key.clone(),
            })
        }));
    }
}

fn other_engine(index: &Index) -> Option<(String, Location)> {
    let user = |engine: &str| {
        let names = [
            format!("{engine}Dialect"),
            format!("{engine}OrmLiteDialectProvider"),
            format!("Use{engine}"),
        ];
        names
            .iter()
            .find_map(|name| index.mentioning(name).first().copied())
    };
    if SQL_SERVER_DIALECTS
        .iter()
        .any(|year| user(&format!("SqlServer{year}")).is_some())
    {
        return None;
    }
    (OTHER_DIALECTS.iter()).find_map(|engine| {
        Some((
            (*engine).to_owned(),
            index.location(index[user(engine)?].site),
        ))
    })
}
