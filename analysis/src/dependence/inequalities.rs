//! Whether a system of linear constraints can have an integer solution, by Fourier-Motzkin elimination.
//!
//! "No" is a proof. "Yes" may only mean that none was found: a product of symbols counts as one more unknown.

use std::collections::BTreeMap;

use num_integer::Integer;

use crate::affine::Poly;

/// Past these, elimination gives up.
const MOST_ROWS: usize = 200;
const LARGEST: i128 = 1 << 60;

/// The constant, then the coefficient of each unknown.
type Row = Vec<i128>;

#[derive(Clone, Debug)]
pub struct System<S> {
    pub zero: Vec<Poly<S>>,
    pub not_negative: Vec<Poly<S>>,
}

impl<S> Default for System<S> {
    fn default() -> Self {
        System { zero: Vec::new(), not_negative: Vec::new() }
    }
}

impl<S: Ord + Clone> System<S> {
    pub fn with_not_negative(&self, value: Poly<S>) -> Self {
        let mut more = self.clone();
        more.not_negative.push(value);
        more
    }

    pub fn may_hold(&self) -> bool {
        let mut columns: BTreeMap<&[S], usize> = BTreeMap::from([(&[][..], 0)]);
        for (product, _) in self.zero.iter().chain(&self.not_negative).flat_map(Poly::terms) {
            let next = columns.len();
            columns.entry(product).or_insert(next);
        }
        let row = |poly: &Poly<S>| {
            let mut row = vec![0; columns.len()];
            poly.terms().for_each(|(product, coefficient)| row[columns[product]] = coefficient.into());
            row
        };
        solvable(self.zero.iter().map(row).collect(), self.not_negative.iter().map(row).collect())
    }
}

fn solvable(mut equations: Vec<Row>, mut rows: Vec<Row>) -> bool {
    while let Some(mut equation) = equations.pop() {
        let divisor = divisor(&equation);
        if equation[0].checked_rem(divisor).unwrap_or(equation[0]) != 0 {
            return false;
        }
        equation.iter_mut().for_each(|value| *value /= divisor.max(1));
        let Some(column) =
            (1..equation.len()).filter(|&at| equation[at] != 0).min_by_key(|&at| equation[at].abs())
        else {
            continue;
        };
        for row in equations.iter_mut().chain(&mut rows).filter(|row| row[column] != 0) {
            let pivot = equation[column];
            let Some(reduced) = combine(row, pivot.abs(), &equation, -row[column] * pivot.signum()) else {
                return true;
            };
            *row = reduced;
        }
    }
    loop {
        rows.iter_mut().for_each(tighten);
        if rows.iter().any(|row| divisor(row) == 0 && row[0] < 0) {
            return false;
        }
        rows.retain(|row| divisor(row) != 0);
        rows.sort();
        rows.dedup();
        let signed = |column: usize, sign| rows.iter().filter(move |row| row[column].signum() == sign);
        let pairs = |column| (signed(column, 1).count(), signed(column, -1).count());
        let used = (1..rows.first().map_or(0, Vec::len))
            .map(|column| (column, pairs(column)))
            .filter(|(_, pair)| *pair != (0, 0));
        let Some((column, _)) = used.min_by_key(|(_, (lower, upper))| lower * upper) else { return true };
        let combined = signed(column, 1).flat_map(|lower| {
            signed(column, -1).map(move |upper| combine(lower, -upper[column], upper, lower[column]))
        });
        match combined.chain(signed(column, 0).cloned().map(Some)).collect::<Option<Vec<_>>>() {
            Some(next) if next.len() <= MOST_ROWS => rows = next,
            _ => return true,
        }
    }
}

fn combine(a: &Row, a_times: i128, b: &Row, b_times: i128) -> Option<Row> {
    let sum = |(a, b): (&i128, &i128)| a.checked_mul(a_times)?.checked_add(b.checked_mul(b_times)?);
    a.iter().zip(b).map(|pair| sum(pair).filter(|value| value.abs() < LARGEST)).collect()
}

/// The greatest common divisor of the coefficients.
fn divisor(row: &Row) -> i128 {
    row[1..].iter().fold(0, |so_far, value| value.gcd(&so_far))
}

/// Divides an inequality through, rounding its constant as integers allow.
fn tighten(row: &mut Row) {
    let divisor = divisor(row).max(1);
    row.iter_mut().for_each(|value| *value = value.div_euclid(divisor));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bounds_and_parity_rule_out_solutions() {
        let [j, k, n] = ["j", "k", "n"].map(Poly::symbol);
        let past_k = System { zero: Vec::new(), not_negative: vec![j.clone() - &k - 1, n.clone() - &j] };
        assert!(past_k.may_hold());
        assert!(!past_k.with_not_negative(k.clone() - &n).may_hold());
        assert!(!System { zero: vec![j.clone() - &k], ..past_k }.may_hold());
        assert!(!System { zero: vec![j.clone() * 2 - k * 2 - 1], not_negative: Vec::new() }.may_hold());
        assert!(!System { zero: Vec::new(), not_negative: vec![j.clone() * 3 - 1, -j * 3 + 2] }.may_hold());
    }
}
