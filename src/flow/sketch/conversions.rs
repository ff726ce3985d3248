//! Conversions that the application writes itself, which are run for each member.

use rustc_hash::FxHashSet;

use super::*;
use crate::csharp::{Call, CodeList, CodeListKind, Pattern, Primitive, Section, StoredForm};

/// A longer text is a message about the member, not a code for it.
const MAX_WORDS_IN_CODE: usize = 3;

impl<'a> Sketcher<'a> {
    /// A call, a choice or a table's entry that depends on one enum and on nothing else.
    pub(super) fn converted(&mut self, expr: &'a Expr) -> Option<Slot> {
        let is_plain = expr.ty == Type::Unknown || self.nature(&expr.ty) == Nature::Plain;
        let operand = is_plain.then(|| self.coded_operand(expr))??;
        let is_in_rows = |call: &Call| {
            call.method.is_none()
                && (call.is_on("Convert") || call.name == "ToString" && call.arguments.is_empty())
        };
        if matches!(&expr.kind, ExprKind::Call(call) if is_in_rows(call))
            && self.index.is_enum(&operand.ty)
        {
            return None;
        }
        let class = operand.ty.declared()?;
        let list = self.context.code_list(class)?;
        let convert = || Some(self.index.convert(self.body, expr, operand, &list)?.into());
        let literals = match methods_around(self.index, operand, expr) {
            Some(methods) => self.context.conversions.get((class, methods), convert),
            None => convert(),
        };
        let literals = literals?.to_vec();
        let named = operand
            .member()
            .filter(|&id| list.members.iter().any(|member| member.id == id));
        let code = self.distinct_codes(&list, literals)?;
        Some(self.constant(Code { named, ..code }))
    }

