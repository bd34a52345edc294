//! The answers of `INQUIRE`, on PE 0.

use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use super::connect;
use super::specifiers::{Access, Action, Choice, Encoding, Form, Position};
use super::unit::{Connection, Handle, Units};

/// What is asked about.
pub struct Subject {
    number: i32,
    unit: Option<Handle>,
    /// In an inquiry by file.
    file: Option<PathBuf>,
}

impl Subject {
    pub fn new(units: &Units, number: i32, file: Option<&[u8]>) -> Subject {
        let Some(file) = file.map(connect::path) else {
            return Subject { number, unit: units.get(number), file: None };
        };
        let (number, unit) = connect::find(units, &file).unzip();
        Subject { number: number.unwrap_or(-1), unit, file: Some(file) }
    }

    fn name(&self) -> Option<PathBuf> {
        self.file.clone().or_else(|| self.unit.as_ref()?.borrow().name.clone())
    }

    fn connection(&self) -> Option<Connection> {
        self.unit.as_ref().map(|unit| unit.borrow().connection)
    }

    pub fn logical(&self, keyword: &[u8]) -> bool {
        match keyword {
            b"exist" => {
                self.file.as_ref().map_or(self.number >= 0 || self.unit.is_some(), |file| file.exists())
            }
            b"opened" => self.unit.is_some(),
            b"pending" => false,
            _ => self.name().is_some(),
        }
    }

    pub fn number(&self, keyword: &[u8]) -> i64 {
        let Some(unit) = self.unit.as_ref().map(|unit| unit.borrow()) else {
            return match keyword {
                b"nextrec" => 0,
                b"size" => self
                    .file
                    .as_ref()
                    .and_then(|file| file.metadata().ok())
                    .map_or(-1, |facts| facts.len() as i64),
                _ => -1,
            };
        };
        match (keyword, unit.connection.access) {
            (b"number", _) => self.number.into(),
            (b"recl", Access::Stream) => -2,
            (b"recl", _) => unit.connection.recl as i64,
            (b"nextrec", Access::Direct) => unit.next_record,
            (b"nextrec", _) => 0,
            (b"size", _) => unit.stream.size() as i64,
            (_, Access::Stream) => unit.stream.position() as i64 + 1,
            _ => unit.counted as i64,
        }
    }

    /// Empty if the variable is to be left as it is.
    pub fn text(&self, keyword: &[u8]) -> Vec<u8> {
        let connection = self.connection();
        let formatted = connection.filter(|connection| connection.form == Form::Formatted);
        let whether =
            |test: &dyn Fn(Connection) -> bool| connection.map_or("UNKNOWN", |c| yes_or_no(test(c)));
        let word = match keyword {
            b"name" => {
                return self.name().map(|name| name.as_os_str().as_bytes().to_vec()).unwrap_or_default();
            }
            b"access" => connection.map(|c| c.access.word()),
            b"form" => connection.map(|c| c.form.word()),
            b"action" => connection.map(|c| c.action.word()),
            b"convert" => Some(
                connection.map_or("UNKNOWN", |c| if c.big_endian { "BIG_ENDIAN" } else { "LITTLE_ENDIAN" }),
            ),
            b"blank" => formatted.map(|c| c.blank.word()),
            b"delim" => formatted.map(|c| c.delim.unwrap_or_default().word()),
            b"pad" => formatted.map(|c| c.pad.word()),
            b"decimal" => formatted.map(|c| c.decimal.word()),
            b"sign" => formatted.map(|c| c.sign.word()),
            b"round" => formatted.map(|c| c.round.word()),
            b"asynchronous" => connection.map(|c| c.asynchronous.word()),
            b"encoding" if connection.is_some() => {
                formatted.map(|c| if c.encoding == Encoding::Utf8 { "UTF-8" } else { "UNKNOWN" })
            }
            b"position" => self.position().map(Position::word),
            b"sequential" => Some(whether(&|c| c.access == Access::Sequential)),
            b"direct" => Some(whether(&|c| c.access == Access::Direct)),
            b"stream" => Some(whether(&|c| c.access == Access::Stream)),
            b"formatted" => Some(whether(&|c| c.form == Form::Formatted)),
            b"unformatted" => Some(whether(&|c| c.form == Form::Unformatted)),
            b"read" => Some(yes_or_no(self.allows(Action::Read))),
            b"write" => Some(yes_or_no(self.allows(Action::Write))),
            b"readwrite" => Some(yes_or_no(self.allows(Action::ReadWrite))),
            _ => Some("UNKNOWN"),
        };
        word.unwrap_or("UNDEFINED").into()
    }

    fn position(&self) -> Option<Position> {
        let unit = self.unit.as_ref()?.borrow();
        match unit.stream.position() {
            _ if unit.connection.access == Access::Direct => None,
            _ if !unit.stream.seekable => Some(Position::AsIs),
            0 if unit.rewound => Some(Position::Rewind),
            at if at > 0 && at == unit.stream.size() => Some(Position::Append),
            _ => Some(Position::AsIs),
        }
    }

    fn allows(&self, wanted: Action) -> bool {
        match (self.connection(), &self.file) {
            (Some(connection), _) => [wanted, Action::ReadWrite].contains(&connection.action),
            (None, Some(file)) => {
                crate::os::posix::permits(file, wanted != Action::Write, wanted != Action::Read, false)
                    .is_ok()
            }
            (None, None) => false,
        }
    }
}

fn yes_or_no(answer: bool) -> &'static str {
    if answer { "YES" } else { "NO" }
}
