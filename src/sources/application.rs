//! Which projects are the application, and which are its tests or serve only them.

use super::project::{Project, reached};

/// In a test project, at least one file in this many has tests.
const FILES_PER_TEST_FILE: usize = 10;
/// Those of xUnit, NUnit, MSTest and TUnit that mark a test or its class.
pub const TEST_ATTRIBUTES: [&str; 9] = [
    "DataTestMethod",
    "Fact",
    "Test",
    "TestCase",
    "TestCaseSource",
    "TestClass",
    "TestFixture",
    "TestMethod",
    "Theory",
];
const TEST_NAMESPACES: [&str; 3] = [
    "Xunit",
    "NUnit.Framework",
    "Microsoft.VisualStudio.TestTools.UnitTesting",
];
const MAPPING_MARKS: [&str; 6] = [
    "DbSet<",
    "TypeConfiguration<",
    "ClassMap<",
    "ClassMapping<",
    "[Table(",
    "CommandType.StoredProcedure",
];
const SQL_KEYWORDS: [(&str, &str); 4] = [
    ("select", "from"),
    ("insert", "into"),
    ("update", "set"),
    ("delete", "from"),
];

#[derive(Clone, Copy, PartialEq)]
pub enum Part {
    Application,
    Tests,
    /// A library that only test projects reach.
    TestSupport,
}

/// What was found in a project's folder.
#[derive(Default)]
pub struct Contents<'a> {
    pub code: Vec<&'a str>,
    pub has_views_or_mappings: bool,
    /// Its own folder was given as `--code`.
    pub is_asked_for: bool,
}

/// Which part each project is. The last entry of both lists stands for the files outside every
/// project.
pub fn parts(projects: &[Project], contents: &[Contents]) -> Vec<Part> {
    let all = || 0..projects.len() - 1;
    let reach = |from: &dyn Fn(usize) -> bool| reached(projects, all().filter(|&at| from(at)));

    let is_program = |at: usize| projects[at].is_real_program();
    let in_programs = reach(&is_program);
    let is_test: Vec<bool> = all()
        .map(|at| {
            let project = &projects[at];
            let looks_it = || project.has_test_name || is_mostly_tests(project, &contents[at]);
            project.says_it_is_test() || !in_programs[at] && looks_it()
        })
        .collect();

    let in_tests = reach(&|at| is_test[at]);
    let loose_code = &contents[projects.len() - 1].code;
    let is_only_in_tests = |at: usize| in_tests[at] && !in_programs[at];
    let knows_every_user = all().any(is_program)
        && all().all(|at| is_only_in_tests(at) || !projects[at].has_unknown_reference);
    let may_be_loaded = |at: usize| {
        let (project, contents) = (&projects[at], &contents[at]);
        !knows_every_user
            || contents.has_views_or_mappings
            || contents.code.iter().any(|text| has_mapping_or_sql(text))
            || loose_code.iter().any(|text| text.contains(&project.name))
    };
    let holds_fixtures = |at: usize| {
        let (project, contents) = (&projects[at], &contents[at]);
        project.has_classic_test_framework
            && !project.referenced.is_empty()
            && !contents.has_views_or_mappings
            && !contents.code.iter().any(|text| has_mapping_or_sql(text))
    };
    let in_application = reach(&|at| {
        let is_plug_in = || !projects[at].has_test_framework && may_be_loaded(at);
        let serves_tests = || in_tests[at] || holds_fixtures(at);
        !is_test[at]
            && (in_programs[at] || !serves_tests() || contents[at].is_asked_for || is_plug_in())
    });
    let part = |at: usize| match (is_test[at], in_application[at]) {
        (true, _) => Part::Tests,
        (_, true) => Part::Application,
        _ => Part::TestSupport,
    };
    all().map(part).chain([Part::Application]).collect()
}

/// Whether enough of its files have tests. One that refers to no other project can only be testing
/// its own code, so it is no test project.
fn is_mostly_tests(project: &Project, contents: &Contents) -> bool {
    if project.referenced.is_empty() && !project.has_unknown_reference {
        return false;
    }
    let is_test = |text: &&&str| {
        (project.has_test_framework || imports_test_framework(text)) && has_test_attribute(text)
    };
    let tests = contents.code.iter().filter(is_test).count();
    tests > 0 && tests * FILES_PER_TEST_FILE >= contents.code.len()
}

pub fn imports_test_framework(text: &str) -> bool {
    let mut usings = memchr::memmem::find_iter(text.as_bytes(), b"using ");
    usings.any(|at| {
        let (before, name) = (&text[..at], &text[at + "using ".len()..]);
        let is_framework = |namespace| {
            name.strip_prefix(namespace)
                .is_some_and(|rest| rest.starts_with(';'))
        };
        TEST_NAMESPACES.into_iter().any(is_framework) && !before.trim_end().ends_with("//")
    })
}

fn has_test_attribute(text: &str) -> bool {
    let lists = text
        .lines()
        .filter_map(|line| line.trim_start().strip_prefix('['));
    let mut names = lists.flat_map(|list| list.split(['[', ']', ',', '(', ' ', '.']));
    names.any(|name| TEST_ATTRIBUTES.contains(&name))
}

fn has_mapping_or_sql(text: &str) -> bool {
    let is_sql = |quoted: &str| {
        let mut words = quoted.split_whitespace();
        let first = words.next().unwrap_or_default();
        let keywords = SQL_KEYWORDS
            .iter()
            .find(|k| k.0.eq_ignore_ascii_case(first));
        keywords.is_some_and(|k| words.any(|word| word.eq_ignore_ascii_case(k.1)))
    };
    MAPPING_MARKS.iter().any(|mark| text.contains(mark)) || text.split('"').skip(1).any(is_sql)
}
