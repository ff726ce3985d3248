//! What the rules look at, with the look-ups that they share.

use rustc_hash::FxHashMap;

use super::likely::{Names, shares_a_noun};
use super::traces::Traces;
use crate::model::{
    Claim, Column, ColumnName, EnumDefinition, MappedMember, Model, Noted, ObjectName, Outcome,
    ProfileFit, Reason, Reasoning, Table, TableKind,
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
    traces: FxHashMap<&'a ColumnName, Traces<'a>>,
}

impl<'a> Subject<'a> {
    pub fn new(
        model: &'a Model,
        reasoning: &'a Reasoning,
        profile: Option<&'a ProfileFit>,
    ) -> Self {
        let mut references = FxHashMap::default();
        for key in model.tables.iter().flat_map(Table::all_links) {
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
            traces: Traces::by_column(reasoning),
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
        self.model.table(name)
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

    pub fn traces(&self, table: &Table, column: &Column) -> Traces<'a> {
        let traces = self.traces.get(&table.name.column(&column.name));
        traces.cloned().unwrap_or_default()
    }

    /// The lists that the evidence points to without binding the column, the nearest first.
    pub fn suspects(&self, table: &Table, column: &Column) -> Vec<&'a str> {
        let (refuted, open): (Vec<_>, Vec<_>) = (self.claims(table, column).iter())
            .partition(|claim| claim.reason == Some(Reason::RowsRefute));
        // These claims were too weak to bind, so one is suggested only if its name fits the column.
        let open = open
            .into_iter()
            .filter(|claim| shares_a_noun(&claim.binding.id, table, column));
        let traces = self.traces(table, column);
        let casts = traces.casts().filter(|id| self.definition(id).is_some());
        let mut suspects = Vec::new();
        for id in (open.map(|claim| &*claim.binding.id))
            .chain(casts)
            .chain(traces.lists())
        {
            if !suspects.contains(&id) && refuted.iter().all(|claim| claim.binding.id != id) {
                suspects.push(id);
            }
        }
        suspects
    }

    /// Lists that each have rows of their own are no conflict.
    pub fn is_contested(&self, table: &Table, column: &Column) -> bool {
        let mut claims = self.claims(table, column).iter();
        column.meaning.values_when.is_empty()
            && claims.any(|claim| claim.outcome == Outcome::Conflicting)
    }

    pub fn noted(&self, table: &Table, column: &Column) -> Option<&'a Noted> {
        self.reasoning.noted(&table.name, Some(&column.name))
    }

    /// Tables that many others refer to are in most queries.
    pub fn prominence(&self, table: &Table) -> u32 {
        (self.references.get(&table.name)).map_or(0, |&count| count.min(MAX_PROMINENCE))
    }
}
