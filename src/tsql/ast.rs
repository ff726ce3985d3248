//! What the parser keeps of a statement. Chains of operators, joins and unions are flat lists, so
//! that only nesting, which the parser limits, makes a tree deep.

use std::ops::Range;

use super::{Name, SyntaxError};
use crate::model::PeriodBound;

/// One statement. Control flow stays flat: the statement that an `If` guards is the next one.
#[derive(Debug, Clone, PartialEq)]
pub enum Statement {
    If(Expr),
    Else,
    While(Expr),
    Begin,
    BeginCatch,
    End,
    Return(Option<Expr>),
    Goto(String),
    Label(String),
    SetNoExec(bool),
    /// `GO`.
    EndOfBatch,
    Declare(Vec<Declaration>),
    /// `SET @variable = value`.
    Assign(String, Expr),
    Cursor(String, Query),
    /// `FETCH cursor INTO variables`.
    Fetch(String, Vec<String>),
    Execute(Execute),
    /// `EXEC (text)`.
    ExecuteText(Expr),
    Select(Query),
    Change(Box<Change>),
    /// `DBCC CHECKIDENT`.
    Reseed(Name),
    Use(String),
    /// With its collation, if it names one.
    CreateDatabase(String, Option<String>),
    /// `ALTER DATABASE … COLLATE`.
    Collate(String, String),
    /// `ALTER DATABASE … SET COMPATIBILITY_LEVEL`.
    CompatibilityLevel(String, u16),
    Transaction(Transaction),
    Define(Definition),
    /// `CREATE SCHEMA` with statements inside it, each with its offset.
    Schema(String, Vec<(usize, Statement)>),
    Unreadable(Subject, SyntaxError),
    /// Anything that bears on neither the schema nor its links.
    Other,
}

/// Each with the name of the transaction or the savepoint, if it gives one.
#[derive(Debug, Clone, PartialEq)]
pub enum Transaction {
    Begin(Option<String>),
    Save(Option<String>),
    Rollback(Option<String>),
    Commit,
}

/// What a statement that could not be read might have changed.
#[derive(Debug, Clone, PartialEq)]
pub enum Subject {
    Schema,
    Rows(Name),
    /// It only selects.
    Query,
    Nothing,
}

/// A statement that creates, changes or drops an object.
#[derive(Debug, Clone, PartialEq)]
pub enum Definition {
    CreateTable(Name, Vec<TableElement>),
    AlterTable(Name, Alteration),
    CreateIndex(Name, Box<Constraint>),
    /// Each index's table and name.
    DropIndexes(Vec<(Name, String)>),
    /// A view, procedure, function or trigger, with the whole text of its statement.
    CreateModule(ObjectKind, Name, String),
    /// An alias type with its base type and nullability, or a CLR type with neither.
    CreateType(Name, Option<DataType>, Option<bool>),
    /// With the names of its columns.
    CreateTableType(Name, Vec<String>),
    CreateSynonym(Name, Name),
    CreateSchema(String),
    /// `ALTER SCHEMA schema TRANSFER object`.
    Transfer(String, ObjectKind, Name),
    Drop(ObjectKind, Vec<Name>),
    Policy(Name, PolicyChange),
}

