//! The descriptors of `ISO_Fortran_binding.h`, in gfortran's layout. A `BIND(C)` procedure is given one for a handle.
//!
//! | word | holds |
//! |---|---|
//! | 0, 1 | the address of the first element, and its size |
//! | 2 | from the low end: the version in 4 bytes, the rank, the attribute, and the type in 2 bytes |
//! | 3, 4, 5, and so on | each dimension's lower bound, extent, and stride in bytes |

use oxyc_ir::{BinaryOp, Dim, Expr, Indirect, Intrinsic, Place, Storage, Type, Var, VarId, build, fold};

use super::lowerer::Lowerer;
use crate::builder::{Handle, Object};
use crate::sema::Attributes;

const VERSION: i64 = 1;
const ELEMENT_BYTES: usize = 1;
const FACTS: usize = 2;
const DIMS: usize = 3;

fn word(descriptor: VarId, number: usize) -> Place {
    Place::element(descriptor, vec![Expr::long(number as i64)])
}

fn read(descriptor: VarId, number: usize) -> Expr {
    Expr::load(Type::LONG, word(descriptor, number))
}

pub fn element_bytes(descriptor: VarId) -> Expr {
    read(descriptor, ELEMENT_BYTES)
}

/// A local one, which starts undefined.
pub fn variable(rank: usize) -> Var {
    let dims = vec![Dim::new(Expr::long(0), Expr::long((DIMS + 3 * rank) as i64 - 1))];
    Var { dims, ..Var::temporary("c_descriptor", Type::LONG) }
}

impl Lowerer<'_> {
    fn c_type(&self, ty: Type) -> i64 {
        let (category, kind) = match ty {
            Type::Int(kind) => (1, kind),
            Type::Logical(kind) => (2, kind),
            Type::Real(kind) => (3, kind),
            Type::Complex(kind) => (4, kind),
            Type::Char => (5, 1),
            Type::Record(_) => match self.symbols.type_of(ty).map(|(symbol, _)| symbol.name.as_str()) {
                Some("c_ptr") => (7, 0),
                Some("c_funptr") => (8, 0),
                _ => (6, 0),
            },
        };
        category | i64::from(kind) << 8
    }

    /// Makes one say what a handle says, for a dummy and the type of its argument.
    pub fn write_c_descriptor(&mut self, descriptor: VarId, handle: &Handle, dummy: Attributes, ty: Type) {
        let attribute: i64 = if dummy.is_movable() { dummy.allocatable.into() } else { 2 };
        let facts = Expr::long(VERSION | attribute << 40 | self.c_type(ty) << 48);
        let code = &mut self.code;
        let rank = code.rank_of(handle.var);
        code.store(word(descriptor, 0), handle.dope.base());
        code.store(word(descriptor, ELEMENT_BYTES), code.element_size_of(handle));
        code.store(word(descriptor, FACTS), build::add(build::mul(&rank, Expr::long(1 << 32)), facts));
        for dim in 0..handle.form.rank {
            let own = code.unit.descriptor(handle.var);
            let lower = if dummy.is_movable() { own.lower(dim) } else { Expr::long(0) };
            let fields = [lower, code.extent(handle.var, dim), build::mul(own.stride(dim), own.span())];
            code.when(fold::binary(BinaryOp::Gt, rank.clone(), Expr::long(dim as i64)), |code| {
                (DIMS + 3 * dim..)
                    .zip(fields)
                    .for_each(|(number, field)| code.store(word(descriptor, number), field))
            });
        }
    }

    /// Makes a handle say what one says.
    pub fn read_c_descriptor(&mut self, descriptor: VarId, handle: &Handle) {
        let (code, form) = (&mut self.code, &handle.form);
        let stored = fold::apply(Intrinsic::ShiftRight, [read(descriptor, FACTS), Expr::long(32)]);
        let rank = match form.has_assumed_rank {
            true => code.keep("rank", fold::binary(BinaryOp::And, stored, Expr::long(0xff))),
            false => Expr::long(form.rank as i64),
        };
        let field = |dim: usize, which: usize, unused: i64| {
            let is_used = fold::binary(BinaryOp::Gt, rank.clone(), Expr::long(dim as i64));
            fold::select(is_used, read(descriptor, DIMS + 3 * dim + which), Expr::long(unused))
        };
        // Strides count elements where they can, and otherwise bytes.
        let size = code.keep("size", element_bytes(descriptor));
        let each = build::max(size.clone(), Expr::long(1));
        let is_whole = |dim| {
            let rest = fold::apply(Intrinsic::Mod, [field(dim, 2, 0), each.clone()]);
            fold::binary(BinaryOp::Eq, rest, Expr::long(0))
        };
        let span = fold::select(build::all((0..form.rank).map(is_whole)), each.clone(), Expr::long(1));
        let span = code.keep("span", span);
        let dim =
            |dim| Dim::new(field(dim, 0, 1), build::plus(build::add(field(dim, 0, 1), field(dim, 1, 1)), -1));
        let strides = (0..form.rank).map(|dim| build::div(field(dim, 2, 0), &span)).collect();
        let view = code.unit.vars.push(Var {
            len: (form.ty == Type::Char).then(|| size.clone()),
            dims: (0..form.rank).map(dim).collect(),
            storage: Storage::Indirect(Box::new(Indirect { base: read(descriptor, 0), span, strides })),
            ..Var::temporary(&form.name, form.ty)
        });
        self.point(handle, &Object { view, size, table: None });
        if form.has_assumed_rank {
            self.code.emit(handle.dope.set_rank(form.ty, rank));
        }
    }
}
