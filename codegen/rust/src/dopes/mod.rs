//! Gives the program's [dopes](oxyc_ir::Dope) the runtime's types, such as `Allocatable`, and turns what is done with
//! their words, and with the records that hold them, into indexing, methods, clones and moves.
//!
//! Each such type has the layout of the words, and each step leaves code that does what the code before it did. So
//! code that fits no pattern stays as it is and means the same. It then works on aliases, which are never dropped.

mod copies;
mod kinds;
pub mod methods;
mod moves;
mod ownership;
mod places;
mod pools;
mod raise;
mod results;
mod strings;
mod temporaries;
mod tending;
mod words;

use std::collections::HashSet;

use oxyc_ir::{Program, UnitId, VarId};

pub use kinds::{Types, name};
use words::Words;

/// What [`give_types`] has done.
pub struct Dopes {
    pub types: Types,
    /// The locals that may end as aliases of what others own.
    pub aliases: HashSet<(UnitId, VarId)>,
    /// The locals that free their storage when they are dropped, and so must last to the end of their unit.
    pub dropped: HashSet<(UnitId, VarId)>,
    /// The routines whose every call has become something else.
    pub unused: HashSet<UnitId>,
}

pub fn give_types(program: &mut Program) -> Dopes {
    results::join_lengths(program);
    let types = Types::add_to(program);
    strings::type_dummies(program, &types);
    let modern: Vec<_> =
        program.units.iter().filter(|(_, unit)| kinds::is_modern(unit)).map(|each| each.0).collect();
    for &id in &modern {
        let (unit, records) = (&mut program.units[id], &program.records);
        places::merge_memory(unit);
        pools::localise(unit);
        places::find(unit, records, &types);
        copies::gather(unit, records);
        let vars = unit.vars.clone();
        raise::unit(unit, Words { records, vars: &vars }, &types);
    }
    types.apply(program);
    modern.iter().for_each(|&id| places::find(&mut program.units[id], &program.records, &types));
    let tending = tending::raise(program, &types);
    results::return_values(program, &types);
    let (mut aliases, mut dropped) = (HashSet::new(), HashSet::new());
    for &id in &modern {
        let unit = &mut program.units[id];
        while ownership::prune(unit, &program.records, &types, &tending)
            | moves::find(unit)
            | temporaries::shed(unit, &program.records)
        {}
        let fates = ownership::settle(unit, &program.records, &types, &tending);
        aliases.extend(fates.aliases.into_iter().map(|var| (id, var)));
        dropped.extend(fates.dropped.into_iter().map(|var| (id, var)));
        moves::finish(unit, &types);
    }
    Dopes { types, aliases, dropped, unused: tending.unused }
}
