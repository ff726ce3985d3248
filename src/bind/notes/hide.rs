//! Removes what the notes hide, and every mention of it.

use std::collections::BTreeSet;

use crate::model::{
    Binding, Column, ColumnName, Evidence, EvidenceKind, ForeignKey, ObjectName, Reasoning, Table,
    TableKind, ValueListOrigin, cut_before, same_name, whole_matches, words,
};
use crate::schema::withhold_from_views;
use crate::tsql::Lexer;

/// Comes after binding, so that a hidden table still explains the columns that refer to it.
pub fn hide(tables: &mut Vec<Table>, reasoning: &mut Reasoning) {
    let hidden = Hidden::find(tables, reasoning);
    if hidden.tables.is_empty() && hidden.columns.is_empty() {
        return;
    }
    withhold_from_views(
        tables,
        |table| hidden.tables.contains(table),
        |column| hidden.columns.contains(column),
    );
    tables.retain(|table| !hidden.tables.contains(&table.name));
    for table in tables {
        hidden.forget_in_table(table);
    }
    hidden.forget_in_reasoning(reasoning);
}

/// Removes the hidden items. False if there were some items and none is left.
fn keep_shown<T: Ord>(items: &mut Vec<T>, hidden: &BTreeSet<T>) -> bool {
    let was_empty = items.is_empty();
    items.retain(|item| !hidden.contains(item));
    was_empty || !items.is_empty()
}

struct Hidden {
    tables: BTreeSet<ObjectName>,
    /// With those of hidden tables.
    columns: BTreeSet<ColumnName>,
    /// How evidence names them: as columns, and as the members mapped to them.
    symbols: BTreeSet<String>,
    /// Lookup tables whose rows are hidden, wholly or in part.
    lookups: BTreeSet<ObjectName>,
    /// The enums whose other rows come from those tables.
    lists_of_lookups: BTreeSet<String>,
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
            let label = &table.lookup_label;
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
        let lookups = tables.iter().filter(hides_rows).map(name).collect();
        Self {
            tables: tables.iter().filter(is_emptied).map(name).collect(),
            lists_of_lookups: lists_of(&lookups, tables),
            lookups,
            symbols,
            columns,
        }
    }

    fn forget_in_reasoning(&self, reasoning: &mut Reasoning) {
        let is_shown = |column: &ColumnName| !self.columns.contains(column);
        reasoning.claims.retain(|claim| is_shown(&claim.column));
        reasoning
            .mapped_members
            .retain(|member| is_shown(&member.column));
        reasoning
            .package_types
            .retain(|typed| is_shown(&typed.column));
        reasoning.code_uses.retain(|used| is_shown(&used.column));
        (reasoning.blind_spots).retain_mut(|spot| keep_shown(&mut spot.columns, &self.columns));
        reasoning.leads.retain_mut(|lead| {
            lead.column.as_ref().is_none_or(is_shown) && keep_shown(&mut lead.tables, &self.tables)
        });
    }

    fn forget_in_table(&self, table: &mut Table) {
        let own = table.name.clone();
        let is_hidden = |column: &String| self.columns.contains(&own.column(column));
        let removed = table
            .columns
            .extract_if(.., |column| is_hidden(&column.name));
        let mut words: Vec<String> = removed.map(|column| column.name).collect();
        // The cells of seeded rows go by position, and would no longer match the columns.
        if !words.is_empty() {
            table.seeded_rows.clear();
        }
        words.extend(self.tables.iter().map(|table| table.name.clone()));
        words.retain(|word| table.column(word).is_none());

        let is_named = |text: &str| words.iter().any(|name| is_named_in(text, name));
        cut_before(&mut table.description, is_named);
        cut_before(&mut table.meaning.descriptions.from_code, is_named);
        (table.meaning.labels).retain(|label| !is_named(&label.text));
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
            cut_before(&mut column.description, is_named);
            cut_before(&mut column.meaning.descriptions.from_code, is_named);
            if cut_before(&mut column.meaning.obsolete, is_named) {
                column.meaning.obsolete.get_or_insert_default();
            }
            (column.meaning.labels).retain(|label| !is_named(&label.text));
            self.forget_in_column(&own, column);
        }
        if has_hidden_rows {
            (table.lookup_label, table.lookup_rows) = (None, Vec::new());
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
        table
            .unchecked_keys
            .retain(|key| !key.iter().any(is_hidden));
        // Without its condition, a join would be false.
        table.meaning.joins.retain(|join| {
            is_shown(&join.key) && !join.when.iter().any(|when| is_hidden(&when.column))
        });
        table.checks.retain(|sql| !mentions(sql, &words));
        let hides_sql = |sql: &str| mentions(sql, &words) || self.is_in_subquery(sql);
        let meaning = &mut table.meaning;
        // The application still filters the rows, though the prompt cannot say how.
        for filter in &mut meaning.filters {
            filter.sql.take_if(|sql| hides_sql(sql));
        }
        meaning.formulas.retain(|formula| !hides_sql(&formula.sql));
        meaning.history = (meaning.history.take())
            .and_then(|history| history.without(&|table| self.tables.contains(table), &hides_sql));
    }

    /// Whether a condition tests a hidden column of another table.
    fn is_in_subquery(&self, sql: &str) -> bool {
        let names = |name: &String| mentions(sql, std::slice::from_ref(name));
        (self.columns.iter()).any(|hidden| names(&hidden.table.name) && names(&hidden.column))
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
        let of_unit = meaning.unit.iter_mut().map(|unit| &mut unit.evidence);
        for evidence in of_unit.chain(meaning.document.iter_mut().map(|json| &mut json.evidence)) {
            evidence.retain(|step| !is_hidden(step));
        }
        let own = table.column(&column.name);
        (meaning.values_when)
            .retain(|held| !self.columns.contains(&table.column(&held.when.column)));
        for binding in meaning.all_bindings_mut() {
            self.forget_in_binding(&own, binding);
        }
    }

    fn forget_in_binding(&self, column: &ColumnName, binding: &mut Binding) {
        let is_hidden = |step: &Evidence| self.symbols.contains(&step.symbol);
        if self.lists_of_lookups.contains(&binding.id) {
            binding.other_rows.clear();
            for value in &mut binding.values {
                (value.labels).retain(|label| label.evidence.kind != EvidenceKind::Lookup);
            }
        }
        // The id of noted values is a column's name, and a note's evidence is its key. Either may
        // be hidden.
        if self.symbols.contains(&binding.id) {
            binding.id = column.to_string();
        }
        if binding.evidence.iter().any(is_hidden) {
            let notes = binding
                .evidence
                .iter_mut()
                .filter(|e| e.kind == EvidenceKind::Note);
            notes.for_each(|note| note.symbol = column.to_string());
            binding.evidence.retain(|step| !is_hidden(step));
        }
    }
}

