//! What packages do with a value, as rows of data. `docs/library-rows.md` describes each key.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Result;
use rustc_hash::FxHashMap;
use serde::Deserialize;

use crate::csharp::Type;
use crate::sources::parse_toml;

const FORMAT_VERSION: u32 = 1;
/// The first row that fits is taken, so the general ones come last.
const BUILT_IN: [&str; 10] = [
    include_str!("../../grammars/library/dapper.toml"),
    include_str!("../../grammars/library/entity-framework.toml"),
    include_str!("../../grammars/library/enterprise-library.toml"),
    include_str!("../../grammars/library/ado-net.toml"),
    include_str!("../../grammars/library/mappers.toml"),
    include_str!("../../grammars/library/json.toml"),
    include_str!("../../grammars/library/time.toml"),
    include_str!("../../grammars/library/base.toml"),
    include_str!("../../grammars/library/linq.toml"),
    include_str!("../../grammars/library/shapes.toml"),
];

#[derive(Default)]
pub struct Library {
    rows: Vec<Row>,
    /// For each kind of use.
    named: [Names; 4],
    holders: Patterns,
    procedure_runners: Patterns,
}

/// Positions among the rows.
#[derive(Default)]
struct Names {
    exact: FxHashMap<String, Vec<usize>>,
    starred: Patterns,
}

