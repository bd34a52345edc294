//! Turns each call through an address into a choice between direct calls, which the planner can follow.
//!
//! A procedure's address becomes its number, which is the same on every PE. So the program must be entire, and no such
//! address may reach foreign code.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use oxyc_ir::library::{LOC, RUNTIME_ERROR};
use oxyc_ir::source::Sources;
use oxyc_ir::{
    Area, AreaName, Arg, BinaryOp, Block, Call, Callee, EntityRef, Expr, ExprKind, Field, Place, Program,
    Stmt, StmtKind, Storage, Text, Type, Unit, UnitId, Var, VarId, build, visit,
};

/// The procedures whose addresses are taken, by their word in a type's table. `None` is for pointers to procedures.
type Taken = HashMap<Option<i64>, BTreeSet<UnitId>>;

/// The procedure and the result, if the statement takes the address of one of the program's own.
fn address_taken(stmt: &Stmt) -> Option<(UnitId, VarId)> {
    match &stmt.kind {
        StmtKind::Call(Call { callee, args, result }) if *callee == Callee::Runtime(&LOC) => match args[..] {
            [Arg::Procedure(Callee::Unit(unit), _)] => Some((unit, (*result)?)),
            _ => None,
        },
        _ => None,
    }
}

fn number(unit: UnitId) -> Expr {
    Expr::long(unit.index() as i64 + 1)
}

fn taken(program: &Program) -> Taken {
    let mut found = Taken::new();
    for unit in program.units.values() {
        let mut held = HashMap::new();
        visit::stmts(&unit.body, &mut |stmt| {
            held.extend(address_taken(stmt).map(|(procedure, result)| (result, procedure)));
            if let StmtKind::Assign(word, value) = &stmt.kind
                && let (true, Storage::Static(_)) =
                    (unit.vars[word.var].temporary, &unit.vars[word.var].storage)
                && let Some(slot) = word.subscripts().first().and_then(Expr::as_int)
                && unit.vars[word.var].dope.is_none()
                && let Some(procedure) = value.as_var().and_then(|var| held.remove(&var))
            {
                found.entry(Some(slot)).or_default().insert(procedure);
            }
        });
        found.entry(None).or_default().extend(held.into_values());
    }
    found
}

/// The variables that are given a word of a type's table, with the number of that word.
fn slots(unit: &Unit) -> HashMap<VarId, i64> {
    let mut found = HashMap::new();
    visit::stmts(&unit.body, &mut |stmt| {
        if let StmtKind::Assign(place, value) = &stmt.kind
            && let Some(word) = value.as_var().map(|word| &unit.vars[word]).filter(|word| word.temporary)
            && let Some(ExprKind::Binary(BinaryOp::Add, _, offset)) =
                word.indirect().map(|own| &own.base.kind)
        {
            found.extend(offset.as_int().map(|bytes| (place.var, bytes / 8)));
        }
    });
    found
}

/// Whether a unit only fills a type's table at its first call, and gives the address of that.
fn is_table(unit: &Unit) -> bool {
    let last = unit.body.last().map(|stmt| &stmt.kind);
    let Some(StmtKind::Assign(_, Expr { kind: ExprKind::Field(table, Field::Base), .. })) = last else {
        return false;
    };
    unit.params.is_empty()
        && unit.vars.values().all(|var| var.temporary)
        && matches!(unit.vars[*table].storage, Storage::Static(_))
}

