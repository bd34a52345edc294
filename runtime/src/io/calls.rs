//! The calls that an I/O statement is compiled to: one to begin, its specifiers, its items, one to end.

use std::io::Write;
use std::ops::Range;
use std::rc::Rc;
use std::sync::atomic::Ordering::Relaxed;

use super::error::{Code, Error, Result};
use super::forwarding::{self, Call};
use super::inquire::Subject;
use super::item::Class;
use super::list::Variable;
use super::records::Internal;
use super::statement::{Statement, Verb};
use super::transfer::{Style, Transfer};
use super::{Io, State, child, environment, format, interrupts, position, routines, share, tentative};
use crate::interface::codes::INTERNAL_UNIT;
use crate::os::posix;
use crate::text::text_assign;

/// Leaves a call for later if its iteration runs ahead, or to PE 0 if this PE is running alone.
macro_rules! forward {
    ($io:ident, $call:ident, $numbers:expr, $texts:expr) => {
        if tentative::capture($io, Call::$call, &$numbers, &$texts)
            || forwarding::forward($io.pe, Call::$call, &$numbers, &$texts).is_some()
        {
            return;
        }
    };
}

fn begin(io: Io, verb: Verb, unit: i32, at: &[u8], mut style: Option<Style>) {
    // A signal's handler cannot run during a statement, so the wait for input comes before it.
    if verb == Verb::Read
        && interrupts::has_handlers()
        && let Some(descriptor) = routines::awaited_descriptor(io, unit)
    {
        flush_all(io);
        posix::await_input(descriptor);
    }
    let mut try_to_begin = |state: &mut State| {
        let is_free = !state.threads.has_taken(unit);
        is_free.then(|| {
            let mut statement = Statement::new(io.pe, verb, unit, at, style.take());
            state.statements.last_mut().into_iter().for_each(|before| statement.join(before));
            state.statements.push(statement)
        })
    };
    while io.with(&mut try_to_begin).is_none() {
        std::thread::yield_now();
    }
}

fn current(statements: &mut [Statement]) -> &mut Statement {
    statements.last_mut().expect("a statement has begun")
}

fn amend<T>(io: Io, change: impl FnOnce(&mut Statement) -> T) -> T {
    io.with(|state| change(current(&mut state.statements)))
}

#[inline]
fn step(io: Io, bytes: usize, action: impl FnOnce(&mut Transfer) -> Result<()>) {
    io.with(|state| {
        let statement = current(&mut state.statements);
        statement.item_bytes += bytes;
        statement.step(&mut state.units, action)
    })
    .unwrap_or_else(|message| forwarding::fail(io.pe, &message));
}

fn formatted(io: Io, format: &[u8]) -> Option<Style> {
    Some(Style::Format(io.with(|state| state.formats.get(format))))
}

pub fn write_list(io: Io, unit: i32, at: &[u8]) {
    forward!(io, List, [unit.into()], [at]);
    begin(io, Verb::Write, unit, at, Some(Style::List));
}

pub fn write_formatted(io: Io, unit: i32, format: &[u8], at: &[u8]) {
    forward!(io, Formatted, [unit.into()], [format, at]);
    begin(io, Verb::Write, unit, at, formatted(io, format));
}

pub fn write_unformatted(io: Io, unit: i32, at: &[u8]) {
    forward!(io, Unformatted, [unit.into()], [at]);
    begin(io, Verb::Write, unit, at, Some(Style::Unformatted));
}

pub fn write_namelist(io: Io, unit: i32, group: &[u8], at: &[u8]) {
    forward!(io, Namelist, [unit.into()], [group, at]);
    begin(io, Verb::Write, unit, at, Some(Style::Namelist(group.to_vec())));
}

pub fn read_list(io: Io, unit: i32, at: &[u8]) {
    begin(io, Verb::Read, unit, at, Some(Style::List));
}

