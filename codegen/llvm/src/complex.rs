//! Complex arithmetic by gfortran's rules: plain products, and Smith's quotient.

use inkwell::FloatPredicate;
use inkwell::values::{BasicValueEnum, FloatValue};
use oxyc_ir::BinaryOp;

use super::Emitted;
use super::expr::Value;
use super::unit::UnitEmitter;

type Parts<'ctx> = (FloatValue<'ctx>, FloatValue<'ctx>);

impl<'ctx> UnitEmitter<'ctx, '_> {
    pub fn complex(&self, re: FloatValue<'ctx>, im: FloatValue<'ctx>) -> Value<'ctx> {
        let empty = self.context.struct_type(&[re.get_type().into(); 2], false).get_poison();
        let half = self.builder.build_insert_value(empty, re, 0, "")?;
        Ok(self.builder.build_insert_value(half, im, 1, "")?.into_struct_value().into())
    }

    pub fn parts(&self, value: BasicValueEnum<'ctx>) -> Emitted<Parts<'ctx>> {
        let part = |index| self.builder.build_extract_value(value.into_struct_value(), index, "");
        Ok((part(0)?.into_float_value(), part(1)?.into_float_value()))
    }

    pub fn complex_binary(
        &self,
        op: BinaryOp,
        left: BasicValueEnum<'ctx>,
        right: BasicValueEnum<'ctx>,
    ) -> Value<'ctx> {
        let (left, right) = (self.parts(left)?, self.parts(right)?);
        match op {
            BinaryOp::Mul => self.multiply(left, right),
            BinaryOp::Div => self.divide(left, right),
            _ => {
                let (re, im) =
                    (self.real_binary(op, left.0, right.0)?, self.real_binary(op, left.1, right.1)?);
                match op {
                    BinaryOp::Eq => self.binary(BinaryOp::And, re, im),
                    BinaryOp::Ne => self.binary(BinaryOp::Or, re, im),
                    _ => self.complex(re.into_float_value(), im.into_float_value()),
                }
            }
        }
    }

    fn multiply(&self, (a, b): Parts<'ctx>, (c, d): Parts<'ctx>) -> Value<'ctx> {
        let builder = &self.builder;
        let (bd, bc) = (builder.build_float_mul(b, d, "")?, builder.build_float_mul(b, c, "")?);
        if self.options.target.fma && self.options.level >= 2 {
            let fused = |x: FloatValue<'ctx>, y: FloatValue<'ctx>| {
                self.llvm_intrinsic("llvm.fma", &[a.into(), x.into(), y.into()])
                    .map(|sum| sum.into_float_value())
            };
            return self.complex(fused(c, builder.build_float_neg(bd, "")?)?, fused(d, bc)?);
        }
        let (ac, ad) = (builder.build_float_mul(a, c, "")?, builder.build_float_mul(a, d, "")?);
        self.complex(builder.build_float_sub(ac, bd, "")?, builder.build_float_add(ad, bc, "")?)
    }

    fn divide(&self, (a, b): Parts<'ctx>, (c, d): Parts<'ctx>) -> Value<'ctx> {
        let builder = &self.builder;
        let size = |part: FloatValue<'ctx>| {
            self.llvm_intrinsic("llvm.fabs", &[part.into()]).map(|v| v.into_float_value())
        };
        let steep = builder.build_float_compare(FloatPredicate::OLT, size(c)?, size(d)?, "")?;
        let pick =
            |x: FloatValue<'ctx>, y| builder.build_select(steep, x, y, "").map(|v| v.into_float_value());
        let (small, big) = (pick(c, d)?, pick(d, c)?);
        let ratio = builder.build_float_div(small, big, "")?;
        let scaled = |part| builder.build_float_mul(part, ratio, "");
        let divisor = builder.build_float_add(scaled(small)?, big, "")?;
        let re = builder.build_float_add(scaled(pick(a, b)?)?, pick(b, a)?, "")?;
        let other = scaled(pick(b, a)?)?;
        let im = builder.build_float_sub(pick(other, b)?, pick(a, other)?, "")?;
        self.complex(builder.build_float_div(re, divisor, "")?, builder.build_float_div(im, divisor, "")?)
    }
}
