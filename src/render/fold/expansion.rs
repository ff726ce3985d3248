//! A reader who follows the conventions gets the model back from a folded prompt.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Mutex;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::subsequence;
use proptest::test_runner::{RngSeed, TestRunner};

use crate::config::{RenderSettings, Style};
use crate::model::{Column, DEFAULT_SCHEMA, ForeignKey, Literal, Model, ObjectName, Table};
use crate::render::{Renderer, Scope};

const NAMES: [&str; 12] = [
    "AmountBeforeTax",
    "BillingRegionCode",
    "DeliveryInstructions",
    "ExternalReference",
    "InternalRemarks",
    "PreferredLanguage",
    "CreatedByUser",
    "CreatedOnDate",
    "CreatedFromHost",
    "ModifiedByUser",
    "ModifiedOnDate",
    "RowVersionNumber",
];
/// Those from here on are alike in nearly every table.
const FIRST_AUDIT_NAME: usize = 6;
const PROSE: [&str; 4] = [
    "Written by the application whenever somebody saves the row",
    "Written by the nightly import, and never changed afterwards",
    "Counted in whole units. Written by the application whenever somebody saves the row",
    "Free text",
];
const TARGET: &str = "Users";
const FOLDS: [&str; 10] = [
    "\n +",
    "(columns of Account",
    "(like Account",
    ", all nullable)",
    "\n without: ",
    "\n nullable: ",
    "\n not null: ",
    "-- no comment",
    "-- note ",
    "-- enum ",
];

/// All that the compact style says of a column.
#[derive(Debug, Clone, Default, PartialEq)]
struct Said {
    sql_type: String,
    nullable: bool,
    primary_key: bool,
    references: bool,
    has_default: bool,
    prose: String,
    values: String,
}

type Columns = BTreeMap<String, Said>;

/// The column as most tables have it, or with one thing changed.
fn column(number: usize, oddity: usize) -> (String, Said) {
    let mut said = Said {
        sql_type: "int".to_owned(),
        nullable: number.is_multiple_of(3),
        references: number == FIRST_AUDIT_NAME,
        has_default: number == FIRST_AUDIT_NAME + 1,
        prose: PROSE[number % PROSE.len()].to_owned(),
        values: if number == 1 {
            codes(30)
        } else {
            String::new()
        },
        ..Said::default()
    };
    match oddity {
        0 => said.sql_type = "bigint".to_owned(),
        1 => said.nullable ^= true,
        2 => said.prose.clear(),
        3 => said.prose = PROSE[(number + 1) % PROSE.len()].to_owned(),
        4 if !said.has_default => said.values = codes(2),
        5 => said.references ^= true,
        _ => {}
    }
    (NAMES[number].to_owned(), said)
}

fn codes(count: i128) -> String {
    Vec::from_iter((100..100 + count).map(|code| code.to_string())).join(", ")
}

fn key() -> (String, Said) {
    let said = Said {
        sql_type: "int".to_owned(),
        primary_key: true,
        ..Said::default()
    };
    ("Id".to_owned(), said)
}

prop_compose! {
    /// A table, and perhaps a copy: a plain one, one where all can be NULL, or an exact one.
    fn family()(
        own in subsequence(Vec::from_iter(0..FIRST_AUDIT_NAME), 0..=FIRST_AUDIT_NAME),
        oddities in vec(0..40_usize, NAMES.len()),
        changes in vec(0..40_usize, NAMES.len() + 1),
        copy in 0..6,
    ) -> (Columns, Option<Columns>) {
        let numbers = own.into_iter().chain(FIRST_AUDIT_NAME..NAMES.len());
        let original = Columns::from_iter(numbers.map(|n| column(n, oddities[n])).chain([key()]));
        let mut copied = Columns::new();
        for ((name, said), change) in original.iter().zip(changes) {
            let mut said = if copy < 2 { plain(said) } else { said.clone() };
            match change {
                0 => continue,
                1 | 2 => said.nullable ^= !said.primary_key,
                3 => said.sql_type = "bigint".to_owned(),
                4 => said.values.clear(),
                _ => {}
            }
            said.nullable |= copy == 1;
            copied.insert(name.clone(), said);
        }
        (original, (copy < 3).then_some(copied))
    }
}

