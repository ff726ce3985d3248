//! Which of several methods of one name a call means.
//!
//! The caller says how each argument fits each parameter: `lower` from the types of expressions,
//! and `eval` from values. The rules that then choose are the compiler's, and are all here.

use std::cmp::Ordering;

use super::conversions::Fit;
use super::hierarchy::could_be_same;
use super::{Index, Member, MemberId, Type};

/// A method that can take the arguments.
pub struct Overload {
    pub method: MemberId,
    /// For each argument, the parameter that takes it.
    pub positions: Vec<usize>,
    /// For each argument, how it fits, and the type that it is converted to.
    pub fits: Vec<(Fit, Type)>,
}

impl Overload {
    /// With no fits yet. `None` if an argument has no parameter, or a required parameter no argument.
    pub fn of<'a>(method: &Member, names: impl Iterator<Item = Option<&'a str>>) -> Option<Self> {
        let position = |(at, name)| position_of(method, at, name);
        let positions: Vec<_> = names.enumerate().map(position).collect::<Option<_>>()?;
        let is_complete = method.parameters.iter().enumerate().all(|(at, parameter)| {
            parameter.default.is_some() || parameter.is_params || positions.contains(&at)
        });
        is_complete.then(|| Self {
            method: method.id,
            fits: Vec::with_capacity(positions.len()),
            positions,
        })
    }

    /// Where the arguments fit alike, the compiler prefers a method that is not generic, then one
    /// with no `params`, then one that needs no default. Lower is better.
    fn tie_breakers(&self, method: &Member) -> [bool; 3] {
        [
            !method.type_parameters.is_empty(),
            method.parameters.iter().any(|p| p.is_params),
            (0..method.parameters.len()).any(|at| !self.positions.contains(&at)),
        ]
    }
}

impl Index {
    /// The position of the best, and whether it beats every other.
    pub(super) fn best_overload<'a>(
        &self,
        overloads: impl Iterator<Item = &'a Overload> + Clone,
    ) -> Option<(usize, bool)> {
        let mut all = overloads.enumerate();
        let better = |a: (usize, &'a Overload), b: (usize, &'a Overload)| {
            if self.is_better(b.1, a.1) { b } else { a }
        };
        let (position, best) = all.clone().reduce(better)?;
        let beats_all = all.all(|(at, other)| at == position || self.is_better(best, other));
        Some((position, beats_all))
    }

    fn is_better(&self, first: &Overload, second: &Overload) -> bool {
        let pairs = || first.fits.iter().zip(&second.fits);
        let each = pairs().map(|(a, b)| self.compare_fits((a.0, &a.1), (b.0, &b.1)));
        match unanimous(each) {
            Some(Ordering::Equal) => {}
            verdict => return verdict == Some(Ordering::Greater),
        }
        let (a, b) = (&self[first.method], &self[second.method]);
        match first.tie_breakers(a).cmp(&second.tie_breakers(b)) {
            Ordering::Equal => {}
            order => return order == Ordering::Less,
        }
        // What is left is one method declared twice: in two parts, or again in a derived type.
        let is_same_method = a.parameters.len() == b.parameters.len()
            && pairs().all(|(a, b)| could_be_same(&a.1, &b.1));
        is_same_method
            && match a.owner == b.owner {
                true => b.modifiers.is_partial && b.code.is_empty() && !a.code.is_empty(),
                false => !a.is_extension() && self.derives_from(a.owner, b.owner),
            }
    }
}

/// The parameter that takes an argument.
pub fn position_of(method: &Member, position: usize, name: Option<&str>) -> Option<usize> {
    let parameters = &method.parameters;
    match name {
        Some(name) => parameters.iter().position(|p| p.name == name),
        None if position < parameters.len() => Some(position),
        None => parameters.iter().position(|p| p.is_params),
    }
}

/// The verdict of the arguments that have one, or `None` if they disagree.
fn unanimous(verdicts: impl Iterator<Item = Ordering>) -> Option<Ordering> {
    let mut decided = verdicts.filter(|verdict| verdict.is_ne());
    let first = decided.next().unwrap_or(Ordering::Equal);
    decided.all(|verdict| verdict == first).then_some(first)
}
