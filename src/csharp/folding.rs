//! The values of constant expressions and enum members.

use std::mem;

use rustc_hash::FxHashSet;

use super::index::locked;
use super::*;

/// How deep `A = B; B = C; …` is followed on the stack. A longer chain is folded from its far end.
const MAX_CHAIN: u32 = 200;

#[derive(Clone)]
pub(super) struct Folded {
    pub value: Constant,
    /// Another build symbol could give another value.
    pub unsettled: bool,
}

struct Folder<'a> {
    index: &'a Index,
    chain: u32,
    unsettled: bool,
    /// The member at which the chain grew too long, and which has to be folded first.
    postponed: Option<MemberId>,
}

impl Index {
    pub fn constant(&self, expr: &Expr) -> Option<Constant> {
        let mut folder = Folder::new(self, 0);
        folder.expr(expr).filter(|_| !folder.unsettled)
    }

    /// Of a `const`, an enum member, a `static readonly` field or a static getter.
    pub fn member_constant(&self, member: MemberId) -> Option<Constant> {
        let folded = self.fold_member(member)?;
        (!folded.unsettled).then_some(folded.value)
    }

    /// The text of a constant, or of a field or property that is only ever given that one.
    pub fn fixed_text(&self, member: MemberId) -> Option<String> {
        let member = &self[member];
        let is_fixed_property =
            member.is_property() && member.setter.is_none() && !member.modifiers.is_virtual;
        let is_fixed =
            member.modifiers.is_readonly || member.modifiers.is_const || is_fixed_property;
        let code = member.code(Role::Getter).or(member.code(Role::Value));
        let value = self.constant(self.body(code.filter(|_| is_fixed)?).value()?)?;
        value.as_text().map(str::to_owned)
    }

    /// The expression that a member which never changes is defined by.
    pub(super) fn fixed_value<'a>(&'a self, member: &'a Member) -> Option<&'a Expr> {
        let modifiers = member.modifiers;
        let is_fixed = match member.kind {
            MemberKind::Property => member.setter.is_none(),
            _ => modifiers.is_const || modifiers.is_readonly,
        };
        let code = member.code(Role::Getter).or(member.code(Role::Value));
        self.body(code.filter(|_| is_fixed && modifiers.is_static)?)
            .value()
    }

    pub(super) fn fold_member(&self, member: MemberId) -> Option<Folded> {
        let (mut next, mut waiting, mut seen) = (member, Vec::new(), FxHashSet::default());
        loop {
            match self.fold_link(next, 0) {
                Ok(folded) => match waiting.pop() {
                    Some(earlier) => next = earlier,
                    None => return folded,
                },
                Err(first) if seen.insert(first) => waiting.push(mem::replace(&mut next, first)),
                // It is defined by itself, and has no value.
                Err(in_cycle) => drop(locked(&self.constants).insert(in_cycle, None)),
            }
        }
    }

    /// In `A = B; B = C; …`, past `MAX_CHAIN` links, fails with the member that it reached. Nothing
    /// is cached then, so that a value does not depend on which member was asked for first.
    fn fold_link(&self, member: MemberId, chain: u32) -> Result<Option<Folded>, MemberId> {
        if let Some(known) = locked(&self.constants).get(&member) {
            return Ok(known.clone());
        }
        if chain > MAX_CHAIN {
            return Err(member);
        }
        let mut folder = Folder::new(self, chain + 1);
        let value = folder.member(&self[member]);
        if let Some(first) = folder.postponed {
            return Err(first);
        }
        let unsettled = folder.unsettled;
        let folded = value.map(|value| Folded { value, unsettled });
        locked(&self.constants).insert(member, folded.clone());
        Ok(folded)
    }

    /// Whether any `#if` that a build symbol decides touches the text between these offsets.
    pub(super) fn is_unsettled(&self, from: Site, to: usize) -> bool {
        let mut groups = self.file(from.scope).unsettled.iter();
        let owner = from.scope.owner.map(|ty| &self[ty]);
        let start = owner.map_or(0, |ty| ty.sites[0].offset);
        groups.any(|group| {
            let range = &group.range;
            let overlaps = range.start <= to && from.offset < range.end;
            let is_inside_type = range.start > start;
            // An `#if` around the whole type changes no value, unless its `#else` declares the type too.
            let has_rival =
                to < range.end && owner.is_some_and(|ty| group.dead_types.contains(&ty.name));
            overlaps && (is_inside_type || has_rival)
        })
    }
}

