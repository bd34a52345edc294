//! Stores each piece of a `SCATTER` together, where its blocks are too short for pages to tell apart.
//!
//! That costs a division for each subscript, so it is done only for large arrays. The program must
//! name each element that it touches: an array that is passed on keeps its ordinary layout.

use std::collections::{BTreeSet, HashMap, HashSet};

use oxyc_analysis::analyses::Analyses;
use oxyc_analysis::instance::Instance;
use oxyc_analysis::operands::{loads, shape_exprs};
use oxyc_ir::build::{self, Code};
use oxyc_ir::visit::{self, Part, PartMut};
use oxyc_ir::{
    Arg, BinaryOp, Call, Callee, Descriptor, Effect, Expr, ExprKind, Field, Intrinsic, Place, Program, Stmt,
    StmtKind, Storage, Type, Unit, UnitId, Var, VarId, Within, harmless,
};

use super::runtime::{self as rt, codes::PER_BLOCK_LENGTH, codes::ROUND};
use super::words::number;
use crate::ranges::{self, Demand};

const SMALLEST_ARRAY: u64 = 256 << 20;
/// The pages of a longer block hold less than a third more than the block.
const LONGEST_BLOCK: u64 = 14 << 10;

/// A dimension to be packed, with its cut and its extent.
type Dimension = (usize, i64, i64);

/// Wants to know which elements of some arrays are in the columns that their subscripts name.
struct Columns(HashSet<(UnitId, VarId)>);

impl Demand for Columns {
    fn nest(&self, block: &[Stmt]) -> usize {
        let mut calls = false;
        visit::stmts(&block[..1], &mut |stmt| calls |= matches!(stmt.kind, StmtKind::Call(_)));
        usize::from(matches!(block[0].kind, StmtKind::Do(_)) && !calls)
    }

    fn wanted(&self, instance: &Instance, _: &[Stmt]) -> HashMap<VarId, Within> {
        self.0.iter().filter(|name| name.0 == instance.id).map(|name| (name.1, Within::Columns)).collect()
    }
}

pub fn pack(program: &mut Program, analyses: &Analyses) {
    let mut candidates = Vec::new();
    for (id, unit) in program.units.iter() {
        candidates.extend(
            unit.body.iter().enumerate().filter_map(|(at, stmt)| Some((id, at, candidate(unit, stmt)?))),
        );
    }
    if candidates.is_empty() {
        return;
    }
    ranges::prove(program, analyses);
    let mut rewrites = Vec::new();
    for (id, at, (var, dims)) in candidates {
        let storage = program.units[id].vars[var].storage.clone();
        let names = |(other, unit): (UnitId, &Unit)| {
            let is_same = |&name: &VarId| {
                (other, name) == (id, var)
                    || matches!(storage, Storage::Area(..)) && unit.vars[name].storage == storage
            };
            unit.vars.keys().filter(is_same).map(|name| (other, name)).collect::<Vec<_>>()
        };
        let names: Vec<(UnitId, VarId)> = program.units.iter().flat_map(names).collect();
        if !names.iter().all(|&(unit, name)| is_seen_whole(&program.units[unit], name))
            || is_reached_by_neighbours(program, &program.units[id].vars[var])
        {
            continue;
        }
        let has_data = match &storage {
            Storage::Static(initial) => !initial.is_empty(),
            Storage::Area(area, _) => !program.areas[*area].initial.is_empty(),
            _ => false,
        };
        if let StmtKind::Call(Call { args, .. }) = &mut program.units[id].body[at].kind
            && let Some(Arg::Words(words)) = args.last_mut()
        {
            dims.iter().for_each(|dim| words[3 * dim.0 + 2] = Expr::long(1 + i64::from(has_data)));
        }
        rewrites.extend(names.into_iter().map(|name| (name, dims.clone())));
    }
    let units: BTreeSet<UnitId> = rewrites.iter().map(|((unit, _), _)| *unit).collect();
    let names = rewrites.iter().map(|rewrite| rewrite.0).collect();
    ranges::test(program, analyses, &Vec::from_iter(units), &Columns(names));
    for ((unit, var), dims) in rewrites {
        dims.into_iter().for_each(|dim| rewrite(&mut program.units[unit], var, dim));
        hoist_positions(&mut program.units[unit]);
    }
}

