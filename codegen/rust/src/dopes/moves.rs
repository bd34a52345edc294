//! Finds the clones and the moves that the front end makes from copies of bits.

use std::collections::HashMap;

use oxyc_ir::visit;
use oxyc_ir::{
    Arg, Block, Call, Callee, Expr, ExprKind, Place, Stmt, StmtKind, Storage, Type, Unit, VarId, build,
    library,
};

use super::kinds::Types;
use super::methods::*;
use super::temporaries::{Census, escaping};

/// What takes the place of so many statements.
type Found = Option<(Vec<StmtKind>, usize)>;

struct Finder<'a> {
    census: &'a Census,
    unit: &'a Unit,
    is_changed: bool,
}

/// Says whether anything has changed.
pub fn find(unit: &mut Unit) -> bool {
    let (census, mut body) = (Census::new(unit), std::mem::take(&mut unit.body));
    let mut finder = Finder { census: &census, unit, is_changed: false };
    finder.block(&mut body);
    let is_changed = finder.is_changed;
    unit.body = body;
    is_changed
}

/// The target, the source and the type of a copy of a record's bits.
fn bits(stmt: &Stmt) -> Option<(&Place, &Place, Type)> {
    let StmtKind::Assign(to, Expr { ty: ty @ Type::Record(_), kind: ExprKind::Load(from) }) = &stmt.kind
    else {
        return None;
    };
    Some((to, from, *ty))
}

/// The target, the source and the type of an assignment of what a method gives.
fn assigned<'s>(stmt: &'s Stmt, method: &oxyc_ir::RuntimeFn) -> Option<(&'s Place, &'s Place, Type)> {
    let StmtKind::Assign(to, value) = &stmt.kind else { return None };
    Some((to, asked_of(value, method)?, value.ty))
}

fn assign(to: &Place, method: &'static oxyc_ir::RuntimeFn, from: &Place, ty: Type) -> StmtKind {
    StmtKind::Assign(to.clone(), value(ty, method, from))
}

/// The variables and the ranges of the loops round one statement, from the outside in, and that statement.
fn nest(mut stmt: &Stmt) -> (Vec<VarId>, Vec<[Expr; 3]>, &Stmt) {
    let (mut vars, mut ranges) = (Vec::new(), Vec::new());
    while let StmtKind::Do(counted) = &stmt.kind
        && let [inner] = &counted.body[..]
    {
        vars.push(counted.var);
        ranges.push(build::range(counted));
        stmt = inner;
    }
    (vars, ranges, stmt)
}

/// The same loops round another statement.
fn around(nest: &Stmt, kind: StmtKind) -> StmtKind {
    let StmtKind::Do(counted) = &nest.kind else { return kind };
    let mut counted = counted.clone();
    counted.body[0].kind = around(&counted.body[0], kind);
    StmtKind::Do(counted)
}

