//! How the arguments of a call fit each of the source's overloads, and the type arguments that
//! they imply.

use super::super::conversions::{self, Constness, Fit};
use super::super::overloads::Overload;
use super::*;

/// An argument before the method is known. One that takes its type from the parameter waits.
pub struct Pending<'t> {
    pub name: Option<String>,
    pub value: Option<Expr>,
    pub node: Node<'t>,
    pub is_out: bool,
}

impl Pending<'_> {
    pub fn lambda_arity(&self) -> Option<usize> {
        let is_lambda = self.node.kind() == "lambda_expression";
        is_lambda.then(|| statements::lambda_parameters(self.node).len())
    }
}

/// A method that the arguments fit.
pub struct Choice {
    overload: Overload,
    /// The type that declares it, with its type arguments.
    owner: Type,
    pub type_arguments: Vec<Type>,
    /// It takes a constant as a narrower type, which it can only if the value is small enough.
    needs_small_constant: bool,
    /// Another overload fits as well, since too little is known of the arguments.
    tied: bool,
}

impl Choice {
    pub fn certain_method(&self) -> Option<MemberId> {
        (!self.tied).then_some(self.overload.method)
    }

    /// The position of the parameter that takes this argument, when the method is certain.
    pub fn parameter_of(&self, argument: usize) -> Option<usize> {
        (!self.tied).then(|| self.overload.positions[argument])
    }
}

