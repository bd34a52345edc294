//! Does without the temporaries that only hand a value on, or that nothing reads any more.

use std::collections::{HashMap, HashSet};

use oxyc_ir::visit::{self, Part};
use oxyc_ir::{
    Arg, Block, Call, Callee, Effect, Expr, ExprKind, Field, Place, Projection, Records, Stmt, StmtKind,
    Storage, Type, Unit, Var, VarId,
};

use super::methods::{self, CLONE, STRUCTURE, TAKE, asked_of};
use super::places::each_part;
use crate::scopes::{defined, used};

/// How often a unit names each of the temporaries that nothing reaches but by name.
pub struct Census(HashMap<VarId, usize>);

/// Calls `each` for every mention in and under a statement.
fn mentions(unit: &Unit, stmt: &Stmt, each: &mut impl FnMut(VarId)) {
    visit::stmts(std::slice::from_ref(stmt), &mut |stmt| {
        used(unit, stmt).into_iter().chain(defined(unit, stmt)).for_each(&mut *each)
    });
}

/// The variables whose address may be kept. That of a dope is not kept by a routine that it is passed to.
pub fn escaping(unit: &Unit) -> HashSet<VarId> {
    let mut found = HashSet::new();
    let mut search = |part: Part| {
        visit::exprs(part, &mut |expr| {
            found.extend(if let ExprKind::Field(var, Field::Base) = expr.kind { Some(var) } else { None })
        })
    };
    unit.vars.values().flat_map(Var::shape_exprs).map(Part::Expr).for_each(&mut search);
    visit::stmts(&unit.body, &mut |stmt| visit::parts(stmt).into_iter().for_each(&mut search));
    visit::stmts(&unit.body, &mut |stmt| match &stmt.kind {
        StmtKind::Bind(_, place) => _ = found.insert(place.var),
        StmtKind::Call(Call { callee: Callee::Runtime(function), .. }) if function.effect == Effect::Pure => {
        }
        StmtKind::Call(call) => {
            let passed = call.args.iter().filter_map(Arg::place).map(|place| place.var);
            found.extend(passed.filter(|&var| unit.vars[var].addressed && unit.vars[var].dope.is_none()))
        }
        _ => {}
    });
    found
}

impl Census {
    pub fn new(unit: &Unit) -> Census {
        let (mut counts, escaping) = (HashMap::new(), escaping(unit));
        unit.body
            .iter()
            .for_each(|stmt| mentions(unit, stmt, &mut |var| *counts.entry(var).or_default() += 1));
        counts.retain(|id, _| {
            let is_own = matches!(unit.vars[*id].storage, Storage::Local | Storage::Automatic)
                && unit.result != Some(*id);
            is_own && unit.vars[*id].temporary && !escaping.contains(id)
        });
        Census(counts)
    }

    pub fn count(&self, var: VarId) -> Option<usize> {
        self.0.get(&var).copied()
    }

    /// Whether a place is all of such a temporary, which is named so many times.
    pub fn is_named(&self, place: &Place, times: usize) -> bool {
        place.is_whole() && self.count(place.var) == Some(times)
    }
}

/// Says whether anything has changed.
pub fn shed(unit: &mut Unit, records: &Records) -> bool {
    let (census, mut body) = (Census::new(unit), std::mem::take(&mut unit.body));
    let is_changed = forward(&mut body, &census) || construct(unit, records, &mut body, &census);
    let mut names = HashMap::new();
    if !is_changed {
        merge(unit, &mut body, &census, &mut names);
    }
    unit.body = body;
    if !names.is_empty() {
        each_part(unit, &mut |part| {
            visit::places_mut(part, &mut |place| {
                place.var = names.get(&place.var).copied().unwrap_or(place.var)
            })
        });
        visit::stmts_mut(&mut unit.body, &mut |stmt| {
            if let StmtKind::Call(Call { result: Some(var), .. }) = &mut stmt.kind {
                *var = names.get(var).copied().unwrap_or(*var);
            }
        });
    }
    is_changed || !names.is_empty() || sweep(unit, &census)
}

/// Puts a value in place of the temporary that takes it to the next statement.
fn forward(block: &mut Block, census: &Census) -> bool {
    let mut is_changed = false;
    for mut stmt in std::mem::take(block) {
        stmt.blocks_mut().for_each(|inner| is_changed |= forward(inner, census));
        while let Some(Stmt { kind: StmtKind::Assign(held, value), .. }) = block.last()
            && census.is_named(held, 2)
            && let Some((operand, value)) = operands(&mut stmt)
                .into_iter()
                .find_map(|own| in_place_of(own, held, value).map(|value| (own, value)))
        {
            (*operand, is_changed) = (value, true);
            block.pop();
        }
        block.push(stmt);
    }
    is_changed
}

/// What an operand is with no temporary, if it only reads one that has this value.
fn in_place_of(operand: &Expr, held: &Place, value: &Expr) -> Option<Expr> {
    let is_owned = asked_of(value, &CLONE).or(asked_of(value, &TAKE)).is_some();
    match &value.kind {
        _ if is_owned => (asked_of(operand, &TAKE) == Some(held)).then(|| value.clone()),
        ExprKind::Load(source) if asked_of(operand, &CLONE) == Some(held) => {
            Some(methods::value(value.ty, &CLONE, source))
        }
        _ => matches!(&operand.kind, ExprKind::Load(own) if own == held).then(|| value.clone()),
    }
}

