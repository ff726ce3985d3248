//! Which texts hold a password, a key or a token.

use super::{Literal, word_lists, words};

/// A shorter run of random characters cannot be told from an identifier.
const MIN_TOKEN_CHARS: usize = 16;
/// Hexadecimal, or letters alone, must be as long as this.
const MIN_PLAIN_TOKEN_CHARS: usize = 24;
const MIN_PASSWORD_CHARS: usize = 8;
/// A password follows the word for it within this many words: `the password for sa is …`.
const MAX_WORDS_BETWEEN: usize = 6;

/// Whether a comment, a literal or a line of source holds a secret.
pub fn holds_secret(text: &str) -> bool {
    let is_one_word = !text.trim().contains(char::is_whitespace);
    text.contains("-----BEGIN")
        || has_login_in_address(text)
        || has_setting(text)
        || has_announced_password(text)
        || text.split(|c: char| !is_in_token(c)).any(is_token)
        || (is_one_word && is_disguised_word(text))
}

impl Literal {
    pub fn is_secret(&self) -> bool {
        matches!(self, Self::Text(text) if holds_secret(text))
    }
}

/// Whether a column or a setting of this name is a secret itself, as `ApiKey` is and
/// `TokenLifetime` is not.
pub fn names_secret(name: &str) -> bool {
    let (mut words, lists) = (words(name), &word_lists().secrets);
    if words.len() > 1 {
        words.pop_if(|last| lists.carriers.has(last));
    }
    let marks = &word_lists().privacy.secrets;
    marks.stems.has_ending_of(&words.concat())
        || (words.last()).is_some_and(|last| marks.words.has(last) || lists.names.has(last))
}

/// `https://user:password@host`
fn has_login_in_address(text: &str) -> bool {
    text.split("://").skip(1).any(|rest| {
        let authority = rest.split(['/', ' ', '\n']).next().unwrap_or_default();
        let password = (authority.rsplit_once('@')).and_then(|(login, _)| login.split_once(':'));
        password.is_some_and(|(_, password)| !is_stand_in(password))
    })
}

/// `Password=open` and `"secret": "open"`, but not `password = open`, which may be prose.
fn has_setting(text: &str) -> bool {
    text.match_indices(['=', ':']).any(|(at, sign)| {
        let (before, after) = (&text[..at], &text[at + 1..]);
        let name = before.trim_end_matches([' ', '"', '\'']);
        let mut name = name.rsplit(|c: char| !c.is_alphanumeric() && !"_-".contains(c));
        let quoted = after.trim_start().strip_prefix(['"', '\'']);
        // Only a connection string has both spaces and a semicolon.
        let is_packed = !before.ends_with(' ') && !after.starts_with(' ');
        let bare = (sign == "=" && (is_packed || before.contains(';'))).then(|| after.trim_start());
        let value = quoted.or(bare).unwrap_or_default();
        let value = value
            .split([';', '&', ',', ')', ' ', '\n', '"', '\''])
            .next();
        !is_stand_in(value.unwrap_or_default()) && name.next().is_some_and(names_secret)
    })
}

/// `The password is Qw3rty!`
fn has_announced_password(text: &str) -> bool {
    let words: Vec<_> = text
        .split([' ', '\n', '=', ':', ';'])
        .filter(|w| !w.is_empty())
        .collect();
    let announces = |word: &&str| names_secret(word) || word.eq_ignore_ascii_case("key");
    let names_login = |word: &&str| word_lists().secrets.logins.has(&word.to_lowercase());
    (0..words.len()).any(|at| {
        let word = words[at].trim_matches(|c: char| !c.is_alphanumeric());
        let near = |count| &words[at.saturating_sub(count)..at];
        let is_pin = (4..=8).contains(&word.len()) && word.bytes().all(|c| c.is_ascii_digit());
        let is_pin_of =
            |before: &[&str]| matches!(before, [.., name, "is"] | [.., name] if names_pin(name));
        (is_password(word) && near(MAX_WORDS_BETWEEN).iter().any(announces))
            || (is_disguised_word(word) && near(MAX_WORDS_BETWEEN).iter().any(names_login))
            || (is_pin && is_pin_of(near(2)))
    })
}

fn names_pin(word: &str) -> bool {
    word_lists().secrets.typed.has(&word.to_lowercase())
}

/// What documentation writes where a secret would be, and the small numbers of an enum.
fn is_stand_in(value: &str) -> bool {
    let word = value.trim_end_matches('.').to_lowercase();
    word.chars().count() < 3
        || word.starts_with(['{', '<', '[', '$', '@', '%', '*', '.', '…'])
        || word.bytes().all(|c| c == b'x')
        || word.parse::<u8>().is_ok()
        || word_lists().secrets.stand_ins.has(&word)
}

fn is_password(word: &str) -> bool {
    word.chars().count() >= MIN_PASSWORD_CHARS - 1
        && word.contains(char::is_numeric)
        && word.contains(char::is_alphabetic)
        && !is_standard(word)
        && (!word.contains(['.', '/', '(']) || word.contains(['!', '#', '$']))
}

