//! Operators, casts and `ToString()` on values, and the values of enums.

use super::value::EnumValue;
use super::{Evaluated, Evaluator, Host, Value};
use crate::csharp::{Constant, MemberId, MemberKind, Operator, Primitive, Type, TypeId};
use crate::model::Literal;

impl<'i, H: Host<'i>> Evaluator<'i, H> {
    pub(super) fn unary(&self, operator: Operator, value: &Value<'i>) -> Value<'i> {
        let result = self.operand(value).and_then(|value| value.unary(operator));
        match value {
            Value::Enum(value) => self.as_enum(value.ty, result),
            _ => result.into(),
        }
    }

    pub fn binary(&mut self, a: &Value<'i>, operator: Operator, b: &Value<'i>) -> Value<'i> {
        if operator.is_equality() {
            let wanted = operator == Operator::Equal;
            return Value::truth(a.equals(b).map(|equal| equal == wanted));
        }
        if operator == Operator::Add && a.as_text().or(b.as_text()).is_some() {
            let texts = self.display(a).zip(self.display(b));
            let joined = |(a, b)| Constant::Text(a).binary(operator, &Constant::Text(b));
            return texts.and_then(joined).into();
        }
        let operands = self.operand(a).zip(self.operand(b));
        let result = operands.and_then(|(a, b)| a.binary(operator, &b));
        match (a, b) {
            _ if operator.is_ordering() => result.into(),
            (Value::Enum(_), Value::Enum(_)) if operator == Operator::Subtract => result.into(),
            (Value::Enum(value), _) | (_, Value::Enum(value)) => self.as_enum(value.ty, result),
            _ => result.into(),
        }
    }

    fn operand(&self, value: &Value<'i>) -> Option<Constant> {
        match value {
            Value::Constant(constant) => Some(constant.clone()),
            Value::Enum(value) => {
                let width = self.index.underlying_type(value.ty);
                Some(Constant::Integer(value.number?, width))
            }
            _ => None,
        }
    }

    pub(super) fn cast(&mut self, value: Value<'i>, to: &Type) -> Evaluated<'i> {
        let to = to.without_nullable();
        if value.is_null() || *to == Type::Primitive(Primitive::Object) {
            return Ok(value);
        }
        if let Some(operator) = self.conversion_operator(&value, |ty| ty == to) {
            return self.call_method(operator, &Value::Unknown, vec![value]);
        }
        Ok(match (&value, to) {
            (Value::Enum(known), Type::Declared(id, _)) if known.ty == *id => value,
            (_, Type::Declared(id, _)) if self.index.is_enum(to) => {
                self.as_enum(*id, self.operand(&value))
            }
            (_, Type::Primitive(primitive)) => {
                let operand = self.operand(&value);
                operand.and_then(|value| value.cast(*primitive)).into()
            }
            // `as` gives null. A cast would throw, or run an operator of the target type.
            (Value::Object(_), _) if self.is_instance(&value, to) == Some(false) => Value::NULL,
            (Value::Constant(_), Type::Declared(..) | Type::Unknown | Type::Parameter(_)) => {
                Value::Unknown
            }
            _ => value,
        })
    }

    /// The only operator of the object's class that converts it to a wanted type.
    fn conversion_operator(
        &self,
        value: &Value<'i>,
        wanted: impl Fn(&Type) -> bool,
    ) -> Option<MemberId> {
        let Value::Object(object) = value else {
            return None;
        };
        let ancestry = self.index.ancestry(&object.ty);
        let classes = ancestry.iter().filter_map(Type::declared);
        let members = classes.flat_map(|class| &self.index[class].members);
        let mut operators = members.map(|id| &self.index[*id]).filter(|member| {
            let takes_object = || member.parameters.first().map(|p| p.ty.declared().is_some());
            member.kind == MemberKind::Conversion
                && wanted(&member.ty)
                && takes_object() == Some(true)
        });
        let only = operators.next()?;
        operators.next().is_none().then_some(only.id)
    }

    /// What a column stores for the value. The outer `None` is unknown, and the inner is NULL.
    pub fn stored(&mut self, value: &Value<'i>) -> Option<Option<Literal>> {
        let operator = self.conversion_operator(value, |ty| ty.primitive().is_some());
        let converted = match operator {
            Some(operator) => self.call_method(operator, &Value::Unknown, vec![value.clone()]),
            None => Ok(value.clone()),
        };
        Some(self.operand(&converted.ok()?)?.stored())
    }

    /// What `ToString()` gives.
    pub(super) fn display(&mut self, value: &Value<'i>) -> Option<String> {
        match value {
            Value::Constant(constant) => constant.display(),
            Value::Enum(value) => Some(self.index[value.member?].name.to_string()),
            Value::Object(object) => {
                let is_smart_enum = self.index.external_ancestor(&object.ty, "SmartEnum");
                let text = match self.call_named(value, "ToString", Vec::new()) {
                    Some(text) => text.ok()?,
                    None => is_smart_enum.and(value.field("Name"))?,
                };
                text.as_text().map(str::to_owned)
            }
            _ => None,
        }
    }

    pub(super) fn enum_member(&self, member: MemberId) -> Value<'i> {
        let constant = self.index.member_constant(member);
        Value::Enum(EnumValue {
            ty: self.index[member].owner,
            number: constant.and_then(|constant| constant.as_integer()),
            member: Some(member),
        })
    }

    pub(super) fn enum_members(&self, ty: TypeId) -> Vec<Value<'i>> {
        let members = self.index[ty].members.iter();
        members.map(|member| self.enum_member(*member)).collect()
    }

    pub(super) fn enum_with_number(&self, ty: TypeId, number: i128) -> Value<'i> {
        let mut members = self.enum_members(ty).into_iter();
        let number = Some(number);
        let unnamed = Value::Enum(EnumValue {
            ty,
            number,
            member: None,
        });
        let named = members.find(|member| member.as_number() == number);
        named.unwrap_or(unnamed)
    }

    fn as_enum(&self, ty: TypeId, number: Option<Constant>) -> Value<'i> {
        let width = self.index.underlying_type(ty);
        let number = number.and_then(|number| number.cast(width)?.as_integer());
        number.map_or(Value::Unknown, |number| self.enum_with_number(ty, number))
    }
}
