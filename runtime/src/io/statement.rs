//! One statement, from the call that begins it to the call that ends it.

use super::ahead::{self, Phase};
use super::error::{Code, Error, Result};
use super::records::{Internal, Medium};
use super::specifiers::Specifiers;
use super::transfer::{Style, Transfer};
use super::unit::Units;
use super::{child, connect, environment, position, share};
use crate::interface::codes::{HANDLE_END, HANDLE_EOR, HANDLE_ERR};
use crate::pe::Pe;
use crate::trace::Event;

#[derive(Clone, Copy, PartialEq)]
pub enum Verb {
    Read,
    Write,
    Open,
    Close,
    Rewind,
    Backspace,
    Endfile,
    Flush,
    Inquire,
}

pub struct Statement {
    pe: &'static Pe,
    verb: Verb,
    pub unit: i32,
    /// Its file and line.
    at: Vec<u8>,
    pub handles: i64,
    pub specifiers: Specifiers,
    pub internal: Option<Internal>,
    /// Of a transfer that has not started, which it does at its first item.
    pub style: Option<Style>,
    /// `None` on a PE that has no part in it.
    transfer: Option<Transfer>,
    /// While a procedure transfers one of its items: the unit by which that reaches it.
    pub child_unit: Option<i32>,
    /// Of a child: its parent's transfer, unless it has taken that for its own.
    parent: Option<Option<Transfer>>,
    /// Whether PE 0 alone runs it.
    alone: bool,
    /// Whether it moves data to or from a file, and the bytes of its items so far.
    external: bool,
    pub item_bytes: usize,
    pub error: Option<Error>,
}

/// The message of an error that the program does not handle.
pub type Fatal = String;

impl Statement {
    pub fn new(pe: &'static Pe, verb: Verb, unit: i32, at: &[u8], style: Option<Style>) -> Statement {
        let (at, specifiers) = (at.to_vec(), Specifiers::default());
        Statement {
            pe,
            verb,
            unit,
            at,
            handles: 0,
            specifiers,
            internal: None,
            style,
            transfer: None,
            child_unit: None,
            parent: None,
            alone: false,
            external: false,
            item_bytes: 0,
            error: None,
        }
    }

    /// Makes it a child, if it is a transfer on the unit that the statement before has given out.
    pub fn join(&mut self, before: &mut Statement) {
        if self.style.is_some() && before.child_unit == Some(self.unit) {
            self.parent = Some(before.transfer.take());
        }
    }

    /// Gives back what a child has borrowed.
    pub fn leave(self, before: &mut Statement) {
        let size = self.size();
        if let Some(parent) = self.parent {
            before.transfer = child::restore(parent, self.transfer);
            if let Some(Transfer::Formatted(_, format)) = &mut before.transfer {
                format.size += size;
            }
        }
    }

    /// What a machine model charges the host's link for.
    pub fn host_transfer(&self) -> Option<Event> {
        let event = if self.verb == Verb::Read { Event::Input } else { Event::Output };
        (self.external && self.pe.me() == 0).then(|| event(self.item_bytes as u64))
    }

    fn start(&mut self, units: &mut Units, style: Style) -> Result<()> {
        if let Some(parent) = &mut self.parent {
            self.transfer = Some(child::start(parent, self.verb == Verb::Read, style, &self.specifiers)?);
            return Ok(());
        }
        self.external = self.internal.is_none();
        self.alone = self.verb == Verb::Write && self.internal.is_none();
        if self.alone {
            units.unmirror(self.pe, self.unit);
        }
        if !self.alone || self.pe.me() == 0 {
            let (internal, reading) = (self.internal.take(), self.verb == Verb::Read);
            self.transfer =
                Some(Transfer::new(self.pe, units, self.unit, internal, reading, style, &self.specifiers)?);
        }
        Ok(())
    }

