//! Tells what `export` wrote from what people and other tools write in the same formats.
//!
//! A format with comments carries a mark. The others are known by the layout that we give them.

use serde_json::Value;

use super::{bird, dbt, descriptions};

/// Whether `export` wrote this file, in any of its one-file formats.
pub fn is_export(text: &str) -> bool {
    let first_line = descriptions::OPENING.lines().next();
    text.lines().next() == first_line
        || text.lines().take(2).any(|line| line == dbt::MARK)
        || is_unmarked_dbt(text)
        || is_m_schema(text)
}

/// The tables of a `tables.json` that `export` wrote, and the name of its database.
pub fn bird_tables(text: &str) -> Option<(String, Vec<String>)> {
    let [mut database]: [Value; 1] = serde_json::from_str(text).ok()?;
    let tables = serde_json::from_value(database.get_mut("table_names_original")?.take()).ok()?;
    let id = database["db_id"].as_str()?;
    let opening = format!(
        "[\n  {{\n    \"db_id\": {},\n    \"table_names_original\": [",
        Value::from(id)
    );
    text.starts_with(&opening).then(|| (id.to_owned(), tables))
}

pub fn is_bird_description(text: &str) -> bool {
    text.lines().next() == Some(&bird::HEADER.join(","))
}

/// A dbt file of ours that has no mark is known by having only these keys, each at its own depth.
fn is_unmarked_dbt(text: &str) -> bool {
    const LINES: [&str; 13] = [
        "- name:",
        "  database:",
        "  schema:",
        "  tables:",
        "  - name:",
        "    identifier:",
        "    description:",
        "    columns:",
        "    - name:",
        "      quote:",
        "      data_type:",
        "      config:",
        "      data_tests:",
    ];
    let Some(rest) = text.strip_prefix("version: 2\nsources:\n") else {
        return false;
    };
    // Deeper lines are descriptions and tests.
    let is_ours = |line: &str| {
        LINES.iter().any(|start| line.starts_with(start)) || line.starts_with("      ")
    };
    let has_other_test = |line: &str| {
        let test = line.strip_prefix("      - ");
        test.is_some_and(|test| ["unique", "not_null"].contains(&test))
    };
    rest.lines()
        .all(|line| is_ours(line) && !has_other_test(line))
        && ["\n  schema: ", "\n      data_type: "]
            .iter()
            .all(|key| rest.contains(key))
        && !rest.contains("\n      tests:")
}

/// The format's own library lists example values, which we never do.
fn is_m_schema(text: &str) -> bool {
    let is_text = text.starts_with("【DB_ID】 ") && text.lines().nth(1) == Some("【Schema】");
    let is_json = text.starts_with("{\n  \"db_id\": ")
        && text.lines().nth(2) == Some("  \"schema\": null,")
        && text.ends_with("}\n");
    let examples = if is_text {
        "Examples: ["
    } else {
        "\"examples\": [\n"
    };
    (is_text || is_json) && !text.contains(examples)
}
