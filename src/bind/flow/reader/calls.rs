//! Calls: into the source, and the library's that copy, compare or collect a value.

use super::*;
use crate::csharp::library::{self, SequenceMethod};
use crate::csharp::{Call, Primitive};

impl<'a> Reader<'a> {
    pub(super) fn call(&mut self, expr: &'a Expr, call: &'a Call) -> Atoms {
        if self.read_mapper(call) || self.append_text(call) {
            return Vec::new();
        }
        let sequence = SequenceMethod::named(&call.name).filter(|_| call.method.is_none());
        if let Some((method, source)) = sequence.zip(call.target.as_ref())
            && !matches!(source.kind, ExprKind::TypeName)
            && !call
                .operands()
                .skip(1)
                .any(|operand| operand.ty == Type::STRING && !is_function(operand))
        {
            return self.sequence(method, source, call);
        }
        // Functions wait until it is known what they are given.
        let operands: Vec<Atoms> = (call.operands())
            .map(|operand| {
                if is_function(operand) {
                    Vec::new()
                } else {
                    self.value(operand)
                }
            })
            .collect();
        self.line = expr.line;
        if let Some(atoms) = self.data_call(expr, call, &operands) {
            return atoms;
        }
        for function in call.operands().filter(|operand| is_function(operand)) {
            self.value(function);
        }
        self.line = expr.line;
        let copied = match call.method {
            Some(method) => self.source_call(expr, call, method, &operands),
            None => self.library_call(call, &operands),
        };
        self.conversion_call(expr, call, &operands)
            .unwrap_or(copied)
    }

    pub(super) fn source_call(
        &mut self,
        expr: &Expr,
        call: &Call,
        method: MemberId,
        operands: &[Atoms],
    ) -> Atoms {
        let arguments = call
            .arguments
            .iter()
            .zip(&operands[usize::from(call.target.is_some())..]);
        let returns_plain = self.nature(&expr.ty) == Nature::Plain
            || expr.ty.primitive() == Some(Primitive::Object);
        let mut result = self.returned_by(method, &expr.ty);
        for (argument, atoms) in arguments {
            let Some(position) = argument.parameter else {
                continue;
            };
            self.pass(&argument.value, atoms, method, position);
            let callee = &self.index[method];
            // What a method makes of an enum is a conversion, to be run and not assumed.
            let is_coded = matches!(self.nature(&argument.value.ty), Nature::Coded(_));
            if returns_plain
                && !is_coded
                && !atoms.is_empty()
                && (position == 0 && is_plain_conversion(&call.name)
                    || passed_through(self.context, callee, self.summary_depth).contains(&position))
            {
                merge(&mut result, atoms.iter().cloned());
            }
        }
        result
    }

    fn library_call(&mut self, call: &'a Call, operands: &[Atoms]) -> Atoms {
        let is_static = (call.target.as_ref()).is_none_or(|t| {
            matches!(t.kind, ExprKind::TypeName)
                || call.is_on("Convert")
                || call.is_on("Task")
                || call.is_on("Guid")
        });
        let values = &operands[usize::from(is_static && call.target.is_some())..];
        let owner = call.target.as_ref().map_or(&Type::Unknown, |t| &t.ty);
        match (call.name.as_str(), values) {
            ("Equals", [left, right, ..]) => self.compare(left, right),
            ("Contains", [items, item, ..]) if *owner != Type::STRING => self.compare(items, item),
            ("Add" | "AddRange", [_, items]) => self.add_to(call.target.as_ref(), items.clone()),
            ("Add", [_, _, _]) => {
                let (key, value) = (&call.arguments[0].value, &call.arguments[1].value);
                let entry = self
                    .constant_text(key)
                    .zip(Some(self.as_sent(value, &operands[2])));
                let field = entry.map(|(name, atoms)| Atom::Field(name, atoms));
                self.add_to(call.target.as_ref(), field.into_iter().collect());
            }
            ("TryParse", [text, ..]) => {
                let result = call.arguments.iter().find(|argument| argument.is_out);
                if let Some(variable) = result.and_then(|r| self.variable_of(&r.value)) {
                    self.rebind(variable, text.clone(), None, true);
                }
            }
            ("CreateCommand", _) => return vec![Atom::Holder(self.new_site())],
            ("SetProperty" | "Set", [.., given]) if call.arguments.len() == 2 => {
                let path = call.arguments[0].value.selected_path().unwrap_or_default();
                if let Some(target) = path.last() {
                    let value = &call.arguments[1].value;
                    let atoms = if is_function(value) {
                        self.apply(value, &[])
                    } else {
                        given.clone()
                    };
                    self.write(value, &atoms, &self.nodes_of(target), &target.ty);
                }
            }
            ("ToChar", [value, ..]) => return self.as_characters(value.clone()),
            (name, [value, ..]) if is_plain_conversion(name) || library::is_transparent(name) => {
                return if library::is_dictionary(owner) {
                    Vec::new()
                } else {
                    value.clone()
                };
            }
            _ => {}
        }
        Vec::new()
    }

    fn add_to(&mut self, collection: Option<&Expr>, items: Atoms) {
        let Some(collection) = collection else { return };
        match collection.kind {
            ExprKind::Local(local) => self.rebind(Variable::Local(local), items, None, false),
            _ => self.store(&items, &self.nodes_of(collection), &collection.ty),
        }
    }

    fn sequence(&mut self, method: SequenceMethod, source: &'a Expr, call: &'a Call) -> Atoms {
        let mut elements = self.value(source);
        let is_join = call.name.ends_with("Join");
        let mut other = Vec::new();
        let mut results: Vec<Atoms> = Vec::new();
        for argument in call.operands().skip(1) {
            if !is_function(argument) {
                other = self.value(argument);
                continue;
            }
            let inputs = match (is_join, results.len()) {
                (true, 1) => vec![other.clone()],
                (true, _) => vec![elements.clone(), other.clone()],
                _ => vec![
                    elements.clone(),
                    results.last().cloned().unwrap_or_default(),
                ],
            };
            let result = self.apply(argument, &inputs);
            results.push(result);
        }
        if let (true, [left, right, _]) = (is_join, &results[..]) {
            self.join(left, right);
        }
        let is_extreme = matches!(call.name.trim_end_matches("Async"), "Min" | "Max");
        match method {
            SequenceMethod::Picks if is_extreme => results.pop().unwrap_or(elements),
            SequenceMethod::Keeps if matches!(&*call.name, "Concat" | "Union" | "Append") => {
                merge(&mut elements, other);
                elements
            }
            SequenceMethod::Keeps | SequenceMethod::Picks => elements,
            SequenceMethod::Projects | SequenceMethod::Flattens => {
                results.pop().unwrap_or_default()
            }
            SequenceMethod::Groups if results.len() == 1 => {
                vec![Atom::Field("Key".to_owned(), results.remove(0))]
            }
            SequenceMethod::Groups | SequenceMethod::Indexes | SequenceMethod::Visits => Vec::new(),
        }
    }
}

pub fn is_function(expr: &Expr) -> bool {
    matches!(expr.kind, ExprKind::Lambda(..) | ExprKind::MethodGroup(..))
}

/// A method that changes how a number or a text is held, and not which it is.
fn is_plain_conversion(name: &str) -> bool {
    let target = name.strip_prefix("To").unwrap_or_default();
    let is_number = Primitive::from_system_name(target).is_some_and(Primitive::is_integer);
    is_number
        || matches!(
            name,
            "ToString" | "ToInt" | "Parse" | "Trim" | "TrimEnd" | "FromResult" | "Cast"
        )
}
