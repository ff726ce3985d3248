/// Below this, two names are too unlike for one to be a slip for the other.
const MIN_LIKENESS: f64 = 0.6;

/// The candidate that `written` is most likely a slip for, ignoring case. The first wins a tie.
pub fn closest<T>(
    written: &str,
    candidates: impl IntoIterator<Item = T>,
    name: impl Fn(&T) -> &str,
) -> Option<T> {
    let written = written.to_lowercase();
    let scored = candidates.into_iter().map(|candidate| {
        let name = name(&candidate).to_lowercase();
        let likeness = strsim::normalized_damerau_levenshtein(&written, &name);
        let extends = written.len().min(name.len()) >= 3
            && (name.starts_with(&written) || written.starts_with(&name));
        let floor = if extends { MIN_LIKENESS } else { 0.0 };
        (likeness.max(floor), candidate)
    });
    scored
        .filter(|(likeness, _)| *likeness >= MIN_LIKENESS)
        .min_by(|a, b| b.0.total_cmp(&a.0))
        .map(|(_, candidate)| candidate)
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
