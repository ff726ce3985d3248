//! Rewrites that must change no verdict, on the test cases and on generated applications.

mod generated;
mod rewritten;
mod tables;

use std::collections::BTreeMap;
use std::fs;

use proptest::test_runner::{Config, RngSeed};

use super::Library;
use crate::csharp::Index;
use crate::model::{Literal, Schema};
use crate::notes::Notes;
use crate::sources::{self, CodeOptions};
use crate::{bind, schema};

/// Paths and texts. The schema is in the files that end in `.sql`.
type Files = Vec<(String, String)>;

/// By the positions of table and column, so that names can change: whether the list is complete,
/// and its values.
type Verdicts = BTreeMap<(usize, usize), (bool, Vec<(Literal, String)>)>;

fn config(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 50,
        ..Config::default()
    }
}

fn index(files: &Files) -> Option<Index> {
    let folder = tempfile::tempdir().unwrap();
    for (path, text) in files {
        let path = folder.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    let options = CodeOptions::default();
    let code = sources::load_code(&[folder.path().to_owned()], &options, &mut Vec::new()).ok()?;
    Some(Index::new(code, &mut Vec::new()))
}

fn read_schema(files: &Files) -> Schema {
    let scripts = files.iter().filter(|file| file.0.ends_with(".sql"));
    schema::read_script_text(
        &scripts
            .map(|file| format!("{}\nGO\n", file.1))
            .collect::<String>(),
    )
}

fn verdicts(files: &Files) -> Verdicts {
    let (mut schema, library) = (read_schema(files), Library::new(&[]).unwrap());
    bind::bind(
        index(files).as_ref(),
        &library,
        &Notes::default(),
        &mut schema,
        &mut Vec::new(),
        || (),
    );
    let mut verdicts = Verdicts::new();
    for (table_at, table) in schema.tables.iter().enumerate() {
        for (column_at, column) in table.columns.iter().enumerate() {
            let values = table.known_values(column).into_iter();
            let mut values: Vec<_> = values
                .map(|(stored, name)| (stored.clone(), name.unwrap_or_default().to_owned()))
                .collect();
            values.sort();
            let is_complete = column
                .meaning
                .binding
                .as_ref()
                .is_some_and(|binding| binding.complete);
            verdicts.extend(
                (!values.is_empty()).then_some(((table_at, column_at), (is_complete, values))),
            );
        }
    }
    verdicts
}
