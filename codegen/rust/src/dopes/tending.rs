//! Turns the calls of the routines that deepen and destroy the values of a type into what `Clone` and `Drop` do.

use std::collections::{HashMap, HashSet};

use oxyc_ir::{
    Arg, BinaryOp, Block, Call, Callee, Described, Duty, Expr, ExprKind, Place, PrimaryMap, Program, Records,
    Role, RuntimeFn, Stmt, StmtKind, Type, Unit, UnitId, Var, VarId, Varying, build, library,
};
use oxyc_passes::calls::{Calls, calls};

use super::kinds::Types;
use super::methods::{self, *};

/// The bytes from the start of a type's table to the addresses of its routines.
const INITIALISE_AT: i64 = 16;
const DEEPEN_AT: i64 = 24;
const DESTROY_AT: i64 = 32;

/// What a routine does to the values that it is given.
#[derive(Clone, Copy, PartialEq)]
enum Work {
    /// It gives components their default values, which are all zeros.
    Zeroes,
    Deepens,
    Destroys {
        may_finalise: bool,
    },
}

pub struct Tending {
    routines: HashMap<UnitId, (Work, Type)>,
    /// Whether a polymorphic value may have final procedures.
    may_finalise: bool,
    /// Whether the routines do only what the front end made them for. Under `--check` they do more.
    is_plain: bool,
    pub unused: HashSet<UnitId>,
}

pub fn raise(program: &mut Program, types: &Types) -> Tending {
    let (mut tending, before) = (Tending::new(program, types), referred(program));
    for (id, unit) in program.units.iter_mut().filter(|_| tending.is_plain) {
        match tending.routines.get(&id) {
            Some((Work::Deepens, _)) => for_each_value(unit, &DEEPEN),
            Some((Work::Destroys { may_finalise: false }, _)) => for_each_value(unit, &FREE),
            _ => Raiser { tending: &tending, types, records: &program.records, vars: &unit.vars }
                .block(&mut unit.body),
        }
    }
    loop {
        let left = referred(program);
        let is_unused =
            |id: &UnitId| before.contains(id) && !left.contains(id) && !program.units[*id].exported;
        let Some(id) =
            tending.routines.keys().copied().filter(is_unused).find(|id| !tending.unused.contains(id))
        else {
            return tending;
        };
        program.units[id].body.clear();
        tending.unused.insert(id);
    }
}

/// The units that are called or passed.
fn referred(program: &Program) -> HashSet<UnitId> {
    let called = program
        .units
        .values()
        .flat_map(calls)
        .filter_map(|call| if let Callee::Unit(id) = call.callee { Some(id) } else { None });
    let passed = Calls::new(program).passed;
    called.chain(program.units.keys().filter(|&id| passed[id])).collect()
}

fn for_each_value(unit: &mut Unit, method: &'static RuntimeFn) {
    let index = unit.new_temporary("index", Type::LONG);
    let step = Stmt::new(
        unit.span,
        methods::call(method, &Place::element(unit.params[0], vec![unit.load(index)]), []),
    );
    unit.body = vec![build::counted(
        unit.span,
        index,
        [Expr::long(1), unit.load(unit.params[1]), Expr::long(1)],
        vec![step],
    )];
}

/// Whether all that it does is to clear parts of the records that it is given.
fn only_zeroes(unit: &Unit) -> bool {
    let ([values, _], [Stmt { kind: StmtKind::Do(counted), .. }]) = (&unit.params[..], &unit.body[..]) else {
        return false;
    };
    let clears = |stmt: &Stmt| match &stmt.kind {
        StmtKind::Assign(place, value) => (value.as_int() == Some(0)).then_some(place.var),
        _ => receiver(stmt, &[&NULLIFY, &RESET]).map(|place| place.var),
    };
    unit.vars[*values].temporary
        && unit.vars[*values].ty.is_record()
        && counted.body.iter().all(|stmt| clears(stmt) == Some(*values))
}

