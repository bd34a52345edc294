//! The code of a slice, with copies of its callees that do only their part.

use std::collections::{HashMap, HashSet};

use oxyc_analysis::operands::guarded_loads;
use oxyc_analysis::plan::stages::{Slice, dealings, items_read};
use oxyc_ir::build::{self, Code};
use oxyc_ir::library::{self, stages as rt};
use oxyc_ir::visit::{self, Part};
use oxyc_ir::{
    Arg, Block, Call, Callee, Expr, LabelId, Program, Stmt, StmtId, StmtKind, Storage, Type, Unit, UnitId,
    Var, harmless,
};

use crate::copies::Copies;
use crate::spmd::{code, hazards, long_loops, words};

/// Makes the code of slices, and adds the units that they call to a copy of the program.
pub struct Slices<'p> {
    program: &'p Program,
    pub rewritten: Program,
    copies: Copies,
    /// Each with whether it may fail.
    made: HashMap<*const Slice, (UnitId, bool)>,
}

/// How a slice's code ends early.
pub struct Ending<'e> {
    /// Where it goes, or `None` to return.
    pub label: Option<LabelId>,
    pub exits: &'e HashSet<StmtId>,
    /// Whether it checks what it does, as a lead must, since the serial loop may never come so far.
    pub is_checked: bool,
}

impl Ending<'_> {
    fn leave(&self, code: &mut Code) {
        code.push(self.label.map_or(StmtKind::Return, StmtKind::Goto));
    }

    pub fn fail(&self, code: &mut Code) {
        code.call(if self.is_checked { &rt::FAIL_LEAD } else { &rt::FAIL_TEST }, []);
        self.leave(code);
    }

    /// Has a block fail where it would pass a bound, divide by zero or never end.
    pub fn add_checks(&self, unit: &mut Unit, block: &mut Block) {
        if !self.is_checked {
            return;
        }
        long_loops::announce(unit, block, self.label.is_none(), &|_, code| self.fail(code));
        visit::rewrite(block, &mut |mut stmt, block| {
            let mut code = Code::new(stmt.span);
            dangers(unit, &stmt)
                .into_iter()
                .for_each(|danger| code.when(Some(danger), |code| self.fail(code)));
            if let StmtKind::While(_, body) = &mut stmt.kind {
                body.extend(code.block.iter().cloned());
            }
            block.extend(code.block.into_iter().chain([stmt]));
        });
        hazards::count_trips(unit, block, &|_, code| self.fail(code));
    }
}

impl<'p> Slices<'p> {
    pub fn new(program: &'p Program) -> Self {
        Slices { program, rewritten: program.clone(), copies: Copies::default(), made: HashMap::new() }
    }

    /// The kept statements of a block. They still have its labels.
    pub fn sliced(&mut self, unit: &mut Unit, slice: &Slice, block: &[Stmt], ending: &Ending) -> Block {
        let mut sliced = self.block(unit, slice, block, ending);
        ending.add_checks(unit, &mut sliced);
        code::tidy_labels(&mut sliced);
        sliced
    }

    /// The same, with checks only in the callees.
    pub fn block(&mut self, unit: &mut Unit, slice: &Slice, block: &[Stmt], ending: &Ending) -> Block {
        let mut sliced = Block::new();
        for stmt in block {
            let mut code = Code::new(stmt.span);
            match &stmt.kind {
                StmtKind::Label(_) => code.block.push(stmt.clone()),
                _ if !slice.kept.contains(&stmt.id) => {}
                _ if ending.exits.contains(&stmt.id) => ending.fail(&mut code),
                _ => self.stmt(unit, slice, stmt, ending, &mut code),
            }
            sliced.extend(code.block);
        }
        sliced
    }

    fn stmt(&mut self, unit: &mut Unit, slice: &Slice, stmt: &Stmt, ending: &Ending, code: &mut Code) {
        let (mut own, mut may_fail) = (Code::new(stmt.span), dealings::ends_transfer(stmt));
        match (&stmt.kind, slice.calls.get(&stmt.id)) {
            (StmtKind::Call(call), Some(part)) => {
                let callee;
                (callee, may_fail) = self.callee(part, ending.is_checked);
                let given = call.args.iter().zip(&self.program.units[part.unit].params);
                let args = given
                    .filter(|(_, param)| part.vars.contains(param))
                    .map(|(arg, _)| arg.clone())
                    .collect();
                own.push(StmtKind::Call(Call { callee: Callee::Unit(callee), args, result: call.result }));
            }
            _ if let Some((ty, size, count)) = items_read(&self.program.units[slice.unit], stmt)
                .filter(|_| slice.skipped.contains(&stmt.id)) =>
            {
                let code = Arg::Value(Expr::int(Type::INT, library::type_code(ty)));
                own.call(&rt::SKIP_ITEMS, [code, words::number(size), Arg::Value(count)]);
            }
            _ => own.block = code::rebuilt(stmt, |inner| self.block(unit, slice, inner, ending)),
        }
        code.block.extend(own.block);
        if may_fail && ending.is_checked {
            let has_failed = unit.new_temporary("has_failed", Type::BOOL);
            code.ask(has_failed, &rt::HAS_LEAD_FAILED, []);
            code.when(Some(unit.load(has_failed)), |code| ending.leave(code));
        }
    }

    fn callee(&mut self, slice: &Slice, is_checked: bool) -> (UnitId, bool) {
        if let Some(&known) = self.made.get(&std::ptr::from_ref(slice)) {
            return known;
        }
        let original = &self.program.units[slice.unit];
        let mut unit = Unit { exported: false, body: Block::new(), comments: Vec::new(), ..original.clone() };
        unit.params.retain(|param| slice.vars.contains(param));
        unit.duty = None;
        for (id, var) in unit.vars.iter_mut() {
            if !slice.vars.contains(&id) && !matches!(var.storage, Storage::Area(..)) {
                *var = Var::temporary("unused", Type::INT);
            }
            var.distribution = None;
        }
        let ending = Ending { label: None, exits: &HashSet::new(), is_checked };
        unit.body = self.sliced(&mut unit, slice, &original.body, &ending);
        let mut may_fail = false;
        visit::stmts(&unit.body, &mut |stmt| {
            may_fail |= dealings::runtime_call(stmt)
                .is_some_and(|(function, _)| [&rt::FAIL_LEAD, &rt::HAS_LEAD_FAILED].contains(&function))
        });
        let id = self.copies.edited(&mut self.rewritten, slice.unit, "slice", |copy| *copy = unit);
        *self.made.entry(slice).or_insert((id, may_fail))
    }
}

/// The conditions under which a statement itself passes a declared bound or divides by zero, in a safe order.
fn dangers(unit: &Unit, stmt: &Stmt) -> Vec<Expr> {
    let mut found = Vec::new();
    for part in visit::parts(stmt) {
        let places = match part {
            Part::Expr(expr) => guarded_loads(expr),
            Part::Place(place) => place.indices().flat_map(guarded_loads).chain([(None, place)]).collect(),
        };
        for (guard, place) in places {
            let mut is_outside =
                harmless::is_outside(unit, place).map(|test| build::all(guard.into_iter().chain([test])));
            is_outside.iter_mut().for_each(|test| {
                visit::exprs_mut(visit::PartMut::Expr(test), &mut |part| {
                    *part = build::without_trap(part.clone())
                })
            });
            found.extend(is_outside);
        }
    }
    found.extend(hazards::overlong_list(unit, stmt));
    found.extend(hazards::zero_divisors(stmt));
    found
}
