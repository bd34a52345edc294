//! A variable's descriptor: where its storage is, and how its elements lie in it.
//!
//! Each field is an expression of type `LONG`. It is a constant where the declaration makes it one, as it does for
//! most of Fortran 77. Otherwise it is an [`ExprKind::Field`], which reads the value that the field got with the
//! variable's shape.

use std::collections::BTreeSet;

use super::build::{self, add, max, mul, sub};
use super::{
    Arg, BinaryOp, Expr, ExprKind, Field, Place, Program, Side, Storage, Type, Unit, Var, VarId, visit,
};

#[derive(Clone, Copy)]
pub struct Descriptor<'a> {
    id: VarId,
    var: &'a Var,
}

impl Unit {
    pub fn descriptor(&self, var: VarId) -> Descriptor<'_> {
        Descriptor::new(var, &self.vars[var])
    }

    /// The variables that a use of one reads without naming them. Only an indirect variable has any.
    pub fn inputs_of(&self, var: VarId) -> BTreeSet<VarId> {
        let (mut found, mut pending) = (BTreeSet::new(), vec![var]);
        while let Some(next) = pending.pop() {
            if self.vars.get(next).is_some_and(Var::is_indirect) {
                pending
                    .extend(self.descriptor(next).inputs().into_iter().filter(|&input| found.insert(input)));
            }
        }
        found
    }
}

impl<'a> Descriptor<'a> {
    pub fn new(id: VarId, var: &'a Var) -> Self {
        Descriptor { id, var }
    }

    pub fn field(self, field: Field) -> Expr {
        let constant = self.definition(field).as_ref().and_then(Expr::as_int);
        constant.map_or(Expr::field(self.id, field), Expr::long)
    }

    /// How the declaration gives a field. It is evaluated when the variable gets its shape. `None` for what is passed
    /// or allocated, and for the upper bound of an assumed size.
    pub fn definition(self, field: Field) -> Option<Expr> {
        let long = |declared: &Expr| declared.clone().to(Type::LONG);
        match field {
            Field::Base => Some(self.var.indirect()?.base.clone()),
            Field::Present => {
                let is_set = Expr::binary(BinaryOp::Ne, self.var.indirect()?.base.clone(), Expr::long(0));
                Some(Expr::select(is_set, Expr::long(1), Expr::long(0)))
            }
            Field::Stride(dim) if let Some(indirect) = self.var.indirect() => {
                Some(indirect.strides[dim].clone())
            }
            Field::ElementBytes if self.var.ty == Type::Char => {
                Some(max(long(self.var.len.as_ref()?), Expr::long(0)))
            }
            Field::ElementBytes => Some(Expr::long(self.var.ty.bytes() as i64)),
            Field::Bound(dim, Side::Lower) => Some(long(&self.var.dims[dim].lower)),
            Field::Bound(dim, Side::Upper) => self.var.dims[dim].upper.as_ref().map(long),
            Field::Stride(0) => Some(Expr::long(1)),
            Field::Stride(dim) => Some(mul(self.stride(dim - 1), self.extent(dim - 1)?)),
        }
    }

