//! Deferred statements. The work logs a *record* of the values that a run of them needs, and the commit runs them.

use std::collections::HashMap;

use oxyc_analysis::instance::Instance;
use oxyc_analysis::plan::stages::{Region, Stages, jumps_out, passed_value};
use oxyc_ir::build::{self, Code};
use oxyc_ir::library::stages as rt;
use oxyc_ir::visit::{self, PartMut};
use oxyc_ir::{Arg, BinaryOp, Block, Expr, Place, RuntimeFn, Stmt, StmtKind, Type, Unit, Var, VarId};

use super::elements;
use crate::spmd::{code, words};

/// A kind of record, and the variables that take its values in the commit.
pub struct Record<'s> {
    pub run: &'s [Stmt],
    region: &'s Region,
    operands: Vec<VarId>,
    copies: Vec<VarId>,
}

/// How the work logs.
pub struct Logging<'l> {
    /// What comes before each record.
    pub opening: Block,
    /// If it screens: the values that the thresholds had at the start of the chunk.
    pub thresholds: Option<&'l HashMap<&'l Expr, Expr>>,
}

/// The body with code that logs in place of each region, whose records are added in the order of their kinds.
pub fn work<'s>(
    unit: &mut Unit,
    stages: &'s Stages,
    mut block: &'s [Stmt],
    logging: &Logging,
    records: &mut Vec<Record<'s>>,
) -> Block {
    let mut lowered = Block::new();
    while let Some(stmt) = block.first() {
        let Some(region) = stages.commit.regions.get(&stmt.id) else {
            lowered.extend(code::rebuilt(stmt, |inner| work(unit, stages, inner, logging, records)));
            block = &block[1..];
            continue;
        };
        let run = block.split_off(..region.length).expect("a region lies in its block");
        let operands =
            region.operands.iter().map(|operand| unit.new_temporary("operand", operand.ty)).collect();
        let shadow = |&var: &VarId| {
            let Var { name, ty, len, dims, .. } = unit.vars[var].clone();
            unit.vars.push(Var { len, dims, ..Var::temporary(&name, ty) })
        };
        let record = Record { run, region, operands, copies: region.copies.iter().map(shadow).collect() };
        let log = [logging.opening.clone(), record.log(unit, records.len() + 1)].concat();
        let screen = logging.thresholds.zip(region.screen.as_ref()).map(|(held, screen)| {
            let mut test = screen.test.clone();
            substitute(PartMut::Expr(&mut test), held, &HashMap::new());
            test
        });
        lowered.extend(build::guarded(stmt.span, Vec::from_iter(screen), log));
        records.push(record);
    }
    lowered
}

fn bytes(unit: &Unit, var: VarId) -> u64 {
    unit.vars[var].bytes().expect("what is logged has a constant size")
}

impl Record<'_> {
    fn values(&self) -> impl Iterator<Item = VarId> {
        self.operands.iter().chain(&self.copies).copied()
    }

    fn log(&self, unit: &mut Unit, kind: usize) -> Block {
        let mut code = Code::new(self.run[0].span);
        let length: u64 = self.values().map(|var| bytes(unit, var)).sum();
        code.call(&rt::DEFER, [words::number(kind), words::number(length)]);
        for operand in &self.region.operands {
            code.call(&rt::DEFER_VALUE, [Arg::Temp(operand.clone()), words::number(operand.ty.bytes())]);
        }
        for &var in &self.region.copies {
            elements::for_each(unit, var, &mut code, |unit, place, _, code| {
                let ty = unit.vars[var].ty;
                let value = if ty == Type::Char { Arg::Ref(place) } else { Arg::Temp(Expr::load(ty, place)) };
                code.call(&rt::DEFER_VALUE, [value, Arg::Value(unit.descriptor(var).element_bytes())]);
            });
        }
        code.block
    }

    /// Takes the record's values, and runs a copy of its statements, or of some of them, on those.
    pub fn replay(&self, unit: &mut Unit, instance: &Instance, mut block: Block) -> Block {
        let (mut code, mut offset) = (Code::new(self.run[0].span), 0);
        for var in self.values() {
            code.call(
                &rt::TAKE_VALUE,
                [words::number(offset), words::address(var), words::number(bytes(unit, var))],
            );
            offset += bytes(unit, var);
        }
        let mut passed = Vec::new();
        visit::stmts(self.run, &mut |stmt| {
            let StmtKind::Call(call) = &stmt.kind else { return };
            let places = call.args.iter().filter_map(Arg::place);
            passed.extend(
                places.filter_map(|place| Some((stmt.span, place, passed_value(instance, stmt, place)?))),
            );
        });
        let operands =
            self.region.operands.iter().zip(self.operands.iter().map(|&var| unit.load(var))).collect();
        let copies = self.region.copies.iter().copied().zip(self.copies.iter().copied()).collect();
        visit::stmts_mut(&mut block, &mut |stmt| {
            if let StmtKind::Call(call) = &mut stmt.kind {
                for (_, place, value) in passed.iter().filter(|each| each.0 == stmt.span) {
                    let same =
                        call.args.iter_mut().filter(|arg| matches!(arg, Arg::Ref(own) if own == *place));
                    same.for_each(|arg| *arg = Arg::Temp(value.clone()));
                }
            }
            visit::parts_mut(stmt).into_iter().for_each(|part| substitute(part, &operands, &copies));
        });
        code.block.extend(block);
        let mut ends = jumps_out(self.run);
        ends.dedup();
        ends.into_iter().for_each(|label| code.push(StmtKind::Label(label)));
        build::relabel(unit, &mut code.block);
        code.block
    }
}

fn substitute(part: PartMut, operands: &HashMap<&Expr, Expr>, copies: &HashMap<VarId, VarId>) {
    match part {
        PartMut::Expr(expr) if let Some(value) = operands.get(&*expr) => *expr = value.clone(),
        PartMut::Expr(expr) => {
            visit::operands_mut(expr).into_iter().for_each(|part| substitute(part, operands, copies))
        }
        PartMut::Place(place) => {
            let Place { var, .. } = place;
            *var = copies.get(var).copied().unwrap_or(*var);
            place.indices_mut().for_each(|index| substitute(PartMut::Expr(index), operands, copies));
        }
    }
}

/// Goes through the records that `next` gives, and runs the block for each one's kind.
pub fn dispatch(unit: &mut Unit, next: &'static RuntimeFn, blocks: Vec<Block>, code: &mut Code) {
    let (kind, mut each) = (unit.new_temporary("kind", Type::LONG), Code::new(code.span));
    for (number, block) in (1..).zip(blocks).filter(|(_, block)| !block.is_empty()) {
        each.push(StmtKind::If(
            Expr::binary(BinaryOp::Eq, unit.load(kind), Expr::long(number)),
            block,
            Block::new(),
        ));
    }
    code.while_asked(unit, next, vec![words::address(kind)], each.block);
}
