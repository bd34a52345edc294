//! The stack's frames, through the unwinder that `std` is linked with.

use std::backtrace::Backtrace;
use std::ffi::{c_int, c_void};

unsafe extern "C" {
    fn _Unwind_Backtrace(visit: extern "C" fn(*mut c_void, &mut Walk) -> c_int, walk: &mut Walk) -> c_int;
    fn _Unwind_GetCFA(frame: *mut c_void) -> *mut usize;
}

#[repr(C)]
struct Walk {
    frames_left: usize,
    /// Where the last frame that is wanted keeps its return address.
    end: *mut usize,
}

/// About so many of the innermost frames. After a stack overflow there are millions, and `std` has no limit.
pub fn innermost(frames: usize) -> Backtrace {
    extern "C" fn visit(frame: *mut c_void, walk: &mut Walk) -> c_int {
        const STOP: c_int = 5;
        walk.frames_left -= 1;
        if walk.frames_left > 0 {
            return 0;
        }
        // SAFETY: the unwinder lends the frame. On x86-64, a call leaves its return address just below.
        walk.end = unsafe { _Unwind_GetCFA(frame) }.wrapping_sub(1);
        STOP
    }
    let mut walk = Walk { frames_left: frames, end: std::ptr::null_mut() };
    // SAFETY: the function takes what it is given.
    unsafe { _Unwind_Backtrace(visit, &mut walk) };
    if walk.end.is_null() || cfg!(not(target_arch = "x86_64")) {
        return Backtrace::force_capture();
    }
    // SAFETY: the word is on this thread's stack, and is put back before its frame can return. To the
    // unwinder, a return address of zero is the end of the stack.
    unsafe {
        let address = walk.end.replace(0);
        let backtrace = Backtrace::force_capture();
        walk.end.write_volatile(address);
        backtrace
    }
}
