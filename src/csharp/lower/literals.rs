//! Numbers, characters and strings.

use super::*;
use crate::model::{UNDECODED, is_garbled};

pub fn expr(value: Constant, line: u32) -> Expr {
    let ty = match &value {
        Constant::Null => Type::Unknown,
        Constant::Bool(_) => Type::BOOL,
        Constant::Integer(_, ty) => Type::Primitive(*ty),
        Constant::Text(_) => Type::STRING,
    };
    let is_lost = match &value {
        Constant::Text(text) => is_garbled(text),
        other => *other == Constant::Integer(u32::from(UNDECODED).into(), Primitive::Char),
    };
    let kind = match is_lost {
        true => ExprKind::Other(Vec::new()),
        false => ExprKind::Literal(value),
    };
    Expr { kind, ty, line }
}

/// A lone integer or simple string, as most constants are. These need no parser.
pub fn plain(text: &str) -> Option<Constant> {
    let inside = text.strip_prefix('"').and_then(|t| t.strip_suffix('"'));
    match inside {
        Some(inside) => (!inside.contains(['"', '\\'])).then(|| Constant::Text(inside.to_owned())),
        None if text.bytes().all(|byte| byte.is_ascii_digit()) => integer(text),
        None => None,
    }
}

pub fn constant(node: Node) -> Option<Constant> {
    let text = node.text().trim_end_matches(['u', 'U', '8']);
    let inside = |opening: usize| text.get(opening..text.len().checked_sub(1)?);
    Some(match node.kind() {
        "null_literal" => Constant::Null,
        "boolean_literal" => Constant::Bool(node.text() == "true"),
        "integer_literal" => integer(node.text())?,
        "character_literal" => {
            Constant::Integer((*code_units(inside(1)?).first()?).into(), Primitive::Char)
        }
        "string_literal" => Constant::Text(unescaped(inside(1)?)),
        "verbatim_string_literal" => Constant::Text(inside(2)?.replace("\"\"", "\"")),
        "raw_string_literal" => {
            let content = text.trim_matches('"');
            Constant::Text(without_margin(content, margin(content), (true, true)))
        }
        _ => return None,
    })
}

fn integer(text: &str) -> Option<Constant> {
    let text = text.replace('_', "").to_lowercase();
    let digits = text.trim_end_matches(['u', 'l']);
    let suffix = &text[digits.len()..];
    let value = match digits.split_at_checked(2) {
        Some(("0x", hex)) => u64::from_str_radix(hex, 16),
        Some(("0b", binary)) => u64::from_str_radix(binary, 2),
        _ => digits.parse(),
    };
    let value = i128::from(value.ok()?);
    let candidates: &[_] = match (suffix.contains('u'), suffix.contains('l')) {
        (false, false) => &[Primitive::Int, Primitive::UInt, Primitive::Long],
        (true, false) => &[Primitive::UInt],
        (false, true) => &[Primitive::Long],
        (true, true) => &[],
    };
    let fits = |ty: &&Primitive| ty.range().is_some_and(|(_, greatest)| value <= greatest);
    let ty = candidates.iter().find(fits).unwrap_or(&Primitive::ULong);
    Some(Constant::Integer(value, *ty))
}

fn unescaped(text: &str) -> String {
    match text.contains('\\') {
        true => String::from_utf16_lossy(&code_units(text)),
        false => text.to_owned(),
    }
}

