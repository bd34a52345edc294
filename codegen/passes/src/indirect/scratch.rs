//! Makes an automatic array of an allocatable that one iteration of a `LOOP`, or one call in it, allocates and frees.
//!
//! No address then leads to it, and the planner knows that each iteration has its own.

use std::collections::{BTreeSet, HashMap};

use oxyc_analysis::cfg;
use oxyc_ir::build::{self, Code};
use oxyc_ir::library::spmd::DOPE_REGISTER;
use oxyc_ir::library::{DOPE_DEALLOCATE, DOPE_RELEASE, RUNTIME_ERROR};
use oxyc_ir::visit::{self, Part};
use oxyc_ir::{
    Arg, BinaryOp, Block, Call, Callee, Dim, Dope, Expr, ExprKind, Field, Place, Records, Role, RuntimeFn,
    Side, Stmt, StmtKind, Storage, Text, Type, Unit, VarId, Varying,
};

use super::names;

/// With `is_iterated`, the unit is called from a `LOOP`. Says whether anything has changed.
pub fn make_automatic(records: &Records, unit: &mut Unit, is_iterated: bool) -> bool {
    let is_candidate = |&var: &VarId| {
        let dope = &unit.vars[var];
        dope.storage == Storage::Local
            && dope.dope.is_some_and(|mark| {
                (mark.role, mark.varying) == (Role::Allocatable, Varying::Nothing)
                    && mark.ty != Type::Char
                    && !records.holds_dopes(mark.ty)
            })
    };
    let (dopes, mut is_changed) = (unit.vars.keys().filter(is_candidate).collect::<Vec<_>>(), false);
    for dope in dopes {
        let Some(scratch) = Scratch::new(unit, dope) else { continue };
        let (mut loops, mut is_fit) = (BTreeSet::new(), true);
        scratch.find_loops(&unit.body, &mut loops, &mut is_fit);
        if is_iterated || is_fit && !loops.is_empty() {
            scratch.convert(unit, &loops);
            is_changed = true;
        }
    }
    is_changed
}

struct Scratch {
    dope: VarId,
    /// The variables that lie where it says.
    targets: Vec<VarId>,
}

/// The function and the arguments after the dope, if a statement has the runtime tend that dope.
fn tending(stmt: &Stmt, dope: VarId) -> Option<(&'static RuntimeFn, &[Arg])> {
    let StmtKind::Call(Call { callee: Callee::Runtime(function), args, result: None }) = &stmt.kind else {
        return None;
    };
    (Dope::is_tended_by(function) && args[0] == Arg::Ref(Place::of(dope))).then(|| (*function, &args[1..]))
}

impl Scratch {
    /// `None` if its address is wanted, or it is given storage in any other way than by an allocation.
    fn new(unit: &Unit, dope: VarId) -> Option<Scratch> {
        let base = Dope::new(Place::of(dope), 0).base();
        let mut named = BTreeSet::new();
        names::each(&unit.body, &mut |var| _ = named.insert(var));
        let is_target = |&var: &VarId| unit.vars[var].indirect().is_some_and(|own| own.base == base);
        let targets: Vec<VarId> = named.iter().copied().filter(is_target).collect();
        let has_view = named.iter().any(|var| {
            !targets.contains(var) && unit.vars[*var].is_indirect() && unit.inputs_of(*var).contains(&dope)
        });
        let is_special = |&var: &VarId| {
            let declared = &unit.vars[var];
            declared.addressed
                || declared.distribution.as_ref().is_some_and(|own| own.class != oxyc_ir::Class::Local)
        };
        let mut is_fit = !(targets.is_empty() || has_view || targets.iter().any(is_special));
        let this = Scratch { dope, targets };
        visit::stmts(&unit.body, &mut |stmt| {
            if this.nullifies(stmt) || tending(stmt, dope).is_some() {
                return;
            }
            for part in visit::parts(stmt) {
                is_fit &= !matches!(part, Part::Place(place) if place.var == dope);
                let (mut addresses, mut tests) = (0, 0);
                visit::exprs(part, &mut |expr| match &expr.kind {
                    ExprKind::Field(var, Field::Base) => {
                        is_fit &= !this.targets.contains(var) && *var != dope
                    }
                    ExprKind::Binary(BinaryOp::Eq | BinaryOp::Ne, a, b)
                        if **a == base && b.as_int() == Some(0) =>
                    {
                        tests += 1
                    }
                    ExprKind::Load(word) if word.var == dope => {
                        addresses +=
                            usize::from(word.subscripts()[0].as_int().and_then(Dope::bound_at).is_none())
                    }
                    _ => {}
                });
                is_fit &= addresses == tests;
            }
        });
        is_fit.then_some(this)
    }

