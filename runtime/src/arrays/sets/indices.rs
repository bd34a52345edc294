//! Sets of integers that repeat with a period: what affine subscripts and distributions give.

/// The members of `lo..=hi` whose distance from `lo`, modulo the period, lies in the pattern. Both
/// ends are members, unless the set is empty.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Indices {
    lo: i64,
    hi: i64,
    period: i64,
    /// The pattern's first run is `0..head`.
    head: i64,
    /// Its other runs, as half-open ranges in rising order.
    tail: Vec<(i64, i64)>,
}

/// Far beyond any index, and far from overflow.
pub const FAR: i64 = 1 << 60;

pub fn gcd(a: i64, b: i64) -> i64 {
    if b == 0 { a.abs() } else { gcd(b, a % b) }
}

impl Indices {
    pub const EMPTY: Indices = Indices { lo: 0, hi: -1, period: 1, head: 1, tail: Vec::new() };

    pub fn interval(lo: i64, hi: i64) -> Indices {
        if lo > hi { Indices::EMPTY } else { Indices { lo, hi, ..Indices::EMPTY } }
    }

    /// The values that a `DO` loop's variable takes.
    pub fn of_loop(start: i64, end: i64, step: i64) -> Indices {
        if step == 0 || (end - start).signum() == -step.signum() {
            return Indices::EMPTY;
        }
        let last = start + (end - start) / step * step;
        Indices::blocks(start.min(last), start.max(last), start, 1, step.abs())
    }

    /// Within `lo..=hi`, the blocks of `len` that start at `phase` plus any multiple of `period`.
    pub fn blocks(lo: i64, hi: i64, phase: i64, len: i64, period: i64) -> Indices {
        let start = lo - (lo - phase).rem_euclid(period);
        Indices::repeating(hi, period, [(start, start + len.min(period))]).clip(lo, hi)
    }

    /// Repeats, up to `hi`, rising half-open runs that lie within one period of the first's start.
    fn repeating(hi: i64, period: i64, runs: impl IntoIterator<Item = (i64, i64)>) -> Indices {
        let mut runs = runs.into_iter();
        let Some((lo, end)) = runs.next().filter(|run| run.0 <= hi) else { return Indices::EMPTY };
        let mut set = Indices { lo, hi, period, head: end - lo, tail: Vec::new() };
        // Nested iterators are several times faster through `for_each` than in a `for`.
        runs.map(|(start, end)| (start - lo, end - lo)).for_each(|(start, end)| {
            match set.tail.last_mut().map_or(&mut set.head, |run| &mut run.1) {
                last if start <= *last => *last = end.max(*last),
                _ => set.tail.push((start, end)),
            }
        });
        set.hi = set.run_before(hi).1 - 1;
        if set.head >= period || set.hi - lo < set.head { Indices::interval(lo, set.hi) } else { set }
    }

    pub fn is_empty(&self) -> bool {
        self.lo > self.hi
    }

    pub fn lo(&self) -> i64 {
        self.lo
    }

    pub fn hi(&self) -> i64 {
        self.hi
    }

    pub fn is_interval(&self) -> bool {
        self.period == 1
    }

    /// The distance between members, if it is always the same.
    pub fn step(&self) -> Option<i64> {
        (self.head == 1 && self.tail.is_empty()).then_some(self.period)
    }

    /// The length and period of its runs, if the pattern has only one.
    pub fn simple_pattern(&self) -> Option<(i64, i64)> {
        self.tail.is_empty().then_some((self.head, self.period))
    }

    fn pattern(&self) -> impl DoubleEndedIterator<Item = (i64, i64)> + Clone {
        std::iter::once((0, self.head)).chain(self.tail.iter().copied())
    }

    pub fn len(&self) -> i64 {
        let span = self.hi + 1 - self.lo;
        let (periods, rest) = (span / self.period, span % self.period);
        self.pattern().map(|(start, end)| (end - start) * periods + (end.min(rest) - start).max(0)).sum()
    }

    /// The last run that starts at or before `x`, cut off after `x`, which is at least `lo`.
    pub fn run_before(&self, x: i64) -> (i64, i64) {
        if self.is_interval() {
            return (self.lo, x + 1);
        }
        let offset = (x - self.lo) % self.period;
        let (start, end) = match self.tail.partition_point(|run| run.0 <= offset) {
            0 => (0, self.head),
            after => self.tail[after - 1],
        };
        (x - offset + start, x - offset + end.min(offset + 1))
    }

    /// The first run that has a member from `x` up, cut off before `x`.
    pub fn run_from(&self, x: i64) -> Option<(i64, i64)> {
        let x = x.max(self.lo);
        if x > self.hi || self.is_interval() {
            return (x <= self.hi).then_some((x, self.hi + 1));
        }
        let offset = (x - self.lo) % self.period;
        let (start, end) = match self.tail.get(self.tail.partition_point(|run| run.1 <= offset)) {
            _ if offset < self.head => (0, self.head),
            Some(&run) => run,
            None => (self.period, self.period + self.head),
        };
        Some((x.max(x - offset + start), (x - offset + end).min(self.hi + 1)))
    }

