//! A small interpreter over the typed bodies, for converters and model-building code.
//!
//! What it cannot know is `Value::Unknown`, never a guess. Under an unknown condition it runs
//! every branch *in doubt*, and whatever a branch changes outside itself becomes unknown.
//! A `Host` stands in for a package whose calls matter, as an ORM's model builder does.

mod call;
mod convert;
mod dispatch;
mod entry;
mod expression;
mod frame;
mod library;
mod limits;
mod logic;
mod object;
mod operators;
mod pattern;
mod serializing;
mod settled;
mod statement;
#[cfg(test)]
mod tests;
mod types;
mod value;

use rustc_hash::{FxHashMap, FxHashSet};

pub use call::PackageCall;
pub use logic::{both, either};
pub use value::{Item, Value};

use super::{Index, Member, MemberId, Stmt, Type};

/// Keeps a list that doubles in a loop from exhausting memory.
const MAX_ITEMS: usize = 50_000;

/// The code certainly throws.
#[derive(Debug, Clone, Copy)]
pub struct Thrown;

pub type Evaluated<'i> = Result<Value<'i>, Thrown>;

/// Gives meaning to a package's API. Its own objects are `Value::Handle`s.
pub trait Host<'i>: Sized {
    /// Whether `call` knows all the methods of its objects, which hide extension methods.
    const HIDES_EXTENSIONS: bool = false;

    /// The result of a call that is not the source's own, or `None` to leave it alone.
    fn call(_evaluator: &mut Evaluator<'i, Self>, _call: &PackageCall<'i>) -> Option<Value<'i>> {
        None
    }

    /// Whether `call` stands in for this method of the source.
    fn replaces(_index: &Index, _method: &Member) -> bool {
        false
    }

    /// The result of a call that nothing gives a meaning to.
    fn unfollowed(_evaluator: &mut Evaluator<'i, Self>, _call: &PackageCall<'i>) -> Value<'i> {
        Value::Unknown
    }

    /// False when one of the host's objects cannot be passed as this type.
    fn fits(&self, _handle: usize, _ty: &Type) -> bool {
        true
    }

    /// A property of one of the host's objects.
    fn property(_evaluator: &mut Evaluator<'i, Self>, _handle: usize, _name: &str) -> Value<'i> {
        Value::Unknown
    }

    /// Sets a property of one of the host's objects.
    fn assign(_evaluator: &mut Evaluator<'i, Self>, _handle: usize, _name: &str, _to: Value<'i>) {}

    /// `handle[key]`
    fn element(&mut self, _handle: usize, _key: &Value<'i>) -> Value<'i> {
        Value::Unknown
    }

    /// The value of a package's dotted name.
    fn constant(_name: &str) -> Option<Value<'i>> {
        None
    }

    /// The C# type of one of the host's objects, for overloads and type inference.
    fn type_of(&self, _handle: usize) -> Type {
        Type::Unknown
    }
}

/// No package but the base class library.
impl Host<'_> for () {}

/// A stretch of execution that runs either wholly or not at all. The default one certainly runs.
///
/// ```text
/// var a = 1;
/// if (unknown) { var b = 1; a = 2; b = 2; }    // a new region: b is 2, and a is unknown
/// ```
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Region(u32);

pub struct Evaluator<'i, H> {
    pub index: &'i Index,
    pub host: H,
    steps_left: usize,
    call_depth: usize,
    nesting: usize,
    /// The bodies that have been entered and not left.
    running: Vec<*const Stmt>,
    /// Those of them that called themselves up to a limit, and so are not entered again.
    endless: Vec<*const Stmt>,
    too_deep: Option<limits::Depth>,
    region: Region,
    regions: u32,
    /// Static fields and properties, by the type that they were reached through.
    statics: FxHashMap<(MemberId, Type), Value<'i>>,
    /// The types whose static constructor has been started.
    initialised: FxHashSet<Type>,
}

impl<'i, H: Host<'i>> Evaluator<'i, H> {
    pub fn new(index: &'i Index, host: H, steps: usize) -> Self {
        Self {
            index,
            host,
            steps_left: steps,
            call_depth: 0,
            nesting: 0,
            running: Vec::new(),
            endless: Vec::new(),
            too_deep: None,
            region: Region::default(),
            regions: 0,
            statics: FxHashMap::default(),
            initialised: FxHashSet::default(),
        }
    }

    /// Whether the code now running may in fact not run.
    pub fn in_doubt(&self) -> bool {
        self.region != Region::default()
    }

    /// A host keeps this with each of its objects: a change is certain only from the same region.
    pub fn region(&self) -> Region {
        self.region
    }

    /// Runs code that does not depend on the conditions around it.
    pub fn certainly<T>(&mut self, run: impl FnOnce(&mut Self) -> T) -> T {
        self.within(Region::default(), run)
    }

    /// Runs code that may or may not run in the application.
    pub fn doubtfully<T>(&mut self, run: impl FnOnce(&mut Self) -> T) -> T {
        let region = self.new_region();
        self.within(region, run)
    }

    fn doubtfully_unless<T>(&mut self, certain: bool, run: impl FnOnce(&mut Self) -> T) -> T {
        if certain {
            run(self)
        } else {
            self.doubtfully(run)
        }
    }

    fn new_region(&mut self) -> Region {
        self.regions += 1;
        Region(self.regions)
    }

    fn within<T>(&mut self, region: Region, run: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.region, region);
        let result = run(self);
        self.region = outer;
        result
    }
}
