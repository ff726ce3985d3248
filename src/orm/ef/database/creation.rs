//! Whether the application has Entity Framework make its tables from the model.

use crate::csharp::{Call, ExprKind, Index, Member, Type, TypeId};
use crate::orm::ef::DraftId;
use crate::orm::ef::context::Version;
use crate::orm::ef::draft::Draft;

const CREATING_METHODS: [&str; 3] = ["EnsureCreated", "EnsureCreatedAsync", "CreateIfNotExists"];

pub fn is_created(draft: &Draft, live: &[DraftId]) -> bool {
    let (index, context) = (draft.index, draft.context.class);
    let creates = |member: &Member, call: &Call| {
        // `context.Database.EnsureCreated()`, or `Database.EnsureCreated()` in the context.
        let holder = match call.target.as_ref().map(|database| &database.kind) {
            Some(ExprKind::Member {
                target: Some(holder),
                ..
            }) => holder.ty.declared(),
            _ => Some(member.owner).filter(|owner| index.derives_from(context, *owner)),
        };
        match holder {
            Some(holder) => index.derives_from(context, holder),
            None => index.can_see(member.site.scope, index[context].scope()),
        }
    };
    let is_asked_to = (CREATING_METHODS.iter()).any(|method| any_call(index, method, &creates));
    is_asked_to || is_initialised(draft, live)
}

/// EF6 creates a missing database, unless it is told not to or the classes were made from one.
fn is_initialised(draft: &Draft, live: &[DraftId]) -> bool {
    if draft.context.version != Version::Six {
        return false;
    }
    let (index, context) = (draft.index, draft.context.class);
    let is_ours = |ty: &Type| {
        ty.declared()
            .is_none_or(|class| index.derives_from(context, class))
    };
    let switches_off = |_: &Member, call: &Call| {
        call.argument(0).is_some_and(|initializer| {
            let is_null = index.constant(initializer) == Some(crate::csharp::Constant::Null);
            let idle = ["NullDatabaseInitializer", "MigrateDatabaseToLatestVersion"];
            let idle = idle
                .iter()
                .find_map(|name| index.external_ancestor(&initializer.ty, name));
            let subject = call
                .type_arguments
                .first()
                .or(idle.as_ref().and_then(|ty| ty.arguments().first()));
            (is_null || idle.is_some()) && subject.is_none_or(is_ours)
        })
    };
    let is_partial = |class: TypeId| index[class].modifiers.is_partial;
    let mut own = live
        .iter()
        .map(|id| draft.class(*id))
        .filter(|class| !index.is_in_package(index[*class].scope()));
    let is_scaffolded = is_partial(context) && own.all(is_partial);
    !is_scaffolded
        && !["SetInitializer", "SetDatabaseInitializer"]
            .iter()
            .any(|method| any_call(index, method, &switches_off))
}

fn any_call(index: &Index, method: &str, test: &dyn Fn(&Member, &Call) -> bool) -> bool {
    let sites = index.calls_named(method);
    sites.iter().any(|site| test(site.member, site.call))
}
