//! Takes out of a unit the dopes, views, records and small arrays that it can do without.

use std::collections::{HashMap, HashSet};

use oxyc_ir::visit::{self, Part, PartMut};
use oxyc_ir::{Arg, Expr, ExprKind, Place, Projection, Records, StmtKind, Storage, Type, Unit, Var, VarId};

use super::changes::Privacy;
use super::forward::forward;
use super::names;

/// A larger variable is not split.
const LARGEST_SPLIT: u64 = 1 << 10;

pub fn simplify(records: &Records, unit: &mut Unit) {
    split(records, unit, |var| var.ty.is_record() && !var.is_array());
    forward(records, unit);
    while sweep(unit) {}
    names::prune(unit);
    split(records, unit, |var| if var.is_array() { var.temporary } else { var.ty.is_record() });
    names::prune(unit);
}

/// Removes the assignments to temporaries, or to elements of them, that nothing reads. Says whether there were any.
fn sweep(unit: &mut Unit) -> bool {
    let (privacy, mut named) = (Privacy::new(unit), unit.params.clone());
    let mut read = HashSet::<_>::from_iter(unit.result.map(|result| (result, None)));
    let mut note = |place: &Place| _ = read.insert((place.var, word(place)));
    names::each(&unit.body, &mut |var| named.push(var));
    visit::stmts(&unit.body, &mut |stmt| {
        visit::directed(stmt).into_iter().for_each(|var| note(&Place::of(var)))
    });
    let used = unit.vars.values().zip(names::with_inputs(unit, named)).filter(|each| each.1);
    used.flat_map(|(var, _)| var.shape_exprs()).for_each(|expr| visit::places(Part::Expr(expr), &mut note));
    visit::stmts(&unit.body, &mut |stmt| match &stmt.kind {
        StmtKind::Assign(place, value) => {
            place.indices().chain([value]).for_each(|expr| visit::places(Part::Expr(expr), &mut note))
        }
        kind => {
            if let StmtKind::Call(call) = kind {
                let passed = call.args.iter().filter_map(Arg::place).map(|place| place.var);
                passed.chain(names::bare(stmt)).for_each(|var| note(&Place::of(var)));
            }
            visit::parts(stmt).into_iter().for_each(|part| visit::places(part, &mut note))
        }
    });
    let (mut body, mut is_changed) = (std::mem::take(&mut unit.body), false);
    visit::rewrite(&mut body, &mut |stmt, block| match &stmt.kind {
        StmtKind::Assign(place, value)
            if unit.vars[place.var].temporary
                && privacy.covers(unit, place.var)
                && (place.is_whole() || word(place).is_some())
                && matches!(value.ty, Type::Int(_) | Type::Logical(_))
                && [None, word(place)].iter().all(|&word| !read.contains(&(place.var, word))) =>
        {
            is_changed = true
        }
        _ => block.push(stmt),
    });
    unit.body = body;
    is_changed
}

fn word(place: &Place) -> Option<i64> {
    match place.path() {
        [Projection::Element(subscripts)] if subscripts.len() == 1 => subscripts[0].as_int(),
        _ => None,
    }
}

