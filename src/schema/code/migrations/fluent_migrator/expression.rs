//! One chain of calls, such as `Create.Table(…).WithColumn(…)`, and the changes that it comes to.

use super::calls::FluentMigrator;
use super::column;
use crate::csharp::eval::{PackageCall, Value};
use crate::model::{ObjectName, is_among};
use crate::schema::code::migrations::Runner;
use crate::schema::code::migrations::arguments::{Arguments, names, spread};
use crate::schema::code::migrations::change::{Change, Column, Key, index, references};
use crate::schema::code::migrations::plan::{Origin, Plan};
use crate::schema::code::migrations::rows::{Row, Rows};
use crate::tsql::ast::ConstraintKind;

const SUBJECTS: &str = "Table IntoTable FromTable Column Index ForeignKey PrimaryKey \
    UniqueConstraint DefaultConstraint";
/// Nothing that they set is a part of a schema as we keep it.
const IGNORED: &str = "Ascending Descending WithOptions Clustered NonClustered OnDelete OnUpdate \
    OnDeleteOrUpdate Include Online WithDataCompression WithIdentityInsert IfExists NullsDistinct \
    NullsNotDistinct";

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Verb {
    Create,
    Alter,
    Delete,
    Rename,
    Insert,
    Update,
}

/// A table and some of its columns. A name that is `None` is not known.
#[derive(Clone)]
struct Side {
    schema: Option<String>,
    table: Option<String>,
    columns: Option<Vec<String>>,
}

#[derive(Clone)]
pub struct Expression {
    pub verb: Verb,
    /// The first call.
    pub subject: String,
    origin: Origin,
    /// For a table that is given no schema.
    default_schema: String,
    own: Side,
    /// What a foreign key refers to, once the chain has come to it.
    principal: Option<Side>,
    /// That of an index or a constraint.
    name: Option<String>,
    is_unique: bool,
    is_filtered: bool,
    if_missing: bool,
    /// The last column is said to be NOT NULL, and is not only so by default.
    is_required: bool,
    /// Each with whether it exists already. One whose name is not known has an empty one.
    pub columns: Vec<(Column, bool)>,
    pub primary_key: Key,
    /// What an update sets.
    values: Option<Row>,
    /// What follows once the columns are there. One with no table is of the expression's own.
    changes: Vec<(Option<ObjectName>, Change)>,
    /// The calls whose arguments are not known.
    unread: Vec<String>,
}

impl Side {
    fn new(schema: &str, table: Option<String>) -> Self {
        Self {
            schema: Some(schema.to_owned()),
            table,
            columns: Some(Vec::new()),
        }
    }

    fn name(&self) -> Option<ObjectName> {
        Some(ObjectName::new(self.schema.as_ref()?, self.table.as_ref()?))
    }

    fn add_columns(&mut self, values: &[Value]) {
        let both = self.columns.take().zip(names(values));
        self.columns = both.map(|(old, new)| [old, new].concat());
    }
}

impl Expression {
    pub fn new(
        verb: Verb,
        subject: &str,
        table: Option<String>,
        origin: Origin,
        schema: String,
    ) -> Self {
        Self {
            verb,
            subject: subject.to_owned(),
            origin,
            own: Side::new(&schema, table),
            default_schema: schema,
            principal: None,
            name: None,
            is_unique: false,
            is_filtered: false,
            if_missing: false,
            is_required: false,
            columns: Vec::new(),
            primary_key: Key::new(ConstraintKind::PrimaryKey, Vec::new(), None),
            values: None,
            changes: Vec::new(),
            unread: Vec::new(),
        }
    }

    pub fn start(verb: Verb, call: &PackageCall, origin: Origin, schema: String) -> Option<Self> {
        let is_plain = call.type_arguments.is_empty() && call.arguments.len() <= 1;
        if !(is_plain && is_among(SUBJECTS, call.name)) {
            return None;
        }
        let name = call.argument(0).as_text().map(str::to_owned);
        let mut expression = Self::new(verb, call.name, None, origin, schema);
        match (verb, call.name) {
            (_, "Table" | "IntoTable" | "FromTable") => expression.own.table = name,
            (Verb::Create | Verb::Alter, "Column") => {
                expression.add_column(name, verb == Verb::Alter)
            }
            (_, "Column") => expression.own.add_columns(&call.arguments),
            _ => expression.name = name,
        }
        Some(expression)
    }

