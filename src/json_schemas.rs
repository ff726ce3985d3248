//! Keeps the JSON Schemas in `schemas/` current with the types that they are generated from.

use std::path::Path;
use std::{env, fs};

use schemars::schema_for;

use crate::artifacts::{Document, Manifest};
use crate::config::ConfigFile;
use crate::notes::NotesFile;

#[test]
fn the_published_schemas_are_current() {
    let schemas = [
        ("schema", schema_for!(Document)),
        ("manifest", schema_for!(Manifest)),
        ("config", schema_for!(ConfigFile)),
        ("notes", schema_for!(NotesFile)),
    ];
    for (name, schema) in schemas {
        let path =
            Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("schemas/{name}.schema.json"));
        let generated = serde_json::to_string_pretty(&schema).unwrap() + "\n";
        if env::var_os("UPDATE_SCHEMAS").is_some() {
            fs::write(&path, &generated).unwrap();
        }
        assert!(
            fs::read_to_string(&path).is_ok_and(|committed| committed == generated),
            "{} is out of date; run `UPDATE_SCHEMAS=1 cargo test --lib json_schemas`",
            path.display()
        );
    }
}
