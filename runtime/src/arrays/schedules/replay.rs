//! Logs of the updates of reductions that keep their serial order.
//!
//! A log is a table with a row for each update. Each column has an operator, which gives the size of its
//! values and its part: `LATEST` for a word of the time, a search's action for the values that it looks
//! through, and `FOLLOW` for the rest.

use std::cmp::Ordering;
use std::ops::Range;

use crate::arrays::coherence::operator::Operator;
use crate::arrays::schedules::Nests;
use crate::arrays::schedules::merge;
use crate::interface::codes::op;
use crate::pe::{collective, comm};

#[derive(Clone)]
struct Column {
    operator: Operator,
    bytes: Vec<u8>,
}

#[derive(Default)]
pub(super) struct Log {
    columns: Vec<Column>,
    /// The rows that are being replayed, once all PEs' are here.
    batch: Option<Range<usize>>,
}

fn with<R>(cx: &Nests, log: i64, action: impl FnOnce(&mut Log) -> R) -> R {
    action(cx.logs.borrow_mut().entry(log).or_default())
}

pub fn begin(cx: &Nests, log: i64, columns: i64) {
    with(cx, log, |log| {
        log.columns.resize(columns as usize, Column { operator: Operator(0), bytes: Vec::new() });
        log.columns.iter_mut().for_each(|column| column.bytes.clear());
        log.batch = None;
    });
}

/// Adds values to a column. The columns of a batch of rows come in their order.
pub fn add(cx: &Nests, log: i64, column: i64, operator: i64, values: &[u8]) {
    with(cx, log, |log| {
        let own = &mut log.columns[column as usize];
        own.operator = Operator(operator);
        own.bytes.extend(values);
        if column as usize + 1 == log.columns.len() {
            log.drop_beaten(values.len() / Operator(operator).bytes());
        }
    });
}

/// Whether a search has met a NaN on this PE.
pub fn has_nan(cx: &Nests, log: i64) -> bool {
    let first = |values: &Column| {
        values.bytes.get(..values.operator.bytes()).map(|bytes| values.operator.real(bytes))
    };
    with(cx, log, |log| log.sought().and_then(first).is_some_and(f64::is_nan))
}

/// Goes on to the next rows in serial order, and gives their number. The PEs of the last merge call it together.
pub fn next(cx: &Nests, log: i64, most: i64) -> usize {
    with(cx, log, |log| {
        let start = log.batch.take().map(|batch| batch.end).unwrap_or_else(|| {
            log.gather(cx);
            0
        });
        log.batch.insert(start..log.rows().min(start + most as usize)).len()
    })
}

/// Hands over a column's values in those rows.
pub fn take(cx: &Nests, log: i64, column: i64, receive: impl FnOnce(&[u8])) {
    with(cx, log, |log| {
        let (column, rows) = (&log.columns[column as usize], log.batch.clone().unwrap_or_default());
        receive(&column.bytes[rows.start * column.operator.bytes()..rows.end * column.operator.bytes()]);
    });
}

impl Column {
    fn rows(&self) -> usize {
        self.bytes.len() / self.operator.bytes()
    }

    /// Replaces the rows from `start` on with these.
    fn keep(&mut self, start: usize, rows: &[usize]) {
        fn keep<const N: usize>(bytes: &mut Vec<u8>, start: usize, rows: &[usize]) {
            let kept: Vec<[u8; N]> = rows.iter().map(|&row| bytes.as_chunks().0[row]).collect();
            bytes.truncate(start * N);
            bytes.extend(kept.as_flattened());
        }
        match self.operator.bytes() {
            1 => keep::<1>(&mut self.bytes, start, rows),
            2 => keep::<2>(&mut self.bytes, start, rows),
            4 => keep::<4>(&mut self.bytes, start, rows),
            8 => keep::<8>(&mut self.bytes, start, rows),
            _ => keep::<16>(&mut self.bytes, start, rows),
        }
    }
}

/// A search ends with the best value after its last NaN, wherever that is. So a row is of no use once a later
/// one beats it or is a NaN. Those before the last `new` are sifted already, so each is better than the next.
/// Gives the first row that may go, and those to keep from there. A NaN is then left only in the first row.
fn sift<T: Copy>(
    values: &[T],
    new: usize,
    takes_ties: bool,
    merit: impl Fn(T) -> f64,
) -> (usize, Vec<usize>) {
    let (mut kept, mut best, mut end) = (Vec::new(), f64::NAN, values.len());
    loop {
        let is_beaten = |value: f64| value < best || takes_ties && value == best;
        match values[..end].iter().rposition(|&value| !is_beaten(merit(value))) {
            Some(row) if row + new >= values.len() => {
                kept.push(row);
                (best, end) = (merit(values[row]), row);
                if best.is_nan() {
                    end = 0;
                }
            }
            last => {
                kept.reverse();
                return (last.map_or(0, |row| row + 1), kept);
            }
        }
    }
}

