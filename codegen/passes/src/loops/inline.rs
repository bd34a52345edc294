//! Inlining of small routines into loops, so that the loop transformations see through the calls.
//!
//! A vector that starts at `a(k,j)` becomes a piece of column `j`. Fortran lets it run on into the next
//! column, where dependence analysis would not look for it, so a test before the loop rules that out.

use std::collections::{BTreeSet, HashMap};

use oxyc_ir::build::{self, relabel};
use oxyc_ir::source::Span;
use oxyc_ir::visit::{self, Part, PartMut};
use oxyc_ir::{
    Arg, BinaryOp, Block, Call, Callee, Do, Expr, ExprKind, Field, Place, Program, Side, Stmt, StmtKind,
    Storage, Type, Unit, UnitId, Var, VarId, Within,
};

use super::scope::is_local_scalar;
use super::{flow, scalars, terms};
use oxyc_analysis::regions::Regions;

const LARGEST_CALLEE: usize = 60;
const LARGEST_LOOP: usize = 400;

/// The units that can be inlined, each with its body free of `RETURN`s.
pub struct Callees(HashMap<UnitId, Unit>);

impl Callees {
    pub fn new(program: &Program) -> Callees {
        let small = program.units.iter().filter(|(_, unit)| scalars::size(&unit.body) <= LARGEST_CALLEE);
        let plain = small.filter_map(|(id, unit)| {
            let body = flow::without_returns(&unit.body);
            let is_simple = |var: VarId| match &unit.vars[var] {
                Var { ty: Type::Char | Type::Record(_), .. } | Var { optional: true, .. } => false,
                Var { addressed: true, storage, .. } => matches!(storage, Storage::Area(..)),
                Var { storage: Storage::Dummy | Storage::Area(..), .. } => true,
                _ => is_local_scalar(unit, var),
            };
            let mut simple = scalars::mentioned(&body).into_iter().chain(unit.result).all(is_simple);
            visit::stmts(&body, &mut |stmt| {
                simple &= !matches!(&stmt.kind, StmtKind::Do(counted) if counted.directive.is_some() || !is_local_scalar(unit, counted.var));
                for part in visit::parts(stmt) {
                    visit::exprs(part, &mut |expr| {
                        simple &= !matches!(expr.kind, ExprKind::Field(..))
                    });
                }
            });
            (simple && scalars::is_plain(&body)).then(|| (id, Unit { body, ..unit.clone() }))
        });
        Callees(plain.collect())
    }

    /// The unit with the calls inlined in each `wanted` loop that then has none left, if there is such a loop.
    pub fn inlined_into(&self, unit: &Unit, wanted: &dyn Fn(&Stmt) -> bool) -> Option<Unit> {
        let wanted = &|stmt: &Stmt| wanted(stmt) && self.have_flags_of(unit, stmt);
        let mut any = false;
        visit::stmts(&unit.body, &mut |stmt| any |= wanted(stmt) && self.may_clear(stmt));
        let mut unit = any.then(|| unit.clone())?;
        let mut counters = BTreeSet::new();
        visit::stmts(&unit.body, &mut |stmt| {
            if let StmtKind::Do(counted) = &stmt.kind {
                counters.insert(counted.var);
            }
        });
        let mut body = unit.body.clone();
        self.block(&mut unit, &counters, wanted, &mut body);
        (body != unit.body).then_some(Unit { body, ..unit })
    }

    /// Inlined code is compiled as its caller is, so a callee with other flags must stay a call.
    fn have_flags_of(&self, caller: &Unit, stmt: &Stmt) -> bool {
        let mut all = true;
        visit::stmts(std::slice::from_ref(stmt), &mut |stmt| {
            if let StmtKind::Call(call) = &stmt.kind {
                all &= self.of(call).is_none_or(|callee| callee.flags == caller.flags);
            }
        });
        all
    }

    fn of(&self, call: &Call) -> Option<&Unit> {
        if let Callee::Unit(id) = call.callee { self.0.get(&id) } else { None }
    }

