//! Builds the index: outlines every file, merges partial types, and resolves declared types.

use std::path::Path;
use std::sync::OnceLock;

use rayon::prelude::*;

use super::index::File;
use super::outline::{self, Outline, Problem};
use super::syntax::Parser;
use super::*;
use crate::model::Warning;
use crate::sources::{Codebase, Project, SourceFile, TEST_ATTRIBUTES, ViewFile};

const MAX_BASE_CLASSES: usize = 100;
/// Files differ much in size, so larger jobs leave one core to finish alone.
const FILES_PER_JOB: usize = 16;

impl Index {
    pub fn new(codebase: Codebase, warnings: &mut Vec<Warning>) -> Self {
        let index = on_deep_stack(|| Self::assemble(codebase, Parser::default()));
        warnings.extend(index.take_warnings());
        index
    }

    pub fn of_file(path: &Path, text: String, warnings: &mut Vec<Warning>) -> Self {
        Self::new(single_file(path, text), warnings)
    }

    #[cfg(test)]
    pub fn from_source(text: &str) -> Self {
        let mut warnings = Vec::new();
        let index = Self::of_file(Path::new("test.cs"), text.to_owned(), &mut warnings);
        assert_eq!(warnings, []);
        index
    }

    pub(super) fn assemble(mut codebase: Codebase, parser: Parser) -> Self {
        let mut warnings = Vec::new();
        let views = razor::classes(&codebase, &mut warnings).into_iter();
        codebase.views.clear();
        let files: Vec<_> = (codebase.files.into_iter().map(|file| (file, None)))
            .chain(views.map(|view| (view.file, Some(view.statement_lines))))
            .collect();
        let projects = &codebase.projects;
        let mut outlines: Vec<_> = (files.into_par_iter().with_max_len(FILES_PER_JOB))
            .map(|(mut file, view_lines)| {
                let unsettled = directives::apply(&mut file.text, &projects[file.project].settings);
                (
                    outline::read(&file.text, &parser),
                    file,
                    unsettled,
                    view_lines,
                )
            })
            .collect();
        let usings =
            |project: &Project| outline::read(&project.global_usings, &parser).global_usings;
        let global_usings: Vec<_> = projects.iter().map(usings).collect();
        let own_files = outlines.len();
        let own = outlines.iter().map(|(outline, ..)| outline);
        let packages = packages::used(own, &global_usings, projects.len() - 1, &parser);
        outlines.extend(
            packages
                .into_iter()
                .map(|(o, file)| (o, file, Vec::new(), None)),
        );
        let mut index = Self {
            global_usings,
            own_files,
            parser,
            projects: codebase.projects,
            mapping_files: codebase.mapping_files,
            model_snapshots: codebase.model_snapshots,
            texts: captions::TextStore::new(codebase.texts, codebase.languages),
            unread_migrations: codebase.unread_migrations,
            warnings: warnings.into(),
            ..Self::default()
        };
        (index.members).reserve_exact(outlines.iter().map(|(o, ..)| o.members.len()).sum());
        (index.types).reserve_exact(outlines.iter().map(|(o, ..)| o.types.len()).sum());
        index.files.reserve_exact(outlines.len());
        for (mut outline, source, unsettled, view_lines) in outlines {
            index.global_usings[source.project].append(&mut outline.global_usings);
            index.files.push(File {
                path: source.path,
                project: source.project,
                text: source.text,
                levels: std::mem::take(&mut outline.levels),
                docs: std::mem::take(&mut outline.docs),
                unsettled,
                line_ends: OnceLock::new(),
                view_lines,
            });
            index.add_declarations(outline);
        }
        index.qualify_usings();
        index.resolve_bases();
        (index.lookups).resize_with(index.types.len(), OnceLock::new);
        index.resolve_signatures();
        index.group_extensions();
        if !codebase.include_tests {
            index.drop_code_of_tests();
        }
        index
    }

