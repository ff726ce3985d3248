//! The text of every query. Each is one SELECT that takes no row locks and uses one core.
//!
//! Names are always in brackets: SQL that runs should not rest on a list of reserved words.

use std::collections::{BTreeMap, BTreeSet};

use super::plan::{ColumnPlan, Kind, Lookup, Pair, TablePlan};
use super::series::{MAX_DISTINCT, MAX_SPELLINGS, MAX_VALUE_CHARS, Series, Subject};
use crate::model::{Column, Dead, MAX_LOOKUP_ROWS, ObjectName};
use crate::tsql::{bracketed, bracketed_name};

/// Enough rows to see that a column has many values, before sorting them all.
pub const PROBE_ROWS: u32 = 2_000;
const SAMPLE_ROWS: u32 = 3;

/// Keeps apart what differs in case. Trailing spaces need `DATALENGTH` too.
const EXACTLY: &str = "COLLATE Latin1_General_BIN2";
const ONE_CORE: &str = "OPTION (MAXDOP 1)";

pub const ESTIMATES: &str = "\
SELECT CAST(s.name AS nvarchar(128)) AS schema_name, CAST(t.name AS nvarchar(128)) AS table_name,
  CAST(SUM(p.rows) AS bigint) AS row_count
FROM sys.tables AS t
JOIN sys.schemas AS s ON s.schema_id = t.schema_id
JOIN sys.partitions AS p ON p.object_id = t.object_id AND p.index_id IN (0, 1)
GROUP BY s.name, t.name";

/// `row_count`, and for the column at each position `nulls_N`, `blanks_N` (0 or `''`), `longest_N`.
pub fn counts(plan: &TablePlan, columns: &[ColumnPlan]) -> String {
    let mut items = vec!["COUNT_BIG(*) AS row_count".to_owned()];
    for (at, planned) in columns.iter().enumerate() {
        let name = bracketed(&planned.column.name);
        let count = |condition| format!("COUNT_BIG(CASE WHEN {condition} THEN 1 END)");
        if planned.column.nullable {
            items.push(format!(
                "{} AS nulls_{at}",
                count(format!("{name} IS NULL"))
            ));
        }
        if let Some(size) = size(planned) {
            items.push(format!("{} AS blanks_{at}", count(format!("{size} = 0"))));
        }
        if planned.kind == Kind::Text {
            items.push(format!("MAX(LEN({name})) AS longest_{at}"));
        }
    }
    let columns = columns.iter().map(|planned| planned.column);
    let rows = first_rows(plan, plan.max_rows, columns);
    format!("SELECT {}\nFROM {rows}\n{ONE_CORE}", items.join(",\n  "))
}

/// The `series` that have too many values in the first rows already.
pub fn probe(plan: &TablePlan, series: &[Series]) -> String {
    let cells = cells(plan, PROBE_ROWS, series);
    format!(
        "SELECT series
FROM {cells}
GROUP BY series
HAVING COUNT(DISTINCT value) > {MAX_DISTINCT}
{ONE_CORE}"
    )
}

/// Each exact `value` of each `series` with its `row_count`. The spellings of one thing share a
/// `thing` number. A value that may not be saved is NULL.
pub fn distinct_values(plan: &TablePlan, series: &[Series]) -> String {
    let among = |wanted: &dyn Fn(&Series) -> bool| {
        let numbers = (0..series.len()).filter(|&at| wanted(&series[at]));
        // A list cannot be empty, and no series is -1.
        let numbers = numbers.fold("-1".to_owned(), |list, at| format!("{list}, {at}"));
        format!("series IN ({numbers})")
    };
    let is_shown = among(&|series| series.is_shown);
    let is_by_id = among(&|series| matches!(series.subject, Subject::SpellingsOf(_)));
    let value = as_text(&format!("CASE WHEN {is_shown} THEN value END"));
    let cells = cells(plan, plan.max_rows, series);
    format!(
        "SELECT series, thing, row_count, {value} AS value
FROM (SELECT series, value, row_count,
  DENSE_RANK() OVER (PARTITION BY series ORDER BY meaning) AS thing
FROM (SELECT series, meaning, value, COUNT_BIG(*) AS row_count,
  COUNT(*) OVER (PARTITION BY series) AS distinct_count,
  COUNT(*) OVER (PARTITION BY series, meaning) AS spellings
FROM {cells}
GROUP BY series, meaning, value, DATALENGTH(value)) AS counted
WHERE ({is_by_id} AND spellings BETWEEN 2 AND {MAX_SPELLINGS})
  OR (NOT {is_by_id} AND distinct_count <= {MAX_DISTINCT})) AS ranked
WHERE thing <= {MAX_DISTINCT}
{ONE_CORE}"
    )
}

