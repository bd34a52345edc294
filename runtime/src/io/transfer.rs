//! A `READ` or `WRITE` under way: readying its unit, and passing each item to the right editor.

use std::rc::Rc;

use std::sync::atomic::Ordering::Relaxed;

use super::ahead::{self, Phase};
use super::edit::Modes;
use super::error::{Code, Error, Result};
use super::format::Format;
use super::formatted::Formatted;
use super::item::{self, Class};
use super::records::{Internal, Medium, Records};
use super::specifiers::{Access, Action, Advance, Form, Pad, Specifiers};
use super::unit::{Connection, Endfile, Unit, Units};
use super::{connect, list, unformatted};
use crate::pe::Pe;

pub enum Style {
    List,
    Format(Result<Rc<Format>>),
    Unformatted,
    Namelist(Vec<u8>),
}

pub enum Transfer {
    Formatted(Records, Formatted),
    ListIn(Records, list::Reader),
    ListOut(Records, list::Writer),
    NamelistIn(Records, list::NamelistReader),
    NamelistOut(Records, list::NamelistWriter),
    UnformattedIn(unformatted::Reader),
    UnformattedOut(unformatted::Writer),
}

/// Checks that the statement suits the unit, and moves to where it starts.
fn prepare(unit: &mut Unit, reading: bool, style: &Style, given: &Specifiers) -> Result<()> {
    let Connection { access, form, action, recl, .. } = unit.connection;
    match (action, reading) {
        (Action::Write, true) => {
            return Code::BadAction.fail("Read not permitted on a unit opened for WRITE");
        }
        (Action::Read, false) => {
            return Code::BadAction.fail("Write not permitted on a unit opened for READ");
        }
        _ => {}
    }
    let conflict = |message| Code::OptionConflict.fail(message);
    match (form, style) {
        (Form::Formatted, Style::Unformatted) => {
            return conflict("Missing format for FORMATTED data transfer");
        }
        (Form::Unformatted, Style::Format(_) | Style::List | Style::Namelist(_)) => {
            return conflict("Format present for UNFORMATTED data transfer");
        }
        _ => {}
    }
    match (access, given.rec, given.pos) {
        (Access::Direct, None, _) => {
            return Code::MissingOption.fail("Direct access data transfer requires record number");
        }
        (Access::Direct, Some(..=0), _) => return Code::BadOption.fail("Record number must be positive"),
        (Access::Direct, Some(record), _) => {
            let offset = (record - 1).checked_mul(recl as i64).filter(|&offset| offset < 1 << 62);
            unit.stream
                .seek(offset.ok_or_else(|| Code::BadOption.error("Record number too large"))? as u64)?;
            unit.next_record = record;
        }
        (_, Some(_), _) => return conflict("Record number not allowed for sequential access data transfer"),
        (Access::Stream, _, Some(..=0)) => return Code::BadOption.fail("POS=specifier must be positive"),
        (Access::Stream, _, Some(position)) => {
            (unit.half_read, unit.half_written) = (None, false);
            unit.stream.seek(position as u64 - 1)?;
        }
        (_, _, Some(_)) => {
            return Code::BadOption.fail("POS=specifier not allowed, Try OPEN with ACCESS='stream'");
        }
        _ => {}
    }
    if reading && unit.half_written {
        unit.leave_record();
    }
    if !reading && access == Access::Sequential {
        // A record that is written becomes the file's last.
        unit.half_read = None;
        if std::mem::replace(&mut unit.endfile, Endfile::At) == Endfile::Before {
            unit.stream.truncate()?;
        }
    }
    Ok(())
}

