//! Lets each unit name all the static storage that it touches through calls.

use oxyc_analysis::alias_classes::{AliasClass, AliasClassId, Loc, same_layout};
use oxyc_analysis::analyses::Analyses;
use oxyc_analysis::context::CallingContext;
use oxyc_analysis::footprint::Footprint;
use oxyc_analysis::instance::Instance;
use oxyc_ir::{Area, AreaName, PrimaryMap, Program, Storage, UnitKind, Var, VarId};

/// gfortran keeps local arrays above this size in static storage.
const LARGEST_ON_STACK: u64 = 32768;

pub fn import(program: &mut Program, analyses: &Analyses) {
    share_statics(program);
    import_classes(program, analyses);
    if keep_large_arrays(program, analyses) {
        share_statics(program);
        import_classes(program, analyses);
    }
}

/// Copies of a unit, and its callers, must be able to name its static variables.
fn share_statics(program: &mut Program) {
    for unit in program.units.values_mut().filter(|unit| unit.kind != UnitKind::Main) {
        for var in unit.vars.values_mut() {
            if let (Some(bytes), Storage::Static(initial)) = (var.bytes(), &mut var.storage) {
                let area = program.areas.push(Area {
                    name: AreaName::None,
                    bytes,
                    initial: std::mem::take(initial),
                });
                var.storage = Storage::Area(area, 0);
            }
        }
    }
}

fn import_classes(program: &mut Program, analyses: &Analyses) {
    let effects = analyses.effects(program);
    let layouts = |class: &AliasClass| {
        let mut distinct: Vec<Var> = Vec::new();
        let members = class.members.iter().map(|&(unit, var)| &program.units[unit].vars[var]);
        for var in members.filter(|var| !var.addressed && !var.is_indirect()) {
            if !distinct.iter().any(|known| same_layout(known, var)) {
                distinct.push(var.clone());
            }
        }
        distinct
    };
    let layouts: PrimaryMap<AliasClassId, Vec<Var>> = effects.classes.all.values().map(layouts).collect();
    let (context, mut imports) = (CallingContext::default(), Vec::new());
    for (id, unit) in program.units.iter() {
        let instance = Instance::new(&effects, id, &context);
        for loc in effects[id].mod_ref.all().filter(|&loc| !effects.is_addressed(loc)) {
            let Loc::Class(class) = loc else { continue };
            for var in layouts[class].iter().filter(|var| instance.var_like(class, var).is_none()) {
                imports
                    .push((id, Var { temporary: true, distribution: None, span: unit.span, ..var.clone() }));
            }
        }
    }
    imports.into_iter().for_each(|(id, var)| _ = program.units[id].vars.push(var));
}

/// A large local array that may be read before it is written keeps its values between calls.
fn keep_large_arrays(program: &mut Program, analyses: &Analyses) -> bool {
    let (effects, context) = (analyses.effects(program), CallingContext::default());
    let mut kept = Vec::new();
    for (id, unit) in
        program.units.iter().filter(|(_, unit)| unit.kind == UnitKind::Procedure && !unit.recursive)
    {
        let is_large = |var: &Var| {
            var.storage == Storage::Local && var.bytes().is_some_and(|bytes| bytes > LARGEST_ON_STACK)
        };
        let large: Vec<VarId> = unit.vars.keys().filter(|&var| is_large(&unit.vars[var])).collect();
        if !large.is_empty() {
            let footprint = Footprint::of(&Instance::new(&effects, id, &context), &unit.body);
            let is_exposed = |&var: &VarId| {
                let cover = footprint.cover(var);
                footprint
                    .references
                    .iter()
                    .any(|(read, each)| each.var == var && !each.writes && !cover.reads.contains_key(&read))
            };
            kept.extend(large.into_iter().filter(is_exposed).map(|var| (id, var)));
        }
    }
    kept.iter().for_each(|&(unit, var)| program.units[unit].vars[var].storage = Storage::Static(Vec::new()));
    !kept.is_empty()
}
