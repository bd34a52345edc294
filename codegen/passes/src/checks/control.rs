//! `-fcheck=do` and `-fcheck=recursion`. They come after SPMD lowering, so that they keep no loop whole.

use std::collections::HashMap;

use oxyc_ir::build::Code;
use oxyc_ir::source::{Sources, Span};
use oxyc_ir::{
    Area, AreaName, Arg, BinaryOp, Expr, Program, Stmt, StmtKind, Storage, Text, Type, Unit, UnitKind, Var,
    library, visit,
};

fn names(sources: &Sources, span: Span, name: &str) -> [Arg; 2] {
    [&sources.location(span), name].map(|text| Arg::Text(Text::Literal(text.into())))
}

/// A loop whose variable may have another name counts in one of its own, and compares the two.
pub fn counters(program: &mut Program, sources: &Sources) {
    for unit in program.units.values_mut().filter(|unit| unit.flags.checks_counters) {
        let mut body = std::mem::take(&mut unit.body);
        visit::rewrite(&mut body, &mut |mut stmt, block| {
            let after = check_counter(unit, &mut stmt, sources);
            block.extend([stmt].into_iter().chain(after));
        });
        unit.body = body;
    }
}

/// Gives the statement that leaves the variable with its last value.
fn check_counter(unit: &mut Unit, stmt: &mut Stmt, sources: &Sources) -> Option<Stmt> {
    let StmtKind::Do(counted) = &mut stmt.kind else { return None };
    let (var, Var { name, ty, storage, temporary, .. }) = (counted.var, unit.vars[counted.var].clone());
    let mut may_change = storage != Storage::Local;
    visit::stmts(&counted.body, &mut |inner| may_change |= matches!(inner.kind, StmtKind::Call(_)));
    if temporary || !may_change {
        return None;
    }
    counted.var = unit.new_temporary(&name, ty);
    let mut body = Code::new(stmt.span);
    body.assign(var, unit.load(counted.var));
    let copy = body.block[0].clone();
    body.block.append(&mut counted.body);
    let has_changed = Expr::binary(BinaryOp::Ne, unit.load(var), unit.load(counted.var));
    body.when(Some(has_changed), |code| {
        code.call(&library::CHANGED_COUNTER, names(sources, stmt.span, &name))
    });
    counted.body = body.block;
    Some(copy)
}

/// Each routine that is not recursive has a flag that is set while it runs. Its versions share that.
pub fn recursion(program: &mut Program, sources: &Sources) {
    let mut flags = HashMap::new();
    let is_checked =
        |unit: &&mut Unit| unit.flags.checks_recursion && unit.kind == UnitKind::Procedure && !unit.recursive;
    for unit in program.units.values_mut().filter(is_checked) {
        let (area, name) = flags.entry(unit.span).or_insert_with(|| {
            let area = Area { name: AreaName::None, bytes: Type::BOOL.bytes(), initial: Vec::new() };
            (program.areas.push(area), unit.name.trim_start_matches('_').to_owned())
        });
        let runs =
            unit.vars.push(Var { storage: Storage::Area(*area, 0), ..Var::temporary("runs", Type::BOOL) });
        let [mut entry, mut exit] = [(); 2].map(|()| Code::new(unit.span));
        entry.when(Some(unit.load(runs)), |code| {
            code.call(&library::REENTERED, names(sources, unit.span, name))
        });
        entry.assign(runs, Expr::bool(true));
        exit.assign(runs, Expr::bool(false));
        visit::rewrite(&mut unit.body, &mut |stmt, block| {
            if stmt.kind == StmtKind::Return {
                block.extend(exit.block.clone());
            }
            block.push(stmt);
        });
        unit.body = [entry.block, std::mem::take(&mut unit.body), exit.block].concat();
    }
}
