//! The ids of what semantic analysis finds.

use oxyc_ir::id_type;

id_type! {
    /// A scope.
    ScopeId
}
id_type! {
    /// A name in one scope.
    SymbolId
}
id_type! {
    /// A `DO`, a block `IF` or another construct of one unit.
    ConstructId
}
