//! Quick tests of a text, which spare lexing a script that cannot matter.

/// Whether the text has this lower-case word anywhere, in any case. It is much faster than lexing.
pub fn mentions(text: &str, word: &str) -> bool {
    let (text, first) = (text.as_bytes(), word.as_bytes()[0]);
    memchr::memchr2_iter(first, first.to_ascii_uppercase(), text)
        .any(|at| starts(&text[at..], word))
}

/// Whether the text may create or change an object, and not only rows and their constraints' state.
pub fn may_define(text: &str) -> bool {
    const WINDOW: usize = 160;
    const KINDS: [&str; 12] = [
        "table", "view", "proc", "function", "trigger", "type", "schema", "synonym", "index",
        "unique", "or", "security",
    ];

    let bytes = text.as_bytes();
    let defines = |at: usize| {
        let rest = &bytes[at..bytes.len().min(at + WINDOW)];
        let verb = ["create", "alter", "drop"]
            .into_iter()
            .find(|verb| starts(rest, verb));
        let Some(after) = verb.map(|verb| &rest[verb.len()..]) else {
            return false;
        };
        let line = after
            .split(|byte| *byte == b'\n')
            .next()
            .unwrap_or_default();
        let is_switch = (0..line.len()).any(|at| starts(&line[at..], "check constraint"));
        let kind = after.trim_ascii_start();
        kind.len() < after.len() && !is_switch && KINDS.iter().any(|own| starts(kind, own))
    };
    let lower = memchr::memchr3_iter(b'c', b'a', b'd', bytes);
    let mut initials = lower.chain(memchr::memchr3_iter(b'C', b'A', b'D', bytes));
    initials.any(|at| (at == 0 || !bytes[at - 1].is_ascii_alphanumeric()) && defines(at))
        || mentions(text, "sp_rename")
}

fn starts(text: &[u8], word: &str) -> bool {
    (text.get(..word.len())).is_some_and(|own| own.eq_ignore_ascii_case(word.as_bytes()))
}
