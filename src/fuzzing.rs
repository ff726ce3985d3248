//! What the targets in `.ci/fuzz/` call. It exists only under `--cfg fuzzing`.

use std::fs;
use std::path::{Component, Path, PathBuf};

use tempfile::TempDir;

use crate::csharp::{Index, on_deep_stack};
use crate::link::Linker;
use crate::lint::Linter;
use crate::model::Model;
use crate::mssql::ConnectionString;
use crate::{Database, Options, eval, schema, tsql};

/// The application that the small files and the XML speak of.
const CODE: &str = r#"using Acme; using Microsoft.EntityFrameworkCore;
    namespace Shop;
    public enum Status { [Display(Name = "New", ResourceType = typeof(Labels))] New = 1, Paid }
    public class Order {
        public int Id { get; set; }
        public Status Status { get; set; }
        public int Lane { get; set; }
        void Move(Status status) { Lane = Vault.Seal((int)status); }
    }
    public class ShopContext : DbContext { public DbSet<Order> Orders { get; set; } }"#;
const SCRIPT: &str = "CREATE TABLE Users (Id int PRIMARY KEY, Name nvarchar(40))
    CREATE TABLE Orders (Id int PRIMARY KEY, UserId int REFERENCES Users, Status int, Lane int)
    CREATE TABLE sales.Orders (Id int) CREATE TABLE [Order Lines] (OrderId int REFERENCES Orders)";

/// Runs the text as a script, and then reads it as a command against the schema that it made.
/// Its last batch is linted too.
pub fn tsql(text: &str) {
    let schema = schema::read_script_text(text);
    tsql::links(text, &schema, &[]);
    let model = Model {
        tables: schema.tables,
        ..Model::default()
    };
    Linter::new(&model).check(text.rsplit("\nGO\n").next().unwrap_or(text));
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

/// Reads the text as a model's choice of tables, and as its query.
pub fn reply(text: &str) {
    let model = Model {
        tables: schema::read_script_text(SCRIPT).tables,
        ..Model::default()
    };
    let linker = Linker::default();
    linker.by_reply(&model, text, 10);
    let _ = linker.by_names(&model, &[text]);
    if let Some(query) = eval::query_in(text) {
        Linter::new(&model).check(query);
    }
}

/// Reads the text as library rows, as notes, and as questions.
pub fn small_files(text: &str) {
    let folder = Folder::with_shop();
    folder.write("file", text);
    compile(&folder.options("db").library(folder.path("file")));
    compile(&folder.options("db").notes(folder.path("file")));
    let _ = eval::read_questions(&folder.path("file"));
}

/// Reads the text as each kind of file of texts, of mappings and of a designer.
pub fn xml_and_json(text: &str) {
    let folder = Folder::with_shop();
    for path in [
        "code/Labels.resx",
        "code/Localization/defaultResources.nopres.xml",
        "code/Localization/Shop/en.json",
        "code/Order.hbm.xml",
        "code/Shop.edmx",
        "code/Shop.dbml",
    ] {
        folder.write(path, text);
    }
    for schema in ["db", "code/Shop.edmx", "code/Shop.dbml"] {
        compile(&folder.options(schema));
    }
}

/// Builds the files of a `.case`, each of which follows a line such as `-- code/Order.cs --`.
pub fn application(text: &str) {
    let mut files: Vec<(&str, String)> = Vec::new();
    for line in text.lines() {
        let heading = (line.strip_prefix("-- ")).and_then(|rest| rest.strip_suffix(" --"));
        let is_in_source = |name: &&str| name.starts_with("code/") || name.starts_with("db/");
        match (heading.filter(is_in_source), files.last_mut()) {
            _ if heading == Some("expect") => break,
            (Some(name), _) => files.push((name, String::new())),
            (None, Some((_, body))) => body.extend([line, "\n"]),
            (None, None) => {}
        }
    }
    let folder = Folder::new();
    for (path, body) in &files {
        folder.write(path, body);
    }
    let has_scripts = folder.path("db").exists();
    compile(&folder.options(if has_scripts { "db" } else { "code" }));
}

/// An error is a right answer to most texts.
fn compile(options: &Options) {
    if let Ok(database) = Database::compile(options) {
        let _ = (database.prompt(None), database.catalog());
    }
}

struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        Self(TempDir::new().expect("the temporary folder can be written"))
    }

    fn with_shop() -> Self {
        let folder = Self::new();
        folder.write("code/Shop.cs", CODE);
        folder.write("db/shop.sql", SCRIPT);
        folder
    }

    fn path(&self, inside: &str) -> PathBuf {
        self.0.path().join(inside)
    }

    /// Passes over a path that leads out of the folder, or that the system refuses.
    fn write(&self, inside: &str, text: &str) {
        let is_name = |part| matches!(part, Component::Normal(_));
        let path = self.path(inside);
        if let Some(parent) = path.parent()
            && Path::new(inside).components().all(is_name)
        {
            let _ = fs::create_dir_all(parent).and_then(|()| fs::write(&path, text));
        }
    }

    fn options(&self, schema: &str) -> Options {
        let options = Options::new().schema(self.path(schema).to_string_lossy());
        match self.path("code") {
            code if code.exists() => options.code(code),
            _ => options,
        }
    }
}