impl<'a> Folder<'a> {
    fn new(index: &'a Index, chain: u32) -> Self {
        Self {
            index,
            chain,
            unsettled: false,
            postponed: None,
        }
    }

    fn member(&mut self, member: &Member) -> Option<Constant> {
        let index = self.index;
        let width = self.width(&member.ty)?;
        let value = match member.kind {
            MemberKind::EnumMember if member.code.is_empty() => self.counted(member)?,
            _ => self.expr(index.fixed_value(member)?)?,
        };
        self.unsettled |= index.is_unsettled(member.site, member.site.offset);
        value.cast(width)
    }

    /// An enum member without a value counts on from the last one that has one.
    fn counted(&mut self, member: &Member) -> Option<Constant> {
        let index = self.index;
        let owner = &index[member.owner];
        let before = &owner.members[..owner.members.partition_point(|&id| id < member.id)];
        // Or from one already counted, which keeps a long enum from taking quadratic time.
        let is_counted = |id| matches!(locked(&index.constants).get(id), Some(Some(_)));
        let anchor = (before.iter()).rposition(|id| !index[*id].code.is_empty() || is_counted(id));
        let (start, site) = match anchor {
            Some(at) => (
                self.named(before[at])?.as_integer()?,
                index[before[at]].site,
            ),
            None => (0, owner.sites[0]),
        };
        self.unsettled |= index.is_unsettled(site, member.site.offset);
        let steps = before.len() - anchor.unwrap_or(0);
        Some(Constant::int(start + steps as i128))
    }

    fn named(&mut self, member: MemberId) -> Option<Constant> {
        let folded = match self.chain {
            0 => self.index.fold_member(member)?,
            chain => (self.index.fold_link(member, chain))
                .map_err(|first| self.postponed = Some(first))
                .ok()??,
        };
        self.unsettled |= folded.unsettled;
        Some(folded.value)
    }

    fn width(&self, ty: &Type) -> Option<Primitive> {
        match ty.declared() {
            Some(id) => self
                .index
                .is_enum(ty)
                .then(|| self.index.underlying_type(id)),
            None => ty.primitive(),
        }
    }

    fn expr(&mut self, expr: &Expr) -> Option<Constant> {
        match &expr.kind {
            ExprKind::Literal(value) => Some(value.clone()),
            ExprKind::NameOf(name, _) => Some(Constant::Text(name.clone())),
            ExprKind::Member {
                member: Some(id), ..
            } if self.index[*id].modifiers.is_static => self.named(*id),
            ExprKind::Member { target, name, .. } => library_constant(&target.as_ref()?.ty, name),
            ExprKind::Cast(inner) => self.expr(inner)?.cast(self.width(&expr.ty)?),
            ExprKind::Unary(operator, inner) => self.expr(inner)?.unary(*operator),
            ExprKind::Binary(Operator::Add, left, right) if expr.ty == Type::STRING => {
                self.text(left)?.binary(Operator::Add, &self.text(right)?)
            }
            ExprKind::Binary(operator, left, right) => {
                self.expr(left)?.binary(*operator, &self.expr(right)?)
            }
            ExprKind::Conditional(condition, then, otherwise) => match self.expr(condition)? {
                Constant::Bool(holds) => self.expr(if holds { then } else { otherwise }),
                _ => None,
            },
            ExprKind::Interpolated(parts) => {
                let empty = Constant::Text(String::new());
                (parts.iter()).try_fold(empty, |all, p| all.binary(Operator::Add, &self.text(p)?))
            }
            ExprKind::Default => match self.width(&expr.ty)? {
                Primitive::Bool => Some(Constant::Bool(false)),
                _ if matches!(expr.ty, Type::Nullable(_) | Type::STRING) => Some(Constant::Null),
                width => Constant::int(0).cast(width),
            },
            _ => None,
        }
    }

    /// A part of a string, where an enum gives its name and not its number.
    fn text(&mut self, part: &Expr) -> Option<Constant> {
        if !self.index.is_enum(&part.ty) {
            return self.expr(part)?.display().map(Constant::Text);
        }
        let member = &self.index[part.member()?];
        (member.kind == MemberKind::EnumMember).then(|| Constant::Text(member.name.to_string()))
    }
}

fn library_constant(owner: &Type, name: &str) -> Option<Constant> {
    let ty = owner.primitive()?;
    Some(match name {
        "Empty" if ty == Primitive::String => Constant::Text(String::new()),
        "MinValue" => Constant::Integer(ty.range()?.0, ty),
        "MaxValue" => Constant::Integer(ty.range()?.1, ty),
        _ => return None,
    })
}
