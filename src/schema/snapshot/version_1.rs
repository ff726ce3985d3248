//! Format 1 differs only in its procedures: it kept where a parameter or a result meets a column.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::{ColumnPath, Name};
use crate::model::{
    self, ColumnName, SqlJoin, SqlLinks, SqlSource, SqlTest, SqlValue, SqlWrite, sort_distinct,
};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Procedure {
    name: Name,
    #[serde(default)]
    parameters: Vec<String>,
    #[serde(default)]
    links: Vec<Link>,
    #[serde(default)]
    result_sets: Vec<Vec<ResultColumn>>,
    #[serde(default)]
    joins: Vec<(ColumnPath, ColumnPath)>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Link {
    parameter: String,
    role: Role,
    column: ColumnPath,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Role {
    Written,
    Compared,
    Read,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ResultColumn {
    name: String,
    source: Option<ColumnPath>,
}

/// The links are never whole, since whatever else the procedure wrote was not saved.
impl From<Procedure> for model::Procedure {
    fn from(procedure: Procedure) -> Self {
        let mut links = SqlLinks::default();
        let mut column = |path: ColumnPath| {
            let column = ColumnName::from(path);
            links.tables.push(column.table.clone());
            column
        };
        let mut outputs: BTreeMap<String, SqlValue> = BTreeMap::new();
        for link in procedure.links {
            let column = column(link.column);
            let value = vec![SqlSource::Parameter(link.parameter.clone())];
            match link.role {
                Role::Written => links.writes.push(SqlWrite {
                    column,
                    value,
                    row: Vec::new(),
                }),
                Role::Compared => links.tests.push(SqlTest {
                    column,
                    value,
                    unless: Vec::new(),
                    is_mask: false,
                }),
                Role::Read => {
                    let output = outputs.entry(link.parameter).or_default();
                    output.push(SqlSource::Column(column));
                }
            }
        }
        outputs.values_mut().for_each(sort_distinct);
        links.outputs = outputs.into_iter().collect();
        for results in procedure.result_sets {
            let results = results.into_iter().map(|result| {
                let source = result.source.map(&mut column);
                model::ResultColumn {
                    name: result.name,
                    value: vec![source.map_or(SqlSource::Unknown, SqlSource::Column)],
                }
            });
            links.result_sets.push(results.collect());
        }
        for (left, right) in procedure.joins {
            links.joins.push(SqlJoin {
                left: column(left),
                right: column(right),
                when: None,
            });
        }
        links.settle();
        Self {
            name: procedure.name.0,
            parameters: procedure.parameters,
            links,
        }
    }
}
