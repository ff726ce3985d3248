//! Statements, local functions, lambdas and query syntax.

use super::*;

impl Lowerer<'_> {
    /// A block, or a lone statement in a block's place.
    pub(super) fn block(&mut self, node: Node) -> Vec<Stmt> {
        match node.kind() {
            "block" => self.scoped(|this| this.sequence(node.children())),
            _ => self.scoped(|this| this.sequence(vec![node])),
        }
    }

    fn sequence(&mut self, nodes: Vec<Node>) -> Vec<Stmt> {
        let is_function = |node: &&Node| node.kind() == "local_function_statement";
        for function in nodes.iter().filter(is_function) {
            let returns = self.type_of(function.field("type"));
            self.declare(function.field_name(), Type::named("Func", vec![returns]));
        }
        let (mut functions, mut statements) = (Vec::new(), Vec::with_capacity(nodes.len()));
        for node in &nodes {
            let list = if is_function(&node) {
                &mut functions
            } else {
                &mut statements
            };
            self.deeper(|this| this.statement(*node, list));
        }
        statements.splice(..0, functions);
        statements
    }

    fn statement(&mut self, node: Node, out: &mut Vec<Stmt>) -> Option<()> {
        let statement = match node.kind() {
            "block" => {
                out.extend(self.block(node));
                return Some(());
            }
            "expression_statement" => Stmt::Expr(self.value(node.last_operand()?)),
            "local_declaration_statement" => {
                return self.variables(node.child("variable_declaration")?, out);
            }
            "local_function_statement" => {
                let returns = self.type_of(node.field("type"));
                let function = self.lambda(node, &[], returns);
                Stmt::Declare(self.local(node.field_name())?, function)
            }
            "return_statement" => {
                let expected = self.returns.clone();
                Stmt::Return(node.last_operand().map(|value| self.expr(value, &expected)))
            }
            "yield_statement" => {
                let expected = self.element_of(&self.returns);
                let value = node.last_operand().map(|value| self.expr(value, &expected));
                value.map_or(Stmt::Return(None), Stmt::Yield)
            }
            "if_statement" => Stmt::If(
                self.value(node.field("condition")?),
                self.block(node.field("consequence")?),
                (node.field("alternative").map(|n| self.block(n))).unwrap_or_default(),
            ),
            "switch_statement" => self.switch_statement(node)?,
            "foreach_statement" => self.scoped(|this| this.for_each(node))?,
            "for_statement" | "while_statement" | "do_statement" => {
                Stmt::Loop(self.scoped(|this| this.contents(node)))
            }
            "using_statement" | "lock_statement" | "fixed_statement" | "checked_statement"
            | "unsafe_statement" | "labeled_statement" => {
                out.extend(self.scoped(|this| this.contents(node)));
                return Some(());
            }
            "try_statement" => self.try_statement(node)?,
            "throw_statement" => Stmt::Throw,
            "break_statement" => Stmt::Break,
            "continue_statement" => Stmt::Continue,
            // We do not follow it, so what the code gives from here on is unknown.
            "goto_statement" => Stmt::Return(Some(self.unknown(node))),
            _ => return None,
        };
        out.push(statement);
        Some(())
    }

    /// The declarations, expressions and statements that a statement is made of.
    fn contents(&mut self, node: Node) -> Vec<Stmt> {
        let mut out = Vec::new();
        for child in node.children() {
            match child.kind() {
                "variable_declaration" => drop(self.variables(child, &mut out)),
                kind if is_statement(kind) => out.extend(self.block(child)),
                "identifier" if node.kind() == "labeled_statement" => {}
                _ => out.push(Stmt::Expr(self.value(child))),
            }
        }
        out
    }

    fn variables(&mut self, declaration: Node, out: &mut Vec<Stmt>) -> Option<()> {
        let written = self.type_of(declaration.field("type"));
        for variable in declaration.children_of_kind("variable_declarator") {
            let value = variable.assigned_value().map(|v| self.expr(v, &written));
            let ty = value
                .as_ref()
                .map_or(written.clone(), |v| written.or(&v.ty));
            out.push(Stmt::Declare(
                self.declare(variable.field_name(), ty),
                value,
            ));
        }
        Some(())
    }

    fn for_each(&mut self, node: Node) -> Option<Stmt> {
        let collection = self.value(node.field("right")?);
        let ty = self
            .type_of(node.field("type"))
            .or(&self.element_of(&collection.ty));
        let variable = node.field("left")?;
        let local = self.declare(variable.name(), ty.clone());
        if variable.kind() != "identifier" {
            self.expr(variable, &ty);
        }
        Some(Stmt::ForEach(
            local,
            collection,
            self.block(node.field("body")?),
        ))
    }

    fn try_statement(&mut self, node: Node) -> Option<Stmt> {
        let mut body = self.block(node.field("body")?);
        let mut handlers = Vec::new();
        for clause in node.children_of_kind("catch_clause") {
            let caught = clause.child("catch_declaration");
            handlers.extend(self.scoped(|this| {
                if let Some(caught) = caught.filter(|caught| caught.field("name").is_some()) {
                    this.declare(caught.field_name(), this.type_of(caught.field("type")));
                }
                Some(this.block(clause.field("body")?))
            })?);
        }
        if let Some(clause) = node.child("finally_clause") {
            body.extend(self.block(clause.last_operand()?));
        }
        Some(Stmt::Try(body, handlers))
    }

    fn switch_statement(&mut self, node: Node) -> Option<Stmt> {
        let value = self.value(node.field("value")?);
        let mut sections = Vec::new();
        let mut cases = Vec::new();
        // The grammar gives each label a section, so labels that share statements are gathered.
        for section in node.field("body")?.children() {
            let (statements, label): (Vec<_>, Vec<_>) =
                (section.children().into_iter()).partition(|child| is_statement(child.kind()));
            cases.push(self.case(&label, &value.ty));
            if !statements.is_empty() {
                let cases = std::mem::take(&mut cases);
                let statements = self.sequence(statements);
                sections.push(Section { cases, statements });
            }
        }
        Some(Stmt::Switch(value, sections))
    }

    /// A lambda, an anonymous method or a local function, given what its parameters must be.
    pub(super) fn lambda(&mut self, node: Node, expected: &[Type], returns: Type) -> Option<Expr> {
        let body = node.field("body").or_else(|| node.child("block"))?;
        let outer_returns = std::mem::replace(&mut self.returns, returns);
        let (parameters, statements) = self.scoped(|this| {
            let mut parameters = Vec::new();
            for (at, parameter) in lambda_parameters(node).into_iter().enumerate() {
                let written = this.type_of(parameter.field("type"));
                let name = parameter.field("name").unwrap_or(parameter).name();
                let ty = written.or(expected.get(at).unwrap_or(&Type::Unknown));
                parameters.push(this.declare(name, ty));
            }
            let value = match body.kind() {
                "block" => return (parameters, this.block(body)),
                "arrow_expression_clause" => body.last_operand().unwrap_or(body),
                _ => body,
            };
            let value = this.expr(value, &this.returns.clone());
            (parameters, vec![Stmt::Return(Some(value))])
        });
        self.returns = outer_returns;
        let ty = match statements.last() {
            Some(Stmt::Return(Some(value))) => value.ty.clone(),
            _ => Type::Unknown,
        };
        Some(self.at(node, ExprKind::Lambda(parameters, statements), ty))
    }

    pub(super) fn query(&mut self, node: Node) -> Option<Expr> {
        let mut clauses = Vec::new();
        let mut element = Type::Unknown;
        for clause in node.children() {
            let name = clause.field("name");
            let mut operands = clause.operands();
            let labels = [name, clause.field("type"), clause.child("join_into_clause")];
            operands.retain(|o| !labels.iter().flatten().any(|l| l.range() == o.range()));
            match clause.kind() {
                "from_clause" | "join_clause" => {
                    self.range_clause(clause, &operands, &mut clauses)?
                }
                "let_clause" => {
                    let value = self.value(*operands.first()?);
                    let local = self.declare(name?.name(), value.ty.clone());
                    clauses.push(Stmt::Declare(local, Some(value)));
                }
                "select_clause" => {
                    let value = self.value(*operands.first()?);
                    element = value.ty.clone();
                    clauses.push(Stmt::Yield(value));
                }
                // The name after `into`.
                "identifier" => drop(self.declare(clause.name(), element.clone())),
                kind => {
                    let values: Vec<_> = operands.iter().map(|o| self.value(*o)).collect();
                    if kind == "group_clause" {
                        let types = values.iter().rev().map(|value| value.ty.clone());
                        element = Type::named("IGrouping", types.collect());
                    }
                    clauses.extend(values.into_iter().map(Stmt::Expr));
                }
            }
        }
        Some(self.at(
            node,
            ExprKind::Query(clauses),
            library::sequence_of(element),
        ))
    }

    fn range_clause(&mut self, clause: Node, operands: &[Node], out: &mut Vec<Stmt>) -> Option<()> {
        let source = self.value(*operands.first()?);
        let ty = self
            .type_of(clause.field("type"))
            .or(&self.element_of(&source.ty));
        let local = self.declare(clause.field_name(), ty.clone());
        out.push(Stmt::ForEach(local, source, Vec::new()));
        if let [_, left, right] = *operands {
            let (left, right) = (Box::new(self.value(left)), Box::new(self.value(right)));
            let equality = ExprKind::Binary(Operator::Equal, left, right);
            out.push(Stmt::Expr(self.at(clause, equality, Type::BOOL)));
        }
        if let Some(group) = clause.child("join_into_clause") {
            self.declare(group.field_name(), library::sequence_of(ty));
        }
        Some(())
    }
}

pub fn lambda_parameters(lambda: Node) -> Vec<Node> {
    match lambda.field("parameters") {
        Some(list) if list.kind() == "parameter_list" => {
            list.children_of_kind("parameter").collect()
        }
        _ => lambda.children_of_kind("implicit_parameter").collect(),
    }
}

fn is_statement(kind: &str) -> bool {
    kind == "block" || kind.ends_with("_statement")
}
