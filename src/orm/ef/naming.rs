//! The names that configuration sets, and what a plug-in does to those that it does not.

use crate::csharp::eval::Value;

/// A table's or column's name, as the configuration sets it.
#[derive(Clone, Default)]
pub struct Name {
    pub certain: Option<String>,
    /// Set under conditions that could not be evaluated, or by rules, the latest first.
    pub possible: Vec<String>,
    /// The latest of those that was not a rule's. Such code nearly always runs.
    pub likeliest: Option<String>,
    /// Set to something that could not be evaluated.
    pub unknown: bool,
}

/// How far the code now running decides what it sets.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Force {
    Certain,
    /// It may not run.
    Possible,
    /// It is a rule or a convention, which yields to all that is stated.
    Yielding,
}

impl Name {
    pub fn set(&mut self, value: &Value<'_>, force: Force) {
        let Some(name) = value.as_text().map(str::to_owned) else {
            self.unknown = true;
            return;
        };
        match force {
            Force::Certain => {
                *self = Self {
                    certain: Some(name),
                    ..Self::default()
                }
            }
            Force::Possible => {
                self.possible.insert(0, name.clone());
                self.likeliest = Some(name);
            }
            Force::Yielding => self.possible.insert(0, name),
        }
    }

    pub fn is_set(&self) -> bool {
        self.certain.is_some() || !self.possible.is_empty() || self.unknown
    }
}

/// What EFCore.NamingConventions does to conventional names.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Naming {
    AsWritten,
    Snake,
    UpperSnake,
    Lower,
    Upper,
    Camel,
}

impl Naming {
    pub const PLUG_INS: [(&str, Self); 5] = [
        ("UseSnakeCaseNamingConvention", Self::Snake),
        ("UseUpperSnakeCaseNamingConvention", Self::UpperSnake),
        ("UseLowerCaseNamingConvention", Self::Lower),
        ("UseUpperCaseNamingConvention", Self::Upper),
        ("UseCamelCaseNamingConvention", Self::Camel),
    ];

    pub fn apply(self, name: &str) -> String {
        match self {
            Self::AsWritten => name.to_owned(),
            Self::Snake => snake_case(name),
            Self::UpperSnake => snake_case(name).to_uppercase(),
            Self::Lower => name.to_lowercase(),
            Self::Upper => name.to_uppercase(),
            Self::Camel => {
                let mut letters = name.chars();
                let first = letters.next().into_iter().flat_map(char::to_lowercase);
                first.chain(letters).collect()
            }
        }
    }
}

/// An underscore goes before each word, but never beside a digit.
fn snake_case(name: &str) -> String {
    let letters: Vec<char> = name.chars().collect();
    let mut snake = String::new();
    for (at, letter) in letters.iter().enumerate() {
        let previous = at.checked_sub(1).map(|at| letters[at]);
        let before_lower = letters.get(at + 1).is_some_and(|next| next.is_lowercase());
        let ends_acronym = previous.is_some_and(char::is_uppercase) && before_lower;
        let starts_word = previous.is_some_and(char::is_lowercase) || ends_acronym;
        if letter.is_uppercase() && starts_word {
            snake.push('_');
        }
        snake.extend(letter.to_lowercase());
    }
    snake
}
