//! What a PE records, and its encoding: a byte for the kind, then numbers in LEB128.

/// What a PE's computing is for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Phase {
    /// Code that every PE runs.
    #[default]
    Replicated,
    /// Building a schedule.
    Handler,
    /// A PE's part of a shared loop.
    Executor,
}

/// Teams are given by their axes, as [`Grid::team`](crate::grid::Grid::team) takes them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Event {
    /// What follows belongs to this source line.
    Site(usize),
    Phase(Phase),
    ScheduleBuilt,
    ScheduleReused,
    /// Under a machine model: a statement ran so many times since the last event of another kind.
    Ran {
        statement: usize,
        times: u64,
    },
    /// Under a machine model: the runtime dealt with so many elements, one by one.
    Work(u64),
    /// In a real run: computing took so many nanoseconds.
    Elapsed(u64),
    /// In a real run: the nanoseconds that the transfer before took.
    Took {
        waiting: u64,
        moving: u64,
    },
    Send {
        to: usize,
        bytes: u64,
    },
    Receive {
        from: usize,
        bytes: u64,
    },
    Broadcast {
        axes: u8,
        root: usize,
        bytes: u64,
    },
    Reduce {
        axes: u8,
        bytes: u64,
    },
    Barrier {
        axes: u8,
    },
    /// The bytes of one input or output statement.
    Input(u64),
    Output(u64),
}

pub(super) fn put(out: &mut Vec<u8>, mut number: u64) {
    while number >= 0x80 {
        out.push(number as u8 | 0x80);
        number >>= 7;
    }
    out.push(number as u8);
}

#[inline]
pub(super) fn take(bytes: &mut &[u8]) -> Option<u64> {
    let mut number = 0;
    for shift in (0..64).step_by(7) {
        let byte = *bytes.split_off_first()?;
        number |= u64::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return Some(number);
        }
    }
    None
}

impl Event {
    pub fn encode(self, out: &mut Vec<u8>) {
        let mut write = |numbers: &[u64]| numbers.iter().for_each(|&number| put(out, number));
        match self {
            Event::Site(site) => write(&[0, site as u64]),
            Event::Phase(Phase::Replicated) => write(&[1]),
            Event::Phase(Phase::Handler) => write(&[2]),
            Event::ScheduleBuilt => write(&[3]),
            Event::ScheduleReused => write(&[4]),
            Event::Ran { statement, times } => write(&[5, statement as u64, times]),
            Event::Work(elements) => write(&[6, elements]),
            Event::Elapsed(time) => write(&[7, time]),
            Event::Took { waiting, moving } => write(&[8, waiting, moving]),
            Event::Send { to, bytes } => write(&[9, to as u64, bytes]),
            Event::Receive { from, bytes } => write(&[10, from as u64, bytes]),
            Event::Broadcast { axes, root, bytes } => write(&[11, axes.into(), root as u64, bytes]),
            Event::Reduce { axes, bytes } => write(&[12, axes.into(), bytes]),
            Event::Barrier { axes } => write(&[13, axes.into()]),
            Event::Input(bytes) => write(&[14, bytes]),
            Event::Output(bytes) => write(&[15, bytes]),
            Event::Phase(Phase::Executor) => write(&[16]),
        }
    }

    #[inline]
    fn decode(bytes: &mut &[u8]) -> Option<Event> {
        let mut next = || take(bytes);
        let axes = |number: u64| (1..=3).contains(&number).then_some(number as u8);
        Some(match next()? {
            0 => Event::Site(next()? as usize),
            1 => Event::Phase(Phase::Replicated),
            2 => Event::Phase(Phase::Handler),
            3 => Event::ScheduleBuilt,
            4 => Event::ScheduleReused,
            5 => Event::Ran { statement: next()? as usize, times: next()? },
            6 => Event::Work(next()?),
            7 => Event::Elapsed(next()?),
            8 => Event::Took { waiting: next()?, moving: next()? },
            9 => Event::Send { to: next()? as usize, bytes: next()? },
            10 => Event::Receive { from: next()? as usize, bytes: next()? },
            11 => Event::Broadcast { axes: axes(next()?)?, root: next()? as usize, bytes: next()? },
            12 => Event::Reduce { axes: axes(next()?)?, bytes: next()? },
            13 => Event::Barrier { axes: axes(next()?)? },
            14 => Event::Input(next()?),
            15 => Event::Output(next()?),
            16 => Event::Phase(Phase::Executor),
            _ => return None,
        })
    }
}

/// Decodes events. It stops in front of bytes that are none.
#[derive(Clone)]
pub struct Events<'a>(pub(super) &'a [u8]);

impl Iterator for Events<'_> {
    type Item = Event;

    #[inline]
    fn next(&mut self) -> Option<Event> {
        let mut rest = self.0;
        let event = Event::decode(&mut rest)?;
        self.0 = rest;
        Some(event)
    }
}
