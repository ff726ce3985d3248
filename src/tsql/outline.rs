//! What a script makes, changes and uses, as far as that shows without running it.

use std::collections::{BTreeMap, BTreeSet};

use super::ast::{
    Alteration, ConstraintKind, Definition, Execute, Expr, ObjectKind, Statement, TableElement,
};
use super::{Lexer, Name, Parser, split_name};
use crate::model::ObjectName;

/// Names are in lower case. Every branch counts, and no temporary table does.
#[derive(Debug, Default, Clone)]
pub struct Outline {
    pub created: BTreeSet<ObjectName>,
    /// The columns that each table is created with, or gains.
    pub columns: BTreeMap<ObjectName, BTreeSet<String>>,
    /// The tables that are renamed, or whose columns change.
    pub changed: BTreeSet<ObjectName>,
    pub dropped: BTreeSet<ObjectName>,
    /// The tables that keys, indexes, rows and modules name.
    pub used: BTreeSet<ObjectName>,
    pub has_modules: bool,
    pub has_types: bool,
    /// The names in `USE`, as written.
    pub databases: Vec<String>,
}

impl Outline {
    pub fn of(text: &str) -> Self {
        let mut outline = Self::default();
        outline.read(Parser::new(text), false);
        outline
    }

    /// From the parser's position up to the next `USE`.
    pub fn of_stretch(parser: Parser) -> Self {
        let mut outline = Self::default();
        outline.read(parser, true);
        outline
    }

    /// The tables that it names and does not create.
    pub fn needs(&self) -> impl Iterator<Item = &ObjectName> {
        (self.changed.union(&self.used)).filter(|name| !self.created.contains(name))
    }

    /// Whether it creates tables, and changes next to none that it does not create.
    pub fn stands_alone(&self) -> bool {
        self.changed.difference(&self.created).count() * 4 < self.created.len()
    }

    pub fn absorb(&mut self, other: &Self) {
        self.created.extend(other.created.iter().cloned());
        for (table, columns) in &other.columns {
            let own = self.columns.entry(table.clone()).or_default();
            own.extend(columns.iter().cloned());
        }
        self.changed.extend(other.changed.iter().cloned());
        self.dropped.extend(other.dropped.iter().cloned());
        self.used.extend(other.used.iter().cloned());
        self.has_modules |= other.has_modules;
        self.has_types |= other.has_types;
        self.databases.extend_from_slice(&other.databases);
    }

    fn read(&mut self, mut parser: Parser, ends_at_use: bool) {
        while let Some((_, statement)) = parser.next_statement() {
            match statement {
                Statement::Use(_) if ends_at_use => return,
                statement => self.statement(statement),
            }
        }
    }

    fn statement(&mut self, statement: Statement) {
        match statement {
            Statement::Use(name) => self.databases.push(name),
            Statement::Define(definition) => self.definition(definition),
            Statement::Schema(_, elements) => {
                (elements.into_iter()).for_each(|(_, element)| self.statement(element))
            }
            Statement::Change(change) if change.from.items.is_empty() => {
                self.used.extend(table(&change.target))
            }
            Statement::Change(change) => {
                let mut items = change.from.items.iter();
                let is_alias = items.any(|item| item.alias.as_ref() == Some(&change.target.name));
                (self.used).extend(table(&change.target).filter(|_| !is_alias));
            }
            Statement::ExecuteText(Expr::Text(text)) => self.read(Parser::new(&text), false),
            Statement::Execute(execute) => self.execute(&execute),
            _ => {}
        }
    }

    fn execute(&mut self, execute: &Execute) {
        let Some(Expr::Text(first)) = execute.arguments.first().map(|own| &own.value) else {
            return;
        };
        match execute.procedure.name.to_lowercase().as_str() {
            "sp_executesql" => self.read(Parser::new(first), false),
            "sp_rename" => {
                let mut parts = split_name(first).unwrap_or_default();
                let kind = execute.arguments.get(2).map(|own| &own.value);
                match kind {
                    Some(Expr::Text(kind)) if kind.eq_ignore_ascii_case("INDEX") => return,
                    Some(Expr::Text(kind)) if kind.eq_ignore_ascii_case("COLUMN") => {
                        _ = parts.pop()
                    }
                    _ if parts.len() > 2 => _ = parts.pop(),
                    _ => {}
                }
                self.changed.extend(table(&Name::from_parts(parts)));
            }
            _ => {}
        }
    }

    fn definition(&mut self, definition: Definition) {
        match definition {
            Definition::CreateTable(name, elements) => {
                self.created.extend(table(&name));
                self.elements(&name, &elements);
            }
            Definition::AlterTable(name, alteration) => {
                let changes_columns = match &alteration {
                    Alteration::Add { elements, .. } => self.elements(&name, elements),
                    Alteration::Drop { columns, .. } => !columns.is_empty(),
                    other => matches!(other, Alteration::AlterColumn(_)),
                };
                match changes_columns {
                    true => self.changed.extend(table(&name)),
                    false => self.used.extend(table(&name)),
                }
            }
            Definition::CreateType(..) => self.has_types = true,
            Definition::CreateIndex(name, _) => self.used.extend(table(&name)),
            Definition::Drop(ObjectKind::Table, names) => {
                self.dropped.extend(names.iter().filter_map(table))
            }
            Definition::CreateModule(_, _, text) => {
                self.has_modules = true;
                // A script with tables of its own is placed by those.
                if self.created.is_empty() {
                    self.used.extend(tables_in(&text));
                }
            }
            _ => {}
        }
    }

    /// Whether any of them is a column.
    fn elements(&mut self, name: &Name, elements: &[TableElement]) -> bool {
        let Some(name) = table(name) else {
            return false;
        };
        for element in elements {
            match element {
                TableElement::Column(column) => {
                    let columns = self.columns.entry(name.clone()).or_default();
                    columns.insert(column.name.to_lowercase());
                }
                TableElement::Constraint(constraint) => {
                    if let ConstraintKind::ForeignKey(target, _) = &constraint.kind {
                        self.used.extend(table(target));
                    }
                }
                _ => {}
            }
        }
        elements.iter().any(|element| element.column().is_some())
    }
}

fn table(name: &Name) -> Option<ObjectName> {
    (!name.is_temporary()).then(|| name.object().folded())
}

fn tables_in(module: &str) -> Vec<ObjectName> {
    let mut found = Vec::new();
    let mut tokens = Lexer::new(module).peekable();
    while let Some(token) = tokens.next() {
        if token.is_any(&["FROM", "JOIN", "INTO", "UPDATE"]) {
            let mut parts = Vec::new();
            while let Some(part) = tokens.next_if(|part| part.is_name()) {
                parts.push(part.value().into_owned());
                if tokens.next_if(|dot| dot.is(".")).is_none() {
                    break;
                }
            }
            let name = Name::from_parts(parts);
            found.extend(table(&name).filter(|_| name.database.is_none() && !name.name.is_empty()));
        }
    }
    found
}