/// Patterns of names, each with a number, in the order of those.
#[derive(Default)]
struct Patterns {
    all: Vec<(String, usize)>,
    /// The first and last byte of each, which rule out most at little cost.
    edges: Vec<[u8; 2]>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Usage {
    Call,
    New,
    Get,
    Set,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct File {
    #[serde(rename = "format_version")]
    _format_version: u32,
    holders: Vec<String>,
    procedure_runners: Vec<String>,
    call: Vec<Row>,
    new: Vec<Row>,
    get: Vec<Row>,
    set: Vec<Row>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Row {
    #[serde(rename = "match")]
    pub pattern: Pattern,
    /// What each function among the arguments is given.
    #[serde(default)]
    pub lambdas: Vec<Vec<Operand>>,
    pub sql: Option<Sql>,
    pub send: Option<Send>,
    pub run: Option<Operand>,
    pub cast: Option<Cast>,
    pub test: Option<[Operand; 2]>,
    pub join: Option<[Operand; 2]>,
    pub pair: Option<[Operand; 2]>,
    /// A selector and a value, as in `SetProperty(o => o.Status, value)`: the member is given the
    /// value.
    pub store: Option<[Operand; 2]>,
    /// The unit that each operand is taken in.
    #[serde(default)]
    pub measures: BTreeMap<Operand, String>,
    pub json: Option<Json>,
    pub returns: Option<Source>,
    pub out: Option<Source>,
    /// What the receiver is from here on.
    pub becomes: Option<Source>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Pattern {
    pub names: Vec<String>,
    pub on: Option<Kinds>,
    pub using: Option<String>,
    pub arg0: Option<Kinds>,
    pub arg1: Option<Kinds>,
    pub arg2: Option<Kinds>,
    pub arguments: Option<usize>,
    /// It holds for the application's own methods too.
    #[serde(default)]
    pub own: bool,
}

/// Alternatives, as in `"text|number"`.
#[derive(Deserialize)]
pub struct Kinds(pub String);

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Sql {
    pub to: Operand,
    pub text: Operand,
    #[serde(default)]
    pub kind: SqlKind,
}

#[derive(Default, Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum SqlKind {
    #[default]
    Text,
    /// Each hole of an interpolated string is sent as a parameter.
    Interpolated,
    BulkCopy,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Send {
    pub to: Operand,
    pub name: Option<Operand>,
    pub value: Option<Operand>,
    pub fields: Option<Operand>,
    /// A parameter that is made on the way, which `new` stands for.
    #[serde(default)]
    pub parameter: bool,
    #[serde(rename = "as")]
    pub setting: Option<Role>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Role {
    Name,
    Column,
    Mapping,
    TableType,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Cast {
    pub value: Operand,
    pub to: Operand,
    pub form: CastForm,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum CastForm {
    Value,
    Parsed,
    Either,
}

/// The call's other arguments are the type and the options.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Json {
    pub by: JsonWriter,
    pub write: Option<Operand>,
    pub read: Option<Operand>,
}

/// Whose rules make the keys.
#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum JsonWriter {
    SystemTextJson,
    JsonNet,
    Other,
}

#[derive(Deserialize)]
#[serde(
    untagged,
    expecting = "an operand such as \"arg0\", or a table with known keys such as { copy = \"arg0\" }"
)]
pub enum Source {
    Plain(Operand),
    Derived(Box<Derived>),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Derived {
    #[serde(alias = "items", alias = "cell")]
    pub copy: Option<Operand>,
    pub rows: Option<Operand>,
    /// A number that counts these.
    pub unit: Option<String>,
    pub key: Option<Operand>,
    /// Dapper's `splitOn`.
    pub split: Option<Operand>,
    #[serde(rename = "as")]
    pub read_as: Option<Operand>,
    pub then: Option<Then>,
    pub with: Option<Operand>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Then {
    Text,
    Number,
    Values,
    Entry,
    Join,
    Format,
    Append,
    AppendFormat,
    Round,
    Result,
}

/// One or more values of a call, as in `"arg2 last"`.
#[derive(PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(try_from = "String")]
pub struct Operand(pub Vec<Term>);

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub enum Term {
    This,
    New,
    /// By position, unless it is given by this name.
    Argument(usize, Option<String>),
    /// The arguments from this position on, as the items of one array.
    Rest(usize),
    Last,
    FirstString,
    Type(usize),
    /// The type of the last argument.
    OutType,
    /// What a function among the arguments returns. `None` stands for the last.
    Result(Option<usize>),
    Rows,
    Keys,
    TextType,
    LineEnd,
    Number(i128),
    Foreign,
    Outside,
    Nothing,
}

impl TryFrom<String> for Operand {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let term = |word: &str| {
            let numbered = |prefix| word.strip_prefix(prefix)?.parse().ok();
            Some(match word {
                "this" => Term::This,
                "new" => Term::New,
                "last" => Term::Last,
                "first-string" => Term::FirstString,
                "out-type" => Term::OutType,
                "result" => Term::Result(None),
                "rows" => Term::Rows,
                "keys" => Term::Keys,
                "text-type" => Term::TextType,
                "line-end" => Term::LineEnd,
                "foreign" => Term::Foreign,
                "outside" => Term::Outside,
                "nothing" => Term::Nothing,
                _ if let Ok(number) = word.parse() => Term::Number(number),
                _ if let Some(at) = numbered("type") => Term::Type(at),
                _ if let Some(at) = numbered("result") => Term::Result(Some(at)),
                _ if let Some(at) = numbered("arg") => Term::Argument(at, None),
                _ => match word.strip_prefix("arg")?.split_once([':', '.'])? {
                    (at, ".") => Term::Rest(at.parse().ok()?),
                    (at, name) => Term::Argument(at.parse().ok()?, Some(name.to_owned())),
                },
            })
        };
        let unknown =
            |word| format!("`{word}` is no operand; write one such as this, arg0 or last");
        let terms = text
            .split_whitespace()
            .map(|word| term(word).ok_or_else(|| unknown(word)));
        terms.collect::<Result<_, _>>().map(Self)
    }
}

impl Library {
    /// The users' files, each with its text, come before the built-in rows.
    pub fn new(files: &[(PathBuf, String)]) -> Result<Self> {
        let mut library = Self::default();
        for (path, text) in files {
            library.add(parse_toml(path, text, FORMAT_VERSION)?.0);
        }
        for text in BUILT_IN {
            library.add(toml::from_str(text)?);
        }
        Ok(library)
    }

    fn add(&mut self, file: File) {
        (file.holders.into_iter()).for_each(|name| self.holders.push(name, 0));
        (file.procedure_runners.into_iter()).for_each(|name| self.procedure_runners.push(name, 0));
        let by_usage = [file.call, file.new, file.get, file.set];
        for (rows, Names { exact, starred }) in by_usage.into_iter().zip(&mut self.named) {
            for row in rows {
                for name in row.pattern.names.iter().cloned() {
                    match name.contains('*') {
                        true => starred.push(name, self.rows.len()),
                        false => exact.entry(name).or_default().push(self.rows.len()),
                    }
                }
                self.rows.push(row);
            }
        }
    }

    pub fn find(&self, usage: Usage, name: &str, fits: impl Fn(&Pattern) -> bool) -> Option<&Row> {
        let Names { exact, starred } = &self.named[usage as usize];
        let fits = |&at: &usize| fits(&self.rows[at].pattern);
        let plain = name.strip_suffix("Async").unwrap_or(name);
        let named = exact.get(name).or_else(|| exact.get(plain));
        let first = named.and_then(|rows| rows.iter().copied().find(fits));
        let mut earlier =
            (starred.matching(plain)).take_while(|&at| first.is_none_or(|first| at < first));
        Some(&self.rows[earlier.find(fits).or(first)?])
    }

    /// The unit of what a property or method of this name gives, on a value of this type.
    pub fn unit_given_by(&self, name: &str, owner: &Type) -> Option<&str> {
        let owner = owner.without_nullable().external_name().unwrap_or_default();
        let fits = |pattern: &Pattern| {
            let is_it = |kind| kind == "value" || matches(kind, owner);
            (pattern.on.as_ref()).is_none_or(|kinds| kinds.0.split('|').any(is_it))
        };
        let row =
            (self.find(Usage::Get, name, fits)).or_else(|| self.find(Usage::Call, name, fits));
        match row?.returns.as_ref()? {
            Source::Derived(derived) => derived.unit.as_deref(),
            Source::Plain(_) => None,
        }
    }

    /// Whether a package's type of this name is a command, its parameters or its rows.
    pub fn is_holder(&self, type_name: &str) -> bool {
        self.holders.matching(type_name).next().is_some()
    }

    pub fn may_run_procedure(&self, method: &str) -> bool {
        self.procedure_runners.matching(method).next().is_some()
    }
}

impl Patterns {
    fn push(&mut self, pattern: String, number: usize) {
        self.edges.push(edges(&pattern));
        self.all.push((pattern, number));
    }

    fn matching(&self, name: &str) -> impl Iterator<Item = usize> {
        let [first, last] = edges(name);
        let may_match = move |own: &[u8; 2]| {
            (own[0] == first || own[0] == b'*') && (own[1] == last || own[1] == b'*')
        };
        let both = self.edges.iter().zip(&self.all);
        both.filter(move |(own, (pattern, _))| may_match(own) && matches(pattern, name))
            .map(|(_, (_, number))| *number)
    }
}

fn edges(text: &str) -> [u8; 2] {
    [text.bytes().next(), text.bytes().next_back()].map(Option::unwrap_or_default)
}

/// A pattern may start or end with `*`.
pub fn matches(pattern: &str, name: &str) -> bool {
    match pattern.as_bytes() {
        [b'*', .., b'*'] => name.contains(&pattern[1..pattern.len() - 1]),
        [b'*', end @ ..] => end
            .iter()
            .rev()
            .eq(name.as_bytes().iter().rev().take(end.len())),
        [start @ .., b'*'] => start.iter().eq(name.as_bytes().iter().take(start.len())),
        _ => name == pattern,
    }
}
