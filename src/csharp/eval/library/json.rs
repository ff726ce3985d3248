//! How System.Text.Json and Json.NET write an enum, alone or in a list.

use crate::csharp::eval::value::{EnumValue, Item};
use crate::csharp::eval::{Evaluator, Host, PackageCall, Value};
use crate::csharp::{Call, Constant, Type, TypeId, TypeKind};
use crate::model::Literal;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Library {
    SystemTextJson,
    JsonNet,
}

/// What one of the serialiser's converters does to an enum.
#[derive(Clone, Copy)]
enum Naming {
    Number,
    Name,
    CamelCase,
}

impl<'i, H: Host<'i>> Evaluator<'i, H> {
    pub(super) fn json_options(&mut self, ty: &Type, arguments: &[Value<'i>]) -> Value<'i> {
        let converters = match arguments.first() {
            None | Some(Value::Symbol(_)) => Vec::new(),
            Some(copied) => copied.field("Converters").unwrap_or_default().items(),
        };
        let options = self.allocate(ty.clone(), true);
        let field = ("Converters".to_owned(), self.list(converters));
        options.fields.borrow_mut().extend([field]);
        Value::Object(options)
    }

    /// The JSON of an enum, a text or a number, or of a list of them.
    pub(super) fn serialize(&mut self, call: &PackageCall<'i>) -> Option<Value<'i>> {
        let (value, options) = call.arguments.split_first()?;
        let mut write = |value: &Value<'i>| {
            let literal = match value {
                Value::Constant(plain @ (Constant::Text(_) | Constant::Integer(..))) => {
                    plain.stored()
                }
                _ => self.json_literal(call.syntax, options, value),
            };
            Some(match literal? {
                Literal::Number(number) => number.to_string(),
                Literal::Text(text) => serde_json::Value::String(text).to_string(),
            })
        };
        Some(Value::text(match value.exact_items() {
            Some(values) => {
                let parts = values.iter().map(write).collect::<Option<Vec<_>>>()?;
                format!("[{}]", parts.join(","))
            }
            None => write(value)?,
        }))
    }

    /// What a call of a serialiser, with these arguments after the first, writes for an enum.
    pub(in crate::csharp::eval) fn json_literal(
        &mut self,
        call: &Call,
        options: &[Value<'i>],
        value: &Value<'i>,
    ) -> Option<Literal> {
        let &Value::Enum(EnumValue { ty, number, member }) = value else {
            return None;
        };
        let library = match call.name.ends_with("Object") {
            true => Library::JsonNet,
            false => Library::SystemTextJson,
        };
        let naming = self.naming(library, options, ty)?;
        if matches!(naming, Naming::Number) {
            return number.map(Literal::Number);
        }
        let member = &self.index[member?];
        let (attribute, position, argument) = match library {
            Library::SystemTextJson => ("JsonStringEnumMemberName", Some(0), "name"),
            Library::JsonNet => ("EnumMember", None, "Value"),
        };
        Some(Literal::Text(match (member.attribute(attribute), naming) {
            (Some(renamed), _) => self.index.attribute_text(renamed, position, argument)?,
            (None, Naming::CamelCase) => camel_case(&member.name),
            (None, _) => member.name.clone(),
        }))
    }

    /// System.Text.Json prefers the options to the enum's attribute, and Json.NET the reverse.
    fn naming(&mut self, library: Library, options: &[Value<'i>], ty: TypeId) -> Option<Naming> {
        let mut converters = Vec::new();
        for option in options {
            match (option, option.field("Converters")) {
                (_, Some(listed)) => converters.extend(listed.items()),
                (Value::Constant(_) | Value::Type(_), _) => {}
                (Value::Symbol(name), _) if is_plain_option(name) => {}
                (Value::Collection(_), _) => converters.extend(option.items()),
                _ => converters.push(Item::certain(option.clone())),
            }
        }
        let on_enum = self.converter_attribute(library, ty).map(Item::certain);
        match library {
            Library::SystemTextJson => converters.extend(on_enum),
            Library::JsonNet if !self.index.mentioning("DefaultSettings").is_empty() => {
                converters.splice(..0, on_enum);
                converters.push(Item::default());
            }
            Library::JsonNet => drop(converters.splice(..0, on_enum)),
        }
        for converter in converters {
            match self.converter_naming(&converter.value, ty)? {
                Naming::Number => {}
                naming => return converter.certain.then_some(naming),
            }
        }
        Some(Naming::Number)
    }

    /// The converter that the enum's `[JsonConverter]` names, if that is this library's.
    fn converter_attribute(&mut self, library: Library, ty: TypeId) -> Option<Value<'i>> {
        let index = self.index;
        let attributes = index[ty].attributes.iter();
        let mut converters = attributes.filter(|attribute| attribute.name == "JsonConverter");
        converters.find_map(|attribute| {
            let of_json_net =
                index.comes_from(&attribute.ty, attribute.code.scope, "Newtonsoft.Json");
            if of_json_net != (library == Library::JsonNet) {
                return None;
            }
            let Value::Object(made) = self.attribute(attribute) else {
                return Some(Value::Unknown);
            };
            Some(match &made.package_arguments.borrow()[..] {
                [Value::Type(converter)] => self.instantiate(converter.clone()).unwrap_or_default(),
                _ => Value::Unknown,
            })
        })
    }

    /// `Number` for a converter that leaves the enum alone.
    fn converter_naming(&self, converter: &Value<'i>, ty: TypeId) -> Option<Naming> {
        let Value::Object(object) = converter else {
            return None;
        };
        let ancestry = self.index.ancestry(&object.ty);
        let base = ancestry.iter().find(|ty| ty.external_name().is_some())?;
        let is_other = |subject: &Type| match subject.declared() {
            Some(other) => other != ty && self.index[other].kind != TypeKind::Interface,
            None => subject.arguments().is_empty() && subject.external_name() != Some("Enum"),
        };
        if base.arguments().first().is_some_and(is_other) {
            return Some(Naming::Number);
        }
        match object.ty.external_name()? {
            "JsonStringEnumConverter" | "StringEnumConverter" => {}
            name => return name.contains("DateTime").then_some(Naming::Number),
        }
        let first = object.package_arguments.borrow().first().cloned();
        let named = ["NamingPolicy", "NamingStrategy", "CamelCaseText"].map(|n| converter.field(n));
        let only_named = converter.field("AllowIntegerValues").is_some();
        let policy = named.into_iter().flatten().next();
        match policy.or(first.filter(|_| !only_named)) {
            None => Some(Naming::Name),
            Some(policy) if policy.is_null() || policy.as_bool() == Some(false) => {
                Some(Naming::Name)
            }
            Some(policy) => {
                let camel = policy.is_symbol("JsonNamingPolicy.CamelCase")
                    || policy.as_bool() == Some(true)
                    || self.type_of(&policy).external_name() == Some("CamelCaseNamingStrategy");
                camel.then_some(Naming::CamelCase)
            }
        }
    }
}

/// Whether a package's constant is an argument that adds no converter.
fn is_plain_option(name: &str) -> bool {
    let mut parts = name.rsplit('.').skip(1);
    matches!(parts.next(), Some("Formatting" | "JsonSerializerOptions"))
}

/// Both libraries lower a leading run of capitals, but for the one that starts the next word.
fn camel_case(name: &str) -> String {
    let capitals = name.chars().take_while(|c| c.is_uppercase()).count();
    let lowered = match capitals {
        2.. if capitals < name.chars().count() => capitals - 1,
        _ => capitals,
    };
    let start = name.chars().take(lowered).flat_map(char::to_lowercase);
    start.chain(name.chars().skip(lowered)).collect()
}