/// The array that a statement registers and the dimensions of it that are worth packing, if any is.
fn candidate(unit: &Unit, stmt: &Stmt) -> Option<(VarId, Vec<Dimension>)> {
    let StmtKind::Call(Call { callee: Callee::Runtime(function), args, .. }) = &stmt.kind else {
        return None;
    };
    let [Arg::Ref(array), .., Arg::Words(words)] = &args[..] else { return None };
    let declared = &unit.vars[array.var];
    if *function != &rt::REGISTER_ARRAY || declared.bytes()? < SMALLEST_ARRAY {
        return None;
    }
    let (mut dims, mut stride) = (Vec::new(), declared.element_bytes()?);
    for (dim, [extent, distribution, _]) in words.as_chunks().0.iter().enumerate() {
        let (extent, distribution) = (extent.as_int()?, distribution.as_int()?);
        let shortest = Some(distribution / PER_BLOCK_LENGTH).filter(|&block| block < ROUND).unwrap_or(1);
        if (1..LONGEST_BLOCK).contains(&stride.saturating_mul(shortest as u64)) {
            dims.push((dim, distribution, extent));
        }
        stride *= extent as u64;
    }
    (!dims.is_empty()).then_some((array.var, dims))
}

/// Whether a call takes an element's address as the program would reckon it, just to identify it.
fn identifies(call: &Call) -> bool {
    matches!(call.callee, Callee::Runtime(function) if function.effect == Effect::Communicate && function != &rt::HANDLER_SAVE)
}

fn is_seen_whole(unit: &Unit, var: VarId) -> bool {
    let mut is_seen = !unit.vars.values().flat_map(shape_exprs).flat_map(loads).any(|place| place.var == var);
    visit::stmts(&unit.body, &mut |stmt| {
        for part in visit::parts(stmt) {
            visit::exprs(part, &mut |expr| is_seen &= expr.kind != ExprKind::Field(var, Field::Base));
        }
        for part in visit::parts(stmt) {
            match (&stmt.kind, part) {
                (StmtKind::Call(call), Part::Place(_)) if identifies(call) => {}
                (StmtKind::Call(call), Part::Place(place))
                    if place.var == var && !matches!(call.callee, Callee::Runtime(_)) =>
                {
                    is_seen = false
                }
                (_, part) => {
                    visit::places(part, &mut |place| is_seen &= place.var != var || !place.is_whole())
                }
            }
        }
    });
    is_seen
}

/// Whether the program may run on into an array, or out of it, within its `COMMON` block.
fn is_reached_by_neighbours(program: &Program, array: &Var) -> bool {
    let Storage::Area(area, _) = array.storage else { return false };
    let strays_in = |unit: &Unit| {
        let is_member = |var: VarId| {
            matches!(unit.vars[var].storage, Storage::Area(same, _) if same == area)
                && unit.vars[var].is_array()
        };
        let mut strays = unit.vars.keys().any(|var| is_member(var) && !is_seen_whole(unit, var));
        visit::stmts(&unit.body, &mut |stmt| {
            if !matches!(&stmt.kind, StmtKind::Call(call) if identifies(call)) {
                for part in visit::parts(stmt) {
                    visit::places(part, &mut |place| {
                        strays |= is_member(place.var) && place.within < Within::Bounds
                    });
                }
            }
        });
        strays
    };
    array.bytes() != Some(program.areas[area].bytes) && program.units.values().any(strays_in)
}

const ROUNDS_END: &str = "rounds_end";

/// The index whose packed position an expression is, if it is one.
pub fn before_packing<'a>(expr: &'a Expr, unit: &Unit) -> Option<&'a Expr> {
    let ExprKind::Select(test, _, index) = &expr.kind else { return None };
    let ExprKind::Binary(BinaryOp::Lt, _, end) = &test.kind else { return None };
    let end = &unit.vars[end.as_var()?];
    (end.temporary && end.name == ROUNDS_END).then_some(index)
}