impl Finder<'_> {
    fn block(&mut self, block: &mut Block) {
        block.iter_mut().flat_map(Stmt::blocks_mut).for_each(|inner| self.block(inner));
        let mut at = 0;
        while at < block.len() {
            let rules =
                [Self::cloned, Self::sourced, Self::exchanged, Self::spent, Self::replaced, Self::reassigned];
            match rules.iter().find_map(|rule| rule(self, &block[at..])) {
                Some((kinds, count)) => {
                    let span = block[at].span;
                    block.splice(at..at + count, kinds.into_iter().map(|kind| Stmt::new(span, kind)));
                    self.is_changed = true;
                }
                None => at += 1,
            }
        }
    }

    /// Whether a place lies in a temporary that so many of the statements in hand name, and no others.
    fn is_only_here(&self, place: &Place, times: usize) -> bool {
        let is_allocated = self.unit.vars[place.var].storage == Storage::Automatic;
        !place.has_component() && self.census.count(place.var) == Some(times + usize::from(is_allocated))
    }

    /// An assignment: a copy of the value is deepened, and then takes the place of the old value, which is freed.
    fn cloned(&self, stmts: &[Stmt]) -> Found {
        let nests = stmts.first_chunk::<5>()?.each_ref().map(nest);
        let (_, source, ty) = bits(nests[0].2)?;
        let (vars, ranges, _) = &nests[0];
        (receiver(nests[1].2, &[&DEEPEN]).is_some() && nests.iter().all(|own| own.1 == *ranges))
            .then_some(())?;
        let steps = nests.each_ref().map(|(own, _, inner)| {
            let (names, mut step) = (HashMap::<_, _>::from_iter(own.iter().zip(vars)), [(*inner).clone()]);
            visit::block_places_mut(&mut step, &mut |place| {
                place.var = **names.get(&place.var).unwrap_or(&&place.var)
            });
            step
        });
        let [copy, deepen, keep, replace, free] = steps.each_ref().map(|[step]| step);
        let ((values, ..), (old, target, _)) = (bits(copy)?, bits(keep)?);
        let is_assignment = receiver(deepen, &[&DEEPEN]) == Some(values)
            && bits(replace)? == (target, values, ty)
            && receiver(free, &[&FREE]) == Some(old)
            && self.is_only_here(values, 3)
            && self.is_only_here(old, 2);
        let kinds = [assign(values, &CLONE, source, ty), assign(target, &TAKE, values, ty)];
        is_assignment.then(|| (kinds.map(|kind| around(&stmts[0], kind)).into(), 5))
    }

    /// New storage is filled with copies of bits, which are then deepened.
    fn sourced(&self, stmts: &[Stmt]) -> Found {
        let [allocate, fill, deepen] = stmts.first_chunk()?;
        let (dope, (to, from, ty)) = (receiver(allocate, &[&ALLOCATE])?, bits(nest(fill).2)?);
        let is_filled = element(to).is_some_and(|own| own.dope == dope) && !to.has_component();
        (is_filled && receiver(deepen, &[&DEEPEN_ELEMENTS]) == Some(dope))
            .then(|| (vec![allocate.kind.clone(), around(fill, assign(to, &CLONE, from, ty))], 3))
    }

    /// A result and the old value change places, and the latter is freed with the statement's other results.
    fn exchanged(&self, stmts: &[Stmt]) -> Found {
        let ([keep, replace, back], rest) = stmts.split_first_chunk()?;
        let ((old, target, ty), (_, result, _)) = (bits(keep)?, bits(replace)?);
        let is_exchange =
            bits(replace)?.0 == target && bits(back)? == (result, old, ty) && self.census.is_named(old, 2);
        let is_freed = rest.iter().map_while(|stmt| receiver(stmt, &[&FREE])).any(|freed| freed == result);
        (is_exchange && is_freed && result.is_whole()).then(|| (vec![assign(target, &TAKE, result, ty)], 3))
    }

    /// A temporary is cloned, and freed.
    fn spent(&self, stmts: &[Stmt]) -> Found {
        let (target, source, ty) = assigned(&stmts[0], &CLONE)?;
        let is_own = source.is_whole() && self.unit.vars[source.var].temporary && root(target) != source.var;
        (is_own && receiver(stmts.get(1)?, &[&FREE]) == Some(source))
            .then(|| (vec![assign(target, &TAKE, source, ty)], 2))
    }

    /// An allocatable is prepared for a value that is moved there, which frees and sets all of it anyway.
    fn replaced(&self, stmts: &[Stmt]) -> Found {
        let prepared = receiver(&stmts[0], &[&FREE, &SET_LENGTH, &SET_TABLE])?;
        let is_replaced = match &stmts.get(1)?.kind {
            StmtKind::Call(Call { result: Some(result), .. }) => {
                *prepared == Place::of(*result) && self.unit.vars[*result].temporary
            }
            _ => assigned(&stmts[1], &TAKE).is_some_and(|(to, from, _)| to == prepared && from.is_whole()),
        };
        is_replaced.then(|| (Vec::new(), 1))
    }

    /// An allocatable takes the storage of a new value, or if its own fits, the bytes.
    fn reassigned(&self, stmts: &[Stmt]) -> Found {
        let freed = receiver(&stmts[0], &[&FREE_ELEMENTS]);
        let (choice, rest) = stmts[usize::from(freed.is_some())..].split_first()?;
        let StmtKind::If(_, replace, keep) = &choice.kind else { return None };
        let ([release @ .., take], [Stmt { kind: StmtKind::Call(copy), .. }, discard]) =
            (&replace[..], &keep[..])
        else {
            return None;
        };
        let (target, new, ty) = assigned(take, &TAKE)?;
        let is_assignment = release.iter().all(|stmt| receiver(stmt, &[&FREE, &RELEASE]) == Some(target))
            && copy.callee == Callee::Runtime(&library::TEXT_ASSIGN)
            && receiver(discard, &[&FREE, &RELEASE]) == Some(new)
            && freed.is_none_or(|freed| freed == target);
        let repeats = |stmt: &&Stmt| {
            [(&SET_LENGTH, &LENGTH), (&SET_TABLE, &TABLE)]
                .into_iter()
                .any(|(set, get)| stmt.kind == call(set, target, [Arg::Value(value(Type::LONG, get, new))]))
        };
        let count = stmts.len() - rest.len() + rest.iter().take_while(repeats).count();
        is_assignment.then(|| (vec![call(&ASSIGN, target, [Arg::Value(value(ty, &TAKE, new))])], count))
    }
}

/// Spells out the copies of bits that are left, and moves out of each temporary that is set and then taken.
pub fn finish(unit: &mut Unit, types: &Types) {
    let escaping = escaping(unit);
    for (id, var) in unit.vars.iter_mut() {
        let is_own = var.dope.is_some()
            || var.temporary && var.storage == Storage::Local && var.ty.is_record() && !var.is_array();
        var.addressed &= !is_own || escaping.contains(&id);
    }
    visit::stmts_mut(&mut unit.body, &mut |stmt| {
        if let Some((to, from, ty)) = bits(stmt).filter(|copy| types.owns(copy.2)) {
            stmt.kind = call(&OVERWRITE, to, [Arg::Value(value(ty, &ALIAS, from))]);
        }
    });
    let (census, mut results) = (Census::new(unit), Vec::new());
    visit::rewrite(&mut unit.body, &mut |mut stmt, block| {
        if let (
            Some(Stmt { kind: StmtKind::Call(Call { result: Some(result), .. }), .. }),
            StmtKind::Assign(_, value),
        ) = (block.last(), &mut stmt.kind)
            && asked_of(value, &TAKE).is_some_and(|taken| taken.var == *result && census.is_named(taken, 2))
        {
            value.kind = ExprKind::Load(Place::of(*result));
            results.push(*result);
        }
        block.push(stmt);
    });
    // A dope has the name that the user gave, unless it only takes a result to where that is used.
    for (id, var) in unit.vars.iter_mut() {
        var.temporary &= types.dope(var.ty).is_none() || results.contains(&id);
    }
}
