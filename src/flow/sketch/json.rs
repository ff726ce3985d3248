//! Calls of a serialiser: the type that is written or read, and the options.

use super::rows::Use;
use super::*;
use crate::csharp::json::{JsonLibrary, JsonOptions};
use crate::csharp::{Operator, Primitive, walk};
use crate::flow::library::{Json, JsonWriter};

impl<'a> Sketcher<'a> {
    /// Returns the text, if it is written.
    pub(super) fn json(&mut self, json: &Json, used: &mut Use<'a>) -> Option<Slot> {
        let term = json.write.as_ref().or(json.read.as_ref())?.0.first()?;
        let (subject, reads) = (used.expr(term)?, json.write.is_none());
        let others = used
            .arguments()
            .filter(|&other| !std::ptr::eq(other, subject));
        let (types, options): (Vec<_>, Vec<_>) = others.partition(|other| names_type(other));
        let options = Vec::from_iter(options.into_iter().filter(|own| !is_formatting(own)));
        let library = match json.by {
            JsonWriter::SystemTextJson => Some(JsonLibrary::SystemTextJson),
            JsonWriter::JsonNet => Some(JsonLibrary::JsonNet),
            JsonWriter::Other => None,
        };
        let stated = used
            .types()
            .first()
            .or(match types.first().map(|ty| &ty.kind) {
                Some(ExprKind::TypeOf(ty)) => Some(ty),
                _ => None,
            });
        let text = self.term(term, used);
        let ty = match stated {
            Some(ty) => self.whole_type(ty),
            None if reads => OUTSIDE,
            None => self.written_type(subject),
        };
        let defaults = library.map(|own| self.index.json_defaults(own, self.body.scope));
        let parts = [
            ty,
            library.map_or(NOTHING, |_| self.json_options(&options)),
            self.options_slot(defaults.unwrap_or_default()),
        ];
        let document = self.build(Shape::Json(library), &parts);
        if reads {
            self.effect(Action::Parse(true).within(self.reach()), text, document);
        }
        (!reads).then_some(document)
    }

    /// The type of the value that is written. For an `object` parameter, that is the type of each
    /// caller's argument.
    pub(super) fn written_type(&mut self, value: &'a Expr) -> Slot {
        let is_boxed = |ty: &Type| ty.primitive() == Some(Primitive::Object);
        match &value.kind {
            ExprKind::Literal(crate::csharp::Constant::Null) => NOTHING,
            ExprKind::Cast(inner) if is_boxed(&value.ty) => self.written_type(inner),
            _ if is_boxed(&value.ty) => match self.variable_of(value) {
                Some(Variable::Input(Input::Argument(at)))
                    if !self.draft.reassigned.contains(&at) =>
                {
                    self.variable(Variable::Input(Input::ArgumentType(at)))
                }
                _ => OUTSIDE,
            },
            _ => self.whole_type(&value.ty),
        }
    }

    /// The type as a value. `List<T>` is kept as an item of `T`, which each caller fills in.
    fn whole_type(&mut self, ty: &Type) -> Slot {
        match self.index.element_type(ty) {
            Some(item @ Type::Parameter(_)) if ty.declared().is_none() => {
                let item = self.type_slot(&item);
                self.build(Shape::Item(0), &[item])
            }
            _ => self.type_slot(ty),
        }
    }

    /// The serialiser's options, or `NOTHING` if there are none. Options that are a parameter stay
    /// an input.
    pub(super) fn json_options(&mut self, arguments: &[&'a Expr]) -> Slot {
        match arguments {
            [] => return NOTHING,
            [only] => match (&only.kind, self.variable_of(only)) {
                (ExprKind::Literal(_) | ExprKind::Default, _) => return NOTHING,
                (ExprKind::Binary(Operator::Coalesce, given, fallback), _) => {
                    let parts = [given, fallback].map(|own| self.json_options(&[own]));
                    return self.step(Step::OrElse, &parts);
                }
                (_, Some(input @ Variable::Input(_)))
                    if JsonOptions::is_type(&only.ty) && !self.is_touched(only) =>
                {
                    return self.variable(input);
                }
                _ => {}
            },
            _ => {}
        }
        let options = self.index.json_options(self.body, arguments);
        self.options_slot(options)
    }

    fn options_slot(&mut self, options: JsonOptions) -> Slot {
        self.constant(Atom::Options(options.into()))
    }

    /// Whether the body assigns the parameter, or reaches into it.
    fn is_touched(&self, parameter: &Expr) -> bool {
        let is_it = |other: &Expr| matches!((&other.kind, &parameter.kind), (ExprKind::Parameter(_, a), ExprKind::Parameter(_, b)) if a == b);
        let mut is_touched = false;
        walk(&self.body.statements, &mut |expr| {
            is_touched |= match &expr.kind {
                ExprKind::Member { target, .. } => target.as_deref().is_some_and(is_it),
                ExprKind::Call(call) => call.target.as_ref().is_some_and(is_it),
                ExprKind::Assign(_, place, _) => is_it(place),
                _ => false,
            };
        });
        is_touched
    }
}

fn names_type(argument: &Expr) -> bool {
    matches!(&argument.kind, ExprKind::Call(call) if call.name == "GetType")
        || matches!(argument.kind, ExprKind::TypeOf(_))
        || argument.ty.external_name() == Some("Type")
}

fn is_formatting(argument: &Expr) -> bool {
    match &argument.kind {
        ExprKind::Conditional(_, then, _) => is_formatting(then),
        ExprKind::Member {
            target: Some(class),
            ..
        } if class.member_name() == Some("Formatting") => true,
        _ => argument.ty.external_name() == Some("Formatting"),
    }
}
