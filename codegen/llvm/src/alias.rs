//! What is known not to overlap, as LLVM's type-based alias tags.
//!
//! Each unit has a tree of its own, and tags of different trees say nothing. Tags on static storage
//! stay true when LLVM inlines the unit. Those on dummies would not, so exclusive dummies are `noalias`
//! instead, except in a unit that communicates: there the runtime writes them behind the unit's back,
//! and they get tags, which say nothing about calls, while the unit is kept from being inlined.

use inkwell::context::Context;
use inkwell::values::MetadataValue;
use oxyc_ir::{PrimaryMap, Storage, Unit, VarId};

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
    (unit.vars.keys())
        .map(|var| match regions.of(unit, var) {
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

/// The metadata of a loop whose iterations are independent, and that of the accesses in it.
pub fn parallel_loop(context: &Context) -> [MetadataValue<'_>; 2] {
    // LLVM's C interface makes distinct nodes only by parsing them. They outlive their module.
    const NODES: &str = "!nodes = !{!0, !1}
        !0 = distinct !{!0, !{!\"llvm.loop.parallel_accesses\", !1}}
        !1 = distinct !{}";
    let nodes = super::raw::metadata(context, NODES);
    [nodes[0], nodes[1]]
}
