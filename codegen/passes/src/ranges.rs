//! Marks the elements whose subscripts are within their declared bounds, which old code's need not be.
//!
//! The mark is proved where it can be. Otherwise a nest gets a second version, behind one test of its ranges.
//! What stays unmarked is taken to reach any storage of its array, or of its `COMMON` block.

use std::collections::{HashMap, HashSet};

use oxyc_analysis::aliases::Aliases;
use oxyc_analysis::analyses::Analyses;
use oxyc_analysis::context::CallingContext;
use oxyc_analysis::footprint::overruns::RangeTest;
use oxyc_analysis::footprint::{Footprint, Purpose, Reference};
use oxyc_analysis::instance::Instance;
use oxyc_analysis::operands::{loads, shape_exprs};
use oxyc_ir::build::{self, relabel};
use oxyc_ir::{
    Block, Expr, Place, Program, Stmt, StmtKind, Storage, Type, Unit, UnitId, VarId, Within, visit,
};

/// What a pass would like to know.
pub trait Demand {
    /// How many statements at the start of a block are to be tested together. With 0, it looks inside the first.
    fn nest(&self, block: &[Stmt]) -> usize;

    /// What is worth knowing of each array in such statements.
    fn wanted(&self, instance: &Instance, nest: &[Stmt]) -> HashMap<VarId, Within>;
}

/// Gives the variables of the tests in each unit. One is assigned just before the `IF` that chooses a version.
pub fn test(
    program: &mut Program,
    analyses: &Analyses,
    units: &[UnitId],
    demand: &dyn Demand,
) -> Vec<HashSet<VarId>> {
    rewrite(program, analyses, units, |instance, unit| {
        let mut body = std::mem::take(&mut unit.body);
        let mut tester = Tester { instance, unit, demand, tests: HashSet::new() };
        tester.block(&instance.unit().body, &mut body);
        let tests = tester.tests;
        unit.body = body;
        tests
    })
}

/// Marks what can be proved of the arrays that share an area with other variables.
pub fn prove(program: &mut Program, analyses: &Analyses) {
    let has_neighbours = |unit: &Unit, var: VarId| {
        let storage = unit.descriptor(var).storage(program);
        storage.is_some_and(|storage| unit.vars[var].bytes() < Some(storage.start.abs_diff(storage.end)))
    };
    let arrays = |unit: &Unit| -> HashSet<VarId> {
        unit.vars.keys().filter(|&var| unit.vars[var].is_array() && has_neighbours(unit, var)).collect()
    };
    let arrays: HashMap<UnitId, _> = program.units.iter().map(|(id, unit)| (id, arrays(unit))).collect();
    let units: Vec<UnitId> = program.units.keys().filter(|id| !arrays[id].is_empty()).collect();
    rewrite(program, analyses, &units, |instance, unit| {
        let footprint = Footprint::with_purpose(instance, &instance.unit().body, Purpose::Local);
        mark(&footprint, &instance.unit().body, &mut unit.body, |reference, _| {
            let holds = arrays[&instance.id].contains(&reference.var)
                && footprint.is_in_bounds(reference, 0..reference.subscripts.len());
            if holds { Within::Bounds } else { Within::Storage }
        });
    });
}

/// Has `change` work on a copy of each of some units, beside the scene of the original.
fn rewrite<T>(
    program: &mut Program,
    analyses: &Analyses,
    units: &[UnitId],
    change: impl Fn(&Instance, &mut Unit) -> T,
) -> Vec<T> {
    if units.is_empty() {
        return Vec::new();
    }
    let effects = analyses.effects(program);
    let aliases = Aliases::new(&effects);
    let changed = |&id: &UnitId| {
        let context = CallingContext { overlaps: aliases.overlaps[id].clone(), ..CallingContext::default() };
        let mut unit = effects.program.units[id].clone();
        let result = change(&Instance::new(&effects, id, &context), &mut unit);
        (unit, result)
    };
    let (new, results): (Vec<Unit>, Vec<T>) = units.iter().map(changed).unzip();
    units.iter().zip(new).for_each(|(&id, unit)| program.units[id] = unit);
    results
}

/// Raises the marks in a copy of a footprint's statements to what `find` gives, which is told the present one.
fn mark(
    footprint: &Footprint,
    original: &[Stmt],
    copy: &mut [Stmt],
    mut find: impl FnMut(&Reference, Within) -> Within,
) {
    let named =
        footprint.references.values().filter_map(|each| Some((std::ptr::from_ref(each.place?), each)));
    let references: HashMap<*const Place, &Reference> = named.collect();
    let mut places = Vec::new();
    visit::block_places(original, &mut |place| places.push(references.get(&std::ptr::from_ref(place))));
    let (mut places, mut known) = (places.into_iter(), HashMap::new());
    visit::block_places_mut(copy, &mut |place| {
        if let Some(reference) = places.next().flatten().filter(|_| !place.is_whole()) {
            let key = (reference.var, &reference.subscripts, reference.facts, place.within);
            place.within =
                place.within.max(*known.entry(key).or_insert_with(|| find(reference, place.within)));
        }
    });
}

