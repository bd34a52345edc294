//! gfortran's environment variables. As there, a value that makes no sense is ignored.

use std::ops::RangeInclusive;
use std::os::unix::ffi::OsStrExt;
use std::sync::OnceLock;

pub struct Environment {
    /// The units of standard input, output and error. A negative one is not connected.
    pub standard_units: [i32; 3],
    pub unbuffered_all: bool,
    pub unbuffered_preconnected: bool,
    pub formatted_buffer: usize,
    pub unformatted_buffer: usize,
    /// Whether an error's message starts with its file and line.
    pub show_locus: bool,
    /// Whether a crash shows a backtrace, if that is not left to `-g`.
    pub backtrace: Option<bool>,
    pub optional_plus: bool,
    pub list_separator: Vec<u8>,
    /// Ranges of units and whether they are big-endian. A later one overrules an earlier one.
    byte_orders: Vec<(RangeInclusive<i32>, bool)>,
}

static ENVIRONMENT: OnceLock<Environment> = OnceLock::new();

#[inline]
pub fn get() -> &'static Environment {
    ENVIRONMENT.get_or_init(|| Environment::parse(&variables()))
}

/// This process's variables, each as `NAME=VALUE` without the prefix, and a NUL.
pub fn variables() -> Vec<u8> {
    let ours = std::env::vars_os().filter_map(|(name, value)| {
        Some([name.as_bytes().strip_prefix(b"GFORTRAN_")?, b"=", value.as_bytes(), b"\0"].concat())
    });
    ours.flatten().collect()
}

/// Goes by the [`variables`] of another process. It must come before any input or output.
pub fn adopt(variables: &[u8]) {
    ENVIRONMENT.get_or_init(|| Environment::parse(variables));
}

impl Environment {
    fn parse(variables: &[u8]) -> Environment {
        let variables = String::from_utf8_lossy(variables);
        let text = |name| variables.split('\0').find_map(|each| each.strip_prefix(name)?.strip_prefix('='));
        let number = |name| text(name)?.parse::<i32>().ok();
        let size =
            |name, usual| number(name).filter(|&bytes| bytes > 0).map_or(usual, |bytes| bytes as usize);
        let switch = |name| match text(name).and_then(|value| value.chars().next()) {
            Some('1' | 'y' | 'Y') => Some(true),
            Some('0' | 'n' | 'N') => Some(false),
            _ => None,
        };
        let flag = |name, usual| switch(name).unwrap_or(usual);
        let separator = text("LIST_SEPARATOR")
            .filter(|text| !text.is_empty() && matches!(text.trim_matches(' '), "" | ","));
        Environment {
            standard_units: [("STDIN_UNIT", 5), ("STDOUT_UNIT", 6), ("STDERR_UNIT", 0)]
                .map(|(name, usual)| number(name).unwrap_or(usual)),
            unbuffered_all: flag("UNBUFFERED_ALL", false),
            unbuffered_preconnected: flag("UNBUFFERED_PRECONNECTED", false),
            formatted_buffer: size("FORMATTED_BUFFER_SIZE", 8 << 10),
            unformatted_buffer: size("UNFORMATTED_BUFFER_SIZE", 128 << 10),
            show_locus: flag("SHOW_LOCUS", true),
            backtrace: switch("ERROR_BACKTRACE"),
            optional_plus: flag("OPTIONAL_PLUS", false),
            list_separator: separator.unwrap_or(" ").into(),
            byte_orders: byte_orders(text("CONVERT_UNIT").unwrap_or_default()),
        }
    }

    /// Whether a unit is big-endian, if `GFORTRAN_CONVERT_UNIT` speaks of it.
    pub fn big_endian(&self, unit: i32) -> Option<bool> {
        self.byte_orders.iter().rev().find(|(units, _)| units.contains(&unit)).map(|&(_, big)| big)
    }
}

/// Reads `little_endian;big_endian:10-20,25`: an order for all units, and then exceptions. A list that names no
/// order takes the one before it. At a mistake the order for all is dropped, and the exceptions so far stand.
fn byte_orders(text: &str) -> Vec<(RangeInclusive<i32>, bool)> {
    let (mut for_all, mut exceptions) = (None, Vec::new());
    let order = |word: &str| match &*word.to_ascii_lowercase() {
        "big_endian" | "swap" => Some(true),
        "little_endian" | "native" => Some(false),
        _ => None,
    };
    let unit = |digits: &str| {
        digits.parse::<i32>().ok().filter(|_| digits.starts_with(|c| ('1'..='9').contains(&c)))
    };
    let mut big = false;
    let understood = text.split_terminator(';').try_for_each(|clause| {
        if let Some(order) = order(clause).filter(|_| exceptions.is_empty()) {
            (for_all, big) = (Some(order), order);
            return Some(());
        }
        let (word, list) = clause.split_once(':').map_or((None, clause), |(word, list)| (Some(word), list));
        big = word.map_or(Some(big), order)?;
        list.split(',').try_for_each(|range| {
            let (first, last) = range.split_once('-').unwrap_or((range, range));
            let (first, last) = (unit(first)?, unit(last)?);
            exceptions.push((first.min(last)..=first.max(last), big));
            Some(())
        })
    });
    understood.and(for_all).map(|big| (i32::MIN..=i32::MAX, big)).into_iter().chain(exceptions).collect()
}
