//! What codes and constants come to: as a number, as a text, or when they are stored.

use std::sync::Arc;

use super::context::{Context, Nature};
use super::handlers;
use super::value::{Atom, Code, Form, Literals, Step, Value};
use crate::csharp::{MemberKind, Type, TypeId, TypeKind};
use crate::model::Literal;

impl Context<'_> {
    /// What `Step::Text` or `Step::Number` makes of a code.
    pub fn converted(&self, code: &Code, step: Step) -> Value {
        let form = match (&code.form, step) {
            (Form::Whole, Step::Text) => {
                (self.index[code.list].kind == TypeKind::Enum).then_some(Form::Name)
            }
            (Form::Whole, _) => self.plain_form(code.list),
            (form, _) => Some(form.clone()),
        };
        form.map_or(Atom::Foreign.into(), |form| code.in_form(form).into())
    }

    /// An enum's number, or what an enum-like class's one conversion operator gives.
    pub fn plain_form(&self, list: TypeId) -> Option<Form> {
        if self.index[list].kind == TypeKind::Enum {
            return Some(Form::Value);
        }
        self.operator_forms.get(list, || {
            let members = self
                .index
                .class_chain(list)
                .flat_map(|class| self.index.members_of(class));
            let mut operators =
                members.filter(|m| m.kind == MemberKind::Conversion && m.ty.primitive().is_some());
            let only = operators.next().filter(|_| operators.next().is_none())?;
            Some(Form::Converted(
                self.index
                    .convert_with(only.id, &*self.code_list(list)?)?
                    .into(),
            ))
        })
    }

    /// The form in which a command sends it: that of its Dapper type handler, or else the plain
    /// one.
    pub fn sent_form(&self, list: TypeId) -> Option<Form> {
        let by_base_class = || {
            let ancestors = self.index.ancestry(&self.index[list].own_type());
            // `DapperSmartEnum<T, THandler>` names the handler in its last argument.
            let property = (ancestors.iter())
                .flat_map(|base| [base].into_iter().chain(base.arguments().last()))
                .filter_map(Type::external_name)
                .find_map(handlers::smart_enum_property)?;
            self.instance_values(list, property).map(Form::Converted)
        };
        self.handlers
            .get(&list)
            .cloned()
            .or_else(by_base_class)
            .or_else(|| self.plain_form(list))
    }

    /// A property of each instance of an enum-like class.
    pub fn instance_values(&self, list: TypeId, property: &str) -> Option<Literals> {
        self.instance_values.get((list, property.to_owned()), || {
            let list = self.code_list(list)?;
            self.index.instance_values(&list, property).map(Arc::from)
        })
    }

    /// A constant is a code of its class, whether or not that looks like a list.
    pub fn as_code(&self, atom: &Atom) -> Option<Code> {
        match atom {
            Atom::Code(code) => Some(Code::clone(code)),
            Atom::Literal(_, named @ Some(member)) => Some(Code {
                named: *named,
                ..Code::new(self.index[*member].owner, Form::Value)
            }),
            _ => None,
        }
    }

    pub fn literal_of(&self, atom: &Atom) -> Option<Literal> {
        match atom {
            Atom::Literal(literal, _) => Some(Literal::clone(literal)),
            Atom::Code(code) => match (&code.form, code.named?) {
                (Form::Whole | Form::Value, member) => self.index.member_constant(member)?.stored(),
                (Form::Name, member) => Some(Literal::Text(self.index[member].name.to_string())),
                _ => None,
            },
            _ => None,
        }
    }

    pub fn is_constant(&self, value: &Value) -> bool {
        matches!(value.atoms(), [Atom::Literal(..)])
            || matches!(value.atoms(), [Atom::Code(code)] if code.named.is_some())
    }

    /// The fields and properties that a library can read or fill.
    pub fn data_members(&self, ty: &Type) -> Arc<[(crate::csharp::MemberId, Type)]> {
        self.data_members.get(ty.clone(), || {
            let members = self.index.value_members(ty).into_iter();
            members
                .filter(|member| !self.index[member.0].modifiers.is_static)
                .collect()
        })
    }

    /// The codes of a class's members.
    pub fn enums_in(&self, class: &Type) -> Vec<Value> {
        let code = |(_, ty): &(_, Type)| match self.nature(ty) {
            Nature::Coded(list) => Some(Code::new(list, Form::Whole).into()),
            _ => None,
        };
        self.data_members(class).iter().filter_map(code).collect()
    }
}
