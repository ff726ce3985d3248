//! Creating and altering tables.

use super::{Catalog, Constraint, Object, ObjectId, Refusal, Value, is_same_column};
use crate::model::{Column, Location, ObjectName, PeriodBound, Table, TypeFamily, same_name};
use crate::schema::normal::difference;
use crate::tsql::ast::{
    self, Alteration, ColumnDefinition, ConstraintKind, Expr, ObjectKind, TableElement, Versioning,
};
use crate::tsql::{Name, TypeUse, is_case_sensitive};

/// SQL Server's own limit, for a table with sparse columns.
pub const MAX_COLUMNS: usize = 30_000;

#[derive(Debug, Clone)]
pub struct UntypedColumn {
    table: ObjectId,
    definition: ColumnDefinition,
}

impl Catalog {
    pub(super) fn create_table(
        &mut self,
        name: &ObjectName,
        elements: &[TableElement],
        location: &Location,
    ) -> Result<(), Refusal> {
        if super::is_temporary(name) {
            self.remove(ObjectKind::Table, name);
        }
        if let Some(existing) = self.get(name) {
            return self.compare(existing, elements);
        }
        self.create(ObjectKind::Table, name, location)?;
        self.add_elements(name, elements, true)
    }

    /// `SELECT … INTO`, which copies no keys or defaults.
    pub fn create_from_query(&mut self, name: &Name, columns: Vec<Column>, location: &Location) {
        if let Ok(object) = self.create(ObjectKind::Table, &name.object(), location)
            && object.table.columns.is_empty()
        {
            let copied = columns.into_iter().map(|column| Column {
                passes_through: None,
                sources: Vec::new(),
                ..column
            });
            object.table.columns = copied.collect();
            object.rows.known = None;
        }
    }

    /// A table may be defined again, as long as its columns are the same.
    fn compare(&self, existing: &Object, elements: &[TableElement]) -> Result<(), Refusal> {
        let mut other = Catalog {
            types: self.types.clone(),
            ..Catalog::default()
        };
        let name = &existing.table.name;
        other.create_table(name, elements, &existing.location)?;
        match difference(&existing.table, &other.get_mut(name)?.table) {
            Some(difference) => {
                let difference = format!("{difference}; the one at {} is kept", existing.location);
                Err(Refusal::Redefined(name.clone(), difference))
            }
            None => Ok(()),
        }
    }

    pub(super) fn alter_table(
        &mut self,
        name: &ObjectName,
        alteration: &Alteration,
    ) -> Result<(), Refusal> {
        let object = self.get_mut(name)?;
        match alteration {
            Alteration::Add { elements, checked } => self.add_elements(name, elements, *checked)?,
            Alteration::AlterColumn(definition) => self.alter_column(name, definition)?,
            Alteration::SetMasked(column, masked) => object.column_mut(column)?.masked = *masked,
            Alteration::SetHidden(column, hidden) => object.column_mut(column)?.hidden = *hidden,
            Alteration::EnableIndex(index, enabled) => {
                for own in object
                    .constraints
                    .iter_mut()
                    .filter(|c| !c.is_checked_by_row())
                {
                    if index.as_ref().is_none_or(|name| same_name(name, &own.name)) {
                        own.trusted = *enabled;
                    }
                }
            }
            Alteration::Drop {
                columns,
                constraints,
            } => {
                object.constraints.retain(|c| !lists(constraints, &c.name));
                columns.iter().for_each(|column| object.drop_column(column));
            }
            Alteration::Enable {
                constraints,
                enabled,
                checked,
            } => {
                for constraint in object
                    .constraints
                    .iter_mut()
                    .filter(|c| c.is_checked_by_row())
                {
                    if constraints.is_empty() || lists(constraints, &constraint.name) {
                        constraint.trusted = *enabled && (*checked || constraint.trusted);
                    }
                }
            }
            Alteration::SetVersioning(versioning) => object.set_versioning(versioning),
            Alteration::EnableTriggers(triggers, enabled) => {
                for trigger in self.triggers_on(name) {
                    if triggers.is_empty() || lists(triggers, &trigger.name) {
                        self.get_mut(&trigger)?.is_disabled = !enabled;
                    }
                }
            }
            Alteration::Other => {}
        }
        Ok(())
    }

