//! A buffered file of bytes, with one position for reading and writing.

use std::fs::File;
use std::io::{ErrorKind, Read, Seek, Write};
use std::ops::Range;
use std::os::fd::AsRawFd;
use std::os::unix::fs::{FileExt, FileTypeExt};
use std::sync::atomic::Ordering::Relaxed;

use super::ahead::{self, Phase};
use super::error::{Error, Result};
use super::lookback::{self, Lookback};
use super::share;
use crate::os::{c, posix};
use crate::pe::Pe;

const FIRST_FILL: usize = 4 << 10;
pub const BUFFER: usize = 256 << 10;

pub struct Stream {
    /// `None` in the copy that a PE other than 0 reads.
    file: Option<File>,
    pub seekable: bool,
    /// This PE, if the others hold a copy and so take part in each read from the file.
    pub mirrored: Option<&'static Pe>,
    /// The offset in the file of `data[0]`.
    start: u64,
    data: Vec<u8>,
    at: usize,
    dirty: Range<usize>,
    /// Doubles while reading goes straight on.
    next_fill: usize,
    /// How much output the buffer may hold back.
    pub capacity: usize,
    /// Of a pipe that has only been read.
    lookback: Option<Lookback>,
    /// Whether it is being read [ahead](super::ahead), so that the buffer keeps all that has been read.
    pub is_held: bool,
}

/// Standard input, output and error stay open, for messages and for other code.
impl Drop for Stream {
    fn drop(&mut self) {
        std::mem::forget(self.file.take_if(|file| file.as_raw_fd() <= 2));
    }
}

impl Stream {
    pub fn new(mut file: File) -> Stream {
        let kind = file.metadata().map(|facts| facts.file_type());
        let seekable = kind.as_ref().is_ok_and(|kind| kind.is_file());
        let start = if seekable { file.stream_position().unwrap_or(0) } else { 0 };
        let mut stream = Stream::over(Some(file), seekable, start, Vec::new());
        stream.lookback = kind.is_ok_and(|kind| kind.is_fifo() || kind.is_socket()).then(Lookback::default);
        stream
    }

    /// A stream that is only ever added to, at the offset that it shares with other writers.
    pub fn appending(file: File) -> Stream {
        Stream::over(Some(file), false, 0, Vec::new())
    }

    fn over(file: Option<File>, seekable: bool, start: u64, data: Vec<u8>) -> Stream {
        let (next_fill, capacity) = (FIRST_FILL, BUFFER);
        Stream {
            file,
            seekable,
            mirrored: None,
            start,
            data,
            at: 0,
            dirty: 0..0,
            next_fill,
            capacity,
            lookback: None,
            is_held: false,
        }
    }

    /// Adds to a message what [`Stream::mirror`] needs.
    pub fn describe(&mut self, pe: &'static Pe, message: &mut Vec<u8>) -> Result<()> {
        self.flush()?;
        self.forget_read();
        self.mirrored = Some(pe);
        message.extend([self.seekable.into(), self.start].into_iter().flat_map(u64::to_le_bytes));
        message.extend(&self.data);
        Ok(())
    }

    pub fn mirror(pe: &'static Pe, mut message: &[u8]) -> Stream {
        let [seekable, start] = [(); 2].map(|()| share::take_number(&mut message));
        let mut copy = Stream::over(None, seekable != 0, start as u64, message.to_vec());
        copy.mirrored = Some(pe);
        copy
    }

    pub fn file(&self) -> Option<&File> {
        self.file.as_ref()
    }

    /// Whether the next read may have to wait for another process, or for the user.
    pub fn may_wait(&self) -> bool {
        !self.seekable && self.at == self.data.len()
    }

    /// Whether the next bytes have been read from a pipe before.
    pub fn is_rereading(&self) -> bool {
        self.lookback.as_ref().is_some_and(|lookback| lookback.reaches(self.position() + 1))
    }

    /// Whether it can go back to bytes that it has read.
    pub fn can_go_back(&self) -> bool {
        self.seekable || self.lookback.is_some()
    }

    pub fn position(&self) -> u64 {
        self.start + self.at as u64
    }