/// Fills every table when the program starts, so that a loop which passes an object on only reads the address.
fn fill_tables(program: &mut Program) {
    let Some(main) = program.main() else { return };
    let tables: Vec<UnitId> = program.units.keys().filter(|&id| is_table(&program.units[id])).collect();
    let area =
        |&id: &UnitId| (id, program.areas.push(Area { name: AreaName::None, bytes: 8, initial: Vec::new() }));
    let areas: BTreeMap<_, _> = tables.iter().map(area).collect();
    for (id, unit) in program.units.iter_mut().filter(|(id, _)| !tables.contains(id)) {
        let (mut body, mut held) = (std::mem::take(&mut unit.body), HashMap::new());
        let mut address = |table: UnitId| {
            let var = Var { storage: Storage::Area(areas[&table], 0), ..Var::temporary("table", Type::LONG) };
            *held.entry(table).or_insert_with(|| unit.vars.push(var))
        };
        visit::stmts_mut(&mut body, &mut |stmt| {
            if let StmtKind::Call(Call { callee: Callee::Unit(table), result: Some(result), .. }) = stmt.kind
                && areas.contains_key(&table)
            {
                stmt.kind =
                    StmtKind::Assign(Place::of(result), Expr::load(Type::LONG, Place::of(address(table))));
            }
        });
        let fill = |&table: &UnitId| Call {
            callee: Callee::Unit(table),
            args: Vec::new(),
            result: Some(address(table)),
        };
        let calls: Vec<_> = tables.iter().filter(|_| id == main).map(fill).collect();
        unit.body =
            calls.into_iter().map(|call| Stmt::new(unit.span, StmtKind::Call(call))).chain(body).collect();
    }
}

pub fn resolve_calls(program: &mut Program, sources: &Sources) {
    fill_tables(program);
    let taken = taken(program);
    let arities: Vec<_> = program.units.values().map(|unit| unit.params.len()).collect();
    for unit in program.units.values_mut().filter(|_| taken.values().any(|units| !units.is_empty())) {
        let (slots, mut body) = (slots(unit), std::mem::take(&mut unit.body));
        let resolver = Resolver { unit, taken: &taken, slots, arities: &arities, sources };
        visit::rewrite(&mut body, &mut |stmt, block| match address_taken(&stmt) {
            Some((procedure, result)) => {
                block.push(build::assign(stmt.span, Place::of(result), number(procedure)))
            }
            None => block.extend(resolver.direct(stmt)),
        });
        unit.body = body;
    }
}

struct Resolver<'a> {
    unit: &'a Unit,
    taken: &'a Taken,
    slots: HashMap<VarId, i64>,
    arities: &'a [usize],
    sources: &'a Sources,
}

impl Resolver<'_> {
    /// The statement, once for each procedure that it may call or pass by an address.
    fn direct(&self, stmt: Stmt) -> Block {
        let StmtKind::Call(call) = &stmt.kind else { return vec![stmt] };
        let Some(address) = call.addresses(self.unit).next() else { return vec![stmt] };
        let (span, is_called) = (stmt.span, call.callee == Callee::Dummy(address));
        let mut rest = match is_called {
            true => {
                let texts =
                    ["a pointer to a procedure is not associated".to_owned(), self.sources.location(span)];
                vec![build::call(
                    span,
                    &RUNTIME_ERROR,
                    texts.map(|text| Arg::Text(Text::Literal(text.into_bytes()))),
                    None,
                )]
            }
            false => self.direct(replaced(&stmt, address, None)),
        };
        let candidates = self.taken.get(&self.slots.get(&address).copied()).into_iter().flatten();
        for &unit in
            candidates.rev().filter(|unit| !is_called || self.arities[unit.index()] == call.args.len())
        {
            let is_it = Expr::binary(BinaryOp::Eq, self.unit.load(address), number(unit));
            rest = vec![Stmt::new(
                span,
                StmtKind::If(is_it, self.direct(replaced(&stmt, address, Some(unit))), rest),
            )];
        }
        rest
    }
}

/// A call with a procedure in place of an address. With none, it passes a null one, as for an absent argument.
fn replaced(stmt: &Stmt, address: VarId, procedure: Option<UnitId>) -> Stmt {
    let mut copy = stmt.clone();
    if let StmtKind::Call(Call { callee, args, .. }) = &mut copy.kind {
        for arg in args {
            match (&mut *arg, procedure) {
                (Arg::Procedure(passed, _), Some(unit)) if *passed == Callee::Dummy(address) => {
                    *passed = Callee::Unit(unit)
                }
                (Arg::Procedure(passed, _), None) if *passed == Callee::Dummy(address) => {
                    *arg = Arg::Value(Expr::long(0))
                }
                _ => {}
            }
        }
        if let Some(unit) = procedure.filter(|_| *callee == Callee::Dummy(address)) {
            *callee = Callee::Unit(unit);
        }
    }
    copy
}
