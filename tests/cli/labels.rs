//! Translations of labels, the warnings about them, and the rows that must give none.

use crate::project::{Project, assert_contains};

const BUILD: &str = "build --code code --schema db.sql --out out";
const CODE: &str = r#"
public enum VanState
{
    [Display(Name = "Vor", ResourceType = typeof(Labels))] Vor = 1,
    [Display(Name = "Ok", ResourceType = typeof(Labels))] Ok = 2,
}
public class Van
{
    public int Id { get; set; }
    public VanState State { get; set; }
    [Display(Name = "Plate", ResourceType = typeof(Labels))] public string Plate { get; set; }
}
public class Fleet : Microsoft.EntityFrameworkCore.DbContext { public DbSet<Van> Vans { get; set; } }"#;
const SCHEMA: &str =
    "CREATE TABLE VanStates (Id int PRIMARY KEY, Name nvarchar(30), DisplayName nvarchar(30))
    CREATE TABLE Vans (Id int PRIMARY KEY, State int REFERENCES VanStates (Id), Plate varchar(9))";
const ROWS: &str = "
    INSERT VanStates VALUES (1, 'Under repair', 'At the garage'), (2, 'Fit to drive', 'On the forecourt')";

fn resx(entries: &[(&str, &str)]) -> String {
    let data = |(key, text): &(_, _)| format!("<data name='{key}'><value>{text}</value></data>");
    format!(
        "<root>{}</root>",
        String::from_iter(entries.iter().map(data))
    )
}

fn fleet() -> Project {
    let project = Project::new(&[("code/Van.cs", CODE), ("db.sql", SCHEMA)]);
    let neutral = [("Vor", "Off the road"), ("Ok", "Ready"), ("Plate", "Plate")];
    project.write("code/Labels.resx", resx(&neutral));
    let french = [("Vor", "En panne"), ("Ok", "Prêt"), ("Plate", "Plaque")];
    project.write("code/Labels.fr.resx", resx(&french));
    project.write("code/Labels.fr-ca.resx", resx(&[("Vor", "Brisé")]));
    project.write("code/Labels.de-DE.resx", resx(&[("Ok", "Bereit")]));
    project
}

#[test]
fn a_language_falls_back_to_the_nearest_that_has_the_text() {
    let project = fleet();
    let run = project.run(&format!("{BUILD} --languages FR-ca,de --strict"));
    run.succeeds();
    let prompt = project.read("out/prompt.txt");
    assert_contains(
        &prompt,
        r#"1=Vor ("Off the road", "Brisé"), 2=Ok ("Ready", "Prêt", "Bereit")"#,
    );
    assert_contains(&prompt, r#"Shown as "Plaque""#);
    let label = &project.json("out/schema.json")["tables"][0]["columns"][2]["labels"][0];
    assert_eq!(label["language"], "fr-CA");
}

#[test]
fn check_names_the_setting_that_it_was_not_given() {
    let project = fleet();
    project.run(&format!("{BUILD} --languages fr")).succeeds();
    let check = BUILD.replace("build", "check");
    let run = project.run(&check).finds_fault();
    assert_contains(&run.stdout, "the setting `languages` was fr, now none");
    project.write("schemagloss.toml", "languages = 'fr'");
    project.run(&check).succeeds();
}

#[test]
fn a_language_that_no_file_has_is_answered_with_those_that_exist() {
    let run = fleet().run(&format!("{BUILD} --languages French"));
    assert_contains(
        &run.succeeds().stderr,
        "names French, which no file of the code has; choose among de-DE, fr, fr-CA",
    );
}

#[test]
fn a_missing_key_and_a_broken_file_are_reported() {
    let project = fleet();
    project.edit("code/Labels.resx", "name='Ok'", "name='Fine'");
    let run = project.run(BUILD).succeeds();
    assert_contains(&run.stderr, "Van.cs:5: this label is left out");
    project.write("code/Labels.resx", "<root>\n<data></root>");
    let run = project.run(BUILD).succeeds();
    let warnings = run.stderr.matches("Labels.resx:2: its texts are left out");
    assert_eq!(warnings.count(), 1);
    assert_contains(&project.read("out/prompt.txt"), "1=Vor, 2=Ok");
}

#[test]
fn a_resx_is_in_the_encoding_that_it_declares() {
    let project = fleet();
    let text = resx(&[("Vor", "В ремонте")]);
    let text = format!("<?xml version='1.0' encoding='windows-1251'?>{text}");
    let (bytes, ..) = encoding_rs::WINDOWS_1251.encode(&text);
    project.write("code/Labels.ru.resx", bytes);
    project.run(&format!("{BUILD} --languages ru")).succeeds();
    assert_contains(&project.read("out/prompt.txt"), "В ремонте");
}

#[test]
fn no_label_comes_from_what_the_notes_withhold() {
    let project = fleet();
    project.append("db.sql", ROWS);
    for (note, garage, repair) in [
        ("", true, false),
        (
            "[columns.'dbo.VanStates.DisplayName']\nhide = true",
            false,
            true,
        ),
        (
            "[columns.'dbo.VanStates.DisplayName']\nshow_values = false",
            false,
            true,
        ),
        (
            "[columns.'dbo.VanStates.*']\nshow_values = false",
            false,
            false,
        ),
        ("[tables.'dbo.VanStates']\nhide = true", false, false),
    ] {
        project.write("notes.toml", note);
        project
            .run(&format!("{BUILD} --notes notes.toml"))
            .succeeds();
        let says = |file, text| project.read(file).contains(text);
        assert_eq!(says("out/schema.json", "At the garage"), garage, "{note}");
        assert_eq!(says("out/prompt.txt", "Under repair"), repair, "{note}");
    }
}

#[test]
fn a_label_that_names_a_hidden_column_goes_with_it() {
    let project = fleet();
    project.edit(
        "db.sql",
        "Plate varchar(9)",
        "Plate varchar(9), DriverPin int",
    );
    project.write("code/Labels.fr.resx", resx(&[("Plate", "Voir DriverPin")]));
    project.write("notes.toml", "[columns.'dbo.Vans.DriverPin']\nhide = true");
    let flags = "--languages fr --notes notes.toml";
    project.run(&format!("{BUILD} {flags}")).succeeds();
    assert!(!project.read("out/schema.json").contains("DriverPin"));
}
