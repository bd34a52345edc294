//! Complex assignments that stand for several iterations, as vectors of alternating real and imaginary parts.

use inkwell::types::VectorType;
use inkwell::values::{BasicValue, VectorValue};
use oxyc_ir::{BinaryOp, Expr, ExprKind, Place};

use super::function::UnitEmitter;
use super::raw::Emitted;

type Vector<'ctx> = Emitted<VectorValue<'ctx>>;

impl<'ctx> UnitEmitter<'ctx, '_> {
    /// A scalar is left with the value of the last lane.
    pub fn assign_lanes(&mut self, place: &Place, value: &Expr, lanes: u32) -> Emitted<()> {
        let vector = self.vector(value, lanes)?;
        if place.is_whole() {
            self.vectors.insert(place.var, vector);
            let part = |back: u32| {
                let index = self.long((2 * lanes - back).into());
                self.builder.build_extract_element(vector, index, "").map(|part| part.into_float_value())
            };
            return self.store(place, self.complex(part(2)?, part(1)?)?);
        }
        let address = self.address(place, true)?;
        let store = self.builder.build_store(address, vector)?;
        store.set_alignment(value.ty.kind().into()).expect("a store has an alignment");
        self.describe_access(store, place);
        Ok(())
    }

    fn vector(&mut self, expr: &Expr, lanes: u32) -> Vector<'ctx> {
        let kind = expr.ty.kind();
        match &expr.kind {
            ExprKind::Load(place) if let Some(&vector) = self.vectors.get(&place.var) => Ok(vector),
            ExprKind::Load(place) if place.is_whole() => {
                let value = self.value(expr)?;
                self.shuffle(lanes, [self.pair(value)?; 2], |at| at % 2)
            }
            ExprKind::Load(place) => {
                let address = self.address(place, true)?;
                let value = self.builder.build_load(self.real(kind).vec_type(2 * lanes), address, "")?;
                let load = value.as_instruction_value().expect("a load is an instruction");
                load.set_alignment(kind.into()).expect("a load has an alignment");
                self.describe_access(load, place);
                Ok(value.into_vector_value())
            }
            ExprKind::Unary(_, operand) => {
                let operand = self.vector(operand, lanes)?;
                self.builder.build_float_neg(operand, "")
            }
            ExprKind::Intrinsic(_, conjugated) => {
                let operand = self.vector(&conjugated[0], lanes)?;
                self.alternate(lanes, operand, self.builder.build_float_neg(operand, "")?)
            }
            ExprKind::Binary(op, left, right) => {
                let (left, right) = (self.vector(left, lanes)?, self.vector(right, lanes)?);
                match op {
                    BinaryOp::Add => self.builder.build_float_add(left, right, ""),
                    BinaryOp::Sub => self.builder.build_float_sub(left, right, ""),
                    _ => self.product(lanes, left, right),
                }
            }
            _ => unreachable!("the expression has a vector form"),
        }
    }

    /// Rounds as the product of two scalars does.
    fn product(&self, lanes: u32, left: VectorValue<'ctx>, right: VectorValue<'ctx>) -> Vector<'ctx> {
        let builder = &self.builder;
        let (re, im) =
            (self.shuffle(lanes, [left; 2], |at| at & !1)?, self.shuffle(lanes, [left; 2], |at| at | 1)?);
        let crossed = builder.build_float_mul(im, self.shuffle(lanes, [right; 2], |at| at ^ 1)?, "")?;
        if self.options.target.fma {
            let fused = |term: VectorValue<'ctx>| {
                self.llvm_intrinsic("llvm.fma", &[re.into(), right.into(), term.into()])
                    .map(|sum| sum.into_vector_value())
            };
            return self.alternate(lanes, fused(builder.build_float_neg(crossed, "")?)?, fused(crossed)?);
        }
        let straight = builder.build_float_mul(re, right, "")?;
        let (difference, sum) = (
            builder.build_float_sub(straight, crossed, "")?,
            builder.build_float_add(straight, crossed, "")?,
        );
        self.alternate(lanes, difference, sum)
    }

    /// The real parts of one vector with the imaginary parts of another.
    fn alternate(&self, lanes: u32, re: VectorValue<'ctx>, im: VectorValue<'ctx>) -> Vector<'ctx> {
        self.shuffle(lanes, [re, im], |at| at + at % 2 * 2 * lanes)
    }

    fn shuffle(&self, lanes: u32, [a, b]: [VectorValue<'ctx>; 2], from: impl Fn(u32) -> u32) -> Vector<'ctx> {
        let mask: Vec<_> = (0..2 * lanes).map(|at| self.int(4).const_int(from(at).into(), false)).collect();
        self.builder.build_shuffle_vector(a, b, VectorType::const_vector(&mask), "")
    }
}
