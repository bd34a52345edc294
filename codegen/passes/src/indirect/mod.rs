//! The passes over [indirect variables](oxyc_ir::Storage::Indirect), which run before all others.

mod addressed;
mod algebra;
mod changes;
mod flatten;
mod forward;
mod guesses;
mod inline;
mod names;
mod region;
mod sections;
mod shapes;
mod simplify;
mod versions;

pub use addressed::mark_addressed;
pub use flatten::{flatten, targets};
pub use inline::inline;
pub use versions::version;
