//! Input and output. A statement is a run of calls, in this order:
//!
//! 1. One call that begins it, such as [`WRITE_LIST`] or [`OPEN_BEGIN`]. Unit `*` is 5 or 6.
//! 2. Its specifiers, in any order: [`IO_HANDLE`], [`IO_OPTION`], [`IO_NUMBER`] and so on.
//! 3. One call for each item. Any code may stand between them, other statements too.
//! 4. [`IO_END`], or [`IO_END_INTERNAL`] for a write to an internal file.
//! 5. If it has `ERR=`, `END=` or `IOSTAT=`: [`IO_STATUS`] and the jumps.
//!
//! ```text
//! print *, 'x =', x                  read (line, '(i5)', err=9) n
//!
//! write_list(6, "a.f:3")             read_formatted(INTERNAL_UNIT, "(i5)", "a.f:4")
//! write_text("x =")                  io_read_internal(line, 1)
//! write_real8(x)                     io_handle(HANDLE_ERR)
//! io_end()                           read_int4(n)
//!                                    io_end()
//!                                    status = io_status(); if status > 0 goto 9
//! ```
//!
//! After a handled error the remaining item calls do nothing. An error that is not handled ends
//! the program. No function keeps an address past its own return.

use super::{BOOL, DOUBLE, Effect, INT, LONG, REAL, RuntimeFn, TEXT, Type};
use crate::Intent::{In, InOut};
use crate::Param::{Address, Text, Value, Words};

/// The unit to begin with when the file is internal.
pub const INTERNAL_UNIT: i64 = -1;

/// For [`IO_HANDLE`]: `ERR=`, taken when the status is positive.
pub const HANDLE_ERR: i64 = 1;
/// `END=`, taken when the status is -1.
pub const HANDLE_END: i64 = 2;
/// `EOR=`, taken when the status is -2.
pub const HANDLE_EOR: i64 = 4;
/// `IOSTAT=`.
pub const HANDLE_ALL: i64 = 7;

