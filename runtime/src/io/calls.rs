//! The calls that an I/O statement is compiled to: one to begin, its specifiers, its items, one to end.

use std::ops::Range;
use std::rc::Rc;
use std::sync::atomic::Ordering::Relaxed;

use super::error::{Code, Result};
use super::inquire::Subject;
use super::item::Class;
use super::list::Variable;
use super::records::Internal;
use super::solo::{self, Call};
use super::statement::{Statement, Verb};
use super::transfer::{Style, Transfer};
use super::{State, environment, format, position, routines, share, with};
use crate::intrinsics::system::handlers;
use crate::os::libc;
use crate::text::text_assign;

/// Leaves a call to PE 0 if this PE is running alone.
macro_rules! forward {
    ($call:ident, $numbers:expr, $texts:expr) => {
        if solo::forward(Call::$call, &$numbers, &$texts).is_some() {
            return;
        }
    };
}

fn begin(verb: Verb, unit: i32, at: &[u8], style: Option<Style>) {
    // A signal's handler cannot run during a statement, so the wait for input comes before it.
    if verb == Verb::Read
        && handlers::any()
        && let Some(descriptor) = routines::awaited_descriptor(unit)
    {
        flush_all();
        libc::await_input(descriptor);
    }
    let mut waiting = Some(Statement::new(verb, unit, at, style));
    while waiting.is_some() {
        with(|state| state.statements.extend(waiting.take_if(|_| !state.threads.has_taken(unit))));
        waiting.iter().for_each(|_| std::thread::yield_now());
    }
}

fn current(statements: &mut [Statement]) -> &mut Statement {
    statements.last_mut().expect("a statement has begun")
}

fn amend<T>(change: impl FnOnce(&mut Statement) -> T) -> T {
    with(|state| change(current(&mut state.statements)))
}

#[inline]
fn step(bytes: usize, action: impl FnOnce(&mut Transfer) -> Result<()>) {
    with(|state| {
        let statement = current(&mut state.statements);
        statement.item_bytes += bytes;
        statement.step(&mut state.units, action)
    })
    .unwrap_or_else(|message| solo::fail(&message));
}

fn formatted(format: &[u8]) -> Option<Style> {
    Some(Style::Format(with(|state| state.formats.get(format))))
}

pub fn write_list(unit: i32, at: &[u8]) {
    forward!(List, [unit.into()], [at]);
    begin(Verb::Write, unit, at, Some(Style::List));
}

pub fn write_formatted(unit: i32, format: &[u8], at: &[u8]) {
    forward!(Formatted, [unit.into()], [format, at]);
    begin(Verb::Write, unit, at, formatted(format));
}

pub fn write_unformatted(unit: i32, at: &[u8]) {
    forward!(Unformatted, [unit.into()], [at]);
    begin(Verb::Write, unit, at, Some(Style::Unformatted));
}

pub fn write_namelist(unit: i32, group: &[u8], at: &[u8]) {
    forward!(Namelist, [unit.into()], [group, at]);
    begin(Verb::Write, unit, at, Some(Style::Namelist(group.to_vec())));
}

pub fn read_list(unit: i32, at: &[u8]) {
    begin(Verb::Read, unit, at, Some(Style::List));
}

pub fn read_formatted(unit: i32, format: &[u8], at: &[u8]) {
    begin(Verb::Read, unit, at, formatted(format));
}

pub fn read_unformatted(unit: i32, at: &[u8]) {
    begin(Verb::Read, unit, at, Some(Style::Unformatted));
}

pub fn read_namelist(unit: i32, group: &[u8], at: &[u8]) {
    begin(Verb::Read, unit, at, Some(Style::Namelist(group.to_vec())));
}

macro_rules! begin_calls {
    ($($name:ident $verb:ident),*) => {$(
        pub fn $name(unit: i32, at: &[u8]) {
            begin(Verb::$verb, unit, at, None);
        }
    )*};
}

begin_calls! {
    open_begin Open, close_begin Close, rewind_begin Rewind, backspace_begin Backspace,
    endfile_begin Endfile, inquire_unit Inquire
}

pub fn flush_begin(unit: i32, at: &[u8]) {
    forward!(Flush, [unit.into()], [at]);
    begin(Verb::Flush, unit, at, None);
}

pub fn inquire_file(name: &[u8], at: &[u8]) {
    inquire_unit(-1, at);
    io_option(b"file", name);
}

pub fn new_unit() -> i32 {
    with(|state| state.units.new_number())
}

/// The conditions that the program handles itself: 1 for errors, 2 for the end of the file and 4
/// for the end of a record.
pub fn io_handle(conditions: i32) {
    forward!(Handle, [conditions.into()], []);
    amend(|statement| statement.handles |= conditions);
}

