//! ADO.NET, Dapper and helpers around them, recognised by shape and not by name.
//!
//! A call that takes SQL makes a command. A call that takes a command and a constant name sets
//! that parameter, or reads that column. So each call of a helper is judged by itself.

use super::calls::is_function;
use super::*;
use crate::bind::flow::context::is_parameter_type;
use crate::csharp::{Call, Initializer, New};

/// Members that lead from a holder to more of the same, not to a value.
const CONTAINERS: [&str; 2] = ["Rows", "Tables"];

impl<'a> Reader<'a> {
    /// The atoms of a call that involves SQL, a command or a parameter. `None` for any other.
    pub(super) fn data_call(
        &mut self,
        expr: &'a Expr,
        call: &'a Call,
        operands: &[Atoms],
    ) -> Option<Atoms> {
        let values: Vec<_> = call.operands().zip(operands).collect();
        let mut commands = holders(&operands.concat());
        let skipped = usize::from(call.target.is_some());
        let made = (skipped..values.len())
            .find_map(|at| Some((at, self.command_from(&values[at..], expr)?)));
        if let Some((at, command)) = made {
            for bag in std::mem::replace(&mut commands, vec![command]) {
                self.access(&[command], &AccessKind::Adopt(bag));
            }
            self.send_objects(command, &values[at + 1..]);
        } else if let Some(atoms) = self.named_access(expr, call, &values, &commands) {
            return Some(atoms);
        }
        let (&first, others) = commands.split_first()?;
        if call.method.is_none() {
            // `adapter.Fill(table)`, `copy.WriteToServer(table)`, `parameters.AddRange(more)`.
            others
                .iter()
                .for_each(|&other| self.access(&[first], &AccessKind::Adopt(other)));
        }
        self.send(&commands, &operands.concat());
        let held: Atoms = commands.iter().copied().map(Atom::Holder).collect();
        let mut result = self.read_results(expr, call, &commands);
        for function in call.operands().filter(|operand| is_function(operand)) {
            let mapped = self.apply(function, std::slice::from_ref(&held));
            merge(&mut result, mapped);
        }
        let returned = call
            .method
            .map(|method| self.source_call(expr, call, method, operands));
        match self.nature(&expr.ty) {
            Nature::Holder => merge(&mut result, held),
            Nature::Other if expr.ty == Type::Unknown => merge(&mut result, held),
            _ => merge(&mut result, returned.unwrap_or_default()),
        }
        let parameters = operands
            .concat()
            .into_iter()
            .filter(|a| matches!(a, Atom::Parameter(..)));
        result.extend(parameters.filter(|_| call.name == "Add"));
        Some(result)
    }

