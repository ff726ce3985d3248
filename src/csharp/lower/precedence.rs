//! The grammar reads `not A and B` as `not (A and B)`, while in C# `not` binds the tightest.

use super::patterns::has_overrun;
use super::*;

/// One operand of a chain of `and` and `or`.
struct Link<'t> {
    follows_or: bool,
    is_negated: bool,
    node: Node<'t>,
}

/// Whether a `not` in this chain has taken more than one operand.
pub fn is_misread(node: Node) -> bool {
    match node.kind() {
        "and_pattern" | "or_pattern" => ["left", "right"]
            .iter()
            .filter_map(|side| node.field(side))
            .any(is_misread),
        "negated_pattern" => node.last_operand().is_some_and(|inner| {
            matches!(inner.kind(), "and_pattern" | "or_pattern") || is_misread(inner)
        }),
        _ => false,
    }
}

fn add_links<'t>(link: Link<'t>, chain: &mut Vec<Link<'t>>) -> Option<()> {
    match link.node.kind() {
        kind @ ("and_pattern" | "or_pattern") => {
            let right = Link {
                follows_or: kind == "or_pattern",
                is_negated: false,
                node: link.node.field("right")?,
            };
            add_links(
                Link {
                    node: link.node.field("left")?,
                    ..link
                },
                chain,
            )?;
            add_links(right, chain)
        }
        "negated_pattern" => {
            let (node, is_negated) = (link.node.last_operand()?, !link.is_negated);
            add_links(
                Link {
                    node,
                    is_negated,
                    ..link
                },
                chain,
            )
        }
        _ => {
            chain.push(link);
            Some(())
        }
    }
}

impl Lowerer<'_> {
    pub(super) fn regrouped(&mut self, node: Node, subject: &Type) -> Option<Pattern> {
        let (mut chain, mut choices) = (Vec::new(), Vec::new());
        add_links(
            Link {
                follows_or: true,
                is_negated: false,
                node,
            },
            &mut chain,
        )?;
        // Each link nests the result one level deeper.
        if chain.len() > MAX_NESTING as usize {
            return None;
        }
        for link in chain {
            let mut own = Some(self.pattern(link.node, subject)).filter(|own| !has_overrun(own))?;
            if link.is_negated {
                own = Pattern::Not(Box::new(own));
            }
            if !link.follows_or {
                own = Pattern::And(Box::new(choices.pop()?), Box::new(own));
            }
            choices.push(own);
        }
        (choices.into_iter()).reduce(|left, right| Pattern::Or(Box::new(left), Box::new(right)))
    }
}
