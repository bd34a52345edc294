//! Threads with stacks on which any pass can walk the deepest program within the [limits](crate::limits).

use std::num::NonZero;
use std::sync::Mutex;
use std::{panic, thread};

use rustix::process::{Resource, getrlimit};

const AMPLE_BYTES: usize = 1 << 30;

/// A stack counts in full against `ulimit -v` and `ulimit -d`, though little of it is ever touched.
fn address_space() -> usize {
    let limits = [Resource::As, Resource::Data].map(|resource| getrlimit(resource).current);
    limits.into_iter().flatten().min().map_or(usize::MAX, |bytes| bytes as usize)
}

fn bytes() -> usize {
    AMPLE_BYTES.min(address_space() / 4)
}

pub fn thread() -> thread::Builder {
    thread::Builder::new().stack_size(bytes())
}

/// One for each core, as long as their stacks leave half of the address space free.
pub fn most_threads() -> usize {
    thread::available_parallelism().map_or(1, NonZero::get).min(address_space() / 2 / bytes())
}

/// Does the work on a new stack, if the caller's is too small.
pub fn ensure<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(bytes() / 2, bytes(), work)
}

/// Works through the items on up to `threads` threads, the caller's among them. The results keep their order.
pub fn map<T: Sync, R: Send>(items: &[T], threads: usize, work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let waiting = Mutex::new(items.iter().enumerate());
    let next = || waiting.lock().expect("taking an item cannot panic").next();
    let drain = || std::iter::from_fn(next).map(|(index, item)| (index, work(item))).collect::<Vec<_>>();
    let mut results = thread::scope(|scope| {
        let helpers: Vec<_> =
            (1..threads.min(items.len())).flat_map(|_| thread().spawn_scoped(scope, drain)).collect();
        let mut results = ensure(drain);
        for helper in helpers {
            results.extend(helper.join().unwrap_or_else(|panic| panic::resume_unwind(panic)));
        }
        results
    });
    results.sort_by_key(|&(index, _)| index);
    results.into_iter().map(|(_, result)| result).collect()
}
