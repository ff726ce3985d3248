//! What an expression may be: a small set of atoms. Joining is union, so order cannot matter.

use std::cmp::Ordering;
use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::Arc;

use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use crate::csharp::json::{JsonLibrary, JsonOptions};
use crate::csharp::{MemberId, Type, TypeId};
use crate::model::{BlindKind, ListForm, Literal, ObjectName};

/// Past a limit the value is `Atom::Limit` alone, and never a shorter set.
const MAX_LITERALS: usize = 32;
const MAX_SOURCES: usize = 64;
const MAX_OBJECTS: usize = 256;
const MAX_NESTED_ATOMS: usize = 4096;

#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Atom {
    /// `(int)State.Paid`, `state.ToString()`
    Code(Arc<Code>),
    /// `3`, or with its name, `States.Paid`
    Literal(Arc<Literal>, Option<MemberId>),
    /// Anything, perhaps a code: a request, a control, a file.
    Outside,
    /// Like `Outside`, but from code that could not be followed.
    Unseen(Arc<Blind>),
    /// Something with its own meaning: `price * 2`, `lines.Count`
    Foreign,
    /// Like `Foreign`, but known to count this unit: `span.TotalSeconds`
    Amount(Arc<str>),
    /// A serialiser's options.
    Options(Arc<JsonOptions>),
    /// Too many possibilities to keep.
    Limit,
    /// A copy of a column. There are several for a member that several tables inherit.
    Column(Arc<[ColumnId]>),
    /// A copy of a field or property that is no column.
    Member(Node),
    /// What each caller gives.
    Input(Input),
    /// An object that the code fills step by step: a command, a parameter, a list.
    Handle(usize),
    /// `typeof(Order)`, or an `Order`.
    Type(Arc<Type>),
    Built(Shape, Arc<[Value]>),
}

/// Values of one enum or enum-like class, in one form.
#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Code {
    pub list: TypeId,
    pub form: Form,
    /// The member that is spelled out, as in `State.Paid`.
    pub named: Option<MemberId>,
    pub several: Option<ListForm>,
}

/// One for each member of a code list.
pub type Literals = Arc<[Option<Literal>]>;

#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Form {
    /// Not yet converted.
    Whole,
    Value,
    Name,
    Converted(Literals),
    /// The number where the column is numeric, and most likely the name where it is text.
    Parsed,
    /// The number where the column is numeric. In text, a library reads names and digits alike.
    Unknown,
}

/// What the parts of a built atom are.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Shape {
    /// The pieces of a string.
    Text,
    /// A piece that is a value, and never a piece of SQL.
    Hole,
    /// Items and a separator: `string.Join`, or what a loop appends.
    Listed,
    /// A key and a value: of a dictionary, a tuple, an anonymous object or a command.
    Entry,
    /// What is at this position of an array or of a call's arguments.
    Item(usize),
    Setting(Setting),
    /// The rows of some SQL, and the names that `part` cuts them at.
    Rows(Selection),
    /// A cell of some rows, by a name that is only known at run time.
    SomeCell,
    /// A table's name, in the place of SQL.
    BulkCopy,
    /// The JSON of a type, with the call's options and the application's defaults.
    Json(Option<JsonLibrary>),
    /// A lambda or a method group, and what it captures.
    Function(UnitId),
    /// A step that waits to learn its subject, which is the first part.
    Step(Step),
}

/// What an object has besides its items.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Setting {
    Sql,
    /// It makes the object one parameter.
    Name,
    /// A data table's next column, as an entry of its name and type.
    Column,
    /// A bulk copy's pair of source and destination.
    Mapping,
    TableType,
    /// A wrapper's field, with whether it holds a command or the like.
    Field(Node, bool),
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Selection {
    pub result: Option<u16>,
    /// Which of how many parts of each row.
    pub part: Option<(u32, u32)>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Step {
    /// `subject[key]`
    Part,
    Key,
    Value,
    Get(Setting),
    /// `subject.ToString()`
    Text,
    /// `(int)subject`
    Number,
    /// `string.Format(subject, items)`
    Format,
    /// `(subject)value`
    As,
    /// A value under a guard. The parts are an input, some constants and the value. `When(true)`
    /// gives the value unless the input is known to be none of the constants, and `When(false)`
    /// unless it is known to be one of them.
    When(bool),
    /// `subject ?? second`
    OrElse,
    /// `subject(items)`
    Invoke,
    /// The result set with the given number, or with none the next one, as `NextResult` gives.
    Result,
    /// Which of how many parts of each row, as Dapper's `splitOn` cuts them.
    Split(u32, u32),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Input {
    This,
    Argument(usize),
    /// The type of what is given as an `object`.
    ArgumentType(usize),
    MethodType(usize),
    ClassType(usize),
    Captured(usize),
}

/// A place that keeps values between calls, for all objects at once.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Node {
    Value(MemberId),
    /// What a property's own setter is given.
    Given(MemberId),
    /// Of a primary constructor.
    Parameter(MemberId, u16),
}

/// Positions in the schema.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ColumnId {
    pub table: usize,
    pub column: usize,
}