fn plain(said: &Said) -> Said {
    Said {
        sql_type: said.sql_type.clone(),
        nullable: said.nullable,
        values: said.values.clone(),
        ..Said::default()
    }
}

fn model_of(tables: &BTreeMap<String, Columns>) -> Model {
    let column = |(name, said): (&String, &Said)| Column {
        name: name.clone(),
        sql_type: Some(said.sql_type.clone()),
        nullable: said.nullable,
        default: said.has_default.then(|| "getdate()".to_owned()),
        description: Some(said.prose.clone()),
        allowed_values: (said.values.split_terminator(", "))
            .map(|code| Literal::Number(code.parse().unwrap()))
            .collect(),
        ..Column::default()
    };
    let table = |(name, columns): (&String, &Columns)| {
        let those = |is: fn(&Said) -> bool| {
            let fitting = columns.iter().filter(move |(_, said)| is(said));
            fitting.map(|(name, _)| name.clone())
        };
        Table {
            name: ObjectName::new(DEFAULT_SCHEMA, name),
            columns: columns.iter().map(column).collect(),
            primary_key: those(|said| said.primary_key).collect(),
            foreign_keys: Vec::from_iter(those(|said| said.references).map(|name| ForeignKey {
                columns: vec![name],
                referenced_table: ObjectName::new(DEFAULT_SCHEMA, TARGET),
                referenced_columns: vec![key().0],
            })),
            ..Table::default()
        }
    };
    Model {
        tables: tables.iter().map(table).collect(),
        ..Model::default()
    }
}

/// Reads a prompt of either style as its opening lines say to.
fn expand(prompt: &str) -> BTreeMap<String, Columns> {
    let (opening, body) = prompt.split_once("\n\n").unwrap();
    let (mut named, mut common) = (Vec::new(), BTreeMap::new());
    for line in opening.lines() {
        if let Some(listed) = line.strip_prefix("--  ") {
            common.extend(listed.split_once(" -- "));
        } else if line.starts_with("-- note ") || line.starts_with("-- enum ") {
            named.extend(line["-- ".len()..].split_once(": "));
        }
    }
    // One name may open another.
    named.sort_by(|a, b| b.cmp(a));

    let mut blocks = Vec::<(&str, Vec<&str>)>::new();
    for line in body.lines().filter(|line| !matches!(*line, "" | ");")) {
        match line.strip_prefix(' ') {
            Some(line) => blocks.last_mut().unwrap().1.push(line),
            None => blocks.push((line.trim_start_matches("CREATE TABLE "), Vec::new())),
        }
    }
    let mirrored = |heading: &str| heading.contains("(columns of ") || heading.contains("(like ");
    blocks.sort_by_key(|(heading, _)| mirrored(heading));

    let mut read = BTreeMap::<String, Columns>::new();
    for (heading, lines) in blocks {
        let mut columns = Columns::new();
        if mirrored(heading) {
            let mut words = heading.split([' ', ',', ')']);
            let original = words.find(|word| read.contains_key(*word)).unwrap();
            columns = read[original].clone();
            for said in columns.values_mut() {
                if heading.contains("(columns of ") {
                    *said = plain(said);
                }
                said.nullable |= heading.contains("all nullable");
            }
        }
        for line in lines {
            let (code, comment) = line.split_once(" -- ").unwrap_or((line, ""));
            if code.starts_with('+') {
                columns.extend(code.split(' ').flat_map(|group| read[group].clone()));
            } else if let Some((word, names)) = code.split_once(": ") {
                for name in names.split(", ") {
                    match word {
                        "without" => drop(columns.remove(name).unwrap()),
                        _ => columns.get_mut(name).unwrap().nullable = word == "nullable",
                    }
                }
            } else {
                let name = code.split(' ').next().unwrap();
                let listed = common.get(name).filter(|_| heading.ends_with("columns"));
                let comment = match comment {
                    "" => listed.copied().unwrap_or_default(),
                    "no comment" => "",
                    own => own,
                };
                let replace = |text: String, (name, full): &(&str, &str)| text.replace(name, full);
                let comment = named.iter().fold(comment.to_owned(), replace);
                let said = read_column(code, &comment, body.starts_with("CREATE"));
                columns.insert(name.to_owned(), said);
            }
        }
        read.insert(heading.split(' ').next().unwrap().to_owned(), columns);
    }
    read.retain(|name, _| !name.starts_with('+'));
    read
}

