//! What the program is linked with.

use oxyc_ir::Program;

/// What lies outside the program under analysis.
#[derive(Clone, Debug, Default)]
pub struct LinkEnvironment {
    /// Other files are still to come, so any exported unit may be called with anything.
    pub partial: bool,
    /// The symbols that foreign objects import or define.
    pub foreign_symbols: Vec<String>,
}

impl LinkEnvironment {
    /// That of a program which is complete if it has a main program.
    pub fn of(program: &Program, foreign_symbols: Vec<String>) -> LinkEnvironment {
        LinkEnvironment { partial: program.main().is_none(), foreign_symbols }
    }

    /// Whether foreign code knows the unit or `COMMON` block of this name.
    pub fn knows(&self, name: &str) -> bool {
        let symbol = oxyc_ir::Underscores::One.symbol(name);
        self.partial || self.foreign_symbols.contains(&symbol)
    }
}
