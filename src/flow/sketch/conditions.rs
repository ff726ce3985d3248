//! Comparisons and patterns: the tests that they make, and what the code under them can rely on.

use super::*;
use crate::csharp::{Case, Operator, Pattern};

/// Only the innermost guards are kept on a value.
const MAX_GUARDS: usize = 2;
/// A chain of early returns can pile up any number, so only this many are looked at.
const MAX_OPEN_GUARDS: usize = 16;

/// Something that is known of a value.
#[derive(Clone, Copy)]
pub enum Guard {
    /// It is one of the second slot's constants, or with `false`, it is not.
    Is(Slot, Slot, bool),
    Below(Slot, i64),
    Only(Reach),
}

/// A value under test. In `(int)kind == 1`, the value is the number and the source is `kind`.
#[derive(Clone, Copy)]
pub struct Compared {
    value: Slot,
    source: Slot,
    tells_kind: bool,
}

impl<'a> Sketcher<'a> {
    /// What is known where the condition is true, and where it is false.
    pub(super) fn condition(&mut self, expr: &'a Expr) -> [Vec<Guard>; 2] {
        let mut known = self.comparison(expr);
        if sorts_texts(expr) {
            (known.iter_mut()).for_each(|side| side.push(Guard::Only(Reach::SomeTexts)));
        }
        known
    }

    fn comparison(&mut self, expr: &'a Expr) -> [Vec<Guard>; 2] {
        self.line = expr.line;
        match &expr.kind {
            ExprKind::Unary(Operator::Not, inner) => {
                let [holds, fails] = self.condition(inner);
                [fails, holds]
            }
            ExprKind::Binary(operator @ (Operator::And | Operator::Or), left, right) => {
                let side = usize::from(*operator == Operator::Or);
                let mut known = [Vec::new(), Vec::new()];
                let first = std::mem::take(&mut self.condition(left)[side]);
                let second = self.under(&first, |this| this.condition(right));
                known[side] = [&first[..], &second[side]].concat();
                known
            }
            ExprKind::Binary(operator, left, right) if operator.is_equality() => {
                let (left, right) = (self.compared(left), self.compared(right));
                self.test(left.value, right.value);
                let guard = self
                    .equality(left, right.value)
                    .or(self.equality(right, left.value));
                let is_equal = *operator == Operator::Equal;
                let kind = self
                    .kind(left, right.value)
                    .or(self.kind(right, left.value));
                [is_equal, !is_equal].map(|holds| {
                    let guard = guard.map(|(a, b)| Guard::Is(a, b, holds));
                    guard.into_iter().chain(kind.filter(|_| holds)).collect()
                })
            }
            ExprKind::Binary(operator, left, right) if operator.is_ordering() => {
                let sides = [(self.value(left), right), (self.value(right), left)];
                let mut known = sides.map(|(slot, bound)| Vec::from_iter(self.below(slot, bound)));
                if matches!(operator, Operator::Greater | Operator::GreaterOrEqual) {
                    known.swap(0, 1);
                }
                known
            }
            ExprKind::Is(value, pattern) => {
                let subject = self.compared(value);
                let mut known = self.pattern(pattern, subject);
                let is_chosen = matches!(**pattern, Pattern::Constant(_) | Pattern::Or(..));
                known.extend(
                    (subject.tells_kind && is_chosen).then_some(Guard::Only(Reach::OneKind)),
                );
                [known, Vec::new()]
            }
            _ => {
                self.visit(expr);
                Default::default()
            }
        }
    }

    /// A change of case before a comparison is passed over, as the server's collation would.
    pub(super) fn compared(&mut self, expr: &'a Expr) -> Compared {
        let expr = without_case_change(expr);
        let value = self.value(expr);
        let value = if expr.ty.external_name().is_some_and(|name| name != "Guid") {
            FOREIGN
        } else {
            value
        };
        Compared {
            value,
            source: self.source(expr).unwrap_or(value),
            tells_kind: self.tells_kind(expr.without_casts()),
        }
    }

    /// A row's state changes while its other columns keep their meaning.
    fn tells_kind(&self, expr: &Expr) -> bool {
        let ExprKind::Member {
            target: Some(row),
            name,
            member: Some(_),
        } = &expr.kind
        else {
            return false;
        };
        row.ty
            .declared()
            .is_some_and(|class| self.context.is_entity(class))
            && !["Status", "State"].iter().any(|word| name.contains(word))
    }

    fn kind(&self, subject: Compared, constant: Slot) -> Option<Guard> {
        (subject.tells_kind && self.is_constant(constant)).then_some(Guard::Only(Reach::OneKind))
    }

