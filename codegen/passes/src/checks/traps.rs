//! What both emitters do for `-ffpe-trap=`.
//!
//! Optimisers take it that arithmetic cannot trap, and do it ahead of the test that guards it. So each real
//! value is hidden from them, where it is worked out. The runtime was not compiled so, and runs with no traps.

use oxyc_ir::{Effect, Expr, ExprKind, Param, RuntimeFn, Type};

use crate::spmd::runtime as rt;

pub fn must_hide(expr: &Expr) -> bool {
    matches!(expr.ty, Type::Real(_) | Type::Complex(_)) && !matches!(expr.kind, ExprKind::Const(_))
}

/// Whether traps are turned off before a call.
pub fn suspends(function: &RuntimeFn) -> bool {
    let values = function
        .params
        .iter()
        .filter_map(|param| if let Param::Value(ty) = *param { Some(ty) } else { None });
    function.effect != Effect::Pure || values.chain(function.result).any(|ty| matches!(ty, Type::Real(_)))
}

/// Whether they are turned on again after it. They stay off in a symbol handler, which leaves out conditions.
pub fn resumes(function: &RuntimeFn) -> bool {
    let in_handler = [
        &rt::HANDLER_NEXT,
        &rt::HANDLER_ITERATION,
        &rt::HANDLER_TOUCH,
        &rt::HANDLER_TOUCH_SECTION,
        &rt::HANDLER_HAVE,
        &rt::HANDLER_SAVE,
    ];
    suspends(function) && function.effect != Effect::Stop && !in_handler.contains(&function)
}
