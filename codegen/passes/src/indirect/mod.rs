//! The passes over [indirect variables](oxyc_ir::Storage::Indirect), which run before all others.

mod addressed;
mod flatten;

pub use addressed::mark_addressed;
pub use flatten::flatten;