    /// Does part of a transfer, unless it has failed or is another PE's to do.
    #[inline]
    pub fn step(
        &mut self,
        units: &mut Units,
        action: impl FnOnce(&mut Transfer) -> Result<()>,
    ) -> std::result::Result<(), Fatal> {
        if let Some(style) = self.style.take() {
            let started = self.start(units, style);
            self.note(units, started)?;
        }
        match &mut self.transfer {
            Some(transfer) if self.error.is_none() => {
                let done = action(transfer);
                self.note(units, done)
            }
            _ => Ok(()),
        }
    }

    #[inline]
    fn note(&mut self, units: &Units, outcome: Result<()>) -> std::result::Result<(), Fatal> {
        outcome.or_else(|error| self.fail(units, error))
    }

    #[cold]
    fn fail(&mut self, units: &Units, error: Error) -> std::result::Result<(), Fatal> {
        let needed = match () {
            () if error.is(Code::End) => HANDLE_END,
            () if error.is(Code::EndOfRecord) && self.verb == Verb::Read => HANDLE_EOR,
            () if error.is(Code::EndOfRecord) => HANDLE_EOR | HANDLE_ERR,
            () => HANDLE_ERR,
        };
        let is_handled = self.handles & needed == needed;
        if is_handled || ahead::phase() != Phase::Serial {
            if !is_handled {
                ahead::fail();
            }
            self.error = Some(error);
            return Ok(());
        }
        let file =
            if self.unit == -1 && !self.alone { "internal file".to_owned() } else { units.title(self.unit) };
        let message = format!("{} ({file})", error.message);
        Err(match environment::get().show_locus {
            true => format!("{}: {message}", String::from_utf8_lossy(&self.at)),
            false => message,
        })
    }

    /// Afterwards `error` is the same on every PE if the statement has handlers.
    pub fn finish(&mut self, units: &mut Units) -> std::result::Result<(), Fatal> {
        match self.verb {
            Verb::Read | Verb::Write if self.parent.is_some() => self.step(units, child::finish)?,
            Verb::Read | Verb::Write => {
                self.step(units, Transfer::finish)?;
                self.count_bytes(units);
            }
            Verb::Inquire => {}
            verb => {
                self.alone = true;
                if verb != Verb::Flush {
                    units.unmirror(self.pe, self.unit);
                }
                if self.pe.me() == 0 {
                    let done = self.act(units);
                    self.note(units, done)?;
                }
            }
        }
        if self.alone && self.handles != 0 {
            self.error = share::outcome(self.pe, || self.error.take().map_or(Ok(Vec::new()), Err)).err();
        }
        Ok(())
    }

    /// Adds to the unit's [count](super::unit::Unit::counted) what no record has added.
    fn count_bytes(&self, units: &Units) {
        let bytes = match &self.transfer {
            Some(Transfer::Formatted(_, format)) if format.reading => {
                format.size + usize::from(format.ran_out)
            }
            Some(Transfer::UnformattedOut(_)) => self.item_bytes,
            _ => return,
        };
        if let Some(Ok(mut unit)) = units.get(self.unit).as_ref().map(|unit| unit.try_borrow_mut()) {
            unit.counted += bytes;
        }
    }

    fn act(&self, units: &mut Units) -> Result<()> {
        match self.verb {
            Verb::Open => connect::open(units, self.unit, &self.specifiers),
            Verb::Close => connect::close(units, self.unit, &self.specifiers),
            Verb::Rewind => position::rewind(units, self.unit),
            Verb::Backspace => position::backspace(units, self.unit),
            Verb::Endfile => position::endfile(units, self.unit),
            _ => position::flush(units, self.unit),
        }
    }

    /// Its `SIZE=` value.
    pub fn size(&self) -> usize {
        if let Some(Transfer::Formatted(_, format)) = &self.transfer { format.size } else { 0 }
    }

    /// What it wrote to an internal file, with as much of the last record as fitted before an error.
    pub fn written(&mut self) -> Vec<u8> {
        let Some(records) = self.transfer.as_mut().and_then(Transfer::records) else { return Vec::new() };
        let Medium::Internal(file) = &mut records.medium else { return Vec::new() };
        file.data.append(&mut records.text);
        std::mem::take(&mut file.data)
    }
}
