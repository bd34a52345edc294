//! Connected units, and the table of them.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use super::error::{Code, Error, Result};
use super::specifiers::{
    Access, Action, Asynchronous, Blank, Choice, Decimal, Delim, Encoding, Form, Pad, Round, Sign, Specifiers,
};
use super::stream::Stream;
use super::{environment, share};
use crate::os::posix;
use crate::pe::Pe;

/// The longest record of a sequential file that was opened with no `RECL=`.
pub const DEFAULT_RECL: usize = i32::MAX as usize;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Endfile {
    #[default]
    Before,
    At,
    After,
}

/// What `OPEN` settles.
#[derive(Clone, Copy, Default)]
pub struct Connection {
    pub access: Access,
    pub form: Form,
    pub action: Action,
    pub blank: Blank,
    pub pad: Pad,
    pub encoding: Encoding,
    pub delim: Option<Delim>,
    pub decimal: Decimal,
    pub sign: Sign,
    pub round: Round,
    pub asynchronous: Asynchronous,
    pub big_endian: bool,
    pub recl: usize,
}

impl Connection {
    /// Takes the modes that an `OPEN` sets for good, or a transfer for itself.
    pub fn change(&mut self, given: &Specifiers, statement: &str) -> Result<()> {
        self.blank = given.choice(statement)?.unwrap_or(self.blank);
        self.pad = given.choice(statement)?.unwrap_or(self.pad);
        self.delim = given.choice(statement)?.or(self.delim);
        self.decimal = given.choice(statement)?.unwrap_or(self.decimal);
        self.sign = given.choice(statement)?.unwrap_or(self.sign);
        self.round = given.choice(statement)?.unwrap_or(self.round);
        self.asynchronous = given.choice(statement)?.unwrap_or(self.asynchronous);
        Ok(())
    }
}

/// When a unit's buffer is written out before it is full.
#[derive(Clone, Copy)]
enum Flushing {
    Never,
    EachStatement,
    /// After each statement unless they come in a flood, so that a log file keeps up at little cost.
    Paced {
        since: Instant,
        statements: u32,
    },
}

/// How far a unit has been read.
#[derive(Clone)]
struct Mark {
    position: u64,
    endfile: Endfile,
    next_record: i64,
    half_read: Option<(Vec<u8>, usize)>,
    ran_out: bool,
}

pub struct Unit {
    pub stream: Stream,
    pub connection: Connection,
    /// `None` for a scratch file.
    pub name: Option<PathBuf>,
    pub preconnected: bool,
    /// `ENDFILE` connected it, so its first transfer decides its form.
    pub formless: bool,
    pub endfile: Endfile,
    /// Whether it was ever put at its start on purpose.
    pub rewound: bool,
    /// The number of the record after the last one transferred by direct access.
    pub next_record: i64,
    /// The record that a non-advancing `READ` left, and the position in it.
    pub half_read: Option<(Vec<u8>, usize)>,
    /// Whether a non-advancing `WRITE` left a record open.
    pub half_written: bool,
    /// Whether the last statement was a non-advancing `READ` that ran out of its record.
    pub ran_out: bool,
    /// What gfortran gives for `POS=` of a file that is no stream: the bytes of data that were written or edited
    /// as input. `REWIND` makes it 1.
    pub counted: usize,
    flushing: Flushing,
    /// While its stream is held: where the input of each iteration of a chunk starts.
    marks: Vec<Mark>,
}

pub type Handle = Rc<RefCell<Unit>>;

impl Unit {
    pub fn new(mut stream: Stream, connection: Connection, name: Option<PathBuf>) -> Unit {
        let environment = environment::get();
        stream.capacity = match connection.form {
            Form::Formatted => environment.formatted_buffer,
            Form::Unformatted => environment.unformatted_buffer,
        };
        Unit {
            flushing: if stream.seekable && !environment.unbuffered_all {
                Flushing::Never
            } else {
                Flushing::EachStatement
            },
            stream,
            connection,
            name,
            preconnected: false,
            formless: false,
            endfile: Endfile::Before,
            rewound: false,
            next_record: 1,
            half_read: None,
            half_written: false,
            counted: 0,
            ran_out: false,
            marks: Vec::new(),
        }
    }

    fn standard(descriptor: usize) -> Unit {
        let (name, action) =
            [("stdin", Action::Read), ("stdout", Action::Write), ("stderr", Action::Write)][descriptor];
        let file = posix::standard_file(descriptor);
        let unbuffered = environment::get().unbuffered_all || environment::get().unbuffered_preconnected;
        let paced = descriptor == 1 && !unbuffered && file.metadata().is_ok_and(|facts| facts.is_file());
        let stream = if action == Action::Read { Stream::new(file) } else { Stream::appending(file) };
        let connection = Connection { action, recl: DEFAULT_RECL, ..Connection::default() };
        let mut unit = Unit { preconnected: true, ..Unit::new(stream, connection, Some(name.into())) };
        if paced {
            unit.flushing = Flushing::Paced { since: Instant::now(), statements: 0 };
        }
        unit
    }

