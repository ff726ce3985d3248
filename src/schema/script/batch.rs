//! Control flow and variables: which statements of a batch run.

use super::evaluate::{Evaluator, Variables};
use super::sqlcmd::Lines;
use super::{Edit, Replay, Script, databases, seeds};
use crate::model::{Location, Warning, WarningId, same_name};
use crate::schema::catalog::Value;
use crate::tsql::ast::{
    Action, Alteration, Declaration, Definition, Expr, Query, Statement, Subject, TableElement,
};
use crate::tsql::{MAX_NESTING, Name, Parser, SyntaxError, query_columns};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Mode {
    Skipped,
    /// Under a condition that could not be decided, and was taken to hold.
    Assumed,
    Certain,
}

pub(super) enum Place<'a> {
    Script(Lines<'a>),
    /// Dynamic SQL and called procedures are reported at their EXEC.
    Fixed(Location),
}

enum Jump {
    Return,
    Goto(String),
}

/// A text that is being run: a script, dynamic SQL or a procedure's body.
pub(super) struct Batch<'a> {
    pub replay: &'a mut Replay,
    pub variables: Variables,
    /// How many blocks and EXECs enclose the current statement.
    pub depth: usize,
    /// How many descriptions this batch has given a part between the marks of `export`.
    pub exported: usize,
    parser: Parser<'a>,
    place: Place<'a>,
    /// Where the current statement starts.
    offset: usize,
    jump: Option<Jump>,
}

impl Replay {
    /// Runs SQL that stands in code. `certain` is false where that code may not run.
    pub fn run_text(&mut self, text: &str, location: Location, certain: bool) {
        let mode = if certain {
            Mode::Certain
        } else {
            Mode::Assumed
        };
        self.transactions.start_script(text);
        Batch::new(self, Parser::new(text), Place::Fixed(location), 0).run(mode);
        self.halted = None;
        self.transactions.end();
    }

    pub(super) fn run_batches(&mut self, script: &Script) {
        let place = Place::Script(script.lines());
        Batch::new(self, Parser::new(&script.text), place, 0).run(Mode::Certain);
    }
}

impl<'a> Batch<'a> {
    pub fn new(replay: &'a mut Replay, parser: Parser<'a>, place: Place<'a>, depth: usize) -> Self {
        Self {
            replay,
            variables: Variables::default(),
            depth,
            exported: 0,
            parser,
            place,
            offset: 0,
            jump: None,
        }
    }

    pub fn run(&mut self, mode: Mode) {
        while self.next(mode) {}
    }

    pub fn location(&mut self) -> Location {
        match &mut self.place {
            Place::Script(lines) => lines.locate(self.offset),
            Place::Fixed(location) => location.clone(),
        }
    }

    pub fn warn(&mut self, id: WarningId, message: String) {
        let location = self.location();
        self.replay.warn(Warning::at(id, location, message));
    }

