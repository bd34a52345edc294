//! What is known of the routines that `oxyc` did not compile. All names are Fortran's, in lower case.

use std::collections::{BTreeMap, BTreeSet};

use super::AreaId;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Foreign {
    /// The names in `HOST` declarations.
    pub host: BTreeSet<String>,
    /// The names in `PURE` declarations, and the routines of libraries that need none.
    pub pure: BTreeSet<String>,
    /// A routine that is in none of them may reach whatever any foreign code names.
    pub libraries: Vec<Library>,
    /// The routines that may use an address that their library was given in an earlier call.
    pub keepers: BTreeSet<String>,
    /// What each routine may reach through an address that it is given or has kept: areas, from an offset on.
    pub exposed: BTreeMap<String, BTreeSet<(AreaId, u64)>>,
    /// Whether a routine may be given a `PRIVATE` array, of which each PE holds other leftovers.
    pub gets_scratch: bool,
}

/// Foreign objects that refer to one another, and to no others.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Library {
    /// Those of its routines that the program names.
    pub routines: BTreeSet<String>,
    /// The program's units and `COMMON` blocks that it names.
    pub reaches: BTreeSet<String>,
    /// Whether it has anywhere to keep an argument's address for a later call.
    pub keeps_addresses: bool,
}

impl Foreign {
    /// Whether any PE may call the routine. The others run once, on PE 0.
    pub fn is_pure(&self, routine: &str) -> bool {
        self.pure.contains(routine) && !self.host.contains(routine)
    }

    /// A position in `libraries`.
    pub fn library_of(&self, routine: &str) -> Option<usize> {
        self.libraries.iter().position(|library| library.routines.contains(routine))
    }
}
