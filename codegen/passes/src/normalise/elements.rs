//! Puts a scalar in place of an array element that a nested `LOOP` reduces into, as in
//! `y(j) = 0` and then `y(j) = y(j) + a(i,j)*x(i)` for each `i`.

use std::cell::LazyCell;
use std::collections::HashMap;

use oxyc_analysis::aliases::Aliases;
use oxyc_analysis::analyses::Analyses;
use oxyc_analysis::cfg;
use oxyc_analysis::effects::Effects;
use oxyc_analysis::operands::loads;
use oxyc_analysis::reduction;
use oxyc_ir::visit::{self, Part};
use oxyc_ir::{Block, Expr, Place, Program, Stmt, StmtId, StmtKind, Unit, UnitId};

pub fn reduce_into_scalars(program: &mut Program, analyses: &Analyses) {
    let effects = analyses.effects(program);
    let aliases = LazyCell::new(|| Aliases::new(&effects));
    let mut found: HashMap<StmtId, Vec<Place>> = HashMap::new();
    for (id, unit) in program.units.iter() {
        search(&unit.body, false, &mut |block, at| {
            found.insert(block[at].id, reduced_elements(&effects, &aliases, id, block, at));
        });
    }
    for unit in program.units.values_mut().filter(|_| !found.is_empty()) {
        let mut body = std::mem::take(&mut unit.body);
        visit::rewrite(&mut body, &mut |stmt, block| {
            let elements = found.get(&stmt.id).map_or(&[][..], Vec::as_slice);
            replace(unit, stmt, elements, block)
        });
        unit.body = body;
    }
}

/// Finds the `LOOP`s that stand in other loops.
fn search(block: &[Stmt], is_nested: bool, found: &mut impl FnMut(&[Stmt], usize)) {
    for (at, stmt) in block.iter().enumerate() {
        if is_nested && matches!(&stmt.kind, StmtKind::Do(counted) if counted.directive.is_some()) {
            found(block, at);
        }
        stmt.blocks()
            .for_each(|inner| search(inner, is_nested || matches!(stmt.kind, StmtKind::Do(_)), found));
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
                let clauses = counted.directive.iter_mut().flat_map(|directive| &mut directive.reductions);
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
