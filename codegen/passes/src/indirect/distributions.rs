//! Follows data directives to all the names that their storage may get, and has each allocation distribute its own.
//!
//! A distribution goes with the address: through pointer assignment, `MOVE_ALLOC`, sections and calls. Each variable is
//! taken to have the first that reaches it. That only guides the choice of code, so no answer rests on it.

use std::collections::HashMap;

use oxyc_analysis::call_graph::calls_in;
use oxyc_analysis::context::ReachingDistribution;
use oxyc_analysis::families::{Family, family};
use oxyc_ir::visit::{self, Part};
use oxyc_ir::{
    Arg, BinaryOp, Call, Callee, Class, Distribution, Dope, Expr, ExprKind, Field, Place, Program, Role,
    Stmt, StmtKind, Storage, Type, Unit, UnitId, VarId, Varying, build, library,
};

use super::temporaries;
use crate::convention::{actuals, formals};
use crate::spmd::words;

pub fn spread(program: &mut Program) {
    let mut vars = program.units.values().flat_map(|unit| unit.vars.values());
    if !vars.any(|var| var.is_indirect() || var.temporary && var.is_array()) {
        return;
    }
    // A temporary's distribution goes on into the function whose result it takes.
    let mut known = hand_out(program, HashMap::new());
    while program.units.values_mut().map(temporaries::distribute).filter(|&found| found).count() > 0 {
        known = hand_out(program, known);
    }
    let flow = Flow { program, known };
    let each = |(id, unit): (UnitId, &Unit)| {
        let mut registrations = HashMap::new();
        visit::stmts(&unit.body, &mut |stmt| {
            registrations.extend(flow.registration(id, stmt).map(|own| (stmt.id, own)))
        });
        registrations
    };
    let found: Vec<_> = program.units.iter().map(each).collect();
    for (unit, mut registrations) in program.units.values_mut().zip(found) {
        visit::rewrite(&mut unit.body, &mut |stmt, block| {
            let registration = registrations.remove(&stmt.id);
            block.extend(std::iter::once(stmt).chain(registration));
        });
    }
}

type Known = HashMap<Family, Distribution>;

/// Gives each variable that has no distribution the one that reaches it.
fn hand_out(program: &mut Program, known: Known) -> Known {
    let mut flow = Flow { program, known };
    flow.start();
    let mut count = 0;
    while std::mem::replace(&mut count, flow.known.len()) < flow.known.len() {
        program.units.keys().for_each(|id| flow.pass_on(id));
    }
    let each = |(id, unit): (UnitId, &Unit)| unit.vars.keys().map(|var| flow.of(id, var)).collect::<Vec<_>>();
    let found: Vec<_> = program.units.iter().map(each).collect();
    let known = flow.known;
    let vars = program.units.values_mut().flat_map(|unit| unit.vars.values_mut());
    for (var, found) in vars.zip(found.into_iter().flatten()).filter(|each| each.0.distribution.is_none()) {
        // Each unit that names a block may be the one that first tells the runtime of its storage.
        let is_own = matches!(var.storage, Storage::Area(..)) && var.addressed;
        var.distribution = found.map(|found| Distribution {
            class: if is_own { found.class } else { Class::Inherited },
            ..found
        });
    }
    known
}

struct Flow<'p> {
    program: &'p Program,
    known: Known,
}

/// The variable whose address an expression is worked out from.
fn parent(address: &Expr) -> Option<VarId> {
    let mut found = None;
    visit::exprs(Part::Expr(address), &mut |part| {
        if let ExprKind::Field(var, Field::Base) = part.kind {
            found = Some(var);
        }
    });
    found
}

