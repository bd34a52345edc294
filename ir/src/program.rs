//! Programs, their units and their storage.

use super::{
    AreaId, Arg, Block, Call, Callee, Const, Dim, Distribution, Expr, Foreign, LabelId, Place, PrimaryMap,
    Records, Type, Underscores, UnitId, VarId, Within,
};
use crate::source::Span;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Program {
    pub units: PrimaryMap<UnitId, Unit>,
    pub areas: PrimaryMap<AreaId, Area>,
    pub records: Records,
    pub foreign: Foreign,
    /// Whether any directive was written, so that the program starts on all cores by default.
    pub has_directives: bool,
    pub underscores: Underscores,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Unit {
    /// Unique in the program. That of a module procedure is `module::name`, and that of an internal one `host$name`.
    pub name: String,
    pub kind: UnitKind,
    /// Whether other objects can call it, by gfortran's symbol and convention.
    pub exported: bool,
    pub recursive: bool,
    pub duty: Option<Duty>,
    pub params: Vec<VarId>,
    /// A function's value: a `Local` scalar, or for a character function a `Dummy` that is not
    /// among `params`. A subroutine with alternate returns gives the chosen one's number, or 0.
    pub result: Option<VarId>,
    pub vars: PrimaryMap<VarId, Var>,
    /// Each label's number in the source, if it has one.
    pub labels: PrimaryMap<LabelId, Option<u32>>,
    /// Running off its end returns.
    pub body: Block,
    /// From its first statement to its `END`.
    pub span: Span,
    /// The comments in and before it, in order, without their markers.
    pub comments: Vec<(Span, String)>,
    /// Those of its file. Code moves only between units whose flags are equal.
    pub flags: Flags,
}

/// What a unit does for its first parameter. It changes what no statement does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Duty {
    /// It is a function, whose value goes there.
    Returns,
    /// It gives the allocatables in some records storage of their own. The second parameter counts the records.
    Deepens,
    /// It frees those, and finalises what they hold unless its third parameter is [`Duty::ONLY_FREED`].
    Frees,
    /// The same, for a type that has final procedures of its own.
    Finalises,
}

impl Duty {
    /// Stands for the rank of what is destroyed, where no final procedure is to be called.
    pub const ONLY_FREED: i64 = -1;
}

/// The flags that shape a file's code.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Flags {
    /// The number after `-O`.
    pub level: u8,
    /// As `-march` spells it. `None` for any x86-64.
    pub cpu: Option<String>,
    /// Whether multiply-adds stay two operations on any processor.
    pub unfused: bool,
    /// Whether a shared loop may add up reals in any order.
    pub reorders_sums: bool,
    /// Whether `PRIVATE` and `INDEPENDENT` hold with no check.
    pub trusts_clauses: bool,
    /// Whether a subscript out of bounds, or a false clause, ends the program.
    pub check: bool,
    /// `-fcheck=pointer`: what has no storage, or has freed storage, must not be passed or asked about either.
    pub checks_pointers: bool,
    /// `--check` itself: no argument may be shorter than its dummy. gfortran has no such check.
    pub checks_lengths: bool,
    /// `-fcheck=do`: a loop's variable must not change in its body.
    pub checks_counters: bool,
    /// `-fcheck=recursion`: only a recursive unit may be entered while it runs.
    pub checks_recursion: bool,
    /// `-ftrapv`: an integer that overflows is a run-time error.
    pub checks_overflow: bool,
    /// `-ffpe-trap=`: the floating-point exceptions that end the program, as x86's bits for them.
    /// Those of the main program count.
    pub traps: u8,
}