pub fn read_formatted(io: Io, unit: i32, format: &[u8], at: &[u8]) {
    begin(io, Verb::Read, unit, at, formatted(io, format));
}

pub fn read_unformatted(io: Io, unit: i32, at: &[u8]) {
    begin(io, Verb::Read, unit, at, Some(Style::Unformatted));
}

pub fn read_namelist(io: Io, unit: i32, group: &[u8], at: &[u8]) {
    begin(io, Verb::Read, unit, at, Some(Style::Namelist(group.to_vec())));
}

macro_rules! begin_calls {
    ($($name:ident $verb:ident),*) => {$(
        pub fn $name(io: Io, unit: i32, at: &[u8]) {
            begin(io, Verb::$verb, unit, at, None);
        }
    )*};
}

begin_calls! {
    open_begin Open, close_begin Close, rewind_begin Rewind, backspace_begin Backspace,
    endfile_begin Endfile, inquire_unit Inquire
}

pub fn flush_begin(io: Io, unit: i32, at: &[u8]) {
    forward!(io, Flush, [unit.into()], [at]);
    begin(io, Verb::Flush, unit, at, None);
}

pub fn inquire_file(io: Io, name: &[u8], at: &[u8]) {
    inquire_unit(io, -1, at);
    io_option(io, b"file", name);
}

pub fn new_unit(io: Io) -> i32 {
    io.with(|state| state.units.new_number(io.pe))
}

/// The conditions that the program handles itself: 1 for errors, 2 for the end of the file and 4
/// for the end of a record.
pub fn io_handle(io: Io, conditions: i32) {
    forward!(io, Handle, [conditions.into()], []);
    amend(io, |statement| statement.handles |= i64::from(conditions));
}

pub fn io_option(io: Io, keyword: &[u8], value: &[u8]) {
    forward!(io, Option, [], [keyword, value]);
    amend(io, |statement| statement.specifiers.set_text(keyword, value));
}

pub fn io_number(io: Io, keyword: &[u8], value: i64) {
    forward!(io, Number, [value], [keyword]);
    amend(io, |statement| statement.specifiers.set_number(keyword, value));
}

/// A negative size stands for all of the array.
pub fn io_format_array(io: Io, format: &[u8], bytes: i64) {
    set_format(io, &mut format.iter().copied().take(bytes as usize));
}

pub(crate) fn set_format(io: Io, text: &mut dyn Iterator<Item = u8>) {
    let mut taken = Vec::new();
    let format = format::parse(&mut text.inspect(|&byte| taken.push(byte)));
    forward!(io, Format, [], [&taken[..]]);
    amend(io, |statement| statement.style = Some(Style::Format(format.map(Rc::new))));
}

/// The file has `records` elements of `length` characters.
pub fn io_read_internal(io: Io, file: &[u8], length: i64, records: i64) {
    let (length, count) = (length.max(0) as usize, records.max(0) as usize);
    let data = file[..length * count].to_vec();
    amend(io, |statement| statement.internal = Some(Internal { data, length, count, ..Internal::default() }));
}

pub fn io_write_internal(io: Io, length: i64, records: i64) {
    forward!(io, Internal, [length, records], []);
    let (length, count) = (length.max(0) as usize, records.max(0) as usize);
    amend(io, |statement| statement.internal = Some(Internal { length, count, ..Internal::default() }));
}

pub(super) fn write_items(io: Io, class: Class, data: &[u8], count: usize) {
    forward!(io, Items, [class as i64, count as i64], [data]);
    step(io, data.len(), |transfer| transfer.write(class, data, count));
}

fn read_items(io: Io, class: Class, data: &mut [u8], count: usize) {
    step(io, data.len(), |transfer| transfer.read(class, data, count));
}