    /// The fields that the declaration gives and that are not constant, each after those that its definition reads.
    pub fn varying(self) -> impl Iterator<Item = (Field, Expr)> + use<'a> {
        let of_dim =
            |dim| [Field::Stride(dim), Field::Bound(dim, Side::Lower), Field::Bound(dim, Side::Upper)];
        let fields = [Field::ElementBytes].into_iter().chain((0..self.var.dims.len()).flat_map(of_dim));
        fields.filter_map(move |field| {
            Some((field, self.definition(field).filter(|value| value.as_int().is_none())?))
        })
    }

    /// The variables whose values or fields the declaration reads.
    pub fn inputs(self) -> Vec<VarId> {
        let bounds = self.var.dims.iter().flat_map(|dim| dim.upper.iter().chain([&dim.lower]));
        let mut found = Vec::new();
        bounds
            .chain(&self.var.len)
            .chain(self.var.indirect().into_iter().flat_map(|indirect| indirect.exprs()))
            .for_each(|expr| visit::vars(visit::Part::Expr(expr), &mut |var| found.push(var)));
        found
    }

    pub fn base(self) -> Expr {
        self.field(Field::Base)
    }

    pub fn element_bytes(self) -> Expr {
        self.field(Field::ElementBytes)
    }

    /// The bytes that a stride of 1 stands for.
    pub fn span(self) -> Expr {
        self.var.indirect().map_or_else(|| self.element_bytes(), |indirect| indirect.span.clone())
    }

    /// Whether an optional argument is there, or an indirect variable has storage.
    pub fn is_present(self) -> Expr {
        Expr::binary(BinaryOp::Ne, self.field(Field::Present), Expr::long(0))
    }

    /// Whether its elements lie one after another, in order.
    pub fn is_contiguous(self) -> Expr {
        self.is_contiguous_for(super::indirect::element_bytes(self.var.ty, self.var.len.as_ref()))
    }

    /// The same, where the elements have another size than their declared type.
    pub fn is_contiguous_for(self, size: Expr) -> Expr {
        let Some(indirect) = self.var.indirect() else { return Expr::bool(true) };
        let (mut tests, mut packed) = (Vec::new(), size);
        for (dim, stride) in self.var.dims.iter().zip(&indirect.strides) {
            let (step, count) = (mul(stride, &indirect.span), dim.count().unwrap_or(Expr::long(i64::MAX)));
            if step != packed && count.as_int().is_none_or(|count| count > 1) {
                let is_single = Expr::binary(BinaryOp::Le, count.clone(), Expr::long(1));
                tests.push(build::any([Expr::binary(BinaryOp::Eq, step, packed.clone()), is_single]));
            }
            packed = mul(packed, count);
        }
        build::all(tests)
    }

    pub fn lower(self, dim: usize) -> Expr {
        self.field(Field::Bound(dim, Side::Lower))
    }

    /// `None` for an assumed size.
    pub fn upper(self, dim: usize) -> Option<Expr> {
        self.var.dims[dim].upper.as_ref().map(|_| self.field(Field::Bound(dim, Side::Upper)))
    }

    /// `None` for an assumed size.
    pub fn extent(self, dim: usize) -> Option<Expr> {
        Some(max(add(self.upper(dim)?, sub(Expr::long(1), self.lower(dim))), Expr::long(0)))
    }

    pub fn stride(self, dim: usize) -> Expr {
        self.field(Field::Stride(dim))
    }

    /// The size that is declared. `None` for an assumed size.
    pub fn bytes(self) -> Option<Expr> {
        (0..self.var.dims.len())
            .try_fold(self.element_bytes(), |bytes, dim| Some(mul(bytes, self.extent(dim)?)))
    }

    /// The subscripts of the element at the base.
    pub fn first(self) -> Vec<Expr> {
        (0..self.var.dims.len()).map(|dim| self.lower(dim)).collect()
    }

    /// How many spans lie from the base to the one that has these subscripts. They need not be within bounds.
    pub fn offset(self, subscripts: &[Expr]) -> Expr {
        let term = |(dim, index): (usize, &Expr)| {
            mul(sub(index.clone().to(Type::LONG), self.lower(dim)), self.stride(dim))
        };
        subscripts.iter().enumerate().rev().map(term).fold(Expr::long(0), add)
    }

    /// The true extent of its storage: the bytes, counted from the base, that a subscript may reach. `None` where
    /// that is known only at run time, as for a dummy.
    pub fn storage(self, program: &Program) -> Option<std::ops::Range<i64>> {
        match self.var.storage {
            Storage::Area(area, offset) => {
                Some(-(offset as i64)..(program.areas[area].bytes - offset) as i64)
            }
            Storage::Local | Storage::Static(_) | Storage::Value => Some(0..self.var.bytes()? as i64),
            Storage::Dummy
            | Storage::Procedure
            | Storage::View
            | Storage::Automatic
            | Storage::Indirect(_) => None,
        }
    }

    /// The handle by which the runtime finds its distribution. Every name for the storage gives one that leads there.
    pub fn handle(self) -> Arg {
        Arg::Ref(Place::of(self.id))
    }
}

impl Expr {
    /// A read of a field, which [`Descriptor::field`] gives only where it is not constant.
    pub fn field(var: VarId, field: Field) -> Expr {
        Expr { ty: Type::LONG, kind: ExprKind::Field(var, field) }
    }
}
