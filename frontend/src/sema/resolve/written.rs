//! Shapes in the syntax that the grammar leaves as plain lists.

use crate::syntax::ast::{Expr, ExprKind, Name};

/// Splits `name = value`.
pub fn keyword(item: &Expr) -> (Option<&Name>, &Expr) {
    if let ExprKind::Keyword(name, value) = &item.kind { (Some(name), value) } else { (None, item) }
}

/// The variable's name in a reference to it or to a part of it.
pub fn base_name(reference: &Expr) -> Option<&Name> {
    match &reference.kind {
        ExprKind::Name(name) | ExprKind::Apply(name, _) => Some(name),
        ExprKind::Substring(base, _) => base_name(base),
        _ => None,
    }
}

/// The items, variable and bounds of an implied `DO`.
pub fn implied_do(item: &Expr) -> Option<(&[Expr], &Name, impl Iterator<Item = &Expr>)> {
    let (ExprKind::Group(list) | ExprKind::TypedLoop(_, list)) = &item.kind else { return None };
    let position = list.iter().position(|item| keyword(item).0.is_some())?;
    let ((counter, start), rest) = (keyword(&list[position]), &list[position + 1..]);
    matches!(rest.len(), 1 | 2).then_some((&list[..position], counter?, std::iter::once(start).chain(rest)))
}
