//! The statements that move no data. Each function must be given the parameters of its own kind of statement.

use super::parameters::Text::{self, AddressFirst, LengthFirst};
use super::{Parameters, check_unit};
use crate::foreign::Foreign;
use crate::io::{Io, calls};

/// Each specifier's keyword, the bit that says that it is given, and its place.
const OPEN: &[(&str, u32, Text)] = &[
    ("file", 8, LengthFirst(1)),
    ("status", 9, AddressFirst(3)),
    ("access", 10, LengthFirst(5)),
    ("form", 11, AddressFirst(7)),
    ("blank", 12, LengthFirst(9)),
    ("position", 13, AddressFirst(11)),
    ("action", 14, LengthFirst(13)),
    ("delim", 15, AddressFirst(15)),
    ("pad", 16, LengthFirst(17)),
    ("convert", 17, AddressFirst(19)),
    ("decimal", 18, LengthFirst(21)),
    ("encoding", 19, AddressFirst(23)),
    ("round", 20, LengthFirst(25)),
    ("sign", 21, AddressFirst(27)),
    ("carriagecontrol", 25, LengthFirst(33)),
];
/// A bit and a word.
const RECL: (u32, usize) = (7, 0);
const NEWUNIT: (u32, usize) = (23, 31);
const READONLY: (u32, usize) = (24, 32);

pub const CLOSE: &[(&str, u32, Text)] = &[("status", 7, AddressFirst(0))];

/// The bits from 32 on are in a word of their own, which bit 31 announces.
const MORE_FLAGS: (u32, usize) = (31, 41);
const INQUIRED_FILE: (u32, Text) = (14, AddressFirst(7));
const INQUIRED_LOGICALS: [(&str, u32, usize); 3] = [("exist", 7, 0), ("opened", 8, 1), ("named", 10, 3)];
const INQUIRED_UNIT: (u32, usize) = (9, 2);
const INQUIRED_PENDING: (u32, usize) = (37, 52);
const INQUIRED_NUMBERS: [(&str, u32, usize); 4] =
    [("nextrec", 11, 4), ("recl", 12, 5), ("pos", 13, 6), ("size", 38, 53)];
const INQUIRED_TEXTS: &[(&str, u32, Text)] = &[
    ("access", 15, LengthFirst(9)),
    ("form", 16, AddressFirst(11)),
    ("blank", 17, LengthFirst(13)),
    ("position", 18, AddressFirst(15)),
    ("action", 19, LengthFirst(17)),
    ("delim", 20, AddressFirst(19)),
    ("pad", 21, LengthFirst(21)),
    ("name", 22, AddressFirst(23)),
    ("sequential", 23, LengthFirst(25)),
    ("direct", 24, AddressFirst(27)),
    ("formatted", 25, LengthFirst(29)),
    ("unformatted", 26, AddressFirst(31)),
    ("read", 27, LengthFirst(33)),
    ("write", 28, AddressFirst(35)),
    ("readwrite", 29, LengthFirst(37)),
    ("convert", 30, AddressFirst(39)),
    ("asynchronous", 32, AddressFirst(42)),
    ("decimal", 33, LengthFirst(44)),
    ("encoding", 34, AddressFirst(46)),
    ("round", 35, LengthFirst(48)),
    ("sign", 36, AddressFirst(50)),
    ("stream", 40, AddressFirst(55)),
];

/// A statement that has only string specifiers.
pub unsafe fn simple(
    cx: &'static Foreign,
    block: Parameters,
    begin: fn(Io, i32, &[u8]),
    specifiers: &[(&str, u32, Text)],
) {
    let at = block.at();
    check_unit(cx, block.unit(), &at);
    super::serve(cx, || {
        begin(cx.io(), block.unit(), &at);
        // SAFETY: the caller's promise.
        unsafe { block.pass_on(cx, specifiers) };
        calls::io_end(cx.io());
        block.conclude(cx);
    });
}

pub unsafe fn open(cx: &'static Foreign, block: Parameters) {
    let (unit, at) = (if block.has(NEWUNIT.0) { calls::new_unit(cx.io()) } else { block.unit() }, block.at());
    check_unit(cx, unit, &at);
    super::serve(cx, || {
        calls::open_begin(cx.io(), unit, &at);
        // SAFETY: the caller's promise, and the tables above.
        unsafe {
            block.pass_on(cx, OPEN);
            if block.has(RECL.0) {
                calls::io_number(cx.io(), b"recl", block.word(RECL.1));
            }
            if block.has(READONLY.0) && block.word::<i32>(READONLY.1) != 0 {
                calls::io_option(cx.io(), b"action", b"read");
            }
            calls::io_end(cx.io());
            block.answer(block.has(NEWUNIT.0) && calls::io_status(cx.io()) == 0, NEWUNIT.1, || unit);
        }
        block.conclude(cx);
    });
}

pub unsafe fn inquire(cx: &'static Foreign, block: Parameters) {
    let at = block.at();
    check_unit(cx, block.unit(), &at);
    // SAFETY: the caller's promise, and the tables above.
    super::serve(cx, || unsafe {
        let more: u32 = if block.has(MORE_FLAGS.0) { block.word(MORE_FLAGS.1) } else { 0 };
        let has = |bit: u32| bit.checked_sub(32).map_or_else(|| block.has(bit), |bit| more >> bit & 1 != 0);
        match has(INQUIRED_FILE.0) {
            true => calls::inquire_file(cx.io(), block.text(INQUIRED_FILE.1), &at),
            false => calls::inquire_unit(cx.io(), block.unit(), &at),
        }
        block.pass_on(cx, &[]);
        for (keyword, bit, index) in INQUIRED_LOGICALS {
            block.answer(has(bit), index, || calls::inquire_logical(cx.io(), keyword.as_bytes()));
        }
        for (keyword, bit, index) in INQUIRED_NUMBERS {
            block.answer(has(bit), index, || calls::inquire_number(cx.io(), keyword.as_bytes()));
        }
        block.answer(has(INQUIRED_UNIT.0), INQUIRED_UNIT.1, || {
            calls::inquire_number(cx.io(), b"number") as i32
        });
        block.answer(has(INQUIRED_PENDING.0), INQUIRED_PENDING.1, || 0_i32);
        for &(keyword, _, text) in INQUIRED_TEXTS.iter().filter(|specifier| has(specifier.1)) {
            let (start, len) = block.span(text);
            calls::inquire_text(cx.io(), keyword.as_bytes(), std::slice::from_raw_parts_mut(start, len));
        }
        calls::io_end(cx.io());
        block.conclude(cx);
    });
}
