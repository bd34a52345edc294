//! The numbers by which compiled code describes statements, loops and accesses.

use super::flags::flags;

/// The unit to begin with when the file is internal.
pub const INTERNAL_UNIT: i64 = -1;
/// The most characters, and the most values, that a `DT` edit descriptor gives to a procedure.
pub const MOST_DEFINED: i64 = 256;

/// For `IO_HANDLE`: `ERR=`, taken when the status is positive.
pub const HANDLE_ERR: i64 = 1;
/// `END=`, taken when the status is -1.
pub const HANDLE_END: i64 = 2;
/// `EOR=`, taken when the status is -2.
pub const HANDLE_EOR: i64 = 4;
/// `IOSTAT=`.
pub const HANDLE_ALL: i64 = 7;

flags! {
    /// What a statement that PE 0 runs alone does to some storage.
    pub struct HostUse {
        /// The storage may be written.
        const WRITTEN = 1;
        /// The PEs may hold different values there, so all of it is sent.
        const ENTIRE = 2;
        /// It is a dummy, and stands for all of the lent variable that it lies in, if there is one.
        const BORROWED = 4;
    }
}

pub const LOCAL: i64 = 0;
pub const SINGLECOPY: i64 = 1;
pub const MULTICOPY: i64 = 2;
/// A distributed vector whose pieces are passed as arrays of their own. It is kept as `MULTICOPY`, and
/// a loop over a piece is distributed by the size of the piece.
pub const WORK_ARRAY: i64 = 3;

/// A distribution is its axes (1 rows, 2 columns, 3 both) plus this times its block length, which is 0 for
/// `SPLIT`. A dimension that is not distributed has 0.
pub const PER_BLOCK_LENGTH: i64 = 4;
/// Added to a block length, it makes that the length of a round of blocks, one for each piece.
pub const ROUND: i64 = 1 << 52;

/// The extent of an assumed-size dimension, and the term count of a subscript that may be anything.
pub const UNKNOWN: i64 = -1;

/// The range of an index array that has no values. It is far enough from overflow to be multiplied by a stride.
pub const NO_VALUES: [i64; 2] = [1 << 32, -(1 << 32)];

flags! {
    /// How a section or an element is used.
    pub struct Mode {
        const READ = 1;
        const WRITE = 2;
        /// Every element is written, so none need be valid before.
        const ENTIRE = 4;
        /// Only accumulated into. The operator is the mode divided by [`Mode::OPERATOR`].
        const ACCUMULATE = 8;
        /// Scratch space, of which the last iteration's contents are kept.
        const LAST = 16;
        /// A callee's vector, which may run on through any number of columns.
        const SPILLS = 32;
        /// Not proved free of conflicts between iterations, so the sections are compared at run time.
        const MAY_DEPEND = 64;
        /// Later iterations read what earlier ones write.
        const CARRIED = 128;
        /// The symbol handler finds its elements.
        const INSPECTED = 256;
        /// The symbol handler reads its values.
        const INDEX_ARRAY = 512;
        /// Outside shared loops: the first request for a statement, when older copies may be dropped.
        const FRESH = 1024;
        /// Outside shared loops: the section may be refused, for there is an element-wise alternative.
        const OPTIONAL = 2048;
        /// The section may be far more than is touched.
        const LOOSE = 4096;
        /// Nothing is known of what is written, which is found afterwards by comparing with a copy.
        const COMPARED = 8192;
        /// Outside shared loops: it may be any of the array's storage, or of its `COMMON` block's.
        const UNLIMITED = 1 << 14;
        /// Nothing is asked for. It is described so that the runtime can see whether it stays in its array.
        const PROBE = 1 << 15;
        /// With `MAY_DEPEND`: if the PEs' sections conflict, its array is shadowed instead.
        const MAY_SHADOW = 1 << 19;
    }
}

impl Mode {
    /// What an operator is multiplied by, to lie above the flags.
    pub const OPERATOR: i64 = 1 << 24;
}

flags! {
    /// Properties of a nest of shared loops.
    pub struct NestFlags {
        /// A run of the outer loop may have any step, not just the loop's own.
        const STRIDED = 1;
        /// The outer loop's iterations count in the statistics.
        const COUNTED = 2;
        const HAS_ERROR_EXIT = 4;
        /// It has a symbol handler.
        const HAS_HANDLER = 8;
        /// Each PE runs its iterations in their serial order.
        const IN_ORDER = 16;
        /// The second loop may be run in strips.
        const STRIPS = 32;
        /// It is reached from an iteration of another, so its data are copies that its team all hold.
        const INSIDE = 64;
        /// It is an `ON` block, whose runner has the last word on every scalar.
        const ON_BLOCK = 128;
        /// With `STRIPS`: values flow along the second loop alone, so the first runs in strips.
        const ACROSS = 256;
        /// It has an error exit, and a PE may leave it in the middle of an iteration.
        const MAY_BREAK_OFF = 512;
        /// A subscript passes a bound that the sections rest on, so every PE must run all of it.
        const OVERRUNS = 1024;
        /// Its reads cannot follow a subscript out of bounds: it writes `COMMON` that no access describes, or runs in batches.
        const NO_OUT_OF_BOUNDS = 2048;
        /// One PE may meet a run-time error in it, so the others wait for all at its end.
        const MAY_FAIL = 4096;
        /// Its iterations check bounds that its sections rest on, and it is undone if one is passed.
        const SPECULATIVE = 8192;
        /// With `SPECULATIVE`: a PE gives up in its first iteration or not at all.
        const CHECKS_ALIKE = 16384;
        /// It is the work of a chunk. An error exit gives up, and it has no iterations if it cannot be shared out.
        const TENTATIVE = 1 << 15;
        /// The totals of its ordered array sums may pass from PE to PE, in strips of the second loop.
        const RELAYS = 1 << 18;
        /// The PEs may take turns, and pass those totals on.
        const TURNS = 1 << 19;
        /// It shadows some variables, whatever its sections are.
        const SHADOWS = 1 << 21;
        /// `INDEPENDENT` claims that the PEs do not conflict in what may depend.
        const CLAIMED = 1 << 22;
    }
}

