//! Method bodies and initialisers, with names resolved and expressions typed.
//!
//! Parentheses, `await`, `!`, `checked` and the `?` of `?.` leave no trace.

use super::{Constant, MemberId, Name, Scope, Type};

/// A variable, or a parameter of a lambda or local function.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct LocalId(pub(super) u32);

#[derive(Debug, Default)]
pub struct Body {
    pub scope: Scope,
    pub statements: Vec<Stmt>,
}

/// Nested blocks, `using` and `lock` are flattened into the list around them.
#[derive(Debug)]
pub enum Stmt {
    Expr(Expr),
    /// A local function is declared at the start of its block, as a lambda.
    Declare(LocalId, Option<Expr>),
    Return(Option<Expr>),
    Yield(Expr),
    If(Expr, Vec<Stmt>, Vec<Stmt>),
    Switch(Expr, Vec<Section>),
    ForEach(LocalId, Expr, Vec<Stmt>),
    /// `for`, `while` or `do`: its condition, body and updates.
    Loop(Vec<Stmt>),
    /// The `try` and `finally` statements, then those of every `catch`.
    Try(Vec<Stmt>, Vec<Stmt>),
    Throw,
    Break,
    Continue,
}

#[derive(Debug)]
pub struct Section {
    /// `default` is `Pattern::Any(None)`, wherever it is written.
    pub cases: Vec<Case>,
    pub statements: Vec<Stmt>,
}

#[derive(Debug)]
pub struct Case {
    pub pattern: Pattern,
    pub guard: Option<Expr>,
}

#[derive(Debug)]
pub enum Pattern {
    /// `_` or `var x`.
    Any(Option<LocalId>),
    Constant(Expr),
    Relational(Operator, Expr),
    /// `T x` or `T { P: pattern } x`. Each property is a `Member` of the value under test.
    Type(Type, Vec<(Expr, Pattern)>, Option<LocalId>),
    Not(Box<Pattern>),
    And(Box<Pattern>, Box<Pattern>),
    Or(Box<Pattern>, Box<Pattern>),
    /// A list or positional pattern.
    Other,
}

#[derive(Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub ty: Type,
    pub line: u32,
}

#[derive(Debug)]
pub enum ExprKind {
    Literal(Constant),
    /// A number with a fraction or a suffix such as `m`, as written.
    Real(String),
    Local(LocalId),
    /// A parameter of this member or of its type's primary constructor, by position.
    Parameter(MemberId, usize),
    This,
    Base,
    /// In a property pattern, the value under test.
    Subject,
    /// A type's name, before a static member. `ty` is the type.
    TypeName,
    /// A field or property. `target` is `This` where that is implied, and `None` for a bare static
    /// or unresolved name, so a package's `Enum.Parse` is a call on the unresolved `Enum`.
    Member {
        target: Option<Box<Expr>>,
        name: Name,
        member: Option<MemberId>,
    },
    /// The source's methods of one name, passed as a delegate.
    MethodGroup(Option<Box<Expr>>, Vec<MemberId>),
    Call(Box<Call>),
    /// Also an anonymous object, a tuple and a `with` expression. `ty` is what it makes.
    New(Box<New>),
    Index(Box<Expr>, Vec<Expr>),
    /// A cast or `as`. `ty` is the target.
    Cast(Box<Expr>),
    Unary(Operator, Box<Expr>),
    Binary(Operator, Box<Expr>, Box<Expr>),
    /// With the operator of a compound assignment. `i++` is `i += 1`.
    Assign(Option<Operator>, Box<Expr>, Box<Expr>),
    Conditional(Box<Expr>, Box<Expr>, Box<Expr>),
    Switch(Box<Expr>, Vec<(Case, Expr)>),
    Is(Box<Expr>, Box<Pattern>),
    /// An expression body is a `Return`. `ty` is what it returns.
    Lambda(Vec<LocalId>, Vec<Stmt>),
    /// The text and holes of an interpolated string. A hole's format makes a `ToString` call.
    Interpolated(Vec<Expr>),
    /// An array, a collection expression or a nested initialiser. A spread is a `Unary`.
    Collection(Vec<Expr>),
    /// Query syntax: `from` and `join` are `ForEach` with no body, `let` is `Declare`, `select` is
    /// `Yield`, and a join's `equals` and every other clause are `Expr`.
    Query(Vec<Stmt>),
    NameOf(String, Box<Expr>),
    TypeOf(Type),
    Default,
    Throw,
    /// Anything else, with the expressions inside it.
    Other(Vec<Expr>),
}

/// A call of the source's extension method has its receiver as the first argument and no target.
/// A call of a delegate is named `Invoke`, with the delegate as its target.
#[derive(Debug)]
pub struct Call {
    pub target: Option<Expr>,
    pub name: Name,
    /// As written, or for the source's methods as inferred.
    pub type_arguments: Vec<Type>,
    pub arguments: Vec<Argument>,
    /// `None` for a package's method, and when overloads cannot be told apart.
    pub method: Option<MemberId>,
}

