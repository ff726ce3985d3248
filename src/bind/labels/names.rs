//! The labels of tables and columns, from the attributes of their classes and members.

use std::collections::BTreeMap;

use super::wording::keep_distinct;
use super::{labels_of, report_faults};
use crate::bind::captions::{caption_of_column, caption_of_table};
use crate::bind::descriptions::{Siblings, adds_content, split_sentence};
use crate::bind::mapping::Placed;
use crate::csharp::{Caption, Index, Site};
use crate::model::{Descriptions, Label, Schema, letters};

/// What each class or member that maps to a table or a column would call it.
type Offers = BTreeMap<(usize, Option<usize>), Vec<Vec<Label>>>;

/// Comes after the descriptions, since a label is only worth what it adds to them.
pub fn name_columns_and_tables(index: &Index, placed: &[Placed], schema: &mut Schema) {
    let mut offers = Offers::new();
    for placed in placed {
        for (column, labels) in offered_by(index, placed) {
            offers
                .entry((placed.table, column))
                .or_default()
                .push(labels);
        }
    }
    for ((table, column), mut offered) in offers {
        let first = |labels: &Vec<Label>| letters(&labels[0].text);
        if offered
            .iter()
            .any(|other| first(other) != first(&offered[0]))
        {
            continue;
        }
        let (table, labels) = (&mut schema.tables[table], offered.swap_remove(0));
        let name = &table.name.name;
        match column.map(|at| &mut table.columns[at]) {
            Some(column) => {
                let (names, meaning) = (format!("{name} {}", column.name), &mut column.meaning);
                meaning.labels = telling(
                    labels,
                    &names,
                    &column.description,
                    &mut meaning.descriptions,
                );
            }
            None => {
                let meaning = &mut table.meaning;
                meaning.labels =
                    telling(labels, name, &table.description, &mut meaning.descriptions);
            }
        }
    }
}

/// The labels of an entity's table, and those of its columns by position.
fn offered_by(index: &Index, placed: &Placed) -> Vec<(Option<usize>, Vec<Label>)> {
    let class = &index[placed.entity.class];
    let labels = |caption: Caption, site: Site, symbol: &dyn Fn() -> String| {
        if let Some(text) = &caption.description {
            report_faults(index, text, &index.location(site));
        }
        let names = caption.name.iter().chain(&caption.short_name);
        let labels =
            names.flat_map(|text| labels_of(index, text, &symbol(), &index.location(site)));
        Some(Vec::from_iter(labels)).filter(|labels| !labels.is_empty())
    };
    let mut of_columns = Vec::from_iter(placed.columns.iter().filter_map(|(property, column)| {
        let id = property.member?;
        let caption = caption_of_column(index, class.id, id);
        let labels = labels(caption, index[id].site, &|| index.symbol(id))?;
        Some((&*property.name, *column, labels))
    }));
    let texts = (of_columns.iter()).map(|(name, _, labels)| (*name, Some(labels[0].text.clone())));
    if of_columns.len() > 1 {
        let siblings = Siblings::new(&class.name, texts);
        of_columns.retain(|(name, _, labels)| !siblings.is_pasted(name, &labels[0].text));
    }
    let of_table = (!placed.entity.shares_table).then(|| {
        let caption = caption_of_table(index, class.id);
        labels(caption, class.sites[0], &|| class.full_name.clone())
    });
    let of_columns = of_columns
        .into_iter()
        .map(|(_, at, labels)| (Some(at), labels));
    Vec::from_iter(of_columns.chain(of_table.flatten().map(|labels| (None, labels))))
}

/// Those that add to the names and the descriptions. Where the code has no description, the
/// neutral label is one.
fn telling(
    mut labels: Vec<Label>,
    names: &str,
    from_database: &Option<String>,
    descriptions: &mut Descriptions,
) -> Vec<Label> {
    let said = [from_database, &descriptions.from_code].map(|text| text.as_deref().unwrap_or(""));
    let said = format!("{names} {} {}", said[0], split_sentence(said[1]).0);
    keep_distinct(&mut labels);
    labels.retain(|label| adds_content(&label.text, &said));
    let can_describe = |l: &Label| l.language.is_none() && split_sentence(&l.text).1.is_none();
    if descriptions.from_code.is_none() && labels.first().is_some_and(can_describe) {
        descriptions.from_code = Some(labels.remove(0).text);
    }
    labels
}
