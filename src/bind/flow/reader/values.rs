//! The atoms of each kind of expression.

use super::*;
use crate::csharp::{CodeListKind, Constant, Initializer, MemberKind, New, Operator};

impl<'a> Reader<'a> {
    pub(super) fn value(&mut self, expr: &'a Expr) -> Atoms {
        self.line = expr.line;
        let atoms = self.untyped_value(expr);
        self.line = expr.line;
        if matches!(
            expr.kind,
            ExprKind::TypeName | ExprKind::Lambda(..) | ExprKind::MethodGroup(..)
        ) {
            return atoms;
        }
        match self.nature(&expr.ty) {
            // Whatever it was made from, its type now says what it is.
            Nature::Coded(ty) => self
                .context
                .plain_code(ty)
                .map(Atom::Code)
                .into_iter()
                .collect(),
            _ => atoms,
        }
    }

    fn untyped_value(&mut self, expr: &'a Expr) -> Atoms {
        match &expr.kind {
            ExprKind::Local(local) => self.variable(Variable::Local(*local)).unwrap_or_default(),
            ExprKind::Parameter(..) => self.stored_in(expr),
            ExprKind::Member { .. } => self.member_value(expr),
            ExprKind::Call(call) => self.call(expr, call),
            ExprKind::New(new) => self.object(expr, new),
            ExprKind::Index(target, keys) => self.indexed(expr, target, keys),
            ExprKind::Cast(inner) => {
                let atoms = self.value(inner);
                self.cast(atoms, &expr.ty)
            }
            ExprKind::Unary(Operator::Spread | Operator::Complement, inner) => self.value(inner),
            ExprKind::Binary(operator, left, right) => self.binary(*operator, left, right),
            ExprKind::Assign(operator, target, value) => self.assign(*operator, target, value),
            ExprKind::Conditional(condition, then, otherwise) => {
                self.value(condition);
                let atoms = self.either(&[then, otherwise]);
                self.or_converted(atoms, expr)
            }
            ExprKind::Switch(value, arms) => {
                let subject = self.value(value);
                arms.iter().for_each(|(case, _)| self.case(case, &subject));
                let results: Vec<_> = arms.iter().map(|arm| &arm.1).collect();
                let atoms = self.either(&results);
                self.or_converted(atoms, expr)
            }
            ExprKind::Is(value, pattern) => {
                let subject = self.value(value);
                self.pattern(pattern, &subject);
                Vec::new()
            }
            ExprKind::Lambda(..) => {
                self.apply(expr, &[]);
                Vec::new()
            }
            ExprKind::Interpolated(parts) if let [only] = &parts[..] => self.as_text(only),
            ExprKind::Collection(items) => self.all(items),
            ExprKind::Query(clauses) => self.query(clauses),
            ExprKind::NameOf(_, named) => {
                let member = named.member().map(|id| &self.index[id]);
                let member = member.filter(|member| member.kind == MemberKind::EnumMember);
                member
                    .map(|m| Atom::Code(Code::new(m.owner, Form::Name)))
                    .into_iter()
                    .collect()
            }
            _ => {
                expr.each_child(&mut |child| drop(self.value(child)));
                Vec::new()
            }
        }
    }

    pub(super) fn all(&mut self, values: impl IntoIterator<Item = &'a Expr>) -> Atoms {
        let mut atoms = Vec::new();
        for value in values {
            let more = self.value(value);
            merge(&mut atoms, more);
        }
        atoms
    }

    pub(super) fn variable(&self, variable: Variable) -> Option<Atoms> {
        self.variables.get(&variable).map(|b| b.atoms.clone())
    }

    /// The atoms of a parameter, field or property.
    fn stored_in(&mut self, expr: &Expr) -> Atoms {
        let nodes = self.nodes_of(expr);
        let assigned = nodes
            .first()
            .and_then(|&n| self.variable(Variable::Outer(n)));
        match self.nature(&expr.ty) {
            Nature::Holder => assigned.unwrap_or(nodes.into_iter().map(Atom::Holder).collect()),
            Nature::Plain => nodes.into_iter().map(Atom::Node).collect(),
            // A helper that hands back an untyped argument still passes it through.
            _ if self.summary_depth > 0 => nodes.into_iter().map(Atom::Node).collect(),
            _ => Vec::new(),
        }
    }

