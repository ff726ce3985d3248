//! Recognises a connection string that is where none belongs, so that no message repeats it.

const SECRET_KEYS: [&str; 3] = ["password", "pwd", "accesstoken"];
const SERVER_KEYS: [&str; 6] = ["server", "datasource", "address", "addr", "host", "driver"];

/// Whether the text is a connection string, or the part of one that has the password.
pub fn may_hold_password(text: &str) -> bool {
    let letters = text
        .chars()
        .filter(|&c| !c.is_whitespace() && !"_\"'".contains(c));
    let squashed = letters.collect::<String>().to_lowercase();
    let settings = squashed.split([';', '?', '&']);
    let keys = Vec::from_iter(settings.filter_map(|setting| Some(setting.split_once('=')?.0)));
    let has_key = |wanted: &[&str]| keys.iter().any(|key| wanted.contains(key));
    // Any setting beside the server may be the password, under a misspelt key or after a space.
    let has_more_than_a_server = has_key(&SERVER_KEYS) && squashed.matches('=').count() > 1;
    has_key(&SECRET_KEYS) || has_more_than_a_server || has_login(text)
}

/// `user:password@host`, alone or in a URL.
fn has_login(text: &str) -> bool {
    let in_url = text.split_once("://").map(|(_, rest)| rest);
    let login = in_url.unwrap_or(text).rsplit_once('@');
    let parts = login.and_then(|(login, _)| login.split_once(':'));
    parts.is_some_and(|(user, password)| {
        let is_drive = user.len() == 1 && password.starts_with(['/', '\\']);
        let is_prose = password.starts_with(' ') || user.contains(char::is_whitespace);
        let is_other_text = in_url.is_none() && (is_drive || is_prose);
        !user.contains('/') && !is_other_text
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_and_questions_hold_none() {
        for text in [
            r"C:\jobs\shop@2\out",
            "dumps/day=3/host=a",
            "Who has the email: a@b.example?",
            "Which users have password = NULL?",
            "https://shop.example/a:b@c",
        ] {
            assert!(!may_hold_password(text), "{text}");
        }
    }
}
