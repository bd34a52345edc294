//! How many trips inner loops may make where the serial loop may never come. Their bounds may be wild there.
//! Unlike [patience](super::patience), it is the same on every PE and in every run.

const LEAST: f64 = (1 << 26) as f64;
/// How much it grows once more has turned out to be needed.
const GROWTH: f64 = 16.0;

pub struct Budget {
    limit: f64,
    /// The iteration that is spending, and how much it has.
    spent: (Option<i64>, f64),
    has_refused: bool,
}

impl Budget {
    pub const fn new() -> Budget {
        Budget { limit: LEAST, spent: (None, 0.0), has_refused: false }
    }

    /// Comes before a loop, and before each of its chunks. If that follows a refusal, the loop has gone on.
    pub fn renew(&mut self, goes_on: bool) {
        if std::mem::take(&mut self.has_refused) && goes_on {
            self.limit *= GROWTH;
        }
        self.spent = (None, 0.0);
    }

    pub fn refuses(&mut self, slot: Option<i64>, trips: f64) -> bool {
        self.spent = (slot, trips + if self.spent.0 == slot { self.spent.1 } else { 0.0 });
        self.has_refused |= self.spent.1 > self.limit;
        self.spent.1 > self.limit
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_grows_only_if_the_loop_goes_on_after_a_refusal() {
        let mut budget = Budget::new();
        assert_eq!([1, 2, 2].map(|slot| budget.refuses(Some(slot), 0.6 * LEAST)), [false, false, true]);
        budget.renew(false);
        assert!(budget.refuses(Some(2), 2.0 * LEAST));
        budget.renew(true);
        assert!(!budget.refuses(Some(2), 2.0 * LEAST));
    }
}
