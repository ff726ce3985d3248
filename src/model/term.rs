//! A business term, and which tables it is about.

use super::{Table, is_content, stem, words};

/// A business term from the notes.
#[derive(Debug, Clone, PartialEq)]
pub struct Term {
    pub name: String,
    pub definition: String,
}

impl Term {
    /// Whether its definition spells the table's name exactly, which plain prose seldom does.
    pub fn names(&self, table: &Table) -> bool {
        let (text, name) = (&self.definition, &table.name.name);
        // Chinese and the like have no spaces, so their letters may touch a name.
        let is_in_name = |letter: char| {
            letter.is_lowercase() || letter.is_uppercase() || letter.is_numeric() || letter == '_'
        };
        text.match_indices(name).any(|(at, _)| {
            !text[..at].ends_with(is_in_name) && !text[at + name.len()..].starts_with(is_in_name)
        })
    }

    /// The positions of the tables whose names its definition has, in any form of their words.
    pub fn mentioned(&self, tables: &[Table]) -> Vec<usize> {
        let stems = |text: &str| -> Vec<String> {
            let content = words(text).into_iter().filter(|word| is_content(word));
            content.map(|word| stem(&word)).collect()
        };
        let definition = stems(&self.definition);
        let is_mentioned = |table: &Table| {
            let name = stems(&table.name.name);
            let has_its_words =
                !name.is_empty() && definition.windows(name.len()).any(|run| run == name);
            has_its_words || self.names(table)
        };
        (0..tables.len())
            .filter(|&at| is_mentioned(&tables[at]))
            .collect()
    }

    pub fn sentence(&self) -> String {
        format!("\"{}\" means: {}", self.name, self.definition)
    }
}
