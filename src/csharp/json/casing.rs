//! The naming policies of both libraries.

use super::JsonLibrary;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Casing {
    #[default]
    AsWritten,
    Camel,
    /// Words joined by this character.
    Lower(char),
    Upper(char),
}

impl Casing {
    /// By the name of a `JsonNamingPolicy` member, or of a naming strategy's class.
    pub fn named(name: &str) -> Option<Self> {
        Some(match name {
            "DefaultNamingStrategy" => Self::AsWritten,
            "CamelCase" | "CamelCaseNamingStrategy" => Self::Camel,
            "SnakeCaseLower" | "SnakeCaseNamingStrategy" => Self::Lower('_'),
            "KebabCaseLower" | "KebabCaseNamingStrategy" => Self::Lower('-'),
            "SnakeCaseUpper" => Self::Upper('_'),
            "KebabCaseUpper" => Self::Upper('-'),
            _ => return None,
        })
    }

    pub fn apply(self, name: &str, library: JsonLibrary) -> String {
        match self {
            Self::AsWritten => name.to_owned(),
            Self::Camel => camel_case(name),
            Self::Lower(separator) => separated(name, separator, library).to_lowercase(),
            Self::Upper(separator) => separated(name, separator, library).to_uppercase(),
        }
    }
}

/// Both libraries lower a leading run of capitals, but for the one that starts the next word.
fn camel_case(name: &str) -> String {
    let capitals = name.chars().take_while(|c| c.is_uppercase()).count();
    let lowered = match capitals {
        2.. if capitals < name.chars().count() => capitals - 1,
        _ => capitals,
    };
    let start = name.chars().take(lowered).flat_map(char::to_lowercase);
    start.chain(name.chars().skip(lowered)).collect()
}

/// To Json.NET a digit or a sign counts as a small letter. To System.Text.Json a sign does not, and
/// a digit only where it comes before the capital.
fn separated(name: &str, separator: char, library: JsonLibrary) -> String {
    let is_small = |letter: char, is_before: bool| match library {
        JsonLibrary::JsonNet => !letter.is_uppercase() && letter != separator,
        JsonLibrary::SystemTextJson => letter.is_lowercase() || is_before && letter.is_numeric(),
    };
    let letters = Vec::from_iter(name.chars());
    let mut text = String::new();
    for (at, &letter) in letters.iter().enumerate() {
        let starts_word = at > 0
            && letter.is_uppercase()
            && (is_small(letters[at - 1], true)
                || letters[at - 1].is_uppercase()
                    && (letters.get(at + 1)).is_some_and(|&next| is_small(next, false)));
        text.extend(starts_word.then_some(separator).into_iter().chain([letter]));
    }
    text
}
