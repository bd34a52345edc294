//! Walks over the IR. Each comes in a reading and a rewriting form.

use std::collections::BTreeSet;

use super::{
    Arg, Block, Callee, Expr, ExprKind, Place, Section, Sharing, Stmt, StmtKind, Subscript, Text, VarId,
};

macro_rules! walks {
    ($stmts:ident, $parts:ident, $operands:ident, $exprs:ident, $places:ident, $arg:ident, $part:ident,
     $blocks:ident, $iter:ident, $indices:ident, $($mut:ident)?; $($life:lifetime)?) => {
        /// An expression, or a place that a statement assigns or passes or an expression reads.
        pub enum $part<'a> {
            Expr(&'a $($mut)? Expr),
            Place(&'a $($mut)? Place),
        }

        /// Every statement of a block and of the blocks in it, outer ones first.
        pub fn $stmts<$($life)?>(block: &$($life)? $($mut)? [Stmt], f: &mut impl FnMut(&$($life)? $($mut)? Stmt)) {
            for stmt in block {
                f(stmt);
                for inner in stmt.$blocks() {
                    $stmts(inner, f);
                }
            }
        }

        fn $arg<'a>(arg: &'a $($mut)? Arg, found: &mut Vec<$part<'a>>) {
            match arg {
                Arg::Ref(place) | Arg::Text(Text::Place(place)) => found.push($part::Place(place)),
                Arg::Temp(value) | Arg::Value(value) | Arg::Procedure(_, Some(value)) => found.push($part::Expr(value)),
                Arg::Text(Text::Substring(place, first, last)) => {
                    found.extend([$part::Place(place), $part::Expr(first), $part::Expr(last)]);
                }
                Arg::Words(words) => found.extend(words.$iter().map($part::Expr)),
                Arg::Text(Text::Literal(_)) | Arg::Bytes(_) | Arg::Procedure(_, None) => {}
            }
        }

        /// What a statement holds directly: nothing of its blocks, or of a loop's directive.
        pub fn $parts(stmt: &$($mut)? Stmt) -> Vec<$part<'_>> {
            let mut found = Vec::new();
            let mut sections = Vec::new();
            match &$($mut)? stmt.kind {
                StmtKind::Assign(place, value) => found.extend([$part::Expr(value), $part::Place(place)]),
                StmtKind::Call(call) => call.args.$iter().for_each(|arg| $arg(arg, &mut found)),
                StmtKind::If(value, ..) | StmtKind::While(value, _) | StmtKind::Switch(value, _) => {
                    found.push($part::Expr(value));
                }
                StmtKind::Do(counted) => {
                    let super::Do { start, end, step, .. } = &$($mut)? **counted;
                    found.extend([start, end, step].map($part::Expr));
                }
                StmtKind::Bind(_, place) => found.push($part::Place(place)),
                StmtKind::On(section, _) => sections.push(section),
                StmtKind::Broadcast(list) | StmtKind::Distribute(list) => sections.extend(list),
                StmtKind::Label(_) | StmtKind::Goto(_) | StmtKind::Return | StmtKind::Allocate(_) | StmtKind::ParBlock(_) => {}
            }
            for subscript in sections.into_iter().flat_map(|section| section.subscripts.$iter()) {
                match subscript {
                    Subscript::All => {}
                    Subscript::At(index) => found.push($part::Expr(index)),
                    Subscript::Range(first, last) => found.extend([first, last].map($part::Expr)),
                }
            }
            found
        }

        /// What an expression holds directly.
        pub fn $operands(expr: &$($mut)? Expr) -> Vec<$part<'_>> {
            match &$($mut)? expr.kind {
                ExprKind::Const(_) | ExprKind::Field(..) => Vec::new(),
                ExprKind::Load(place) => vec![$part::Place(place)],
                ExprKind::Unary(_, a) | ExprKind::Convert(a) => vec![$part::Expr(a)],
                ExprKind::Binary(_, a, b) => vec![$part::Expr(a), $part::Expr(b)],
                ExprKind::Select(a, b, c) => vec![$part::Expr(a), $part::Expr(b), $part::Expr(c)],
                ExprKind::Intrinsic(_, operands) => operands.$iter().map($part::Expr).collect(),
                ExprKind::Runtime(_, args) => {
                    let mut found = Vec::new();
                    args.$iter().for_each(|arg| $arg(arg, &mut found));
                    found
                }
            }
        }

        /// Every expression in a part, subscripts included, inner ones first.
        pub fn $exprs<$($life)?>(part: $part<$($life)?>, f: &mut impl FnMut(&$($life)? $($mut)? Expr)) {
            match part {
                $part::Expr(expr) => {
                    $operands(expr).into_iter().for_each(|operand| $exprs(operand, f));
                    f(expr);
                }
                $part::Place(place) => place.$indices().for_each(|index| $exprs($part::Expr(index), f)),
            }
        }

        /// Every place in a part, those in subscripts first.
        pub fn $places<$($life)?>(part: $part<$($life)?>, f: &mut impl FnMut(&$($life)? $($mut)? Place)) {
            match part {
                $part::Expr(expr) => $operands(expr).into_iter().for_each(|operand| $places(operand, f)),
                $part::Place(place) => {
                    place.$indices().for_each(|index| $places($part::Expr(index), f));
                    f(place);
                }
            }
        }
    };
}

