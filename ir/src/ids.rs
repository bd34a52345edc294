//! The ids of the IR's entities. A [`PrimaryMap`] holds the entities, and a [`SecondaryMap`] facts about them.

pub use cranelift_entity::{EntityRef, PrimaryMap, SecondaryMap, entity_impl};

/// Declares the key of a [`PrimaryMap`].
#[macro_export]
macro_rules! id_type {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $name(pub u32);
        $crate::entity_impl!($name);
    };
}

id_type! {
    /// A program unit.
    UnitId
}
id_type! {
    /// A variable of one unit.
    VarId
}
id_type! {
    /// A jump target of one unit.
    LabelId
}
id_type! {
    /// A `COMMON` block, a global, or the storage of an `EQUIVALENCE` group.
    AreaId
}
id_type! {
    /// A record type.
    RecordId
}
id_type! {
    /// A component of one record type.
    ComponentId
}
