//! The functions that are left to the program's libraries, unless their value must be a constant.

use num_complex::Complex64;
use oxyc_ir::library::*;
use oxyc_ir::{Const, Expr, Intrinsic, RuntimeFn, Type, fold};

fn complex(ty: Type, value: Complex64) -> Expr {
    fold::complex(ty, (value.re, value.im))
}

pub fn intrinsic(ty: Type, function: Intrinsic, operands: &[Const]) -> Option<Expr> {
    match *operands {
        [Const::Real(x)] => of_real(function).map(|function| fold::real(ty, function(x.0))),
        [Const::Complex(re, im)] => {
            of_complex(function).map(|function| complex(ty, function(Complex64::new(re.0, im.0))))
        }
        _ => None,
    }
}

fn of_real(function: Intrinsic) -> Option<fn(f64) -> f64> {
    Some(match function {
        Intrinsic::Asinh => libm::asinh,
        Intrinsic::Acosh => libm::acosh,
        Intrinsic::Atanh => libm::atanh,
        Intrinsic::Erf => libm::erf,
        Intrinsic::Erfc => libm::erfc,
        Intrinsic::Gamma => libm::tgamma,
        Intrinsic::LogGamma => libm::lgamma,
        _ => return None,
    })
}

fn of_complex(function: Intrinsic) -> Option<fn(Complex64) -> Complex64> {
    Some(match function {
        Intrinsic::Sqrt => Complex64::sqrt,
        Intrinsic::Exp => Complex64::exp,
        Intrinsic::Log => Complex64::ln,
        Intrinsic::Sin => Complex64::sin,
        Intrinsic::Cos => Complex64::cos,
        Intrinsic::Tan => Complex64::tan,
        Intrinsic::Asin => Complex64::asin,
        Intrinsic::Acos => Complex64::acos,
        Intrinsic::Atan => Complex64::atan,
        Intrinsic::Sinh => Complex64::sinh,
        Intrinsic::Cosh => Complex64::cosh,
        Intrinsic::Tanh => Complex64::tanh,
        Intrinsic::Asinh => Complex64::asinh,
        Intrinsic::Acosh => Complex64::acosh,
        Intrinsic::Atanh => Complex64::atanh,
        _ => return None,
    })
}

pub fn power(base: &Expr, exponent: &Expr) -> Option<Expr> {
    let Const::Complex(re, im) = base.as_const()? else { return None };
    let z = Complex64::new(re.0, im.0);
    match exponent.as_const()? {
        Const::Int(power) => Some(complex(base.ty, z.powi(power.try_into().ok()?))),
        Const::Complex(re, im) => Some(complex(base.ty, z.powc(Complex64::new(re.0, im.0)))),
        _ => None,
    }
}

pub fn runtime(function: &RuntimeFn, args: &[Const]) -> Option<Expr> {
    let single = |function: fn(f32) -> f32, x: f64| function(x as f32).into();
    let value = match *args {
        [Const::Real(x)] if *function == EXPONENT => {
            return Some(Expr::int(Type::INT, libm::frexp(x.0).1.into()));
        }
        [Const::Real(x)] if *function == SIND => degrees::sind(x.0),
        [Const::Real(x)] if *function == COSD => degrees::cosd(x.0),
        [Const::Real(x)] if *function == TAND => degrees::tand(x.0),
        [Const::Real(x)] if *function == ERFC_SCALED => erfc_scaled::erfc_scaled(x.0),
        [Const::Real(x)] if *function == SIND4 => single(degrees::sind4, x.0),
        [Const::Real(x)] if *function == COSD4 => single(degrees::cosd4, x.0),
        [Const::Real(x)] if *function == TAND4 => single(degrees::tand4, x.0),
        [Const::Real(x)] if *function == ERFC_SCALED4 => single(erfc_scaled::erfc_scaled4, x.0),
        [Const::Int(n), Const::Real(x)] if [&BESSEL_J, &BESSEL_J4].contains(&function) => {
            libm::jn(n as i32, x.0)
        }
        [Const::Int(n), Const::Real(x)] if [&BESSEL_Y, &BESSEL_Y4].contains(&function) => {
            libm::yn(n as i32, x.0)
        }
        [Const::Real(x), Const::Int(power)] if *function == SCALE => libm::scalbn(x.0, power as i32),
        [Const::Real(x), Const::Real(way), Const::Int(kind)] if *function == NEAREST => {
            let end = f64::INFINITY.copysign(way.0);
            if kind == 4 {
                libm::nextafterf(x.0 as f32, end as f32).into()
            } else {
                libm::nextafter(x.0, end)
            }
        }
        _ => return None,
    };
    Some(fold::real(function.result?, value))
}

/// As it is stored.
pub fn bytes_of(number: &Expr) -> Option<Vec<u8>> {
    let kind = crate::types::kind(number.ty);
    let parts: Vec<u128> = match number.as_const()? {
        Const::Int(value) => vec![value as u128],
        Const::Logical(value) => vec![value.into()],
        Const::Real(value) => vec![value.bits(kind).into()],
        Const::Complex(re, im) => vec![re.bits(kind).into(), im.bits(kind).into()],
        Const::WideReal(value) => vec![value.bits(kind)],
        Const::WideComplex(re, im) => vec![re.bits(kind), im.bits(kind)],
    };
    let size = number.ty.part().bytes() as usize;
    Some(parts.into_iter().flat_map(|part| part.to_le_bytes().into_iter().take(size)).collect())
}
