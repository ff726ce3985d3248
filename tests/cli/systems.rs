//! Where systems differ: paths, stacks, and files that are open or read-only.

use std::fs::{self, File};

use crate::project::{Project, Run, assert_contains, loans};

/// Builds `loans()`, and then changes what its prompt should say.
fn out_of_date() -> Project {
    let project = loans();
    project.run("build").succeeds();
    project.edit("src/Loan.cs", "Overdue", "Late");
    project
}

#[test]
fn paths_may_be_long_and_in_any_script() {
    let deep = ["Кредиты 貸付 and a folder with a long name"; 8].join("/");
    let (plain, project) = (loans(), Project::new(&[]));
    plain.run("build").succeeds();
    for file in ["schemagloss.toml", "notes.toml", "db.sql", "src/Loan.cs"] {
        project.write(&format!("{deep}/{file}"), plain.read(file));
    }
    let config = format!("{deep}/schemagloss.toml");
    let whole = project.path(&config);
    // On Windows, this starts with `\\?\`.
    let verbatim = project.path("").canonicalize().unwrap().join(&config);
    for path in [config.into(), whole, verbatim] {
        project.write(&format!("{deep}/out/prompt.txt"), "");
        for command in ["build --strict --config", "check --config"] {
            Run::of(project.command(command).arg(&path)).succeeds();
        }
        let prompt = project.read(&format!("{deep}/out/prompt.txt"));
        assert_eq!(prompt, plain.read("out/prompt.txt"));
    }
}

#[test]
fn places_and_configured_paths_are_shown_with_slashes() {
    let project = loans();
    project.append("schemagloss.toml", r"out = 'docs\db'");
    let explained = project.run("explain Loans.State").succeeds().stdout;
    assert!(explained.contains("src/Loan.cs:"), "{explained}");
    let path = Run::of(project.command("path out").current_dir(project.path("src")));
    assert_eq!(path.succeeds().stdout, "../docs/db\n");
}

#[test]
fn a_project_that_lists_a_script_in_another_case_reads_it_once() {
    let list = r#"<Project Sdk="Microsoft.Build.Sql"><ItemGroup>
        <Build Include="TABLES\loans.sql" /><None Include="tables\DRAFT.sql" />
        </ItemGroup></Project>"#;
    let project = Project::new(&[
        ("db/Db.sqlproj", list),
        ("db/Tables/Loans.sql", "CREATE TABLE Loans (Id int)"),
        ("db/Tables/Draft.sql", "CREATE TABLE Draft (Id int)"),
    ]);
    let build = "build --strict --schema db/Db.sqlproj --format json";
    assert_eq!(project.run(build).succeeds().json()["tables"], 1);
}

#[test]
fn a_fragment_in_another_case_is_renamed_and_not_lost() {
    let project = loans();
    project.run("build").succeeds();
    let tables = project.path("out/tables");
    fs::rename(tables.join("dbo.Loans.txt"), tables.join("DBO.loans.txt")).unwrap();
    project.run("build").succeeds();
    let names = fs::read_dir(tables)
        .unwrap()
        .map(|entry| entry.unwrap().file_name());
    assert_eq!(Vec::from_iter(names), ["dbo.Loans.txt"]);
}

#[test]
fn force_replaces_a_read_only_file_which_stays_so() {
    let project = out_of_date();
    let permissions = || {
        fs::metadata(project.path("out/prompt.txt"))
            .unwrap()
            .permissions()
    };
    let mut read_only = permissions();
    read_only.set_readonly(true);
    fs::set_permissions(project.path("out/prompt.txt"), read_only).unwrap();
    project.run("build").fails_with("is read-only");
    project.run("build --force").succeeds();
    assert_contains(&project.read("out/prompt.txt"), "Late");
    assert!(permissions().readonly());
}

#[test]
fn a_build_outlasts_a_program_that_has_an_artifact_open_for_a_moment() {
    let project = out_of_date();
    let open = File::open(project.path("out/prompt.txt")).unwrap();
    let mut build = project.command("build");
    let build = std::thread::spawn(move || Run::of(&mut build));
    // `schema.json` is put in place just before the prompt.
    let is_near = || {
        fs::read_to_string(project.path("out/schema.json")).is_ok_and(|text| text.contains("Late"))
    };
    while !build.is_finished() && !is_near() {
        std::thread::sleep(std::time::Duration::from_millis(50));
    }
    drop(open);
    build.join().unwrap().succeeds();
    assert_contains(&project.read("out/prompt.txt"), "Late");
}

#[cfg(unix)]
#[test]
fn the_main_threads_stack_may_be_small() {
    let project = loans();
    project.run("build").succeeds();
    let nested = format!("{}1{}", "(".repeat(40), ")".repeat(40));
    project.write(
        "deep.sql",
        format!("SELECT Id FROM Loans WHERE State = {nested}"),
    );
    let mut shell = std::process::Command::new("sh");
    shell.current_dir(project.path("")).args([
        "-c",
        "ulimit -s 64; exec \"$0\" lint deep.sql",
        env!("CARGO_BIN_EXE_schemagloss"),
    ]);
    Run::of(&mut shell).succeeds();
}

#[cfg(windows)]
mod on_windows {
    use std::os::windows::fs::OpenOptionsExt;

    use super::*;

    #[test]
    fn an_artifact_that_stays_open_is_named_and_the_old_ones_stay_whole() {
        const OTHERS_MAY_READ: u32 = 1;

        let project = out_of_date();
        let mut options = File::options();
        options.read(true).share_mode(OTHERS_MAY_READ);
        let _open = options.open(project.path("out/prompt.txt")).unwrap();
        let run = project
            .run("build")
            .fails_with("cannot write out/prompt.txt");
        assert_contains(&run.stderr, "another program has it open");
        assert!(!project.read("out/schema.json").contains("Late"));
    }

    #[test]
    fn nul_is_written_to_as_a_stream() {
        let project = out_of_date();
        project.run("export --to dbt --out NUL").succeeds();
    }
}
