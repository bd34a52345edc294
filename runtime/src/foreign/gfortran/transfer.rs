//! `READ` and `WRITE`: a call to begin, one for each item, and one to end. Each function must be given the
//! parameters of such a statement, and items that are what it is told they are.

use std::ffi::{CStr, c_char};
use std::slice::from_raw_parts_mut;

pub use super::arrays::{CHARACTER, COMPLEX, INTEGER, LOGICAL, REAL};
use super::parameters::Text::{self, AddressFirst, LengthFirst};
use super::{Descriptor, Element, Parameters, check_unit, serve};
use crate::foreign::Foreign;
use crate::io::calls;

const LIST_DIRECTED: u32 = 7;
/// A bit that says that the specifier is given, and its place.
const REC: (u32, usize) = (9, 0);
const SIZE: (u32, usize) = (10, 1);
const IOLENGTH: (u32, usize) = (11, 2);
const FORMAT: (u32, Text) = (12, AddressFirst(4));
const INTERNAL: (u32, Text) = (14, AddressFirst(8));
const NAMELIST: (u32, Text) = (15, LengthFirst(10));
const POS: (u32, usize) = (17, 13);
/// Null unless the internal file is an array.
const INTERNAL_DESCRIPTOR: usize = 3;
const SPECIFIERS: &[(&str, u32, Text)] = &[
    ("advance", 13, LengthFirst(6)),
    ("blank", 19, LengthFirst(16)),
    ("decimal", 20, AddressFirst(18)),
    ("delim", 21, LengthFirst(20)),
    ("pad", 22, AddressFirst(22)),
    ("round", 23, LengthFirst(24)),
    ("sign", 24, AddressFirst(26)),
];

#[derive(Clone, Copy, PartialEq)]
pub enum Direction {
    In,
    Out,
}

/// A variable of a namelist.
pub struct Member {
    name: &'static [u8],
    start: *mut u8,
    code: i32,
    size: i64,
    bounds: Vec<i64>,
}

/// The internal file's records, as runs of bytes, and the length of each.
unsafe fn internal_file(block: Parameters) -> (Vec<&'static mut [u8]>, usize) {
    // SAFETY: the statement has an internal file.
    unsafe {
        let ((start, len), mut runs) = (block.span(INTERNAL.1), Vec::new());
        let mut add = |start, count| runs.extend((len > 0).then(|| from_raw_parts_mut(start, count * len)));
        match block.word::<*const Descriptor>(INTERNAL_DESCRIPTOR) {
            array if array.is_null() => add(start, 1),
            array => Descriptor::for_each_run(array, &mut add),
        }
        (runs, len)
    }
}

fn count_records(runs: &[&mut [u8]], len: usize) -> i64 {
    runs.iter().map(|run| run.len()).sum::<usize>().checked_div(len).unwrap_or(1) as i64
}

pub unsafe fn begin(cx: &'static Foreign, block: Parameters, direction: Direction) {
    let (unit, at, is_read) = (block.unit(), block.at(), direction == Direction::In);
    match block.has(INTERNAL.0) {
        true if unit != -1 => block.refuse(cx, "an internal file of wide characters"),
        true => {}
        false => check_unit(cx, unit, &at),
    }
    // SAFETY: the caller's promise, and the tables above.
    serve(cx, || unsafe {
        if block.has(NAMELIST.0) {
            (if is_read { calls::read_namelist } else { calls::write_namelist })(
                cx.io(),
                unit,
                block.text(NAMELIST.1),
                &at,
            );
        } else if block.has(FORMAT.0) {
            (if is_read { calls::read_formatted } else { calls::write_formatted })(
                cx.io(),
                unit,
                block.text(FORMAT.1),
                &at,
            );
        } else if block.has(LIST_DIRECTED) {
            (if is_read { calls::read_list } else { calls::write_list })(cx.io(), unit, &at);
        } else {
            (if is_read { calls::read_unformatted } else { calls::write_unformatted })(cx.io(), unit, &at);
        }
        block.pass_on(cx, SPECIFIERS);
        for (keyword, (_, index)) in
            [(b"rec", REC), (b"pos", POS)].into_iter().filter(|each| block.has(each.1.0))
        {
            calls::io_number(cx.io(), keyword, block.word(index));
        }
        if block.has(INTERNAL.0) {
            let (runs, len) = internal_file(block);
            match is_read {
                true => {
                    calls::io_read_internal(cx.io(), &runs.concat(), len as i64, count_records(&runs, len))
                }
                false => calls::io_write_internal(cx.io(), len as i64, count_records(&runs, len)),
            }
        }
        if block.has(NAMELIST.0) {
            transfer_members(cx, &cx.members.take(), is_read);
        }
    });
}

unsafe fn transfer_members(cx: &'static Foreign, members: &[Member], is_read: bool) {
    // SAFETY: `add_member` was given the variable.
    let bytes = |each: &Member| unsafe {
        from_raw_parts_mut(each.start, calls::variable_size(each.size, &each.bounds))
    };
    for each in members {
        match is_read {
            true => calls::namelist_declare(cx.io(), each.name, each.code, each.size, &each.bounds),
            false => calls::namelist_put(cx.io(), each.name, bytes(each), each.code, each.size, &each.bounds),
        }
    }
    members.iter().filter(|_| is_read).for_each(|each| calls::namelist_get(cx.io(), each.name, bytes(each)));
}

