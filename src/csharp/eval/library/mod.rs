//! The parts of the base class library and of common packages that converters use.
//!
//! Each function gives `None` for a call that it does not know.

mod collections;
mod enums;
mod json;
mod linq;
mod members;
mod text;
mod types;

use super::value::CollectionKind;
use super::{Evaluated, Evaluator, Host, PackageCall, Value};
use crate::csharp::{Constant, Type};
use crate::model::simple_name;

/// Packages' classes, with the property that each constructor argument sets.
const CONSTRUCTORS: [(&str, &[&str]); 16] = [
    (
        "AbpModelBuilderConfigurationOptions",
        &["TablePrefix", "Schema"],
    ),
    ("SmartEnum", &["Name", "Value"]),
    ("SmartFlagEnum", &["Name", "Value"]),
    ("KeyValuePair", &["Key", "Value"]),
    ("Description", &["Description"]),
    ("DisplayName", &["DisplayName"]),
    ("DefaultValue", &["Value"]),
    ("Table", &["Name"]),
    ("Column", &["Name"]),
    ("MaxLength", &["Length"]),
    ("StringLength", &["MaximumLength"]),
    ("SugarTable", &["TableName", "TableDescription"]),
    ("Tenant", &["configId"]),
    ("XmlEnum", &["Name"]),
    ("JsonPropertyName", &["Name"]),
    ("JsonStringEnumMemberName", &["Name"]),
];

