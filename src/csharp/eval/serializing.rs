//! What a call or a function writes JSON with.

use super::frame::Frame;
use super::{Evaluator, Host, PackageCall, Value};
use crate::csharp::json::{JsonLibrary, JsonOptions, JsonShape};
use crate::csharp::{Body, Expr, Index, Scope, Type};

/// Enough for the static options that a class of helpers builds.
const STEPS: usize = 20_000;

/// Stands in for the serialisers. Each handle is the JSON that one call has written.
struct Documents(Vec<JsonShape>);

impl<'i> Host<'i> for Documents {
    fn call(evaluator: &mut Evaluator<'i, Self>, call: &PackageCall<'i>) -> Option<Value<'i>> {
        let serializer = evaluator.serializer(call)?;
        let given = evaluator.type_of(call.arguments.first()?);
        let stated = call.arguments.iter().skip(1).find_map(Value::as_type);
        let ty = stated.or(call.type_arguments.first()).unwrap_or(&given);
        let shape = serializer.shape(evaluator.index, ty);
        evaluator.host.0.push(shape);
        Some(Value::Handle(evaluator.host.0.len() - 1))
    }
}

impl Index {
    /// What these arguments of a serialiser come to, in a body that is not being run.
    pub fn json_options<'i>(&'i self, body: &'i Body, arguments: &[&'i Expr]) -> JsonOptions {
        let (mut evaluator, frame) = (Evaluator::new(self, (), STEPS), Frame::detached(body, None));
        let values = (arguments.iter())
            .map(|argument| evaluator.evaluate(&frame, argument).unwrap_or_default());
        let values = Vec::from_iter(values);
        evaluator.json_options(&values)
    }

    /// The options that the application sets for every call that is made from here.
    pub fn json_defaults(&self, library: JsonLibrary, scope: Scope) -> JsonOptions {
        Evaluator::new(self, (), STEPS).json_defaults(library, scope)
    }

    /// The JSON that a function gives for a value of this type, if JSON is what it gives.
    pub fn json_from<'i>(&'i self, function: &Value<'i>, ty: &Type) -> Option<JsonShape> {
        let mut evaluator = Evaluator::new(self, Documents(Vec::new()), STEPS);
        let given = evaluator.some_instance(ty.without_nullable().clone());
        let result = evaluator.invoke(function, vec![given]).ok()?;
        evaluator.host.0.get(result.as_handle()?).cloned()
    }
}
