//! Which values are codes, and what looks personal or secret even so.
//!
//! A value is saved only if it is shown to be a code. Looking harmless is never enough.

use crate::model::{
    Column, IDENTIFYING_DIGITS, Literal, Personhood, TypeFamily, WordList, Wording, looks_private,
    personhood, word_lists,
};

/// A value in fewer rows than this may point to one person.
pub const MIN_ROWS_PER_VALUE: u64 = 5;

/// Longer text is something that somebody wrote.
const MAX_LABEL_LENGTH: usize = 60;
/// Text this short is a code: it cannot identify a person or hold something that one wrote.
pub const MAX_CODE_CHARS: usize = 3;

pub fn is_secret(column: &str) -> bool {
    let (name, lists) = (Wording::of(column), &word_lists().privacy);
    !name.is_code() && (name.has(&lists.secrets) || name.has(&lists.doubtful_secrets))
}

/// Whether the name ends as that of a column of codes does: `Status`, `PaymentType`.
pub fn is_named_like_code(column: &str) -> bool {
    Wording::of(column).is_code()
}

/// A bare `Name` may be a person's anywhere but in a lookup table.
pub fn is_personal_column(column: &Column, in_lookup_table: bool) -> bool {
    let (name, lists) = (Wording::of(&column.name), &word_lists().privacy);
    if name.is_code() {
        return false;
    }
    let names_person = match name.joined.strip_suffix("name") {
        Some("") => !in_lookup_table,
        Some(thing) => {
            !lists.named_things.has_ending_of(thing)
                && !word_lists().codes.kinds.has_ending_of(thing)
                && !word_lists().codes.tables.has_ending_of(thing)
        }
        None => {
            lists.role_stems.has_part_of(&name.joined)
                || name.has_word(&lists.name_parts)
                || name.words.iter().any(|word| word == "by")
        }
    };
    is_secret(&column.name)
        || name.is_private()
        || name.has(&lists.doubtful)
        || (names_person
            && (column.family() == Some(TypeFamily::Text) || name.joined.ends_with("id")))
}

pub fn is_personal_value(value: &Literal) -> bool {
    let text = match value {
        Literal::Number(number) => return number.to_string().len() > IDENTIFYING_DIGITS,
        Literal::Text(text) if personhood(text.trim()) >= Personhood::Likely => return true,
        Literal::Text(text) => text.trim().to_lowercase(),
    };
    let lists = &word_lists().privacy;
    let has_word = |list: &WordList| {
        let mut parts = text.split(|c: char| !c.is_alphanumeric());
        parts.any(|word| list.has(word))
    };
    looks_private(&text)
        || text.chars().count() > MAX_LABEL_LENGTH
        || (text.contains(char::is_numeric) && has_word(&lists.street_words))
        || has_word(&word_lists().people.given_names)
}

/// Whether all of a column's values are short enough to be codes. A longer number is one only
/// under a code's name.
pub fn are_codes<'a>(column: &Column, mut values: impl Iterator<Item = &'a Literal>) -> bool {
    values.all(|value| match value {
        Literal::Text(text) => text.trim_end().chars().count() <= MAX_CODE_CHARS,
        Literal::Number(number) => {
            number.to_string().len() <= MAX_CODE_CHARS || is_named_like_code(&column.name)
        }
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn text_column(name: &str) -> Column {
        Column {
            name: name.to_owned(),
            sql_type: Some("nvarchar(50)".to_owned()),
            ..Column::default()
        }
    }

    #[test]
    fn judges_columns_by_name() {
        let personal = "FirstName last_name SURNAME fullname Email2 ContactPhone AddressLine1 \
            PassportNo CardNumber PasswordHash ApiKey refresh_token SSN LastIP CreatedBy \
            Manager ReviewedBy Фамилия";
        for name in personal.split(' ') {
            assert!(is_personal_column(&text_column(name), true), "{name}");
        }
        for name in "Status CardType UserRole CountryName Region Shipping Name".split(' ') {
            assert!(!is_personal_column(&text_column(name), true), "{name}");
        }
        assert!(is_personal_column(&text_column("Name"), false));
    }

    #[test]
    fn ordinary_codes_are_not_personal() {
        for code in [
            "A",
            "",
            "Германия",
            "Bank transfer",
            "en-US",
            "Tier 2",
            "404",
        ] {
            assert!(!is_personal_value(&Literal::Text(code.into())), "{code}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(6),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn personal_content_is_recognised(text in prop_oneof![
            r"[a-zа-я.]{1,9}@[a-z]{2,8}\.[a-z]{2,3}",
            r"\+?[0-9]{1,2} ?\(?[0-9]{3}\)?[ -]?[0-9]{3}[ -]?[0-9]{2,4}",
            r"([0-9]{4}[ -]?){4}",
            r"[A-Z]{0,2}[0-9]{2} ?[0-9]{4,7}",
            r"(sk_|ey)[A-Za-z]{5,20}[0-9][A-Za-z0-9]{5,20}",
            r"[1-9]\.[0-9]\.[0-9]\.[0-9]",
            r"[1-9][0-9]? [A-Z][a-z]{3,8} (Street|Rd\.|Ave)",
            r"(John|Maria|Ольга) [A-Z][a-z]{3,9}",
        ]) {
            prop_assert!(is_personal_value(&Literal::Text(text)));
        }
    }
}