impl Log {
    fn rows(&self) -> usize {
        self.columns.last().map_or(0, Column::rows)
    }

    fn sought(&self) -> Option<&Column> {
        self.columns.iter().find(|column| !matches!(column.operator.action(), op::LATEST | op::FOLLOW))
    }

    fn keep(&mut self, start: usize, rows: &[usize]) {
        self.columns.iter_mut().for_each(|column| column.keep(start, rows));
    }

    fn drop_beaten(&mut self, new: usize) {
        let Some(Column { operator, bytes }) = self.sought() else { return };
        let takes_ties = matches!(operator.action(), op::LAST_MAX | op::LAST_MIN);
        let sign = if matches!(operator.action(), op::FIRST_MIN | op::LAST_MIN) { -1.0 } else { 1.0 };
        let (start, kept) = match operator.bytes() {
            4 => {
                sift(bytes.as_chunks().0, new, takes_ties, |bits| sign * f64::from(f32::from_ne_bytes(bits)))
            }
            _ => sift(bytes.as_chunks().0, new, takes_ties, |bits| sign * f64::from_ne_bytes(bits)),
        };
        self.keep(start, &kept);
    }

    fn encode(&self) -> Vec<u8> {
        self.columns.iter().map(|column| &column.bytes[..]).collect::<Vec<_>>().concat()
    }

    fn append(&mut self, mut bytes: &[u8]) {
        let rows = bytes.len() / self.columns.iter().map(|column| column.operator.bytes()).sum::<usize>();
        for column in &mut self.columns {
            column.bytes.extend(bytes.split_off(..rows * column.operator.bytes()).unwrap_or_default());
        }
    }

    fn sort(&mut self) {
        let words = self.columns.iter().filter(|column| column.operator.action() == op::LATEST);
        let words: Vec<&[[u8; 8]]> = words.map(|column| column.bytes.as_chunks().0).collect();
        let compare = |a: usize, b: usize| {
            let differing = words.iter().find(|word| word[a] != word[b]);
            differing
                .map_or(Ordering::Equal, |word| i64::from_ne_bytes(word[a]).cmp(&i64::from_ne_bytes(word[b])))
        };
        if (1..self.rows()).any(|row| compare(row - 1, row).is_gt()) {
            let mut order = Vec::from_iter(0..self.rows());
            order.sort_by(|&a, &b| compare(a, b));
            self.keep(0, &order);
        }
    }

    /// Gives every PE the rows of all, in the order of their times.
    fn gather(&mut self, cx: &Nests) {
        let team = merge::last_team(cx);
        let root = team.member(0);
        if cx.me() == root {
            team.members().skip(1).for_each(|other| self.append(&comm::recv(cx, other)));
            self.sort();
        } else {
            comm::send(cx, root, &self.encode());
        }
        for column in self.columns.iter_mut().filter(|column| column.operator.action() != op::LATEST) {
            collective::broadcast_vec(cx, team, root, &mut column.bytes);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn kept(cx: &Nests, action: i64, batches: &[&[f64]]) -> Vec<f64> {
        begin(cx, 1, 1);
        for batch in batches {
            let bytes: Vec<u8> = batch.iter().flat_map(|value| value.to_ne_bytes()).collect();
            add(cx, 1, 0, action + op::KIND * op::REAL + op::BYTES * 8, &bytes);
        }
        with(cx, 1, |log| {
            log.columns[0].bytes.as_chunks().0.iter().map(|bytes| f64::from_ne_bytes(*bytes)).collect()
        })
    }

    #[test]
    fn a_search_keeps_only_the_rows_that_may_win() {
        let cx = &Nests::new(crate::pe::testing::single());
        assert_eq!(kept(cx, op::FIRST_MAX, &[&[9.0, 1.0, 5.0, 2.0], &[5.0, 3.0]]), [9.0, 5.0, 5.0, 3.0]);
        assert_eq!(kept(cx, op::LAST_MIN, &[&[1.0, 4.0, 2.0], &[], &[2.0, 7.0]]), [1.0, 2.0, 7.0]);
        assert!(!has_nan(cx, 1));
        assert_eq!(kept(cx, op::FIRST_MAX, &[&[9.0, f64::NAN, 8.0], &[f64::NAN, 1.0], &[2.0]])[1..], [2.0]);
        assert!(has_nan(cx, 1));
    }
}