    /// The enum that the expression depends on: `state` in `ToCode(state)`, `state switch { … }` or
    /// `Codes[state]`.
    fn coded_operand(&self, expr: &'a Expr) -> Option<&'a Expr> {
        let inner = match &expr.kind {
            ExprKind::Call(call) => {
                let is_fixed = |e: &&Expr| match &e.kind {
                    ExprKind::Member {
                        target: None,
                        member: None,
                        ..
                    } => true,
                    ExprKind::Member { .. } => {
                        self.nature(&e.ty) == Nature::Class
                            || crate::csharp::library::is_dictionary(&e.ty)
                    }
                    kind => matches!(
                        kind,
                        ExprKind::TypeName
                            | ExprKind::This
                            | ExprKind::Literal(_)
                            | ExprKind::TypeOf(_)
                    ),
                };
                let mut open = call.operands().filter(|operand| !is_fixed(operand));
                open.next().filter(|_| {
                    open.all(|other| {
                        other
                            .member()
                            .is_some_and(|id| self.index[id].modifiers.is_static)
                    })
                })?
            }
            ExprKind::Switch(value, _)
            | ExprKind::Is(value, _)
            | ExprKind::Conditional(value, ..) => value,
            ExprKind::Binary(operator, left, _) if operator.is_equality() => left,
            ExprKind::Index(_, keys) => keys.first()?,
            _ => return None,
        };
        let is_coded = inner
            .ty
            .declared()
            .is_some_and(|id| self.nature(&inner.ty) == Nature::Coded(id));
        if is_coded {
            Some(inner)
        } else {
            self.coded_operand(inner)
        }
    }

    /// `state.Code`, where `state` is an instance of an enum-like class.
    pub(super) fn instance_property(
        &mut self,
        target: Option<&'a Expr>,
        name: &str,
    ) -> Option<Slot> {
        let target =
            target.filter(|target| !matches!(target.kind, ExprKind::TypeName | ExprKind::This))?;
        let class = target
            .ty
            .declared()
            .filter(|&id| self.nature(&target.ty) == Nature::Coded(id))?;
        let list = self
            .context
            .code_list(class)
            .filter(|list| list.kind == CodeListKind::Instances)?;
        self.visit(target);
        let code = self
            .context
            .instance_values(class, name)
            .and_then(|literals| self.distinct_codes(&list, literals.to_vec()));
        let named = target
            .member()
            .filter(|&id| list.members.iter().any(|member| member.id == id));
        Some(code.map_or(FOREIGN, |code| self.constant(Code { named, ..code })))
    }

    /// `(char)value`, for an enum whose numbers are character codes.
    pub(super) fn as_characters(&self, code: &Code) -> Value {
        let list = self
            .context
            .code_list(code.list)
            .filter(|_| matches!(code.form, Form::Whole | Form::Value));
        list.map_or(Atom::Foreign.into(), |list| {
            let characters = list
                .members
                .iter()
                .map(|m| m.value.as_ref()?.cast(Primitive::Char)?.stored());
            code.in_form(Form::Converted(characters.collect())).into()
        })
    }

    /// Reads a switch that converts an enum by hand, and returns whether it was one:
    ///
    /// ```text
    /// switch (state) {
    ///     case State.Open: code = "O"; break;
    ///     case State.Paid: code = "P"; break;
    /// }
    /// ```
    pub(super) fn assign_by_cases(&mut self, subject: &Expr, sections: &'a [Section]) -> bool {
        let Some((target, code)) = self.table_of_cases(subject, sections) else {
            return false;
        };
        let code = self.constant(code);
        self.store(target, code, target);
        true
    }

    fn table_of_cases(&self, subject: &Expr, sections: &'a [Section]) -> Option<(&'a Expr, Code)> {
        let list = self.context.code_list(subject.ty.declared()?)?;
        let (mut assigned, mut fallback) = (None, None);
        let mut literals = vec![None; list.members.len()];
        for section in sections
            .iter()
            .filter(|section| !matches!(section.statements[..], [Stmt::Throw] | [Stmt::Break]))
        {
            let [
                Stmt::Expr(Expr {
                    kind: ExprKind::Assign(None, target, value),
                    ..
                }),
                Stmt::Break,
            ] = &section.statements[..]
            else {
                return None;
            };
            let is_same = match (&assigned.get_or_insert(&**target).kind, &target.kind) {
                (ExprKind::Local(a), ExprKind::Local(b)) => a == b,
                (
                    ExprKind::Member {
                        member: Some(a), ..
                    },
                    ExprKind::Member {
                        member: Some(b), ..
                    },
                ) => a == b,
                _ => false,
            };
            let literal = self
                .index
                .constant(value)?
                .stored()
                .filter(|_| is_same && value.without_casts().member().is_none())?;
            for case in &section.cases {
                let slot = match (&case.pattern, &case.guard) {
                    (Pattern::Any(_), None) => &mut fallback,
                    (Pattern::Constant(label), None) => {
                        &mut literals[list
                            .members
                            .iter()
                            .position(|m| Some(m.id) == label.member())?]
                    }
                    _ => return None,
                };
                *slot = Some(literal.clone());
            }
        }
        let literals = literals
            .into_iter()
            .map(|literal| literal.or(fallback.clone()));
        Some((assigned?, self.distinct_codes(&list, literals.collect())?))
    }

    /// The literals stand for the members only if they tell them apart, aliases aside.
    fn distinct_codes(&self, list: &CodeList, literals: Vec<Option<Literal>>) -> Option<Code> {
        let mut values = FxHashSet::default();
        let first = list.members.iter().zip(&literals).filter(|both| {
            both.0
                .value
                .as_ref()
                .is_none_or(|value| values.insert(value))
        });
        let stored: Vec<_> = first.filter_map(|both| both.1.as_ref()).collect();
        let is_message = |literal: &&Literal| matches!(literal, Literal::Text(text) if text.split_whitespace().count() > MAX_WORDS_IN_CODE);
        let tells_apart = stored.len() >= 2
            && FxHashSet::from_iter(&stored).len() == stored.len()
            && !stored.iter().any(is_message);
        let form = tells_apart.then(|| match self.index.plainest_form(list, literals.clone()) {
            StoredForm::Value => Form::Value,
            StoredForm::Name => Form::Name,
            _ => Form::Converted(literals.into()),
        });
        Some(Code::new(list.ty, form?))
    }
}

/// The methods of `ToCode(state)` or `state.ToType().Label()`. They take nothing else, so they give
/// the same wherever they are called.
fn methods_around(index: &Index, operand: &Expr, mut expr: &Expr) -> Option<Vec<MemberId>> {
    let mut methods = Vec::new();
    while !std::ptr::eq(expr, operand) {
        let ExprKind::Call(call) = &expr.kind else {
            return None;
        };
        let method = call.method?;
        let is_generic = !call.type_arguments.is_empty()
            || !index[index[method].owner].type_parameters.is_empty();
        if is_generic || call.operands().count() != 1 {
            return None;
        }
        methods.push(method);
        expr = call.operands().next()?;
    }
    Some(methods)
}
