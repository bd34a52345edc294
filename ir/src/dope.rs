//! Dope vectors: gfortran's array descriptors, as words in ordinary storage, and the statements that set them.
//!
//! | word | holds |
//! |---|---|
//! | 0 | the address of the first element, or 0. A scalar has this word alone |
//! | 1 | minus the sum of each lower bound times its stride |
//! | 2, 3 | the element's size; its rank and class |
//! | 4 | the span |
//! | 5, 6, 7, and so on | each dimension's stride, lower bound and upper bound |

use std::ops::RangeInclusive;

use super::Indirect;
use super::build::{self, mul, sub};
use super::indirect::element_bytes;
use super::source::Span;
use super::{
    Arg, BinaryOp, Call, Callee, Described, Descriptor, Dim, Expr, Intrinsic, Place, Projection, Role,
    RuntimeFn, Stmt, StmtKind, Storage, Text, Type, Unit, Var, VarId, Varying, library,
};

/// What an allocatable, a pointer or an assumed-shape dummy keeps in memory.
#[derive(Clone, Debug, PartialEq)]
pub struct Dope {
    /// A whole array of `LONG`, from 0: a variable or a component.
    pub place: Place,
    pub rank: usize,
}

impl Described {
    /// The address of a scalar.
    pub fn pointer_to(ty: Type) -> Described {
        Described {
            role: Role::Pointer,
            ty,
            length: None,
            rank: 0,
            varying: Varying::Nothing,
            is_packed: true,
        }
    }

    pub fn words(self) -> usize {
        Dope::words(self.rank) + self.varying as usize
    }

    /// A `Local` with this mark, which starts undefined.
    pub fn variable(self, name: &str) -> Var {
        let dims = vec![Dim::new(Expr::long(0), Expr::long(self.words() as i64 - 1))];
        Var { dims, dope: Some(self), ..Dope::variable(name, self.rank) }
    }
}

const ELEMENT_BYTES: usize = 2;
const DIMS: usize = 5;

fn equal(a: Expr, b: Expr) -> Expr {
    Expr::binary(BinaryOp::Eq, a, b)
}

fn title(at: &str, name: &str) -> Arg {
    Arg::Text(Text::Literal(format!("{at}: `{name}`").into_bytes()))
}

impl Dope {
    pub const CLASS_WORD: usize = 3;
    pub const SPAN: usize = 4;

    /// Word 3.
    pub fn class(ty: Type, rank: usize) -> Expr {
        let class: i64 = match ty {
            Type::Int(_) => 1,
            Type::Logical(_) => 2,
            Type::Real(_) => 3,
            Type::Complex(_) => 4,
            Type::Record(_) => 5,
            Type::Char => 6,
        };
        Expr::long(class << 40 | (rank as i64) << 32)
    }

    /// The word with a dimension's stride, which its bounds follow.
    pub fn stride_word(dim: usize) -> usize {
        DIMS + 3 * dim
    }

    pub fn new(place: Place, rank: usize) -> Dope {
        Dope { place, rank }
    }

    /// Which of the lower and upper bounds, counted in their order, a word holds.
    pub fn bound_at(word: i64) -> Option<usize> {
        let past = usize::try_from(word).ok()?.checked_sub(DIMS)?;
        Some(past / 3 * 2 + (past % 3).checked_sub(1)?)
    }

    pub fn words(rank: usize) -> usize {
        if rank == 0 { 1 } else { DIMS + 3 * rank }
    }

    /// A `Local` one with no mark, which starts undefined.
    pub fn variable(name: &str, rank: usize) -> Var {
        let dims = vec![Dim::new(Expr::long(0), Expr::long(Dope::words(rank) as i64 - 1))];
        Var { dims, ..Var::temporary(&format!("{name}_dope"), Type::LONG) }
    }

    /// For [`Records::add`](super::Records::add).
    pub fn component(name: &str, rank: usize) -> (String, Type, Vec<RangeInclusive<i64>>) {
        (name.to_owned(), Type::LONG, vec![0..=Dope::words(rank) as i64 - 1])
    }

    pub fn word(&self, number: usize) -> Place {
        let mut place = self.place.clone();
        place.project(Projection::Element(vec![Expr::long(number as i64)]));
        place
    }