    pub fn size(&self) -> u64 {
        let stored = self.file.as_ref().and_then(|file| file.metadata().ok()).map_or(0, |facts| facts.len());
        if self.seekable && !self.dirty.is_empty() {
            stored.max(self.start + self.dirty.end as u64)
        } else {
            stored
        }
    }

    pub fn seek(&mut self, position: u64) -> Result<()> {
        match position.checked_sub(self.start) {
            Some(at) if at <= self.data.len() as u64 => {
                self.at = at as usize;
                Ok(())
            }
            _ => self.restart(position),
        }
    }

    /// Seeks and empties the buffer, so that changes made by others are seen.
    pub fn restart(&mut self, position: u64) -> Result<()> {
        if self.is_held {
            ahead::fail();
            return Err(Error::end_of_file());
        }
        // A copy on another PE has nothing to look back on, and must fare as this one does.
        let lookback = self.lookback.as_ref().filter(|_| self.mirrored.is_none());
        if !self.seekable && !lookback.is_some_and(|lookback| lookback.reaches(position)) {
            let mut error = Error::from(std::io::Error::from_raw_os_error(c::ESPIPE));
            if lookback.is_some() && position < self.start {
                error.message +=
                    &format!(": only the last {} MiB of a pipe can be read again", lookback::LIMIT >> 20);
            }
            return Err(error);
        }
        self.flush()?;
        self.data.clear();
        (self.start, self.at, self.next_fill) = (position, 0, FIRST_FILL);
        Ok(())
    }

    fn forget_read(&mut self) {
        self.data.drain(..self.at);
        self.start += std::mem::take(&mut self.at) as u64;
    }

    pub fn buffered(&self) -> usize {
        self.data.len()
    }

    /// Ends the holding. What is left unread stays, and the rest goes once it is the greater part.
    pub fn let_go(&mut self) {
        if std::mem::take(&mut self.is_held) && self.at >= self.data.len() / 2 {
            self.forget_read();
        }
    }

    /// The bytes ahead, which are none only at the end of the file.
    pub fn peek(&mut self) -> Result<&[u8]> {
        if self.at == self.data.len() {
            if self.is_held {
                self.read_ahead()?;
            } else {
                self.flush()?;
                self.forget_read();
                let buffer = std::mem::take(&mut self.data);
                self.data = self.shared(|this| this.fetch(buffer))?;
            }
        }
        Ok(&self.data[self.at..])
    }

    fn shared(&mut self, fetch: impl FnOnce(&mut Stream) -> Result<Vec<u8>>) -> Result<Vec<u8>> {
        if let Some(pe) = self.mirrored { share::outcome(pe, || fetch(self)) } else { fetch(self) }
    }

    /// The lead must not wait for input that earlier iterations' output may be needed to bring. The work reads
    /// only what the lead has read, so it has come to the end of the file.
    #[cold]
    fn read_ahead(&mut self) -> Result<()> {
        if ahead::phase() == Phase::Lead {
            let is_ready = |this: &Stream| {
                let pipe = this.file.as_ref().filter(|_| this.lookback.is_some());
                this.seekable
                    || this.is_rereading()
                    || pipe.is_some_and(|pipe| posix::has_input(pipe.as_raw_fd()))
            };
            let fetch = |this: &mut Stream| {
                if is_ready(this) { this.fetch(Vec::new()) } else { Err(Error::end_of_file()) }
            };
            let more = self.shared(fetch).inspect_err(|_| ahead::fail())?;
            self.data.extend(more);
        }
        Ok(())
    }

    /// Reads what follows the buffer.
    fn fetch(&mut self, mut data: Vec<u8>) -> Result<Vec<u8>> {
        let from = self.position();
        let Some(file) = &mut self.file else { return Ok(data) };
        data.resize(self.next_fill, 0);
        let count = loop {
            let read = match &mut self.lookback {
                Some(lookback) => lookback.read(file, from, &mut data),
                None if self.seekable => file.read_at(&mut data, from),
                None => file.read(&mut data),
            };
            match read {
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                result => break result?,
            }
        };
        if count == self.next_fill {
            self.next_fill = BUFFER.min(2 * count);
        }
        data.truncate(count);
        Ok(data)
    }

