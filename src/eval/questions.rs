//! The file of questions: a JSON object on each line.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::lint::Rule;
use crate::render::sha256;
use crate::sources::read_unicode;

/// A file of another kind has one on every line.
const MAX_LISTED_FAULTS: usize = 20;
const FIELDS: [&str; 7] = [
    "id",
    "question",
    "gold_sql",
    "check_sql",
    "level",
    "expect",
    "ignore",
];

#[derive(Clone, Serialize, Deserialize)]
pub struct Question {
    pub id: String,
    pub question: String,
    /// `None` where the database has no answer.
    pub gold_sql: Option<String>,
    pub level: Option<String>,
    #[serde(skip_serializing)]
    pub check_sql: Option<String>,
    #[serde(skip_serializing)]
    pub expect: Option<Expectation>,
    /// The rules of `lint` that its queries may break.
    #[serde(default, skip_serializing)]
    pub ignore: Vec<String>,
}

/// Bounds on the gold query's rows, and on its one value.
#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Expectation {
    pub rows: Option<usize>,
    pub min_rows: Option<usize>,
    pub max_rows: Option<usize>,
    pub value: Option<f64>,
    #[serde(alias = "min_value")]
    pub min: Option<f64>,
    #[serde(alias = "max_value")]
    pub max: Option<f64>,
}

impl Question {
    /// Differs once the question is another, so that its old attempts no longer count.
    pub fn digest(&self) -> String {
        let gold = self.gold_sql.as_deref().unwrap_or_default();
        sha256(&format!("{}\0{gold}", self.question))[..16].to_owned()
    }

    pub fn ignores(&self, rule: Rule) -> bool {
        self.ignore.iter().any(|name| name == rule.name())
    }

    fn parse(line: &str) -> Result<Self> {
        let mut fields: Map<String, Value> = match serde_json::from_str(line) {
            Ok(Value::Object(fields)) => fields,
            Ok(_) => bail!("this is no JSON object; write one on each line"),
            Err(error) => bail!(
                "the JSON is not valid at column {}; write one whole object on each line",
                error.column()
            ),
        };
        // A team may keep fields of its own, but a misspelt one would switch a check off.
        for key in fields.keys().filter(|key| !FIELDS.contains(&key.as_str())) {
            let is_near = |field: &&str| {
                strsim::damerau_levenshtein(&key.to_lowercase(), field) <= field.len() / 4
            };
            if let Some(field) = FIELDS.into_iter().find(is_near) {
                bail!("there is no field `{key}`; did you mean `{field}`?");
            }
        }
        ensure!(
            fields.contains_key("gold_sql"),
            "`gold_sql` is missing; give the right query, or null if the database has no answer"
        );
        for key in ["id", "level"] {
            if let Some(number) = fields.get_mut(key).filter(|value| value.is_number()) {
                *number = number.to_string().into();
            }
        }
        for key in &FIELDS[..5] {
            let is_text = |value: &Value| value.as_str().is_some_and(|t| !t.trim().is_empty());
            let may_be_null = !matches!(*key, "id" | "question");
            let is_valid = (fields.get(*key))
                .is_none_or(|value| may_be_null && value.is_null() || is_text(value));
            ensure!(is_valid, "`{key}` must be a text, and not an empty one");
        }
        let question: Self = serde_json::from_value(fields.into())?;
        ensure!(
            question.gold_sql.is_some()
                || (question.check_sql.is_none() && question.expect.is_none()),
            "a question with no answer takes no `check_sql` or `expect`"
        );
        for name in &question.ignore {
            Rule::named(name).with_context(|| {
                let rules = Rule::ALL.map(Rule::name).join(", ");
                format!("`ignore` has `{name}`, which is none of: {rules}")
            })?;
        }
        Ok(question)
    }
}

/// The error has a line for each of the first mistakes.
pub fn read_questions(path: &Path) -> Result<Vec<Question>> {
    let (text, shown) = (read_unicode(path)?, path.display());
    let (mut questions, mut faults, mut lines) = (Vec::new(), Vec::new(), BTreeMap::new());
    for (line, number) in text
        .lines()
        .zip(1..)
        .filter(|(line, _)| !line.trim().is_empty())
    {
        match Question::parse(line) {
            Ok(question) => match lines.insert(question.id.clone(), number) {
                Some(earlier) => faults.push(format!(
                    "{shown}:{number}: line {earlier} has the id `{}` too; give each its own",
                    question.id
                )),
                None => questions.push(question),
            },
            Err(fault) => faults.push(format!("{shown}:{number}: {fault:#}")),
        }
        if faults.len() == MAX_LISTED_FAULTS {
            faults.push(format!(
                "{shown} is not read past line {number}, for so many mistakes"
            ));
            break;
        }
    }
    ensure!(faults.is_empty(), "{}", faults.join("\n"));
    ensure!(
        !questions.is_empty(),
        "{shown} has no questions; write a line for each, with `id`, `question` and `gold_sql`"
    );
    Ok(questions)
}
