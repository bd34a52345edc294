//! Loops of complex arithmetic as vectors of alternating real and imaginary parts.
//!
//! LLVM's vectoriser pulls the parts apart and puts them together again, which pays only in long loops.

use std::collections::HashMap;

use inkwell::IntPredicate;
use inkwell::types::VectorType;
use inkwell::values::{BasicValue, IntValue, VectorValue};
use oxyc_ir::visit::{self, Part};
use oxyc_ir::{BinaryOp, Do, Expr, ExprKind, Intrinsic, Place, StmtKind, Type, UnaryOp, VarId};

use super::Emitted;
use super::unit::UnitEmitter;
use oxyc_passes::loops;

type Vector<'ctx> = Emitted<VectorValue<'ctx>>;

/// One pass of a loop's body, over `count` iterations.
struct Pass<'ctx, 'a> {
    counted: &'a Do,
    kind: u8,
    count: u32,
    scalars: HashMap<VarId, VectorValue<'ctx>>,
}

/// Whether an expression differs from one iteration to the next.
fn varies(counted: &Do, expr: &Expr) -> bool {
    let mut found = false;
    visit::places(Part::Expr(expr), &mut |read| {
        let assigns =
            |kind: &StmtKind| matches!(kind, StmtKind::Assign(place, _) if *place == Place::of(read.var));
        found |= read.var == counted.var || counted.body.iter().any(|stmt| assigns(&stmt.kind));
    });
    found
}

fn has_vector_form(counted: &Do, expr: &Expr) -> bool {
    let inner = |operand: &Expr| operand.ty == expr.ty && has_vector_form(counted, operand);
    match &expr.kind {
        _ if !varies(counted, expr) => true,
        ExprKind::Load(_) => true,
        ExprKind::Unary(UnaryOp::Neg, operand) => inner(operand),
        ExprKind::Intrinsic(Intrinsic::Conj, operands) => inner(&operands[0]),
        ExprKind::Binary(BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul, a, b) => inner(a) && inner(b),
        _ => false,
    }
}