    /// Whether it is a loop with calls of units, all of which can be inlined.
    fn may_clear(&self, stmt: &Stmt) -> bool {
        let StmtKind::Do(counted) = &stmt.kind else { return false };
        let (mut any, mut all) = (false, true);
        visit::stmts(&counted.body, &mut |stmt| match &stmt.kind {
            StmtKind::Call(call) if !matches!(call.callee, Callee::Runtime(_)) => {
                any = true;
                all &= self.of(call).is_some();
            }
            _ => {}
        });
        any && all
    }

    fn block(
        &self,
        unit: &mut Unit,
        counters: &BTreeSet<VarId>,
        wanted: &dyn Fn(&Stmt) -> bool,
        block: &mut Block,
    ) {
        for mut stmt in std::mem::take(block) {
            if wanted(&stmt) && self.may_clear(&stmt) {
                let vars = unit.vars.clone();
                let inliner = Inliner { unit, counters, pieces: HashMap::new(), equal: Vec::new() };
                if let Some(mut inlined) = inliner.clear(self, &stmt) {
                    block.append(&mut inlined);
                    continue;
                }
                unit.vars = vars;
            }
            stmt.blocks_mut().for_each(|inner| self.block(unit, counters, wanted, inner));
            block.push(stmt);
        }
    }
}

/// One call as its callee's body, which may have jumps and calls of its own. `assigned` has the variables that it may
/// write. The unit is unchanged if that cannot be done.
pub fn inlined(
    unit: &mut Unit,
    span: Span,
    call: &Call,
    callee: &Unit,
    assigned: &BTreeSet<VarId>,
) -> Option<Block> {
    const LARGEST_LOCAL: u64 = 32 << 10;
    let is_simple = |var: &Var| match var.storage {
        Storage::Area(..) => true,
        Storage::Dummy => var.ty.is_value() && var.distribution.is_none(),
        Storage::Local => {
            (var.ty.is_value() || var.temporary) && var.bytes().is_some_and(|bytes| bytes <= LARGEST_LOCAL)
        }
        _ => false,
    };
    let (mut is_fit, is_dummy) =
        (callee.flags == unit.flags && callee.vars.values().all(is_simple), |var: VarId| {
            callee.params.contains(&var)
        });
    visit::stmts(&callee.body, &mut |stmt| {
        visit::parts(stmt).into_iter().for_each(|part| {
            visit::exprs(part, &mut |expr| is_fit &= !matches!(expr.kind, ExprKind::Field(..)))
        });
        is_fit &= match &stmt.kind {
            StmtKind::Do(counted) => !is_dummy(counted.var),
            // The runtime takes a whole array for more than its first element.
            StmtKind::Call(call) => {
                let is_array = |arg: &Arg| {
                    arg.place().is_some_and(|place| {
                        place.is_whole() && is_dummy(place.var) && callee.vars[place.var].is_array()
                    })
                };
                let is_transfer = matches!(call.callee, Callee::Runtime(_)) && call.args.iter().any(is_array);
                !(is_transfer || call.result.is_some_and(is_dummy))
            }
            _ => true,
        };
    });
    let mut callee = is_fit.then(|| callee.clone())?;
    let (end, vars) = (callee.new_label(), unit.vars.clone());
    visit::stmts_mut(&mut callee.body, &mut |stmt| {
        if stmt.kind == StmtKind::Return {
            stmt.kind = StmtKind::Goto(end);
        }
    });
    callee.body.pop_if(|last| last.kind == StmtKind::Goto(end));
    callee.body.push(Stmt::new(span, StmtKind::Label(end)));
    let mut inliner = Inliner { unit, counters: &BTreeSet::new(), pieces: HashMap::new(), equal: Vec::new() };
    let agree = |inliner: &Inliner| inliner.equal.iter().all(|[a, b]| terms::difference(a, b) == Some(0));
    let Some(mut block) = inliner.expand(span, call, &callee, assigned).filter(|_| agree(&inliner)) else {
        inliner.unit.vars = vars;
        return None;
    };
    terms::rename(&mut block, &inliner.pieces.iter().map(|(&piece, &(array, _))| (piece, array)).collect());
    relabel(inliner.unit, &mut block);
    Some(block)
}

