//! Cuts bodies, initialisers and comments out of a file, since parsing them is most of the time.
//!
//! Cutting too little is only slower: every offset maps back to the original text.

use std::ops::Range;

use super::lexer::{Lexer, Token};

const TYPE_KEYWORDS: [&str; 5] = ["class", "struct", "interface", "namespace", "extension"];
const ACCESSORS: [&str; 5] = ["get", "set", "init", "add", "remove"];

#[derive(Default)]
pub struct Skeleton {
    pub text: String,
    /// After each cut, an offset in the skeleton and the same place in the original.
    anchors: Vec<(usize, usize)>,
    /// Each run of doc comments, with the offset of the token that follows it.
    pub docs: Vec<(usize, Range<usize>)>,
}

/// What has been seen of the declaration under way.
#[derive(Default)]
struct Header<'a> {
    previous: &'a str,
    opens_type: bool,
    opens_enum: bool,
    has_constraints: bool,
    is_using: bool,
    has_value: bool,
    brackets: usize,
}

impl Skeleton {
    /// With `cut` off, only comments go: the plain path that the shortcut is tested against.
    pub fn new(source: &str, mut cut: bool) -> Self {
        let mut skeleton = Self::default();
        skeleton.text.reserve(source.len() / 2);
        let mut lexer = Lexer::new(source);
        let mut header = Header::default();
        let mut in_enum = false;
        let mut doc: Option<Range<usize>> = None;
        while let Some((token, range)) = lexer.next() {
            let text = &source[range.clone()];
            if matches!(token, Token::Comment | Token::Directive) {
                if is_doc_comment(text) {
                    doc = Some(doc.map_or(range.start, |doc| doc.start)..range.end);
                }
                continue;
            }
            skeleton.docs.extend(doc.take().map(|d| (range.start, d)));
            skeleton.append(text, range.clone());
            let may_cut = cut && !in_enum && header.brackets == 0 && !header.has_value;
            match token {
                Token::Mark(b'{') if may_cut && header.opens_body() => {
                    match end_of_code(&lexer, b'}') {
                        Some((code, _)) => lexer.at = code.end,
                        // The file is broken, and looking again at each brace would be quadratic.
                        None => cut = false,
                    }
                }
                Token::Arrow | Token::Mark(b'=') if may_cut && !header.is_using => {
                    header.has_value = true;
                    match end_of_code(&lexer, b';') {
                        // After `=`, a comma may start another variable.
                        Some((_, true)) if token != Token::Arrow => {}
                        Some((code, _)) if code.is_empty() => {}
                        Some((code, _)) => {
                            lexer.at = code.end;
                            skeleton.append("0", code);
                        }
                        None => cut = false,
                    }
                }
                Token::Mark(b'{' | b'}') if header.has_value => {}
                Token::Mark(b'{' | b'}' | b';') if header.brackets == 0 => {
                    in_enum = header.opens_enum && text == "{";
                    header = Header::default();
                }
                _ => header.note(token, text),
            }
        }
        skeleton
    }

    /// Where the text that starts at this offset starts in the original.
    pub fn original_start(&self, offset: usize) -> usize {
        let after = self.anchors.partition_point(|anchor| anchor.0 <= offset);
        let (here, there) = after.checked_sub(1).map_or((0, 0), |at| self.anchors[at]);
        there + (offset - here)
    }

    pub fn original(&self, range: Range<usize>) -> Range<usize> {
        let start = self.original_start(range.start);
        start..self.original_start(range.end).max(start)
    }

    /// Adds `text` in place of a range of the original, after a space if anything was left out.
    fn append(&mut self, text: &str, original: Range<usize>) {
        let (here, there) = self.anchors.last().copied().unwrap_or_default();
        let expected = there + (self.text.len() - here);
        if original.start != expected {
            self.text.push(' ');
        }
        if original.start > expected + 1 {
            self.anchors.push((self.text.len(), original.start));
        }
        self.text.push_str(text);
        if text.len() != original.len() {
            self.anchors.push((self.text.len(), original.end));
        }
    }
}

impl<'a> Header<'a> {
    fn note(&mut self, token: Token, text: &'a str) {
        match token {
            Token::Mark(b'(' | b'[') => self.brackets += 1,
            Token::Mark(b')' | b']') => self.brackets = self.brackets.saturating_sub(1),
            Token::Word if self.brackets == 0 && !self.has_constraints => {
                self.has_constraints = text == "where";
                self.is_using |= text == "using";
                self.opens_enum |= text == "enum";
                self.opens_type |= self.previous == "record" || TYPE_KEYWORDS.contains(&text);
            }
            _ => {}
        }
        self.previous = text;
    }

    fn opens_body(&self) -> bool {
        !self.opens_type
            && (self.previous == ")" || self.has_constraints || ACCESSORS.contains(&self.previous))
    }
}

/// The code before `closer`, and whether it has a comma outside brackets; `None` if unbalanced.
fn end_of_code(lexer: &Lexer, closer: u8) -> Option<(Range<usize>, bool)> {
    let mut code: Option<Range<usize>> = None;
    let mut open = Vec::new();
    let mut has_comma = false;
    for (token, range) in lexer.clone() {
        match token {
            Token::Mark(mark) if mark == closer && open.is_empty() => {
                return Some((code.unwrap_or(range.start..range.start), has_comma));
            }
            Token::Mark(b'(') => open.push(b')'),
            Token::Mark(b'[') => open.push(b']'),
            Token::Mark(b'{') => open.push(b'}'),
            Token::Mark(mark @ (b')' | b']' | b'}')) if open.pop() != Some(mark) => return None,
            Token::Mark(b',') => has_comma |= open.is_empty(),
            Token::Comment | Token::Directive => continue,
            _ => {}
        }
        code = Some(code.map_or(range.start, |code| code.start)..range.end);
    }
    None
}

fn is_doc_comment(comment: &str) -> bool {
    let has_three_slashes = comment.starts_with("///") && !comment.starts_with("////");
    has_three_slashes || comment.starts_with("/**")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bodies_go_and_declarations_stay() {
        let source = r#"using A = B.C; // note
            class D<T>(int x) where T : class {
                public static bool operator ==(D a, D b) { return $"{a:0'}}" == "}"; }
                enum E { F = 1, G }
                int h = 1, i = 2;
                int J { get { return '}'; } set => h = value; } = K(1, 2);
                record L(int M) { void N<U>() where U : struct { O(); } }
            }"#;
        assert_eq!(
            Skeleton::new(source, true).text,
            "using A = B.C; class D<T>(int x) where T : class { \
             public static bool operator ==(D a, D b) { } enum E { F = 1, G } int h = 1, i = 2; \
             int J { get { } set => 0; } = 0; record L(int M) { void N<U>() where U : struct { } } }"
        );
    }

    #[test]
    fn a_placeholder_maps_back_to_what_it_replaced() {
        let source = "class A {\n  int B =>   C(1) /* d */ ;\n}";
        let skeleton = Skeleton::new(source, true);
        let at = skeleton.text.find('0').unwrap();
        assert_eq!(&source[skeleton.original(at..at + 1)], "C(1)");
    }
}
