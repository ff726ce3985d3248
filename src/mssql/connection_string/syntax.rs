//! Splits each dialect of connection string into keywords and values.

use anyhow::{Context, Result, ensure};
use percent_encoding::percent_decode_str;

use super::Address;

const URL_PREFIXES: [&str; 3] = ["jdbc:sqlserver://", "sqlserver://", "mssql://"];

pub struct Setting {
    pub keyword: String,
    pub value: String,
    /// Written bare, so that a separator inside the value would have cut it short.
    pub unquoted: bool,
}

impl Setting {
    fn whole(keyword: &str, value: impl Into<String>) -> Self {
        Self {
            keyword: keyword.to_owned(),
            value: value.into(),
            unquoted: false,
        }
    }
}

#[derive(Clone, Copy)]
enum Quoting {
    /// ADO.NET: `'…'` or `"…"`.
    Quotes,
    /// ODBC and JDBC: `{…}`.
    Braces,
}

pub fn split(text: &str) -> Result<Vec<Setting>> {
    let text = without_outer_quotes(text.trim());
    let after_prefix = |prefix: &&str| {
        let (start, rest) = text.split_at_checked(prefix.len())?;
        start.eq_ignore_ascii_case(prefix).then_some(rest)
    };
    if let Some(rest) = URL_PREFIXES.iter().find_map(after_prefix) {
        return split_jdbc(rest).unwrap_or_else(|| split_url(rest));
    }
    let first_keyword = text.split('=').next().unwrap_or_default();
    ensure!(
        !first_keyword.contains("://") && !first_keyword.contains(['@', ':']),
        "a URL must start with one of {}",
        URL_PREFIXES.join(", ")
    );
    let is_odbc = text
        .split(';')
        .any(|part| squash(part).starts_with("driver="));
    if is_odbc {
        return split_list(text, Quoting::Braces);
    }
    let settings = split_list(text, Quoting::Quotes)?;
    // Entity Framework 6 wraps the real string in one of its own.
    let is_wrapper = |setting: &&Setting| squash(&setting.keyword) == "providerconnectionstring";
    match settings.iter().find(is_wrapper) {
        Some(wrapper) => split_list(&wrapper.value, Quoting::Quotes),
        None => Ok(settings),
    }
}

/// `set NAME="…"` on Windows and `docker --env-file` keep the quotes in the variable.
fn without_outer_quotes(text: &str) -> &str {
    ['"', '\'']
        .iter()
        .find_map(|&quote| text.strip_prefix(quote)?.strip_suffix(quote))
        .unwrap_or(text)
}

/// `keyword=value;keyword=value`
fn split_list(mut rest: &str, quoting: Quoting) -> Result<Vec<Setting>> {
    let mut settings = Vec::new();
    loop {
        rest = rest.trim_start_matches(|c: char| c == ';' || c.is_whitespace());
        if rest.is_empty() {
            return Ok(settings);
        }
        let number = settings.len() + 1;
        let (keyword, after) = rest
            .split_once('=')
            .filter(|(keyword, _)| !keyword.contains(';'))
            .with_context(|| {
                format!("setting {number} is not keyword=value; quote a value that holds a `;`")
            })?;
        let after = after.trim_start();
        let closer = match (quoting, after.chars().next()) {
            (Quoting::Quotes, Some(quote @ ('\'' | '"'))) => Some(quote),
            (Quoting::Braces, Some('{')) => Some('}'),
            _ => None,
        };
        let value;
        (value, rest) = match closer {
            Some(closer) => quoted_value(&after[1..], closer).with_context(|| {
                format!("setting {number} must end at its closing {closer}; double any inside it")
            })?,
            None => {
                let (value, rest) = after.split_once(';').unwrap_or((after, ""));
                (value.trim_end().to_owned(), rest)
            }
        };
        settings.push(Setting {
            keyword: keyword.trim_end().to_owned(),
            value,
            unquoted: closer.is_none(),
        });
    }
}

/// The value up to its closer, which is doubled inside it, and the text after that.
fn quoted_value(mut rest: &str, closer: char) -> Option<(String, &str)> {
    let mut value = String::new();
    loop {
        let (part, after) = rest.split_once(closer)?;
        value.push_str(part);
        let Some(after) = after.strip_prefix(closer) else {
            let after = after.trim_start();
            return (after.is_empty() || after.starts_with(';')).then_some((value, after));
        };
        value.push(closer);
        rest = after;
    }
}

/// `host\instance:port;keyword=value`, or `None` when the text has another shape.
fn split_jdbc(text: &str) -> Option<Result<Vec<Setting>>> {
    let (server, list) = text.split_once(';')?;
    if !server.is_empty() && Address::parse(server).is_err() {
        return None;
    }
    Some(split_list(list, Quoting::Braces).map(|mut settings| {
        settings.insert(0, Setting::whole("Server", server));
        settings
    }))
}

/// `user:password@host:port/instance/database?keyword=value&keyword=value`
fn split_url(text: &str) -> Result<Vec<Setting>> {
    let (location, query) = text.split_once('?').unwrap_or((text, ""));
    let (authority, path) = location.split_once('/').unwrap_or((location, ""));
    ensure!(
        !path.contains('@'),
        "in a URL's password, write `/` as %2F and `?` as %3F"
    );
    let (login, server) = authority.rsplit_once('@').unwrap_or(("", authority));
    let mut settings = vec![Setting::whole("Server", decode(server)?)];
    match login.split_once(':') {
        Some((user, password)) => settings.extend([
            Setting::whole("User", decode(user)?),
            Setting::whole("Password", decode(password)?),
        ]),
        None => settings.push(Setting::whole("User", decode(login)?)),
    }
    for parameter in query.split('&').filter(|parameter| !parameter.is_empty()) {
        let parameter = parameter.replace('+', " ");
        let (keyword, value) = parameter
            .split_once('=')
            .context("a parameter of the URL is not keyword=value; write `&` in a value as %26")?;
        settings.push(Setting {
            keyword: decode(keyword)?,
            value: decode(value)?,
            unquoted: true,
        });
    }
    // Drivers differ on what a lone segment is. It is the database, unless that is named.
    let names_database = settings.iter().any(|s| squash(&s.keyword) == "database");
    let path = path.trim_end_matches('/');
    let segments = match path.split_once('/') {
        Some((instance, database)) => vec![("Instance", instance), ("Database", database)],
        None if path.is_empty() => vec![],
        None if names_database => vec![("Instance", path)],
        None => vec![("Database", path)],
    };
    for (keyword, segment) in segments {
        settings.push(Setting::whole(keyword, decode(segment)?));
    }
    Ok(settings)
}

fn decode(text: &str) -> Result<String> {
    let decoded = percent_decode_str(text).decode_utf8().ok();
    let decoded = decoded.context("the URL's escapes are not UTF-8; write `%` itself as %25")?;
    Ok(decoded.into_owned())
}

/// Drivers differ in the case, spaces and underscores of the same word.
pub fn squash(text: &str) -> String {
    let kept = text.chars().filter(|&c| c != '_' && !c.is_whitespace());
    kept.flat_map(char::to_lowercase).collect()
}