macro_rules! item_calls {
    ($($write:ident $read:ident $class:ident $ty:ty),*) => {$(
        pub fn $write(io: Io, value: $ty) {
            write_items(io, Class::$class, &value.to_le_bytes(), 1);
        }

        pub fn $read(io: Io, item: &mut [u8]) {
            read_items(io, Class::$class, &mut item[..size_of::<$ty>()], 1);
        }
    )*};
}

item_calls! {
    write_int1 read_int1 Integer i8, write_int2 read_int2 Integer i16,
    write_int4 read_int4 Integer i32, write_int8 read_int8 Integer i64,
    write_logical1 read_logical1 Logical i8, write_logical2 read_logical2 Logical i16,
    write_logical4 read_logical4 Logical i32, write_logical8 read_logical8 Logical i64,
    write_real4 read_real4 Real f32, write_real8 read_real8 Real f64
}

pub fn write_complex4(io: Io, real: f32, imaginary: f32) {
    write_items(io, Class::Complex, [real, imaginary].map(f32::to_le_bytes).as_flattened(), 1);
}

pub fn write_complex8(io: Io, real: f64, imaginary: f64) {
    write_items(io, Class::Complex, [real, imaginary].map(f64::to_le_bytes).as_flattened(), 1);
}

/// An item whose parts have 16 bytes each.
pub fn write_wide(io: Io, code: i32, parts: &[u128]) {
    write_array(io, &parts.iter().flat_map(|part| part.to_le_bytes()).collect::<Vec<_>>(), code, 0, 1);
}

pub fn read_complex4(io: Io, item: &mut [u8]) {
    read_items(io, Class::Complex, &mut item[..8], 1);
}

pub fn read_complex8(io: Io, item: &mut [u8]) {
    read_items(io, Class::Complex, &mut item[..16], 1);
}

pub fn write_text(io: Io, value: &[u8]) {
    write_items(io, Class::Character, value, 1);
}

pub fn read_text(io: Io, item: &mut [u8]) {
    read_items(io, Class::Character, item, 1);
}

pub fn write_ucs4(io: Io, value: &[u8]) {
    write_items(io, Class::Ucs4, value, 1);
}

pub fn read_ucs4(io: Io, item: &mut [u8]) {
    read_items(io, Class::Ucs4, item, 1);
}

/// The bytes of `count` elements after the first `skip`.
fn elements(size: usize, skip: i64, count: i64) -> Range<usize> {
    if count > 0 { size * skip as usize..size * (skip + count) as usize } else { 0..0 }
}

/// The size of an element with this type code.
pub(crate) fn element_size(code: i32) -> i64 {
    Class::of_code(code).1 as i64
}

pub fn write_array(io: Io, array: &[u8], code: i32, skip: i64, count: i64) {
    let (class, size) = Class::of_code(code);
    write_items(io, class, &array[elements(size, skip, count)], count.max(0) as usize);
}

pub fn read_array(io: Io, array: &mut [u8], code: i32, skip: i64, count: i64) {
    let (class, size) = Class::of_code(code);
    read_items(io, class, &mut array[elements(size, skip, count)], count.max(0) as usize);
}

pub fn write_text_array(io: Io, array: &[u8], length: i64, skip: i64, count: i64) {
    write_items(io, Class::Character, &array[elements(length as usize, skip, count)], count.max(0) as usize);
}

pub fn read_text_array(io: Io, array: &mut [u8], length: i64, skip: i64, count: i64) {
    read_items(
        io,
        Class::Character,
        &mut array[elements(length as usize, skip, count)],
        count.max(0) as usize,
    );
}

pub fn skip_items(io: Io, code: i32, size: i64, count: i64) {
    let mut item = vec![0; size.max(0) as usize];
    (0..count).for_each(|_| read_items(io, Class::of_code(code).0, &mut item, 1));
}

/// The size of a variable whose elements have `size` bytes.
pub(crate) fn variable_size(size: i64, bounds: &[i64]) -> usize {
    bounds.chunks_exact(2).fold(size, |size, pair| size * (pair[1] - pair[0] + 1).max(0)) as usize
}

