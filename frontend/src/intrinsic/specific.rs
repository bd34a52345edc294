//! The specific names of intrinsic functions, which may be passed as arguments.

use oxyc_ir::Type;

use crate::options::Options;
use crate::syntax::ast::BaseType::{self, *};

/// The specific names, with the type and number of their arguments and the type of their result.
const SPECIFIC: &[(&str, BaseType, usize, BaseType)] = &[
    ("abs aint anint sqrt exp alog alog10 sin cos tan asin acos atan sinh cosh tanh", Real, 1, Real),
    ("asinh acosh atanh erf erfc gamma sind cosd tand asind acosd atand cotan cotand", Real, 1, Real),
    (
        "dabs dint dnint dsqrt dexp dlog dlog10 dsin dcos dtan dasin dacos datan",
        DoublePrecision,
        1,
        DoublePrecision,
    ),
    ("dsind dcosd dtand dasind dacosd datand dcotan dcotand", DoublePrecision, 1, DoublePrecision),
    ("dsinh dcosh dtanh dasinh dacosh datanh derf derfc dgamma", DoublePrecision, 1, DoublePrecision),
    ("amod sign dim atan2", Real, 2, Real),
    ("dmod dsign ddim datan2", DoublePrecision, 2, DoublePrecision),
    ("dprod", Real, 2, DoublePrecision),
    ("nint", Real, 1, Integer),
    ("idnint", DoublePrecision, 1, Integer),
    ("iabs", Integer, 1, Integer),
    ("mod isign idim", Integer, 2, Integer),
    ("cabs aimag", Complex, 1, Real),
    ("conjg csqrt cexp clog csin ccos", Complex, 1, Complex),
    ("cdabs zabs dimag", DoubleComplex, 1, DoublePrecision),
    ("dconjg cdsqrt zsqrt cdexp zexp cdlog zlog cdsin zsin cdcos zcos", DoubleComplex, 1, DoubleComplex),
    ("len", Character, 1, Integer),
    ("index", Character, 2, Integer),
];

#[derive(Clone, Copy)]
pub struct Specific {
    pub name: &'static str,
    /// The type of each argument, and their number.
    pub argument: Type,
    pub count: usize,
    pub result: Type,
}

impl Specific {
    pub fn named(wanted: &str, options: &Options) -> Option<Specific> {
        SPECIFIC.iter().find_map(|&(names, argument, count, result)| {
            let name = names.split(' ').find(|name| *name == wanted)?;
            Some(Specific { name, argument: argument.usual(options), count, result: result.usual(options) })
        })
    }
}
