//! The bounds that allocatables, pointers and assumed shapes are likely to have, going by allocations and calls.
//!
//! No result rests on a guess: the version that uses one tests it first.

use std::collections::{HashMap, HashSet};

use oxyc_analysis::families::{Family, family};
use oxyc_ir::library::{DOPE_ALLOCATE, DOPE_PROVIDE};
use oxyc_ir::visit::{self, PartMut};
use oxyc_ir::{
    Arg, Call, Callee, Dope, Expr, ExprKind, Field, Place, Program, Projection, RuntimeFn, Stmt, StmtKind,
    Storage, Type, UnitId, VarId,
};

use super::algebra::refolded;
use crate::convention::{actuals, formals};

/// Each dimension has two, of which the lower comes first.
type Bound = (Family, usize);

pub struct Guesses {
    /// A constant, where all that gives the bound a value agrees on one.
    bounds: HashMap<Bound, Option<i64>>,
    allocated: HashSet<Family>,
    fresh: HashSet<(UnitId, VarId)>,
}

/// The arguments, if it is a call of that function.
fn arguments<'s>(stmt: &'s Stmt, function: &'static RuntimeFn) -> Option<&'s [Arg]> {
    let StmtKind::Call(Call { callee, args, .. }) = &stmt.kind else { return None };
    (*callee == Callee::Runtime(function)).then_some(args)
}

/// Which of a dope's bounds a place is, if it may be one.
fn bound_of(program: &Program, unit: UnitId, place: &Place) -> Option<Bound> {
    let Some(Projection::Element(subscripts)) = place.path().last() else { return None };
    let [word] = &subscripts[..] else { return None };
    let position = Dope::bound_at(word.as_int()?)?;
    (program.type_of(&program.units[unit], place) == Type::LONG)
        .then(|| (family(program, unit, place), position))
}

/// What gives a bound its value.
enum Origin<'p> {
    Value(UnitId, &'p Expr),
    Same(Bound),
    Unknown,
}