    pub fn read(&self, number: usize) -> Expr {
        Expr::load(Type::LONG, self.word(number))
    }

    pub fn base(&self) -> Expr {
        self.read(0)
    }

    /// The rank in word 3, which for a dummy of assumed rank is less than the dope has room for.
    pub fn stored_rank(&self) -> Expr {
        let shifted = Expr::intrinsic(Type::LONG, Intrinsic::ShiftRight, vec![self.read(3), Expr::long(32)]);
        Expr::binary(BinaryOp::And, shifted, Expr::long(0xff))
    }

    pub fn set_rank(&self, ty: Type, rank: Expr) -> StmtKind {
        StmtKind::Assign(self.word(3), build::add(mul(rank, Expr::long(1 << 32)), Dope::class(ty, 0)))
    }

    pub fn set_base(&self, address: Expr) -> StmtKind {
        StmtKind::Assign(self.word(0), address)
    }

    /// The variable that it describes. Without `len`, a character array has the length that is stored.
    pub fn target(&self, name: &str, ty: Type, len: Option<Expr>, contiguous: bool) -> Var {
        let len = len.or_else(|| (ty == Type::Char && self.rank > 0).then(|| self.read(ELEMENT_BYTES)));
        let is_packed = contiguous || self.rank == 0;
        let span = if is_packed { element_bytes(ty, len.as_ref()) } else { self.read(Dope::SPAN) };
        let words = (0..self.rank).map(Dope::stride_word);
        let stride = |word| if contiguous && word == DIMS { Expr::long(1) } else { self.read(word) };
        let indirect = Indirect { base: self.base(), span, strides: words.clone().map(stride).collect() };
        Var {
            len,
            dims: words.map(|word| Dim::new(self.read(word + 1), self.read(word + 2))).collect(),
            storage: Storage::Indirect(Box::new(indirect)),
            temporary: false,
            ..Var::temporary(name, ty)
        }
    }

    /// `ALLOCATED`, and `ASSOCIATED` with no target.
    pub fn is_set(&self) -> Expr {
        Expr::binary(BinaryOp::Ne, self.base(), Expr::long(0))
    }

    /// Whether it names the same elements in the same order as a variable does, and there are some.
    pub fn is_associated_with(&self, target: Descriptor) -> Expr {
        let mut tests = vec![self.is_set(), equal(self.base(), target.base())];
        tests.push(Expr::binary(BinaryOp::Gt, target.element_bytes(), Expr::long(0)));
        for dim in 0..self.rank {
            let word = Dope::stride_word(dim);
            let extent = build::plus(sub(self.read(word + 2), self.read(word + 1)), 1);
            let step =
                equal(mul(self.read(word), self.read(Dope::SPAN)), mul(target.stride(dim), target.span()));
            tests.push(Expr::binary(BinaryOp::Gt, extent.clone(), Expr::long(0)));
            tests.extend(target.extent(dim).map(|other| equal(extent.clone(), other)));
            tests.push(build::any([equal(extent, Expr::long(1)), step]));
        }
        build::all(tests)
    }

    pub fn nullify(&self) -> Vec<StmtKind> {
        vec![self.set_base(Expr::long(0))]
    }

    /// Makes it describe a variable of the same rank, whose own fields may be read from this very dope.
    pub fn associate(&self, unit: &mut Unit, target: VarId) -> Vec<StmtKind> {
        let (var, descriptor) = (&unit.vars[target], unit.descriptor(target));
        if self.rank == 0 {
            return vec![self.set_base(descriptor.base())];
        }
        let mut values = vec![(0, descriptor.base()), (ELEMENT_BYTES, descriptor.element_bytes())];
        values.extend([(3, Dope::class(var.ty, self.rank)), (Dope::SPAN, descriptor.span())]);
        for dim in 0..self.rank {
            let upper = descriptor.upper(dim).unwrap_or(Expr::long(-1));
            values.extend((Dope::stride_word(dim)..).zip([
                descriptor.stride(dim),
                descriptor.lower(dim),
                upper,
            ]));
        }
        let mut code = build::Code::new(Span::default());
        if unit.inputs_of(target).contains(&self.place.var) || self.has_other_names(unit) {
            values.iter_mut().for_each(|(_, value)| *value = code.hold(unit, "field", value.clone()));
        }
        let terms = values[4..].chunks(3).map(|dim| mul(&dim[0].1, &dim[1].1));
        values.push((1, terms.fold(Expr::long(0), sub)));
        let held = code.block.into_iter().map(|stmt| stmt.kind);
        held.chain(values.into_iter().map(|(word, value)| StmtKind::Assign(self.word(word), value))).collect()
    }

