//! A condition in T-SQL, kept as short as it can be.
//!
//! There is no `NOT`, which would leave NULL unknown where C# makes it true. So unknown and false
//! are one answer, and `not` gives the condition that holds for exactly the other rows.

use super::term::{Source, Term};
use crate::csharp::{Constant, Operator};
use crate::model::Literal;

#[derive(Debug, Clone, PartialEq)]
pub enum Condition {
    Always(bool),
    /// `IS NULL`, or with false `IS NOT NULL`. Each flag below negates likewise.
    Null(Term, bool),
    In(Term, Vec<Literal>, bool),
    Like(Term, String, bool),
    Compare(Term, Operator, Term),
    /// Some row of the source meets the condition.
    Within(Box<Source>, Box<Condition>, bool),
    /// Joined by AND, or with false by OR.
    Joined(Vec<Condition>, bool),
    /// A table's filter, which is never negated.
    Written(String),
}

impl Condition {
    pub fn all(parts: impl IntoIterator<Item = Self>) -> Self {
        Self::join(parts.into_iter().collect(), true)
    }

    pub fn any(parts: impl IntoIterator<Item = Self>) -> Self {
        Self::join(parts.into_iter().collect(), false)
    }

    pub fn among(term: &Term, literals: Vec<Literal>, holds: bool) -> Self {
        match term {
            Term::Select(source, inner) => {
                Self::within(source, Self::among(inner, literals, holds))
            }
            Term::Column(cell) if cell.is_bit => {
                let mut bits = Vec::from([0, 1].map(Literal::Number));
                bits.retain(|bit| literals.contains(bit) == holds);
                match bits.len() {
                    0 => Self::Always(false),
                    1 => Self::In(term.clone(), bits, true),
                    _ => term.is_null().not(),
                }
            }
            _ if literals.is_empty() && holds => Self::Always(false),
            _ if literals.is_empty() => term.is_null().not(),
            _ => Self::In(term.clone(), literals, holds),
        }
    }

    /// False where either side is NULL.
    pub fn compare(left: &Term, operator: Operator, right: &Term) -> Self {
        match (left, right) {
            (Term::Null, _) | (_, Term::Null) => Self::Always(false),
            (Term::Literal(Literal::Number(a)), Term::Literal(Literal::Number(b))) => {
                let holds = Constant::int(*a).binary(operator, &Constant::int(*b));
                Self::Always(holds == Some(Constant::Bool(true)))
            }
            _ if !left.reads_a_row() && right.reads_a_row() => {
                Self::compare(right, mirrored(operator), left)
            }
            (_, Term::Literal(literal)) if operator.is_equality() => {
                Self::among(left, vec![literal.clone()], operator == Operator::Equal)
            }
            (Term::Select(source, inner), _) if !right.reads_a_row() => {
                Self::within(source, Self::compare(inner, operator, right))
            }
            _ => Self::Compare(left.clone(), operator, right.clone()),
        }
    }

    pub fn within(source: &Source, condition: Self) -> Self {
        match condition {
            Self::Always(false) => condition,
            Self::Always(true) if source.is_certain => source.outer.is_null().not(),
            _ => Self::Within(Box::new(source.clone()), Box::new(condition), true),
        }
    }

    /// `then` for the rows that meet this, and `otherwise` for the rest.
    pub fn choose(&self, then: Self, otherwise: Self) -> Self {
        match (&then, &otherwise) {
            _ if then == otherwise => then,
            (Self::Always(true), _) => Self::any([self.clone(), otherwise]),
            (_, Self::Always(true)) => Self::any([self.not(), then]),
            _ => Self::any([
                Self::all([self.clone(), then]),
                Self::all([self.not(), otherwise]),
            ]),
        }
    }

