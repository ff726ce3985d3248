//! The task and the feedback, which are the same in every arm.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use minijinja::syntax::SyntaxConfig;
use minijinja::value::Serde;
use minijinja::{AutoEscape, Environment, UndefinedBehavior};
use serde_json::{Value, json};

use crate::csharp::on_deep_stack;
use crate::render::{BoundedOutput, check_depth, sha256};
use crate::sources::read_unicode;

const MAX_STEPS: u64 = 100_000;

pub struct Wording {
    task: String,
    feedback: String,
}

impl Wording {
    /// Tries each template, so that a mistake in one costs no call.
    pub fn load(task: Option<&Path>, feedback: Option<&Path>) -> Result<Self> {
        let read = |path: Option<&Path>, own: &str| path.map_or(Ok(own.to_owned()), read_unicode);
        let wording = Self {
            task: read(task, include_str!("../../templates/eval/task.jinja"))?,
            feedback: read(
                feedback,
                include_str!("../../templates/eval/feedback.jinja"),
            )?,
        };
        check_depth("the --task template", &wording.task)?;
        check_depth("the --feedback template", &wording.feedback)?;
        ensure!(
            wording.task("one")? != wording.task("another")?,
            "the --task template does not show the question; put {{{{ question }}}} in it"
        );
        wording.feedback(Some("error"), &[])?;
        wording.feedback(None, &["Column".to_owned()])?;
        wording.feedback(None, &[])?;
        Ok(wording)
    }

    pub fn task(&self, question: &str) -> Result<String> {
        render(&self.task, &json!({ "question": question }))
            .context("the --task template failed; its variable is `question`")
    }

    pub fn feedback(&self, error: Option<&str>, columns: &[String]) -> Result<String> {
        render(
            &self.feedback,
            &json!({ "error": error, "columns": columns }),
        )
        .context("the --feedback template failed; its variables are `error` and `columns`")
    }

    pub fn digest(&self) -> String {
        sha256(&format!("{}\0{}", self.task, self.feedback))
    }
}

fn render(source: &str, variables: &Value) -> Result<String> {
    let mut environment = Environment::new();
    let mut syntax = SyntaxConfig::builder();
    syntax.trim_blocks(true).lstrip_blocks(true);
    environment.set_syntax(syntax.build()?);
    environment.set_undefined_behavior(UndefinedBehavior::Strict);
    environment.set_auto_escape_callback(|_| AutoEscape::None);
    environment.set_fuel(Some(MAX_STEPS));
    let mut output = BoundedOutput::default();
    on_deep_stack(|| {
        let template = environment.template_from_str(source)?;
        template
            .render_captured_to(Serde(variables), &mut output)
            .map(drop)
    })?;
    let text = output.into_text()?;
    ensure!(!text.trim().is_empty(), "it gives no text");
    Ok(text)
}
