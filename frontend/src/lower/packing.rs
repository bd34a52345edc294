//! Copies of arrays whose elements have a size that only the run knows. They borrow what the elements own.

use oxyc_ir::{BinaryOp, Block, Dim, Expr, Place, Storage, Type, Var, VarId, build, fold};

use super::lowerer::Lowerer;
use super::ownership::address_of;
use crate::builder::{Array, Axis, Builder, Object};

/// Elements of some size that lie one after another.
pub fn spaced(code: &mut Builder, ty: Type, dims: Vec<Dim>, address: Expr, size: Expr) -> VarId {
    let mut view = Var::at("packed", ty, None, dims, address);
    if let Storage::Indirect(own) = &mut view.storage {
        own.span = size;
    }
    code.unit.vars.push(view)
}

pub fn copy_elements(code: &mut Builder, target: &Array, source: &Array, size: &Expr) {
    code.for_each(&target.axes, |code, at| {
        let [to, from] = [target, source].map(|array| {
            let element = array.at(code, at);
            address_of(code, element)
        });
        code.copy_bytes(to, from, size.clone());
    });
}

fn shaped_like(code: &mut Builder, like: &Array, address: Expr, size: &Expr) -> VarId {
    let dims = like.axes.iter().map(|axis| Dim::new(Expr::long(1), axis.extent())).collect();
    spaced(code, like.ty, dims, address, size.clone())
}

/// A variable that holds a copy.
pub fn gathered(code: &mut Builder, elements: &Array, size: &Expr) -> VarId {
    let words = build::div(build::plus(build::mul(elements.size(), size), 7), Expr::long(8));
    let storage = code.temporary("copy", Type::LONG, None, &[Axis::of(words)]).variable();
    let copy = shaped_like(code, elements, code.address_of(&storage), size);
    copy_elements(code, &code.whole(Place::of(copy)), elements, size);
    copy
}

impl Lowerer<'_> {
    /// What gfortran's `IS_CONTIGUOUS` asks. It counts the stride of a dimension that has one element too.
    pub fn has_packed_strides(&self, object: &Object) -> Expr {
        let (own, mut packed) = (self.code.unit.descriptor(object.view), object.size.clone());
        let Some(indirect) = self.code.unit.vars[object.view].indirect() else { return Expr::bool(true) };
        let test = |(dim, stride): (usize, &Expr)| {
            let is_unused =
                fold::binary(BinaryOp::Le, self.code.rank_of(object.view), Expr::long(dim as i64));
            let fits = fold::binary(BinaryOp::Eq, build::mul(stride, own.span()), packed.clone());
            packed = build::mul(&packed, own.extent(dim).unwrap_or(Expr::long(1)));
            fold::binary(BinaryOp::Or, is_unused, fits)
        };
        build::all(indirect.strides.iter().enumerate().map(test))
    }

    fn is_contiguous(&self, object: &Object) -> Expr {
        self.code.unit.descriptor(object.view).is_contiguous_for(object.size.clone())
    }

    /// The elements one after another, and the code that copies them back if that took a copy.
    pub fn packed(&mut self, object: Object) -> (Object, Block) {
        let is_strided = fold::not(self.is_contiguous(&object));
        if is_strided == Expr::bool(false) {
            return (object, Block::new());
        }
        let code = &mut self.code;
        let (is_strided, size) = (code.keep("strided", is_strided), code.keep("size", object.size));
        let (elements, address) = (
            code.whole(Place::of(object.view).at(code.span)),
            code.unit.new_temporary("address", Type::LONG),
        );
        code.set(address, code.unit.descriptor(object.view).base());
        code.when(is_strided.clone(), |code| {
            let copy = gathered(code, &elements, &size);
            code.set(address, code.unit.descriptor(copy).base());
        });
        let view = shaped_like(code, &elements, code.unit.load(address), &size);
        let mut back = code.capture(|code| {
            code.when(is_strided, |code| copy_elements(code, &elements, &code.whole(Place::of(view)), &size))
        });
        code.hold_scalars(&mut back);
        (Object { view, size, table: object.table }, back)
    }
}
