//! What a caller gives as tables: a plain list of names, or a model's reply.

use anyhow::{Result, ensure};

use super::names::{candidates, find, slip};
use super::reply;
use crate::model::{Table, nouns, simple_name};
use crate::tsql::split_name;

/// The tables in the order given, each once, and what was passed over.
///
/// Each name of a plain list must be right. Any other text is read as a model's reply, where only
/// a misspelt name is an error. The error lists every name that failed.
pub fn resolve(tables: &[Table], texts: &[impl AsRef<str>]) -> Result<(Vec<usize>, Vec<String>)> {
    let (mut results, mut passed_over) = (Vec::new(), Vec::new());
    for text in texts.iter().map(|text| text.as_ref().trim()) {
        if let Some(names) = plain_list(tables, text) {
            results.extend(names.into_iter().map(|name| find(tables, name)));
            continue;
        }
        let reading = reply::read(tables, text);
        if reading.tables.is_empty() && reading.misspelt.is_empty() {
            results.push(
                match reading.passed_over.is_empty() || !text.contains(['\n', ':', '<', '"']) {
                    true => find(tables, text),
                    false => Err(anyhow::anyhow!(
                        "no table was named; passed over {}",
                        reading.passed_over.join("; ")
                    )),
                },
            );
        }
        results.extend(reading.tables.into_iter().map(Ok));
        passed_over.extend(reading.passed_over);
        for (name, table) in reading.misspelt {
            // A model often writes `User` for `Users`.
            if nouns(simple_name(&name)) == nouns(&tables[table].name.name) {
                passed_over.push(spelling(&name, &tables[table]));
                results.push(Ok(table));
            } else {
                results.push(find(tables, &name));
            }
        }
    }
    let (mut found, mut faults) = (Vec::new(), Vec::new());
    for result in results {
        match result {
            Ok(table) if found.contains(&table) => {}
            Ok(table) => found.push(table),
            Err(fault) => faults.push(fault.to_string()),
        }
    }
    ensure!(faults.is_empty(), "{}", faults.join("\n"));
    ensure!(!found.is_empty(), "no table was named");
    Ok((found, passed_over))
}

/// For the list of what was passed over.
pub fn spelling(written: &str, table: &Table) -> String {
    format!(
        "the spelling `{written}`, which is taken for {}",
        table.name
    )
}

/// The names of a text that holds nothing else, as a person types them: `Users, dbo.Orders`.
fn plain_list<'a>(tables: &[Table], text: &'a str) -> Option<Vec<&'a str>> {
    // What comes before `dbo.Orders` would pass for the name of a database, whatever it is.
    let is_known = |name: &str| {
        let words = split_outside_brackets(name, |c| c.is_whitespace() || ",;".contains(c));
        (words.len() == 1 || split_name(name).is_none_or(|parts| parts.len() <= 2))
            && !candidates(tables, name).is_empty()
    };
    if is_known(text) {
        return Some(vec![text]);
    }
    let is_bare = |name: &str| {
        let mut parts = name.split('.').map(|part| part.trim_matches(['[', ']']));
        !text.contains('\n')
            && parts.all(|part| part.contains(char::is_alphabetic) && part.chars().all(is_in_name))
    };
    let mut names = Vec::new();
    for item in split_outside_brackets(text, |letter| matches!(letter, ',' | ';' | '\n')) {
        let item = item.trim();
        let mut parts = split_outside_brackets(item, char::is_whitespace);
        parts.retain(|part| !part.is_empty());
        let are_all_known = parts.iter().all(|part| is_known(part));
        let is_misspelt = !are_all_known
            && parts.len() > 1
            && is_bare(&parts.concat())
            && slip(tables, item).is_some();
        match is_known(item) || is_bare(item) || is_misspelt {
            true => names.push(item),
            false if are_all_known => names.extend(parts),
            false => return None,
        }
    }
    Some(names)
}

/// Chinese and the like do not count, since a run of their letters may be a whole sentence.
fn is_in_name(letter: char) -> bool {
    letter == '_' || letter.is_alphanumeric() && super::words::piece_length(letter).is_none()
}

fn split_outside_brackets(text: &str, is_separator: impl Fn(char) -> bool) -> Vec<&str> {
    let mut is_inside = false;
    let parts = text.split(|letter| {
        is_inside = letter == '[' || (is_inside && letter != ']');
        !is_inside && is_separator(letter)
    });
    parts.collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::ObjectName;

    fn resolved(text: &str) -> Result<Vec<usize>> {
        Ok(resolve(&tables(), &[text])?.0)
    }

    #[test]
    fn a_reply_may_say_more_than_names() {
        for reply in [
            "You need:\n1. **Orders** (the totals)\n2. Order Lines: the items\n3. Zebra",
            "```json\n{\"tables\": [\n \"dbo.Orders\",\n \"Order Lines\"\n]}\n```",
            "[\"Orders\", \"Zebra\", \"[Order Lines]\", \"orders\"]",
        ] {
            assert_eq!(reply::read(&tables(), reply).tables, [0, 1], "{reply}");
        }
    }

    fn tables() -> [Table; 6] {
        let names = [
            ("dbo", "Orders"),
            ("dbo", "Order Lines"),
            ("sales", "Orders"),
            ("sales", "Notes"),
            ("hr", "Notes"),
            ("dbo", "a,b"),
        ];
        names.map(|(schema, name)| Table {
            name: ObjectName::new(schema, name),
            ..Table::default()
        })
    }

    #[test]
    fn names_are_taken_as_a_model_writes_them() {
        for text in [
            "orders, order lines, SALES.orders",
            "[dbo].[Orders] [Order Lines] Shop.sales.Orders",
            "[\"dbo.Orders\", \"dbo.Order Lines\", \"sales.Orders\"]",
            "- `Orders`\n- **Order Lines**\n- \"sales\".\"Orders\", Orders.",
        ] {
            assert_eq!(resolved(text).unwrap(), [0, 1, 2], "{text}");
        }
        assert_eq!(resolved("[a,b], Orders").unwrap(), [5, 0]);
    }

    #[test]
    fn every_wrong_name_gets_its_remedy() {
        assert_eq!(
            resolved("Notes, OrderLine, Zebra").unwrap_err().to_string(),
            "`Notes` is ambiguous; write sales.Notes or hr.Notes\n\
             there is no table `OrderLine`; did you mean dbo.Order Lines or dbo.Orders or sales.Orders?\n\
             there is no table `Zebra`; the catalog lists them all"
        );
    }
}
