//! Constant arrays in the code.

use std::sync::Arc;

use oxyc_ir::*;

use super::array::{Array, Axis};
use super::code::Builder;
use super::value::{ConstantArray, Value};

impl Array {
    /// The origins of its axes are its lower bounds.
    pub fn constant(constant: &Arc<ConstantArray>) -> Array {
        let axis = |&(lower, extent)| Axis { origin: Expr::long(lower), count: Expr::long(extent) };
        let (axes, own) = (constant.dims.iter().map(axis).collect(), constant.clone());
        let mut array = Array::new(constant.ty, constant.length.map(Expr::long), axes, move |code, at| {
            let known: Option<Vec<_>> = at.iter().map(Expr::as_int).collect();
            known.and_then(|at| own.get(&at)).cloned().unwrap_or_else(|| {
                let stored = code.constant_storage(&own);
                code.whole(stored).at(code, at)
            })
        });
        array.is_cheap = true;
        array
    }
}

impl Builder<'_> {
    /// The static variable that holds it.
    pub fn constant_storage(&mut self, constant: &Arc<ConstantArray>) -> Place {
        let known =
            self.constants.iter().rfind(|(other, _)| Arc::ptr_eq(other, constant) || other == constant);
        if let Some(&(_, var)) = known {
            return Place::of(var).at(self.span);
        }
        let size = constant.length.map_or(constant.ty.bytes(), |length| length as u64);
        let mut initial: Vec<Initial> = Vec::new();
        for (position, value) in (0..).zip(&constant.values) {
            let value = match value {
                Value::Number(Expr { ty, kind: ExprKind::Const(number) }) => Datum::Number(*ty, *number),
                Value::Text(Text::Literal(bytes)) => Datum::Bytes(bytes.clone()),
                _ => unreachable!("its elements are constants"),
            };
            match initial.last_mut() {
                Some(last) if last.value == value => last.count += 1,
                _ => initial.push(Initial { offset: position * size, count: 1, value }),
            }
        }
        let dim =
            |&(lower, extent)| Dim { lower: Expr::long(lower), upper: Some(Expr::long(lower + extent - 1)) };
        let var = self.unit.vars.push(Var {
            len: constant.length.map(Expr::long),
            dims: constant.dims.iter().map(dim).collect(),
            storage: Storage::Static(initial),
            ..Var::temporary("constant", constant.ty)
        });
        self.constants.push((constant.clone(), var));
        Place::of(var).at(self.span)
    }
}
