//! The end of a program that one PE runs alone, after it took an error exit from a shared loop.
//!
//! That PE, the *soloist*, makes only output calls and then stops. It sends each call to PE 0, which makes it.

use crate::pe::{Pe, collective, comm};

macro_rules! forwarded_calls {
    ($($name:ident),*) => {
        #[derive(Clone, Copy)]
        pub(crate) enum Call { $($name),* }

        pub(super) const CALLS: &[Call] = &[$(Call::$name),*];
    };
}

forwarded_calls! {
    List, Formatted, Unformatted, Namelist, Flush, Handle, Option, Number, Format, Internal, Items, Variable,
    End, EndInternal, Status, Message, FlushUnit, FlushAll, Say, Fail, Finish
}

/// Has PE 0 make a call if another PE is running alone, and returns PE 0's answer.
#[inline]
pub(crate) fn forward(pe: &Pe, call: Call, numbers: &[i64], texts: &[&[u8]]) -> Option<Vec<u8>> {
    (pe.soloist.get().is_some() && pe.me() != 0).then(|| ask(pe, call, numbers, texts))
}

#[cold]
fn ask(pe: &Pe, call: Call, numbers: &[i64], texts: &[&[u8]]) -> Vec<u8> {
    let mut message = Vec::new();
    encode(call, numbers, texts, &mut message);
    comm::send(pe, 0, &message);
    comm::recv(pe, 0)
}

/// Adds a call to a message.
pub(super) fn encode(call: Call, numbers: &[i64], texts: &[&[u8]], message: &mut Vec<u8>) {
    for word in [call as i64, numbers.len() as i64, texts.len() as i64].iter().chain(numbers) {
        message.extend_from_slice(&word.to_le_bytes());
    }
    for text in texts {
        message.extend_from_slice(&(text.len() as i64).to_le_bytes());
        message.extend_from_slice(text);
    }
}

/// Ends the program on every PE, also if this one runs alone.
pub(crate) fn finish(pe: &Pe, code: i32) -> ! {
    forward(pe, Call::Finish, &[], &[]);
    finish_with(pe, code)
}

pub(super) fn finish_with(pe: &Pe, code: i32) -> ! {
    let mut code = code.to_le_bytes();
    if let Some(soloist) = pe.soloist.take() {
        collective::broadcast(pe, pe.grid().everyone(), soloist, &mut code);
    }
    pe.upcalls.finish(i32::from_le_bytes(code))
}

/// Ends the program for an error that PE 0 meets too, or is told of. Only PE 0 reports it, so that
/// all the output that comes before the error is written first.
pub(crate) fn fail(pe: &Pe, message: &str) -> ! {
    forward(pe, Call::Fail, &[], &[message.as_bytes()]);
    while pe.me() != 0 {
        comm::recv(pe, 0);
    }
    pe.fail(message)
}
