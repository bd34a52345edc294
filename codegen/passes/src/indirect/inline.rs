//! Inlines small module and internal procedures into loops, and [simplifies](super::simplify) what that uncovers.
//!
//! A dummy becomes its actual argument, so a dope that is passed becomes one that is local, and then disappears.
//! Dummies of explicit shape are left to the [loop passes](crate::loops), which test their subscripts.

use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

use oxyc_analysis::call_graph::calls_in;
use oxyc_analysis::cfg;
use oxyc_analysis::liveness::exposed_by_name;
use oxyc_ir::build::{self, Code};
use oxyc_ir::visit::{self, PartMut};
use oxyc_ir::{
    Arg, Block, Call, Callee, Class, Expr, ExprKind, Field, Place, Program, Records, Stmt, StmtKind, Storage,
    Type, Unit, UnitId, Var, VarId, fold, indirect,
};

use super::changes::{Changes, Privacy, Setting};
use super::names;
use super::scratch;
use super::simplify::simplify;
use crate::loops::{has_loop, size, without_returns};
use oxyc_ir::limits::RANK;

const LARGEST_CALLEE: usize = 250;
/// The most statements that a unit gains.
const MOST_GROWTH: usize = 1500;
const LARGEST_LOCAL: u64 = 1 << 10;

/// A `LOOP` is planned only if its callees deal in no addresses, so it takes this many times as much.
const IN_SHARED_LOOPS: usize = 8;

pub fn inline(program: &mut Program) {
    if program.has_directives && !program.units.values().any(is_modern) {
        return;
    }
    let mut inliner = Inliner { program, callees: HashMap::new() };
    let ids: Vec<_> = program.units.keys().filter(|&id| is_open(program, &program.units[id])).collect();
    let expanded: Vec<_> =
        ids.into_iter().filter_map(|id| Some((id, inliner.expanded(id, false)?))).collect();
    expanded.into_iter().for_each(|(id, unit)| program.units[id] = unit);
    let iterated = if program.has_directives { called_in_loops(program) } else { return };
    for (id, unit) in program.units.iter_mut() {
        if scratch::make_automatic(&program.records, unit, iterated.contains(&id)) {
            simplify(&program.records, unit);
        }
    }
}

/// The units with no directives of their own that an iteration of a `LOOP` calls.
fn called_in_loops(program: &Program) -> BTreeSet<UnitId> {
    let (mut found, mut pending) = (BTreeSet::new(), Vec::new());
    for unit in program.units.values() {
        visit::stmts(&unit.body, &mut |stmt| pending.extend(stmt.blocks().filter(|_| is_shared(stmt))));
    }
    while let Some(block) = pending.pop() {
        visit::stmts(block, &mut |stmt| {
            if let StmtKind::Call(Call { callee: Callee::Unit(id), .. }) = stmt.kind
                && !has_directives(&program.units[id])
                && found.insert(id)
            {
                pending.push(&program.units[id].body);
            }
        });
    }
    found
}

fn is_shared(stmt: &Stmt) -> bool {
    stmt.has_directive() && !matches!(stmt.kind, StmtKind::ParBlock(_))
}

fn has_directives(unit: &Unit) -> bool {
    let is_stated = |var: &Var| {
        let is_own =
            matches!(var.storage, Storage::Local | Storage::Automatic | Storage::Dummy) && !var.temporary;
        is_own && var.distribution.as_ref().is_some_and(|own| own.class != Class::Inherited)
    };
    let mut found = unit.vars.values().any(is_stated);
    visit::stmts(&unit.body, &mut |stmt| found |= stmt.has_directive());
    found
}

/// Whether its statements need not run as they are written.
fn is_open(program: &Program, unit: &Unit) -> bool {
    let flags = &unit.flags;
    (flags.level >= 2 || program.has_directives)
        && !(flags.checks_overflow || flags.checks_counters || flags.checks_recursion)
}

fn is_modern(unit: &Unit) -> bool {
    unit.has_records() || unit.vars.values().any(Var::is_indirect)
}

/// A unit that calls no other unless it is for a `LOOP`, and whose end is its only way out.
struct Leaf {
    unit: Unit,
    changes: Changes,
}

struct Inliner<'p> {
    program: &'p Program,
    callees: HashMap<UnitId, Option<Rc<Leaf>>>,
}

/// A unit that calls are being inlined into.
struct Caller {
    /// Without its body.
    unit: Unit,
    privacy: Privacy,
    /// The variables of the loops around the statement in hand.
    counters: Vec<VarId>,
    growth: usize,
    /// How many times the usual limits hold for the statement in hand.
    allowance: usize,
}

