//! Chains of calls on a library's builders, read as they are written.

use crate::csharp::{Call, Expr, ExprKind, Index, LocalId, Role, Stmt, Type, TypeDef, TypeId};

/// How deep a mapping class's calls of its own methods are followed.
const MAX_HELPER_DEPTH: usize = 3;

pub struct Chain<'i> {
    /// The variable that the first call is made on.
    pub receiver: Option<LocalId>,
    /// In the order they run. Properties between them, such as `.Not`, are left out.
    pub calls: Vec<&'i Call>,
    /// The variable that takes the result.
    pub declares: Option<LocalId>,
}

/// The chain of each statement. Those under a condition count too.
pub fn chains(statements: &[Stmt]) -> Vec<Chain<'_>> {
    let mut found = Vec::new();
    for statement in statements {
        match statement {
            Stmt::Expr(expr) | Stmt::Return(Some(expr)) => found.push(chain(expr, None)),
            Stmt::Declare(local, Some(expr)) => found.push(chain(expr, Some(*local))),
            Stmt::If(_, first, second) | Stmt::Try(first, second) => {
                found.extend(chains(first));
                found.extend(chains(second));
            }
            _ => {}
        }
    }
    found
}

fn chain(last: &Expr, declares: Option<LocalId>) -> Chain<'_> {
    let mut chain = Chain {
        receiver: None,
        calls: Vec::new(),
        declares,
    };
    let mut next = Some(last);
    while let Some(expr) = next {
        next = match &expr.kind {
            ExprKind::Call(call) => {
                chain.calls.push(call);
                // The source's own extension methods take their receiver as the first argument.
                call.target.as_ref().or(call.method.and(call.argument(0)))
            }
            ExprKind::Member { target, .. } => target.as_deref(),
            ExprKind::Assign(None, _, value) => Some(value),
            ExprKind::Local(local) => {
                chain.receiver = Some(*local);
                None
            }
            _ => None,
        };
    }
    chain.calls.reverse();
    chain
}

/// The chains inside the lambda that is this argument.
pub fn block(call: &Call, position: usize) -> Vec<Chain<'_>> {
    match call.argument(position).map(|argument| &argument.kind) {
        Some(ExprKind::Lambda(_, statements)) => chains(statements),
        _ => Vec::new(),
    }
}

/// The calls of all those chains.
pub fn block_calls(call: &Call, position: usize) -> Vec<&Call> {
    let chains = block(call, position).into_iter();
    chains.flat_map(|chain| chain.calls).collect()
}

/// The chains that constructing a mapping class runs, those of its base classes first.
pub fn construction(index: &Index, class: TypeId) -> Vec<Chain<'_>> {
    let ancestry = index.ancestry(&index[class].own_type());
    let classes = ancestry.iter().rev().filter_map(Type::declared);
    let constructors = classes.flat_map(|class| index.constructors(class));
    let bodies = constructors.filter_map(|id| index[id].code(Role::Body));
    let mut found: Vec<Chain> = bodies
        .flat_map(|c| chains(&index.body(c).statements))
        .collect();
    let mut followed = Vec::new();
    for _ in 0..MAX_HELPER_DEPTH {
        let mut expanded = Vec::new();
        for chain in found {
            let method = chain.calls.first().and_then(|call| call.method);
            let method = method.filter(|id| chain.calls.len() == 1 && !followed.contains(id));
            let own = method.filter(|&id| index.derives_from(class, index[id].owner));
            let runs = own.and_then(|id| {
                index
                    .methods_named(&ancestry[0], &index[id].name)
                    .first()
                    .map(|m| m.0)
            });
            match runs.and_then(|id| index[id].code(Role::Body)) {
                Some(code) => expanded.extend(chains(&index.body(code).statements)),
                None => expanded.push(chain),
            }
            followed.extend(own);
        }
        found = expanded;
    }
    found
}

/// The concrete classes that derive from a library's generic class, each with its type argument.
pub fn mapping_classes(index: &Index, namespace: &str, base: &str) -> Vec<(TypeId, TypeId)> {
    let is_direct = |class: &&TypeDef| {
        let named = class
            .bases
            .iter()
            .find(|ty| ty.external_name() == Some(base));
        named.is_some_and(|ty| {
            class
                .sites
                .iter()
                .any(|site| index.comes_from(ty, site.scope, namespace))
        })
    };
    let direct = index.types().filter(is_direct).map(|class| class.id);
    let all = direct.flat_map(|id| [id].into_iter().chain(index.derived_types(id)));
    let concrete = all
        .map(|id| &index[id])
        .filter(|class| !class.modifiers.is_abstract);
    let mapped = concrete.filter_map(|class| {
        let ancestor = index.external_ancestor(&class.own_type(), base)?;
        Some((class.id, ancestor.arguments().first()?.declared()?))
    });
    mapped.collect()
}

/// The expression, or what `class` passes for it when it is a base constructor's parameter.
pub fn as_passed<'i>(index: &'i Index, class: TypeId, expr: &'i Expr) -> &'i Expr {
    let ancestry = index.ancestry(&index[class].own_type());
    let classes = ancestry.iter().rev().filter_map(Type::declared);
    let constructors = classes.flat_map(|class| index.constructors(class));
    let base_calls =
        constructors.filter_map(|id| index.body(index[id].code(Role::BaseCall)?).value());
    base_calls.fold(expr, |expr, base_call| {
        match (&expr.kind, &base_call.kind) {
            (ExprKind::Parameter(constructor, at), ExprKind::Call(call))
                if call.method == Some(*constructor) =>
            {
                let passed = call.arguments.iter().find(|a| a.parameter == Some(*at));
                passed.map_or(expr, |argument| &argument.value)
            }
            _ => expr,
        }
    })
}

pub fn text(index: &Index, call: &Call, position: usize) -> Option<String> {
    Some(
        index
            .constant(call.argument(position)?)?
            .as_text()?
            .to_owned(),
    )
}

/// The member that the first argument picks: `x => x.Name`, `"Name"` or `Reveal.Member<T>("Name")`.
pub fn selected(index: &Index, call: &Call) -> Option<String> {
    let selector = call.argument(0)?;
    match (&selector.kind, selector.selected_path().as_deref()) {
        (_, Some([member])) => member.member_name().map(str::to_owned),
        (ExprKind::Call(reveal), _) if reveal.is_on("Reveal") => text(index, reveal, 0),
        _ => text(index, call, 0),
    }
}

/// The type in `Method<T>()`, `Method(typeof(T))` or `Method(new T())`.
pub fn named_type(call: &Call) -> Option<&Type> {
    call.type_arguments.first().or_else(|| {
        let argument = call.argument(0)?;
        match &argument.kind {
            ExprKind::TypeOf(ty) => Some(ty),
            ExprKind::New(_) => Some(&argument.ty),
            _ => None,
        }
    })
}
