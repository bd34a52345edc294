//! The sums of a shared loop that keep their serial order: what comes before and after the loop, and the marks that
//! say when its terms are made. Its updates stay as they are, until [`deferral`](super::deferral) rewrites a copy.

use oxyc_analysis::plan::nest::{Merge, Nest};
use oxyc_ir::build::Code;
use oxyc_ir::{Arg, BinaryOp, Block, Expr, StmtKind, Type, VarId, visit};

use super::deferral::{self, Deferral, Target};
use super::running::Running;
use super::runtime::{self as rt, codes::op};
use super::version::Lowerer;
use super::words::{self, address, number};

/// Those of one loop.
pub struct Sums {
    /// The loop's.
    number: usize,
    scalars: Vec<VarId>,
    /// Whether this PE makes its updates itself.
    is_direct: VarId,
    /// If the loop has sums into arrays: whether a run of it makes at least those updates itself.
    is_free: Option<VarId>,
}

pub fn deferred_scalars(nest: &Nest, number: usize) -> Vec<VarId> {
    let merges = nest.loops[number].merges.iter();
    merges.filter(|merge| merge.1 == Merge::Deferred).map(|merge| merge.0).collect()
}

impl Running<'_, '_> {
    /// Tells the sums of the loops round the statement at hand when it runs.
    pub fn mark_time(&self, code: &mut Code) {
        self.summing.iter().for_each(|&at| code.call(&rt::SUMS_TIME, [number(at), Arg::Words(self.now())]));
    }
}

/// Where a run of a loop's iterations is one stretch of the serial loop, one mark serves for it all. `block` has the
/// code for such runs.
pub fn mark_runs(nest: &Nest, at: usize, block: &mut Block) {
    let own = &nest.loops[at];
    let mut is_stretch = own.placement.is_split() || !own.placement.is_even();
    visit::stmts(own.body(), &mut |stmt| is_stretch &= nest.number_of(stmt).is_none());
    if is_stretch {
        visit::rewrite(block, &mut |mut stmt, block| {
            block.extend(deferral::lift_marks(&mut stmt));
            block.push(stmt);
        });
    }
}

impl<'p> Lowerer<'_, '_, 'p> {
    /// Comes before a loop, if it has ordered sums. Its body is to be lowered next.
    pub fn open_sums(
        &mut self,
        at: usize,
        scalars: Vec<VarId>,
        running: &mut Running<'_, 'p>,
        code: &mut Code,
    ) -> Option<Sums> {
        let (nest, own) = (running.nest, &running.nest.loops[at]);
        let mut targets =
            Vec::from_iter(scalars.iter().enumerate().map(|(at, &var)| (var, Target::Scalar(at))));
        for (group, vars) in nest.deferred_arrays.iter().enumerate().filter(|_| at == 0) {
            targets.extend(vars.iter().map(|&var| (var, Target::Array(group))));
        }
        if targets.is_empty() {
            return None;
        }
        let mut merging = 0;
        visit::stmts(own.body(), &mut |stmt| {
            let inner = nest.number_of(stmt).map(|inner| &nest.loops[inner]);
            merging |= inner.filter(|inner| !inner.merges.is_empty()).map_or(0, |inner| inner.spanned);
        });
        let operators = scalars.iter().map(|&var| words::operator(&self.unit, var, op::IN_ORDER)).collect();
        let is_direct = self.unit.new_temporary("is_direct", Type::BOOL);
        let [is_batch, stamp_length] =
            [usize::from(!nest.batches.is_empty()), running.stamp_length()].map(number);
        let course = [number(at), number(own.spanned), number(merging), is_batch, stamp_length];
        code.ask(is_direct, &rt::SUMS_OPEN, [&course[..], &[Arg::Words(operators)]].concat());
        let procedures = self.instance.context.procedures.clone();
        let is_free = (targets.len() > scalars.len()).then(|| self.unit.new_temporary("is_free", Type::BOOL));
        let mixed = is_free.filter(|_| !scalars.is_empty());
        // With no scalars, a free run is a direct one.
        let test = is_free.filter(|_| scalars.is_empty()).unwrap_or(is_direct);
        self.all.deferrals.push(Deferral {
            unit: self.id,
            number: at,
            is_direct: test,
            mixed,
            targets,
            procedures,
        });
        running.summing.push(at);
        let sums = Sums { number: at, scalars, is_direct, is_free };
        if nest.batches.is_empty() {
            self.set_totals(&sums, code);
        }
        Some(sums)
    }

    fn set_totals(&self, sums: &Sums, code: &mut Code) {
        for (scalar, &var) in sums.scalars.iter().enumerate() {
            sums.set(scalar, Expr::long(0), self.unit.load(var), code);
        }
    }

    /// Takes the code for some of the loop's iterations, and sets it apart for the deferral.
    pub fn summing(&self, sums: Option<&Sums>, mut iterations: Code, running: &mut Running) -> Code {
        let Some(sums) = sums else { return iterations };
        running.summing.pop();
        if running.nest.batches.is_empty() {
            self.set_totals(sums, &mut iterations);
        }
        let mut code = Code::new(iterations.span);
        let mut test = sums.is_direct;
        if let Some(is_free) = sums.is_free {
            code.ask(is_free, &rt::SUMS_ARE_FREE, []);
            if sums.scalars.is_empty() {
                code.assign(
                    is_free,
                    Expr::binary(BinaryOp::Or, self.unit.load(is_free), self.unit.load(test)),
                );
                test = is_free;
            }
        }
        code.push(StmtKind::If(self.unit.load(test), iterations.block, Block::new()));
        code
    }

    /// Comes after the loop.
    pub fn close_sums(&mut self, sums: Option<Sums>, code: &mut Code) {
        let Some(sums) = sums else { return };
        if sums.number > 0 {
            sums.close(code);
        }
        for (scalar, &var) in sums.scalars.iter().enumerate() {
            let total = self.unit.new_temporary("total", self.unit.vars[var].ty);
            sums.take(scalar, Expr::long(0), address(total), code);
            code.assign(var, self.unit.load(total));
        }
    }
}

impl Sums {
    pub fn scalar(&self, var: VarId) -> Option<usize> {
        self.scalars.iter().position(|&own| own == var)
    }

    pub fn set(&self, scalar: usize, slot: Expr, total: Expr, code: &mut Code) {
        code.call(&rt::SUMS_SET, [number(self.number), number(scalar), Arg::Value(slot), Arg::Temp(total)]);
    }

    pub fn close(&self, code: &mut Code) {
        code.call(&rt::SUMS_CLOSE, [number(self.number)]);
    }

    pub fn take(&self, scalar: usize, slot: Expr, total: Arg, code: &mut Code) {
        code.call(&rt::SUMS_TAKE, [number(self.number), number(scalar), Arg::Value(slot), total]);
    }
}
