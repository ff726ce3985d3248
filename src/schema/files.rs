//! Tells which kind of source a path is.

use std::path::Path;

use anyhow::Result;

use super::catalog::Catalog;
use super::{Draft, ReadOptions};
use crate::model::{Location, Warning};
use crate::sources::read_text;
use crate::tsql::Parser;
use crate::tsql::ast::Statement;

pub fn read(path: &Path, options: &ReadOptions, warnings: &mut Vec<Warning>) -> Result<Draft> {
    let mut catalog = Catalog::default();
    for entry in walkdir::WalkDir::new(path).sort_by_file_name() {
        let file = entry?.into_path();
        if !file
            .extension()
            .is_some_and(|e| e.eq_ignore_ascii_case("sql"))
        {
            continue;
        }
        let text = read_text(&file, options.encoding, warnings)?;
        let location = Location::file(file);
        let mut parser = Parser::new(&text);
        while let Some((_, statement)) = parser.next_statement() {
            if let Statement::Define(definition) = statement {
                catalog.apply(&definition, &location).ok();
            }
        }
    }
    Ok(catalog.into())
}
