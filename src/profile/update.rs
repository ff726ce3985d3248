//! What a run takes over from the profile that it replaces, and what it removes.

use std::collections::BTreeSet;

use super::Options;
use super::file::{Profile, TableProfile};
use crate::model::{ObjectName, Table};

impl Profile {
    /// Asks again for what this profile was asked for. A table that it lacks gets values if all
    /// that it has did.
    pub fn extend_options(&self, options: &mut Options) {
        let all_have_values = self.tables.iter().all(|table| self.has_values(table));
        for name in &options.tables {
            let saved = self.table(name);
            if saved.map_or(all_have_values, |saved| self.has_values(saved)) {
                options.values.insert(name.clone());
            }
            if saved.is_some_and(|saved| saved.with_sample || !saved.sample_rows.is_empty()) {
                options.samples.insert(name.clone());
            }
        }
    }

    /// Takes over the old facts of each table that was not asked for or could not be read, as far
    /// as `tables` still have it. Names what the old profile held and this one does not.
    pub fn take_over(&mut self, mut old: Self, tables: &[Table]) -> Vec<String> {
        let before = old.contents();
        let with_values: Vec<_> = old
            .tables
            .iter()
            .map(|saved| old.has_values(saved))
            .collect();
        for (mut saved, with_values) in old.tables.drain(..).zip(with_values) {
            let name = saved.object_name();
            let Some(table) = tables.iter().find(|table| table.name.matches(&name)) else {
                continue;
            };
            let at = self
                .tables
                .iter()
                .position(|new| new.object_name().matches(&name));
            if at.is_none_or(|at| self.tables[at].failed() && saved.not_profiled.is_none()) {
                saved.with_values = with_values;
                saved.made_at.get_or_insert(old.made_at);
                saved.keep_to(table);
                self.tables.retain(|new| !new.object_name().matches(&name));
                self.tables.push(saved);
            }
        }
        self.tables
            .sort_by_cached_key(|table| (table.object_name().folded(), table.object_name()));
        let after = self.contents();
        let lost = before.difference(&after).filter(|(table, part)| {
            part.is_empty() || after.contains(&(table.clone(), String::new()))
        });
        let named = |(table, part): &(ObjectName, String)| match part.as_str() {
            "" => table.to_string(),
            part => format!("{table} ({part})"),
        };
        lost.map(named).collect()
    }

    /// Each table, with no part, and each part of one that holds text from its rows.
    fn contents(&self) -> BTreeSet<(ObjectName, String)> {
        let mut contents = BTreeSet::new();
        for table in self
            .tables
            .iter()
            .filter(|table| table.not_profiled.is_none())
        {
            let listed = table.columns.iter().filter(|column| {
                !column.values.is_empty() || column.spellings.iter().any(|s| !s.examples.is_empty())
            });
            let parts = [
                ("", true),
                ("its rows", !table.lookup_rows.is_empty()),
                ("its sample", !table.sample_rows.is_empty()),
            ];
            let parts = parts
                .into_iter()
                .filter(|part| part.1)
                .map(|part| part.0.to_owned());
            let parts = parts.chain(listed.map(|column| format!("the values of {}", column.name)));
            contents.extend(parts.map(|part| (table.object_name(), part)));
        }
        contents
    }
}

impl TableProfile {
    /// Forgets the columns that have since been dropped, hidden or closed by a note.
    fn keep_to(&mut self, table: &Table) {
        let is_open = |name: &str| {
            table
                .column(name)
                .is_some_and(|c| c.meaning.show_values != Some(false))
        };
        self.columns
            .retain(|column| table.column(&column.name).is_some());
        for column in self
            .columns
            .iter_mut()
            .filter(|column| !is_open(&column.name))
        {
            column.values.clear();
            column
                .spellings
                .iter_mut()
                .for_each(|found| found.examples.clear());
        }
        for row in &mut self.sample_rows {
            row.retain(|name, _| is_open(name));
        }
        let has_label = self.lookup_label.as_deref().is_none_or(is_open);
        if !has_label || table.label_columns().is_empty() {
            (self.lookup_label, self.lookup_rows) = (None, Vec::new());
        }
    }
}