    pub(super) fn reach(&self) -> Reach {
        let narrowed = self.innermost().filter_map(|guard| match guard {
            Guard::Only(reach) => Some(reach),
            _ => None,
        });
        narrowed.min().unwrap_or(Reach::All)
    }

    /// The parameter or member behind any casts, which an enum's type would hide.
    pub(super) fn source(&mut self, expr: &Expr) -> Option<Slot> {
        let inner = expr.without_casts();
        match &inner.kind {
            ExprKind::Parameter(..) => self
                .variable_of(inner)
                .map(|variable| self.variable(variable)),
            ExprKind::Member {
                member: Some(member),
                target: Some(target),
                ..
            } if self.nature(&inner.ty) == Nature::Plain => {
                let location = self.location(*member, Some(target));
                Some(self.constant(location.read))
            }
            _ => None,
        }
    }

    pub(super) fn test(&mut self, left: Slot, right: Slot) {
        let says_nothing = |slot| {
            slot <= FOREIGN
                || matches!(self.known(slot), [atom] if atom.is_blank() || matches!(atom, Atom::Type(_)))
        };
        if !(says_nothing(left) || says_nothing(right) || self.is_code(left) && self.is_code(right))
        {
            let (left, right) = (self.restricted(left, true), self.restricted(right, true));
            self.effect(Action::Test, left, right);
        }
    }

    pub(super) fn join(&mut self, left: Slot, right: Slot) {
        self.test(left, right);
        self.effect(Action::Join, left, right);
    }

    pub(super) fn is_code(&self, slot: Slot) -> bool {
        matches!(self.known(slot), [Atom::Code(_) | Atom::Literal(..)])
    }

    pub(super) fn is_constant(&self, slot: Slot) -> bool {
        match self.known(slot) {
            [Atom::Code(code)] => code.named.is_some(),
            [atom @ Atom::Literal(..)] => !atom.is_blank(),
            _ => false,
        }
    }

    fn equality(&self, subject: Compared, constant: Slot) -> Option<(Slot, Slot)> {
        (self.is_constant(constant) && !self.is_code(subject.source))
            .then_some((subject.source, constant))
    }

    fn below(&self, slot: Slot, bound: &Expr) -> Option<Guard> {
        let bound = self.index.constant(bound)?.as_integer()?;
        // `x > 0` only asks whether there is a value.
        Some(Guard::Below(slot, bound.try_into().ok()?)).filter(|_| bound > 1)
    }

    /// What is known under any of the labels.
    pub(super) fn cases(&mut self, cases: &'a [Case], subject: Compared) -> Vec<Guard> {
        let mut known: Vec<_> = cases
            .iter()
            .map(|case| self.pattern(&case.pattern, subject))
            .collect();
        cases
            .iter()
            .flat_map(|case| &case.guard)
            .for_each(|guard| self.visit(guard));
        let mut guards = match known.len() {
            1 => known.remove(0),
            _ => self.any_of(&known),
        };
        guards.extend(subject.tells_kind.then_some(Guard::Only(Reach::OneKind)));
        guards
    }

    fn any_of(&mut self, choices: &[Vec<Guard>]) -> Vec<Guard> {
        let equality = |guards: &Vec<Guard>| match guards[..] {
            [Guard::Is(subject, constant, true)] => Some((subject, constant)),
            _ => None,
        };
        let all = choices
            .iter()
            .map(equality)
            .collect::<Option<Vec<_>>>()
            .unwrap_or_default();
        let constants = self.union(all.iter().map(|choice| choice.1));
        Vec::from_iter(all.first().map(|first| Guard::Is(first.0, constants, true)))
    }

    fn pattern(&mut self, pattern: &'a Pattern, subject: Compared) -> Vec<Guard> {
        match pattern {
            Pattern::Constant(constant) => {
                let constant = self.value(constant);
                self.test(subject.value, constant);
                Vec::from_iter(
                    self.equality(subject, constant)
                        .map(|(a, b)| Guard::Is(a, b, true)),
                )
            }
            Pattern::Relational(Operator::Less | Operator::LessOrEqual, bound) => {
                Vec::from_iter(self.below(subject.value, bound))
            }
            Pattern::Any(Some(local)) => {
                self.set(Variable::Local(*local), subject.value);
                Vec::new()
            }
            Pattern::Type(ty, properties, local) => {
                if let Some(local) = local {
                    // An enum is no string, whatever else the object may be.
                    let slot = if *ty == Type::STRING {
                        self.step(Step::Number, &[subject.value])
                    } else {
                        subject.value
                    };
                    self.set(Variable::Local(*local), slot);
                }
                let known = properties.iter().flat_map(|(property, pattern)| {
                    let subject = self.compared(property);
                    self.pattern(pattern, subject)
                });
                known.collect()
            }
            Pattern::Not(inner) => {
                self.pattern(inner, subject);
                Vec::new()
            }
            Pattern::And(left, right) => {
                [self.pattern(left, subject), self.pattern(right, subject)].concat()
            }
            Pattern::Or(left, right) => {
                let choices = [self.pattern(left, subject), self.pattern(right, subject)];
                self.any_of(&choices)
            }
            Pattern::Relational(..) | Pattern::Any(None) | Pattern::Other => Vec::new(),
        }
    }

