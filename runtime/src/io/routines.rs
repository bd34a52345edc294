//! The library routines that take a unit and are no statement: `FGETC`, `FNUM`, `FLUSH` and their kin.

use std::fs::{File, Metadata};
use std::io::{IsTerminal, Seek, SeekFrom};
use std::os::fd::AsRawFd;
use std::os::unix::ffi::OsStringExt;

use super::forwarding::{self, Call};
use super::specifiers::Action;
use super::unit::Unit;
use super::{Io, share, tentative};
use crate::os::c;
use crate::text::text_assign;

/// `None` if the unit is not connected.
fn with_unit<T>(io: Io, number: i32, action: impl FnOnce(&mut Unit) -> Option<T>) -> Option<T> {
    io.with(|state| action(&mut state.units.get(number)?.borrow_mut()))
}

fn with_file<T>(io: Io, number: i32, action: impl FnOnce(&File) -> Option<T>) -> Option<T> {
    with_unit(io, number, |unit| action(unit.stream.file()?))
}

fn next_byte(unit: &mut Unit) -> Option<u8> {
    if let Some((record, at)) = unit.half_read.take() {
        let byte = record.get(at).copied();
        unit.half_read = byte.map(|_| (record, at + 1));
        return byte.or(Some(b'\n'));
    }
    let mut byte = [0];
    (unit.connection.action != Action::Write && unit.stream.read(&mut byte).ok()? == 1).then_some(byte[0])
}

/// Gives 0, or -1 at the end of the file and for a failure.
pub fn fgetc(io: Io, unit: i32, character: &mut [u8]) -> i32 {
    io.with(|state| state.units.unmirror(io.pe, unit));
    let byte = share::bytes(io.pe, || Vec::from_iter(with_unit(io, unit, next_byte)));
    text_assign(character, &byte);
    byte.len() as i32 - 1
}

/// Gives 0, or -1 for a failure.
pub fn fputc(io: Io, unit: i32, character: &[u8]) -> i32 {
    io.with(|state| state.units.unmirror(io.pe, unit));
    let put = |unit: &mut Unit| {
        (unit.connection.action != Action::Read)
            .then(|| unit.stream.write(&character[..character.len().min(1)]))?;
        unit.written().ok()
    };
    share::number(io.pe, || with_unit(io, unit, put).map_or(-1, |()| 0)) as i32
}

/// `CALL FLUSH(unit)`, which ignores a unit that is not connected.
pub fn flush_unit(io: Io, unit: i32) {
    if tentative::capture(io, Call::FlushUnit, &[unit.into()], &[])
        || forwarding::forward(io.pe, Call::FlushUnit, &[unit.into()], &[]).is_some()
    {
        return;
    }
    let flushed = io.with(|state| {
        let flushed = state.units.get(unit).map_or(Ok(()), |unit| unit.borrow_mut().stream.flush());
        flushed.map_err(|error| format!("{} ({})", error.message, state.units.title(unit)))
    });
    flushed.unwrap_or_else(|message| forwarding::fail(io.pe, &message));
}

/// The descriptor is left where the unit is, for code that goes on to use it.
pub fn fnum(io: Io, unit: i32) -> i32 {
    flush_unit(io, unit);
    let descriptor = |unit: &mut Unit| {
        let mut file = unit.stream.file()?;
        if unit.stream.seekable {
            file.seek(SeekFrom::Start(unit.offset())).ok()?;
        }
        Some(file.as_raw_fd().into())
    };
    share::number(io.pe, || with_unit(io, unit, descriptor).unwrap_or(-1)) as i32
}

pub fn isatty(io: Io, unit: i32) -> i32 {
    share::number(io.pe, || with_file(io, unit, |file| Some(file.is_terminal().into())).unwrap_or(0)) as i32
}

pub fn ttynam(io: Io, unit: i32, name: &mut [u8]) {
    let terminal = |file: &File| {
        let link = file.is_terminal().then(|| format!("/proc/self/fd/{}", file.as_raw_fd()))?;
        Some(std::fs::read_link(link).ok()?.into_os_string().into_vec())
    };
    text_assign(name, &share::bytes(io.pe, || with_file(io, unit, terminal).unwrap_or_default()));
}

/// The facts about a unit's file, on PE 0.
pub(crate) fn metadata(io: Io, unit: i32) -> std::io::Result<Metadata> {
    let not_connected = || Err(std::io::Error::from_raw_os_error(c::EBADF));
    with_file(io, unit, |file| Some(file.metadata())).unwrap_or_else(not_connected)
}

/// The descriptor that a `READ` of the unit would have to wait on, if any.
pub(super) fn awaited_descriptor(io: Io, unit: i32) -> Option<i32> {
    with_unit(io, unit, |unit| {
        let waits = unit.stream.may_wait() && !unit.stream.is_rereading() && unit.half_read.is_none();
        unit.stream.file().filter(|_| waits && unit.connection.action != Action::Write).map(File::as_raw_fd)
    })
}
