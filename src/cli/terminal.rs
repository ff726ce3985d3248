//! Results go to stdout; progress, warnings and errors to stderr.

use std::fmt::Display;
use std::io::{self, ErrorKind, IsTerminal, Write};
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use clap::builder::styling::{AnsiColor, Style};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde::Serialize;

use crate::model::{UNDECODED, Warning};
use crate::render::is_unprintable;
use crate::sources::{pretty_json, read_unicode, read_unicode_from};

const SPINNER_TICK: Duration = Duration::from_millis(100);

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
}

/// The text of the file, or of standard input when there is none or it is `-`.
pub fn read_query(file: Option<&Path>) -> Result<String> {
    if let Some(file) = file.filter(|file| *file != "-") {
        return read_unicode(file);
    }
    ensure!(
        file.is_some() || !io::stdin().is_terminal(),
        "there is no query; name a file that has it, or pipe it in"
    );
    read_unicode_from(io::stdin()).context("cannot read standard input")
}

/// A reader that has closed the pipe has all that it wants, so that is no error.
pub fn print(text: &str) -> Result<()> {
    let mut stdout = io::stdout().lock();
    match stdout
        .write_all(text.as_bytes())
        .and_then(|()| stdout.flush())
    {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        result => result.context("cannot write to standard output"),
    }
}

pub fn print_json(value: &impl Serialize) -> Result<()> {
    print(&pretty_json(value)?)
}

pub fn error(error: &anyhow::Error) {
    // Some list several faults.
    for line in format!("{error:#}").lines() {
        report("error", AnsiColor::Red, line);
    }
}

/// A gate that did not pass.
pub fn failure(message: impl Display) {
    report("failed", AnsiColor::Red, message);
}

pub fn warnings(warnings: &[Warning]) {
    warnings.iter().for_each(warning);
}

pub fn warning(message: impl Display) {
    report("warning", AnsiColor::Yellow, message);
}

pub fn note(message: impl Display) {
    report("note", AnsiColor::Cyan, message);
}

fn report(label: &str, colour: AnsiColor, message: impl Display) {
    let style = Style::new().bold().fg_color(Some(colour.into()));
    let message = escaped(&message.to_string());
    // There is nowhere left to report a failure to write here.
    let _ = writeln!(anstream::stderr(), "{style}{label}:{style:#} {message}");
}

/// The text on one line. A name may have a line break, and a CI obeys lines such as `::error::`.
pub fn escaped(text: &str) -> String {
    let mut line = String::new();
    for letter in text.chars() {
        match letter {
            UNDECODED => line.push(char::REPLACEMENT_CHARACTER),
            _ if is_unprintable(letter) => line.extend(letter.escape_default()),
            _ => line.push(letter),
        }
    }
    line
}

/// Shows only on a terminal, and clears itself when dropped.
pub fn spinner() -> ProgressBar {
    let spinner = ProgressBar::new_spinner()
        .with_style(drawable(ProgressStyle::default_spinner()))
        .with_finish(ProgressFinish::AndClear);
    spinner.enable_steady_tick(SPINNER_TICK);
    spinner
}

/// As [`spinner`], for a known number of steps.
pub fn progress(message: &'static str, steps: usize) -> ProgressBar {
    let bar = spinner().with_message(message);
    bar.set_length(steps as u64);
    let style = ProgressStyle::with_template("{spinner} {msg} {bar:30} {pos}/{len}, {eta} left");
    bar.with_style(drawable(
        style.unwrap_or_else(|_| ProgressStyle::default_bar()),
    ))
}

/// The fonts of Windows's older console lack the Braille dots that a spinner is drawn with.
fn drawable(style: ProgressStyle) -> ProgressStyle {
    match cfg!(windows) {
        true => style.tick_chars(r"|/-\ "),
        false => style,
    }
}

/// `1 table`, `3,550 columns`
pub fn quantity(count: usize, noun: &str) -> String {
    let plural = if count == 1 { "" } else { "s" };
    format!("{} {noun}{plural}", thousands(count))
}

pub fn thousands(number: usize) -> String {
    indicatif::HumanCount(number as u64).to_string()
}
