//! What a converter makes of a value that is no code: JSON, or one of the value's own members.

use super::context::Version;
use super::conversion::Method;
use super::draft::{Draft, PropertyDraft};
use crate::csharp::json::JsonShape;
use crate::csharp::{
    Constant, Expr, ExprKind, Index, Operator, Primitive, Role, Type, sole_return,
};
use crate::orm::Encoding;

/// A helper that calls a helper is followed this far.
const MAX_HELPERS: usize = 4;

pub fn encoding<'i>(
    draft: &Draft<'i>,
    ty: &Type,
    configured: &PropertyDraft<'i>,
) -> Option<Encoding> {
    let (index, mut conversions) = (draft.index, configured.conversions.clone());
    conversions.fill_from(&draft.bulk_rules(ty).conversions);
    let ty = ty.without_nullable();
    if index.is_enum(ty) || conversions.possible.iter().any(|own| own.may_convert(ty)) {
        return None;
    }
    let ticks = || Encoding::Member("Ticks".to_owned(), ty.clone());
    match conversions.certain.map_or(Method::None, |own| own.method) {
        Method::None => {
            let item = draft.collection_element(ty)?;
            let is_array = draft.context.version == Version::Core
                && item.primitive() != Some(Primitive::Byte)
                && draft.is_column_type(&item);
            is_array.then(|| Encoding::Json(JsonShape::Array(JsonShape::Scalar.into())))
        }
        Method::Ticks => Some(ticks()),
        // A date goes to a `long` in a binary form of its own.
        Method::Provider(Primitive::Long) => {
            matches!(ty.external_name(), Some("TimeSpan" | "TimeOnly")).then(ticks)
        }
        Method::Function(function) => {
            (index.json_from(&function, ty).map(Encoding::Json)).or_else(|| {
                let ExprKind::Lambda(_, body) = &function.as_lambda()?.kind else {
                    return None;
                };
                member_given(index, sole_return(body)?, ty, MAX_HELPERS)
            })
        }
        _ => None,
    }
}

/// The package's member that is all the result is, but for casts, rounding and null.
fn member_given(index: &Index, result: &Expr, ty: &Type, helpers: usize) -> Option<Encoding> {
    let is_null = |expr: &Expr| {
        matches!(
            expr.without_casts().kind,
            ExprKind::Literal(Constant::Null) | ExprKind::Default
        ) || index.constant(expr).is_some()
    };
    let (name, owner) = match &result.without_casts().kind {
        ExprKind::Conditional(_, a, b) | ExprKind::Binary(Operator::Coalesce, a, b) => {
            let other = [(a, b), (b, a)].into_iter().find(|both| is_null(both.0))?.1;
            return member_given(index, other, ty, helpers);
        }
        ExprKind::Call(call) if let Some(helper) = call.method => {
            let inner = index.body(index[helper].code(Role::Body)?).value()?;
            return member_given(index, inner, ty, helpers.checked_sub(1)?);
        }
        ExprKind::Call(call) if call.is_on("Convert") || call.is_on("Math") => {
            let keeps = ["To", "Round", "Floor", "Ceiling", "Truncate"];
            let given = call
                .argument(0)
                .filter(|_| keeps.iter().any(|own| call.name.starts_with(own)));
            return member_given(index, given?, ty, helpers);
        }
        ExprKind::Call(call) => (&call.name, call.target.as_ref()?),
        ExprKind::Member {
            target: Some(owner),
            name,
            member: None,
        } => (name, &**owner),
        _ => return None,
    };
    let is_given = matches!(owner.kind, ExprKind::Local(_)) || owner.member_name() == Some("Value");
    let owner = if is_given { ty } else { &owner.ty };
    Some(Encoding::Member(name.to_string(), owner.clone()))
}