impl<'ctx> UnitEmitter<'ctx, '_> {
    /// The kind of all the values that a loop assigns, if it can be emitted by [`Self::complex_loop`].
    pub fn complex_kind(&self, counted: &Do) -> Option<u8> {
        let mut kinds = counted.body.iter().map(|stmt| match &stmt.kind {
            StmtKind::Assign(_, value @ Expr { ty: Type::Complex(kind), .. })
                if has_vector_form(counted, value) =>
            {
                Some(*kind)
            }
            _ => None,
        });
        let kind = kinds.next()??;
        let fits = self.options.level >= 2 && !self.has_traps && kinds.all(|other| other == Some(kind));
        (fits && loops::is_elementwise(self.unit, &self.regions, counted)).then_some(kind)
    }

    /// Runs from `start` to `end`, and returns the value that the loop's variable ends with.
    pub fn complex_loop(
        &mut self,
        counted: &Do,
        kind: u8,
        [start, end]: [IntValue<'ctx>; 2],
    ) -> Emitted<IntValue<'ctx>> {
        let wide = self.options.target.vector_bytes as u32 / u32::from(kind);
        let mut next = start;
        for count in [wide, 1] {
            let before = self.current_block();
            let [test, body, done] = ["do", "body", "enddo"].map(|name| self.new_block(name));
            self.jump(test, test)?;
            let counter = self.builder.build_phi(self.int(8), "")?;
            let value = counter.as_basic_value().into_int_value();
            let last = self.builder.build_int_nsw_add(value, self.long(i64::from(count) - 1), "")?;
            let fits = self.builder.build_int_compare(IntPredicate::SLE, last, end, "")?;
            self.builder.build_conditional_branch(fits, body, done)?;
            self.builder.position_at_end(body);
            self.counters.push((counted.var, value));
            self.pass(Pass { counted, kind, count, scalars: HashMap::new() })?;
            self.counters.pop();
            let stepped = self.builder.build_int_nsw_add(value, self.long(count.into()), "")?;
            counter.add_incoming(&[(&next, before), (&stepped, self.current_block())]);
            let latch = self.builder.build_unconditional_branch(test)?;
            self.keep_rolled(latch);
            self.builder.position_at_end(done);
            next = value;
        }
        Ok(next)
    }

    fn pass(&mut self, mut pass: Pass<'ctx, '_>) -> Emitted<()> {
        for stmt in &pass.counted.body {
            let StmtKind::Assign(place, value) = &stmt.kind else { unreachable!("the loop only assigns") };
            self.at(stmt.span);
            let vector = self.vector(&pass, value)?;
            if place.is_whole() {
                pass.scalars.insert(place.var, vector);
                let part = |back: u32| {
                    let index = self.long((2 * pass.count - back).into());
                    self.builder.build_extract_element(vector, index, "").map(|part| part.into_float_value())
                };
                self.store(place, self.complex(part(2)?, part(1)?)?)?;
            } else {
                let address = self.address(place, true)?;
                let store = self.builder.build_store(address, vector)?;
                store.set_alignment(pass.kind.into()).expect("a store has an alignment");
                self.describe_access(store, place);
            }
        }
        Ok(())
    }

    fn vector(&mut self, pass: &Pass<'ctx, '_>, expr: &Expr) -> Vector<'ctx> {
        let part = self.real(pass.kind);
        match &expr.kind {
            _ if !varies(pass.counted, expr) => {
                let value = self.value(expr)?;
                let (re, im) = self.parts(value)?;
                let half =
                    self.builder.build_insert_element(part.vec_type(2).get_poison(), re, self.long(0), "")?;
                let pair = self.builder.build_insert_element(half, im, self.long(1), "")?;
                self.shuffle(pass, [pair; 2], |at| at % 2)
            }
            ExprKind::Load(place) if place.is_whole() => Ok(pass.scalars[&place.var]),
            ExprKind::Load(place) => {
                let address = self.address(place, true)?;
                let value = self.builder.build_load(part.vec_type(2 * pass.count), address, "")?;
                let load = value.as_instruction_value().expect("a load is an instruction");
                load.set_alignment(pass.kind.into()).expect("a load has an alignment");
                self.describe_access(load, place);
                Ok(value.into_vector_value())
            }
            ExprKind::Unary(_, operand) => {
                let operand = self.vector(pass, operand)?;
                self.builder.build_float_neg(operand, "")
            }
            ExprKind::Intrinsic(_, operands) => {
                let operand = self.vector(pass, &operands[0])?;
                self.alternate(pass, operand, self.builder.build_float_neg(operand, "")?)
            }
            ExprKind::Binary(op, left, right) => {
                let (left, right) = (self.vector(pass, left)?, self.vector(pass, right)?);
                match op {
                    BinaryOp::Add => self.builder.build_float_add(left, right, ""),
                    BinaryOp::Sub => self.builder.build_float_sub(left, right, ""),
                    _ => self.product(pass, left, right),
                }
            }
            _ => unreachable!("the expression has a vector form"),
        }
    }

    /// Rounds as the product of two scalars does.
    fn product(
        &self,
        pass: &Pass<'ctx, '_>,
        left: VectorValue<'ctx>,
        right: VectorValue<'ctx>,
    ) -> Vector<'ctx> {
        let builder = &self.builder;
        let (re, im) =
            (self.shuffle(pass, [left; 2], |at| at & !1)?, self.shuffle(pass, [left; 2], |at| at | 1)?);
        let crossed = builder.build_float_mul(im, self.shuffle(pass, [right; 2], |at| at ^ 1)?, "")?;
        if self.options.target.fma {
            let fused = |term: VectorValue<'ctx>| {
                self.llvm_intrinsic("llvm.fma", &[re.into(), right.into(), term.into()])
                    .map(|sum| sum.into_vector_value())
            };
            return self.alternate(pass, fused(builder.build_float_neg(crossed, "")?)?, fused(crossed)?);
        }
        let straight = builder.build_float_mul(re, right, "")?;
        let (difference, sum) = (
            builder.build_float_sub(straight, crossed, "")?,
            builder.build_float_add(straight, crossed, "")?,
        );
        self.alternate(pass, difference, sum)
    }

    /// The real parts of one vector with the imaginary parts of another.
    fn alternate(&self, pass: &Pass<'ctx, '_>, re: VectorValue<'ctx>, im: VectorValue<'ctx>) -> Vector<'ctx> {
        self.shuffle(pass, [re, im], |at| at + at % 2 * 2 * pass.count)
    }

    fn shuffle(
        &self,
        pass: &Pass<'ctx, '_>,
        [a, b]: [VectorValue<'ctx>; 2],
        from: impl Fn(u32) -> u32,
    ) -> Vector<'ctx> {
        let mask: Vec<_> =
            (0..2 * pass.count).map(|at| self.int(4).const_int(from(at).into(), false)).collect();
        self.builder.build_shuffle_vector(a, b, VectorType::const_vector(&mask), "")
    }
}
