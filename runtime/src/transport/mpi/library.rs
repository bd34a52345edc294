//! The user's MPI, reached through the table in `shim.c`.

use crate::os;
use std::ffi::c_int;

/// How many sends may be under way. The shim has one more request, for the receive.
pub const SENDS: usize = 256;

/// The only tags in use. MPI guarantees all up to 32,767.
#[derive(Clone, Copy)]
#[repr(C)]
pub enum Tag {
    Piece,
    /// To PE 0: the message of a run-time error.
    Failure,
    /// To a PE that may have failed: another is telling the user.
    Told,
    Alarm,
}

#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Envelope {
    from: c_int,
    tag: c_int,
    len: c_int,
}

impl Envelope {
    pub fn from(self) -> usize {
        self.from as usize
    }
}

#[repr(C)]
pub struct Library {
    init: extern "C" fn(&mut c_int, &mut c_int),
    start_send: unsafe extern "C" fn(c_int, *const u8, c_int, c_int, Tag, c_int),
    start_receive: unsafe extern "C" fn(c_int, *mut u8, c_int, c_int, Tag),
    test: extern "C" fn(c_int, Option<&mut Envelope>) -> c_int,
    probe: extern "C" fn(c_int, Tag, &mut Envelope) -> c_int,
    receive: unsafe extern "C" fn(*mut u8, c_int, c_int, c_int),
    notify: unsafe extern "C" fn(*const u8, c_int, c_int, Tag),
    finalize: extern "C" fn(),
    abort_all: extern "C" fn(c_int),
}

impl Library {
    /// The library, if the program was linked with `--mpi`.
    pub fn linked() -> Option<&'static Library> {
        // SAFETY: only the shim defines this symbol, as a constant table of this layout.
        unsafe { os::process::exported_symbol(c"oxy_mpi_table").cast::<Library>().as_ref() }
    }

    /// Gives this process's rank and the number of ranks.
    pub fn init(&self) -> (usize, usize) {
        let (mut rank, mut size) = (0, 0);
        (self.init)(&mut rank, &mut size);
        (rank as usize, size as usize)
    }

    /// # Safety
    /// `request` must be free and below [`SENDS`], and the bytes must stay as they are until
    /// [`is_sent`](Self::is_sent).
    pub unsafe fn start_send(&self, request: usize, bytes: &[u8], to: usize, synchronous: bool) {
        let (len, synchronous) = (bytes.len() as c_int, synchronous.into());
        // SAFETY: the caller's promise.
        unsafe {
            (self.start_send)(request as c_int, bytes.as_ptr(), len, to as c_int, Tag::Piece, synchronous)
        }
    }

    pub fn is_sent(&self, request: usize) -> bool {
        (self.test)(request as c_int, None) != 0
    }

    /// # Safety
    /// No other receive may be under way, and the buffer must be left alone until
    /// [`received`](Self::received) gives a length.
    pub unsafe fn start_receive(&self, buffer: &mut [u8], from: usize) {
        let len = buffer.len() as c_int;
        // SAFETY: the caller's promise.
        unsafe { (self.start_receive)(SENDS as c_int, buffer.as_mut_ptr(), len, from as c_int, Tag::Piece) }
    }

    pub fn received(&self) -> Option<usize> {
        let mut envelope = Envelope::default();
        ((self.test)(SENDS as c_int, Some(&mut envelope)) != 0).then_some(envelope.len as usize)
    }

    /// Takes a message that has arrived from that PE or any, into `buffer`.
    pub fn try_receive(&self, from: Option<usize>, tag: Tag, buffer: &mut Vec<u8>) -> Option<Envelope> {
        let mut envelope = Envelope::default();
        if (self.probe)(from.map_or(-1, |from| from as c_int), tag, &mut envelope) == 0 {
            return None;
        }
        buffer.resize(envelope.len as usize, 0);
        // SAFETY: the buffer has that length, and the call is done with it when it returns.
        unsafe { (self.receive)(buffer.as_mut_ptr(), envelope.len, envelope.from, envelope.tag) };
        Some(envelope)
    }

    /// Sends without waiting for the outcome.
    pub fn notify(&self, to: usize, tag: Tag, bytes: &'static [u8]) {
        // SAFETY: the bytes stay for good.
        unsafe { (self.notify)(bytes.as_ptr(), bytes.len() as c_int, to as c_int, tag) }
    }

    pub fn finalize(&self) {
        (self.finalize)();
    }

    pub fn abort_all(&self, code: i32) {
        (self.abort_all)(code);
    }
}