/// `found` is 1 when any row of the whole table shows one of the columns to be alive.
pub fn any_alive(plan: &TablePlan, suspects: &[(&ColumnPlan, Dead)]) -> String {
    let conditions: Vec<_> = suspects.iter().map(sign_of_life).collect();
    format!(
        "SELECT CASE WHEN EXISTS (SELECT 1 FROM {}\nWHERE {}) THEN 1 ELSE 0 END AS found\n{ONE_CORE}",
        unlocked(&plan.table.name),
        conditions.join("\n  OR ")
    )
}

/// `alive_N` for each suspect, in one scan where an EXISTS for each would make many.
pub fn which_alive(plan: &TablePlan, suspects: &[(&ColumnPlan, Dead)]) -> String {
    let items = suspects.iter().map(sign_of_life).enumerate();
    let items: Vec<_> = items
        .map(|(at, sign)| format!("MAX(CASE WHEN {sign} THEN 1 ELSE 0 END) AS alive_{at}"))
        .collect();
    let table = unlocked(&plan.table.name);
    format!("SELECT {}\nFROM {table}\n{ONE_CORE}", items.join(",\n  "))
}

/// `code`, and `label_N` for each column that may name the rows.
pub fn lookup_rows(lookup: &Lookup) -> String {
    // One character more than a label may have, so that a longer one shows.
    let label = |(at, label): (usize, &&Column)| {
        format!(
            ", CAST({} AS nvarchar({})) AS label_{at}",
            bracketed(&label.name),
            MAX_VALUE_CHARS + 1
        )
    };
    format!(
        "SELECT TOP ({MAX_LOOKUP_ROWS}) {} AS code{}\nFROM {}",
        as_text(&bracketed(&lookup.key.name)),
        lookup
            .labels
            .iter()
            .enumerate()
            .map(label)
            .collect::<String>(),
        unlocked(&lookup.table.name)
    )
}

/// For each `pair`, in the first rows that have both: how many `ids`, `texts` and `combinations`
/// there are, and in `labelled_ids` how many ids have their lookup row's label among their texts.
pub fn pairs(plan: &TablePlan, columns: &[ColumnPlan], pairs: &[Pair]) -> String {
    let cell =
        |alias: &str, column: &Column| as_text(&format!("{alias}.{}", bracketed(&column.name)));
    let folded =
        |alias: &str, column: &Column| format!("LOWER(LTRIM({})) {EXACTLY}", cell(alias, column));
    let (mut rows, mut joins, mut read) = (Vec::new(), BTreeSet::new(), BTreeMap::new());
    for (number, (at, id)) in pairs.iter().enumerate() {
        let (text, alias) = (
            columns[*at].column,
            format!(
                "l{}",
                plan.table.column_position(&id.column.name).unwrap_or(0)
            ),
        );
        let mut is_label = "0".to_owned();
        if let Some(lookup) = &id.lookup {
            let labels = Vec::from_iter(lookup.labels.iter().map(|label| folded(&alias, label)));
            is_label = format!(
                "CASE WHEN {} IN ({}) THEN 1 ELSE 0 END",
                folded("s", text),
                labels.join(", ")
            );
            joins.insert(format!(
                "\nLEFT JOIN {} AS {alias} WITH (NOLOCK) ON {} {EXACTLY} = {} {EXACTLY}",
                bracketed_name(&lookup.table.name),
                cell(&alias, lookup.key),
                cell("s", id.column)
            ));
        }
        rows.push(format!(
            "({number}, {} {EXACTLY}, {}, {is_label})",
            cell("s", id.column),
            folded("s", text)
        ));
        read.extend([text, id.column].map(|column| (&column.name, column)));
    }
    format!(
        "SELECT pair, COUNT(DISTINCT id) AS ids, COUNT(DISTINCT value) AS texts, COUNT(*) AS combinations,
  COUNT(DISTINCT CASE WHEN is_label = 1 THEN id END) AS labelled_ids
FROM (SELECT DISTINCT cell.pair, cell.id, cell.value, cell.is_label
FROM {}{}
CROSS APPLY (VALUES
  {}) AS cell (pair, id, value, is_label)
WHERE cell.id IS NOT NULL AND LEN(cell.value) > 0) AS cells
GROUP BY pair
{ONE_CORE}",
        first_rows(plan, PROBE_ROWS.min(plan.max_rows), read.into_values()),
        String::from_iter(joins),
        rows.join(",\n  ")
    )
}