impl Flags {
    /// Those that are on or off, by their names in the IR's text.
    pub(crate) fn switches(&mut self) -> [(&'static str, &mut bool); 9] {
        [
            ("unfused", &mut self.unfused),
            ("reorders_sums", &mut self.reorders_sums),
            ("trusts_clauses", &mut self.trusts_clauses),
            ("check", &mut self.check),
            ("checks_counters", &mut self.checks_counters),
            ("checks_lengths", &mut self.checks_lengths),
            ("checks_pointers", &mut self.checks_pointers),
            ("checks_recursion", &mut self.checks_recursion),
            ("checks_overflow", &mut self.checks_overflow),
        ]
    }
}

impl Default for Flags {
    fn default() -> Self {
        Flags {
            level: 2,
            cpu: None,
            unfused: false,
            reorders_sums: false,
            trusts_clauses: false,
            check: false,
            checks_counters: false,
            checks_pointers: false,
            checks_lengths: false,
            checks_recursion: false,
            checks_overflow: false,
            traps: 0,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnitKind {
    Main,
    Procedure,
    /// `BLOCK DATA`, or a module. It has no code, and is kept for the directives on its variables.
    BlockData,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Var {
    /// In lower case. Names of variables that the compiler made need not be unique.
    pub name: String,
    pub ty: Type,
    /// The length of a `Char`. `None` on a character dummy means the length that was passed.
    pub len: Option<Expr>,
    /// Empty for a scalar. Bounds and length are integers, constant except for a `Dummy` (evaluated
    /// on entry, from dummies and `COMMON`), a `View`, an `Automatic` and an `Indirect`.
    pub dims: Vec<Dim>,
    pub storage: Storage,
    pub distribution: Option<Distribution>,
    /// Of a `Dummy` or `View`: it is proved that, while the unit runs, nothing written through it is
    /// touched through another variable, and nothing read through it is written through another.
    /// Calls of [`Effect::Communicate`](super::Effect::Communicate) are outside that proof.
    pub exclusive: bool,
    /// Whether an indirect variable may lie over it: it is a `TARGET`, or its address is taken, here or in a callee.
    /// A pass finds the last two.
    pub addressed: bool,
    /// Of a parameter that is passed by address: that may be null. See [`Field::Present`](super::Field::Present).
    pub optional: bool,
    /// Of the words of a [`Dope`](super::Dope). It changes what no statement does.
    pub dope: Option<super::Described>,
    /// Under OpenMP: each thread has its own, or the threads take turns at it. So no data race is claimed of it.
    pub thread_safe: bool,
    /// Whether the compiler made it.
    pub temporary: bool,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Storage {
    /// Lives for one call, and starts undefined.
    Local,
    /// Lives for the whole run, and starts as zeros overlaid with these values.
    Static(Vec<Initial>),
    /// At this byte offset in an area.
    Area(AreaId, u64),
    /// A parameter, passed by address.
    Dummy,
    /// A scalar parameter that is passed by value. Of an exported unit, it is a temporary.
    Value,
    /// A parameter that is a procedure. If its type is `Char` it comes with a length; other types mean nothing.
    Procedure,
    /// See [`StmtKind::Bind`](super::StmtKind::Bind).
    View,
    /// See [`StmtKind::Allocate`](super::StmtKind::Allocate).
    Automatic,
    /// At an address. It is never the variable of a `DO` or the result of a call.
    Indirect(Box<Indirect>),
}

/// Where a [`Storage::Indirect`] variable lies. These `LONG` expressions are evaluated at each use, as are its bounds
/// and its length.
#[derive(Clone, Debug, PartialEq)]
pub struct Indirect {
    /// The address of the element whose subscripts are the lower bounds.
    pub base: Expr,
    /// The bytes that a stride of 1 stands for. It exceeds the element's size in a section of one component.
    pub span: Expr,
    /// One for each dimension.
    pub strides: Vec<Expr>,
}

impl Indirect {
    pub fn exprs(&self) -> impl Iterator<Item = &Expr> {
        [&self.base, &self.span].into_iter().chain(&self.strides)
    }
}

/// Static storage that belongs to the program. A unit reaches it through variables of its own that lie in it.
#[derive(Clone, Debug, PartialEq)]
pub struct Area {
    pub name: AreaName,
    /// The most that any unit declares.
    pub bytes: u64,
    pub initial: Vec<Initial>,
}

/// Other objects may know an area that has a name.
#[derive(Clone, Debug, PartialEq)]
pub enum AreaName {
    /// An `EQUIVALENCE` group, or storage that a pass has made.
    None,
    /// Empty for blank `COMMON`.
    Common(String),
    /// A module's variable. A unit that names it declares all of it.
    Global { module: String, name: String },
}

impl AreaName {
    /// What [`Foreign`] and the link call it.
    pub fn qualified(&self) -> Option<String> {
        match self {
            AreaName::None => None,
            AreaName::Common(name) => Some(name.clone()),
            AreaName::Global { module, name } => Some(format!("{module}::{name}")),
        }
    }
}

/// `count` copies of a value, one after another from a byte offset. Later ones overlay earlier ones.
#[derive(Clone, Debug, PartialEq)]
pub struct Initial {
    pub offset: u64,
    pub count: u64,
    pub value: Datum,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Datum {
    Number(Type, Const),
    Bytes(Vec<u8>),
}

impl Var {
    /// A `Local` scalar of the compiler's own.
    pub fn temporary(name: &str, ty: Type) -> Var {
        Var {
            name: name.to_owned(),
            ty,
            len: None,
            dims: Vec::new(),
            storage: Storage::Local,
            distribution: None,
            exclusive: false,
            addressed: false,
            optional: false,
            thread_safe: false,
            dope: None,
            temporary: true,
            span: Span::default(),
        }
    }

    pub fn is_array(&self) -> bool {
        !self.dims.is_empty()
    }

    /// Whether it is a parameter whose length is passed after all the others.
    pub fn has_hidden_length(&self) -> bool {
        self.ty == Type::Char && matches!(self.storage, Storage::Dummy | Storage::Procedure)
    }

    /// The size of one element, if it is constant.
    pub fn element_bytes(&self) -> Option<u64> {
        match self.ty {
            Type::Char => Some(self.len.as_ref()?.as_int()?.max(0) as u64),
            ty => Some(ty.bytes()),
        }
    }

    /// The size of the whole variable, if it is constant.
    pub fn bytes(&self) -> Option<u64> {
        self.dims.iter().try_fold(self.element_bytes()?, |bytes, dim| bytes.checked_mul(dim.extent()?))
    }
}

impl Unit {
    /// An empty subroutine that is not exported.
    pub fn new(name: &str, span: Span) -> Unit {
        Unit {
            name: name.to_owned(),
            kind: UnitKind::Procedure,
            exported: false,
            recursive: false,
            duty: None,
            params: Vec::new(),
            result: None,
            vars: PrimaryMap::new(),
            labels: PrimaryMap::new(),
            body: Block::new(),
            span,
            comments: Vec::new(),
            flags: Flags::default(),
        }
    }

    pub fn new_temporary(&mut self, name: &str, ty: Type) -> VarId {
        self.vars.push(Var::temporary(name, ty))
    }

    pub fn new_label(&mut self) -> LabelId {
        self.labels.push(None)
    }

    /// What a place's subscripts are known to keep to.
    pub fn within(&self, place: &Place) -> Within {
        let var = &self.vars[place.var];
        let is_alone = matches!(var.storage, Storage::Local | Storage::Static(_) | Storage::Automatic);
        match var.dims.len() {
            0 => Within::Bounds,
            1 if is_alone => Within::Bounds,
            _ if is_alone && (var.temporary || place.within == Within::Columns) => Within::Bounds,
            1 => place.within.max(Within::Columns),
            _ => place.within,
        }
    }

    pub fn has_records(&self) -> bool {
        self.vars.values().any(|var| var.ty.is_record())
    }

    /// Of a [`Callee::Dummy`](super::Callee::Dummy): whether it holds an address, and is no dummy procedure.
    pub fn is_address(&self, callee: VarId) -> bool {
        self.vars.get(callee).is_some_and(|var| var.storage != Storage::Procedure)
    }

    /// A read of a scalar.
    pub fn load(&self, var: VarId) -> Expr {
        Expr::load(self.vars[var].ty, Place::of(var))
    }
}

impl Call {
    /// The variables that hold the addresses of its callee and of the procedures that it passes.
    pub fn addresses<'c>(&'c self, unit: &'c Unit) -> impl Iterator<Item = VarId> + 'c {
        let passed = self
            .args
            .iter()
            .filter_map(|arg| if let Arg::Procedure(callee, _) = arg { Some(callee) } else { None });
        passed.chain([&self.callee]).filter_map(|callee| match *callee {
            Callee::Dummy(var) if unit.is_address(var) => Some(var),
            _ => None,
        })
    }
}

impl Program {
    pub fn symbol(&self, name: &str) -> String {
        self.underscores.symbol(name)
    }

    pub fn area_symbol(&self, area: &Area) -> Option<String> {
        area.name.qualified().map(|name| self.symbol(&name))
    }

    /// The name and the symbol of each unit and area that other objects may know.
    pub fn linked_names(&self) -> impl Iterator<Item = (String, String)> {
        let units = self.units.values().map(|unit| (unit.name.clone(), self.symbol(&unit.name)));
        units.chain(self.areas.values().filter_map(|area| area.name.qualified().zip(self.area_symbol(area))))
    }

    pub fn unit_symbol(&self, unit: &Unit) -> String {
        match self.underscores {
            _ if unit.kind == UnitKind::Main => "MAIN__".to_owned(),
            // A bare name could take the place of a C function that the runtime calls.
            Underscores::None if !unit.exported => format!("{}.local", unit.name),
            _ => self.symbol(&unit.name),
        }
    }

    /// Whether floating-point exceptions may end it, so that no operation may run where the source has none.
    pub fn has_traps(&self) -> bool {
        self.units.values().any(|unit| unit.flags.traps != 0)
    }

    /// The type of a place in a unit, or of its elements.
    pub fn type_of(&self, unit: &Unit, place: &Place) -> Type {
        self.records.type_of(unit.vars[place.var].ty, place)
    }

    pub fn main(&self) -> Option<UnitId> {
        self.units.keys().find(|&id| self.units[id].kind == UnitKind::Main)
    }
}
