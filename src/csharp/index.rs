//! The whole codebase's declarations, and where each one is.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

use rustc_hash::{FxHashMap, FxHashSet};

use super::mentions::Mentions;
use super::names::{Level, Using};
use super::outline::Problem;
use super::*;
use crate::model::{Location, Warning, WarningId};
use crate::sources::{Project, SourceFile};

#[derive(Default)]
pub struct Index {
    pub(super) parser: syntax::Parser,
    pub(super) projects: Vec<Project>,
    /// For each project.
    pub(super) global_usings: Vec<Vec<Using>>,
    pub(super) files: Vec<File>,
    /// How many of the files are the application's. Those of packages follow them.
    pub(super) own_files: usize,
    pub(super) mapping_files: Vec<SourceFile>,
    pub(super) model_snapshots: Vec<SourceFile>,
    pub(super) texts: captions::TextStore,
    pub(super) unread_migrations: Vec<PathBuf>,
    pub(super) types: Vec<TypeDef>,
    pub(super) members: Vec<Member>,
    pub(super) types_by_name: FxHashMap<String, Vec<TypeId>>,
    /// The full names, by their last part, each with the projects that declare it.
    pub(super) namespaces: FxHashMap<String, FxHashMap<String, FxHashSet<usize>>>,
    /// The types that are inside no other, by name and then by namespace.
    pub(super) top_level_types: FxHashMap<String, FxHashMap<String, Vec<TypeId>>>,
    pub(super) extensions_by_name: FxHashMap<String, Candidates>,
    /// The methods of a type and a name, where there are many.
    pub(super) large_groups: Mutex<FxHashMap<(Type, String), Candidates>>,
    /// For each type, those that list it as a base.
    pub(super) subtypes: Vec<Vec<TypeId>>,
    /// For each type, worked out when it is first asked for.
    pub(super) lookups: Vec<OnceLock<hierarchy::Lookup>>,
    pub(super) constants: Mutex<FxHashMap<MemberId, Option<folding::Folded>>>,
    /// Whether any code but a static constructor changes the member.
    pub(super) changed: Mutex<FxHashMap<MemberId, bool>>,
    pub(super) mentions: OnceLock<Mentions>,
    pub(super) warnings: Mutex<Vec<Warning>>,
}

pub(super) struct File {
    pub path: Arc<Path>,
    pub project: usize,
    /// With dead `#if` branches blanked.
    pub text: String,
    pub levels: Vec<Level>,
    pub docs: Vec<(usize, Range<usize>)>,
    /// `#if` groups that a build symbol decides.
    pub unsettled: Vec<directives::Unsettled>,
    pub line_ends: OnceLock<Box<[u32]>>,
    /// For a view, whose text is generated: how many lines come before the count starts again.
    pub view_lines: Option<u32>,
}

impl std::ops::Index<TypeId> for Index {
    type Output = TypeDef;

    fn index(&self, id: TypeId) -> &TypeDef {
        &self.types[id.0 as usize]
    }
}

impl std::ops::Index<MemberId> for Index {
    type Output = Member;

    fn index(&self, id: MemberId) -> &Member {
        &self.members[id.0 as usize]
    }
}

impl Index {
    /// The application's own.
    pub fn types(&self) -> impl Iterator<Item = &TypeDef> {
        (self.types.iter()).take_while(|ty| !self.is_in_package(ty.scope()))
    }

    pub fn types_with_packages(&self) -> impl Iterator<Item = &TypeDef> {
        self.types.iter()
    }

    /// Whether this is one of the built-in declarations of a package.
    pub fn is_in_package(&self, scope: Scope) -> bool {
        scope.file.0 as usize >= self.own_files
    }

    /// The base class, if neither the source nor a package's built-in declarations have it.
    pub fn unresolved_base(&self, class: TypeId) -> Option<&Type> {
        let base = self[self.class_chain(class).last()?].bases.first()?;
        (base.external_name().is_some() && !self.is_interface(base)).then_some(base)
    }

    /// Whether the member has this word in an `#if` branch that another build may compile.
    pub fn mentions_in_another_build(&self, member: &Member, word: &str) -> bool {
        let mut groups = self.file(member.site.scope).unsettled.iter();
        groups.any(|group| {
            let mut parts = member.code.iter().map(|code| &code.range);
            parts.any(|part| part.start < group.range.end && group.range.start < part.end)
                && group.dead_text.contains(word)
        })
    }

    pub fn members(&self) -> impl Iterator<Item = &Member> {
        self.members.iter()
    }

    pub fn members_of(&self, ty: TypeId) -> impl Iterator<Item = &Member> {
        self[ty].members.iter().map(|&id| &self[id])
    }

    pub fn types_named(&self, simple_name: &str) -> &[TypeId] {
        self.types_by_name.get(simple_name).map_or(&[], |ids| ids)
    }

    /// The user's C# files and views: the built-in declarations are not among them.
    pub fn file_count(&self) -> usize {
        self.own_files
    }

