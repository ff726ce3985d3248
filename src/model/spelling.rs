/// Below this, two names are too unlike for one to be a slip for the other.
const MIN_LIKENESS: f64 = 0.6;

/// The candidate that `written` is most likely a slip for, ignoring case. The first wins a tie.
pub fn closest<T>(
    written: &str,
    candidates: impl IntoIterator<Item = T>,
    name: impl Fn(&T) -> &str,
) -> Option<T> {
    let written = written.to_lowercase();
    let letters = Letters::of(&written);
    let mut best: Option<(f64, T)> = None;
    for candidate in candidates {
        let wins = |likeness| match &best {
            Some((to_beat, _)) => likeness > *to_beat,
            None => likeness >= MIN_LIKENESS,
        };
        if !wins(letters.greatest_likeness(name(&candidate))) {
            continue;
        }
        let likeness = likeness(&written, &name(&candidate).to_lowercase());
        if wins(likeness) {
            best = Some((likeness, candidate));
        }
    }
    best.map(|(_, candidate)| candidate)
}

fn likeness(a: &str, b: &str) -> f64 {
    let extends = a.len().min(b.len()) >= 3 && (a.starts_with(b) || b.starts_with(a));
    let floor = if extends { MIN_LIKENESS } else { 0.0 };
    strsim::normalized_damerau_levenshtein(a, b).max(floor)
}

/// How often a name has each letter, which rules most candidates out at little cost. Two letters
/// may share a counter, which rules out fewer and never a wrong one.
struct Letters {
    counts: [u32; 64],
    length: usize,
}

impl Letters {
    fn of(name: &str) -> Self {
        let mut counts = [0; 64];
        (name.chars()).for_each(|letter| counts[letter as usize % counts.len()] += 1);
        let length = name.chars().count();
        Self { counts, length }
    }

    /// Each letter of the longer name that the other lacks takes an edit.
    fn greatest_likeness(&self, other: &str) -> f64 {
        let (mut left, mut length, mut shared) = (self.counts, 0, 0);
        for letter in other.chars().flat_map(char::to_lowercase) {
            let count = &mut left[letter as usize % self.counts.len()];
            shared += usize::from(*count > 0);
            (*count, length) = (count.saturating_sub(1), length + 1);
        }
        let longer = length.max(self.length).max(1);
        let may_extend = shared == length.min(self.length);
        let floor = if may_extend { MIN_LIKENESS } else { 0.0 };
        (1.0 - (longer - shared) as f64 / longer as f64).max(floor)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_near_name_is_offered() {
        let offer = |written| closest(written, ["State", "Status", "description"], |name| name);
        assert_eq!(offer("staus"), Some("Status"));
        assert_eq!(offer("desc"), Some("description"));
        assert_eq!(offer("Total"), None);
    }
}
