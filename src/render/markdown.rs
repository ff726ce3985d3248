//! Users' text in Markdown, where it must stay text.

use super::one_line;

/// On one line, and safe in a table cell. A zero-width space keeps `@name` from calling anyone.
pub fn escape(text: &str) -> String {
    let mut escaped = String::new();
    for letter in one_line(text).chars() {
        match letter {
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '&' => escaped.push_str("&amp;"),
            '@' => escaped.push_str("@&#8203;"),
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '$' | '#' => {
                escaped.extend(['\\', letter])
            }
            _ => escaped.push(letter),
        }
    }
    escaped
}

/// A fenced block, with a fence longer than any run of backticks in the text.
pub fn code_block(language: &str, text: &str) -> String {
    let longest = text.split(|letter| letter != '`').map(str::len).max();
    let fence = "`".repeat(longest.unwrap_or(0).max(2) + 1);
    format!("{fence}{language}\n{text}\n{fence}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_cannot_leave_its_cell_or_its_block() {
        assert_eq!(
            escape("a|b\n<i>[x](y) @z"),
            r"a\|b &lt;i&gt;\[x\](y) @&#8203;z"
        );
        assert_eq!(code_block("toml", "```"), "````toml\n```\n````");
    }
}
