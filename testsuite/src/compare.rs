//! Whether two outputs agree.

use std::sync::LazyLock;

use regex_lite::{Captures, Regex};

static REAL: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"([-+]?\d*\.(\d*))(?:[EeDd]([-+]?\d+))?").expect("a valid pattern"));

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tolerance {
    Exact,
    /// A real may be off by two units of its last printed digit, as after a reordered sum.
    LastDigit,
}

/// The error names the first line that differs.
pub fn outputs(got: &str, want: &str, tolerance: Tolerance) -> Result<(), String> {
    for (index, (ours, theirs)) in got.lines().zip(want.lines()).enumerate() {
        if ours != theirs && (tolerance == Tolerance::Exact || !close(ours, theirs)) {
            return Err(format!("output line {} is\n{ours:?}, not\n{theirs:?}", index + 1));
        }
    }
    match (got.lines().count(), want.lines().count()) {
        (ours, theirs) if ours != theirs => Err(format!("{ours} lines of output, not {theirs}")),
        _ => Ok(()),
    }
}

fn close(ours: &str, theirs: &str) -> bool {
    let words = |line| REAL.replace_all(line, " # ").split_whitespace().collect::<Vec<_>>().join(" ");
    let exponent = |real: &Captures| real.get(3).and_then(|digits| digits.as_str().parse().ok()).unwrap_or(0);
    let value = |real: &Captures| format!("{}e{}", &real[1], exponent(real)).parse().unwrap_or(f64::NAN);
    words(ours) == words(theirs)
        && REAL.captures_iter(ours).zip(REAL.captures_iter(theirs)).all(|(got, want)| {
            let unit = 10f64.powi(exponent(&want) - want[2].len() as i32);
            got[0] == want[0] || (value(&got) - value(&want)).abs() <= 2.001 * unit
        })
}

#[cfg(test)]
mod tests {
    use super::{Tolerance, outputs};

    #[test]
    fn only_the_last_digit_of_a_real_may_differ() {
        let agree = |got, tolerance| outputs(got, "sum 1.2345E+02 7\n", tolerance).is_ok();
        assert!(agree("sum 1.2347E+02 7\n", Tolerance::LastDigit));
        assert!(!agree("sum 1.2347E+02 7\n", Tolerance::Exact));
        assert!(!agree("sum 1.2348E+02 7\n", Tolerance::LastDigit));
        assert!(!agree("sum 1.2345E+02 8\n", Tolerance::LastDigit));
        assert!(!agree("", Tolerance::LastDigit));
    }
}
