//! The example, saved as people and their tools save files, gives the prompt of the clean one.

use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use walkdir::WalkDir;

use crate::project::{Project, Run, assert_contains};

const CONFIGURATION: &str = "code = 'src'\nschema = 'db'\nnotes = 'notes.toml'\n";
const NOTES: &str = "[columns.\"Orders.Id\"]\ndescription = \"Номер заказа\"\n";
/// The example is all ASCII, which most encodings agree on.
const CYRILLIC_CODE: &str = "public enum Смена { День, Ночь }
public class Shift { public int Id { get; set; } public Смена Kind { get; set; } }
public class Rota : Microsoft.EntityFrameworkCore.DbContext {
    public Microsoft.EntityFrameworkCore.DbSet<Shift> Shifts { get; set; }
}
";
const CYRILLIC_SCRIPT: &str = "CREATE TABLE Shifts (Id int PRIMARY KEY, Kind int, Склад int)\n";

static CLEAN: LazyLock<String> = LazyLock::new(|| prompt(&saved(|_, text| text.into()), ""));

/// Paths and texts.
fn example() -> Vec<(String, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/shop");
    let added = [
        ("schemagloss.toml", CONFIGURATION),
        ("notes.toml", NOTES),
        ("src/Shop/Shift.cs", CYRILLIC_CODE),
        ("db/004_shifts.sql", CYRILLIC_SCRIPT),
    ];
    let entries = WalkDir::new(&root).into_iter().map(Result::unwrap);
    (entries.filter(|entry| entry.file_type().is_file()))
        .map(|file| {
            let path = file.path().strip_prefix(&root).unwrap().display();
            (path.to_string(), fs::read_to_string(file.path()).unwrap())
        })
        .chain(added.map(|(path, text)| (path.into(), text.into())))
        .collect()
}

/// The example, with what `save` makes of each path and text.
fn saved(save: impl Fn(&str, &str) -> Vec<u8>) -> Project {
    let project = Project::new(&[]);
    for (path, text) in example() {
        project.write(&path, save(&path, &text));
    }
    project
}

#[track_caller]
fn prompt(project: &Project, flags: &str) -> String {
    project.run(&format!("build --strict {flags}")).succeeds();
    project.read("out/prompt.txt")
}

/// Changes what is outside a script's string literals.
fn outside_strings(script: &str, change: impl Fn(&str) -> String) -> String {
    let pieces = script.split('\'').enumerate();
    let changed = pieces.map(|(at, piece)| match at % 2 {
        0 => change(piece),
        _ => piece.to_owned(),
    });
    changed.collect::<Vec<_>>().join("'")
}

#[test]
fn the_clean_prompt_has_text_from_each_kind_of_file() {
    for text in ["Ночь", "Склад", "Номер заказа"] {
        assert_contains(&CLEAN, text);
    }
}

#[test]
fn line_ends() {
    for end in ["\r\n", "\r"] {
        let project = saved(|_, text| text.replace('\n', end).into());
        assert_eq!(prompt(&project, ""), *CLEAN, "{end:?}");
    }
}

#[test]
fn a_byte_order_mark() {
    let project = saved(|_, text| format!("\u{feff}{text}").into());
    assert_eq!(prompt(&project, ""), *CLEAN);
}

#[test]
fn utf_16() {
    for bytes in [u16::to_le_bytes, u16::to_be_bytes] {
        let marked = |text: &str| format!("\u{feff}{text}");
        let project = saved(|_, text| marked(text).encode_utf16().flat_map(bytes).collect());
        assert_eq!(prompt(&project, ""), *CLEAN);
    }
}

#[test]
fn a_windows_code_page() {
    let project = saved(|_, text| encoding_rs::WINDOWS_1251.encode(text).0.into());
    assert_eq!(prompt(&project, "--encoding windows-1251"), *CLEAN);
    project.run("build --strict").fails_with("--encoding");
}

#[test]
fn lower_case_keywords() {
    let is_keyword = |word: &str| !word.contains(char::is_lowercase);
    let lower = |sql: &str| {
        let words = sql.split_inclusive(|c: char| !c.is_alphanumeric() && c != '_');
        let words = words.map(|word| match is_keyword(word) {
            true => word.to_lowercase(),
            false => word.to_owned(),
        });
        words.collect()
    };
    let project = saved(|path, text| match path.ends_with(".sql") {
        true => outside_strings(text, lower).into(),
        false => text.into(),
    });
    assert_contains(&project.read("db/001_tables.sql"), "create table");
    assert_eq!(prompt(&project, ""), *CLEAN);
}

#[test]
fn no_break_spaces() {
    let unbroken = |text: &str| text.replace(' ', "\u{a0}");
    let project = saved(|path, text| match path.rsplit('.').next() {
        Some("sql") => outside_strings(text, unbroken).into(),
        // MSBuild refuses them too.
        Some("csproj") => text.into(),
        _ => unbroken(text).into(),
    });
    assert_eq!(prompt(&project, ""), *CLEAN);
}

#[test]
fn upper_case_extensions_and_paths_with_spaces_and_cyrillic() {
    let project = Project::new(&[]);
    for (path, text) in example() {
        let path = match path.rsplit_once('.').unwrap() {
            (_, "toml") => path,
            (stem, extension) => format!("{stem} копия.{}", extension.to_uppercase()),
        };
        project.write(&format!("Мои проекты/{path}"), text);
    }
    let mut build = project.command("build --strict --config");
    Run::of(build.arg("Мои проекты/schemagloss.toml")).succeeds();
    assert_eq!(project.read("Мои проекты/out/prompt.txt"), *CLEAN);
}