/// The enums that these tables' keys hold, or the columns that refer to them.
fn lists_of(lookups: &BTreeSet<ObjectName>, tables: &[Table]) -> BTreeSet<String> {
    let mut lists = BTreeSet::new();
    for table in tables {
        let keys = (table.all_links()).filter(|key| lookups.contains(&key.referenced_table));
        let own_key = (table.primary_key.iter()).filter(|_| lookups.contains(&table.name));
        let names = keys.flat_map(|key| &key.columns).chain(own_key);
        for column in names.filter_map(|name| table.column(name)) {
            lists.extend(column.meaning.bindings().map(|(_, held)| held.id.clone()));
        }
    }
    lists
}

/// Those that the notes hide, and those that repeat them in a view or a history table, unless a
/// note says `hide = false`.
pub fn hidden_columns(tables: &[Table], reasoning: &Reasoning) -> BTreeSet<ColumnName> {
    let mut hidden = BTreeSet::new();
    let mut followers = Vec::new();
    for table in tables {
        let noted = |column| reasoning.noted(&table.name, column)?.hide;
        let history = table.meaning.history.as_ref();
        let original = history.and_then(|own| tables.iter().find(|other| other.name == own.of));
        let is_original_hidden = original
            .and_then(|original| reasoning.noted(&original.name, None))
            .is_some_and(|noted| noted.hide == Some(true));
        let of_table = noted(None).or(is_original_hidden.then_some(true));
        for column in &table.columns {
            let source = match original {
                Some(original) => {
                    (original.column(&column.name)).map(|own| original.name.column(&own.name))
                }
                None => column
                    .passes_through
                    .clone()
                    .filter(|_| table.kind == TableKind::View),
            };
            let name = table.name.column(&column.name);
            match (of_table, noted(Some(&column.name)), source) {
                (Some(true), ..) | (_, Some(true), _) => drop(hidden.insert(name)),
                (_, None, Some(source)) => {
                    followers.push((name, source, of_table == Some(false)));
                }
                _ => {}
            }
        }
    }
    // `hide = false` on a view or a history outweighs a hidden table, but not a hidden column.
    let by_name = |source: &ColumnName| {
        let noted = reasoning.noted(&source.table, Some(&source.column));
        noted.is_some_and(|noted| noted.hide == Some(true))
    };
    loop {
        let follows = |(_, source, is_kept): &mut (_, ColumnName, bool)| {
            hidden.contains(source) && (!*is_kept || by_name(source))
        };
        let found: Vec<_> = followers.extract_if(.., follows).collect();
        if found.is_empty() {
            return hidden;
        }
        hidden.extend(found.into_iter().map(|(name, ..)| name));
    }
}

