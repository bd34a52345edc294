//! Evaluates operations on constants of kinds 10 and 16. As in gfortran, each result is correctly rounded.

use astro_float_num::{BigFloat, Consts, RoundingMode, Sign};
use rustc_apfloat::Float;
use rustc_apfloat::ieee::Quad;

use crate::wide::in_kind;
use crate::{BinaryOp, Const, Intrinsic, WideFloat};

/// The bits that functions are worked out to, before they are rounded.
const BITS: usize = 256;
const ANY_WAY: RoundingMode = RoundingMode::None;

pub fn whole(kind: u8, value: i128) -> WideFloat {
    in_kind!(kind, Kind::from_i128(value).value)
}

/// Of a finite value.
fn big(value: WideFloat) -> Option<BigFloat> {
    let mut exponent = 0;
    let fraction = Some(value.quad()).filter(|value| value.is_finite())?.abs().frexp(&mut exponent);
    let mut big = BigFloat::from_u128(fraction.scalbn(128).to_u128(128).value, BITS);
    if !big.is_zero() {
        big.set_exponent(exponent);
    }
    Some(if value.quad().is_negative() { big.neg() } else { big })
}

fn rounded(kind: u8, value: &BigFloat) -> Option<WideFloat> {
    let (words, _, sign, exponent, _) = value.as_raw_parts()?;
    let mut words = words.iter().rev().map(|&word| u128::from(word));
    let top = words.next().unwrap_or(0) << 64 | words.next().unwrap_or(0);
    let sticky = u128::from(words.any(|word| word != 0));
    let size = in_kind!(kind, Kind::from_u128(top | sticky).value.scalbn(exponent.saturating_sub(128)));
    Some(if sign == Sign::Neg { -size } else { size })
}

pub fn binary(kind: u8, op: BinaryOp, a: Const, b: Const) -> Option<Const> {
    match (a, b) {
        (Const::WideReal(a), Const::WideReal(b)) => real(kind, op, a, b).map(Const::WideReal),
        (Const::WideReal(a), Const::Int(n)) => real(kind, op, a, whole(16, n.into())).map(Const::WideReal),
        (Const::WideComplex(re, im), _) => {
            complex(kind, op, [re, im], b).map(|[re, im]| Const::WideComplex(re, im))
        }
        _ => None,
    }
}

fn real(kind: u8, op: BinaryOp, a: WideFloat, b: WideFloat) -> Option<WideFloat> {
    Some(match op {
        BinaryOp::Add => in_kind!(kind, (a.to::<Kind>() + b.to()).value),
        BinaryOp::Sub => in_kind!(kind, (a.to::<Kind>() - b.to()).value),
        BinaryOp::Mul => in_kind!(kind, (a.to::<Kind>() * b.to()).value),
        BinaryOp::Div => in_kind!(kind, (a.to::<Kind>() / b.to()).value),
        BinaryOp::Pow => rounded(kind, &power(big(a)?, b)?)?,
        _ => return None,
    })
}

fn power(base: BigFloat, exponent: WideFloat) -> Option<BigFloat> {
    let n = exponent.truncated().filter(|n| n.unsigned_abs() < 1 << 32)?;
    if !exponent.quad().is_integer() {
        return Some(base.pow(&big(exponent)?, BITS, ANY_WAY, &mut Consts::new().ok()?));
    }
    let product = base.powi(n.unsigned_abs() as usize, BITS, ANY_WAY);
    Some(if n < 0 { product.reciprocal(BITS, ANY_WAY) } else { product })
}

fn times([a, b]: &[BigFloat; 2], [c, d]: &[BigFloat; 2]) -> [BigFloat; 2] {
    let product = |x: &BigFloat, y| x.mul(y, BITS, ANY_WAY);
    [product(a, c).sub(&product(b, d), BITS, ANY_WAY), product(a, d).add(&product(b, c), BITS, ANY_WAY)]
}

/// The square of the modulus.
fn norm([re, im]: &[BigFloat; 2]) -> BigFloat {
    re.mul(re, BITS, ANY_WAY).add(&im.mul(im, BITS, ANY_WAY), BITS, ANY_WAY)
}