impl Inliner<'_> {
    /// A simpler form of a unit, with the calls in its loops inlined, or with all if it `is_callee`.
    fn expanded(&mut self, id: UnitId, is_callee: bool) -> Option<Unit> {
        let original = &self.program.units[id];
        // An assumed rank has the greatest there is, whose bounds and strides take too long to simplify.
        if original.vars.values().any(|var| var.dims.len() == RANK) {
            return None;
        }
        let mut has_calls = false;
        visit::stmts(&original.body, &mut |stmt| has_calls |= self.callee_of(stmt).is_some());
        let mut unit = (has_calls || is_callee || is_modern(original)).then(|| original.clone())?;
        let (privacy, mut body) = (Privacy::new(&unit), std::mem::take(&mut unit.body));
        let mut caller = Caller {
            unit,
            privacy,
            counters: Vec::new(),
            growth: 0,
            allowance: if is_callee { self.allowance() } else { 1 },
        };
        self.block(&mut caller, &mut body, is_callee, is_callee);
        let mut unit = Unit { body, ..caller.unit };
        (caller.growth > 0 || is_callee || is_modern(&unit)).then_some(())?;
        simplify(&self.program.records, &mut unit);
        Some(unit)
    }

    fn allowance(&self) -> usize {
        if self.program.has_directives { IN_SHARED_LOOPS } else { 1 }
    }

    /// External procedures are left to the loop passes, unless they have what those do not inline.
    fn callee_of(&self, stmt: &Stmt) -> Option<UnitId> {
        let StmtKind::Call(Call { callee: Callee::Unit(id), .. }) = stmt.kind else { return None };
        let callee = &self.program.units[id];
        (callee.name.contains([':', '$']) || is_modern(callee)).then_some(id)
    }

    fn block(&mut self, caller: &mut Caller, block: &mut Block, is_repeated: bool, takes_all: bool) {
        for mut stmt in std::mem::take(block) {
            if let Some(leaf) = self.callee_of(&stmt).filter(|_| is_repeated).and_then(|id| self.leaf(id))
                && leaf.unit.flags == caller.unit.flags
                && caller.growth < MOST_GROWTH * caller.allowance
                && size(&leaf.unit.body) <= LARGEST_CALLEE * caller.allowance
                && (caller.allowance > 1 || calls_in(&leaf.unit).is_empty())
                && (takes_all || !has_loop(&leaf.unit.body) || caller.varies(block, &stmt))
                && let Some(body) = caller.expand(&self.program.records, &stmt, &leaf)
            {
                caller.growth += 1 + size(&body);
                block.extend(body);
                continue;
            }
            let depth = caller.counters.len();
            if let StmtKind::Do(counted) = &stmt.kind {
                caller.counters.push(counted.var);
            }
            let is_repeated = is_repeated || matches!(stmt.kind, StmtKind::Do(_) | StmtKind::While(..));
            let (is_shared, allowance) = (is_shared(&stmt), caller.allowance);
            caller.allowance = if is_shared { IN_SHARED_LOOPS } else { allowance };
            stmt.blocks_mut().for_each(|inner| {
                self.block(caller, inner, is_repeated || is_shared, takes_all || is_shared)
            });
            caller.allowance = allowance;
            caller.counters.truncate(depth);
            block.push(stmt);
        }
    }

    fn leaf(&mut self, id: UnitId) -> Option<Rc<Leaf>> {
        if let Some(known) = self.callees.get(&id) {
            return known.clone();
        }
        // A call that leads back here stays one.
        self.callees.insert(id, None);
        let original = &self.program.units[id];
        let largest = LARGEST_CALLEE * self.allowance();
        let is_small = is_open(self.program, original)
            && size(&original.body) <= 2 * largest
            && !has_directives(original);
        let mut unit =
            (is_small && original.vars.values().all(is_movable)).then(|| self.expanded(id, true))??;
        if cfg::labels(&unit.body).is_empty() {
            unit.body = without_returns(&unit.body);
        }
        let (end, mut is_fit, mut jumps) = (unit.new_label(), size(&unit.body) <= largest, false);
        visit::stmts_mut(&mut unit.body, &mut |stmt| {
            is_fit &= self.program.has_directives && !original.recursive
                || !matches!(&stmt.kind, StmtKind::Call(call) if !matches!(call.callee, Callee::Runtime(_)));
            is_fit &= names::bare(stmt).iter().all(|&var| unit.vars[var].storage != Storage::Dummy);
            if stmt.kind == StmtKind::Return {
                (stmt.kind, jumps) = (StmtKind::Goto(end), true);
            }
        });
        unit.body.extend(jumps.then(|| Stmt::new(unit.span, StmtKind::Label(end))));
        if let Some(result) = unit.result {
            let zero = fold::zero(unit.vars[result].ty);
            unit.body.insert(0, build::assign(unit.span, Place::of(result), zero));
        }
        let privacy = Privacy::new(&unit);
        let changes =
            Setting { records: &self.program.records, unit: &unit, privacy: &privacy }.changes(&unit.body);
        // A scalar that may be read before it is set keeps its value between calls, as a static variable does.
        let exposed = exposed_by_name(&unit.body);
        is_fit &= unit.vars.iter().all(|(id, var)| match var.storage {
            Storage::Local => var.temporary || var.is_array() || var.ty.is_record() || !exposed.contains(&id),
            Storage::Static(_) => !changes.vars.contains(&id) && (var.temporary || !privacy.is_taken(id)),
            _ => true,
        });
        let leaf = is_fit.then(|| Rc::new(Leaf { unit, changes }));
        self.callees.insert(id, leaf.clone());
        leaf
    }
}

