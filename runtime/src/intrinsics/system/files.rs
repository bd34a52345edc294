//! Files and folders by name.

use std::fs::{self, Metadata, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt};

use super::errno::{self, share_status};
use super::permissions;
use super::process::{share_name, word};
use crate::io::calls::flush_all;
use crate::io::share;
use crate::os::libc;
use crate::text::trim;

pub fn getcwd(name: &mut [u8]) -> i32 {
    share_name(name, || std::env::current_dir().map(Into::into))
}

pub fn chdir(name: &[u8]) -> i32 {
    share_status(|| std::env::set_current_dir(word(name)))
}

pub fn unlink(name: &[u8]) -> i32 {
    share_status(|| fs::remove_file(word(name)))
}

pub fn rename(from: &[u8], to: &[u8]) -> i32 {
    share_status(|| fs::rename(word(from), word(to)))
}

pub fn link(from: &[u8], to: &[u8]) -> i32 {
    share_status(|| fs::hard_link(word(from), word(to)))
}

pub fn symlnk(from: &[u8], to: &[u8]) -> i32 {
    share_status(|| std::os::unix::fs::symlink(word(from), word(to)))
}

/// The mode holds any of `r`, `w` and `x`. Another letter gives -1.
pub fn access(name: &[u8], mode: &[u8]) -> i32 {
    let mode = word(mode).as_encoded_bytes().to_ascii_lowercase();
    if !mode.iter().all(|letter| b"rwx ".contains(letter)) {
        return -1;
    }
    let asks = |letter| mode.contains(&letter);
    share_status(|| libc::permits(word(name).as_ref(), asks(b'r'), asks(b'w'), asks(b'x')))
}

/// Gives 0, or 1 if the mode cannot be worked out, or -1 if it cannot be set.
pub fn chmod(name: &[u8], mode: &[u8]) -> i32 {
    share::number(|| {
        let present = || fs::metadata(word(name)).inspect_err(|error| _ = errno::note(error)).ok();
        let wanted = permissions::octal(mode).or_else(|| {
            let mask = libc::set_umask(0);
            libc::set_umask(mask);
            permissions::symbolic(trim(mode), &present()?, mask)
        });
        wanted.map_or(1, |wanted| {
            let set = fs::set_permissions(word(name), Permissions::from_mode(wanted));
            set.inspect_err(|error| _ = errno::note(error)).map_or(-1, |()| 0)
        })
    }) as i32
}

/// Gives the mask that it replaces.
pub fn umask(mask: i32) -> i32 {
    share::number(|| libc::set_umask(mask as u32).into()) as i32
}

pub fn stat(name: &[u8], values: &mut [u8]) -> i32 {
    flush_all();
    share_facts(values, || fs::metadata(word(name)))
}

pub fn lstat(name: &[u8], values: &mut [u8]) -> i32 {
    flush_all();
    share_facts(values, || fs::symlink_metadata(word(name)))
}

/// Stores the thirteen eight-byte values of `STAT`, unless there is an error.
pub(crate) fn share_facts(values: &mut [u8], fetch: impl FnOnce() -> std::io::Result<Metadata>) -> i32 {
    let mut found = Vec::new();
    let status = share_status(|| {
        let file = fetch()?;
        let [mode, user, group] = [file.mode(), file.uid(), file.gid()].map(u64::from);
        let times = [file.atime(), file.mtime(), file.ctime()].map(|seconds| seconds as u64);
        let first = [file.dev(), file.ino(), mode, file.nlink(), user, group, file.rdev(), file.size()];
        found.extend(
            first.into_iter().chain(times).chain([file.blksize(), file.blocks()]).flat_map(u64::to_le_bytes),
        );
        Ok(())
    });
    let found = share::bytes(|| found);
    values[..found.len()].copy_from_slice(&found);
    status
}
