//! Settles where locals live.

use oxyc_analysis::analyses::Analyses;
use oxyc_analysis::unset_records::UnsetRecords;
use oxyc_ir::fold::zero;
use oxyc_ir::{Place, Program, Stmt, StmtKind, Storage, UnitKind, Var};

/// A local record of at most this size that is set before it is read stays on the stack, where the optimiser can take it apart.
const SMALL_RECORD_BYTES: u64 = 1 << 10;

/// A scalar that may be read before it is written starts as zero, and keeps its value between
/// calls. Old code counts on that, and it keeps the PEs in step.
pub fn keep_unset_scalars(program: &mut Program, analyses: &Analyses) {
    let effects = analyses.effects(program);
    let mut records = UnsetRecords::new(&effects);
    // The PEs must agree on every byte of a record that they may send, so with directives all are kept.
    let mut is_set_first = |id, var| {
        let Var { ty, temporary, .. } = program.units[id].vars[var];
        let is_small = ty.is_record() && ty.bytes() <= SMALL_RECORD_BYTES;
        is_small && !program.has_directives && (temporary || !records.may_be_read_unset(id, var))
    };
    let unset = |id| effects[id].unset.iter().copied().filter(|&var| !is_set_first(id, var)).collect();
    let unset: Vec<Vec<_>> = program.units.keys().map(unset).collect();
    for (unit, unset) in program.units.values_mut().zip(unset) {
        for var in unset {
            let ty = unit.vars[var].ty;

            let afresh = unit.kind == UnitKind::Main
                || unit.recursive
                || unit.result == Some(var)
                || unit.vars[var].temporary;
            if !afresh || !ty.is_value() && !unit.recursive {
                unit.vars[var].storage = Storage::Static(Vec::new());
            } else if ty.is_value() {
                unit.body
                    .insert(0, Stmt::new(unit.vars[var].span, StmtKind::Assign(Place::of(var), zero(ty))));
            }
        }
    }
}

/// Local arrays are static unless their unit may be running twice.
pub fn make_arrays_static(program: &mut Program) {
    for unit in program.units.values_mut().filter(|unit| !unit.recursive || unit.kind == UnitKind::Main) {
        for var in unit
            .vars
            .values_mut()
            .filter(|var| var.is_array() && var.storage == Storage::Local && !var.temporary)
        {
            var.storage = Storage::Static(Vec::new());
        }
    }
}