impl Copy for Part<'_> {}

impl Clone for Part<'_> {
    fn clone(&self) -> Self {
        *self
    }
}

walks!(stmts, parts, operands, exprs, places, arg_parts, Part, blocks, iter, indices, ; 'ir);
walks!(stmts_mut, parts_mut, operands_mut, exprs_mut, places_mut, arg_parts_mut, PartMut, blocks_mut, iter_mut, indices_mut, mut;);

/// Every variable that a part reads, or takes the address or a field of.
pub fn vars(part: Part, f: &mut impl FnMut(VarId)) {
    match part {
        Part::Place(place) => {
            place.indices().for_each(|index| vars(Part::Expr(index), f));
            f(place.var);
        }
        Part::Expr(Expr { kind: ExprKind::Field(var, _), .. }) => f(*var),
        Part::Expr(expr) => operands(expr).into_iter().for_each(|operand| vars(operand, f)),
    }
}

/// The variables that a statement's directives name, other than in expressions.
pub fn directed(stmt: &Stmt) -> Vec<VarId> {
    let mut found: Vec<VarId> = sections(stmt).iter().map(|section| section.var).collect();
    if let StmtKind::Do(counted) = &stmt.kind {
        found.extend(counted.directive.iter().flat_map(|directive| &directive.private));
        found.extend(counted.all_reductions().flat_map(|clause| clause.indices.iter().chain([&clause.var])));
        sections(stmt).iter().flat_map(|section| &section.subscripts).for_each(|subscript| match subscript {
            Subscript::All => {}
            Subscript::At(index) => vars(Part::Expr(index), &mut |var| found.push(var)),
            Subscript::Range(first, last) => {
                [first, last].into_iter().for_each(|end| vars(Part::Expr(end), &mut |var| found.push(var)))
            }
        });
    }
    found
}

/// The sections that a statement's directive names.
pub fn sections(stmt: &Stmt) -> &[Section] {
    match &stmt.kind {
        StmtKind::Do(counted) => match counted.directive.as_ref().map(|directive| &directive.sharing) {
            Some(Sharing::On(section)) => std::slice::from_ref(section),
            _ => &[],
        },
        StmtKind::On(section, _) => std::slice::from_ref(section),
        StmtKind::Broadcast(list) | StmtKind::Distribute(list) => list,
        _ => &[],
    }
}

/// Renames every variable that a part names.
pub fn rename_part(part: PartMut, rename: &mut impl FnMut(&mut VarId)) {
    match part {
        PartMut::Place(place) => {
            rename(&mut place.var);
            place.indices_mut().for_each(|index| rename_part(PartMut::Expr(index), rename));
        }
        PartMut::Expr(Expr { kind: ExprKind::Field(var, _), .. }) => rename(var),
        PartMut::Expr(expr) => {
            operands_mut(expr).into_iter().for_each(|operand| rename_part(operand, rename))
        }
    }
}

/// Renames every variable that a statement names itself, in its directives too.
pub fn rename(stmt: &mut Stmt, rename: &mut impl FnMut(&mut VarId)) {
    match &mut stmt.kind {
        StmtKind::Do(counted) => {
            rename(&mut counted.var);
            let clauses = counted.all_reductions_mut();
            clauses
                .flat_map(|clause| clause.indices.iter_mut().chain([&mut clause.var]))
                .for_each(&mut *rename);
            counted.directive.iter_mut().flat_map(|directive| &mut directive.private).for_each(&mut *rename);
            if let Some(Sharing::On(section)) =
                counted.directive.as_mut().map(|directive| &mut directive.sharing)
            {
                rename(&mut section.var);
                let ends = section.subscripts.iter_mut().flat_map(|subscript| match subscript {
                    Subscript::All => Vec::new(),
                    Subscript::At(index) => vec![index],
                    Subscript::Range(first, last) => vec![first, last],
                });
                ends.for_each(|end| rename_part(PartMut::Expr(end), rename));
            }
        }
        StmtKind::Allocate(var) | StmtKind::Bind(var, _) | StmtKind::On(Section { var, .. }, _) => {
            rename(var)
        }
        StmtKind::Broadcast(list) | StmtKind::Distribute(list) => {
            list.iter_mut().for_each(|section| rename(&mut section.var))
        }
        StmtKind::Call(call) => {
            let passed = call.args.iter_mut().filter_map(|arg| match arg {
                Arg::Procedure(callee, _) => Some(callee),
                _ => None,
            });
            for callee in passed.chain([&mut call.callee]) {
                if let Callee::Dummy(var) = callee {
                    rename(var);
                }
            }
            call.result.iter_mut().for_each(&mut *rename);
        }
        _ => {}
    }
    parts_mut(stmt).into_iter().for_each(|part| rename_part(part, rename));
}

/// The automatic variables that a block gives storage before it names them, so that it needs nothing of what they held.
pub fn allocated(block: &[Stmt]) -> BTreeSet<VarId> {
    allocations(block).0
}

/// Those that it names first, as it does a list that grows.
pub fn reallocated(block: &[Stmt]) -> BTreeSet<VarId> {
    allocations(block).1
}

fn allocations(block: &[Stmt]) -> (BTreeSet<VarId>, BTreeSet<VarId>) {
    let (mut fresh, mut kept, mut unseen) = (BTreeSet::new(), BTreeSet::new(), BTreeSet::new());
    stmts(block, &mut |stmt| {
        if let StmtKind::Allocate(var) = stmt.kind {
            unseen.insert(var);
        }
    });
    stmts(if unseen.is_empty() { &[] } else { block }, &mut |stmt| match stmt.kind {
        StmtKind::Allocate(var) => fresh.extend(unseen.take(&var)),
        _ => parts(stmt).into_iter().for_each(|part| vars(part, &mut |var| kept.extend(unseen.take(&var)))),
    });
    (fresh, kept)
}

/// Every place that a block reads, assigns or passes.
pub fn block_places<'ir>(block: &'ir [Stmt], f: &mut impl FnMut(&'ir Place)) {
    stmts(block, &mut |stmt| parts(stmt).into_iter().for_each(|part| places(part, f)));
}

/// The same, in the same order.
pub fn block_places_mut(block: &mut [Stmt], f: &mut impl FnMut(&mut Place)) {
    stmts_mut(block, &mut |stmt| parts_mut(stmt).into_iter().for_each(|part| places_mut(part, f)));
}

/// Every expression in a block, inner ones first.
pub fn block_exprs_mut(block: &mut [Stmt], f: &mut impl FnMut(&mut Expr)) {
    stmts_mut(block, &mut |stmt| parts_mut(stmt).into_iter().for_each(|part| exprs_mut(part, f)));
}

/// Replaces each statement by what `f` adds to the new block for it, inner statements first.
pub fn rewrite(block: &mut Block, f: &mut impl FnMut(Stmt, &mut Block)) {
    for mut stmt in std::mem::take(block) {
        stmt.blocks_mut().for_each(|inner| rewrite(inner, f));
        f(stmt, block);
    }
}
