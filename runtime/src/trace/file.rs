//! The trace file.
//!
//! After the line `oxyc trace VERSION` come the length and the checksum of the rest, as 8 bytes each,
//! then the grid, the program's description, and each PE's record. Numbers are in LEB128, and texts
//! and records have their length in front.

use super::event::{Event, Events, put, take};
use super::program::Program;
use super::reuse::Reuse;
use crate::grid::Grid;

const MAGIC: &str = "oxyc trace ";
/// The versions differ only in the records of the description.
const VERSIONS: [&str; 2] = ["1", VERSION];
const VERSION: &str = "2";

/// A run, checked so that every index in it is in range.
pub struct Trace<'a> {
    pub grid: Grid,
    pub program: Program,
    pub pes: Vec<Record<'a>>,
}

/// What one PE recorded.
pub struct Record<'a> {
    pub reuses: Vec<Reuse>,
    events: &'a [u8],
}

impl<'a> Record<'a> {
    pub fn events(&self) -> Events<'a> {
        Events(self.events)
    }

    /// A PE's record, from its reuse distances and its encoded events.
    pub fn encode(reuses: &[Reuse], events: &[u8]) -> Vec<u8> {
        let mut out = Vec::new();
        put(&mut out, reuses.len() as u64);
        for reuse in reuses {
            [reuse.statement as u64, reuse.distance, reuse.samples]
                .into_iter()
                .for_each(|n| put(&mut out, n));
        }
        out.extend_from_slice(events);
        out
    }

    fn decode(mut bytes: &'a [u8]) -> Option<Record<'a>> {
        let mut next = || take(&mut bytes);
        let reuses = (0..next()?)
            .map(|_| Some(Reuse { statement: next()? as usize, distance: next()?, samples: next()? }))
            .collect::<Option<_>>()?;
        Some(Record { reuses, events: bytes })
    }
}

fn checksum(bytes: &[u8]) -> u64 {
    // FNV-1a.
    bytes.iter().fold(0xcbf29ce484222325, |hash, &byte| (hash ^ u64::from(byte)).wrapping_mul(0x100000001b3))
}

fn take_bytes<'a>(bytes: &mut &'a [u8]) -> Option<&'a [u8]> {
    let len = take(bytes)? as usize;
    bytes.split_off(..len)
}

impl<'a> Trace<'a> {
    /// The file for a run, from its PEs' encoded records.
    pub fn encode(grid: Grid, description: &[u8], records: impl Iterator<Item = Vec<u8>>) -> Vec<u8> {
        let mut out = format!("{MAGIC}{VERSION}\n").into_bytes();
        let header = out.len();
        out.extend([0; 16]);
        put(&mut out, grid.rows as u64);
        put(&mut out, grid.cols as u64);
        for part in std::iter::once(description.to_vec()).chain(records) {
            put(&mut out, part.len() as u64);
            out.extend(part);
        }
        let body = &out[header + 16..];
        let seal = [body.len() as u64, checksum(body)].map(u64::to_le_bytes);
        out[header..header + 16].copy_from_slice(seal.as_flattened());
        out
    }

    /// The error completes a sentence that begins with the file's name.
    pub fn decode(file: &'a [u8]) -> Result<Trace<'a>, String> {
        let cut_short = || "is cut short; was the disk full, or the copy incomplete?".to_owned();
        let Some(rest) = file.strip_prefix(MAGIC.as_bytes()) else {
            let is_start = MAGIC.as_bytes().starts_with(file);
            return Err(if is_start {
                cut_short()
            } else {
                "is not a trace; OXY_TRACE=FILE writes one".into()
            });
        };
        let end = rest.iter().position(|&byte| byte == b'\n').ok_or_else(cut_short)?;
        if !VERSIONS.iter().any(|known| rest[..end] == *known.as_bytes()) {
            let version = rest[..end.min(20)].escape_ascii();
            return Err(format!(
                "is a trace of version {version}, and this oxyc reads up to version {VERSION}"
            ));
        }
        let (len, rest) = rest[end + 1..].split_first_chunk().ok_or_else(cut_short)?;
        let (sum, body) = rest.split_first_chunk().ok_or_else(cut_short)?;
        if (body.len() as u64) < u64::from_le_bytes(*len) {
            return Err(cut_short());
        }
        let trace = (checksum(body) == u64::from_le_bytes(*sum)).then(|| Trace::decode_body(body));
        trace.flatten().ok_or_else(|| "is damaged".to_owned())
    }

    fn decode_body(mut body: &'a [u8]) -> Option<Trace<'a>> {
        let grid = Grid { rows: take(&mut body)? as usize, cols: take(&mut body)? as usize };
        let count = grid.rows.checked_mul(grid.cols).filter(|&count| count > 0)?;
        let program = Program::parse(&String::from_utf8_lossy(take_bytes(&mut body)?))?;
        let pes = (0..count).map(|_| Record::decode(take_bytes(&mut body)?)).collect::<Option<_>>()?;
        let trace = Trace { grid, program, pes };
        (0..count).all(|pe| trace.is_in_range(pe)).then_some(trace)
    }

    fn is_in_range(&self, pe: usize) -> bool {
        let statements = self.program.statements.len();
        let mut events = self.pes[pe].events();
        let is_sound = events.all(|event| match event {
            Event::Site(site) => site < self.program.sites.len(),
            Event::Ran { statement, .. } => statement < statements,
            Event::Send { to: other, .. } | Event::Receive { from: other, .. } => {
                other < self.grid.count() && other != pe
            }
            Event::Broadcast { axes, root, .. } => self.grid.team(pe, axes).contains(root),
            _ => true,
        });
        is_sound
            && events.0.is_empty()
            && self.pes[pe].reuses.iter().all(|reuse| reuse.statement < statements)
    }

    /// Whether it holds counts of operations rather than measured times.
    pub fn is_modelled(&self) -> bool {
        !self.program.machine.is_empty()
    }
}
