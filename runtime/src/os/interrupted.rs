//! The code that a signal has interrupted. A handler can send it elsewhere, so that what is not safe in a handler runs
//! once that has returned.

use std::arch::naked_asm;
use std::cell::Cell;

/// The start of x86-64 Linux's `ucontext_t`, as far as the instruction pointer.
#[repr(C)]
pub struct Context {
    flags_and_link: [usize; 2],
    /// The start, the flags and the size of the handlers' own stack.
    own_stack: [usize; 3],
    registers: [Cell<usize>; 17],
}

const RDI: usize = 8;
const RSI: usize = 9;
const RDX: usize = 12;
const RAX: usize = 13;
const RCX: usize = 14;
const RSP: usize = 15;
const RIP: usize = 16;

/// A function may keep values in so many bytes below the stack pointer.
const RED_ZONE: usize = 128;
/// What `fxsave` writes. `xsave` writes more, starting with a header.
const LEGACY_STATE: usize = 512;
/// For `xsave`: the parts of the processor's state that a call may change, which are x87, SSE, AVX, AVX-512 and APX.
const CALLERS_STATE: u32 = 0x8_00e7;

impl Context {
    /// Whether the signal came in the executable's own code, and so in no shared library.
    pub fn is_in_executable(&self) -> bool {
        unsafe extern "C" {
            /// The linker puts these two around that code.
            safe static __executable_start: u8;
            safe static etext: u8;
        }
        ((&raw const __executable_start).addr()..(&raw const etext).addr())
            .contains(&self.registers[RIP].get())
    }

    /// Has the interrupted code call `action` and then go on, with all its registers as they were. It does nothing
    /// unless that code and the handler are on different stacks.
    pub fn insert_call(&self, action: extern "C" fn()) {
        let ([start, _, size], top) = (self.own_stack, self.registers[RSP].get());
        if size == 0 || (start..start + size).contains(&top) {
            return;
        }
        let state = match is_x86_feature_detected!("xsave") {
            true => std::arch::x86_64::__cpuid_count(0xd, 0).ebx as usize,
            false => LEGACY_STATE,
        };
        let words = [state, action as usize, self.registers[RIP].get()];
        let top = top - RED_ZONE - size_of_val(&words);
        // SAFETY: the words lie below all that the interrupted code keeps on its stack, and the handler is not there.
        unsafe { (top as *mut [usize; 3]).write_unaligned(words) };
        self.registers[RSP].set(top);
        self.registers[RIP].set(call_and_resume as *const () as usize);
    }

    /// Has the thread run `action` in place of the interrupted code, which a backtrace shows as its caller. It runs on
    /// the handler's stack, for the program's may have overflowed.
    pub fn replace(&self, action: extern "C" fn(i32, i32) -> !, arguments: [i32; 2]) {
        let top = (&raw const arguments).addr() & !15;
        // A backtrace names what comes before a return address.
        let (old_top, after) = (self.registers[RSP].get(), self.registers[RIP].get().wrapping_add(1));
        for (register, value) in [
            (RDI, arguments[0] as usize),
            (RSI, arguments[1] as usize),
            (RAX, action as usize),
            (RDX, old_top),
            (RCX, after),
            (RSP, top),
            (RIP, call_for_good as *const () as usize),
        ] {
            self.registers[register].set(value);
        }
    }
}

/// Starts with the three words of [`Context::insert_call`] on the stack.
// SAFETY: it saves every register that a call may change, aligns the stack, and returns to where the signal came in.
#[unsafe(naked)]
extern "C" fn call_and_resume() {
    naked_asm!(
        "pushfq; push rax; push rcx; push rdx; push rsi; push rdi; push r8; push r9; push r10; push r11; push rbx",
        "cld",
        "mov rbx, rsp",
        "sub rsp, [rbx + 88]",
        "and rsp, -64",
        "cmp qword ptr [rbx + 88], {legacy}",
        "je 2f",
        // `xrstor` wants zeros in the parts of the header that `xsave` leaves alone.
        "lea rdi, [rsp + {legacy}]; mov ecx, 8; xor eax, eax; rep stosq",
        "mov eax, {parts}; xor edx, edx; xsave64 [rsp]",
        "emms; call [rbx + 96]",
        "mov eax, {parts}; xor edx, edx; xrstor64 [rsp]",
        "jmp 3f",
        "2: fxsave64 [rsp]",
        "emms; call [rbx + 96]",
        "fxrstor64 [rsp]",
        "3: mov rsp, rbx",
        "pop rbx; pop r11; pop r10; pop r9; pop r8; pop rdi; pop rsi; pop rdx; pop rcx; pop rax; popfq",
        "lea rsp, [rsp + 16]",
        "ret {red_zone}",
        legacy = const LEGACY_STATE,
        parts = const CALLERS_STATE,
        red_zone = const RED_ZONE,
    )
}

