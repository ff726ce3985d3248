//! The steps that the commands which read sources share, with their progress and warnings.

use anyhow::Result;

use super::terminal;
use crate::artifacts::{Artifacts, Recorded};
use crate::compile::{self, Compilation, Step};
use crate::config::{RenderSettings, SourceSettings, TokenizerChoice};
use crate::drift;
use crate::model::{StaleNote, Warning};
use crate::query;
use crate::render::{Renderer, Tokenizer};

/// Up to this many C# files, the tokenizer is loaded beside the compile, which takes no longer.
/// Past it, the tokenizer waits for the memory that the compile gives back.
const MAX_FILES_BESIDE_TOKENIZER: usize = 1000;

pub struct Rendered {
    pub compilation: Compilation,
    pub renderer: Renderer,
    pub artifacts: Artifacts,
    /// What is wrong with saved queries. These are among the stale notes too.
    pub faulty_queries: Vec<StaleNote>,
}

/// Compiles the sources and prints the warnings.
pub fn compile(sources: &SourceSettings) -> Result<Compilation> {
    Ok(compile_and_check_queries(sources, None)?.0)
}

fn compile_and_check_queries(
    sources: &SourceSettings,
    tokenizer: Option<&TokenizerChoice>,
) -> Result<(Compilation, Vec<StaleNote>)> {
    let mut warnings = Vec::new();
    let spinner = terminal::spinner();
    let progress = |step| {
        spinner.set_message(match step {
            Step::Code => "Reading the code",
            Step::Schema { .. } => "Reading the schema",
            Step::Meanings | Step::Finishing => "Working out what the columns mean",
        });
        if let Step::Schema {
            code_files: ..=MAX_FILES_BESIDE_TOKENIZER,
        }
        | Step::Finishing = step
        {
            tokenizer.into_iter().for_each(Tokenizer::preload);
        }
    };
    let compilation = compile::compile(sources, &mut warnings, &progress);
    drop(spinner);
    // They come before any error, which they often explain.
    terminal::warnings(&warnings);
    let mut compilation = compilation?;
    let faults = query::save(&compilation.queries, &mut compilation.model)?;
    compilation.reasoning.stale_notes.extend(faults.clone());
    Ok((compilation, faults))
}

/// Makes every artifact in memory, with the ledgers of the earlier builds.
pub fn compile_and_render<'a>(
    sources: &SourceSettings,
    rendering: &RenderSettings,
    earlier: impl IntoIterator<Item = &'a Recorded>,
) -> Result<Rendered> {
    let compilation = compile_and_check_queries(sources, Some(&rendering.tokenizer));
    let renderer = Renderer::new(rendering)?;
    let (mut compilation, faulty_queries) = compilation?;
    let models = Vec::from_iter(earlier.into_iter().map(|build| &build.model));
    let stale = drift::continue_from(&models, &mut compilation.model);
    let warnings = Vec::from_iter(stale.iter().map(Warning::from));
    terminal::warnings(&warnings);
    compile::check_strict(sources, &warnings)?;
    compilation.inputs.warning_count += warnings.len();
    compilation.reasoning.stale_notes.extend(stale);

    let spinner = terminal::spinner().with_message("Rendering and counting tokens");
    let languages = &sources.code.languages;
    let artifacts = Artifacts::render(&compilation.model, &renderer, rendering.budget, languages)?;
    drop(spinner);
    Ok(Rendered {
        compilation,
        renderer,
        artifacts,
        faulty_queries,
    })
}
