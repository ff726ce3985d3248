//! The limits of a user's template that minijinja does not have.

use std::io;

use anyhow::{Result, ensure};

const MAX_DEPTH: usize = 2000;
const MAX_OUTPUT_BYTES: usize = 64 << 20;

#[derive(Default)]
pub struct BoundedOutput(Vec<u8>);

impl BoundedOutput {
    pub fn into_text(self) -> Result<String> {
        Ok(String::from_utf8(self.0)?)
    }
}

impl io::Write for BoundedOutput {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.0.len() + bytes.len() > MAX_OUTPUT_BYTES {
            let limit = MAX_OUTPUT_BYTES >> 20;
            return Err(io::Error::other(format!(
                "its output passed the limit of {limit} MB"
            )));
        }
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// minijinja limits brackets and blocks, but recurses without limit over a chain of operators or of
/// `elif`. A template that passes must still be compiled on a deep stack.
pub fn check_depth(subject: &str, source: &str) -> Result<()> {
    ensure!(
        depth(source) <= MAX_DEPTH,
        "{subject} chains more than the limit of {MAX_DEPTH} terms and `elif`s; split its longest \
         expression, or look the value up in a mapping"
    );
    Ok(())
}

/// An upper bound: the number of `elif`, and of the operators in the longest expression.
fn depth(source: &str) -> usize {
    let (mut rest, mut branches, mut longest) = (source, 0, 0);
    while let Some((_, after)) = rest.split_once('{') {
        rest = after;
        if let Some(comment) = after.strip_prefix('#') {
            rest = comment.split_once("#}").map_or("", |(_, after)| after);
        } else if let Some(tag) = after.strip_prefix(['{', '%']) {
            let words = tag.trim_start_matches(['-', '+']).trim_start();
            branches += usize::from(words.starts_with("elif"));
            let length;
            (length, rest) = longest_chain(tag);
            longest = longest.max(length);
        }
    }
    branches + longest
}

/// The most tokens in one item of a tag and in the items around it, and the text after the tag.
fn longest_chain(tag: &str) -> (usize, &str) {
    let (mut starts, mut length, mut longest) = (Vec::new(), 0, 0);
    let (mut letters, mut previous) = (tag.chars(), ' ');
    while let Some(letter) = letters.next() {
        match letter {
            '}' | '%' if starts.is_empty() && letters.as_str().starts_with('}') => break,
            '"' | '\'' => {
                while let Some(inside) = letters.next().filter(|&inside| inside != letter) {
                    if inside == '\\' {
                        letters.next();
                    }
                }
            }
            '(' | '[' | '{' => {
                length += 1;
                starts.push(length);
            }
            ')' | ']' | '}' => length = starts.pop().unwrap_or(length),
            ',' => length = starts.last().copied().unwrap_or_default(),
            _ if letter.is_whitespace()
                || letter.is_alphanumeric() && previous.is_alphanumeric() => {}
            _ => length += 1,
        }
        (longest, previous) = (longest.max(length), letter);
    }
    (longest, letters.as_str())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_chains_are_deep() {
        let many = |part: &str| part.repeat(100);
        for flat in [
            many("a ~ b. {{ a ~ b }}"),
            format!("{{{{ [{}] }}}}", many("'~', ")),
            format!("{{# {{{{ {} #}}", many("a ~ ")),
        ] {
            assert!(depth(&flat) < 5, "{flat}");
        }
        for deep in [
            many("{%- elif a %}"),
            format!("{{{{ {{1: {{2: '\\'}}}}'}}}} {} }}}}", many("| f(a, b)")),
            format!("{{% set a = {} b %}}", many("not ")),
        ] {
            assert!(depth(&deep) >= 100, "{deep}");
        }
    }
}
