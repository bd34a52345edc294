//! Notes, for each foreign routine, the storage that it gets the address of.

use std::collections::BTreeSet;

use oxyc_analysis::analyses::Analyses;
use oxyc_analysis::call_graph::CallGraph;
use oxyc_analysis::exposure::Exposure;
use oxyc_ir::{Area, AreaName, Program, StmtKind, Storage, UnitId, VarId, visit};

/// Fills in [`exposed`](oxyc_ir::Foreign::exposed). A variable whose address may be kept gets an area.
pub fn note(program: &mut Program, analyses: &Analyses) {
    let calls = CallGraph::new(program, &analyses.environment);
    let Exposure { given, keepers, overrun, gets_scratch } = Exposure::new(program, &calls);
    program.foreign.gets_scratch = gets_scratch;
    for (id, var, routine) in overrun {
        if let Storage::Area(area, start) = program.units[id].vars[var].storage {
            program.foreign.exposed.entry(routine).or_default().insert((area, start));
        }
    }
    for ((id, var), routines) in given {
        let foreign = &program.foreign;
        let libraries: BTreeSet<_> = routines.iter().map(|routine| foreign.library_of(routine)).collect();
        let keeping: Vec<&String> =
            keepers.iter().filter(|keeper| libraries.contains(&foreign.library_of(keeper))).collect();
        if !keeping.is_empty() {
            give_area(program, id, var);
        }
        let declared = &program.units[id].vars[var];
        let (Storage::Area(area, start), Some(bytes)) = (&declared.storage, declared.bytes()) else {
            continue;
        };
        let rest = routines.iter().map(|routine| (routine, start + bytes));
        for (routine, from) in rest.chain(keeping.into_iter().map(|keeper| (keeper, *start))) {
            program.foreign.exposed.entry(routine.clone()).or_default().insert((*area, from));
        }
    }
    program.foreign.keepers = keepers;
}

/// Lets other units name a variable, if one piece of storage can serve all of its unit's calls.
fn give_area(program: &mut Program, id: UnitId, var: VarId) {
    let unit = &mut program.units[id];
    let mut is_index = false;
    visit::stmts(&unit.body, &mut |stmt| {
        is_index |= matches!(&stmt.kind, StmtKind::Do(counted) if counted.var == var)
    });
    let declared = &mut unit.vars[var];
    let Some(bytes) =
        declared.bytes().filter(|_| !is_index && !declared.temporary && unit.result != Some(var))
    else {
        return;
    };
    let initial = match &mut declared.storage {
        Storage::Static(initial) => std::mem::take(initial),
        Storage::Local if !unit.recursive => Vec::new(),
        _ => return,
    };
    declared.storage = Storage::Area(program.areas.push(Area { name: AreaName::None, bytes, initial }), 0);
}
