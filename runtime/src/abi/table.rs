//! An entry point for each row of the [table of functions](crate::interface), and the names that their bodies use.

use super::arguments::{apart, bytewise, cells, hand_over, run, run_mut, store, view, view_mut, words};
use crate::arrays::coherence::region::{self, Storage};
use crate::arrays::coherence::{heap, index_arrays, redistribute, replicated};
use crate::arrays::schedules::chunks::{self, records};
use crate::arrays::schedules::nest::{shadows, sums};
use crate::arrays::schedules::terms::{self, Pace, Step};
use crate::arrays::schedules::{handler, merge, nest, replay};
use crate::checks::touches::{Streams, Touch};
use crate::checks::{bounds, faults};
use crate::foreign::host;
use crate::grid::Grid;
use crate::interface::codes::{Checking, HostUse, Mode, NestFlags, RANDOM_WORDS, Stages};
use crate::interface::ucs4;
use crate::intrinsics::system::{addresses, clock, command, errno, files, jumps, process, random, stop};
use crate::intrinsics::{allocation, closures, math};
use crate::io::calls::{self, element_size, variable_size};
use crate::io::{Io, ahead, conventions, routines, tentative};
use crate::os::traps;
use crate::program::handlers::{self, Handler};
use crate::program::{self, current as cx, run_alone};
use crate::wide::{F80, F128};
use crate::{text, variables};

type Logical1 = i8;
type Logical2 = i16;
type Logical4 = i32;
type Logical8 = i64;
type In = *const u8;
type Out = *mut u8;
type InOut = *mut u8;
type Words = *const i64;

#[inline(always)]
fn io() -> Io {
    cx().io()
}

#[inline(always)]
fn note<const N: usize>(touches: [Touch; N]) -> bool {
    #[cold]
    #[inline(never)]
    fn watched(first: Touch, then_writes: bool) -> bool {
        let touches = [Some(first), then_writes.then_some(Touch { writes: true, ..first })];
        cx().watch.borrow_mut().touch_all(cx(), touches.into_iter().flatten());
        false
    }
    shadows::notes::note(cx(), touches).unwrap_or_else(|| watched(touches[0], N > 1))
}

macro_rules! convert {
    (Words $param:ident $count:ident) => {
        let $param = words($param, $count);
    };
    ($($other:ident)*) => {};
}

macro_rules! entry_points {
    ($(
        $(#[$doc:meta])*
        $item:ident: $effect:ident fn $name:ident($($param:ident: $kind:ident $([$length:ident])?),*) $(-> $result:ident)? = $body:expr;
    )*) => {$(
        /// # Safety
        /// Each address must be good for the bytes that the function's row implies.
        #[unsafe(no_mangle)]
        #[allow(unused_unsafe, improper_ctypes_definitions)]
        pub unsafe extern "C" fn $name($($param: $kind $(, $length: i64)?),*) $(-> $result)? {
            // SAFETY: the caller's promise.
            unsafe {
                $(convert!($kind $param $($length)?);)*
                $body
            }
        }
    )*};
}

compute_functions!(entry_points);
guards_functions!(entry_points);
io_functions!(entry_points);
spmd_functions!(entry_points);
stages_functions!(entry_points);
system_functions!(entry_points);
trace_functions!(entry_points);
