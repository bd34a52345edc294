//! Unformatted records, laid out as gfortran lays them out.
//!
//! A sequential record is one or more parts, each between two markers that hold its length.
//! The first marker is negative if another part follows, and the second if another went before.

use super::conventions::{longest_subrecord, marker_bytes};
use super::error::{Code, Error, Result};
use super::item;
use super::specifiers::Access;
use super::stream::BUFFER;
use super::unit::{Connection, DEFAULT_RECL, Handle, Unit};

/// Its first [`marker_bytes`] count.
fn marker(unit: &Unit, length: usize, negative: bool) -> [u8; 8] {
    let mut bytes = if negative { -(length as i64) } else { length as i64 }.to_le_bytes();
    if unit.connection.big_endian {
        bytes[..marker_bytes()].reverse();
    }
    bytes
}

/// A part's length and whether it was negative, or `None` at the end of the file.
fn read_marker(unit: &mut Unit) -> Result<Option<(usize, bool)>> {
    let bytes = &mut [0; 8][..marker_bytes()];
    match unit.stream.read(bytes)? {
        0 => Ok(None),
        count if count == bytes.len() => {
            if unit.connection.big_endian {
                bytes.reverse();
            }
            let value = item::integer(bytes);
            Ok(Some((value.unsigned_abs() as usize, value < 0)))
        }
        _ => Code::BadMarker.fail("Corrupt unformatted sequential file"),
    }
}

/// The most that a record may hold.
fn capacity(unit: &Unit) -> usize {
    let Connection { access, recl, .. } = unit.connection;
    if access == Access::Stream || (access == Access::Sequential && recl == DEFAULT_RECL) {
        usize::MAX
    } else {
        recl
    }
}

fn past_the_end<T>() -> Result<T> {
    Code::ShortRecord.fail("I/O past end of record on unformatted file")
}

fn corrupt() -> Error {
    Code::Corrupt.error("Unformatted file structure has been corrupted")
}

pub fn back_one_record(unit: &mut Unit) -> Result<()> {
    loop {
        let end = unit.stream.position().checked_sub(marker_bytes() as u64).ok_or_else(corrupt)?;
        unit.stream.seek(end)?;
        let (length, continued) = read_marker(unit)?.ok_or_else(corrupt)?;
        unit.stream.seek(end.checked_sub((length + marker_bytes()) as u64).ok_or_else(corrupt)?)?;
        if !continued {
            return Ok(());
        }
    }
}

pub struct Writer {
    unit: Handle,
    /// Where the current part's first marker is.
    start: u64,
    /// The bytes in the current part.
    length: usize,
    continued: bool,
    /// The bytes that the record still has room for.
    room: usize,
}

impl Writer {
    pub fn new(handle: Handle) -> Writer {
        let start = handle.borrow().stream.position();
        if handle.borrow().connection.access == Access::Sequential {
            handle.borrow_mut().stream.write(&[0; 8][..marker_bytes()]);
        }
        let room = capacity(&handle.borrow());
        Writer { unit: handle, start, length: 0, continued: false, room }
    }

    /// The data are numbers of `size` bytes each.
    pub fn put(&mut self, data: &[u8], size: usize) -> Result<()> {
        let connection = self.unit.borrow().connection;
        if connection.access == Access::Direct && data.len() > self.room {
            return Code::DirectTooLong.fail("Write exceeds length of DIRECT access record");
        }
        let (data, excess) = data.split_at(data.len().min(self.room));
        self.room -= data.len();
        for piece in data.chunks(BUFFER) {
            if connection.big_endian {
                let swapped = piece.chunks(size).flat_map(|number| number.iter().rev());
                self.put_piece(&swapped.copied().collect::<Vec<u8>>(), connection.access)?;
            } else {
                self.put_piece(piece, connection.access)?;
            }
        }
        // No more of the statement runs after an error, so the record is ended here.
        if excess.is_empty() { Ok(()) } else { self.finish().and_then(|()| past_the_end()) }
    }

