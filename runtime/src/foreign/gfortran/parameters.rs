//! The block of parameters: a head that all statements have, and then words for each specifier.

use std::ffi::{CStr, c_char};

use crate::foreign::Foreign;
use crate::intrinsics::system::stop::runtime_error;
use crate::io::calls;

#[repr(C)]
pub struct Head {
    /// Which specifiers are given. The two lowest bits tell the caller how the statement ended.
    flags: u32,
    unit: i32,
    file: *const c_char,
    line: i32,
    message_len: usize,
    message: *mut u8,
    status: *mut i32,
}

const ERROR: u32 = 1;
const END_OF_FILE: u32 = 2;
const END_OF_RECORD: u32 = 3;
/// `ERR=`, `END=` and `EOR=` have the three bits from here on, in the order that `io_handle` has them.
const FIRST_BRANCH: u32 = 2;
const IOSTAT: u32 = 5;
const IOMSG: u32 = 6;

/// A statement's block. Whoever passes one promises that it is filled in as gfortran does it.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Parameters(*mut Head);

/// Where a string's two words are, counted from the end of the head.
#[derive(Clone, Copy)]
pub enum Text {
    AddressFirst(usize),
    LengthFirst(usize),
}

/// The specifiers that our library lacks, and the values of them that change nothing.
const NEUTRAL: &[(&str, &[&str])] = &[
    ("round", &["processor_defined", "unspecified", "nearest"]),
    ("sign", &["processor_defined", "suppress"]),
    ("carriagecontrol", &["list"]),
];

impl Parameters {
    fn head<'a>(self) -> &'a mut Head {
        // SAFETY: the type's promise. No reference is kept while another is made.
        unsafe { &mut *self.0 }
    }

    pub fn has(self, bit: u32) -> bool {
        self.head().flags >> bit & 1 != 0
    }

    pub fn unit(self) -> i32 {
        self.head().unit
    }

    /// `file:line`.
    pub fn at(self) -> Vec<u8> {
        // SAFETY: the name is a C string.
        let file = unsafe { CStr::from_ptr(self.head().file) };
        [file.to_bytes(), b":", self.head().line.to_string().as_bytes()].concat()
    }

    pub fn refuse(self, cx: &'static Foreign, what: &str) -> ! {
        runtime_error(
            cx.io(),
            format!("{what} is not supported in code that gfortran compiled").as_bytes(),
            &self.at(),
        )
    }

    /// # Safety
    /// The statement must have a `T` in that word.
    pub unsafe fn word<T: Copy>(self, index: usize) -> T {
        // SAFETY: the caller's promise.
        unsafe { self.0.add(1).cast::<usize>().add(index).cast::<T>().read() }
    }

    /// Stores through the address in a word, if the specifier with that bit is given.
    ///
    /// # Safety
    /// That specifier must be a variable that holds a `T`, with its address in that word.
    pub unsafe fn answer<T>(self, is_given: bool, index: usize, value: impl FnOnce() -> T) {
        if is_given {
            // SAFETY: the caller's promise.
            unsafe { self.word::<*mut T>(index).write_unaligned(value()) }
        }
    }

    /// # Safety
    /// The statement must have a string there.
    pub unsafe fn span(self, text: Text) -> (*mut u8, usize) {
        // SAFETY: the caller's promise.
        unsafe {
            match text {
                Text::AddressFirst(index) => (self.word(index), self.word(index + 1)),
                Text::LengthFirst(index) => (self.word(index + 1), self.word(index)),
            }
        }
    }

    /// # Safety
    /// As for [`span`](Self::span).
    pub unsafe fn text<'a>(self, text: Text) -> &'a [u8] {
        // SAFETY: the caller's promise.
        unsafe {
            let (start, len) = self.span(text);
            if len == 0 { &[] } else { std::slice::from_raw_parts(start, len) }
        }
    }

    /// Passes on the handlers, and those of these specifiers that are given.
    ///
    /// # Safety
    /// The table must be that of the statement.
    pub unsafe fn pass_on(self, cx: &'static Foreign, specifiers: &[(&str, u32, Text)]) {
        let handled = if self.has(IOSTAT) { 7 } else { self.head().flags >> FIRST_BRANCH & 7 };
        if handled != 0 {
            calls::io_handle(cx.io(), handled as i32);
        }
        for &(keyword, _, text) in specifiers.iter().filter(|specifier| self.has(specifier.1)) {
            // SAFETY: the caller's promise.
            let value = unsafe { self.text(text) };
            let is_value = |neutral: &&str| neutral.as_bytes().eq_ignore_ascii_case(value.trim_ascii_end());
            match NEUTRAL.iter().find(|lacking| lacking.0 == keyword) {
                None => calls::io_option(cx.io(), keyword.as_bytes(), value),
                Some((_, neutral)) if neutral.iter().any(is_value) => {}
                Some(_) => self.refuse(
                    cx,
                    &format!("{}='{}'", keyword.to_uppercase(), value.trim_ascii_end().escape_ascii()),
                ),
            }
        }
    }

    /// Has the caller leave its implied `DO` if the statement has failed.
    pub fn note_failure(self, cx: &'static Foreign) {
        self.head().flags |= if calls::io_failed(cx.io()) != 0 { ERROR } else { 0 };
    }

    /// Tells the caller how the statement has ended.
    pub fn conclude(self, cx: &'static Foreign) {
        let (status, head) = (calls::io_status(cx.io()), self.head());
        let outcome = match status {
            0 => 0,
            -1 => END_OF_FILE,
            -2 => END_OF_RECORD,
            _ => ERROR,
        };
        head.flags = head.flags & !3 | outcome;
        if head.flags >> IOSTAT & 1 != 0 {
            // SAFETY: the flag says that this is the variable's address.
            unsafe { head.status.write(status) };
        }
        if head.flags >> IOMSG & 1 != 0 && head.message_len > 0 {
            // SAFETY: the flag says that these are the variable's address and length.
            calls::io_message(cx.io(), unsafe {
                std::slice::from_raw_parts_mut(head.message, head.message_len)
            });
        }
    }
}