impl NestFlags {
    /// Above the flags lies the most PEs that would lose by deferring the terms of its array sums, multiplied by this.
    pub const TOO_FEW: i64 = 1 << 32;
}

flags! {
    /// Properties of a loop that runs in chunks.
    pub struct Stages {
        /// Its work leaves output or records for the commit.
        const LOGS = 1;
        const PRINTS = 2;
        /// Its work may find that a jump leaves it.
        const MAY_LEAVE = 4;
        /// The iterations before the one that leaves it change nothing.
        const TRACELESS = 8;
        /// Its work logs only what passes the thresholds that the chunk started from.
        const SCREENS = 16;
        /// It may run iterations that the serial loop never reaches.
        const MAY_OVERSHOOT = 32;
    }
}

/// The 64-bit words in the state of the random generators.
pub const RANDOM_WORDS: i64 = 5;

flags! {
    /// What is claimed of a variable that is shadowed or watched, and what it needs.
    pub struct Checking {
        /// Each iteration writes what it reads of it.
        const PRIVATE = 1;
        /// No iteration touches what another writes of it.
        const INDEPENDENT = 2;
        /// What the loop leaves in it may be read.
        const KEPT = 4;
        const SCALAR = 8;
        /// It is shadowed only if the PEs' sections conflict.
        const ON_CONFLICT = 16;
        /// Its old values are all saved at the start, so that no tag is [`UNSAVED`](tag::UNSAVED).
        const SMALL = 32;
        /// The claim is OpenMP's.
        const RACE = 64;
    }
}

/// What a shadow holds for a piece of its variable. An iteration's own tag is even, and rises in serial order from 2.
/// A piece has the tag of the last iteration to write it. If none has, it has one more than that of the first to read it.
pub mod tag {
    /// Its old value has not been copied yet.
    pub const UNSAVED: i32 = 0;
    pub const UNTOUCHED: i32 = 1;
    /// A variable's window: its address, its bytes, and the position of its first tag.
    pub const WINDOW_WORDS: usize = 3;
    /// So many pieces are saved together, and make a word of a bitmap. A variable's tags are whole groups.
    pub const GROUP: usize = 64;
}

/// What a reference in a loop does.
pub mod stream {
    pub const READS: i64 = 0;
    pub const WRITES: i64 = 1;
    /// Plus a number of trips: it reads, and after so many trips finds only what the loop has written.
    pub const FOLLOWS: i64 = 2;
}

/// When a loop is watched from its first run, with no attempt to share it out.
pub mod doubt {
    pub const NEVER: i64 = 0;
    pub const ON_ONE_PE: i64 = 1;
    pub const ALWAYS: i64 = 2;
}

/// How a loop is watched.
pub mod watching {
    pub const NOT: i64 = 0;
    /// Until it has touched so many elements. Nothing suggests that a clause is false.
    pub const BRIEFLY: i64 = 1;
    /// Until a clause fails, which draws a warning.
    pub const TO_WARN: i64 = 2;
    /// A clause that fails ends the program.
    pub const TO_STOP: i64 = 3;
    /// As [`TO_WARN`], where other iterations may have come before these.
    pub const IN_PART: i64 = 4;
}

/// An operator is one of these, plus [`KIND`](op::KIND) times a kind, plus [`BYTES`](op::BYTES) times the size.
pub mod op {
    pub const SUM: i64 = 0;
    pub const PRODUCT: i64 = 1;
    pub const MAX: i64 = 2;
    pub const MIN: i64 = 3;
    pub const AND: i64 = 4;
    pub const OR: i64 = 5;
    /// The value with the greatest stamp.
    pub const LATEST: i64 = 6;
    /// The greatest value and, of equals, that with the least stamp.
    pub const FIRST_MAX: i64 = 7;
    pub const LAST_MAX: i64 = 8;
    pub const FIRST_MIN: i64 = 9;
    pub const LAST_MIN: i64 = 10;
    /// The value of the PE that won the merge before it.
    pub const FOLLOW: i64 = 11;
    pub const XOR: i64 = 12;
    /// Of an array: its updates are deferred, and made in serial order.
    pub const IN_ORDER: i64 = 13;
    /// With `SUM` and `PRODUCT`, one of the steps of such an update.
    pub const QUOTIENT: i64 = 14;
    /// Of an array of 8-byte reals that only ever has 1 added. Each PE's part is how often.
    pub const COUNT: i64 = 15;

    /// Added to a step that starts from the result of the one before, and not from the total.
    pub const RESUMES: i64 = 1 << 12;
    /// Added to a step whose result is only for the next.
    pub const PAUSES: i64 = 1 << 13;

    pub const KIND: i64 = 16;
    pub const INTEGER: i64 = 0;
    pub const REAL: i64 = 1;
    pub const COMPLEX: i64 = 2;
    pub const BYTES: i64 = 64;
}