    fn nullifies(&self, stmt: &Stmt) -> bool {
        stmt.kind == Dope::new(Place::of(self.dope), 0).set_base(Expr::long(0))
    }

    /// Whether a statement does more with it than to see that it has no storage.
    fn uses(&self, stmt: &Stmt) -> bool {
        let mut found = false;
        names::each(std::slice::from_ref(stmt), &mut |var| {
            found |= var == self.dope || self.targets.contains(&var)
        });
        found && !self.nullifies(stmt) && tending(stmt, self.dope).is_none_or(|call| call.0 != &DOPE_RELEASE)
    }

    /// Finds the `LOOP`s whose iterations begin and end with no storage in it. It is unfit if anything else uses it.
    fn find_loops(&self, block: &[Stmt], loops: &mut BTreeSet<oxyc_ir::StmtId>, is_fit: &mut bool) {
        for stmt in block.iter().filter(|stmt| self.uses(stmt)) {
            match &stmt.kind {
                StmtKind::Do(counted)
                    if counted.directive.is_some() && self.is_confined_to(&counted.body) =>
                {
                    loops.insert(stmt.id);
                }
                _ => {
                    visit::parts(stmt).into_iter().for_each(|part| {
                        visit::vars(part, &mut |var| {
                            *is_fit &= var != self.dope && !self.targets.contains(&var)
                        })
                    });
                    stmt.blocks().for_each(|inner| self.find_loops(inner, loops, is_fit))
                }
            }
        }
    }

    fn is_confined_to(&self, block: &[Stmt]) -> bool {
        let is_named = |stmt: &Stmt| self.uses(stmt) || self.nullifies(stmt);
        let mut rest = block;
        while let Some(first) = rest.iter().position(is_named) {
            rest = &rest[first..];
            let frees = |stmt: &Stmt| tending(stmt, self.dope).is_some_and(|call| call.0 == &DOPE_DEALLOCATE);
            let end = match tending(&rest[0], self.dope) {
                // It is declared here, in a `BLOCK` or in a callee.
                _ if self.nullifies(&rest[0]) => return true,
                Some((function, _)) if Dope::is_allocation(function) => {
                    rest.iter().position(frees).filter(|&last| cfg::escape(&rest[..last]).is_none())
                }
                None if rest[0].blocks().next().is_some() => {
                    let mut is_own = false;
                    visit::parts(&rest[0]).into_iter().for_each(|part| {
                        visit::vars(part, &mut |var| {
                            is_own |= var == self.dope || self.targets.contains(&var)
                        })
                    });
                    (!is_own && rest[0].blocks().all(|inner| self.is_confined_to(inner))).then_some(0)
                }
                _ => None,
            };
            let Some(end) = end else { return false };
            rest = &rest[end + 1..];
        }
        true
    }

