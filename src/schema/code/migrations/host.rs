//! What all libraries have in common when their migrations run: the ways to reach SQL.

use super::arguments::names;
use super::change::Change;
use super::plan::{Action, Origin, Plan};
use super::{Library, Runner};
use crate::csharp::eval::{Host, PackageCall, Value};
use crate::csharp::{Expr, ExprKind, Index, Member, Operator, Type};
use crate::model::{ObjectName, is_among};

/// The methods of Dapper and of Entity Framework that run their first argument.
const EXECUTING: &str = "Execute ExecuteAsync ExecuteSqlCommand ExecuteSqlRaw ExecuteSqlRawAsync";

pub(super) struct Migrating<'i, L> {
    pub plan: Plan<'i>,
    pub library: L,
}

impl<'i, L: Library> Migrating<'i, L> {
    pub fn new(plan: Plan<'i>) -> Self {
        let library = L::default();
        Self { plan, library }
    }
}

impl<'i, L: Library> Host<'i> for Migrating<'i, L> {
    const HIDES_EXTENSIONS: bool = true;

    fn call(runner: &mut Runner<'i, L>, call: &PackageCall<'i>) -> Option<Value<'i>> {
        L::call(runner, call).or_else(|| runner.reach_sql(call))
    }

    fn property(runner: &mut Runner<'i, L>, handle: usize, name: &str) -> Value<'i> {
        runner.host.library.property(handle, name)
    }

    fn element(&mut self, handle: usize, key: &Value<'i>) -> Value<'i> {
        self.library.element(handle, key)
    }

    fn constant(name: &str) -> Option<Value<'i>> {
        L::constant(name)
    }

    fn replaces(index: &Index, method: &Member) -> bool {
        L::replaces(index, method)
    }

    fn fits(&self, handle: usize, ty: &Type) -> bool {
        self.library.fits(handle, ty)
    }

    /// A call that cannot be followed may change a table if it is given a builder or the migration,
    /// and is then reported. It returns its builder, so that the rest of the chain is still read.
    fn unfollowed(runner: &mut Runner<'i, L>, call: &PackageCall<'i>) -> Value<'i> {
        let operands = || [&call.target].into_iter().chain(&call.arguments);
        let builder = operands().find_map(Value::as_handle);
        if builder.is_some() || operands().any(|value| runner.is_migration(value)) {
            let table = builder.and_then(|builder| runner.host.library.table_of(builder));
            let what = format!("a call of {}, which cannot be followed", call.name);
            let origin = runner.origin(call);
            runner.host.plan.doubt(&origin, table, what);
        }
        // An extension method has its receiver as the first argument.
        let receiver = match call.syntax.target {
            Some(_) => call.target.clone(),
            None => call.argument(0),
        };
        receiver.as_handle().map_or(Value::Unknown, Value::Handle)
    }
}

impl<'i, L: Library> Runner<'i, L> {
    pub(super) fn origin(&mut self, call: &PackageCall) -> Origin {
        let location = self.index.location_at(call.scope, call.line);
        let certain = !self.in_doubt();
        self.host.plan.origin(location, certain)
    }

    pub(super) fn is_migration(&self, value: &Value) -> bool {
        let is_own = |ty: &Type| ty.declared().is_some();
        matches!(value, Value::Object(object)
            if is_own(&object.ty) && !self.index.methods_named(&object.ty, "Up").is_empty())
    }

    /// Adds what the call does. `None` is a table or changes that could not be worked out.
    pub(super) fn record(
        &mut self,
        call: &PackageCall,
        table: Option<ObjectName>,
        changes: Option<Vec<Change>>,
    ) {
        let (origin, plan) = (self.origin(call), &mut self.host.plan);
        match (table, changes) {
            (Some(table), Some(changes)) => {
                changes
                    .into_iter()
                    .for_each(|change| plan.change(&origin, &table, change));
            }
            (table, _) => {
                let what = format!("{}, whose arguments are known only at run time", call.name);
                plan.doubt(&origin, table, what);
            }
        }
    }

    /// The columns of `t => t.A` or `t => new { t.A, t.B }`, where each property gives a name.
    pub(super) fn selected(
        &mut self,
        selector: &Value<'i>,
        table: &Value<'i>,
    ) -> Option<Vec<String>> {
        let selected = self.invoke(selector, vec![table.clone()]).ok()?;
        let columns: Option<Vec<_>> = match self.type_of(&selected) {
            Type::Fields(fields) => fields.iter().map(|own| selected.field(&own.0)).collect(),
            _ => Some(vec![selected]),
        };
        names(&columns?)
    }

    /// Runs the SQL that is the call's first argument.
    pub(super) fn sql(&mut self, call: &PackageCall<'i>) {
        let origin = self.origin(call);
        self.sql_from(&origin, call, &call.argument(0));
    }

