//! Files and folders by name.

use std::fs::{self, Metadata, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt};

use super::errno::share_status;
use super::permissions;
use super::process::{share_name, word};
use crate::io::Io;
use crate::io::calls::flush_all;
use crate::io::{routines, share};
use crate::os::{errno, posix};
use crate::text::trim;

pub fn getcwd(io: Io, name: &mut [u8]) -> i32 {
    share_name(io, name, || std::env::current_dir().map(Into::into))
}

pub fn chdir(io: Io, name: &[u8]) -> i32 {
    share_status(io, || std::env::set_current_dir(word(name)))
}

pub fn unlink(io: Io, name: &[u8]) -> i32 {
    share_status(io, || fs::remove_file(word(name)))
}

pub fn rename(io: Io, from: &[u8], to: &[u8]) -> i32 {
    share_status(io, || fs::rename(word(from), word(to)))
}

pub fn link(io: Io, from: &[u8], to: &[u8]) -> i32 {
    share_status(io, || fs::hard_link(word(from), word(to)))
}

pub fn symlnk(io: Io, from: &[u8], to: &[u8]) -> i32 {
    share_status(io, || std::os::unix::fs::symlink(word(from), word(to)))
}

/// The mode holds any of `r`, `w` and `x`. Another letter gives -1.
pub fn access(io: Io, name: &[u8], mode: &[u8]) -> i32 {
    let mode = word(mode).as_encoded_bytes().to_ascii_lowercase();
    if !mode.iter().all(|letter| b"rwx ".contains(letter)) {
        return -1;
    }
    let asks = |letter| mode.contains(&letter);
    share_status(io, || posix::permits(word(name).as_ref(), asks(b'r'), asks(b'w'), asks(b'x')))
}

/// Gives 0, or 1 if the mode cannot be worked out, or -1 if it cannot be set.
pub fn chmod(io: Io, name: &[u8], mode: &[u8]) -> i32 {
    share::number(io.pe, || {
        let present = || fs::metadata(word(name)).inspect_err(|error| _ = errno::note(error)).ok();
        let wanted = permissions::octal(mode).or_else(|| {
            let mask = posix::set_umask(0);
            posix::set_umask(mask);
            permissions::symbolic(trim(mode), &present()?, mask)
        });
        wanted.map_or(1, |wanted| {
            let set = fs::set_permissions(word(name), Permissions::from_mode(wanted));
            set.inspect_err(|error| _ = errno::note(error)).map_or(-1, |()| 0)
        })
    }) as i32
}

/// Gives the mask that it replaces.
pub fn umask(io: Io, mask: i32) -> i32 {
    share::number(io.pe, || posix::set_umask(mask as u32).into()) as i32
}

pub fn stat(io: Io, name: &[u8], values: &mut [u8]) -> i32 {
    flush_all(io);
    share_facts(io, values, || fs::metadata(word(name)))
}

pub fn lstat(io: Io, name: &[u8], values: &mut [u8]) -> i32 {
    flush_all(io);
    share_facts(io, values, || fs::symlink_metadata(word(name)))
}

pub fn fstat(io: Io, unit: i32, values: &mut [u8]) -> i32 {
    routines::flush_unit(io, unit);
    share_facts(io, values, || routines::metadata(io, unit))
}

/// Stores the thirteen eight-byte values of `STAT`, unless there is an error.
fn share_facts(io: Io, values: &mut [u8], fetch: impl FnOnce() -> std::io::Result<Metadata>) -> i32 {
    let mut found = Vec::new();
    let status = share_status(io, || {
        let file = fetch()?;
        let [mode, user, group] = [file.mode(), file.uid(), file.gid()].map(u64::from);
        let times = [file.atime(), file.mtime(), file.ctime()].map(|seconds| seconds as u64);
        let first = [file.dev(), file.ino(), mode, file.nlink(), user, group, file.rdev(), file.size()];
        found.extend(
            first.into_iter().chain(times).chain([file.blksize(), file.blocks()]).flat_map(u64::to_le_bytes),
        );
        Ok(())
    });
    let found = share::bytes(io.pe, || found);
    values[..found.len()].copy_from_slice(&found);
    status
}
