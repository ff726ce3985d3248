//! Schema linking: which tables a prompt needs, given some names or a question.
//!
//! `request`, `names` and `reply` find tables as people and models write them, and `routes` finds
//! what joins them in the `graph`. For a question, `index` knows each table's words and `ranking`
//! spreads their scores along the joins. Tables, terms and saved queries are known by their
//! position in the model.

mod examples;
mod graph;
mod index;
mod lists;
mod names;
mod phrases;
mod ranking;
mod reply;
mod request;
mod roles;
mod routes;
mod search;
mod words;

use std::sync::OnceLock;

use anyhow::Result;

use graph::JoinGraph;
use index::WordIndex;
pub use names::find_table_or_column;
pub use reply::catalog_prompt;
use routes::Connection;
pub use search::{matching_columns, matching_routines, matching_tables};

use crate::model::Model;
use crate::render::Scope;

/// Selects from one model, which every call must pass again.
#[derive(Default)]
pub struct Linker {
    graph: OnceLock<JoinGraph>,
    index: OnceLock<WordIndex>,
    /// The tables that each term mentions.
    term_tables: OnceLock<Vec<Vec<usize>>>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Selection {
    /// Best first.
    pub tables: Vec<usize>,
    /// How the named ones among them are joined.
    pub connection: Connection,
    /// What a reply said beside the names that were taken.
    pub passed_over: Vec<String>,
    terms: Vec<usize>,
    examples: Vec<usize>,
}

impl Linker {
    /// The named tables, then those that join them. One text may hold several names, or a reply.
    pub fn by_names(&self, model: &Model, texts: &[impl AsRef<str>]) -> Result<Selection> {
        let (named, passed_over) = request::resolve(&model.tables, texts)?;
        Ok(self.joined(model, &named, passed_over))
    }

    /// The first `limit` tables that a model's reply names, and those that join them. Nobody is
    /// there to mend a misspelt name, so it is taken. `None` if the reply names no table.
    pub fn by_reply(&self, model: &Model, reply: &str, limit: usize) -> Option<Selection> {
        let reading = reply::read(&model.tables, reply);
        let (mut named, mut passed_over) = (reading.tables, reading.passed_over);
        for (name, table) in reading.misspelt {
            passed_over.push(request::spelling(&name, &model.tables[table]));
            named.extend((!named.contains(&table)).then_some(table));
        }
        if named.len() > limit {
            let extra = table_names(model, &named.split_off(limit)).join(", ");
            passed_over.push(format!("{extra}, beyond the limit of {limit}"));
        }
        (!named.is_empty()).then(|| self.joined(model, &named, passed_over))
    }

    fn joined(&self, model: &Model, named: &[usize], passed_over: Vec<String>) -> Selection {
        let connection = routes::connect(self.graph(model), &model.tables, named);
        let tables = [named, &connection.added].concat();
        // With no question to go by, a term about no table may apply to any.
        let applies = |_, own: &[usize]| own.is_empty() || own.iter().any(|t| tables.contains(t));
        Selection {
            terms: self.terms_where(model, applies),
            examples: examples::fitting(model, &tables, &[]),
            tables,
            connection,
            passed_over,
        }
    }

    /// At most `limit` tables, and none when no word of the question is known.
    pub fn by_question(&self, model: &Model, question: &str, limit: usize) -> Selection {
        let graph = self.graph(model);
        let index = self.index.get_or_init(|| WordIndex::new(model, graph));
        let asked = words::asked(question);
        let is_asked =
            |at: usize| words::has_phrase(&asked, &words::content(&model.terms[at].name));
        let asked_terms = self.terms_where(model, |at, _| is_asked(at));
        // The tables that the author of a term or a query named are surer than any ranking.
        let (mut text, mut sure) = (question.to_owned(), Vec::new());
        for term in asked_terms.iter().map(|&at| &model.terms[at]) {
            text.extend([". ", &term.definition]);
            sure.extend((0..model.tables.len()).filter(|&at| term.names(&model.tables[at])));
        }
        let stems = words::stems(question);
        sure.extend(examples::asked_tables(model, &stems));
        let tables = ranking::best_tables(&text, &sure, &model.tables, index, graph, limit);
        Selection {
            terms: self.terms_where(model, |at, own| {
                asked_terms.contains(&at) || own.iter().any(|table| tables.contains(table))
            }),
            examples: examples::fitting(model, &tables, &stems),
            tables,
            ..Selection::default()
        }
    }

    fn graph(&self, model: &Model) -> &JoinGraph {
        self.graph.get_or_init(|| JoinGraph::new(&model.tables))
    }

    /// `applies` gets a term's position, and the tables that it mentions.
    fn terms_where(&self, model: &Model, applies: impl Fn(usize, &[usize]) -> bool) -> Vec<usize> {
        let mentioned = self.term_tables.get_or_init(|| {
            let terms = model.terms.iter();
            terms.map(|term| term.mentioned(&model.tables)).collect()
        });
        (0..mentioned.len())
            .filter(|&at| applies(at, &mentioned[at]))
            .collect()
    }
}

impl Selection {
    pub fn scope<'a>(&self, model: &'a Model) -> Scope<'a> {
        let tables = self.tables.iter().map(|&at| &model.tables[at]).collect();
        let mut scope = Scope::whole(model).only(tables);
        scope.terms = self.terms.iter().map(|&at| &model.terms[at]).collect();
        scope.examples = (self.examples.iter().map(|&at| &model.queries[at])).collect();
        scope
    }

    /// Where the joins between the named tables are in doubt.
    pub fn doubts(&self, model: &Model) -> Vec<String> {
        let name = |at: usize| &model.tables[at].name;
        let guessed = self
            .connection
            .guessed
            .iter()
            .map(|(child, column, parent)| {
                let (column, parent) = (name(*child).column(column), name(*parent));
                format!("only its name suggests that {column} points to {parent}")
            });
        let unjoined = self.connection.unjoined.iter().map(|&(table, parent)| {
            let shared =
                parent.map(|at| format!("; like one of them, it has a key to {}", name(at)));
            let (table, shared) = (name(table), shared.unwrap_or_default());
            format!("no known join leads to {table} from the tables before it{shared}")
        });
        guessed.chain(unjoined).collect()
    }
}

/// As `schema.name`.
pub fn table_names(model: &Model, tables: &[usize]) -> Vec<String> {
    tables
        .iter()
        .map(|&at| model.tables[at].name.to_string())
        .collect()
}