impl<'i, H: Host<'i>> Evaluator<'i, H> {
    pub(super) fn library_call(&mut self, call: &PackageCall<'i>) -> Option<Evaluated<'i>> {
        let target = &call.target;
        let value = match (target, call.name, &call.arguments[..]) {
            (Value::Function(_), "Invoke", _) => {
                return Some(self.invoke(target, call.arguments.clone()));
            }
            (Value::Function(_), "Compile", _) => target.clone(),
            (Value::Unknown | Value::Symbol(_), "GetTypes" | "GetExportedTypes", []) => {
                self.assembly_types(None, call.name)?
            }
            (Value::Symbol(name), ..) => {
                return self.static_call(simple_name(name), call);
            }
            (Value::Unknown, "ForEach" | "SelectMany", _) | (Value::Collection(_), ..) => {
                return self.collection_call(call);
            }
            (_, "GetValueOrDefault", [fallback]) if target.is_null() => fallback.clone(),
            (_, "GetValueOrDefault", _) if target.is_null() => Value::Unknown,
            // Nothing tells `a?.F()` from `a.F()`, and the latter would throw.
            _ if target.is_null() => Value::NULL,
            (_, "GetValueOrDefault", _) => target.clone(),
            (Value::Object(builder), ..) if builder.ty.external_name() == Some("StringBuilder") => {
                self.builder_call(builder, call)
            }
            (_, "GetType", []) => Value::of_type(self.type_of(target)),
            (_, "Equals", [other]) => Value::truth(target.equals(other)),
            (_, "ToString", _) => self.format(target, &call.arguments)?,
            (Value::Constant(Constant::Text(text)), ..) => self.text_call(text, call)?,
            (Value::Enum(_), ..) => self.enum_call(call)?,
            (Value::Type(ty), ..) => self.type_call(ty, call)?,
            (Value::Reflected(member), ..) => return self.member_call(member, call),
            (Value::Assembly(scope), ..) => self.assembly_types(Some(*scope), call.name)?,
            _ => return None,
        };
        Some(Ok(value))
    }

    fn static_call(&mut self, class: &str, call: &PackageCall<'i>) -> Option<Evaluated<'i>> {
        let value = match (class, call.name) {
            ("String" | "Char" | "Integer" | "Convert", _) => self.static_text_call(class, call)?,
            ("Enum", _) => self.static_enum_call(call)?,
            ("JsonSerializer", "Serialize") | ("JsonConvert", "SerializeObject") => {
                self.serialize(call).unwrap_or_default()
            }
            ("Array" | "Enumerable", "Empty") => self.list([]),
            ("Nullable", "GetUnderlyingType") => match call.subject_type()? {
                Type::Nullable(inner) => Value::of_type((**inner).clone()),
                _ => Value::NULL,
            },
            ("Attribute", _) => self.attributes_call(&call.argument(0), call)?,
            ("Assembly", "GetExecutingAssembly") => Value::Assembly(call.scope),
            ("Assembly", "GetAssembly") => self.type_property(call.subject_type()?, "Assembly")?,
            ("Activator", "CreateInstance") if call.arguments.len() <= 2 => {
                return Some(self.activate(call));
            }
            _ => return None,
        };
        Some(Ok(value))
    }

    /// `Activator.CreateInstance`, when it passes no argument other than null.
    fn activate(&mut self, call: &PackageCall<'i>) -> Evaluated<'i> {
        let is_null = |value: &Value<'i>| match value.exact_items() {
            Some(values) => values.iter().all(Value::is_null),
            None => value.is_null(),
        };
        match call.subject_type() {
            Some(ty) if call.arguments.iter().skip(1).all(is_null) => self.instantiate(ty.clone()),
            Some(ty) => Ok(self.some_instance(ty.clone())),
            None => Ok(Value::Unknown),
        }
    }

    pub(super) fn library_property(&mut self, target: &Value<'i>, name: &str) -> Evaluated<'i> {
        let value = match (target, name) {
            (Value::Symbol(_), "Empty") if target.is_symbol("String") => Some(Value::text("")),
            // Artifacts are the same on every system.
            (Value::Symbol(_), "NewLine") if target.is_symbol("Environment") => {
                Some(Value::text("\n"))
            }
            (Value::Symbol(outer), _) => {
                let dotted = format!("{outer}.{name}");
                H::constant(&dotted).or(Some(Value::Symbol(dotted.into())))
            }
            (Value::Function(_), "Body") => Some(target.clone()),
            (Value::Constant(_) | Value::Enum(_), "HasValue") => {
                Some(Value::bool(!target.is_null()))
            }
            _ if target.is_null() => Some(Value::NULL),
            (Value::Constant(_) | Value::Enum(_), "Value") => Some(target.clone()),
            (Value::Constant(Constant::Text(text)), "Length") => {
                Some(Value::count(text.encode_utf16().count()))
            }
            (Value::Collection(_), _) => self.collection_property(target, name),
            (Value::Type(ty), _) => self.type_property(ty, name),
            (Value::Reflected(member), _) => self.member_property(member, name),
            (Value::Assembly(scope), _) => self.assembly_types(Some(*scope), name),
            (Value::Unknown, _) => self.assembly_types(None, name),
            (Value::Object(object), _) => match (object.ty.external_name(), name) {
                (Some("Lazy"), "Value") => return self.invoke(&object.package_argument(0), vec![]),
                (Some("EnumMember" | "EnumMemberAttribute"), "Value")
                | (Some("Display" | "DisplayAttribute"), "Name" | "ShortName" | "Description") => {
                    Some(Value::NULL)
                }
                _ => None,
            },
            _ => None,
        };
        Ok(value.unwrap_or_default())
    }

    /// `new` of a package's class that is more than a bag of properties.
    pub(super) fn library_new(&mut self, ty: &Type, arguments: &[Value<'i>]) -> Option<Value<'i>> {
        let kind = match ty.external_name()? {
            "List" | "Collection" | "ReadOnlyCollection" => CollectionKind::List,
            "HashSet" => CollectionKind::Set,
            "Dictionary" | "ConcurrentDictionary" | "ReadOnlyDictionary" => {
                CollectionKind::Dictionary
            }
            "JsonSerializerOptions" | "JsonSerializerSettings" => {
                return Some(self.new_json_options(ty, arguments));
            }
            _ => return None,
        };
        let copied = arguments.iter().flat_map(|argument| match argument {
            // A capacity or a comparer.
            Value::Constant(_) | Value::Symbol(_) => Vec::new(),
            _ => argument.items(),
        });
        Some(self.collection(kind, copied))
    }

    /// The properties that the constructor of a type's package base class sets.
    pub(super) fn package_parameters(&self, ty: &Type) -> &'static [&'static str] {
        let ancestry = self.index.ancestry(ty);
        let mut names = ancestry.iter().filter_map(Type::external_name);
        let known = names.find_map(|name| {
            let name = match name.trim_end_matches("Attribute") {
                name if name.starts_with("DapperSmartEnum") => "SmartEnum",
                name => name,
            };
            CONSTRUCTORS.iter().find(|(class, _)| *class == name)
        });
        known.map_or(&[], |(_, properties)| properties)
    }
}
