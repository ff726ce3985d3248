//! CREATE, ALTER and DROP of everything but a table's own elements.

use super::table::INDEX_KINDS;
use super::{Parsed, Parser};
use crate::tsql::ast::{
    Alteration, Declaration, Definition, ObjectKind, Query, Statement, TableElement,
};
use crate::tsql::{Name, TokenKind};

impl<'a> Parser<'a> {
    /// Reads a whole CREATE VIEW statement: the names that it gives its columns, and its query.
    pub fn view(text: &'a str) -> Parsed<(Vec<String>, Query)> {
        Self::view_with_text(text).map(|(names, query, _)| (names, query))
    }

    /// The same, with the text of the query.
    pub fn view_with_text(text: &'a str) -> Parsed<(Vec<String>, Query, &'a str)> {
        let mut parser = Self::new(text);
        parser.module_header()?;
        parser.view_body()
    }

    /// Reads a CREATE PROCEDURE statement up to its body, where the parser is left.
    pub fn procedure(text: &'a str) -> Parsed<(Vec<Declaration>, Self)> {
        let mut parser = Self::new(text);
        parser.module_header()?;
        let parameters = parser.parameters()?;
        parser.skip_to_body();
        Ok((parameters, parser))
    }

    /// Whether a CREATE FUNCTION statement says `RETURNS TABLE`, and no more. A CLR function lists
    /// its columns there.
    pub fn is_inline_function(text: &'a str) -> bool {
        let mut parser = Self::new(text);
        let header = parser.module_header().and_then(|_| parser.parameters());
        header.is_ok() && parser.eat_all(&["RETURNS", "TABLE"]) && !parser.at("(")
    }

    /// Reads a whole CREATE FUNCTION statement of an inline table-valued function.
    pub fn inline_function(text: &'a str) -> Parsed<(Vec<Declaration>, Query)> {
        let mut parser = Self::new(text);
        parser.module_header()?;
        let parameters = parser.parameters()?;
        while !parser.at_batch_end() && !parser.eat("RETURN") {
            parser.bump();
        }
        // A dacpac may keep RETURN with the header or with the body, so its text can have two.
        parser.eat("RETURN");
        Ok((parameters, parser.query()?))
    }

    pub(super) fn parameters(&mut self) -> Parsed<Vec<Declaration>> {
        if self.eat(";") {
            self.bump();
        }
        let enclosed = self.eat("(");
        let parameters = match self.token.kind {
            TokenKind::Variable => self.list(Self::declaration)?,
            _ => Vec::new(),
        };
        if enclosed {
            self.expect(")")?;
        }
        Ok(parameters)
    }

    pub(super) fn skip_to_body(&mut self) {
        while !self.at_batch_end() && !self.eat("AS") {
            if self.bump().is_any(&["EXEC", "EXECUTE"]) {
                self.bump();
            }
        }
    }

    pub(super) fn module_header(&mut self) -> Parsed<(ObjectKind, Name)> {
        while self.eat_any(&[";", "CREATE", "OR", "ALTER"]) {}
        let kind = self.object_kind().ok_or_else(|| self.expected("CREATE"))?;
        Ok((kind, self.name()?))
    }

    fn view_body(&mut self) -> Parsed<(Vec<String>, Query, &'a str)> {
        let columns = self.column_list()?;
        if self.eat("WITH") {
            self.list(Self::identifier)?;
        }
        self.expect("AS")?;
        let start = self.token.offset;
        let query = self.query()?;
        let text = self.text_from(start);
        self.eat_all(&["WITH", "CHECK", "OPTION"]);
        match self.at_statement_start() {
            true => Ok((columns, query, text)),
            false => Err(self.expected("the end of the view")),
        }
    }

    /// Reads what follows `verb`, which stood at `start`.
    pub(super) fn definition(&mut self, verb: &str, start: usize) -> Parsed<Statement> {
        self.eat_all(&["OR", "ALTER"]);
        self.eat("EXTERNAL");
        if verb == "CREATE" && self.peek().is_name() && self.eat("DATABASE") {
            // Credentials, audits and keys are created with the same two words.
            return Ok(match self.at_any(&["SCOPED", "AUDIT", "ENCRYPTION"]) {
                true => self.other(),
                false => self.create_database(),
            });
        }
        if verb == "ALTER" && self.eat("DATABASE") {
            return Ok(self.alter_database());
        }
        if verb == "CREATE" && self.eat("SCHEMA") {
            return self.create_schema();
        }
        let definition = match (verb, self.object_kind()) {
            ("DROP", Some(kind)) => {
                self.eat_all(&["IF", "EXISTS"]);
                Some(Definition::Drop(kind, self.list(Self::name)?))
            }
            ("DROP", None) => self.drop_other()?,
            ("CREATE", Some(ObjectKind::Table)) => Some(self.create_table()?),
            (_, Some(ObjectKind::Table)) => Some(self.alter_table()?),
            (_, Some(ObjectKind::Policy)) => Some(self.security_policy(verb == "CREATE")?),
            (_, Some(ObjectKind::Type)) => Some(self.create_type()?),
            (_, Some(ObjectKind::Synonym)) => {
                let name = self.name()?;
                self.expect("FOR")?;
                Some(Definition::CreateSynonym(name, self.name()?))
            }
            (_, Some(kind)) => Some(self.module(kind, start)?),
            ("CREATE", None) => self.create_other()?,
            (_, None) if self.eat("INDEX") => self.alter_index()?,
            (_, None) => self.transfer()?,
        };
        self.skip_statement();
        Ok(definition.map_or(Statement::Other, Statement::Define))
    }