/// Gives each part of some local variables a variable of its own, if every place names one part.
fn split(records: &Records, unit: &mut Unit, is_wanted: impl Fn(&Var) -> bool) {
    let is_fit = |var: &Var| {
        var.storage == Storage::Local
            && var.distribution.is_none()
            && var.ty != Type::Char
            && var.bytes().is_some_and(|bytes| bytes <= LARGEST_SPLIT)
            && is_wanted(var)
    };
    let mut chosen: HashSet<_> = unit.vars.keys().filter(|&var| is_fit(&unit.vars[var])).collect();
    if chosen.is_empty() {
        return;
    }
    let privacy = Privacy::new(unit);
    chosen.retain(|&var| privacy.covers(unit, var));
    let mut judge = |part: Part| {
        visit::places(part, &mut |place| {
            if chosen.contains(&place.var) && part_of(records, unit, place).is_none() {
                chosen.remove(&place.var);
            }
        });
        visit::exprs(part, &mut |expr| match &expr.kind {
            ExprKind::Field(var, _) => _ = chosen.remove(var),
            ExprKind::Runtime(_, args) => {
                args.iter().filter_map(Arg::place).for_each(|place| _ = chosen.remove(&place.var))
            }
            _ => {}
        });
    };
    unit.vars.values().flat_map(Var::shape_exprs).map(Part::Expr).for_each(&mut judge);
    let mut passed = Vec::new();
    visit::stmts(&unit.body, &mut |stmt| {
        visit::parts(stmt).into_iter().for_each(&mut judge);
        if !visit::sections(stmt).is_empty() {
            let private =
                oxyc_analysis::plan::directive(stmt).map_or(&[][..], |directive| &directive.private);
            passed.extend(visit::directed(stmt).into_iter().filter(|var| !private.contains(var)));
        }
        if let StmtKind::Call(call) = &stmt.kind {
            // The runtime may be given a record as bytes, from its first component on.
            let is_part = |place: &&Place| place.subscripts().is_empty() && is_dope(records, unit, place);
            passed.extend(
                call.args
                    .iter()
                    .filter_map(Arg::place)
                    .filter(|place| !is_part(place))
                    .map(|place| place.var),
            );
        }
    });
    chosen.retain(|var| !passed.contains(var));

    let (old, mut parts) = (Unit { vars: unit.vars.clone(), ..Unit::new("", unit.span) }, HashMap::new());
    let (mut new, first) = (Vec::new(), unit.vars.len());
    let mut divide = |part: PartMut| {
        visit::places_mut(part, &mut |place| {
            let Some((steps, var)) = chosen.get(&place.var).and_then(|_| part_of(records, &old, place))
            else {
                return;
            };
            let constant = |step: &Projection| match step {
                Projection::Element(subscripts) => subscripts.iter().filter_map(Expr::as_int).collect(),
                Projection::Component(id) => vec![i64::from(id.0)],
            };
            let key: (VarId, Vec<Vec<i64>>) =
                (place.var, place.path()[..steps].iter().map(constant).collect());
            let mut own = Place::of(*parts.entry(key).or_insert_with(|| {
                new.push(var);
                VarId((first + new.len() - 1) as u32)
            }));
            place.path()[steps..].iter().for_each(|step| own.project(step.clone()));
            *place = own.at(place.span);
        })
    };
    unit.vars.values_mut().flat_map(Var::shape_exprs_mut).map(PartMut::Expr).for_each(&mut divide);
    visit::stmts_mut(&mut unit.body, &mut |stmt| visit::parts_mut(stmt).into_iter().for_each(&mut divide));
    unit.vars.extend(new);
    chosen.into_iter().for_each(|var| unit.vars[var].temporary = true);
}

fn is_dope(records: &Records, unit: &Unit, place: &Place) -> bool {
    let last = records.selected(unit.vars[place.var].ty, place).pop();
    last.is_some_and(|(last, subscripts)| last.dope().is_some() && subscripts.is_empty())
}

/// How many steps of its path lead to the part that a place lies in, and a variable for that.
fn part_of(records: &Records, unit: &Unit, place: &Place) -> Option<(usize, Var)> {
    let whole = &unit.vars[place.var];
    let mut part = Var { span: whole.span, ..Var::temporary(&whole.name, whole.ty) };
    let is_inside = |(index, dim): (&Expr, &oxyc_ir::Dim)| {
        Some((dim.lower.as_int()?..=dim.upper.as_ref()?.as_int()?).contains(&index.as_int()?))
    };
    let mut steps = usize::from(whole.is_array());
    if whole.is_array()
        && (place.is_whole()
            || !place.subscripts().iter().zip(&whole.dims).all(|each| is_inside(each) == Some(true)))
    {
        return None;
    }
    while part.ty.is_record() && !part.is_array() {
        let Projection::Component(id) = place.path().get(steps)? else { return None };
        let component = &records.of(part.ty)?.components[*id];
        (part.name, part.ty, part.dims) =
            (format!("{}_{}", part.name, component.name), component.ty, component.shape());
        steps += 1;
    }
    Some((steps, part))
}