impl Flow<'_> {
    /// That of the variable itself, or of the dope that it lies at. A view has none.
    fn family_of(&self, id: UnitId, var: VarId) -> Option<Family> {
        match self.program.units[id].vars[var].indirect().map(|own| &own.base.kind) {
            None => Some(family(self.program, id, &Place::of(var))),
            Some(ExprKind::Load(word)) => Some(family(self.program, id, word)),
            Some(_) => None,
        }
    }

    fn start(&mut self) {
        for (id, unit) in self.program.units.iter() {
            for (var, declared) in unit.vars.iter() {
                let own = declared.distribution.clone().filter(|own| own.class != Class::Inherited);
                self.learn(self.family_of(id, var), own);
            }
        }
    }

    fn learn(&mut self, family: Option<Family>, distribution: Option<Distribution>) {
        family
            .zip(distribution)
            .into_iter()
            .for_each(|(family, own)| _ = self.known.entry(family).or_insert(own));
    }

    /// Gives each of two families what the other has.
    fn join(&mut self, a: Family, b: Family) {
        [(a, b), (b, a)].into_iter().for_each(|(to, from)| self.learn(Some(to), self.distributed(from)));
    }

    fn distributed(&self, family: Family) -> Option<Distribution> {
        self.known.get(&family).filter(|known| known.class != Class::Local).cloned()
    }

    fn of(&self, id: UnitId, var: VarId) -> Option<Distribution> {
        let unit = &self.program.units[id];
        let declared = &unit.vars[var];
        let found = match self.family_of(id, var) {
            _ if !declared.is_array() || declared.dope.is_some() => return None,
            Some(family) => self.distributed(family)?,
            None => {
                let parent = parent(&declared.indirect()?.base)?;
                in_view(unit, var, parent, self.of(id, parent)?)
            }
        };
        (found.per_dim.len() == declared.dims.len() && found.per_dim.iter().any(Option::is_some))
            .then_some(found)
    }

    fn pass_on(&mut self, id: UnitId) {
        let (program, unit) = (self.program, &self.program.units[id]);
        visit::stmts(&unit.body, &mut |stmt| {
            let StmtKind::Assign(place, value) = &stmt.kind else { return };
            let is_address = |place: &Place| match program.records.dope_at(&unit.vars[place.var], place) {
                Some(_) => place.indices().last().and_then(Expr::as_int) == Some(0),
                None => place.is_whole() && unit.vars[place.var].temporary,
            };
            if value.ty != Type::LONG || !is_address(place) {
                return;
            }
            let own = family(program, id, place);
            match (&value.kind, parent(value)) {
                (ExprKind::Load(word), _) if is_address(word) => self.join(own, family(program, id, word)),
                (_, Some(source)) => {
                    self.learn(Some(own), self.of(id, source));
                    // What is allocated for a pointer goes by another name at first.
                    let mark = program.records.dope_at(&unit.vars[place.var], place);
                    if unit.vars[source].is_indirect() && mark.is_some_and(|mark| mark.role != Role::Assumed)
                    {
                        self.learn(self.family_of(id, source), self.distributed(own));
                    }
                }
                _ => {}
            }
        });
        for call in calls_in(unit) {
            let Callee::Unit(callee) = call.callee else { continue };
            for (formal, arg) in formals(&program.units[callee]).into_iter().zip(actuals(unit, call).iter()) {
                let (Some(actual), dummy) = (arg.place(), &program.units[callee].vars[formal]) else {
                    continue;
                };
                let (inner, outer) = (Family::Variable(callee, formal), family(program, id, actual));
                match dummy.dope {
                    Some(mark) if mark.role == Role::Assumed => {
                        self.learn(Some(inner), self.distributed(outer))
                    }
                    Some(_) => self.join(inner, outer),
                    None if dummy.is_array() && !actual.has_component() => {
                        let seen = self.of(id, actual.var).map(|whole| {
                            let reaching =
                                ReachingDistribution { per_dim: whole.per_dim, origin: whole.span };
                            Distribution { per_dim: reaching.seen_as(dummy.dims.len()).per_dim, ..whole }
                        });
                        self.learn(Some(inner), seen.filter(|seen| seen.per_dim.iter().any(Option::is_some)))
                    }
                    None => {}
                }
            }
        }
    }

    /// What is to follow an allocation. Shared loops may write any array of plain values, so each is looked after.
    fn registration(&self, id: UnitId, stmt: &Stmt) -> Option<Stmt> {
        let StmtKind::Call(Call { callee: Callee::Runtime(function), args, .. }) = &stmt.kind else {
            return None;
        };
        let (dope, records) =
            (args.first()?.place().filter(|_| Dope::is_allocation(function))?, &self.program.records);
        let mark = records.dope_at(&self.program.units[id].vars[dope.var], dope)?;
        (mark.rank > 0 && mark.varying == Varying::Nothing && !records.holds_dopes(mark.ty)).then_some(())?;
        let own = self.distributed(family(self.program, id, dope));
        let own = own.filter(|own| own.per_dim.len() == mark.rank && own.per_dim.iter().any(Option::is_some));
        let codes = (0..mark.rank)
            .map(|dim| Expr::long(words::distribution(own.as_ref().and_then(|own| own.per_dim[dim]))));
        let args =
            [Arg::Ref(dope.clone()), words::number(words::class(own.as_ref())), Arg::Words(codes.collect())];
        Some(build::call(stmt.span, &library::spmd::DOPE_REGISTER, args, None))
    }
}

/// What a section has of its array's distribution. Each of its strides says which dimension it runs along.
fn in_view(unit: &Unit, view: VarId, parent: VarId, whole: Distribution) -> Distribution {
    let (strides, descriptor) =
        (unit.vars[view].indirect().map_or(&[][..], |own| &own.strides), unit.descriptor(parent));
    if strides.len() == whole.per_dim.len() {
        return whole;
    }
    let mut next = 0;
    let along = |stride: &Expr| {
        let mut factor = stride;
        while let ExprKind::Binary(BinaryOp::Mul, left, _) = &factor.kind {
            factor = left;
        }
        let is_along = |&dim: &usize| match (descriptor.stride(dim).as_int(), factor.as_int()) {
            (Some(own), Some(factor)) => factor.checked_rem(own) == Some(0),
            _ => descriptor.stride(dim) == *factor,
        };
        let dim = (next..whole.per_dim.len()).rfind(is_along).unwrap_or(next);
        next = dim + 1;
        whole.per_dim.get(dim).copied().flatten()
    };
    Distribution { per_dim: strides.iter().map(along).collect(), ..whole }
}