    /// To be called at the end of each `WRITE`.
    pub fn written(&mut self) -> Result<()> {
        let due = match &mut self.flushing {
            Flushing::Never => false,
            Flushing::EachStatement => true,
            Flushing::Paced { since, statements } => {
                if since.elapsed() > Duration::from_millis(100) {
                    (*since, *statements) = (Instant::now(), 0);
                }
                *statements += 1;
                *statements <= 500
            }
        };
        if due { self.stream.flush() } else { self.stream.spill() }
    }

    /// Moves past a record that non-advancing I/O left open. Standard output is left as it is.
    pub fn leave_record(&mut self) {
        self.half_read = None;
        if std::mem::take(&mut self.half_written) && !self.preconnected {
            self.stream.write(b"\n");
        }
    }

    /// The bytes before its position. A record that is half read has left the stream whole, with its newline.
    pub fn offset(&self) -> u64 {
        let unread = self.half_read.as_ref().map_or(0, |(record, at)| record.len() - at + 1);
        self.stream.position().saturating_sub(unread as u64)
    }

    fn here(&self) -> Mark {
        let Unit { endfile, next_record, ran_out, .. } = *self;
        Mark {
            position: self.stream.position(),
            endfile,
            next_record,
            half_read: self.half_read.clone(),
            ran_out,
        }
    }

    /// Keeps all that is read from now on. The iterations up to this one have read none of it.
    pub fn hold(&mut self, slot: usize) {
        self.stream.is_held = true;
        self.marks = vec![self.here(); slot + 1];
    }

    /// Marks the start of the next iteration, and gives the bytes that are held.
    pub fn mark(&mut self) -> usize {
        self.marks.push(self.here());
        self.stream.buffered() + size_of_val(&self.marks[..])
    }

    pub fn return_to(&mut self, slot: usize) {
        if let Some(Mark { position, endfile, next_record, half_read, ran_out }) =
            self.marks.get(slot).cloned()
        {
            self.stream.seek(position).expect("a held stream has all that was read");
            (self.endfile, self.next_record, self.half_read, self.ran_out) =
                (endfile, next_record, half_read, ran_out);
        }
    }

    pub fn let_go(&mut self) {
        self.marks.clear();
        self.stream.let_go();
    }

    /// The condition for a read that found the end of the file.
    pub fn hit_end(&mut self) -> Error {
        let before = std::mem::replace(&mut self.endfile, Endfile::After);
        if before == Endfile::After && self.connection.access == Access::Sequential {
            Code::PastEnd.error("Read past ENDFILE record")
        } else {
            Error::end_of_file()
        }
    }

    pub fn describe(&mut self, pe: &'static Pe) -> Result<Vec<u8>> {
        let Connection { access, form, action, blank, pad, encoding, decimal, big_endian, recl, .. } =
            self.connection;
        let (record, at) =
            self.half_read.as_ref().map_or((&[][..], usize::MAX), |(record, at)| (record, *at));
        let name = self.name.as_ref().map(|name| name.to_string_lossy()).unwrap_or_default();
        let choices = [
            access as usize,
            form as usize,
            action as usize,
            blank as usize,
            pad as usize,
            encoding as usize,
            decimal as usize,
        ];
        let numbers = [big_endian.into(), recl, self.endfile as usize, at, record.len(), name.len()];
        let mut message: Vec<u8> =
            choices.into_iter().chain(numbers).flat_map(|n| (n as u64).to_le_bytes()).collect();
        message.extend(record.iter().chain(name.as_bytes()));
        self.stream.describe(pe, &mut message)?;
        Ok(message)
    }

    pub fn mirror(pe: &'static Pe, mut message: &[u8]) -> Unit {
        let [
            access,
            form,
            action,
            blank,
            pad,
            encoding,
            decimal,
            big_endian,
            recl,
            endfile,
            at,
            record,
            name,
        ] = [(); 13].map(|()| share::take_number(&mut message) as usize);
        let connection = Connection {
            access: Access::ALL[access].0,
            form: Form::ALL[form].0,
            action: Action::ALL[action].0,
            blank: Blank::ALL[blank].0,
            pad: Pad::ALL[pad].0,
            encoding: Encoding::ALL[encoding].0,
            decimal: Decimal::ALL[decimal].0,
            big_endian: big_endian != 0,
            recl,
            ..Connection::default()
        };
        let (record, message) = message.split_at(record);
        let (name, message) = message.split_at(name);
        let name = (!name.is_empty()).then(|| String::from_utf8_lossy(name).into_owned().into());
        Unit {
            endfile: [Endfile::Before, Endfile::At, Endfile::After][endfile],
            half_read: (at != usize::MAX).then(|| (record.to_vec(), at)),
            ..Unit::new(Stream::mirror(pe, message), connection, name)
        }
    }
}

