//! The ids of what semantic analysis finds.

use oxyc_ir::id_type;

id_type! {
    /// A scope of one file.
    ScopeId
}
id_type! {
    /// A name in one scope of a file.
    SymbolId
}
id_type! {
    /// A `DO`, a block `IF` or another construct of one unit.
    ConstructId
}