/// Starts with the registers that [`Context::replace`] has set.
// SAFETY: the stack is aligned at the call, which does not return.
#[unsafe(naked)]
extern "C" fn call_for_good() {
    naked_asm!(
        ".cfi_startproc",
        "push rdx; push rcx",
        // For the unwinder: the caller's stack pointer is at `[rsp + 8]`, and the return address at `[rsp]`.
        ".cfi_escape 0x0f, 3, 0x77, 8, 0x06",
        ".cfi_escape 0x10, 16, 2, 0x77, 0",
        "cld; emms; call rax; ud2",
        ".cfi_endproc",
    )
}

#[cfg(test)]
mod tests {
    use std::hint::black_box;
    use std::mem::offset_of;
    use std::sync::atomic::Ordering::SeqCst;
    use std::sync::atomic::{AtomicBool, AtomicU32};

    use super::super::signal::{self, Info, Signal};
    use super::*;

    #[test]
    fn the_fields_are_where_libc_has_them() {
        assert_eq!(offset_of!(Context, own_stack), offset_of!(libc::ucontext_t, uc_stack));
        assert_eq!(offset_of!(Context, registers), offset_of!(libc::ucontext_t, uc_mcontext.gregs));
        use libc::{REG_RAX, REG_RCX, REG_RDI, REG_RDX, REG_RIP, REG_RSI, REG_RSP};
        let theirs = [REG_RDI, REG_RSI, REG_RDX, REG_RAX, REG_RCX, REG_RSP, REG_RIP];
        assert_eq!([RDI, RSI, RDX, RAX, RCX, RSP, RIP], theirs.map(|register| register as usize));
    }

    #[test]
    fn an_inserted_call_runs_outside_the_handler_and_leaves_no_trace() {
        const SIGNAL: Signal = Signal(libc::SIGURG);
        static CALLS: AtomicU32 = AtomicU32::new(0);
        static WAS_BLOCKED: AtomicBool = AtomicBool::new(false);
        fn work(seed: f64) -> u64 {
            let step = |(x, k): (f64, u64), _| (x.sqrt() + 1.5 * seed, k.wrapping_mul(31) ^ x.to_bits());
            (0..black_box(20_000)).fold((seed, 1), step).1
        }
        extern "C" fn action() {
            // SAFETY: the set is plain data, and the mask is only read.
            let is_blocked = unsafe {
                let mut mask = std::mem::zeroed();
                libc::pthread_sigmask(libc::SIG_BLOCK, std::ptr::null(), &mut mask);
                libc::sigismember(&mask, SIGNAL.0) == 1
            };
            WAS_BLOCKED.fetch_or(is_blocked, SeqCst);
            black_box(work(black_box(7.0)));
            CALLS.fetch_add(1, SeqCst);
        }
        extern "C" fn handler(_: Signal, _: &Info, context: &Context) {
            context.insert_call(action);
        }
        let right = work(black_box(2.0));
        signal::use_own_stack();
        SIGNAL.handle_with_context(handler);
        // SAFETY: it has no preconditions.
        let thread = unsafe { libc::pthread_self() };
        std::thread::scope(|scope| {
            let sender = scope.spawn(move || {
                for sent in 1..=50 {
                    // SAFETY: the thread outlives the scope.
                    unsafe { libc::pthread_kill(thread, SIGNAL.0) };
                    while CALLS.load(SeqCst) < sent {
                        std::thread::yield_now();
                    }
                }
            });
            while !sender.is_finished() {
                assert_eq!(work(black_box(2.0)), right);
            }
        });
        assert!(!WAS_BLOCKED.load(SeqCst));
    }
}
