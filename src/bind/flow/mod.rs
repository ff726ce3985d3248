//! Which enum a plain column holds, from the values that flow to it and from it.
//!
//! Parsing is most of our time, so the graph grows only where a trail leads: read the code that
//! brings enums in, follow the trails, read the code around their ends, and so on.

mod claims;
mod context;
mod converting;
mod doubts;
mod graph;
mod handlers;
pub mod joins;
mod reach;
mod reader;
mod seeds;
mod sql;
mod trails;

use context::Context;
pub use doubts::ONLY_SOME_VALUES;
use graph::{Facts, Node};
use rayon::prelude::*;
use reach::Reach;
use rustc_hash::FxHashSet;
use trails::{Adjacency, Trails};

use super::mapping::Mapping;
use crate::csharp::{Index, MemberId};
use crate::model::{Claim, Schema};

pub struct Findings {
    pub claims: Vec<Claim>,
    pub equalities: Vec<joins::Equality>,
}

pub fn analyse(index: &Index, schema: &Schema, mappings: &[Mapping]) -> Findings {
    let context = Context::new(index, schema, mappings);
    let mut reach = Reach::new(&context);
    let seeds = seeds::seeds(&context, &mut reach);
    grow(&context, &mut reach, seeds)
}

fn grow(context: &Context, reach: &mut Reach, mut wanted: FxHashSet<MemberId>) -> Findings {
    let mut facts = Facts::default();
    let mut commands = sql::Commands::new(context);
    let mut read = FxHashSet::default();
    let mut explored = FxHashSet::default();
    loop {
        let mut members: Vec<_> = wanted.drain().filter(|&m| read.insert(m)).collect();
        members.sort_by_cached_key(|&member| (context.index.symbol(member), member));
        let found: Vec<_> = (members.par_iter())
            .map(|&m| reader::read(context, m))
            .collect();
        found.into_iter().for_each(|more| facts.absorb(more));

        let linked = commands.link(context, &facts);
        let edges = Adjacency::new(facts.edges.iter().chain(&linked.edges));
        let origins: Vec<_> = facts.origins.iter().chain(&linked.origins).collect();
        let trails = trails::follow(context, &edges, &origins);

        let holders = linked
            .holders
            .iter()
            .flat_map(|&(node, adopted)| [(node, false), (node, adopted)]);
        let doubts = doubts::Doubts::new(context, &facts, &edges, &trails);
        let doubtful = doubts.nodes_to_check().into_iter().map(|node| (node, true));
        for (node, backward) in open_ends(context, &trails).chain(holders).chain(doubtful) {
            if explored.insert((node, backward)) {
                wanted.extend(reach.around(node, backward));
            }
        }
        if wanted.is_subset(&read) {
            let trails = &trails;
            return Findings {
                claims: claims::Claims {
                    context,
                    trails,
                    doubts,
                }
                .all(),
                equalities: joins::in_code(context, &facts, &commands.links),
            };
        }
    }
}

/// Each node that a trail could go on from, with whether it would go backward.
fn open_ends<'a>(context: &'a Context, trails: &'a Trails) -> impl Iterator<Item = (Node, bool)> {
    let open = (trails.steps.iter()).filter(|step| trails.leaves(context, step));
    open.flat_map(|step| {
        let forward = step.goes_forward().then_some((step.node, false));
        forward
            .into_iter()
            .chain(step.goes_backward.then_some((step.node, true)))
    })
}

#[cfg(test)]
mod tests;
