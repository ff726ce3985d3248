//! Terms and conditions as text.
//!
//! A column has no qualifier, so the text fits a query on the table under any alias. Only inside a
//! subquery does a column of an outer row take its table's name.

use super::condition::Condition;
use super::term::{Source, Term};
use crate::csharp::Operator;
use crate::model::{Literal, Schema, same_name};
use crate::tsql::{quote_name, table_name};

#[derive(Clone)]
pub struct Printer<'a> {
    schema: &'a Schema,
    /// The path and the qualifier of each row in scope, the innermost last.
    rows: Vec<(String, String)>,
}

impl<'a> Printer<'a> {
    pub fn new(schema: &'a Schema, table: usize) -> Self {
        let rows = vec![(String::new(), schema.tables[table].name.name.clone())];
        Self { schema, rows }
    }

    /// Fit to stand beside an AND.
    pub fn conjunct(&self, condition: &Condition) -> Option<String> {
        let sql = self.condition(condition)?;
        Some(match condition {
            Condition::Joined(_, false) => format!("({sql})"),
            _ => sql,
        })
    }

    pub fn condition(&self, condition: &Condition) -> Option<String> {
        let not = |holds: &bool| if *holds { "" } else { "NOT " };
        Some(match condition {
            Condition::Always(holds) => format!("1 = {}", u8::from(*holds)),
            Condition::Written(sql) => sql.clone(),
            Condition::Null(term, holds) => format!("{} IS {}NULL", self.term(term)?, not(holds)),
            Condition::In(term, literals, holds) => {
                let listed = literals.iter().map(literal).collect::<Option<Vec<_>>>()?;
                let term = self.operand(term, '=')?;
                match (&listed[..], holds) {
                    ([only], true) => format!("{term} = {only}"),
                    ([only], false) => format!("{term} <> {only}"),
                    _ => format!("{term} {}IN ({})", not(holds), listed.join(", ")),
                }
            }
            Condition::Like(term, pattern, holds) => {
                let pattern = literal(&Literal::Text(pattern.clone()))?;
                format!("{} {}LIKE {pattern}", self.term(term)?, not(holds))
            }
            Condition::Compare(left, operator, right) => {
                let (left, right) = (self.operand(left, '=')?, self.operand(right, '=')?);
                format!("{left} {} {right}", symbol(*operator))
            }
            Condition::Within(source, inner, holds) => {
                let key = Term::Column(source.key.clone());
                // One NULL in the list would keep every row out of a NOT IN.
                let is_known = Condition::any([Condition::Always(*holds), key.is_null().not()]);
                let rows = Condition::all([(**inner).clone(), is_known]);
                let query = self.query(source, rows, |inside| inside.term(&key))?;
                format!("{} {}IN {query}", self.term(&source.outer)?, not(holds))
            }
            Condition::Joined(parts, all) => {
                let parts = parts.iter().map(|part| match part {
                    Condition::Joined(..) => Some(format!("({})", self.condition(part)?)),
                    _ => self.condition(part),
                });
                (parts.collect::<Option<Vec<_>>>()?).join(if *all { " AND " } else { " OR " })
            }
        })
    }

