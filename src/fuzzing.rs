//! What the targets in `.ci/fuzz/` call. It exists only under `--cfg fuzzing`.

use std::path::Path;

use crate::csharp::{Index, on_deep_stack};
use crate::mssql::ConnectionString;
use crate::{schema, tsql};

/// Runs the text as a script, and then reads it as a command against the schema that it made.
pub fn tsql(text: &str) {
    tsql::links(text, &schema::read_script_text(text), &[]);
    tsql::parse_object_name(text);
}

/// Parses the text, and writes out the result or the error.
pub fn connection_string(text: &str) {
    ConnectionString::resembles(text);
    let shown = match ConnectionString::parse(text) {
        Ok(parsed) => parsed.to_string(),
        Err(error) => format!("{error:#}"),
    };
    assert!(!shown.is_empty());
}

/// Indexes the text as one file, lowers every body, and folds every constant.
pub fn csharp(text: &str) {
    index_as("a.cs", text);
}

/// The same for a view, and for a component.
pub fn razor(text: &str) {
    index_as("a.cshtml", text);
    index_as("a.razor", text);
}

fn index_as(name: &str, text: &str) {
    on_deep_stack(|| {
        let index = Index::of_file(Path::new(name), text.to_owned(), &mut Vec::new());
        for member in index.members() {
            for code in &member.code {
                index.body(code);
            }
        }
        index.enums();
    });
}