/// Whether the prose names a table or a column. A name of one word, such as `Notes`, counts only if
/// it is qualified or in brackets.
pub fn is_named_in(prose: &str, name: &str) -> bool {
    let is_in_word = |letter: char| letter.is_alphanumeric() || letter == '_';
    whole_matches(prose, name).any(|at| {
        let (before, after) = (&prose[..at], &prose[at + name.len()..]);
        let is_marked = before.ends_with(['.', '['])
            || after
                .strip_prefix('.')
                .is_some_and(|rest| rest.starts_with(is_in_word));
        is_marked || words(name).len() > 1
    })
}

fn mentions(sql: &str, names: &[String]) -> bool {
    let mut words = Lexer::new(sql).filter(|token| token.is_name());
    words.any(|word| names.iter().any(|name| same_name(name, &word.value())))
}

#[cfg(test)]
mod tests {
    use crate::compile::staged::{blind_spot, column, lead, meaning, staged};
    use crate::model::*;

    /// `Jobs.Step` means one thing, and joins `Kinds`, where `Secret` is 1. `Kinds` has a row more.
    fn hidden_by(note: &str) -> (Table, Reasoning) {
        let sql = "CREATE TABLE Kinds (Id int PRIMARY KEY);
            CREATE TABLE Jobs (Kind int REFERENCES Kinds, Secret int, Step int)";
        let notes = format!("columns.'Jobs.Kind'.enum = 'Kind'\n{note}");
        let (model, reasoning) = staged(["enum Kind { A, B }", sql, &notes], |schema, found| {
            let when = RowCondition {
                column: "Secret".to_owned(),
                equals: Literal::Number(1),
            };
            let kind = meaning(schema, "Jobs.Kind").binding.as_mut().unwrap();
            let binding = kind.clone();
            kind.other_rows.push(LookupRow {
                key: Literal::Number(9),
                name: "Other".to_owned(),
            });
            let jobs = &mut schema.tables[0];
            jobs.meaning.joins.push(Join {
                key: ForeignKey {
                    columns: vec!["Step".to_owned()],
                    ..jobs.foreign_keys[0].clone()
                },
                when: Some(when.clone()),
                evidence: binding.evidence[0].clone(),
            });
            meaning(schema, "Jobs.Step").values_when = vec![ConditionalBinding { when, binding }];
            found.leads = vec![lead("Kind", Some("Jobs.Secret"))];
            found.blind_spots = vec![BlindSpot {
                columns: vec![column("Jobs.Secret")],
                ..blind_spot(BlindKind::Limit, None, "Kind")
            }];
        });
        (model.tables[0].clone(), reasoning)
    }

    #[test]
    fn what_rests_on_a_hidden_column_or_table_goes_with_it() {
        let left = |note| {
            let (jobs, reasoning) = hidden_by(note);
            let meaning = |name| &jobs.column(name).unwrap().meaning;
            [
                meaning("Step").values_when.len(),
                jobs.meaning.joins.len(),
                reasoning.leads.len(),
                reasoning.blind_spots.len(),
                meaning("Kind").binding.as_ref().unwrap().other_rows.len(),
            ]
        };
        assert_eq!(left(""), [1, 1, 1, 1, 1]);
        assert_eq!(left("columns.'Jobs.Secret'.hide = true"), [0, 0, 0, 0, 1]);
        assert_eq!(left("tables.Kinds.hide = true"), [1, 0, 1, 1, 0]);
    }
}
