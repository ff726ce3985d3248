//! What a profile showed of the data, in words.

use super::values::{literal, literals};
use crate::model::{Column, Dead, Literal, Spellings, Table, whole_matches};
use crate::tsql::quote_name;

const MAX_UNKNOWN_CODES: usize = 10;

/// `Empty`, or `10k+ rows`. The size of a small table changes no query.
pub fn size(table: &Table) -> Option<String> {
    let units = [(1_000_000_000, 'B'), (1_000_000, 'M'), (1_000, 'k')];
    let rows = table.meaning.min_rows?;
    let size = match units.into_iter().find(|(unit, _)| rows >= *unit) {
        Some((unit, letter)) => format!("{}{letter}+ rows", rows / unit),
        None if rows == 0 => "Empty: it has no rows".to_owned(),
        None => return None,
    };
    Some(dated(size, table.meaning.as_of.as_deref()))
}

/// Rows change, so a fact stays true only with its date.
fn dated(fact: String, month: Option<&str>) -> String {
    month.map_or(fact.clone(), |month| format!("{fact} (as of {month})"))
}

pub fn remarks(table: &Table, column: &Column) -> Vec<String> {
    let facts = &column.meaning.facts;
    let empty_text = facts.has_empty_text.then_some(match column.nullable {
        true => "'' and NULL both mean missing",
        false => "'' means missing",
    });
    let remarks = [
        facts.dead.as_ref().map(|d| dead(table, column, d)),
        facts.spellings.as_ref().map(spellings),
        empty_text.map(str::to_owned),
        unknown_codes(&facts.unknown_codes),
        facts
            .has_other_text
            .then(|| "Also holds other text".to_owned()),
        shapes(&facts.shapes),
    ];
    let mut remarks: Vec<_> = remarks.into_iter().flatten().collect();
    // With no remark, the date is that of the values which follow.
    let last = match remarks.pop() {
        Some(last) => Some(dated(last, facts.as_of.as_deref())),
        None => facts.as_of.as_ref().map(|month| format!("As of {month}")),
    };
    remarks.extend(last);
    remarks
}

fn dead(table: &Table, column: &Column, dead: &Dead) -> String {
    let Dead::Always { value, or_null } = dead else {
        return "Never filled: there is no such data".to_owned();
    };
    // A condition that the application always adds must still be added.
    let mut filters = table.meaning.filters.iter().flat_map(|filter| &filter.sql);
    let is_filtered = filters.any(|sql| whole_matches(sql, &column.name).next().is_some());
    let is_unused = *value == Literal::Number(0) && !is_filtered;
    format!(
        "Always {}{}{}",
        literal(value),
        if *or_null { " or NULL" } else { "" },
        if is_unused { ": do not use" } else { "" }
    )
}

fn spellings(spellings: &Spellings) -> String {
    let examples: Vec<_> = spellings.examples.iter().map(|one| literals(one)).collect();
    let examples = match examples.is_empty() {
        true => String::new(),
        false => format!(" ({})", examples.join("; ")),
    };
    match spellings.id_column.as_deref().map(quote_name) {
        Some(id) => format!("One {id} has several spellings{examples}: filter and group by {id}"),
        None => format!("Spellings differ in case or spaces{examples}"),
    }
}

fn unknown_codes(codes: &[Literal]) -> Option<String> {
    let (shown, rest) = codes.split_at(codes.len().min(MAX_UNKNOWN_CODES));
    let others = if rest.is_empty() { "" } else { " and others" };
    (!codes.is_empty()).then(|| {
        format!(
            "Also holds {}{others}, of no known meaning",
            literals(shown)
        )
    })
}

fn shapes(shapes: &[String]) -> Option<String> {
    let shapes: Vec<_> = shapes.iter().cloned().map(Literal::Text).collect();
    (!shapes.is_empty()).then(|| format!("Shaped like {} (x: letter, 9: digit)", literals(&shapes)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{Evidence, EvidenceKind, RowFilter};

    #[test]
    fn only_the_column_that_a_filter_names_stays_in_use() {
        let mut table = Table::default();
        table.meaning.filters.push(RowFilter {
            sql: Some("IsDeleted = 0".into()),
            evidence: Evidence {
                kind: EvidenceKind::Mapping,
                symbol: String::new(),
                location: None,
            },
        });
        let zero = Dead::Always {
            value: Literal::Number(0),
            or_null: false,
        };
        for (name, remark) in [
            ("IsDeleted", "Always 0"),
            ("Deleted", "Always 0: do not use"),
        ] {
            let column = Column {
                name: name.into(),
                ..Column::default()
            };
            assert_eq!(dead(&table, &column, &zero), remark);
        }
    }
}