pub fn namelist_put(io: Io, name: &[u8], variable: &[u8], code: i32, size: i64, bounds: &[i64]) {
    let data = &variable[..variable_size(size, bounds)];
    forward!(io, Variable, [&[code.into(), size], bounds].concat(), [name, data]);
    step(io, 0, |transfer| match transfer {
        Transfer::NamelistOut(records, writer) => {
            let mut subscripts = bounds.iter().step_by(2);
            let spell = |&byte: &u8| match (byte == b'#').then(|| subscripts.next()).flatten() {
                Some(subscript) => subscript.to_string().into_bytes(),
                None => vec![byte],
            };
            writer.write(
                records,
                &name.iter().flat_map(spell).collect::<Vec<_>>(),
                Class::of_code(code).0,
                size as usize,
                data,
            )
        }
        _ => unreachable!("a namelist item in another kind of statement"),
    });
}

pub fn namelist_declare(io: Io, name: &[u8], code: i32, size: i64, bounds: &[i64]) {
    step(io, 0, |transfer| {
        if let Transfer::NamelistIn(_, reader) = transfer {
            reader.declare(Variable::new(name, Class::of_code(code).0, size as usize, bounds));
        }
        Ok(())
    });
}

pub fn namelist_get(io: Io, name: &[u8], variable: &mut [u8]) {
    collect_namelist(io, name, &mut |place, value| variable[place].copy_from_slice(value));
}

pub(crate) fn collect_namelist(io: Io, name: &[u8], store: &mut dyn FnMut(Range<usize>, &[u8])) {
    step(io, 0, |transfer| {
        if let Transfer::NamelistIn(records, reader) = transfer {
            reader.collect(records, name, store);
        }
        Ok(())
    });
}

/// Readies the statement for an item that a procedure transfers, and says whether that is to be called.
/// `numbers` gets the unit, the lengths of `iotype` and of `v_list`, and then that list, as 4-byte integers.
pub fn io_child_begin(io: Io, iotype: &mut [u8], numbers: &mut [u8]) -> i32 {
    /// No `OPEN` gives it.
    const FOR_INTERNAL: i32 = -3;
    let mut request = None;
    step(io, 0, |transfer| child::request(transfer).map(|given| request = Some(given)));
    let Some((text, values)) = request else { return 0 };
    let unit = amend(io, |parent| {
        *parent.child_unit.insert(if i64::from(parent.unit) == INTERNAL_UNIT {
            FOR_INTERNAL
        } else {
            parent.unit
        })
    });
    text_assign(iotype, &text);
    let all = [unit, text.len() as i32, values.len() as i32].into_iter().chain(values);
    numbers.chunks_mut(4).zip(all).for_each(|(bytes, number)| bytes.copy_from_slice(&number.to_le_bytes()));
    1
}

/// Takes what the procedure has given for `iostat` and `iomsg`.
pub fn io_child_end(io: Io, status: i32, message: &[u8]) {
    amend(io, |parent| parent.child_unit = None);
    let message = String::from_utf8_lossy(crate::text::trim(message)).into_owned();
    step(io, 0, |_| if status == 0 { Ok(()) } else { Err(Error { status, message }) });
}

fn subject(io: Io) -> Subject {
    io.with(|State { statements, units, .. }| {
        let statement = current(statements);
        Subject::new(units, statement.unit, statement.specifiers.text("file"))
    })
}

pub fn inquire_text(io: Io, keyword: &[u8], answer: &mut [u8]) {
    let text = share::bytes(io.pe, || subject(io).text(keyword));
    if !text.is_empty() {
        text_assign(answer, &text);
    }
}

pub fn inquire_number(io: Io, keyword: &[u8]) -> i64 {
    share::number(io.pe, || subject(io).number(keyword))
}

