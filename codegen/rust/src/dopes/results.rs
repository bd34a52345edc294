//! Has a function return the record, the allocatable or the pointer that it puts in its first parameter.

use oxyc_ir::build::plus;
use oxyc_ir::{
    Arg, Call, Callee, Described, Dope, Duty, Expr, ExprKind, Field, Place, Program, Role, Stmt, StmtKind,
    Storage, Type, Unit, UnitId, Var, Varying, visit,
};
use oxyc_passes::calls::{Calls, calls};
use std::collections::BTreeMap;

use super::kinds::Types;
use super::methods::{self, TAKE};
use super::places::each_part;
use super::pools::MOST_BYTES;

/// The functions that only direct calls reach, with what `judge` says of each, if all those calls `fit`.
fn functions<T>(
    program: &Program,
    judge: impl Fn(&Var) -> Option<T>,
    fits: impl Fn(&Unit, &Call, &T) -> bool,
) -> BTreeMap<UnitId, T> {
    let passed = Calls::new(program).passed;
    let own = program
        .units
        .iter()
        .filter(|&(id, unit)| unit.duty == Some(Duty::Returns) && !unit.exported && !passed[id]);
    let mut found: BTreeMap<_, _> =
        own.filter_map(|(id, unit)| Some((id, judge(&unit.vars[unit.params[0]])?))).collect();
    for unit in program.units.values() {
        for call in calls(unit) {
            if let Callee::Unit(id) = call.callee
                && found.get(&id).is_some_and(|judged| !fits(unit, call, judged))
            {
                found.remove(&id);
            }
        }
    }
    found
}

/// A deferred length is passed apart from its dope, though the caller keeps the two together. This joins them.
pub fn join_lengths(program: &mut Program) {
    let judge = |var: &Var| var.dope.filter(|own| own.ty == Type::Char && own.varying == Varying::Nothing);
    let joined = functions(program, judge, |_, call, described| match &call.args[..] {
        [Arg::Ref(dope), Arg::Ref(length), ..] => {
            *length == Dope::new(dope.clone(), 0).word(described.words())
        }
        _ => false,
    });
    for (id, unit) in program.units.iter_mut() {
        visit::stmts_mut(&mut unit.body, &mut |stmt| match &mut stmt.kind {
            StmtKind::Call(Call { callee: Callee::Unit(callee), args, .. })
                if joined.contains_key(callee) =>
            {
                _ = args.remove(1)
            }
            _ => {}
        });
        let Some(&described) = joined.get(&id) else { continue };
        let (dope, length) = (unit.params[0], unit.params.remove(1));
        let Var { dims, dope: mark, .. } = Described { varying: Varying::Length, ..described }.variable("");
        (unit.vars[dope].dims, unit.vars[dope].dope, unit.vars[length].storage) =
            (dims, mark, Storage::Local);
        let word = Dope::new(Place::of(dope), 0).word(described.words());
        let address = plus(unit.descriptor(dope).base(), 8 * described.words() as i64);
        each_part(unit, &mut |part| {
            visit::places_mut(part, &mut |place| {
                if place.var == length {
                    *place = word.clone();
                }
            })
        });
        each_part(unit, &mut |part| {
            visit::exprs_mut(part, &mut |expr| {
                if expr.kind == ExprKind::Field(length, Field::Base) {
                    *expr = address.clone();
                }
            })
        });
    }
}

/// What a caller gives for the result owns nothing yet, so it may be assigned.
pub fn return_values(program: &mut Program, types: &Types) {
    let judge = |var: &Var| {
        let is_given = var.dope.is_some_and(|own| own.role == Role::Assumed) || var.is_array();
        Some(var.ty).filter(|ty| ty.is_record() && !is_given && ty.bytes() <= MOST_BYTES)
    };
    let returning = functions(program, judge, |unit, call, &ty| {
        let is_scalar =
            |place: &Place| !(place.has_component() || place.is_whole() && unit.vars[place.var].is_array());
        matches!(call.args.first(), Some(Arg::Ref(place)) if unit.vars[place.var].ty == ty && is_scalar(place))
    });
    for (id, unit) in program.units.iter_mut() {
        if returning.contains_key(&id) {
            let result = unit.params.remove(0);
            (unit.result, unit.vars[result].storage) = (Some(result), Storage::Local);
        }
        let mut body = std::mem::take(&mut unit.body);
        visit::rewrite(&mut body, &mut |mut stmt, block| {
            let mut after = None;
            if let StmtKind::Call(Call { callee: Callee::Unit(callee), args, result }) = &mut stmt.kind
                && let Some(&ty) = returning.get(callee)
                && let Arg::Ref(place) = args.remove(0)
            {
                let own = if place.is_whole() { place.var } else { unit.new_temporary("result", ty) };
                let value = if types.owns(ty) {
                    methods::value(ty, &TAKE, &Place::of(own))
                } else {
                    Expr::load(ty, Place::of(own))
                };
                *result = Some(own);
                after = (own != place.var).then(|| Stmt::new(stmt.span, StmtKind::Assign(place, value)));
            }
            block.extend([stmt].into_iter().chain(after));
        });
        unit.body = body;
    }
}
