//! How a step of the resolver fails.

use oxyc_ir::Type;
use oxyc_ir::diagnostic::Diagnostic;
use oxyc_ir::print::type_name;
use oxyc_ir::source::Span;

use crate::types::LOGICAL;

/// `None` if the cause has been reported already.
pub struct Failure(pub Option<Box<Diagnostic>>);

pub const REPORTED: Failure = Failure(None);

pub type Checked<T> = Result<T, Failure>;

impl From<Diagnostic> for Failure {
    fn from(diagnostic: Diagnostic) -> Failure {
        Failure(Some(diagnostic.into()))
    }
}

pub fn fail<T>(span: Span, message: impl Into<String>, help: impl Into<String>) -> Checked<T> {
    Err(Diagnostic::error(span, message).with_help(help).into())
}

pub fn not_scalar<T>(span: Span) -> Checked<T> {
    fail(
        span,
        "this is an array, but a scalar is needed",
        "name one element, or reduce it, as with `SUM` or `ANY`",
    )
}

const NOT_BUILT: &str = " not built yet";

/// Refuses a part of the language. `what` names it, and ends in "is" or "are".
pub fn not_built<T>(span: Span, what: &str) -> Checked<T> {
    fail(span, format!("{what}{NOT_BUILT}"), "build this file with gfortran, and link the object")
}

pub fn is_refusal(diagnostic: &Diagnostic) -> bool {
    diagnostic.message.ends_with(NOT_BUILT)
}

/// Fails because a value has the wrong type.
pub fn mismatch<T>(span: Span, found: Type, wanted: &str) -> Checked<T> {
    let kind =
        if found.is_record() { "of a derived type".to_owned() } else { type_name(found).to_uppercase() };
    let message = format!("this is {kind}, but {wanted} is needed");
    let help = match found {
        Type::Char => "convert a string with an internal `READ`, or a character with `ICHAR`",
        Type::Record(_) => "select a component, or define the operation with an interface",
        _ if wanted == LOGICAL.name => "compare it with something, as in `n .NE. 0`",
        _ => "check the declarations of its names, or convert it",
    };
    fail(span, message, help)
}
