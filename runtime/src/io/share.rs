//! Giving every PE what PE 0 has learnt from the world outside.

use super::error::{Error, Result};
use crate::pe::{Pe, collective};

/// Runs `fetch` on PE 0 alone, and returns its bytes on every PE.
pub fn bytes(pe: &Pe, fetch: impl FnOnce() -> Vec<u8>) -> Vec<u8> {
    let mut bytes = if pe.me() == 0 { fetch() } else { Vec::new() };
    if pe.count() > 1 && pe.soloist.get().is_none() {
        collective::broadcast_vec(pe, pe.grid().everyone(), 0, &mut bytes);
    }
    bytes
}

/// As [`bytes`], for a number.
pub fn number(pe: &Pe, fetch: impl FnOnce() -> i64) -> i64 {
    take_number(&mut &bytes(pe, || fetch().to_le_bytes().to_vec())[..])
}

/// As [`bytes`], for a real number.
pub fn real(pe: &Pe, fetch: impl FnOnce() -> f64) -> f64 {
    f64::from_bits(number(pe, || fetch().to_bits() as i64) as u64)
}

/// As [`bytes`], for something that may fail.
pub(super) fn outcome(pe: &Pe, fetch: impl FnOnce() -> Result<Vec<u8>>) -> Result<Vec<u8>> {
    let mut bytes = bytes(pe, || {
        let (mut bytes, status) =
            fetch().map_or_else(|error| (error.message.into_bytes(), error.status), |bytes| (bytes, 0));
        bytes.extend(i64::from(status).to_le_bytes());
        bytes
    });
    match take_number(&mut &bytes.split_off(bytes.len() - 8)[..]) {
        0 => Ok(bytes),
        status => Err(Error { status: status as i32, message: String::from_utf8_lossy(&bytes).into_owned() }),
    }
}

/// Takes a number from the front of a message.
pub(crate) fn take_number(message: &mut &[u8]) -> i64 {
    let (number, rest) = message.split_first_chunk().expect("PE 0 sends whole numbers");
    *message = rest;
    i64::from_le_bytes(*number)
}