impl Transfer {
    /// Starts on an internal file if there is one, and otherwise on the unit.
    pub fn new(
        pe: &'static Pe,
        units: &mut Units,
        number: i32,
        internal: Option<Internal>,
        reading: bool,
        style: Style,
        given: &Specifiers,
    ) -> Result<Transfer> {
        let (medium, mut connection) = match internal {
            Some(Internal { count: 0, .. }) => return Err(Error::end_of_file()),
            Some(file) => (
                Medium::Internal(Internal { is_ucs4: given.text("encoding").is_some(), ..file }),
                Connection::default(),
            ),
            None => {
                let form =
                    if matches!(style, Style::Unformatted) { Form::Unformatted } else { Form::Formatted };
                let unit = if reading {
                    connect::mirrored(units, pe, number, form)
                } else {
                    connect::connected(units, number, form)
                }?;
                if ahead::phase() == Phase::Lead && !unit.borrow().stream.is_held {
                    unit.borrow_mut().hold(ahead::SLOT.load(Relaxed));
                    units.held.push(unit.clone());
                }
                prepare(&mut unit.borrow_mut(), reading, &style, given)?;
                if reading && unit.borrow().stream.may_wait() && ahead::phase() == Phase::Serial {
                    units.flush_all().map_err(|message| Code::System.error(message))?;
                }
                match style {
                    Style::Unformatted if reading => {
                        return unformatted::Reader::new(unit).map(Transfer::UnformattedIn);
                    }
                    Style::Unformatted => {
                        return Ok(Transfer::UnformattedOut(unformatted::Writer::new(unit)));
                    }
                    _ => {}
                }
                let connection = unit.borrow().connection;
                (Medium::External(unit), connection)
            }
        };
        let mut records = Records::new(medium);
        connection.change(given, "data transfer")?;
        let (delim, modes) = (connection.delim, Modes::of(&connection));
        let mut lenient = false;
        let mut transfer = match style {
            Style::Format(format) => {
                let strict = connection.pad == Pad::No;
                let advance = given.choice("data transfer")? != Some(Advance::No);
                lenient = advance && !strict;
                Transfer::Formatted(records, Formatted::new(format?, reading, modes, strict, advance))
            }
            Style::List if reading => Transfer::ListIn(records, list::Reader::new(modes)),
            Style::List => Transfer::ListOut(records, list::Writer::new(delim, modes)),
            Style::Namelist(group) if reading => {
                Transfer::NamelistIn(records, list::NamelistReader::new(&group, modes))
            }
            Style::Namelist(group) => {
                let writer = list::NamelistWriter::new(&mut records, &group, delim, modes)?;
                Transfer::NamelistOut(records, writer)
            }
            Style::Unformatted => {
                return Code::OptionConflict
                    .fail("Internal file cannot be accessed by UNFORMATTED data transfer");
            }
        };
        if let Some(Err(error)) = transfer.records().filter(|_| reading).map(|own| own.read_first(lenient)) {
            let Transfer::Formatted(_, format) = &mut transfer else { return Err(error) };
            format.unread = Some(error);
        }
        Ok(transfer)
    }

    pub fn records(&mut self) -> Option<&mut Records> {
        match self {
            Transfer::Formatted(records, _)
            | Transfer::ListIn(records, _)
            | Transfer::ListOut(records, _)
            | Transfer::NamelistIn(records, _)
            | Transfer::NamelistOut(records, _) => Some(records),
            Transfer::UnformattedIn(_) | Transfer::UnformattedOut(_) => None,
        }
    }

    /// Writes `count` items that lie one after another.
    pub fn write(&mut self, class: Class, data: &[u8], count: usize) -> Result<()> {
        let size = if count > 1 { data.len() / count } else { data.len() };
        let mut items = (0..count).map(|index| &data[index * size..][..size]);
        match self {
            Transfer::Formatted(records, format) => {
                items.try_for_each(|item| format.write(records, class.packed(), &item::packed(class, item)))
            }
            Transfer::ListOut(records, list) => {
                items.try_for_each(|item| list.write(records, class.packed(), &item::packed(class, item)))
            }
            Transfer::UnformattedOut(writer) => writer.put(data, number_size(class, size)),
            _ => unreachable!("an output item in another kind of statement"),
        }
    }

    /// Reads `count` items that lie one after another.
    pub fn read(&mut self, class: Class, data: &mut [u8], count: usize) -> Result<()> {
        let size = if count > 1 { data.len() / count } else { data.len() };
        let mut items = (0..count).map(|index| index * size..(index + 1) * size);
        match self {
            Transfer::Formatted(records, format) => items.try_for_each(|item| {
                item::with_packed(class, &mut data[item], |class, item| format.read(records, class, item))
            }),
            Transfer::ListIn(records, list) => {
                items.try_for_each(|item| list.read(records, class, &mut data[item]))
            }
            Transfer::UnformattedIn(reader) => reader.get(data, number_size(class, size)),
            _ => unreachable!("an input item in another kind of statement"),
        }
    }

    pub fn finish(&mut self) -> Result<()> {
        match self {
            Transfer::Formatted(records, format) => format.finish(records),
            Transfer::ListIn(..) => Ok(()),
            Transfer::ListOut(records, _) => records.finish_writing(true),
            Transfer::NamelistIn(records, namelist) => namelist.finish(records),
            Transfer::NamelistOut(records, namelist) => namelist.finish(records),
            Transfer::UnformattedIn(reader) => reader.finish(),
            Transfer::UnformattedOut(writer) => writer.finish(),
        }
    }
}

/// The size of the pieces of an item whose bytes a change of endianness reverses.
fn number_size(class: Class, size: usize) -> usize {
    match class {
        Class::Character | Class::Ucs4 => class.character_bytes(),
        Class::Complex | Class::ExtendedComplex => size / 2,
        _ => size,
    }
    .max(1)
}
