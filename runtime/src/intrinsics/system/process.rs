//! The command line, the environment, and whose process this is.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};

use super::errno::share_status;
use crate::io::share;
use crate::os::libc;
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

fn share_text(target: &mut [u8], fetch: impl FnOnce() -> Option<OsString>) {
    text_assign(target, &share::bytes(|| fetch().unwrap_or_default().into_vec()));
}

fn share_length(fetch: impl FnOnce() -> Option<OsString>) -> i32 {
    share::number(|| fetch().map_or(-1, |text| text.len() as i64)) as i32
}

pub fn iargc() -> i32 {
    share::number(|| std::env::args_os().len() as i64 - 1) as i32
}

pub fn getarg(number: i32, value: &mut [u8]) {
    share_text(value, || argument(number).filter(|_| number >= 0));
}

pub fn argument_length(number: i32) -> i32 {
    share_length(|| argument(number))
}

pub fn get_command(value: &mut [u8]) {
    share_text(value, || argument(-1));
}

pub fn getenv(name: &[u8], value: &mut [u8]) {
    share_text(value, || std::env::var_os(word(name)));
}

pub fn environment_length(name: &[u8]) -> i32 {
    share_length(|| std::env::var_os(word(name)))
}

pub fn getpid() -> i32 {
    share::number(|| std::process::id().into()) as i32
}

pub fn getuid() -> i32 {
    share::number(|| libc::user_and_group()[0].into()) as i32
}

pub fn getgid() -> i32 {
    share::number(|| libc::user_and_group()[1].into()) as i32
}

pub fn getlog(name: &mut [u8]) {
    share_text(name, libc::user_name);
}

pub(super) fn share_name(target: &mut [u8], fetch: impl FnOnce() -> std::io::Result<OsString>) -> i32 {
    let mut name = None;
    let status = share_status(|| fetch().map(|found| name = Some(found)));
    share_text(target, || name);
    status
}

pub fn hostnm(name: &mut [u8]) -> i32 {
    share_name(name, || {
        std::fs::read_to_string("/proc/sys/kernel/hostname").map(|name| name.trim_end().into())
    })
}