/// On PE 0, the connected units. On the others, copies of those whose last statement was a `READ`.
pub struct Units {
    table: BTreeMap<i32, Handle>,
    last_new_unit: i32,
    /// On PE 0, the numbers that `NEWUNIT=` has given to statements which have not yet ended.
    promised: Vec<i32>,
    /// Those that are being read [ahead](super::ahead).
    pub held: Vec<Handle>,
}

impl Default for Units {
    fn default() -> Units {
        super::flush_at_exit();
        posix::fill_standard_descriptors();
        let standard =
            environment::get().standard_units.into_iter().zip(0..).filter(|&(number, _)| number >= 0);
        Units {
            table: standard
                .map(|(number, descriptor)| (number, Rc::new(Unit::standard(descriptor).into())))
                .collect(),
            last_new_unit: -9,
            promised: Vec::new(),
            held: Vec::new(),
        }
    }
}

impl Units {
    pub fn get(&self, number: i32) -> Option<Handle> {
        self.table.get(&number).cloned()
    }

    pub fn iter(&self) -> impl Iterator<Item = (i32, &Handle)> {
        self.table.iter().map(|(&number, unit)| (number, unit))
    }

    pub fn insert(&mut self, number: i32, unit: Unit) -> Handle {
        let handle = Rc::new(RefCell::new(unit));

        self.table.insert(number, handle.clone());
        handle
    }

    pub fn remove(&mut self, number: i32) -> Option<Handle> {
        self.table.remove(&number)
    }

    pub fn new_number(&mut self, pe: &Pe) -> i32 {
        self.last_new_unit -= 1;
        self.promised.extend((pe.me() == 0).then_some(self.last_new_unit));
        self.last_new_unit
    }

    /// Whether a negative number may be connected. Each that `NEWUNIT=` gives may be, once.
    pub fn claim(&mut self, number: i32) -> bool {
        self.promised.extract_if(.., |each| *each == number).count() > 0
    }

    /// Drops the copies of a unit, before PE 0 alone changes it. All PEs must call it.
    pub fn unmirror(&mut self, pe: &Pe, number: i32) {
        if pe.me() != 0 {
            self.table.retain(|&each, unit| each != number || unit.borrow().stream.mirrored.is_none());
        } else if let Some(unit) = self.table.get(&number) {
            let mut unit = unit.borrow_mut();
            (unit.stream.mirrored, unit.ran_out) = (None, false);
        }
    }

    /// The last `NEWUNIT=` number, and the units whose copies are still good.
    pub fn describe(&self, message: &mut Vec<u8>) {
        let mirrored =
            self.iter().filter(|(_, unit)| unit.borrow().stream.mirrored.is_some()).map(|(number, _)| number);
        message.extend([self.last_new_unit].into_iter().chain(mirrored).flat_map(i32::to_le_bytes));
    }

    /// Takes over what [`Units::describe`] said on PE 0.
    pub fn adopt(&mut self, message: &[u8]) {
        let numbers: Vec<i32> = message.as_chunks().0.iter().copied().map(i32::from_le_bytes).collect();
        self.last_new_unit = numbers[0];
        self.table
            .retain(|number, unit| unit.borrow().stream.mirrored.is_none() || numbers[1..].contains(number));
    }

    /// Names a unit and its file, for a message.
    pub fn title(&self, number: i32) -> String {
        match self.get(number).and_then(|unit| unit.borrow().name.clone()) {
            Some(name) => format!("unit {number}, file '{}'", name.display()),
            None => format!("unit {number}"),
        }
    }

    /// Does something to every stream, and gives the first failure.
    fn for_each_stream(&self, action: fn(&mut Stream) -> Result<()>) -> std::result::Result<(), String> {
        let mut outcome = Ok(());
        for (number, unit) in self.iter() {
            let done = action(&mut unit.borrow_mut().stream);
            outcome =
                outcome.and(done.map_err(|error| format!("{} ({})", error.message, self.title(number))));
        }
        super::BUFFERED.store(false, Relaxed);
        outcome
    }

    pub fn flush_all(&self) -> std::result::Result<(), String> {
        self.for_each_stream(Stream::flush)
    }

    /// As `flush_all`, for a signal handler. A failure is left for the next flush to meet and to report.
    pub fn write_out(&self) {
        let failures = self.iter().filter(|(_, unit)| unit.borrow_mut().stream.write_out().is_err());
        super::BUFFERED.store(failures.count() > 0, Relaxed);
    }

    pub fn close_all(&self) -> std::result::Result<(), String> {
        self.table.values().for_each(|unit| unit.borrow_mut().leave_record());
        self.for_each_stream(Stream::commit)
    }
}
