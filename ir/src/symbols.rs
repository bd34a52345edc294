//! The names that the linker knows procedures and `COMMON` blocks by, which are gfortran's.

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
