//! How long a question takes once the artifacts are loaded, beside the cost of loading them.
//!
//! `cargo bench --bench questions -- ARTIFACTS QUESTIONS`, with a folder that `build` wrote and a
//! file with a question on each line.

use std::error::Error;
use std::hint::black_box;
use std::time::{Duration, Instant};
use std::{env, fs};

use schemagloss::Database;

const LIMIT: usize = 10;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = env::args().skip(1).filter(|a| a != "--bench").collect();
    let [folder, file] = &arguments[..] else {
        println!("skipped: pass a folder of artifacts and a file of questions");
        return Ok(());
    };
    let text = fs::read_to_string(file)?;
    let first = text.lines().next().ok_or("the file has no question")?;

    let start = Instant::now();
    let database = Database::load(folder)?;
    // The first question builds the index.
    black_box(database.select_for_question(first, LIMIT));
    let loading = start.elapsed();

    let (mut picking, mut in_all) = (Vec::new(), Vec::new());
    for question in text.lines() {
        let start = Instant::now();
        let selection = database.select_for_question(question, LIMIT);
        picking.push(start.elapsed());
        black_box(selection.prompt(None)?);
        in_all.push(start.elapsed());
    }
    println!("{} questions; loading took {loading:.1?}", picking.len());
    report("picking tables", picking, loading);
    report("with the prompt and its count", in_all, loading);
    Ok(())
}

fn report(step: &str, mut times: Vec<Duration>, loading: Duration) {
    times.sort();
    let (median, slow) = (times[times.len() / 2], times[times.len() * 99 / 100]);
    let ratio = loading.div_duration_f64(median);
    println!("{step}: median {median:.2?}, 99th percentile {slow:.2?}, 1/{ratio:.0} of loading");
}