    /// Makes a command if the first value is SQL. The rest may be its parameters, by position.
    fn command_from(&mut self, values: &[(&'a Expr, &Atoms)], call: &Expr) -> Option<Node> {
        let ((sql, _), rest) = values
            .split_first()
            .filter(|_| call.ty != Type::STRING || values.len() == 1)?;
        let text = self.text(sql)?;
        let statement = self.statement_of(&text.sql().0)?;
        let positional: Vec<_> = (rest.iter())
            .take_while(|(value, _)| self.nature(&value.ty) != Nature::Holder)
            .map(|(value, atoms)| self.as_sent(value, atoms))
            .collect();
        let command = self.new_site();
        let names: Vec<Vec<String>> = match &statement {
            Statement::Procedure(at) => {
                let declared = &self.context.schema.procedures[*at].parameters;
                let is_plain =
                    |(value, _): &(&Expr, _)| value.member_name() != Some("StoredProcedure");
                let is_whole = declared.len() == rest.len() && rest.iter().all(is_plain);
                declared
                    .iter()
                    .filter(|_| is_whole)
                    .map(|name| vec![name.clone()])
                    .collect()
            }
            _ => (0..rest.len())
                .map(|at| vec![format!("p{at}"), at.to_string()])
                .collect(),
        };
        for (names, atoms) in names.iter().zip(&positional) {
            names
                .iter()
                .for_each(|name| self.send_value(&[command], name, atoms));
        }
        self.set_text(command, &text.with_parameters(positional));
        Some(command)
    }

    fn set_text(&mut self, command: Node, text: &Text) {
        let (sql, holes) = text.sql();
        if let Some(statement) = self.statement_of(&sql) {
            self.facts.commands.push((command, statement, self.place()));
            holes
                .iter()
                .for_each(|(name, atoms)| self.send_value(&[command], name, atoms));
        }
    }

    fn send_objects(&mut self, command: Node, values: &[(&'a Expr, &Atoms)]) {
        for (value, _) in values {
            let ty = self
                .index
                .element_type(&value.ty)
                .unwrap_or(value.ty.clone());
            if ty.declared().is_some() && self.nature(&ty) == Nature::Other && !is_function(value) {
                self.access(&[command], &AccessKind::SendObject(ty));
            }
        }
    }

    /// `Query<Order>`, `ExecuteScalar<int>` and the like.
    fn read_results(&mut self, expr: &Expr, call: &Call, commands: &[Node]) -> Atoms {
        let has_mapper = call.operands().any(is_function);
        let rows = match &call.type_arguments[..] {
            // With a function, the last type is what it makes of the others.
            [rows @ .., _] if has_mapper => rows,
            rows => rows,
        };
        match (
            rows.first().map(|ty| self.nature(ty)),
            call.name.contains("Scalar"),
        ) {
            (Some(Nature::Other), _) => {
                self.access(commands, &AccessKind::ReadObjects(rows.to_vec()));
                Vec::new()
            }
            (Some(_), _) | (_, true) => {
                self.read(commands, Key::Position(0), rows.first().unwrap_or(&expr.ty))
            }
            _ => Vec::new(),
        }
    }

    /// A call with a constant name in it: it reads a column, sets a parameter or makes one.
    fn named_access(
        &mut self,
        expr: &'a Expr,
        call: &'a Call,
        values: &[(&'a Expr, &Atoms)],
        commands: &[Node],
    ) -> Option<Atoms> {
        let makes_parameter =
            expr.ty.external_name().is_some_and(is_parameter_type) || call.name.contains("Param");
        if commands.is_empty() && !makes_parameter {
            return None;
        }
        let target = call.target.as_ref().and_then(Expr::member_name);
        if target == Some("ColumnMappings") {
            return self.map_column(call, commands).map(|()| Vec::new());
        }
        let skipped = usize::from(call.target.is_some());
        let (at, key) =
            (skipped..values.len()).find_map(|at| Some((at, self.key(values[at].0)?)))?;
        let name = call.name.as_str();
        let sets = name.starts_with("Add")
            || name.starts_with("Set")
            || name.starts_with("With")
            || makes_parameter && !name.starts_with("Get")
            || expr.ty.primitive() == Some(csharp::Primitive::Void);
        match key {
            _ if target == Some("Columns") || name == "GetOrdinal" => Some(Vec::new()),
            Key::Name(name) if sets => {
                let given: Atoms = values[at + 1..]
                    .iter()
                    .flat_map(|(v, atoms)| self.as_sent(v, atoms))
                    .collect();
                let parameter = self.parameter(name, &given);
                self.send(commands, std::slice::from_ref(&parameter));
                Some(vec![parameter])
            }
            key if !sets
                && !name.starts_with("Execute")
                && self.nature(&expr.ty) != Nature::Holder =>
            {
                Some(self.read(
                    commands,
                    key,
                    call.type_arguments.first().unwrap_or(&expr.ty),
                ))
            }
            _ => None,
        }
    }

    /// A constant name or position, or the position of a name.
    fn key(&mut self, expr: &'a Expr) -> Option<Key> {
        match &expr.kind {
            ExprKind::Call(call) if call.name == "GetOrdinal" => self.key(call.argument(0)?),
            ExprKind::Local(local) => self.ordinals.get(local).cloned(),
            _ if expr.ty == Type::INT => {
                let is_named = expr.member().is_some() || matches!(expr.kind, ExprKind::Literal(_));
                let position = self
                    .index
                    .constant(expr)
                    .filter(|_| is_named)?
                    .as_integer()?;
                Some(Key::Position(position.try_into().ok()?))
            }
            _ => self.constant_text(expr).map(Key::Name),
        }
    }

    /// Remembers `int status = reader.GetOrdinal("Status")`.
    pub(super) fn note_ordinal(&mut self, local: LocalId, value: &'a Expr) {
        if matches!(&value.kind, ExprKind::Call(call) if call.name == "GetOrdinal")
            && let Some(key) = self.key(value)
        {
            self.ordinals.insert(local, key);
        }
    }

    /// `reader["Status"]`, or `table.Rows[0]`.
    pub(super) fn cell(
        &mut self,
        container: &[Atom],
        target: &Expr,
        key: Option<&'a Expr>,
    ) -> Atoms {
        if target
            .member_name()
            .is_some_and(|name| CONTAINERS.contains(&name))
            || self.index.element_type(&target.ty).is_some()
        {
            return container.to_vec();
        }
        let key = key.and_then(|key| self.key(key));
        key.map(|key| self.read(&holders(container), key, &Type::Unknown))
            .unwrap_or_default()
    }

    /// `row.Status`, where the row is dynamic.
    pub(super) fn dynamic_column(
        &mut self,
        owner: &[Atom],
        row: Option<&Expr>,
        name: &str,
    ) -> Atoms {
        let commands = holders(owner);
        if commands.is_empty()
            || row.is_none_or(|row| row.ty != Type::Unknown)
            || CONTAINERS.contains(&name)
        {
            return Vec::new();
        }
        self.read(&commands, Key::Name(name.to_owned()), &Type::Unknown)
    }

    fn read(&mut self, commands: &[Node], key: Key, ty: &Type) -> Atoms {
        let node = self.new_site();
        self.access(commands, &AccessKind::Read(key, node));
        let atoms = vec![Atom::Node(node)];
        if let Nature::Coded(list) = self.nature(ty)
            && let Some(code) = self.context.read_code(list)
        {
            self.test(&atoms, &code);
        }
        atoms
    }

    /// `new SqlCommand(…)`, `new SqlParameter(…)` and other holders.
    pub(super) fn data_object(&mut self, expr: &'a Expr, new: &'a New) -> Option<Atoms> {
        let is_one = self.index.element_type(&expr.ty).is_none();
        (is_one && self.nature(&expr.ty) == Nature::Holder).then_some(())?;
        let atoms: Vec<_> = new.arguments.iter().map(|a| self.value(&a.value)).collect();
        let values: Vec<_> = new.arguments.iter().map(|a| &a.value).zip(&atoms).collect();
        let mut object = if expr.ty.external_name().is_some_and(is_parameter_type) {
            let name = values
                .first()
                .and_then(|(name, _)| self.constant_text(name));
            let given: Atoms = values
                .iter()
                .skip(1)
                .flat_map(|(v, atoms)| self.as_sent(v, atoms))
                .collect();
            vec![self.parameter(name.unwrap_or_default(), &given)]
        } else {
            let command = self
                .command_from(&values, expr)
                .unwrap_or_else(|| self.new_site());
            self.send_objects(command, &values);
            self.hand_over(&atoms.concat(), command);
            vec![Atom::Holder(command)]
        };
        for initializer in &new.initializers {
            if let Initializer::Member { name, value, .. } = initializer {
                self.set_property(&mut object, name, value);
            }
        }
        Some(object)
    }

    /// Follows `command.CommandText = …`, `parameter.Value = …` and `row["Status"] = …`, and
    /// returns whether that is what the assignment was.
    pub(super) fn assign_to_data_object(&mut self, target: &'a Expr, value: &'a Expr) -> bool {
        let (owner, property) = match &target.kind {
            ExprKind::Member {
                target: Some(owner),
                name,
                member: None,
            } => (&**owner, name.as_str()),
            _ => (target, "Value"),
        };
        if let ExprKind::Index(container, keys) = &owner.kind
            && property == "Value"
            && let Some(name) = keys.first().and_then(|key| self.constant_text(key))
        {
            let (container_atoms, given) = (self.value(container), self.sendable(value));
            self.send_value(&holders(&container_atoms), &name, &given);
            if let ExprKind::Local(local) = container.kind {
                self.rebind(
                    Variable::Local(local),
                    vec![Atom::Field(name, given)],
                    None,
                    false,
                );
            }
            return true;
        }
        if std::ptr::eq(owner, target) {
            return false;
        }
        let mut object = self.value(owner);
        self.set_property(&mut object, property, value);
        let is_data_object = object
            .iter()
            .any(|a| matches!(a, Atom::Holder(_) | Atom::Parameter(..)));
        if let Some(variable) = self.variable_of(owner).filter(|_| is_data_object) {
            self.rebind(variable, object, None, true);
        }
        true
    }

    fn set_property(&mut self, object: &mut Atoms, property: &str, value: &'a Expr) {
        let given = self.sendable(value);
        let parameter = object.iter_mut().rev().find_map(|atom| match atom {
            Atom::Parameter(name, node) => Some((name, *node)),
            _ => None,
        });
        match (property, parameter) {
            ("Value" | "SqlValue", Some((_, node))) => self.flow(&given, node),
            ("ParameterName", Some((name, _))) => {
                *name = self.constant_text(value).unwrap_or_default()
            }
            ("ParameterName", None) => {
                let name = self.constant_text(value).unwrap_or_default();
                *object = vec![self.parameter(name, &[])];
            }
            ("CommandText", _) => {
                let text = self.text(value).unwrap_or_default();
                self.change_command(object, |this, command| this.set_text(command, &text));
            }
            ("DestinationTableName", _) => {
                let table = self.constant_text(value).unwrap_or_default();
                let statement = Statement::BulkCopy(table, Vec::new());
                self.change_command(object, |this, copy| {
                    this.facts.commands.push((copy, statement, this.place()))
                });
            }
            _ => holders(object)
                .into_iter()
                .for_each(|holder| self.hand_over(&given, holder)),
        }
    }

    /// A command that already has a text, or that came from elsewhere, becomes a new one.
    fn change_command(&mut self, object: &mut Atoms, set: impl FnOnce(&mut Self, Node)) {
        let is_blank = |node: &Node| {
            matches!(node, Node::Site(..)) && !self.facts.commands.iter().any(|c| c.0 == *node)
        };
        let blank = holders(object).into_iter().find(is_blank);
        let command = blank.unwrap_or_else(|| self.new_site());
        set(self, command);
        *object = vec![Atom::Holder(command)];
    }

    fn map_column(&mut self, call: &Call, copies: &[Node]) -> Option<()> {
        let pair = (
            self.constant_text(call.argument(0)?)?,
            self.constant_text(call.argument(1)?)?,
        );
        for (node, statement, _) in &mut self.facts.commands {
            if let (true, Statement::BulkCopy(_, pairs)) = (copies.contains(node), statement) {
                pairs.push(pair.clone());
            }
        }
        Some(())
    }

    /// Copies commands and rows to a holder, and gives it any parameters among the atoms.
    pub(super) fn hand_over(&mut self, atoms: &[Atom], to: Node) {
        (self.facts.handovers).extend(holders(atoms).into_iter().map(|from| (from, to)));
        self.send(&[to], atoms);
    }

    fn parameter(&mut self, name: String, value: &[Atom]) -> Atom {
        let node = self.new_site();
        self.flow(value, node);
        Atom::Parameter(name, node)
    }

    fn send(&mut self, commands: &[Node], atoms: &[Atom]) {
        for atom in atoms {
            match atom {
                Atom::Parameter(name, node) => {
                    self.access(commands, &AccessKind::Send(name.clone(), *node))
                }
                Atom::Field(name, value) => self.send_value(commands, name, value),
                _ => {}
            }
        }
    }

    fn send_value(&mut self, commands: &[Node], name: &str, value: &[Atom]) {
        if !value.is_empty() && !commands.is_empty() {
            let parameter = self.parameter(name.to_owned(), value);
            self.send(commands, &[parameter]);
        }
    }

    pub(super) fn sendable(&mut self, value: &'a Expr) -> Atoms {
        let atoms = self.value(value);
        self.as_sent(value, &atoms)
    }

    /// The atoms of a value as a parameter, where a type handler may have the last word.
    pub(super) fn as_sent(&self, value: &Expr, atoms: &[Atom]) -> Atoms {
        match self.nature(&value.ty) {
            Nature::Coded(list) => self
                .context
                .sent_code(list)
                .map(Atom::Code)
                .into_iter()
                .collect(),
            _ => atoms.to_vec(),
        }
    }

    fn access(&mut self, holders: &[Node], kind: &AccessKind) {
        let place = self.place();
        let accesses = holders.iter().map(|&holder| Access {
            holder,
            kind: kind.clone(),
            place,
        });
        self.facts.accesses.extend(accesses);
    }
}
