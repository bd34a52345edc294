//! `SIND`, `COSD` and `TAND`. Whole right angles come off exactly, and each kind works in its own precision,
//! which gives gfortran's last bit.

macro_rules! of_degrees {
    ($module:ident, $real:ty, pi / 180 = $high:literal + $low:literal, sine is linear below $small:expr) => {
        mod $module {
            fn radians(degrees: $real) -> $real {
                degrees.mul_add($high, degrees * $low)
            }

            /// The sine of an angle from 0 to 360 degrees, after so many more right angles.
            fn sine(turn: $real, quarters: usize) -> $real {
                let whole = [45.0, 135.0, 225.0, 315.0].iter().filter(|&&limit| turn > limit).count();
                let (rest, quadrant) = (turn - 90.0 * whole as $real, (whole + quarters) % 4);
                let size = match (quadrant % 2, rest.abs()) {
                    (0, 30.0) => <$real>::copysign(0.5, rest),
                    (0, _) => radians(rest).sin(),
                    (_, 30.0) => <$real>::sqrt(0.75),
                    _ => radians(rest).cos(),
                };
                if quadrant < 2 { size } else { -size }
            }

            pub fn sind(degrees: $real) -> $real {
                if degrees.abs() < $small {
                    radians(degrees)
                } else {
                    sine(degrees.abs() % 360.0, 0) * degrees.signum()
                }
            }

            pub fn cosd(degrees: $real) -> $real {
                sine(degrees.abs() % 360.0, 1) + 0.0
            }

            pub fn tand(degrees: $real) -> $real {
                if degrees.abs() < $small {
                    return radians(degrees);
                }
                let turn = degrees.abs() % 360.0;
                let half_turn = turn % 180.0;
                let rest = if half_turn > 90.0 { half_turn - 180.0 } else { half_turn };
                let size = match rest.abs() {
                    45.0 => rest.signum(),
                    90.0 => <$real>::INFINITY.copysign(180.0 - turn),
                    _ => radians(rest).tan(),
                };
                size * degrees.signum()
            }
        }
    };
}

of_degrees!(single, f32, pi / 180 = 1.745_605_5e-2 + -2.762_167_5e-6, sine is linear below 1.0 / 32.0);
of_degrees!(double, f64, pi / 180 = 1.745_328_307_151_794_4e-2 + 9.448_425_351_433_3e-9, sine is linear below 1.0 / 524_288.0);

pub use double::*;
pub use single::{cosd as cosd4, sind as sind4, tand as tand4};
