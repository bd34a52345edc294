//! What is known not to overlap, as LLVM's type-based alias tags.
//!
//! Each unit has a tree of its own, and tags of different trees say nothing. Tags on static storage
//! stay true when LLVM inlines the unit. Those on dummies would not, so exclusive dummies are `noalias`
//! instead, except in a unit that communicates: there the runtime writes them behind the unit's back,
//! and they get tags, which say nothing about calls, while the unit is kept from being inlined.

use std::collections::HashMap;

use inkwell::context::Context;
use inkwell::values::MetadataValue;
use oxyc_frontend::ir::{Callee, Effect, Id, IdVec, Program, StmtKind, Storage, Unit, VarId, visit};

/// For each unit, whether it may reach a call of [`Effect::Communicate`].
pub fn communicating_units(program: &Program) -> Vec<bool> {
    let mut callers = vec![Vec::new(); program.units.len()];
    let (mut reached, mut calling_unknown) = (Vec::new(), Vec::new());
    for (id, unit) in program.units.entries() {
        visit::stmts(&unit.body, &mut |stmt| {
            let StmtKind::Call(call) = &stmt.kind else { return };
            match call.callee {
                Callee::Unit(callee) => callers[callee.index()].push(id),
                Callee::Runtime(function) if function.effect == Effect::Communicate => reached.push(id),
                Callee::Runtime(_) => {}
                Callee::External(_) | Callee::Dummy(_) => calling_unknown.push(id),
            }
        });
    }
    if !reached.is_empty() {
        reached.append(&mut calling_unknown);
    }
    let mut communicates = vec![false; program.units.len()];
    while let Some(id) = reached.pop() {
        communicates[id.index()] = true;
        reached.append(&mut callers[id.index()]);
    }
    communicates
}

/// The tag for the loads and stores of each variable.
pub fn tags<'ctx>(
    context: &'ctx Context,
    unit: &Unit,
    tag_dummies: bool,
) -> IdVec<VarId, Option<MetadataValue<'ctx>>> {
    let zero = context.i64_type().const_zero().into();
    let node = |name: &str, parent: MetadataValue<'ctx>| {
        context.metadata_node(&[context.metadata_string(name).into(), parent.into(), zero])
    };
    let root = context.metadata_node(&[context.metadata_string(&unit.name).into()]);
    let shared = node("shared", root);
    let groups = overlapping_groups(unit);
    let mut tags: IdVec<VarId, _> = (unit.vars.entries())
        .map(|(id, var)| match var.storage {
            Storage::Area(..) => Some(node(&groups[&id].0.to_string(), shared)),
            Storage::Dummy if tag_dummies && var.exclusive => Some(node(&id.0.to_string(), root)),
            Storage::Dummy | Storage::Static(_) if tag_dummies => Some(shared),
            _ => None,
        })
        .map(|node| node.map(|node| context.metadata_node(&[node.into(), node.into(), zero])))
        .collect();
    // A view of one variable stays inside it.
    let mut bases: HashMap<VarId, Option<VarId>> = HashMap::new();
    visit::stmts(&unit.body, &mut |stmt| {
        if let StmtKind::Bind(view, place) = &stmt.kind {
            bases.entry(*view).or_insert(Some(place.var)).take_if(|base| *base != place.var);
        }
    });
    for view in unit.vars.ids() {
        if let Some(&Some(base)) = bases.get(&view) {
            tags[view] = tags[base];
        }
    }
    tags
}

/// For each variable in an area, the first of those that it shares bytes with, directly or through others.
/// Old code declares the last array of a block with one element, so that one reaches to the block's end.
fn overlapping_groups(unit: &Unit) -> HashMap<VarId, VarId> {
    let mut members: Vec<_> = (unit.vars.entries())
        .filter_map(|(id, var)| match var.storage {
            Storage::Area(area, offset) => {
                let open = var.dims.last().is_some_and(|dim| dim.extent() == Some(1));
                let end = var.bytes().filter(|_| !open).map_or(u64::MAX, |bytes| offset + bytes);
                Some((area, offset, end, id))
            }
            _ => None,
        })
        .collect();
    members.sort();
    let mut groups = HashMap::new();
    let mut group = None;
    for (area, start, end, id) in members {
        let (reach, first) = match group {
            Some((same, reach, first)) if same == area && start < reach => (end.max(reach), first),
            _ => (end, id),
        };
        group = Some((area, reach, first));
        groups.insert(id, first);
    }
    groups
}