    pub fn contains(&self, x: i64) -> bool {
        self.run_from(x).is_some_and(|run| run.0 == x)
    }

    /// Its half-open runs within `lo..=hi`, in rising order.
    pub fn runs_within(&self, lo: i64, hi: i64) -> impl Iterator<Item = (i64, i64)> + Clone {
        let (lo, hi) = (lo.max(self.lo), hi.min(self.hi));
        // An interval is one period with one run.
        let span = self.hi + 1 - self.lo;
        let (head, period) = if self.is_interval() { (span, span) } else { (self.head, self.period) };
        let offset = if lo > hi || lo - self.lo < period { lo - self.lo } else { (lo - self.lo) % period };
        // The start of the present period, and how many runs of its pattern lie behind.
        let mut origin = lo - offset;
        let mut behind = if offset < head { 0 } else { 1 + self.tail.partition_point(|run| run.1 <= offset) };
        std::iter::from_fn(move || {
            if behind > self.tail.len() {
                (origin, behind) = (origin + period, 0);
            }
            let (start, end) = if behind == 0 { (0, head) } else { self.tail[behind - 1] };
            behind += 1;
            let start = (origin + start).max(lo);
            (start <= hi).then(|| (start, (origin + end).min(hi + 1)))
        })
    }

    pub fn runs(&self) -> impl Iterator<Item = (i64, i64)> + Clone {
        self.runs_within(self.lo, self.hi)
    }

    pub fn iter(&self) -> impl Iterator<Item = i64> + Clone {
        self.runs().flat_map(|(start, end)| start..end)
    }

    pub fn clip(&self, lo: i64, hi: i64) -> Indices {
        let hi = hi.min(self.hi);
        match self.run_from(lo) {
            None => Indices::EMPTY,
            Some((lo, _)) if (lo, hi) == (self.lo, self.hi) => self.clone(),
            Some((lo, _)) if self.is_interval() => Indices::interval(lo, hi),
            Some((lo, _)) => {
                Indices::repeating(hi, self.period, self.runs_within(lo, hi.min(lo + self.period - 1)))
            }
        }
    }

    pub fn intersect(&self, other: &Indices) -> Indices {
        let (lo, hi) = (self.lo.max(other.lo), self.hi.min(other.hi));
        if lo > hi || other.is_interval() {
            return self.clip(lo, hi);
        }
        if self.is_interval() {
            return other.clip(lo, hi);
        }
        let period =
            (self.period / gcd(self.period, other.period)).saturating_mul(other.period).min(hi + 1 - lo);
        let within = |(start, end): (i64, i64)| other.runs_within(start, end - 1);
        Indices::repeating(hi, period, self.runs_within(lo, lo + period - 1).flat_map(within))
    }

    pub fn is_subset(&self, other: &Indices) -> bool {
        self.is_empty()
            || other.lo <= self.lo
                && self.hi <= other.hi
                && (other.is_interval() || self.intersect(other).len() == self.len())
    }

    /// `scale*x + shift` for each member `x`.
    pub fn image(&self, scale: i64, shift: i64) -> Indices {
        match scale {
            _ if self.is_empty() => Indices::EMPTY,
            0 => Indices::interval(shift, shift),
            1 => Indices { lo: self.lo + shift, hi: self.hi + shift, ..self.clone() },
            ..0 => {
                let mut top: Vec<_> = self.runs_within(self.hi + 1 - self.period, self.hi).collect();
                top.reverse();
                let mirrored = top.into_iter().map(|(start, end)| (1 - end, 1 - start));
                Indices::repeating(-self.lo, self.period, mirrored).image(-scale, shift)
            }
            _ => {
                let first =
                    self.runs_within(self.lo, self.lo + self.period - 1).flat_map(|(start, end)| start..end);
                let runs = first.map(|x| (scale * x + shift, scale * x + shift + 1));
                Indices::repeating(scale * self.hi + shift, scale * self.period, runs)
            }
        }
    }

    /// The image under a rising map that keeps runs together and advances evenly with each `round`.
    pub fn squeeze(&self, round: i64, map: impl Fn(i64) -> i64) -> Indices {
        if self.is_empty() {
            return Indices::EMPTY;
        }
        let period = (self.period / gcd(self.period, round)).saturating_mul(round).min(self.hi + 1 - self.lo);
        let advance =
            if self.lo + period <= self.hi { map(self.lo + period) } else { map(self.hi) + 1 } - map(self.lo);
        let runs = self
            .runs_within(self.lo, self.lo + period - 1)
            .map(|(start, end)| (map(start), map(end - 1) + 1));
        Indices::repeating(map(self.hi), advance, runs)
    }

