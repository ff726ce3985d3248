//! What the rules look at, with the look-ups that they share.

use rustc_hash::FxHashMap;

use super::Finding;
use super::likely::Names;
use crate::model::{
    Claim, Column, ColumnName, EnumDefinition, MappedMember, Model, Noted, ObjectName, Outcome,
    ProfileFit, Reasoning, Table, TableKind,
};

/// The most weight that a table's place among the joins adds to a finding.
const MAX_PROMINENCE: u32 = 10;

pub struct Subject<'a> {
    pub model: &'a Model,
    pub reasoning: &'a Reasoning,
    pub profile: Option<&'a ProfileFit>,
    pub names: Names<'a>,
    members: FxHashMap<&'a ColumnName, &'a MappedMember>,
    references: FxHashMap<&'a ObjectName, u32>,
}

impl<'a> Subject<'a> {
    pub fn new(
        model: &'a Model,
        reasoning: &'a Reasoning,
        profile: Option<&'a ProfileFit>,
    ) -> Self {
        let mut references = FxHashMap::default();
        for key in model.tables.iter().flat_map(Table::links) {
            *references.entry(&key.referenced_table).or_default() += 1;
        }
        let members = reasoning.mapped_members.iter().rev();
        Self {
            model,
            reasoning,
            profile,
            names: Names::new(&model.tables, &reasoning.enums),
            members: members.map(|member| (&member.column, member)).collect(),
            references,
        }
    }

    /// Without views, whose columns mostly repeat those of tables.
    pub fn tables(&self) -> impl Iterator<Item = &'a Table> + use<'a> {
        (self.model.tables.iter()).filter(|table| table.kind == TableKind::Table)
    }

    pub fn columns(&self) -> impl Iterator<Item = (&'a Table, &'a Column)> + use<'a> {
        (self.tables()).flat_map(|table| table.columns.iter().map(move |column| (table, column)))
    }

    pub fn table(&self, name: &ObjectName) -> Option<&'a Table> {
        self.model.tables.iter().find(|table| table.name == *name)
    }

    pub fn member(&self, column: &ColumnName) -> Option<&'a MappedMember> {
        self.members.get(column).copied()
    }

    pub fn definition(&self, id: &str) -> Option<&'a EnumDefinition> {
        self.reasoning
            .enums
            .iter()
            .find(|definition| definition.id == id)
    }

    pub fn claims(&self, table: &Table, column: &Column) -> &'a [Claim] {
        self.reasoning.claims_on(&table.name.column(&column.name))
    }

    pub fn is_contested(&self, table: &Table, column: &Column) -> bool {
        let mut claims = self.claims(table, column).iter();
        claims.any(|claim| claim.outcome == Outcome::Conflicting)
    }

    pub fn noted(&self, table: &Table, column: &Column) -> Option<&'a Noted> {
        self.reasoning.noted(&table.name, Some(&column.name))
    }

    /// Tables that many others refer to are in most queries.
    pub fn prominence(&self, table: &Table) -> u32 {
        (self.references.get(&table.name)).map_or(0, |&count| count.min(MAX_PROMINENCE))
    }

    /// Adds the place of the enum that the column holds.
    pub fn with_definition(&self, finding: Finding, id: &str) -> Finding {
        match self.definition(id) {
            Some(definition) => finding.with_place(definition.location.clone(), id),
            None => finding,
        }
    }
}

pub fn is_linked(table: &Table, column: &Column) -> bool {
    table
        .all_links()
        .any(|key| key.columns.contains(&column.name))
}
