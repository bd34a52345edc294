//! How gfortran multiplies out a power with a constant integer exponent. The order decides the last bit.

/// For `n >= 2`, the `k` such that `x**n` is computed as `x**k * x**(n-k)`.
pub fn split(n: u64) -> u64 {
    /// The odd exponents below 64, whose shortest addition chains follow no rule.
    const ODD: [u8; 32] = [
        1, 2, 3, 4, 6, 6, 10, 9, 16, 16, 12, 13, 17, 18, 24, 26, 17, 19, 33, 26, 25, 40, 27, 44, 32, 34, 29,
        44, 31, 34, 60, 36,
    ];
    match n {
        _ if n.is_multiple_of(2) => n / 2,
        ..64 => ODD[n as usize / 2].into(),
        _ => n - n % 8,
    }
}
