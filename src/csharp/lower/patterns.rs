//! Patterns, in `is`, `case` and switch expressions.

use super::*;

impl Lowerer<'_> {
    /// A pattern with its `when`, or nothing for `default`.
    pub(super) fn case(&mut self, label: &[Node], subject: &Type) -> Case {
        let pattern = label.first().map(|node| self.pattern(*node, subject));
        let guard = label.iter().find(|node| node.kind() == "when_clause");
        Case {
            pattern: pattern.unwrap_or(Pattern::Any(None)),
            guard: guard.and_then(|g| g.last_operand()).map(|g| self.value(g)),
        }
    }

    pub(super) fn pattern(&mut self, node: Node, subject: &Type) -> Pattern {
        (self.deeper(|this| this.known_pattern(node, subject))).unwrap_or(Pattern::Other)
    }

    fn known_pattern(&mut self, node: Node, subject: &Type) -> Option<Pattern> {
        Some(match node.kind() {
            _ if precedence::is_misread(node) => self.regrouped(node, subject)?,
            kind @ ("and_pattern" | "or_pattern") => {
                let left = Box::new(self.pattern(node.field("left")?, subject));
                let right = Box::new(match has_overrun(&left) {
                    true => Pattern::Other,
                    false => self.pattern(node.field("right")?, subject),
                });
                match kind {
                    "and_pattern" => Pattern::And(left, right),
                    _ => Pattern::Or(left, right),
                }
            }
            "discard" => Pattern::Any(None),
            "list_pattern" => Pattern::Other,
            "var_pattern" => Pattern::Any(self.designation(node, subject)),
            "negated_pattern" => {
                Pattern::Not(Box::new(self.pattern(node.last_operand()?, subject)))
            }
            "parenthesized_pattern" | "constant_pattern" => {
                self.pattern(node.last_operand()?, subject)
            }
            "type_pattern" => self.pattern(node.field("type")?, subject),
            "relational_pattern" => {
                let operator = Operator::from_token(node.tokens().next()?.text())?;
                Pattern::Relational(operator, self.value(node.last_operand()?))
            }
            "declaration_pattern" if node.field("type")?.text() == "var" => {
                Pattern::Any(self.designation(node, subject))
            }
            // The grammar takes `nameof(A)` for a call or for a type's pattern, by what is near it.
            "recursive_pattern" if node.field("type").is_some_and(|ty| ty.text() == "nameof") => {
                let part = node.child("positional_pattern_clause")?.last_operand()?;
                Pattern::Constant(self.name_of(node, part.last_operand()?.last_operand()?))
            }
            "declaration_pattern" | "recursive_pattern" => self.object_pattern(node, subject)?,
            "array_type" | "nullable_type" => {
                Pattern::Type(self.type_of(Some(node)), Vec::new(), None)
            }
            // Only resolving a name tells a constant from a type.
            _ => match self.expr(node, subject) {
                value if matches!(value.kind, ExprKind::TypeName) => {
                    Pattern::Type(value.ty, Vec::new(), None)
                }
                value if value.ty == Type::BOOL && !is_name_or_literal(&value) => {
                    Pattern::Constant(self.at(node, ExprKind::Other(vec![value]), Type::Unknown))
                }
                value => Pattern::Constant(value),
            },
        })
    }

    fn object_pattern(&mut self, node: Node, subject: &Type) -> Option<Pattern> {
        let ty = self
            .type_of(node.field("type"))
            .or(subject.without_nullable());
        let local = self.designation(node, &ty);
        if node.child("positional_pattern_clause").is_some() {
            return None;
        }
        let mut properties = Vec::new();
        for part in node
            .child("property_pattern_clause")
            .iter()
            .flat_map(|c| c.children())
        {
            let [path, pattern] = part.children()[..] else {
                return None;
            };
            let mut property = self.at(part, ExprKind::Subject, ty.clone());
            for segment in path.type_name(0)?.segments {
                property = self.member_of(property, &segment.name, part);
            }
            let pattern = self.pattern(pattern, &property.ty);
            properties.push((property, pattern));
        }
        Some(Pattern::Type(ty, properties, local))
    }

    fn designation(&mut self, node: Node, ty: &Type) -> Option<LocalId> {
        Some(self.declare(node.field("name")?.name(), ty.clone()))
    }
}

/// The grammar reads `a is null && b is X or Y` as `a is (null && b is X) or Y`. Whatever follows
/// such a constant is a test of something else.
pub fn has_overrun(pattern: &Pattern) -> bool {
    match pattern {
        Pattern::Constant(value) => matches!(value.kind, ExprKind::Other(_)),
        Pattern::Relational(_, value) => value.ty == Type::BOOL,
        Pattern::Not(inner) => has_overrun(inner),
        Pattern::And(left, right) | Pattern::Or(left, right) => {
            has_overrun(left) || has_overrun(right)
        }
        _ => false,
    }
}

fn is_name_or_literal(value: &Expr) -> bool {
    matches!(value.kind, ExprKind::Literal(_) | ExprKind::Member { .. })
}
