//! The headers of functions, procedures and triggers, and the statements that switch triggers.

use super::{Parsed, Parser};
use crate::tsql::ast::{
    Alteration, Definition, Firing, ObjectKind, Returns, RoutineHeader, Statement,
};
use crate::tsql::{Name, TokenKind};

impl<'a> Parser<'a> {
    /// Reads a CREATE FUNCTION or PROCEDURE statement up to its body, where the parser is left.
    pub fn routine(text: &'a str) -> Parsed<(RoutineHeader, Self)> {
        let mut parser = Self::new(text);
        let (kind, _) = parser.module_header()?;
        let parameters = parser.parameters()?;
        let returns = match kind {
            ObjectKind::Function => parser.returns()?,
            _ => {
                parser.skip_to_body();
                Returns::Nothing
            }
        };
        let header = RoutineHeader {
            parameters,
            returns,
            is_external: parser.at("EXTERNAL"),
        };
        Ok((header, parser))
    }

    fn returns(&mut self) -> Parsed<Returns> {
        self.expect("RETURNS")?;
        let variable = (self.token.kind == TokenKind::Variable).then(|| self.take_value());
        self.eat("AS");
        let returns = match self.eat("TABLE") {
            true if self.at("(") => Returns::Table(variable, self.table_elements()?),
            true => Returns::Query,
            false => Returns::Value(self.data_type()?),
        };
        // The AS before a function's body is optional.
        while !self.at_batch_end() && !self.at_any(&["BEGIN", "RETURN", "EXTERNAL"]) {
            self.bump();
        }
        Ok(returns)
    }

    /// Reads a CREATE TRIGGER statement up to its body. A trigger on a database or a server has no
    /// table, and is an error.
    pub fn trigger(text: &'a str) -> Parsed<(Name, Firing, Self)> {
        let mut parser = Self::new(text);
        parser.module_header()?;
        parser.expect("ON")?;
        let table = parser.name()?;
        let mut header = parser;
        parser.skip_to_body();
        let mut firing = Firing::default();
        while header.token.offset < parser.token.offset {
            let word = header.bump();
            firing.is_instead |= word.is("INSTEAD");
            firing.on_insert |= word.is("INSERT");
            firing.on_update |= word.is("UPDATE");
            firing.on_delete |= word.is("DELETE");
        }
        Ok((table, firing, parser))
    }

    pub(super) fn at_trigger_switch(&self) -> bool {
        self.at_any(&["ENABLE", "DISABLE"]) && self.peek().is("TRIGGER")
    }

    /// `DISABLE TRIGGER a, b`, as ALTER TABLE has it.
    pub(super) fn trigger_switch(&mut self) -> Parsed<Alteration> {
        let enabled = self.bump().is("ENABLE");
        self.bump();
        let names = match self.eat("ALL") {
            true => Vec::new(),
            false => self.list(|parser| Ok(parser.name()?.name))?,
        };
        Ok(Alteration::EnableTriggers(names, enabled))
    }

    /// `DISABLE TRIGGER a, b ON table`.
    pub(super) fn switch_triggers(&mut self) -> Parsed<Statement> {
        let switch = self.trigger_switch()?;
        self.expect("ON")?;
        Ok(match self.token.is_name() {
            true => Statement::Define(Definition::AlterTable(self.name()?, switch)),
            false => self.other(),
        })
    }
}