    fn object_kind(&mut self) -> Option<ObjectKind> {
        if self.eat_all(&["SECURITY", "POLICY"]) {
            return Some(ObjectKind::Policy);
        }
        let kind = match self.token.text.to_ascii_uppercase().as_str() {
            "TABLE" => ObjectKind::Table,
            "VIEW" => ObjectKind::View,
            "PROC" | "PROCEDURE" => ObjectKind::Procedure,
            "FUNCTION" => ObjectKind::Function,
            "TRIGGER" => ObjectKind::Trigger,
            "SYNONYM" => ObjectKind::Synonym,
            "TYPE" => ObjectKind::Type,
            _ => return None,
        };
        self.bump();
        Some(kind)
    }

    /// A module's body runs to the end of the batch. A view ends with its query, since scripts
    /// that are never run often leave the GO out.
    fn module(&mut self, kind: ObjectKind, start: usize) -> Parsed<Definition> {
        let name = self.name()?;
        if kind != ObjectKind::View {
            self.skip_batch();
        } else if self.view_body().is_err() {
            while !self.at_batch_end() && !self.at_any(&[";", "CREATE"]) {
                self.bump();
            }
        }
        let text = self.text_from(start).to_owned();
        Ok(Definition::CreateModule(kind, name, text))
    }

    fn create_type(&mut self) -> Parsed<Definition> {
        let name = self.name()?;
        if self.eat_all(&["AS", "TABLE"]) {
            let elements = self.table_elements()?;
            let columns = elements.iter().filter_map(TableElement::column);
            let names = columns.map(|column| column.name.clone());
            return Ok(Definition::CreateTableType(name, names.collect()));
        }
        let base = self.eat("FROM").then(|| self.data_type()).transpose()?;
        Ok(Definition::CreateType(name, base, self.nullability()))
    }

    fn create_other(&mut self) -> Parsed<Option<Definition>> {
        // Other dialects have `CREATE OR REPLACE VIEW` and `CREATE UNLOGGED TABLE`.
        if self.at("OR") || self.peek().is_any(&["TABLE", "VIEW"]) {
            return Err(self.expected("TABLE or VIEW"));
        }
        let unique = self.eat("UNIQUE");
        while self.eat_any(INDEX_KINDS) {}
        if !self.eat("INDEX") {
            return Ok(None);
        }
        let name = self.any_identifier()?;
        self.expect("ON")?;
        let table = self.name()?;
        let index = self.index(name, unique)?;
        Ok(Some(Definition::CreateIndex(table, index.into())))
    }

    fn alter_index(&mut self) -> Parsed<Option<Definition>> {
        let index = match self.eat("ALL") {
            true => None,
            false => Some(self.any_identifier()?),
        };
        self.expect("ON")?;
        let table = self.name()?;
        let change = Alteration::EnableIndex(index, self.at("REBUILD"));
        let switches = self.at_any(&["REBUILD", "DISABLE"]);
        Ok(switches.then_some(Definition::AlterTable(table, change)))
    }

    fn transfer(&mut self) -> Parsed<Option<Definition>> {
        if !self.eat("SCHEMA") {
            return Ok(None);
        }
        let schema = self.identifier()?;
        self.expect("TRANSFER")?;
        let kind = match self.eat_all(&["TYPE", "::"]) {
            true => ObjectKind::Type,
            false => ObjectKind::Table,
        };
        self.eat_all(&["OBJECT", "::"]);
        Ok(Some(Definition::Transfer(schema, kind, self.name()?)))
    }

    fn drop_other(&mut self) -> Parsed<Option<Definition>> {
        if !self.eat("INDEX") {
            // `IF EXISTS` before a name is part of this statement, and not a guard.
            self.skip_statement();
            let mut ahead = *self;
            if ahead.eat_all(&["IF", "EXISTS"]) && !ahead.at("(") {
                *self = ahead;
            }
            return Ok(None);
        }
        self.eat_all(&["IF", "EXISTS"]);
        let indexes = self.list(|parser| {
            let mut parts = parser.dotted()?;
            let index = parts.pop().unwrap_or_default();
            let table = match parser.eat("ON") {
                true => parser.name()?,
                false => Name::from_parts(parts),
            };
            parser.table_hints();
            Ok((table, index))
        })?;
        Ok(Some(Definition::DropIndexes(indexes)))
    }
}
