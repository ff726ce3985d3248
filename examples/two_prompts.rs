//! Compiles the example shop, and prints a prompt for some tables and one for a question.
//!
//! Run it from the repository's root: `cargo run --example two_prompts`

use schemagloss::{Database, Error, Options};

fn main() -> Result<(), Error> {
    let database = Database::compile(&Options::new().config("schemagloss.toml"))?;
    let whole = database.prompt(None)?;
    println!(
        "The whole prompt takes {} tokens in {}.",
        whole.tokens, whole.tokenizer
    );

    let named = database.select(&["orders", "[dbo].[Products]"])?;
    println!("Added to join them: {:?}", named.added());
    println!("{}", named.prompt(None)?.text);

    let picked = database.select_for_question("How many active partners are there?", 4);
    println!("Picked for the question: {:?}", picked.tables());
    println!("{}", picked.prompt(Some(1000))?.text);
    Ok(())
}
