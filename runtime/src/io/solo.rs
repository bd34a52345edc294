//! The end of a program that one PE runs alone, after it took an error exit from a shared loop.
//!
//! That PE makes only output calls and then stops. It sends each call to PE 0, which makes it.

use std::cell::Cell;

use super::calls;
use super::item::Class;
use super::share::take_number;
use crate::{collective, comm, pe};

thread_local! {
    /// The PE that runs alone.
    static SOLOIST: Cell<Option<usize>> = const { Cell::new(None) };
}

macro_rules! forwarded_calls {
    ($($name:ident),*) => {
        #[derive(Clone, Copy)]
        pub(crate) enum Call { $($name),* }

        const CALLS: &[Call] = &[$(Call::$name),*];
    };
}

forwarded_calls! {
    List, Formatted, Unformatted, Namelist, Flush, Handle, Option, Number, Format, Internal, Items, Variable,
    End, EndInternal, Status, Message, FlushUnit, FlushAll, Say, Fail, Finish
}

/// From here on this PE runs alone. All the others call [`serve`].
pub fn begin() {
    SOLOIST.set(Some(pe::me()));
}

pub(super) fn active() -> bool {
    SOLOIST.get().is_some()
}

/// Has PE 0 make a call if another PE is running alone, and returns PE 0's answer.
#[inline]
pub(crate) fn forward(call: Call, numbers: &[i64], texts: &[&[u8]]) -> Option<Vec<u8>> {
    (active() && pe::me() != 0).then(|| ask(call, numbers, texts))
}

#[cold]
fn ask(call: Call, numbers: &[i64], texts: &[&[u8]]) -> Vec<u8> {
    let head = [call as i64, numbers.len() as i64].into_iter().chain(numbers.iter().copied());
    let mut message: Vec<u8> = head.flat_map(i64::to_le_bytes).collect();
    for text in texts {
        message.extend((text.len() as i64).to_le_bytes().iter().chain(*text));
    }
    comm::send(0, &message);
    comm::recv(0)
}

/// Ends the program on every PE, also if this one runs alone.
pub(crate) fn finish(code: i32) -> ! {
    forward(Call::Finish, &[], &[]);
    finish_with(code)
}

fn finish_with(code: i32) -> ! {
    let mut code = code.to_le_bytes();
    if let Some(soloist) = SOLOIST.take() {
        collective::broadcast(pe::grid().everyone(), soloist, &mut code);
    }
    pe::finish(i32::from_le_bytes(code))
}

/// Ends the program for an error that PE 0 meets too, or is told of. Only PE 0 reports it, so that
/// all the output that comes before the error is written first.
pub(crate) fn fail(message: &str) -> ! {
    forward(Call::Fail, &[], &[message.as_bytes()]);
    while pe::me() != 0 {
        comm::recv(0);
    }
    pe::fail(message)
}

/// Waits for `soloist` to stop the program. PE 0 does its output meanwhile.
pub fn serve(soloist: usize) -> ! {
    SOLOIST.set(Some(soloist));
    let mut done = pe::me() != 0;
    while !done {
        let message = comm::recv(soloist);
        let rest = &mut &message[..];
        let call = CALLS[take_number(rest) as usize];
        let numbers: Vec<i64> = (0..take_number(rest)).map(|_| take_number(rest)).collect();
        let mut texts = Vec::new();
        while !rest.is_empty() {
            let length = take_number(rest) as usize;
            texts.extend(rest.split_off(..length));
        }
        comm::send(soloist, &answer(call, &numbers, &texts));
        done = matches!(call, Call::Finish);
    }
    finish_with(0)
}

fn answer(call: Call, numbers: &[i64], texts: &[&[u8]]) -> Vec<u8> {
    let first = numbers.first().map_or(0, |&number| number as i32);
    let mut changed = Vec::new();
    match call {
        Call::List => calls::write_list(first, texts[0]),
        Call::Formatted => calls::write_formatted(first, texts[0], texts[1]),
        Call::Unformatted => calls::write_unformatted(first, texts[0]),
        Call::Namelist => calls::write_namelist(first, texts[0], texts[1]),
        Call::Flush => calls::flush_begin(first, texts[0]),
        Call::Handle => calls::io_handle(first),
        Call::Option => calls::io_option(texts[0], texts[1]),
        Call::Number => calls::io_number(texts[0], numbers[0]),
        Call::Format => calls::io_format_array(texts[0], -1),
        Call::Internal => calls::io_write_internal(numbers[0], numbers[1]),
        Call::Items => calls::write_items(Class::of_code(100 * (first + 1)).0, texts[0], numbers[1] as usize),
        Call::Variable => calls::namelist_put(texts[0], texts[1], first, numbers[1], &numbers[2..]),
        Call::End => calls::io_end(),
        Call::EndInternal => {
            changed.extend(texts[0]);
            calls::io_end_internal(&mut changed, numbers[0], numbers[1]);
        }
        Call::Status => changed.extend(i64::from(calls::io_status()).to_le_bytes()),
        Call::Message => {
            changed.extend(texts[0]);
            calls::io_message(&mut changed);
        }
        Call::FlushUnit => calls::flush_unit(first),
        Call::FlushAll => calls::flush_all(),
        Call::Say => crate::intrinsics::system::stop::say(texts),
        Call::Fail => pe::fail(&String::from_utf8_lossy(texts[0])),
        Call::Finish => {}
    }
    changed
}
