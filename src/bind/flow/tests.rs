use std::fs;
use std::path::Path;

use super::*;
use crate::bind::mapping;
use crate::schema::{self, ReadOptions, Source};
use crate::sources::{self, CodeOptions};
use crate::{csharp, orm};

#[test]
fn reading_only_along_trails_finds_what_reading_everything_does() {
    let cases = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases");
    let groups = ["usage", "orms"].map(|group| fs::read_dir(cases.join(group)).unwrap());
    let mut claims = 0;
    for case in groups
        .into_iter()
        .flatten()
        .map(|entry| entry.unwrap().path())
    {
        let folder = tempfile::tempdir().unwrap();
        unpack(&fs::read_to_string(&case).unwrap(), folder.path());
        let (on_demand, whole) = both_ways(folder.path());
        assert_eq!(on_demand, whole, "{}", case.display());
        claims += whole.len();
    }
    assert!(claims > 100);
}

fn unpack(case: &str, folder: &Path) {
    for (name, text) in case
        .split("\n-- ")
        .filter_map(|file| file.split_once(" --\n"))
    {
        let path = folder.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
}

fn both_ways(folder: &Path) -> (Vec<String>, Vec<String>) {
    let (encoding, warnings) = (encoding_rs::UTF_8, &mut Vec::new());
    let options = CodeOptions {
        encoding,
        include_tests: false,
    };
    let code = sources::load_code(&[folder.join("code")], &options, warnings).unwrap();
    let index = Index::new(code, warnings);
    let source = Source::parse("db", folder).unwrap();
    let schema = schema::read(&[source], &ReadOptions::default(), warnings).unwrap();
    csharp::on_deep_stack(|| {
        let models = orm::models(&index);
        let mappings = mapping::mappings(&mapping::place(&models, &schema), &schema);
        let context = Context::new(&index, &schema, &mappings);
        let describe = |members| {
            let claims = grow(&context, &mut Reach::new(&context), members).claims;
            claims.iter().map(|claim| format!("{claim:?}")).collect()
        };
        let everything = index.members().map(|member| member.id).collect();
        (
            describe(seeds::seeds(&context, &mut Reach::new(&context))),
            describe(everything),
        )
    })
}