    /// Whether it may be read under another name.
    fn has_other_names(&self, unit: &Unit) -> bool {
        self.place.has_component() || unit.vars[self.place.var].storage != Storage::Local
    }

    /// Takes over the storage of another, which is left with none.
    pub fn move_from(&self, other: &Dope) -> Vec<StmtKind> {
        let copies =
            (0..Dope::words(self.rank)).map(|word| StmtKind::Assign(self.word(word), other.read(word)));
        copies.chain(other.nullify()).collect()
    }

    /// Gives it zeroed storage. That fails if it has some, so a pointer is nullified first.
    ///
    /// `stat` is an `INT` scalar, without which a failure ends the program. `at` is `file:line`.
    pub fn allocate(
        &self,
        ty: Type,
        len: Option<Expr>,
        bounds: &[(Expr, Expr)],
        stat: Option<VarId>,
        at: &str,
        name: &str,
    ) -> Vec<StmtKind> {
        let mut args = self.request(ty, len, bounds);
        args.extend([Arg::Value(Expr::bool(stat.is_some())), title(at, name)]);
        vec![StmtKind::Call(Call { callee: Callee::Runtime(&library::DOPE_ALLOCATE), args, result: stat })]
    }

    /// The same for an assignment, which sets every element. So the storage is not zeroed.
    pub fn provide(&self, ty: Type, len: Expr, bounds: &[(Expr, Expr)], at: &str, name: &str) -> StmtKind {
        let args = [self.request(ty, Some(len), bounds), vec![title(at, name)]].concat();
        StmtKind::Call(Call { callee: Callee::Runtime(&library::DOPE_PROVIDE), args, result: None })
    }

    /// Whether it is the function that either of those calls.
    pub fn is_allocation(function: &RuntimeFn) -> bool {
        [&library::DOPE_ALLOCATE, &library::DOPE_PROVIDE].contains(&function)
    }

    /// Whether a function gives a dope storage, has the runtime look after that, or frees it.
    pub fn is_tended_by(function: &RuntimeFn) -> bool {
        let others = [&library::spmd::DOPE_REGISTER, &library::DOPE_DEALLOCATE, &library::DOPE_RELEASE];
        Dope::is_allocation(function) || others.contains(&function)
    }

    fn request(&self, ty: Type, len: Option<Expr>, bounds: &[(Expr, Expr)]) -> Vec<Arg> {
        let bounds = bounds.iter().flat_map(|(lower, upper)| [lower, upper]);
        vec![
            Arg::Ref(self.place.clone()),
            Arg::Value(element_bytes(ty, len.as_ref())),
            Arg::Value(Dope::class(ty, self.rank)),
            Arg::Words(bounds.map(|bound| bound.clone().to(Type::LONG)).collect()),
        ]
    }

    /// It fails if there is no storage, as [`allocate`](Self::allocate) does.
    pub fn deallocate(&self, stat: Option<VarId>, at: &str, name: &str) -> Vec<StmtKind> {
        let args =
            vec![Arg::Ref(self.place.clone()), Arg::Value(Expr::bool(stat.is_some())), title(at, name)];
        vec![StmtKind::Call(Call { callee: Callee::Runtime(&library::DOPE_DEALLOCATE), args, result: stat })]
    }

    /// Frees its storage, if it has any.
    pub fn release(&self) -> Vec<StmtKind> {
        let Stmt { kind, .. } =
            build::call(Span::default(), &library::DOPE_RELEASE, [Arg::Ref(self.place.clone())], None);
        vec![kind]
    }
}

impl crate::Records {
    /// The mark of the dope that a place is, or is a word of. `var` is the place's variable.
    pub fn dope_at(&self, var: &Var, place: &Place) -> Option<Described> {
        self.selected(var.ty, place).last().map_or(var.dope, |(component, _)| component.dope())
    }
}
