//! Says what a test in a loop, or in a routine that it calls, comes to in terms that hold before the loop.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use oxyc_ir::visit::{self, Part};
use oxyc_ir::{
    Arg, BinaryOp, Call, Callee, Const, Expr, ExprKind, Intrinsic, Place, Stmt, StmtKind, Storage, Text,
    Type, UnaryOp, Unit, UnitId, VarId, build, fold, library,
};

use crate::alias_classes::Loc;
use crate::instance::Instance;

/// A value is followed through this many assignments and function results.
const DEEPEST: usize = 6;

/// What a dummy stands for, in the terms of the loop's unit.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Binding {
    Value(Expr),
    /// The element at which a vector starts.
    Vector(Place),
    Procedure(UnitId),
}

pub type Bindings = BTreeMap<VarId, Binding>;

/// The loop's body, or one call of a routine.
pub struct Frame<'p> {
    pub unit: UnitId,
    /// `None` in the loop itself.
    bindings: Option<Bindings>,
    /// The local scalars that only one statement writes, and always before they are read.
    definitions: HashMap<VarId, &'p Stmt>,
}

impl Frame<'_> {
    pub fn is_loop(&self) -> bool {
        self.bindings.is_none()
    }

    fn binding(&self, var: VarId) -> Option<&Binding> {
        self.bindings.as_ref()?.get(&var)
    }

    pub fn procedure(&self, callee: &Callee) -> Option<UnitId> {
        match callee {
            Callee::Unit(unit) => Some(*unit),
            Callee::Dummy(var) if let Some(Binding::Procedure(unit)) = self.binding(*var) => Some(*unit),
            _ => None,
        }
    }
}

pub struct Values<'a, 'p> {
    /// The loop's unit.
    pub instance: &'a Instance<'a, 'p>,
    /// What the loop is known to write there.
    pub changing: &'a BTreeSet<Loc>,
}

