//! The intrinsics of reals of kinds 10 and 16 that are calls. Both kinds come and go as the second, which holds the first.

use crate::wide::{F80, F128};

const PI: F128 = F128::from_bits(0x4000_921f_b544_42d1_8469_898c_c517_01b8);

const fn of(value: f64) -> F128 {
    F128::new(value)
}

pub fn exponent16(x: F128) -> i32 {
    match () {
        () if !x.is_finite() => i32::MAX,
        () if x == of(0.0) => 0,
        () => x.exponent(),
    }
}

pub fn nearest16(x: F128, direction: F128, kind: i32) -> F128 {
    let limit = of(f64::INFINITY).copysign(direction);
    if kind == 10 { x.to_f80().next_after(limit.to_f80()).into() } else { x.next_after(limit) }
}

pub fn bessel_j16(order: i32, x: F128, kind: i32) -> F128 {
    if kind == 10 { F80::bessel_j(x.to_f80(), order).into() } else { x.bessel_j(order) }
}

pub fn bessel_y16(order: i32, x: F128, kind: i32) -> F128 {
    if kind == 10 { F80::bessel_y(x.to_f80(), order).into() } else { x.bessel_y(order) }
}

/// The sine of an angle that is not negative, after so many more right angles. Whole ones come off exactly.
fn sine(degrees: F128, quarters: i128) -> F128 {
    let turn = degrees % of(360.0);
    let whole = (turn / of(90.0)).round();
    let (rest, quadrant) = (turn - of(90.0) * whole, (whole.to_i128() + quarters) % 4);
    let radians = rest * (PI / of(180.0));
    let size = match quadrant % 2 {
        0 if rest.abs() == of(30.0) => of(0.5).copysign(rest),
        0 => radians.sin(),
        _ => radians.cos(),
    };
    if quadrant < 2 { size } else { -size }
}

pub fn sind16(degrees: F128) -> F128 {
    sine(degrees.abs(), 0) * of(1.0).copysign(degrees)
}

pub fn cosd16(degrees: F128) -> F128 {
    sine(degrees.abs(), 1) + of(0.0)
}

pub fn tand16(degrees: F128) -> F128 {
    let ratio = sind16(degrees) / cosd16(degrees);
    if degrees.abs() % of(90.0) == of(45.0) { ratio.round() } else { ratio }
}

/// From 12 on, the asymptotic series has all the digits before it diverges.
pub fn erfc_scaled16(x: F128) -> F128 {
    if x.is_nan() || x < of(12.0) {
        return x.erfc() * (x * x).exp();
    }
    let (ratio, mut term, mut sum) = (of(-0.5) / (x * x), of(1.0), of(0.0));
    for odd in (1..200).step_by(2) {
        term *= F128::from(odd) * ratio;
        sum += term;
    }
    (of(1.0) + sum) / x / PI.sqrt()
}
