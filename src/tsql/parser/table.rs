//! CREATE TABLE and ALTER TABLE: columns, constraints and indexes.

use super::{Parsed, Parser};
use crate::tsql::ast::{
    Alteration, ColumnDefinition, Constraint, ConstraintKind, DataType, Definition, Expr,
    TableElement, Versioning,
};
use crate::tsql::{Name, TokenKind};

const CONSTRAINTS: &[&str] = &[
    "CONSTRAINT",
    "PRIMARY",
    "UNIQUE",
    "FOREIGN",
    "REFERENCES",
    "CHECK",
    "DEFAULT",
    "INDEX",
];
pub(super) const INDEX_KINDS: &[&str] = &["CLUSTERED", "NONCLUSTERED", "COLUMNSTORE", "HASH"];
/// What SQL Server gives every FILETABLE.
const FILETABLE: &str = "(
    stream_id uniqueidentifier NOT NULL UNIQUE, file_stream varbinary(max), name nvarchar(255) NOT NULL,
    path_locator hierarchyid PRIMARY KEY, parent_path_locator hierarchyid, file_type nvarchar(255),
    cached_file_size bigint, creation_time datetimeoffset NOT NULL,
    last_write_time datetimeoffset NOT NULL, last_access_time datetimeoffset,
    is_directory bit NOT NULL, is_offline bit NOT NULL, is_hidden bit NOT NULL,
    is_readonly bit NOT NULL, is_archive bit NOT NULL, is_system bit NOT NULL,
    is_temporary bit NOT NULL, UNIQUE (parent_path_locator, name))";

