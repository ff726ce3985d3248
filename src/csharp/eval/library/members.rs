//! Reflection on members, and on the attributes of members and types.

use std::rc::Rc;

use super::types::types_given;
use crate::csharp::eval::call::Invocation;
use crate::csharp::eval::frame::Receiver;
use crate::csharp::eval::value::Reflected;
use crate::csharp::eval::{Evaluated, Evaluator, Host, PackageCall, Value};
use crate::csharp::{Attribute, MemberKind, Type};

impl<'i, H: Host<'i>> Evaluator<'i, H> {
    pub(super) fn member_property(&self, reflected: &Reflected, name: &str) -> Option<Value<'i>> {
        let member = &self.index[reflected.member];
        Some(match name {
            "Name" => Value::text(&*member.name),
            "PropertyType" | "FieldType" => {
                Value::of_type(self.index.as_member_of(&member.ty, &reflected.owner))
            }
            "DeclaringType" => Value::of_type(reflected.owner.clone()),
            _ => return None,
        })
    }

    pub(super) fn member_call(
        &mut self,
        reflected: &Reflected,
        call: &PackageCall<'i>,
    ) -> Option<Evaluated<'i>> {
        let member = &self.index[reflected.member];
        let value = match (call.name, &call.arguments[..]) {
            ("MakeGenericMethod", _) => Value::Reflected(Rc::new(Reflected {
                member: member.id,
                owner: reflected.owner.clone(),
                type_arguments: types_given(call)?,
            })),
            ("Invoke", [this, arguments]) if member.kind == MemberKind::Method => {
                let arguments = match arguments {
                    _ if arguments.is_null() => Vec::new(),
                    _ => arguments.exact_items()?,
                };
                let mut invocation = Invocation {
                    owner: reflected.owner.clone(),
                    type_arguments: reflected.type_arguments.clone(),
                    ..Invocation::on(this, arguments)
                };
                return Some(self.call_virtual(member.id, &mut invocation));
            }
            ("GetValue", [this]) if this.is_null() => {
                return Some(self.static_value(member.id, &reflected.owner));
            }
            ("GetValue", [this]) => return Some(self.property(this, &member.name)),
            _ => self.attributes_call(&call.target, call)?,
        };
        Some(Ok(value))
    }

    /// `GetCustomAttribute` and its kin, on a member or a type.
    pub(super) fn attributes_call(
        &mut self,
        holder: &Value<'i>,
        call: &PackageCall<'i>,
    ) -> Option<Value<'i>> {
        let index = self.index;
        let attributes: Vec<&Attribute> = match holder {
            Value::Reflected(reflected) => index[reflected.member].attributes.iter().collect(),
            Value::Type(ty @ Type::Declared(..)) => {
                let ancestry = index.ancestry(ty);
                let inherits = call.arguments.last().and_then(Value::as_bool) != Some(false);
                let classes = ancestry.iter().filter_map(Type::declared);
                let classes = classes.take(if inherits { usize::MAX } else { 1 });
                classes.flat_map(|class| &index[class].attributes).collect()
            }
            _ => return None,
        };
        let skipped = usize::from(call.target.is_symbol("Attribute"));
        let wanted = match (call.type_arguments.first(), call.arguments.get(skipped)) {
            (Some(ty), _) | (None, Some(Value::Type(ty))) => Some(ty),
            (None, None | Some(Value::Constant(_))) => None,
            _ => return None,
        };
        let mut found = Vec::new();
        for attribute in attributes {
            if wanted.map_or(Some(true), |wanted| self.attribute_is(attribute, wanted))? {
                found.push(attribute);
            }
        }
        Some(match call.name {
            "IsDefined" => Value::bool(!found.is_empty()),
            "GetCustomAttribute" => found.first().map_or(Value::NULL, |a| self.attribute(a)),
            "GetCustomAttributes" => {
                let values: Vec<_> = found.iter().map(|a| self.attribute(a)).collect();
                self.list_of(values)
            }
            _ => return None,
        })
    }

    /// A package's attribute is taken to derive from no other that is asked for.
    pub fn attribute_is(&self, attribute: &Attribute, wanted: &Type) -> Option<bool> {
        match wanted.external_name() {
            Some("Attribute") => Some(true),
            Some(name) => {
                let name = name.trim_end_matches("Attribute");
                let ancestry = self.index.ancestry(&attribute.ty);
                let mut bases = ancestry.iter().filter_map(Type::external_name);
                Some(bases.any(|base| base.trim_end_matches("Attribute") == name))
            }
            None => self.index.is_assignable(wanted, &attribute.ty),
        }
    }

    pub fn attribute(&mut self, attribute: &'i Attribute) -> Value<'i> {
        let value = self.run_code(&attribute.code, Receiver::default());
        value.unwrap_or_default()
    }
}
