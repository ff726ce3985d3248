//! The methods of `System.Enum`.

use crate::csharp::Type;
use crate::csharp::eval::{Evaluator, Host, PackageCall, Value};

impl<'i, H: Host<'i>> Evaluator<'i, H> {
    pub(super) fn enum_call(&self, call: &PackageCall<'i>) -> Option<Value<'i>> {
        let number = call.target.as_number()?;
        match (call.name, &call.arguments[..]) {
            ("HasFlag", [flag]) => {
                Some(Value::bool(number & flag.as_number()? == flag.as_number()?))
            }
            _ => None,
        }
    }

    pub(super) fn static_enum_call(&mut self, call: &PackageCall<'i>) -> Option<Value<'i>> {
        let given_type = call.arguments.first().and_then(Value::as_type).is_some();
        let arguments = &call.arguments[usize::from(given_type)..];
        let inferred = || Some(self.type_of(arguments.first()?));
        let ty = call.subject_type().cloned().or_else(inferred)?;
        let id = ty.declared().filter(|_| self.index.is_enum(&ty))?;
        let member_for = |value: &Value<'i>| match value {
            Value::Enum(_) => Some(value.clone()),
            _ => Some(self.enum_with_number(id, value.as_number()?)),
        };
        let is_named = |value: &Value<'i>| matches!(value, Value::Enum(v) if v.member.is_some());
        Some(match (call.name, arguments) {
            ("GetValues" | "GetNames", []) => {
                let mut members = self.enum_members(id);
                // By their bits, so negative numbers come last.
                members.sort_by_key(|member| member.as_number().map(i128::cast_unsigned));
                if call.name == "GetNames" {
                    let names = members.iter().map(|m| self.display(m).map(Value::text));
                    members = names.collect::<Option<_>>()?;
                }
                self.list_of(members)
            }
            ("GetName", [value]) => Value::text(self.display(&member_for(value)?)?),
            ("IsDefined", [value]) => Value::bool(is_named(&member_for(value)?)),
            ("ToObject", [value]) => member_for(value)?,
            ("Format", [value, format]) => {
                self.format(&member_for(value)?, std::slice::from_ref(format))?
            }
            ("Parse", [name, ..]) => {
                let (member, _) = self.index.find_value(&ty, name.as_text()?)?;
                self.enum_member(member)
            }
            ("GetUnderlyingType", []) => {
                Value::Type(Type::Primitive(self.index.underlying_type(id)))
            }
            _ => return None,
        })
    }
}
