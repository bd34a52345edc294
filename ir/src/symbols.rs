//! The names that the linker knows procedures and `COMMON` blocks by, which are gfortran's.

/// The name that a module has for its own unit, which declares its variables.
pub const MODULE_DATA: &str = "_data";

/// It stands for a module in the names that `BIND(C)` gives.
const C: &str = "_c";

/// The name of the unit or global that has this very symbol.
pub fn c_name(symbol: &str) -> String {
    format!("{C}::{symbol}")
}

/// The module in a name such as `state::steps`, and the rest.
pub fn split_module(name: &str) -> (Option<&str>, &str) {
    name.split_once("::")
        .map_or((None, name), |(module, rest)| (Some(module).filter(|&module| module != C), rest))
}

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
    /// The symbol of a procedure, a `COMMON` block or a module's variable. Blank `COMMON` has the empty name.
    pub fn symbol(self, name: &str) -> String {
        match self {
            _ if name.is_empty() => "__BLNK__".to_owned(),
            _ if let Some((C, symbol)) = name.split_once("::") => symbol.to_owned(),
            _ if let Some((module, name)) = name.split_once("::") => format!("__{module}_MOD_{name}"),
            Underscores::None => name.to_owned(),
            Underscores::Second if name.contains('_') => format!("{name}__"),
            Underscores::One | Underscores::Second => format!("{name}_"),
        }
    }
}
