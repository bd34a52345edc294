//! Seeded damage to text, for fuzzing parsers.

use std::ops::Range;

use fastrand::Rng;

/// What the parsers treat specially, and numbers at the edges of their types.
const PIECES: &[&str] = &[
    "(",
    ")",
    ",",
    "=",
    "*",
    "/",
    ":",
    "'",
    "\"",
    ".",
    "-",
    "$",
    "&",
    "!",
    ";",
    " ",
    "\t",
    "\r",
    "\n",
    "\0",
    "\u{e9}",
    "0",
    "1",
    "99",
    "3h",
    "e",
    "**",
    "//",
    "2147483647",
    "2147483648",
    "9223372036854775807",
    "\n     &",
    "\nc$ ",
];

/// The seeds of a test: `default` of them from 0, unless `OXY_FUZZ` gives a range such as `0..100000`.
pub fn seeds(default: u64) -> Range<u64> {
    let Ok(range) = std::env::var("OXY_FUZZ") else { return 0..default };
    let ends = range.split_once("..").and_then(|(first, end)| Some(first.parse().ok()?..end.parse().ok()?));
    ends.expect("OXY_FUZZ is FIRST..END")
}

/// A random line, word or run of bytes.
fn part(rng: &mut Rng, text: &[u8]) -> Range<usize> {
    let at = rng.usize(..=text.len());
    let inside: fn(&&u8) -> bool = match rng.u8(..3) {
        0 => |&&byte| byte != b'\n',
        1 => |byte| byte.is_ascii_alphanumeric(),
        _ => return at..text.len().min(at + rng.usize(..4)),
    };
    at - text[..at].iter().rev().take_while(inside).count()..at + text[at..].iter().take_while(inside).count()
}

/// One of the samples, with a few of its parts dropped, replaced, or taken from another.
pub fn mutant(rng: &mut Rng, samples: &[impl AsRef<[u8]>]) -> Vec<u8> {
    let mut text = samples[rng.usize(..samples.len())].as_ref().to_vec();
    for _ in 0..rng.usize(1..=3) {
        let donor = if rng.u8(..4) == 0 { samples[rng.usize(..samples.len())].as_ref() } else { &text };
        let new = match rng.u8(..8) {
            0 => Vec::new(),
            1 => vec![rng.u8(..)],
            2 | 3 => PIECES[rng.usize(..PIECES.len())].into(),
            _ => donor[part(rng, donor)].to_vec(),
        };
        let old = part(rng, &text);
        text.splice(if rng.u8(..4) == 0 { old.start..old.start } else { old }, new);
    }
    text
}
