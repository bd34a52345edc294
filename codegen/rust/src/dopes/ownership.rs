//! Finds the local allocatables whose storage is freed wherever their unit ends, and leaves that to Rust.

use std::collections::{BTreeSet, HashSet};

use oxyc_ir::{Arg, Call, Callee, RuntimeFn, Stmt, StmtKind, Storage, Unit, VarId, visit};

use super::methods::{NULLIFY, RELEASE};

/// The variable for which a statement calls a method.
fn receiver(stmt: &Stmt, method: &RuntimeFn) -> Option<VarId> {
    let StmtKind::Call(Call { callee: Callee::Runtime(own), args, .. }) = &stmt.kind else { return None };
    args.first()
        .and_then(Arg::place)
        .filter(|place| **own == *method && place.is_whole())
        .map(|place| place.var)
}

fn names(stmt: &Stmt, var: VarId) -> bool {
    let mut found = false;
    visit::stmts(std::slice::from_ref(stmt), &mut |inner| {
        visit::parts(inner).into_iter().for_each(|part| visit::vars(part, &mut |own| found |= own == var))
    });
    found
}

/// The statement that releases a variable, if only calls that do not name it follow.
fn last_release(before: &[Stmt], var: VarId) -> Option<&Stmt> {
    let mut calls = before.iter().rev().take_while(|stmt| matches!(stmt.kind, StmtKind::Call(_)));
    calls.find(|stmt| names(stmt, var)).filter(|stmt| receiver(stmt, &RELEASE) == Some(var))
}

/// What comes before each `RETURN`, in its block.
fn exits<'s>(block: &'s [Stmt], found: &mut Vec<&'s [Stmt]>) {
    for (at, stmt) in block.iter().enumerate() {
        found.extend(matches!(stmt.kind, StmtKind::Return).then(|| &block[..at]));
        stmt.blocks().for_each(|inner| exits(inner, found));
    }
}

/// Removes the statements that a value which starts empty and is dropped has no need of.
pub fn take_over(unit: &mut Unit) -> Vec<VarId> {
    let (body, mut ends, mut released) = (&unit.body, Vec::new(), BTreeSet::new());
    exits(body, &mut ends);
    ends.extend(body.last().filter(|last| !matches!(last.kind, StmtKind::Return)).map(|_| &body[..]));
    visit::stmts(body, &mut |stmt| released.extend(receiver(stmt, &RELEASE)));
    let (mut owned, mut spare) = (Vec::new(), HashSet::new());
    let opening = || body.iter().take_while(|stmt| !matches!(stmt.kind, StmtKind::Label(_)));
    for var in released
        .into_iter()
        .filter(|&var| unit.vars[var].storage == Storage::Local && !unit.vars[var].addressed)
    {
        let first =
            opening().find(|stmt| names(stmt, var)).filter(|stmt| receiver(stmt, &NULLIFY) == Some(var));
        let all: Option<Vec<&Stmt>> =
            ends.iter().map(|before| last_release(before, var)).chain([first]).collect();
        if let Some(all) = all {
            spare.extend(all.into_iter().map(|stmt| stmt.id));
            owned.push(var);
        }
    }
    visit::rewrite(&mut unit.body, &mut |stmt, block| {
        block.extend((!spare.contains(&stmt.id)).then_some(stmt))
    });
    owned
}
