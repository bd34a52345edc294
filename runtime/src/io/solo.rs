//! The other PEs' part while a [soloist](super::forwarding) runs the program's end.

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
        let rest = &mut &message[..];
        let call = CALLS[take_number(rest) as usize];
        let numbers: Vec<i64> = (0..take_number(rest)).map(|_| take_number(rest)).collect();
        let mut texts = Vec::new();
        while !rest.is_empty() {
            let length = take_number(rest) as usize;
            texts.extend(rest.split_off(..length));
        }
        comm::send(io.pe, soloist, &answer(io, call, &numbers, &texts));
        done = matches!(call, Call::Finish);
    }
    finish_with(io.pe, 0)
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
        Call::Items => {
            calls::write_items(io, Class::of_code(100 * (first + 1)).0, texts[0], numbers[1] as usize)
        }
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
