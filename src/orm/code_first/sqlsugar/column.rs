//! SqlSugar's columns: their settings, their types on SQL Server and the form of their enums.

use super::Reader;
use crate::csharp::eval::Value;
use crate::csharp::{Constant, Index, Member, Type, TypeId};
use crate::model::Column;
use crate::orm::code_first::settings::{Settings, number};
use crate::orm::code_first::table::{
    ClassTable, Doubt, can_be_null, is_package_enum, is_unresolved, listed_type,
};
use crate::orm::shared::members::{
    NAME, NUMBER, UNKNOWN_CONVERTER, class_of, instance_members, property,
};
use crate::orm::{Encoding, Entity, Form, Property};
use crate::tsql::builtin_types;

const TYPES: &str = "Boolean=bit Byte=tinyint Int16=smallint UInt16=smallint Int32=int UInt32=int \
    Int64=bigint UInt64=bigint Single=float Double=float Decimal=decimal String=varchar \
    Guid=uniqueidentifier DateTime=datetime DateTimeOffset=datetimeoffset DateOnly=date \
    TimeOnly=time TimeSpan=time Byte[]=varbinary";
/// The types that keep a length.
const SIZED: [&str; 8] = [
    "varchar",
    "nvarchar",
    "char",
    "nchar",
    "binary",
    "varbinary",
    "decimal",
    "numeric",
];
const DEFAULT_LENGTH: i128 = 255;
const MAX_LENGTH: i128 = 4000;
/// Value objects nested deeper than this are not read.
const MAX_NESTING: usize = 3;
const ARGUMENTS: [&str; 13] = [
    "ColumnName",
    "ColumnDataType",
    "ColumnDescription",
    "IsPrimaryKey",
    "IsIdentity",
    "IsIgnore",
    "IsNullable",
    "IsJson",
    "IsOwnsOne",
    "Length",
    "DecimalDigits",
    "SqlParameterDbType",
    "ExtendedAttribute",
];
/// The arguments that callbacks know by another name.
const RENAMED: [(&str, &str); 3] = [
    ("ColumnName", "DbColumnName"),
    ("ColumnDataType", "DataType"),
    ("IsPrimaryKey", "IsPrimarykey"),
];
const SHAPING: [&str; 8] = [
    "DataType",
    "ColumnDataType",
    "Length",
    "DecimalDigits",
    "IsNullable",
    "IsPrimarykey",
    "IsIdentity",
    "SqlParameterDbType",
];

/// What the connection's options make of one class.
#[derive(Clone, Copy)]
struct Options {
    string_length: i128,
    is_nvarchar: bool,
    /// `None` when it is a setting.
    stores_names: Option<bool>,
    is_created: bool,
}

impl<'i> Reader<'_, 'i> {
    pub(super) fn add_columns(
        &mut self,
        table: &mut ClassTable<'i>,
        of_table: &Settings<'i>,
        is_created: bool,
    ) {
        let class = table.class;
        let mut option = |given, shapes: bool| {
            let (site, value) = self.option(given, class)?;
            if shapes && is_created && !value.is_known() {
                let cause = "this option cannot be worked out, so its default gives the types of";
                table
                    .doubts
                    .insert(Doubt::at(site.location(self.index), cause));
            }
            Some(value)
        };
        let options = Options {
            string_length: match option(&self.string_length, true) {
                Some(Value::Constant(Constant::Integer(length, _))) => length,
                _ => DEFAULT_LENGTH,
            },
            is_nvarchar: option(&self.nvarchar, true).and_then(|own| own.as_bool()) == Some(true),
            stores_names: option(&self.enum_is_string, false)
                .map_or(Some(false), |own| own.as_bool()),
            is_created,
        };
        self.add_members(table, 0, of_table, options, MAX_NESTING);
        let key = table.table.primary_key.clone();
        (table.table.columns).sort_by_key(|column| !key.contains(&column.name));
    }

    /// Adds the members of the table's entity at this position.
    fn add_members(
        &mut self,
        table: &mut ClassTable<'i>,
        at: usize,
        of_table: &Settings<'i>,
        options: Options,
        depth: usize,
    ) {
        let index = self.index;
        let class = table.entities[at].class;
        for (member, ty) in instance_members(index, class) {
            if !(member.is_property() && member.modifiers.is_public) {
                continue;
            }
            let settings = self.column_settings(class, member, &ty, of_table);
            let is_left_out = settings.is_on("IsIgnore");
            table.doubt_column(
                &settings,
                !is_left_out,
                &["DbColumnName", "ColumnName"],
                &SHAPING,
            );
            match class_of(index, &ty) {
                _ if is_left_out => {}
                Some(owned) if settings.is_on("IsOwnsOne") && depth > 0 => {
                    table.entities.push(Entity {
                        shares_table: true,
                        ..Entity::new(owned, table.entities[0].tables.clone())
                    });
                    self.add_members(
                        table,
                        table.entities.len() - 1,
                        of_table,
                        options,
                        depth - 1,
                    );
                }
                _ => {
                    let mut names = settings.texts("DbColumnName");
                    names.extend(names.is_empty().then(|| member.name.to_string()));
                    let may_be_null = !options.is_created && can_be_null(&ty);
                    let column = Column {
                        name: names[0].clone(),
                        sql_type: sql_type(index, &ty, &settings, options),
                        nullable: settings.is_on("IsNullable") || may_be_null,
                        identity: settings.is_on("IsIdentity"),
                        ..Column::default()
                    };
                    table.push_column(column, settings.is_on("IsPrimarykey"));
                    let form = form(index, &ty, &settings, options);
                    table.entities[at].properties.push(Property {
                        columns: names,
                        encoding: settings.is_on("IsJson").then_some(Encoding::SOME_JSON),
                        comment: settings.text("ColumnDescription"),
                        ..property(index, member, ty, String::new(), form)
                    });
                }
            }
        }
    }

    fn column_settings(
        &mut self,
        class: TypeId,
        member: &'i Member,
        ty: &Type,
        of_table: &Settings<'i>,
    ) -> Settings<'i> {
        let info = self.run.reflect(class, member, ty);
        let flags = [
            "IsPrimarykey",
            "IsIdentity",
            "IsIgnore",
            "IsNullable",
            "IsJson",
            "IsArray",
            "IsOwnsOne",
        ];
        let unset = [
            "DataType",
            "ColumnDescription",
            "DefaultValue",
            "SqlParameterDbType",
            "ExtendedAttribute",
            "Navigat",
        ];
        let known = [
            ("EntityName", Value::text(&self.index[class].name)),
            ("DbTableName", of_table.get("DbTableName")),
            ("PropertyName", Value::text(&*member.name)),
            ("DbColumnName", Value::text(&*member.name)),
            ("PropertyInfo", info.clone()),
            ("UnderType", Value::of_type(ty.without_nullable().clone())),
            ("Length", number(0)),
            ("DecimalDigits", number(0)),
        ];
        let defaults = (flags.map(|name| (name, Value::bool(false))).into_iter())
            .chain(unset.map(|name| (name, Value::NULL)));
        let mut settings = Settings::of(defaults.chain(known));
        if let Some(attribute) = self.marks.on_member(member, "SugarColumn") {
            self.run
                .read_attribute(attribute, (&[], &ARGUMENTS), &mut settings);
            for (written, name) in RENAMED {
                if settings.text(written).is_some() || settings.is_on(written) {
                    settings.set(name, settings.get(written));
                }
            }
        }
        if let Some(navigate) = self.marks.on_member(member, "Navigate") {
            settings.set("IsIgnore", Value::bool(true));
            settings.set("Navigat", self.run.attribute(navigate));
            self.add_links(class, member, ty, navigate);
        }
        if settings.is_on("IsJson") && settings.text("DataType").is_none() {
            let has_length = settings.number("Length") > 0;
            settings.set(
                "DataType",
                Value::text(if has_length {
                    "varchar"
                } else {
                    "varchar(4000)"
                }),
            );
        }
        let services = self.column_services.iter();
        for (at, service) in services
            .filter(|own| self.reach.joins(&own.site, class))
            .enumerate()
        {
            let target = (&mut settings, "DbColumnName");
            (self.run).call_back(service, at == 0, target, |_, column| {
                vec![info.clone(), column]
            });
        }
        settings
    }
}