    /// The `x` in `lo..=hi` for which `scale*x + shift` is a member.
    pub fn preimage(&self, scale: i64, shift: i64, lo: i64, hi: i64) -> Indices {
        match scale {
            0 if self.contains(shift) => Indices::interval(lo, hi),
            0 => Indices::EMPTY,
            1 => self.image(1, -shift).clip(lo, hi),
            ..0 => self.preimage(-scale, shift, -hi, -lo).image(-1, 0),
            _ => {
                let lo = lo.max(-(shift - self.lo).div_euclid(scale));
                let hi = hi.min((self.hi - shift).div_euclid(scale));
                let period = self.period / gcd(self.period, scale);
                let members = (lo..=hi.min(lo + period - 1)).filter(|x| self.contains(scale * x + shift));
                Indices::repeating(hi, period, members.map(|x| (x, x + 1)))
            }
        }
    }

    /// Every sum of a member of each, and whether that is exact: if not, it is a superset.
    pub fn sum(&self, other: &Indices) -> (Indices, bool) {
        if self.is_empty() || other.is_empty() {
            return (Indices::EMPTY, true);
        }
        if let Some(exact) = self.stamp_on(other).or_else(|| other.stamp_on(self)) {
            return (exact, true);
        }
        let stride = |set: &Indices| set.step().unwrap_or(1);
        let exact = self.step().is_some() && self.step() == other.step();
        (Indices::of_loop(self.lo + other.lo, self.hi + other.hi, gcd(stride(self), stride(other))), exact)
    }

    /// A copy of this at each member of `places`, where that is simple.
    fn stamp_on(&self, places: &Indices) -> Option<Indices> {
        let (span, hi) = (self.hi - self.lo, self.hi + places.hi);
        if span == 0 {
            return Some(places.image(1, self.lo));
        }
        let (origin, period) = (self.lo + places.lo, places.period);
        let following = places.pattern().skip(1).map(|run| run.0).chain([period]);
        let apart = places
            .pattern()
            .zip(following)
            .all(|((start, end), next)| end == start + 1 && next - start > span);
        if apart {
            let copy = |(start, _): (i64, i64)| {
                self.runs().map(move |run| (run.0 + places.lo + start, run.1 + places.lo + start))
            };
            return Some(Indices::repeating(hi, period, places.pattern().flat_map(copy)));
        }
        // What runs past the period's end is covered by the next period's first run.
        let widened =
            places.pattern().map(|(start, end)| (origin + start, origin + (end + span).min(period)));
        self.is_interval().then(|| Indices::repeating(hi, period, widened))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::collections::BTreeSet;

    fn members(set: &Indices) -> BTreeSet<i64> {
        let all: BTreeSet<i64> = set.iter().collect();
        assert_eq!(all.len() as i64, set.len(), "{set:?}");
        assert!(set.is_empty() || (all.first(), all.last()) == (Some(&set.lo), Some(&set.hi)), "{set:?}");
        all
    }

    #[test]
    fn operations_agree_with_plain_sets() {
        let mut seed = 1_u64;
        let mut random = |lo: i64, hi: i64| {
            seed = seed.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
            lo + (seed >> 33) as i64 % (hi + 1 - lo)
        };
        let mut pool = vec![Indices::EMPTY];
        for _ in 0..20_000 {
            let (lo, hi, phase, len, period) =
                (random(-20, 9), random(-9, 40), random(-9, 9), random(1, 4), random(1, 9));
            let a = Indices::blocks(lo, hi, phase, len, period);
            let xs = members(&a);
            assert_eq!(xs, (lo..=hi).filter(|x| (x - phase).rem_euclid(period) < len).collect());
            let b = pool[random(0, pool.len() as i64 - 1) as usize].clone();
            let ys = members(&b);
            let (scale, shift) = (random(-3, 3), random(-9, 9));

            assert_eq!(members(&a.intersect(&b)), &xs & &ys);
            let within = b.runs_within(lo, hi).flat_map(|(start, end)| start..end);
            assert!(within.eq(ys.iter().copied().filter(|y| (lo..=hi).contains(y))), "{b:?} {lo} {hi}");
            assert_eq!(b.is_subset(&a), ys.is_subset(&xs));
            assert_eq!(members(&b.image(scale, shift)), ys.iter().map(|y| scale * y + shift).collect());
            let before = (lo..=hi).filter(|x| ys.contains(&(scale * x + shift))).collect();
            assert_eq!(members(&b.preimage(scale, shift, lo, hi)), before);
            let sums: BTreeSet<i64> = xs.iter().flat_map(|x| ys.iter().map(move |y| x + y)).collect();
            let (sum, exact) = a.sum(&b);
            assert!(
                if exact { members(&sum) == sums } else { members(&sum).is_superset(&sums) },
                "{a:?} {b:?}"
            );

            pool.extend([a.intersect(&b), b.image(scale, shift), sum, a].map(|set| set.clip(-60, 60)));
            pool.drain(..pool.len().saturating_sub(50));
        }
    }
}
