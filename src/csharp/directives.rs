//! Evaluates `#if`, which tree-sitter does not: it would parse the first branch whatever the test.

use std::ops::Range;

use super::lexer::{Lexer, Token};
use crate::sources::{BuildSettings, Definition as Truth};

const MAX_CONDITION_NESTING: u32 = 64;

/// A group of branches that a build could decide the other way.
pub struct Unsettled {
    pub range: Range<usize>,
    /// The enums and classes that its dead branches declare.
    pub dead_types: Vec<String>,
    pub dead_text: String,
}

/// Overwrites conditional directives and dead branches with spaces, so that offsets stay.
///
/// A symbol that neither the file nor the project defines is taken as undefined. Returns the
/// groups whose outcome rested on that, since a build could decide them the other way.
pub fn apply(text: &mut String, settings: &BuildSettings) -> Vec<Unsettled> {
    if memchr::memmem::find(text.as_bytes(), b"endif").is_none() {
        return Vec::new();
    }
    let mut state = State {
        settings,
        symbols: Vec::new(),
        groups: Vec::new(),
        blanks: Vec::new(),
        unsettled: Vec::new(),
    };
    let mut lexer = Lexer::new(text);
    loop {
        // A dead branch is not C#, so only the first character of each line counts there.
        if !state.is_live() && !text[lexer.at..].trim_start().starts_with('#') {
            let start = lexer.at;
            lexer.at = text.len() - text[start..].trim_start().len();
            lexer.rest_of_line(Token::Comment);
            state.blanks.push(start..lexer.at);
            if lexer.at < text.len() {
                continue;
            }
        }
        match lexer.next() {
            Some((Token::Directive, range)) => state.directive(&text[range.clone()], range),
            Some(_) => {}
            None => break,
        }
    }
    let State {
        blanks, unsettled, ..
    } = state;
    let with_dead_types = |range: Range<usize>| {
        let from = |offset| blanks.partition_point(|blank| blank.start < offset);
        let lines = blanks[from(range.start)..from(range.end)].iter();
        let dead_types = lines
            .clone()
            .filter_map(|line| declared_type(&text[line.clone()]));
        Unsettled {
            dead_types: dead_types.map(str::to_owned).collect(),
            dead_text: lines.map(|line| &text[line.clone()]).collect(),
            range,
        }
    };
    let unsettled = unsettled.into_iter().map(with_dead_types).collect();
    for range in blanks {
        let spaces = text[range.clone()].bytes();
        let spaces: String = spaces
            .map(|b| if b == b'\n' { '\n' } else { ' ' })
            .collect();
        text.replace_range(range, &spaces);
    }
    unsettled
}

fn declared_type(line: &str) -> Option<&str> {
    let tokens = Lexer::new(line).map(|(_, range)| line.get(range).unwrap_or_default());
    tokens
        .skip_while(|word| !matches!(*word, "enum" | "class"))
        .nth(1)
}

struct State<'a> {
    settings: &'a BuildSettings,
    /// The file's own. Later entries win.
    symbols: Vec<(&'a str, bool)>,
    groups: Vec<Group>,
    blanks: Vec<Range<usize>>,
    unsettled: Vec<Range<usize>>,
}

struct Group {
    start: usize,
    live: bool,
    /// No later branch can be live.
    done: bool,
    settled: bool,
}

impl<'a> State<'a> {
    fn is_live(&self) -> bool {
        self.groups.last().is_none_or(|group| group.live)
    }

    fn directive(&mut self, line: &'a str, range: Range<usize>) {
        let line = &line[1..];
        let tokens = Lexer::new(line).filter(|(token, _)| *token != Token::Comment);
        let words: Vec<_> = tokens.map(|(_, range)| &line[range]).collect();
        match words[..] {
            [verb @ ("define" | "undef"), name] if self.is_live() => {
                self.symbols.push((name, verb == "define"));
            }
            ["if", ref condition @ ..] => {
                self.groups.push(Group {
                    start: range.start,
                    live: false,
                    done: !self.is_live(),
                    settled: true,
                });
                self.branch(condition);
            }
            ["elif", ref condition @ ..] => self.branch(condition),
            ["nullable", ..] if self.is_live() => return,
            ["else", ..] => self.branch(&["true"]),
            ["endif", ..] => {
                let group = self.groups.pop().filter(|group| !group.settled);
                self.unsettled.extend(group.map(|g| g.start..range.end));
            }
            _ => {}
        }
        self.blanks.push(range);
    }