pub fn inquire_logical(io: Io, keyword: &[u8]) -> i32 {
    share::number(io.pe, || subject(io).logical(keyword).into()) as i32
}

/// Whether the `READ` has met a condition that it handles, other than the end of the file.
pub fn io_failed(io: Io) -> i32 {
    amend(io, |statement| statement.error.as_ref().is_some_and(|error| !error.is(Code::End)).into())
}

fn end<T>(io: Io, result: impl FnOnce(&mut Statement) -> T) -> T {
    let ended = io.with(|state| {
        let statement = current(&mut state.statements);
        let ended = statement.finish(&mut state.units).map(|()| result(statement));
        statement.host_transfer().into_iter().for_each(|event| io.pe.trace.note(event));
        state.size = statement.size();
        state.outcome = statement.error.take();
        if let Some((done, before)) = state.statements.pop().zip(state.statements.last_mut()) {
            done.leave(before);
        }
        ended
    });
    let result = ended.unwrap_or_else(|message| forwarding::fail(io.pe, &message));
    interrupts::UNTIL_STATEMENT_ENDS.raise();
    result
}

pub fn io_end(io: Io) {
    forward!(io, End, [], []);
    end(io, |_| ());
}

/// Ends a write to an internal file of `records` elements of `length` characters.
pub fn io_end_internal(io: Io, file: &mut [u8], length: i64, records: i64) {
    let file = &mut file[elements(length as usize, 0, records)];
    let written = forwarding::forward(io.pe, Call::EndInternal, &[length, records], &[file])
        .unwrap_or_else(|| end(io, Statement::written));
    file[..written.len()].copy_from_slice(&written);
}

pub fn io_size(io: Io) -> i64 {
    io.with(|state| state.size as i64)
}

pub fn io_status(io: Io) -> i32 {
    if let Some(answer) = forwarding::forward(io.pe, Call::Status, &[], &[]) {
        return share::take_number(&mut &answer[..]) as i32;
    }
    io.with(|state| state.outcome.as_ref().map_or(0, |error| error.status))
}

pub fn io_message(io: Io, message: &mut [u8]) {
    if let Some(answer) = forwarding::forward(io.pe, Call::Message, &[], &[message]) {
        return text_assign(message, &answer);
    }
    io.with(|state| state.outcome.iter().for_each(|error| text_assign(message, error.message.as_bytes())));
}

pub fn ftell(io: Io, unit: i32) -> i64 {
    share::number(io.pe, || io.with(|state| position::tell(&state.units, unit)))
}

pub fn fseek(io: Io, unit: i32, offset: i64, whence: i32) -> i32 {
    io.with(|state| state.units.unmirror(io.pe, unit));
    share::number(io.pe, || {
        io.with(|state| position::seek(&state.units, unit, offset, whence)).map_or(-1, |()| 0)
    }) as i32
}

pub fn flush_all(io: Io) {
    forward!(io, FlushAll, [], []);
    if super::BUFFERED.load(Relaxed) {
        io.with(|state| state.units.flush_all()).unwrap_or_else(|message| forwarding::fail(io.pe, &message));
    }
}

/// The next line of standard input, on every PE, or nothing at its end.
pub(crate) fn read_answer(io: Io) -> Vec<u8> {
    let mut line = vec![b' '; 80];
    read_formatted(io, environment::get().standard_units[0], b"(a)", b"");
    io_handle(io, 7);
    read_text(io, &mut line);
    io_end(io);
    line.trim_ascii().to_vec()
}

/// Writes one line to standard error, on PE 0.
pub(crate) fn say(io: Io, parts: &[&[u8]]) {
    if forwarding::forward(io.pe, Call::Say, &[], parts).is_none() && io.pe.me() == 0 {
        posix::flush_foreign_streams();
        // There is nowhere left to report a failure.
        std::io::stderr().write_all(&[&parts.concat()[..], b"\n"].concat()).ok();
    }
}
