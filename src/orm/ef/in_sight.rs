//! The conversions that are written anywhere in the source, for a member whose configuration
//! could not be run.

use super::conversion::CONVERTING_METHODS;
use super::stored_form::{is_number, number_form};
use crate::csharp::{
    Body, Call, CodeList, Expr, ExprKind, Index, Member, MemberId, Primitive, StoredForm, Type,
};
use crate::orm::Form;

pub struct ConversionsInSight<'i> {
    index: &'i Index,
    calls: Vec<Written<'i>>,
    /// The types that the source's own `ValueConverter` classes convert.
    converted_types: Vec<Type>,
}

struct Written<'i> {
    body: &'i Body,
    call: &'i Call,
    subject: Subject,
}

/// What a conversion is set on.
enum Subject {
    Member(MemberId),
    /// Any member of this name.
    Named(String),
    /// Any member of a type that the call mentions.
    Types(Vec<Type>),
}

impl<'i> ConversionsInSight<'i> {
    pub fn find(index: &'i Index) -> Self {
        let sites = CONVERTING_METHODS
            .iter()
            .flat_map(|name| index.calls_named(name));
        let calls = sites.map(|site| Written {
            body: site.body,
            call: site.call,
            subject: selected(index, site.call).unwrap_or_else(|| mentioned(site.expr)),
        });
        let derived = index.types().filter(|class| !class.bases.is_empty());
        let converters =
            derived.filter_map(|c| index.external_ancestor(&c.own_type(), "ValueConverter"));
        let converted = converters.filter_map(|base| base.arguments().first().cloned());
        Self {
            index,
            calls: calls.collect(),
            converted_types: converted.collect(),
        }
    }

    pub fn form(&self, member: &Member, ty: &Type) -> Form {
        let ty = ty.without_nullable();
        let is_it = |other: &Type| ty.declared().is_some() && other.without_nullable() == ty;
        let calls = self.calls.iter().filter(|written| match &written.subject {
            Subject::Member(id) => *id == member.id,
            Subject::Named(name) => *name == member.name,
            Subject::Types(types) => types.iter().any(is_it),
        });
        let list = ty.declared().and_then(|id| self.index.code_list(id));
        let stored = |written| self.stored_form(written, list.as_ref()?);
        let mut forms: Vec<_> = calls.map(stored).collect();
        forms.dedup();
        match &forms[..] {
            [] if !self.converted_types.iter().any(is_it) => {
                match list.map(|list| number_form(self.index, &list)) {
                    Some(signed @ StoredForm::Converted(_)) => Form::Converted(signed),
                    _ => Form::NumberIfNumeric,
                }
            }
            // The conversion may be another context's, so the column has the last word.
            [Some(StoredForm::Name)] => Form::ByColumnType,
            [Some(form)] => Form::Converted(form.clone()),
            _ => Form::Converted(StoredForm::Unknown),
        }
    }

    fn stored_form(&self, written: &Written<'i>, list: &CodeList) -> Option<StoredForm> {
        let index = self.index;
        let Some(given) = written.call.argument(0) else {
            return match written.call.type_arguments.first()?.primitive()? {
                Primitive::String => Some(StoredForm::Name),
                provider => is_number(provider).then_some(StoredForm::Value),
            };
        };
        if given.ty.external_name() == Some("EnumToStringConverter") {
            return Some(StoredForm::Name);
        }
        let literals = index.convert_by(written.body, given, list)?;
        Some(index.plainest_form(list, literals))
    }
}

/// The member that a `Property(…)` earlier in the chain names.
fn selected(index: &Index, call: &Call) -> Option<Subject> {
    let mut chain = std::iter::successors(call.target.as_ref(), |expr| match &expr.kind {
        ExprKind::Call(call) => call.target.as_ref(),
        ExprKind::Member { target, .. } => target.as_deref(),
        _ => None,
    });
    let selector = chain.find_map(|expr| match &expr.kind {
        ExprKind::Call(call) if call.name == "Property" => call.argument(0),
        _ => None,
    })?;
    let Some(last) = selector.selected_path().and_then(|mut path| path.pop()) else {
        let name = index.constant(selector)?;
        return Some(Subject::Named(name.as_text()?.to_owned()));
    };
    let by_name = || Some(Subject::Named(last.member_name()?.to_owned()));
    last.member().map(Subject::Member).or_else(by_name)
}

fn mentioned(call: &Expr) -> Subject {
    let mut types = Vec::new();
    call.walk(&mut |expr| {
        types.push(expr.ty.clone());
        types.extend_from_slice(expr.ty.arguments());
        match &expr.kind {
            ExprKind::Call(call) => types.extend_from_slice(&call.type_arguments),
            ExprKind::TypeOf(ty) => types.push(ty.clone()),
            _ => {}
        }
    });
    Subject::Types(types)
}
