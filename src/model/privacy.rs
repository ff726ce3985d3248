//! Which columns are about people or hold secrets, and which texts look as if they came from one.

use super::{
    Column, Marks, Personhood, TypeFamily, WordList, holds_secret, personhood, word_lists, words,
};

/// This many digits may be a phone, card or document number, or a date.
pub const IDENTIFYING_DIGITS: usize = 6;
/// A word this long, of letters and digits, is a token or a hash.
const TOKEN_LENGTH: usize = 12;

/// A name in lower case, as words and as one string.
pub struct Wording {
    pub words: Vec<String>,
    pub joined: String,
}

impl Wording {
    pub fn of(name: &str) -> Self {
        let words = words(name);
        Self {
            joined: words.concat(),
            words,
        }
    }

    pub fn has_word(&self, list: &WordList) -> bool {
        self.words.iter().any(|word| list.has(word))
    }

    pub fn has(&self, marks: &Marks) -> bool {
        marks.stems.has_part_of(&self.joined) || self.has_word(&marks.words)
    }

    /// Whether it ends as the name of a column of codes does: `Status`, `PaymentTypeId`.
    pub fn is_code(&self) -> bool {
        let name = &self.joined;
        let stem = name.strip_suffix("id").or(name.strip_suffix("code"));
        word_lists().codes.kinds.has_ending_of(stem.unwrap_or(name))
    }

    /// Whether text under this name is personal or secret.
    pub fn is_private(&self) -> bool {
        let lists = &word_lists().privacy;
        let all = [&lists.secrets, &lists.texts, &lists.numbers, &lists.dates];
        !self.is_code() && all.into_iter().any(|marks| self.has(marks))
    }
}

impl Column {
    /// Its type must suit the word: `Email` as text, `BirthDate` as a date, and never a bit.
    pub fn is_personal(&self) -> bool {
        let lists = &word_lists().privacy;
        let name = Wording::of(&self.name);
        let suits = match self.family() {
            Some(TypeFamily::Bit) => false,
            Some(TypeFamily::Text) | None => name.is_private() || name.has_word(&lists.name_parts),
            Some(TypeFamily::Number) => name.has(&lists.numbers) || name.has(&lists.dates),
            _ if self.base_type().is_some_and(|base| base.contains("date")) => {
                name.has(&lists.dates)
            }
            Some(TypeFamily::Guid | TypeFamily::Other) => {
                name.has(&lists.secrets) || name.has(&lists.numbers)
            }
        };
        self.masked || self.encrypted || (suits && !name.is_code() && !self.is_audit())
    }

    /// Whether it says who changed its row or when, or is the row's version.
    pub fn is_audit(&self) -> bool {
        let lists = &word_lists().audit_columns;
        let name = Wording::of(&self.name);
        let mut words = name.words.iter();
        let fits = words.clone().any(|word| word == "by")
            || words.all(|word| lists.events.has(word) || lists.details.has(word));
        (fits && name.has_word(&lists.events))
            || lists.row_versions.has_part_of(&name.joined)
            || self.base_type() == Some("rowversion")
    }
}

/// Whether the text has the shape of an address, a long number, a setting, a secret or a full name.
pub fn looks_private(text: &str) -> bool {
    let is_token = |word: &str| word.len() >= TOKEN_LENGTH && word.contains(char::is_numeric);
    text.chars().filter(|c| c.is_numeric()).count() >= IDENTIFYING_DIGITS
        || text.contains(['@', '='])
        || text.contains("://")
        || text.parse::<std::net::IpAddr>().is_ok()
        || text.split_whitespace().any(is_token)
        || holds_secret(text)
        || personhood(text) == Personhood::Surely
}

#[cfg(test)]
mod tests {
    use super::*;

    fn columns(list: &str) -> impl Iterator<Item = Column> {
        list.split(", ").map(|column| {
            let (name, sql_type) = column.split_once(' ').unwrap();
            Column {
                name: name.to_owned(),
                sql_type: Some(sql_type.to_owned()),
                ..Column::default()
            }
        })
    }

    #[test]
    fn a_column_is_personal_only_if_its_type_suits_the_word() {
        for column in columns(
            "Email varchar(9), LAST_NAME nvarchar(9), First varchar(9), BirthDate date, \
             Salary money, Phone bigint, PasswordHash varbinary(64), ChangedEmail varchar(9)",
        ) {
            assert!(column.is_personal(), "{}", column.name);
        }
        for column in columns(
            "SendsEmail bit, LastReviewed datetime2, LastLogin datetime, MailCount int, \
             ADDRESS_TYPE_CODE varchar(9), DB_LAST_UPDATE_USERID nvarchar(30), Notes varchar(9)",
        ) {
            assert!(!column.is_personal(), "{}", column.name);
        }
    }

    #[test]
    fn audit_columns_say_who_and_when() {
        for column in columns(
            "CreatedBy int, ModifiedByLogin varchar(9), UpdatedOnUtc datetime, Stamp rowversion, \
             APP_CREATE_USER_DIRECTORY varchar(9), CONCURRENCY_CONTROL_NUMBER bigint",
        ) {
            assert!(column.is_audit(), "{}", column.name);
        }
        for column in columns("ChangeType int, UserId int, LastName varchar(9), SoldBy int") {
            assert!(!column.is_audit(), "{}", column.name);
        }
    }
}
