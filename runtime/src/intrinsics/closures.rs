//! The addresses by which each run of a recursive host passes on its internal procedures.
//!
//! A *closure* is a few instructions. They store a frame's address in a word, and jump to an entry that reads that word.
//! All closures have the same instructions, which find those three addresses a fixed distance further on.

use std::ptr::with_exposed_provenance_mut;
use std::sync::{Mutex, PoisonError};

use crate::os::map_code;
use crate::pe::Pe;

const SIZE: usize = 32;
/// From a closure's instructions to its addresses.
const DISTANCE: usize = 1 << 16;
const FRAME: usize = 0;
const WORD: usize = 8;
const ENTRY: usize = 16;

static SPARE: Mutex<Vec<usize>> = Mutex::new(Vec::new());

/// For x86-64, where no argument is passed in `r10` or `r11`.
fn instructions() -> Vec<u8> {
    let mut code = Vec::new();
    let steps: [(&[u8], usize); 3] = [
        (&[0x4c, 0x8b, 0x1d], FRAME),             // mov r11, [rip + _]
        (&[0x4c, 0x8b, 0x15], WORD),              // mov r10, [rip + _]
        (&[0x4d, 0x89, 0x1a, 0xff, 0x25], ENTRY), // mov [r10], r11; jmp [rip + _]
    ];
    for (opcodes, field) in steps {
        code.extend(opcodes);
        code.extend(((DISTANCE + field - code.len() - 4) as u32).to_le_bytes());
    }
    code.resize(SIZE, 0xcc);
    code
}

/// # Safety
/// The closure must come from [`make`], and be the caller's own.
unsafe fn set(closure: i64, field: usize, address: i64) {
    // SAFETY: its fields lie in the half of its mapping that can be written.
    unsafe { with_exposed_provenance_mut::<i64>(closure as usize + DISTANCE + field).write(address) }
}

pub fn make(pe: &Pe, word: i64, entry: i64) -> i64 {
    let mut spare = SPARE.lock().unwrap_or_else(PoisonError::into_inner);
    if spare.is_empty() && cfg!(target_arch = "x86_64") {
        let start = map_code(&instructions().repeat(DISTANCE / SIZE)).map(<*mut u8>::expose_provenance);
        spare.extend(start.into_iter().flat_map(|start| (start..start + DISTANCE).step_by(SIZE)));
    }
    let Some(closure) = spare.pop().map(|address| address as i64) else {
        pe.fail("the system gives no memory for the instructions that pass on an internal procedure")
    };
    // SAFETY: it has just been taken.
    unsafe {
        set(closure, WORD, word);
        set(closure, ENTRY, entry);
    }
    closure
}

/// # Safety
/// As for [`set`].
pub unsafe fn aim(closure: i64, frame: i64) {
    // SAFETY: the caller's promise.
    unsafe { set(closure, FRAME, frame) }
}

/// # Safety
/// As for [`set`]. It must not be used again.
pub unsafe fn release(closure: i64) {
    SPARE.lock().unwrap_or_else(PoisonError::into_inner).push(closure as usize);
}
