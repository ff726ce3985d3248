//! The finished model as text for a language model, with its token counts.
//!
//! A [`Scope`] says which tables one text shows. `gloss` puts each meaning into words, `context`
//! gathers those for the templates, `fold` says once what they repeat, and `budget` lowers the
//! [`Detail`] until a prompt fits.

mod advice;
mod budget;
mod comment;
mod context;
mod descriptions;
mod detail;
mod document;
mod examples;
mod facts;
mod file_names;
mod fold;
mod formula;
mod gloss;
mod history;
mod label;
pub mod markdown;
mod names;
mod repetition;
#[cfg(test)]
mod round_trip;
mod routine;
mod scope;
mod shared_values;
mod shown;
pub mod spreadsheet;
mod statements;
mod template_limits;
mod templates;
mod tokens;
mod unbound;
mod unit;
mod values;
mod views;

use anyhow::Result;

pub use budget::CutReport;
pub use descriptions::{is_unprintable, one_line, sentences};
use detail::Detail;
pub use file_names::safe_file_names;
pub use gloss::{Gloss, is_described, joined_description};
pub use scope::Scope;
pub use statements::Statement;
pub use template_limits::{BoundedOutput, check_depth};
pub use templates::Templates;
pub use tokens::{Counted, Tokenizer, sha256};
pub use values::{conditional, literal, literals};

use crate::config::{DescriptionLength, RenderSettings, Style, UnboundEnums};

pub struct Renderer {
    pub style: Style,
    pub descriptions: DescriptionLength,
    pub unbound_enums: UnboundEnums,
    pub tokenizer: Tokenizer,
    pub templates: Templates,
}

impl Renderer {
    pub fn new(settings: &RenderSettings) -> Result<Self> {
        Ok(Self {
            style: settings.style,
            descriptions: settings.descriptions,
            unbound_enums: settings.unbound_enums,
            templates: Templates::load(settings.templates.as_deref())?,
            tokenizer: Tokenizer::load(&settings.tokenizer)?,
        })
    }

    /// A whole system prompt, and what it gave up to fit the budget.
    pub fn prompt(
        &self,
        scope: &Scope,
        budget: Option<usize>,
    ) -> Result<(Counted, Vec<CutReport>)> {
        let render = |detail: &Detail| self.render(templates::PROMPT, scope, detail);
        match budget {
            Some(budget) => budget::fit(budget, scope, self.detail(), &self.tokenizer, render),
            None => Ok((render(&self.detail())?, Vec::new())),
        }
    }

    /// Tables with only what it takes to read them.
    pub fn fragment(&self, scope: &Scope) -> Result<Counted> {
        self.render(templates::FRAGMENT, scope, &self.detail())
    }

    pub fn catalog(&self, scope: &Scope) -> Result<Counted> {
        self.render(templates::CATALOG, scope, &self.detail())
    }

    /// The tokens that comments from the code take in a prompt that no budget has cut.
    pub fn description_cost(&self, scope: &Scope, prompt: &Counted) -> Result<usize> {
        let detail = Detail::new(self.style, DescriptionLength::None);
        let bare = self.text(templates::PROMPT, scope, &detail)?;
        if bare == prompt.text {
            return Ok(0);
        }
        Ok(prompt.tokens.saturating_sub(self.tokenizer.count(&bare)?))
    }

    /// The size that the prompt would have in the compact style.
    pub fn compact_tokens(&self, scope: &Scope) -> Result<usize> {
        let detail = Detail::new(Style::Compact, self.descriptions);
        Ok(self.render(templates::PROMPT, scope, &detail)?.tokens)
    }

    fn detail(&self) -> Detail {
        Detail::new(self.style, self.descriptions)
    }

    fn render(&self, template: &str, scope: &Scope, detail: &Detail) -> Result<Counted> {
        self.tokenizer.counted(self.text(template, scope, detail)?)
    }

    fn text(&self, template: &str, scope: &Scope, detail: &Detail) -> Result<String> {
        let is_folded = self.templates.take_folded(template, detail.style());
        let context = context::Context::new(scope, detail, self.unbound_enums, is_folded);
        self.templates.render(template, &context)
    }
}
