//! The SQL that a body has as text.

use crate::csharp::{Body, Expr, ExprKind, Index, Member, Operator, walk};
use crate::tsql::mentions;

/// Stands for a part that is not a constant.
const HOLE: &str = " @hole ";

/// Each text that selects, with its line. A constant counts where it is used.
pub fn commands(index: &Index, member: &Member, body: &Body) -> Vec<(u32, String)> {
    if member.holds_value() && index.fixed_text(member.id).is_some() {
        return Vec::new();
    }
    let (mut found, mut inside) = (Vec::new(), Vec::<&Expr>::new());
    walk(&body.statements, &mut |expr| {
        // The outer expression comes first, and its parts then come in their order.
        if let Some(at) = inside.iter().rposition(|part| std::ptr::eq(*part, expr)) {
            inside.truncate(at);
            return;
        }
        let (mut text, mut parts) = (String::new(), Vec::new());
        append(index, expr, &mut text, &mut parts);
        inside.extend(parts.into_iter().skip(1).rev());
        if mentions(&text, "select") && mentions(&text, "from") {
            found.push((expr.line, text));
        }
    });
    found
}

fn append<'e>(index: &Index, expr: &'e Expr, text: &mut String, parts: &mut Vec<&'e Expr>) {
    let known = match &expr.kind {
        ExprKind::Binary(Operator::Add, ..) | ExprKind::Interpolated(_) => {
            parts.push(expr);
            return expr.each_child(&mut |part| append(index, part, text, parts));
        }
        ExprKind::Literal(constant) => constant.display(),
        ExprKind::Cast(_) => index.constant(expr).and_then(|own| own.display()),
        ExprKind::Member {
            member: Some(member),
            ..
        } => index.fixed_text(*member),
        _ => None,
    };
    parts.extend(known.is_some().then_some(expr));
    // `string.Format` and EF number their places.
    let known = known.map(|known| known.replace('{', "@p").replace('}', ""));
    text.push_str(known.as_deref().unwrap_or(HOLE));
}