    pub(super) fn nodes_of(&self, expr: &Expr) -> Vec<Node> {
        match &expr.kind {
            ExprKind::Parameter(member, _) if self.index[*member].holds_value() => self.own_nodes(),
            ExprKind::Parameter(member, position) => vec![Node::Parameter(*member, *position)],
            ExprKind::Member {
                target,
                member: Some(member),
                ..
            } => {
                let receiver = target.as_ref().map_or(&Type::Unknown, |target| &target.ty);
                let is_own = (target.as_ref()).is_some_and(|t| matches!(t.kind, ExprKind::This));
                self.context.member_nodes(*member, receiver, is_own)
            }
            _ => Vec::new(),
        }
    }

    fn member_value(&mut self, expr: &'a Expr) -> Atoms {
        let ExprKind::Member {
            target,
            name,
            member,
        } = &expr.kind
        else {
            return Vec::new();
        };
        let owner = target.as_ref().map(|t| self.value(t)).unwrap_or_default();
        if let Some(atoms) = self.instance_property(target.as_deref(), name) {
            return atoms;
        }
        let Some(member) = member.map(|id| &self.index[id]) else {
            let column = self.dynamic_column(&owner, target.as_deref(), name);
            let field = |atom| match atom {
                Atom::Field(field, atoms) if field == *name => atoms,
                Atom::Node(_) | Atom::Code(_) if name == "Value" => vec![atom],
                Atom::Holder(_) if name != "Connection" => vec![atom],
                _ => Vec::new(),
            };
            return owner.into_iter().flat_map(field).chain(column).collect();
        };
        let list = (member.modifiers.is_static && member.ty.primitive().is_some())
            .then(|| self.context.code_list(member.owner))
            .flatten()
            .filter(|l| {
                l.kind == CodeListKind::Constants && l.members.iter().any(|m| m.id == member.id)
            });
        match list {
            Some(list) => vec![Atom::Code(Code::new(list.ty, Form::Value))],
            None => self.stored_in(expr),
        }
    }

    fn indexed(&mut self, expr: &'a Expr, target: &'a Expr, keys: &'a [Expr]) -> Atoms {
        let container = self.value(target);
        let key_atoms = self.all(keys);
        if let Some(atoms) = self.element_variable(expr).and_then(|v| self.variable(v)) {
            return atoms;
        }
        if !holders(&container).is_empty() {
            return self.cell(&container, target, keys.first());
        }
        match self.nature(&target.ty) {
            // A row of cells holds something different at each position.
            Nature::Plain if target.ty != Type::STRING => {
                codes(&container).cloned().map(Atom::Code).collect()
            }
            _ if key_atoms.is_empty() => Vec::new(),
            _ => self.converted(expr).unwrap_or_default(),
        }
    }

    pub(super) fn element_variable(&self, expr: &Expr) -> Option<Variable> {
        match &expr.kind {
            ExprKind::Index(target, keys) if let ExprKind::Local(local) = target.kind => {
                let position = self.index.constant(keys.first()?)?.as_integer()?;
                Some(Variable::Element(local, position))
            }
            _ => None,
        }
    }

    fn cast(&mut self, atoms: Atoms, to: &Type) -> Atoms {
        match (self.nature(to), to.primitive()) {
            (Nature::Coded(ty), _) => {
                if let Some(code) = self.context.plain_code(ty) {
                    self.test(&atoms, &code);
                }
                Vec::new()
            }
            (_, Some(csharp::Primitive::Char)) => self.as_characters(atoms),
            (_, Some(csharp::Primitive::Bool)) => Vec::new(),
            _ => atoms,
        }
    }

    fn binary(&mut self, operator: Operator, left: &'a Expr, right: &'a Expr) -> Atoms {
        if operator == Operator::Coalesce {
            return self.either(&[left, right]);
        }
        let written = (left, right);
        let (left, right) = (self.value(left), self.value(right));
        match operator {
            _ if operator.is_equality() => {
                self.single_out(&left, written.1);
                self.compare(&left, &right);
            }
            _ if operator.is_ordering() => {
                self.limit(&left, written.1);
                self.limit(&right, written.0);
            }
            Operator::BitAnd | Operator::BitOr | Operator::BitXor => {
                return self.mask(&left, &right);
            }
            _ => {}
        }
        Vec::new()
    }

