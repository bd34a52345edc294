//! Works out the fields of descriptors in statements, at the moment when each variable gets its shape.

use std::collections::{HashMap, HashSet};

use oxyc_ir::build::Code;
use oxyc_ir::{Field, Program, StmtKind, Storage, Type, Unit, VarId, visit};

use super::Tables;
use crate::integers::widened;

type Holders = HashMap<(VarId, Field), VarId>;

pub fn evaluate_shapes(program: &mut Program, tables: &mut Tables) {
    for (id, unit) in program.units.iter_mut() {
        tables
            .fields
            .extend(evaluate(unit).into_iter().map(|((var, field), holder)| ((id, var, field), holder)));
    }
}

/// Gives the variables that hold the fields.
fn evaluate(unit: &mut Unit) -> Holders {
    let mut holders = Holders::new();
    for var in unit.vars.keys().collect::<Vec<_>>() {
        for (field, _) in unit.descriptor(var).varying().collect::<Vec<_>>() {
            let name = format!("{}_{}", unit.vars[var].name, name(field));
            holders.insert((var, field), unit.new_temporary(&name, Type::LONG));
        }
    }
    let mut body = std::mem::take(&mut unit.body);
    visit::rewrite(&mut body, &mut |stmt, block| {
        if let StmtKind::Bind(var, _) | StmtKind::Allocate(var) = stmt.kind {
            let mut code = Code::new(stmt.span);
            assign(unit, &holders, var, &mut code);
            block.append(&mut code.block);
        }
        block.push(stmt);
    });
    let (mut entry, mut done) = (Code::new(unit.span), HashSet::new());
    unit.params.iter().for_each(|&param| on_entry(unit, &holders, param, &mut done, &mut entry));
    entry.block.append(&mut body);
    unit.body = entry.block;
    holders
}

fn name(field: Field) -> String {
    match field {
        Field::Base => "base".to_owned(),
        Field::Present => "present".to_owned(),
        Field::ElementBytes => "len".to_owned(),
        Field::Bound(dim, side) => format!("{side:?}{}", dim + 1).to_lowercase(),
        Field::Stride(dim) => format!("stride{}", dim + 1),
    }
}

/// A dummy gets its shape after the dummies that its declaration reads.
fn on_entry(unit: &Unit, holders: &Holders, var: VarId, done: &mut HashSet<VarId>, code: &mut Code) {
    if matches!(unit.vars[var].storage, Storage::Dummy | Storage::Procedure) && done.insert(var) {
        unit.descriptor(var)
            .inputs()
            .into_iter()
            .for_each(|input| on_entry(unit, holders, input, done, code));
        assign(unit, holders, var, code);
    }
}

fn assign(unit: &Unit, holders: &Holders, var: VarId, code: &mut Code) {
    for (field, value) in unit.descriptor(var).varying() {
        code.assign(holders[&(var, field)], widened(&value));
    }
}
