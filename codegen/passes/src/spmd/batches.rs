//! Runs the outer loop in batches, so that one collective merges an inner reduction for them all.

use oxyc_analysis::plan::nest::{Batch, Merge};
use oxyc_ir::build::{self, Code};
use oxyc_ir::{Arg, Dim, Expr, Place, StmtKind, Type, Var, VarId};

use super::running::{Level, Running};
use super::runtime as rt;
use super::sums;
use super::version::Lowerer;
use super::words::{self, number};

/// A batch's length where there is something to merge, and where the cache is all that counts.
const LONGEST: i64 = 64;
const ALONE: i64 = 8;

impl<'p> Lowerer<'_, '_, 'p> {
    /// One run of the outer loop, whose variable is `index`.
    pub fn in_batches(
        &mut self,
        index: VarId,
        [first, last, step]: [Expr; 3],
        running: &mut Running<'_, 'p>,
    ) -> Code {
        let (nest, span) = (running.nest, running.opening.span);
        let [from, slot, team] =
            ["from", "slot", "team"].map(|name| self.unit.new_temporary(name, Type::LONG));
        running.opening.ask(team, &rt::TEAM_SIZE, [number(nest.loops[0].spanned & !nest.loops[0].axes())]);
        let is_alone = Expr::binary(oxyc_ir::BinaryOp::Eq, self.unit.load(team), Expr::long(1));
        let longest = running.opening.hold(
            &mut self.unit,
            "batch",
            Expr::select(is_alone, Expr::long(ALONE), Expr::long(LONGEST)),
        );
        let mut batch = Code::new(span);
        let left = build::trips([self.unit.load(from), last.clone(), step.clone()]);
        let slots = [
            Expr::long(0),
            batch.hold(
                &mut self.unit,
                "last_slot",
                build::sub(build::min(left, longest.clone()), Expr::long(1)),
            ),
            Expr::long(1),
        ];

        let (body, mut start) = (nest.loops[0].body(), 0);
        let mut kept: Vec<(VarId, Place)> = Vec::new();
        for Batch { end, kept: next } in
            nest.batches.iter().chain([&Batch { end: body.len(), kept: Vec::new() }])
        {
            let inner = body[start..*end].last().and_then(|stmt| nest.number_of(stmt));
            let sums = inner.and_then(|at| {
                let mut deferred = sums::deferred_scalars(nest, at);
                deferred.retain(|var| next.contains(var));
                self.open_sums(at, deferred, running, &mut batch)
            });
            running.levels.push(Level { progress: self.unit.load(slot), phase: None });
            let (mut part, mut parts) = (Code::new(span), Code::new(span));
            let value = build::add(self.unit.load(from), build::mul(self.unit.load(slot), step.clone()));
            part.assign(index, value.to(self.unit.vars[index].ty));
            kept.into_iter()
                .for_each(|(var, place)| part.assign(var, Expr::load(self.unit.vars[var].ty, place)));
            part.block.extend(self.iteration(&body[start..*end], Some(running)));
            kept = next.iter().map(|&var| (var, self.slot_of(var, slot))).collect();
            kept.iter()
                .for_each(|(var, place)| part.push(StmtKind::Assign(place.clone(), self.unit.load(*var))));
            running.levels.pop();
            parts.counted(&self.unit, slot, slots.clone(), part.block);
            batch.block.extend(self.summing(sums.as_ref(), parts, running).block);
            if let Some(sums) = sums {
                let (mut sets, mut takes) = (Code::new(span), Code::new(span));
                for (scalar, var, place) in
                    kept.iter().filter_map(|(var, place)| Some((sums.scalar(*var)?, var, place)))
                {
                    let total = Expr::load(self.unit.vars[*var].ty, place.clone());
                    sums.set(scalar, self.unit.load(slot), total, &mut sets);
                    sums.take(scalar, self.unit.load(slot), Arg::Ref(place.clone()), &mut takes);
                }
                batch.counted(&self.unit, slot, slots.clone(), sets.block);
                sums.close(&mut batch);
                batch.counted(&self.unit, slot, slots.clone(), takes.block);
            }

            let inner = inner.map(|number| &nest.loops[number]);
            let (mut offers, mut takes) = (Code::new(span), Code::new(span));
            for (var, place) in &kept {
                if let Some((_, Merge::Reduce(op))) =
                    inner.and_then(|inner| inner.merges.iter().find(|merge| merge.0 == *var))
                {
                    let operator = Arg::Value(words::operator(&self.unit, *var, words::action(*op)));
                    offers
                        .call(&rt::MERGE_OFFER, [Arg::Ref(place.clone()), operator, Arg::Words(Vec::new())]);
                    takes.call(&rt::MERGE_TAKE, [Arg::Ref(place.clone())]);
                }
            }
            if let Some(inner) = inner.filter(|_| !offers.block.is_empty()) {
                batch.counted(&self.unit, slot, slots.clone(), offers.block);
                batch.span = inner.stmt.span;
                batch.call(&rt::MERGE_ACROSS, [number(inner.spanned)]);
                batch.span = span;
                batch.counted(&self.unit, slot, slots.clone(), takes.block);
            }
            start = *end;
        }
        let mut code = std::mem::replace(&mut running.before_run, Code::new(span));
        code.counted(&self.unit, from, [first, last, build::mul(step, longest)], batch.block);
        code
    }

    /// An element of a new array that holds a scalar's value for each iteration of a batch.
    fn slot_of(&mut self, var: VarId, slot: VarId) -> Place {
        let scalar = Var::temporary(&format!("{}_each", self.unit.vars[var].name), self.unit.vars[var].ty);
        let array = self.unit.vars.push(Var {
            dims: vec![Dim { lower: Expr::long(0), upper: Some(Expr::long(LONGEST - 1)) }],
            ..scalar
        });
        Place::element(array, vec![self.unit.load(slot)])
    }
}
