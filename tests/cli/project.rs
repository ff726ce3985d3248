//! A scratch folder to run the binary in.

use std::fs;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;
use walkdir::WalkDir;

pub struct Project {
    folder: TempDir,
}

/// A finished run of the binary.
#[derive(Debug)]
pub struct Run {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Project {
    /// A fresh folder with these files, by path and text.
    pub fn new(files: &[(&str, &str)]) -> Self {
        let project = Self {
            folder: TempDir::new().unwrap(),
        };
        for (path, text) in files {
            project.write(path, text);
        }
        project
    }

    pub fn path(&self, relative: impl AsRef<Path>) -> PathBuf {
        self.folder.path().join(relative)
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        let path = self.path(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    /// The file has no content, so it takes no time to make.
    pub fn grow(&self, path: &str, megabytes: u64) {
        let file = fs::File::create(self.path(path)).unwrap();
        file.set_len(megabytes << 20).unwrap();
    }

    /// Replaces the first `old` in a file.
    #[track_caller]
    pub fn edit(&self, path: &str, old: &str, new: &str) {
        let text = self.read(path);
        assert_contains(&text, old);
        self.write(path, text.replacen(old, new, 1));
    }

    #[track_caller]
    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap_or_else(|error| panic!("{path}: {error}"))
    }

    #[track_caller]
    pub fn json(&self, path: &str) -> Value {
        serde_json::from_str(&self.read(path)).unwrap()
    }

    /// The binary, set to run in this folder with these arguments, which are split at spaces.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_schemagloss"));
        command
            .current_dir(&self.folder)
            .args(arguments.split_whitespace());
        command
    }

    pub fn run(&self, arguments: &str) -> Run {
        Run::of(&mut self.command(arguments))
    }
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        Self {
            code: output.status.code(),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }

    #[track_caller]
    pub fn succeeds(self) -> Self {
        assert_eq!(self.code, Some(0), "{self:#?}");
        self
    }

    /// Ran to its end, and a check or a gate failed.
    #[track_caller]
    pub fn finds_fault(self) -> Self {
        assert_eq!(self.code, Some(1), "{self:#?}");
        self
    }

    /// Could not run, and said so with this text.
    #[track_caller]
    pub fn fails_with(self, message: &str) -> Self {
        assert_eq!(self.code, Some(2), "{self:#?}");
        assert_contains(&self.stderr, message);
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap()
    }
}

/// A `/` in the part stands for the system's own slash too.
#[track_caller]
pub fn assert_contains(text: &str, part: &str) {
    let is_in = text.contains(part) || text.replace(MAIN_SEPARATOR, "/").contains(part);
    assert!(is_in, "`{part}` is not in:\n{text}");
}

/// A copy of what a user has stored with an earlier version.
pub fn stored(version: &str) -> Project {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("tests/fixtures")
        .join(version);
    let project = Project::new(&[]);
    let entries = WalkDir::new(&root).into_iter().map(Result::unwrap);
    for file in entries.filter(|entry| entry.file_type().is_file()) {
        let path = file.path().strip_prefix(&root).unwrap().to_str().unwrap();
        project.write(path, fs::read(file.path()).unwrap());
    }
    project
}

/// Artifacts in `out` whose model has every kind of meaning, whatever the binder finds today.
pub fn built_with_every_meaning(flags: &str) -> Project {
    let project = Project::new(&[("db.sql", "CREATE TABLE T (Id int)")]);
    project
        .run(&format!("build --schema db.sql {flags}"))
        .succeeds();
    project.write(
        "out/schema.json",
        include_str!("../fixtures/every_meaning.json"),
    );
    project
}

/// `Loans.State` holds `LoanState`, whose members are `Draft = 1, Issued = 2, Overdue = 3`.
pub fn loans() -> Project {
    let code = "using Microsoft.EntityFrameworkCore;
namespace Bank;
public enum LoanState { Draft = 1, Issued = 2, Overdue = 3 }
public class Loan { public int Id { get; set; } public LoanState State { get; set; } }
public class BankContext : DbContext { public DbSet<Loan> Loans { get; set; } }
";
    Project::new(&[
        (
            "schemagloss.toml",
            "code = 'src'\nschema = 'db.sql'\nnotes = 'notes.toml'\n",
        ),
        ("src/Loan.cs", code),
        (
            "db.sql",
            "CREATE TABLE Loans (Id int PRIMARY KEY, State int NOT NULL)\nGO\n",
        ),
        ("notes.toml", ""),
    ])
}

impl Project {
    /// Makes the artifacts in `out` the target branch's, in `base`.
    pub fn merge(&self) {
        self.write("base/schema.json", self.read("out/schema.json"));
    }

    /// Builds, and checks against `base`.
    pub fn pull_request(&self) -> Run {
        self.run("build").succeeds();
        self.run("check --against base")
    }

    pub fn append(&self, path: &str, text: &str) {
        self.write(path, self.read(path) + text);
    }
}

/// A configured application with one enum column, and empty notes.
pub fn small_shop() -> Project {
    let code = "using Microsoft.EntityFrameworkCore;
namespace Shop;
public enum OrderStatus { New, Paid, Shipped }
public class Order {
    public int Id { get; set; }
    public OrderStatus Status { get; set; }
}
public class ShopContext : DbContext { public DbSet<Order> Orders { get; set; } }
";
    Project::new(&[
        (
            "schemagloss.toml",
            "code = 'src'\nschema = 'db.sql'\nnotes = 'notes.toml'\n",
        ),
        ("src/Order.cs", code),
        (
            "db.sql",
            "CREATE TABLE Orders (Id int PRIMARY KEY, Status int NOT NULL)\nGO\n",
        ),
        ("notes.toml", ""),
    ])
}

/// The report of `init`, after a clean `build` from what it wrote.
pub fn survey(files: &[(&str, &str)]) -> Value {
    let project = Project::new(files);
    let report = project.run("init --format json").succeeds().json();
    let summary = project
        .run("build --strict --format json")
        .succeeds()
        .json();
    assert_eq!(summary["tables"], report["schema"]["tables"]);
    report
}