/// `Qw3rty-Prod`: a name has its digits at the end of a word, and not inside it.
fn is_disguised_word(word: &str) -> bool {
    let mut pieces = word
        .split(|c: char| c.is_ascii_digit())
        .filter(|piece| !piece.is_empty());
    let resumes = |piece: &str| piece.bytes().take_while(u8::is_ascii_lowercase).count() > 1;
    word.len() >= MIN_PASSWORD_CHARS
        && pieces
            .next()
            .is_some_and(|first| first.contains(char::is_uppercase))
        && pieces.any(resumes)
        && !is_standard(word)
        && !is_guid(word)
}

/// A GUID looks random, but applications use them as codes.
fn is_guid(word: &str) -> bool {
    let groups = || word.trim_matches(['{', '}', '(', ')']).split('-');
    groups().map(str::len).eq([8, 4, 4, 4, 12])
        && groups().all(|group| group.bytes().all(|c| c.is_ascii_hexdigit()))
}

/// `PBKDF2-SHA256`, `base64url`, `256-bit`
fn is_standard(word: &str) -> bool {
    let lower = word.to_lowercase();
    let mut parts = lower.split(|c: char| !c.is_alphabetic());
    parts.any(|part| word_lists().secrets.standards.has(part))
}

fn is_in_token(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || "_-+/".contains(letter)
}

fn is_token(word: &str) -> bool {
    let is_issued = |prefix: &str| {
        let rest = word.strip_prefix(prefix).unwrap_or_default();
        rest.len() >= MIN_PASSWORD_CHARS
            && rest.contains(|c: char| c.is_numeric() || c.is_uppercase())
    };
    word_lists().secrets.prefixes.iter().any(is_issued)
        || word.split(['_', '-', '+', '/']).any(is_random)
}

/// Random characters change between digits, capitals and small letters far more often than the
/// words of a name do.
fn is_random(run: &str) -> bool {
    let kind = |c: u8| (c.is_ascii_digit(), c.is_ascii_uppercase());
    let starts_word = |pair: &[u8]| pair[0].is_ascii_uppercase() && pair[1].is_ascii_lowercase();
    let changes = (run.as_bytes().windows(2))
        .filter(|pair| kind(pair[0]) != kind(pair[1]) && !starts_word(pair))
        .count();
    let is_long = run.len() >= MIN_PLAIN_TOKEN_CHARS;
    let is_hex = run.bytes().all(|c| c.is_ascii_hexdigit());
    let is_mixed = run.len() >= MIN_TOKEN_CHARS && run.contains(char::is_numeric);
    (is_long && is_hex && changes > 2) || ((is_long || is_mixed) && changes * 10 >= run.len() * 3)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_secret_is_known_by_its_shape_or_by_the_word_before_it() {
        for text in [
            "Use Server=pay01;User Id=sa;Password=Qw3rty-Prod",
            "Data Source=db; Pwd = swordfish; Encrypt=true",
            "Password=swordfish",
            r#"Such as {"client_secret": "swordfish"}"#,
            "AccountKey=abcdEFGH",
            "amqp://shop:swordfish@queue/orders",
            "The password for the test bank is Winter2024!",
            "Пароль: Zima2024",
            "Login sa / Qw3rty-Prod2",
            "API key 3f2504e0-4f89-11d3-9a0c-0305e82c3301",
            "The PIN is 4821.",
            "key_9f8e7d6c5b4a39281706f5e4d3c2b1a0",
            "Sign with ghp_abcdefghijKLMNOPQRST",
            "See Zm9vYmFyQmF6UXV4MTIzNDU2Nzg5MGFi",
            "Qw3rty-Default",
            "-----BEGIN PRIVATE KEY-----",
        ] {
            assert!(holds_secret(text), "{text}");
        }
    }

    #[test]
    fn talk_of_secrets_is_none() {
        for text in [
            "Password: what the user types at login.",
            "The password hash, as PBKDF2-HMAC-SHA256 in base64url.",
            "Password=1, Token=2",
            "A string such as Server=db;Password={password}, or Password=***",
            "Null when Token = null. The token lasts 3600 seconds.",
            "The key of Orders.Address1, a 256-bit key.",
            "3f2504e0-4f89-11d3-9a0c-0305e82c3301",
            "B1D04E77-21AC-4dfe-8C3A-5E60F2A9D714",
            "https://example.org:8080/docs/v2/GettingStartedWithPayments?tab=1",
            "Sha256WithRsa2048Pkcs1",
            "Level2Support",
            "AutoConfirmOrganizationUserOnAcceptedInvite",
        ] {
            assert!(!holds_secret(text), "{text}");
        }
    }

    #[test]
    fn the_last_word_of_a_name_says_whether_it_is_a_secret() {
        for name in [
            "Pin",
            "PinCode",
            "API_KEY",
            "PasswordHash",
            "smtppassword",
            "Пароль",
        ] {
            assert!(names_secret(name), "{name}");
        }
        for name in [
            "TokenLifetime",
            "PasswordFormat",
            "ResourceKey",
            "Code",
            "Shipping",
        ] {
            assert!(!names_secret(name), "{name}");
        }
    }
}