    /// Where the text is not known, its written parts still show whether it only changes rows.
    pub(super) fn sql_from(&mut self, origin: &Origin, call: &PackageCall<'i>, text: &Value) {
        let written = call.written.first();
        let parts = written.map_or(Vec::new(), |own| written_parts(self.index, &own.value));
        let plan = &mut self.host.plan;
        match text.as_text() {
            Some(text) => plan.add(origin, Action::Sql(text.to_owned())),
            None if parts.iter().flatten().any(|part| part.contains(' ')) => {
                plan.add(origin, Action::PartOfSql(parts));
            }
            None => plan.doubt(origin, None, "SQL whose text is known only at run time"),
        }
    }

    /// The name of a file or resource in the first argument, or as much of its end as is written.
    pub(super) fn file_name(&self, call: &PackageCall<'i>) -> Option<String> {
        let written = || written_parts(self.index, &call.written.first()?.value).pop()?;
        let name = call.arguments.first()?.as_text().map(str::to_owned);
        // An extension alone names no file.
        name.or_else(written)
            .filter(|name| name.rfind('.') != Some(0))
    }

    /// Files, resources and commands. A stream or a reader stands for its text.
    fn reach_sql(&mut self, call: &PackageCall<'i>) -> Option<Value<'i>> {
        let is_on = |class| call.target.is_symbol(class);
        let made_from = || match &call.target {
            Value::Object(object) => Some(object.package_argument(0)),
            _ => None,
        };
        Some(match call.name {
            "GetString" => {
                let name = call.arguments.first()?.as_text()?;
                Value::text(self.host.plan.resources.string(call.scope, name)?)
            }
            "GetManifestResourceStream" | "ReadAllText" | "OpenRead" | "OpenText" => {
                let last = call.arguments.last().and_then(Value::as_text);
                let last = last.filter(|_| !is_on("File")).map(str::to_owned);
                let name = last.or_else(|| self.file_name(call))?;
                let plan = &mut self.host.plan;
                let path = plan.resources.find(call.scope, &name).ok()?;
                plan.replay.files.insert(path.as_path().into());
                Value::text(plan.resources.read(&path)?)
            }
            "ReadToEnd" => made_from()?,
            // Code that splits a script at `GO` gets it whole, since the replay knows `GO` itself.
            "Split" => {
                let mut texts = [call.target.clone(), call.argument(0), call.argument(1)];
                match &call.target {
                    Value::Symbol(_) if is_on("Regex") => texts.rotate_left(1),
                    Value::Object(_) => texts = [call.argument(0), made_from()?, Value::Unknown],
                    _ => {}
                }
                let [script, separators, _] = texts;
                let separators = names(&[separators])?;
                (separators.iter().all(|own| is_batch_end(own))).then(|| self.list_of([script]))?
            }
            "Combine" | "Join" if is_on("Path") => {
                let known = call.arguments.iter().rev().map_while(Value::as_text);
                let mut parts = Vec::from_iter(known);
                parts.reverse();
                Value::text(Some(parts.join("/")).filter(|path| !path.is_empty())?)
            }
            "Parse" if is_on("Guid") => call.argument(0),
            "CreateCommand" => self
                .instantiate(Type::named("DbCommand", Vec::new()))
                .ok()?,
            "ExecuteNonQuery" | "ExecuteNonQueryAsync" => {
                let text = call.target.field("CommandText").or_else(made_from)?;
                let origin = self.origin(call);
                self.sql_from(&origin, call, &text);
                Value::Unknown
            }
            name if is_among(EXECUTING, name)
                && !call.target.is_known()
                && call.argument(0).as_text().is_some() =>
            {
                self.sql(call);
                Value::Unknown
            }
            _ => return None,
        })
    }
}

/// Whether the text or pattern has the word `GO`, where `\s` and `\b` are no letters.
fn is_batch_end(separator: &str) -> bool {
    let bare = separator.split('\\').enumerate();
    let mut pieces = bare.map(|(at, piece)| piece.get(usize::from(at > 0)..).unwrap_or_default());
    pieces.any(|piece| {
        piece
            .split(|letter: char| !letter.is_alphabetic())
            .any(|word| word.eq_ignore_ascii_case("go"))
    })
}

/// The pieces from which a string is put together. `None` is one that is not a constant.
fn written_parts(index: &Index, expr: &Expr) -> Vec<Option<String>> {
    let all = |parts: &[&Expr]| {
        let parts = parts.iter().flat_map(|part| written_parts(index, part));
        parts.collect()
    };
    match (index.constant(expr), &expr.kind) {
        (Some(constant), _) => vec![constant.display()],
        (_, ExprKind::Binary(Operator::Add, a, b)) => all(&[a, b]),
        (_, ExprKind::Interpolated(parts)) => all(&Vec::from_iter(parts)),
        (_, ExprKind::Call(call)) if call.name == "Format" => {
            let format = call.argument(0).and_then(|format| index.constant(format));
            let format = format.and_then(|format| format.display());
            let pieces = format.iter().flat_map(|text| text.split(['{', '}']));
            let is_text = [true, false].into_iter().cycle();
            (pieces.zip(is_text))
                .map(|(piece, is_text)| is_text.then(|| piece.to_owned()))
                .collect()
        }
        _ => vec![None],
    }
}
