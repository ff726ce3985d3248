//! Takes the C# out of a Razor file, and leaves each piece on its line.

mod code;
mod markup;
mod transition;

/// Markup and code inside each other. Real views stop at twenty or so.
pub const MAX_NESTING: u32 = 200;
#[derive(Default)]
pub struct Page<'s> {
    /// Each keyword with the rest of its line.
    pub directives: Vec<(&'s str, &'s str)>,
    pub statements: String,
    /// Of `@functions`, `@code` and `@helper`. Its lines count from 1 too.
    pub members: String,
    pub is_too_deep: bool,
}

#[derive(Default)]
struct Output {
    text: String,
    /// The offset in the source whose line the text has reached.
    level_with: usize,
}

struct Parser<'s> {
    source: &'s str,
    at: usize,
    is_component: bool,
    out: Output,
    members: Output,
    page: Page<'s>,
    nesting: u32,
}

pub fn parse(source: &str, is_component: bool) -> Page<'_> {
    let mut parser = Parser {
        source,
        at: 0,
        is_component,
        out: Output::default(),
        members: Output::default(),
        page: Page::default(),
        nesting: 0,
    };
    parser.markup_until(b"");
    Page {
        statements: parser.out.text,
        members: parser.members.text,
        ..parser.page
    }
}

impl<'s> Parser<'s> {
    fn rest(&self) -> &'s [u8] {
        &self.source.as_bytes()[self.at..]
    }

    fn eat(&mut self, text: &[u8]) -> bool {
        let is_next = self.rest().starts_with(text);
        self.at += if is_next { text.len() } else { 0 };
        is_next
    }

    fn take_while(&mut self, wanted: impl Fn(u8) -> bool) -> &'s str {
        let start = self.at;
        self.at += self.rest().iter().take_while(|&&b| wanted(b)).count();
        &self.source[start..self.at]
    }

    fn word(&mut self) -> &'s str {
        let rest = &self.source[self.at..];
        let length = rest.find(|c: char| !c.is_alphanumeric() && c != '_');
        let word = &rest[..length.unwrap_or(rest.len())];
        self.at += word.len();
        word
    }

    fn skip_past(&mut self, end: &[u8]) {
        let found = memchr::memmem::find(self.rest(), end);
        self.at = found.map_or(self.source.len(), |at| self.at + at + end.len());
    }

    /// Writes C# on the line of this offset in the source.
    fn write(&mut self, offset: usize, text: &str) {
        let passed = self.source.as_bytes().get(self.out.level_with..offset);
        let lines = memchr::memchr_iter(b'\n', passed.unwrap_or_default()).count();
        self.out.text.extend(std::iter::repeat_n('\n', lines));
        self.out.text.push_str(text);
        self.out.level_with = self.out.level_with.max(offset);
    }

    /// Copies the source from this offset up to here.
    fn copy(&mut self, start: usize) {
        self.write(start, &self.source[start..self.at]);
        self.out.level_with = self.at;
    }

    fn deeper(&mut self, read: impl FnOnce(&mut Self)) {
        if self.nesting == MAX_NESTING {
            self.page.is_too_deep = true;
            self.at = self.source.len();
            return;
        }
        self.nesting += 1;
        read(self);
        self.nesting -= 1;
    }
}
