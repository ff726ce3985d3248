//! A user's rows for a package, from the blind spot that asks for them to the binding.

use crate::project::{Project, assert_contains};

const SOURCES: &str = "--no-config --code src --schema db.sql";
const ROWS: &str = r#"
format_version = 1

[[call]]
match = { names = ["Seal"], using = "Acme.Store" }
returns = "arg0"
"#;

fn parcels() -> Project {
    let code = "using Acme.Store;
        using Microsoft.EntityFrameworkCore;
        namespace Post;
        public enum Speed { Slow = 1, Fast }
        public class Parcel { public int Id { get; set; } public int Lane { get; set; } }
        public class PostContext : DbContext { public DbSet<Parcel> Parcels { get; set; } }
        public class Counter {
            public void Take(Parcel parcel, Speed speed) { parcel.Lane = Vault.Seal((int)speed); }
        }";
    let sql = "CREATE TABLE Parcels (Id int PRIMARY KEY, Lane int)";
    Project::new(&[("src/Post.cs", code), ("db.sql", sql)])
}

#[test]
fn a_row_follows_a_code_that_was_lost_in_a_package() {
    let project = parcels();
    let audit = |flags: &str| project.run(&format!("audit {SOURCES} {flags}")).stdout;
    assert_contains(&audit(""), "lost-code");
    assert_contains(&audit(""), "Seal");

    project.write("rows.toml", ROWS);
    assert!(!audit("--library rows.toml").contains("Seal"));
    let build = format!("build {SOURCES} --library rows.toml --out out");
    project.run(&build).succeeds();
    assert_contains(
        &project.read("out/prompt.txt"),
        "Lane int -- 1=Slow, 2=Fast",
    );
}

#[test]
fn a_faulty_row_is_an_error_that_names_its_file_and_its_cause() {
    let project = parcels();
    let build = format!("build {SOURCES} --library rows.toml --out out");
    for (good, bad) in [("returns", "gives"), ("using", "usings")] {
        project.write("rows.toml", ROWS.replace(good, bad));
        project.run(&build).fails_with("rows.toml").fails_with(bad);
    }
}
