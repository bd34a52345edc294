//! Statements. Every jump goes forward, and becomes a `break` or a `continue`.

use std::collections::HashMap;
use std::ops::Range;

use oxyc_ir::visit::{self, Part};
use oxyc_ir::{
    Arg, BinaryOp, Call, Callee, Do, Expr, ExprKind, LabelId, Place, Stmt, StmtKind, Type, Var, VarId,
};
use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::Lifetime;

use super::call::Returned;
use super::data::{self, is_logical};
use super::dopes::methods::root;
use super::emitter::is_for_speed;
use super::expression::convert;
use super::function::{Frame, Function, Jump};
use super::names::spelling;
use super::phases;
use oxyc_passes::convention::returned;
use oxyc_passes::integers::needs_care;
use oxyc_passes::structure::{label_of, targets};

fn is_loop(stmt: &Stmt) -> bool {
    matches!(stmt.kind, StmtKind::Do(_) | StmtKind::While(..))
}

/// One block, with the first statement that needs a labelled block to reach each of its labels.
struct Sequence<'s> {
    stmts: &'s [Stmt],
    first_jump: HashMap<LabelId, usize>,
}

impl Sequence<'_> {
    fn jump_to(&self, position: usize) -> Option<usize> {
        self.first_jump.get(&label_of(&self.stmts[position])?).copied().filter(|&first| first < position)
    }
}

impl Function<'_, '_> {
    pub fn block(&mut self, stmts: &[Stmt]) -> TokenStream {
        let mut first_jump = HashMap::new();
        if stmts.iter().any(|stmt| label_of(stmt).is_some()) {
            for (position, stmt) in stmts.iter().enumerate() {
                let exit = stmts.get(position + 1).and_then(label_of).filter(|_| is_loop(stmt));
                for label in
                    targets(std::slice::from_ref(stmt)).into_iter().filter(|&label| Some(label) != exit)
                {
                    first_jump.entry(label).or_insert(position);
                }
            }
        }
        self.range(&Sequence { stmts, first_jump }, 0..stmts.len())
    }

