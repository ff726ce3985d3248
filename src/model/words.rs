/// In lower case, split at anything but letters and where the case changes: `VATRate2` is `vat`
/// and `rate`.
pub fn words(text: &str) -> Vec<String> {
    let mut words = Vec::new();
    for run in text.split(|letter: char| !letter.is_alphabetic()) {
        let letters: Vec<(usize, char)> = run.char_indices().collect();
        let mut start = 0;
        for (position, &(offset, letter)) in letters.iter().enumerate().skip(1) {
            let follows_lower = letters[position - 1].1.is_lowercase();
            // The `s` of `IDs` starts no word.
            let starts_word = &run[offset + letter.len_utf8()..] != "s"
                && letters
                    .get(position + 1)
                    .is_some_and(|(_, next)| next.is_lowercase());
            if letter.is_uppercase() && (follows_lower || starts_word) {
                words.push(&run[start..offset]);
                start = offset;
            }
        }
        words.push(&run[start..]);
    }
    let words = words.into_iter().filter(|word| !word.is_empty());
    words
        .map(|word| word.to_lowercase().replace('ё', "е"))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_split_where_the_case_changes() {
        assert_eq!(words("VATRate2_userIDs"), ["vat", "rate", "user", "ids"]);
        assert_eq!(words("СтатусЗаказа"), ["статус", "заказа"]);
    }
}
