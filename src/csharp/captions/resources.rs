//! From a class of resources and one of its properties to an entry of a `.resx`.

use std::path::Path;

use super::Text;
use crate::csharp::names::{dotted, join};
use crate::csharp::*;
use crate::model::{same_name, simple_name};
use crate::sources::{TextFile, TextFormat, Texts};

/// A property that only returns another is followed this far.
const MAX_HOPS: usize = 4;

impl Index {
    /// What the class's property of this name returns.
    pub(super) fn resource(&self, class: &Type, name: String, scope: Scope) -> Text<'_> {
        let (mut class, mut key) = (class.clone(), name);
        for _ in 0..MAX_HOPS {
            let Some(value) = self.returned(&class, &key) else {
                break;
            };
            if let Some(text) = self.constant(value).as_ref().and_then(Constant::as_text) {
                return Text::written(text.to_owned());
            }
            if let Some(other) = value.member().map(|id| &self[id]) {
                (class, key) = (self[other.owner].own_type(), other.name.to_string());
                continue;
            }
            if let ExprKind::Call(call) = &value.kind {
                let given = call.argument(0).and_then(|key| self.constant(key));
                key = (given.as_ref().and_then(Constant::as_text)).map_or(key, str::to_owned);
                let manager = call.target.as_ref().and_then(Expr::member);
                class = manager.map_or(class, |id| self[self[id].owner].own_type());
            }
            break;
        }
        let files = self.resx_of(&class, scope);
        if files.get(&key, None).is_none() {
            key = entry_behind(&key, &files).unwrap_or(key);
        }
        let name = class.declared().map(|id| self[id].full_name.clone());
        Text {
            resource_class: Some(name.unwrap_or_else(|| dotted(&class))),
            ..Text::entry(files, key)
        }
    }

    fn returned(&self, class: &Type, name: &str) -> Option<&Expr> {
        let member = &self[self.find_value(class, name)?.0];
        let code = member.code(Role::Getter).or(member.code(Role::Value))?;
        match &self.body(code).value()?.without_casts().kind {
            ExprKind::Binary(Operator::Coalesce, first, _) => Some(first),
            _ => Some(self.body(code).value()?.without_casts()),
        }
    }

    /// The `.resx` that a class reads, with its translations.
    pub(super) fn resx_of(&self, class: &Type, scope: Scope) -> Texts<'_> {
        let Some(class) = class.declared().map(|id| &self[id]) else {
            return self.resx_of_generated(&dotted(class), scope);
        };
        let stated = self.base_name(class.id);
        let wanted = stated.as_ref().unwrap_or(&class.full_name);
        let (project, code) = (self.project_id(class.scope()), self.path(class.scope()));
        self.best_resx(|file| {
            let shared = shared_ending(&file.name, wanted) * usize::from(file.project == project);
            let is_beside = is_beside(file, code);
            let is_exact = || same_name(&self.resource_name(file), wanted);
            (shared > 0 || is_beside)
                .then(|| (shared > 0 && is_exact(), shared > 0, is_beside, shared))
        })
    }

    /// For a class that the build generates, and so the source lacks.
    pub(super) fn resx_of_generated(&self, written: &str, scope: Scope) -> Texts<'_> {
        let user = scope.owner.map_or("", |id| &self[id].full_name);
        self.best_resx(|file| {
            let shared = shared_ending(&file.name, written);
            (shared > 0 && self.can_see_project(scope, file.project)).then(|| {
                let name = self.resource_name(file);
                let namespace = name.strip_suffix(written).unwrap_or(&name);
                let is_in_scope = user.starts_with(namespace)
                    || self.imports(scope, namespace.trim_end_matches('.'));
                let nearness = is_in_scope.then_some(namespace.len());
                (nearness, shared, file.project == self.project_id(scope))
            })
        })
    }

    /// The files of the one name that rates best.
    fn best_resx<R: Ord>(&self, rate: impl Fn(&TextFile) -> Option<R>) -> Texts<'_> {
        let files = self.texts.files.iter();
        let files = files.filter(|file| file.format == TextFormat::Resx);
        let rated = Vec::from_iter(files.filter_map(|file| Some((rate(file)?, file))));
        let best = rated.iter().map(|(rating, _)| rating).max();
        let files = rated.iter().filter(|(rating, _)| Some(rating) == best);
        let files = Vec::from_iter(files.map(|(_, file)| *file));
        let is_one = (files.iter())
            .all(|file| file.project == files[0].project && same_name(&file.name, &files[0].name));
        Texts(if is_one { files } else { Vec::new() })
    }

    /// As the build names it.
    fn resource_name(&self, file: &TextFile) -> String {
        join(&self.projects[file.project].root_namespace, &file.name)
    }

    /// What the class gives to `new ResourceManager(…)`.
    fn base_name(&self, class: TypeId) -> Option<String> {
        let is_manager = |ty: &Type| ty.external_name() == Some("ResourceManager");
        let makers = (self.members_of(class)).filter(|m| is_manager(&m.ty) || m.is_constructor());
        let mut name = None;
        for code in makers.flat_map(|member| &member.code) {
            walk(&self.body(code).statements, &mut |expr| {
                if let ExprKind::New(new) = &expr.kind
                    && let Some(first) = new.arguments.first().filter(|_| is_manager(&expr.ty))
                {
                    name = match &first.value.kind {
                        ExprKind::TypeOf(ty) => ty.declared().map(|id| self[id].full_name.clone()),
                        _ => self.constant(&first.value).and_then(|text| text.display()),
                    };
                }
            });
        }
        name
    }
}

/// The key `On hold` gets the property `On_hold`.
fn entry_behind(property: &str, files: &Texts) -> Option<String> {
    let spelled = |key: &str| key.replace(|letter: char| !letter.is_alphanumeric(), "_");
    let neutral = files.0.iter().filter(|file| file.language.is_none());
    let mut keys = (neutral.flat_map(|file| file.keys())).filter(|key| spelled(key) == property);
    keys.next()
        .filter(|_| keys.next().is_none())
        .map(str::to_owned)
}

/// How many parts two dotted names have in common at their ends.
fn shared_ending(a: &str, b: &str) -> usize {
    let pairs = a.rsplit('.').zip(b.rsplit('.'));
    pairs.take_while(|(a, b)| same_name(a, b)).count()
}

/// `Labels.resx` is beside `Labels.Designer.cs`, and beside `Labels.cs`.
fn is_beside(file: &TextFile, code: &Path) -> bool {
    file.path.parent() == code.parent() && {
        let stem = code.file_stem().unwrap_or_default().to_string_lossy();
        let stem = stem.to_lowercase();
        let own = stem.strip_suffix(".designer").unwrap_or(&stem);
        same_name(simple_name(own), simple_name(&file.name))
    }
}
