//! Constant arguments for which an intrinsic function has no value.

use oxyc_ir::{Const, Type};

use super::failure::{Checked, fail};
use super::resolver::Resolver;
use crate::sema::expr::{Argument, Constant, Expr};

impl Resolver<'_> {
    /// `ty` is the type of the result.
    pub fn check_domain(&self, name: &str, args: &[Option<Argument>], ty: Type) -> Checked<()> {
        let value = |position: usize| match args.get(position) {
            Some(Some(Argument::Value(value))) => Some(value),
            _ => None,
        };
        let Some(first) = value(0) else { return Ok(()) };
        let refuse = |wrong: &Expr, wanted: &str| {
            fail(wrong.span, format!("`{}` needs {wanted} here", name.to_uppercase()), "correct the argument")
        };
        let within = |position, least: i64, most: i64| match value(position) {
            Some(count) if count.as_int().is_some_and(|count| !(least..=most).contains(&count)) => {
                refuse(count, &format!("a number from {least} to {most}"))
            }
            _ => Ok(()),
        };
        let bits = |ty: Type| 8 * ty.bytes() as i64;
        let real = match first.as_constant() {
            Some(&Constant::Number(Const::Real(real))) => real.0,
            _ => f64::NAN,
        };
        match name {
            "btest" | "ibset" | "ibclr" => within(1, 0, bits(first.ty) - 1),
            "maskl" | "maskr" => within(0, 0, bits(ty)),
            "ishftc" => {
                within(2, 1, bits(first.ty))?;
                let size = value(2).and_then(Expr::as_int).unwrap_or(bits(first.ty));
                within(1, -size, size)
            }
            "mod" | "modulo" => match value(1).filter(|divisor| divisor.as_int() == Some(0)) {
                Some(divisor) if first.is_constant() => refuse(divisor, "a number other than 0"),
                _ => Ok(()),
            },
            "sqrt" | "dsqrt" if real < 0.0 => refuse(first, "a number that is not negative"),
            "log" | "alog" | "dlog" | "log10" | "alog10" | "dlog10" if real <= 0.0 => {
                refuse(first, "a positive number")
            }
            "asin" | "dasin" | "acos" | "dacos" if real.abs() > 1.0 => refuse(first, "a number from -1 to 1"),
            "ichar" | "iachar"
                if first.as_string().is_some_and(|bytes| bytes.len() as i64 != self.kind_of(first)) =>
            {
                refuse(first, "one character")
            }
            _ => Ok(()),
        }
    }
}
