//! The layout of the memory that forked PEs share.

use super::lane::{Apart, Capacity, Lane};
use crate::os::{self, scheduler};
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicI64, AtomicU8, AtomicU32};
use std::time::Duration;

/// What a PE shows of itself to the others and to the supervisor.
#[repr(C)]
pub struct Status {
    pub bell: Apart<Bell>,
    pub activity: Apart<Activity>,
    /// Set when the PE reaches the program's end.
    pub finished: AtomicBool,
    /// Set when the others have left the rest of the program to this PE.
    pub alone: AtomicBool,
    /// Set once `alarm` is complete.
    pub is_alarmed: AtomicBool,
    pub alarm: [AtomicI64; 4],
}

pub struct Activity {
    /// One more than the PE that this one cannot go on without, or zero.
    awaited: AtomicU32,
    /// The core that it last waited on.
    pub core: AtomicU32,
}

impl Activity {
    pub fn awaited(&self) -> Option<usize> {
        (self.awaited.load(SeqCst) as usize).checked_sub(1)
    }

    pub fn set_awaited(&self, pe: Option<usize>) {
        self.awaited.store(pe.map_or(0, |pe| pe as u32 + 1), SeqCst);
    }
}

/// What a PE sleeps on. Senders read this line for every piece, so it is seldom written.
pub struct Bell {
    state: AtomicU32,
    naps: AtomicU32,
    /// Whether the PE's backlog is over its budget.
    pub congested: AtomicBool,
}

const AWAKE: u32 = 0;
const DROWSY: u32 = 1;
const ASLEEP: u32 = 2;

impl Bell {
    /// Announces sleep. The PE must look once more for what it awaits, then `sleep` or `stay_awake`.
    pub fn prepare(&self) {
        self.state.store(DROWSY, SeqCst);
    }

    pub fn stay_awake(&self) {
        self.state.store(AWAKE, SeqCst);
    }

    /// Sleeps unless the bell has rung since `prepare`.
    pub fn sleep(&self, timeout: Option<Duration>) {
        self.naps.fetch_add(1, SeqCst);
        let state = if timeout.is_some() { DROWSY } else { ASLEEP };
        if self.state.compare_exchange(DROWSY, state, SeqCst, SeqCst).is_ok() {
            scheduler::sleep(&self.state, state, timeout);
        }
        self.stay_awake();
    }

    #[inline]
    pub fn is_awake(&self) -> bool {
        self.state.load(SeqCst) == AWAKE
    }

    pub fn ring(&self) {
        if !self.is_awake() && self.state.swap(AWAKE, SeqCst) != AWAKE {
            scheduler::wake(&self.state);
        }
    }

    /// The number of the PE's present sleep, if only another PE can end it.
    pub fn nap(&self) -> Option<u32> {
        (self.state.load(SeqCst) == ASLEEP).then(|| self.naps.load(SeqCst))
    }
}

/// The run-time error that ended a PE, padded with zeros.
pub struct LastWords([AtomicU8; 4096]);

impl LastWords {
    pub fn set(&self, message: &str) {
        self.0.iter().zip(message.bytes()).for_each(|(place, byte)| place.store(byte.max(1), Relaxed));
    }

    pub fn get(&self) -> Option<String> {
        let bytes: Vec<u8> =
            self.0.iter().map(|byte| byte.load(Relaxed)).take_while(|&byte| byte != 0).collect();
        (!bytes.is_empty()).then(|| String::from_utf8_lossy(&bytes).into_owned())
    }
}

#[derive(Clone, Copy)]
pub struct Segment {
    pub statuses: &'static [Status],
    pub last_words: &'static [LastWords],
    /// How many lanes lead to each PE: a power of two. Among few PEs each sender has its own; among
    /// many they share, which keeps the memory linear in the number of PEs.
    pub lanes: usize,
    pub capacity: Capacity,
    first_lane: *mut u8,
}

impl Segment {
    pub fn new(count: usize) -> std::io::Result<Segment> {
        let (lanes, slots, bytes) = match count {
            ..=4 => (count.next_power_of_two(), 2048, 1 << 20),
            5..=16 => (8, 512, 256 << 10),
            17..=128 => (4, 256, 128 << 10),
            _ => (1, 128, 64 << 10),
        };
        let capacity = Capacity { slots, bytes };
        let words_offset = count * size_of::<Status>();
        let lanes_offset = words_offset + count * size_of::<LastWords>();
        let base = os::map_shared(lanes_offset + count * lanes * capacity.footprint())?;
        // SAFETY: the parts lie inside the mapping, which is zeroed and stays; they hold only atomics.
        unsafe {
            Ok(Segment {
                statuses: std::slice::from_raw_parts(base.cast(), count),
                last_words: std::slice::from_raw_parts(base.add(words_offset).cast(), count),
                lanes,
                capacity,
                first_lane: base.add(lanes_offset),
            })
        }
    }

    /// The lane that carries pieces from one PE to another.
    #[inline]
    pub(super) fn lane(&self, from: usize, to: usize) -> Lane {
        assert!(to < self.statuses.len());
        let index = to * self.lanes + (from & (self.lanes - 1));
        // SAFETY: `new` mapped this many lanes at multiples of 128, and only PE `to` receives here.
        unsafe { Lane::at(self.first_lane.add(index * self.capacity.footprint()), self.capacity) }
    }
}