functions! {
    WRITE_LIST: Output fn write_list(unit: Value(INT), at: TEXT);
    /// The format is the text of a `FORMAT` statement from `(` to `)`, or a character value.
    WRITE_FORMATTED: Output fn write_formatted(unit: Value(INT), format: TEXT, at: TEXT);
    WRITE_UNFORMATTED: Output fn write_unformatted(unit: Value(INT), at: TEXT);
    /// Its items are calls of [`NAMELIST_PUT`].
    WRITE_NAMELIST: Output fn write_namelist(unit: Value(INT), group: TEXT, at: TEXT);
    READ_LIST: Outside fn read_list(unit: Value(INT), at: TEXT);
    READ_FORMATTED: Outside fn read_formatted(unit: Value(INT), format: TEXT, at: TEXT);
    READ_UNFORMATTED: Outside fn read_unformatted(unit: Value(INT), at: TEXT);
    /// Its items are a [`NAMELIST_DECLARE`] for each variable, and then a [`NAMELIST_GET`] for each.
    READ_NAMELIST: Outside fn read_namelist(unit: Value(INT), group: TEXT, at: TEXT);
    OPEN_BEGIN: Outside fn open_begin(unit: Value(INT), at: TEXT);
    CLOSE_BEGIN: Outside fn close_begin(unit: Value(INT), at: TEXT);
    REWIND_BEGIN: Outside fn rewind_begin(unit: Value(INT), at: TEXT);
    BACKSPACE_BEGIN: Outside fn backspace_begin(unit: Value(INT), at: TEXT);
    ENDFILE_BEGIN: Outside fn endfile_begin(unit: Value(INT), at: TEXT);
    /// The `FLUSH` statement. `CALL FLUSH` is [`FLUSH_UNIT`](super::FLUSH_UNIT).
    FLUSH_BEGIN: Output fn flush_begin(unit: Value(INT), at: TEXT);
    /// Its items are calls of [`INQUIRE_TEXT`], [`INQUIRE_NUMBER`] and [`INQUIRE_LOGICAL`].
    INQUIRE_UNIT: Outside fn inquire_unit(unit: Value(INT), at: TEXT);
    /// As [`INQUIRE_UNIT`].
    INQUIRE_FILE: Outside fn inquire_file(name: TEXT, at: TEXT);
    /// A unit number for `NEWUNIT=`, to be got before [`OPEN_BEGIN`].
    NEW_UNIT: Outside fn new_unit() -> INT;

    /// The conditions that the program handles itself: [`HANDLE_ERR`] and the like, or-ed together.
    IO_HANDLE: Output fn io_handle(conditions: Value(INT));
    /// A character specifier, by its lower-case keyword: `file`, `status`, `access`, `form`, `blank`,
    /// `position`, `action`, `delim`, `pad`, `convert`, `decimal`, `encoding` or `advance`.
    IO_OPTION: Output fn io_option(keyword: TEXT, value: TEXT);
    /// An integer specifier, by its lower-case keyword: `rec`, `recl` or `pos`.
    IO_NUMBER: Output fn io_number(keyword: TEXT, value: Value(LONG));
    /// A format held in a whole array of any type, or in a variable that is not character. It
    /// replaces the empty format that the statement began with. With a negative size, which is
    /// for an assumed-size array, the format's closing parenthesis ends it.
    IO_FORMAT_ARRAY: Output fn io_format_array(format: Address(In), bytes: Value(LONG));
    /// The internal file to read: a whole array and its number of elements, or a string and 1.
    IO_READ_INTERNAL: Outside fn io_read_internal(file: TEXT, records: Value(LONG));
    /// The shape of the internal file to write, which only [`IO_END_INTERNAL`] names.
    IO_WRITE_INTERNAL: Output fn io_write_internal(length: Value(LONG), records: Value(LONG));

    WRITE_INT1: Output fn write_int1(value: Value(Type::Int(1)));
    WRITE_INT2: Output fn write_int2(value: Value(Type::Int(2)));
    WRITE_INT4: Output fn write_int4(value: Value(INT));
    WRITE_INT8: Output fn write_int8(value: Value(LONG));
    WRITE_LOGICAL1: Output fn write_logical1(value: Value(Type::Logical(1)));
    WRITE_LOGICAL2: Output fn write_logical2(value: Value(Type::Logical(2)));
    WRITE_LOGICAL4: Output fn write_logical4(value: Value(BOOL));
    WRITE_LOGICAL8: Output fn write_logical8(value: Value(Type::Logical(8)));
    WRITE_REAL4: Output fn write_real4(value: Value(REAL));
    WRITE_REAL8: Output fn write_real8(value: Value(DOUBLE));
    WRITE_COMPLEX4: Output fn write_complex4(real: Value(REAL), imaginary: Value(REAL));
    WRITE_COMPLEX8: Output fn write_complex8(real: Value(DOUBLE), imaginary: Value(DOUBLE));
    /// One string, or a Hollerith constant.
    WRITE_TEXT: Output fn write_text(value: TEXT);
    /// `count` elements of a whole array that is not character, after the first `skip`. The code
    /// is its [`type_code`]. It also serves an implied `DO` over consecutive elements.
    WRITE_ARRAY: Output fn write_array(array: Address(In), code: Value(INT), skip: Value(LONG), count: Value(LONG));
    /// As [`WRITE_ARRAY`], for a whole character array.
    WRITE_TEXT_ARRAY: Output fn write_text_array(array: TEXT, skip: Value(LONG), count: Value(LONG));

    READ_INT1: Outside fn read_int1(item: Address(InOut));
    READ_INT2: Outside fn read_int2(item: Address(InOut));
    READ_INT4: Outside fn read_int4(item: Address(InOut));
    READ_INT8: Outside fn read_int8(item: Address(InOut));
    READ_LOGICAL1: Outside fn read_logical1(item: Address(InOut));
    READ_LOGICAL2: Outside fn read_logical2(item: Address(InOut));
    READ_LOGICAL4: Outside fn read_logical4(item: Address(InOut));
    READ_LOGICAL8: Outside fn read_logical8(item: Address(InOut));
    READ_REAL4: Outside fn read_real4(item: Address(InOut));
    READ_REAL8: Outside fn read_real8(item: Address(InOut));
    READ_COMPLEX4: Outside fn read_complex4(item: Address(InOut));
    READ_COMPLEX8: Outside fn read_complex8(item: Address(InOut));
    READ_TEXT: Outside fn read_text(item: Text(InOut));
    /// As [`WRITE_ARRAY`].
    READ_ARRAY: Outside fn read_array(array: Address(InOut), code: Value(INT), skip: Value(LONG), count: Value(LONG));
    READ_TEXT_ARRAY: Outside fn read_text_array(array: Text(InOut), skip: Value(LONG), count: Value(LONG));

    /// Writes a scalar or whole array of any type, passed as `Arg::Ref`. It has a [`type_code`],
    /// the size of one element in bytes, and the lower and upper bound of each dimension in turn.
    NAMELIST_PUT: Output fn namelist_put(name: TEXT, variable: Address(In), code: Value(INT), size: Value(LONG), bounds: Words);
    /// Describes a variable as [`NAMELIST_PUT`] does.
    NAMELIST_DECLARE: Outside fn namelist_declare(name: TEXT, code: Value(INT), size: Value(LONG), bounds: Words);
    /// Stores what the input gives for a declared variable.
    NAMELIST_GET: Outside fn namelist_get(name: TEXT, variable: Address(InOut));

    /// By lower-case keyword: `name`, `access`, `sequential`, `direct`, `stream`, `form`, `formatted`,
    /// `unformatted`, `blank`, `position`, `action`, `read`, `write`, `readwrite`, `delim`, `pad`, `convert`,
    /// `decimal` or `encoding`.
    INQUIRE_TEXT: Outside fn inquire_text(keyword: TEXT, answer: Text(InOut));
    /// `number`, `recl`, `nextrec`, `size` or `pos`.
    INQUIRE_NUMBER: Outside fn inquire_number(keyword: TEXT) -> LONG;
    /// `exist`, `opened` or `named`.
    INQUIRE_LOGICAL: Outside fn inquire_logical(keyword: TEXT) -> BOOL;

    /// Whether the `READ` has met an error that it handles. An implied `DO` asks before each pass and
    /// is left if so. At the end of the file it runs on, which leaves its variable as gfortran does.
    IO_FAILED: Outside fn io_failed() -> BOOL;
    IO_END: Output fn io_end();
    /// Ends a write to an internal file, and stores the records written.
    IO_END_INTERNAL: Output fn io_end_internal(file: Text(InOut), records: Value(LONG));
    /// The `SIZE=` value of the formatted `READ` that has just ended.
    IO_SIZE: Outside fn io_size() -> LONG;
    /// The `IOSTAT=` value of the statement that has just ended, which had an [`IO_HANDLE`].
    IO_STATUS: Output fn io_status() -> INT;
    /// Its `IOMSG=` text, stored only if it failed.
    IO_MESSAGE: Output fn io_message(message: Text(InOut));
}

