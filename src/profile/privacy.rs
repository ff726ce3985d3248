//! What looks personal or secret. In doubt it is: the cost is only a list of values less.

use std::net::IpAddr;

use crate::model::{Column, Literal, TypeFamily, is_among, words};

/// A value in fewer rows than this may point to one person.
pub const MIN_ROWS_PER_VALUE: u64 = 5;

/// As many digits make a phone, a card, a document or a date.
const IDENTIFYING_DIGITS: usize = 6;
/// A word this long, of letters and digits, is a token or a hash.
const TOKEN_LENGTH: usize = 12;
/// Longer text is something that somebody wrote.
const MAX_LABEL_LENGTH: usize = 60;
const MAX_CODE_LENGTH: usize = 32;

// A stem counts anywhere in a name. A word is too short for that, and must stand alone.
const SECRET_STEMS: &str = "passw passphrase passcode secret token hash salt credential apikey \
    privatekey accesskey securit signature cookie session connectionstring recovery пароль токен";
const SECRET_WORDS: &str = "pwd pass pin otp totp key cvv cvc jwt nonce";
const PERSONAL_STEMS: &str = "mail phone mobile address street postal postcode zipcode passport \
    document licen card iban swift account birth salary latitude longitude taxid taxnumber \
    nationalid insurance diagnos login patronymic initials telegram whatsapp skype useragent \
    comment message фамил отчеств телефон почт адрес паспорт рожден";
const PERSONAL_WORDS: &str = "tel fax cell addr zip ssn sin tin vat inn snils pan dob ip lat lon \
    lng fio nick note notes имя фио инн снилс";
/// Text named after a role holds the person's name.
const ROLE_STEMS: &str = "user customer client employee person people staff member contact author \
    owner manager assignee recipient sender buyer seller partner supplier vendor driver courier \
    operator agent admin patient doctor student teacher guest passenger applicant candidate \
    subscriber holder payer payee profile createdby updatedby modifiedby changedby deletedby \
    approvedby пользовател клиент сотрудник";
/// `CardType` and `UserStatus` hold kinds of a thing, and not the thing.
const CODE_ENDINGS: &str = "type kind status state category role level mode method reason channel \
    source tier priority stage phase severity topic class";
/// The name of any other thing may be a person's.
const NAMED_THINGS: &str = "country region city currency language product brand plan group \
    department warehouse store unit event action";
const STREET_WORDS: &str = "street st avenue ave road rd lane drive blvd apt suite strasse straße \
    str rue calle via ул улица пр проспект кв";
const GIVEN_NAMES: &str = "james john robert michael william david richard joseph thomas charles \
    daniel matthew anthony paul andrew steven peter george edward brian kevin bob tom mike alex \
    mary patricia jennifer linda elizabeth barbara susan jessica sarah karen nancy lisa emily \
    emma olivia sophia alice jane anna maria laura julia hans klaus stefan andreas jürgen ursula \
    pierre jean marie josé jose juan carlos luis ana carmen giuseppe marco ahmed mohammed \
    muhammad ali fatima wei raj priya ivan olga elena sergey dmitry alexander natalia irina иван \
    ольга елена сергей дмитрий александр алексей андрей владимир михаил наталья ирина анна мария \
    татьяна";

pub fn is_secret(column: &str) -> bool {
    let name = Name::new(column);
    !name.is_code() && (name.has_stem(SECRET_STEMS) || name.has_word(SECRET_WORDS))
}

/// Whether the name ends as that of a column of codes does: `Status`, `PaymentType`.
pub fn is_named_like_code(column: &str) -> bool {
    Name::new(column).is_code()
}

/// A bare `Name` may be a person's anywhere but in a lookup table.
pub fn is_personal_column(column: &Column, in_lookup_table: bool) -> bool {
    let name = Name::new(&column.name);
    if name.is_code() {
        return false;
    }
    let names_person = match name.joined.strip_suffix("name") {
        Some("") => !in_lookup_table,
        Some(thing) => !ends_with_any(thing, NAMED_THINGS) && !ends_with_any(thing, CODE_ENDINGS),
        None => name.has_stem(ROLE_STEMS) || name.has_word("by first last"),
    };
    is_secret(&column.name)
        || name.has_stem(PERSONAL_STEMS)
        || name.has_word(PERSONAL_WORDS)
        || (names_person
            && (column.family() == Some(TypeFamily::Text) || name.joined.ends_with("id")))
}

pub fn is_personal_value(value: &Literal) -> bool {
    let text = match value {
        Literal::Number(number) => return number.to_string().len() > IDENTIFYING_DIGITS,
        Literal::Text(text) => text.trim().to_lowercase(),
    };
    let digits = text.chars().filter(|c| c.is_numeric()).count();
    let has_word = |list| {
        let mut parts = text.split(|c: char| !c.is_alphanumeric());
        parts.any(|word| is_among(list, word))
    };
    let is_token = |word: &str| word.len() >= TOKEN_LENGTH && word.contains(char::is_numeric);
    digits >= IDENTIFYING_DIGITS
        || text.chars().count() > MAX_LABEL_LENGTH
        || text.contains(['@', '='])
        || text.contains("://")
        || text.parse::<IpAddr>().is_ok()
        || text.split_whitespace().any(is_token)
        || (digits > 0 && has_word(STREET_WORDS))
        || has_word(GIVEN_NAMES)
}

/// Whether the text could be a member of an enum: one short word.
pub fn is_code(text: &str) -> bool {
    let is_part = |c: char| c.is_alphanumeric() || "_-".contains(c);
    text.len() <= MAX_CODE_LENGTH && text.trim().chars().all(is_part)
}

/// A name in lower case, as words and as one string.
struct Name {
    words: Vec<String>,
    joined: String,
}

impl Name {
    fn new(name: &str) -> Self {
        let words = words(name);
        Self {
            joined: words.concat(),
            words,
        }
    }

    fn has_stem(&self, stems: &str) -> bool {
        stems.split(' ').any(|stem| self.joined.contains(stem))
    }

    fn has_word(&self, list: &str) -> bool {
        self.words.iter().any(|word| is_among(list, word))
    }

    fn is_code(&self) -> bool {
        let name = &self.joined;
        let stem = name.strip_suffix("id").or(name.strip_suffix("code"));
        ends_with_any(stem.unwrap_or(name), CODE_ENDINGS)
    }
}

fn ends_with_any(text: &str, endings: &str) -> bool {
    endings.split(' ').any(|ending| text.ends_with(ending))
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