    fn add_elements(
        &mut self,
        name: &ObjectName,
        elements: &[TableElement],
        checked: bool,
    ) -> Result<(), Refusal> {
        let existing = self.get_mut(name)?.table.columns.len();
        for element in elements {
            if let TableElement::Column(definition) = element {
                self.add_column(name, definition, existing)?;
            }
        }
        // A constraint may come before the columns that it names.
        for element in elements {
            match element {
                TableElement::Constraint(own) => self.add_constraint(name, own, checked)?,
                TableElement::Period(columns) => self.get_mut(name)?.set_period(columns),
                TableElement::Versioning(own) => self.get_mut(name)?.set_versioning(own),
                _ => {}
            }
        }
        Ok(())
    }

    /// Does nothing if the table has the column. `existing` counts the columns from before this
    /// statement. If one statement adds both `P` and `p`, both are kept: the server's collation
    /// must be case-sensitive, even if no script says so.
    fn add_column(
        &mut self,
        name: &ObjectName,
        definition: &ColumnDefinition,
        existing: usize,
    ) -> Result<(), Refusal> {
        let column = self.column(definition);
        let is_case_sensitive = self.is_case_sensitive;
        let object = self.get_mut(name)?;
        if object.table.columns.len() >= MAX_COLUMNS {
            return Err(Refusal::TooWide(name.clone()));
        }
        let is_it = |at: usize| {
            object.table.columns[at].name == column.name || at < existing && !is_case_sensitive
        };
        if object
            .table
            .column_position(&column.name)
            .is_some_and(is_it)
        {
            return Ok(());
        }
        object.table.columns.push(column);
        for row in object.rows.known.iter_mut().flatten() {
            row.push(Value::Unknown);
        }
        if let Some(identity) = definition.identity {
            object.rows.identity = identity;
            object.rows.next_identity = Some(identity.0);
        }
        let table = object.id;
        self.await_type(table, definition);
        Ok(())
    }

    /// ALTER COLUMN restates the type and the nullability, and drops a mask that it leaves out.
    fn alter_column(
        &mut self,
        name: &ObjectName,
        definition: &ColumnDefinition,
    ) -> Result<(), Refusal> {
        let altered = self.column(definition);
        let column = self.get_mut(name)?.column_mut(&definition.name)?;
        column.sql_type = altered.sql_type;
        column.nullable = altered.nullable;
        column.masked = altered.masked;
        column.encrypted = altered.encrypted;
        column.case_sensitive = altered.case_sensitive;
        column.hidden |= altered.hidden;
        column.period = altered.period.or(column.period);
        Ok(())
    }

    fn column(&self, definition: &ColumnDefinition) -> Column {
        let data_type = definition.data_type.as_ref();
        let alias = data_type.filter(|t| !t.is_builtin());
        let alias = alias.and_then(|t| self.user_type(&t.name.object()));
        let never_null = data_type.is_some_and(|t| {
            let named = |name: &&str| same_name(name, &t.name.name);
            ["sysname", "timestamp", "rowversion"].iter().any(named)
        });
        let by_default = alias.map_or(!never_null, |alias| alias.nullable);
        let base = alias.and_then(|alias| alias.base.clone());
        let sql_type = base.or_else(|| Some(data_type?.canonical(TypeUse::Column)));
        let is_text = sql_type.as_deref().map(TypeFamily::of) == Some(TypeFamily::Text);
        let collation = definition.collation.as_deref();
        let collation = collation.filter(|name| !same_name(name, "DATABASE_DEFAULT"));
        Column {
            name: definition.name.clone(),
            sql_type,
            case_sensitive: is_text && collation.map_or(self.is_case_sensitive, is_case_sensitive),
            nullable: definition.nullable.unwrap_or(by_default),
            identity: definition.identity.is_some(),
            computed: definition
                .computed
                .as_ref()
                .map(|e| e.canonical(&Table::default())),
            masked: definition.masked,
            encrypted: definition.encrypted,
            hidden: definition.hidden,
            period: definition.period,
            ..Column::default()
        }
    }

    /// The files of a project come in any order, so a type may follow its columns.
    fn await_type(&mut self, table: ObjectId, definition: &ColumnDefinition) {
        if let Some(data_type) = &definition.data_type
            && !data_type.is_builtin()
            && self.user_type(&data_type.name.object()).is_none()
        {
            let definition = definition.clone();
            self.untyped.push(UntypedColumn { table, definition });
        }
    }

