//! `DO` loops. They count in 64 bits, so that no subscript needs widening and no counter overflows.

use inkwell::IntPredicate;
use inkwell::values::IntValue;
use oxyc_frontend::ir::{Do, Place, VarId};
use oxyc_frontend::source::Span;

use super::types::part_bytes;
use super::unit::UnitEmitter;
use super::{Emitted, alias};
use crate::loops;

impl<'ctx> UnitEmitter<'ctx, '_> {
    pub fn counted(&mut self, span: Span, counted: &Do) -> Emitted<()> {
        let (start, end, step) =
            (self.index(&counted.start)?, self.index(&counted.end)?, self.widened(&counted.step)?);
        let [before, body, done] = ["do", "body", "enddo"].map(|name| self.new_block(name));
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
        let repeats =
            self.builder.build_int_unsigned_div(self.builder.build_int_sub(high, low, "")?, stride, "")?;
        self.jump(body, body)?;
        let counter = self.builder.build_phi(self.int(8), &self.unit.vars[counted.var].name)?;
        let left = self.builder.build_phi(self.int(8), "left")?;
        let (value, remaining) =
            (counter.as_basic_value().into_int_value(), left.as_basic_value().into_int_value());
        self.counters.push((counted.var, value));
        let independent = self.options.level >= 2 && loops::is_independent(self.unit, &self.regions, counted);
        let metadata = independent.then(|| alias::parallel_loop(self.context));
        self.access_group = metadata.map(|[_, group]| group);
        self.block(&counted.body)?;
        self.access_group = None;
        self.counters.pop();
        self.at(span);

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
        let latch = self.builder.build_conditional_branch(again, body, done)?;
        if let Some([identity, _]) = metadata {
            latch
                .set_metadata(identity, self.context.get_kind_id("llvm.loop"))
                .expect("a loop's identity is a node");
        }
        self.builder.position_at_end(done);
        Ok(())
    }

    fn set_counter(&mut self, var: VarId, value: IntValue<'ctx>) -> Emitted<()> {
        let ty = self.int(part_bytes(self.unit.vars[var].ty));
        let narrow = self.builder.build_int_truncate_or_bit_cast(value, ty, "")?;
        self.store(&Place::of(var), narrow.into())
    }
}