/// A piece of code that has a summary: a member's body, accessor or initialiser, or a lambda in it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct UnitId(pub MemberId, pub u32);

/// A line of a member's code.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Place {
    pub member: MemberId,
    pub line: u32,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Blind {
    /// `None` where the SQL was read whole, and the parameter meets no column in it.
    pub kind: Option<BlindKind>,
    pub subject: Option<String>,
    pub tables: Vec<ObjectName>,
    pub place: Place,
}

/// Null is the empty set.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Value(Option<Arc<Atoms>>);

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Atoms {
    hash: u64,
    nested: u32,
    has_input: bool,
    has_handle: bool,
    sorted: SmallVec<[Atom; 1]>,
}

impl Value {
    pub const NOTHING: Self = Self(None);

    pub fn atoms(&self) -> &[Atom] {
        self.0.as_ref().map_or(&[], |atoms| &atoms.sorted)
    }

    pub fn is_nothing(&self) -> bool {
        self.0.is_none()
    }

    /// Whether any part of it, however deep, depends on a caller.
    pub fn has_input(&self) -> bool {
        self.0.as_ref().is_some_and(|atoms| atoms.has_input)
    }

    pub fn has_handle(&self) -> bool {
        self.0.as_ref().is_some_and(|atoms| atoms.has_handle)
    }

    pub fn union(values: impl IntoIterator<Item = Self>) -> Self {
        let mut values = values.into_iter().filter(|value| !value.is_nothing());
        let first = values.next().unwrap_or_default();
        let (known, mut more) = (first.atoms(), Vec::new());
        for value in values.filter(|value| *value != first) {
            let new = value
                .atoms()
                .iter()
                .filter(|atom| known.binary_search(atom).is_err());
            more.extend(new.cloned());
        }
        match more.is_empty() {
            true => first,
            false => known.iter().cloned().chain(more).collect(),
        }
    }

    /// The union of what `change` makes of each atom. `None` keeps it.
    pub fn map(&self, mut change: impl FnMut(&Atom) -> Option<Self>) -> Self {
        let all = self.atoms();
        let mut rest = all.iter().enumerate();
        let Some((at, first)) = rest.find_map(|(at, atom)| Some((at, change(atom)?))) else {
            return self.clone();
        };
        if all.len() == 1 {
            return first;
        }
        let mut atoms = SmallVec::with_capacity(all.len() + first.atoms().len());
        atoms.extend(all[..at].iter().chain(first.atoms()).cloned());
        for (_, atom) in rest {
            match change(atom) {
                Some(changed) => atoms.extend(changed.atoms().iter().cloned()),
                None => atoms.push(atom.clone()),
            }
        }
        Self::of(atoms)
    }

    pub fn only(&self, keep: impl Fn(&Atom) -> bool) -> Self {
        self.map(|atom| (!keep(atom)).then_some(Self::NOTHING))
    }

    /// The parts of each atom of this shape.
    pub fn built(&self, shape: Shape) -> impl Iterator<Item = &[Value]> {
        self.atoms().iter().filter_map(move |atom| match atom {
            Atom::Built(own, parts) if *own == shape => Some(&**parts),
            _ => None,
        })
    }

    /// The one literal that it is.
    pub fn literal(&self) -> Option<&Literal> {
        match self.atoms() {
            [Atom::Literal(literal, _)] => Some(literal),
            _ => None,
        }
    }