    fn branch(&mut self, mut condition: &[&str]) {
        let truth = self.condition(&mut condition, 0, 0);
        if let Some(group) = self.groups.last_mut() {
            group.live = !group.done && truth.holds;
            group.settled &= group.done || truth.settled;
            group.done |= truth.holds;
        }
    }

    /// Reads operators that bind at least as tightly as `tightness`: `||`, `&&`, then equality.
    fn condition(&self, words: &mut &[&str], tightness: u8, nesting: u32) -> Truth {
        let mut left = self.operand(words, nesting);
        loop {
            let (operator, level, rest) = match **words {
                ["|", "|", ref rest @ ..] => ("||", 0, rest),
                ["&", "&", ref rest @ ..] => ("&&", 1, rest),
                [operator @ ("==" | "!="), ref rest @ ..] => (operator, 2, rest),
                _ => return left,
            };
            if level < tightness {
                return left;
            }
            *words = rest;
            let right = self.condition(words, level + 1, nesting);
            let holds = match operator {
                "||" => left.holds || right.holds,
                "&&" => left.holds && right.holds,
                _ => (left.holds == right.holds) == (operator == "=="),
            };
            // `true || X` and `false && X` do not depend on `X`.
            let decides = |side: Truth| level < 2 && side.settled && side.holds == (level == 0);
            let are_both_settled = left.settled && right.settled;
            let settled = are_both_settled || decides(left) || decides(right);
            left = Truth { holds, settled };
        }
    }

    fn operand(&self, words: &mut &[&str], nesting: u32) -> Truth {
        let word = words.split_off_first().copied();
        let known = match word.filter(|_| nesting < MAX_CONDITION_NESTING) {
            Some("!") => {
                let inner = self.operand(words, nesting + 1);
                let holds = !inner.holds;
                return Truth { holds, ..inner };
            }
            Some("(") => {
                let inner = self.condition(words, 0, nesting + 1);
                words.split_off_first();
                return inner;
            }
            Some(word @ ("true" | "false")) => Some(word == "true"),
            name => (self.symbols.iter().rev())
                .find(|symbol| Some(symbol.0) == name)
                .map(|symbol| symbol.1),
        };
        match known {
            Some(holds) => Truth {
                holds,
                settled: true,
            },
            None => word.map_or_else(Truth::default, |name| self.settings.definition(name)),
        }
    }
}

#[cfg(test)]
mod tests {
    fn live_words(source: &str) -> (String, usize) {
        let mut text = source.to_owned();
        let mut settings = super::BuildSettings::default();
        settings.set("DefineConstants", "CLOUD", true);
        let unsettled = super::apply(&mut text, &settings);
        assert_eq!(text.len(), source.len());
        let words: Vec<_> = text.split_whitespace().collect();
        (words.join(" "), unsettled.len())
    }

    #[test]
    fn one_branch_of_nested_groups_stays() {
        let source = "#if !CLOUD\n#if true\na\n#endif\n#elif CLOUD || X\nb\n#else\nc\n#endif\nd";
        assert_eq!(live_words(source), ("b d".to_owned(), 0));
    }

    #[test]
    fn a_build_symbol_leaves_the_group_unsettled() {
        let source = "#if DEBUG // why\na\n#else\nb\n#endif";
        assert_eq!(live_words(source), ("b".to_owned(), 1));
    }

    #[test]
    fn strings_hide_directives_and_dead_branches_hide_strings() {
        let source = "@\"\n#if false\n\"\n#if false\n@\" é\n#endif\nz";
        assert_eq!(live_words(source).0, "@\" #if false \" z");
    }
}