#[derive(Debug)]
pub struct Argument {
    pub name: Option<String>,
    pub value: Expr,
    /// `out` or `ref`.
    pub is_out: bool,
    /// The position of the parameter that takes it, when the method is known.
    pub parameter: Option<usize>,
}

#[derive(Debug, Default)]
pub struct New {
    pub constructor: Option<MemberId>,
    pub arguments: Vec<Argument>,
    pub initializers: Vec<Initializer>,
    /// What a `with` expression copies.
    pub original: Option<Expr>,
}

#[derive(Debug)]
pub enum Initializer {
    Member {
        name: String,
        member: Option<MemberId>,
        value: Expr,
    },
    /// `[key] = value`
    Index(Expr, Expr),
    /// `item` or `{ key, value }`
    Add(Vec<Expr>),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    ShiftLeft,
    ShiftRight,
    UnsignedShiftRight,
    BitAnd,
    BitOr,
    BitXor,
    Complement,
    Not,
    And,
    Or,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Coalesce,
    Spread,
}

impl Body {
    /// The expression, when the body does nothing but return one.
    pub fn value(&self) -> Option<&Expr> {
        sole_return(&self.statements)
    }
}

/// The expression, when the statements do nothing but return one.
pub fn sole_return(statements: &[Stmt]) -> Option<&Expr> {
    match statements {
        [Stmt::Return(value)] => value.as_ref(),
        _ => None,
    }
}

impl Expr {
    /// The field or property of the source that this names.
    pub fn member(&self) -> Option<MemberId> {
        match self.kind {
            ExprKind::Member { member, .. } => member,
            _ => None,
        }
    }

    /// The last name of a member access, resolved or not.
    pub fn member_name(&self) -> Option<&str> {
        match &self.kind {
            ExprKind::Member { name, .. } => Some(name),
            _ => None,
        }
    }

    /// The `T` of `typeof(T)`.
    pub fn as_typeof(&self) -> Option<&Type> {
        match &self.kind {
            ExprKind::TypeOf(ty) => Some(ty),
            _ => None,
        }
    }

    pub fn without_casts(&self) -> &Self {
        match &self.kind {
            ExprKind::Cast(inner) => inner.without_casts(),
            _ => self,
        }
    }

    /// For a lambda such as `x => x.A.B`, the member accesses from the parameter outward.
    pub fn selected_path(&self) -> Option<Vec<&Self>> {
        let ExprKind::Lambda(parameters, statements) = &self.kind else {
            return None;
        };
        let mut path = Vec::new();
        let mut step = sole_return(statements)?.without_casts();
        while let ExprKind::Member { target, .. } = &step.kind {
            path.push(step);
            step = target.as_deref()?.without_casts();
        }
        path.reverse();
        matches!(step.kind, ExprKind::Local(local) if parameters.contains(&local)).then_some(path)
    }
}

impl Call {
    pub fn argument(&self, position: usize) -> Option<&Expr> {
        self.arguments.get(position).map(|argument| &argument.value)
    }

    /// The target, then the arguments: the same list however an extension method is called.
    pub fn operands(&self) -> impl Iterator<Item = &Expr> {
        let arguments = self.arguments.iter().map(|argument| &argument.value);
        self.target.iter().chain(arguments)
    }

    /// Whether this is a call on a package's type of this name, as `Enum.Parse(…)` is.
    pub fn is_on(&self, type_name: &str) -> bool {
        self.target.as_ref().is_some_and(|target| {
            target.member().is_none() && target.member_name() == Some(type_name)
        })
    }
}

impl Operator {
    pub(super) fn from_token(token: &str) -> Option<Self> {
        Some(match token {
            "+" | "++" => Self::Add,
            "-" | "--" => Self::Subtract,
            "*" => Self::Multiply,
            "/" => Self::Divide,
            "%" => Self::Remainder,
            "<<" => Self::ShiftLeft,
            ">>" => Self::ShiftRight,
            ">>>" => Self::UnsignedShiftRight,
            "&" => Self::BitAnd,
            "|" => Self::BitOr,
            "^" => Self::BitXor,
            "~" => Self::Complement,
            "!" => Self::Not,
            "&&" => Self::And,
            "||" => Self::Or,
            "==" => Self::Equal,
            "!=" => Self::NotEqual,
            "<" => Self::Less,
            "<=" => Self::LessOrEqual,
            ">" => Self::Greater,
            ">=" => Self::GreaterOrEqual,
            "??" => Self::Coalesce,
            _ => return None,
        })
    }

    pub fn is_equality(self) -> bool {
        matches!(self, Self::Equal | Self::NotEqual)
    }

    pub fn is_ordering(self) -> bool {
        matches!(
            self,
            Self::Less | Self::LessOrEqual | Self::Greater | Self::GreaterOrEqual
        )
    }
}