    pub fn evaluator(&mut self) -> Evaluator<'_> {
        Evaluator::new(&self.replay.catalog, &mut self.variables)
    }

    /// Runs one statement, with all that it guards or encloses. False at the end of the text.
    fn next(&mut self, mode: Mode) -> bool {
        let Some((offset, statement)) = self.parser.next_statement() else {
            return false;
        };
        self.offset = offset;
        self.variables.start_statement(mode == Mode::Assumed);
        match statement {
            Statement::If(condition) => self.nested(|batch| batch.branches(condition, mode)),
            // A loop's body is run once, for the sake of the DDL in it.
            Statement::While(condition) => self.nested(|batch| {
                let entered = batch.decide(&condition, mode).0;
                batch.next(entered.min(Mode::Assumed));
            }),
            Statement::Begin => self.nested(|batch| batch.block(mode)),
            Statement::BeginCatch => self.nested(|batch| batch.block(Mode::Skipped)),
            Statement::EndOfBatch => {
                self.jump = None;
                self.variables.clear();
                self.exported = 0;
            }
            Statement::Label(label) => {
                self.jump
                    .take_if(|jump| matches!(jump, Jump::Goto(to) if same_name(to, &label)));
            }
            Statement::SetNoExec(false) => self.replay.halted = None,
            _ if self.replay.halted.is_some() => self.report_halt(&statement),
            Statement::Declare(declarations) if mode == Mode::Skipped => {
                for declaration in declarations {
                    self.declare(Declaration {
                        value: None,
                        ..declaration
                    });
                }
            }
            // Even a skipped ALTER TABLE shows that this script belongs after the one that creates
            // the table.
            Statement::Define(Definition::AlterTable(name, Alteration::Add { elements, .. }))
                if mode == Mode::Skipped && elements.iter().any(|own| own.column().is_some()) =>
            {
                self.note_if_missing(&name)
            }
            _ if mode == Mode::Skipped || self.jump.is_some() => {}
            statement => self.dispatch(statement, mode),
        }
        true
    }

    fn nested(&mut self, run: impl FnOnce(&mut Self)) {
        if self.depth >= MAX_NESTING {
            self.warn(WarningId::Limit, format!(
                "passed over the rest of this batch: blocks nest deeper than the limit of {MAX_NESTING} levels"
            ));
            return self.parser.skip_batch();
        }
        self.depth += 1;
        run(self);
        self.depth -= 1;
    }

    fn block(&mut self, mode: Mode) {
        while !self.parser.eat_block_end() {
            self.next(mode);
        }
    }

    /// The modes of a guarded statement and of its ELSE.
    fn decide(&mut self, condition: &Expr, mode: Mode) -> (Mode, Mode) {
        if mode == Mode::Skipped {
            return (mode, mode);
        }
        (self.variables).set("@TRANCOUNT", self.replay.transactions.count());
        match self.evaluator().truth(condition).holds() {
            Some(true) => (mode, Mode::Skipped),
            Some(false) => (Mode::Skipped, mode),
            None => (Mode::Assumed, Mode::Assumed),
        }
    }

    /// Of undecided branches, the first that changes a table is the one that runs.
    fn branches(&mut self, mut condition: Expr, mut mode: Mode) {
        loop {
            let (then, otherwise) = self.decide(&condition, mode);
            let changes = self.replay.changes;
            self.next(then);
            mode = if self.replay.changes == changes {
                otherwise
            } else {
                Mode::Skipped
            };
            if !self.parser.eat_else() {
                return;
            }
            // A chain of ELSE IFs does not nest.
            match self.parser.eat_if() {
                Some(next) => condition = next,
                None => {
                    self.next(mode);
                    return;
                }
            }
        }
    }

    fn report_halt(&mut self, statement: &Statement) {
        if matches!(statement, Statement::Define(_))
            && let Some(location) = self.replay.halted.as_mut().and_then(Option::take)
        {
            let message = "SET NOEXEC ON takes effect here, so what follows is passed over; \
                           check the condition, and the variables that it tests";
            self.replay
                .warn(Warning::at(WarningId::HaltedScript, location, message));
        }
    }

    /// Performs the statement in the database that its subject is in.
    fn dispatch(&mut self, statement: Statement, mode: Mode) {
        if let Statement::Define(Definition::Drop(kind, names)) = &statement
            && names.len() > 1
        {
            let drop = |name: &Name| Statement::Define(Definition::Drop(*kind, vec![name.clone()]));
            return names
                .iter()
                .for_each(|name| self.dispatch(drop(name), mode));
        }
        let named = databases::subject(&statement)
            .and_then(|(name, is_whole)| self.replay.database_of(name, is_whole, self.parser));
        let Some(database) = named else {
            return self.perform(statement, mode);
        };
        let current = self.replay.databases.current;
        self.replay.switch(database);
        self.perform(statement, mode);
        self.replay.switch(current);
    }

    fn note_if_missing(&mut self, name: &Name) {
        let (replay, table) = (&mut *self.replay, name.object());
        if !name.is_temporary()
            && replay.catalog.get(&table).is_none()
            && replay.missed.last() != Some(&table)
        {
            replay.missed.push(table);
        }
    }

    fn perform(&mut self, statement: Statement, mode: Mode) {
        let certain = mode == Mode::Certain;
        match statement {
            Statement::Define(definition) => self.edit(Edit::Define(definition), mode),
            Statement::Schema(name, elements) => {
                self.edit(Edit::Define(Definition::CreateSchema(name)), mode);
                for (offset, element) in elements {
                    self.offset = offset;
                    self.dispatch(element, mode);
                }
            }
            Statement::Change(change) => {
                let mut actions = change.actions.iter();
                if change.ctes.is_empty()
                    && actions.any(|(_, own)| matches!(own, Action::Insert(..)))
                {
                    self.note_if_missing(&change.target);
                }
                seeds::apply(
                    &change,
                    certain,
                    self.location(),
                    &mut self.replay.catalog,
                    &mut self.variables,
                );
            }
            Statement::Reseed(table) => {
                if let Ok(object) = self.replay.catalog.get_mut(&table.object()) {
                    object.rows.next_identity = None;
                }
            }
            Statement::Use(name) => self.replay.use_database(&name, self.parser),
            Statement::CreateDatabase(name, collation) => {
                self.replay.create_database(name, collation.as_deref())
            }
            Statement::Collate(database, collation) => self.replay.collate(&database, &collation),
            Statement::CompatibilityLevel(database, level) => (self.replay)
                .alter_database(&database, |catalog| {
                    catalog.compatibility_level = Some(level)
                }),
            Statement::Transaction(step) => self.transact(step, mode),
            Statement::Execute(execute) => self.execute(&execute, mode),
            Statement::ExecuteText(text) => self.execute_text(&text, &[], mode),
            Statement::Declare(declarations) => {
                declarations.into_iter().for_each(|d| self.declare(d))
            }
            Statement::Assign(variable, value) => {
                let value = self.evaluator().value(&value);
                self.variables.set(&variable, value);
            }
            Statement::Fetch(_, variables) => variables
                .iter()
                .for_each(|v| self.variables.set(v, Value::Unknown)),
            Statement::Select(query) => self.select(&query, mode),
            Statement::Return(_) if certain => self.jump = Some(Jump::Return),
            Statement::Goto(label) if certain => self.jump = Some(Jump::Goto(label)),
            // What follows may be for failures alone, so no ROLLBACK in it is certain.
            Statement::Return(_) | Statement::Goto(_) => self.replay.transactions.end(),
            Statement::SetNoExec(true) if certain => {
                self.replay.halted = Some(Some(self.location()))
            }
            Statement::Unreadable(Subject::Schema, error) => self.unreadable("a statement", &error),
            Statement::Unreadable(Subject::Rows(table), _) => {
                seeds::forget(&mut self.replay.catalog, &table.object());
            }
            _ => {}
        }
    }

    fn declare(&mut self, declaration: Declaration) {
        let value = declaration
            .value
            .map_or(Value::Null, |value| self.evaluator().value(&value));
        self.variables.set(&declaration.name, value);
        if let Some(elements) = declaration.table {
            let name = Name::of_table_variable(&declaration.name);
            self.edit(
                Edit::Define(Definition::CreateTable(name, elements)),
                Mode::Certain,
            );
        }
    }

    fn unreadable(&mut self, what: &str, error: &SyntaxError) {
        let start = std::mem::replace(&mut self.offset, error.offset);
        self.warn(
            WarningId::SqlSyntax,
            format!("passed over {what} that cannot be read: {error}; check that it is T-SQL"),
        );
        self.offset = start;
    }

    pub fn edit(&mut self, edit: Edit, mode: Mode) {
        let location = self.location();
        if let Edit::Define(
            Definition::CreateTable(name, elements)
            | Definition::AlterTable(name, Alteration::Add { elements, .. }),
        ) = &edit
        {
            for element in elements.iter().filter(|_| !name.is_temporary()) {
                if let TableElement::Unreadable(error) = element {
                    self.unreadable(&format!("a part of {}", name.object()), error);
                }
            }
        }
        if edit.reshapes(&self.replay.catalog) {
            self.note_change(mode);
        }
        self.replay.edit(edit, location);
    }

    fn note_change(&mut self, mode: Mode) {
        self.replay.changes += 1;
        if mode == Mode::Assumed {
            self.warn(
                WarningId::AssumedChange,
                "cannot tell whether this change to a table runs, and took it that it does; if it \
                 does not, read the schema from the database or a dacpac"
                    .to_owned(),
            );
        }
    }

    fn select(&mut self, query: &Query, mode: Mode) {
        let select = &query.branches[0];
        let Some(target) = &select.into else {
            let mut evaluator = self.evaluator();
            evaluator.define_ctes(&query.ctes);
            return evaluator.assign(select, &query.order);
        };
        let catalog = &self.replay.catalog;
        let tables = |name: &Name| {
            let object = catalog
                .get(&name.object())
                .filter(|_| name.database.is_none())?;
            Some(&object.table).filter(|table| !table.columns.is_empty())
        };
        let (columns, complete) = query_columns(query, &[], &tables);
        let location = self.location();
        if !target.is_temporary() {
            self.note_change(mode);
        }
        if complete {
            self.replay
                .catalog
                .create_from_query(target, columns, &location);
        } else if !target.is_temporary() {
            self.warn(WarningId::UnknownColumns, format!(
                "passed over SELECT INTO {}, whose columns are unknown; list them, or use CREATE TABLE",
                target.object()
            ));
        }
    }
}
