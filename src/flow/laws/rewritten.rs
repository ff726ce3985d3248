//! Each test case, with other spacing, other names, another order, and an unrelated file.

use std::path::Path;

use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};
use rayon::prelude::*;

use super::*;
use crate::csharp::{Lexer, MemberKind, Token, TypeKind};

const FILLERS: [&str; 5] = [
    "",
    " ",
    "\n\t",
    " /* (int) Enum.Parse \"SELECT\" */ ",
    " // nothing\r\n",
];
const UNRELATED: &str = "namespace Elsewhere.Entirely;
    enum Tide { Ebb = 1, Flood = 2 }
    class Gauge {
        public int Status { get; set; }
        public void Read(Tide tide) { Status = (int)tide; Show((int)Tide.Ebb); Show(Status * 2); }
        static string Show(int level) => level.ToString();
    }";

fn holds_for_each_case(rewrite: impl Fn(&Files, &mut TestRng) -> Files + Sync) {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases");
    let folders = ["flow", "usage"].map(|group| fs::read_dir(root.join(group)).unwrap());
    let cases: Vec<_> = folders
        .into_iter()
        .flatten()
        .map(|entry| entry.unwrap().path())
        .collect();
    let compared = cases.par_iter().map(|case| {
        let text = fs::read_to_string(case).unwrap();
        let sections = text
            .split("\n-- ")
            .filter_map(|section| section.split_once(" --\n"));
        let files: Files = sections
            .map(|(path, text)| (path.to_owned(), text.to_owned()))
            .collect();
        let rewritten = rewrite(
            &files,
            &mut TestRng::deterministic_rng(RngAlgorithm::ChaCha),
        );
        let expected = verdicts(&files);
        assert_eq!(
            verdicts(&rewritten),
            expected,
            "{}: {rewritten:#?}",
            case.display()
        );
        if rewritten == files {
            0
        } else {
            expected.len()
        }
    });
    assert!(
        compared.sum::<usize>() > 100,
        "the rewrite changes too little"
    );
}

fn in_code(files: &Files, mut change: impl FnMut(&str) -> String) -> Files {
    let changed = |(path, text): &(String, String)| {
        (
            path.clone(),
            if path.ends_with(".cs") {
                change(text)
            } else {
                text.clone()
            },
        )
    };
    files.iter().map(changed).collect()
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_')
}

fn renamed(text: &str, names: &[String]) -> String {
    let parts = text
        .split_inclusive(|c: char| !c.is_alphanumeric() && c != '_')
        .map(|part| {
            let word = words(part).next().unwrap_or_default();
            match names.iter().position(|name| name == word) {
                Some(at) => format!("{}q{at}{}", &word[..1], &part[word.len()..]),
                None => part.to_owned(),
            }
        });
    parts.collect()
}

#[test]
fn spaces_and_comments_change_nothing() {
    holds_for_each_case(|files, random| {
        in_code(files, |text| {
            let (mut spaced, mut from) = (String::new(), 0);
            for (token, range) in Lexer::new(text) {
                if matches!(token, Token::Mark(mark) if b"()[]{},;".contains(&mark)) {
                    let [before, after] =
                        [(); 2].map(|()| FILLERS[random.next_u32() as usize % FILLERS.len()]);
                    spaced.extend([
                        &text[from..range.start],
                        before,
                        &text[range.clone()],
                        after,
                    ]);
                    from = range.end;
                }
            }
            spaced + &text[from..]
        })
    });
}

#[test]
fn the_names_of_enums_methods_and_parameters_change_nothing() {
    holds_for_each_case(|files, _| {
        let Some(index) = index(files) else {
            return files.clone();
        };
        let enums = index
            .enums()
            .into_iter()
            .map(|own| crate::model::simple_name(&own.id).to_owned());
        let methods = index
            .members()
            .filter(|member| member.kind == MemberKind::Method && !member.modifiers.is_override)
            .collect::<Vec<_>>();
        let private = methods
            .iter()
            .filter(|method| method.modifiers.is_private)
            .map(|method| method.name.to_string());
        let parameters = methods
            .iter()
            .flat_map(|method| &method.parameters)
            .map(|parameter| parameter.name.to_string());
        // A name is free to change unless SQL, a member or a package goes by it too.
        let is_taken = |name: &String| {
            let is_in_sql = |(path, text): &(String, String)| {
                let quoted = Lexer::new(text)
                    .filter(|token| token.0 == Token::Quoted)
                    .map(|token| &text[token.1]);
                let mut texts = quoted.chain(path.ends_with(".sql").then_some(text.as_str()));
                texts.any(|text| words(text).any(|word| word.eq_ignore_ascii_case(name)))
            };
            let is_member = index
                .members()
                .any(|member| member.name == *name && member.holds_value());
            let is_type = index
                .types_named(name)
                .iter()
                .any(|&ty| index[ty].kind == TypeKind::Enum);
            name == "value"
                || is_member
                || files
                    .iter()
                    .any(|file| is_in_sql(file) || !is_type && file.1.contains(&format!(".{name}")))
        };
        let names: Vec<_> = enums
            .chain(private)
            .chain(parameters)
            .filter(|name| !is_taken(name))
            .collect();
        in_code(files, |text| renamed(text, &names))
    });
}

#[test]
fn the_name_of_a_number_column_changes_nothing() {
    holds_for_each_case(|files, _| {
        let (schema, Some(index)) = (read_schema(files), index(files)) else {
            return files.clone();
        };
        let columns = schema
            .tables
            .iter()
            .flat_map(|table| &table.columns)
            .filter(|column| column.is_whole_number());
        let is_free = |name: &String| {
            let is_spelled_otherwise = files
                .iter()
                .flat_map(|file| words(&file.1))
                .any(|word| word != name && word.eq_ignore_ascii_case(name));
            let is_member = index.members().any(|member| {
                member.name == *name
                    && (member.kind == MemberKind::EnumMember || member.modifiers.is_static)
            });
            !is_spelled_otherwise
                && !is_member
                && !name.ends_with("Id")
                && index.types_named(name).is_empty()
                && !schema.tables.iter().any(|table| table.name.name == *name)
        };
        let names: Vec<_> = columns
            .map(|column| column.name.clone())
            .filter(is_free)
            .collect();
        files
            .iter()
            .map(|(path, text)| (path.clone(), renamed(text, &names)))
            .collect()
    });
}

#[test]
fn the_order_of_files_and_an_unrelated_one_change_nothing() {
    holds_for_each_case(|files, _| {
        let moved =
            files
                .iter()
                .enumerate()
                .map(|(at, (path, text))| match path.rsplit_once('/') {
                    Some((folder, name)) if name.ends_with(".cs") => {
                        (format!("{folder}/{}{name}", 99 - at), text.clone())
                    }
                    _ => (path.clone(), text.clone()),
                });
        moved
            .chain([("code/Unrelated.cs".to_owned(), UNRELATED.to_owned())])
            .collect()
    });
}
