//! `DO` loops. They count in 64 bits, so that no subscript needs widening and no counter overflows.

use inkwell::IntPredicate;
use inkwell::values::{InstructionValue, IntValue, MetadataValue};
use oxyc_ir::{Do, Place, Stmt, Type, VarId, library};
use oxyc_passes::legalise::Hint;

use super::alias;
use super::function::UnitEmitter;
use super::raw::{self, Emitted};

const ROLLED: &str = r#""llvm.loop.unroll.runtime.disable""#;

impl<'ctx> UnitEmitter<'ctx, '_> {
    pub fn counted(&mut self, stmt: &Stmt, counted: &Do) -> Emitted<()> {
        let (start, end, step) =
            (self.index(&counted.start)?, self.index(&counted.end)?, self.extended(&counted.step)?);
        if counted.step.as_int().is_none_or(|step| step == 0) {
            self.stop_if_zero(step, &library::ZERO_STEP)?;
        }
        let [before, body, after, done] = ["do", "body", "after", "enddo"].map(|name| self.new_block(name));
        self.set_counter(counted.var, start)?;
        let upwards = self.builder.build_int_compare(IntPredicate::SGT, step, self.long(0), "")?;
        let pick = |up: IntValue<'ctx>, down| {
            self.builder.build_select(upwards, up, down, "").map(|v| v.into_int_value())
        };
        let (low, high) = (pick(start, end)?, pick(end, start)?);
        let stride = pick(step, self.builder.build_int_neg(step, "")?)?;
        let runs = self.builder.build_int_compare(IntPredicate::SLE, low, high, "")?;
        self.builder.build_conditional_branch(runs, before, done)?;

        self.builder.position_at_end(before);
        self.begin_extremes(stmt.id)?;
        let repeats =
            self.builder.build_int_unsigned_div(self.builder.build_int_sub(high, low, "")?, stride, "")?;
        self.jump(body, body)?;
        let counter = self.builder.build_phi(self.int(8), &self.unit.vars[counted.var].name)?;
        let left = self.builder.build_phi(self.int(8), "left")?;
        let (value, remaining) =
            (counter.as_basic_value().into_int_value(), left.as_basic_value().into_int_value());
        self.counters.push((counted.var, value));
        let hint = self.tables.hints.get(&stmt.id).copied();
        let metadata = (hint == Some(Hint::Independent)).then(|| alias::parallel_loop(self.context));
        self.access_group = metadata.map(|[_, group]| group);
        self.block(&counted.body)?;
        self.access_group = None;
        self.vectors.clear();
        self.counters.pop();
        self.at(stmt.span);

        let next = self.builder.build_int_nsw_add(value, step, "")?;
        let fewer = self.builder.build_int_sub(remaining, self.long(1), "")?;
        self.set_counter(counted.var, next)?;
        let (now, last) = if counted.step.as_int().is_some_and(|step| step.abs() == 1) {
            (value, end)
        } else {
            (remaining, self.long(0))
        };
        let again = self.builder.build_int_compare(IntPredicate::NE, now, last, "")?;
        counter.add_incoming(&[(&start, before), (&next, self.current_block())]);
        left.add_incoming(&[(&repeats, before), (&fewer, self.current_block())]);
        let latch = self.builder.build_conditional_branch(again, body, after)?;
        match hint {
            _ if let Some([identity, _]) = metadata => self.describe_loop(latch, identity),
            Some(Hint::Scattered) => self.hint(latch, &[r#""llvm.loop.vectorize.width", i32 1"#]),
            Some(Hint::Search) => self.hint(latch, &[r#""llvm.loop.unroll.disable""#]),
            Some(Hint::Spare) => self.hint(latch, &[r#""llvm.loop.disable_nonforced""#]),
            // Each wrong guess starts the decoder afresh, which is quickest within one cache line.
            Some(Hint::Ragged) => self.hint(latch, &[ROLLED, r#""llvm.loop.align", i32 64"#]),
            Some(Hint::Vectorised) if self.options.level >= 3 => self.hint(latch, &[ROLLED]),
            _ => {}
        }
        self.builder.position_at_end(after);
        self.end_extremes()?;
        if self.unit.vars[counted.var].ty == Type::LONG && !self.unit.vars[counted.var].temporary {
            // The last step is poison if it passes the greatest integer.
            self.store(&Place::of(counted.var), raw::freeze(&self.builder, next.into()))?;
        }
        self.jump(done, done)
    }

    fn hint(&self, latch: InstructionValue<'ctx>, hints: &[&str]) {
        let hints: String = hints.iter().map(|hint| format!(", !{{!{hint}}}")).collect();
        let nodes = format!("!nodes = !{{!0}}\n!0 = distinct !{{!0{hints}}}");
        self.describe_loop(latch, raw::metadata(self.context, &nodes)[0]);
    }

    fn describe_loop(&self, latch: InstructionValue<'ctx>, identity: MetadataValue<'ctx>) {
        latch
            .set_metadata(identity, self.context.get_kind_id("llvm.loop"))
            .expect("a loop's identity is a node");
    }

    fn set_counter(&mut self, var: VarId, value: IntValue<'ctx>) -> Emitted<()> {
        let ty = self.int(self.unit.vars[var].ty.kind());
        let narrow = self.builder.build_int_truncate_or_bit_cast(value, ty, "")?;
        self.store(&Place::of(var), narrow.into())
    }
}