/// How a type is named to the runtime: 100 for integer, 200 real, 300 complex, 400 logical and
/// 500 character, plus the kind.
pub fn type_code(ty: Type) -> i64 {
    match ty {
        Type::Int(kind) => 100 + i64::from(kind),
        Type::Real(kind) => 200 + i64::from(kind),
        Type::Complex(kind) => 300 + i64::from(kind),
        Type::Logical(kind) => 400 + i64::from(kind),
        Type::Char => 501,
    }
}

/// The function that writes one item of a type. A complex value is passed as its two parts.
pub fn write_item(ty: Type) -> &'static RuntimeFn {
    item_functions(ty).0
}

/// The function that reads one item of a type.
pub fn read_item(ty: Type) -> &'static RuntimeFn {
    item_functions(ty).1
}

fn item_functions(ty: Type) -> (&'static RuntimeFn, &'static RuntimeFn) {
    match ty {
        Type::Int(1) => (&WRITE_INT1, &READ_INT1),
        Type::Int(2) => (&WRITE_INT2, &READ_INT2),
        Type::Int(4) => (&WRITE_INT4, &READ_INT4),
        Type::Int(_) => (&WRITE_INT8, &READ_INT8),
        Type::Logical(1) => (&WRITE_LOGICAL1, &READ_LOGICAL1),
        Type::Logical(2) => (&WRITE_LOGICAL2, &READ_LOGICAL2),
        Type::Logical(4) => (&WRITE_LOGICAL4, &READ_LOGICAL4),
        Type::Logical(_) => (&WRITE_LOGICAL8, &READ_LOGICAL8),
        Type::Real(4) => (&WRITE_REAL4, &READ_REAL4),
        Type::Real(_) => (&WRITE_REAL8, &READ_REAL8),
        Type::Complex(4) => (&WRITE_COMPLEX4, &READ_COMPLEX4),
        Type::Complex(_) => (&WRITE_COMPLEX8, &READ_COMPLEX8),
        Type::Char => (&WRITE_TEXT, &READ_TEXT),
    }
}
