//! The names that the linker knows procedures and `COMMON` blocks by, which are gfortran's.

use super::{Program, Unit, UnitKind};

/// What follows a Fortran name in its symbol.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Underscores {
    /// `-fno-underscoring`.
    None,
    #[default]
    One,
    /// `-fsecond-underscore`: two, after a name that has one in it.
    Second,
}

impl Underscores {
    /// The symbol of a procedure or `COMMON` block. Blank `COMMON` has the empty name.
    pub fn symbol(self, name: &str) -> String {
        match self {
            _ if name.is_empty() => "__BLNK__".to_owned(),
            Underscores::None => name.to_owned(),
            Underscores::Second if name.contains('_') => format!("{name}__"),
            Underscores::One | Underscores::Second => format!("{name}_"),
        }
    }
}

impl Program {
    pub fn symbol(&self, name: &str) -> String {
        self.underscores.symbol(name)
    }

    pub fn unit_symbol(&self, unit: &Unit) -> String {
        match self.underscores {
            _ if unit.kind == UnitKind::Main => "MAIN__".to_owned(),
            // A bare name could take the place of a C function that the runtime calls.
            Underscores::None if !unit.exported => format!("{}.local", unit.name),
            _ => self.symbol(&unit.name),
        }
    }
}
