//! Reads and tests the dope of an assumed-shape dummy once, on entry. Nothing can change it during the call.

use std::collections::{BTreeSet, HashMap};

use oxyc_ir::build::Code;
use oxyc_ir::{Arg, Call, Callee, EntityRef, Expr, ExprKind, StmtKind, Storage, Type, Unit, VarId, visit};

/// What a unit is to do first.
pub struct Entry {
    tests: Code,
    verdicts: HashMap<VarId, Expr>,
}

impl Entry {
    pub fn new(unit: &Unit) -> Entry {
        Entry { tests: Code::new(unit.span), verdicts: HashMap::new() }
    }

    /// A variable that holds the outcome of a dummy's test for contiguous columns.
    pub fn is_dense(&mut self, unit: &mut Unit, var: VarId, test: Expr) -> Expr {
        let name = format!("{}_dense", unit.vars[var].name);
        self.verdicts.entry(var).or_insert_with(|| self.tests.hold(unit, &name, test)).clone()
    }

    pub fn install(self, unit: &mut Unit) {
        // The bounds of dummies are evaluated before any statement.
        let early = unit.params.iter().chain(&unit.result).flat_map(|&var| unit.descriptor(var).inputs());
        let (is_early, mut code) = (super::names::with_inputs(unit, early.collect()), Code::new(unit.span));
        for var in assumed_shapes(unit) {
            if !is_early[var.index()] {
                let mut declared = unit.vars[var].clone();
                let name = format!("{}_shape", declared.name);
                declared.shape_exprs_mut().for_each(|expr| *expr = code.hold(unit, &name, expr.clone()));
                unit.vars[var] = declared;
            }
        }
        unit.body.splice(..0, code.block.into_iter().chain(self.tests.block));
    }
}

/// The arrays that lie where a dope says, which the unit is given and leaves alone. An allocatable or a pointer is told
/// from them by its lower bounds, which are not constants.
pub fn assumed_shapes(unit: &Unit) -> BTreeSet<VarId> {
    let mut assigned = BTreeSet::new();
    visit::stmts(&unit.body, &mut |stmt| match &stmt.kind {
        StmtKind::Assign(place, _) => _ = assigned.insert(place.var),
        StmtKind::Call(Call { callee: Callee::Runtime(_), args, .. }) => {
            assigned.extend(args.iter().filter_map(Arg::place).map(|place| place.var))
        }
        _ => {}
    });
    let is_given = |id: VarId| {
        let dope = &unit.vars[id];
        let is_dope = dope.temporary && dope.ty == Type::LONG && dope.is_array();
        is_dope && dope.storage == Storage::Dummy && !dope.optional && !assigned.contains(&id)
    };
    let is_wanted = |&id: &VarId| {
        let var = &unit.vars[id];
        var.indirect().is_some_and(|own| matches!(own.base.kind, ExprKind::Load(_)))
            && var.is_array()
            && !var.temporary
            && var.ty != Type::Char
            && var.dims.iter().all(|dim| dim.lower.as_int().is_some())
            && unit.descriptor(id).inputs().into_iter().all(is_given)
    };
    unit.vars.keys().filter(is_wanted).collect()
}
