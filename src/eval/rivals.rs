//! What a careful person would give a model without schemagloss.

use std::fmt::Write;

use anyhow::{Result, ensure};

use crate::model::{
    Column, EnumDefinition, Model, Table, TableKind, cut_before, holds_secret, same_name,
};
use crate::profile::Profile;
use crate::render::one_line;
use crate::tsql::{quote_name, table_name};

/// All that the database itself declares: types, defaults, keys, CHECK constraints and views.
pub fn ddl(model: &Model) -> String {
    let mut text = "-- Microsoft SQL Server database. Write T-SQL, using only these tables and \
        columns.\n-- Write text literals as N'text'.\n"
        .to_owned();
    if let Some(level) = model.compatibility_level {
        text += &format!("-- Its compatibility level is {level}.\n");
    }
    for table in &model.tables {
        text += &match table.kind {
            TableKind::Table => create_table(model, table),
            TableKind::View => create_view(table),
        };
    }
    text
}

fn names<'a>(names: impl IntoIterator<Item = &'a String>) -> String {
    Vec::from_iter(names.into_iter().map(|name| quote_name(name))).join(", ")
}

fn create_table(model: &Model, table: &Table) -> String {
    let column = |column: &Column| format!("{} {}", quote_name(&column.name), column.definition());
    let mut lines = Vec::from_iter(table.columns.iter().map(column));
    if !table.primary_key.is_empty() {
        lines.push(format!("PRIMARY KEY ({})", names(&table.primary_key)));
    }
    lines.extend((table.unique_keys.iter()).map(|key| format!("UNIQUE ({})", names(key))));
    for key in &table.foreign_keys {
        let target = model.table(&key.referenced_table);
        lines.extend(target.map(|target| {
            let (own, others) = (names(&key.columns), names(&key.referenced_columns));
            format!(
                "FOREIGN KEY ({own}) REFERENCES {} ({others})",
                table_name(target)
            )
        }));
    }
    lines.extend(table.checks.iter().map(|check| format!("CHECK ({check})")));
    format!(
        "\nCREATE TABLE {} (\n {}\n);\n",
        table_name(table),
        lines.join(",\n ")
    )
}

fn create_view(view: &Table) -> String {
    let columns = names(view.columns.iter().map(|column| &column.name));
    let definition = view.definition.as_deref().unwrap_or("AS …");
    format!(
        "\nCREATE VIEW {} ({columns}) {definition};\n",
        table_name(view)
    )
}

/// Up to any secret, as in the artifacts.
fn comment(description: &Option<String>) -> Option<String> {
    let mut kept = description.clone();
    cut_before(&mut kept, holds_secret);
    kept.map(|text| format!("// {}", one_line(&text)))
}

/// As C#, with every value worked out and the comments kept.
pub fn enums(enums: &[EnumDefinition]) -> Result<String> {
    ensure!(
        !enums.is_empty(),
        "the arm `pasted` needs the application's enums, and the code has none; check --code"
    );
    let mut text = "\n// The enums of the C# application that uses this database.\n".to_owned();
    for definition in enums {
        text.push('\n');
        if let Some(comment) = comment(&definition.description) {
            writeln!(text, "{comment}")?;
        }
        let flags = if definition.flags { "[Flags] " } else { "" };
        writeln!(text, "{flags}enum {} {{", definition.id)?;
        for member in &definition.members {
            let obsolete = if member.obsolete { "[Obsolete] " } else { "" };
            let value = member.value.map(|value| format!(" = {value}"));
            let comment = comment(&member.description).map(|text| format!(" {text}"));
            let [value, comment] = [value, comment].map(Option::unwrap_or_default);
            writeln!(text, " {obsolete}{}{value},{comment}", member.name)?;
        }
        text.push_str("}\n");
    }
    Ok(text)
}

/// Only of the columns that the artifacts have, since a profile may be older than a note that hides one.
pub fn samples(model: &Model, profile: &Profile) -> Result<String> {
    let mut text = String::new();
    for table in &model.tables {
        let rows = profile.sample_rows(&table.name);
        let Some(first) = rows.first() else {
            continue;
        };
        let shown = (table.columns.iter()).filter(|c| c.meaning.show_values != Some(false));
        let (columns, keys): (Vec<_>, Vec<_>) = shown
            .filter_map(|c| Some((&c.name, first.keys().find(|key| same_name(key, &c.name))?)))
            .unzip();
        writeln!(text, "-- {} ({})", table_name(table), names(columns))?;
        for row in rows {
            let cell = |key: &&String| row.get(*key).and_then(Option::as_deref).unwrap_or("NULL");
            let cells = Vec::from_iter(keys.iter().map(cell));
            writeln!(text, "--  {}", one_line(&cells.join(" | ")))?;
        }
    }
    ensure!(
        !text.is_empty(),
        "the arm `samples` needs rows, and the profile has none; save some with \
         `schemagloss profile --sample TABLE`"
    );
    Ok(format!(
        "\n-- Sample rows. Every letter is masked as X or x, and every digit as 9.\n{text}"
    ))
}