/// Whether a caller can have a variable for it.
fn is_movable(var: &Var) -> bool {
    var.ty != Type::Char
        && match var.storage {
            Storage::Procedure | Storage::View => false,
            Storage::Local => var.temporary || var.bytes().is_some_and(|bytes| bytes <= LARGEST_LOCAL),
            Storage::Static(_) => !var.addressed && var.bytes().is_some_and(|bytes| bytes <= LARGEST_LOCAL),
            Storage::Dummy => var.bytes().is_some(),
            _ => true,
        }
}

impl Caller {
    /// Whether the arguments of a call, which `before` may have set up, differ from one iteration to the next.
    fn varies(&self, before: &[Stmt], call: &Stmt) -> bool {
        let own = before.iter().rev().take_while(|stmt| stmt.span == call.span).count();
        let mut varies = false;
        for block in [&before[before.len() - own..], std::slice::from_ref(call)] {
            names::each(block, &mut |var| {
                let mut read = self.unit.inputs_of(var).into_iter().chain([var]);
                varies |= read.any(|var| self.counters.contains(&var))
            });
        }
        varies
    }

    /// The callee's body in the caller's terms.
    fn expand(&mut self, records: &Records, stmt: &Stmt, leaf: &Leaf) -> Option<Block> {
        let (StmtKind::Call(call), callee) = (&stmt.kind, &leaf.unit) else { return None };
        let result_type = |unit: &Unit, result: Option<VarId>| result.map(|var| unit.vars[var].ty);
        let pairs = || callee.params.iter().copied().zip(&call.args);
        let written = pairs().filter(|(param, _)| leaf.changes.vars.contains(param));
        let written: BTreeSet<_> = written.filter_map(|(_, arg)| Some(arg.place()?.var)).collect();
        let changes = leaf.changes.seen_by_caller(written);
        let setting = Setting { records, unit: &self.unit, privacy: &self.privacy };
        let is_fit = call.args.len() == callee.params.len()
            && result_type(&self.unit, call.result) == result_type(callee, callee.result)
            && self.counters.iter().all(|var| !changes.vars.contains(var))
            && pairs().all(|(param, arg)| binds(setting, &changes, &callee.vars[param], arg));
        is_fit.then_some(())?;

        let (mut code, mut bound) = (Code::new(stmt.span), HashMap::new());
        let own: HashMap<_, _> = callee.vars.iter().map(|(id, var)| (id, self.counterpart(var))).collect();
        for (param, arg) in pairs() {
            match arg {
                Arg::Ref(place)
                    if self.unit.vars[place.var]
                        .indirect()
                        .is_some_and(|own| own.base.as_int() == Some(0)) =>
                {
                    let Var { name, ty, dims, .. } = callee.vars[param].clone();
                    self.unit.vars[own[&param]] = Var::at(&name, ty, None, dims, Expr::long(0));
                }
                Arg::Ref(place) => {
                    let mut place = place.clone();
                    place
                        .indices_mut()
                        .for_each(|index| *index = code.hold(&mut self.unit, "index", index.clone()));
                    bound.insert(own[&param], place);
                }
                Arg::Temp(value) | Arg::Value(value) => code.assign(own[&param], value.clone()),
                _ => unreachable!("no other argument is bound"),
            }
        }
        let rename = &mut |var: &mut VarId| *var = own[var];
        for (id, _) in callee.vars.iter().filter(|(_, var)| !matches!(var.storage, Storage::Area(..))) {
            let mut var = self.unit.vars[own[&id]].clone();
            for expr in var.shape_exprs_mut() {
                visit::rename_part(PartMut::Expr(expr), rename);
                bind(records, &self.unit, &bound, PartMut::Expr(expr));
            }
            self.unit.vars[own[&id]] = var;
        }
        let mut body = callee.body.clone();
        names::rename(&mut body, rename);
        visit::stmts_mut(&mut body, &mut |stmt| {
            visit::parts_mut(stmt).into_iter().for_each(|part| bind(records, &self.unit, &bound, part))
        });
        build::relabel(&mut self.unit, &mut body);
        code.block.append(&mut body);
        call.result
            .zip(callee.result)
            .into_iter()
            .for_each(|(to, from)| code.assign(to, self.unit.load(own[&from])));
        Some(code.block)
    }

