//! `exp(x*x) * erfc(x)`, by the rational approximations of W. J. Cody, "Rational Chebyshev approximations for the
//! error function", Mathematics of Computation 23 (1969). As in gfortran, each kind works in its own precision.

// The coefficients are given as they were published, highest power first.
#![allow(clippy::excessive_precision)]

/// For `erf(x) / x` in `x*x`, up to 15/32. Each denominator has a leading coefficient of 1.
const NEAR: [&[f64]; 2] = [
    &[
        1.85777706184603153e-1,
        3.16112374387056560,
        1.13864154151050156e2,
        3.77485237685302021e2,
        3.20937758913846947e3,
    ],
    &[1.0, 2.36012909523441209e1, 2.44024637934444173e2, 1.28261652607737228e3, 2.84423683343917062e3],
];
/// For the function itself, up to 4.
const MIDDLE: [&[f64]; 2] = [
    &[
        2.15311535474403846e-8,
        5.64188496988670089e-1,
        8.88314979438837594,
        6.61191906371416295e1,
        2.98635138197400131e2,
        8.81952221241769090e2,
        1.71204761263407058e3,
        2.05107837782607147e3,
        1.23033935479799725e3,
    ],
    &[
        1.0,
        1.57449261107098347e1,
        1.17693950891312499e2,
        5.37181101862009858e2,
        1.62138957456669019e3,
        3.29079923573345963e3,
        4.36261909014324716e3,
        3.43936767414372164e3,
        1.23033935480374942e3,
    ],
];
/// For the correction to the asymptote, in `1/(x*x)`.
const FAR: [&[f64]; 2] = [
    &[
        1.63153871373020978e-2,
        3.05326634961232344e-1,
        3.60344899949804439e-1,
        1.25781726111229246e-1,
        1.60837851487422766e-2,
        6.58749161529837803e-4,
    ],
    &[
        1.0,
        2.56852019228982242,
        1.87295284992346047,
        5.27905102951428412e-1,
        6.05183413124413191e-2,
        2.33520497626869185e-3,
    ],
];

macro_rules! erfc_scaled {
    ($name:ident, $real:ty, overflows below $lowest:literal, asymptote from $huge:literal, zero from $highest:literal) => {
        pub fn $name(x: $real) -> $real {
            let ratio = |factor: $real, table: [&[f64]; 2], at: $real| {
                let [top, bottom] =
                    table.map(|terms| terms.iter().fold(0.0, |sum: $real, &term| sum * at + term as $real));
                factor * top / bottom
            };
            let (size, limit) = (x.abs(), (std::f64::consts::FRAC_2_SQRT_PI / 2.0) as $real);
            let of_size = match size {
                ..=0.46875 => return (x * x).exp() * (1.0 - ratio(x, NEAR, x * x)),
                ..=4.0 => ratio(1.0, MIDDLE, size),
                $highest.. => 0.0,
                $huge.. => limit / size,
                _ => {
                    let inverse = 1.0 / (size * size);
                    (limit - ratio(inverse, FAR, inverse)) / size
                }
            };
            if x < $lowest {
                <$real>::INFINITY
            } else if x < 0.0 {
                // The square of the coarse part is exact.
                let coarse = (x * 16.0).trunc() / 16.0;
                2.0 * ((coarse * coarse).exp() * ((x - coarse) * (x + coarse)).exp()) - of_size
            } else {
                of_size
            }
        }
    };
}

erfc_scaled!(erfc_scaled4, f32, overflows below -9.382, asymptote from 2.90e3, zero from 4.79e37);
erfc_scaled!(erfc_scaled, f64, overflows below -26.628, asymptote from 6.71e7, zero from 2.53e307);
