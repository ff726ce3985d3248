//! Expressions that turn an enum into text or other numbers, or back.

use rustc_hash::FxHashSet;

use super::*;
use crate::csharp::{
    Call, CodeList, CodeListKind, Pattern, Primitive, Section, Stmt, StoredForm, TypeId,
};
use crate::model::{ListForm, Literal, words};

/// A longer text is a message about the member, not a code for it.
const MAX_WORDS_IN_CODE: usize = 3;
/// A method that maps members to numbers gives codes, not amounts, if its name ends like this.
const CODE_WORDS: [&str; 7] = ["code", "id", "value", "int", "number", "db", "database"];

impl<'a> Reader<'a> {
    /// The atoms of a call that converts to or from a code list. `None` for any other call.
    pub(super) fn conversion_call(
        &mut self,
        expr: &'a Expr,
        call: &'a Call,
        operands: &[Atoms],
    ) -> Option<Atoms> {
        let name = call.name.as_str();
        let typed: Vec<_> = call.operands().zip(operands).collect();
        if name.starts_with("Deserialize") {
            let code = self.json_code(call, call.type_arguments.first()?)?;
            self.test(
                &typed.iter().find(|(e, _)| e.ty == Type::STRING)?.1.clone(),
                &code,
            );
            return None;
        }
        if name.starts_with("Serialize") {
            let code = typed
                .iter()
                .find_map(|(e, _)| self.json_code(call, &e.ty))?;
            return Some(vec![Atom::Code(code)]);
        }
        if let ("Join", [(owner, _), (separator, _), (items, atoms)]) = (name, &typed[..])
            && owner.ty == Type::STRING
        {
            let separator = self.index.constant(separator)?.display()?;
            let several = Some(ListForm::Delimited(separator));
            let texts = self.named_if_enum(&items.ty, atoms);
            let listed = |code: &Code| {
                Atom::Code(Code {
                    several: several.clone(),
                    ..code.clone()
                })
            };
            return Some(codes(&texts).map(listed).collect());
        }
        if let Some(list) = self.parsed_enum(expr, call) {
            let form = if name == "Cast" || name == "ToObject" {
                Form::Value
            } else {
                Form::Parsed
            };
            let inputs = typed.iter().filter(|(e, _)| {
                !matches!(e.kind, ExprKind::Local(_)) || !self.index.is_enum(&e.ty)
            });
            let inputs: Vec<_> = inputs
                .flat_map(|(_, atoms)| atoms.iter().cloned())
                .collect();
            self.test(&inputs, &Code::new(list, form));
            let form = if name == "GetName" {
                Form::Name
            } else {
                Form::Value
            };
            return Some(vec![Atom::Code(Code::new(list, form))]);
        }
        let (operand, atoms) = typed
            .iter()
            .find(|(e, _)| !call.is_on("Convert") || e.member_name() != Some("Convert"))?;
        if name == "ToString" && self.index.is_enum(&operand.ty) && call.method.is_none() {
            let format = call
                .argument(0)
                .and_then(|format| self.constant_text(format));
            return Some(match format.as_deref() {
                Some("D" | "d") => atoms.to_vec(),
                None | Some("G" | "g" | "F" | "f") => self.named_if_enum(&operand.ty, atoms),
                Some(_) => Vec::new(),
            });
        }
        if call.method.is_none()
            && name.starts_with("To")
            && expr.ty.primitive().is_some_and(Primitive::is_integer)
        {
            return None;
        }
        let is_instance =
            matches!(self.nature(&operand.ty), Nature::Coded(_)) && name == "ToString";
        self.converted(expr).or(is_instance.then(Vec::new))
    }

    /// The enum that a call such as `Enum.Parse` or `ToEnum<T>()` reads its argument as.
    fn parsed_enum(&self, expr: &Expr, call: &Call) -> Option<TypeId> {
        let name = call.name.as_str();
        let is_parser = call.is_on("Enum") && !matches!(name, "GetValues" | "GetNames")
            || name.ends_with("Enum") && !name.starts_with("Get")
            || name.starts_with("Parse") && self.index.is_enum(&expr.ty)
            || matches!(name, "Cast" | "Convert" | "To" | "As");
        let named = call.operands().filter_map(|operand| match &operand.kind {
            ExprKind::TypeOf(ty) => Some(ty),
            _ => None,
        });
        let typed = call
            .operands()
            .map(|operand| &operand.ty)
            .filter(|_| call.is_on("Enum"));
        let mut types = call.type_arguments.iter().chain(named).chain(typed);
        types
            .find(|ty| is_parser && self.index.is_enum(ty))?
            .declared()
    }

    fn json_code(&self, call: &Call, list_type: &Type) -> Option<Code> {
        let element = self
            .index
            .element_type(list_type)
            .filter(|e| self.index.is_enum(e))?;
        let list = element.declared()?;
        let form = match self.index.json_form(self.body, call, list) {
            StoredForm::Value => Form::Value,
            StoredForm::Name => Form::Name,
            StoredForm::Converted(literals) => Form::Converted(literals.into()),
            StoredForm::Unknown => Form::Unknown,
        };
        let several = Some(ListForm::JsonArray);
        Some(Code {
            list,
            form,
            several,
        })
    }

    /// The atoms of an expression that is written into a string.
    pub(super) fn as_text(&mut self, expr: &'a Expr) -> Atoms {
        let atoms = self.value(expr);
        self.named_if_enum(&expr.ty, &atoms)
    }

