//! Unformatted records, laid out as gfortran lays them out.
//!
//! A sequential record is one or more parts, each between two 4-byte markers that hold its length.
//! The first marker is negative if another part follows, and the second if another went before.

use super::error::{Code, Error, Result};
use super::specifiers::Access;
use super::stream::BUFFER;
use super::unit::{Handle, Unit};

const LONGEST_PART: usize = 2_147_483_639;

fn marker(unit: &Unit, length: usize, negative: bool) -> [u8; 4] {
    let value = if negative { -(length as i32) } else { length as i32 };
    if unit.connection.big_endian { value.to_be_bytes() } else { value.to_le_bytes() }
}

/// A part's length and whether it was negative, or `None` at the end of the file.
fn read_marker(unit: &mut Unit) -> Result<Option<(usize, bool)>> {
    let mut bytes = [0; 4];
    match unit.stream.read(&mut bytes)? {
        0 => Ok(None),
        4 => {
            let value = if unit.connection.big_endian {
                i32::from_be_bytes(bytes)
            } else {
                i32::from_le_bytes(bytes)
            };
            Ok(Some((value.unsigned_abs() as usize, value < 0)))
        }
        _ => Code::BadMarker.fail("Corrupt unformatted sequential file"),
    }
}

fn corrupt() -> Error {
    Code::Corrupt.error("Unformatted file structure has been corrupted")
}

pub fn back_one_record(unit: &mut Unit) -> Result<()> {
    loop {
        let end = unit.stream.position().checked_sub(4).ok_or_else(corrupt)?;
        unit.stream.seek(end)?;
        let (length, continued) = read_marker(unit)?.ok_or_else(corrupt)?;
        unit.stream.seek(end.checked_sub(length as u64 + 4).ok_or_else(corrupt)?)?;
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
}

impl Writer {
    pub fn new(handle: Handle) -> Writer {
        let start = handle.borrow().stream.position();
        if handle.borrow().connection.access == Access::Sequential {
            handle.borrow_mut().stream.write(&[0; 4]);
        }
        Writer { unit: handle, start, length: 0, continued: false }
    }

    /// The data are numbers of `size` bytes each.
    pub fn put(&mut self, data: &[u8], size: usize) -> Result<()> {
        let connection = self.unit.borrow().connection;
        if connection.access == Access::Direct && self.length + data.len() > connection.recl {
            return Code::DirectTooLong.fail("Write exceeds length of DIRECT access record");
        }
        for piece in data.chunks(BUFFER) {
            if connection.big_endian {
                let swapped = piece.chunks(size).flat_map(|number| number.iter().rev());
                self.put_piece(&swapped.copied().collect::<Vec<u8>>(), connection.access)?;
            } else {
                self.put_piece(piece, connection.access)?;
            }
        }
        Ok(())
    }

    fn put_piece(&mut self, piece: &[u8], access: Access) -> Result<()> {
        if access == Access::Sequential && self.length + piece.len() > LONGEST_PART {
            let (last, first) = piece.split_at(LONGEST_PART - self.length);
            self.put_piece(last, access)?;
            self.end_part(true)?;
            *self = Writer { continued: true, ..Writer::new(self.unit.clone()) };
            return self.put_piece(first, access);
        }
        self.length += piece.len();
        let stream = &mut self.unit.borrow_mut().stream;
        stream.write(piece);
        if stream.seekable { stream.spill() } else { Ok(()) }
    }

    fn end_part(&mut self, more: bool) -> Result<()> {
        let mut unit = self.unit.borrow_mut();
        let (head, tail) = (marker(&unit, self.length, more), marker(&unit, self.length, self.continued));
        unit.stream.write(&tail);
        let end = unit.stream.position();
        unit.stream.seek(self.start)?;
        unit.stream.write(&head);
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
        drop(unit);
        Ok(Reader { unit: handle, left, more })
    }

    /// The target is numbers of `size` bytes each.
    pub fn get(&mut self, target: &mut [u8], size: usize) -> Result<()> {
        let connection = self.unit.borrow().connection;
        let mut done = 0;
        while done < target.len() {
            if self.left == 0 && !self.more {
                self.finish()?;
                return Code::ShortRecord.fail("I/O past end of record on unformatted file");
            }
            if self.left == 0 {
                self.leave_part()?;
            }
            let wanted = self.left.min(target.len() - done);
            if self.unit.borrow_mut().stream.read(&mut target[done..done + wanted])? < wanted {
                return Err(if connection.access == Access::Sequential {
                    corrupt()
                } else {
                    Error::end_of_file()
                });
            }
            self.left -= wanted;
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
        let skipped = std::mem::take(&mut self.left) + 4;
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