/// Makes one assignment of those that give a value to each component of a temporary in turn.
fn construct(unit: &Unit, records: &Records, block: &mut Block, census: &Census) -> bool {
    let whole = |stmts: &[Stmt]| {
        let StmtKind::Assign(Place { var, .. }, _) = stmts[0].kind else { return None };
        let (ty, place) = (unit.vars[var].ty, Place::of(var));
        let components = &records.of(ty).filter(|_| census.count(var).is_some())?.components;
        let field = |(id, stmt): (_, &Stmt)| match &stmt.kind {
            StmtKind::Assign(own, value) if own.var == var && own.path() == [Projection::Component(id)] => {
                let mut is_plain = !value.ty.is_record();
                visit::vars(Part::Expr(value), &mut |read| is_plain &= read != var);
                is_plain.then(|| Arg::Value(value.clone()))
            }
            _ => None,
        };
        let fields: Vec<_> =
            components.keys().zip(stmts.get(..components.len().max(1))?).map(field).collect::<Option<_>>()?;
        let count = fields.len();
        (count > 0).then_some((
            StmtKind::Assign(place, Expr { ty, kind: ExprKind::Runtime(&STRUCTURE, fields) }),
            count,
        ))
    };
    let (mut at, mut is_changed) = (0, false);
    while at < block.len() {
        if let Some((kind, count)) = whole(&block[at..]) {
            (block[at].kind, is_changed) = (kind, true);
            block.drain(at + 1..at + count);
        }
        block[at].blocks_mut().for_each(|inner| is_changed |= construct(unit, records, inner, census));
        at += 1;
    }
    is_changed
}

/// Of a method, or of an assignment to a record or to a part of one.
fn operands(stmt: &mut Stmt) -> Vec<&mut Expr> {
    match &mut stmt.kind {
        StmtKind::Assign(place, value) if place.has_component() || value.ty.is_record() => vec![value],
        StmtKind::Call(Call { callee: Callee::Runtime(method), args, .. })
            if methods::name(method).is_some() =>
        {
            let each = args.iter_mut().flat_map(|arg| match arg {
                Arg::Value(value) => std::slice::from_mut(value),
                Arg::Words(values) => values,
                _ => &mut [],
            });
            each.collect()
        }
        _ => Vec::new(),
    }
}

/// Makes one of two records, where the last use of the first is to give the second its first value.
fn merge(unit: &Unit, block: &mut Block, census: &Census, names: &mut HashMap<VarId, VarId>) {
    let copy = |stmt: &Stmt| match &stmt.kind {
        StmtKind::Assign(to, Expr { ty: Type::Record(_), kind: ExprKind::Load(from) })
            if to.is_whole() && from.is_whole() =>
        {
            Some([to.var, from.var])
                .filter(|vars| vars.iter().all(|&var| census.count(var).is_some()) && to != from)
        }
        _ => None,
    };
    // The first and the last statement that name each variable, and how often those and the ones between do.
    let mut lives: HashMap<VarId, (usize, usize, usize)> = HashMap::new();
    let has_copy = block.iter().any(|stmt| copy(stmt).is_some());
    for (at, stmt) in block.iter().enumerate().filter(|_| has_copy) {
        mentions(unit, stmt, &mut |var| {
            let life = lives.entry(var).or_insert((at, at, 0));
            (life.1, life.2) = (at, life.2 + 1);
        });
    }
    for (at, mut stmt) in std::mem::take(block).into_iter().enumerate() {
        match copy(&stmt) {
            Some([to, from])
                if (lives[&to].0, lives[&from].1) == (at, at)
                    && [to, from].iter().all(|var| census.count(*var) == Some(lives[var].2)) =>
            {
                names.insert(to, names.get(&from).copied().unwrap_or(from));
            }
            _ => {
                stmt.blocks_mut().for_each(|inner| merge(unit, inner, census, names));
                block.push(stmt);
            }
        }
    }
}

/// Removes the assignments of what a dope says to temporaries that nothing reads.
fn sweep(unit: &mut Unit, census: &Census) -> bool {
    let target = |stmt: &Stmt| match &stmt.kind {
        StmtKind::Assign(place, Expr { ty: Type::LONG, kind: ExprKind::Runtime(method, _) }) => {
            methods::name(method).map(|_| place.var)
        }
        _ => None,
    };
    let mut stores: HashMap<VarId, usize> = HashMap::new();
    visit::stmts(&unit.body, &mut |stmt| {
        target(stmt).into_iter().for_each(|var| *stores.entry(var).or_default() += 1)
    });
    stores.retain(|&var, &mut count| census.count(var) == Some(count));
    visit::rewrite(&mut unit.body, &mut |stmt, block| {
        block.extend(target(&stmt).is_none_or(|var| !stores.contains_key(&var)).then_some(stmt))
    });
    !stores.is_empty()
}
