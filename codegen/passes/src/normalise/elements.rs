//! Puts a scalar in place of an array element that a nested `LOOP` reduces into, as in
//! `y(j) = 0` and then `y(j) = y(j) + a(i,j)*x(i)` for each `i`.
//!
//! The scalar hides the updates from a subscript that runs on into the element from another member of its block.
//! Where that is not ruled out, the nest is tested first.

use std::cell::LazyCell;
use std::collections::{BTreeSet, HashMap};

use oxyc_analysis::alias_classes::{AliasClassId, Loc};
use oxyc_analysis::aliases::Aliases;
use oxyc_analysis::analyses::Analyses;
use oxyc_analysis::cfg;
use oxyc_analysis::context::CallingContext;
use oxyc_analysis::effects::Effects;
use oxyc_analysis::footprint::Purpose;
use oxyc_analysis::instance::Instance;
use oxyc_analysis::neighbours::Overruns;
use oxyc_analysis::operands::loads;
use oxyc_analysis::reduction;
use oxyc_ir::visit::{self, Part};
use oxyc_ir::{Block, Expr, Place, Program, Stmt, StmtId, StmtKind, Unit, UnitId, build};

use crate::apart::{self, ApartTest};

/// A `LOOP` with elements to reduce into.
struct Candidate<'p> {
    unit: UnitId,
    inner: StmtId,
    /// The outermost directive round it, or failing that the next loop.
    nest: &'p Stmt,
    elements: Vec<Place>,
    /// The storage of an element and other storage that the loop touches, with two members of one area that they may be.
    neighbours: Vec<([Loc; 2], [AliasClassId; 2])>,
}

/// Without `tests`, it gives the program as it runs when they all hold.
pub fn reduce_into_scalars(program: &mut Program, analyses: &Analyses, tests: bool) {
    let effects = analyses.effects(program);
    let aliases = LazyCell::new(|| Aliases::new(&effects));
    let mut candidates = Vec::new();
    for (unit, body) in program.units.iter().map(|(id, unit)| (id, &unit.body)) {
        search(body, None, &mut |nest, block, at| {
            let elements = reduced_elements(&effects, &aliases, unit, block, at);
            if elements.is_empty() {
                return;
            }
            let own = elements.iter().map(|element| effects.classes.loc(unit, element.var)).collect();
            let touched = effects.of_block(unit, &block[at..=at]).all().collect();
            let neighbours = apart::neighbours(&effects, &aliases, unit, &own, &touched);
            candidates.push(Candidate { unit, inner: block[at].id, nest, elements, neighbours });
        });
    }
    if candidates.is_empty() {
        return;
    }
    let classes = candidates.iter().flat_map(|each| &each.neighbours).map(|(_, [class, _])| *class);
    let overruns = Overruns::in_areas(
        &effects,
        &aliases,
        &classes.filter_map(|class| effects.classes.area(class)).collect(),
    );
    let (mut found, mut guards) = (HashMap::new(), HashMap::new());
    let mut groups: HashMap<StmtId, Vec<&Candidate>> = HashMap::new();
    candidates.iter().for_each(|each| groups.entry(each.nest.id).or_default().push(each));
    for group in groups.into_values() {
        let Candidate { unit, nest, .. } = *group[0];
        let open =
            group.iter().flat_map(|each| &each.neighbours).filter(|(_, [a, b])| overruns.joins(*a, *b));
        let pairs: BTreeSet<[Loc; 2]> = open.map(|(pair, _)| *pair).collect();
        if !pairs.is_empty() {
            let context =
                CallingContext { overlaps: aliases.overlaps[unit].clone(), ..CallingContext::default() };
            let instance = Instance::new(&effects, unit, &context);
            let Some(test) = ApartTest::new(&instance, std::slice::from_ref(nest), pairs, Purpose::Local)
            else {
                continue;
            };
            guards.extend(tests.then(|| (nest.id, (test, vec![nest.clone()]))));
        }
        found.extend(group.iter().map(|each| (each.inner, each.elements.clone())));
    }
    for unit in program.units.values_mut() {
        let mut body = std::mem::take(&mut unit.body);
        visit::rewrite(&mut body, &mut |mut stmt, block| {
            let elements = found.get(&stmt.id).map_or(&[][..], Vec::as_slice);
            if let Some((test, mut plain)) = guards.remove(&stmt.id) {
                build::strip_directives(&mut plain);
                build::relabel(unit, &mut plain);
                block.extend(test.choose(unit, stmt, plain));
                stmt = block.pop().expect("the choice comes last");
            }
            replace(unit, stmt, elements, block)
        });
        unit.body = body;
    }
}