pub unsafe fn add_member(
    cx: &'static Foreign,
    block: Parameters,
    start: *mut u8,
    name: *const c_char,
    kind: i32,
    length: usize,
    element: Element,
) {
    let Some(class) = element.class() else { block.refuse(cx, "a derived type in a namelist") };
    check_kind(cx, block, class, kind);
    let size = if class == CHARACTER { length * kind as usize } else { element.bytes } as i64;
    // SAFETY: the name is a constant C string.
    let name = unsafe { CStr::from_ptr(name) }.to_bytes();
    cx.members.borrow_mut().push(Member { name, start, code: class + kind, size, bounds: Vec::new() });
}

/// Gives the last member its next dimension.
pub fn add_dimension(cx: &'static Foreign, block: Parameters, stride: i64, lower: i64, upper: i64) {
    let is_contiguous = {
        let members = &mut *cx.members.borrow_mut();
        let bounds = &mut members.last_mut().expect("a dimension follows its variable").bounds;
        let before = calls::variable_size(1, bounds) as i64;
        bounds.extend([lower, upper]);
        stride == before
    };
    if !is_contiguous {
        block.refuse(cx, "a strided array in a namelist");
    }
}

fn check_kind(cx: &'static Foreign, block: Parameters, class: i32, kind: i32) {
    if kind > 8 && ![REAL, COMPLEX].contains(&class) {
        block.refuse(cx, &format!("formatted input or output of kind {kind}"));
    }
}

/// `count` adjacent items. Of characters, `length` is that of each.
pub unsafe fn items(
    cx: &'static Foreign,
    block: Parameters,
    direction: Direction,
    start: *mut u8,
    [class, kind]: [i32; 2],
    length: usize,
    count: usize,
) {
    if block.has(FORMAT.0) || block.has(LIST_DIRECTED) {
        check_kind(cx, block, class, kind);
    }
    let code = class + kind;
    let size = calls::element_size(code) * if class == CHARACTER { length as i64 } else { 1 };
    let (total, count) = (size as usize * count, count as i64);
    if block.has(IOLENGTH.0) {
        // SAFETY: the flag says that this is the variable's address.
        return unsafe { *block.word::<*mut i64>(IOLENGTH.1) += total as i64 };
    }
    let start = if total == 0 { std::ptr::dangling_mut() } else { start };
    // SAFETY: the caller's promise. Output may be of constants, which must not be borrowed as mutable.
    serve(cx, || unsafe {
        match (direction, class) {
            (Direction::In, CHARACTER) if kind == 4 => from_raw_parts_mut(start, total)
                .chunks_mut(size.max(1) as usize)
                .for_each(|item| calls::read_ucs4(cx.io(), item)),
            (_, CHARACTER) if kind == 4 => std::slice::from_raw_parts(start, total)
                .chunks(size.max(1) as usize)
                .for_each(|item| calls::write_ucs4(cx.io(), item)),
            (Direction::In, CHARACTER) => {
                calls::read_text_array(cx.io(), from_raw_parts_mut(start, total), size, 0, count)
            }
            (Direction::In, _) => {
                calls::read_array(cx.io(), from_raw_parts_mut(start, total), code, 0, count)
            }
            (_, CHARACTER) => {
                calls::write_text_array(cx.io(), std::slice::from_raw_parts(start, total), size, 0, count)
            }
            _ => calls::write_array(cx.io(), std::slice::from_raw_parts(start, total), code, 0, count),
        }
        if direction == Direction::In {
            block.note_failure(cx);
        }
    });
}

pub unsafe fn array(
    cx: &'static Foreign,
    block: Parameters,
    direction: Direction,
    array: *const Descriptor,
    kind: i32,
    length: usize,
) {
    // SAFETY: the caller's promise.
    unsafe {
        let element = (*array).element();
        let (ty, length) =
            element.class().map_or(([CHARACTER, 1], element.bytes), |class| ([class, kind], length));
        Descriptor::for_each_run(array, &mut |start, count| {
            items(cx, block, direction, start, ty, length, count)
        });
    }
}

pub unsafe fn end(cx: &'static Foreign, block: Parameters, direction: Direction) {
    // SAFETY: the caller's promise, and the tables above.
    serve(cx, || unsafe {
        if block.has(INTERNAL.0) && direction == Direction::Out {
            let (runs, len) = internal_file(block);
            let mut file = runs.concat();
            calls::io_end_internal(cx.io(), &mut file, len as i64, count_records(&runs, len));
            let mut rest = &file[..];
            runs.into_iter()
                .for_each(|run| run.copy_from_slice(rest.split_off(..run.len()).unwrap_or_default()));
        } else {
            calls::io_end(cx.io());
        }
        block.answer(block.has(SIZE.0), SIZE.1, || calls::io_size(cx.io()));
        block.conclude(cx);
    });
}

/// `INQUIRE (IOLENGTH=)`, whose items then add their sizes.
pub unsafe fn begin_measuring(block: Parameters) {
    // SAFETY: the caller's promise.
    unsafe { block.answer(block.has(IOLENGTH.0), IOLENGTH.1, || 0_i64) }
}
