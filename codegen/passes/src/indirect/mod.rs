//! The passes over [indirect variables](oxyc_ir::Storage::Indirect), which run before all others.

mod addressed;
mod flatten;
mod versions;

pub use addressed::mark_addressed;
pub use flatten::flatten;
pub use versions::version;
