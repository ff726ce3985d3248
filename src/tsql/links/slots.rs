//! Follows values through variables and temporary tables: each is everything that is put in it.

use std::collections::BTreeSet;

use crate::model::SqlSource;
use crate::tsql::resolve::{Fact, MAX_ORIGINS, Origin, Slot, Value};

pub(super) type Sources = BTreeSet<SqlSource>;

/// A set that has passed `MAX_ORIGINS` stops growing, and counts as computed.
pub(super) struct Slots(Vec<Sources>);

impl Slots {
    pub fn solve(inputs: &[Option<SqlSource>], facts: &[Fact]) -> Self {
        let mut held: Vec<Sources> = inputs.iter().map(|i| i.iter().cloned().collect()).collect();
        let mut is_filled: Vec<bool> = inputs.iter().map(Option::is_some).collect();
        let mut copies: Vec<Vec<Slot>> = vec![Vec::new(); inputs.len()];
        for fact in facts {
            let Fact::Held(slot, value) = fact else {
                continue;
            };
            is_filled[*slot] = true;
            for origin in &value.origins {
                match origin {
                    Origin::Slot(from) => copies[*from].push(*slot),
                    other => _ = add(&mut held[*slot], other.source()),
                }
            }
        }
        // A slot that this text never fills is filled by a called procedure, or by a part that
        // could not be read.
        for (held, _) in held.iter_mut().zip(is_filled).filter(|(_, filled)| !filled) {
            held.insert(SqlSource::Unknown);
        }
        let sources = held.iter().enumerate();
        let mut pending: Vec<(Slot, SqlSource)> = sources
            .flat_map(|(slot, held)| held.iter().map(move |source| (slot, source.clone())))
            .collect();
        while let Some((from, source)) = pending.pop() {
            for &to in &copies[from] {
                if add(&mut held[to], source.clone()) {
                    pending.push((to, source.clone()));
                }
            }
        }
        Self(held)
    }

    pub fn sources(&self, value: &Value) -> Sources {
        let mut sources = Sources::new();
        for origin in &value.origins {
            match origin {
                Origin::Slot(slot) => sources.extend(self.0[*slot].iter().cloned()),
                other => _ = sources.insert(other.source()),
            }
        }
        match sources.len() > MAX_ORIGINS {
            true => [SqlSource::Computed].into(),
            false => sources,
        }
    }
}

fn add(sources: &mut Sources, source: SqlSource) -> bool {
    sources.len() <= MAX_ORIGINS && sources.insert(source)
}
