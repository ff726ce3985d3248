//! The built-in templates, and a user's replacements for them.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::{Context as _, Result, anyhow, ensure};
use minijinja::syntax::SyntaxConfig;
use minijinja::value::Serde;
use minijinja::{AutoEscape, Environment, UndefinedBehavior};

use super::context::Context;
use super::template_limits::{BoundedOutput, check_depth};
use crate::config::Style;
use crate::csharp::on_deep_stack;
use crate::sources::read_unicode;

pub const PROMPT: &str = "prompt.jinja";
pub const FRAGMENT: &str = "fragment.jinja";
pub const CATALOG: &str = "catalog.jinja";

const BUILT_IN: [(&str, &str); 8] = [
    (PROMPT, include_str!("../../templates/prompt.jinja")),
    (FRAGMENT, include_str!("../../templates/fragment.jinja")),
    (CATALOG, include_str!("../../templates/catalog.jinja")),
    (
        "conventions.jinja",
        include_str!("../../templates/conventions.jinja"),
    ),
    (
        "routines.jinja",
        include_str!("../../templates/routines.jinja"),
    ),
    ("ddl.jinja", include_str!("../../templates/ddl.jinja")),
    (
        "compact.jinja",
        include_str!("../../templates/compact.jinja"),
    ),
    (
        "unbound_enums.jinja",
        include_str!("../../templates/unbound_enums.jinja"),
    ),
];

/// A user's template has this mark to say that it prints the groups, notes and common columns.
const FOLDED: &str = "{# folded #}";

/// Every 64 bytes that a template makes cost a step too, so this also bounds its memory.
const BASE_STEPS: u64 = 5_000_000;
/// Lower, since every core renders one at the same time.
const BASE_FRAGMENT_STEPS: u64 = 500_000;
/// Room for a template that looks through all the columns for each one.
const STEPS_PER_PAIR_OF_COLUMNS: u64 = 50;
const MAX_STEPS: u64 = 50_000_000;

pub struct Templates {
    environment: Environment<'static>,
    replacements: BTreeMap<String, String>,
}

impl Templates {
    pub fn load(folder: Option<&Path>) -> Result<Self> {
        Self::with_replacements(folder.map(read_folder).transpose()?.unwrap_or_default())
    }

    pub fn with_replacements(replacements: BTreeMap<String, String>) -> Result<Self> {
        let mut environment = Environment::new();
        let mut syntax = SyntaxConfig::builder();
        syntax
            .trim_blocks(true)
            .lstrip_blocks(true)
            .keep_trailing_newline(true);
        environment.set_syntax(syntax.build()?);
        environment.set_undefined_behavior(UndefinedBehavior::Strict);
        environment.set_auto_escape_callback(|_| AutoEscape::None);
        for (name, source) in BUILT_IN {
            environment.add_template(name, source)?;
        }
        for (name, source) in &replacements {
            check_depth(&format!("the template {name}"), source)?;
            on_deep_stack(|| environment.add_template_owned(name.clone(), source.clone()))
                .with_context(|| format!("the template {name} is not valid"))?;
        }
        Ok(Self {
            environment,
            replacements,
        })
    }

    pub fn replacements(&self) -> &BTreeMap<String, String> {
        &self.replacements
    }

    /// Whether the templates of one text all take a folded context. Any other would print references
    /// to what it leaves out.
    pub(super) fn take_folded(&self, name: &str, style: Style) -> bool {
        let tables = match style {
            Style::Ddl => "ddl.jinja",
            Style::Compact => "compact.jinja",
        };
        let says_so = |name: &str| (self.replacements.get(name)).is_none_or(|t| t.contains(FOLDED));
        name != CATALOG && [name, "conventions.jinja", tables].into_iter().all(says_so)
    }

    pub(super) fn render(&self, name: &str, context: &Context) -> Result<String> {
        let mut output = BoundedOutput::default();
        let base = if name == FRAGMENT {
            BASE_FRAGMENT_STEPS
        } else {
            BASE_STEPS
        };
        let pairs = (context.column_count() as u64).pow(2);
        let steps = (base + STEPS_PER_PAIR_OF_COLUMNS * pairs).min(MAX_STEPS);
        let mut environment = self.environment.clone();
        environment.set_fuel(Some(steps));
        let template = environment.get_template(name)?;
        template
            .render_captured_to(Serde(context), &mut output)
            .map_err(|error| failure(name, steps, error))?;
        output.into_text()
    }
}

fn failure(name: &str, steps: u64, error: minijinja::Error) -> anyhow::Error {
    let error = anyhow!(error);
    let mut kinds =
        (error.chain()).filter_map(|cause| cause.downcast_ref().map(minijinja::Error::kind));
    let what = match kinds.any(|kind| kind == minijinja::ErrorKind::OutOfFuel) {
        true => format!("passed the limit of {steps} steps; make it loop less, or build less text"),
        false => "failed".to_owned(),
    };
    // A template that includes itself gives the same cause at every level.
    let mut causes: Vec<_> = error.chain().map(ToString::to_string).collect();
    causes.dedup();
    anyhow!("the template {name} {what}: {}", causes.join(": "))
}

/// Reads every `.jinja` file, so that a replacement can include files of its own.
fn read_folder(folder: &Path) -> Result<BTreeMap<String, String>> {
    let cannot_read = || format!("cannot read the templates in {}", folder.display());
    let mut sources = BTreeMap::new();
    for entry in fs::read_dir(folder).with_context(cannot_read)? {
        let entry = entry.with_context(cannot_read)?;
        let name = entry.file_name().to_string_lossy().to_lowercase();
        if name.ends_with(".jinja") {
            sources.insert(name, read_unicode(&entry.path())?);
        }
    }
    let names = BUILT_IN.map(|(name, _)| name);
    ensure!(
        names.iter().any(|name| sources.contains_key(*name)),
        "{} replaces no template; name a file one of: {}",
        folder.display(),
        names.join(", ")
    );
    let is_used = |name: &String| {
        names.contains(&&**name) || sources.values().any(|source| source.contains(name))
    };
    if let Some(stray) = sources.keys().find(|name| !is_used(name)) {
        return Err(anyhow!(
            "no template includes {}; to replace one, name it one of: {}",
            folder.join(stray).display(),
            names.join(", ")
        ));
    }
    Ok(sources)
}
