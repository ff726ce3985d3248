//! The limits of migrations, resource files, queries, questions and replies.

use crate::project::{Project, Run, assert_contains, small_shop};

const QUESTION: &str = r#"{"id": 1, "question": "How many?", "gold_sql": "SELECT 1"}"#;
/// `Down(40, …)` runs its action from deeper than the limit.
const DOWN: &str =
    "static void Down(int n, System.Action act) { if (n > 0) Down(n - 1, act); else act(); }";

fn built_shop() -> Project {
    let project = small_shop();
    project.run("build").succeeds();
    project
}

/// Builds from one migration for each text, and gives the warnings and the prompt.
fn migrate(steps: &[&str]) -> (String, String) {
    let class = |(at, steps)| {
        format!(
            r#"[Migration({at})] public class M{at} : Migration {{ {DOWN}
                public override void Up() {{ Create.Table("T{at}").WithColumn("Id").AsInt32(); {steps} }} }}"#
        )
    };
    let classes = String::from_iter(steps.iter().enumerate().map(class));
    let project = Project::new(&[("src/M.cs", &format!("using FluentMigrator; {classes}"))]);
    let run = project.run("build --schema src").succeeds();
    (run.stderr, project.read("out/prompt.txt"))
}

#[test]
fn each_migration_that_calls_too_deep_is_named() {
    let deep = r#"Down(40, () => Create.Table("Lost").WithColumn("Id").AsInt32());"#;
    let (warnings, _) = migrate(&[deep, "", deep]);
    for name in ["M0", "M2"] {
        let expected = format!("a part of {name}, since it passes the limit of 32 nested calls");
        assert_contains(&warnings, &expected);
    }
    assert!(!warnings.contains("M1"), "{warnings}");
}

