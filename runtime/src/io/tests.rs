//! Statements on several PEs, of which only the first has the files.

use super::calls::*;
use super::{Files, Io};
use crate::pe::Pe;
use crate::pe::testing::on_grid;

const UNIT: i32 = 10;

fn with_own_units(pe: Pe) -> Io {
    Io { pe: Box::leak(Box::new(pe)), files: Box::leak(Box::new(Files::new())) }
}

/// Gives `IOSTAT` and the item.
fn read_integer(io: Io) -> (i32, i32) {
    let mut item = [0; 4];
    read_list(io, UNIT, b"");
    io_handle(io, 7);
    read_int4(io, &mut item);
    io_end(io);
    (io_status(io), i32::from_le_bytes(item))
}

#[test]
fn every_pe_reads_what_the_first_wrote_and_meets_the_end() {
    // More than a first buffer, so that the copies of the unit are fed again.
    const LINES: i32 = 1000;
    on_grid("3", |pe| {
        let io = with_own_units(pe);
        open_begin(io, UNIT, b"");
        io_option(io, b"status", b"scratch");
        io_end(io);
        for line in 0..LINES {
            write_list(io, UNIT, b"");
            write_int4(io, line + 10_000 * io.pe.me() as i32);
            io_end(io);
        }
        rewind_begin(io, UNIT, b"");
        io_end(io);
        (0..LINES).for_each(|line| assert_eq!(read_integer(io), (0, line)));
        assert_eq!(read_integer(io).0, -1);
    });
}

#[test]
fn every_pe_learns_of_an_error_that_the_first_meets() {
    let statuses = on_grid("3", |pe| {
        let io = with_own_units(pe);
        open_begin(io, UNIT, b"");
        io_handle(io, 7);
        io_option(io, b"file", b"/no/such/file");
        io_option(io, b"status", b"old");
        io_end(io);
        io_status(io)
    });
    assert_eq!(statuses, [2; 3]);
}