    fn range(&mut self, sequence: &Sequence, range: Range<usize>) -> TokenStream {
        // Each outermost labelled block ends at a label, and starts before every jump to one inside it.
        let mut blocks: Vec<Range<usize>> = Vec::new();
        for position in range.clone().rev() {
            match (sequence.jump_to(position), blocks.last_mut()) {
                (Some(first), Some(around)) if around.start < position => {
                    around.start = around.start.min(first)
                }
                (Some(first), _) => blocks.push(first..position),
                (None, _) => {}
            }
        }
        let (mut out, mut position) = (TokenStream::new(), range.start);
        for block in blocks.into_iter().rev() {
            out.extend(self.run(sequence.stmts, position..block.start));
            let label = label_of(&sequence.stmts[block.end]).expect("the block ends at a label");
            let stem = self.unit.labels[label].map_or("skip".to_owned(), |number| format!("to_{number}"));
            self.jumps.insert(label, Jump::Break(self.frames.len()));
            position = block.end;
            out.extend(self.framed(stem, false, |this| {
                let inside = this.range(sequence, block);
                quote!({ #inside })
            }));
        }
        out.extend(self.run(sequence.stmts, position..range.end));
        out
    }

    /// A loop or block, with a label if a jump needs one.
    fn framed(
        &mut self,
        stem: String,
        is_loop: bool,
        inside: impl FnOnce(&mut Self) -> TokenStream,
    ) -> TokenStream {
        self.frames.push(Frame { stem, label: None, is_loop });
        let inside = inside(self);
        let label = self.frames.pop().and_then(|frame| frame.label).map(|label| quote!(#label:));
        quote!(#label #inside)
    }

    fn lifetime(&mut self, stem: &str) -> Lifetime {
        Lifetime::new(&format!("'{}", spelling(&self.labels.fresh(stem))), Span::call_site())
    }

    fn jump(&mut self, label: LabelId) -> TokenStream {
        let (keyword, depth) = match self.jumps[&label] {
            Jump::Break(depth) => (quote!(break), depth),
            Jump::Continue(depth) => (quote!(continue), depth),
        };
        if depth + 1 == self.frames.len() && self.frames[depth].is_loop {
            return keyword;
        }
        if self.frames[depth].label.is_none() {
            self.frames[depth].label = Some(self.lifetime(&self.frames[depth].stem.clone()));
        }
        let label = &self.frames[depth].label;
        quote!(#keyword #label)
    }

    /// Statements that need no labelled block among themselves.
    fn run(&mut self, stmts: &[Stmt], range: Range<usize>) -> TokenStream {
        let mut out = TokenStream::new();
        for position in range.clone() {
            let (stmt, next) = (&stmts[position], stmts.get(position + 1));
            if label_of(stmt).is_some() {
                continue;
            }
            self.span = if stmt.span == Default::default() { self.unit.span } else { stmt.span };
            let comments = self.comments.take(stmt.span);
            if !comments.is_empty() {
                out.extend([self.layout.blank(), self.comment(&comments)]);
            }
            out.extend(self.origin());
            let code = match &stmt.kind {
                StmtKind::Call(_) if let Some((run, call)) = self.run_of(stmt) => quote!(let #run = #call;),
                StmtKind::Call(call) => {
                    self.call_statement(stmt, call, next.filter(|_| position + 1 < range.end))
                }
                StmtKind::ParBlock(body) => self.phase(body),
                StmtKind::Do(_) if let Some(kernel) = self.kernel(stmt) => {
                    self.enclose(kernel, |this| this.repetition(stmt, None))
                }
                _ if is_loop(stmt) => self.repetition(stmt, next),
                _ => self.statement(stmt),
            };
            out.extend([std::mem::take(&mut self.preceding), code]);
        }
        out
    }

    /// The symbol handler or the executor of a shared loop, as a labelled block of its own.
    fn phase(&mut self, body: &[Stmt]) -> TokenStream {
        let name = phases::name(body);
        let is_inner = self.frames.iter().any(|frame| frame.stem == name);
        let label = if is_inner {
            self.lifetime(name)
        } else {
            Lifetime::new(&format!("'{name}"), Span::call_site())
        };
        self.frames.push(Frame { stem: name.to_owned(), label: None, is_loop: false });
        let code = self.nested(|this| this.block(body));
        self.frames.pop();
        quote!(#label: { #code })
    }

    /// The pattern for a run of iterations that the statement declares, and the call that gives the run.
    fn run_of(&mut self, stmt: &Stmt) -> Option<(TokenStream, TokenStream)> {
        let vars = phases::run_variables(stmt).filter(|vars| self.scopes.declares(stmt, vars[0]))?;
        let (function, args) = phases::runtime_call(stmt)?;
        let names = vars.map(|var| match self.scopes.mentions(var) {
            1 => quote!(_),
            _ => {
                let (mutable, name) =
                    ((self.scopes.assignments(var) > 0).then(|| quote!(mut)), &self.names[var]);
                quote!(#mutable #name)
            }
        });
        let args = self.runtime_arguments(function, &args[..args.len() - vars.len()]);
        let function = self.shared.boundary.run_giver(function);
        Some((quote!((#(#names),*)), quote!(#function(#(#args),*))))
    }

    /// Emits the blocks of a compound statement, keeping what must precede it out of them.
    fn nested<T>(&mut self, inside: impl FnOnce(&mut Self) -> T) -> T {
        let preceding = std::mem::take(&mut self.preceding);
        let code = inside(self);
        self.preceding = preceding;
        code
    }

    fn statement(&mut self, stmt: &Stmt) -> TokenStream {
        oxyc_ir::progress::reached(stmt.span);
        match &stmt.kind {
            StmtKind::Assign(..) if let Some(step) = self.extreme_step(stmt) => step,
            StmtKind::Assign(place, value) => self.assignment(stmt, place, value),
            StmtKind::If(condition, then, otherwise) => {
                let condition = self.value(condition);
                let (then, rest) = self.nested(|this| (this.block(then), this.block(otherwise)));
                let is_chain = matches!(otherwise[..], [Stmt { kind: StmtKind::If(..), .. }]);
                match rest.clone().into_iter().next() {
                    None => quote!(if #condition { #then }),
                    Some(first) if is_chain && first.to_string() == "if" => {
                        quote!(if #condition { #then } else #rest)
                    }
                    Some(_) => quote!(if #condition { #then } else { #rest }),
                }
            }
            StmtKind::Goto(label) => {
                let jump = self.jump(*label);
                quote!(#jump;)
            }
            StmtKind::Switch(value, cases) => {
                let mut arms: Vec<(LabelId, Vec<TokenStream>)> = Vec::new();
                for &(number, label) in cases {
                    let number = proc_macro2::Literal::i64_unsuffixed(number);
                    match arms.iter_mut().find(|(other, _)| *other == label) {
                        Some((_, numbers)) => numbers.push(quote!(#number)),
                        None => arms.push((label, vec![quote!(#number)])),
                    }
                }
                let value = self.typed(value);
                let arms = arms.into_iter().map(|(label, numbers)| {
                    let jump = self.jump(label);
                    quote!(#(#numbers)|* => #jump,)
                });
                quote!(match #value { #(#arms)* _ => {} })
            }
            StmtKind::Return => {
                let value = self.result();
                quote!(return #value;)
            }
            StmtKind::Bind(var, place) => {
                let view = self.view(*var, place);
                self.define(stmt, *var, view, None)
            }
            StmtKind::Allocate(var) => {
                let allocation = self.allocation(*var);
                self.define(stmt, *var, allocation, None)
            }
            kind => unreachable!("no directive is left, and loops and calls are emitted apart: {kind:?}"),
        }
    }

    fn define(
        &mut self,
        stmt: &Stmt,
        var: VarId,
        value: TokenStream,
        ty: Option<TokenStream>,
    ) -> TokenStream {
        let name = &self.names[var];
        if !self.scopes.declares(stmt, var) {
            return quote!(#name = #value;);
        }
        let (mutable, ty) = (self.mutability(var, 1), ty.map(|ty| quote!(: #ty)));
        quote!(let #mutable #name #ty = #value;)
    }

    fn store(&mut self, stmt: &Stmt, place: &Place, value: TokenStream) -> TokenStream {
        if place.is_whole() && self.scopes.declares(stmt, place.var) && !self.is_shared(place.var) {
            let ty = (!self.unit.vars[place.var].ty.is_record()).then(|| self.scalar_type(place.var));
            return self.define(stmt, place.var, value, ty);
        }
        let target = self.store_target(place);
        match () {
            () if !self.is_plain(place) => quote!(#target.set(#value);),
            // `rustc` warns of a variable or a field that is assigned to itself.
            () if (place.is_whole() || place.has_component()) && target.to_string() == value.to_string() => {
                TokenStream::new()
            }
            () => quote!(#target = #value;),
        }
    }

    fn store_target(&mut self, place: &Place) -> TokenStream {
        self.borrow(root(place));
        let target = self.target(place);
        self.borrowed.clear();
        target
    }

    fn assignment(&mut self, stmt: &Stmt, place: &Place, value: &Expr) -> TokenStream {
        if let ExprKind::Binary(op, left, right) = &value.kind
            && matches!(&left.kind, ExprKind::Load(same) if same == place)
            && matches!(value.ty, Type::Int(_) | Type::Real(..=8))
            && self.is_plain(place)
            && !(*op == BinaryOp::Div && needs_care(right))
            && !(self.unit.flags.checks_overflow || self.shared.has_traps)
            && let Some(op) = compound(*op)
        {
            let (value, target) = (self.value(right), self.store_target(place));
            return quote!(#target #op #value;);
        }
        let value = if self.is_bool(place.var) { self.value(value) } else { self.stored(value, false) };
        self.store(stmt, place, value)
    }

    fn call_statement(&mut self, stmt: &Stmt, call: &Call, next: Option<&Stmt>) -> TokenStream {
        let Returned { code, is_bool } = self.call(call);
        let Some(result) = returned(self.unit, call.result) else {
            return quote!(#code;);
        };
        let Var { ty, temporary, .. } = self.unit.vars[result];
        if temporary && matches!(call.callee, Callee::Runtime(_)) && self.scopes.mentions(result) == 1 {
            return quote!(#code;);
        }
        let code = match (is_bool, self.is_bool(result)) {
            (true, false) if is_logical(ty) => convert(code, ty, Type::Int(ty.bytes() as u8)),
            (false, true) => quote!((#code != 0)),
            _ => code,
        };
        if next.is_some_and(|next| self.can_fold(stmt, call, result, next)) {
            self.folded = Some((result, code));
            return TokenStream::new();
        }
        self.store(stmt, &Place::of(result), code)
    }

    /// Whether the call can be made where the next statement reads its result, with the same effect.
    fn can_fold(&self, stmt: &Stmt, call: &Call, result: VarId, next: &Stmt) -> bool {
        let (value, target) = match &next.kind {
            StmtKind::Assign(place, value) => (value, Some(place)),
            StmtKind::If(condition, ..) => (condition, None),
            StmtKind::Call(Call { callee: Callee::Runtime(_), args, result: None }) => match &args[..] {
                [Arg::Value(value)] => (value, None),
                _ => return false,
            },
            _ => return false,
        };
        let mut read = Vec::new();
        let subscripts = target.into_iter().flat_map(Place::indices);
        subscripts.chain([value]).for_each(|expr| visit::vars(Part::Expr(expr), &mut |var| read.push(var)));
        let is_untouched = |&var: &VarId| {
            let is_passed = call.args.iter().any(|arg| arg.place().is_some_and(|place| place.var == var));
            !(self.is_shared(var) || (is_passed && self.shared.sharing.of(self.id, var).lent))
        };
        self.unit.vars[result].temporary
            && self.scopes.declares(stmt, result)
            && self.scopes.mentions(result) == 2
            && is_always_read(value, result)
            && read.iter().all(is_untouched)
    }

    /// A loop, from which `break` reaches the label that comes next.
    fn repetition(&mut self, stmt: &Stmt, next: Option<&Stmt>) -> TokenStream {
        let exit = next.and_then(label_of);
        let outer = exit.and_then(|exit| self.jumps.insert(exit, Jump::Break(self.frames.len())));
        let code = match &stmt.kind {
            StmtKind::Do(counted) => self.with_keys(counted, |this| this.counted(stmt, counted)),
            StmtKind::While(condition, body) => {
                let test = if *condition == Expr::bool(true) {
                    quote!(loop)
                } else if let Some((run, call)) = self.run_of(stmt) {
                    quote!(while let Some(#run) = #call)
                } else {
                    let condition = self.value(condition);
                    self.borrowed.clear();
                    quote!(while #condition)
                };
                self.framed("repeat".to_owned(), true, |this| {
                    let body = this.loop_body(body);
                    quote!(#test { #body })
                })
            }
            _ => unreachable!("it is a loop"),
        };
        self.jumps.extend(exit.zip(outer));
        code
    }

    /// The body of the innermost frame, whose last label is reached by `continue`.
    fn loop_body(&mut self, mut body: &[Stmt]) -> TokenStream {
        while let [rest @ .., Stmt { kind: StmtKind::Label(label), .. }] = body {
            self.jumps.insert(*label, Jump::Continue(self.frames.len() - 1));
            body = rest;
        }
        self.nested(|this| this.block(body))
    }

    fn step(&mut self, step: &Expr) -> TokenStream {
        if step.as_int().is_some_and(|step| step != 0) {
            return self.value(step);
        }
        let (step, line) = (self.typed(step), self.line());
        quote!(#step.as_step(#line))
    }

    fn counted(&mut self, stmt: &Stmt, counted: &Do) -> TokenStream {
        let Do { var, start, end, step, body, .. } = counted;
        let (name, counter) = (self.names[*var].clone(), Place::of(*var));
        let stem = format!("do_{}", spelling(&name));
        let by = |step_code: &TokenStream| (step.as_int() != Some(1)).then(|| quote!(.by(#step_code)));
        let is_lent = self.shared.sharing.of(self.id, *var).lent;
        if self.scopes.declares_counter(stmt) && is_for_speed(self.unit) && !is_lent {
            let [start, end, step] = [start, end, step].map(|part| part.clone().to(Type::LONG));
            let (first, last, by) = (self.typed(&start), self.value(&end), by(&self.step(&step)));
            self.wide_counters.push(*var);
            let code = self.framed(stem, true, |this| {
                let body = this.loop_body(body);
                quote!(for #name in #first.to(#last) #by { #body })
            });
            self.wide_counters.pop();
            return code;
        }
        if self.scopes.declares_counter(stmt) {
            let first = if end.as_int().is_some() { self.typed(start) } else { self.value(start) };
            let (last, by) = (self.value(end), by(&self.step(step)));
            let mutable = is_lent.then(|| quote!(mut));
            return self.framed(stem, true, |this| {
                let body = this.loop_body(body);
                quote!(for #mutable #name in #first.to(#last) #by { #body })
            });
        }

        // The variable outlives the loop, so it is stepped by hand.
        let is_steady = end.as_var().is_some_and(|last| last != *var && !self.is_shared(last));
        let mut once = |expr: &Expr, role: &str| match expr.kind {
            _ if is_steady && role == "last" => self.value(expr),
            ExprKind::Const(value) if role == "last" || expr.as_int() != Some(0) => {
                data::constant(expr.ty, value, false)
            }
            _ => {
                let value = if role == "step" { self.step(expr) } else { self.value(expr) };
                let name = self.locals.fresh(&format!("{}_{role}", spelling(&name)));
                self.preceding.extend(quote!(let #name = #value;));
                quote!(#name)
            }
        };
        let (last, increment) = (once(end, "last"), once(step, "step"));
        let first = self.value(start);
        let begin = self.store(stmt, &counter, first);
        let (current, by) = (self.held(&counter), by(&increment));
        let advance = if self.is_shared(*var) {
            quote!(#name.set(#current + #increment);)
        } else {
            quote!(#current += #increment;)
        };
        let code = self.framed(stem, true, |this| {
            let body = this.nested(|this| this.block(body));
            quote!(for _ in #current.to(#last) #by { #body #advance })
        });
        quote!(#begin #code)
    }
}

fn compound(op: BinaryOp) -> Option<TokenStream> {
    match op {
        BinaryOp::Add => Some(quote!(+=)),
        BinaryOp::Sub => Some(quote!(-=)),
        BinaryOp::Mul => Some(quote!(*=)),
        BinaryOp::Div => Some(quote!(/=)),
        _ => None,
    }
}

/// Whether evaluating the expression is sure to read the scalar.
fn is_always_read(expr: &Expr, var: VarId) -> bool {
    match &expr.kind {
        ExprKind::Load(place) => place.var == var,
        ExprKind::Select(first, ..) | ExprKind::Binary(BinaryOp::And | BinaryOp::Or, first, _) => {
            is_always_read(first, var)
        }
        ExprKind::Binary(BinaryOp::Pow, _, exponent) if exponent.as_int() == Some(0) => false,
        _ => visit::operands(expr)
            .into_iter()
            .any(|part| matches!(part, Part::Expr(inner) if is_always_read(inner, var))),
    }
}
