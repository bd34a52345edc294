//! Clocks and dates.

use std::cell::Cell;
use std::time::{Duration, SystemTime};

use crate::io::Io;
use crate::io::{interrupts, share};
use crate::os::posix::{self, LocalTime};
use crate::text::text_assign;

fn processor_seconds(io: Io) -> [f64; 2] {
    [0, 1].map(|which| share::real(io.pe, || posix::processor_seconds()[which]))
}

/// Stores four-byte values at the front of an array.
fn store<const N: usize>(array: &mut [u8], values: [[u8; 4]; N]) {
    array[..4 * N].copy_from_slice(values.as_flattened());
}

pub fn cpu_time(io: Io) -> f64 {
    share::real(io.pe, || posix::processor_seconds().iter().sum())
}

/// In milliseconds for kind 4, and otherwise in nanoseconds.
pub fn system_clock(io: Io, kind: i32) -> i64 {
    let nanoseconds = share::number(io.pe, posix::monotonic_nanoseconds);
    if kind < 8 { nanoseconds / 1_000_000 % (1 << 31) } else { nanoseconds }
}

fn report(times: &mut [u8], seconds: [f64; 2]) -> f32 {
    store(times, seconds.map(|part| (part as f32).to_le_bytes()));
    seconds[0] as f32 + seconds[1] as f32
}

pub fn etime(io: Io, times: &mut [u8]) -> f32 {
    report(times, processor_seconds(io))
}

pub fn dtime(io: Io, times: &mut [u8]) -> f32 {
    thread_local!(static LAST: Cell<[f64; 2]> = const { Cell::new([0.0; 2]) });
    // PE 0 takes the difference, since it may have made calls that the others have not.
    let now = posix::processor_seconds();
    let last = LAST.replace(now);
    report(times, [0, 1].map(|which| share::real(io.pe, || now[which] - last[which])))
}

pub fn mclock(io: Io) -> i64 {
    (cpu_time(io) * 1e6) as i64
}

fn since_epoch() -> Duration {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default()
}

pub fn time(io: Io) -> i64 {
    share::number(io.pe, || since_epoch().as_secs() as i64)
}

/// The year, month, day, minutes east of Greenwich, hour, minute, second and millisecond.
fn now(io: Io) -> [i32; 8] {
    let bytes = share::bytes(io.pe, || {
        let now = since_epoch();
        let LocalTime { year, month, day, offset, hour, minute, second, .. } =
            posix::local_time(now.as_secs() as i64);
        let values = [
            year + 1900,
            month + 1,
            day,
            offset as i32 / 60,
            hour,
            minute,
            second,
            now.subsec_millis() as i32,
        ];
        values.into_iter().flat_map(i32::to_le_bytes).collect()
    });
    std::array::from_fn(|index| i32::from_le_bytes(bytes.as_chunks().0[index]))
}

/// The seconds since midnight, less `since`.
pub fn secnds(io: Io, since: f32) -> f32 {
    let [.., hour, minute, second, millisecond] = now(io);
    let seconds = f64::from(3600 * hour + 60 * minute + second) + f64::from(millisecond) / 1000.0;
    let elapsed = seconds - f64::from(since) % 86400.0;
    // A value from a moment ago may have been rounded up, which is not a new day.
    (if elapsed < -0.01 { elapsed + 86400.0 } else { elapsed.max(0.0) }) as f32
}

pub fn idate(io: Io, values: &mut [u8]) {
    let [year, month, day, ..] = now(io);
    store(values, [day, month, year].map(i32::to_le_bytes));
}

pub fn itime(io: Io, values: &mut [u8]) {
    let [.., hour, minute, second, _] = now(io);
    store(values, [hour, minute, second].map(i32::to_le_bytes));
}

pub fn fdate(io: Io, date: &mut [u8]) {
    ctime(io, time(io), date);
}

pub fn ctime(io: Io, seconds: i64, date: &mut [u8]) {
    let text = share::bytes(io.pe, || {
        let LocalTime { year, month, day, weekday, hour, minute, second, .. } = posix::local_time(seconds);
        let weekday = &"SunMonTueWedThuFriSat"[3 * weekday as usize..][..3];
        let month = &"JanFebMarAprMayJunJulAugSepOctNovDec"[3 * month as usize..][..3];
        format!("{weekday} {month} {day:2} {hour:02}:{minute:02}:{second:02} {}", i64::from(year) + 1900)
            .into_bytes()
    });
    text_assign(date, &text);
}

pub fn date_and_time(io: Io, date: &mut [u8], time: &mut [u8], zone: &mut [u8], values: &mut [u8]) {
    let now @ [year, month, day, east, hour, minute, second, millisecond] = now(io);
    text_assign(date, format!("{year:04}{month:02}{day:02}").as_bytes());
    text_assign(time, format!("{hour:02}{minute:02}{second:02}.{millisecond:03}").as_bytes());
    text_assign(zone, format!("{:+05}", east / 60 * 100 + east % 60).as_bytes());
    store(values, now.map(i32::to_le_bytes));
}

fn share_parts(io: Io, values: &mut [u8], fetch: impl FnOnce() -> LocalTime) {
    let parts = share::bytes(io.pe, || {
        let LocalTime { second, minute, hour, day, month, year, weekday, day_of_year, summer, .. } = fetch();
        [second, minute, hour, day, month, year, weekday, day_of_year, summer].map(i32::to_le_bytes).concat()
    });
    values[..parts.len()].copy_from_slice(&parts);
}

pub fn ltime(io: Io, seconds: i64, values: &mut [u8]) {
    share_parts(io, values, || posix::local_time(seconds));
}

pub fn gmtime(io: Io, seconds: i64, values: &mut [u8]) {
    share_parts(io, values, || posix::universal_time(seconds));
}

/// A signal that the program handles cuts it short.
pub fn sleep(seconds: i32) {
    if interrupts::has_handlers() {
        posix::sleep_until_signal(seconds.max(0) as u32);
    } else {
        std::thread::sleep(Duration::from_secs(seconds.max(0) as u64));
    }
}
