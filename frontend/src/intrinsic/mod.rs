//! The intrinsic procedures. An entry gives one's signature, which `sema` checks a reference against, and the IR
//! that the reference becomes. Each module has a table of those on one subject.
//!
//! The functions that only ask about a declaration, such as `KIND` and `SIZE`, are in `sema::inquiry`.

mod address;
mod bits;
mod character;
mod kinds;
mod matrix;
mod numeric;
mod operands;
mod random;
mod rearrangement;
mod reduction;
mod representation;
mod signature;
mod specific;
mod standard;
mod system;
mod table;

pub use operands::{Operand, position_of};
pub use random::seed_size;
pub use signature::Takes;
pub use specific::Specific;
pub use standard::is_standard;
pub use system::describe_values;
pub use table::{Function, Procedure, Subroutine, function, subroutine};
