//! The expressions and places that statements, arguments and declarations hold.

use oxyc_ir::visit::{self, Part};
use oxyc_ir::{
    Arg, BinaryOp, Do, Expr, ExprKind, Intent, Param, Place, Section, Sharing, Stmt, StmtKind, Storage,
    Subscript, Text, UnaryOp, Unit, Var,
};

/// The substrings that a statement names itself and that may end past their variable's length, each with its last position.
pub fn long_substrings<'s>(unit: &Unit, stmt: &'s Stmt) -> Vec<(&'s Place, &'s Expr)> {
    let mut args: Vec<&Arg> = Vec::new();
    if let StmtKind::Call(call) = &stmt.kind {
        args.extend(&call.args);
    }
    for part in visit::parts(stmt) {
        visit::exprs(part, &mut |expr| {
            if let ExprKind::Runtime(_, own) = &expr.kind {
                args.extend(own);
            }
        });
    }
    let long = |arg: &'s Arg| {
        let Arg::Text(Text::Substring(place, _, last)) = arg else { return None };
        let declared = &unit.vars[place.var];
        let is_within =
            last.as_int().zip(declared.element_bytes()).is_some_and(|(last, len)| last <= len as i64);
        let has_more = declared.is_array()
            || matches!(declared.storage, Storage::Dummy | Storage::View | Storage::Area(..));
        (has_more && !is_within).then_some((place, &**last))
    };
    args.into_iter().filter_map(long).collect()
}

/// The expressions that give a variable its bounds and length.
pub fn shape_exprs(var: &Var) -> impl Iterator<Item = &Expr> {
    var.shape_exprs()
}

/// The place that a `LOOP ON` names.
pub fn place_of(counted: &Do) -> Option<&Section> {
    match &counted.directive.as_ref()?.sharing {
        Sharing::On(section) => Some(section),
        _ => None,
    }
}

pub fn section_exprs(section: &Section) -> impl Iterator<Item = &Expr> {
    section.subscripts.iter().flat_map(|subscript| match subscript {
        Subscript::All => Vec::new(),
        Subscript::At(index) => vec![index],
        Subscript::Range(first, last) => vec![first, last],
    })
}

/// The expressions that are evaluated to pass an argument.
pub fn arg_exprs(arg: &Arg) -> Vec<&Expr> {
    match arg {
        Arg::Temp(value) | Arg::Value(value) | Arg::Procedure(_, Some(value)) => vec![value],
        Arg::Words(words) => words.iter().collect(),
        Arg::Text(Text::Substring(place, first, last)) => place.indices().chain([&**first, last]).collect(),
        _ => arg.place().map_or(Vec::new(), |place| place.indices().collect()),
    }
}

/// What a runtime function does to the place behind an argument. Writing a substring keeps the rest.
pub fn intent(param: Param, arg: &Arg) -> Intent {
    match (param, arg) {
        (Param::Text(Intent::Out), Arg::Text(Text::Substring(..))) => Intent::InOut,
        (Param::Address(intent) | Param::Text(intent), _) => intent,
        _ => Intent::In,
    }
}

/// Whether it is a string that the front end builds piece by piece, for the use of one statement.
pub fn is_text_buffer(var: &Var) -> bool {
    var.temporary
        && var.ty == oxyc_ir::Type::Char
        && matches!(var.storage, Storage::Local | Storage::Automatic)
}

/// Every place that an expression reads.
pub fn loads(expr: &Expr) -> Vec<&Place> {
    let mut found = Vec::new();
    visit::places(Part::Expr(expr), &mut |place| found.push(place));
    found
}

/// The same, each with the condition under which it is read, if there is one.
pub fn guarded_loads(expr: &Expr) -> Vec<(Option<Expr>, &Place)> {
    fn walk<'e>(part: Part<'e>, guard: Option<&Expr>, found: &mut Vec<(Option<Expr>, &'e Place)>) {
        let expr = match part {
            Part::Expr(expr) => expr,
            Part::Place(place) => {
                place.indices().for_each(|index| walk(Part::Expr(index), guard, found));
                return found.push((guard.cloned(), place));
            }
        };
        let (test, sides) = match &expr.kind {
            ExprKind::Binary(op @ (BinaryOp::And | BinaryOp::Or), a, b) if !expr.ty.is_int() => {
                (a, vec![(*op == BinaryOp::And, b)])
            }
            ExprKind::Select(test, then, otherwise) => (test, vec![(true, then), (false, otherwise)]),
            _ => return visit::operands(expr).into_iter().for_each(|operand| walk(operand, guard, found)),
        };
        walk(Part::Expr(test), guard, found);
        for (holds, side) in sides {
            let test = (**test).clone().to(oxyc_ir::Type::BOOL);
            let own = if holds { test } else { Expr::unary(UnaryOp::Not, test) };
            let all =
                guard.into_iter().fold(own, |own, outer| Expr::binary(BinaryOp::And, outer.clone(), own));
            walk(Part::Expr(side), Some(&all), found);
        }
    }
    let mut found = Vec::new();
    walk(Part::Expr(expr), None, &mut found);
    found
}
