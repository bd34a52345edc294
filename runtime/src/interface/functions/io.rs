//! Input and output. A statement is a run of calls, in this order:
//!
//! 1. One call that begins it, such as `WRITE_LIST` or `OPEN_BEGIN`. Unit `*` is 5 or 6.
//! 2. Its specifiers, in any order: `IO_HANDLE`, `IO_OPTION`, `IO_NUMBER` and so on.
//! 3. One call for each item. Any code may stand between them, other statements too.
//! 4. `IO_END`, or `IO_END_INTERNAL` for a write to an internal file.
//! 5. If it has `ERR=`, `END=` or `IOSTAT=`: `IO_STATUS` and the jumps.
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

#[macro_export]
macro_rules! io_functions {
    ($declare:ident) => { $declare! {
        WRITE_LIST: Output fn oxy_write_list(unit: i32, at: In[n]) =
            calls::write_list(io(), unit, view(at, n));
        /// The format is the text of a `FORMAT` statement from `(` to `)`, or a character value.
        WRITE_FORMATTED: Output fn oxy_write_formatted(unit: i32, format: In[n], at: In[m]) =
            calls::write_formatted(io(), unit, view(format, n), view(at, m));
        WRITE_UNFORMATTED: Output fn oxy_write_unformatted(unit: i32, at: In[n]) =
            calls::write_unformatted(io(), unit, view(at, n));
        /// Its items are calls of [`NAMELIST_PUT`].
        WRITE_NAMELIST: Output fn oxy_write_namelist(unit: i32, group: In[n], at: In[m]) =
            calls::write_namelist(io(), unit, view(group, n), view(at, m));
        READ_LIST: Outside fn oxy_read_list(unit: i32, at: In[n]) = calls::read_list(io(), unit, view(at, n));
        READ_FORMATTED: Outside fn oxy_read_formatted(unit: i32, format: In[n], at: In[m]) =
            calls::read_formatted(io(), unit, view(format, n), view(at, m));
        READ_UNFORMATTED: Outside fn oxy_read_unformatted(unit: i32, at: In[n]) =
            calls::read_unformatted(io(), unit, view(at, n));
        /// Its items are a [`NAMELIST_DECLARE`] for each variable, and then a [`NAMELIST_GET`] for each.
        READ_NAMELIST: Outside fn oxy_read_namelist(unit: i32, group: In[n], at: In[m]) =
            calls::read_namelist(io(), unit, view(group, n), view(at, m));
        OPEN_BEGIN: Outside fn oxy_open_begin(unit: i32, at: In[n]) =
            calls::open_begin(io(), unit, view(at, n));
        CLOSE_BEGIN: Outside fn oxy_close_begin(unit: i32, at: In[n]) =
            calls::close_begin(io(), unit, view(at, n));
        REWIND_BEGIN: Outside fn oxy_rewind_begin(unit: i32, at: In[n]) =
            calls::rewind_begin(io(), unit, view(at, n));
        BACKSPACE_BEGIN: Outside fn oxy_backspace_begin(unit: i32, at: In[n]) =
            calls::backspace_begin(io(), unit, view(at, n));
        ENDFILE_BEGIN: Outside fn oxy_endfile_begin(unit: i32, at: In[n]) =
            calls::endfile_begin(io(), unit, view(at, n));
        /// The `FLUSH` statement. `CALL FLUSH` is [`FLUSH_UNIT`].
        FLUSH_BEGIN: Output fn oxy_flush_begin(unit: i32, at: In[n]) =
            calls::flush_begin(io(), unit, view(at, n));
        /// Its items are calls of [`INQUIRE_TEXT`], [`INQUIRE_NUMBER`] and [`INQUIRE_LOGICAL`].
        INQUIRE_UNIT: Outside fn oxy_inquire_unit(unit: i32, at: In[n]) =
            calls::inquire_unit(io(), unit, view(at, n));
        /// As [`INQUIRE_UNIT`].
        INQUIRE_FILE: Outside fn oxy_inquire_file(name: In[n], at: In[m]) =
            calls::inquire_file(io(), view(name, n), view(at, m));
        /// A unit number for `NEWUNIT=`, to be got before [`OPEN_BEGIN`].
        NEW_UNIT: Outside fn oxy_new_unit() -> i32 = calls::new_unit(io());

        /// The conditions that the program handles itself: [`HANDLE_ERR`] and the like, or-ed together.
        IO_HANDLE: Output fn oxy_io_handle(conditions: i32) = calls::io_handle(io(), conditions);
        /// A character specifier, by its lower-case keyword: `file`, `status`, `access`, `form`, `blank`,
        /// `position`, `action`, `delim`, `pad`, `convert`, `decimal`, `encoding` or `advance`.
        /// An internal file has an `encoding` if it is of kind 4.
        IO_OPTION: Output fn oxy_io_option(keyword: In[n], value: In[m]) =
            calls::io_option(io(), view(keyword, n), view(value, m));
        /// An integer specifier, by its lower-case keyword: `rec`, `recl` or `pos`.
        IO_NUMBER: Output fn oxy_io_number(keyword: In[n], value: i64) =
            calls::io_number(io(), view(keyword, n), value);
        /// A format held in a whole array of any type, or in a variable that is not character. It
        /// replaces the empty format that the statement began with. With a negative size, which is
        /// for an assumed-size array, the format's closing parenthesis ends it.
        IO_FORMAT_ARRAY: Output fn oxy_io_format_array(format: In, bytes: i64) =
            calls::set_format(io(), &mut (0..bytes as usize).map(|at| *format.add(at)));
        /// The internal file to read: a whole array and its number of elements, or a string and 1.
        IO_READ_INTERNAL: Outside fn oxy_io_read_internal(file: In[length], records: i64) =
            calls::io_read_internal(io(), view(file, length * records), length, records);
        /// The shape of the internal file to write, which only [`IO_END_INTERNAL`] names.
        IO_WRITE_INTERNAL: Output fn oxy_io_write_internal(length: i64, records: i64) =
            calls::io_write_internal(io(), length, records);

        WRITE_INT1: Output fn oxy_write_int1(value: i8) = calls::write_int1(io(), value);
        WRITE_INT2: Output fn oxy_write_int2(value: i16) = calls::write_int2(io(), value);
        WRITE_INT4: Output fn oxy_write_int4(value: i32) = calls::write_int4(io(), value);
        WRITE_INT8: Output fn oxy_write_int8(value: i64) = calls::write_int8(io(), value);
        WRITE_LOGICAL1: Output fn oxy_write_logical1(value: Logical1) = calls::write_logical1(io(), value);
        WRITE_LOGICAL2: Output fn oxy_write_logical2(value: Logical2) = calls::write_logical2(io(), value);
        WRITE_LOGICAL4: Output fn oxy_write_logical4(value: Logical4) = calls::write_logical4(io(), value);
        WRITE_LOGICAL8: Output fn oxy_write_logical8(value: Logical8) = calls::write_logical8(io(), value);
        WRITE_REAL4: Output fn oxy_write_real4(value: f32) = calls::write_real4(io(), value);
        WRITE_REAL8: Output fn oxy_write_real8(value: f64) = calls::write_real8(io(), value);
        WRITE_COMPLEX4: Output fn oxy_write_complex4(real: f32, imaginary: f32) =
            calls::write_complex4(io(), real, imaginary);
        WRITE_COMPLEX8: Output fn oxy_write_complex8(real: f64, imaginary: f64) =
            calls::write_complex8(io(), real, imaginary);
        WRITE_REAL10: Output fn oxy_write_real10(value: F80) = calls::write_wide(io(), 210, &[value.to_bits()]);
        WRITE_REAL16: Output fn oxy_write_real16(value: F128) = calls::write_wide(io(), 216, &[value.to_bits()]);
        WRITE_COMPLEX10: Output fn oxy_write_complex10(real: F80, imaginary: F80) =
            calls::write_wide(io(), 310, &[real, imaginary].map(F80::to_bits));
        WRITE_COMPLEX16: Output fn oxy_write_complex16(real: F128, imaginary: F128) =
            calls::write_wide(io(), 316, &[real, imaginary].map(F128::to_bits));
        /// One string, or a Hollerith constant.
        WRITE_TEXT: Output fn oxy_write_text(value: In[n]) = calls::write_text(io(), view(value, n));
        /// One of kind 4.
        WRITE_UCS4: Output fn oxy_write_ucs4(value: In[n]) = calls::write_ucs4(io(), view(value, n));
        /// `count` elements of a whole array that is not character, after the first `skip`. The code
        /// is its [`type_code`]. It also serves an implied `DO` over consecutive elements.
        WRITE_ARRAY: Output fn oxy_write_array(array: In, code: i32, skip: i64, count: i64) =
            calls::write_array(io(), run(array, element_size(code), skip, count), code, 0, count);
        /// As [`WRITE_ARRAY`], for a whole character array.
        WRITE_TEXT_ARRAY: Output fn oxy_write_text_array(array: In[length], skip: i64, count: i64) =
            calls::write_text_array(io(), run(array, length, skip, count), length, 0, count);

        READ_INT1: Outside fn oxy_read_int1(item: InOut) = calls::read_int1(io(), view_mut(item, 1));
        READ_INT2: Outside fn oxy_read_int2(item: InOut) = calls::read_int2(io(), view_mut(item, 2));
        READ_INT4: Outside fn oxy_read_int4(item: InOut) = calls::read_int4(io(), view_mut(item, 4));
        READ_INT8: Outside fn oxy_read_int8(item: InOut) = calls::read_int8(io(), view_mut(item, 8));
        READ_LOGICAL1: Outside fn oxy_read_logical1(item: InOut) =
            calls::read_logical1(io(), view_mut(item, 1));
        READ_LOGICAL2: Outside fn oxy_read_logical2(item: InOut) =
            calls::read_logical2(io(), view_mut(item, 2));
        READ_LOGICAL4: Outside fn oxy_read_logical4(item: InOut) =
            calls::read_logical4(io(), view_mut(item, 4));
        READ_LOGICAL8: Outside fn oxy_read_logical8(item: InOut) =
            calls::read_logical8(io(), view_mut(item, 8));
        READ_REAL4: Outside fn oxy_read_real4(item: InOut) = calls::read_real4(io(), view_mut(item, 4));
        READ_REAL8: Outside fn oxy_read_real8(item: InOut) = calls::read_real8(io(), view_mut(item, 8));
        READ_COMPLEX4: Outside fn oxy_read_complex4(item: InOut) =
            calls::read_complex4(io(), view_mut(item, 8));
        READ_COMPLEX8: Outside fn oxy_read_complex8(item: InOut) =
            calls::read_complex8(io(), view_mut(item, 16));
        READ_REAL10: Outside fn oxy_read_real10(item: InOut) = calls::read_array(io(), view_mut(item, 16), 210, 0, 1);
        READ_REAL16: Outside fn oxy_read_real16(item: InOut) = calls::read_array(io(), view_mut(item, 16), 216, 0, 1);
        READ_COMPLEX10: Outside fn oxy_read_complex10(item: InOut) = calls::read_array(io(), view_mut(item, 32), 310, 0, 1);
        READ_COMPLEX16: Outside fn oxy_read_complex16(item: InOut) = calls::read_array(io(), view_mut(item, 32), 316, 0, 1);
        READ_UCS4: Outside fn oxy_read_ucs4(item: InOut[n]) = calls::read_ucs4(io(), view_mut(item, n));
        READ_TEXT: Outside fn oxy_read_text(item: InOut[n]) = calls::read_text(io(), view_mut(item, n));
        /// As [`WRITE_ARRAY`].
        READ_ARRAY: Outside fn oxy_read_array(array: InOut, code: i32, skip: i64, count: i64) =
            calls::read_array(io(), run_mut(array, element_size(code), skip, count), code, 0, count);
        READ_TEXT_ARRAY: Outside fn oxy_read_text_array(array: InOut[length], skip: i64, count: i64) =
            calls::read_text_array(io(), run_mut(array, length, skip, count), length, 0, count);

        /// Writes a scalar or whole array of any type, passed as `Arg::Ref`. It has a [`type_code`],
        /// the size of one element in bytes, and the lower and upper bound of each dimension in turn.
        /// A component has a name such as `a(#)%x`. Each `#` is a subscript, which comes first as a dimension of one element.
        NAMELIST_PUT: Output fn oxy_namelist_put(
            name: In[n], variable: In, code: i32, size: i64, bounds: Words[count]
        ) = {
            let variable = view(variable, variable_size(size, bounds) as i64);
            calls::namelist_put(io(), view(name, n), variable, code, size, bounds)
        };
        /// Describes a variable as [`NAMELIST_PUT`] does.
        NAMELIST_DECLARE: Outside fn oxy_namelist_declare(
            name: In[n], code: i32, size: i64, bounds: Words[count]
        ) = calls::namelist_declare(io(), view(name, n), code, size, bounds);
        /// Stores what the input gives for a declared variable. They are asked for in the order of their declarations.
        NAMELIST_GET: Outside fn oxy_namelist_get(name: In[n], variable: InOut) =
            calls::collect_namelist(io(), view(name, n), &mut |place, value| {
            view_mut(variable.add(place.start), place.len() as i64).copy_from_slice(value)
        });

        /// These two stand round the call of a procedure that transfers an item, which is made if the first says so.
        /// `numbers` has room for 3 more than [`MOST_DEFINED`]. The program must be on one PE.
        IO_CHILD_BEGIN: Outside fn oxy_io_child_begin(iotype: InOut[n], numbers: InOut) -> Logical4 =
            calls::io_child_begin(io(), view_mut(iotype, n), view_mut(numbers, 4 * (3 + $crate::interface::codes::MOST_DEFINED)));
        IO_CHILD_END: Outside fn oxy_io_child_end(status: i32, message: In[n]) =
            calls::io_child_end(io(), status, view(message, n));

        /// By lower-case keyword: `name`, `access`, `sequential`, `direct`, `stream`, `form`, `formatted`,
        /// `unformatted`, `blank`, `position`, `action`, `read`, `write`, `readwrite`, `delim`, `pad`, `convert`,
        /// `decimal` or `encoding`.
        INQUIRE_TEXT: Outside fn oxy_inquire_text(keyword: In[n], answer: InOut[m]) =
            calls::inquire_text(io(), view(keyword, n), view_mut(answer, m));
        /// `number`, `recl`, `nextrec`, `size` or `pos`.
        INQUIRE_NUMBER: Outside fn oxy_inquire_number(keyword: In[n]) -> i64 =
            calls::inquire_number(io(), view(keyword, n));
        /// `exist`, `opened` or `named`.
        INQUIRE_LOGICAL: Outside fn oxy_inquire_logical(keyword: In[n]) -> Logical4 =
            calls::inquire_logical(io(), view(keyword, n));

        /// Whether the `READ` has met an error that it handles. An implied `DO` asks before each pass and
        /// is left if so. At the end of the file it runs on, which leaves its variable as gfortran does.
        IO_FAILED: Outside fn oxy_io_failed() -> Logical4 = calls::io_failed(io());
        IO_END: Output fn oxy_io_end() = calls::io_end(io());
        /// Ends a write to an internal file, and stores the records written.
        IO_END_INTERNAL: Output fn oxy_io_end_internal(file: InOut[length], records: i64) =
            calls::io_end_internal(io(), view_mut(file, length * records), length, records);
        /// The `SIZE=` value of the formatted `READ` that has just ended.
        IO_SIZE: Outside fn oxy_io_size() -> i64 = calls::io_size(io());
        /// The `IOSTAT=` value of the statement that has just ended, which had an [`IO_HANDLE`].
        IO_STATUS: Output fn oxy_io_status() -> i32 = calls::io_status(io());
        /// Its `IOMSG=` text, stored only if it failed.
        IO_MESSAGE: Output fn oxy_io_message(message: InOut[n]) =
            calls::io_message(io(), view_mut(message, n));
    }};
}
