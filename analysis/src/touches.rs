//! What one statement reads and writes.

use std::collections::BTreeSet;

use oxyc_ir::visit::{self, Part};
use oxyc_ir::{
    Arg, BinaryOp, Call, Callee, Do, Expr, ExprKind, Intent, Param, Place, Section, Sharing, Stmt, StmtKind,
    Storage, Subscript, Text, UnaryOp, UnitId, Var, VarId,
};

use crate::cells::Loc;
use crate::effects::Effects;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Touches {
    pub reads: BTreeSet<Loc>,
    pub writes: BTreeSet<Loc>,
    /// The reads that may see a value from before.
    pub exposed: BTreeSet<Loc>,
    /// The writes that always replace the whole value.
    pub overwritten: BTreeSet<Loc>,
}

impl Touches {
    fn read(&mut self, loc: Loc) {
        self.reads.insert(loc);
        self.exposed.insert(loc);
    }

    pub fn all(&self) -> impl Iterator<Item = Loc> {
        self.reads.union(&self.writes).copied()
    }
}

/// The expressions that give a variable its bounds and length.
pub fn shape_exprs(var: &Var) -> impl Iterator<Item = &Expr> {
    var.dims.iter().flat_map(|dim| [Some(&dim.lower), dim.upper.as_ref()]).flatten().chain(&var.len)
}

/// The place that a `LOOP ON` names.
pub fn place_of(counted: &Do) -> Option<&Section> {
    match &counted.directive.as_ref()?.sharing {
        Sharing::On(section) => Some(section),
        _ => None,
    }
}

pub fn section_exprs(section: &Section) -> impl Iterator<Item = &Expr> {
    section.subscripts.iter().flat_map(|subscript| match subscript {
        Subscript::All => Vec::new(),
        Subscript::At(index) => vec![index],
        Subscript::Range(first, last) => vec![first, last],
    })
}

/// The expressions that are evaluated to pass an argument.
pub fn arg_exprs(arg: &Arg) -> Vec<&Expr> {
    match arg {
        Arg::Temp(value) | Arg::Value(value) | Arg::Procedure(_, Some(value)) => vec![value],
        Arg::Words(words) => words.iter().collect(),
        Arg::Text(Text::Substring(place, first, last)) => {
            place.subscripts().iter().chain([&**first, last]).collect()
        }
        _ => arg.place().map_or(Vec::new(), |place| place.subscripts().iter().collect()),
    }
}

/// What a runtime function does to the place behind an argument. Writing a substring keeps the rest.
pub fn intent(param: Param, arg: &Arg) -> Intent {
    match (param, arg) {
        (Param::Text(Intent::Out), Arg::Text(Text::Substring(..))) => Intent::InOut,
        (Param::Address(intent) | Param::Text(intent), _) => intent,
        _ => Intent::In,
    }
}

/// Whether it is a string that the front end builds piece by piece, for the use of one statement.
pub fn is_text_buffer(var: &Var) -> bool {
    var.temporary
        && var.ty == oxyc_ir::Type::Char
        && matches!(var.storage, Storage::Local | Storage::Automatic)
}

/// Every place that an expression reads.
pub fn loads(expr: &Expr) -> Vec<&Place> {
    let mut found = Vec::new();
    visit::places(Part::Expr(expr), &mut |place| found.push(place));
    found
}

/// The same, each with the condition under which it is read, if there is one.
pub fn guarded_loads(expr: &Expr) -> Vec<(Option<Expr>, &Place)> {
    fn walk<'e>(part: Part<'e>, guard: Option<&Expr>, found: &mut Vec<(Option<Expr>, &'e Place)>) {
        let expr = match part {
            Part::Expr(expr) => expr,
            Part::Place(place) => {
                place.subscripts().iter().for_each(|index| walk(Part::Expr(index), guard, found));
                return found.push((guard.cloned(), place));
            }
        };
        let (test, sides) = match &expr.kind {
            ExprKind::Binary(op @ (BinaryOp::And | BinaryOp::Or), a, b) if !expr.ty.is_int() => {
                (a, vec![(*op == BinaryOp::And, b)])
            }
            ExprKind::Select(test, then, otherwise) => (test, vec![(true, then), (false, otherwise)]),
            _ => return visit::operands(expr).into_iter().for_each(|operand| walk(operand, guard, found)),
        };
        walk(Part::Expr(test), guard, found);
        for (holds, side) in sides {
            let test = (**test).clone().to(oxyc_ir::Type::BOOL);
            let own = if holds { test } else { Expr::unary(UnaryOp::Not, test) };
            let all =
                guard.into_iter().fold(own, |own, outer| Expr::binary(BinaryOp::And, outer.clone(), own));
            walk(Part::Expr(side), Some(&all), found);
        }
    }
    let mut found = Vec::new();
    walk(Part::Expr(expr), None, &mut found);
    found
}

