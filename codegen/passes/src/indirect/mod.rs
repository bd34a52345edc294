//! The passes over [indirect variables](oxyc_ir::Storage::Indirect), which run before all others.

mod addressed;
mod algebra;
mod changes;
mod dispatch;
mod distributions;
mod flatten;
mod forward;
mod globals;
mod guards;
mod guesses;
mod inline;
mod lift;
mod names;
mod parameters;
mod reach;
mod region;
mod scratch;
mod sections;
mod shapes;
mod sharing;
mod simplify;
mod temporaries;
mod versions;

pub use addressed::mark_addressed;
pub use dispatch::resolve_calls;
pub use distributions::spread;
pub use flatten::{flatten, targets};
pub use inline::inline;
pub use lift::lift;
pub use reach::Reach;
pub use versions::version;
