//! Gives the program's [dopes](oxyc_ir::Dope) the runtime's types, such as `Allocatable`, and turns what is done with
//! their words into indexing and methods.
//!
//! Each such type has the layout of the words, and each method does what the code that it replaces did. So code that
//! fits no pattern, or a dope whose type is not found, stays as it is and means the same.

mod kinds;
pub mod methods;
mod ownership;
mod raise;
mod words;

use std::collections::{BTreeMap, HashMap, HashSet};

use oxyc_ir::{Dope, Program, RecordId, Type, UnitId, VarId};

pub use kinds::Described;
use words::{Key, Words};

/// What [`give_types`] has done.
#[derive(Default)]
pub struct Dopes {
    /// The records that stand for the runtime's types.
    pub types: HashMap<RecordId, Described>,
    /// The locals that free their storage when they are dropped.
    pub owned: HashSet<(UnitId, VarId)>,
}

/// The dopes that get a type, with the record that stands for it.
type Typed = BTreeMap<Key, (Described, Type)>;

pub fn give_types(program: &mut Program) -> Dopes {
    let (mut dopes, mut records, mut typed) = (Dopes::default(), BTreeMap::new(), Typed::new());
    for (key, described) in kinds::find(program) {
        let record = records.entry(described).or_insert_with(|| {
            let last = (Dope::words(described.rank) + described.more) as i64 - 1;
            program
                .records
                .add("dope", [("words".to_owned(), Type::LONG, vec![0..=last])])
                .expect("a dope is small")
        });
        if let Type::Record(record) = record {
            dopes.types.insert(record.id, described);
        }
        typed.insert(key, (described, *record));
    }
    for (id, unit) in program.units.iter_mut() {
        let vars = unit.vars.clone();
        let words = Words { records: &program.records, id, vars: &vars };
        raise::unit(unit, words, &typed);
        for (var, declared) in unit.vars.iter_mut() {
            // What is left of it gives up its name.
            declared.temporary |= declared.is_indirect();
            let Some(&(_, record)) = words.key_of(var).and_then(|key| typed.get(&key)) else { continue };
            declared.name = declared.name.trim_end_matches(words::SUFFIX).to_owned();
            (declared.ty, declared.dims, declared.temporary) = (record, Vec::new(), false);
        }
        dopes.owned.extend(ownership::take_over(unit).into_iter().map(|var| (id, var)));
    }
    for (key, (_, ty)) in typed {
        if let Key::Component(record, component) = key {
            let component = &mut program.records[record].components[component];
            (component.ty, component.dims) = (ty, Vec::new());
        }
    }
    dopes
}
