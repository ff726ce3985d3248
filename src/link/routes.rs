//! The tables that it takes to join others.
//!
//! A route follows ownership. It is cheap along a chain of parents and through a table that exists
//! to link two others, and dear at a peak, where it goes up to a parent and down to another child.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use rustc_hash::FxHashSet;

use super::graph::{JoinGraph, REQUIRED, Step};
use crate::model::Table;

/// Tables further apart than this are not joined by any query that a person means.
const MAX_JOINS: usize = 5;
/// Routes that cost little more than the best are added too, while they take no more tables than this.
const MAX_ADDED_FOR_ONE: usize = 4;
const NEARLY_AS_GOOD: f32 = 1.1;
/// So is a dearer one through much wider tables: customers meet products in orders, and not only
/// in reviews.
const MAX_DETOUR: u32 = 2;
const MIN_WIDE_COLUMNS: usize = 12;

/// What it costs to pass through a table, beside the two joins.
const ALONG_A_CHAIN: i32 = -10;
const THROUGH_A_PART: i32 = 5;
const THROUGH_A_STRANGER: i32 = 20;
const OVER_A_PEAK: f32 = 5.0;
/// Times the logarithm of the number of the peak's children.
const CROWDING: f32 = 3.0;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Route {
    pub cost: u32,
    steps: Vec<Step>,
}

/// The routes from one table to each that it reaches, cheapest first.
pub struct Reach(BTreeMap<usize, Vec<Route>>);

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Connection {
    /// The tables that nobody named, and that join the others.
    pub added: Vec<usize>,
    /// The joins on the way that only a name suggests: the child, its column and the parent.
    pub guessed: Vec<(usize, String, usize)>,
    /// Named tables that no route leads to from those before them, with a parent that they share.
    pub unjoined: Vec<(usize, Option<usize>)>,
}

impl Route {
    pub fn between(&self) -> impl DoubleEndedIterator<Item = usize> {
        self.steps[..self.steps.len() - 1]
            .iter()
            .map(|step| step.to)
    }

    fn peaks(&self) -> usize {
        let is_peak = |pair: &&[Step]| pair[0].is_up && !pair[1].is_up;
        self.steps.windows(2).filter(is_peak).count()
    }

    /// Its ends only have keys to one parent.
    fn is_between_siblings(&self) -> bool {
        self.steps.len() == 2 && self.peaks() == 1
    }

    fn is_chain(&self, graph: &JoinGraph) -> bool {
        (self.steps.iter())
            .all(|step| step.is_up == self.steps[0].is_up && !graph.links[step.link].is_aside())
    }
}

impl Reach {
    pub fn from(graph: &JoinGraph, start: usize) -> Self {
        // The first and the last join count twice: `OrderItems` is how an order meets the rest.
        let first = graph.steps[start].iter().map(|&step| Route {
            cost: 2 * graph.links[step.link].cost,
            steps: vec![step],
        });
        let mut waiting = BinaryHeap::from_iter(first.map(Reverse));
        let (mut seen, mut found) = (FxHashSet::default(), BTreeMap::<_, Vec<_>>::new());
        while let Some(Reverse(mut route)) = waiting.pop() {
            let (last, has_peak) = (route.steps[route.steps.len() - 1], route.peaks() > 0);
            if !seen.insert((last, has_peak)) {
                continue;
            }
            let is_new = |next: &&Step| {
                route.steps.len() < MAX_JOINS
                    && next.to != start
                    && route.steps.iter().all(|step| step.to != next.to)
                    && !seen.contains(&(**next, has_peak || last.is_up && !next.is_up))
            };
            for &next in graph.steps[last.to].iter().filter(is_new) {
                waiting.extend(passing(graph, last, next).map(|cost| {
                    Reverse(Route {
                        cost: (route.cost + graph.links[next.link].cost)
                            .saturating_add_signed(cost),
                        steps: [&route.steps[..], &[next]].concat(),
                    })
                }));
            }
            if route.steps.len() > 1 {
                route.cost += graph.links[last.link].cost;
            }
            found.entry(last.to).or_default().push(route);
        }
        found.values_mut().for_each(|routes| routes.sort());
        Self(found)
    }

    /// The routes that a query may mean, best first.
    pub fn routes(&self, graph: &JoinGraph, table: usize) -> Vec<&Route> {
        let mut routes = Vec::from_iter(self.0.get(&table).into_iter().flatten());
        let is_direct = |route: &Route| route.steps.len() == 1;
        let is_known = |route: &Route| !graph.links[route.steps[0].link].is_guessed;
        if routes
            .iter()
            .any(|route| is_direct(route) && is_known(route))
        {
            routes.retain(|route| is_direct(route));
        }
        // Siblings join on their keys, if at all. A longer way round is no likelier.
        if self.shared_parent(table).is_some() {
            routes.retain(|route| route.peaks() == 0);
        }
        routes
    }

