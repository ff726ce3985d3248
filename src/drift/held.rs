//! The values that a column holds in some of its rows, in the form that comparing needs.

use std::collections::{BTreeMap, BTreeSet};

use crate::model::{
    Binding, BoundValue, Column, ColumnName, Literal, RowCondition, Storage, Table,
    ValueListOrigin, plain_name,
};
use crate::render::literal;

/// A column of one build.
#[derive(Clone, Copy)]
pub struct Place<'a> {
    pub table: &'a Table,
    pub column: &'a Column,
}

/// What a column holds in some rows, or in all of them.
pub struct Held<'a> {
    pub binding: Option<&'a Binding>,
    /// Whether these rows have an enum of their own.
    pub is_own: bool,
    /// Under the names that the code gives them.
    pub codes: Codes<'a>,
    /// Under the names that the prompt gives them, which differ where the notes name them.
    pub shown: Codes<'a>,
}

/// Known values, whatever their source, by [`key`].
#[derive(Clone, Default)]
pub struct Codes<'a>(pub BTreeMap<Literal, Code<'a>>);

#[derive(Clone)]
pub struct Code<'a> {
    pub stored: &'a Literal,
    /// Several for aliases, and none for a value that a CHECK constraint merely allows.
    pub names: Vec<Name<'a>>,
}

#[derive(Clone)]
pub struct Name<'a> {
    pub text: &'a str,
    pub plain: String,
    pub noted: Option<&'a str>,
    /// It is the label of a lookup table's row.
    pub is_row: bool,
    pub is_obsolete: bool,
}

/// The rows to compare apart: all of them, then those of each condition that either column knows.
///
/// A condition goes by its value, since the column that it tests may have been renamed.
pub fn conditions<'a>(old: Place<'a>, new: Place<'a>) -> Vec<Option<&'a RowCondition>> {
    let former = old.column.meaning.ledger.former_values.iter();
    let held = (old.column.meaning.bindings()).chain(new.column.meaning.bindings());
    let all = (former.map(|value| value.when.as_ref()))
        .chain(held.map(|(when, _)| when))
        .chain([None]);
    let by_value: BTreeMap<_, _> = all.map(|when| (selector(when), when)).collect();
    by_value.into_values().collect()
}

pub fn selector(when: Option<&RowCondition>) -> Option<&Literal> {
    when.map(|when| &when.equals)
}

/// By its text: `1` is `'1'` after a retyping.
pub fn key(stored: &Literal) -> Literal {
    let number = match stored {
        Literal::Text(text) => {
            (text.parse().ok().map(Literal::Number)).filter(|number| number.to_string() == *text)
        }
        Literal::Number(_) => None,
    };
    number.unwrap_or_else(|| stored.clone())
}

impl Place<'_> {
    pub fn name(&self) -> ColumnName {
        self.table.name.column(&self.column.name)
    }
}

impl<'a> Held<'a> {
    /// Rows that have no enum of their own hold what the whole column does.
    pub fn of(Place { table, column }: Place<'a>, when: Option<&RowCondition>) -> Self {
        let meaning = &column.meaning;
        let own = (meaning.values_when.iter()).find(|own| Some(&own.when.equals) == selector(when));
        let binding = own.map(|own| &own.binding).or(meaning.binding.as_ref());
        let mut held = Self {
            binding,
            is_own: own.is_some(),
            codes: Codes::default(),
            shown: Codes::default(),
        };
        match binding.filter(|binding| held.is_own || !binding.known_values().is_empty()) {
            Some(binding) => held.add_members(binding),
            None => {
                let origin = meaning.value_list.as_ref().map(|list| list.origin);
                let is_row = origin.is_none_or(|origin| origin == ValueListOrigin::Lookup);
                for (stored, name) in table.known_values(column) {
                    held.add(stored, name.map(|name| Name::new(name, is_row)));
                }
            }
        }
        held
    }

    /// What a key of a JSON document holds.
    pub fn of_binding(binding: &'a Binding) -> Self {
        let mut held = Self {
            binding: Some(binding),
            is_own: true,
            codes: Codes::default(),
            shown: Codes::default(),
        };
        held.add_members(binding);
        held
    }

