//! What is known not to overlap, as LLVM's type-based alias tags.
//!
//! Each unit has a tree of its own, and tags of different trees say nothing. Tags on static storage
//! stay true when LLVM inlines the unit. Those on dummies would not, so exclusive dummies are `noalias`
//! instead, except in a unit that communicates: there the runtime writes them behind the unit's back,
//! and they get tags, which say nothing about calls, while the unit is kept from being inlined.
//!
//! The elements of indirect arrays are apart from dopes, so that a loop need not read its strides again.

use inkwell::context::Context;
use inkwell::values::MetadataValue;
use oxyc_ir::{PrimaryMap, Storage, Type, Unit, Var, VarId};

use oxyc_analysis::regions::{Region, Regions};

/// The tags for the loads and stores of each variable: for those that may pass its bounds, and for the others.
pub fn tags<'ctx>(
    context: &'ctx Context,
    unit: &Unit,
    regions: &Regions,
    tag_dummies: bool,
) -> PrimaryMap<VarId, Option<[MetadataValue<'ctx>; 2]>> {
    let zero = context.i64_type().const_zero().into();
    let node = |name: &str, parent: MetadataValue<'ctx>| {
        context.metadata_node(&[context.metadata_string(name).into(), parent.into(), zero])
    };
    let root = context.metadata_node(&[context.metadata_string(&unit.name).into()]);
    let shared = node("shared", root);
    let has_memory = unit.vars.values().any(Var::is_indirect);
    (unit.vars.keys())
        .map(|var| match regions.of(unit, var) {
            _ if unit.vars[var].addressed => None,
            // A dope may itself lie in memory, as words of a record.
            _ if unit.vars[var].is_indirect() => {
                let ty = unit.vars[var].ty;
                (ty != Type::LONG && !ty.is_record()).then(|| [node("elements", root); 2])
            }
            Region::Own(_) | Region::Exclusive(_) | Region::Passed
                if has_memory && is_words(&unit.vars[var]) =>
            {
                Some([shared; 2])
            }
            Region::Static(first) if let Storage::Area(area, _) = unit.vars[first].storage => {
                let area = node(&format!("area {}", area.0), shared);
                Some([area, node(&first.0.to_string(), area)])
            }
            Region::Static(first) => Some([node(&first.0.to_string(), shared); 2]),
            Region::Exclusive(dummy) if tag_dummies => Some([node(&dummy.0.to_string(), root); 2]),
            Region::Passed if tag_dummies => Some([shared; 2]),
            _ => None,
        })
        .map(|nodes| {
            nodes.map(|nodes| nodes.map(|node| context.metadata_node(&[node.into(), node.into(), zero])))
        })
        .collect()
}

/// Whether it is an array of the compiler's own words, as a dope is.
fn is_words(var: &Var) -> bool {
    var.temporary && var.ty == Type::LONG && var.is_array()
}

/// The metadata of a loop whose iterations are independent, and that of the accesses in it.
pub fn parallel_loop(context: &Context) -> [MetadataValue<'_>; 2] {
    // LLVM's C interface makes distinct nodes only by parsing them. They outlive their module.
    const NODES: &str = "!nodes = !{!0, !1}
        !0 = distinct !{!0, !{!\"llvm.loop.parallel_accesses\", !1}}
        !1 = distinct !{}";
    let nodes = super::raw::metadata(context, NODES);
    [nodes[0], nodes[1]]
}