impl Lowerer<'_> {
    pub(super) fn choose(
        &self,
        candidates: &Candidates,
        arguments: &[Pending],
        written: &[Type],
    ) -> Option<Choice> {
        let unnamed = (arguments.iter().enumerate()).filter(|(_, a)| a.name.is_none());
        let typed = unnamed.filter_map(|(at, a)| Some((at, &a.value.as_ref()?.ty)));
        let shortlist = candidates.shortlist(self.index, typed);
        let mut fitting: Vec<_> = (shortlist.as_deref().unwrap_or(candidates).iter())
            .filter(|(id, owner)| *owner != Type::Unknown || self.index.extends_in(self.scope, *id))
            .filter_map(|(id, owner)| self.fit(*id, owner, arguments, written))
            .collect();
        if fitting.len() < 2 {
            return fitting.pop();
        }
        self.drop_out_of_reach(&mut fitting);
        let overloads = fitting.iter().map(|choice| &choice.overload);
        let (best, beats_all) = self.index.best_overload(overloads)?;
        let tied = fitting.len() > 1 && (!beats_all || fitting[best].needs_small_constant);
        Some(Choice {
            tied,
            ..fitting.swap_remove(best)
        })
    }

    /// Leaves out what the caller may not call, and what a method of a derived type hides.
    fn drop_out_of_reach(&self, fitting: &mut Vec<Choice>) {
        let index = self.index;
        let is_callable = |choice: &Choice| {
            let can_name = |user| index.can_name(user, choice.overload.method);
            !index[choice.overload.method].modifiers.is_explicit
                && self.scope.member.is_none_or(can_name)
        };
        if fitting.iter().any(is_callable) {
            fitting.retain(is_callable);
        }
        let hides = |choice: &&Choice| {
            !index[choice.overload.method].modifiers.is_override
                && choice
                    .overload
                    .fits
                    .iter()
                    .all(|(fit, _)| *fit > Fit::Unsure)
        };
        if let Some(nearest) = fitting
            .iter()
            .find(hides)
            .map(|c| index[c.overload.method].owner)
        {
            fitting.retain(|choice| {
                let owner = index[choice.overload.method].owner;
                owner == nearest || !index.derives_from(nearest, owner)
            });
        }
    }

    fn fit(
        &self,
        method: MemberId,
        owner: &Type,
        arguments: &[Pending],
        written: &[Type],
    ) -> Option<Choice> {
        let names = arguments.iter().map(|argument| argument.name.as_deref());
        let overload = Overload::of(&self.index[method], names)?;
        let arity = self.index[method].type_parameters.len();
        if !written.is_empty() && written.len() != arity {
            return None;
        }
        let mut type_arguments = written.to_vec();
        type_arguments.resize(arity, Type::Unknown);
        let mut choice = Choice {
            overload,
            owner: owner.clone(),
            type_arguments,
            needs_small_constant: false,
            tied: false,
        };
        for (at, argument) in arguments.iter().enumerate() {
            let wanted = self.declared_parameter(&choice, at, argument.value.as_ref());
            let fit = match (&argument.value, argument.lambda_arity()) {
                (Some(value), _) => {
                    self.infer(&mut choice, &wanted, &value.ty);
                    self.value_fit(&mut choice, value, &wanted)?
                }
                (_, Some(count)) => match library::delegate_signature(&wanted) {
                    Some((inputs, _)) => (inputs.len() == count).then_some(Fit::Same)?,
                    None => self.type_fit(&Type::named("Func", Vec::new()), &wanted)?,
                },
                _ => Fit::Unsure,
            };
            choice.overload.fits.push((fit, wanted));
        }
        self.meets_constraints(&choice).then_some(choice)
    }

    fn meets_constraints(&self, choice: &Choice) -> bool {
        let parameters = self.index[choice.overload.method].type_parameters.iter();
        parameters
            .zip(&choice.type_arguments)
            .all(|(parameter, argument)| {
                parameter
                    .constraints
                    .iter()
                    .all(|constraint| match constraint.external_name() {
                        Some("Enum") => argument.primitive().is_none(),
                        _ => {
                            constraint.declared().is_none()
                                || self.type_fit(argument, constraint).is_some()
                        }
                    })
            })
    }

    /// The type of the parameter for an argument, with the method's type parameters still open.
    pub(super) fn declared_parameter(
        &self,
        choice: &Choice,
        argument: usize,
        value: Option<&Expr>,
    ) -> Type {
        let parameter =
            &self.index[choice.overload.method].parameters[choice.overload.positions[argument]];
        let ty = self.index.as_member_of(&parameter.ty, &choice.owner);
        let is_whole = value.is_some_and(|value| matches!(value.ty, Type::Array(_)));
        match parameter.is_params && !is_whole {
            true => self.element_of(&ty),
            false => ty,
        }
    }

    pub(super) fn result_of(&self, choice: &Choice) -> Type {
        let declared = self
            .index
            .as_member_of(&self.index[choice.overload.method].ty, &choice.owner);
        self.instantiated(choice, &declared)
    }

    pub(super) fn instantiated(&self, choice: &Choice, ty: &Type) -> Type {
        let parameters = &self.index[choice.overload.method].type_parameters;
        ty.substitute(&|name| {
            let position = parameters.iter().position(|p| p.name == name)?;
            Some(choice.type_arguments[position].clone())
        })
    }

    pub(super) fn infer(&self, choice: &mut Choice, wanted: &Type, actual: &Type) {
        if choice.type_arguments.is_empty() {
            return;
        }
        match wanted {
            Type::Parameter(name) => {
                let mut parameters = self.index[choice.overload.method].type_parameters.iter();
                if let Some(at) = parameters.position(|p| *p.name == **name) {
                    choice.type_arguments[at] = choice.type_arguments[at].or(actual);
                }
            }
            Type::Nullable(inner) => self.infer(choice, inner, actual.without_nullable()),
            _ => match self.matching_ancestor(actual, wanted) {
                Some(same) => (wanted.arguments().iter().zip(same.arguments()))
                    .for_each(|(wanted, actual)| self.infer(choice, wanted, actual)),
                None => {
                    if let Some(element) = self.index.element_type(wanted) {
                        self.infer(choice, &element, &self.element_of(actual));
                    }
                }
            },
        }
    }

    fn matching_ancestor(&self, actual: &Type, wanted: &Type) -> Option<Type> {
        self.index.ancestor_like(&self.bounded(actual), wanted)
    }

    /// `null` and constants convert to more than their types do.
    fn value_fit(&self, choice: &mut Choice, value: &Expr, wanted: &Type) -> Option<Fit> {
        let index = self.index;
        if matches!(value.kind, ExprKind::Literal(Constant::Null)) {
            return index.null_fit(wanted);
        }
        self.type_fit(&value.ty, wanted).or_else(|| {
            let from = value.ty.primitive()?;
            match index.constness(value) {
                Constness::Known(0) if from.is_integer() && index.is_enum(wanted) => {
                    Some(Fit::Converted)
                }
                _ if !from.narrows_as_constant_to(wanted.primitive()?) => None,
                Constness::Known(number) => {
                    (wanted.primitive()?.holds(number)).then_some(Fit::Converted)
                }
                Constness::Unfolded => {
                    choice.needs_small_constant = true;
                    Some(Fit::Converted)
                }
                Constness::Possible => Some(Fit::Unsure),
                Constness::Variable => None,
            }
        })
    }

    /// `None` if no value of the type can be passed.
    fn type_fit(&self, actual: &Type, wanted: &Type) -> Option<Fit> {
        if actual == wanted && *actual != Type::Unknown {
            return Some(Fit::Same);
        }
        let fit = self.plain_fit(actual.without_nullable(), wanted.without_nullable())?;
        let is_value = |ty| conversions::is_plain_value(self.index, ty);
        Some(match (actual, wanted) {
            (Type::Nullable(_), Type::Nullable(_)) => fit,
            // The compiler refuses this, but we also read a generic method's `T?` as nullable.
            (Type::Nullable(_), _) if is_value(wanted) => Fit::Unsure,
            (_, Type::Nullable(_)) if is_value(actual) => fit.min(Fit::Converted),
            _ => fit,
        })
    }

    fn plain_fit(&self, actual: &Type, wanted: &Type) -> Option<Fit> {
        let index = self.index;
        match (actual, wanted) {
            (Type::Unknown | Type::Parameter(_), _) | (_, Type::Unknown) => Some(Fit::Unsure),
            (_, Type::Parameter(_)) => Some(Fit::Inferred),
            _ if actual == wanted => Some(Fit::Same),
            (_, Type::Primitive(Primitive::Object)) | (Type::Fields(_), Type::Fields(_)) => {
                Some(Fit::Converted)
            }
            (Type::Primitive(from), Type::Primitive(to)) => {
                from.widens_to(*to).then_some(Fit::Converted)
            }
            _ if let Some(same) = self.matching_ancestor(actual, wanted) => {
                let best = if same == *actual {
                    Fit::Constructed
                } else {
                    Fit::Converted
                };
                let mut pairs = same.arguments().iter().zip(wanted.arguments());
                pairs.try_fold(best, |best, (a, w)| self.part_fit(best, a, w))
            }
            _ if index.has_conversion(actual) || index.has_conversion(wanted) => Some(Fit::Unsure),
            (_, Type::External(_)) if wanted.external_name() == Some("Enum") => {
                index.is_enum(actual).then_some(Fit::Converted)
            }
            (_, Type::External(_) | Type::Array(_)) => {
                match (index.element_type(actual), index.element_type(wanted)) {
                    (Some(from), Some(to)) => {
                        let best = match (actual, wanted) {
                            (Type::Array(_), Type::Array(_)) => Fit::Constructed,
                            _ => Fit::Converted,
                        };
                        self.part_fit(best, &from, &to)
                    }
                    // A package's class may derive from anything, and ours only through one.
                    _ => (index.ancestry(actual).iter())
                        .any(|ty| matches!(ty, Type::External(_) | Type::Array(_)))
                        .then_some(Fit::Unsure),
                }
            }
            _ => None,
        }
    }

    /// What becomes of a generic type's fit, given one of its type arguments.
    fn part_fit(&self, whole: Fit, actual: &Type, wanted: &Type) -> Option<Fit> {
        match (actual.primitive(), wanted.primitive()) {
            // Numbers do not convert here, but one that a lambda gave may have been guessed.
            (Some(from), Some(to)) if from.is_number() && to.is_number() && actual != wanted => {
                Some(Fit::Unsure)
            }
            _ => self.type_fit(actual, wanted).map(|_| whole),
        }
    }
}
