//! `OPEN` and `CLOSE`, on PE 0.

use std::ffi::OsStr;
use std::fs::{File, OpenOptions};
use std::io::ErrorKind;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use super::ahead::{self, Phase};
use super::error::{Code, Error, Result};
use super::specifiers::{Access, Action, Choice, Convert, Disposal, Form, Position, Specifiers, Status};
use super::stream::Stream;
use super::unit::{Connection, DEFAULT_RECL, Endfile, Handle, Unit, Units};
use super::{conventions, environment, share};
use crate::pe::Pe;

/// A file's name ends at a NUL too, as old programs that were written beside C expect.
pub fn path(name: &[u8]) -> PathBuf {
    OsStr::from_bytes(name.split(|&byte| byte == 0).next().unwrap_or_default()).into()
}

/// The unit that a file is connected to, under whatever name.
pub fn find(units: &Units, path: &Path) -> Option<(i32, Handle)> {
    let wanted = path.metadata().ok()?;
    let (number, unit) = units.iter().find(|(_, unit)| holds(&unit.borrow(), &wanted))?;
    Some((number, unit.clone()))
}

fn holds(unit: &Unit, wanted: &std::fs::Metadata) -> bool {
    let facts = unit.stream.file().and_then(|file| file.metadata().ok());
    facts.is_some_and(|facts| (facts.dev(), facts.ino()) == (wanted.dev(), wanted.ino()))
}

fn implicit(units: &mut Units, number: i32, form: Form) -> Result<Handle> {
    if number < 0 {
        return Code::BadOption
            .fail("Unit number is negative and unit was not already opened with OPEN(NEWUNIT=...)");
    }
    let mut given = Specifiers::default();
    given.set_text(Form::KEYWORD.as_bytes(), form.word().as_bytes());
    let unit = new_unit(number, &given)?;
    Ok(units.insert(number, unit))
}

/// The unit, connected to `fort.N` if it was not connected.
pub fn connected(units: &mut Units, number: i32, form: Form) -> Result<Handle> {
    let handle = units.get(number).map_or_else(|| implicit(units, number, form), Ok)?;
    if let Ok(mut unit) = handle.try_borrow_mut()
        && std::mem::take(&mut unit.formless)
    {
        unit.connection.form = form;
    }
    Ok(handle)
}

/// As [`connected`], but on every PE. All must call it.
pub fn mirrored(units: &mut Units, pe: &'static Pe, number: i32, form: Form) -> Result<Handle> {
    if pe.count() == 1 {
        // Where PE 0 only acts as the one PE, the others' copies now fall behind.
        return connected(units, number, form).inspect(|unit| unit.borrow_mut().stream.mirrored = None);
    }
    if let Some(unit) = units.get(number).filter(|unit| unit.borrow().stream.mirrored.is_some()) {
        return Ok(unit);
    }
    let is_ahead = ahead::phase() != Phase::Serial;
    let message = share::outcome(pe, || {
        // The serial loop may never connect it, or end its record.
        if is_ahead && units.get(number).is_none_or(|unit| unit.borrow().half_written) {
            return Err(Error::end_of_file());
        }
        let handle = connected(units, number, form)?;
        let mut unit = handle.borrow_mut();
        if unit.half_written {
            unit.leave_record();
        }
        unit.ran_out = false;
        unit.describe(pe)
    });
    let message = message.inspect_err(|_| ahead::fail())?;
    if pe.me() == 0 {
        connected(units, number, form)
    } else {
        Ok(units.insert(number, Unit::mirror(pe, &message)))
    }
}

pub fn open(units: &mut Units, number: i32, given: &Specifiers) -> Result<()> {
    if let Some(unit) = units.get(number) {
        let same = |name| path(name).metadata().is_ok_and(|wanted| holds(&unit.borrow(), &wanted));
        let scratch = given.choice("OPEN")? == Some(Status::Scratch) && unit.borrow().name.is_some();
        if given.text("file").is_none_or(same) && !scratch {
            return reopen(&mut unit.borrow_mut(), given);
        }
        close(units, number, &Specifiers::default())?;
    } else if number < 0 && !units.claim(number) {
        return Code::BadOption.fail("Bad unit number in OPEN statement");
    }
    let unit = new_unit(number, given)?;
    units.insert(number, unit);
    Ok(())
}

fn reopen(unit: &mut Unit, given: &Specifiers) -> Result<()> {
    fn keep<T: PartialEq>(given: Option<T>, present: T, keyword: &str) -> Result<()> {
        if given.is_some_and(|given| given != present) {
            return Code::BadOption.fail(format!("Cannot change {keyword} parameter in OPEN statement"));
        }
        Ok(())
    }
    let (access, position) = access_and_position(given)?;
    keep(access, unit.connection.access, "ACCESS")?;
    keep(given.choice("OPEN")?, unit.connection.form, "FORM")?;
    keep(given.choice("OPEN")?, unit.connection.action, "ACTION")?;
    if unit.connection.access == Access::Direct {
        keep(given.recl, unit.connection.recl as i64, "RECL")?;
    }
    if matches!(given.choice("OPEN")?, Some(Status::New | Status::Replace)) {
        return Code::BadOption.fail("OPEN statement must have a STATUS of OLD or UNKNOWN");
    }
    set_modes(&mut unit.connection, given)?;
    place(unit, position)
}

fn access_and_position(given: &Specifiers) -> Result<(Option<Access>, Position)> {
    Ok(match given.choice("OPEN")? {
        Some(Access::Append) => (Some(Access::Sequential), Position::Append),
        access => (access, given.choice("OPEN")?.unwrap_or_default()),
    })
}