    /// A bit operation with flags shows that the other side is flags, and gives flags.
    pub(super) fn mask(&mut self, left: &[Atom], right: &[Atom]) -> Atoms {
        let mut both = [left, right].concat();
        let is_flags = |code: &Code| self.context.code_list(code.list).is_some_and(|l| l.flags);
        let flags: Vec<_> = codes(&both)
            .filter(|code| is_flags(code))
            .cloned()
            .collect();
        flags.iter().for_each(|code| self.test(&both, code));
        both.retain(|atom| matches!(atom, Atom::Code(code) if flags.contains(code)));
        both
    }

    /// One of several values. A constant that stands in for free text is only a fallback.
    fn either(&mut self, choices: &[&'a Expr]) -> Atoms {
        let mut atoms = Vec::new();
        let mut has_free_value = false;
        for choice in choices {
            let more = self.in_branch(|this| this.value(choice));
            has_free_value |= codes(&more).next().is_none() && !self.is_nothing(choice);
            merge(&mut atoms, more);
        }
        let is_constant = |code: &Code| self.context.is_list_of(code.list, CodeListKind::Constants);
        atoms.retain(
            |atom| !matches!(atom, Atom::Code(code) if has_free_value && is_constant(code)),
        );
        atoms
    }

    pub(super) fn is_nothing(&self, expr: &Expr) -> bool {
        matches!(
            expr.without_casts().kind,
            ExprKind::Throw | ExprKind::Default
        ) || expr.member_name() == Some("Empty")
            || matches!(&expr.without_casts().kind, ExprKind::Literal(value)
                if *value == Constant::Null || value.as_text() == Some(""))
    }

    fn object(&mut self, expr: &'a Expr, new: &'a New) -> Atoms {
        if let Some(atoms) = self.data_object(expr, new) {
            return atoms;
        }
        let mut atoms = new
            .original
            .as_ref()
            .map(|o| self.value(o))
            .unwrap_or_default();
        for argument in &new.arguments {
            let value = self.value(&argument.value);
            match new.constructor.zip(argument.parameter) {
                Some((constructor, position)) => {
                    self.pass(&argument.value, &value, constructor, position)
                }
                // A collection made from another.
                None if self.index.element_type(&argument.value.ty).is_some() => {
                    merge(&mut atoms, value)
                }
                None => {}
            }
        }
        for initializer in &new.initializers {
            match initializer {
                Initializer::Member {
                    member: Some(member),
                    value,
                    ..
                } => {
                    let targets = self.context.member_nodes(*member, &expr.ty, false);
                    let ty = self.index.as_member_of(&self.index[*member].ty, &expr.ty);
                    let atoms = self.value(value);
                    self.write(value, &atoms, &targets, &ty);
                }
                Initializer::Member { name, value, .. } => {
                    let field = self.sendable(value);
                    if matches!(expr.ty, Type::Fields(_)) {
                        atoms.push(Atom::Field(name.clone(), field));
                    }
                }
                Initializer::Index(key, value) => atoms.extend(self.entry(key, value)),
                Initializer::Add(items) if let [key, value] = &items[..] => {
                    atoms.extend(self.entry(key, value))
                }
                Initializer::Add(items) => {
                    let more = self.all(items);
                    merge(&mut atoms, more);
                }
            }
        }
        atoms
    }

    /// A dictionary's entry, which a command may take as a parameter.
    pub(super) fn entry(&mut self, key: &'a Expr, value: &'a Expr) -> Option<Atom> {
        self.value(key);
        let atoms = self.sendable(value);
        let name = self.constant_text(key).filter(|_| !atoms.is_empty())?;
        Some(Atom::Field(name, atoms))
    }

    pub(super) fn constant_text(&self, expr: &Expr) -> Option<String> {
        let constant = (expr.ty == Type::STRING).then(|| self.index.constant(expr))??;
        constant.as_text().map(str::to_owned)
    }
}
