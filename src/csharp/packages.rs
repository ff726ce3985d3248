//! What well-known packages declare, as C# that is indexed after the application's own.

use std::borrow::Cow;

use rustc_hash::FxHashSet;

use super::names::{Using, dotted};
use super::outline::{self, Outline};
use super::syntax::Parser;
use crate::model::Location;
use crate::sources::SourceFile;

macro_rules! declarations {
    ($($package:literal in $file:literal,)*) => {
        &[$(($package, include_str!(concat!("../../grammars/packages/", $file))),)*]
    };
}

const BASE_LIBRARY: &str = "System";

/// It is its twin for EF Core, but for these names.
const ABP_FOR_EF6: &str = "Abp.EntityFramework";
const EF6_NAMES: [(&str, &str); 3] = [
    ("Microsoft.EntityFrameworkCore", "System.Data.Entity"),
    ("EntityFrameworkCore", "EntityFramework"),
    ("ModelBuilder", "DbModelBuilder"),
];

/// A package comes before those that it imports.
const PACKAGES: &[(&str, &str)] = declarations![
    "Microsoft.AspNetCore.ApiAuthorization.IdentityServer" in "api-authorization.cs",
    "Microsoft.AspNetCore.Identity.EntityFrameworkCore" in "identity-ef-core.cs",
    "Microsoft.Extensions.Identity.Stores" in "identity.cs",
    "Microsoft.AspNet.Identity.EntityFramework" in "identity-ef6.cs",
    "Microsoft.AspNetCore.DataProtection.EntityFrameworkCore" in "data-protection.cs",
    "Abp.EntityFrameworkCore" in "abp-contexts.cs",
    "Abp.EntityFramework" in "abp-contexts.cs",
    "Abp.Zero.Common" in "abp-zero.cs",
    "Abp" in "abp.cs",
    "Volo.Abp.AuditLogging" in "volo-abp-audit.cs",
    "Volo.Abp.BackgroundJobs" in "volo-abp-jobs.cs",
    "Volo.Abp.Identity" in "volo-abp-identity.cs",
    "Volo.Abp.TenantManagement" in "volo-abp-tenants.cs",
    "Volo.Abp" in "volo-abp.cs",
    "DevExpress.Persistent.BaseImpl.Xpo" in "xaf-xpo.cs",
    "DevExpress.Persistent.Base" in "xaf.cs",
    "DevExpress.Xpo" in "xpo.cs",
    "IGeekFan.FreeKit.Extras" in "freekit.cs",
    "FreeSql.Extensions.BaseEntity" in "freesql-base-entity.cs",
    "BetterModules" in "better-modules.cs",
    "System" in "system.cs",
];

/// The packages with a namespace that the application imports, or derives a class from. One is
/// left out if the application declares any of its types, since it then has the real source.
pub(super) fn used<'a>(
    application: impl Iterator<Item = &'a Outline> + Clone,
    project_usings: &[Vec<Using>],
    project: usize,
    parser: &Parser,
) -> Vec<(Outline, SourceFile)> {
    let mut named: FxHashSet<String> = imported(project_usings.iter().flatten()).collect();
    named.extend(application.clone().flat_map(namespaces_named));
    let mut used = Vec::new();
    for &(package, text) in PACKAGES {
        let text = &*declarations_of(package, text);
        let mut namespaces = text.lines().filter_map(|l| l.strip_prefix("namespace "));
        let is_basic = package == BASE_LIBRARY;
        if !is_basic && !namespaces.any(|name| named.contains(name.trim_end_matches([';', '\r']))) {
            continue;
        }
        let outline = outline::read(text, parser);
        let declared: FxHashSet<_> = outline.types.iter().map(|ty| &ty.full_name).collect();
        let mut own = application.clone().flat_map(|outline| &outline.types);
        if is_basic || !own.any(|ty| declared.contains(&ty.full_name)) {
            named.extend(namespaces_named(&outline));
            let file = SourceFile {
                path: Location::package(package).file,
                project,
                text: text.to_owned(),
            };
            used.push((outline, file));
        }
    }
    used
}

fn declarations_of<'t>(package: &str, text: &'t str) -> Cow<'t, str> {
    let renames = EF6_NAMES.iter().filter(|_| package == ABP_FOR_EF6);
    renames.fold(text.into(), |text: Cow<str>, (core, six)| {
        text.replace(core, six).into()
    })
}

fn namespaces_named(outline: &Outline) -> impl Iterator<Item = String> {
    let usings = outline.levels.iter().flat_map(|level| &level.usings);
    let bases = outline.types.iter().flat_map(|ty| &ty.bases);
    imported(usings.chain(&outline.global_usings)).chain(bases.filter_map(qualifier))
}

fn imported<'a>(usings: impl Iterator<Item = &'a Using>) -> impl Iterator<Item = String> {
    usings.filter_map(|using| match using {
        Using::Namespace(name) | Using::Rooted(name) => Some(name.clone()),
        Using::Static(ty) | Using::Alias(_, ty) => qualifier(ty),
    })
}

fn qualifier(ty: &super::Type) -> Option<String> {
    Some(dotted(ty).rsplit_once('.')?.0.to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::csharp::Index;

    #[test]
    fn every_package_parses_and_is_not_the_applications() {
        let texts = Vec::from_iter(
            PACKAGES
                .iter()
                .map(|(package, text)| declarations_of(package, text)),
        );
        let lines = texts.iter().flat_map(|text| text.lines());
        let namespaces = lines.filter_map(|line| line.strip_prefix("namespace "));
        let usings = namespaces.map(|name| format!("using {};", name.trim_end_matches(';')));
        let index = Index::from_source(&usings.collect::<String>());
        assert_eq!(index.files.len(), PACKAGES.len() + 1);
        for code in index.members().flat_map(|member| &member.code) {
            index.body(code);
        }
        assert_eq!(index.take_warnings(), []);
        assert_eq!((index.file_count(), index.types().count()), (1, 0));
        assert!(index.enums().is_empty());
    }
}