impl Tending {
    fn new(program: &Program, types: &Types) -> Tending {
        let subject = |unit: &Unit| unit.vars[unit.params[0]].ty;
        let mut finalised: HashSet<Type> =
            program.units.values().filter(|unit| unit.duty == Some(Duty::Finalises)).map(subject).collect();
        let may_finalise = !(finalised.is_empty() && types.is_closed);
        let freed = || program.units.values().filter(|unit| unit.duty == Some(Duty::Frees)).map(subject);
        let holds = |finalised: &HashSet<Type>, ty: Type| {
            let mut components =
                program.records.of(ty).into_iter().flat_map(|record| record.components.values());
            components.any(|own| match types.dope(own.ty) {
                Some(Described { role: Role::Allocatable, varying: Varying::Type, .. }) => may_finalise,
                Some(Described { role, ty, .. }) => role == Role::Allocatable && finalised.contains(&ty),
                None => finalised.contains(&own.ty),
            })
        };
        while let Some(ty) = freed().find(|&ty| !finalised.contains(&ty) && holds(&finalised, ty)) {
            finalised.insert(ty);
        }
        let work = |unit: &Unit| match unit.duty {
            Some(Duty::Deepens) => Some(Work::Deepens),
            Some(Duty::Frees | Duty::Finalises) => {
                Some(Work::Destroys { may_finalise: finalised.contains(&subject(unit)) })
            }
            Some(Duty::Returns) => None,
            None => only_zeroes(unit).then_some(Work::Zeroes),
        };
        let is_expected = |call: &&Call| match call.callee {
            Callee::Runtime(function) => {
                name(function).is_some() || [&library::TEXT_ASSIGN, &library::TRACE_SITE].contains(&function)
            }
            _ => true,
        };
        let is_plain = |unit: &Unit| {
            !unit.flags.checks_pointers
                && (!matches!(unit.duty, Some(Duty::Deepens | Duty::Frees))
                    || calls(unit).iter().all(is_expected))
        };
        Tending {
            routines: program
                .units
                .iter()
                .filter_map(|(id, unit)| Some((id, (work(unit)?, subject(unit)))))
                .collect(),
            may_finalise,
            is_plain: program.units.values().all(is_plain),
            unused: HashSet::new(),
        }
    }

    /// The variable that a statement destroys all of, and whether dropping it does the same.
    pub fn destroyed(&self, stmt: &Stmt, vars: &PrimaryMap<VarId, Var>) -> Option<(VarId, bool)> {
        let StmtKind::Call(Call { callee: Callee::Unit(callee), args, .. }) = &stmt.kind else { return None };
        let &(Work::Destroys { may_finalise }, ty) = self.routines.get(callee)? else { return None };
        let [Arg::Ref(place), Arg::Value(count), Arg::Value(rank), ..] = &args[..] else { return None };
        let var = &vars[place.var];
        let is_all =
            place.is_whole() && var.ty == ty && count.as_int() == Some((var.bytes()? / ty.bytes()) as i64);
        is_all.then_some((place.var, self.is_plain && !finalises(may_finalise, rank)))
    }
}

fn finalises(may_finalise: bool, rank: &Expr) -> bool {
    may_finalise && rank.as_int() != Some(Duty::ONLY_FREED)
}

fn factors(product: &Expr) -> Vec<&Expr> {
    match &product.kind {
        ExprKind::Binary(BinaryOp::Mul, a, b) => [factors(a), factors(b)].concat(),
        _ if product.as_int() == Some(1) => Vec::new(),
        _ => vec![product],
    }
}

/// The dope of which the first two arguments give all the elements.
fn all_elements(args: &[Arg]) -> Option<&Place> {
    let [Arg::Ref(first), Arg::Value(count), ..] = args else { return None };
    let Element { dope, subscripts, is_nth } = element(first).filter(|_| !first.has_component())?;
    let size = |dim: usize| {
        ExprKind::Runtime(&SIZE, vec![Arg::Ref(dope.clone()), Arg::Value(Expr::long(dim as i64 + 1))])
    };
    let is_first = subscripts.iter().all(|subscript| is_nth && subscript.as_int() == Some(1));
    let is_all =
        factors(count).into_iter().map(|factor| factor.kind.clone()).eq((0..subscripts.len()).map(size));
    (is_first && is_all).then_some(dope)
}

struct Raiser<'a> {
    tending: &'a Tending,
    types: &'a Types,
    records: &'a Records,
    vars: &'a PrimaryMap<VarId, Var>,
}

