//! Which files under `--code` count as the application.

use crate::project::{Project, assert_contains};

const WEB: &str = "<Sdk Name='Microsoft.NET.Sdk.Web' />";
const NUNIT: &str = "<PackageReference Include='NUnit' />";
const RUNNER: &str = "<PackageReference Include='Microsoft.NET.Test.Sdk' />";
const A_TEST: &str = "class T {\n    [Test, Explicit]\n    public void Works() { }\n}";
const PLAIN: &str = "";

/// Projects by name, with what is in the project file, what they refer to, and their code.
/// Each also declares an enum of its own name.
fn solution(projects: &[(&str, &str, &str, &str)]) -> Project {
    let solution = Project::new(&[]);
    for (name, settings, references, code) in projects {
        let refer = |to| format!("<ProjectReference Include='..\\{to}\\{to}.csproj' />");
        let references: String = references.split_whitespace().map(refer).collect();
        solution.write(
            &format!("code/{name}/{name}.csproj"),
            format!("<Project>{settings}{references}</Project>"),
        );
        let own = name.replace('.', "");
        solution.write(
            &format!("code/{name}/Code.cs"),
            format!("{code}\nenum {own} {{ A }}"),
        );
    }
    solution
}

/// The enums that are read, and the projects that are warned of.
#[track_caller]
fn check(solution: &Project, flags: &str, read: &str, warned_of: &str) {
    let run = solution.run(&format!("enums --code code --format json {flags}"));
    let (run, mut names) = (run.succeeds(), Vec::new());
    for found in run.json().as_array().unwrap() {
        names.push(found["id"].as_str().unwrap().to_owned());
    }
    names.sort();
    assert_eq!(names.join(" "), read);
    let warnings = run.stderr.lines().map(|line| {
        let (path, message) = line.split_once(".csproj: ").expect(line);
        assert_contains(message, "only tests use this library");
        path.rsplit(['/', '\\']).next().unwrap()
    });
    assert_eq!(warnings.collect::<Vec<_>>().join(" "), warned_of);
}

#[test]
fn test_projects_of_every_format_are_left_out() {
    let guid = "<ProjectTypeGuids>{3AC096D0-A1C2-E12C-1390-A8335801FDAB}</ProjectTypeGuids>";
    let assembly = "<Reference Include='xunit.core, Version=2.4.1.0' />";
    let solution = solution(&[
        ("App", WEB, "", PLAIN),
        ("App.Tests", "", "App", PLAIN),
        ("ByAssembly", assembly, "App", A_TEST),
        ("ByGuid", guid, "App", PLAIN),
        ("ByPackageList", "", "App", A_TEST),
        ("ByRunner", &format!("{WEB}{RUNNER}"), "App", PLAIN),
        ("Stated", "<IsTestProject>true</IsTestProject>", "", PLAIN),
    ]);
    let packages = "<packages><package id='NUnit' version='2.6.4' /></packages>";
    solution.write("code/ByPackageList/packages.config", packages);
    check(&solution, "", "App", "");
    let all = "App AppTests ByAssembly ByGuid ByPackageList ByRunner Stated";
    check(&solution, "--include-tests", all, "");
}

#[test]
fn a_test_framework_or_a_name_does_not_make_the_application_a_test() {
    let solution = solution(&[
        ("App", &format!("{WEB}{NUNIT}"), "Core Driving.Test", A_TEST),
        ("Core", NUNIT, "Driving.Test", A_TEST),
        ("Driving.Test", "", "", PLAIN),
        ("Lone", NUNIT, "", A_TEST),
        ("Untested", NUNIT, "Core", PLAIN),
    ]);
    check(&solution, "", "App Core DrivingTest Lone Untested", "");
}

#[test]
fn a_library_that_only_tests_reach_is_named_and_left_out() {
    let sql = "class S { string Text = \"Select A from B\"; }";
    let solution = solution(&[
        ("App", WEB, "Core", PLAIN),
        ("Builders", "", "Core", PLAIN),
        ("Checks", RUNNER, "Fixtures PlugIn", PLAIN),
        ("Core", "", "", PLAIN),
        ("Fixtures", NUNIT, "Builders", sql),
        ("PlugIn", "", "PlugInBase", sql),
        ("PlugInBase", "", "", PLAIN),
    ]);
    let application = "App Core PlugIn PlugInBase";
    check(&solution, "", application, "Builders Fixtures");
    let with_builders = "App Builders Core PlugIn PlugInBase";
    check(&solution, "--code code/Builders", with_builders, "Fixtures");
    // A web site has no project file to list its references in.
    solution.write("code/Site/Page.cs", "using Builders;");
    check(&solution, "", with_builders, "Fixtures");
}

#[test]
fn a_library_stays_when_its_users_may_be_out_of_sight() {
    let tested = [("Checks", RUNNER, "Core", PLAIN), ("Core", "", "", PLAIN)];
    check(&solution(&tested), "", "Core", "");
    let program = ("App", WEB, "Elsewhere", PLAIN);
    check(
        &solution(&[program, tested[0], tested[1]]),
        "",
        "App Core",
        "",
    );
}

#[cfg(unix)]
#[test]
fn a_file_that_links_also_lead_to_is_read_once() {
    let code = "public enum Stage { Packed, Sent }";
    let model = "public class Parcel { public int Id { get; set; } public Stage Stage { get; set; } }
        class Depot : Microsoft.EntityFrameworkCore.DbContext { public DbSet<Parcel> Parcels { get; set; } }";
    let project = Project::new(&[
        ("code/Enums/Stage.cs", code),
        ("code/Parcel.cs", model),
        (
            "code/Tests/Tests.csproj",
            &format!("<Project>{RUNNER}</Project>"),
        ),
        ("code/Tests/Stage.cs", "public enum Stage { Other }"),
        (
            "db.sql",
            "CREATE TABLE Parcels (Id int PRIMARY KEY, Stage int)",
        ),
    ]);
    for (target, link) in [
        ("Enums", "code/Also"),
        ("Enums/Stage.cs", "code/Copy.cs"),
        ("Tests", "code/Again"),
        (".", "code/Loop"),
        ("gone.png", "code/logo.png"),
    ] {
        std::os::unix::fs::symlink(target, project.path(link)).unwrap();
    }
    (project.run("build --code code --schema db.sql --strict")).succeeds();
    assert_contains(&project.read("out/prompt.txt"), "0=Packed, 1=Sent");
    let explained = project.run("explain Parcels.Stage --code code --schema db.sql");
    assert_contains(&explained.succeeds().stdout, "code/Enums/Stage.cs:1");
}