/// Works out before each innermost loop the positions that stay the same in it. LLVM would not, since a
/// division may trap, and the loop would not vectorise.
fn hoist_positions(unit: &mut Unit) {
    let mut body = std::mem::take(&mut unit.body);
    visit::rewrite(&mut body, &mut |mut stmt, block| {
        if let StmtKind::Do(counted) = &mut stmt.kind {
            let (mut changing, mut is_simple) = (vec![counted.var], true);
            visit::stmts(&counted.body, &mut |inner| match &inner.kind {
                StmtKind::Assign(place, _) => changing.push(place.var),
                kind => {
                    is_simple &= matches!(kind, StmtKind::If(..) | StmtKind::Label(_) | StmtKind::Goto(_))
                }
            });
            let (mut before, mut held) = (Code::new(stmt.span), HashMap::new());
            visit::block_exprs_mut(&mut counted.body, &mut |expr| {
                let is_steady = |place: &Place| {
                    let var = &unit.vars[place.var];
                    var.storage == Storage::Local && !var.is_array() && !changing.contains(&place.var)
                };
                let is_harmless = |index: &Expr| harmless::expr(unit, index) == *index;
                if is_simple
                    && before_packing(expr, unit).is_some_and(is_harmless)
                    && loads(expr).into_iter().all(is_steady)
                {
                    *expr = held
                        .entry(expr.clone())
                        .or_insert_with(|| before.hold(unit, "position", expr.clone()))
                        .clone();
                }
            });
            block.append(&mut before.block);
        }
        block.push(stmt);
    });
    unit.body = body;
}

/// Does to subscripts what the runtime's `Packing::position` does to indices.
fn rewrite(unit: &mut Unit, var: VarId, (dim, distribution, extent): Dimension) {
    if unit.vars[var].dims.len() <= dim {
        return;
    }
    let lower = unit.descriptor(var).lower(dim);
    let (mut entry, pieces) = (Code::new(unit.span), unit.new_temporary("pieces", Type::LONG));
    entry.ask(pieces, &rt::TEAM_SIZE, [number(distribution % PER_BLOCK_LENGTH)]);
    let pieces = unit.load(pieces);
    let block = match distribution / PER_BLOCK_LENGTH {
        round @ ROUND.. => {
            let block = build::div(Expr::long(round - ROUND), pieces.clone());
            entry.hold(unit, "block", build::max(block, Expr::long(1)))
        }
        block => Expr::long(block),
    };
    let rounds = build::div(Expr::long(extent), build::mul(block.clone(), pieces.clone()));
    let share = entry.hold(unit, "share", build::mul(rounds, block.clone()));
    let end = entry.hold(unit, ROUNDS_END, build::mul(share.clone(), pieces.clone()));
    let remainder = |a: Expr, b: Expr| Expr::intrinsic(Type::LONG, Intrinsic::Mod, vec![a, b]);
    let declared = unit.vars[var].clone();
    // The index in this dimension of the element that some subscripts reach, in array element order.
    let reached = |subscripts: &[Expr]| {
        let descriptor = Descriptor::new(var, &declared);
        remainder(build::div(descriptor.offset(subscripts), descriptor.stride(dim)), Expr::long(extent))
    };
    let store = |place: &mut Place| {
        if place.var != var || place.is_whole() {
            return;
        }
        let subscript = place.subscripts()[dim].clone().to(Type::LONG);
        let is_plain = place.within >= Within::Columns || place.subscripts().len() == 1;
        let index =
            if is_plain { build::sub(subscript.clone(), lower.clone()) } else { reached(place.subscripts()) };
        let number = build::div(index.clone(), block.clone());
        let piece = build::mul(remainder(number.clone(), pieces.clone()), share.clone());
        let within = build::add(
            build::mul(build::div(number, pieces.clone()), block.clone()),
            remainder(index.clone(), block.clone()),
        );
        let position = Expr::select(
            Expr::binary(BinaryOp::Lt, index.clone(), end.clone()),
            build::add(piece, within),
            index.clone(),
        );
        let origin = if is_plain { lower.clone() } else { build::sub(subscript, index) };
        place.subscripts_mut()[dim] = build::add(position, origin);
    };
    visit::stmts_mut(&mut unit.body, &mut |stmt| {
        let identifies = matches!(&stmt.kind, StmtKind::Call(call) if identifies(call));
        for part in visit::parts_mut(stmt) {
            match part {
                PartMut::Place(_) if identifies => visit::exprs_mut(part, &mut |expr| {
                    if let ExprKind::Load(place) = &mut expr.kind {
                        store(place);
                    }
                }),
                _ => visit::places_mut(part, &mut |place| store(place)),
            }
        }
    });
    unit.body.splice(..0, entry.block);
}