pub fn io_option(keyword: &[u8], value: &[u8]) {
    forward!(Option, [], [keyword, value]);
    amend(|statement| statement.specifiers.set_text(keyword, value));
}

pub fn io_number(keyword: &[u8], value: i64) {
    forward!(Number, [value], [keyword]);
    amend(|statement| statement.specifiers.set_number(keyword, value));
}

/// A negative size stands for all of the array.
pub fn io_format_array(format: &[u8], bytes: i64) {
    set_format(&mut format.iter().copied().take(bytes as usize));
}

pub(crate) fn set_format(text: &mut dyn Iterator<Item = u8>) {
    let mut taken = Vec::new();
    let format = format::parse(&mut text.inspect(|&byte| taken.push(byte)));
    forward!(Format, [], [&taken[..]]);
    amend(|statement| statement.style = Some(Style::Format(format.map(Rc::new))));
}

/// The file has `records` elements of `length` characters.
pub fn io_read_internal(file: &[u8], length: i64, records: i64) {
    let (length, count) = (length.max(0) as usize, records.max(0) as usize);
    let data = file[..length * count].to_vec();
    amend(|statement| statement.internal = Some(Internal { data, length, count, done: 0 }));
}

pub fn io_write_internal(length: i64, records: i64) {
    forward!(Internal, [length, records], []);
    let (length, count) = (length.max(0) as usize, records.max(0) as usize);
    amend(|statement| statement.internal = Some(Internal { length, count, ..Internal::default() }));
}

pub(super) fn write_items(class: Class, data: &[u8], count: usize) {
    forward!(Items, [class as i64, count as i64], [data]);
    step(data.len(), |transfer| transfer.write(class, data, count));
}

fn read_items(class: Class, data: &mut [u8], count: usize) {
    step(data.len(), |transfer| transfer.read(class, data, count));
}

