//! States once the columns that many tables have alike, such as who made a row and when.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::names::{self, Wish};
use super::{CONVENTION_BYTES, MIN_SAVED_BYTES, signature};
use crate::model::{is_content, words};
use crate::render::shown::{ColumnContext, TableContext};

const MIN_TABLES: usize = 3;
/// A smaller group is hardly longer than its name.
const MIN_GROUP_BYTES: usize = 60;
const MENTION_BYTES: usize = 16;
/// A column joins a group if this share of the group's tables have it. It is below 100 so that a
/// table which lacks one column drops out alone, and the group stays the same for the others.
const MIN_PERCENT_KEPT: usize = 80;

#[derive(Serialize)]
pub struct Group {
    name: String,
    pub columns: Vec<ColumnContext>,
}

/// One column, as several tables have it.
struct Line {
    signature: String,
    /// In ascending order.
    tables: Vec<usize>,
}

/// Lines, and the tables that have them all.
struct Cluster {
    lines: Vec<usize>,
    tables: Vec<usize>,
}

pub fn fold(tables: &mut [TableContext]) -> Vec<Group> {
    if tables.len() < MIN_TABLES {
        return Vec::new();
    }
    let (lines, layouts) = lines_of(tables);
    let clusters = clusters(&lines, &layouts);
    let mut groups = Vec::new();
    let mut contents = Vec::new();
    let mut cluster_of = vec![None; lines.len()];
    for (number, cluster) in clusters.iter().enumerate() {
        (cluster.lines.iter()).for_each(|&line| cluster_of[line] = Some(number));
        let first = cluster.tables[0];
        let members = (tables[first].columns.iter().zip(&layouts[first]))
            .filter(|(_, line)| line.is_some_and(|line| cluster_of[line] == Some(number)));
        let columns = Vec::from_iter(members.map(|(column, _)| column.clone()));
        let signatures = cluster.lines.iter().map(|&line| &*lines[line].signature);
        let mut signatures = Vec::from_iter(signatures);
        signatures.sort_unstable();
        contents.push(signatures.concat());
        groups.push(Group {
            name: commonest_word(&columns),
            columns,
        });
    }
    let wishes =
        (groups.iter().zip(&contents).zip(&clusters)).map(|((group, content), cluster)| {
            let (name, uses) = (group.name.clone(), cluster.tables.len());
            Wish {
                name,
                content,
                uses,
            }
        });
    let names = names::grant(&Vec::from_iter(wishes));
    for (at, (table, layout)) in tables.iter_mut().zip(&layouts).enumerate() {
        let mut layout = layout.iter();
        table.columns.retain(|_| {
            let number = layout.next().and_then(|&line| cluster_of[line?]);
            let held = number.filter(|&number| clusters[number].tables.binary_search(&at).is_ok());
            table.groups.extend(held.map(|at| names[at].clone()));
            held.is_none()
        });
        table.groups.sort();
        table.groups.dedup();
    }
    (groups.iter_mut().zip(names)).for_each(|(group, name)| group.name = name);
    groups.sort_by(|a, b| a.name.cmp(&b.name));
    groups
}

/// The distinct lines, and the line of each column that may be grouped. A primary key never is.
fn lines_of(tables: &[TableContext]) -> (Vec<Line>, Vec<Vec<Option<usize>>>) {
    let mut lines = Vec::new();
    let mut numbers = FxHashMap::default();
    let mut layouts = Vec::new();
    for (at, table) in tables.iter().enumerate() {
        let mut line_of = |column: &ColumnContext| {
            let null = column
                .nullable
                .map_or("", |can| if can { "?" } else { "!" });
            let number = *numbers
                .entry(format!("{}\0{null}", signature(column)))
                .or_insert_with_key(|signature| {
                    lines.push(Line {
                        signature: signature.clone(),
                        tables: Vec::new(),
                    });
                    lines.len() - 1
                });
            lines[number].tables.push(at);
            number
        };
        layouts.push(Vec::from_iter(table.columns.iter().map(|column| {
            (!table.is_view && !column.primary_key).then(|| line_of(column))
        })));
    }
    (lines, layouts)
}

/// Each cluster starts from the commonest line that is left, and takes the lines that nearly always
/// come with it. Only that line's tables are searched, so tables are never compared in pairs.
fn clusters(lines: &[Line], layouts: &[Vec<Option<usize>>]) -> Vec<Cluster> {
    let mut is_free = Vec::from_iter(lines.iter().map(|line| line.tables.len() >= MIN_TABLES));
    let mut leaders = Vec::from_iter((0..lines.len()).filter(|&line| is_free[line]));
    leaders.sort_by_key(|&line| (Reverse(lines[line].tables.len()), &lines[line].signature));
    let mut clusters = Vec::new();
    for leader in leaders {
        if !std::mem::take(&mut is_free[leader]) {
            continue;
        }
        let mut cluster = Cluster {
            lines: vec![leader],
            tables: lines[leader].tables.clone(),
        };
        let fewest = (cluster.tables.len() * MIN_PERCENT_KEPT).div_ceil(100);
        let mut together = FxHashMap::<usize, usize>::default();
        let beside = cluster.tables.iter().flat_map(|&table| &layouts[table]);
        for &line in beside.flatten().filter(|&&line| is_free[line]) {
            *together.entry(line).or_default() += 1;
        }
        let mut followers = Vec::from_iter(together.into_iter().filter(|&(_, n)| n >= fewest));
        followers.sort_by_key(|&(line, count)| (Reverse(count), &lines[line].signature));
        for (line, _) in followers {
            let mut kept = cluster.tables.clone();
            kept.retain(|table| lines[line].tables.binary_search(table).is_ok());
            if kept.len() >= fewest {
                cluster.lines.push(line);
                cluster.tables = kept;
            }
        }
        if pays(&cluster, lines) {
            cluster.lines.iter().for_each(|&line| is_free[line] = false);
            clusters.push(cluster);
        }
    }
    clusters
}

fn pays(cluster: &Cluster, lines: &[Line]) -> bool {
    let sizes = cluster.lines.iter().map(|&at| lines[at].signature.len());
    let (size, uses) = (sizes.sum::<usize>(), cluster.tables.len());
    cluster.lines.len() > 1
        && size >= MIN_GROUP_BYTES
        && size * (uses - 1) >= MENTION_BYTES * (uses + 1) + MIN_SAVED_BYTES + CONVENTION_BYTES
}

/// `created`, for `CreatedBy` and `CreatedOn`. Of equals, the first.
fn commonest_word(columns: &[ColumnContext]) -> String {
    let all = columns.iter().flat_map(|column| words(&column.name));
    let all = Vec::from_iter(all.filter(|word| is_content(word) && word != "id"));
    let mut counts = FxHashMap::<&str, usize>::default();
    (all.iter()).for_each(|word| *counts.entry(word).or_default() += 1);
    let commonest = all.iter().min_by_key(|word| Reverse(counts[word.as_str()]));
    commonest.map_or("columns", String::as_str).to_owned()
}