    /// Gives the last file's declarations their ids in the index.
    fn add_declarations(&mut self, outline: Outline) {
        let file = FileId(self.files.len() as u32 - 1);
        let first_member = self.members.len() as u32;
        let mut ids: Vec<TypeId> = Vec::new();
        let place = |scope: &mut Scope, ids: &[TypeId]| {
            scope.file = file;
            scope.owner = scope.owner.map(|owner| ids[owner.0 as usize]);
            scope.member = scope.member.map(|m| MemberId(first_member + m.0));
        };
        for mut part in outline.types {
            part.outer = part.outer.map(|outer| ids[outer.0 as usize]);
            part.id = (self.other_part(&part)).unwrap_or(TypeId(self.types.len() as u32));
            ids.push(part.id);
            place(&mut part.sites[0].scope, &ids);
            (part.attributes.iter_mut()).for_each(|a| place(&mut a.code.scope, &ids));
            self.add_part(part);
        }
        for mut member in outline.members {
            member.id.0 += first_member;
            member.owner = ids[member.owner.0 as usize];
            place(&mut member.site.scope, &ids);
            let defaults = member.parameters.iter_mut();
            (defaults.filter_map(|p| p.default.as_deref_mut()))
                .chain(member.attributes.iter_mut().map(|a| &mut a.code))
                .chain(&mut member.code)
                .for_each(|code| code.scope = member.site.scope);
            self.types[member.owner.0 as usize].members.push(member.id);
            self.members.push(member);
        }
        if let Some(problem) = outline.problem {
            let mut start = Site::default();
            start.scope.file = file;
            self.report(start, problem);
        }
    }

    fn other_part(&self, part: &TypeDef) -> Option<TypeId> {
        let file = self.files.last().filter(|_| part.modifiers.is_partial)?;
        let beside = match part.outer {
            Some(outer) => &self[outer].nested,
            None => {
                let namespace = &file.levels[part.scope().level as usize].namespace;
                self.top_level_types.get(&part.name)?.get(namespace)?
            }
        };
        (beside.iter().map(|&id| &self[id]))
            .filter(|other| other.modifiers.is_partial)
            .filter(|other| other.type_parameters.len() == part.type_parameters.len())
            .find(|o| o.name == part.name && self.project_id(o.scope()) == file.project)
            .map(|other| other.id)
    }

    fn add_part(&mut self, mut part: TypeDef) {
        let Some(whole) = self.types.get_mut(part.id.0 as usize) else {
            let named = self.types_by_name.entry(part.name.clone());
            named.or_default().push(part.id);
            if let Some(outer) = part.outer {
                self.types[outer.0 as usize].nested.push(part.id);
            } else {
                let namespace = self.level(part.scope()).namespace.clone();
                let namesakes = self.top_level_types.entry(part.name.clone()).or_default();
                namesakes.entry(namespace).or_default().push(part.id);
            }
            part.written_bases = vec![std::mem::take(&mut part.bases)];
            self.types.push(part);
            return;
        };
        whole.modifiers.is_abstract |= part.modifiers.is_abstract;
        whole.modifiers.is_public |= part.modifiers.is_public;
        whole.modifiers.is_static |= part.modifiers.is_static;
        whole.has_syntax_error |= part.has_syntax_error;
        whole.attributes.append(&mut part.attributes);
        whole.written_bases.push(part.bases);
        whole.sites.append(&mut part.sites);
    }

    /// Some projects keep test classes among the application's own.
    fn drop_code_of_tests(&mut self) {
        let marks_a_test = |attribute: &Attribute| {
            TEST_ATTRIBUTES.contains(&&*attribute.name) && attribute.ty.declared().is_none()
        };
        let is_test = |ty: &&TypeDef| {
            let methods = self
                .members_of(ty.id)
                .filter(|m| m.kind == MemberKind::Method);
            (methods.flat_map(|m| &m.attributes).chain(&ty.attributes)).any(marks_a_test)
        };
        let mut pending: Vec<_> = self.types().filter(is_test).map(|ty| ty.id).collect();
        while let Some(ty) = pending.pop() {
            let ty = &self.types[ty.0 as usize];
            pending.extend(&ty.nested);
            for member in &ty.members {
                let code = &mut self.members[member.0 as usize].code;
                // An enum's member without its value would be counted on from the last.
                code.retain(|_| ty.kind == TypeKind::Enum);
            }
        }
    }

    /// Twice, since `class A : B.Inner` may need the base of `B`, which is where `Inner` is declared.
    fn resolve_bases(&mut self) {
        for _ in 0..2 {
            let resolved: Vec<Vec<Type>> = (self.types.par_iter())
                .map(|ty| {
                    let parts = ty.written_bases.iter().zip(&ty.sites);
                    let written =
                        parts.flat_map(|(bases, site)| bases.iter().zip(std::iter::repeat(site)));
                    written
                        .map(|(base, site)| self.resolve_base(base, site.scope))
                        .collect()
                })
                .collect();
            self.subtypes = vec![Vec::new(); self.types.len()];
            self.types.iter_mut().for_each(|ty| ty.bases.clear());
            for (at, bases) in resolved.into_iter().enumerate() {
                bases
                    .into_iter()
                    .for_each(|base| self.add_base(TypeId(at as u32), base));
            }
            self.cut_long_chains();
            for level in self.files.iter_mut().flat_map(|file| &mut file.levels) {
                level.static_imports.take();
            }
        }
    }