fn code_units(text: &str) -> Vec<u16> {
    let mut units = Vec::new();
    let mut chars = text.chars().peekable();
    while let Some(mut c) = chars.next() {
        if c == '\\' {
            let escape = chars.next().unwrap_or('\\');
            if let Some(most) = [('x', 4), ('u', 4), ('U', 8)]
                .iter()
                .find(|e| e.0 == escape)
            {
                let digits = std::iter::from_fn(|| chars.next_if(char::is_ascii_hexdigit));
                let hex: String = digits.take(most.1).collect();
                let code = u32::from_str_radix(&hex, 16).unwrap_or_default();
                match char::from_u32(code) {
                    Some(whole) => units.extend_from_slice(whole.encode_utf16(&mut [0; 2])),
                    None => units.push(code as u16),
                }
                continue;
            }
            let position = "0abefnrtv".find(escape);
            c = position.map_or(escape, |at| b"\0\x07\x08\x1B\x0C\n\r\t\x0B"[at].into());
        }
        units.extend_from_slice(c.encode_utf16(&mut [0; 2]));
    }
    units
}

/// The indentation of a raw string's closing quotes, when it has several lines.
fn margin(content: &str) -> Option<&str> {
    content.rsplit_once('\n').map(|(_, last)| last)
}

/// `edges` says whether this piece begins the string, and whether it ends it.
fn without_margin(piece: &str, margin: Option<&str>, edges: (bool, bool)) -> String {
    let Some(margin) = margin else {
        return piece.to_owned();
    };
    let text = piece.replace(&format!("\n{margin}"), "\n");
    let mut text = text.as_str();
    if edges.0 {
        text = text.split_once('\n').map_or(text, |(_, rest)| rest);
    }
    if edges.1 {
        text = text.strip_suffix('\n').unwrap_or(text);
    }
    text.to_owned()
}

impl Lowerer<'_> {
    pub(super) fn interpolated(&mut self, node: Node) -> Option<Expr> {
        let whole = node.text();
        let (prefix, quoted) = whole.split_at(whole.find('"')?);
        let is_verbatim = prefix.contains('@');
        let is_raw = quoted.starts_with("\"\"\"") && !is_verbatim;
        let fence = if is_raw {
            quoted.len() - quoted.trim_start_matches('"').len()
        } else {
            1
        };
        let (first, last) = (prefix.len() + fence, whole.len().checked_sub(fence)?);
        let line = self.line(node);
        let text = |from: usize, to: usize| {
            let piece = whole.get(from..to)?;
            let unbraced = || piece.replace("{{", "{").replace("}}", "}");
            let text = match (is_raw, is_verbatim) {
                (true, _) => {
                    without_margin(piece, margin(&whole[..last]), (from == first, to == last))
                }
                (_, true) => unbraced().replace("\"\"", "\""),
                _ => unescaped(&unbraced()),
            };
            (!text.is_empty()).then(|| expr(Constant::Text(text), line))
        };
        let mut parts = Vec::new();
        let mut from = first;
        for hole in node.children_of_kind("interpolation") {
            parts.extend(text(from, hole.range().start - node.range().start));
            parts.extend(self.hole(hole));
            from = hole.range().end - node.range().start;
        }
        parts.extend(text(from, last));
        Some(self.at(node, ExprKind::Interpolated(parts), Type::STRING))
    }

    fn hole(&mut self, hole: Node) -> Option<Expr> {
        let inner = (hole.operands().into_iter()).find(|n| n.kind() != "interpolation_brace")?;
        let value = self.expr(inner, &Type::Unknown);
        if hole.child("interpolation_alignment_clause").is_some() {
            return Some(self.at(hole, ExprKind::Other(vec![value]), Type::STRING));
        }
        let Some(format) = hole.child("interpolation_format_clause") else {
            return Some(value);
        };
        let format = Constant::Text(format.text().trim_start_matches(':').to_owned());
        let call = Call {
            arguments: vec![Argument::plain(expr(format, value.line))],
            target: Some(value),
            name: "ToString".into(),
            type_arguments: Vec::new(),
            method: None,
        };
        Some(self.at(hole, ExprKind::Call(Box::new(call)), Type::STRING))
    }
}

impl Argument {
    pub(super) fn plain(value: Expr) -> Self {
        Self {
            name: None,
            value,
            is_out: false,
            parameter: None,
        }
    }
}
