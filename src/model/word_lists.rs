//! `grammars/words.toml`, where each list is explained.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;
use serde::Deserialize;

pub fn word_lists() -> &'static WordLists {
    static LISTS: LazyLock<WordLists> = LazyLock::new(|| {
        toml::from_str(include_str!("../../grammars/words.toml"))
            .expect("the built-in word lists are valid")
    });
    &LISTS
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct WordLists {
    pub grammar: WordList,
    pub codes: CodeWords,
    pub code_columns: CodeColumnWords,
    pub constants: ConstantWords,
    pub placeholders: PlaceholderWords,
    pub ids: IdWords,
    pub names: NameWords,
    pub lookups: LookupWords,
    pub audit_columns: AuditColumnWords,
    pub privacy: PrivacyWords,
    pub people: PeopleWords,
    pub secrets: SecretWords,
    pub plurals: Plurals,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CodeWords {
    pub kinds: WordList,
    pub any_table: WordList,
    pub tables: WordList,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CodeColumnWords {
    pub any_type: WordList,
    pub numbers: WordList,
    pub doubtful: WordList,
    pub suffixes: WordList,
    pub standards: WordList,
    pub open_kinds: WordList,
    pub address_parts: WordList,
    pub counts: WordList,
    pub quantities: WordList,
    pub prose: WordList,
    pub questions: WordList,
    pub adjective_endings: WordList,
    pub yes_and_no: WordList,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ConstantWords {
    pub setting_classes: WordList,
    pub vague_classes: WordList,
    pub bounds: WordList,
    pub measures: WordList,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PlaceholderWords {
    pub sure: WordList,
    pub reminders: WordList,
    pub doubtful: WordList,
    pub fillers: WordList,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct IdWords {
    pub foreign: WordList,
    pub outside: WordList,
    pub selectors: WordList,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NameWords {
    pub storage: WordList,
    pub table_prefixes: WordList,
    pub row_classes: WordList,
    pub enum_endings: WordList,
    pub no_enums: WordList,
    pub abbreviations: WordList,
    pub slots: WordList,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LookupWords {
    pub prefixes: WordList,
    pub labels: WordList,
    pub wordings: WordList,
    pub private_tables: WordList,
    pub person_endings: WordList,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AuditColumnWords {
    pub events: WordList,
    pub details: WordList,
    pub row_versions: WordList,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PrivacyWords {
    pub name_parts: WordList,
    pub role_stems: WordList,
    pub named_things: WordList,
    pub street_words: WordList,
    pub secrets: Marks,
    pub texts: Marks,
    pub numbers: Marks,
    pub dates: Marks,
    pub doubtful_secrets: Marks,
    pub doubtful: Marks,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PeopleWords {
    pub given_names: WordList,
    pub surname_endings: WordList,
    pub particles: WordList,
    pub common_words: WordList,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SecretWords {
    pub names: WordList,
    pub typed: WordList,
    pub logins: WordList,
    pub carriers: WordList,
    pub stand_ins: WordList,
    pub standards: WordList,
    pub prefixes: WordList,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Plurals {
    pub endings: Vec<(String, String)>,
}

/// Stems, which count anywhere in a name, and words, which must stand alone.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Marks {
    pub stems: WordList,
    pub words: WordList,
}

/// Lower-case words, written as one string.
#[derive(Deserialize)]
#[serde(from = "String")]
pub struct WordList {
    in_order: Vec<String>,
    set: FxHashSet<String>,
}

impl From<String> for WordList {
    fn from(text: String) -> Self {
        let in_order: Vec<String> = text.split_whitespace().map(str::to_owned).collect();
        let set = in_order.iter().cloned().collect();
        Self { in_order, set }
    }
}

impl WordList {
    pub fn has(&self, word: &str) -> bool {
        self.set.contains(word)
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> {
        self.in_order.iter().map(String::as_str)
    }

    pub fn has_ending_of(&self, text: &str) -> bool {
        self.iter().any(|ending| text.ends_with(ending))
    }

    pub fn has_part_of(&self, text: &str) -> bool {
        self.iter().any(|part| text.contains(part))
    }
}