/// Finds the `LOOP`s that stand in other loops. `nest` is what a test would have to go round.
fn search<'p>(
    block: &'p [Stmt],
    nest: Option<&'p Stmt>,
    found: &mut impl FnMut(&'p Stmt, &'p [Stmt], usize),
) {
    let has_directive = |stmt: &Stmt| match &stmt.kind {
        StmtKind::Do(counted) => counted.directive.is_some(),
        kind => matches!(kind, StmtKind::On(..) | StmtKind::ParBlock(_)),
    };
    for (at, stmt) in block.iter().enumerate() {
        let is_loop = matches!(stmt.kind, StmtKind::Do(_));
        if let Some(nest) = nest.filter(|_| is_loop && has_directive(stmt)) {
            found(nest, block, at);
        }
        let takes_over =
            (is_loop || nest.is_some() && has_directive(stmt)) && !nest.is_some_and(has_directive);
        stmt.blocks().for_each(|inner| search(inner, if takes_over { Some(stmt) } else { nest }, found));
    }
}

fn reduced_elements(
    effects: &Effects,
    aliases: &Aliases,
    unit: UnitId,
    block: &[Stmt],
    at: usize,
) -> Vec<Place> {
    let alone = &block[at..=at];
    let (written, loc) =
        (effects.of_block(unit, alone).writes, |place: &Place| effects.classes.loc(unit, place.var));
    let is_alone = |place: &Place| aliases.overlaps[unit].partners(loc(place)).next().is_none();
    let (mut updated, mut named, mut called) = (Vec::new(), Vec::new(), Vec::new());
    visit::stmts(alone, &mut |stmt| {
        updated.extend(
            reduction::update(stmt)
                .filter(|_| matches!(stmt.kind, StmtKind::Assign(..)))
                .map(|update| update.0),
        );
        visit::parts(stmt)
            .into_iter()
            .for_each(|part: Part| visit::places(part, &mut |place| named.push(place)));
        if let StmtKind::Call(_) = stmt.kind {
            called.extend(effects.of_stmt(unit, stmt).all());
        }
    });
    // The assignment just before the loop shows that the element exists.
    let assigned = block[..at]
        .iter()
        .rev()
        .map_while(|stmt| if let StmtKind::Assign(place, _) = &stmt.kind { Some(place) } else { None });
    let (mut elements, mut changed) = (Vec::new(), written);
    for place in assigned.filter(|_| cfg::escape(alone).is_none()) {
        let is_steady = place
            .subscripts()
            .iter()
            .flat_map(loads)
            .all(|index| is_alone(index) && !changed.contains(&loc(index)));
        let updates = updated.iter().filter(|&&other| other == place).count();
        let is_reduced =
            updates > 0 && named.iter().filter(|other| loc(other) == loc(place)).count() == 2 * updates;
        if !place.is_whole()
            && is_steady
            && is_reduced
            && is_alone(place)
            && !called.contains(&loc(place))
            && !elements.contains(place)
        {
            elements.push(place.clone());
        }
        changed.insert(loc(place));
    }
    elements
}

fn replace(unit: &mut Unit, mut stmt: Stmt, elements: &[Place], block: &mut Block) {
    let mut after = Block::new();
    for element in elements {
        let (name, ty) = (unit.vars[element.var].name.clone(), unit.vars[element.var].ty);
        let scalar = unit.new_temporary(&name, ty);
        visit::stmts_mut(std::slice::from_mut(&mut stmt), &mut |inner| {
            let rename = &mut |place: &mut Place| {
                if place == element {
                    place.var = scalar;
                    place.set_subscripts(Vec::new());
                }
            };
            visit::parts_mut(inner).into_iter().for_each(|part| visit::places_mut(part, rename));
            if let StmtKind::Do(counted) = &mut inner.kind {
                let clauses = counted.all_reductions_mut();
                clauses.filter(|clause| clause.var == element.var).for_each(|clause| clause.var = scalar);
            }
        });
        block
            .push(Stmt::new(stmt.span, StmtKind::Assign(Place::of(scalar), Expr::load(ty, element.clone()))));
        after.push(Stmt::new(stmt.span, StmtKind::Assign(element.clone(), unit.load(scalar))));
    }
    block.push(stmt);
    block.extend(after);
}
