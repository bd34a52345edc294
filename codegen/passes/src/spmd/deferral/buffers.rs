//! The arrays in which a loop gathers its terms, to hand the runtime many at once.

use std::collections::{BTreeMap, HashMap, HashSet};

use oxyc_ir::build::{self, Code};
use oxyc_ir::{
    Arg, BinaryOp, Dim, Expr, Place, RuntimeFn, Stmt, StmtId, StmtKind, Storage, Type, Unit, Var, VarId,
    visit,
};

use super::steps::{self, Step, Target};
use crate::spmd::runtime as rt;
use crate::spmd::words::{address, number};

/// A buffer is handed over once it has this many terms. It has room for as many again.
pub const DUE: i64 = 768;

#[derive(Clone, Copy)]
struct Buffer {
    /// That of all its steps.
    code: i64,
    count: VarId,
    terms: VarId,
    /// For an array, the element that each term is for.
    addresses: Option<VarId>,
}

/// Those of some code, with what it defers.
pub struct Buffers<'u> {
    /// Without its body.
    pub unit: &'u mut Unit,
    /// The loop's, in its nest.
    pub number: usize,
    targets: HashMap<VarId, Target>,
    /// Those whose callees defer terms.
    pub calls: HashSet<StmtId>,
    open: BTreeMap<Target, Buffer>,
}

impl<'u> Buffers<'u> {
    pub fn new(
        unit: &'u mut Unit,
        number: usize,
        targets: HashMap<VarId, Target>,
        calls: HashSet<StmtId>,
    ) -> Self {
        Buffers { unit, number, targets, calls, open: BTreeMap::new() }
    }

    pub fn update<'s>(&self, stmt: &'s Stmt) -> Option<(Target, &'s Place, Vec<Step>)> {
        let StmtKind::Assign(place, _) = &stmt.kind else { return None };
        let target = *self.targets.get(&place.var)?;
        steps::of(stmt).map(|(place, steps)| (target, place, steps))
    }

    /// The steps of all updates in some statements, by their targets.
    pub fn steps_in(&self, block: &[Stmt]) -> BTreeMap<Target, Vec<Step>> {
        let mut all = BTreeMap::<Target, Vec<Step>>::new();
        visit::stmts(block, &mut |stmt| {
            self.update(stmt)
                .into_iter()
                .for_each(|(target, _, steps)| all.entry(target).or_default().extend(steps))
        });
        all
    }

    pub fn has(&self, target: Target) -> bool {
        self.open.contains_key(&target)
    }

    /// Starts a buffer for steps like this one.
    pub fn open(&mut self, target: Target, step: &Step, code: &mut Code) {
        let mut array = |name: &str, ty: Type| {
            let dims = vec![Dim { lower: Expr::long(1), upper: Some(Expr::long(2 * DUE)) }];
            self.unit.vars.push(Var {
                dims,
                storage: Storage::Static(Vec::new()),
                ..Var::temporary(name, ty)
            })
        };
        let addresses = matches!(target, Target::Array(_)).then(|| array("elements", Type::LONG));
        let (terms, count) = (array("terms", step.term.ty), self.unit.new_temporary("count", Type::LONG));
        code.assign(count, Expr::long(0));
        self.open.insert(target, Buffer { code: step.code, count, terms, addresses });
    }

    pub fn close_all(&mut self, code: &mut Code) {
        self.hand_over_all(code);
        self.open.clear();
    }

    pub fn address(&self, place: &Place) -> Expr {
        let descriptor = self.unit.descriptor(place.var);
        build::add(
            descriptor.base(),
            build::mul(descriptor.offset(place.subscripts()), descriptor.element_bytes()),
        )
    }

    /// Stands for an update. Its buffer, if it has one, must have room. `is_listed` says whether that takes the element too.
    pub fn store(
        &mut self,
        target: Target,
        place: &Place,
        steps: Vec<Step>,
        is_listed: bool,
        code: &mut Code,
    ) {
        if self.unit.flags.check && !place.is_whole() {
            // Its subscripts are still to be checked.
            let element = Expr::load(self.unit.vars[place.var].ty, place.clone());
            code.hold(self.unit, "checked", element);
        }
        for Step { code: how, term, .. } in steps {
            if let Some(&buffer) = self.open.get(&target) {
                let element = buffer.addresses.filter(|_| is_listed).map(|list| (list, self.address(place)));
                self.push(buffer, [(buffer.terms, term)].into_iter().chain(element), code);
                continue;
            }
            let (function, whose) = match target {
                Target::Scalar(at) => (&rt::DEFER_TO_SCALAR, [number(self.number), number(at)]),
                Target::Array(_) => (&rt::DEFER_TO_RUN, [Arg::Value(self.address(place)), number(0)]),
            };
            code.call(function, [&whose[..], &[number(how), Arg::Temp(term), number(1)]].concat());
        }
    }

    fn push(&self, buffer: Buffer, values: impl IntoIterator<Item = (VarId, Expr)>, code: &mut Code) {
        let count = self.unit.load(buffer.count);
        code.assign(buffer.count, build::plus(&count, 1));
        for (array, value) in values {
            code.push(StmtKind::Assign(Place::element(array, vec![count.clone()]), value));
        }
    }

    /// Makes code for the start and the end of an iteration, which brings its terms up to a number if some are missing.
    pub fn pad(
        &mut self,
        target: Target,
        (all, missing): (usize, usize),
        idle: Expr,
        [start, end]: [&mut Code; 2],
    ) {
        let buffer = self.open[&target];
        let count = self.unit.load(buffer.count);
        let due = start.hold(self.unit, "due", build::plus(&count, all as i64));
        for _ in 0..missing {
            let is_short = Expr::binary(BinaryOp::Lt, count.clone(), due.clone());
            end.when(Some(is_short), |code| self.push(buffer, [(buffer.terms, idle.clone())], code));
        }
    }

    /// Empties a target's buffer, if it has one with at least so many terms.
    pub fn hand_over(&self, target: Target, least: i64, code: &mut Code) {
        let Some(buffer) = self.open.get(&target) else { return };
        let (function, whose) = match (target, buffer.addresses) {
            (Target::Scalar(at), _) => (&rt::DEFER_TO_SCALAR, vec![number(self.number), number(at)]),
            (_, addresses) => (&rt::DEFER_TO_LIST, Vec::from_iter(addresses.map(address))),
        };
        let is_due = Expr::binary(BinaryOp::Ge, self.unit.load(buffer.count), Expr::long(least));
        code.when(Some(is_due), |code| self.empty(target, function, whose, code));
    }

    /// `args` are those that come before the terms' own.
    pub fn empty(&self, target: Target, function: &'static RuntimeFn, mut args: Vec<Arg>, code: &mut Code) {
        let buffer = self.open[&target];
        args.extend([number(buffer.code), address(buffer.terms), Arg::Value(self.unit.load(buffer.count))]);
        code.call(function, args);
        code.assign(buffer.count, Expr::long(0));
    }

    pub fn hand_over_all(&self, code: &mut Code) {
        self.open.keys().for_each(|&target| self.hand_over(target, 1, code));
    }
}