    pub fn not(&self) -> Self {
        let or_null = |opposite, term: &Term| Self::any([opposite, term.is_null()]);
        match self {
            Self::Always(holds) => Self::Always(!holds),
            Self::Null(term, holds) => Self::Null(term.clone(), !holds),
            Self::In(term, literals, holds) => {
                or_null(Self::among(term, literals.clone(), !holds), term)
            }
            Self::Like(term, pattern, holds) => {
                or_null(Self::Like(term.clone(), pattern.clone(), !holds), term)
            }
            Self::Compare(left, operator, right) => {
                let opposite = Self::Compare(left.clone(), opposite(*operator), right.clone());
                Self::any([opposite, left.is_null(), right.is_null()])
            }
            Self::Within(source, inner, false) => Self::within(source, (**inner).clone()),
            Self::Within(source, inner, true) if source.is_certain => {
                or_null(Self::within(source, inner.not()), &source.outer)
            }
            Self::Within(source, inner, true) => or_null(
                Self::Within(source.clone(), inner.clone(), false),
                &source.outer,
            ),
            Self::Joined(parts, all) => Self::join(parts.iter().map(Self::not).collect(), !all),
            Self::Written(sql) => Self::Written(format!("CASE WHEN {sql} THEN 1 ELSE 0 END = 0")),
        }
    }

    /// The parts that must each hold.
    pub fn conjuncts(&self) -> &[Self] {
        match self {
            Self::Always(true) => &[],
            Self::Joined(parts, true) => parts,
            _ => std::slice::from_ref(self),
        }
    }

    pub fn has_subquery(&self) -> bool {
        match self {
            Self::Joined(parts, _) => parts.iter().any(Self::has_subquery),
            _ => matches!(self, Self::Within(..)),
        }
    }

    /// Calls `visit` on each term in it.
    pub fn walk<'t>(&'t self, visit: &mut dyn FnMut(&'t Term)) {
        match self {
            Self::Always(_) | Self::Written(_) => {}
            Self::Null(term, _) | Self::In(term, ..) | Self::Like(term, ..) => term.walk(visit),
            Self::Compare(left, _, right) => {
                left.walk(visit);
                right.walk(visit);
            }
            Self::Within(source, inner, _) => {
                source.outer.walk(visit);
                inner.walk(visit);
            }
            Self::Joined(parts, _) => parts.iter().for_each(|part| part.walk(visit)),
        }
    }

    fn join(given: Vec<Self>, all: bool) -> Self {
        let mut parts = Vec::<Self>::new();
        let mut waiting = Vec::from_iter(given.into_iter().rev());
        while let Some(part) = waiting.pop() {
            match part {
                Self::Always(holds) if holds == all => {}
                Self::Always(_) => return part,
                Self::Joined(inner, own) if own == all => waiting.extend(inner.into_iter().rev()),
                _ => {
                    let mut earlier = parts.iter().enumerate();
                    match earlier.find_map(|(at, own)| Some((at, own.merged(&part, all)?))) {
                        Some((at, merged)) => {
                            waiting.extend(parts.drain(at..).skip(1).rev());
                            waiting.push(merged);
                        }
                        None => parts.push(part),
                    }
                }
            }
        }
        // Each part is simplified by the others: `a IS NOT NULL AND a = 1` is `a = 1`.
        for at in 0..parts.len() {
            let is_known = |term: &Term| term.is_null() == Self::Always(false);
            let fact = match &parts[at] {
                part if all => part.clone(),
                Self::Null(term, holds) => Self::Null(term.clone(), !holds),
                Self::In(term, listed, holds) if is_known(term) => {
                    Self::among(term, listed.clone(), !holds)
                }
                Self::Compare(a, operator, b) if is_known(a) && is_known(b) => {
                    Self::Compare(a.clone(), opposite(*operator), b.clone())
                }
                _ => continue,
            };
            for other in (0..parts.len()).filter(|other| *other != at) {
                if let Some(simpler) = parts[other].given(&fact) {
                    parts[other] = simpler;
                    return Self::join(parts, all);
                }
            }
        }
        match parts.len() {
            0 => Self::Always(all),
            1 => parts.remove(0),
            _ => Self::Joined(parts, all),
        }
    }

