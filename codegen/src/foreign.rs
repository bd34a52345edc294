//! Guards the calls of routines that `oxyc` did not compile.
//!
//! Our output is flushed before each, and the runtime flushes theirs before it prints again. A `HOST`
//! routine runs on PE 0 alone, which then sends the others its arguments and its result. This runs
//! after SPMD lowering, so every PE makes the call and has the whole of each argument.

use oxyc_frontend::ir::{
    Arg, BinaryOp, Block, Call, Callee, Expr, ExprKind, Intrinsic, Place, Program, RuntimeFn, Side, Stmt,
    StmtKind, Storage, Text, Type, Unit, Var, library, visit,
};
use oxyc_frontend::source::{Sources, Span};

/// In a `partial` program most external routines are our own, in other files, so they are left alone.
pub fn guard(program: &mut Program, sources: &Sources, partial: bool) {
    let Program { units, host_routines, .. } = program;
    let is_host =
        |call: &Call| matches!(&call.callee, Callee::External(name) if host_routines.contains(name));
    let mut needs_extents = false;
    for unit in units.iter() {
        visit::stmts(&unit.body, &mut |stmt| match &stmt.kind {
            StmtKind::Call(call) if is_host(call) => {
                needs_extents |= places(call).any(|place| is_open_ended(&unit.vars[place.var]))
            }
            _ => {}
        });
    }
    for unit in units.iter_mut() {
        let mut body = std::mem::take(&mut unit.body);
        visit::rewrite(&mut body, &mut |stmt, out| match &stmt.kind {
            StmtKind::Call(call) if is_host(call) => host_call(unit, call.clone(), stmt.span, sources, out),
            StmtKind::Call(Call { callee: Callee::External(_), .. }) if !partial => out.extend(flushed(stmt)),
            StmtKind::Call(call @ Call { callee: Callee::Unit(_) | Callee::Dummy(_), .. })
                if needs_extents =>
            {
                out.extend(places(call).filter_map(|place| note_extent(unit, place, stmt.span)));
                out.push(stmt);
            }
            StmtKind::Bind(_, place) if needs_extents => {
                out.extend(note_extent(unit, place, stmt.span));
                out.push(stmt);
            }
            _ => out.push(stmt),
        });
        unit.body = body;
    }
}

fn places(call: &Call) -> impl Iterator<Item = &Place> {
    call.args.iter().filter_map(Arg::place)
}

fn is_open_ended(var: &Var) -> bool {
    var.dims.last().is_some_and(|dim| dim.upper.is_none())
}

fn runtime(span: Span, function: &'static RuntimeFn, args: Vec<Arg>) -> Stmt {
    Stmt::new(span, StmtKind::Call(Call { callee: Callee::Runtime(function), args, result: None }))
}

fn flushed(call: Stmt) -> [Stmt; 2] {
    [runtime(call.span, &library::FLUSH_ALL, Vec::new()), call]
}

/// The size in bytes of a whole variable that is not open-ended.
fn size(unit: &Unit, place: &Place) -> Expr {
    let var = &unit.vars[place.var];
    if let Some(bytes) = var.bytes() {
        return Expr::long(bytes as i64);
    }
    let long = |kind| Expr { ty: Type::LONG, kind };
    let element =
        var.element_bytes().map_or(long(ExprKind::Len(place.var)), |bytes| Expr::long(bytes as i64));
    (0..var.dims.len()).fold(element, |size, dim| {
        let [upper, lower] =
            [Side::Upper, Side::Lower].map(|side| long(ExprKind::Bound(place.var, dim, side)));
        let extent = Expr::binary(BinaryOp::Add, Expr::binary(BinaryOp::Sub, upper, lower), Expr::long(1));
        Expr::binary(
            BinaryOp::Mul,
            size,
            Expr::intrinsic(Type::LONG, Intrinsic::Max, vec![extent, Expr::long(0)]),
        )
    })
}

/// Only a variable with storage of its own is noted: a dummy lies within one that was.
fn note_extent(unit: &Unit, place: &Place, span: Span) -> Option<Stmt> {
    let args = || vec![Arg::Ref(Place::of(place.var)), Arg::Value(size(unit, place))];
    let borrowed = matches!(unit.vars[place.var].storage, Storage::Dummy | Storage::View | Storage::Value);
    (!borrowed).then(|| runtime(span, &library::HOST_EXTENT, args()))
}

fn host_call(unit: &mut Unit, call: Call, span: Span, sources: &Sources, out: &mut Block) {
    let here = unit.new_temporary("host", Type::BOOL);
    let ask = Call { callee: Callee::Runtime(&library::HOST_HERE), args: Vec::new(), result: Some(here) };
    // An element may be the start of a vector, so all of its array is sent.
    let mut changed: Vec<_> = places(&call).map(|place| place.var).chain(call.result).collect();
    changed.sort();
    changed.dedup();
    out.push(Stmt::new(span, StmtKind::Call(ask)));
    let guarded = flushed(Stmt::new(span, StmtKind::Call(call)));
    out.push(Stmt::new(span, StmtKind::If(unit.load(here), guarded.into(), Block::new())));
    for place in changed.into_iter().map(Place::of) {
        let var = &unit.vars[place.var];
        out.push(if is_open_ended(var) {
            let (file, (line, _)) = (sources.origin(span), sources.line_column(span));
            let unknown = format!("{file}:{line}: the size of `{}` is not known, so a HOST routine cannot hand it back; declare its last extent", var.name);
            runtime(span, &library::HOST_SHARE_REST, vec![Arg::Ref(place), Arg::Text(Text::Literal(unknown.into_bytes()))])
        } else {
            let bytes = size(unit, &place);
            runtime(span, &library::HOST_SHARE, vec![Arg::Ref(place), Arg::Value(bytes)])
        });
    }
}