/// Each way in which a bound gets a value, and the dopes that `ALLOCATE` statements name.
fn origins(program: &Program, is_partial: bool) -> (Vec<(Bound, Origin<'_>)>, HashSet<Family>) {
    let (mut found, mut allocated, mut assigned, mut passed) = (vec![], HashSet::new(), vec![], vec![]);
    let dopes = |id: UnitId| {
        let unit = &program.units[id];
        formals(unit).into_iter().map(move |param| {
            let words =
                unit.vars[param].bytes().filter(|_| unit.vars[param].ty == Type::LONG).unwrap_or(0) / 8;
            (Family::Variable(id, param), (0..words as i64).filter_map(Dope::bound_at))
        })
    };
    let mut open: Vec<_> =
        program.units.keys().filter(|&id| is_partial && program.units[id].exported).collect();
    for (id, unit) in program.units.iter() {
        visit::stmts(&unit.body, &mut |stmt| {
            let provided = arguments(stmt, &DOPE_PROVIDE);
            if let Some([Arg::Ref(dope), _, _, Arg::Words(bounds), ..]) =
                arguments(stmt, &DOPE_ALLOCATE).or(provided)
            {
                let own = family(program, id, dope);
                let each = bounds.iter().enumerate().map(|(at, bound)| ((own, at), Origin::Value(id, bound)));
                if provided.is_some() { &mut assigned } else { &mut found }.extend(each);
                allocated.extend(provided.is_none().then_some(own));
            }
            match &stmt.kind {
                StmtKind::Assign(place, value) => {
                    found.extend(bound_of(program, id, place).map(|bound| (bound, Origin::Value(id, value))))
                }
                StmtKind::Call(call) => {
                    open.extend(call.args.iter().filter_map(|arg| match arg {
                        Arg::Procedure(Callee::Unit(callee), _) => Some(*callee),
                        _ => None,
                    }));
                    let Callee::Unit(callee) = call.callee else { return };
                    for ((dummy, bounds), arg) in dopes(callee).zip(actuals(unit, call).iter()) {
                        let Some(actual) = arg.place() else { continue };
                        passed.extend(bounds.map(|at| (dummy, family(program, id, actual), at)));
                    }
                }
                _ => {}
            }
        });
    }
    let given: HashSet<Family> = found.iter().chain(&assigned).map(|each| each.0.0).collect();
    for (dummy, actual, at) in passed {
        found.push(((dummy, at), Origin::Same((actual, at))));
        found.extend(given.contains(&dummy).then_some(((actual, at), Origin::Same((dummy, at)))));
    }
    let unseen = open.into_iter().flat_map(dopes);
    found.extend(unseen.flat_map(|(dummy, bounds)| bounds.map(move |at| ((dummy, at), Origin::Unknown))));
    // An assignment mostly keeps the lower bounds that there are.
    found.extend(assigned.into_iter().filter(|((own, at), _)| at % 2 == 1 || !allocated.contains(own)));
    (found, allocated)
}

impl Guesses {
    /// If the program `is_partial`, other files may call its procedures.
    pub fn new(program: &Program, is_partial: bool) -> Guesses {
        let (origins, allocated) = origins(program, is_partial);
        let mut guesses = Guesses { bounds: HashMap::new(), allocated, fresh: fresh(program) };
        // At first a bound is hoped to agree with those that it comes from, which may come from it.
        for is_hopeful in [true, false] {
            let mut is_changed = true;
            while std::mem::take(&mut is_changed) {
                for (bound, origin) in &origins {
                    let new = match origin {
                        _ if guesses.bounds.get(bound) == Some(&None) => continue,
                        Origin::Value(unit, value) => guesses.evaluate(program, *unit, value),
                        Origin::Same(other) => guesses.bounds.get(other).copied(),
                        Origin::Unknown => Some(None),
                    };
                    let Some(new) = new.or((!is_hopeful).then_some(None)) else { continue };
                    let new = new.filter(|_| guesses.bounds.get(bound).is_none_or(|&old| old == new));
                    is_changed |= guesses.bounds.insert(*bound, new) != Some(new);
                }
            }
        }
        guesses
    }

    /// `None` if it rests on a bound that nothing is known of yet.
    fn evaluate(&self, program: &Program, unit: UnitId, expr: &Expr) -> Option<Option<i64>> {
        match &expr.kind {
            ExprKind::Const(_) => Some(expr.as_int()),
            ExprKind::Load(place) => {
                bound_of(program, unit, place).map_or(Some(None), |bound| self.bounds.get(&bound).copied())
            }
            &ExprKind::Field(var, field @ Field::Bound(..)) => {
                let definition = program.units[unit].descriptor(var).definition(field);
                definition.map_or(Some(None), |definition| self.evaluate(program, unit, &definition))
            }
            ExprKind::Binary(..) | ExprKind::Convert(_) | ExprKind::Intrinsic(..) if expr.ty.is_int() => {
                let mut known = expr.clone();
                for operand in visit::operands_mut(&mut known) {
                    let PartMut::Expr(operand) = operand else { return Some(None) };
                    let Some(value) = self.evaluate(program, unit, operand)? else { return Some(None) };
                    *operand = Expr::int(operand.ty, value);
                }
                Some(refolded(known).as_int())
            }
            _ => Some(None),
        }
    }

    /// The likely value of an integer that is worked out from bounds.
    pub fn value(&self, program: &Program, unit: UnitId, expr: &Expr) -> Option<i64> {
        self.evaluate(program, unit, expr).flatten()
    }

    /// Whether it is the `IF` by which an assignment gives new storage to a variable that most likely needs none.
    pub fn is_idle(&self, program: &Program, unit: UnitId, stmt: &Stmt) -> bool {
        let StmtKind::If(condition, then, _) = &stmt.kind else { return false };
        let mut first = condition;
        while let ExprKind::Binary(_, left, _) = &first.kind {
            first = left;
        }
        let ExprKind::Load(word) = &first.kind else { return false };
        let own = family(program, unit, word);
        let provides = |stmt: &Stmt| arguments(stmt, &DOPE_PROVIDE).is_some();
        let tests_shape = matches!(condition.kind, ExprKind::Binary(oxyc_ir::BinaryOp::Or, ..));
        tests_shape
            && self.allocated.contains(&own)
            && !self.fresh.contains(&(unit, word.var))
            && then.iter().any(provides)
    }
}

/// The dummies that a unit leaves without storage, as it does its result, and has no `ALLOCATE` statement for.
fn fresh(program: &Program) -> HashSet<(UnitId, VarId)> {
    let (mut emptied, mut allocated) = (HashSet::new(), HashSet::new());
    for (id, unit) in program.units.iter() {
        visit::stmts(&unit.body, &mut |stmt| {
            if let StmtKind::Assign(word, value) = &stmt.kind
                && *value == Expr::long(0)
                && word.indices().last().and_then(Expr::as_int) == Some(0)
                && unit.vars[word.var].storage == Storage::Dummy
            {
                emptied.insert((id, word.var));
            }
            let first = |function| Some((id, arguments(stmt, function)?[0].place()?.var));
            allocated.extend(first(&DOPE_ALLOCATE));
        });
    }
    &emptied - &allocated
}