fn sql_type(index: &Index, ty: &Type, settings: &Settings, options: Options) -> Option<String> {
    let (mut length, digits) = (settings.number("Length"), settings.number("DecimalDigits"));
    let name = match settings.text("DataType") {
        Some(written) => for_sql_server(&written.to_lowercase()),
        None if index.is_enum(ty) || is_package_enum(ty) => {
            if length > 9 { "bigint" } else { "int" }.to_owned()
        }
        None => {
            if *ty == Type::STRING && length == 0 {
                length = options.string_length;
            }
            let other = (!is_unresolved(ty)).then_some("varchar");
            listed_type(TYPES, ty).or(other)?.to_owned()
        }
    };
    if !SIZED.contains(&&*name) {
        return Some(name);
    }
    let size = match (length, digits) {
        (..=0, _) if name.contains("var") => "(max)".to_owned(),
        (0, 0) if name == "decimal" => "(18,4)".to_owned(),
        (..=0, 0) => String::new(),
        (..=0, _) => format!("(10,{digits})"),
        _ if length > MAX_LENGTH => "(max)".to_owned(),
        (_, 0) => format!("({length})"),
        _ => format!("({length},{digits})"),
    };
    // The option does not reach a type that has already been given `(max)`.
    let is_wide = options.is_nvarchar && name == "varchar" && length > 0;
    Some(format!("{}{name}{size}", if is_wide { "n" } else { "" }))
}

/// Of a list such as `longtext,text,clob`, the first that SQL Server has.
fn for_sql_server(written: &str) -> String {
    let is_known = |name: &&str| *name == "varcharmax" || builtin_types().any(|own| own == *name);
    match written.split(',').find(is_known).unwrap_or(written) {
        "varcharmax" => "nvarchar(max)".to_owned(),
        name => name.to_owned(),
    }
}

fn form(index: &Index, ty: &Type, settings: &Settings, options: Options) -> Form {
    let converter = settings.ty("SqlParameterDbType");
    let is_enum = index.is_enum(ty);
    match converter.map(Type::external_name) {
        _ if settings.is_on("IsJson") => UNKNOWN_CONVERTER,
        _ if is_enum && settings.doubted_by(&["SqlParameterDbType"]).is_some() => {
            Form::NumberIfNumeric
        }
        Some(Some("EnumToStringConvert")) => NAME,
        // The library's other converters only choose a parameter's type.
        Some(Some(name)) if name.ends_with("PropertyConvert") && !is_enum => NUMBER,
        Some(_) => UNKNOWN_CONVERTER,
        None => match options.stores_names {
            Some(false) => NUMBER,
            Some(true) => Form::ByColumnType,
            None => Form::NumberIfNumeric,
        },
    }
}
