//! Input past a limit is named, and costs neither the rest of the build nor the old artifacts.

use crate::project::{Project, assert_contains, small_shop};

const MEANING: &str = "Shipped";

fn numbered(count: usize, line: impl Fn(usize, usize) -> String) -> String {
    (0..count).map(|at| line(at, at + 1) + "\n").collect()
}

/// Builds with one more C# file, which must leave the order's status explained. Gives the warnings.
#[track_caller]
fn warnings_with(code: &str) -> String {
    let project = small_shop();
    project.write("src/More.cs", format!("namespace Shop;\n{code}"));
    let run = project.run("build").succeeds();
    assert_contains(&project.read("out/prompt.txt"), MEANING);
    run.stderr
}

/// A method that has to be read, since it runs SQL.
fn method(statements: &str) -> String {
    let sql = r#"db.Execute("DELETE FROM Orders WHERE Id = @v0", new { v0 });"#;
    format!("class C {{ void M(IDbConnection db, int v0) {{ {sql} {statements} }} }}")
}

fn context_of(entity: &str) -> String {
    format!(
        "class More : ShopContext {{ \
         public Microsoft.EntityFrameworkCore.DbSet<{entity}> Others {{ get; set; }} }}"
    )
}

#[track_caller]
fn fails_and_keeps_the_artifacts(spoil: impl Fn(&Project), flags: &str, message: &str) {
    let project = small_shop();
    project.run("build").succeeds();
    spoil(&project);
    project.run(&format!("build {flags}")).fails_with(message);
    assert_contains(&project.read("out/prompt.txt"), MEANING);
}

#[test]
fn a_huge_source_file_is_passed_over() {
    let project = small_shop();
    project.grow("src/Huge.cs", 80);
    assert_contains(
        &project.run("build").succeeds().stderr,
        "Huge.cs: passed over: it is over the limit of 32 MB",
    );
}

#[test]
fn any_other_huge_file_is_an_error() {
    for (file, flags, limit) in [
        ("schemagloss.toml", "", 8),
        ("notes.toml", "", 8),
        ("db.sqlproj", "--schema db.sqlproj", 200),
        ("pulled.json", "--schema pulled.json", 200),
    ] {
        let message = format!("{file}: it is over the limit of {limit} MB");
        fails_and_keeps_the_artifacts(|project| project.grow(file, limit + 1), flags, &message);
    }
}

#[test]
fn deep_nesting_is_named() {
    let parentheses = format!("v0 = {}1{};", "(".repeat(5000), ")".repeat(5000));
    let branches = numbered(2000, |at, _| format!("if (v0 == {at}) v0++; else")) + ";";
    for statements in [parentheses, branches] {
        assert_contains(
            &warnings_with(&method(&statements)),
            "More.cs:2: code here is over the limit of 1000 levels of nesting",
        );
    }
}

#[test]
fn each_link_of_a_chain_is_one_level() {
    for link in [".Next()", ".Next", ".Next[0]"] {
        let levels = link.matches(['.', '[']).count();
        let chain = |length: usize| method(&format!("v0 = v0{};", link.repeat(length / levels)));
        assert_eq!(warnings_with(&chain(990)), "", "{link}");
        assert_contains(&warnings_with(&chain(1010)), "1000 levels of nesting");
    }
}

