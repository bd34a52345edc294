//! List-directed and namelist transfers, which share the spelling of values.

mod input;
mod namelist;
mod output;

pub use input::Reader;
pub use namelist::{NamelistReader, Variable};
pub use output::{NamelistWriter, Writer};
