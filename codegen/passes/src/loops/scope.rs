//! The variables of the unit under transformation, and which of them are private to which loop.
//!
//! A scalar is private to a loop if each iteration assigns it before reading it and nothing reads it
//! afterwards. Each loop that may be transformed gets a variable of its own, which then names it.

use std::cell::LazyCell;
use std::collections::{BTreeSet, HashMap, HashSet};

use oxyc_analysis::alias_classes::Loc;
use oxyc_analysis::context::CallingContext;
use oxyc_analysis::effects::Effects;
use oxyc_analysis::footprint::{Footprint, Purpose};
use oxyc_analysis::instance::Instance;
use oxyc_analysis::liveness::Liveness;
use oxyc_analysis::liveness::exposed_by_name;
use oxyc_ir::{Block, Dim, Do, Expr, Stmt, StmtKind, Storage, Type, Unit, UnitId, Var, VarId, Within, visit};

use super::nest::{Joining, Nest};
use super::{demand, scalars, terms};
use oxyc_analysis::regions::Regions;

/// For each `DO` of a unit, outer ones first: what is private to it, if it may be transformed.
pub struct Privates(Vec<Option<Private>>);

#[derive(Clone, Default)]
struct Private {
    scalars: BTreeSet<VarId>,
    /// The small vectors that are [scratch arrays](Footprint::is_scratch).
    arrays: BTreeSet<VarId>,
}

impl Privates {
    pub fn new(effects: &Effects, id: UnitId) -> Privates {
        let (unit, context) = (&effects.program.units[id], CallingContext::default());
        let instance = LazyCell::new(|| Instance::new(effects, id, &context));
        let liveness =
            Liveness::new(effects, id, &unit.body, &unit.result.map(Loc::Var).into_iter().collect());
        let mut loops = Vec::new();
        visit::stmts(&unit.body, &mut |stmt| {
            let (StmtKind::Do(counted), alone) = (&stmt.kind, std::slice::from_ref(stmt)) else { return };
            let dies =
                |var: VarId| is_local_scalar(unit, var) && !liveness.is_live_after(stmt, Loc::Var(var));
            let wide = unit.vars[counted.var].ty.bytes() >= 4;
            loops.push((wide && dies(counted.var) && scalars::is_plain(alone)).then(|| {
                let (written, exposed) = (scalars::written(&counted.body), exposed_by_name(&counted.body));
                let mut arrays = written.clone();
                arrays.retain(|&var| {
                    demand::is_small_vector(&unit.vars[var]) && scalars::has_loop(&counted.body)
                });
                visit::block_places(&counted.body, &mut |place| {
                    if unit.within(place) < Within::Bounds {
                        arrays.remove(&place.var);
                    }
                });
                let footprint = LazyCell::new(|| Footprint::with_purpose(&instance, alone, Purpose::Local));
                arrays.retain(|&var| {
                    footprint.scope_of(stmt).is_some_and(|own| footprint.is_scratch(var, own))
                });
                let scalars =
                    written.into_iter().filter(|var| dies(*var) && !exposed.contains(var)).collect();
                Private { scalars, arrays }
            }));
        });
        Privates(loops)
    }

    /// Leaves alone the loops of the unit's body that lie in no `wanted` one.
    pub fn within(mut self, body: &[Stmt], wanted: &dyn Fn(&Stmt) -> bool) -> Privates {
        let (mut inside, mut loops) = (HashSet::new(), self.0.iter_mut());
        visit::stmts(body, &mut |stmt| {
            let StmtKind::Do(counted) = &stmt.kind else { return };
            if let Some(private) = loops.next().filter(|_| !inside.contains(&stmt.id)) {
                *private = None;
            }
            if wanted(stmt) {
                visit::stmts(&counted.body, &mut |inner| inside.extend([inner.id]));
            }
        });
        self
    }
}

pub fn is_local_scalar(unit: &Unit, var: VarId) -> bool {
    let var = &unit.vars[var];
    matches!(var.storage, Storage::Local | Storage::Value)
        && !var.is_array()
        && !var.ty.is_record()
        && !var.addressed
}

pub struct Scope<'u> {
    /// Without its body.
    pub unit: &'u mut Unit,
    pub regions: Regions,
    /// Pairs of values in rising order, from the ranges of the loops around the statement in hand.
    pub around: Vec<[Expr; 2]>,
    /// By the loop's variable, and in terms of originals.
    privates: HashMap<VarId, Private>,
    /// What each copied scalar is a copy of.
    originals: HashMap<VarId, VarId>,
    /// Scalars that are private to every loop that assigns them.
    scratch: HashSet<VarId>,
}

impl<'u> Scope<'u> {
    /// Takes the unit's body, and gives the loops in it their own variables.
    pub fn new(unit: &'u mut Unit, privates: Privates) -> (Scope<'u>, Block) {
        let regions = Regions::new(unit);
        let mut body = std::mem::take(&mut unit.body);
        let mut scope = Scope {
            unit,
            regions,
            around: Vec::new(),
            privates: HashMap::new(),
            originals: HashMap::new(),
            scratch: HashSet::new(),
        };
        let mut privates = privates.0.into_iter();
        visit::stmts_mut(&mut body, &mut |stmt| {
            if let StmtKind::Do(counted) = &mut stmt.kind
                && let Some(private) = privates.next().flatten()
            {
                let own = scope.loop_variable(counted.var);
                scope.privates.insert(own, private);
                terms::rename(&mut counted.body, &HashMap::from([(counted.var, own)]));
                counted.var = own;
            }
        });
        (scope, body)
    }

