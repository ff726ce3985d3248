//! Removes what the notes hide, and every mention of it.

use std::collections::BTreeSet;

use crate::model::{
    Column, ColumnName, Evidence, EvidenceKind, ForeignKey, ObjectName, Reasoning, Table,
    TableKind, ValueListOrigin, same_name,
};
use crate::tsql::Lexer;

/// Comes after binding, so that a hidden table still explains the columns that refer to it.
pub fn hide(tables: &mut Vec<Table>, reasoning: &mut Reasoning) {
    let hidden = Hidden::find(tables, reasoning);
    if hidden.tables.is_empty() && hidden.columns.is_empty() {
        return;
    }
    tables.retain(|table| !hidden.tables.contains(&table.name));
    for table in tables {
        hidden.forget_in_table(table);
    }
    let is_shown = |column: &ColumnName| !hidden.columns.contains(column);
    reasoning.claims.retain(|claim| is_shown(&claim.column));
    reasoning
        .mapped_members
        .retain(|member| is_shown(&member.column));
}

struct Hidden {
    tables: BTreeSet<ObjectName>,
    /// With those of hidden tables.
    columns: BTreeSet<ColumnName>,
    /// How evidence names them: as columns, and as the members mapped to them.
    symbols: BTreeSet<String>,
    /// Lookup tables whose rows are hidden, wholly or in part.
    lookups: BTreeSet<ObjectName>,
}

impl Hidden {
    fn find(tables: &[Table], reasoning: &Reasoning) -> Self {
        let columns = hidden_columns(tables, reasoning);
        let hides = |table: &Table, column: &str| columns.contains(&table.name.column(column));
        let is_emptied = |table: &&Table| {
            let noted = reasoning
                .noted(&table.name, None)
                .and_then(|noted| noted.hide);
            let all = table
                .columns
                .iter()
                .all(|column| hides(table, &column.name));
            all && (noted == Some(true) || !table.columns.is_empty())
        };
        let hides_rows = |table: &&Table| {
            let label = table.lookup_name_column().map(|column| &column.name);
            (table.primary_key.iter().chain(label)).any(|column| hides(table, column))
        };
        let name = |table: &Table| table.name.clone();
        let members = |is_hidden: bool| -> BTreeSet<_> {
            (reasoning.mapped_members.iter())
                .filter(|member| columns.contains(&member.column) == is_hidden)
                .map(|member| member.symbol.clone())
                .collect()
        };
        let mut symbols = &members(true) - &members(false);
        symbols.extend(columns.iter().map(ToString::to_string));
        Self {
            tables: tables.iter().filter(is_emptied).map(name).collect(),
            lookups: tables.iter().filter(hides_rows).map(name).collect(),
            symbols,
            columns,
        }
    }

    fn forget_in_table(&self, table: &mut Table) {
        let own = table.name.clone();
        let is_hidden = |column: &String| self.columns.contains(&own.column(column));
        let removed = table
            .columns
            .extract_if(.., |column| is_hidden(&column.name));
        let mut words: Vec<String> = removed.map(|column| column.name).collect();
        words.extend(self.tables.iter().map(|table| table.name.clone()));
        words.retain(|word| table.column(word).is_none());

        let lost_lookups: Vec<_> = (table.foreign_keys.iter())
            .filter(|key| self.lookups.contains(&key.referenced_table))
            .flat_map(|key| key.columns.clone())
            .collect();
        let has_hidden_rows = self.lookups.contains(&own);
        for column in &mut table.columns {
            let is_key = table.primary_key.contains(&column.name);
            if lost_lookups.contains(&column.name) || (has_hidden_rows && is_key) {
                (column.meaning.value_list).take_if(|list| list.origin == ValueListOrigin::Lookup);
            }
            column.computed.take_if(|sql| mentions(sql, &words));
            self.forget_in_column(&own, column);
        }
        if has_hidden_rows {
            table.lookup_rows.clear();
        }

        // Part of a key is no key.
        if table.primary_key.iter().any(is_hidden) {
            table.primary_key.clear();
        }
        table.unique_keys.retain(|key| !key.iter().any(is_hidden));
        let is_shown = |key: &ForeignKey| {
            let mut referenced = key.referenced_columns.iter();
            !key.columns.iter().any(is_hidden)
                && !self.tables.contains(&key.referenced_table)
                && !referenced.any(|c| self.columns.contains(&key.referenced_table.column(c)))
        };
        table.foreign_keys.retain(is_shown);
        table.meaning.joins.retain(|join| is_shown(&join.key));
        table.checks.retain(|sql| !mentions(sql, &words));
        // The application still filters the rows, though the prompt cannot say how.
        for filter in &mut table.meaning.filters {
            filter.sql.take_if(|sql| mentions(sql, &words));
        }
    }

    fn forget_in_column(&self, table: &ObjectName, column: &mut Column) {
        column
            .passes_through
            .take_if(|source| self.columns.contains(source));
        let is_hidden = |step: &Evidence| self.symbols.contains(&step.symbol);
        let meaning = &mut column.meaning;
        meaning.value_list.take_if(|list| {
            list.origin == ValueListOrigin::Lookup && list.evidence.iter().any(is_hidden)
        });
        if let Some(list) = &mut meaning.value_list {
            list.evidence.retain(|step| !is_hidden(step));
        }
        let Some(binding) = &mut meaning.binding else {
            return;
        };
        // A note's values go by the name of their first column, and its evidence by its key.
        if self.symbols.contains(&binding.id) {
            binding.id = table.column(&column.name).to_string();
        }
        if binding.evidence.iter().any(is_hidden) {
            let notes = binding
                .evidence
                .iter_mut()
                .filter(|e| e.kind == EvidenceKind::Note);
            notes.for_each(|note| note.symbol = table.column(&column.name).to_string());
            binding.evidence.retain(|step| !is_hidden(step));
        }
    }
}

/// A view's column goes with the column that it shows, unless a note says `hide = false`.
fn hidden_columns(tables: &[Table], reasoning: &Reasoning) -> BTreeSet<ColumnName> {
    let mut hidden = BTreeSet::new();
    let mut followers = Vec::new();
    for table in tables {
        let noted = |column| reasoning.noted(&table.name, column)?.hide;
        let of_table = noted(None);
        for column in &table.columns {
            let name = table.name.column(&column.name);
            match (of_table, noted(Some(&column.name)), &column.passes_through) {
                (Some(true), ..) | (_, Some(true), _) => drop(hidden.insert(name)),
                (_, None, Some(source)) if table.kind == TableKind::View => {
                    followers.push((name, source, of_table == Some(false)));
                }
                _ => {}
            }
        }
    }
    // Keeping a view keeps it against hidden tables, but not against a column hidden by name.
    let by_name = |source: &ColumnName| {
        let noted = reasoning.noted(&source.table, Some(&source.column));
        noted.is_some_and(|noted| noted.hide == Some(true))
    };
    loop {
        let follows = |(_, source, is_kept): &mut (_, &ColumnName, bool)| {
            hidden.contains(*source) && (!*is_kept || by_name(source))
        };
        let found: Vec<_> = followers.extract_if(.., follows).collect();
        if found.is_empty() {
            return hidden;
        }
        hidden.extend(found.into_iter().map(|(name, ..)| name));
    }
}

fn mentions(sql: &str, names: &[String]) -> bool {
    let mut words = Lexer::new(sql).filter(|token| token.is_name());
    words.any(|word| names.iter().any(|name| same_name(name, &word.value())))
}