    pub(super) fn type_waiting_columns(&mut self, name: &ObjectName) {
        let waits = |waiting: &mut UntypedColumn| {
            let data_type = waiting.definition.data_type.as_ref();
            data_type.is_some_and(|t| t.name.stands_for(name))
        };
        for waiting in self.untyped.extract_if(.., waits).collect::<Vec<_>>() {
            if let Some(table) = self.by_id(waiting.table).map(|o| o.table.name.clone()) {
                self.alter_column(&table, &waiting.definition).ok();
            }
        }
    }

    /// Each column whose type nothing defined: its table, its name and that type.
    pub fn untyped_columns(&self) -> impl Iterator<Item = (&Object, &Column, ObjectName)> {
        self.untyped.iter().filter_map(|waiting| {
            let object = self.by_id(waiting.table)?;
            let data_type = waiting.definition.data_type.as_ref()?;
            let column = object.table.column(&waiting.definition.name)?;
            let unchanged = column.sql_type == Some(data_type.canonical(TypeUse::Column));
            unchanged.then(|| (object, column, data_type.name.object()))
        })
    }

    pub(super) fn add_constraint(
        &mut self,
        name: &ObjectName,
        added: &ast::Constraint,
        trusted: bool,
    ) -> Result<(), Refusal> {
        let id = self.next_id();
        let object = self.get_mut(name)?;
        if object.kind != ObjectKind::Table {
            return Ok(());
        }
        let mut columns = added.columns.clone();
        if let ConstraintKind::Check(condition) = &added.kind {
            mentioned_columns(condition, &mut columns);
            columns.retain(|column| object.table.column(column).is_some());
        }
        for column in &mut columns {
            let declared = object.column_mut(column)?;
            declared.nullable &= added.kind != ConstraintKind::PrimaryKey;
            column.clone_from(&declared.name);
        }
        let mut constraint = Constraint {
            id,
            name: added
                .name
                .clone()
                .unwrap_or_else(|| format!("unnamed__{id}")),
            columns,
            kind: added.kind.clone(),
            trusted,
        };
        constraint.trusted |= !constraint.is_checked_by_row();
        object.constraints.retain(|old| !constraint.replaces(old));
        object.constraints.push(constraint.clone());
        let table = object.id;
        self.holders.add_constraint(&constraint, table);
        Ok(())
    }
}

impl Constraint {
    /// Whether both cannot exist, so that the old one was dropped in a way that we did not follow.
    fn replaces(&self, old: &Self) -> bool {
        match (&self.kind, &old.kind) {
            (ConstraintKind::PrimaryKey, ConstraintKind::PrimaryKey) => true,
            (ConstraintKind::Default(_), ConstraintKind::Default(_)) => self.columns == old.columns,
            _ => self.is_index() == old.is_index() && same_name(&self.name, &old.name),
        }
    }
}

impl Object {
    pub(super) fn column_mut(&mut self, name: &str) -> Result<&mut Column, Refusal> {
        match self.table.column_position(name) {
            Some(at) => Ok(&mut self.table.columns[at]),
            None => Err(Refusal::NoColumn(self.table.name.clone(), name.to_owned())),
        }
    }

    fn set_period(&mut self, names: &[String]) {
        for column in &mut self.table.columns {
            let mut bounds = PeriodBound::BOTH.into_iter().zip(names);
            let own = bounds.find(|(_, name)| same_name(name, &column.name));
            column.period = own.map(|(bound, _)| bound);
        }
    }

    fn set_versioning(&mut self, versioning: &Versioning) {
        self.table.is_temporal = *versioning != Versioning::Off;
        self.target = match versioning {
            Versioning::On(history) => history.clone().or(self.target.take()),
            Versioning::Off => None,
        };
    }

    pub(super) fn drop_column(&mut self, name: &str) {
        let Some(at) = self.table.column_position(name) else {
            return;
        };
        let table = &self.table;
        (self.constraints)
            .retain(|c| !c.columns.iter().any(|own| is_same_column(table, own, name)));
        (self.properties).retain(|property| !property.is_on(table, Some(name)));
        self.table.columns.remove(at);
        for row in self.rows.known.iter_mut().flatten() {
            row.remove(at);
        }
    }
}

fn lists(names: &[String], name: &str) -> bool {
    names.iter().any(|listed| same_name(listed, name))
}

fn mentioned_columns(expr: &Expr, columns: &mut Vec<String>) {
    let new = expr.column_name().filter(|name| !lists(columns, name));
    columns.extend(new.cloned());
    for child in expr.children() {
        mentioned_columns(child, columns);
    }
}