    fn of(mut atoms: SmallVec<[Atom; 1]>) -> Self {
        // This sort merges the runs that are in order already.
        atoms.sort();
        // One blind spot is enough to show that the value has one.
        atoms.dedup_by(|a, b| a == b || matches!((a, b), (Atom::Unseen(_), Atom::Unseen(_))));
        let (mut literals, mut sources, mut objects, mut nested) = (0, 0, 0, atoms.len());
        let (mut has_input, mut has_handle) = (false, false);
        for atom in &atoms {
            match atom {
                Atom::Literal(_, None) => literals += 1,
                Atom::Column(_) | Atom::Built(Shape::Text | Shape::Step(_), _) => sources += 1,
                Atom::Input(_) => has_input = true,
                Atom::Handle(_) => (has_handle, objects) = (true, objects + 1),
                Atom::Limit if atoms.len() > 1 => return Atom::Limit.into(),
                _ => {}
            }
            for part in atom.parts().iter().filter_map(|part| part.0.as_ref()) {
                nested += part.nested as usize;
                has_input |= part.has_input;
                has_handle |= part.has_handle;
            }
        }
        if literals > MAX_LITERALS
            || sources > MAX_SOURCES
            || objects > MAX_OBJECTS
            || nested > MAX_NESTED_ATOMS
        {
            return Atom::Limit.into();
        }
        Self((!atoms.is_empty()).then(|| {
            atoms.shrink_to_fit();
            Arc::new(Atoms {
                hash: FxBuildHasher.hash_one(&atoms[..]),
                nested: nested as u32,
                has_input,
                has_handle,
                sorted: atoms,
            })
        }))
    }
}

impl FromIterator<Atom> for Value {
    fn from_iter<I: IntoIterator<Item = Atom>>(atoms: I) -> Self {
        Self::of(atoms.into_iter().collect())
    }
}

impl Ord for Value {
    fn cmp(&self, other: &Self) -> Ordering {
        match (&self.0, &other.0) {
            (Some(own), Some(other)) if Arc::ptr_eq(own, other) => Ordering::Equal,
            (own, other) => own.cmp(other),
        }
    }
}

impl PartialOrd for Value {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Hash for Value {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.0.as_ref().map_or(0, |atoms| atoms.hash));
    }
}

impl From<Atom> for Value {
    fn from(atom: Atom) -> Self {
        // Nearly every body has these, so they are made once.
        thread_local!(static COMMON: [Value; 3] = {
            [Atom::Outside, Atom::Foreign, Atom::Input(Input::This)].map(|atom| Value::from_iter([atom]))
        });
        let common = |at: usize| COMMON.with(|common| common[at].clone());
        match atom {
            Atom::Outside => common(0),
            Atom::Foreign => common(1),
            Atom::Input(Input::This) => common(2),
            _ => Self::of([atom].into()),
        }
    }
}

impl From<Literal> for Value {
    fn from(literal: Literal) -> Self {
        Atom::Literal(literal.into(), None).into()
    }
}

impl From<Code> for Value {
    fn from(code: Code) -> Self {
        Atom::Code(code.into()).into()
    }
}

impl From<&Type> for Value {
    fn from(ty: &Type) -> Self {
        Atom::Type(ty.without_nullable().clone().into()).into()
    }
}

impl Shape {
    pub fn of<const N: usize>(self, parts: [Value; N]) -> Value {
        Atom::Built(self, parts.into()).into()
    }
}

impl Atom {
    pub fn parts(&self) -> &[Value] {
        match self {
            Self::Built(_, parts) => parts,
            _ => &[],
        }
    }

    /// Whether a caller, or the solver, has yet to say what it is.
    pub fn waits(&self) -> bool {
        matches!(
            self,
            Self::Input(_) | Self::Member(_) | Self::Built(Shape::Step(_), _)
        )
    }

    pub fn has_input(&self) -> bool {
        matches!(self, Self::Input(_)) || self.parts().iter().any(Value::has_input)
    }

    /// Whether it is a blind spot at this place. A result that has one must not be cached for other
    /// places.
    pub fn is_unseen_at(&self, place: Place) -> bool {
        matches!(self, Self::Unseen(blind) if blind.place == place)
    }

    /// `0` and `""` are what a column holds before anything is chosen.
    pub fn is_blank(&self) -> bool {
        matches!(self, Self::Literal(literal, None) if is_blank(literal))
    }
}

pub fn is_blank(literal: &Literal) -> bool {
    match literal {
        Literal::Number(number) => *number == 0,
        Literal::Text(text) => text.trim().is_empty(),
    }
}

impl Code {
    pub fn new(list: TypeId, form: Form) -> Self {
        Self {
            list,
            form,
            named: None,
            several: None,
        }
    }

    pub fn in_form(&self, form: Form) -> Self {
        Self {
            form,
            ..self.clone()
        }
    }
}

impl Blind {
    pub fn at(place: Place, kind: BlindKind, subject: Option<&str>) -> Arc<Self> {
        let (kind, subject) = (Some(kind), subject.map(str::to_owned));
        Arc::new(Self {
            kind,
            subject,
            tables: Vec::new(),
            place,
        })
    }
}