    /// Hands over up to `count` bytes in pieces, and returns how many there were.
    pub fn take(&mut self, count: usize, mut accept: impl FnMut(&[u8])) -> Result<usize> {
        let mut done = 0;
        while done < count {
            let ahead = self.peek()?;
            let length = ahead.len().min(count - done);
            if length == 0 {
                break;
            }
            accept(&ahead[..length]);
            self.at += length;
            done += length;
        }
        Ok(done)
    }

    /// Fills as much of `target` as the file can, and returns how much that is.
    pub fn read(&mut self, target: &mut [u8]) -> Result<usize> {
        let mut done = 0;
        self.take(target.len(), |piece| {
            target[done..done + piece.len()].copy_from_slice(piece);
            done += piece.len();
        })
    }

    /// Adds the next line to `line`, without its ending. It is false at the end of the file.
    pub fn read_line(&mut self, line: &mut Vec<u8>, limit: usize) -> Result<bool> {
        loop {
            let ahead = self.peek()?;
            if ahead.is_empty() {
                return Ok(!line.is_empty());
            }
            let end = ahead.iter().position(|&byte| byte == b'\n' || byte == b'\r');
            let (length, ending) = (end.unwrap_or(ahead.len()), end.map(|end| ahead[end]));
            line.extend_from_slice(&ahead[..length]);
            self.at += length + usize::from(end.is_some());
            if ending == Some(b'\r') && self.peek()?.first() == Some(&b'\n') {
                self.at += 1;
            }
            if ending.is_some() {
                return Ok(true);
            }
            if line.len() > limit {
                return Err(Error::end_of_record());
            }
        }
    }

    /// Only buffers, so that a pipe too can be gone back over until [`Stream::spill`] is called.
    pub fn write(&mut self, bytes: &[u8]) {
        super::BUFFERED.store(true, Relaxed);
        let end = self.at + bytes.len();
        if end <= self.data.len() {
            self.data[self.at..end].copy_from_slice(bytes);
        } else {
            self.data.truncate(self.at);
            self.data.extend_from_slice(bytes);
        }
        self.dirty = if self.dirty.is_empty() {
            self.at..end
        } else {
            self.dirty.start.min(self.at)..self.dirty.end.max(end)
        };
        self.at = end;
    }

    /// Writes the buffer out if it is full.
    pub fn spill(&mut self) -> Result<()> {
        if self.dirty.len() >= self.capacity || self.at >= self.capacity.max(BUFFER) {
            self.flush()?;
            self.forget_read();
        }
        Ok(())
    }

    /// What could not be written is dropped, so that the failure is reported once.
    pub fn flush(&mut self) -> Result<()> {
        let written = self.write_out();
        if written.is_err() {
            self.forget_written();
        }
        Ok(written?)
    }

    /// A signal handler may call it, for it neither takes nor frees memory. What it cannot write stays in the buffer.
    pub fn write_out(&mut self) -> std::io::Result<()> {
        let dirty = self.dirty.clone();
        let Some(file) = self.file.as_mut().filter(|_| !dirty.is_empty()) else {
            self.dirty = 0..0;
            return Ok(());
        };
        if self.seekable {
            file.write_all_at(&self.data[dirty.clone()], self.start + dirty.start as u64)?;
        } else {
            std::mem::forget(self.lookback.take());
            posix::flush_foreign_streams();
            file.write_all(&self.data[dirty])?;
        }
        self.forget_written();
        Ok(())
    }

    fn forget_written(&mut self) {
        self.dirty = 0..0;
        if !self.seekable {
            self.forget_read();
        }
    }

    /// Writes the buffer out and closes a copy of the descriptor. A network disk reports a failed write only then.
    pub fn commit(&mut self) -> Result<()> {
        self.flush()?;
        match self.file.as_ref().and_then(|file| file.try_clone().ok()) {
            Some(copy) => Ok(posix::close_checked(copy)?),
            None => Ok(()),
        }
    }

    /// Ends the file at the present position.
    pub fn truncate(&mut self) -> Result<()> {
        if self.seekable {
            self.flush()?;
            self.data.truncate(self.at);
            self.file.as_ref().map_or(Ok(()), |file| file.set_len(self.position()))?;
        }
        Ok(())
    }
}
