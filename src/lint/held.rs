//! What a column is known to hold, and how a query tests for one of its values.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::reading::{Reading, Site};
use super::subject::Subject;
use crate::model::{Binding, Column, JSON_LEVEL, ListForm, Literal, Storage, closest};
use crate::render::literal;

/// A message lists no more values than this.
const MAX_LISTED: usize = 30;

#[derive(Default)]
pub struct Held<'m> {
    pub form: Form<'m>,
    pub values: Vec<(&'m Literal, Option<&'m str>)>,
    /// The column holds nothing else.
    pub complete: bool,
    /// Set when only a profile says so.
    pub as_of: Option<&'m str>,
    /// The members' names in code, where the notes give them others.
    code_names: Vec<(&'m Literal, &'m str)>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Form<'m> {
    #[default]
    Single,
    Bits,
    Json,
    /// Flags that are stored by name too.
    Joined(&'m str),
    /// Flags that a converter combines in an unknown way.
    Converted,
}

impl<'m> Reading<'_, 'm> {
    /// From the best source that lists some values.
    pub fn held(&self, subject: &Subject<'_, 'm>, site: Site) -> Held<'m> {
        let columns = [subject.place.column, subject.base.column];
        let conditional = columns
            .iter()
            .flat_map(|column| &column.meaning.values_when);
        let mut pinned = conditional.filter(|held| {
            let value = self.pinned(subject, &held.when.column, site);
            value.is_some_and(|value| value.is_same(&held.when.equals))
        });
        let binding = (pinned.next().map(|held| &held.binding))
            .or_else(|| columns.iter().find_map(|c| c.meaning.binding.as_ref()));
        let of_enum = binding
            .map(Held::of_enum)
            .filter(|held| !held.values.is_empty());
        let mut held = of_enum.unwrap_or_else(|| Held::listed(subject));
        if subject.is_unpacked {
            held.form = Form::Single;
        } else if held.form == Form::Single && !held.complete {
            held.close_by_check(subject.base.column);
        }
        let facts = &subject.base.column.meaning.facts;
        held.complete &= !facts.has_strays();
        held
    }
}

impl<'m> Held<'m> {
    fn of_enum(binding: &'m Binding) -> Self {
        let members = || binding.values.iter().filter(|value| !value.forbidden);
        let rows = binding
            .other_rows
            .iter()
            .map(|row| (&row.key, Some(&*row.name)));
        let named = members().map(|value| (&value.stored, Some(&*value.name)));
        Self {
            form: match (&binding.list, binding.flags, binding.storage) {
                (Some(ListForm::JsonArray), ..) => Form::Json,
                (Some(ListForm::Delimited(separator)), ..) => Form::Joined(separator),
                (None, false, _) => Form::Single,
                (None, true, Storage::Value) => Form::Bits,
                (None, true, Storage::Name) => Form::Joined(", "),
                (None, true, _) => Form::Converted,
            },
            values: named.chain(rows).collect(),
            complete: binding.complete,
            as_of: None,
            code_names: members().map(|v| (&v.stored, v.name_in_code())).collect(),
        }
    }

    fn listed(subject: &Subject<'_, 'm>) -> Self {
        let (own, base) = (subject.place.column, subject.base.column);
        let (list, facts) = (own.meaning.value_list.as_ref(), &base.meaning.facts);
        if let Some(list) = list.or(base.meaning.value_list.as_ref()) {
            let values = list.values.iter().map(|v| (&v.stored, v.name.as_deref()));
            return Self {
                values: values.collect(),
                complete: list.complete && !list.values.is_empty(),
                ..Self::default()
            };
        }
        let values = subject.base.table.known_values(base);
        if !values.is_empty() || facts.values.is_empty() {
            return Self {
                values,
                ..Self::default()
            };
        }
        Self {
            values: facts.values.iter().map(|value| (value, None)).collect(),
            complete: !facts.may_hold_others,
            as_of: facts.as_of.as_deref(),
            ..Self::default()
        }
    }