#[test]
fn a_code_that_is_lost_to_the_step_limit_is_named() {
    let entries = numbered(1300, |at, _| format!("[\"k{at}\"] = (int)Stage.Sent,"));
    let code = format!(
        "enum Stage {{ Packed, Sent }} class Jobs {{
        Dictionary<string, int> stages = new() {{ {entries} }}; int last;
        void Run(IDbConnection db) {{ last = stages[\"k1\"]; db.Execute(\"UPDATE Orders SET Id = @last\", new {{ last }}); }} }}"
    );
    assert_contains(
        &warnings_with(&code),
        "Shop.Stage is not followed from here",
    );
    // No column is the worse for it.
    assert_eq!(
        warnings_with(&code.replace("new { last }", "new { last = 1 }")),
        ""
    );
}

#[cfg(target_os = "linux")]
#[test]
fn many_cores_fit_a_limited_address_space() {
    let project = small_shop();
    let mut shell = std::process::Command::new("sh");
    shell.current_dir(project.path("")).args([
        "-c",
        "ulimit -v 4000000; RAYON_NUM_THREADS=64 exec \"$0\" build",
        env!("CARGO_BIN_EXE_schemagloss"),
    ]);
    crate::project::Run::of(&mut shell).succeeds();
    assert_contains(&project.read("out/prompt.txt"), MEANING);
}

#[test]
fn a_long_chain_of_base_classes_is_named_once() {
    let classes = numbered(500, |base, next| format!("class A{next} : A{base} {{}}"));
    let warnings = warnings_with(&(classes + "class A0 {}"));
    assert_contains(
        &warnings,
        "More.cs:102: code here is over the limit of 100 base classes",
    );
    assert_eq!(warnings.matches("base classes").count(), 1);
}

#[test]
fn cycles_of_classes_and_constants_end() {
    let code = "class A : B {} class B : A {} class C : C {} enum E { X = Y, Y = X }";
    warnings_with(&(context_of("A") + code));
}

#[test]
fn types_that_double_at_each_step_end() {
    let pair = "class Pair<A, B> {} class G0<T> { public G0<Pair<T, T>> Next { get; set; } }";
    let tuples = numbered(40, |at, next| format!("var v{next} = (v{at}, v{at});"));
    let members = format!("var last = new G0<int>(){};", ".Next".repeat(40));
    let bases = numbered(40, |at, next| {
        format!("class G{next}<T> : G{at}<Pair<T, T>> {{}}")
    });
    warnings_with(&(method(&(tuples + &members)) + pair + &bases + &context_of("G40<int>")));
}

#[test]
fn a_corrupt_dacpac_is_named() {
    let spoil = |project: &Project| project.write("db.dacpac", "PK\x03\x04 and no more");
    fails_and_keeps_the_artifacts(spoil, "--schema db.dacpac", "the dacpac db.dacpac");
}

#[test]
fn a_template_that_writes_without_end_is_stopped() {
    let template = "{% set x = 'x' * 99999 %}{% for _ in range(9999) %}{{ x }}{% endfor %}";
    let spoil = |project: &Project| project.write("mine/prompt.jinja", template);
    fails_and_keeps_the_artifacts(spoil, "--templates mine", "the limit of 64 MB");
}

#[test]
fn a_template_that_doubles_a_text_in_memory_is_stopped() {
    let template = "{% set kept = namespace(text='x' * 9999) %}\
        {% for _ in range(60) %}{% set kept.text = kept.text ~ kept.text %}{% endfor %}";
    for (name, steps) in [("prompt.jinja", 5_000_200), ("fragment.jinja", 500_200)] {
        let spoil = |project: &Project| project.write(&format!("mine/{name}"), template);
        let message = format!("{name} passed the limit of {steps} steps");
        fails_and_keeps_the_artifacts(spoil, "--templates mine", &message);
    }
}

#[test]
fn a_template_with_an_endless_chain_is_refused() {
    for (start, link, end) in [
        ("{{ about", " ~ about", " }}"),
        ("{{ 1", "|string", " }}"),
        ("{{ ", "not ", "1 }}"),
        ("{% if about %}", "{% elif about %}", "{% endif %}"),
    ] {
        let project = small_shop();
        let build = |links: usize| {
            project.write(
                "mine/prompt.jinja",
                [start, &link.repeat(links), end].concat(),
            );
            project.run("build --templates mine")
        };
        build(990).succeeds();
        build(100_000).fails_with("prompt.jinja chains more than the limit");
    }
}

#[test]
fn a_template_that_includes_itself_is_named_briefly() {
    let project = small_shop();
    project.write("mine/prompt.jinja", "{% include 'prompt.jinja' %}");
    let run = project
        .run("build --templates mine")
        .fails_with("recursion limit");
    assert_eq!(run.stderr.matches("could not render include").count(), 1);
}

#[cfg(unix)]
#[test]
fn a_write_that_fails_half_way_leaves_the_old_artifacts() {
    let project = small_shop();
    project.run("build").succeeds();
    project.edit("src/Order.cs", MEANING, "Sent");
    let mut shell = std::process::Command::new("sh");
    shell.current_dir(project.path("")).args([
        "-c",
        "trap '' XFSZ; ulimit -f 1; exec \"$0\" build",
        env!("CARGO_BIN_EXE_schemagloss"),
    ]);
    crate::project::Run::of(&mut shell).fails_with("cannot write out/schema.json");
    assert_contains(&project.read("out/prompt.txt"), MEANING);
    for entry in walkdir::WalkDir::new(project.path("out")) {
        let name = entry.unwrap().file_name().to_string_lossy().into_owned();
        assert!(!name.starts_with(".schemagloss"), "{name}");
    }
}

/// Stores what a dictionary of 1,400 entries has for a key, and gives the warnings and the prompt.
fn with_a_huge_dictionary(values: [&str; 2]) -> (String, String) {
    let project = small_shop();
    let entries = numbered(1400, |at, _| format!("[\"k{at}\"] = {},", values[at % 2]));
    let code = format!(
        "using Dapper; enum Zone {{ Coastal = 1, Inland = 2 }}
         class Zones {{
             static readonly Dictionary<string, int> All = new() {{ {entries} }};
             void Save(IDbConnection db, string key) =>
                 db.Execute(\"INSERT INTO Places (Area) VALUES (@a)\", new {{ a = All[key] }});
         }}"
    );
    project.write("src/More.cs", code);
    project.write("places.sql", "CREATE TABLE Places (Area int NOT NULL)");
    let run = project.run("build --schema places.sql").succeeds();
    (run.stderr, project.read("out/prompt.txt"))
}

#[test]
fn a_huge_dictionary_of_one_enum_keeps_it() {
    let (_, prompt) = with_a_huge_dictionary(["(int)Zone.Coastal", "(int)Zone.Inland"]);
    assert_contains(&prompt, "Coastal");
}

#[test]
fn an_enum_that_is_lost_in_a_huge_dictionary_is_named() {
    let (warnings, _) = with_a_huge_dictionary(["(int)Zone.Coastal", "99"]);
    assert_contains(&warnings, "Zone is not followed from here");
}