    fn put_piece(&mut self, mut piece: &[u8], access: Access) -> Result<()> {
        while access == Access::Sequential && self.length + piece.len() > longest_subrecord() {
            let last;
            (last, piece) = piece.split_at(longest_subrecord() - self.length);
            self.put_piece(last, access)?;
            self.end_part(true)?;
            *self = Writer { continued: true, room: self.room, ..Writer::new(self.unit.clone()) };
        }
        self.length += piece.len();
        let stream = &mut self.unit.borrow_mut().stream;
        stream.write(piece);
        if stream.seekable { stream.spill() } else { Ok(()) }
    }

    fn end_part(&mut self, more: bool) -> Result<()> {
        let mut unit = self.unit.borrow_mut();
        let (head, tail) = (marker(&unit, self.length, more), marker(&unit, self.length, self.continued));
        unit.stream.write(&tail[..marker_bytes()]);
        let end = unit.stream.position();
        unit.stream.seek(self.start)?;
        unit.stream.write(&head[..marker_bytes()]);
        unit.stream.seek(end)
    }

    pub fn finish(&mut self) -> Result<()> {
        let connection = self.unit.borrow().connection;
        match connection.access {
            Access::Direct => {
                while self.length < connection.recl {
                    self.put_piece(&[0; 4096][..(connection.recl - self.length).min(4096)], Access::Direct)?;
                }
                self.unit.borrow_mut().next_record += 1;
            }
            Access::Stream => {}
            _ => self.end_part(false)?,
        }
        self.unit.borrow_mut().written()
    }
}

pub struct Reader {
    unit: Handle,
    /// The bytes left in the current part.
    left: usize,
    more: bool,
    /// The bytes that the unit's `RECL` still allows.
    room: usize,
}

impl Reader {
    pub fn new(handle: Handle) -> Result<Reader> {
        let mut unit = handle.borrow_mut();
        let (left, more) = match unit.connection.access {
            Access::Stream => (usize::MAX, false),
            Access::Direct => {
                if unit.stream.peek()?.is_empty() {
                    return Code::BadOption.fail("Non-existing record number");
                }
                unit.next_record += 1;
                (unit.connection.recl, false)
            }
            _ => read_marker(&mut unit)?.ok_or_else(|| unit.hit_end())?,
        };
        let room = capacity(&unit);
        drop(unit);
        Ok(Reader { unit: handle, left, more, room })
    }

    /// The target is numbers of `size` bytes each.
    pub fn get(&mut self, target: &mut [u8], size: usize) -> Result<()> {
        let connection = self.unit.borrow().connection;
        let mut done = 0;
        while done < target.len() {
            if self.room == 0 || (self.left == 0 && !self.more) {
                self.finish()?;
                return past_the_end();
            }
            if self.left == 0 {
                self.leave_part()?;
            }
            let wanted = self.left.min(self.room).min(target.len() - done);
            if self.unit.borrow_mut().stream.read(&mut target[done..done + wanted])? < wanted {
                return Err(if connection.access == Access::Sequential {
                    corrupt()
                } else {
                    Error::end_of_file()
                });
            }
            self.left -= wanted;
            self.room -= wanted;
            done += wanted;
        }
        if connection.big_endian {
            target.chunks_mut(size).for_each(<[u8]>::reverse);
        }
        Ok(())
    }

    /// Moves past the current part, and into the next one if there is one.
    fn leave_part(&mut self) -> Result<()> {
        let mut unit = self.unit.borrow_mut();
        let skipped = std::mem::take(&mut self.left) + marker_bytes();
        if unit.stream.seekable {
            let end = unit.stream.position() + skipped as u64;
            unit.stream.seek(end)?;
        } else {
            unit.stream.take(skipped, |_| ())?;
        }
        if self.more {
            (self.left, self.more) = read_marker(&mut unit)?.ok_or_else(corrupt)?;
        }
        Ok(())
    }

    pub fn finish(&mut self) -> Result<()> {
        if self.unit.borrow().connection.access != Access::Sequential {
            return Ok(());
        }
        while self.more {
            self.leave_part()?;
        }
        self.leave_part()
    }
}
