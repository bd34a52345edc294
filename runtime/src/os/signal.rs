//! Signals.

use super::c;
use super::interrupted::Context;
use std::time::Duration;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct Signal(pub i32);

impl Signal {
    pub const HANG_UP: Signal = Signal(c::SIGHUP);
    pub const INTERRUPT: Signal = Signal(c::SIGINT);
    pub const QUIT: Signal = Signal(c::SIGQUIT);
    pub const ILLEGAL: Signal = Signal(c::SIGILL);
    pub const ABORT: Signal = Signal(c::SIGABRT);
    pub const BUS: Signal = Signal(c::SIGBUS);
    pub const ARITHMETIC: Signal = Signal(c::SIGFPE);
    pub const KILL: Signal = Signal(c::SIGKILL);
    pub const USER_1: Signal = Signal(c::SIGUSR1);
    pub const SEGMENTATION: Signal = Signal(c::SIGSEGV);
    pub const USER_2: Signal = Signal(c::SIGUSR2);
    pub const PIPE: Signal = Signal(c::SIGPIPE);
    pub const ALARM: Signal = Signal(c::SIGALRM);
    pub const TERMINATE: Signal = Signal(c::SIGTERM);
    pub const CHILD: Signal = Signal(c::SIGCHLD);
    pub const STOP: Signal = Signal(c::SIGSTOP);
    pub const CPU_LIMIT: Signal = Signal(c::SIGXCPU);
    pub const FILE_LIMIT: Signal = Signal(c::SIGXFSZ);
    pub const TICK: Signal = Signal(c::SIGVTALRM);

    /// Whether the program was started with this signal ignored, as under `nohup`.
    pub fn is_ignored(self) -> bool {
        self.handler() == c::SIG_IGN
    }

    /// Whether nothing has chosen to ignore or handle it.
    pub fn has_default_action(self) -> bool {
        self.handler() == c::SIG_DFL
    }

    fn handler(self) -> usize {
        let mut current = c::Sigaction::default();
        // SAFETY: nothing is installed.
        unsafe { c::sigaction(self.0, None, Some(&mut current)) };
        current.handler
    }

    pub fn handle(self, handler: extern "C" fn(Signal)) {
        self.install(handler as usize, c::SA_ONSTACK);
    }

    /// For a handler that may need more stack than [`use_own_stack`] gives.
    pub fn handle_on_program_stack(self, handler: extern "C" fn(Signal)) {
        self.install(handler as usize, 0);
    }

    pub fn ignore(self) {
        self.install(c::SIG_IGN, 0);
    }

    /// The handler is also told where the signal came in.
    pub fn handle_with_context(self, handler: extern "C" fn(Signal, &Info, &Context)) {
        self.install(handler as usize, c::SA_SIGINFO | c::SA_ONSTACK);
    }

    pub fn restore_default(self) {
        self.install(c::SIG_DFL, 0);
    }

    fn install(self, handler: usize, flags: std::ffi::c_int) {
        let action = c::Sigaction { handler, flags: flags | c::SA_RESTART, ..Default::default() };
        // SAFETY: `handler` is the default action or a function that takes what the flags say.
        unsafe { c::sigaction(self.0, Some(&action), None) };
    }

    /// Sends it to this thread.
    pub fn raise(self) {
        c::raise(self.0);
    }

    /// Ends this process by the signal, which is how a shell learns the cause.
    pub fn die(self) -> ! {
        self.restore_default();
        unblock(&[self]);
        self.raise();
        c::_exit(128 + self.0)
    }
}

/// Completes a sentence about the process that the signal ended.
impl std::fmt::Display for Signal {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(match *self {
            Signal::HANG_UP => "lost its terminal (SIGHUP)",
            Signal::INTERRUPT => "was interrupted (SIGINT)",
            Signal::ILLEGAL => {
                "crashed on an illegal instruction (SIGILL); was it built for another processor?"
            }
            Signal::ABORT => "aborted (SIGABRT)",
            Signal::BUS => "crashed on a bus error (SIGBUS)",
            Signal::ARITHMETIC => "crashed on an arithmetic fault (SIGFPE)",
            Signal::KILL => "was killed (SIGKILL), by a user or because the system ran out of memory",
            Signal::SEGMENTATION => {
                "crashed on an invalid memory reference or a stack overflow (SIGSEGV); \
                 build with --check to find a subscript out of bounds"
            }
            Signal::QUIT => "was told to quit (SIGQUIT)",
            Signal::USER_1 => "was ended by a signal (SIGUSR1)",
            Signal::USER_2 => "was ended by a signal (SIGUSR2)",
            Signal::ALARM => "was ended by an alarm (SIGALRM)",
            Signal::TERMINATE => "was terminated (SIGTERM)",
            Signal::CPU_LIMIT => "reached its limit of processor time (SIGXCPU)",
            Signal(number) => return write!(formatter, "was ended by signal {number}"),
        })
    }
}

fn set_of(signals: &[Signal]) -> c::BitSet {
    let mut set = c::BitSet::default();
    set[0] = signals.iter().fold(0, |bits, signal| bits | 1 << (signal.0 - 1));
    set
}

pub fn block(signals: &[Signal]) {
    c::sigprocmask(c::SIG_BLOCK, &set_of(signals), None);
}

pub fn unblock(signals: &[Signal]) {
    c::sigprocmask(c::SIG_UNBLOCK, &set_of(signals), None);
}

/// Takes one of these blocked signals, waiting no longer than `timeout` for it. It also says whether the
/// kernel sent it, as for a key at a terminal.
pub fn take(signals: &[Signal], timeout: Duration) -> Option<(Signal, bool)> {
    let mut info = c::SignalInfo::default();
    let number = c::sigtimedwait(&set_of(signals), &mut info, &timeout.into());
    (number > 0).then_some((Signal(number), info.code == c::SI_KERNEL))
}

/// Has [`Signal::ALARM`] sent in so many seconds, and no sooner.
pub fn alarm_in(seconds: u32) {
    c::alarm(seconds);
}

pub use c::SignalInfo as Info;

impl Signal {
    /// What the kernel says of an arithmetic fault, by the code in its [`Info`].
    pub fn cause(self, code: i32) -> Option<&'static str> {
        match code {
            _ if self != Signal::ARITHMETIC => None,
            1 => Some("an integer is divided by zero"),
            3 => Some("a real is divided by zero"),
            4 => Some("a real overflows"),
            5 => Some("a real underflows, or is denormal"),
            6 => Some("a real is rounded"),
            7 => Some("an invalid operation, such as 0.0/0.0 or SQRT(-1.0)"),
            _ => None,
        }
    }
}

/// Has [`Signal::TICK`] sent whenever the process has computed for so long. Time in system calls
/// does not count, so they are not interrupted.
pub fn tick_every(interval: Duration) {
    let time = [interval.as_secs() as i64, interval.subsec_micros().into()];
    c::setitimer(c::ITIMER_VIRTUAL, &c::Timer { interval: time, first: time }, None);
}

/// Gives handlers a stack of their own, so that they run after an overflow too.
pub fn use_own_stack() {
    let size = 256 << 10;
    let base = Box::leak(Box::<[u8]>::new_uninit_slice(size)).as_mut_ptr().cast();
    // SAFETY: the memory is leaked, so nothing else will use it.
    unsafe { c::sigaltstack(&c::SignalStack { base, flags: 0, size }, None) };
}