    pub fn term(&self, term: &Term) -> Option<String> {
        let call = |name: &str, arguments: &[Term]| {
            let arguments = arguments.iter().map(|argument| self.term(argument));
            let arguments = arguments.collect::<Option<Vec<_>>>()?;
            Some(format!("{name}({})", arguments.join(", ")))
        };
        let linked = |source: &Source| {
            let key = Term::Column(source.key.clone());
            Condition::Compare(key, Operator::Equal, source.outer.clone())
        };
        Some(match term {
            Term::Null => "NULL".to_owned(),
            Term::Literal(value) => literal(value)?,
            Term::Word(word) => word.clone(),
            Term::Column(cell) => {
                let at = self.rows.iter().position(|(path, _)| *path == cell.path)?;
                match at + 1 == self.rows.len() {
                    true => quote_name(&cell.name).into_owned(),
                    false => format!(
                        "{}.{}",
                        quote_name(&self.rows[at].1),
                        quote_name(&cell.name)
                    ),
                }
            }
            Term::Call(name, arguments) => call(name, arguments)?,
            Term::Concat(parts) => call("CONCAT", parts)?,
            Term::Infix(left, operator, right) => {
                let left = self.operand(left, *operator)?;
                let is_tighter = matches!(**right, Term::Infix(_, '*' | '/' | '%', _))
                    && matches!(operator, '+' | '-');
                match matches!(**right, Term::Infix(..)) && !is_tighter {
                    true => format!("{left} {operator} ({})", self.term(right)?),
                    false => format!("{left} {operator} {}", self.term(right)?),
                }
            }
            Term::Cast(inner, to) => format!("CAST({} AS {to})", self.term(inner)?),
            Term::Case(..) => match &fallbacks(term)[..] {
                [_] => self.case(term)?,
                several => call("COALESCE", several)?,
            },
            Term::Select(source, value) => {
                self.query(source, linked(source), |inside| inside.term(value))?
            }
            Term::Total(source, condition, value) => {
                let rows = Condition::all([linked(source), (**condition).clone()]);
                self.query(source, rows, |inside| match value {
                    Some(value) => Some(format!("COALESCE(SUM({}), 0)", inside.term(value)?)),
                    None => Some("COUNT(*)".to_owned()),
                })?
            }
        })
    }

    /// A term on the left of an operator.
    fn operand(&self, term: &Term, outer: char) -> Option<String> {
        let is_bare = match term {
            Term::Infix(_, own @ ('&' | '|' | '^'), _) => *own == outer,
            Term::Infix(_, '+' | '-', _) => matches!(outer, '+' | '-' | '='),
            _ => true,
        };
        let sql = self.term(term)?;
        Some(if is_bare { sql } else { format!("({sql})") })
    }

    fn case(&self, mut rest: &Term) -> Option<String> {
        let mut sql = "CASE".to_owned();
        while let Term::Case(when, then, otherwise) = rest {
            sql += &format!(" WHEN {} THEN {}", self.condition(when)?, self.term(then)?);
            rest = otherwise;
        }
        if *rest != Term::Null {
            sql += &format!(" ELSE {}", self.term(rest)?);
        }
        Some(sql + " END")
    }

    /// `None` inside a subquery on the same rows, since its columns could not be told from these.
    fn query(
        &self,
        source: &Source,
        rows: Condition,
        item: impl Fn(&Self) -> Option<String>,
    ) -> Option<String> {
        if self.rows.iter().any(|(path, _)| *path == source.key.path) {
            return None;
        }
        let table = &self.schema.tables[source.table];
        let (mut from, mut qualifier) = (table_name(table), table.name.name.clone());
        if self.rows.iter().any(|(_, own)| same_name(own, &qualifier)) {
            qualifier = format!("t{}", self.rows.len());
            from = format!("{from} {qualifier}");
        }
        let mut inside = self.clone();
        inside.rows.push((source.key.path.clone(), qualifier));
        let clause = match Condition::all([rows, source.only.clone()]) {
            Condition::Always(true) => String::new(),
            rows => format!(" WHERE {}", inside.condition(&rows)?),
        };
        Some(format!("(SELECT {} FROM {from}{clause})", item(&inside)?))
    }
}

/// The arguments of the COALESCE that a term amounts to.
pub fn fallbacks(term: &Term) -> Vec<Term> {
    match term {
        Term::Case(when, then, otherwise) if **when == otherwise.is_null() => {
            [fallbacks(otherwise), fallbacks(then)].concat()
        }
        Term::Case(when, then, otherwise) if when.not() == then.is_null() => {
            [fallbacks(then), fallbacks(otherwise)].concat()
        }
        _ => vec![term.clone()],
    }
}

/// `None` for a text with a line break or the like, which a one-line comment cannot hold.
fn literal(literal: &Literal) -> Option<String> {
    Some(literal.to_string()).filter(|text| !text.contains(char::is_control))
}

fn symbol(operator: Operator) -> &'static str {
    match operator {
        Operator::Equal => "=",
        Operator::NotEqual => "<>",
        Operator::Less => "<",
        Operator::LessOrEqual => "<=",
        Operator::Greater => ">",
        _ => ">=",
    }
}