fn read_column(code: &str, comment: &str, is_ddl: bool) -> Said {
    let has = |words: [&str; 2]| words.iter().any(|word| code.contains(word));
    let (prose, values) = comment.split_at(comment.find("100").unwrap_or(comment.len()));
    Said {
        sql_type: code.split([' ', '?', ',']).nth(1).unwrap().to_owned(),
        nullable: code.contains('?') || (is_ddl && !has(["NOT NULL", "PRIMARY KEY"])),
        primary_key: has([" PK", " PRIMARY KEY"]),
        references: has([" -> Users", " REFERENCES Users"]),
        has_default: has([" default getdate()", " DEFAULT getdate()"]),
        prose: (prose.replace("..", ".").trim_end_matches(['.', ' '])).to_owned(),
        values: values.to_owned(),
    }
}

fn prompt(tables: &BTreeMap<String, Columns>, style: Style) -> String {
    let settings = RenderSettings {
        style,
        ..RenderSettings::default()
    };
    let renderer = Renderer::new(&settings).unwrap();
    let model = model_of(tables);
    let (prompt, _) = renderer.prompt(&Scope::whole(&model), None).unwrap();
    prompt.text
}

#[test]
fn a_folded_prompt_expands_to_the_model() {
    let mut runner = TestRunner::new(ProptestConfig {
        cases: 60,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    });
    let seen = Mutex::new(BTreeSet::new());
    let outcome = runner.run(&vec(family(), 1..12), |families| {
        let mut tables = BTreeMap::from([(TARGET.to_owned(), Columns::from([key()]))]);
        for ((original, copy), letter) in families.into_iter().zip('A'..) {
            tables.insert(format!("Account{letter}"), original);
            tables.extend(copy.map(|copy| (format!("Account{letter}_Old"), copy)));
        }
        for style in [Style::Ddl, Style::Compact] {
            let text = prompt(&tables, style);
            prop_assert_eq!(&expand(&text), &tables, "{}", text);
            let made = FOLDS.into_iter().filter(|fold| text.contains(fold));
            seen.lock().unwrap().extend(made);
        }
        Ok(())
    });
    outcome.unwrap();
    assert_eq!(seen.into_inner().unwrap(), BTreeSet::from(FOLDS));
}

#[test]
fn one_odd_table_changes_no_other() {
    let usual = || (0..NAMES.len()).map(|number| column(number, usize::MAX));
    let mut tables = BTreeMap::from([(TARGET.to_owned(), Columns::from([key()]))]);
    tables.extend(('A'..='J').map(|letter| (format!("Account{letter}"), usual().collect())));
    let before = prompt(&tables, Style::Compact);
    tables.insert("Zone".to_owned(), usual().skip(2).collect());
    let after = prompt(&tables, Style::Compact);
    let accounts = |text: &str| {
        let (start, end) = (text.find("\nAccountA"), text.find("\nUsers"));
        text[start.unwrap()..end.unwrap()].to_owned()
    };
    assert!(accounts(&before).contains("\n +"), "{before}");
    assert_eq!(accounts(&before), accounts(&after));
}