impl Effects<'_> {
    /// What the statement does itself and through calls, leaving out its blocks.
    pub fn of_stmt(&self, unit: UnitId, stmt: &Stmt) -> Touches {
        let mut touches = Touches::default();
        let mut evaluated: Vec<&Expr> = Vec::new();
        match &stmt.kind {
            StmtKind::Assign(place, value) => {
                evaluated.extend(place.subscripts().iter().chain([value]));
                self.assign(unit, place.var, &mut touches);
            }
            StmtKind::Call(call) => {
                evaluated.extend(call.args.iter().flat_map(arg_exprs));
                self.call(unit, call, &mut touches);
            }
            StmtKind::Allocate(var) => {
                evaluated.extend(shape_exprs(&self.program.units[unit].vars[*var]));
                touches.writes.insert(Loc::Var(*var));
            }
            StmtKind::Bind(view, place) => {
                evaluated
                    .extend(shape_exprs(&self.program.units[unit].vars[*view]).chain(place.subscripts()));
                touches.read(self.cells.loc(unit, place.var));
                touches.writes.insert(self.cells.loc(unit, place.var));
            }
            kind => {
                evaluated.extend(visit::parts(stmt).into_iter().filter_map(|part| match part {
                    Part::Expr(expr) => Some(expr),
                    Part::Place(_) => None,
                }));
                if let StmtKind::Do(counted) = kind {
                    self.assign(unit, counted.var, &mut touches);
                    if let Some(section) = place_of(counted) {
                        let mut changing = self.of_block(unit, &counted.body).writes;
                        changing.insert(self.cells.loc(unit, counted.var));
                        let named = section_exprs(section)
                            .flat_map(loads)
                            .map(|place| self.cells.loc(unit, place.var));
                        named.filter(|loc| !changing.contains(loc)).for_each(|loc| touches.read(loc));
                    }
                }
            }
        }
        for place in evaluated.into_iter().flat_map(loads) {
            touches.read(self.cells.loc(unit, place.var));
        }
        touches
    }

    /// All that the block may read and write. `exposed` and `overwritten` are left empty.
    pub fn of_block(&self, unit: UnitId, block: &[Stmt]) -> Touches {
        let mut all = Touches::default();
        visit::stmts(block, &mut |stmt| {
            let touches = self.of_stmt(unit, stmt);
            all.reads.extend(touches.reads);
            all.writes.extend(touches.writes);
        });
        all
    }

    fn assign(&self, unit: UnitId, var: VarId, touches: &mut Touches) {
        let loc = self.cells.loc(unit, var);
        touches.writes.insert(loc);
        if self.cells.is_whole_scalar(self.program, unit, var) {
            touches.overwritten.insert(loc);
        }
    }

    fn call(&self, unit: UnitId, call: &Call, touches: &mut Touches) {
        let loc_of = |arg: &Arg| arg.place().map(|place| self.cells.loc(unit, place.var));
        if let Callee::Runtime(function) = call.callee {
            for (arg, &param) in call.args.iter().zip(function.params) {
                let Some(place) = arg.place() else { continue };
                let loc = self.cells.loc(unit, place.var);
                match intent(param, arg) {
                    Intent::In => touches.read(loc),
                    Intent::Out => self.assign(unit, place.var, touches),
                    Intent::InOut => {
                        touches.read(loc);
                        touches.writes.insert(loc);
                    }
                }
            }
        }
        let targets = self.calls.targets(unit, &call.callee);
        let held = targets.externals.iter().flat_map(|routine| self.held_by(unit, routine));
        for loc in call.args.iter().filter(|_| targets.foreign).filter_map(loc_of).chain(held) {
            touches.read(loc);
            touches.writes.insert(loc);
        }
        for (reads, writes) in targets.externals.iter().map(|routine| self.reach_of(routine)) {
            reads.into_iter().chain(writes.iter().copied()).for_each(|cell| touches.read(Loc::Cell(cell)));
            touches.writes.extend(writes.into_iter().map(Loc::Cell));
        }
        let certain = targets.units.len() == 1 && !targets.foreign;
        for &callee in &targets.units {
            let declared = &self.program.units[callee];
            let actual =
                |param: VarId| call.args.get(declared.params.iter().position(|&other| other == param)?);
            let here = |&loc: &Loc| match loc {
                Loc::Cell(_) => Some(loc),
                Loc::Var(param) => loc_of(actual(param)?),
            };
            let replaced = |&&loc: &&Loc| match loc {
                Loc::Cell(_) => certain,
                Loc::Var(param) => matches!(actual(param), Some(Arg::Ref(place)) if certain
                    && self.cells.is_whole_scalar(self.program, unit, place.var)
                    && self.program.units[unit].vars[place.var].ty == declared.vars[param].ty),
            };
            let summary = &self[callee].touches;
            touches.reads.extend(summary.reads.iter().filter_map(here));
            touches.writes.extend(summary.writes.iter().filter_map(here));
            touches.exposed.extend(summary.exposed.iter().filter_map(here));
            touches.overwritten.extend(summary.overwritten.iter().filter(replaced).filter_map(here));
        }
        if let Some(result) = call.result {
            self.assign(unit, result, touches);
        }
    }
}