struct Tester<'t, 's, 'p> {
    instance: &'t Instance<'s, 'p>,
    /// Without its body.
    unit: &'t mut Unit,
    demand: &'t dyn Demand,
    tests: HashSet<VarId>,
}

impl<'p> Tester<'_, '_, 'p> {
    /// `copy` is the block with the marks so far.
    fn block(&mut self, mut original: &'p [Stmt], copy: &mut Block) {
        let mut rest = std::mem::take(copy).into_iter();
        while !original.is_empty() {
            let count = self.demand.nest(original);
            let (nest, later) = original.split_at(count.max(1));
            let mut own: Block = rest.by_ref().take(nest.len()).collect();
            match count {
                0 => self.inside(nest, &mut own),
                _ => own = self.nest(nest, own),
            }
            copy.append(&mut own);
            original = later;
        }
    }

    fn inside(&mut self, original: &'p [Stmt], copy: &mut [Stmt]) {
        for (stmt, copy) in original.iter().zip(copy) {
            stmt.blocks().zip(copy.blocks_mut()).for_each(|(block, copy)| self.block(block, copy));
        }
    }

    fn nest(&mut self, original: &'p [Stmt], mut plain: Block) -> Block {
        let wanted = self.demand.wanted(self.instance, original);
        let wanted = |var: VarId| wanted.get(&var).copied().unwrap_or_default();
        let mut is_known = true;
        visit::block_places(&plain, &mut |place| is_known &= place.within >= wanted(place.var));
        if is_known {
            return plain;
        }
        let footprint = Footprint::with_purpose(self.instance, original, Purpose::Local);
        let (is_passed, mut test) = (self.arguments_in_use(&footprint), RangeTest::new(&footprint));
        let may_evaluate = |expr: &Expr| loads(expr).iter().all(|place| is_passed(place.var));
        let (mut marked, mut is_complete) = (plain.clone(), true);
        mark(&footprint, original, &mut marked, |reference, known| {
            let rank = reference.subscripts.len();
            let goals = [(Within::Bounds, rank), (Within::Columns, rank.saturating_sub(1))].into_iter();
            let mut goals = goals.filter(|goal| known < goal.0 && goal.0 <= wanted(reference.var));
            let found = goals.find(|goal| test.cover(reference, 0..goal.1, may_evaluate));
            let found = found.map_or(known, |goal| goal.0);
            is_complete &= found >= wanted(reference.var);
            found
        });
        // What a subscript depends on may be known before an inner loop.
        if !is_complete {
            self.inside(original, &mut marked);
        }
        let conditions = test.conditions();
        if conditions.is_empty() {
            return marked;
        }
        let (span, holds) = (original[0].span, self.unit.new_temporary("in_bounds", Type::BOOL));
        self.tests.insert(holds);
        relabel(self.unit, &mut plain);
        let choice = StmtKind::If(self.unit.load(holds), marked, plain);
        [StmtKind::Assign(Place::of(holds), build::all(conditions)), choice]
            .map(|kind| Stmt::new(span, kind))
            .into()
    }

    /// Which variables a test may read. A caller in another object may leave out an argument that is not used.
    fn arguments_in_use(&self, footprint: &Footprint) -> impl Fn(VarId) -> bool + use<'p> {
        let unit = self.instance.unit();
        let in_shapes = unit.vars.values().flat_map(shape_exprs).flat_map(loads).map(|place| place.var);
        let certain = footprint.references.values().filter(|each| each.certain).map(|each| each.var);
        let used: HashSet<VarId> = in_shapes.chain(certain).collect();
        move |var| !unit.exported || unit.vars[var].storage != Storage::Dummy || used.contains(&var)
    }
}

/// Calls `each` with the two versions behind every one of some tests. Where it says no, only the plain one is kept.
pub fn review(body: &mut Block, tests: &HashSet<VarId>, mut each: impl FnMut(&Block, &Block) -> bool) {
    visit::rewrite(body, &mut |stmt, block| match stmt.kind {
        StmtKind::If(test, marked, plain)
            if test.as_var().is_some_and(|var| tests.contains(&var)) && !each(&marked, &plain) =>
        {
            let is_test = |stmt: &Stmt| matches!(&stmt.kind, StmtKind::Assign(place, _) if test.as_var() == Some(place.var));
            block.pop_if(|last| is_test(last));
            block.extend(plain);
        }
        _ => block.push(stmt),
    });
}
