//! What the code proves beside enums and joins, each with its evidence: for `explain` and `check`.

use super::detail::Detail;
use super::names::Tables;
use super::{document, formula, history, label};
use crate::config::{DescriptionLength, Style};
use crate::model::{Column, Evidence, Label, Table};

pub struct Statement<'a> {
    /// As the prompt words it.
    pub text: String,
    pub evidence: Vec<&'a Evidence>,
}

impl<'a> Statement<'a> {
    pub fn of_table(table: &'a Table, tables: Tables) -> Vec<Self> {
        let meaning = &table.meaning;
        let history = history::remark(table, tables).map(|text| Self {
            text,
            evidence: Vec::from_iter(meaning.history.iter().map(|own| &own.evidence)),
        });
        let formulas = meaning.formulas.iter().map(|own| Self {
            text: formula::remark(own),
            evidence: vec![&own.evidence],
        });
        let labels = Self::of_labels(label::remark(&meaning.labels), &meaning.labels);
        labels.into_iter().chain(history).chain(formulas).collect()
    }

    pub fn of_column(table: &'a Table, column: &'a Column) -> Vec<Self> {
        let meaning = &column.meaning;
        let unit = meaning.unit.as_ref().map(|unit| Self {
            text: format!("In {}", unit.name),
            evidence: unit.evidence.iter().collect(),
        });
        let detail = Detail::new(Style::default(), DescriptionLength::None);
        let json = (document::remark(table, column, &detail).zip(meaning.document.as_ref())).map(
            |(text, json)| Self {
                text,
                evidence: json.evidence.iter().collect(),
            },
        );
        let values = meaning.bindings().flat_map(|(_, binding)| &binding.values);
        let of_values = values.filter_map(|value| {
            let shown = label::of_value(&value.labels);
            let text = shown.map(|shown| format!("{} is shown as {shown}", value.name));
            Self::of_labels(text, &value.labels)
        });
        let labels = Self::of_labels(label::remark(&meaning.labels), &meaning.labels);
        [labels, unit, json]
            .into_iter()
            .flatten()
            .chain(of_values)
            .collect()
    }

    fn of_labels(text: Option<String>, labels: &'a [Label]) -> Option<Self> {
        Some(Self {
            text: text?,
            evidence: labels.iter().map(|label| &label.evidence).collect(),
        })
    }
}