    fn shared_parent(&self, table: usize) -> Option<usize> {
        let mut routes = self.0.get(&table)?.iter();
        Some(routes.find(|route| route.is_between_siblings())?.steps[0].to)
    }
}

/// What it costs to pass through the table between two steps, or `None` if no route may.
fn passing(graph: &JoinGraph, last: Step, next: Step) -> Option<i32> {
    let (a, b) = (&graph.links[last.link], &graph.links[next.link]);
    match (last.is_up, next.is_up) {
        (true, false) if a.is_audit || b.is_audit || a.is_shared && b.is_shared => None,
        (true, false) => {
            Some((OVER_A_PEAK + CROWDING * (graph.children[last.to] as f32).ln()) as i32)
        }
        (false, true) if a.is_owned || b.is_owned => Some(THROUGH_A_PART),
        (false, true) => Some(THROUGH_A_STRANGER),
        _ if a.cost.max(b.cost) <= REQUIRED => Some(ALONG_A_CHAIN),
        _ => Some(0),
    }
}

/// Joins each of the given tables to those that are joined already, the closest first.
pub fn connect(graph: &JoinGraph, tables: &[Table], given: &[usize]) -> Connection {
    let mut connection = Connection::default();
    let mut waiting = given.to_vec();
    let mut joined = Vec::from_iter((!given.is_empty()).then(|| waiting.remove(0)));
    let mut reaches = Vec::new();
    while !waiting.is_empty() {
        let is_tied = |step: &Step| {
            let link = &graph.links[step.link];
            !link.is_aside() && !link.is_guessed && joined.contains(&step.to)
        };
        if let Some(at) = (waiting.iter()).position(|&t| graph.steps[t].iter().any(is_tied)) {
            joined.push(waiting.remove(at));
            continue;
        }
        let unsearched = &joined[reaches.len()..];
        reaches.extend(unsearched.iter().map(|&table| Reach::from(graph, table)));
        let options = (waiting.iter())
            .flat_map(|&table| reaches.iter().map(move |reach| (table, reach)))
            .map(|(table, reach)| (table, reach.routes(graph, table)));
        // A chain of owners is needed even where `CreatedBy` would tie the same tables together.
        let best = options
            .filter(|(_, routes)| !routes.is_empty())
            .min_by_key(|(_, routes)| {
                let is_direct = routes[0].steps.len() == 1;
                (!routes[0].is_chain(graph), !is_direct, routes[0].cost)
            });
        let (table, routes) = best.unwrap_or_else(|| {
            let parent = (reaches.iter()).find_map(|reach| reach.shared_parent(waiting[0]));
            connection.unjoined.push((waiting[0], parent));
            (waiting[0], Vec::new())
        });
        for route in fitting(&routes, graph, tables) {
            for between in route.between().rev() {
                if !joined.contains(&between) {
                    joined.push(between);
                    connection
                        .added
                        .extend((!given.contains(&between)).then_some(between));
                }
            }
            let links = route.steps.iter().map(|step| &graph.links[step.link]);
            for link in links.filter(|link| link.is_guessed) {
                let guess = (link.child, link.column.clone(), link.parent);
                if !connection.guessed.contains(&guess) {
                    connection.guessed.push(guess);
                }
            }
        }
        joined.push(table);
        waiting.retain(|table| !joined.contains(table));
    }
    connection
}

/// The best route, and the rivals that there is room for, widest first.
fn fitting<'a>(routes: &[&'a Route], graph: &JoinGraph, tables: &[Table]) -> Vec<&'a Route> {
    let Some((&best, others)) = routes.split_first() else {
        return Vec::new();
    };
    let width = |route: &Route| {
        let widths = route.between().map(|at| tables[at].columns.len());
        widths.min().unwrap_or(0)
    };
    let is_rival = |route: &&Route| {
        let is_close = route.cost as f32 <= best.cost as f32 * NEARLY_AS_GOOD
            && route.steps.len() <= best.steps.len()
            && route.peaks() <= best.peaks();
        let mut links = route.steps.iter().map(|step| &graph.links[step.link]);
        let is_main = route.cost <= best.cost * MAX_DETOUR
            && width(route) >= MIN_WIDE_COLUMNS.max(2 * width(best))
            && route.peaks() == 0
            && !best.is_chain(graph)
            && links.all(|link| !link.is_guessed && !link.is_audit);
        is_close || is_main
    };
    let mut rivals = Vec::from_iter(others.iter().copied().filter(is_rival));
    rivals.sort_by_key(|route| Reverse(width(route)));
    let (mut taken, mut kept) = (FxHashSet::from_iter(best.between()), vec![best]);
    for route in rivals {
        let new = route.between().filter(|at| !taken.contains(at)).count();
        if new > 0 && taken.len() + new <= MAX_ADDED_FOR_ONE {
            taken.extend(route.between());
            kept.push(route);
        }
    }
    kept
}
