//! Gives a dope's type to each dummy that is a handle of strings.
//!
//! By gfortran's convention such a dummy comes as a string does. The address is that of the dope. The length is that
//! of an element, or if it is deferred, the address of that. Our callers keep the length in the word after the dope.

use std::collections::{BTreeMap, HashSet};

use oxyc_ir::build::{max, plus};
use oxyc_ir::visit;
use oxyc_ir::{
    Arg, Callee, Described, Dope, Duty, Expr, ExprKind, Field, Place, Program, Records, StmtKind, Storage,
    Text, Type, Unit, UnitId, Var, VarId, Varying,
};
use oxyc_passes::calls::{Calls, calls};

use super::kinds::{self, Types};
use super::places::{each_part, without_constant};

/// A unit, and the position of one of its parameters.
type Dummy = (UnitId, usize);

#[derive(Clone, Copy, PartialEq)]
struct Given {
    described: Described,
    is_deferred: bool,
}

pub fn type_dummies(program: &mut Program, types: &Types) {
    let passed = Calls::new(program).passed;
    let mut open = HashSet::new();
    for (id, unit) in program.units.iter_mut().filter(|(id, unit)| !unit.exported && !passed[*id]) {
        open.extend(only_measured(unit).into_iter().map(|position| (id, position)));
    }
    // A dummy that is passed on is known only once it has its own type.
    while let found = agreed(program, &open)
        && !found.is_empty()
    {
        for (id, unit) in program.units.iter_mut() {
            pass_dopes(unit, &found, types);
            found
                .range((id, 0)..=(id, usize::MAX))
                .for_each(|(&(_, position), &given)| retype(unit, position, given));
        }
        open.retain(|dummy| !found.contains_key(dummy));
    }
}

/// The positions of the strings that the compiler has made parameters, and of which only the address and the length are read.
fn only_measured(unit: &mut Unit) -> Vec<usize> {
    let is_fit = |var: &Var| {
        var.ty == Type::Char
            && var.temporary
            && var.storage == Storage::Dummy
            && !var.optional
            && !var.is_array()
    };
    let first = usize::from(unit.duty == Some(Duty::Returns));
    let mut found: Vec<_> =
        unit.params.iter().copied().enumerate().skip(first).filter(|own| is_fit(&unit.vars[own.1])).collect();
    if !found.is_empty() {
        each_part(unit, &mut |part| {
            visit::places_mut(part, &mut |place| found.retain(|own| own.1 != place.var))
        });
    }
    found.into_iter().map(|(position, _)| position).collect()
}

/// The dummies that all calls give one kind of dope.
fn agreed(program: &Program, open: &HashSet<Dummy>) -> BTreeMap<Dummy, Given> {
    let mut found: BTreeMap<Dummy, Option<Given>> = BTreeMap::new();
    for unit in program.units.values() {
        for call in calls(unit) {
            let Callee::Unit(callee) = call.callee else { continue };
            for position in
                (0..program.units[callee].params.len()).filter(|&position| open.contains(&(callee, position)))
            {
                let own = call.args.get(position).and_then(|arg| given(unit, &program.records, arg));
                found.entry((callee, position)).or_insert(own).take_if(|known| Some(*known) != own);
            }
        }
    }
    found.into_iter().filter_map(|(dummy, given)| Some((dummy, given?))).collect()
}

/// The address and the length of an argument that is a string in memory.
fn measures(arg: &Arg) -> Option<(&Expr, &Expr)> {
    let Arg::Text(Text::Substring(place, first, length)) = arg else { return None };
    place.subscripts().first().filter(|_| first.as_int() == Some(1)).map(|address| (address, &**length))
}

fn given(unit: &Unit, records: &Records, arg: &Arg) -> Option<Given> {
    let (address, length) =
        measures(arg).filter(|_| arg.place().is_some_and(|place| unit.vars[place.var].is_indirect()))?;
    let described = dope_at(unit, records, address).filter(|own| own.varying == Varying::Length)?;
    let is_length = |is_deferred: &bool| {
        let hidden = match address.kind {
            _ if *is_deferred => plus(address, 8 * Dope::words(described.rank) as i64),
            ExprKind::Field(var, _) if unit.vars[var].dope.is_some() => stored_length(var, described),
            _ => return false,
        };
        *length == max(hidden, Expr::long(0))
    };
    [true, false].into_iter().find(is_length).map(|is_deferred| Given { described, is_deferred })
}

fn stored_length(dope: VarId, described: Described) -> Expr {
    Dope::new(Place::of(dope), described.rank).read(Dope::words(described.rank))
}

/// What is at an address, if that is a variable's, or lies in a record or in what a scalar's dope leads to.
fn dope_at(unit: &Unit, records: &Records, address: &Expr) -> Option<Described> {
    let (start, offset) = without_constant(address);
    let (mut ty, mut offset) = match &start.kind {
        &ExprKind::Field(var, Field::Base) if unit.vars[var].dope.is_some() => {
            return kinds::of_variable(&unit.vars[var]).filter(|_| offset == 0);
        }
        &ExprKind::Field(var, Field::Base) => (unit.vars[var].ty, u64::try_from(offset).ok()?),
        ExprKind::Load(word) if word.subscripts() == [Expr::long(0)] => {
            (unit.vars[word.var].dope?.ty, u64::try_from(offset).ok()?)
        }
        _ => return None,
    };
    loop {
        let mut components = records.of(ty)?.components.values();
        let own = components.find(|own| (own.offset..own.offset + own.bytes()).contains(&offset))?;
        (ty, offset) = (own.ty, offset - own.offset);
        if own.dope().is_some() {
            return kinds::of_component(own).filter(|_| offset == 0);
        }
    }
}

fn pass_dopes(Unit { body, vars, .. }: &mut Unit, found: &BTreeMap<Dummy, Given>, types: &Types) {
    visit::stmts_mut(body, &mut |stmt| {
        let StmtKind::Call(call) = &mut stmt.kind else { return };
        let Callee::Unit(callee) = call.callee else { return };
        for (&(_, position), given) in found.range((callee, 0)..=(callee, usize::MAX)) {
            let address = measures(&call.args[position]).expect("it has been seen").0.clone();
            let memory = vars.push(Var::memory("dope", types.of(given.described)));
            call.args[position] = Arg::Ref(Place::element(memory, vec![address]));
        }
    });
}

fn retype(unit: &mut Unit, position: usize, Given { described, is_deferred }: Given) {
    let id = unit.params[position];
    unit.vars[id] = Var { storage: Storage::Dummy, ..described.variable(&unit.vars[id].name) };
    let hidden = match is_deferred {
        true => plus(unit.descriptor(id).base(), 8 * Dope::words(described.rank) as i64),
        false => max(stored_length(id, described), Expr::long(0)),
    };
    each_part(unit, &mut |part| {
        visit::exprs_mut(part, &mut |expr| {
            if expr.kind == ExprKind::Field(id, Field::ElementBytes) {
                *expr = hidden.clone();
            }
        })
    });
}
