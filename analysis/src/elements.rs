//! Puts a scalar in place of an array element that a nested `LOOP` reduces into, as in
//! `y(j) = 0` and then `y(j) = y(j) + a(i,j)*x(i)` for each `i`.

use std::collections::HashMap;

use oxyc_ir::visit::{self, Part};
use oxyc_ir::{Block, Expr, Place, Program, Stmt, StmtKind, Unit, UnitId};

use crate::aliases::Aliases;
use crate::call_graph::Surroundings;
use crate::cfg;
use crate::effects::Effects;
use crate::reduction;
use crate::touches::loads;

pub fn reduce_into_scalars(program: &mut Program, surroundings: &Surroundings) {
    let effects = Effects::new(program, surroundings);
    let aliases = Aliases::new(&effects);
    // By the loop's position among its unit's statements.
    let mut found: Vec<HashMap<usize, Vec<Place>>> = Vec::new();
    for (id, unit) in program.units.iter() {
        let (mut elements, mut position) = (HashMap::new(), 0);
        search(&unit.body, false, &mut position, &mut |block, at, position| {
            elements.insert(position, reduced_elements(&effects, &aliases, id, block, at));
        });
        found.push(elements);
    }
    for (unit, found) in
        program.units.values_mut().zip(found).filter(|(_, found)| found.values().any(|each| !each.is_empty()))
    {
        let body = std::mem::take(&mut unit.body);
        unit.body = replace(unit, body, &found, &mut 0);
    }
}

/// Finds the `LOOP`s that stand in other loops.
fn search(
    block: &[Stmt],
    is_nested: bool,
    position: &mut usize,
    found: &mut impl FnMut(&[Stmt], usize, usize),
) {
    for (at, stmt) in block.iter().enumerate() {
        *position += 1;
        if is_nested && matches!(&stmt.kind, StmtKind::Do(counted) if counted.directive.is_some()) {
            found(block, at, *position);
        }
        stmt.blocks().for_each(|inner| {
            search(inner, is_nested || matches!(stmt.kind, StmtKind::Do(_)), position, found)
        });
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
        (effects.of_block(unit, alone).writes, |place: &Place| effects.cells.loc(unit, place.var));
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

fn replace(unit: &mut Unit, old: Block, found: &HashMap<usize, Vec<Place>>, position: &mut usize) -> Block {
    let mut block = Block::new();
    for mut stmt in old {
        *position += 1;
        let elements = found.get(position).map_or(&[][..], Vec::as_slice);
        stmt.blocks_mut().for_each(|inner| *inner = replace(unit, std::mem::take(inner), found, position));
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
                    let clauses =
                        counted.directive.iter_mut().flat_map(|directive| &mut directive.reductions);
                    clauses.filter(|clause| clause.var == element.var).for_each(|clause| clause.var = scalar);
                }
            });
            block.push(Stmt::new(
                stmt.span,
                StmtKind::Assign(Place::of(scalar), Expr::load(ty, element.clone())),
            ));
            after.push(Stmt::new(stmt.span, StmtKind::Assign(element.clone(), unit.load(scalar))));
        }
        block.push(stmt);
        block.extend(after);
    }
    block
}
