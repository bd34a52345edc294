//! Operators and conversions.

use inkwell::values::{BasicValue, BasicValueEnum, FloatValue, IntValue, VectorValue};
use inkwell::{FloatPredicate, IntPredicate};
use oxyc_ir::{BinaryOp, Expr, ExprKind, Intrinsic, Type, UnaryOp};

use super::function::UnitEmitter;
use super::raw::{self, Emitted};
use oxyc_passes::checks::traps;
use oxyc_passes::integers::{needs_care, overflowing};

pub type Value<'ctx> = Emitted<BasicValueEnum<'ctx>>;

impl<'ctx> UnitEmitter<'ctx, '_> {
    /// A logical comes as its truth.
    pub fn value(&mut self, expr: &Expr) -> Value<'ctx> {
        let bits = self.bits(expr)?;
        if matches!(expr.ty, Type::Logical(_)) { self.truth(bits) } else { Ok(bits) }
    }

    fn truth(&self, bits: BasicValueEnum<'ctx>) -> Value<'ctx> {
        let bits = bits.into_int_value();
        Ok(self.builder.build_int_compare(IntPredicate::NE, bits, bits.get_type().const_zero(), "")?.into())
    }

    /// As [`value`](Self::value), but a logical that is only copied keeps its bits.
    pub fn bits(&mut self, expr: &Expr) -> Value<'ctx> {
        let value = self.operation(expr)?;
        if traps::must_hide(expr) { self.hide_value(value) } else { Ok(value) }
    }

    fn operation(&mut self, expr: &Expr) -> Value<'ctx> {
        match &expr.kind {
            _ if self.unit.flags.checks_overflow
                && let Some((op, a, b)) = overflowing(expr) =>
            {
                self.checked(op, &a, b)
            }
            ExprKind::Const(value) => Ok(self.constant(expr.ty, *value)),
            ExprKind::Load(place) => self.load(place),
            ExprKind::Unary(op, operand) => {
                let operand = self.value(operand)?;
                self.unary(*op, operand)
            }
            ExprKind::Binary(op @ (BinaryOp::And | BinaryOp::Or), left, right) if !expr.ty.is_int() => {
                let decided = Expr::bool(*op == BinaryOp::Or);
                let [then, otherwise] =
                    if *op == BinaryOp::And { [&**right, &decided] } else { [&decided, right] };
                self.select(left, [then, otherwise], Self::value)
            }
            ExprKind::Binary(BinaryOp::Pow, base, exponent) => {
                let operands = [self.value(base)?, self.value(exponent)?];
                self.libm("pow", expr.ty, &operands)
            }
            ExprKind::Binary(BinaryOp::Div, a, b) if needs_care(b) => self.divide_with_care(a, b, false),
            ExprKind::Intrinsic(Intrinsic::Mod, operands) if needs_care(&operands[1]) => {
                self.divide_with_care(&operands[0], &operands[1], true)
            }
            ExprKind::Binary(op, left, right) => {
                let (left, right) = (self.value(left)?, self.value(right)?);
                self.binary(*op, left, right)
            }
            ExprKind::Convert(whole)
                if let (Type::Real(kind), Type::INT, ExprKind::Convert(real)) =
                    (expr.ty, whole.ty, &whole.kind)
                    && real.ty == expr.ty =>
            {
                let value = self.value(real)?;
                self.whole_part(value.into_float_value(), kind)
            }
            ExprKind::Convert(operand) => {
                let value = if expr.ty.is_int() { self.bits(operand)? } else { self.value(operand)? };
                self.convert(value, operand.ty, expr.ty)
            }
            ExprKind::Intrinsic(function, operands) => {
                let values =
                    operands.iter().map(|operand| self.value(operand)).collect::<Emitted<Vec<_>>>()?;
                self.intrinsic(*function, operands[0].ty, &values)
            }
            ExprKind::Select(condition, then, otherwise) => {
                self.select(condition, [then, otherwise], Self::stored_value)
            }
            ExprKind::Field(var, field) => Ok(self.field(*var, *field)?.into()),
            ExprKind::Runtime(function, args) => {
                Ok(self.call_runtime(function, args)?.expect("a function in an expression has a result"))
            }
        }
    }

    /// As [`bits`](Self::bits), with a logical in the width that it has in memory.
    fn stored_value(&mut self, expr: &Expr) -> Value<'ctx> {
        let value = self.bits(expr)?;
        if let Type::Logical(_) = expr.ty { self.to_pass(expr.ty, value) } else { Ok(value) }
    }

    fn select(
        &mut self,
        condition: &Expr,
        [then, otherwise]: [&Expr; 2],
        emit: fn(&mut Self, &Expr) -> Value<'ctx>,
    ) -> Value<'ctx> {
        let [yes, no, join] = [(); 3].map(|()| self.new_block(""));
        self.branch(condition, yes, no)?;
        let mut arrivals = Vec::new();
        for (start, expr) in [(yes, then), (no, otherwise)] {
            self.builder.position_at_end(start);
            arrivals.push((emit(self, expr)?, self.current_block()));
            self.jump(join, join)?;
        }
        let merged = self.builder.build_phi(arrivals[0].0.get_type(), "")?;
        arrivals.iter().for_each(|(value, block)| merged.add_incoming(&[(value, *block)]));
        Ok(merged.as_basic_value())
    }

    /// `REAL(INT(x))`. With no `freeze` between the two conversions the value stays in a vector register, which
    /// old random number generators wait on. So the range is tested beside them.
    fn whole_part(&self, value: FloatValue<'ctx>, kind: u8) -> Value<'ctx> {
        let (builder, real) = (&self.builder, self.real(kind));
        let whole = builder.build_float_to_signed_int(value, self.int(4), "")?;
        let back = builder.build_signed_int_to_float(whole, real, "")?;
        let (size, least) = (self.llvm_intrinsic("llvm.fabs", &[value.into()])?, f64::from(i32::MIN));
        let fits = self.real_binary(BinaryOp::Lt, size.into_float_value(), real.const_float(-least))?;
        let chosen = builder.build_select(fits.into_int_value(), back, real.const_float(least), "")?;
        if let Some(select) = chosen.as_instruction_value() {
            self.expect(select, true);
        }
        Ok(chosen)
    }

    fn unary(&self, op: UnaryOp, operand: BasicValueEnum<'ctx>) -> Value<'ctx> {
        Ok(match (op, operand) {
            (UnaryOp::Not, _) => self.builder.build_not(operand.into_int_value(), "")?.into(),
            (_, BasicValueEnum::IntValue(value)) => self.builder.build_int_neg(value, "")?.into(),
            _ => self.builder.build_float_neg(operand.into_float_value(), "")?.into(),
        })
    }

    pub fn binary(
        &self,
        op: BinaryOp,
        left: BasicValueEnum<'ctx>,
        right: BasicValueEnum<'ctx>,
    ) -> Value<'ctx> {
        match left {
            BasicValueEnum::IntValue(left) => {
                self.integer_binary(op, left, right.into_int_value()).map(Into::into)
            }
            _ => self.real_binary(op, left.into_float_value(), right.into_float_value()),
        }
    }

    fn integer_binary(&self, op: BinaryOp, a: IntValue<'ctx>, b: IntValue<'ctx>) -> Emitted<IntValue<'ctx>> {
        let compare = |predicate| self.builder.build_int_compare(predicate, a, b, "");
        match op {
            BinaryOp::Add => self.builder.build_int_add(a, b, ""),
            BinaryOp::Sub => self.builder.build_int_sub(a, b, ""),
            BinaryOp::Mul => self.builder.build_int_mul(a, b, ""),
            BinaryOp::Div => self.builder.build_int_signed_div(a, b, ""),
            BinaryOp::And => self.builder.build_and(a, b, ""),
            BinaryOp::Or => self.builder.build_or(a, b, ""),
            BinaryOp::Xor => self.builder.build_xor(a, b, ""),
            BinaryOp::Eq => compare(IntPredicate::EQ),
            BinaryOp::Ne => compare(IntPredicate::NE),
            BinaryOp::Lt => compare(IntPredicate::SLT),
            BinaryOp::Le => compare(IntPredicate::SLE),
            BinaryOp::Gt => compare(IntPredicate::SGT),
            BinaryOp::Ge => compare(IntPredicate::SGE),
            BinaryOp::Pow => unreachable!("powers of integers are multiplied out"),
        }
    }

    pub fn real_binary(&self, op: BinaryOp, a: FloatValue<'ctx>, b: FloatValue<'ctx>) -> Value<'ctx> {
        let compare = |predicate| self.builder.build_float_compare(predicate, a, b, "").map(Into::into);
        match op {
            BinaryOp::Add => self.builder.build_float_add(a, b, "").map(Into::into),
            BinaryOp::Sub => self.builder.build_float_sub(a, b, "").map(Into::into),
            BinaryOp::Mul => self.builder.build_float_mul(a, b, "").map(Into::into),
            BinaryOp::Div => self.builder.build_float_div(a, b, "").map(Into::into),
            BinaryOp::Eq => compare(FloatPredicate::OEQ),
            BinaryOp::Ne => compare(FloatPredicate::UNE),
            BinaryOp::Lt => compare(FloatPredicate::OLT),
            BinaryOp::Le => compare(FloatPredicate::OLE),
            BinaryOp::Gt => compare(FloatPredicate::OGT),
            BinaryOp::Ge => compare(FloatPredicate::OGE),
            BinaryOp::Pow | BinaryOp::And | BinaryOp::Or | BinaryOp::Xor => {
                unreachable!("no such real operator")
            }
        }
    }

    pub fn complex(&self, re: FloatValue<'ctx>, im: FloatValue<'ctx>) -> Value<'ctx> {
        let empty = self.context.struct_type(&[re.get_type().into(); 2], false).get_poison();
        let half = self.builder.build_insert_value(empty, re, 0, "")?;
        Ok(self.builder.build_insert_value(half, im, 1, "")?.into_struct_value().into())
    }

    pub fn parts(&self, value: BasicValueEnum<'ctx>) -> Emitted<(FloatValue<'ctx>, FloatValue<'ctx>)> {
        let part = |index| self.builder.build_extract_value(value.into_struct_value(), index, "");
        Ok((part(0)?.into_float_value(), part(1)?.into_float_value()))
    }

    /// A complex value as a vector of its two parts.
    pub fn pair(&self, value: BasicValueEnum<'ctx>) -> Emitted<VectorValue<'ctx>> {
        let (re, im) = self.parts(value)?;
        let half = self.builder.build_insert_element(
            re.get_type().vec_type(2).get_poison(),
            re,
            self.long(0),
            "",
        )?;
        self.builder.build_insert_element(half, im, self.long(1), "")
    }

    fn convert(&self, value: BasicValueEnum<'ctx>, from: Type, to: Type) -> Value<'ctx> {
        let builder = &self.builder;
        Ok(match (from, to) {
            (Type::Logical(_), Type::Logical(_)) => value,
            (Type::Logical(own), Type::Int(_)) => {
                self.convert(self.to_pass(from, value)?, Type::Int(own), to)?
            }
            (Type::Int(_), Type::Logical(_)) => self.truth(value)?,
            (Type::Int(_), Type::Int(kind)) => {
                builder.build_int_cast(value.into_int_value(), self.int(kind), "")?.into()
            }
            (Type::Int(_), Type::Real(kind)) => {
                builder.build_signed_int_to_float(value.into_int_value(), self.real(kind), "")?.into()
            }
            (Type::Real(_), Type::Int(kind)) => {
                let whole =
                    builder.build_float_to_signed_int(value.into_float_value(), self.int(kind.max(4)), "")?;
                builder
                    .build_int_cast(raw::freeze(builder, whole.into()).into_int_value(), self.int(kind), "")?
                    .into()
            }
            (Type::Real(_), Type::Real(kind)) => {
                builder.build_float_cast(value.into_float_value(), self.real(kind), "")?.into()
            }
            (Type::Complex(own), Type::Real(kind)) if own == kind => self.parts(value)?.0.into(),
            _ => unreachable!("no conversion from {from:?} to {to:?}"),
        })
    }
}