    /// Whether the code is that of a Razor view, page or component.
    pub fn is_view(&self, scope: Scope) -> bool {
        self.file(scope).view_lines.is_some()
    }

    pub fn mapping_files(&self) -> &[SourceFile] {
        &self.mapping_files
    }

    pub fn model_snapshots(&self) -> &[SourceFile] {
        &self.model_snapshots
    }

    /// The folders whose migrations were left out, EF Core's aside.
    pub fn unread_migrations(&self) -> &[PathBuf] {
        &self.unread_migrations
    }

    pub fn path(&self, scope: Scope) -> &Path {
        &self.file(scope).path
    }

    pub fn projects(&self) -> &[Project] {
        &self.projects
    }

    pub fn project_id(&self, scope: Scope) -> usize {
        self.file(scope).project
    }

    pub fn project(&self, scope: Scope) -> &Project {
        &self.projects[self.project_id(scope)]
    }

    /// Whether project references let code at `from` name what is declared at `to`.
    pub fn can_see(&self, from: Scope, to: Scope) -> bool {
        self.can_see_project(from, self.project_id(to))
    }

    pub(super) fn can_see_project(&self, from: Scope, target: usize) -> bool {
        let outside_projects = target == self.projects.len() - 1;
        let visible = self.project(from).visible.as_ref();
        outside_projects || visible.is_none_or(|visible| visible.contains(&target))
    }

    /// The project of this code, those that it refers to, and those that refer to it.
    pub fn related_projects(&self, scope: Scope) -> impl Iterator<Item = &Project> {
        let own = self.project_id(scope);
        let sees = |from: usize, to| {
            self.projects[from]
                .visible
                .as_ref()
                .is_none_or(|all| all.contains(&to))
        };
        let related = (0..self.projects.len()).filter(move |at| sees(own, *at) || sees(*at, own));
        related.map(|at| &self.projects[at])
    }

    /// Whether one member's code could refer to another, going by access and project references.
    pub fn can_name(&self, user: MemberId, member: MemberId) -> bool {
        let (scope, member) = (self[user].site.scope, &self[member]);
        let is_open = member.modifiers.is_public || !member.modifiers.is_private;
        self.can_see(scope, member.site.scope)
            && (is_open || self.has_in_scope(scope, member.owner))
    }

    pub fn symbol(&self, member: MemberId) -> String {
        let member = &self[member];
        let owner = &self[member.owner];
        match member.is_constructor() {
            true => format!("{}.{}", owner.full_name, owner.name),
            false => format!("{}.{}", owner.full_name, member.name),
        }
    }

    pub fn location(&self, site: Site) -> Location {
        self.location_at(site.scope, self.file(site.scope).line(site.offset))
    }

    pub fn location_at(&self, scope: Scope, line: u32) -> Location {
        Location {
            file: self.file(scope).path.clone(),
            line: (!self.is_in_package(scope)).then_some(line),
        }
    }

    pub fn warn(&self, warning: Warning) {
        locked(&self.warnings).push(warning);
    }

    /// What went wrong in the code that has been parsed since the last call.
    pub fn take_warnings(&self) -> Vec<Warning> {
        let mut warnings = std::mem::take(&mut *locked(&self.warnings));
        warnings.sort();
        warnings.dedup();
        warnings
    }

    pub(super) fn file(&self, scope: Scope) -> &File {
        &self.files[scope.file.0 as usize]
    }

    /// `start` is where the code in question begins.
    pub(super) fn report(&self, start: Site, problem: Problem) {
        let (id, offset, message) = match problem {
            // Broken views are common, since older projects do not compile them.
            Problem::Syntax(_) if self.is_view(start.scope) => return,
            Problem::Syntax(offset) => (
                WarningId::CsharpSyntax,
                offset,
                "this C# does not parse, so declarations near it may be missing; \
                 check that the file compiles"
                    .to_owned(),
            ),
            Problem::Limit(limit) => (
                WarningId::Limit,
                start.offset,
                format!("code here is over the limit of {limit}; split it to have it read"),
            ),
        };
        let location = self.location(Site { offset, ..start });
        locked(&self.warnings).push(Warning::at(id, location, message));
    }
}

impl File {
    pub fn line(&self, offset: usize) -> u32 {
        self.line_after(
            self.line_ends()
                .partition_point(|&end| (end as usize) < offset),
        )
    }

    pub fn line_ends(&self) -> &[u32] {
        let ends = || memchr::memchr_iter(b'\n', self.text.as_bytes());
        self.line_ends.get_or_init(|| {
            let mut all = Vec::with_capacity(ends().count());
            all.extend(ends().map(|end| end as u32));
            all.into()
        })
    }

    /// The number of the line that has this many before it.
    pub fn line_after(&self, before: usize) -> u32 {
        let before = before as u32;
        let restarted = self.view_lines.and_then(|lines| before.checked_sub(lines));
        restarted.unwrap_or(before) + 1
    }
}

/// What our mutexes guard stays valid if another thread panics.
pub(super) fn locked<T>(mutex: &Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(|poison| poison.into_inner())
}