    /// Many steps walk up from every class, which would take quadratic time.
    fn cut_long_chains(&mut self) {
        let too_deep: Vec<TypeId> = (self.types().map(|ty| ty.id))
            .filter(|&ty| self.class_chain(ty).nth(MAX_BASE_CLASSES + 1).is_some())
            .collect();
        let Some(&first) = too_deep.first() else {
            return;
        };
        let limit = Problem::Limit(format!("{MAX_BASE_CLASSES} base classes"));
        self.report(self[first].sites[0], limit);
        for subtypes in &mut self.subtypes {
            subtypes.retain(|ty| too_deep.binary_search(ty).is_err());
        }
        for ty in too_deep {
            self.types[ty.0 as usize].bases.clear();
        }
    }

    /// Leaves out a base that would close a cycle, so that every walk up the hierarchy ends.
    fn add_base(&mut self, ty: TypeId, base: Type) {
        if let Some(parent) = base.declared() {
            let above = |ty: TypeId| self[ty].bases.iter().filter_map(Type::declared);
            let has_subtypes = !self.subtypes[ty.0 as usize].is_empty();
            let is_cycle = has_subtypes && hierarchy::reachable(parent, above).contains(&ty);
            if parent == ty || is_cycle {
                return;
            }
            self.subtypes[parent.0 as usize].push(ty);
        }
        self.types[ty.0 as usize].bases.push(base);
    }

    fn resolve_signatures(&mut self) {
        let members: Vec<Vec<Type>> = (self.members.par_iter())
            .map(|member| {
                let scope = member.site.scope;
                let own = match member.kind {
                    MemberKind::EnumMember => self[member.owner].own_type(),
                    _ => self.resolve(&member.ty, scope),
                };
                let parameters = member.parameters.iter().map(|p| self.resolve(&p.ty, scope));
                let rest = self.resolve_shared(&member.type_parameters, &member.attributes, scope);
                [own].into_iter().chain(parameters).chain(rest).collect()
            })
            .collect();
        let types: Vec<_> = (self.types.par_iter())
            .map(|ty| self.resolve_shared(&ty.type_parameters, &ty.attributes, ty.scope()))
            .collect();
        for (member, resolved) in self.members.iter_mut().zip(members) {
            let parameters = member.parameters.iter_mut().map(|p| &mut p.ty);
            let rest = shared_slots(&mut member.type_parameters, &mut member.attributes);
            let slots = [&mut member.ty].into_iter().chain(parameters).chain(rest);
            slots.zip(resolved).for_each(|(slot, ty)| *slot = ty);
        }
        for (ty, resolved) in self.types.iter_mut().zip(types) {
            let slots = shared_slots(&mut ty.type_parameters, &mut ty.attributes);
            slots.zip(resolved).for_each(|(slot, ty)| *slot = ty);
        }
    }

    /// The types for `shared_slots`, in its order.
    fn resolve_shared(
        &self,
        parameters: &[TypeParameter],
        attributes: &[Attribute],
        scope: Scope,
    ) -> Vec<Type> {
        let constraints = parameters.iter().flat_map(|p| &p.constraints);
        let attributes = attributes.iter();
        (constraints.map(|constraint| self.resolve(constraint, scope)))
            .chain(attributes.map(|a| self.resolve_attribute(&a.ty, a.code.scope)))
            .collect()
    }
}

/// The types that both members and types have to resolve.
fn shared_slots<'a>(
    parameters: &'a mut [TypeParameter],
    attributes: &'a mut [Attribute],
) -> impl Iterator<Item = &'a mut Type> {
    let constraints = parameters.iter_mut().flat_map(|p| &mut p.constraints);
    constraints.chain(attributes.iter_mut().map(|a| &mut a.ty))
}

/// A view, if the path says so.
pub(super) fn single_file(path: &Path, text: String) -> Codebase {
    let mut codebase = Codebase {
        projects: vec![Project::default()],
        ..Codebase::default()
    };
    let source = SourceFile {
        path: path.into(),
        project: 0,
        text,
    };
    match path.extension().and_then(|extension| extension.to_str()) {
        Some("cshtml" | "razor") => {
            let inside = path.to_owned();
            codebase.views.push(ViewFile { source, inside });
        }
        _ => codebase.files.push(source),
    }
    codebase
}