/// Sets what a second `OPEN` may change.
fn set_modes(connection: &mut Connection, given: &Specifiers) -> Result<()> {
    for keyword in ["delim", "blank", "pad", "decimal", "encoding", "round", "sign"] {
        if connection.form == Form::Unformatted && given.text(keyword).is_some() {
            let keyword = keyword.to_uppercase();
            return Code::OptionConflict
                .fail(format!("{keyword} parameter conflicts with UNFORMATTED form in OPEN statement"));
        }
    }

    connection.encoding = given.choice("OPEN")?.unwrap_or(connection.encoding);
    connection.change(given, "OPEN")
}

fn place(unit: &mut Unit, position: Position) -> Result<()> {
    if position != Position::AsIs && unit.stream.seekable {
        unit.leave_record();
        let (offset, endfile) = match position {
            Position::Append => (unit.stream.size(), Endfile::At),
            _ => (0, Endfile::Before),
        };
        unit.stream.restart(offset)?;
        (unit.endfile, unit.rewound) = (endfile, position == Position::Rewind);
    }
    Ok(())
}

fn new_unit(number: i32, given: &Specifiers) -> Result<Unit> {
    let (access, position) = access_and_position(given)?;
    let access = access.unwrap_or_default();
    let default_form = if access == Access::Sequential { Form::Formatted } else { Form::Unformatted };
    let recl = match given.recl {
        Some(..=0) => return Code::BadOption.fail("RECL parameter is non-positive in OPEN statement"),
        Some(recl) => recl as usize,
        None if access == Access::Direct => {
            return Code::MissingOption.fail("Missing RECL parameter in OPEN statement");
        }
        None => DEFAULT_RECL,
    };
    if access == Access::Direct && position != Position::AsIs {
        return Code::BadOption.fail("Cannot use POSITION with direct access files");
    }
    let asked = given.choice("OPEN")?.map(|order| matches!(order, Convert::Big | Convert::Swap));
    let mut connection = Connection {
        access,
        form: given.choice("OPEN")?.unwrap_or(default_form),
        big_endian: environment::get().big_endian(number).or(asked).unwrap_or(conventions::big_endian()),
        recl,
        ..Connection::default()
    };
    set_modes(&mut connection, given)?;
    let (status, action) = (given.choice("OPEN")?.unwrap_or_default(), given.choice("OPEN")?);
    let (file, name) = if status == Status::Scratch {
        if given.text("file").is_some() {
            return Code::BadOption
                .fail("FILE parameter must not be present with STATUS='SCRATCH' in OPEN statement");
        }
        connection.action = action.unwrap_or_default();
        (scratch_file()?, None)
    } else {
        let name = given.text("file").map_or_else(|| format!("fort.{number}").into(), path);
        let file;
        (file, connection.action) = named_file(&name, status, action).map_err(|error| {
            let Error { status, message } = error.into();
            Error { status, message: format!("Cannot open file '{}': {message}", name.display()) }
        })?;
        (file, Some(name))
    };
    let mut unit = Unit::new(Stream::new(file), connection, name);
    place(&mut unit, position)?;
    Ok(unit)
}

/// With no `ACTION=`, a file is opened for as much as its permissions allow.
fn named_file(name: &Path, status: Status, action: Option<Action>) -> std::io::Result<(File, Action)> {
    let attempt = |action| {
        let writes = action != Action::Read;
        let file = OpenOptions::new()
            .read(action != Action::Write)
            .write(writes)
            .create(writes && status != Status::Old)
            .create_new(writes && status == Status::New)
            .truncate(writes && status == Status::Replace)
            .open(name)?;
        if file.metadata()?.is_dir() {
            return Err(std::io::Error::from_raw_os_error(21));
        }
        Ok((file, action))
    };
    match attempt(action.unwrap_or_default()) {
        Err(error)
            if action.is_none()
                && matches!(error.kind(), ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem) =>
        {
            attempt(Action::Read).or_else(|_| attempt(Action::Write))
        }
        opened => opened,
    }
}

/// It has no name from the start, so nothing is left behind however the program ends.
pub fn scratch_file() -> Result<File> {
    scratch_file_in(&std::env::temp_dir()).or_else(|_| scratch_file_in("/tmp".as_ref()))
}

fn scratch_file_in(folder: &Path) -> Result<File> {
    let mut attempt = 0;
    loop {
        let name = folder.join(format!("oxy-scratch-{}-{attempt}", std::process::id()));
        match OpenOptions::new().read(true).write(true).create_new(true).mode(0o600).open(&name) {
            Ok(file) => return Ok(std::fs::remove_file(name).map(|()| file)?),
            Err(error) if error.kind() == ErrorKind::AlreadyExists => attempt += 1,
            Err(error) => {
                let Error { status, message } = error.into();
                return Err(Error {
                    status,
                    message: format!("Cannot open a scratch file in '{}': {message}", folder.display()),
                });
            }
        }
    }
}

pub fn close(units: &mut Units, number: i32, given: &Specifiers) -> Result<()> {
    let disposal = given.choice("CLOSE")?;
    let Some(handle) = units.get(number) else { return Ok(()) };
    let mut unit = handle.borrow_mut();
    if unit.name.is_none() && disposal == Some(Disposal::Keep) {
        return Code::BadOption.fail("Can't KEEP a scratch file on CLOSE");
    }
    unit.leave_record();
    unit.stream.commit()?;
    units.remove(number);
    match &unit.name {
        Some(name) if disposal == Some(Disposal::Delete) && !unit.preconnected => {
            Ok(std::fs::remove_file(name)?)
        }
        _ => Ok(()),
    }
}