    pub fn table(&self) -> Option<ObjectName> {
        self.own.name()
    }

    fn add_column(&mut self, name: Option<String>, exists: bool) {
        (self.unread).extend(name.is_none().then(|| "a column".to_owned()));
        let column = Column {
            name: name.unwrap_or_default(),
            ..Column::default()
        };
        self.columns.push((column, exists));
        self.is_required = false;
    }

    /// `None` for a call that is not the library's.
    pub fn call<'i>(
        &mut self,
        runner: &mut Runner<'i, FluentMigrator>,
        call: &PackageCall<'i>,
    ) -> Option<()> {
        let first = call.argument(0);
        let text = first.as_text().map(str::to_owned);
        let is_only_maybe = runner.in_doubt() && self.origin.certain;
        match call.name {
            _ if is_an_extension(call) => return None,
            name if is_among(IGNORED, name) => return Some(()),
            "InSchema" | "WithSchema" if first.is_null() => {}
            "InSchema" | "WithSchema" => {
                self.principal.as_mut().unwrap_or(&mut self.own).schema = text
            }
            "OnTable" | "FromTable" => self.own.table = text,
            "ToTable" => self.principal = Some(Side::new(&self.default_schema, text)),
            "Column" | "Columns" | "OnColumn" | "OnColumns" | "ForeignColumn"
            | "ForeignColumns" => {
                self.own.add_columns(&call.arguments);
            }
            "PrimaryColumn" | "PrimaryColumns" => {
                self.principal.as_mut()?.add_columns(&call.arguments)
            }
            "WithColumn" | "AddColumn" | "AlterColumn" if call.arguments.len() == 1 => {
                self.add_column(text, call.name == "AlterColumn");
            }
            "IfNotExists" => self.if_missing = true,
            "Filter" => self.is_filtered = true,
            name if name.starts_with("Unique") && self.subject == "Index" => self.is_unique = true,
            "WithDescription" => self
                .changes
                .extend(text.map(|text| (None, Change::Describe(text)))),
            "To" if self.subject == "Column" => {
                let old = self
                    .own
                    .columns
                    .as_ref()
                    .and_then(|all| all.first().cloned());
                self.then(
                    call,
                    old.zip(text)
                        .map(|(old, new)| Change::RenameColumn(old, new)),
                );
            }
            "To" => self.then(call, text.map(|new| Change::Rename(None, Some(new)))),
            "ToSchema" => self.then(call, text.map(|new| Change::Rename(Some(new), None))),
            "Set" => self.values = column::row(runner, &first),
            "Row" | "Rows" | "Where" | "AllRows" | "IsNull" => {
                let rows = self.rows(runner, call).filter(|_| !is_only_maybe);
                let rows = rows.unwrap_or(vec![Rows::Unknown]).into_iter();
                self.changes
                    .extend(rows.map(|own| (None, Change::Rows(own))));
                return Some(());
            }
            _ => self.column_call(runner, call, is_only_maybe)?,
        }
        self.origin.certain &= !is_only_maybe;
        Some(())
    }

    fn then(&mut self, call: &PackageCall, change: Option<Change>) {
        match change {
            Some(change) => self.changes.push((None, change)),
            None => self.unread.push(call.name.to_owned()),
        }
    }

    fn rows<'i>(
        &self,
        runner: &mut Runner<'i, FluentMigrator>,
        call: &PackageCall<'i>,
    ) -> Option<Vec<Rows>> {
        let first = call.argument(0);
        let rows = match call.name {
            "AllRows" => vec![Row::new()],
            "IsNull" => vec![vec![(first.as_text()?.to_owned(), "NULL".to_owned())]],
            "Rows" => {
                let all = spread(&call.arguments)?.into_iter();
                all.map(|own| column::row(runner, &own))
                    .collect::<Option<_>>()?
            }
            _ => vec![column::row(runner, &first)?],
        };
        let change = |row| match self.verb {
            Verb::Insert => Some(Rows::Insert(row)),
            Verb::Update => Some(Rows::Update(self.values.clone()?, row)),
            _ => Some(Rows::Delete(row)),
        };
        rows.into_iter().map(change).collect()
    }

    fn column_call<'i>(
        &mut self,
        runner: &Runner<'i, FluentMigrator>,
        call: &PackageCall<'i>,
        is_only_maybe: bool,
    ) -> Option<()> {
        let (column, _) = self.columns.last_mut()?;
        if let Some(sql_type) = column::sql_type(call) {
            // Both branches of an undecided condition run. If they give different types, the type
            // is unknown.
            let is_rival = is_only_maybe || !self.origin.certain;
            let differs = column.sql_type.is_some() && column.sql_type != sql_type;
            column.sql_type = sql_type.filter(|_| !(is_rival && differs));
            return Some(());
        }
        let own = vec![column.name.clone()];
        let name = call.argument(0).as_text().map(str::to_owned);
        match call.name {
            "Nullable" | "NotNullable" => {
                column.nullable = call.name == "Nullable";
                self.is_required = !column.nullable;
            }
            "PrimaryKey" => {
                self.primary_key.columns.extend(own);
                self.primary_key.name = self.primary_key.name.take().or(name);
            }
            "Unique" | "Indexed" => {
                let key = Key::new(index(call.name == "Unique", false), own, name);
                self.changes.push((None, Change::AddKey(key)));
            }
            "SetExistingRowsTo" => {
                let values = vec![(column.name.clone(), column::cell(runner, &call.argument(0)))];
                column.nullable |= !self.is_required;
                (self.changes).push((None, Change::Rows(Rows::Update(values, Row::new()))));
            }
            "ForeignKey" if call.arguments.is_empty() => {}
            "ForeignKey" | "ReferencedBy" => match self.other_end(call) {
                Some((name, table, column)) if call.name == "ForeignKey" => {
                    self.refer(&table, column, name)
                }
                Some((name, table, column)) => {
                    let key = Key::new(references(&self.table()?, own), vec![column], name);
                    self.changes.push((Some(table), Change::AddKey(key)));
                }
                None => self.unread.push(call.name.to_owned()),
            },
            _ => column::set_option(runner, column, call)?,
        }
        Some(())
    }

    /// The key's name, and the table and column at its other end.
    fn other_end(&self, call: &PackageCall) -> Option<(Option<String>, ObjectName, String)> {
        let side = if call.name == "ForeignKey" {
            "primary"
        } else {
            "foreign"
        };
        let [schema, table, column] =
            ["TableSchema", "TableName", "ColumnName"].map(|part| format!("{side}{part}"));
        let parameters = match call.arguments.len() {
            2 => format!("{table} {column}"),
            3 => format!("foreignKeyName {table} {column}"),
            _ => format!("foreignKeyName {schema} {table} {column}"),
        };
        let arguments = Arguments::new(call, &parameters);
        let schema = arguments.optional_text(&schema)?;
        let table = ObjectName::new(
            schema.as_ref().unwrap_or(&self.default_schema),
            arguments.text(&table)?,
        );
        Some((
            arguments.text("foreignKeyName"),
            table,
            arguments.text(&column)?,
        ))
    }

    /// Makes the last column a foreign key.
    pub fn refer(&mut self, table: &ObjectName, column: String, name: Option<String>) {
        let own = Vec::from_iter(self.columns.last().map(|own| own.0.name.clone()));
        let key = Key::new(references(table, vec![column]), own, name);
        self.changes.push((None, Change::AddKey(key)));
    }

    pub fn add_to(&self, plan: &mut Plan) {
        let (origin, chain) = (&self.origin, format!("{:?}.{}", self.verb, self.subject));
        let is_about_rows =
            matches!(self.verb, Verb::Insert | Verb::Update) || self.subject == "FromTable";
        let (Some(table), Some(first)) = (self.table(), self.main_changes()) else {
            if !is_about_rows {
                let what = format!("{chain}, whose names are known only at run time");
                plan.doubt(origin, self.table(), what);
            }
            return;
        };
        if self.if_missing && plan.replay.catalog.get(&table).is_some() {
            return;
        }
        for part in &self.unread {
            let what = format!("{part} in {chain}, which is known only at run time");
            plan.doubt(origin, Some(table.clone()), what);
        }
        let first = first.into_iter().map(|change| (None, change));
        for (other, mut change) in first.chain(self.changes.iter().cloned()) {
            let table = other.as_ref().unwrap_or(&table);
            match &mut change {
                Change::AddKey(key) if key.columns.iter().any(String::is_empty) => continue,
                Change::AddKey(key) if key.name.is_none() => {
                    key.name = Some(made_up_name(table, key))
                }
                _ => {}
            }
            plan.change(origin, table, change);
        }
    }

    fn main_changes(&self) -> Option<Vec<Change>> {
        let own = || self.own.columns.clone();
        let columns = self
            .columns
            .iter()
            .filter(|own| !own.0.name.is_empty())
            .cloned();
        let kind = match self.subject.as_str() {
            "Index" => index(self.is_unique, self.is_filtered),
            "PrimaryKey" => ConstraintKind::PrimaryKey,
            "UniqueConstraint" => ConstraintKind::Unique,
            "ForeignKey" => match &self.principal {
                Some(principal) => references(&principal.name()?, principal.columns.clone()?),
                None => return Some(vec![Change::DropKey(Key::named(self.name.clone()?))]),
            },
            "DefaultConstraint" => {
                return Some(vec![Change::DropKey(Key::default_of(own()?.pop()?))]);
            }
            subject => {
                let mut changes = match (self.verb, subject) {
                    (Verb::Create, "Table") => {
                        vec![Change::Create(columns.map(|own| own.0).collect())]
                    }
                    (Verb::Delete, "Table") => vec![Change::Drop],
                    (Verb::Delete, "Column") => {
                        own()?.into_iter().map(Change::DropColumn).collect()
                    }
                    _ => Vec::from_iter(columns.map(|(column, exists)| match exists {
                        true => Change::AlterColumn(column),
                        false => Change::AddColumn(column),
                    })),
                };
                let key = Some(self.primary_key.clone()).filter(|key| !key.columns.is_empty());
                changes.extend(key.map(Change::AddKey));
                return Some(changes);
            }
        };
        let key = Key::new(kind, own()?, self.name.clone());
        Some(vec![match self.verb {
            Verb::Delete => Change::DropKey(key),
            _ => Change::AddKey(key),
        }])
    }
}

/// Whether its arguments show that it is not the library's own method, whatever its name, as with
/// nopCommerce's `ForeignKey<Customer>()`.
fn is_an_extension(call: &PackageCall) -> bool {
    let takes_anything = is_among("WithDefaultValue SetExistingRowsTo", call.name);
    let is_foreign =
        |value: &Value| matches!(value, Value::Enum(_) | Value::Function(_) | Value::Type(_));
    let has_foreign_argument = !takes_anything && call.arguments.iter().any(is_foreign);
    let is_unknown_overload = call.name == "ForeignKey" && call.arguments.len() == 1;
    !call.type_arguments.is_empty() || has_foreign_argument || is_unknown_overload
}

/// The name that the library's conventions give, by which a later migration may drop it.
fn made_up_name(table: &ObjectName, key: &Key) -> String {
    let (table, columns) = (&table.name, key.columns.join("_"));
    match &key.kind {
        ConstraintKind::PrimaryKey => format!("PK_{table}"),
        ConstraintKind::Unique => format!("UC_{table}_{columns}"),
        ConstraintKind::ForeignKey(to, others) => {
            format!("FK_{table}_{columns}_{}_{}", to.name, others.join("_"))
        }
        _ => format!("IX_{table}_{columns}"),
    }
}
