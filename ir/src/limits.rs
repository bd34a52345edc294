//! The most that a source may hold. Past these it is refused, so that no phase runs out of stack or time.

/// Characters in one statement, blanks and the insides of strings aside.
pub const STATEMENT_LENGTH: usize = 200_000;
/// Operators and parentheses above any one operand. A sum of n terms is n deep.
pub const EXPRESSION_DEPTH: u32 = 5_000;
/// `DO`, `IF`, `SELECT CASE` and directive blocks inside one another.
pub const BLOCK_DEPTH: usize = 250;
/// `ELSE IF` and `CASE` branches that come before a statement in the constructs around it.
pub const BRANCHES: usize = 5_000;
/// Files that include one another.
pub const INCLUDE_DEPTH: usize = 32;
/// Files that one `INCLUDE` line brings in, directly or not.
pub const INCLUDED_FILES: usize = 1_000;
/// Operands that the statement functions of one statement expand to.
pub const INLINED_OPERANDS: usize = 200_000;
/// Trips of the implied `DO` loops of one `DATA` statement.
pub const DATA_TRIPS: u64 = 10_000_000;
/// Elements of a constant array.
pub const CONSTANT_ELEMENTS: i64 = 1 << 20;
/// Dimensions of an array.
pub const RANK: usize = 15;
/// The length of a character constant, also when it is padded to its variable's length.
pub const CONSTANT_LENGTH: i64 = 1 << 24;
/// The size of a variable, which is that of a process's address space.
pub const VARIABLE_BYTES: u64 = 1 << 47;
