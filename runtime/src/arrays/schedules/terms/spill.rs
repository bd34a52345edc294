//! Terms that have no room on a PE which cannot pause. They wait in scratch files, each in serial order, and come back
//! merged once the PE can join rounds.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Seek, Write};

use super::Sums;
use crate::io::connect;
use crate::pe::Pe;

#[derive(Default)]
pub struct Spill {
    files: Vec<BufReader<File>>,
    /// For each file with segments left: the next one's stamp, and the file's number.
    heads: BinaryHeap<Reverse<(Vec<i64>, usize)>>,
    /// Whether terms have begun to come back. No new ones are made until all have.
    is_returning: bool,
}

fn read_words(file: &mut impl Read, words: &mut [i64]) -> io::Result<()> {
    words.iter_mut().try_for_each(|word| {
        let mut bytes = [0; 8];
        file.read_exact(&mut bytes).map(|()| *word = i64::from_ne_bytes(bytes))
    })
}

impl Spill {
    pub fn is_empty(&self) -> bool {
        self.heads.is_empty()
    }

    /// Reads the stamp that comes next in a file, if one does.
    fn advance(&mut self, number: usize, mut stamp: Vec<i64>) -> io::Result<()> {
        if !self.files[number].fill_buf()?.is_empty() {
            read_words(&mut self.files[number], &mut stamp)?;
            self.heads.push(Reverse((stamp, number)));
        }
        Ok(())
    }
}

fn or_fail(pe: &Pe, result: io::Result<()>) {
    if let Err(error) = result {
        pe.fail(&format!("the terms of a sum need a scratch file, in the folder that TMPDIR names: {error}"));
    }
}

impl Sums {
    /// Empties the logs into a file.
    #[cold]
    pub(super) fn spill(&mut self, pe: &Pe) {
        or_fail(pe, self.write_out());
    }

    fn write_out(&mut self) -> io::Result<()> {
        let mut file =
            BufWriter::new(connect::scratch_file().map_err(|error| io::Error::other(error.message))?);
        let streams = self.streams.iter().enumerate();
        let segments = streams.flat_map(|(number, stream)| stream.segments().map(move |each| (number, each)));
        let mut segments = Vec::from_iter(segments);
        segments.sort_by_key(|(_, (_, stamp, _))| *stamp);
        for (stream, (committer, stamp, bytes)) in segments {
            let head = [stream, committer, bytes.len()].map(|word| word as i64);
            stamp.iter().chain(&head).try_for_each(|word| file.write_all(&word.to_ne_bytes()))?;
            file.write_all(bytes)?;
        }
        let mut file = file.into_inner()?;
        file.rewind()?;
        self.streams.iter_mut().for_each(|stream| stream.empty_logs(&mut self.clock));
        self.spilled.files.push(BufReader::new(file));
        self.spilled.advance(self.spilled.files.len() - 1, self.clock.stamp.clone())
    }

    /// Fills the logs with the earliest terms that have been spilled, and sets the time to that of the last.
    pub(super) fn take_back(&mut self, pe: &Pe) {
        if !self.spilled.is_empty() {
            or_fail(pe, self.read_back());
        }
    }

    fn read_back(&mut self) -> io::Result<()> {
        if !std::mem::replace(&mut self.spilled.is_returning, true) {
            self.write_out()?;
        }
        let (mut bytes, mut is_in_update) = (Vec::new(), false);
        while (self.clock.held <= self.room || is_in_update)
            && let Some(Reverse((stamp, number))) = self.spilled.heads.pop()
        {
            let (file, mut head) = (&mut self.spilled.files[number], [0; 3]);
            read_words(file, &mut head)?;
            let [stream, committer, length] = head.map(|word| word as usize);
            bytes.resize(length, 0);
            file.read_exact(&mut bytes)?;
            self.set_time(&stamp);
            is_in_update = self.streams[stream].restore(&mut self.clock, committer, &bytes).pauses();
            self.spilled.advance(number, stamp)?;
        }
        if self.spilled.is_empty() {
            self.spilled = Spill::default();
        }
        Ok(())
    }
}
