//! A project's MSBuild properties, and the `#if` symbols that follow from them.

use std::collections::BTreeMap;

use super::frameworks::{Framework, is_framework_symbol};

/// Stops `<A>$(A)$(A)</A>` from doubling without end.
const MAX_VALUE_BYTES: usize = 4096;

#[derive(Debug, Default)]
pub struct BuildSettings {
    /// By lower-case name: each value that a configuration may leave, the unconditional one first.
    properties: BTreeMap<String, Vec<String>>,
    /// `DefineConstants`, and whether each holds in every configuration.
    symbols: Vec<(String, bool)>,
}

/// What a build makes of an `#if` symbol.
#[derive(Debug, Clone, Copy, Default)]
pub struct Definition {
    pub holds: bool,
    /// False when another build may decide it the other way.
    pub settled: bool,
}

impl BuildSettings {
    pub fn set(&mut self, name: &str, written: &str, always: bool) {
        let value = self.expand(written);
        if name == "DefineConstants" {
            let names = value.split([';', ',', ' ']).map(str::trim);
            let names = names.filter(|name| !name.is_empty());
            (self.symbols).extend(names.map(|name| (name.to_owned(), always)));
            return;
        }
        let values = self.properties.entry(name.to_lowercase()).or_default();
        if always {
            values.clear();
        }
        values.push(value);
    }

    /// The text with the value of each `$(Property)` that has only one.
    pub(super) fn expand(&self, text: &str) -> String {
        let mut pieces = text.split("$(");
        let mut expanded = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            match piece
                .split_once(')')
                .map(|(name, rest)| (self.values(name), rest))
            {
                Some(([value], rest)) if expanded.len() + value.len() < MAX_VALUE_BYTES => {
                    expanded.extend([value, rest]);
                }
                _ => expanded.extend(["$(", piece]),
            }
        }
        expanded
    }

    /// Each value that a configuration may leave the property with.
    pub fn values(&self, name: &str) -> &[String] {
        (self.properties.get(&name.to_lowercase())).map_or(&[], Vec::as_slice)
    }

    /// Where target frameworks disagree on a symbol, the newest one's answer is given, unsettled.
    pub fn definition(&self, symbol: &str) -> Definition {
        let mut stated = self.symbols.iter().filter(|(name, _)| name == symbol);
        let is_stated = stated.clone().next().is_some();
        if stated.any(|(_, always)| *always) {
            return Definition {
                holds: true,
                settled: true,
            };
        }
        let answers = self.answers_of_targets(symbol).unwrap_or_default();
        let holds = answers.last() == Some(&true);
        let agree = !answers.is_empty() && !answers.contains(&!holds);
        Definition {
            holds,
            settled: agree && (holds || !is_stated),
        }
    }

    /// For each target framework from the oldest, whether it defines the symbol.
    fn answers_of_targets(&self, symbol: &str) -> Option<Vec<bool>> {
        let lists = ["TargetFramework", "TargetFrameworks"].map(|name| self.values(name));
        let monikers = lists.into_iter().flatten().flat_map(|list| list.split(';'));
        let monikers: Vec<_> = monikers.filter(|name| !name.trim().is_empty()).collect();
        // Only the SDK defines these symbols, and a classic project does not use it.
        let is_classic = monikers.is_empty() && !self.values("TargetFrameworkVersion").is_empty();
        let mut disabling = self.values("DisableImplicitFrameworkDefines").iter();
        if is_classic || disabling.any(|value| value.eq_ignore_ascii_case("true")) {
            return is_framework_symbol(symbol).then(|| vec![false]);
        }
        let targets = monikers.into_iter().map(Framework::parse);
        let mut targets = targets.collect::<Option<Vec<_>>>()?;
        targets.sort();
        targets.iter().map(|t| t.defines(symbol)).collect()
    }
}
