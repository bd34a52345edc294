//! Checks `LOOP` directives against those around them, and `COPY` against its loop nest.

use oxyc_ir::diagnostic::Diagnostic;
use oxyc_ir::source::Span;
use oxyc_ir::*;

use crate::sema::axis_twice;

/// `outer` holds the mappings of the `LOOP`s around the block. A directive at fault is removed.
pub fn check(block: &mut Block, outer: &mut Vec<(Mapping, Span)>, diagnostics: &mut Vec<Diagnostic>) {
    for stmt in block {
        let depth = outer.len();
        if let StmtKind::Do(counted) = &mut stmt.kind {
            // What OpenMP marks gives way to a `LOOP` round it, and to one that is written in it.
            let mut gives_way = depth > 0;
            if counted.directive.as_ref().is_some_and(|directive| directive.from_openmp) {
                visit::stmts(
                    &counted.body,
                    &mut |inner| gives_way |= matches!(&inner.kind, StmtKind::Do(own) if own.directive.as_ref().is_some_and(|own| !own.from_openmp)),
                );
                counted.directive.take_if(|_| gives_way);
            }
        }
        if let StmtKind::Do(counted) = &mut stmt.kind
            && let Some(directive) = &counted.directive
        {
            let fault = match directive.sharing {
                Sharing::Distributed(DimDistribution { mapping, .. }) => {
                    let clash = outer.iter().find(|(used, _)| used.axes() & mapping.axes() != 0);
                    let fault = clash.map(|&(used, at)| axis_twice(directive.span, mapping, at, used));
                    outer.push((mapping, directive.span));
                    fault
                }
                Sharing::Copy if !is_copy(&counted.body) => Some(
                    Diagnostic::error(directive.span, "the loop nest after this `COPY` is not a copy")
                        .with_label(stmt.span, "this nest")
                        .with_help("its whole body must assign one array element to another, as `b(i,j) = a(j,i)` does"),
                ),
                Sharing::Copy | Sharing::On(_) => None,
            };
            if let Some(fault) = fault {
                diagnostics.push(fault);
                counted.directive = None;
            }
        }
        stmt.blocks_mut().for_each(|inner| check(inner, outer, diagnostics));
        outer.truncate(depth);
    }
}

fn is_copy(body: &[Stmt]) -> bool {
    let is_element = |value: &Expr| matches!(&value.kind, ExprKind::Load(place) if !place.is_whole());
    let is_text_element = |arg: &Arg| matches!(arg, Arg::Text(Text::Place(place)) if !place.is_whole());
    let [hoisted @ .., only] = body else { return false };
    // A function reference in a subscript or a bound stands ahead of its statement, as one of its own.
    if !hoisted.iter().all(|stmt| (only.span.start..only.span.end).contains(&stmt.span.start)) {
        return false;
    }
    match &only.kind {
        StmtKind::Do(inner) => is_copy(&inner.body),
        StmtKind::Assign(target, value) => {
            !target.is_whole()
                && is_element(if let ExprKind::Convert(inner) = &value.kind { inner } else { value })
        }
        StmtKind::Call(call) => {
            call.callee == Callee::Runtime(&library::TEXT_ASSIGN) && call.args.iter().all(is_text_element)
        }
        _ => false,
    }
}
