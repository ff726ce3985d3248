//! What the rules look at.

use crate::model::{Column, Model, ProfileFit, Reasoning, Table, TableKind};

pub struct Subject<'a> {
    pub model: &'a Model,
    pub reasoning: &'a Reasoning,
    pub profile: Option<&'a ProfileFit>,
}

impl<'a> Subject<'a> {
    pub fn new(
        model: &'a Model,
        reasoning: &'a Reasoning,
        profile: Option<&'a ProfileFit>,
    ) -> Self {
        Self {
            model,
            reasoning,
            profile,
        }
    }

    /// Without views, whose columns mostly repeat those of tables.
    pub fn tables(&self) -> impl Iterator<Item = &'a Table> + use<'a> {
        (self.model.tables.iter()).filter(|table| table.kind == TableKind::Table)
    }

    pub fn columns(&self) -> impl Iterator<Item = (&'a Table, &'a Column)> + use<'a> {
        (self.tables()).flat_map(|table| table.columns.iter().map(move |column| (table, column)))
    }
}
