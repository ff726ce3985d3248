//! Two declarations of one enum, and enums that the source does not declare.

use crate::project::{Project, assert_contains};

const LOANS: &str = "using Microsoft.EntityFrameworkCore;
namespace Bank;
public enum LoanState { Issued, Repaid }
public class Loan { public int Id { get; set; } public LoanState State { get; set; } }
public class BankContext : DbContext { public DbSet<Loan> Loans { get; set; } }
";
const PROJECT: &str = r#"<Project Sdk="Microsoft.NET.Sdk" />"#;

fn bank(files: &[(&str, &str)]) -> Project {
    let project = Project::new(files);
    project.write(
        "schemagloss.toml",
        "code = 'src'\nschema = 'db.sql'\nnotes = 'notes.toml'",
    );
    project.write(
        "db.sql",
        "CREATE TABLE Loans (Id int PRIMARY KEY, State int, Rail int)",
    );
    project.write("notes.toml", "");
    project
}

#[test]
fn a_conflict_of_namesakes_says_what_differs_and_its_note_chooses_one() {
    let project = bank(&[
        ("src/a/Api.csproj", PROJECT),
        ("src/a/Loan.cs", LOANS),
        ("src/b/Jobs.csproj", PROJECT),
        ("src/b/Loan.cs", &LOANS.replace("Repaid", "Repaid, Sold")),
    ]);
    let report = project.run("audit --format json").succeeds().json();
    let finding = &report["findings"][0];
    assert_eq!(
        finding["message"],
        "The evidence says both Bank.LoanState by value (declared in Api) and Bank.LoanState by \
         value (declared in Jobs), so the column has no meaning. Only the second has 2=Sold"
    );
    let places = finding["places"].as_array().unwrap();
    assert_eq!(places.iter().filter(|place| place["line"] == 3).count(), 2);

    let note = finding["note"].as_str().unwrap();
    for (note, values) in [
        (note, "1=Repaid\n"),
        (&note.replace("Api", "src/b"), "2=Sold\n"),
    ] {
        project.write("notes.toml", note);
        project.run("build --strict").succeeds();
        assert_contains(&project.read("out/prompt.txt"), values);
        project.run("audit --fail-on warning").succeeds();
    }
    for note in [
        note.replace("Api", "Web"),
        note.replace("declared_in", "# "),
    ] {
        project.write("notes.toml", note);
        let warning = project.run("build").succeeds().stderr;
        assert_contains(&warning, r#"set `declared_in` to "Api" or "Jobs""#);
    }
}

#[test]
fn a_type_from_a_package_is_named_with_the_way_to_bind_it() {
    let code = LOANS.replace(
        "public int Id",
        "public Rail? Rail { get; set; } public int Id",
    );
    let project = bank(&[("src/Loan.cs", &code)]);
    let report = project.run("audit --min-coverage 100").finds_fault().stdout;
    assert_contains(
        &report,
        "holds Rail, a type that the source does not declare",
    );
    assert_contains(
        &report,
        "Add the source of the package that declares Rail to `code`",
    );
    assert_contains(
        &project.run("explain Loans.Rail").succeeds().stdout,
        "Its member's type, Rail,",
    );

    project.write("src/Rail.cs", "public enum Rail { Card, Wire }");
    project.run("audit --min-coverage 100").succeeds();
}