/// CREATE or ALTER SECURITY POLICY.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct PolicyChange {
    pub is_new: bool,
    /// Each table whose filter predicate is set, or else dropped.
    pub filters: Vec<(Name, bool)>,
    pub enabled: Option<bool>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ObjectKind {
    Table,
    View,
    Procedure,
    Function,
    Trigger,
    Synonym,
    Type,
    Policy,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Alteration {
    /// `checked` is false under `WITH NOCHECK`.
    Add {
        elements: Vec<TableElement>,
        checked: bool,
    },
    AlterColumn(Box<ColumnDefinition>),
    SetMasked(String, bool),
    SetHidden(String, bool),
    /// `ALTER INDEX … DISABLE` or `REBUILD`. No name stands for `ALL`.
    EnableIndex(Option<String>, bool),
    Drop {
        columns: Vec<String>,
        constraints: Vec<String>,
    },
    /// `[NO]CHECK CONSTRAINT`. No names stands for `ALL`.
    Enable {
        constraints: Vec<String>,
        enabled: bool,
        checked: bool,
    },
    /// `ENABLE` or `DISABLE TRIGGER`. No names stands for `ALL`.
    EnableTriggers(Vec<String>, bool),
    SetVersioning(Versioning),
    Other,
}

/// `SYSTEM_VERSIONING`.
#[derive(Debug, Clone, PartialEq)]
pub enum Versioning {
    Off,
    /// With the history table, if it is named.
    On(Option<Name>),
}

/// What comes before the body of a function or a procedure.
#[derive(Debug, Clone, PartialEq)]
pub struct RoutineHeader {
    pub parameters: Vec<Declaration>,
    pub returns: Returns,
    /// Its body is in an assembly.
    pub is_external: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Returns {
    /// It is a procedure.
    Nothing,
    Value(DataType),
    /// It is an inline function.
    Query,
    /// With the variable that the body fills.
    Table(Option<String>, Vec<TableElement>),
}

/// When a trigger runs.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Firing {
    pub is_instead: bool,
    pub on_insert: bool,
    pub on_update: bool,
    pub on_delete: bool,
}

/// A constraint written on a column is an element of its own, after that column.
#[derive(Debug, Clone, PartialEq)]
pub enum TableElement {
    Column(ColumnDefinition),
    Constraint(Constraint),
    /// The start and the end of `PERIOD FOR SYSTEM_TIME`.
    Period(Vec<String>),
    Versioning(Versioning),
    Unreadable(SyntaxError),
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct ColumnDefinition {
    pub name: String,
    pub data_type: Option<DataType>,
    pub nullable: Option<bool>,
    /// The seed and the increment.
    pub identity: Option<(i128, i128)>,
    pub computed: Option<Expr>,
    pub masked: bool,
    pub encrypted: bool,
    pub hidden: bool,
    pub period: Option<PeriodBound>,
    pub collation: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct DataType {
    pub name: Name,
    pub arguments: Vec<String>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Constraint {
    pub name: Option<String>,
    pub columns: Vec<String>,
    pub kind: ConstraintKind,
}

#[derive(Debug, Clone, PartialEq)]
pub enum ConstraintKind {
    PrimaryKey,
    Unique,
    /// The referenced table and columns. No columns stands for its primary key.
    ForeignKey(Name, Vec<String>),
    Check(Expr),
    Default(Expr),
    Index {
        unique: bool,
        filtered: bool,
    },
}

/// A variable or a parameter, without its `@`.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Declaration {
    pub name: String,
    pub data_type: Option<DataType>,
    pub value: Option<Expr>,
    pub is_output: bool,
    /// The columns of a table variable.
    pub table: Option<Vec<TableElement>>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Execute {
    pub procedure: Name,
    /// The variable in `EXEC @status = …`.
    pub status: Option<String>,
    pub arguments: Vec<Argument>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Argument {
    pub name: Option<String>,
    pub value: Expr,
    pub output: bool,
}

/// INSERT, UPDATE, DELETE, TRUNCATE or MERGE.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Change {
    pub ctes: Vec<Cte>,
    pub target: Name,
    /// The FROM clause, or a MERGE's target and source, with their conditions.
    pub from: FromClause,
    /// One action, unless this is a MERGE.
    pub actions: Vec<(When, Action)>,
    pub outputs: Vec<Output>,
    /// `TOP` or `WHERE CURRENT OF` leaves it open which rows change.
    pub limited: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub enum When {
    Always,
    Matched(Option<Expr>),
    NotInTarget(Option<Expr>),
    NotInSource(Option<Expr>),
}

#[derive(Debug, Clone, PartialEq)]
pub enum Action {
    /// No columns stands for all of them.
    Insert(Vec<String>, Inserted),
    /// Each target is a column or a variable.
    Update(Vec<(Expr, Expr)>),
    Delete,
    Truncate,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Inserted {
    Values(Values),
    Query(Query),
    /// The results of a procedure or of dynamic SQL.
    Executed(Box<Statement>),
    Defaults,
    File,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Values {
    pub rows: Vec<Vec<Expr>>,
    /// There were more rows than the parser keeps.
    pub truncated: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Output {
    pub items: Vec<SelectItem>,
    pub into: Option<(Name, Vec<String>)>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Query {
    pub ctes: Vec<Cte>,
    /// The operands of UNION, EXCEPT and INTERSECT. Never empty.
    pub branches: Vec<Select>,
    /// Some operator is not `UNION ALL`, so rows may be removed.
    pub distinct: bool,
    /// Some operator is EXCEPT or INTERSECT.
    pub subtracts: bool,
    /// Each key of ORDER BY, and whether it descends.
    pub order: Vec<(Expr, bool)>,
    /// The operands of OFFSET and FETCH.
    pub paging: Vec<Expr>,
    /// `FOR XML` or `FOR JSON`: the result is one text, not the listed columns.
    pub serialized: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Cte {
    pub name: String,
    pub columns: Vec<String>,
    pub query: Query,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Select {
    pub items: Vec<SelectItem>,
    pub into: Option<Name>,
    pub from: FromClause,
    pub top: Option<Top>,
    /// DISTINCT, GROUP BY or HAVING.
    pub grouped: bool,
    pub distinct: bool,
    /// Those of GROUP BY, with the members of its sets.
    pub keys: Vec<Expr>,
    /// ROLLUP, CUBE or GROUPING SETS, which put NULL in any grouped column.
    pub subtotals: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Top {
    OneRow,
    Other,
}

#[derive(Debug, Clone, PartialEq)]
pub enum SelectItem {
    /// `*`, with the qualifiers before it.
    Star(Vec<String>),
    Value(Expr, Option<String>),
    Assign(String, Expr),
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct FromClause {
    pub items: Vec<FromItem>,
    /// Those of every ON, and of WHERE and HAVING.
    pub conditions: Vec<Expr>,
    /// How many of the conditions are ONs, which come first.
    pub on_count: usize,
    /// For the ON of each join, the items that it can name.
    pub joined: Vec<Range<usize>>,
    /// The operands of TOP, WINDOW and FOR SYSTEM_TIME, or of the PIVOT whose input this is.
    pub operands: Vec<Expr>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct FromItem {
    pub relation: Relation,
    pub alias: Option<String>,
    /// The names in `AS alias (a, b)`.
    pub columns: Vec<String>,
    /// On the side of an outer join that may have no row.
    pub optional: bool,
    /// After APPLY, so that it can name the items before it.
    pub lateral: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Relation {
    Table(Name),
    Query(Box<Query>),
    Values(Values),
    /// A table-valued function, with the columns of its `WITH (…)` clause.
    Function(Name, Vec<Expr>, Vec<TableElement>),
    /// PIVOT or UNPIVOT, which takes some of its input's columns away and adds others.
    Pivot {
        input: Box<FromClause>,
        removed: Vec<String>,
        added: Vec<String>,
    },
}

#[derive(Debug, Clone, PartialEq)]
pub enum Expr {
    Null,
    /// As written, with its sign. Binary literals are here too.
    Number(String),
    Text(String),
    /// Without its first `@`.
    Variable(String),
    Column(Vec<String>),
    Call(Vec<String>, Vec<Expr>),
    /// `value.name(arguments)` on anything but a plain name.
    Method(Box<Expr>, String, Option<Vec<Expr>>),
    Cast(Box<Cast>),
    Unary(char, Box<Expr>),
    /// Operators of one precedence, applied from the left.
    Arithmetic(Box<Expr>, Vec<(char, Expr)>),
    Compare(Box<Expr>, Comparison, Box<Expr>),
    IsNull(Box<Expr>),
    /// `IN (SELECT …)` has one item, the subquery.
    In(Box<Expr>, Vec<Expr>),
    /// The value, the pattern and the escape character.
    Like(Box<Expr>, Box<Expr>, Option<Box<Expr>>),
    Not(Box<Expr>),
    And(Vec<Expr>),
    Or(Vec<Expr>),
    Case(Box<Case>),
    Exists(Box<Query>),
    Subquery(Box<Query>),
    /// A value and its collation.
    Collated(Box<Expr>, String),
    /// The argument of `COUNT(DISTINCT x)`.
    Distinct(Box<Expr>),
    Special(Box<Special>),
    /// Text that needs no closer look, such as `CURRENT_USER` or `NEXT VALUE FOR`.
    Opaque(String),
}

/// A call with a grammar of its own, such as a window function or `TRIM(x FROM y)`.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Special {
    /// All of it, as written.
    pub text: String,
    pub name: Vec<String>,
    pub arguments: Vec<Expr>,
    /// The keys of PARTITION BY, if it has an OVER.
    pub partition: Option<Vec<Expr>>,
    /// The keys of each ORDER BY.
    pub order: Vec<Expr>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Cast {
    pub value: Expr,
    pub data_type: DataType,
    pub style: Option<Expr>,
    /// `TRY_CAST` or `TRY_CONVERT`.
    pub fallible: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Case {
    pub operand: Option<Expr>,
    pub branches: Vec<(Expr, Expr)>,
    pub otherwise: Option<Expr>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Comparison {
    Equal,
    NotEqual,
    /// `IS DISTINCT FROM`, to which NULL is a value like any other.
    Distinct,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

impl When {
    /// The condition after AND, if there is one.
    pub fn condition(&self) -> &[Expr] {
        match self {
            Self::Always => &[],
            Self::Matched(extra) | Self::NotInTarget(extra) | Self::NotInSource(extra) => {
                extra.as_slice()
            }
        }
    }
}

impl TableElement {
    pub fn column(&self) -> Option<&ColumnDefinition> {
        match self {
            Self::Column(column) => Some(column),
            _ => None,
        }
    }
}

impl FromItem {
    pub fn table(&self) -> Option<&Name> {
        match &self.relation {
            Relation::Table(name) => Some(name),
            _ => None,
        }
    }

    /// The name that qualifies its columns.
    pub fn exposed_name(&self) -> &str {
        match (&self.alias, &self.relation) {
            (Some(alias), _) => alias,
            (None, Relation::Table(name)) => &name.name,
            _ => "",
        }
    }
}
