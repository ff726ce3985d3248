//! ADO.NET, Dapper and helpers around them, recognised by shape and not by name.
//!
//! A call that takes SQL makes a command. A call that takes a command and a constant name sets
//! that parameter, or reads that column. So each call of a helper is judged by itself.

use super::calls::is_function;
use super::*;
use crate::bind::flow::context::is_parameter_type;
use crate::csharp::Call;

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
    pub(super) fn command_from(
        &mut self,
        values: &[(&'a Expr, &Atoms)],
        call: &Expr,
    ) -> Option<Node> {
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

    pub(super) fn set_text(&mut self, command: Node, text: &Text) {
        let (sql, holes) = text.sql();
        if let Some(statement) = self.statement_of(&sql) {
            self.facts.commands.push((command, statement, self.place()));
            holes
                .iter()
                .for_each(|(name, atoms)| self.send_value(&[command], name, atoms));
        }
    }

    pub(super) fn send_objects(&mut self, command: Node, values: &[(&'a Expr, &Atoms)]) {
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
}
