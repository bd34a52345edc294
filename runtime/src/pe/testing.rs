//! Several PEs in one test, each a thread.

use super::{Pe, Upcalls, comm};
use crate::grid::Grid;
use crate::transport::memory::InMemory;

/// Where a program would end, the PE's thread panics with the cause.
struct Panics;

impl Upcalls for Panics {
    fn fail(&self, message: &str) -> ! {
        panic!("error: {message}")
    }

    fn fail_with_backtrace(&self, message: &str) -> ! {
        self.fail(message)
    }

    fn finish(&self, code: i32) -> ! {
        panic!("finished with {code}")
    }

    fn serve(&self, soloist: usize) -> ! {
        panic!("serves PE {soloist}")
    }

    fn start_ticking(&self) {}
}

pub fn single() -> Pe {
    Pe::new(&Panics)
}

/// What each PE of a grid gives, or the message with which it ends.
pub fn try_on_grid<R: Send>(grid: &str, body: impl Fn(Pe) -> R + Sync) -> Vec<Result<R, String>> {
    let (grid, body) = (Grid::parse(grid, 64).unwrap(), &body);
    std::thread::scope(|scope| {
        let start = |(me, transport)| {
            scope.spawn(move || {
                let pe = single();
                pe.place(me, grid);
                comm::connect(&pe, Box::new(transport));
                body(pe)
            })
        };
        let threads: Vec<_> = InMemory::connected(grid.count()).into_iter().enumerate().map(start).collect();
        let message =
            |panic: Box<dyn std::any::Any + Send>| panic.downcast().map(|text| *text).unwrap_or_default();
        threads.into_iter().map(|thread| thread.join().map_err(message)).collect()
    })
}

#[track_caller]
pub fn on_grid<R: Send>(grid: &str, body: impl Fn(Pe) -> R + Sync) -> Vec<R> {
    try_on_grid(grid, body).into_iter().collect::<Result<_, _>>().unwrap()
}
