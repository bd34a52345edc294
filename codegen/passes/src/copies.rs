//! Copies of routines, for calls that want them changed.

use std::collections::HashMap;

use oxyc_ir::{Program, Storage, Unit, UnitId};

/// The copies that a pass has made, by their originals.
#[derive(Default)]
pub struct Copies(HashMap<UnitId, Vec<UnitId>>);

impl Copies {
    /// A routine like `original` but for what `edit` does to it, and named after it and the `purpose`. Equal copies are
    /// made once. The program must have been normalised, so that the two share their static variables.
    pub fn edited(
        &mut self,
        program: &mut Program,
        original: UnitId,
        purpose: &str,
        edit: impl FnOnce(&mut Unit),
    ) -> UnitId {
        let mut copy = Unit { exported: false, ..program.units[original].clone() };
        debug_assert!(!copy.vars.values().any(|var| matches!(var.storage, Storage::Static(_))));
        edit(&mut copy);
        let (stem, known) = (format!("{}_{purpose}", copy.name), self.0.entry(original).or_default());
        for &other in known.iter() {
            copy.name.clone_from(&program.units[other].name);
            if copy == program.units[other] {
                return other;
            }
        }
        let mut names = std::iter::once(stem.clone()).chain((2..).map(|number| format!("{stem}{number}")));
        copy.name =
            names.find(|name| program.units.values().all(|unit| unit.name != *name)).unwrap_or_default();
        let id = program.units.push(copy);
        known.push(id);
        id
    }
}
