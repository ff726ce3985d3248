//! `grammars/linking.toml`, where each list is explained.

use std::sync::LazyLock;

use serde::Deserialize;

use crate::model::WordList;

pub fn lists() -> &'static Lists {
    static LISTS: LazyLock<Lists> = LazyLock::new(|| {
        toml::from_str(include_str!("../../grammars/linking.toml"))
            .expect("the built-in word lists are valid")
    });
    &LISTS
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Lists {
    pub questions: QuestionWords,
    pub tables: TableWords,
    pub replies: ReplyWords,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct QuestionWords {
    pub operations: WordList,
    pub past: WordList,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TableWords {
    pub logs: WordList,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ReplyWords {
    pub reasoning_tags: WordList,
    pub joiners: WordList,
    pub needless: Vec<String>,
    pub verbs: WordList,
    pub plurals: WordList,
    pub refusals: Vec<String>,
    pub hedges: WordList,
    pub contrasts: WordList,
    pub answer_keys: WordList,
    pub refusal_keys: WordList,
    pub remark_keys: WordList,
    pub need_keys: WordList,
}