    fn close_by_check(&mut self, column: &'m Column) {
        if column.allowed_values.is_empty() {
            return;
        }
        let named = |allowed: &'m Literal| {
            let known = self.values.iter().find(|(value, _)| value.is_same(allowed));
            (allowed, known.and_then(|(_, name)| *name))
        };
        self.values = column.allowed_values.iter().map(named).collect();
        self.complete = true;
    }

    pub fn has(&self, wanted: &Literal, case_counts: bool) -> bool {
        (self.values.iter()).any(|(value, _)| is_equal(value, wanted, case_counts))
    }

    /// Whether some value has this text in it.
    pub fn has_part(&self, part: &str) -> bool {
        let mut values = self.values.iter();
        values.any(|(value, _)| matches!(value, Literal::Text(text) if folded(text).contains(&folded(part))))
    }

    /// Every bit that some member has.
    pub fn bits(&self) -> i128 {
        let numbers = self.values.iter().filter_map(|(value, _)| number(value));
        numbers.fold(0, |bits, number| bits | number)
    }

    fn names(&self) -> impl Iterator<Item = (&'m Literal, &'m str)> {
        let named = self
            .values
            .iter()
            .filter_map(|&(value, name)| Some((value, name?)));
        named.chain(self.code_names.iter().copied())
    }

    /// The value whose name this text is, however that is spaced.
    pub fn named(&self, written: &Literal) -> Option<&'m Literal> {
        let Literal::Text(text) = written else {
            return None;
        };
        let letters = |text: &str| String::from_iter(folded(text).matches(char::is_alphanumeric));
        let wanted = Some(letters(text)).filter(|letters| !letters.is_empty())?;
        let mut names = self.names();
        names.find_map(|(value, name)| (letters(name) == wanted).then_some(value))
    }

    /// The value that was surely meant: the one of that name, or the same in another case.
    pub fn meant(&self, written: &Literal) -> Option<&'m Literal> {
        let mut values = self.values.iter().map(|(value, _)| *value);
        (values.find(|value| is_equal(value, written, false))).or_else(|| self.named(written))
    }

    /// The likeliest value, where there are too many for a message to list.
    pub fn nearest(&self, written: &Literal) -> Option<&'m Literal> {
        let (Literal::Text(text), true) = (written, self.values.len() > MAX_LISTED) else {
            return None;
        };
        closest(text, self.names(), |(_, name)| name).map(|(value, _)| value)
    }

    /// `2 (Paid)`
    pub fn described(&self, value: &Literal) -> String {
        match self.name_of(value) {
            Some(name) => format!("{} ({name})", literal(value)),
            None => literal(value),
        }
    }

    /// A name that only spells the literal again is none.
    fn name_of(&self, value: &Literal) -> Option<&'m str> {
        let (_, name) = self.values.iter().find(|(own, _)| *own == value)?;
        name.filter(|name| !matches!(value, Literal::Text(text) if text == name))
    }

    /// `0=New, 1=Paid`
    pub fn list(&self) -> String {
        let pair = |&(value, name): &(&Literal, Option<&str>)| match name
            .filter(|_| self.name_of(value).is_some())
        {
            Some(name) => format!("{}={name}", literal(value)),
            None => literal(value),
        };
        let listed = Vec::from_iter(self.values.iter().take(MAX_LISTED).map(pair)).join(", ");
        match self.values.len().saturating_sub(MAX_LISTED) {
            0 => listed,
            more => format!("{listed} and {more} more"),
        }
    }

    /// The condition that finds the rows which have this value, with or without others.
    pub fn test_for(&self, subject: &Subject, value: &Literal, level: Option<u16>) -> String {
        let (name, column) = (subject.written(), subject.place.column);
        let bare = value.unquoted();
        let quoted = |text: String| literal(&Literal::Text(text));
        let text = match column.base_type() {
            Some("text" | "ntext") => format!("CAST({name} AS nvarchar(max))"),
            Some("char" | "nchar") => format!("RTRIM({name})"),
            _ => name.clone(),
        };

        match (self.form, number(value)) {
            (Form::Bits, Some(0)) => format!("{name} = 0"),
            (Form::Bits, Some(bits))
                if column.takes_bit_operators() && i32::try_from(bits).is_ok() =>
            {
                format!("({name} & {bits}) = {bits}")
            }
            (Form::Bits, Some(bits)) => {
                format!("(CAST({name} AS bigint) & CAST({bits} AS bigint)) = {bits}")
            }
            (Form::Json, _) if level.is_none_or(|level| level >= JSON_LEVEL) => format!(
                "EXISTS (SELECT 1 FROM OPENJSON({text}) WHERE value = {})",
                literal(value)
            ),
            (Form::Json, _) if matches!(value, Literal::Text(_)) => {
                format!("{name} LIKE {}", quoted(format!("%\"{bare}\"%")))
            }
            (Form::Json, _) => {
                format!("REPLACE(REPLACE({text}, '[', ','), ']', ',') LIKE '%,{bare},%'")
            }
            (Form::Joined(separator), _) => {
                let pattern = quoted(format!("%{separator}{bare}{separator}%"));
                let separator = quoted(separator.to_owned());
                format!("{separator} + {text} + {separator} LIKE {pattern}")
            }
            _ => format!("{name} = {}", literal(value)),
        }
    }
}

/// The number that SQL Server would make of it.
pub fn number(value: &Literal) -> Option<i128> {
    match value {
        Literal::Number(number) => Some(*number),
        Literal::Text(text) => match &*text.trim().to_ascii_lowercase() {
            "" | "false" => Some(0),
            "true" => Some(1),
            digits => digits.parse().ok(),
        },
    }
}

/// Unless case is known to count, two texts are equal if some collation makes them so.
pub fn is_equal(a: &Literal, b: &Literal, case_counts: bool) -> bool {
    match (a, b) {
        (Literal::Text(a), Literal::Text(b)) if case_counts => bare(a) == bare(b),
        (Literal::Text(a), Literal::Text(b)) => folded(a) == folded(b),
        _ => number(a).is_some() && number(a) == number(b),
    }
}

/// Without accents or trailing spaces.
fn bare(text: &str) -> String {
    let letters = text.trim_end().nfkd();
    letters
        .filter(|letter| !is_combining_mark(*letter))
        .collect()
}

fn folded(text: &str) -> String {
    bare(text.trim_start()).to_lowercase()
}
