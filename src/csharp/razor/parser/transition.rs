//! What an `@` starts: an expression, a statement, members or a directive.

use super::Parser;
use super::code::End;
use crate::csharp::lexer::is_word_byte;

const DIRECTIVES: [&str; 6] = [
    "inherits",
    "inject",
    "model",
    "namespace",
    "typeparam",
    "using",
];
/// `@value` becomes this assignment. As `Write(value)`, it would count as lost in an unknown call.
const SHOW: &str = "var __shown=";

impl Parser<'_> {
    /// What follows an `@` in markup, or where a statement may start.
    pub(super) fn transition(&mut self) {
        if self.eat(b"*") {
            self.skip_past(b"*@");
        } else if self.eat(b"{") {
            self.code(End::Before(b'}'));
            self.write(self.at, ";");
        } else if self.eat(b"(") {
            self.shown(|this| this.code(End::Before(b')')));
        } else if !self.eat(b"@") && starts_a_name(&self.source[self.at..]) {
            self.after_keyword();
        }
    }

    fn after_keyword(&mut self) {
        let start = self.at;
        let word = self.word();
        let has_space = matches!(self.rest(), [b' ' | b'\t', ..]);
        let next = self.source[self.at..].trim_ascii_start();
        match (word, next.bytes().next()) {
            ("if" | "for" | "foreach" | "while" | "switch" | "lock" | "using", Some(b'('))
            | ("try" | "do", Some(b'{')) => {
                self.copy(start);
                self.statement(word);
            }
            ("functions" | "code", Some(b'{')) => {
                self.skip_past(b"{");
                self.in_class(|this| this.code(End::Before(b'}')));
            }
            ("helper", _) if has_space && starts_a_name(next) && self.opens_line(start) => {
                self.in_class(|this| {
                    this.write(start, "public void");
                    this.code(End::Statement);
                });
            }
            _ if has_space && DIRECTIVES.contains(&word) && self.opens_line(start) => {
                let line = self.take_while(|byte| !b"\n;/@".contains(&byte));
                self.page.directives.push((word, line.trim()));
            }
            _ if self.is_component && self.directive_attribute(start) => {}
            _ => self.shown(|this| {
                if word == "await" {
                    this.take_while(|byte| byte == b' ');
                    this.word();
                }
                this.copy(start);
                this.member_chain();
            }),
        }
    }

    fn opens_line(&self, word: usize) -> bool {
        let before = self.source[..word - 1].trim_end_matches([' ', '\t']);
        before.is_empty() || before.ends_with(['\n', ';']) || before.ends_with("*@")
    }

    fn in_class(&mut self, read: impl FnOnce(&mut Self)) {
        let members = std::mem::take(&mut self.members);
        let statements = std::mem::replace(&mut self.out, members);
        read(self);
        self.members = std::mem::replace(&mut self.out, statements);
    }

    /// The rest of a statement that starts with this keyword, with its further clauses.
    fn statement(&mut self, keyword: &str) {
        let clauses: &[&str] = match keyword {
            "if" => &["else"],
            "try" => &["catch", "finally"],
            "do" => &["while"],
            _ => &[],
        };
        loop {
            self.code(End::Statement);
            let end = self.at;
            self.take_while(|byte| byte.is_ascii_whitespace());
            while let Some(closer) = self.comment_closer() {
                self.skip_past(closer);
                self.take_while(|byte| byte.is_ascii_whitespace());
            }
            let start = self.at;
            if !clauses.contains(&self.word()) {
                self.at = end;
                return;
            }
            self.copy(start);
        }
    }

    fn comment_closer(&mut self) -> Option<&'static [u8]> {
        let kinds: [(&[u8], &[u8]); 3] = [(b"@*", b"*@"), (b"/*", b"*/"), (b"//", b"\n")];
        (kinds.into_iter()).find_map(|(opener, closer)| self.eat(opener).then_some(closer))
    }

    /// The `.B(c)?[d]` of an implicit expression.
    fn member_chain(&mut self) {
        loop {
            let start = self.at;
            let marks = self.take_while(|byte| b"?!".contains(&byte)).len();
            match self.rest() {
                [b'.', ..] if marks < 3 && starts_a_name(&self.source[self.at + 1..]) => {
                    self.at += 1;
                    self.word();
                    self.copy(start);
                }
                [opener @ (b'(' | b'['), ..] if marks < 2 => {
                    let closer = if *opener == b'(' { ")" } else { "]" };
                    self.at += 1;
                    self.copy(start);
                    self.code(End::Before(closer.as_bytes()[0]));
                    self.out.text.push_str(closer);
                }
                _ => return self.at = start,
            }
        }
    }

    /// Blazor's `@bind="a.B"`, which a control writes to, and the like of `@onclick="() => C()"`.
    fn directive_attribute(&mut self, start: usize) -> bool {
        let after_word = self.at;
        self.take_while(|byte| is_word_byte(byte) || b"-:".contains(&byte));
        let name = &self.source[start..self.at];
        let Some(quote) = [b'"', b'\''].into_iter().find(|&q| self.eat(&[b'=', q])) else {
            self.at = after_word;
            return false;
        };
        let is_binding = name.starts_with("bind") && !name.contains(':');
        if is_binding {
            self.eat(b"@");
            self.code(End::Before(quote));
            self.out.text.push_str("=__entered;");
        } else if name.ends_with(":format") || self.rest().starts_with(b"@") {
            self.markup_until(&[quote]);
        } else {
            self.shown(|this| this.code(End::Before(quote)));
        }
        true
    }

    /// Leaves out an expression that is only a path, such as `Model.Name`: showing it says nothing.
    fn shown(&mut self, expression: impl FnOnce(&mut Self)) {
        let before = (self.out.text.len(), self.out.level_with);
        self.write(self.at, SHOW);
        let start = self.out.text.len();
        expression(self);
        let is_path = |byte: u8| is_word_byte(byte) || b".?! \n".contains(&byte);
        if self.out.text[start..].bytes().all(is_path) {
            self.out.text.truncate(before.0);
            self.out.level_with = before.1;
        } else {
            self.out.text.push(';');
        }
    }
}

fn starts_a_name(text: &str) -> bool {
    text.starts_with(|c: char| c.is_alphabetic() || c == '_')
}
