//! Statements, patterns and lambdas.

use super::*;
use crate::csharp::{Case, Operator, Pattern, Stmt};

impl<'a> Reader<'a> {
    pub(super) fn statements(&mut self, statements: &'a [Stmt]) {
        statements.iter().for_each(|s| self.statement(s));
    }

    fn statement(&mut self, statement: &'a Stmt) {
        match statement {
            Stmt::Expr(expr) => drop(self.value(expr)),
            Stmt::Declare(local, value) => {
                value
                    .iter()
                    .for_each(|value| self.note_ordinal(*local, value));
                let text = value.as_ref().and_then(|value| self.text(value));
                let atoms = value.as_ref().map(|v| self.value(v)).unwrap_or_default();
                self.declare(*local, atoms, text);
            }
            Stmt::Return(Some(value)) | Stmt::Yield(value) => {
                let atoms = self.value(value);
                if self.returned.len() == 1 && !matches!(value.kind, ExprKind::Assign(..)) {
                    self.note_if_other(value, &atoms, &self.result_nodes(), &self.member.ty);
                }
                if let Some(returned) = self.returned.last_mut() {
                    merge(returned, atoms);
                }
            }
            Stmt::If(condition, then, otherwise) => {
                self.value(condition);
                self.branch(then);
                self.branch(otherwise);
            }
            Stmt::Switch(value, sections) if self.assign_by_cases(value, sections) => {
                drop(self.value(value))
            }
            Stmt::Switch(value, sections) => {
                let subject = self.value(value);
                for section in sections {
                    (section.cases.iter()).for_each(|case| self.case(case, &subject));
                    self.branch(&section.statements);
                }
            }
            Stmt::ForEach(local, collection, body) => {
                let elements = self.value(collection);
                self.declare(*local, elements, None);
                self.branch(body);
            }
            Stmt::Loop(body) => self.branch(body),
            Stmt::Try(body, handlers) => {
                self.statements(body);
                self.branch(handlers);
            }
            Stmt::Return(None) | Stmt::Throw | Stmt::Break | Stmt::Continue => {}
        }
    }

    fn branch(&mut self, statements: &'a [Stmt]) {
        self.in_branch(|this| this.statements(statements));
    }

    pub(super) fn declare(&mut self, local: LocalId, atoms: Atoms, text: Option<Text>) {
        let branches = self.branches;
        let binding = Binding {
            atoms,
            text,
            branches,
        };
        self.variables.insert(Variable::Local(local), binding);
    }

    pub(super) fn case(&mut self, case: &'a Case, subject: &[Atom]) {
        self.pattern(&case.pattern, subject);
        case.guard.iter().for_each(|guard| drop(self.value(guard)));
    }

    pub(super) fn pattern(&mut self, pattern: &'a Pattern, subject: &[Atom]) {
        match pattern {
            Pattern::Constant(constant) => {
                let atoms = self.value(constant);
                self.single_out(subject, constant);
                self.compare(subject, &atoms);
            }
            Pattern::Relational(_, bound) => self.limit(subject, bound),
            Pattern::Any(Some(local)) => self.declare(*local, subject.to_vec(), None),
            Pattern::Type(_, properties, local) => {
                if let Some(local) = local {
                    self.declare(*local, subject.to_vec(), None);
                }
                for (property, pattern) in properties {
                    let atoms = self.value(property);
                    self.pattern(pattern, &atoms);
                }
            }
            Pattern::Not(inner) => self.pattern(inner, subject),
            Pattern::And(left, right) | Pattern::Or(left, right) => {
                self.pattern(left, subject);
                self.pattern(right, subject);
            }
            Pattern::Any(None) | Pattern::Other => {}
        }
    }

    /// What a lambda returns for these arguments. Any other expression is only read.
    pub(super) fn apply(&mut self, function: &'a Expr, arguments: &[Atoms]) -> Atoms {
        match &function.kind {
            ExprKind::Lambda(parameters, body) => {
                for (parameter, atoms) in parameters.iter().zip(arguments) {
                    self.declare(*parameter, atoms.clone(), None);
                }
                self.collect_returns(|this| this.branch(body))
            }
            ExprKind::MethodGroup(_, methods) if let [method] = methods[..] => {
                for (position, atoms) in arguments.iter().enumerate() {
                    self.pass(function, atoms, method, position);
                }
                self.returned_by(method, &function.ty)
            }
            _ => self.value(function),
        }
    }

    pub(super) fn query(&mut self, clauses: &'a [Stmt]) -> Atoms {
        self.collect_returns(|this| {
            for (at, clause) in clauses.iter().enumerate() {
                let follows_source = at > 0 && matches!(clauses[at - 1], Stmt::ForEach(..));
                match clause {
                    Stmt::Expr(Expr {
                        kind: ExprKind::Binary(Operator::Equal, left, right),
                        ..
                    }) if follows_source => {
                        let (left, right) = (this.value(left), this.value(right));
                        this.join(&left, &right);
                    }
                    _ => this.statement(clause),
                }
            }
        })
    }

    pub(super) fn join(&mut self, left: &[Atom], right: &[Atom]) {
        self.compare(left, right);
        if let ([Atom::Node(left)], [Atom::Node(right)]) = (left, right) {
            self.facts.joins.push((*left, *right, self.place()));
        }
    }

    fn collect_returns(&mut self, read: impl FnOnce(&mut Self)) -> Atoms {
        self.returned.push(Vec::new());
        read(self);
        self.returned.pop().unwrap_or_default()
    }
}
