//! Finds iterations of one PE that meet, though `INDEPENDENT` says that none do. That cannot change a result, so only a
//! loop's first references are looked at.

use std::ops::Range;

pub struct Meetings {
    /// How many more grains may be listed.
    pub allowance: usize,
    /// Each one's tracker and number, the iteration, and whether that writes it.
    touches: Vec<(u32, usize, i64, bool)>,
}

impl Meetings {
    pub fn new(allowance: usize) -> Meetings {
        Meetings { allowance, touches: Vec::new() }
    }

    pub fn record(&mut self, tracker: usize, grains: Range<usize>, iteration: i64, writes: bool) {
        let listed = grains.take(self.allowance);
        self.allowance -= listed.len();
        self.touches.extend(listed.map(|grain| (tracker as u32, grain, iteration, writes)));
    }

    /// Whether an iteration has touched what another has written.
    pub fn any(mut self) -> bool {
        self.touches.sort_unstable_by_key(|touch| (touch.0, touch.1));
        self.touches
            .chunk_by(|a, b| (a.0, a.1) == (b.0, b.1))
            .any(|all| all.iter().any(|touch| touch.3) && all.iter().any(|touch| touch.2 != all[0].2))
    }
}