    fn convert(&self, unit: &mut Unit, loops: &BTreeSet<oxyc_ir::StmtId>) {
        let (array, mut body) = (self.targets[0], std::mem::take(&mut unit.body));
        let is_set = unit.new_temporary("allocated", Type::LONG);
        let count = 2 * unit.vars[array].dims.len();
        let bounds: Vec<VarId> = (0..count).map(|_| unit.new_temporary("bound", Type::LONG)).collect();
        let dims = bounds.chunks(2).map(|ends| Dim::new(unit.load(ends[0]), unit.load(ends[1]))).collect();
        (unit.vars[array].dims, unit.vars[array].storage) = (dims, Storage::Automatic);
        names::rename(&mut body, &mut |var| *var = if self.targets.contains(var) { array } else { *var });
        let clear = |span| -> Block {
            bounds
                .iter()
                .chain([&is_set])
                .map(|&var| build::assign(span, Place::of(var), Expr::long(0)))
                .collect()
        };
        let words: HashMap<_, _> =
            bounds.iter().enumerate().map(|(at, &var)| (Some(at), var)).chain([(None, is_set)]).collect();
        visit::rewrite(&mut body, &mut |mut stmt, block| {
            let mut code = Code::new(stmt.span);
            match tending(&stmt, self.dope) {
                None if self.nullifies(&stmt) => code.block = clear(stmt.span),
                None => {
                    if let (true, StmtKind::Do(counted)) = (loops.contains(&stmt.id), &mut stmt.kind) {
                        counted.body.splice(..0, clear(code.span));
                        counted
                            .directive
                            .iter_mut()
                            .for_each(|directive| directive.private.retain(|&var| var != array));
                    }
                    code.block.push(stmt)
                }
                Some((function, _)) if function == &DOPE_REGISTER => {}
                Some((function, _)) if function == &DOPE_RELEASE => code.assign(is_set, Expr::long(0)),
                Some((_, [_, _, Arg::Words(values), .., title])) => {
                    refuse(&mut code, unit.load(is_set), BinaryOp::Ne, title, "is already allocated");
                    bounds.iter().zip(values).for_each(|(&bound, value)| code.assign(bound, value.clone()));
                    code.push(StmtKind::Allocate(array));
                    code.assign(is_set, Expr::long(1));
                }
                Some((_, args)) => {
                    let complaint = "cannot be deallocated, because it is not allocated";
                    refuse(&mut code, unit.load(is_set), BinaryOp::Eq, &args[args.len() - 1], complaint);
                    code.assign(is_set, Expr::long(0));
                }
            }
            block.append(&mut code.block);
        });
        let mut replace = |expr: &mut Expr| {
            let word = match &expr.kind {
                ExprKind::Load(word) if word.var == self.dope => {
                    word.subscripts()[0].as_int().and_then(Dope::bound_at)
                }
                &ExprKind::Field(var, Field::Bound(dim, side)) if var == array => {
                    Some(2 * dim + usize::from(side == Side::Upper))
                }
                &ExprKind::Field(var, Field::Present) if var == array => None,
                _ => return,
            };
            *expr = Expr::load(Type::LONG, Place::of(words[&word]));
        };
        visit::block_exprs_mut(&mut body, &mut replace);
        let others = unit.vars.values_mut().filter(|var| var.storage == Storage::Automatic);
        others
            .flat_map(|var| var.shape_exprs_mut())
            .for_each(|expr| visit::exprs_mut(visit::PartMut::Expr(expr), &mut replace));
        unit.body = body;
    }
}

/// The run-time error that the runtime would have given. `title` is `file:line: name`.
fn refuse(code: &mut Code, is_set: Expr, test: BinaryOp, title: &Arg, complaint: &str) {
    let Arg::Text(Text::Literal(title)) = title else { return };
    let title = String::from_utf8_lossy(title);
    let (at, name) = title.rsplit_once(": ").unwrap_or_default();
    let texts = [format!("{name} {complaint}"), at.to_owned()]
        .map(|text| Arg::Text(Text::Literal(text.into_bytes())));
    code.when(Some(Expr::binary(test, is_set, Expr::long(0))), |code| code.call(&RUNTIME_ERROR, texts));
}