impl<'p> Values<'_, 'p> {
    fn unit(&self, id: UnitId) -> &'p Unit {
        &self.instance.effects.program.units[id]
    }

    /// `exposed` is what an iteration may read before it has written it.
    pub fn of_loop(&self, body: &'p [Stmt], exposed: &BTreeSet<Loc>) -> Frame<'p> {
        self.frame(self.instance.id, body, None, |var| exposed.contains(&Loc::Var(var)))
    }

    pub fn of_call(&self, unit: UnitId, bindings: Bindings) -> Frame<'p> {
        let unset = &self.instance.effects[unit].unset;
        self.frame(unit, &self.unit(unit).body, Some(bindings), |var| unset.contains(&var))
    }

    fn frame(
        &self,
        unit: UnitId,
        body: &'p [Stmt],
        bindings: Option<Bindings>,
        is_exposed: impl Fn(VarId) -> bool,
    ) -> Frame<'p> {
        let mut writers: HashMap<VarId, Option<&Stmt>> = HashMap::new();
        visit::stmts(body, &mut |stmt| {
            for loc in self.instance.effects.of_stmt(unit, stmt).writes {
                if let Loc::Var(var) = loc {
                    writers.entry(var).and_modify(|only| *only = None).or_insert(Some(stmt));
                }
            }
        });
        let is_plain = |var: VarId| {
            let declared = &self.unit(unit).vars[var];
            declared.storage == Storage::Local && !declared.is_array() && !is_exposed(var)
        };
        let definitions =
            writers.into_iter().filter_map(|(var, only)| Some((var, only.filter(|_| is_plain(var))?)));
        Frame { unit, bindings, definitions: definitions.collect() }
    }

    pub fn bindings(&self, frame: &Frame, call: &Call, callee: UnitId) -> Bindings {
        self.bind(frame, call, callee, 0)
    }

    fn bind(&self, frame: &Frame, call: &Call, callee: UnitId, depth: usize) -> Bindings {
        let (caller, declared) = (self.unit(frame.unit), self.unit(callee));
        let bind = |arg: &Arg, param: VarId| {
            let dummy = &declared.vars[param];
            let is_written = self.instance.effects[callee].written.contains(&Loc::Var(param));
            match arg {
                Arg::Procedure(passed, None) => frame.procedure(passed).map(Binding::Procedure),
                Arg::Ref(place) if caller.vars[place.var].ty != dummy.ty || !dummy.ty.is_value() => None,
                Arg::Ref(place) => {
                    let mut first = place.clone();
                    if place.is_whole() {
                        let lower = caller.vars[place.var]
                            .dims
                            .iter()
                            .map(|dim| dim.lower.as_const().map(|_| dim.lower.clone()));
                        first.set_subscripts(lower.collect::<Option<_>>()?);
                    }
                    match dummy.dims.len() {
                        0 => self.value(frame, &Expr::load(dummy.ty, first), depth).map(Binding::Value),
                        1 if !first.is_whole() => self.place(frame, &first, depth).map(Binding::Vector),
                        _ => None,
                    }
                }
                Arg::Temp(value) | Arg::Value(value)
                    if value.ty == dummy.ty && !dummy.is_array() && !is_written =>
                {
                    self.value(frame, value, depth).map(Binding::Value)
                }
                _ => None,
            }
        };
        call.args
            .iter()
            .zip(&declared.params)
            .filter_map(|(arg, &param)| Some((param, bind(arg, param)?)))
            .collect()
    }

    pub fn constant(&self, frame: &Frame, value: &Expr) -> Option<i64> {
        self.value(frame, value, 0)?.as_int()
    }

    /// A test that is safe to make before the loop. If it holds there, the condition has this outcome all through.
    pub fn ensuring(&self, frame: &Frame, condition: &Expr, outcome: bool) -> Option<Expr> {
        self.ensure(frame, condition, outcome, 0)
    }

    fn ensure(&self, frame: &Frame, condition: &Expr, outcome: bool, depth: usize) -> Option<Expr> {
        match &condition.kind {
            ExprKind::Unary(UnaryOp::Not, inner) => self.ensure(frame, inner, !outcome, depth),
            ExprKind::Convert(inner) if matches!(inner.ty, Type::Logical(_)) => {
                self.ensure(frame, inner, outcome, depth)
            }
            ExprKind::Binary(op @ (BinaryOp::And | BinaryOp::Or), a, b) => {
                let sides = [a, b].map(|side| self.ensure(frame, side, outcome, depth));
                let is_sure = |test: &Expr| *test == Expr::bool(true);
                if (*op == BinaryOp::And) == outcome {
                    let both: Vec<Expr> = sides.into_iter().collect::<Option<_>>()?;
                    return Some(build::all(both.into_iter().filter(|test| !is_sure(test))));
                }
                let either: Vec<Expr> = sides.into_iter().flatten().collect();
                (!either.is_empty())
                    .then(|| if either.iter().any(is_sure) { Expr::bool(true) } else { build::any(either) })
            }
            ExprKind::Load(place)
                if let Some(Stmt { kind: StmtKind::Assign(_, value), .. }) =
                    frame.definitions.get(&place.var)
                    && depth < DEEPEST =>
            {
                self.ensure(frame, value, outcome, depth + 1)
            }
            _ => {
                let value = fold::convert(self.value(frame, condition, depth)?, Type::BOOL);
                let mut tests = self.preconditions(&value)?;
                tests.push(if outcome { value } else { fold::not(value) });
                tests.retain(|test| *test != Expr::bool(true));
                (!tests.contains(&Expr::bool(false))).then(|| build::all(tests))
            }
        }
    }

    /// What must hold, in this order, for an expression of the loop's unit to stay in its arrays and not to trap.
    fn preconditions(&self, value: &Expr) -> Option<Vec<Expr>> {
        let (unit, mut tests) = (self.instance.unit(), Vec::new());
        let at_most = |a: Expr, b: Expr| {
            Some(fold::binary(BinaryOp::Le, fold::convert(a, Type::LONG), fold::convert(b, Type::LONG)))
        };
        visit::exprs(Part::Expr(value), &mut |part| match &part.kind {
            ExprKind::Load(place) => {
                let descriptor = unit.descriptor(place.var);
                for (dim, index) in place.subscripts().iter().enumerate() {
                    tests.push(at_most(descriptor.lower(dim), index.clone()));
                    tests.push(match descriptor.upper(dim) {
                        Some(upper) => at_most(index.clone(), upper),
                        // Nothing says where an assumed size ends, but an element that is named outright is there.
                        None => index.as_int().map(|_| Expr::bool(true)),
                    });
                }
            }
            ExprKind::Binary(BinaryOp::Div, _, divisor) => {
                tests.push(at_most(Expr::long(1), (**divisor).clone()))
            }
            ExprKind::Intrinsic(Intrinsic::Mod, operands) => {
                tests.push(at_most(Expr::long(1), operands[1].clone()))
            }
            _ => {}
        });
        tests.into_iter().collect()
    }

    /// Reals are only compared, since a copy of their arithmetic may be fused or rounded in another way.
    fn value(&self, frame: &Frame, expr: &Expr, depth: usize) -> Option<Expr> {
        let program = self.instance.effects.program;
        let of = |operand: &Expr| self.value(frame, operand, depth);
        let is_exact = || expr.ty.is_int() && !program.units.values().any(|unit| unit.flags.checks_overflow);
        let is_logical = matches!(expr.ty, Type::Logical(_));
        Some(match &expr.kind {
            ExprKind::Const(_) => expr.clone(),
            _ if matches!(expr.ty, Type::Real(_) | Type::Complex(_)) && program.has_traps() => return None,
            ExprKind::Load(place) if let Some(stmt) = frame.definitions.get(&place.var) => {
                self.defined(frame, place.var, stmt, depth + 1)?
            }
            ExprKind::Load(place) if let Some(Binding::Value(value)) = frame.binding(place.var) => {
                value.clone()
            }
            ExprKind::Load(place) => Expr::load(expr.ty, self.place(frame, place, depth)?),
            ExprKind::Unary(UnaryOp::Not, operand) => fold::not(of(operand)?),
            ExprKind::Unary(UnaryOp::Neg, operand) if is_exact() => fold::negate(of(operand)?),
            ExprKind::Convert(operand) if !expr.ty.is_int() || operand.ty.is_int() => {
                fold::convert(of(operand)?, expr.ty)
            }
            ExprKind::Binary(op, a, b) if is_logical || is_exact() && *op != BinaryOp::Pow => {
                fold::binary(*op, of(a)?, of(b)?)
            }
            ExprKind::Intrinsic(function, operands) if is_exact() => {
                fold::intrinsic(expr.ty, *function, operands.iter().map(of).collect::<Option<_>>()?)
            }
            ExprKind::Runtime(function, args) if **function == library::TEXT_COMPARE => {
                let args = args.iter().map(|arg| self.text(frame, arg, depth).map(Arg::Text));
                Expr { ty: expr.ty, kind: ExprKind::Runtime(function, args.collect::<Option<_>>()?) }
            }
            _ => return None,
        })
    }

    fn defined(&self, frame: &Frame, var: VarId, stmt: &Stmt, depth: usize) -> Option<Expr> {
        match &stmt.kind {
            _ if depth > DEEPEST => None,
            StmtKind::Assign(place, value) if place.is_whole() => self.value(frame, value, depth),
            StmtKind::Call(call) if call.result == Some(var) => {
                let callee = frame.procedure(&call.callee)?;
                let result = self.unit(callee).load(self.unit(callee).result?);
                (result.ty == self.unit(frame.unit).vars[var].ty).then_some(())?;
                self.value(&self.of_call(callee, self.bind(frame, call, callee, depth)), &result, depth)
            }
            _ => None,
        }
    }

    fn text(&self, frame: &Frame, arg: &Arg, depth: usize) -> Option<Text> {
        let Arg::Text(text) = arg else { return None };
        let scalar = |place: &Place| self.place(frame, place, depth).filter(Place::is_whole);
        match text {
            Text::Literal(_) => Some(text.clone()),
            Text::Place(place) => scalar(place).map(Text::Place),
            Text::Substring(place, first, last) => {
                let length = self.unit(frame.unit).vars[place.var].element_bytes()? as i64;
                (first.as_int()? >= 1 && last.as_int()? <= length).then_some(())?;
                Some(Text::Substring(scalar(place)?, first.clone(), last.clone()))
            }
        }
    }

    /// The same storage, as the loop's unit names it.
    fn place(&self, frame: &Frame, place: &Place, depth: usize) -> Option<Place> {
        let (instance, declared) = (self.instance, &self.unit(frame.unit).vars[place.var]);
        let subscripts = place.subscripts().iter().map(|index| self.value(frame, index, depth));
        let mut subscripts: Vec<Expr> =
            subscripts.collect::<Option<_>>().filter(|_| !place.has_component())?;
        let moved = |index: &Expr, from: &Expr, to: &Expr| {
            let Const::Int(from) = from.as_const()? else { return None };
            let [index, to] = [index, to].map(|part| fold::convert(part.clone(), Type::LONG));
            Some(build::add(index, build::plus(to, from.checked_neg()?)))
        };
        let var = match (instance.effects.classes.loc(frame.unit, place.var), frame.binding(place.var)) {
            _ if frame.is_loop() => place.var,
            (Loc::Class(class), _) => {
                let var = instance.var_like(class, declared)?;
                let dims = declared.dims.iter().zip(&instance.unit().vars[var].dims);
                for (index, (from, to)) in
                    subscripts.iter_mut().zip(dims).filter(|(_, (from, to))| from != to)
                {
                    *index = moved(index, &from.lower, &to.lower)?;
                }
                var
            }
            (_, Some(Binding::Vector(first))) => {
                let index = moved(subscripts.first()?, &declared.dims[0].lower, &first.subscripts()[0])?;
                subscripts = [&[index], &first.subscripts()[1..]].concat();
                first.var
            }
            _ => return None,
        };
        (!self.changing.contains(&instance.loc(var))).then(|| Place::element(var, subscripts).at(place.span))
    }
}