macro_rules! item_calls {
    ($($write:ident $read:ident $class:ident $ty:ty),*) => {$(
        pub fn $write(value: $ty) {
            write_items(Class::$class, &value.to_le_bytes(), 1);
        }

        pub fn $read(item: &mut [u8]) {
            read_items(Class::$class, &mut item[..size_of::<$ty>()], 1);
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

pub fn write_complex4(real: f32, imaginary: f32) {
    write_items(Class::Complex, [real, imaginary].map(f32::to_le_bytes).as_flattened(), 1);
}

pub fn write_complex8(real: f64, imaginary: f64) {
    write_items(Class::Complex, [real, imaginary].map(f64::to_le_bytes).as_flattened(), 1);
}

pub fn read_complex4(item: &mut [u8]) {
    read_items(Class::Complex, &mut item[..8], 1);
}

pub fn read_complex8(item: &mut [u8]) {
    read_items(Class::Complex, &mut item[..16], 1);
}

pub fn write_text(value: &[u8]) {
    write_items(Class::Character, value, 1);
}

pub fn read_text(item: &mut [u8]) {
    read_items(Class::Character, item, 1);
}

/// The bytes of `count` elements after the first `skip`.
fn elements(size: usize, skip: i64, count: i64) -> Range<usize> {
    if count > 0 { size * skip as usize..size * (skip + count) as usize } else { 0..0 }
}

/// The size of an element with this type code.
pub(crate) fn element_size(code: i32) -> i64 {
    Class::of_code(code).1 as i64
}

pub fn write_array(array: &[u8], code: i32, skip: i64, count: i64) {
    let (class, size) = Class::of_code(code);
    write_items(class, &array[elements(size, skip, count)], count.max(0) as usize);
}

pub fn read_array(array: &mut [u8], code: i32, skip: i64, count: i64) {
    let (class, size) = Class::of_code(code);
    read_items(class, &mut array[elements(size, skip, count)], count.max(0) as usize);
}

pub fn write_text_array(array: &[u8], length: i64, skip: i64, count: i64) {
    write_items(Class::Character, &array[elements(length as usize, skip, count)], count.max(0) as usize);
}

pub fn read_text_array(array: &mut [u8], length: i64, skip: i64, count: i64) {
    read_items(Class::Character, &mut array[elements(length as usize, skip, count)], count.max(0) as usize);
}

/// The size of a variable whose elements have `size` bytes.
pub(crate) fn variable_size(size: i64, bounds: &[i64]) -> usize {
    bounds.chunks_exact(2).fold(size, |size, pair| size * (pair[1] - pair[0] + 1).max(0)) as usize
}

pub fn namelist_put(name: &[u8], variable: &[u8], code: i32, size: i64, bounds: &[i64]) {
    let data = &variable[..variable_size(size, bounds)];
    forward!(Variable, [&[code.into(), size], bounds].concat(), [name, data]);
    step(0, |transfer| match transfer {
        Transfer::NamelistOut(records, writer) => {
            writer.write(records, name, Class::of_code(code).0, size as usize, data)
        }
        _ => unreachable!("a namelist item in another kind of statement"),
    });
}

pub fn namelist_declare(name: &[u8], code: i32, size: i64, bounds: &[i64]) {
    step(0, |transfer| {
        if let Transfer::NamelistIn(_, reader) = transfer {
            reader.declare(Variable::new(name, Class::of_code(code).0, size as usize, bounds));
        }
        Ok(())
    });
}

pub fn namelist_get(name: &[u8], variable: &mut [u8]) {
    collect_namelist(name, &mut |place, value| variable[place].copy_from_slice(value));
}

pub(crate) fn collect_namelist(name: &[u8], store: &mut dyn FnMut(Range<usize>, &[u8])) {
    step(0, |transfer| {
        if let Transfer::NamelistIn(records, reader) = transfer {
            reader.collect(records, name, store);
        }
        Ok(())
    });
}

fn subject() -> Subject {
    with(|State { statements, units, .. }| {
        let statement = current(statements);
        Subject::new(units, statement.unit, statement.specifiers.text("file"))
    })
}

pub fn inquire_text(keyword: &[u8], answer: &mut [u8]) {
    let text = share::bytes(|| subject().text(keyword));
    if !text.is_empty() {
        text_assign(answer, &text);
    }
}

pub fn inquire_number(keyword: &[u8]) -> i64 {
    share::number(|| subject().number(keyword))
}

pub fn inquire_logical(keyword: &[u8]) -> i32 {
    share::number(|| subject().logical(keyword).into()) as i32
}

/// Whether the `READ` has met a condition that it handles, other than the end of the file.
pub fn io_failed() -> i32 {
    amend(|statement| statement.error.as_ref().is_some_and(|error| !error.is(Code::End)).into())
}

fn end<T>(result: impl FnOnce(&mut Statement) -> T) -> T {
    let ended = with(|state| {
        let statement = current(&mut state.statements);
        let ended = statement.finish(&mut state.units).map(|()| result(statement));
        statement.host_transfer().into_iter().for_each(crate::trace::note);
        state.size = statement.size();
        state.outcome = statement.error.take();
        state.statements.truncate(state.statements.len() - 1);
        ended
    });
    let result = ended.unwrap_or_else(|message| solo::fail(&message));
    handlers::run_deferred();
    result
}

pub fn io_end() {
    forward!(End, [], []);
    end(|_| ());
}

/// Ends a write to an internal file of `records` elements of `length` characters.
pub fn io_end_internal(file: &mut [u8], length: i64, records: i64) {
    let file = &mut file[elements(length as usize, 0, records)];
    let written = solo::forward(Call::EndInternal, &[length, records], &[file])
        .unwrap_or_else(|| end(Statement::written));
    file[..written.len()].copy_from_slice(&written);
}

pub fn io_size() -> i64 {
    with(|state| state.size as i64)
}

pub fn io_status() -> i32 {
    if let Some(answer) = solo::forward(Call::Status, &[], &[]) {
        return share::take_number(&mut &answer[..]) as i32;
    }
    with(|state| state.outcome.as_ref().map_or(0, |error| error.status))
}

pub fn io_message(message: &mut [u8]) {
    if let Some(answer) = solo::forward(Call::Message, &[], &[message]) {
        return text_assign(message, &answer);
    }
    with(|state| state.outcome.iter().for_each(|error| text_assign(message, error.message.as_bytes())));
}

/// `CALL FLUSH(unit)`, which ignores a unit that is not connected.
pub fn flush_unit(unit: i32) {
    forward!(FlushUnit, [unit.into()], []);
    let flushed = with(|state| {
        let flushed = state.units.get(unit).map_or(Ok(()), |unit| unit.borrow_mut().stream.flush());
        flushed.map_err(|error| format!("{} ({})", error.message, state.units.title(unit)))
    });
    flushed.unwrap_or_else(|message| solo::fail(&message));
}

pub fn ftell(unit: i32) -> i64 {
    share::number(|| with(|state| position::tell(&state.units, unit)))
}

pub fn fseek(unit: i32, offset: i64, whence: i32) -> i32 {
    with(|state| state.units.unmirror(unit));
    share::number(|| with(|state| position::seek(&state.units, unit, offset, whence)).map_or(-1, |()| 0))
        as i32
}

pub fn flush_all() {
    forward!(FlushAll, [], []);
    if super::BUFFERED.load(Relaxed) {
        with(|state| state.units.flush_all()).unwrap_or_else(|message| solo::fail(&message));
    }
}

/// The next line of standard input, on every PE, or nothing at its end.
pub(crate) fn read_answer() -> Vec<u8> {
    let mut line = vec![b' '; 80];
    read_formatted(environment::get().standard_units[0], b"(a)", b"");
    io_handle(7);
    read_text(&mut line);
    io_end();
    line.trim_ascii().to_vec()
}