    /// Its declaration is still in the callee's terms.
    fn counterpart(&mut self, var: &Var) -> VarId {
        let storage = match &var.storage {
            Storage::Area(..) => {
                let is_same =
                    |own: &Var| (&own.storage, own.ty, &own.dims) == (&var.storage, var.ty, &var.dims);
                let same = self.unit.vars.iter().find(|(_, own)| is_same(own)).map(|each| each.0);
                return same.unwrap_or_else(|| self.unit.vars.push(var.clone()));
            }
            Storage::Dummy | Storage::Value => Storage::Local,
            storage => storage.clone(),
        };
        // A large array of the user's may be subscripted past its bounds.
        let temporary = var.temporary || storage != Storage::Automatic || var.dims.len() == 1;
        let distribution = var.distribution.clone().filter(|_| var.storage != Storage::Dummy);
        self.unit.vars.push(Var {
            storage,
            temporary,
            distribution,
            optional: false,
            exclusive: false,
            ..var.clone()
        })
    }
}

/// Whether a dummy can be replaced by its argument, given what the callee changes.
fn binds(setting: Setting, changes: &Changes, dummy: &Var, arg: &Arg) -> bool {
    let Setting { records, unit, .. } = setting;
    match (arg, &dummy.storage) {
        (Arg::Temp(value), Storage::Dummy) | (Arg::Value(value), Storage::Value) => {
            value.ty == dummy.ty && !dummy.is_array()
        }
        (Arg::Ref(place), Storage::Dummy) => {
            let actual = &unit.vars[place.var];
            if dummy.optional && actual.indirect().is_some_and(|own| own.base.as_int() == Some(0)) {
                return true;
            }
            let dims = match records.selected(actual.ty, place).pop() {
                Some((component, [])) => component.shape(),
                None if place.is_whole() => actual.dims.clone(),
                _ => Vec::new(),
            };
            let bounds = |dims: &[oxyc_ir::Dim]| -> Option<Vec<_>> {
                dims.iter().map(|dim| Some((dim.lower.as_int()?, dim.extent()?))).collect()
            };
            let is_alike = match (bounds(&dummy.dims).as_deref(), bounds(&dims).as_deref()) {
                (Some([own]), Some([passed])) => own.0 == passed.0 && own.1 <= passed.1,
                (own, passed) => own == passed,
            };
            records.type_of(actual.ty, place) == dummy.ty
                && is_alike
                && (actual.addressed || !dummy.addressed)
                && (!actual.is_indirect() || changes.spare(&setting.whereabouts(place.var)))
        }
        _ => false,
    }
}

/// Replaces dummies by the places that they stand for.
fn bind(records: &Records, unit: &Unit, bound: &HashMap<VarId, Place>, part: PartMut) {
    match part {
        PartMut::Place(place) => {
            place.indices_mut().for_each(|index| bind(records, unit, bound, PartMut::Expr(index)));
            if let Some(actual) = bound.get(&place.var) {
                let mut whole = actual.clone().at(place.span);
                place.path().iter().for_each(|step| whole.project(step.clone()));
                *place = whole;
            }
        }
        PartMut::Expr(expr) => match expr.kind {
            ExprKind::Field(var, field) if let Some(actual) = bound.get(&var) => {
                let may_be_absent = unit.vars[actual.var].optional || unit.vars[actual.var].is_indirect();
                *expr = match field {
                    Field::Base => indirect::address(records, unit, actual),
                    Field::Present if may_be_absent && actual.is_whole() => Expr::field(actual.var, field),
                    Field::Present => Expr::long(1),
                    _ => unit.descriptor(var).field(field),
                }
            }
            _ => {
                visit::operands_mut(expr).into_iter().for_each(|operand| bind(records, unit, bound, operand))
            }
        },
    }
}
