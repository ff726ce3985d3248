//! Applications that do the same things to their columns, each in its own style.

use proptest::collection::vec;
use proptest::prelude::*;

use super::*;

const COLUMNS: usize = 3;
const VALUES: [&str; 9] = [
    "(int)Hue.Red",
    "(int)Hue.Blue",
    "(int)hue",
    "(int)Size.Large",
    "Ranks.Low",
    "Ranks.High",
    "2",
    "99",
    "typed",
];
const FOREIGN: &str = "typed * 2";

#[derive(Debug, Clone)]
enum Use {
    Write(&'static str),
    Test(&'static str),
    Cast(&'static str),
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Style {
    Entity,
    ThroughLocal,
    ThroughMethod,
    Command,
    WrappedCommand,
    Dapper,
}

const COMMON: &str = r#"using System.Data; using System.Data.SqlClient; using Dapper; using Microsoft.EntityFrameworkCore;
    enum Hue { Red = 1, Blue = 2 }
    enum Size { Small = 1, Large = 3 }
    static class Ranks { public const int Low = 1; public const int High = 2; }
    class Thing { public int Id { get; set; } public int C0 { get; set; } public int C1 { get; set; } public int C2 { get; set; } }
    class Store : DbContext { public DbSet<Thing> Things { get; set; } }
    class Wrapper {
        readonly SqlCommand inner;
        public Wrapper(string sql) { inner = new SqlCommand(sql); }
        public Wrapper Bind(string name, object value) { inner.Parameters.AddWithValue(name, value); return this; }
        public Cells Go() => new Cells(inner.ExecuteReader());
    }
    class Cells(IDataReader reader) { public int At(string name) => (int)reader[name]; }
    static class Plumbing { public static int Same(int number) => number; }
"#;

fn method(at: usize, (column, used): &(usize, Use), style: Style) -> String {
    let (member, column) = (format!("thing.C{column}"), format!("C{column}"));
    let (sql, value) = match used {
        Use::Write(value) => (format!("UPDATE Things SET {column} = @v"), *value),
        Use::Test(value) => (format!("DELETE Things WHERE {column} = @v"), *value),
        Use::Cast(_) => (format!("SELECT {column} FROM Things"), "0"),
    };
    let direct = |member: &str, value: &str| match used {
        Use::Write(_) => format!("{member} = {value};"),
        Use::Test(_) => format!("if ({member} == {value}) return;"),
        Use::Cast(list) => format!("Show(({list}){member});"),
    };
    let reading = |cell: String| {
        if matches!(used, Use::Cast(_)) {
            direct(&cell, value)
        } else {
            String::new()
        }
    };
    let body = match style {
        Style::Entity => direct(&member, value),
        Style::ThroughLocal => format!(
            "int given = -5; given = {value}; {}",
            direct(&member, "given")
        ),
        Style::ThroughMethod => format!(
            "Plumbing.Same((int)Size.Small); Do{at}(thing, Plumbing.Same({value})); }} void Do{at}(Thing thing, int given) {{ {}",
            direct(&member, "given")
        ),
        Style::Command => format!(
            "var c = new SqlCommand(\"{sql}\"); c.Parameters.AddWithValue(\"@v\", {value}); var r = c.ExecuteReader(); {}",
            reading("r.GetInt32(0)".into())
        ),
        Style::WrappedCommand => format!(
            "var r = new Wrapper(\"{sql}\").Bind(\"v\", {value}).Go(); {}",
            reading(format!("r.At(\"{column}\")"))
        ),
        Style::Dapper => format!(
            "var one = db.ExecuteScalar<int>(\"{sql}\", new {{ v = {value} }}); {}",
            reading("one".into())
        ),
    };
    format!("public void M{at}(Thing thing, IDbConnection db, Hue hue, int typed) {{ {body} }}\n")
}

fn application(uses: &[(usize, Use)], styles: &[Style]) -> Files {
    let methods: String = uses
        .iter()
        .zip(styles.iter().cycle())
        .enumerate()
        .map(|(at, (used, &style))| method(at, used, style))
        .collect();
    let table = "CREATE TABLE Things (Id int PRIMARY KEY, C0 int, C1 int, C2 int)";
    vec![
        (
            "App.cs".into(),
            format!("{COMMON} class Work {{ {methods} }}"),
        ),
        ("db.sql".into(), table.into()),
    ]
}

fn uses() -> impl Strategy<Value = Vec<(usize, Use)>> {
    let value = || prop::sample::select([&VALUES[..], &[FOREIGN]].concat());
    let list = prop::sample::select(&["Hue", "Hue", "Size"][..]);
    vec(
        (
            0..COLUMNS,
            prop_oneof![
                value().prop_map(Use::Write),
                value().prop_map(Use::Test),
                list.prop_map(Use::Cast)
            ],
        ),
        1..7,
    )
}

fn styles() -> impl Strategy<Value = Vec<Style>> {
    use Style::*;
    vec(
        prop::sample::select(&[ThroughLocal, ThroughMethod, Command, WrappedCommand, Dapper][..]),
        1..4,
    )
}

#[test]
fn a_generated_application_has_the_verdicts_that_it_should() {
    let uses = [
        (0, Use::Write("(int)hue")),
        (1, Use::Test("Ranks.Low")),
        (2, Use::Write(FOREIGN)),
    ];
    let found = verdicts(&application(&uses, &[Style::WrappedCommand]));
    let outline: Vec<_> = found
        .iter()
        .map(|(at, verdict)| (at.1, verdict.0, verdict.1[0].1.as_str()))
        .collect();
    assert_eq!(outline, [(1, true, "Red"), (2, false, "Low")]);
}

proptest! {
    #![proptest_config(config(60))]

    #[test]
    fn locals_methods_wrappers_and_order_change_nothing(uses in uses(), styles in styles(), turn in 0..7usize) {
        let expected = verdicts(&application(&uses, &[Style::Entity]));
        let mut reordered = uses.clone();
        reordered.rotate_left(turn % uses.len());
        prop_assert_eq!(verdicts(&application(&reordered, &styles)), expected);
    }

    #[test]
    fn a_foreign_or_stray_write_makes_no_verdict_stronger(uses in uses(), column in 0..COLUMNS, is_foreign: bool) {
        let strength = |uses: &[(usize, Use)]| verdicts(&application(uses, &[Style::Entity])).get(&(0, column + 1)).map(|verdict| verdict.0);
        let more = [&uses[..], &[(column, Use::Write(if is_foreign { FOREIGN } else { "99" }))]].concat();
        prop_assert!(strength(&more) <= strength(&uses).min(Some(false)));
    }
}
