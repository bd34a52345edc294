//! The command line, the environment, whose process this is, and sending signals.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};

use super::errno::share_status;
use crate::io::Io;
use crate::io::calls::flush_all;
use crate::io::share;
use crate::os::{c, posix};
use crate::text::{text_assign, trim};

pub(super) fn word(text: &[u8]) -> &OsStr {
    OsStr::from_bytes(trim(text).split(|&byte| byte == 0).next().unwrap_or_default())
}

/// Number -1 is the whole command.
fn argument(number: i32) -> Option<OsString> {
    match number {
        -1 => Some(std::env::args_os().collect::<Vec<_>>().join(OsStr::new(" "))),
        _ => std::env::args_os().nth(number.try_into().ok()?),
    }
}

fn share_text(io: Io, target: &mut [u8], fetch: impl FnOnce() -> Option<OsString>) {
    text_assign(target, &share::bytes(io.pe, || fetch().unwrap_or_default().into_vec()));
}

fn share_length(io: Io, fetch: impl FnOnce() -> Option<OsString>) -> i32 {
    share::number(io.pe, || fetch().map_or(-1, |text| text.len() as i64)) as i32
}

pub fn iargc(io: Io) -> i32 {
    share::number(io.pe, || std::env::args_os().len() as i64 - 1) as i32
}

pub fn getarg(io: Io, number: i32, value: &mut [u8]) {
    share_text(io, value, || argument(number).filter(|_| number >= 0));
}

pub fn argument_length(io: Io, number: i32) -> i32 {
    share_length(io, || argument(number))
}

pub fn get_command(io: Io, value: &mut [u8]) {
    share_text(io, value, || argument(-1));
}

pub fn getenv(io: Io, name: &[u8], value: &mut [u8]) {
    share_text(io, value, || std::env::var_os(word(name)));
}

pub fn environment_length(io: Io, name: &[u8]) -> i32 {
    share_length(io, || std::env::var_os(word(name)))
}

pub fn getpid(io: Io) -> i32 {
    share::number(io.pe, || std::process::id().into()) as i32
}

pub fn getuid(io: Io) -> i32 {
    share::number(io.pe, || posix::user_and_group()[0].into()) as i32
}

pub fn getgid(io: Io) -> i32 {
    share::number(io.pe, || posix::user_and_group()[1].into()) as i32
}

pub fn getlog(io: Io, name: &mut [u8]) {
    share_text(io, name, posix::user_name);
}

pub(super) fn share_name(
    io: Io,
    target: &mut [u8],
    fetch: impl FnOnce() -> std::io::Result<OsString>,
) -> i32 {
    let mut name = None;
    let status = share_status(io, || fetch().map(|found| name = Some(found)));
    share_text(io, target, || name);
    status
}

pub fn hostnm(io: Io, name: &mut [u8]) -> i32 {
    share_name(io, name, || {
        std::fs::read_to_string("/proc/sys/kernel/hostname").map(|name| name.trim_end().into())
    })
}

/// Gives the seconds that an earlier alarm had left.
pub fn alarm(seconds: i32) -> i32 {
    c::alarm(seconds as u32) as i32
}

pub fn kill(io: Io, process: i32, signal: i32) -> i32 {
    flush_all(io);
    share_status(io, || {
        if c::kill(process, signal) == 0 { Ok(()) } else { Err(std::io::Error::last_os_error()) }
    })
}