fn complex(kind: u8, op: BinaryOp, [a, b]: [WideFloat; 2], other: Const) -> Option<[WideFloat; 2]> {
    let left = [big(a)?, big(b)?];
    let [re, im] = match (op, other) {
        (BinaryOp::Add | BinaryOp::Sub, Const::WideComplex(c, d)) => {
            return Some([real(kind, op, a, c)?, real(kind, op, b, d)?]);
        }
        (BinaryOp::Mul, Const::WideComplex(c, d)) => times(&left, &[big(c)?, big(d)?]),
        (BinaryOp::Div, Const::WideComplex(c, d)) => {
            let conjugate = [big(c)?, big(-d)?];
            times(&left, &conjugate).map(|part| part.div(&norm(&conjugate), BITS, ANY_WAY))
        }
        (_, Const::Int(power @ 0..=64)) => (0..power)
            .fold([1, 0].map(|part| BigFloat::from_u8(part, BITS)), |so_far, _| times(&so_far, &left)),
        _ => return None,
    };
    let part = |part: BigFloat| if part.is_zero() { Some(whole(kind, 0)) } else { rounded(kind, &part) };
    Some([part(re)?, part(im)?])
}

pub fn intrinsic(kind: u8, function: Intrinsic, operands: &[Const]) -> Option<Const> {
    use Const::{WideComplex, WideReal};
    use Intrinsic::*;
    Some(WideReal(match (function, operands) {
        (_, &[WideReal(a)]) => of_real(kind, function, a)?,
        (Complex, &[WideReal(re), WideReal(im)]) => return Some(WideComplex(re, im)),
        (Conj, &[WideComplex(re, im)]) => return Some(WideComplex(re, -im)),
        (Imag, &[WideComplex(_, im)]) => im,
        (Abs, &[WideComplex(re, im)]) => rounded(kind, &norm(&[big(re)?, big(im)?]).sqrt(BITS, ANY_WAY))?,
        (Min, &[WideReal(a), WideReal(b)]) => WideFloat::of(a.quad().min(b.quad())),
        (Max, &[WideReal(a), WideReal(b)]) => WideFloat::of(a.quad().max(b.quad())),
        (Mod, &[WideReal(a), WideReal(b)]) => WideFloat::of(a.quad().c_fmod(b.quad()).value),
        (Sign, &[WideReal(a), WideReal(b)]) => WideFloat::of(a.quad().copy_sign(b.quad())),
        (Atan2, &[WideReal(y), WideReal(x)]) => {
            WideFloat::of(rounded(kind, &angle(&big(y)?.abs(), &big(x)?)?)?.quad().copy_sign(y.quad()))
        }
        _ => return None,
    }))
}

/// Of a point that is not below the x axis.
fn angle(y: &BigFloat, x: &BigFloat) -> Option<BigFloat> {
    let constants = &mut Consts::new().ok()?;
    let slope = y.div(&x.abs(), BITS, ANY_WAY).atan(BITS, ANY_WAY, constants);
    Some(if x.is_negative() { constants.pi(BITS, ANY_WAY).sub(&slope, BITS, ANY_WAY) } else { slope })
}

fn of_real(kind: u8, function: Intrinsic, a: WideFloat) -> Option<WideFloat> {
    use Intrinsic::*;
    let integral = |way| Some(WideFloat::of::<Quad>(a.quad().round_to_integral(way).value));
    let evaluate = match function {
        Abs => return Some(WideFloat::of(a.quad().abs())),
        Trunc => return integral(rustc_apfloat::Round::TowardZero),
        Round => return integral(rustc_apfloat::Round::NearestTiesToAway),
        Floor => return integral(rustc_apfloat::Round::TowardNegative),
        Ceil => return integral(rustc_apfloat::Round::TowardPositive),
        Sqrt | Sin | Tan | Asin | Atan | Sinh | Tanh | Asinh | Atanh if a.quad().is_zero() => return Some(a),
        Sqrt => return rounded(kind, &big(a)?.sqrt(BITS, ANY_WAY)),
        Exp => BigFloat::exp,
        Log => BigFloat::ln,
        Log10 => BigFloat::log10,
        Sin => BigFloat::sin,
        Cos => BigFloat::cos,
        Tan => BigFloat::tan,
        Asin => BigFloat::asin,
        Acos => BigFloat::acos,
        Atan => BigFloat::atan,
        Sinh => BigFloat::sinh,
        Cosh => BigFloat::cosh,
        Tanh => BigFloat::tanh,
        Asinh => BigFloat::asinh,
        Acosh => BigFloat::acosh,
        Atanh => BigFloat::atanh,
        _ => return None,
    };
    rounded(kind, &evaluate(&big(a)?, BITS, ANY_WAY, &mut Consts::new().ok()?))
}