    /// One test that stands for both.
    fn merged(&self, other: &Self, all: bool) -> Option<Self> {
        match (self, other) {
            _ if self == other => Some(self.clone()),
            (Self::In(term, a, in_a), Self::In(same, b, in_b)) if term == same => {
                let join = |x: bool, y: bool| if all { x && y } else { x || y };
                let holds = !join(!in_a, !in_b);
                let mut listed = a.clone();
                listed.extend(b.iter().filter(|own| !a.contains(own)).cloned());
                listed.retain(|own| {
                    join(a.contains(own) == *in_a, b.contains(own) == *in_b) == holds
                });
                Some(Self::among(term, listed, holds))
            }
            (Self::Within(source, a, true), Self::Within(same, b, true))
                if source == same && (source.is_certain || !all) =>
            {
                let both = vec![(**a).clone(), (**b).clone()];
                Some(Self::within(source, Self::join(both, all)))
            }
            _ => None,
        }
    }

    /// A shorter condition that is the same for the rows that meet `fact`.
    fn given(&self, fact: &Self) -> Option<Self> {
        let holds = match (self, fact) {
            _ if self == fact => true,
            (Self::Joined(parts, all), _) => {
                let mut parts = parts.clone();
                let mut own = parts.iter().enumerate();
                let (at, simpler) = own.find_map(|(at, part)| Some((at, part.given(fact)?)))?;
                parts[at] = simpler;
                return Some(Self::join(parts, *all));
            }
            (Self::Null(term, is_null), _) if fact.rejects(term) => !is_null,
            (_, Self::Null(term, true)) if self.rejects(term) => false,
            (Self::Within(source, any, true), Self::Within(same, _, true))
                if source == same && **any == Self::Always(true) =>
            {
                true
            }
            (Self::In(term, listed, holds), Self::In(same, known, true)) if term == same => {
                let mut answers = known.iter().map(|own| listed.contains(own) == *holds);
                let first = answers.next()?;
                answers.all(|other| other == first).then_some(first)?
            }
            (Self::In(term, listed, true), Self::In(same, barred, false))
                if term == same && listed.iter().all(|own| barred.contains(own)) =>
            {
                false
            }
            (Self::Compare(a, operator, b), Self::Compare(c, known, d))
                if (a, opposite(*operator), b) == (c, *known, d) =>
            {
                false
            }
            _ => return None,
        };
        Some(Self::Always(holds))
    }

    /// Whether no row meets it where the term is NULL.
    fn rejects(&self, null: &Term) -> bool {
        match self {
            Self::Null(term, false) | Self::In(term, ..) | Self::Like(term, ..) => term.needs(null),
            Self::Compare(left, _, right) => left.needs(null) || right.needs(null),
            Self::Within(source, _, true) => source.outer.needs(null),
            Self::Joined(parts, true) => parts.iter().any(|part| part.rejects(null)),
            Self::Joined(parts, false) => parts.iter().all(|part| part.rejects(null)),
            _ => false,
        }
    }
}

fn opposite(operator: Operator) -> Operator {
    match operator {
        Operator::Equal => Operator::NotEqual,
        Operator::NotEqual => Operator::Equal,
        Operator::Less => Operator::GreaterOrEqual,
        Operator::LessOrEqual => Operator::Greater,
        Operator::Greater => Operator::LessOrEqual,
        _ => Operator::Less,
    }
}

/// The operator with its operands swapped.
pub fn mirrored(operator: Operator) -> Operator {
    match operator {
        Operator::Less => Operator::Greater,
        Operator::LessOrEqual => Operator::GreaterOrEqual,
        Operator::Greater => Operator::Less,
        Operator::GreaterOrEqual => Operator::LessOrEqual,
        other => other,
    }
}
