//! Chooses among the source's overloads, and infers their type arguments.

use super::calls::Pending;
use super::*;

/// A method that the arguments fit.
pub struct Choice {
    method: MemberId,
    /// The type that declares it, with its type arguments.
    owner: Type,
    pub type_arguments: Vec<Type>,
    /// For each argument, the parameter that takes it.
    pub positions: Vec<usize>,
    score: i32,
    /// Another overload fits as well, since too little is known of the arguments.
    tied: bool,
}

impl Choice {
    pub fn certain_method(&self) -> Option<MemberId> {
        (!self.tied).then_some(self.method)
    }
}

impl Lowerer<'_> {
    /// `candidates` come with the most derived first.
    pub(super) fn choose(
        &self,
        candidates: &[(MemberId, Type)],
        arguments: &[Pending],
        written: &[Type],
    ) -> Option<Choice> {
        let mut best: Option<Choice> = None;
        for (method, owner) in candidates {
            let Some(choice) = self.fit(&self.index[*method], owner, arguments, written) else {
                continue;
            };
            match &mut best {
                Some(best) if best.score > choice.score => {}
                Some(best) if best.score == choice.score => {
                    let (first, second) = (&self.index[best.method], &self.index[*method]);
                    if first.modifiers.is_partial && first.code.is_empty() {
                        *best = choice;
                    } else if !second.modifiers.is_partial {
                        best.tied |= first.owner == second.owner || first.is_extension();
                    }
                }
                _ => best = Some(choice),
            }
        }
        best
    }

    fn fit(
        &self,
        method: &Member,
        owner: &Type,
        arguments: &[Pending],
        written: &[Type],
    ) -> Option<Choice> {
        let parameters = &method.parameters;
        let rest = parameters.iter().position(|p| p.is_params);
        let position = |(at, argument): (usize, &Pending)| match &argument.name {
            Some(name) => parameters.iter().position(|p| p.name == *name),
            None => (at < parameters.len()).then_some(at).or(rest),
        };
        let positions: Vec<_> = arguments
            .iter()
            .enumerate()
            .map(position)
            .collect::<Option<_>>()?;
        let omitted = || (0..parameters.len()).filter(|at| !positions.contains(at));
        let arity = method.type_parameters.len();
        if omitted().any(|at| parameters[at].default.is_none() && !parameters[at].is_params)
            || !written.is_empty() && written.len() != arity
        {
            return None;
        }
        let mut type_arguments = written.to_vec();
        type_arguments.resize(arity, Type::Unknown);
        let mut choice = Choice {
            method: method.id,
            owner: owner.clone(),
            type_arguments,
            score: -i32::from(omitted().next().is_some())
                - i32::from(rest.is_some())
                - i32::from(arity > 0),
            positions,
            tied: false,
        };
        for (at, argument) in arguments.iter().enumerate() {
            let wanted = self.declared_parameter(&choice, at, argument.value.as_ref());
            choice.score += 4 * match (&argument.value, argument.lambda_arity()) {
                (Some(value), _) => {
                    self.infer(&mut choice, &wanted, &value.ty);
                    self.closeness(&value.ty, &wanted)?
                }
                (_, Some(count)) => match library::delegate_signature(&wanted) {
                    Some((inputs, _)) => (inputs.len() == count).then_some(1)?,
                    None => self.closeness(&Type::named("Func", Vec::new()), &wanted)?,
                },
                _ => 0,
            };
        }
        self.meets_constraints(&choice).then_some(choice)
    }

    fn meets_constraints(&self, choice: &Choice) -> bool {
        let parameters = self.index[choice.method].type_parameters.iter();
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
                                || self.closeness(argument, constraint).is_some()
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
        let parameter = &self.index[choice.method].parameters[choice.positions[argument]];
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
            .as_member_of(&self.index[choice.method].ty, &choice.owner);
        self.instantiated(choice, &declared)
    }

    pub(super) fn instantiated(&self, choice: &Choice, ty: &Type) -> Type {
        let parameters = &self.index[choice.method].type_parameters;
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
                let mut parameters = self.index[choice.method].type_parameters.iter();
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
        let head = |ty: &Type| (ty.declared(), ty.external_name().map(str::to_owned));
        let wanted = Some(head(wanted)).filter(|head| *head != (None, None))?;
        let mut ancestors = self.index.ancestry(&self.bounded(actual)).into_iter();
        ancestors.find(|ancestor| head(ancestor) == wanted)
    }

    /// How well a value suits a parameter: `None` if it cannot, and 0 if we cannot tell.
    fn closeness(&self, actual: &Type, wanted: &Type) -> Option<i32> {
        let index = self.index;
        if actual == wanted && *actual != Type::Unknown {
            return Some(4);
        }
        let (actual, wanted) = (actual.without_nullable(), wanted.without_nullable());
        let converts = |ty: &Type| {
            let mut members = ty
                .declared()
                .into_iter()
                .flat_map(|id| index.members_of(id));
            members.any(|member| member.kind == MemberKind::Conversion)
        };
        match (actual, wanted) {
            (Type::Unknown | Type::Parameter(_), _) | (_, Type::Unknown) => Some(0),
            (_, Type::Parameter(_)) => Some(2),
            (_, Type::Primitive(Primitive::Object)) | (Type::Fields(_), Type::Fields(_)) => Some(1),
            _ if actual == wanted => Some(3),
            (Type::Primitive(from), Type::Primitive(to)) => {
                let is_number =
                    |p| !matches!(p, Primitive::String | Primitive::Bool | Primitive::Object);
                (is_number(*from) && is_number(*to)).then_some(1)
            }
            _ if let Some(same) = self.matching_ancestor(actual, wanted) => {
                let pairs = same.arguments().iter().zip(wanted.arguments());
                let fits = pairs
                    .into_iter()
                    .all(|(a, w)| self.closeness(a, w).is_some());
                fits.then_some(if same == *actual { 3 } else { 2 })
            }
            _ if converts(actual) || converts(wanted) => Some(0),
            (_, Type::External(_)) if wanted.external_name() == Some("Enum") => {
                index.is_enum(actual).then_some(2)
            }
            (_, Type::External(_) | Type::Array(_)) => {
                match (index.element_type(actual), index.element_type(wanted)) {
                    (Some(from), Some(to)) => self.closeness(&from, &to).map(|c| c.min(2)),
                    // A package's class may derive from anything, and ours only through one.
                    _ => (index.ancestry(actual).iter())
                        .any(|ty| matches!(ty, Type::External(_) | Type::Array(_)))
                        .then_some(0),
                }
            }
            _ => None,
        }
    }
}
