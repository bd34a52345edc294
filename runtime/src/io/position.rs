//! `REWIND`, `BACKSPACE`, `ENDFILE`, `FLUSH`, `FSEEK` and `FTELL`, on PE 0.

use super::error::{Code, Result};
use super::specifiers::{Access, Form};
use super::stream::Stream;
use super::unit::{Endfile, Units};
use super::{connect, unformatted};

pub fn rewind(units: &Units, number: i32) -> Result<()> {
    let Some(handle) = units.get(number) else { return Ok(()) };
    let mut unit = handle.borrow_mut();
    if unit.connection.access == Access::Direct {
        return Code::BadOption.fail("Cannot REWIND a file opened for DIRECT access");
    }
    unit.leave_record();
    (unit.endfile, unit.rewound, unit.counted) = (Endfile::Before, true, 1);
    // Old programs rewind their terminal, their printer and their null files, which has no effect.
    if unit.stream.can_go_back() { unit.stream.restart(0) } else { Ok(()) }
}

pub fn backspace(units: &Units, number: i32) -> Result<()> {
    let Some(handle) = units.get(number) else { return Code::BadUnit.fail("Unattached unit") };
    let mut unit = handle.borrow_mut();
    match (unit.connection.access, unit.connection.form) {
        (Access::Direct, _) => {
            return Code::OptionConflict.fail("Cannot BACKSPACE a file opened for DIRECT access");
        }
        (Access::Stream, Form::Unformatted) => {
            return Code::OptionConflict.fail("Cannot BACKSPACE an unformatted stream file");
        }
        _ => {}
    }
    unit.leave_record();
    if unit.endfile == Endfile::After {
        unit.endfile = Endfile::At;
        return Ok(());
    }
    unit.endfile = Endfile::Before;
    match unit.connection.form {
        _ if unit.stream.position() == 0 => Ok(()),
        Form::Formatted => back_one_line(&mut unit.stream),
        Form::Unformatted => unformatted::back_one_record(&mut unit),
    }
}

fn back_one_line(stream: &mut Stream) -> Result<()> {
    let mut piece = [0; 128];
    let mut end = stream.position() - 1;
    while end > 0 {
        let start = end.saturating_sub(piece.len() as u64);
        stream.seek(start)?;
        let length = stream.read(&mut piece[..(end - start) as usize])?;
        if let Some(newline) = piece[..length].iter().rposition(|&byte| byte == b'\n') {
            return stream.seek(start + newline as u64 + 1);
        }
        end = start;
    }
    stream.seek(0)
}

pub fn endfile(units: &mut Units, number: i32) -> Result<()> {
    let formless = units.get(number).is_none_or(|unit| unit.borrow().formless);
    let handle = connect::connected(units, number, Form::Formatted)?;
    let mut unit = handle.borrow_mut();
    unit.formless = formless;
    if unit.connection.access == Access::Direct {
        return Code::OptionConflict.fail("Cannot perform ENDFILE on a file opened for DIRECT access");
    }
    if unit.endfile == Endfile::After {
        return Code::OptionConflict
            .fail("Cannot perform ENDFILE on a file already positioned after the EOF marker");
    }
    unit.leave_record();
    unit.endfile = Endfile::After;
    unit.stream.truncate()
}

pub fn tell(units: &Units, number: i32) -> i64 {
    units.get(number).map_or(-1, |unit| unit.borrow().offset() as i64)
}

/// `None` if it fails.
pub fn seek(units: &Units, number: i32, offset: i64, whence: i32) -> Option<()> {
    let handle = units.get(number)?;
    let mut unit = handle.borrow_mut();
    let base = match whence {
        0 => 0,
        1 => unit.offset(),
        2 => unit.stream.size(),
        _ => return None,
    };
    unit.stream.restart(base.checked_add_signed(offset)?).ok()?;
    (unit.half_read, unit.half_written) = (None, false);
    // A later `WRITE` ends the file, wherever it is put.
    unit.endfile = Endfile::Before;
    Some(())
}

pub fn flush(units: &Units, number: i32) -> Result<()> {
    match units.get(number) {
        Some(unit) => unit.borrow_mut().stream.flush(),
        None => Code::BadOption.fail("Bad unit number in FLUSH statement"),
    }
}