/// `cell_N` for each column, as text.
pub fn sample_rows(plan: &TablePlan, columns: &[&ColumnPlan]) -> String {
    let cell = |(at, planned): (usize, &&ColumnPlan)| {
        let name = bracketed(&planned.column.name);
        match planned.kind {
            Kind::Time => format!("CONVERT(nvarchar(40), {name}, 126) AS cell_{at}"),
            _ => format!("{} AS cell_{at}", as_text(&name)),
        }
    };
    let cells: Vec<_> = columns.iter().enumerate().map(cell).collect();
    let (cells, table) = (cells.join(",\n  "), unlocked(&plan.table.name));
    format!("SELECT TOP ({SAMPLE_ROWS}) {cells}\nFROM {table}")
}

/// Turns columns into rows of `series`, `meaning` and `value`, so that one scan serves them all.
fn cells(plan: &TablePlan, limit: u32, series: &[Series]) -> String {
    let cell = |column: &Column| as_text(&format!("s.{}", bracketed(&column.name)));
    let row = |(at, series): (usize, &Series)| {
        let column = series.planned.column;
        let value = cell(column);
        let (meaning, value) = match series.subject {
            Subject::Values => (format!("LOWER(REPLACE({value}, N' ', N''))"), value),
            Subject::SpellingsOf(id) => (cell(id.column), value),
            Subject::MissingFrom(lookup) => {
                let is_known = format!(
                    "EXISTS (SELECT 1 FROM {} AS known WITH (NOLOCK) WHERE known.{} = s.{})",
                    bracketed_name(&lookup.table.name),
                    bracketed(&lookup.key.name),
                    bracketed(&column.name)
                );
                let missing = as_text(&format!("CASE WHEN NOT {is_known} THEN {value} END"));
                (value, missing)
            }
        };
        format!("({at}, {} {EXACTLY}, {value} {EXACTLY})", as_text(&meaning))
    };
    let rows: Vec<_> = series.iter().enumerate().map(row).collect();
    let mut columns: Vec<_> = series.iter().flat_map(Series::columns).collect();
    columns.sort_by_key(|column| &column.name);
    columns.dedup_by_key(|column| &column.name);
    format!(
        "(SELECT cell.series, cell.meaning, cell.value
FROM {}
CROSS APPLY (VALUES
  {}) AS cell (series, meaning, value)
WHERE cell.meaning IS NOT NULL AND cell.value IS NOT NULL) AS cells",
        first_rows(plan, limit, columns.into_iter()),
        rows.join(",\n  ")
    )
}

fn first_rows<'a>(
    plan: &TablePlan,
    limit: u32,
    columns: impl Iterator<Item = &'a Column>,
) -> String {
    let names: Vec<_> = columns.map(|column| bracketed(&column.name)).collect();
    let names = match names.is_empty() {
        true => "1 AS one".to_owned(),
        false => names.join(", "),
    };
    let table = unlocked(&plan.table.name);
    format!("(SELECT TOP ({limit}) {names} FROM {table}) AS s")
}

/// An expression that is 0 for a zero, and for text that is empty or only spaces.
fn size(planned: &ColumnPlan) -> Option<String> {
    let name = bracketed(&planned.column.name);
    match planned.kind {
        Kind::Bit | Kind::Integer | Kind::Fraction => Some(name),
        // Not `= ''`, which older collations also find true of emoji.
        Kind::Text => Some(format!("LEN({name})")),
        Kind::LegacyText => Some(format!("DATALENGTH({name})")),
        Kind::Time | Kind::Guid | Kind::Opaque => None,
    }
}

fn sign_of_life((planned, dead): &(&ColumnPlan, Dead)) -> String {
    let name = bracketed(&planned.column.name);
    match dead {
        Dead::NeverFilled => match (planned.kind, size(planned)) {
            (Kind::Text | Kind::LegacyText, Some(size)) => format!("{size} > 0"),
            _ => format!("{name} IS NOT NULL"),
        },
        Dead::Always { value, or_null } if *or_null => format!("{name} <> {value}"),
        Dead::Always { value, .. } => format!("({name} <> {value} OR {name} IS NULL)"),
    }
}

fn as_text(expression: &str) -> String {
    format!("CAST({expression} AS nvarchar({MAX_VALUE_CHARS}))")
}

fn unlocked(table: &ObjectName) -> String {
    format!("{} WITH (NOLOCK)", bracketed_name(table))
}
