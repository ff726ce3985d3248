//! Where statements start and end, control flow, variables and EXEC.

use super::change::CHANGES;
use super::{Parsed, Parser, Problem};
use crate::tsql::ast::{
    Argument, Change, Declaration, Execute, Expr, Statement, Subject, Transaction,
};
use crate::tsql::{Name, TokenKind};

/// Semicolons are optional, so these words are what ends a statement that we pass over.
const STARTERS: &str = "SELECT INSERT UPDATE DELETE MERGE TRUNCATE CREATE ALTER DROP IF ELSE BEGIN \
    END WHILE RETURN GOTO BREAK CONTINUE DECLARE SET EXEC EXECUTE PRINT RAISERROR COMMIT ROLLBACK \
    SAVE GRANT DENY REVOKE USE OPEN CLOSE FETCH DEALLOCATE WAITFOR DBCC BULK";

impl Parser<'_> {
    /// The next statement and its offset. One that cannot be read is `Unreadable`, and reading
    /// goes on after it.
    pub fn next_statement(&mut self) -> Option<(usize, Statement)> {
        self.skip_separators();
        if self.token.kind == TokenKind::End {
            return None;
        }
        self.terms = 0;
        let start = *self;
        let mut subject = Subject::Nothing;
        let statement = self.statement(&mut subject).unwrap_or_else(|error| {
            *self = start;
            self.recover(error.offset);
            Statement::Unreadable(subject, error)
        });
        Some((start.token.offset, statement))
    }

    /// Takes the ELSE of the IF whose statement was just read.
    pub fn eat_else(&mut self) -> bool {
        self.skip_separators();
        self.eat("ELSE")
    }

    /// Takes an IF, and returns its condition.
    pub fn eat_if(&mut self) -> Option<Expr> {
        self.eat("IF").then(|| self.guard())
    }

    /// Takes the END of a block, and is also true where the batch ends without one.
    pub fn eat_block_end(&mut self) -> bool {
        self.skip_separators();
        matches!(self.token.kind, TokenKind::Go | TokenKind::End) || self.end()
    }

    /// Passes over the rest of the batch, up to its GO.
    pub fn skip_batch(&mut self) {
        while !self.at_batch_end() {
            self.bump();
        }
    }

    fn skip_separators(&mut self) {
        while self.at(";") || self.token.kind == TokenKind::Directive {
            self.bump();
        }
    }

    pub(super) fn at_statement_start(&self) -> bool {
        match self.token.kind {
            TokenKind::Keyword if self.at("WITH") => self.at_cte(),
            TokenKind::Keyword => STARTERS.split(' ').any(|word| self.at(word)),
            TokenKind::Word => self.peek().is(":"),
            _ => self.at(";") || self.at_batch_end(),
        }
    }

    pub(super) fn skip_statement(&mut self) {
        let mut open_cases = 0_usize;
        loop {
            let inside_case = open_cases > 0 && self.at_any(&["ELSE", "END"]);
            if !inside_case && self.at_statement_start() {
                return;
            }
            open_cases += usize::from(self.at("CASE"));
            open_cases -= usize::from(inside_case && self.at("END"));
            self.skip();
        }
    }

    /// Moves from the start of a statement to the first start that is not before its error.
    fn recover(&mut self, error_offset: usize) {
        self.bump();
        while self.token.offset < error_offset && !self.at_batch_end() {
            self.skip();
        }
        self.skip_statement();
    }

    fn statement(&mut self, subject: &mut Subject) -> Parsed<Statement> {
        match self.token.kind {
            TokenKind::Keyword => self.keyword_statement(subject),
            TokenKind::Go => {
                self.bump();
                Ok(Statement::EndOfBatch)
            }
            TokenKind::Unterminated => {
                *subject = Subject::Schema;
                Err(self.error(Problem::Unterminated))
            }
            TokenKind::Word if self.peek().is(":") => {
                let label = self.take_value();
                self.bump();
                Ok(Statement::Label(label))
            }
            _ if self.at("(") && self.peek().is("SELECT") => self.query().map(Statement::Select),
            _ if self.at_system_procedure() => self.execute(),
            _ if self.at_trigger_switch() => self.switch_triggers(),
            // THROW, a call without EXEC, and so on.
            TokenKind::Word | TokenKind::Quoted if !self.peek().is_any(&["TABLE", "VIEW"]) => {
                Ok(self.other())
            }
            _ if self.at("(") => Ok(self.other()),
            _ => {
                *subject = Subject::Schema;
                Err(self.expected("a statement"))
            }
        }
    }

    /// The first statement of a batch may call a procedure without EXEC.
    fn at_system_procedure(&self) -> bool {
        let name = { *self }.name();
        name.is_ok_and(|name| name.name.to_ascii_lowercase().starts_with("sp_"))
    }

    pub(super) fn other(&mut self) -> Statement {
        self.skip();
        self.skip_statement();
        Statement::Other
    }

    fn keyword_statement(&mut self, subject: &mut Subject) -> Parsed<Statement> {
        let lookalike = { *self }.eat_all(&["UPDATE", "STATISTICS"]) || { *self }
            .eat_all(&["MERGE", "RANGE", "("]);
        if lookalike {
            return Ok(self.other());
        }
        if self.at_any(CHANGES) || self.at("SELECT") || self.at_cte() {
            return self.data_statement(subject);
        }
        if self.end() {
            return Ok(Statement::End);
        }
        let start = self.token.offset;
        match self.bump().text.to_ascii_uppercase().as_str() {
            verb @ ("CREATE" | "ALTER" | "DROP") => {
                *subject = Subject::Schema;
                self.definition(verb, start)
            }
            "IF" => Ok(Statement::If(self.guard())),
            "WHILE" => Ok(Statement::While(self.guard())),
            "ELSE" => Ok(Statement::Else),
            "BEGIN" => Ok(self.begin()),
            "GOTO" => self.identifier().map(Statement::Goto),
            "USE" if self.token.is_name() => {
                let name = self.take_value();
                self.skip_statement();
                Ok(Statement::Use(name))
            }
            "COMMIT" => Ok(self.transaction(|_| Transaction::Commit)),
            "ROLLBACK" => Ok(self.transaction(Transaction::Rollback)),
            "SAVE" => Ok(self.transaction(Transaction::Save)),
            "RETURN" => {
                let value = match self.at_statement_start() {
                    true => None,
                    false => self.attempt(Self::scalar)?,
                };
                // A value that cannot be read is still one.
                let is_unread = !self.at_statement_start();
                self.skip_statement();
                Ok(Statement::Return(match is_unread {
                    true => Some(Expr::Opaque("?".to_owned())),
                    false => value,
                }))
            }
            "DECLARE" => self.declare(),
            "SET" => self.set(),
            "DBCC" if self.eat_all(&["CHECKIDENT", "("]) => self.reseed(),
            "FETCH" => self.fetch(),
            "EXEC" | "EXECUTE" => {
                *subject = Subject::Schema;
                self.execute()
            }
            verb => {
                // Permissions are named by the words that start statements.
                while matches!(verb, "GRANT" | "DENY" | "REVOKE")
                    && !(self.at_any(&["TO", "FROM", ";"]) || self.at_batch_end())
                {
                    self.bump();
                }
                self.skip_statement();
                self.eat_all(&["GRANT", "OPTION"]);
                Ok(Statement::Other)
            }
        }
    }

    fn data_statement(&mut self, subject: &mut Subject) -> Parsed<Statement> {
        let ctes = self.ctes()?;
        if !self.at_any(CHANGES) {
            *subject = Subject::Query;
            let mut query = self.query()?;
            query.ctes = ctes;
            return Ok(Statement::Select(query));
        }
        let mut change = Box::new(Change {
            ctes,
            ..Change::default()
        });
        match self.change(&mut change) {
            Ok(()) => Ok(Statement::Change(change)),
            Err(error) => {
                *subject = Subject::Rows(change.target);
                Err(error)
            }
        }
    }

    /// A condition that cannot be read still guards its statement.
    fn guard(&mut self) -> Expr {
        let start = *self;
        self.expression().unwrap_or_else(|_| {
            *self = start;
            self.skip_statement();
            Expr::Opaque(String::new())
        })
    }

    fn begin(&mut self) -> Statement {
        if self.at_any(&["TRAN", "TRANSACTION", "DISTRIBUTED"]) {
            return self.transaction(Transaction::Begin);
        }
        if self.at_any(&["DIALOG", "CONVERSATION"]) {
            return self.other();
        }
        if self.eat("CATCH") {
            return Statement::BeginCatch;
        }
        self.eat("TRY");
        if self.eat_all(&["ATOMIC", "WITH"]) {
            self.skip_group();
        }
        Statement::Begin
    }

    fn end(&mut self) -> bool {
        let found = self.at("END") && !self.peek().is("CONVERSATION");
        if found {
            self.bump();
            self.eat_any(&["TRY", "CATCH"]);
        }
        found
    }

    fn declare(&mut self) -> Parsed<Statement> {
        if self.token.is_name() {
            let name = self.take_value();
            return self.cursor(name);
        }
        self.list(Self::declaration).map(Statement::Declare)
    }

    pub(super) fn declaration(&mut self) -> Parsed<Declaration> {
        let mut declaration = Declaration {
            name: self.variable()?,
            ..Declaration::default()
        };
        self.eat("AS");
        if self.eat("TABLE") {
            declaration.table = Some(self.table_elements()?);
        } else if !self.eat_all(&["CURSOR", "VARYING"]) && !self.eat("CURSOR") {
            declaration.data_type = Some(self.data_type()?);
            self.nullability();
            declaration.value = self.optional_expression("=")?;
        }
        declaration.is_output = self.eat_any(&["OUT", "OUTPUT"]);
        self.eat("READONLY");
        Ok(declaration)
    }

    fn cursor(&mut self, name: String) -> Parsed<Statement> {
        while self.token.kind == TokenKind::Word || self.at("CURSOR") {
            self.bump();
        }
        self.expect("FOR")?;
        let query = self.query()?;
        self.eat_all(&["FOR", "UPDATE"]);
        self.skip_statement();
        Ok(Statement::Cursor(name, query))
    }

    fn reseed(&mut self) -> Parsed<Statement> {
        let table = match self.token.kind {
            TokenKind::Text => Name::parse(&self.take_value()).unwrap_or_default(),
            _ => self.name()?,
        };
        self.skip_statement();
        Ok(Statement::Reseed(table))
    }

    fn fetch(&mut self) -> Parsed<Statement> {
        let mut cursor = String::new();
        while !self.at("INTO") && !self.at_statement_start() {
            cursor = self.take_value();
        }
        if !self.eat("INTO") {
            return Ok(Statement::Other);
        }
        Ok(Statement::Fetch(cursor, self.list(Self::variable)?))
    }

    fn set(&mut self) -> Parsed<Statement> {
        if self.eat("NOEXEC") {
            return Ok(Statement::SetNoExec(self.bump().is("ON")));
        }
        if self.token.kind != TokenKind::Variable || self.peek().is(".") {
            self.skip_statement();
            return Ok(Statement::Other);
        }
        let variable = self.take_value();
        if self.eat_all(&["=", "CURSOR"]) {
            return self.cursor(variable);
        }
        let start = *self;
        let value = self.assigned_value(Expr::Variable(variable.clone()));
        // The variable has changed, even if we cannot tell to what.
        let value = value.unwrap_or_else(|error| {
            *self = start;
            self.recover(error.offset);
            Expr::Opaque(String::new())
        });
        Ok(Statement::Assign(variable, value))
    }

    pub(super) fn execute(&mut self) -> Parsed<Statement> {
        if self.at("AS") {
            return Ok(self.other());
        }
        if self.eat("(") {
            let text = self.list(Self::expression)?.swap_remove(0);
            self.expect(")")?;
            let remote = self.at("AT");
            self.skip_statement();
            return Ok(match remote {
                true => Statement::Other,
                false => Statement::ExecuteText(text),
            });
        }
        let status = (self.token.kind == TokenKind::Variable && self.peek().is("="))
            .then(|| self.take_value());
        self.eat("=");
        self.eat(".");
        let procedure = self.name()?;
        let bare = self.at_statement_start() || self.at_any(&["WITH", "THROW"]);
        let arguments = match bare {
            true => Vec::new(),
            false => self.list(Self::argument)?,
        };
        self.skip_statement();
        Ok(Statement::Execute(Execute {
            procedure,
            status,
            arguments,
        }))
    }

    fn argument(&mut self) -> Parsed<Argument> {
        let named = self.token.kind == TokenKind::Variable && self.peek().is("=");
        let name = named.then(|| self.take_value());
        self.eat("=");
        // A bare word is passed as a string.
        let word = self.token.is_name() || self.at_any(&["SCHEMA", "TABLE", "COLUMN", "VIEW"]);
        let value = match word {
            true => Expr::Text(self.take_value()),
            false => self.scalar()?,
        };
        let output = self.eat_any(&["OUT", "OUTPUT"]);
        Ok(Argument {
            name,
            value,
            output,
        })
    }
}
