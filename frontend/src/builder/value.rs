//! What is left of an expression once its calls have been made, and the arguments of runtime functions.

use oxyc_ir::{Arg, Expr, ExprKind, RuntimeFn, Text, Type, fold};

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// Or a logical value.
    Number(Expr),
    Text(Text),
}

#[derive(Clone, Debug, PartialEq)]
pub struct ConstantArray {
    pub ty: Type,
    /// Of a string.
    pub length: Option<i64>,
    pub is_ucs4: bool,
    /// The lower bound and the extent of each.
    pub dims: Vec<(i64, i64)>,
    /// In storage order.
    pub values: Vec<Value>,
}

impl ConstantArray {
    /// The element at these positions, which count from 0.
    pub fn get(&self, at: &[i64]) -> Option<&Value> {
        let step = |place, (at, &(_, extent))| (0..extent).contains(at).then(|| place * extent + at);
        self.values.get(at.iter().zip(&self.dims).rev().try_fold(0, step)? as usize)
    }
}

impl Value {
    pub fn number(self) -> Expr {
        let Value::Number(number) = self else { unreachable!("a string was typed as a number") };
        number
    }

    pub fn text(self) -> Text {
        let Value::Text(text) = self else { unreachable!("a number was typed as a string") };
        text
    }
}

impl From<Expr> for Value {
    fn from(number: Expr) -> Value {
        Value::Number(number)
    }
}

impl From<Text> for Value {
    fn from(text: Text) -> Value {
        Value::Text(text)
    }
}

pub fn literal(text: &str) -> Arg {
    Arg::Text(Text::Literal(text.into()))
}

/// A value for a runtime function's parameter of that type.
pub fn by_value(value: Expr, ty: Type) -> Arg {
    Arg::Value(fold::convert(value, ty))
}

pub fn int_arg(value: i64) -> Arg {
    Arg::Value(Expr::int(Type::INT, value))
}

/// A call of a runtime function that only computes.
pub fn pure_call(function: &'static RuntimeFn, args: impl Into<Vec<Arg>>) -> Expr {
    Expr { ty: function.result.unwrap_or(Type::INT), kind: ExprKind::Runtime(function, args.into()) }
}
