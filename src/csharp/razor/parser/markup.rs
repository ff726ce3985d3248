//! Markup, which is read only for its `@` and for where it ends.

use super::Parser;
use crate::csharp::lexer::is_word_byte;

const VOID_ELEMENTS: [&str; 17] = [
    "area", "base", "br", "col", "command", "doctype", "embed", "hr", "img", "input", "keygen",
    "link", "meta", "param", "source", "track", "wbr",
];

impl<'s> Parser<'s> {
    /// Reads markup up to one of these bytes, and takes that too.
    pub(super) fn markup_until(&mut self, ends: &[u8]) -> Option<u8> {
        loop {
            self.take_while(|byte| byte != b'@' && !ends.contains(&byte));
            let byte = *self.rest().first()?;
            let follows_a_word = self.source[..self.at].ends_with(char::is_alphanumeric);
            self.at += 1;
            match self.rest().first() {
                _ if byte != b'@' => return Some(byte),
                // An e-mail address.
                Some(&next) if follows_a_word && is_word_byte(next) => {}
                _ => self.deeper(Self::transition),
            }
        }
    }

    /// From after a `<` in C# to the end of that element.
    pub(super) fn element(&mut self) {
        if self.eat(b"!--") {
            return self.html_comment();
        }
        let is_end_tag = self.eat(b"/");
        let name = self.tag_name();
        let is_void = VOID_ELEMENTS.iter().any(|v| v.eq_ignore_ascii_case(name));
        let is_void = is_void && !(self.is_component && name.starts_with(char::is_uppercase));
        let mut open = usize::from(self.rest_of_tag() && !is_end_tag && !is_void);
        while open > 0 && self.markup_until(b"<").is_some() {
            if self.eat(b"!--") {
                self.html_comment();
                continue;
            }
            let (is_end_tag, start) = (self.eat(b"/"), self.at);
            match self.tag_name().eq_ignore_ascii_case(name) {
                true if is_end_tag => open -= usize::from(self.rest_of_tag()),
                true => open += usize::from(self.rest_of_tag()),
                false => self.at = start,
            }
        }
    }

    fn tag_name(&mut self) -> &'s str {
        self.eat(b"!");
        self.take_while(|byte| !byte.is_ascii_whitespace() && !b"</>".contains(&byte))
    }

    /// False for a tag that closes itself.
    fn rest_of_tag(&mut self) -> bool {
        while let Some(mark) = self.markup_until(b"=>") {
            if mark == b'>' {
                return !self.source[..self.at].ends_with("/>");
            }
            self.take_while(|byte| byte.is_ascii_whitespace());
            if let Some(quote) = [b"\"", b"'"].into_iter().find(|quote| self.eat(*quote)) {
                self.markup_until(quote);
            }
        }
        false
    }

    /// Razor runs the code inside it.
    fn html_comment(&mut self) {
        while self.markup_until(b">").is_some() && !self.source[..self.at].ends_with("-->") {}
    }
}
