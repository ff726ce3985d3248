//! Reads the arguments of `HasConversion` and its kin.

use super::Builder;
use crate::csharp::eval::{PackageCall, Value};
use crate::csharp::{Primitive, Type};
use crate::orm::ef::conversion::{CONVERTING_METHODS, Conversion, Method};

/// The conversion that the call sets, if it sets one.
pub(super) fn set_by<'i>(
    builder: &mut Builder<'i>,
    call: &PackageCall<'i>,
) -> Option<Conversion<'i>> {
    if !CONVERTING_METHODS.contains(&call.name) {
        return None;
    }
    let function = call.named_argument(0, "convertToProviderExpression");
    let first = function.cloned().unwrap_or_else(|| call.argument(0));
    // `HasConversion<T>(comparer)` converts to `T`.
    let is_comparer = builder
        .index
        .external_ancestor(&builder.type_of(&first), "ValueComparer")
        .is_some();
    let given = match (call.type_arguments.first(), &first) {
        (Some(ty), _) if call.arguments.is_empty() || is_comparer => Value::of_type(ty.clone()),
        (Some(ty), _) if first.is_null() => Value::of_type(ty.clone()),
        _ => first,
    };
    let written = call
        .syntax
        .argument(0)
        .map_or(&Type::Unknown, |argument| &argument.ty);
    let mut conversion = self::given(builder, &given, written);
    if let (Value::Function(_), Some(provider)) = (&given, call.type_arguments.first()) {
        conversion.provider = provider.clone();
    }
    Some(conversion)
}

/// From what `HasConversion` or its kin is given: a function, a converter or a type.
fn given<'i>(builder: &mut Builder<'i>, value: &Value<'i>, written: &Type) -> Conversion<'i> {
    let method = match value {
        _ if value.is_null() => Method::None,
        Value::Function(_) => Method::Function(value.clone()),
        Value::Type(ty) => match ty.primitive() {
            Some(primitive) => Method::Provider(primitive),
            None if builder.host.draft.is_column_type(ty) && ty.declared().is_none() => {
                let provider = ty.clone();
                return Conversion {
                    provider,
                    ..Conversion::of_any_type(Method::Unknown)
                };
            }
            None => {
                let converter = builder.certainly(|b| b.instantiate(ty.clone()));
                return of_converter(builder, &converter.unwrap_or_default(), ty);
            }
        },
        _ => return of_converter(builder, value, written),
    };
    Conversion::of_any_type(method)
}

fn of_converter<'i>(
    builder: &Builder<'i>,
    converter: &Value<'i>,
    written: &Type,
) -> Conversion<'i> {
    let ty = match converter {
        Value::Object(object) => &object.ty,
        _ => written,
    };
    let argument = |position| match converter {
        Value::Object(object) => object.package_argument(position),
        _ => Value::Unknown,
    };
    let ancestry = builder.index.ancestry(ty);
    let Some(base) = ancestry.iter().find(|ty| ty.external_name().is_some()) else {
        return Conversion::of_any_type(Method::Unknown);
    };
    let name = base.external_name().unwrap_or_default();
    let method = match name {
        "EnumToStringConverter" => Method::Provider(Primitive::String),
        "EnumToNumberConverter" => Method::Provider(Primitive::Long),
        _ if name.ends_with("ToTicksConverter") => Method::Ticks,
        "SmartEnumConverter" => Method::Value,
        "ValueConverter" => Method::Function(argument(0)),
        "BoolToStringConverter" | "BoolToTwoValuesConverter" => {
            Method::Truths(argument(0), argument(1))
        }
        _ => Method::Unknown,
    };
    // The library's own are named as `DateTimeToTicksConverter` is.
    let named_for = name
        .split_once("To")
        .map(|(model, _)| Type::named(model, Vec::new()));
    let model = match method {
        Method::Truths(..) => Some(Type::BOOL),
        _ => base.arguments().first().cloned().or(named_for),
    };
    let provider = match name.split_once("To").map_or("", |(_, provider)| provider) {
        "StringConverter" => Type::STRING,
        "TicksConverter" | "BinaryConverter" => Type::Primitive(Primitive::Long),
        "BytesConverter" => Type::Array(Type::Primitive(Primitive::Byte).into()),
        _ => base.arguments().last().cloned().unwrap_or_default(),
    };
    Conversion {
        model: model.unwrap_or_default(),
        provider,
        method,
    }
}