    /// The two sides under names that can be compared.
    ///
    /// Where noted values become tied to an enum, the old build has no names from the code, so the
    /// notes' names are compared.
    pub fn comparable<'h>(&'h self, new: &'h Self) -> (&'h Codes<'a>, &'h Codes<'a>) {
        let ids = [self, new].map(|held| held.binding.map(|binding| &binding.id));
        let shared = |codes: &Codes| self.codes.names().intersection(&codes.names()).count();
        match ids[0] != ids[1] && new.is_noted() && shared(&new.shown) > shared(&new.codes) {
            true => (&self.shown, &new.shown),
            false => (&self.codes, &new.codes),
        }
    }

    /// Whether the notes name the members of an enum.
    pub fn is_noted(&self) -> bool {
        (self.binding.iter().flat_map(|binding| &binding.values)).any(|v| v.member.is_some())
    }

    fn add_members(&mut self, binding: &'a Binding) {
        let is_noted = self.is_noted();
        let single_bits = single_bits(binding);
        // `All` grows with each new flag, and the bits of old rows mean what they did.
        let is_sum = |value: &&BoundValue| matches!(value.stored, Literal::Number(bits) if bits.count_ones() > 1 && bits & !single_bits == 0);
        for value in binding.values.iter().filter(|value| !is_sum(value)) {
            let name = |text| Name {
                is_obsolete: value.obsolete,
                ..Name::new(text, false)
            };
            self.shown.add(&value.stored, Some(name(&value.name)));
            let in_code = match &value.member {
                Some(member) => Name {
                    noted: Some(&*value.name).filter(|noted| **noted != member.name),
                    ..name(&member.name)
                },
                None if is_noted => continue,
                None => name(&value.name),
            };
            self.codes.add(&value.stored, Some(in_code));
        }
        for row in &binding.other_rows {
            self.add(&row.key, Some(Name::new(&row.name, true)));
        }
    }

    fn add(&mut self, stored: &'a Literal, name: Option<Name<'a>>) {
        self.shown.add(stored, name.clone());
        self.codes.add(stored, name);
    }
}

/// The bits that have a member to themselves, if the values are bits.
fn single_bits(binding: &Binding) -> i128 {
    let are_bits = binding.flags && binding.storage == Storage::Value;
    let bit = |value: &BoundValue| match value.stored {
        Literal::Number(bits) if are_bits && bits.count_ones() == 1 => bits,
        _ => 0,
    };
    binding.values.iter().fold(0, |all, value| all | bit(value))
}

impl<'a> Codes<'a> {
    /// An earlier build may hold a secret, which no ledger or report must repeat.
    fn add(&mut self, stored: &'a Literal, name: Option<Name<'a>>) {
        if stored.is_secret() {
            return;
        }
        let names = Vec::new();
        let code = self.0.entry(key(stored)).or_insert(Code { stored, names });
        code.names.extend(name);
    }

    /// The value, if it has a name.
    pub fn named(&self, key: &Literal) -> Option<&Code<'a>> {
        self.0.get(key).filter(|code| !code.names.is_empty())
    }

    pub fn has(&self, key: &Literal, name: &Name) -> bool {
        self.0.get(key).is_some_and(|code| code.has(name))
    }

    /// Every name with its value.
    pub fn pairs(&self) -> impl Iterator<Item = (&Literal, &Code<'a>, &Name<'a>)> {
        (self.0.iter()).flat_map(|(key, code)| code.names.iter().map(move |name| (key, code, name)))
    }

    pub fn names(&self) -> BTreeSet<&str> {
        self.pairs().map(|(.., name)| &*name.plain).collect()
    }
}

impl Code<'_> {
    pub fn has(&self, name: &Name) -> bool {
        self.names.iter().any(|own| own.plain == name.plain)
    }

    /// `Active/Current`
    pub fn all_names(&self) -> String {
        Vec::from_iter(self.names.iter().map(|name| name.text)).join("/")
    }

    /// `1=Active`
    pub fn pair(&self) -> String {
        match self.all_names() {
            names if names.is_empty() => literal(self.stored),
            names => format!("{}={names}", literal(self.stored)),
        }
    }
}

impl<'a> Name<'a> {
    fn new(text: &'a str, is_row: bool) -> Self {
        Self {
            text,
            plain: plain_name(text),
            noted: None,
            is_row,
            is_obsolete: false,
        }
    }
}
