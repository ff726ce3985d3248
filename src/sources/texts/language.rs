//! The names of languages, as .NET writes them: `fr`, `fr-CA`, `zh-Hans`.

/// The name in its usual case, if it has the shape of a language's.
pub fn language_name(text: &str) -> Option<String> {
    let mut parts = text.split(['-', '_']);
    let first = parts.next()?;
    let is_word = |part: &str| part.bytes().all(|byte| byte.is_ascii_alphabetic());
    // `Models.Van.resx` is no translation.
    let fits = first.len() == 2 || first.len() == 3 && first == first.to_lowercase();
    let mut name = (fits && is_word(first)).then(|| first.to_lowercase())?;
    for part in parts {
        name.push('-');
        name += &match part.len() {
            2 if is_word(part) => part.to_uppercase(),
            3 if part.bytes().all(|byte| byte.is_ascii_digit()) => part.to_owned(),
            4 if is_word(part) => crate::model::capitalised(&part.to_lowercase()),
            _ => return None,
        };
    }
    Some(name)
}

/// How far a file's language is from the wanted one. For `fr-CA`, that is 0 for `fr-CA` and 1 for
/// `fr`. For `fr`, a region such as `fr-CA` comes last. `None` if it cannot serve.
pub fn distance(wanted: &str, own: &str) -> Option<usize> {
    let mut chain = std::iter::successors(Some(wanted), |name| parent(name));
    let mut above = std::iter::successors(Some(own), |name| parent(name));
    (chain.position(|name| name == own))
        .or_else(|| above.any(|name| name == wanted).then_some(usize::MAX))
}

fn parent(name: &str) -> Option<&str> {
    match name {
        "zh-CN" | "zh-SG" => Some("zh-Hans"),
        "zh-TW" | "zh-HK" | "zh-MO" => Some("zh-Hant"),
        _ => Some(name.rsplit_once('-')?.0),
    }
}
