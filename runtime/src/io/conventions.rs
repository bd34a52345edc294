//! What the flags of the main program settle for all input and output.

use std::cell::Cell;

thread_local! {
    /// `-fconvert=big-endian`: the byte order of a unit that `OPEN` gives none.
    pub static BIG_ENDIAN: Cell<bool> = const { Cell::new(false) };
    /// `-fno-sign-zero`: a real that prints as zero has no minus sign.
    pub static UNSIGNED_ZERO: Cell<bool> = const { Cell::new(false) };
}

pub fn io_conventions(big_endian: i32, unsigned_zero: i32) {
    BIG_ENDIAN.set(big_endian != 0);
    UNSIGNED_ZERO.set(unsigned_zero != 0);
}
