//! Names as lists of nouns, in which a table meets its class and a column its enum.

use super::{Table, singular, stem, word_lists, words};

/// The words of a name, each in the singular. An English stemmer would make a requester a request.
pub fn nouns(name: &str) -> Vec<String> {
    let noun = |word: &String| {
        if word.is_ascii() {
            singular(word)
        } else {
            stem(word)
        }
    };
    words(name).iter().map(noun).collect()
}

/// Without an ending that says how the thing is stored: `StatusId` and `StatusEnum` are `status`.
pub fn essence(name: &str) -> Vec<String> {
    let mut name = nouns(name);
    if name.len() > 1 {
        name.pop_if(|last| word_lists().names.storage.has(last));
    }
    name
}

impl Table {
    /// Without a prefix such as `tbl` or `shop_`, which no column repeats.
    pub fn nouns(&self) -> Vec<String> {
        let is_repeated =
            |word: &String| self.columns.iter().any(|c| nouns(&c.name).contains(word));
        let is_prefixed = |(prefix, rest): &(&str, &str)| {
            words(prefix).len() == 1
                && prefix.len() <= 5
                && rest.contains(char::is_uppercase)
                && !nouns(prefix).iter().any(is_repeated)
        };
        let name = &*self.name.name;
        let mut name = nouns(
            name.split_once('_')
                .filter(is_prefixed)
                .map_or(name, |(_, rest)| rest),
        );
        if name.len() > 1 && word_lists().names.table_prefixes.has(&name[0]) {
            name.remove(0);
        }
        name
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_meets_its_plural_and_its_stored_form() {
        assert_eq!(nouns("OrderStatuses"), essence("ORDER_STATUS_CD"));
        assert_eq!(nouns("Заказы"), nouns("Заказ"));
        assert_ne!(nouns("Requester"), nouns("Requests"));
    }
}