    pub(super) fn named_if_enum(&self, ty: &Type, atoms: &[Atom]) -> Atoms {
        match self.nature(ty) {
            Nature::Coded(list) if self.context.is_list_of(list, CodeListKind::Enum) => {
                vec![Atom::Code(Code::new(list, Form::Name))]
            }
            Nature::Coded(_) => Vec::new(),
            _ => atoms.to_vec(),
        }
    }

    /// `(char)value`, for an enum whose numbers are character codes.
    pub(super) fn as_characters(&self, atoms: Atoms) -> Atoms {
        let character = |atom| match atom {
            Atom::Code(code) if code.form == Form::Value => {
                let list = self.context.code_list(code.list)?;
                let values = list
                    .members
                    .iter()
                    .map(|m| m.value.as_ref()?.cast(Primitive::Char)?.stored());
                Some(Atom::Code(Code::new(
                    list.ty,
                    Form::Converted(values.collect()),
                )))
            }
            other => Some(other),
        };
        atoms.into_iter().filter_map(character).collect()
    }

    /// `state.Code`, where `state` is an instance of an enum-like class.
    pub(super) fn instance_property(&self, target: Option<&Expr>, name: &str) -> Option<Atoms> {
        let target = target.filter(|t| !matches!(t.kind, ExprKind::TypeName | ExprKind::This))?;
        let ty = target
            .ty
            .declared()
            .filter(|_| self.nature(&target.ty) != Nature::Other)?;
        let list = self
            .context
            .code_list(ty)
            .filter(|l| l.kind == CodeListKind::Instances)?;
        let literals = self.index.instance_values(&list, name);
        Some(
            literals
                .and_then(|l| distinct_codes(&list, l, true))
                .into_iter()
                .collect(),
        )
    }

    /// Runs a hand-written conversion for each member of the one code list that it depends on.
    pub(super) fn converted(&self, expr: &'a Expr) -> Option<Atoms> {
        let is_plain = expr.ty == Type::Unknown || self.nature(&expr.ty) == Nature::Plain;
        let operand = self.coded_operand(expr).filter(|_| is_plain)?;
        let list = self.context.code_list(operand.ty.declared()?)?;
        let literals = self.index.convert(self.body, expr, operand, &list)?;
        let name = match &expr.kind {
            ExprKind::Call(call) => &call.name,
            ExprKind::Index(table, _) => table.member_name().unwrap_or_default(),
            _ => &self.member.name,
        };
        let names_a_code =
            (words(name).last()).is_some_and(|w| CODE_WORDS.contains(&w.trim_end_matches('s')));
        Some(vec![distinct_codes(&list, literals, names_a_code)?])
    }

    /// A choice between literals has no atoms, unless an enum makes the choice.
    pub(super) fn or_converted(&self, atoms: Atoms, choice: &'a Expr) -> Atoms {
        match atoms.is_empty() {
            true => self.converted(choice).unwrap_or_default(),
            false => atoms,
        }
    }

    /// Reads a switch on an enum in which each section only gives one variable a text, and
    /// returns whether that is what it was.
    pub(super) fn assign_by_cases(&mut self, subject: &Expr, sections: &'a [Section]) -> bool {
        let Some((target, code)) = self.table_of_cases(subject, sections) else {
            return false;
        };
        self.store(
            std::slice::from_ref(&code),
            &self.nodes_of(target),
            &target.ty,
        );
        if let Some(variable) = self.variable_of(target) {
            self.rebind(variable, vec![code], None, true);
        }
        true
    }

    fn table_of_cases(&self, subject: &Expr, sections: &'a [Section]) -> Option<(&'a Expr, Atom)> {
        let list = self.context.code_list(subject.ty.declared()?)?;
        let (mut assigned, mut fallback) = (None, None);
        let mut literals = vec![None; list.members.len()];
        for section in sections
            .iter()
            .filter(|s| !matches!(s.statements[..], [Stmt::Throw]))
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
            let first = *assigned.get_or_insert(&**target);
            (self.variable_of(first)? == self.variable_of(target)?).then_some(())?;
            let literal = self
                .index
                .constant(value)?
                .stored()
                .filter(|_| value.member().is_none())?;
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
        Some((assigned?, distinct_codes(&list, literals.collect(), false)?))
    }

    fn coded_operand(&self, expr: &'a Expr) -> Option<&'a Expr> {
        let inner = match &expr.kind {
            ExprKind::Call(call) => {
                let is_fixed = |e: &&Expr| {
                    matches!(
                        e.kind,
                        ExprKind::TypeName | ExprKind::This | ExprKind::Literal(_)
                    )
                };
                call.operands().find(|operand| !is_fixed(operand))?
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
}

/// The literals stand for the members only if they tell them apart, aliases aside.
fn distinct_codes(
    list: &CodeList,
    literals: Vec<Option<Literal>>,
    allows_numbers: bool,
) -> Option<Atom> {
    let mut values = FxHashSet::default();
    let stored: Vec<_> = (list.members.iter().zip(&literals))
        .filter(|(member, _)| {
            member
                .value
                .as_ref()
                .is_none_or(|value| values.insert(value))
        })
        .filter_map(|(_, literal)| literal.as_ref())
        .collect();
    let is_code = |literal: &&Literal| match literal {
        Literal::Number(_) => allows_numbers,
        Literal::Text(text) => text.split_whitespace().count() <= MAX_WORDS_IN_CODE,
    };
    let distinct: FxHashSet<_> = stored.iter().collect();
    let tells_apart =
        stored.len() >= 2 && distinct.len() == stored.len() && stored.iter().all(is_code);
    tells_apart.then(|| Atom::Code(Code::new(list.ty, Form::Converted(literals.into()))))
}
