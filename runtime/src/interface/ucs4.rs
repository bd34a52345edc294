//! Strings of kind 4, as the compiler folds them and the runtime works them out.
//!
//! Each is given as its bytes, four for a character. Copying and joining are those of any other string.

use std::cmp::Ordering;

const BLANK: u32 = b' ' as u32;

macro_rules! actions {
    ($(#[$doc:meta])* $name:ident: $($(#[$own:meta])* $action:ident),*) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub enum $name { $($(#[$own])* $action),* }

        impl $name {
            /// In the order of their numbers.
            pub const ALL: &[$name] = &[$($name::$action),*];
        }
    };
}

actions! {
    /// What gives a string, from one or two.
    Edit: Resize,
    /// From kind 1.
    Widen,
    /// To kind 1. It keeps the low byte of each character.
    Narrow, AdjustLeft, AdjustRight, Greatest, Least
}

actions! {
    /// What gives an integer, from one or two strings.
    Query:
    /// -1, 0 or 1, with the shorter padded.
    Compare, TrimmedLength, Code, Index, Scan, Verify
}

pub fn codes(bytes: &[u8]) -> Vec<u32> {
    bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect()
}

/// Cuts the characters to fit, or pads them with blanks.
pub fn assign(target: &mut [u8], codes: impl IntoIterator<Item = u32>) {
    let mut codes = codes.into_iter();
    target.as_chunks_mut().0.fill_with(|| codes.next().unwrap_or(BLANK).to_le_bytes());
}

fn trimmed_length(codes: &[u32]) -> usize {
    codes.iter().rposition(|&code| code != BLANK).map_or(0, |last| last + 1)
}

fn compare(a: &[u32], b: &[u32]) -> Ordering {
    let at = |codes: &[u32], index: usize| codes.get(index).copied().unwrap_or(BLANK);
    (0..a.len().max(b.len()))
        .fold(Ordering::Equal, |order, index| order.then(at(a, index).cmp(&at(b, index))))
}

impl Edit {
    pub fn assign(self, target: &mut [u8], first: &[u8], second: &[u8]) {
        let (mut a, b) = (codes(first), codes(second));
        match self {
            Edit::Widen => a = first.iter().map(|&byte| byte.into()).collect(),
            Edit::Narrow => return target.iter_mut().zip(a).for_each(|(byte, code)| *byte = code as u8),
            Edit::AdjustLeft => drop(a.drain(..a.iter().take_while(|&&code| code == BLANK).count())),
            Edit::AdjustRight => {
                let kept = trimmed_length(&a);
                a.rotate_left(kept);
            }
            Edit::Greatest if compare(&b, &a).is_gt() => a = b,
            Edit::Least if compare(&b, &a).is_lt() => a = b,
            Edit::Resize | Edit::Greatest | Edit::Least => {}
        }
        assign(target, a);
    }
}

impl Query {
    pub fn answer(self, first: &[u8], second: &[u8], back: bool) -> i64 {
        let (a, b) = (codes(first), codes(second));
        let fits = |&start: &usize| match self {
            Query::Index => a[start..].starts_with(&b),
            _ => a.get(start).is_some_and(|code| b.contains(code) == (self == Query::Scan)),
        };
        match self {
            Query::Compare => compare(&a, &b) as i64,
            Query::TrimmedLength => trimmed_length(&a) as i64,
            Query::Code => a.first().map_or(0, |&code| code.into()),
            Query::Index | Query::Scan | Query::Verify => {
                let found = if back { (0..=a.len()).rfind(fits) } else { (0..=a.len()).find(fits) };
                found.map_or(0, |start| start as i64 + 1)
            }
        }
    }
}