impl Raiser<'_> {
    fn block(&self, block: &mut Block) {
        for mut stmt in std::mem::take(block) {
            stmt.blocks_mut().for_each(|inner| self.block(inner));
            if let Some(kind) = self.by_table(block.last(), &stmt) {
                block.pop();
                stmt.kind = kind;
            } else if let Some(kind) = self.direct(&stmt).or_else(|| self.unguarded(&stmt)) {
                stmt.kind = kind;
            }
            let before = |methods: &[&RuntimeFn]| block.last().and_then(|last| receiver(last, methods));
            if self.zeroed(&stmt).is_some_and(|dope| before(&[&ALLOCATE]) == Some(dope)) {
                continue;
            }
            if let Some((method, dope, _)) = called(&stmt)
                && self.types.dope(self.type_of(dope)).is_some_and(|own| own.role == Role::Allocatable)
                && [&RELEASE, &DEALLOCATE, &TRY_DEALLOCATE].contains(&method)
            {
                let (is_freed, is_finalised) =
                    (before(&[&FREE_ELEMENTS]) == Some(dope), before(&[&FINALISE]) == Some(dope));
                if *method == RELEASE && (is_freed || is_finalised) {
                    stmt.kind = methods::call(&FREE, dope, []);
                }
                block.pop_if(|_| is_freed);
            }
            block.push(stmt);
        }
    }

    fn type_of(&self, place: &Place) -> Type {
        self.records.type_of(self.vars[place.var].ty, place)
    }

    /// What a call does, and to what.
    fn work<'s>(&self, stmt: &'s Stmt) -> Option<(Work, &'s [Arg])> {
        let StmtKind::Call(Call { callee: Callee::Unit(callee), args, .. }) = &stmt.kind else { return None };
        let &(work, ty) = self.tending.routines.get(callee)?;
        (self.type_of(args.first()?.place()?) == ty).then_some((work, args))
    }

    fn zeroed<'s>(&self, stmt: &'s Stmt) -> Option<&'s Place> {
        all_elements(self.work(stmt).filter(|own| own.0 == Work::Zeroes)?.1)
    }

    fn direct(&self, stmt: &Stmt) -> Option<StmtKind> {
        let (for_one, for_all, args) = match self.work(stmt)? {
            (Work::Deepens, args) => (&DEEPEN, &DEEPEN_ELEMENTS, args),
            (Work::Destroys { may_finalise }, args @ [_, _, Arg::Value(rank), ..])
                if !finalises(may_finalise, rank) =>
            {
                (&FREE, &FREE_ELEMENTS, args)
            }
            _ => return None,
        };
        let is_typed = |dope: &&Place| {
            self.types.dope(self.type_of(dope)).is_some_and(|own| own.varying == Varying::Nothing)
        };
        if let Some(dope) = all_elements(args).filter(is_typed) {
            return Some(methods::call(for_all, dope, []));
        }
        let [Arg::Ref(place), Arg::Value(count), ..] = args else { return None };
        let is_array = match self.records.selected(self.vars[place.var].ty, place).pop() {
            Some((component, subscripts)) => component.dims.len() > subscripts.len(),
            None => place.is_whole() && self.vars[place.var].is_array(),
        };
        (count.as_int() == Some(1) && !is_array).then(|| methods::call(for_one, place, []))
    }

    /// The last of some statements, if those before it only list extents for it.
    fn after_extents<'s>(&self, stmts: &'s [Stmt]) -> Option<&'s Stmt> {
        let (last, before) = stmts.split_last()?;
        let lists = |stmt: &Stmt| {
            matches!(&stmt.kind, StmtKind::Assign(place, value)
                if self.vars[place.var].temporary && !self.vars[place.var].is_indirect() && stmt.span == last.span && asked_of(value, &SIZE).is_some())
        };
        before.iter().all(lists).then_some(last)
    }

    /// A call of a routine of a dynamic type, if that has one, after the statement that finds its address.
    fn by_table(&self, before: Option<&Stmt>, stmt: &Stmt) -> Option<StmtKind> {
        let (StmtKind::Assign(procedure, address), StmtKind::If(test, then, otherwise)) =
            (&before?.kind, &stmt.kind)
        else {
            return None;
        };
        let (StmtKind::Call(Call { callee, args, .. }), ExprKind::Load(word)) =
            (&self.after_extents(then)?.kind, &address.kind)
        else {
            return None;
        };
        let [Expr { kind: ExprKind::Binary(BinaryOp::Add, table, offset), .. }] = word.subscripts() else {
            return None;
        };
        let dope = all_elements(args).filter(|&dope| asked_of(table, &TABLE) == Some(dope))?;
        let is_guard =
            *test == Expr::binary(BinaryOp::Ne, address.clone(), Expr::long(0)) && otherwise.is_empty();
        (is_guard && *callee == Callee::Dummy(procedure.var)).then_some(())?;
        let method = match (offset.as_int()?, args.get(2)) {
            (INITIALISE_AT, _) => &INITIALISE,
            (DEEPEN_AT, _) => &DEEPEN_ELEMENTS,
            (DESTROY_AT, Some(Arg::Value(rank))) if !finalises(self.tending.may_finalise, rank) => {
                &FREE_ELEMENTS
            }
            (DESTROY_AT, Some(Arg::Value(rank)))
                if rank.as_int()? == self.types.dope(self.type_of(dope))?.rank as i64 =>
            {
                &FINALISE
            }
            _ => return None,
        };
        Some(methods::call(method, dope, []))
    }

    /// These methods test for storage themselves.
    fn unguarded(&self, stmt: &Stmt) -> Option<StmtKind> {
        let StmtKind::If(test, then, otherwise) = &stmt.kind else { return None };
        let (last, dope) =
            (self.after_extents(then)?, asked_of(test, &IS_ALLOCATED).or(asked_of(test, &IS_ASSOCIATED))?);
        let is_own = receiver(last, &[&FREE_ELEMENTS, &DEEPEN_ELEMENTS, &FINALISE]) == Some(dope);
        (is_own && otherwise.is_empty()).then(|| last.kind.clone())
    }
}