    pub(super) fn under<T>(&mut self, guards: &[Guard], read: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.draft.guards.len();
        self.draft.guards.extend(guards);
        let result = read(self);
        self.draft.guards.truncate(outer);
        result
    }

    fn innermost(&self) -> impl Iterator<Item = Guard> {
        self.draft
            .guards
            .iter()
            .rev()
            .take(MAX_OPEN_GUARDS)
            .copied()
    }

    /// The guards on inputs, or else those on anything that may be a column.
    fn equalities(&self, on_inputs: bool) -> Vec<(Slot, Slot, bool)> {
        let equalities = self.innermost().filter_map(|guard| match guard {
            Guard::Is(subject, constant, holds) => Some((subject, constant, holds)),
            Guard::Below(..) | Guard::Only(_) => None,
        });
        let is_input = |slot| matches!(self.known(slot), [Atom::Input(_)]);
        equalities
            .filter(|guard| is_input(guard.0) == on_inputs)
            .take(MAX_GUARDS)
            .collect()
    }

    /// A result that only some calls get. Here `Name(2)` does not give `"A"`:
    ///
    /// ```text
    /// string Name(int kind) { if (kind == 1) return "A"; … }
    /// ```
    pub(super) fn when_guarded(&mut self, slot: Slot) -> Slot {
        let guards = self.equalities(true).into_iter().filter(|guard| guard.2);
        guards.fold(slot, |slot, (input, constant, holds)| {
            self.step(Step::When(holds), &[input, constant, slot])
        })
    }

    /// Like `when_guarded`, for a value that is stored, passed on or tested. A guard such as `id !=
    /// -1` applies only where `id` itself is tested.
    pub(super) fn restricted(&mut self, slot: Slot, is_tested: bool) -> Slot {
        let guards = self
            .equalities(true)
            .into_iter()
            .filter(|guard| guard.2 || is_tested && guard.0 == slot);
        let guards: Vec<_> = guards.collect();
        guards
            .into_iter()
            .fold(slot, |slot, (input, constant, holds)| {
                self.push(Kind::Restrict(holds), &[input, constant, slot])
            })
    }

    /// What the guards say of other columns: `Kind` is 1 under `if (order.Kind == 1)`.
    pub(super) fn guarded_row(&mut self) -> Slot {
        let guards = self.equalities(false).into_iter().filter(|guard| guard.2);
        let entries: Vec<_> = guards
            .map(|guard| self.build(Shape::Entry, &[guard.0, guard.1]))
            .collect();
        self.union(entries)
    }

    pub(super) fn bound_on(&self, slot: Slot) -> Option<i64> {
        self.innermost().find_map(|guard| match guard {
            Guard::Below(subject, bound) if subject == slot => Some(bound),
            _ => None,
        })
    }
}

/// Whether a test looks into a text, or asks which type is wanted. Asking for any text does not.
fn sorts_texts(test: &Expr) -> bool {
    match &test.kind {
        ExprKind::TypeOf(_) => true,
        ExprKind::Index(text, _) => text.ty == Type::STRING,
        ExprKind::Call(call) => {
            let asks_for_any = ["Null", "Empty", "HasValue", "Blank"];
            call.operands()
                .next()
                .is_some_and(|text| text.ty == Type::STRING)
                && !asks_for_any.iter().any(|word| call.name.contains(word))
        }
        ExprKind::Binary(operator, left, right) if operator.is_equality() => {
            sorts_texts(left) || sorts_texts(right)
        }
        _ => false,
    }
}

pub fn without_case_change(expr: &Expr) -> &Expr {
    match &expr.kind {
        ExprKind::Call(call)
            if call.name.starts_with("ToUpper") || call.name.starts_with("ToLower") =>
        {
            call.target
                .as_ref()
                .filter(|_| call.method.is_none())
                .unwrap_or(expr)
        }
        _ => expr,
    }
}
