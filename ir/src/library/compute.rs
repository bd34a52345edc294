//! Character operations, and the numeric intrinsics that the IR has no operator for.

use super::{BOOL, DOUBLE, Effect, INT, LONG, REAL, RuntimeFn, TEXT};
use crate::Intent::{In, InOut, Out};
use crate::Param::{Address, Text, Value};

functions! {
    /// Cuts, or pads with blanks. The two may overlap. Of a substring, only that is overwritten.
    TEXT_ASSIGN: Pure fn text_assign(target: Text(Out), value: TEXT);
    /// Assigns `left // right`. All three may overlap. Longer chains go through temporaries.
    TEXT_CONCAT: Pure fn text_concat(target: Text(Out), left: TEXT, right: TEXT);
    /// -1, 0 or 1, in byte order with the shorter padded. It serves `LGE` and its kin too.
    TEXT_COMPARE: Pure fn text_compare(left: TEXT, right: TEXT) -> INT;
    TEXT_INDEX: Pure fn text_index(text: TEXT, part: TEXT, back: Value(BOOL)) -> INT;
    TEXT_SCAN: Pure fn text_scan(text: TEXT, set: TEXT, back: Value(BOOL)) -> INT;
    TEXT_VERIFY: Pure fn text_verify(text: TEXT, set: TEXT, back: Value(BOOL)) -> INT;
    /// `LEN_TRIM` and `LNBLNK`. `TRIM(s)` is the substring that ends there.
    TEXT_LEN_TRIM: Pure fn text_len_trim(text: TEXT) -> INT;
    /// `ICHAR` and `IACHAR`: the first byte, from 0 to 255.
    TEXT_ICHAR: Pure fn text_ichar(text: TEXT) -> INT;
    /// Assigns `CHAR(code)` or `ACHAR(code)`.
    TEXT_CHAR: Pure fn text_char(target: Text(Out), code: Value(INT));
    /// Assigns `ADJUSTL(value)`. The two may overlap.
    TEXT_ADJUSTL: Pure fn text_adjustl(target: Text(Out), value: TEXT);
    /// As [`TEXT_ADJUSTL`].
    TEXT_ADJUSTR: Pure fn text_adjustr(target: Text(Out), value: TEXT);
    /// Assigns `REPEAT(value, count)`. The two may overlap.
    TEXT_REPEAT: Pure fn text_repeat(target: Text(Out), value: TEXT, count: Value(LONG));

    /// For every kind: widen the value, give its width in bits if there is no size, and narrow the result.
    ISHFTC: Pure fn ishftc(value: Value(LONG), shift: Value(INT), size: Value(INT)) -> LONG;
    /// Of the low `bits` bits of a widened value.
    POPCNT: Pure fn popcnt(value: Value(LONG), bits: Value(INT)) -> INT;
    /// As [`POPCNT`].
    LEADZ: Pure fn leadz(value: Value(LONG), bits: Value(INT)) -> INT;
    /// As [`POPCNT`].
    TRAILZ: Pure fn trailz(value: Value(LONG), bits: Value(INT)) -> INT;
    /// Copies the first bytes of one scalar over those of another.
    TRANSFER: Pure fn transfer(target: Address(InOut), source: Address(In), bytes: Value(LONG));
    EXPONENT: Pure fn exponent(x: Value(DOUBLE)) -> INT;
    SCALE: Pure fn scale(x: Value(DOUBLE), power: Value(INT)) -> DOUBLE;
    /// The next real of that kind, upwards unless the direction is negative.
    NEAREST: Pure fn nearest(x: Value(DOUBLE), direction: Value(DOUBLE), kind: Value(INT)) -> DOUBLE;
    SIND: Pure fn sind(degrees: Value(DOUBLE)) -> DOUBLE;
    COSD: Pure fn cosd(degrees: Value(DOUBLE)) -> DOUBLE;
    TAND: Pure fn tand(degrees: Value(DOUBLE)) -> DOUBLE;
    /// `BESJ0`, `BESJ1`, `BESJN` and their other spellings.
    BESSEL_J: Pure fn bessel_j(order: Value(INT), x: Value(DOUBLE)) -> DOUBLE;
    /// `BESY0`, `BESY1`, `BESYN` and their other spellings.
    BESSEL_Y: Pure fn bessel_y(order: Value(INT), x: Value(DOUBLE)) -> DOUBLE;
    ERFC_SCALED: Pure fn erfc_scaled(x: Value(DOUBLE)) -> DOUBLE;
    /// This and the rest work in single precision throughout, which gives gfortran's last bit.
    BESSEL_J4: Pure fn bessel_j4(order: Value(INT), x: Value(REAL)) -> REAL;
    BESSEL_Y4: Pure fn bessel_y4(order: Value(INT), x: Value(REAL)) -> REAL;
    SIND4: Pure fn sind4(degrees: Value(REAL)) -> REAL;
    COSD4: Pure fn cosd4(degrees: Value(REAL)) -> REAL;
    TAND4: Pure fn tand4(degrees: Value(REAL)) -> REAL;
    ERFC_SCALED4: Pure fn erfc_scaled4(x: Value(REAL)) -> REAL;
}
