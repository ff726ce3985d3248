//! What a conversion makes of each member of a code list.

use super::frame::Frame;
use super::{Evaluated, Evaluator, Host, Value};
use crate::csharp::{Body, CodeList, CodeListKind, Expr, Index, MemberId, StoredForm, Type};
use crate::model::{ListForm, Literal};

/// Enough for the static tables that a conversion builds before its first answer.
const STEPS: usize = 20_000;
const STEPS_PER_MEMBER: usize = 1_000;

/// What is stored for each member of a code list: `None` where that gives null or throws.
type Literals = Vec<Option<Literal>>;

impl Index {
    /// The value of `expr` for each member, with its sub-expression `operand` standing for that
    /// member. `None` as soon as anything is unknown.
    pub fn convert<'i>(
        &'i self,
        body: &'i Body,
        expr: &'i Expr,
        operand: &'i Expr,
        list: &CodeList,
    ) -> Option<Literals> {
        self.evaluator(list).literals(list, |evaluator, member| {
            evaluator.evaluate(&Frame::detached(body, Some((operand, member))), expr)
        })
    }

    /// The same for a method of one parameter or a conversion operator.
    pub fn convert_with(&self, method: MemberId, list: &CodeList) -> Option<Literals> {
        self.evaluator(list).literals(list, |evaluator, member| {
            match self[method].parameters.is_empty() {
                true => evaluator.call_method(method, &member, Vec::new()),
                false => evaluator.call_method(method, &Value::Unknown, vec![member]),
            }
        })
    }

    /// The same for an expression that is a lambda or a method group.
    pub fn convert_by<'i>(
        &'i self,
        body: &'i Body,
        function: &'i Expr,
        list: &CodeList,
    ) -> Option<Literals> {
        self.evaluator(list).literals(list, |evaluator, member| {
            let function = evaluator.evaluate(&Frame::detached(body, None), function)?;
            evaluator.invoke(&function, vec![member])
        })
    }

    /// A property of each instance of an enum-like class.
    pub fn instance_values(&self, list: &CodeList, member_name: &str) -> Option<Literals> {
        let mut evaluator = self.evaluator(list);
        evaluator.literals(list, |e, instance| e.property(&instance, member_name))
    }

    /// `Value` or `Name` when the literals are just those, and else `Converted`.
    pub fn plainest_form(&self, list: &CodeList, literals: Literals) -> StoredForm {
        let members = list.members.iter();
        let values = members.clone().map(|m| m.value.as_ref()?.stored());
        let names = members.map(|m| Some(Literal::Text(self[m.id].name.to_string())));
        if values.eq(literals.iter().cloned()) {
            StoredForm::Value
        } else if names.eq(literals.iter().cloned()) && list.kind != CodeListKind::Instances {
            StoredForm::Name
        } else {
            StoredForm::Converted(literals)
        }
    }

    fn evaluator(&self, list: &CodeList) -> Evaluator<'_, ()> {
        Evaluator::new(self, (), STEPS + STEPS_PER_MEMBER * list.members.len())
    }
}

impl<'i, H: Host<'i>> Evaluator<'i, H> {
    /// What `convert` gives for each member.
    pub fn literals(
        &mut self,
        list: &CodeList,
        mut convert: impl FnMut(&mut Self, Value<'i>) -> Evaluated<'i>,
    ) -> Option<Literals> {
        self.too_deep = None;
        let literals = list.members.iter().map(|member| {
            let member = self.static_value(member.id, &Type::Unknown).ok()?;
            match convert(self, member) {
                Ok(value) => self.stored(&value),
                Err(_) => Some(None),
            }
        });
        let literals: Literals = literals.collect::<Option<_>>()?;
        (!self.is_cut_short() && literals.iter().any(Option::is_some)).then_some(literals)
    }

    /// How a function from a collection to text writes each member, and how it joins them.
    pub fn list_literals(
        &mut self,
        list: &CodeList,
        function: &Value<'i>,
    ) -> Option<(ListForm, Literals)> {
        let write = |evaluator: &mut Self, members: Vec<Value<'i>>| {
            let members = evaluator.list_of(members);
            evaluator.invoke(function, vec![members])
        };
        let alone = self.literals(list, |evaluator, member| write(evaluator, vec![member]))?;
        let text = |at: usize| match alone.get(at)? {
            Some(Literal::Text(text)) => Some(text.as_str()),
            _ => None,
        };
        let elements = (0..alone.len()).map(|at| json_element(text(at)?).map(Some));
        if let Some(elements) = elements.collect() {
            return Some((ListForm::JsonArray, elements));
        }
        let members = list.members.iter().take(2);
        let members = members.map(|member| self.static_value(member.id, &Type::Unknown).ok());
        let members = members.collect::<Option<_>>()?;
        let pair = write(self, members).ok()?;
        let between = |first, second| {
            pair.as_text()?
                .strip_prefix(text(first)?)?
                .strip_suffix(text(second)?)
        };
        let separator = between(0, 1)
            .or_else(|| between(1, 0))
            .filter(|s| !s.is_empty())?;
        Some((ListForm::Delimited(separator.to_owned()), alone))
    }
}

/// The only element of a JSON array.
fn json_element(json: &str) -> Option<Literal> {
    let element = json.strip_prefix('[')?.strip_suffix(']')?;
    let text = || serde_json::from_str(element).ok().map(Literal::Text);
    element.parse().ok().map(Literal::Number).or_else(text)
}
