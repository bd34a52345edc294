//! Makes output calls on behalf of another PE: a [soloist](super::forwarding) that runs the program's end, or one
//! that has [captured](super::tentative) them.

use super::forwarding::{CALLS, Call, finish_with};
use super::item::Class;
use super::share::take_number;
use super::{Io, calls, routines};
use crate::pe::comm;

/// Waits for `soloist` to stop the program. PE 0 does its output meanwhile.
pub fn serve(io: Io, soloist: usize) -> ! {
    io.pe.soloist.set(Some(soloist));
    let mut done = io.pe.me() != 0;
    while !done {
        let message = comm::recv(io.pe, soloist);
        let (mut numbers, mut texts) = (Vec::new(), Vec::new());
        let call = decode(&mut &message[..], &mut numbers, &mut texts);
        comm::send(io.pe, soloist, &answer(io, call, &numbers, &texts));
        done = matches!(call, Call::Finish);
    }
    finish_with(io.pe, 0)
}

/// Makes the calls that were captured in an iteration that ran ahead.
pub fn replay(io: Io, mut calls: &[u8]) {
    let (mut numbers, mut texts) = (Vec::new(), Vec::new());
    while !calls.is_empty() {
        let call = decode(&mut calls, &mut numbers, &mut texts);
        answer(io, call, &numbers, &texts);
    }
}

/// Takes a call from the front of a message.
fn decode<'m>(message: &mut &'m [u8], numbers: &mut Vec<i64>, texts: &mut Vec<&'m [u8]>) -> Call {
    let [call, number_count, text_count] = [(); 3].map(|()| take_number(message));
    numbers.clear();
    numbers.extend((0..number_count).map(|_| take_number(message)));
    texts.clear();
    for _ in 0..text_count {
        let length = take_number(message) as usize;
        texts.extend(message.split_off(..length));
    }
    CALLS[call as usize]
}

fn answer(io: Io, call: Call, numbers: &[i64], texts: &[&[u8]]) -> Vec<u8> {
    let first = numbers.first().map_or(0, |&number| number as i32);
    let mut changed = Vec::new();
    match call {
        Call::List => calls::write_list(io, first, texts[0]),
        Call::Formatted => calls::write_formatted(io, first, texts[0], texts[1]),
        Call::Unformatted => calls::write_unformatted(io, first, texts[0]),
        Call::Namelist => calls::write_namelist(io, first, texts[0], texts[1]),
        Call::Flush => calls::flush_begin(io, first, texts[0]),
        Call::Handle => calls::io_handle(io, first),
        Call::Option => calls::io_option(io, texts[0], texts[1]),
        Call::Number => calls::io_number(io, texts[0], numbers[0]),
        Call::Format => calls::io_format_array(io, texts[0], -1),
        Call::Internal => calls::io_write_internal(io, numbers[0], numbers[1]),
        Call::Items => calls::write_items(io, Class::ALL[first as usize], texts[0], numbers[1] as usize),
        Call::Variable => calls::namelist_put(io, texts[0], texts[1], first, numbers[1], &numbers[2..]),
        Call::End => calls::io_end(io),
        Call::EndInternal => {
            changed.extend(texts[0]);
            calls::io_end_internal(io, &mut changed, numbers[0], numbers[1]);
        }
        Call::Status => changed.extend(i64::from(calls::io_status(io)).to_le_bytes()),
        Call::Message => {
            changed.extend(texts[0]);
            calls::io_message(io, &mut changed);
        }
        Call::FlushUnit => routines::flush_unit(io, first),
        Call::FlushAll => calls::flush_all(io),
        Call::Say => calls::say(io, texts),
        Call::Fail => io.pe.fail(&String::from_utf8_lossy(texts[0])),
        Call::Finish => {}
    }
    changed
}
