//! The command line, the environment, commands and files by name.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::os::unix::process::ExitStatusExt;
use std::process::Command;

use super::libc;
use crate::io::calls::flush_all;
use crate::io::share;
use crate::text::{text_assign, trim};

fn word(text: &[u8]) -> &OsStr {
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

/// 0, or the system's number for the error.
fn share_status(action: impl FnOnce() -> std::io::Result<()>) -> i32 {
    share::number(|| action().map_or_else(|error| error.raw_os_error().unwrap_or(-1).into(), |()| 0)) as i32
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

/// Gives the command's wait status, or -1 if no shell could be started.
pub fn system(command: &[u8]) -> i32 {
    flush_all();
    share::number(|| {
        libc::flush_foreign_streams();
        Command::new("/bin/sh")
            .arg("-c")
            .arg(word(command))
            .status()
            .map_or(-1, |status| status.into_raw().into())
    }) as i32
}

pub fn getpid() -> i32 {
    share::number(|| std::process::id().into()) as i32
}

pub fn getlog(name: &mut [u8]) {
    share_text(name, || std::env::var_os("LOGNAME").or_else(|| std::env::var_os("USER")));
}

fn share_name(target: &mut [u8], fetch: impl FnOnce() -> std::io::Result<OsString>) -> i32 {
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

pub fn getcwd(name: &mut [u8]) -> i32 {
    share_name(name, || std::env::current_dir().map(Into::into))
}

pub fn chdir(name: &[u8]) -> i32 {
    share_status(|| std::env::set_current_dir(word(name)))
}

pub fn unlink(name: &[u8]) -> i32 {
    share_status(|| std::fs::remove_file(word(name)))
}

pub fn rename(from: &[u8], to: &[u8]) -> i32 {
    share_status(|| std::fs::rename(word(from), word(to)))
}

/// The mode holds any of `r`, `w` and `x`.
pub fn access(name: &[u8], mode: &[u8]) -> i32 {
    let asks = |letter| mode.to_ascii_lowercase().contains(&letter);
    share_status(|| libc::permits(word(name).as_ref(), asks(b'r'), asks(b'w'), asks(b'x')))
}
