//! The formatted records of one statement, in an external or an internal file.

use super::error::{Code, Error, Result};
use super::item::Class;
use super::specifiers::{Access, Encoding};
use super::unit::{Endfile, Handle};

/// An internal file: all of it when it is read, and the records so far when it is written.
#[derive(Default)]
pub struct Internal {
    pub data: Vec<u8>,
    pub length: usize,
    pub count: usize,
    pub done: usize,
    /// Whether it is of kind 4. Its records are then edited as UTF-8.
    pub is_ucs4: bool,
}

pub enum Medium {
    External(Handle),
    Internal(Internal),
}

pub struct Records {
    pub medium: Medium,
    /// The current record.
    pub text: Vec<u8>,
    /// The position in it, which may be past its end.
    pub at: usize,
    /// The most that a record holds.
    limit: usize,
    pub encoding: Encoding,
}

impl Records {
    pub fn new(medium: Medium) -> Records {
        let (limit, encoding) = match &medium {
            Medium::External(unit) => (unit.borrow().connection.recl, unit.borrow().connection.encoding),
            Medium::Internal(file) => {
                (file.length, if file.is_ucs4 { Encoding::Utf8 } else { Encoding::Default })
            }
        };
        Records { medium, text: Vec::with_capacity(160), at: 0, limit, encoding }
    }

    /// The number of bytes that the next `count` characters take. Past the record's end, each has one.
    pub fn bytes_for(&self, count: usize) -> usize {
        if self.encoding == Encoding::Default {
            return count;
        }
        let characters = self.encoding.decode(self.field_ahead(count.saturating_mul(4)));
        count + characters.iter().take(count).map(|(_, bytes)| bytes - 1).sum::<usize>()
    }

    /// The rest of the current record.
    pub fn ahead(&self) -> &[u8] {
        self.text.get(self.at..).unwrap_or_default()
    }

    /// The next `width` positions of the current record, or as many as it has within its `RECL`.
    pub fn field_ahead(&self, width: usize) -> &[u8] {
        let ahead = self.ahead();
        &ahead[..ahead.len().min(width).min(self.limit.saturating_sub(self.at))]
    }

    /// Makes the next record the current one.
    pub fn read(&mut self) -> Result<()> {
        self.text.clear();
        self.at = 0;
        let mut unit = match &mut self.medium {
            Medium::External(unit) => unit.borrow_mut(),
            Medium::Internal(file) if file.done == file.count || file.length == 0 => {
                return Err(Error::end_of_file());
            }
            Medium::Internal(file) => {
                let record = &file.data[file.done * file.length..][..file.length];
                let class = if file.is_ucs4 { Class::Ucs4 } else { Class::Character };
                self.text.extend_from_slice(&self.encoding.encode(class, record));
                file.done += 1;
                return Ok(());
            }
        };
        if let Some(left) = unit.half_read.take() {
            (self.text, self.at) = left;
        } else if unit.connection.access == Access::Direct {
            if unit.stream.take(self.limit, |piece| self.text.extend_from_slice(piece))? == 0 {
                return Code::BadOption.fail("Non-existing record number");
            }
            unit.next_record += 1;
        } else if !unit.stream.read_line(&mut self.text, self.limit.max(1 << 30))? {
            return Err(unit.hit_end());
        }
        Ok(())
    }

    /// Makes a `READ`'s first record the current one. If it is `lenient` and comes right after a non-advancing one that
    /// ran out of the file's last record, it finds an empty record, as in gfortran.
    pub fn read_first(&mut self, lenient: bool) -> Result<()> {
        let first = self.read();
        let Medium::External(unit) = &self.medium else { return first };
        let mut unit = unit.borrow_mut();
        let is_spared =
            std::mem::take(&mut unit.ran_out) && lenient && unit.connection.access == Access::Sequential;
        match first {
            Err(error) if is_spared && error.is(Code::End) => {
                unit.endfile = Endfile::At;
                Ok(())
            }
            first => first,
        }
    }

    /// The condition for a non-advancing `READ` that asked for more than the record has.
    pub fn run_out(&mut self) -> Error {
        if let Medium::External(unit) = &self.medium {
            unit.borrow_mut().ran_out = true;
        }
        Error::end_of_record()
    }

    /// Leaves the current record for the next `READ` to go on with.
    pub fn keep_unread(&mut self) {
        if let Medium::External(unit) = &self.medium {
            unit.borrow_mut().half_read = Some((self.ahead().to_vec(), 0));
        }
    }

    /// The next `width` positions, to be written. They start as blanks.
    pub fn field(&mut self, width: usize) -> Result<&mut [u8]> {
        let (start, end) = (self.at, self.at + width);
        if end > self.limit {
            return Err(self.overflow());
        }
        let written = self.text.len();
        if start < written {
            self.text[start..end.min(written)].fill(b' ');
        }
        self.text.resize(end.max(written), b' ');
        self.at = end;
        Ok(&mut self.text[start..end])
    }

    #[cold]
    fn overflow(&self) -> Error {
        match &self.medium {
            Medium::Internal(file) if file.done >= file.count => Error::end_of_file(),
            _ => Error::end_of_record(),
        }
    }

    pub fn put(&mut self, text: &[u8]) -> Result<()> {
        self.field(text.len()).map(|field| field.copy_from_slice(text))
    }

    /// Puts text at the right of a field, or asterisks if it does not fit. A width of 0 fits anything.
    pub fn put_right(&mut self, text: &[u8], width: usize) -> Result<()> {
        let field = self.field(if width == 0 { text.len() } else { width })?;
        match field.len().checked_sub(text.len()) {
            Some(blanks) => field[blanks..].copy_from_slice(text),
            None => field.fill(b'*'),
        }
        Ok(())
    }

    /// Writes the current record and starts another.
    pub fn write(&mut self) -> Result<()> {
        match &mut self.medium {
            Medium::Internal(file) if file.done >= file.count => return Err(Error::end_of_file()),
            Medium::Internal(file) => {
                if file.is_ucs4 {
                    if 4 * self.encoding.decode(&self.text).len() > file.length {
                        return Err(Error::end_of_record());
                    }
                    let text = std::mem::replace(&mut self.text, vec![0; file.length]);
                    self.encoding.assign(Class::Ucs4, &mut self.text, &text, false);
                }
                file.done += 1;
                file.data.extend_from_slice(&self.text);
                file.data.resize(file.done * file.length, b' ');
                if file.done == file.count {
                    self.limit = 0;
                }
            }
            Medium::External(unit) => {
                let mut unit = unit.borrow_mut();
                unit.counted += self.text.len();
                if unit.connection.access == Access::Direct {
                    self.text.resize(self.limit, b' ');
                    unit.next_record += 1;
                } else {
                    self.text.push(b'\n');
                }
                unit.half_written = false;
                unit.stream.write(&self.text);
                unit.stream.spill()?;
            }
        }
        self.text.clear();
        self.at = 0;
        Ok(())
    }

    /// Ends a `WRITE`, and the current record with it if `advance`.
    pub fn finish_writing(&mut self, advance: bool) -> Result<()> {
        match &self.medium {
            Medium::Internal(file) if file.done == file.count => Ok(()),
            Medium::Internal(_) => self.write(),
            Medium::External(handle) => {
                let handle = handle.clone();
                if advance || handle.borrow().connection.access == Access::Direct {
                    self.write()?;
                } else {
                    self.field(0)?;
                    let mut unit = handle.borrow_mut();
                    unit.stream.write(&self.text);
                    unit.counted += self.text.len();
                    unit.half_written = true;
                }
                handle.borrow_mut().written()
            }
        }
    }
}
