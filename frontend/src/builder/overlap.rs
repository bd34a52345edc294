//! Whether a nest that assigns to an array may read an element after it has assigned it, and which way its loops must
//! run so that it does not.

use std::collections::{HashMap, HashSet};

use oxyc_ir::*;

use super::code::Builder;
use super::linear::Linear;

/// What a statement assigns to, if it is an assignment of a number or a string.
pub fn assigned(stmt: &Stmt) -> Option<&Place> {
    match &stmt.kind {
        StmtKind::Assign(place, _) => Some(place),
        StmtKind::Call(Call { callee: Callee::Runtime(function), args, .. })
            if *function == &library::TEXT_ASSIGN =>
        {
            args[0].place()
        }
        _ => None,
    }
}

/// The loops around the assignment to a variable, from the outermost in, and what it assigns to.
fn find<'b>(block: &'b [Stmt], target: VarId, loops: &mut Vec<&'b Do>) -> Option<&'b Place> {
    block.iter().find_map(|stmt| {
        let depth = loops.len();
        if let StmtKind::Do(counted) = &stmt.kind {
            loops.push(counted);
        }
        let own = assigned(stmt).filter(|place| place.var == target);
        let found = own.or_else(|| stmt.blocks().find_map(|inner| find(inner, target, loops)));
        if found.is_none() {
            loops.truncate(depth);
        }
        found
    })
}

/// The variables that a block may change.
pub fn changed(block: &[Stmt]) -> HashSet<VarId> {
    let mut found = HashSet::new();
    visit::stmts(block, &mut |stmt| match (&stmt.kind, assigned(stmt)) {
        (_, Some(place)) => found.extend([place.var]),
        (StmtKind::Do(counted), _) => found.extend([counted.var]),
        (StmtKind::Allocate(var) | StmtKind::Bind(var, _), _) => found.extend([*var]),
        (StmtKind::Call(call), _) => {
            found.extend(call.args.iter().filter_map(Arg::place).map(|place| place.var).chain(call.result))
        }
        _ => {}
    });
    found
}

pub fn calls_procedure(block: &[Stmt]) -> bool {
    let mut found = false;
    visit::stmts(block, &mut |stmt| {
        found |= matches!(&stmt.kind, StmtKind::Call(call) if !matches!(call.callee, Callee::Runtime(_)));
    });
    found
}

struct Nest<'b> {
    loops: Vec<&'b Do>,
    changed: HashSet<VarId>,
    target: VarId,
}

impl Nest<'_> {
    fn is_fixed(&self, sum: &Linear) -> bool {
        let mut is_fixed = true;
        visit::exprs(visit::Part::Expr(&sum.expr()), &mut |part| match &part.kind {
            // Assigning its elements leaves its bounds as they are.
            ExprKind::Field(var, _) => is_fixed &= *var == self.target || !self.changed.contains(var),
            ExprKind::Load(place) => is_fixed &= !self.changed.contains(&place.var),
            ExprKind::Runtime(..) => is_fixed = false,
            _ => {}
        });
        is_fixed
    }

    /// The least or the greatest value of a subscript in the nest.
    fn extreme(&self, mut subscript: Linear, side: Side) -> Option<Linear> {
        for counted in self.loops.iter().rev() {
            let slope = subscript.factor(counted.var).signum();
            if slope != 0 {
                let rises = slope * counted.step.as_int()?.signum() > 0;
                let end = if rises == (side == Side::Upper) { &counted.end } else { &counted.start };
                subscript = subscript.with(counted.var, end);
            }
        }
        self.is_fixed(&subscript).then_some(subscript)
    }

    fn is_below(&self, a: &Linear, b: &Linear) -> bool {
        let ends = self.extreme(a.clone(), Side::Upper).zip(self.extreme(b.clone(), Side::Lower));
        ends.and_then(|(top, bottom)| bottom.minus(&top).as_int()).is_some_and(|gap| gap > 0)
    }

    /// Notes the way that a loop must run for one read: whether its variable must rise. `None` if no way will do.
    fn settle(&self, write: &Place, read: &Place, ways: &mut HashMap<VarId, bool>) -> Option<()> {
        let differ =
            |steps| matches!(steps, (&Projection::Component(a), &Projection::Component(b)) if a != b);
        if write.path().iter().zip(read.path()).any(differ) {
            return Some(());
        }
        if read.path().len() != write.path().len() {
            return None;
        }
        // How much further on a loop's variable is when the element that is read gets assigned.
        let mut distances = HashMap::new();
        for (written, taken) in write.indices().zip(read.indices()) {
            let (written, taken) = (Linear::of(written), Linear::of(taken));
            if self.is_below(&written, &taken) || self.is_below(&taken, &written) {
                return Some(());
            }
            let own = self.loops.iter().find(|counted| written.factor(counted.var) != 0);
            if let (Some(own), Some(gap)) = (own, taken.minus(&written).as_int())
                && self.is_fixed(&written.clone().with(own.var, &Expr::long(0)))
            {
                let factor = written.factor(own.var);
                if gap.checked_rem(factor)? != 0 {
                    return Some(());
                }
                distances.insert(own.var, gap / factor);
            }
        }
        for counted in &self.loops {
            let distance = *distances.get(&counted.var)?;
            if distance != 0 {
                let (rises, step) = (distance > 0, counted.step.as_int()?);
                let can = rises == (step > 0) || step.abs() == 1;
                return (can && *ways.entry(counted.var).or_insert(rises) == rises).then_some(());
            }
        }
        Some(())
    }
}

impl Builder<'_> {
    /// Whether a procedure may reach a variable that it is not given.
    pub fn is_global(&self, var: VarId) -> bool {
        let var = self.original(var);
        let is_static = |var: VarId| matches!(self.unit.vars[self.original(var)].storage, Storage::Area(..));
        self.is_aimed(var) || self.unit.inputs_of(var).into_iter().chain([var]).any(is_static)
    }

    /// Makes a nest with one assignment to `target` read only the old values, by turning loops round. If that cannot be
    /// done, it is left as it is and the answer is no.
    pub fn order_loops(&self, block: &mut Block, target: VarId) -> bool {
        let Some(ways) = self.ways(block, target) else { return false };
        visit::stmts_mut(block, &mut |stmt| {
            if let StmtKind::Do(counted) = &mut stmt.kind
                && ways.get(&counted.var).is_some_and(|&rises| rises != (counted.step.as_int() > Some(0)))
            {
                std::mem::swap(&mut counted.start, &mut counted.end);
                counted.step = fold::negate(counted.step.clone());
            }
        });
        true
    }

    fn ways(&self, block: &[Stmt], target: VarId) -> Option<HashMap<VarId, bool>> {
        let (mut loops, mut ways, mut reads) = (Vec::new(), HashMap::new(), Vec::new());
        let Some(write) = find(block, target, &mut loops) else { return Some(ways) };
        if calls_procedure(block) && self.is_global(target) {
            return None;
        }
        visit::block_places(block, &mut |place| {
            let reads_it =
                self.may_overlap(place.var, target) || self.unit.inputs_of(place.var).contains(&target);
            if !std::ptr::eq(place, write) && reads_it {
                reads.push(place);
            }
        });
        let nest = Nest { loops, changed: changed(block), target };
        for read in reads {
            (read.var == target).then(|| nest.settle(write, read, &mut ways))??;
        }
        Some(ways)
    }
}