impl Parser<'_> {
    pub(super) fn create_table(&mut self) -> Parsed<Definition> {
        let name = self.name()?;
        let mut elements = match () {
            () if self.eat_all(&["AS", "FILETABLE"]) => Parser::new(FILETABLE).table_elements()?,
            () if self.at("AS") && self.peek().is("EDGE") => Vec::new(),
            () => self.table_elements()?,
        };
        let graph: &[&str] = if self.eat_all(&["AS", "NODE"]) {
            &["$node_id"]
        } else if self.eat_all(&["AS", "EDGE"]) {
            &["$edge_id", "$from_id", "$to_id"]
        } else {
            &[]
        };
        elements.splice(0..0, graph.iter().map(|name| graph_column(name)));
        elements.extend(self.versioning()?.map(TableElement::Versioning));
        Ok(Definition::CreateTable(name, elements))
    }

    /// Passes over the rest of the statement, looking for `SYSTEM_VERSIONING`.
    fn versioning(&mut self) -> Parsed<Option<Versioning>> {
        let mut options = *self;
        self.skip_statement();
        let mut found = None;
        while options.token.offset < self.token.offset {
            let option = options.bump();
            if option.is("SYSTEM_VERSIONING") && options.eat("=") {
                found = Some(match options.at("OFF") {
                    true => Versioning::Off,
                    false => Versioning::On(None),
                });
            } else if option.is("HISTORY_TABLE") && options.eat("=") {
                found = Some(Versioning::On(Some(options.name()?)));
            }
        }
        Ok(found)
    }

    /// An element that cannot be read costs only itself.
    pub(super) fn table_elements(&mut self) -> Parsed<Vec<TableElement>> {
        self.expect("(")?;
        let mut elements = Vec::new();
        while !self.eat(")") {
            self.count_term()?;
            let start = *self;
            if let Err(error) = self.table_element(&mut elements) {
                *self = start;
                while !self.at_element_end() {
                    self.skip();
                }
                elements.push(TableElement::Unreadable(error));
            }
            if !self.eat(",") && !self.at(")") {
                return Err(self.expected("`,` or `)`"));
            }
        }
        Ok(elements)
    }

    fn at_element_end(&self) -> bool {
        self.at_any(&[",", ")", ";", "CREATE", "ALTER"]) || self.at_batch_end()
    }

    fn table_element(&mut self, elements: &mut Vec<TableElement>) -> Parsed<()> {
        let is_period = self.eat_all(&["PERIOD", "FOR", "SYSTEM_TIME"]);
        if is_period {
            elements.push(TableElement::Period(self.column_list()?));
        }
        if is_period || self.eat_all(&["PERIOD", "FOR"]) || self.at_any(CONSTRAINTS) {
            return self.element_options(&mut ColumnDefinition::default(), elements);
        }
        let position = elements.len();
        let mut column = ColumnDefinition {
            name: self.any_identifier()?,
            ..ColumnDefinition::default()
        };
        let read = self.column(&mut column, elements);
        elements.insert(position, TableElement::Column(column));
        read
    }

    fn column(
        &mut self,
        column: &mut ColumnDefinition,
        elements: &mut Vec<TableElement>,
    ) -> Parsed<()> {
        if self.eat("AS") {
            column.computed = Some(self.scalar()?);
        } else if self.token.is_name() || self.at_any(&["NATIONAL", "DOUBLE"]) {
            column.data_type = Some(self.data_type()?);
        } else if column.name.eq_ignore_ascii_case("timestamp") {
            column.data_type = Some(plain_type("timestamp", &[]));
        } else if self.token.kind == TokenKind::Symbol && !self.at_element_end() {
            return Err(self.expected("a type"));
        }
        self.element_options(column, elements)
    }

    /// Reads options and constraints up to the end of the element, passing over unknown ones.
    fn element_options(
        &mut self,
        column: &mut ColumnDefinition,
        elements: &mut Vec<TableElement>,
    ) -> Parsed<()> {
        loop {
            if let Some(nullable) = self.nullability() {
                column.nullable = Some(nullable);
            } else if self.at_any(CONSTRAINTS) {
                let constraint = self.constraint(&column.name)?;
                elements.extend(constraint.map(TableElement::Constraint));
            } else if self.eat("IDENTITY") {
                column.identity = Some(self.identity()?);
            } else if self.eat_all(&["ON", "DELETE"]) || self.eat_all(&["ON", "UPDATE"]) {
                self.eat_any(&["SET", "NO"]);
                self.skip();
            } else if self.eat_all(&["GENERATED", "ALWAYS", "AS"]) {
                // Period columns are NOT NULL unless they say otherwise, as is a ledger's start.
                let period = self.bump().is("ROW");
                if self.bump().is("START") || period {
                    column.nullable.get_or_insert(false);
                }
            } else if self.at("COLLATE") && self.peek().is_name() {
                self.bump();
                column.collation = Some(self.take_value());
            } else if self.at_element_end() || self.at_statement_start() {
                return Ok(());
            } else {
                column.masked |= self.at("MASKED");
                column.encrypted |= self.at("ENCRYPTED");
                column.hidden |= self.at("HIDDEN");
                self.skip();
            }
        }
    }

    pub(super) fn nullability(&mut self) -> Option<bool> {
        match self.eat_all(&["NOT", "NULL"]) {
            true => Some(false),
            false => self.eat("NULL").then_some(true),
        }
    }

    fn identity(&mut self) -> Parsed<(i128, i128)> {
        let arguments = match self.at("(") {
            true => self.arguments()?,
            false => Vec::new(),
        };
        let number = |at: usize| match arguments.get(at) {
            Some(Expr::Number(digits)) => digits.parse::<i64>().map_or(1, i128::from),
            _ => 1,
        };
        Ok((number(0), number(1)))
    }

    /// `column` is the column that the constraint is written on, or empty.
    fn constraint(&mut self, column: &str) -> Parsed<Option<Constraint>> {
        let named = self.eat("CONSTRAINT");
        let name = named.then(|| self.any_identifier()).transpose()?;
        let mut constraint = if self.eat("INDEX") {
            let name = self.any_identifier()?;
            let unique = self.eat("UNIQUE");
            self.index(name, unique)?
        } else {
            let Some((columns, kind)) = self.constraint_body()? else {
                return Ok(None);
            };
            Constraint {
                name,
                columns,
                kind,
            }
        };
        if constraint.columns.is_empty() && !column.is_empty() {
            constraint.columns.push(column.to_owned());
        }
        Ok(Some(constraint))
    }

    fn constraint_body(&mut self) -> Parsed<Option<(Vec<String>, ConstraintKind)>> {
        let primary = self.eat_all(&["PRIMARY", "KEY"]);
        Ok(Some(if primary || self.eat("UNIQUE") {
            while self.eat_any(INDEX_KINDS) {}
            match primary {
                true => (self.column_list()?, ConstraintKind::PrimaryKey),
                false => (self.column_list()?, ConstraintKind::Unique),
            }
        } else if self.eat_all(&["FOREIGN", "KEY"]) || self.at("REFERENCES") {
            let columns = self.column_list()?;
            self.expect("REFERENCES")?;
            let kind = ConstraintKind::ForeignKey(self.name()?, self.column_list()?);
            (columns, kind)
        } else if self.eat("CHECK") {
            self.eat_all(&["NOT", "FOR", "REPLICATION"]);
            let condition = self.parenthesized(Self::expression)?;
            (Vec::new(), ConstraintKind::Check(condition))
        } else if self.eat("DEFAULT") {
            let value = self.scalar()?;
            let column = self.eat("FOR").then(|| self.any_identifier()).transpose()?;
            (Vec::from_iter(column), ConstraintKind::Default(value))
        } else if self.at_any(&["NOT", "NULL", "CONNECTION"]) {
            return Ok(None);
        } else {
            return Err(self.expected("a constraint"));
        }))
    }

    pub(super) fn index(&mut self, name: String, unique: bool) -> Parsed<Constraint> {
        while self.eat_any(INDEX_KINDS) {}
        let columns = self.column_list()?;
        if self.eat("INCLUDE") {
            self.skip_group();
        }
        let filtered = self.optional_expression("WHERE")?.is_some();
        Ok(Constraint {
            name: Some(name),
            columns,
            kind: ConstraintKind::Index { unique, filtered },
        })
    }

    pub(super) fn alter_table(&mut self) -> Parsed<Definition> {
        let name = self.name()?;
        let checked = self.eat("WITH").then(|| self.bump().is("CHECK"));
        let alteration = if self.eat("ADD") {
            self.additions(checked.unwrap_or(true))?
        } else if self.eat_all(&["ALTER", "COLUMN"]) {
            self.alter_column()?
        } else if self.eat("DROP") {
            self.removals()?
        } else if self.at_any(&["CHECK", "NOCHECK"]) {
            let enabled = self.bump().is("CHECK");
            self.expect("CONSTRAINT")?;
            Alteration::Enable {
                constraints: match self.eat("ALL") {
                    true => Vec::new(),
                    false => self.list(Self::identifier)?,
                },
                enabled,
                checked: checked.unwrap_or(false),
            }
        } else if self.eat("SET") {
            (self.versioning()?).map_or(Alteration::Other, Alteration::SetVersioning)
        } else if self.at_trigger_switch() {
            self.trigger_switch()?
        } else if self.eat_any(&["ENABLE", "DISABLE", "REBUILD", "SWITCH", "ALTER"]) {
            Alteration::Other
        } else {
            return Err(self.expected("ADD, ALTER COLUMN or DROP"));
        };
        Ok(Definition::AlterTable(name, alteration))
    }

    fn additions(&mut self, checked: bool) -> Parsed<Alteration> {
        if self.at("COLUMN") {
            return Err(self.expected("a column's name"));
        }
        let mut elements = Vec::new();
        self.list(|parser| match parser.at_statement_start() {
            true if !elements.is_empty() => Ok(()),
            _ => parser.table_element(&mut elements),
        })?;
        Ok(Alteration::Add { elements, checked })
    }

    fn alter_column(&mut self) -> Parsed<Alteration> {
        let name = self.any_identifier()?;
        if self.at_any(&["ADD", "DROP"]) {
            let adds = self.bump().is("ADD");
            return Ok(match () {
                () if self.at("MASKED") => Alteration::SetMasked(name, adds),
                () if self.at("HIDDEN") => Alteration::SetHidden(name, adds),
                () => Alteration::Other,
            });
        }
        let mut column = ColumnDefinition {
            name,
            data_type: Some(self.data_type()?),
            ..ColumnDefinition::default()
        };
        self.element_options(&mut column, &mut Vec::new())?;
        Ok(Alteration::AlterColumn(column.into()))
    }

    /// `DROP a, COLUMN b, c` drops the constraint `a`, and the columns `b` and `c`.
    fn removals(&mut self) -> Parsed<Alteration> {
        let (mut columns, mut constraints) = (Vec::new(), Vec::new());
        let mut of_columns = false;
        self.list(|parser| {
            if parser.eat_all(&["PERIOD", "FOR", "SYSTEM_TIME"]) {
                return Ok(());
            }
            if parser.token.kind == TokenKind::Keyword && !parser.at("IF") {
                of_columns = parser.bump().is("COLUMN");
            }
            parser.eat_all(&["IF", "EXISTS"]);
            let name = parser.any_identifier()?;
            match of_columns {
                true => columns.push(name),
                false => constraints.push(name),
            }
            parser.table_hints();
            Ok(())
        })?;
        Ok(Alteration::Drop {
            columns,
            constraints,
        })
    }
}

fn plain_type(name: &str, arguments: &[&str]) -> DataType {
    DataType {
        name: Name::from_parts(vec![name.to_owned()]),
        arguments: arguments.iter().map(|&text| text.to_owned()).collect(),
    }
}

/// A pseudo-column that SQL Server adds to a node or edge table.
fn graph_column(name: &str) -> TableElement {
    TableElement::Column(ColumnDefinition {
        name: name.to_owned(),
        data_type: Some(plain_type("nvarchar", &["1000"])),
        nullable: Some(matches!(name, "$from_id" | "$to_id")),
        ..ColumnDefinition::default()
    })
}