    pub fn may_transform(&self, loop_var: VarId) -> bool {
        self.privates.contains_key(&loop_var)
    }

    /// Leaves the loops in a block as they are from now on.
    pub fn retire(&mut self, block: &[Stmt]) {
        for var in self.loops_in(block) {
            self.privates.remove(&var);
        }
    }

    /// The same for the versions that run when a test of ranges fails.
    pub fn retire_untested(&mut self, body: &mut Block, tests: &HashSet<VarId>) {
        crate::ranges::review(body, tests, |_, plain| {
            self.retire(plain);
            true
        });
    }

    /// Adds to [`Scope::around`] what holds in the statement's body, if it is a loop.
    pub fn enter(&mut self, stmt: &Stmt) {
        let StmtKind::Do(counted) = &stmt.kind else { return };
        let Some(step) = counted.step.as_int().filter(|_| self.may_transform(counted.var)) else { return };
        let (written, var) = (scalars::written(std::slice::from_ref(stmt)), self.unit.load(counted.var));
        for (bound, is_low) in [(&counted.start, step > 0), (&counted.end, step < 0)] {
            if !terms::reads(bound, &|read| self.regions.any_overlaps(self.unit, &written, read)) {
                self.around.push(if is_low {
                    [bound.clone(), var.clone()]
                } else {
                    [var.clone(), bound.clone()]
                });
            }
        }
    }

    /// The variables of the loops in a block that may be transformed.
    pub fn loops_in(&self, block: &[Stmt]) -> BTreeSet<VarId> {
        scalars::written(block).into_iter().filter(|var| self.may_transform(*var)).collect()
    }

    pub fn nest<'a>(&self, outer: &'a Do, joining: Joining) -> Option<Nest<'a>> {
        let mut nest = Nest::new(
            self.unit,
            &self.regions,
            &self.around,
            outer,
            |var| self.is_private(outer.var, var),
            joining,
        )?;
        if let Some(private) = self.privates.get(&outer.var).filter(|_| joining != Joining::None) {
            nest.work_arrays = &private.arrays & &nest.written;
        }
        Some(nest)
    }

    /// For a scalar that the loop assigns.
    pub fn is_private(&self, loop_var: VarId, var: VarId) -> bool {
        let original = self.originals.get(&var).unwrap_or(&var);
        self.scratch.contains(&var)
            || self.privates.get(&loop_var).is_some_and(|private| private.scalars.contains(original))
    }

    /// A variable for a new loop, which has the private scalars of the loop over `like`.
    pub fn loop_variable(&mut self, like: VarId) -> VarId {
        let var = self.copy(like);
        self.scratch.insert(var);
        self.privates.entry(var).or_default();
        var
    }

    pub fn set_privates(&mut self, loop_var: VarId, private: impl IntoIterator<Item = VarId>) {
        let scalars =
            private.into_iter().map(|var| self.originals.get(&var).copied().unwrap_or(var)).collect();
        self.privates.insert(loop_var, Private { scalars, arrays: BTreeSet::new() });
    }

    /// A new scalar that is private wherever this one is.
    pub fn copy(&mut self, var: VarId) -> VarId {
        let copy = self.unit.vars.push(Var { storage: Storage::Local, ..self.unit.vars[var].clone() });
        self.originals.insert(copy, self.originals.get(&var).copied().unwrap_or(var));
        self.scratch.extend(self.scratch.contains(&var).then_some(copy));
        if let Some(private) = self.privates.get(&var) {
            self.privates.insert(copy, private.clone());
        }
        copy
    }

    pub fn new_scratch(&mut self, name: &str, ty: Type) -> VarId {
        let var = self.unit.new_temporary(name, ty);
        self.scratch.insert(var);
        var
    }

    /// A local variable of the same type and shape.
    pub fn new_like(&mut self, like: VarId) -> VarId {
        let Var { name, ty, dims, .. } = self.unit.vars[like].clone();
        self.unit.vars.push(Var { dims, ..Var::temporary(&name, ty) })
    }

    /// The same with a new first dimension, from 0, that holds `count` copies.
    pub fn new_array(&mut self, like: VarId, count: i64) -> VarId {
        let var = self.new_like(like);
        self.unit.vars[var].dims.insert(0, Dim { lower: Expr::long(0), upper: Some(Expr::long(count - 1)) });
        var
    }

    /// A copy of a block whose loops have variables of their own.
    pub fn duplicate(&mut self, block: &[Stmt]) -> Block {
        let names = self.loops_in(block).into_iter().map(|var| (var, self.copy(var))).collect();
        let mut copy = block.to_vec();
        terms::rename(&mut copy, &names);
        copy
    }
}