#[test]
fn a_wide_table_in_one_chain_is_read_or_named() {
    let table = |width| {
        let column = |at| format!(r#".WithColumn("C{at}").AsInt32().Nullable()"#);
        let columns = String::from_iter((1..=width).map(column));
        format!(r#"Create.Table("Wide"){columns};"#)
    };
    let (warnings, prompt) = migrate(&[&table(300)]);
    assert_eq!(warnings, "");
    assert_contains(&prompt, "C300 int");
    assert_contains(&migrate(&[&table(400)]).0, "1000 levels of nesting");

    let negated = |rest: &str| format!("{}{rest}", "!".repeat(700));
    let (inner, outer) = (negated("true"), negated("inner()"));
    let steps = format!("System.Func<bool> inner = () => {inner}; var outer = {outer};");
    assert_contains(&migrate(&[&steps]).0, "limit of 1200 nested expressions");
}

#[test]
fn each_mapping_that_calls_too_deep_is_named() {
    let mapping = |name| {
        format!(
            "public class {name} {{ public virtual int Id {{ get; set; }} }} \
             public class {name}Map : ClassMap<{name}> {{ {DOWN} \
             public {name}Map() {{ Down(40, () => Id(x => x.Id)); }} }}\n"
        )
    };
    let project = small_shop();
    let classes = mapping("Van") + &mapping("Bus");
    project.write(
        "src/Maps.cs",
        format!("using FluentNHibernate.Mapping;\n{classes}"),
    );
    let warnings = project.run("build").succeeds().stderr;
    for line in [2, 3] {
        let expected = format!("Maps.cs:{line}: this mapping code passed the limit of 32 nested");
        assert_contains(&warnings, &expected);
    }
}

#[test]
fn json_options_that_are_set_too_deep_give_no_keys() {
    let prompt = |depth| {
        let code = format!(
            "using System.Text.Json; using Microsoft.EntityFrameworkCore;
            public class Size {{ public int WidthOfBox {{ get; set; }} }}
            public class Box {{ public int Id {{ get; set; }} public string Data {{ get; set; }} {DOWN}
                static JsonSerializerOptions Options() {{
                    var options = new JsonSerializerOptions();
                    Down({depth}, () => options.PropertyNamingPolicy = JsonNamingPolicy.CamelCase);
                    return options;
                }}
                void Set(Size size) {{ Data = JsonSerializer.Serialize(size, Options()); }} }}
            public class Store : DbContext {{ public DbSet<Box> Boxes {{ get; set; }} }}"
        );
        let sql = "CREATE TABLE Boxes (Id int PRIMARY KEY, Data nvarchar(max))";
        let project = Project::new(&[("src/Box.cs", &code), ("db.sql", sql)]);
        project.run("build --code src --schema db.sql").succeeds();
        project.read("out/prompt.txt")
    };
    assert_contains(&prompt(2), "widthOfBox");
    assert!(!prompt(40).contains("idthOfBox"));
}

/// Builds with this text as the label of a member, and gives the warnings and the prompt.
fn labelled(prolog: &str, text: &str) -> (String, String) {
    let project = small_shop();
    let member = r#"[Display(Name = "Paid", ResourceType = typeof(Labels))] Paid"#;
    project.edit("src/Order.cs", "Paid", member);
    let resx = format!("{prolog}<root><data name='Paid'><value>{text}</value></data></root>");
    project.write("src/Labels.resx", resx);
    let run = project.run("build").succeeds();
    (run.stderr, project.read("out/prompt.txt"))
}

#[test]
fn xml_entities_are_not_expanded() {
    let (wide, many) = ("x".repeat(50_000), "&a;".repeat(200));
    let entities = format!(r#"<!DOCTYPE root [<!ENTITY a "{wide}"><!ENTITY b "{many}">]>"#);
    assert_contains(
        &labelled(&entities, &"&b;".repeat(1000)).0,
        "Labels.resx: its texts are left out, because it declares XML entities",
    );
    assert_contains(&labelled("<!DOCTYPE root>", "Settled").1, "Settled");
}

#[test]
fn a_long_text_is_no_label() {
    assert_contains(&labelled("", &"ж".repeat(200)).1, &"ж".repeat(200));
    assert!(!labelled("", &"ж".repeat(201)).1.contains('ж'));
}

#[test]
fn a_broken_model_in_a_folder_is_named() {
    for name in ["Shop.edmx", "Shop.dbml"] {
        let project = Project::new(&[(&format!("db/{name}"), "<Database><Table")]);
        let run = project.run("build --schema db");
        run.fails_with(&format!("cannot read the XML of db/{name}"));
    }
}

#[test]
fn a_long_list_of_values_names_its_limit() {
    let project = built_shop();
    let lint = |rows| {
        let rows = vec!["(1)"; rows].join(",\n");
        project.write("q.sql", format!("SELECT a FROM (VALUES {rows}) v (a)"));
        project.run("lint q.sql").stdout
    };
    assert_contains(&lint(1000), "No findings");
    assert_contains(
        &lint(1001),
        "line 1001: a VALUES list has more than the limit of 1000 rows",
    );
}

#[test]
fn a_reply_that_repeats_itself_is_read_up_to_the_limit() {
    let project = built_shop();
    let select = |reply: String| Run::of(project.command("select --").arg(reply)).succeeds();
    let limit = "what follows the limit of 20000 bytes";
    // Reasoning does not count.
    let run = select("<think>Users</think>".repeat(1200) + "Orders");
    assert!(!run.stderr.contains(limit), "{run:#?}");
    for part in ["(a)", "<a>b</a> ", " - Orders"] {
        let run = select(format!("Orders {}", part.repeat(30_000 / part.len())));
        assert_contains(&run.stderr, limit);
        assert_contains(&run.stdout, "CREATE TABLE Orders");
    }
}

#[test]
fn a_file_that_has_no_questions_is_refused_briefly() {
    let project = built_shop();
    project.write("q.jsonl", "How many?\n".repeat(1000));
    let run = project.run("eval q.jsonl --dry-run");
    let run = run.fails_with("q.jsonl is not read past line 20");
    assert_eq!(run.stderr.lines().count(), 21);

    project.write("q.jsonl", QUESTION.replace(r#""How many?""#, "null"));
    let run = project.run("eval q.jsonl --dry-run");
    run.fails_with("q.jsonl:1: `question` must be a text");
}

#[test]
fn the_wording_of_an_evaluation_has_the_limits_of_templates() {
    let project = built_shop();
    project.write("q.jsonl", QUESTION);
    let chain = |links| format!("{{{{ 1{} }}}}", " ~ 1".repeat(links));
    let page = "x".repeat(1 << 20);
    let pages = format!("{{% for _ in range(70) %}}{page}{{% endfor %}}");
    for flag in ["--task", "--feedback"] {
        let run = |template: &str| {
            let question = "{{ question | default('') }}";
            project.write("mine.jinja", format!("{question}{template}"));
            project.run(&format!("eval q.jsonl --dry-run {flag} mine.jinja"))
        };
        run(&chain(990)).succeeds();
        run(&chain(100_000)).fails_with(&format!("{flag} template chains more than the limit"));
        run(&pages).fails_with(&format!("{flag} template failed"));
    }
}