/// What a dummy stands for.
enum Binding {
    Value(Expr),
    /// A scalar, or the element at which an array starts.
    At(Place),
}

struct Inliner<'u> {
    unit: &'u mut Unit,
    /// The variables of the caller's loops.
    counters: &'u BTreeSet<VarId>,
    /// For the stand-in of each array dummy: the caller's array, and the dimensions that it might overrun.
    pieces: HashMap<VarId, (VarId, Vec<usize>)>,
    /// Extents that must agree.
    equal: Vec<[Expr; 2]>,
}

impl Inliner<'_> {
    /// A loop without its calls, and the loop as it was for when the test fails.
    fn clear(mut self, callees: &Callees, original: &Stmt) -> Option<Block> {
        let (mut block, mut done) = (vec![original.clone()], true);
        visit::rewrite(&mut block, &mut |stmt, block| match &stmt.kind {
            StmtKind::Call(call) if let Some(callee) = callees.of(call) => {
                done &= self
                    .expand(stmt.span, call, callee, &scalars::written(&callee.body))
                    .map(|body| block.extend(body))
                    .is_some();
            }
            _ => block.push(stmt),
        });
        (done && flow::is_quiet(&block) && scalars::size(&block) <= LARGEST_LOOP).then_some(())?;
        scalars::spell_out_subscripts(&mut block, &|var| is_local_scalar(self.unit, var), &mut Vec::new());
        let marked = block.clone();
        terms::rename(&mut block, &self.pieces.iter().map(|(&piece, &(array, _))| (piece, array)).collect());

        let (regions, written) = (Regions::new(self.unit), scalars::written(&block));
        let is_changed = |var| regions.any_overlaps(self.unit, &written, var);
        let mut tests = Vec::new();
        for [a, b] in &self.equal {
            tests.push(terms::at_most_throughout(a, b, &[], &is_changed)?);
            tests.push(terms::at_most_throughout(b, a, &[], &is_changed)?);
        }
        self.test_bounds(&marked, &mut Vec::new(), &is_changed, &mut tests)?;
        (!tests.contains(&Expr::bool(false))).then_some(())?;
        let mut needed = Vec::new();
        for test in tests.into_iter().filter(|test| *test != Expr::bool(true)) {
            needed.extend((!needed.contains(&test)).then_some(test));
        }
        let Some(test) = needed.into_iter().reduce(|a, b| Expr::binary(BinaryOp::And, a, b)) else {
            return Some(block);
        };
        relabel(self.unit, &mut block);
        Some(vec![Stmt::new(original.span, StmtKind::If(test, block, vec![original.clone()]))])
    }

    fn test_bounds<'b>(
        &self,
        block: &'b [Stmt],
        open: &mut Vec<&'b Do>,
        is_changed: &impl Fn(VarId) -> bool,
        tests: &mut Vec<Expr>,
    ) -> Option<()> {
        for stmt in block {
            let mut places = Vec::new();
            visit::parts(stmt)
                .into_iter()
                .for_each(|part| visit::places(part, &mut |place| places.push(place)));
            for place in places {
                let Some((array, dims)) = self.pieces.get(&place.var) else { continue };
                for &dim in dims {
                    let ([lower, upper], index) = (self.bounds(*array, dim), &place.subscripts()[dim]);
                    tests.push(terms::at_most_throughout(&lower, index, open, is_changed)?);
                    tests.push(terms::at_most_throughout(index, &upper, open, is_changed)?);
                }
            }
            let depth = open.len();
            if let StmtKind::Do(counted) = &stmt.kind {
                open.push(counted);
            }
            stmt.blocks().try_for_each(|inner| self.test_bounds(inner, open, is_changed, tests))?;
            open.truncate(depth);
        }
        Some(())
    }

    fn bounds(&self, array: VarId, dim: usize) -> [Expr; 2] {
        [Side::Lower, Side::Upper].map(|side| self.unit.descriptor(array).field(Field::Bound(dim, side)))
    }

    /// The callee's body in the caller's terms. `assigned` has the variables that it may write.
    fn expand(
        &mut self,
        span: Span,
        call: &Call,
        callee: &Unit,
        assigned: &BTreeSet<VarId>,
    ) -> Option<Block> {
        let result_types =
            (call.result.map(|var| self.unit.vars[var].ty), callee.result.map(|var| callee.vars[var].ty));
        (call.args.len() == callee.params.len() && result_types.0 == result_types.1).then_some(())?;
        let names: HashMap<_, _> = callee.vars.iter().map(|(id, var)| (id, self.counterpart(var))).collect();
        let passed = callee.params.iter().zip(&call.args);
        let mut written: BTreeSet<_> = assigned.iter().map(|var| names[var]).collect();
        let targets = passed.clone().filter(|(param, _)| assigned.contains(param));
        written.extend(targets.filter_map(|(_, arg)| Some(arg.place()?.var)));
        written.is_disjoint(self.counters).then_some(())?;

        let regions = Regions::new(self.unit);
        let is_steady =
            |expr: &Expr| !terms::reads(expr, &|var| regions.any_overlaps(self.unit, &written, var));
        let (mut block, mut bindings) = (Vec::new(), HashMap::new());
        for (param, arg) in passed {
            let (declared, own) = (&callee.vars[*param], names[param]);
            match arg {
                // `%VAL` gives a dummy its address.
                Arg::Value(_) if declared.storage != Storage::Value => return None,
                Arg::Temp(value) | Arg::Value(value) if value.ty == declared.ty && !declared.is_array() => {
                    if value.ty.is_int()
                        && !assigned.contains(param)
                        && terms::cannot_trap(value)
                        && is_steady(value)
                    {
                        bindings.insert(own, Binding::Value(value.clone()));
                    } else {
                        block.push(build::assign(span, Place::of(own), value.clone()));
                    }
                }
                Arg::Ref(place) if self.unit.vars[place.var].ty == declared.ty => {
                    let rank = self.unit.vars[place.var].dims.len();
                    let fits = declared.dims.len() <= rank && declared.storage == Storage::Dummy;
                    (fits && place.subscripts().iter().all(is_steady)).then_some(())?;
                    let first = |dim| {
                        place
                            .subscripts()
                            .get(dim)
                            .cloned()
                            .unwrap_or_else(|| self.bounds(place.var, dim)[0].clone())
                    };
                    bindings.insert(
                        own,
                        Binding::At(place.clone().with_subscripts((0..rank).map(first).collect())),
                    );
                }
                _ => return None,
            }
        }

        let mut body = callee.body.clone();
        terms::rename(&mut body, &names);
        let arrays = callee.params.iter().filter(|param| callee.vars[**param].is_array());
        let arrays: Vec<_> = arrays
            .map(|param| (names[param], &callee.vars[*param], bindings.remove(&names[param])))
            .collect();
        visit::stmts_mut(&mut body, &mut |stmt| {
            visit::parts_mut(stmt).into_iter().for_each(|part| bind_scalars(part, &bindings));
            if let StmtKind::Assign(place, _) = &mut stmt.kind
                && let Some(Binding::At(actual)) = bindings.get(&place.var)
            {
                *place = actual.clone();
            }
            if let StmtKind::Call(call) = &mut stmt.kind {
                call.result = call.result.map(|var| names[&var]);
                for arg in &mut call.args {
                    match arg.place().and_then(|place| bindings.get(&place.var)) {
                        Some(Binding::Value(value)) => *arg = Arg::Temp(value.clone()),
                        Some(Binding::At(actual)) => *arg = Arg::Ref(actual.clone()),
                        None => {}
                    }
                }
            }
        });
        terms::drop_dead_branches(&mut body);
        for (own, declared, binding) in arrays {
            let Some(Binding::At(start)) = binding else { return None };
            let in_caller = |expr: &Expr| {
                let mut expr = expr.clone();
                visit::places_mut(PartMut::Expr(&mut expr), &mut |place| place.var = names[&place.var]);
                bind_scalars(PartMut::Expr(&mut expr), &bindings);
                expr
            };
            self.lay_over(own, declared, &start, &in_caller, &mut body)?;
        }
        block.append(&mut body);
        let result = call.result.zip(callee.result);
        block.extend(
            result.map(|(to, from)| build::assign(span, Place::of(to), self.unit.load(names[&from]))),
        );
        Some(block)
    }

    /// The caller's variable for one of the callee's. For an array dummy it is only a stand-in.
    fn counterpart(&mut self, var: &Var) -> VarId {
        if var.storage == Storage::Local && (var.is_array() || var.ty == Type::Char) {
            return self.unit.vars.push(Var { temporary: true, distribution: None, ..var.clone() });
        }
        if !matches!(var.storage, Storage::Area(..)) {
            return self.unit.new_temporary(&var.name, if var.ty.is_value() { var.ty } else { Type::INT });
        }
        let shape = |var: &Var| (var.storage.clone(), var.ty, var.dims.clone(), var.len.clone());
        let same = self.unit.vars.keys().find(|&own| shape(&self.unit.vars[own]) == shape(var));
        same.unwrap_or_else(|| self.unit.vars.push(var.clone()))
    }

    /// Gives the elements of an array dummy the subscripts that they have in the caller's array.
    fn lay_over(
        &mut self,
        own: VarId,
        declared: &Var,
        start: &Place,
        in_caller: &impl Fn(&Expr) -> Expr,
        body: &mut Block,
    ) -> Option<()> {
        let (mut offsets, mut unsure) = (Vec::new(), Vec::new());
        for (dim, (shape, first)) in declared.dims.iter().zip(start.subscripts()).enumerate() {
            let lower = shape.lower.as_int()?;
            offsets.push(build::plus(first, -lower));
            let [low, high] = self.bounds(start.var, dim);
            let is_last = dim + 1 == declared.dims.len();
            if !is_last {
                let upper = shape.upper.as_ref()?;
                let mut foreign = false;
                visit::exprs(Part::Expr(upper), &mut |expr| {
                    foreign |= matches!(expr.kind, ExprKind::Field(..))
                });
                (!foreign).then_some(())?;
                self.equal.push([build::plus(in_caller(upper), -lower), build::sub(&high, &low)]);
            }
            if dim + 1 < start.subscripts().len() && (is_last || terms::difference(first, &low) != Some(0)) {
                unsure.push(dim);
            }
        }
        self.pieces.insert(own, (start.var, unsure));
        visit::block_places_mut(body, &mut |place| {
            if place.var == own {
                place.within = Within::Storage;
                if place.is_whole() {
                    return place.set_subscripts(start.subscripts().to_vec());
                }
                let moved = place.subscripts().iter().zip(&offsets).map(|(index, offset)| {
                    let ty = index.ty.max(offset.ty).max(Type::INT);
                    build::add(index.clone().to(ty), offset.clone().to(ty))
                });
                place.set_subscripts(
                    moved.chain(start.subscripts()[offsets.len()..].iter().cloned()).collect(),
                );
            }
        });
        Some(())
    }
}

/// Replaces the reads of scalar dummies.
fn bind_scalars(part: PartMut, bindings: &HashMap<VarId, Binding>) {
    visit::exprs_mut(part, &mut |expr| match expr.as_var().and_then(|var| bindings.get(&var)) {
        Some(Binding::Value(value)) => *expr = value.clone(),
        Some(Binding::At(place)) => *expr = Expr::load(expr.ty, place.clone()),
        None => {}
    });
}
