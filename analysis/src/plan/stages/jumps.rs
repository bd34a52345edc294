//! Finds the leads that need not run for every iteration, because their sequences can be jumped ahead.
//!
//! If each iteration makes the same steps of a linear congruential generator, they come to one such step. Running the
//! lead on two seeds then gives its multiplier and increment. The runtime's own generators count their draws.

use std::collections::{BTreeSet, HashMap};

use num_integer::Integer;
use oxyc_ir::{
    Arg, BinaryOp, Const, Expr, ExprKind, Intrinsic, Stmt, StmtKind, Type, UnaryOp, VarId, library, visit,
};

use super::body::Body;
use super::dealings::runtime_call;
use super::slice::Slice;
use crate::alias_classes::Loc;
use crate::cfg;

/// A seed whose values are those from `least` up to the modulus.
#[derive(Clone, Copy, PartialEq)]
pub struct Sequence {
    pub var: VarId,
    pub modulus: i128,
    /// `None` if the modulus is that of the seed's type, so that any value will do.
    pub least: Option<i64>,
}

/// `seed*s + quotient*(s/divisor) + constant`, for one value `s` of the seed.
#[derive(Clone, Copy, PartialEq)]
struct Linear {
    generation: usize,
    seed: i128,
    quotient: i128,
    divisor: i128,
    constant: i128,
    /// The bits of the narrowest type that it has been through, and whether one was real.
    bits: u32,
    is_real: bool,
}

/// Follows one seed, or the runtime's generators, through a slice.
struct Follower<'f, 'b, 'a, 'p> {
    body: &'f Body<'b, 'a, 'p>,
    generations: usize,
    found: Option<(i128, Option<i64>)>,
}

/// One unit's part.
struct Frame<'s> {
    slice: &'s Slice,
    seed: Option<Loc>,
    /// What differs from one iteration to the next.
    varying: BTreeSet<Loc>,
    values: HashMap<Loc, Linear>,
}

/// `None` unless all that a lead carries can be jumped.
pub(super) fn sequences(body: &Body, slice: &Slice, state: &BTreeSet<Loc>) -> Option<Vec<Sequence>> {
    let index = body.instance.loc(body.counted.var);
    (!body.dealings.of_block(body.block).input && !slice.mod_ref.reads.contains(&index)).then_some(())?;
    let follow = |seed: Option<Loc>| {
        let mut follower = Follower { body, generations: 0, found: None };
        follower.unit(slice, body.block, seed, state.clone()).map(|()| follower.found)
    };
    follow(None)?;
    let sequence = |&loc: &Loc| {
        let (modulus, least) = follow(Some(loc).filter(|&loc| body.is_scalar(loc)).map(Some)?)??;
        (modulus > 2).then_some(Sequence { var: body.instance.var_of(loc)?, modulus, least })
    };
    state.iter().map(sequence).collect()
}

fn precision(ty: Type) -> Option<u32> {
    match ty {
        _ if ty.is_wide() => None,
        Type::Int(bytes) => Some(8 * u32::from(bytes)),
        Type::Real(4) => Some(f32::MANTISSA_DIGITS),
        Type::Real(_) => Some(f64::MANTISSA_DIGITS),
        _ => None,
    }
}

fn constant(expr: &Expr) -> Option<i128> {
    match expr.as_const()? {
        Const::Int(value) => Some(value.into()),
        Const::Real(value) => Some(value.0 as i128).filter(|&whole| whole as f64 == value.0 && whole >= 0),
        _ => None,
    }
}

impl Linear {
    fn is_seed(self) -> bool {
        (self.seed, self.quotient, self.constant) == (1, 0, 0)
    }

    fn times(self, factor: i128) -> Option<Linear> {
        let [seed, quotient, constant] =
            [self.seed, self.quotient, self.constant].map(|part| part.checked_mul(factor));
        Some(Linear { seed: seed?, quotient: quotient?, constant: constant?, ..self })
    }

    fn plus(self, other: Linear) -> Option<Linear> {
        let divisor = if self.quotient == 0 { other.divisor } else { self.divisor };
        (self.generation == other.generation && (other.quotient == 0 || other.divisor == divisor))
            .then_some(())?;
        Some(Linear {
            seed: self.seed.checked_add(other.seed)?,
            quotient: self.quotient.checked_add(other.quotient)?,
            constant: self.constant.checked_add(other.constant)?,
            divisor,
            bits: self.bits.min(other.bits),
            is_real: self.is_real || other.is_real,
            ..self
        })
    }

    /// Whether every type that it has been through holds a value.
    fn holds(self, value: i128) -> bool {
        value < 1 << (self.bits - 1)
    }
}

impl Follower<'_, '_, '_, '_> {
    fn loc(&self, frame: &Frame, var: VarId) -> Loc {
        self.body.instance.effects.classes.loc(frame.slice.unit, var)
    }

    fn fresh(&mut self, ty: Type) -> Option<Linear> {
        self.generations += 1;
        let (generation, is_real) = (self.generations, !ty.is_int());
        Some(Linear {
            generation,
            seed: 1,
            quotient: 0,
            divisor: 0,
            constant: 0,
            bits: precision(ty)?,
            is_real,
        })
    }

    /// The seed's next value, if all its steps have one modulus.
    fn reduced(&mut self, ty: Type, modulus: i128, least: Option<i64>) -> Option<Linear> {
        (*self.found.get_or_insert((modulus, least)) == (modulus, least)).then_some(())?;
        self.fresh(ty)
    }

    fn unit(
        &mut self,
        slice: &Slice,
        block: &[Stmt],
        seed: Option<Loc>,
        varying: BTreeSet<Loc>,
    ) -> Option<()> {
        let mut frame = Frame { slice, seed, varying, values: HashMap::new() };
        while self.spread(&mut frame, block, false) {}
        self.restart(&mut frame)?;
        self.block(&mut frame, block)?;
        self.settle(&mut frame)
    }

    /// Adds to what varies, and says whether it did.
    fn spread(&self, frame: &mut Frame, block: &[Stmt], is_controlled: bool) -> bool {
        let (effects, before) = (self.body.instance.effects, frame.varying.len());
        for stmt in block.iter().filter(|stmt| frame.slice.kept.contains(&stmt.id)) {
            let own = effects.of_stmt(frame.slice.unit, stmt);
            let varies =
                is_controlled || self.body.dealings.of(stmt).random || !own.reads.is_disjoint(&frame.varying);
            frame.varying.extend(own.writes.iter().filter(|_| varies));
            stmt.blocks().for_each(|inner| _ = self.spread(frame, inner, varies));
        }
        frame.varying.len() > before
    }

    fn seed_type(&self, frame: &Frame, seed: Loc) -> Option<Type> {
        let vars = &self.body.instance.effects.program.units[frame.slice.unit].vars;
        vars.iter()
            .find(|&(var, _)| self.loc(frame, var) == seed)
            .map(|(_, var)| var)
            .filter(|var| !var.is_array())
            .map(|var| var.ty)
    }

    /// Forgets all but that the seed is one of its sequence.
    fn restart(&mut self, frame: &mut Frame) -> Option<()> {
        frame.values.clear();
        if let Some(seed) = frame.seed {
            frame.values.insert(seed, self.fresh(self.seed_type(frame, seed)?)?);
        }
        Some(())
    }

    /// Checks that it is, and restarts.
    fn settle(&mut self, frame: &mut Frame) -> Option<()> {
        if let Some(seed) = frame.seed {
            let (value, ty) = (*frame.values.get(&seed)?, self.seed_type(frame, seed)?);
            if !value.is_seed() {
                (value.quotient == 0 && !value.is_real && Some(value.bits) == precision(ty)).then_some(())?;
                self.reduced(ty, 1 << value.bits, None)?;
            }
            self.found
                .is_none_or(|(modulus, least)| least.is_none() || value.holds(modulus - 1))
                .then_some(())?;
        }
        self.restart(frame)
    }

    fn block(&mut self, frame: &mut Frame, block: &[Stmt]) -> Option<()> {
        for stmt in block {
            if frame.slice.kept.contains(&stmt.id) || matches!(stmt.kind, StmtKind::Label(_)) {
                self.stmt(frame, stmt)?;
            }
        }
        Some(())
    }

    fn stmt(&mut self, frame: &mut Frame, stmt: &Stmt) -> Option<()> {
        let (effects, unit) = (self.body.instance.effects, frame.slice.unit);
        let own = effects.of_stmt(unit, stmt);
        match &stmt.kind {
            StmtKind::Assign(place, value) => {
                let value = self.value(frame, value).filter(|_| place.is_whole());
                let loc = self.loc(frame, place.var);
                frame.values.remove(&loc);
                frame.values.extend(value.map(|value| (loc, value)));
                Some(())
            }
            StmtKind::Call(call) if let Some(part) = frame.slice.calls.get(&stmt.id) => {
                let callee = &effects.program.units[part.unit];
                let given =
                    || call.args.iter().zip(&callee.params).filter(|(_, param)| part.vars.contains(param));
                let is_varying = |arg: &Arg| {
                    let mut places = arg
                        .place()
                        .into_iter()
                        .chain(crate::operands::arg_exprs(arg).into_iter().flat_map(crate::operands::loads));
                    places.any(|place| frame.varying.contains(&self.loc(frame, place.var)))
                };
                let statics = frame.varying.iter().copied().filter(|loc| matches!(loc, Loc::Class(_)));
                let varying = statics
                    .chain(given().filter(|each| is_varying(each.0)).map(|each| Loc::Var(*each.1)))
                    .collect();
                let passed = given().filter(|each| {
                    each.0.place().is_some_and(|place| Some(self.loc(frame, place.var)) == frame.seed)
                });
                let named = frame
                    .seed
                    .filter(|seed| matches!(seed, Loc::Class(_)) && part.mod_ref.writes.contains(seed));
                let names: Vec<Loc> = passed.map(|each| Loc::Var(*each.1)).chain(named).collect();
                let inner = Frame { slice: part, seed: None, varying, values: HashMap::new() };
                let is_alike = |&name: &Loc| {
                    self.seed_type(&inner, name) == frame.seed.and_then(|seed| self.seed_type(frame, seed))
                };
                let is_result = call.result.is_some_and(|result| Some(self.loc(frame, result)) == frame.seed);
                (names.len() <= 1 && names.iter().all(is_alike) && !is_result).then_some(())?;
                self.settle(frame)?;
                if frame.seed.is_none() || !names.is_empty() {
                    self.unit(part, &callee.body, names.first().copied(), inner.varying)?;
                }
                Some(())
            }
            StmtKind::Call(_) if self.body.dealings.of(stmt).random => {
                own.writes.iter().for_each(|loc| _ = frame.values.remove(loc));
                let (function, args) = runtime_call(stmt)?;
                let goes_on = matches!(args, [Arg::Value(flag)] if flag.as_int() == Some(0));
                (function == &library::RANDOM_NUMBER || goes_on && function != &library::SRAND).then_some(())
            }
            StmtKind::Call(_) | StmtKind::Allocate(_) | StmtKind::Bind(..) => {
                own.writes.iter().for_each(|loc| _ = frame.values.remove(loc));
                Some(())
            }
            _ if own.reads.is_disjoint(&frame.varying) => {
                self.settle(frame)?;
                stmt.blocks().try_for_each(|inner| self.block(frame, inner).and_then(|()| self.settle(frame)))
            }
            _ if self.wraps_round(frame, stmt).is_some() => Some(()),
            _ => {
                // What differs between iterations may decide anything but the steps.
                let (alone, mut is_apart) = (std::slice::from_ref(stmt), true);
                visit::stmts(alone, &mut |inner| {
                    if frame.slice.kept.contains(&inner.id) {
                        effects
                            .of_stmt(unit, inner)
                            .writes
                            .iter()
                            .for_each(|loc| _ = frame.values.remove(loc));
                        is_apart &= !self.body.dealings.of(inner).random;
                    }
                });
                (is_apart && cfg::escape(alone).is_none()).then_some(())
            }
        }
    }

    /// `IF (t .LT. 0) seed = t + m`, which ends a step by Schrage's method, or drops a sign bit.
    fn wraps_round(&mut self, frame: &mut Frame, stmt: &Stmt) -> Option<()> {
        let StmtKind::If(test, then, otherwise) = &stmt.kind else { return None };
        let (test, is_negated) = match &test.kind {
            ExprKind::Unary(UnaryOp::Not, inner) => (&**inner, true),
            _ => (test, false),
        };
        let ExprKind::Binary(op, tested, zero) = &test.kind else { return None };
        let (if_negative, takes_zero) = match (op, constant(zero)?) {
            (BinaryOp::Lt | BinaryOp::Le, 0) => (!is_negated, *op == BinaryOp::Le),
            (BinaryOp::Gt | BinaryOp::Ge, 0) => (is_negated, *op == BinaryOp::Gt),
            _ => return None,
        };
        let value = self.value(frame, tested).filter(|value| !value.is_real)?;
        let assigned = |block: &[Stmt]| match block
            .iter()
            .filter(|stmt| frame.slice.kept.contains(&stmt.id))
            .collect::<Vec<_>>()[..]
        {
            [] => Some(None),
            [Stmt { kind: StmtKind::Assign(place, value), .. }] if place.is_whole() => {
                Some(Some((place.var, value.clone())))
            }
            _ => None,
        };
        let [negative, positive] = if if_negative { [then, otherwise] } else { [otherwise, then] };
        let (var, raised) = assigned(negative)??;
        let kept = assigned(positive)?.unwrap_or((var, Expr::load(raised.ty, oxyc_ir::Place::of(var))));
        let added = self.value(frame, &raised)?.plus(value.times(-1)?)?;
        (kept.0 == var && self.value(frame, &kept.1)? == value && (added.seed, added.quotient) == (0, 0))
            .then_some(())?;
        let (modulus, sign_bit) = (added.constant, 1 << (value.bits - 1));
        let remainder = modulus.checked_sub(value.seed.checked_mul(value.divisor)?)?;
        let is_schrage = (value.quotient, value.constant) == (-modulus, 0)
            && (0..value.divisor).contains(&remainder)
            && value.holds(modulus)
            && value.seed > 0
            && value.seed.gcd(&modulus) == 1;
        let drops_sign = value.quotient == 0
            && modulus.abs() == sign_bit
            && !takes_zero
            && precision(tested.ty) == Some(value.bits);
        let next = match () {
            () if is_schrage => self.reduced(raised.ty, modulus, Some(1)),
            () if drops_sign && raised.ty == tested.ty => self.reduced(raised.ty, sign_bit, Some(0)),
            () => None,
        };
        frame.values.insert(self.loc(frame, var), next?);
        Some(())
    }

    fn value(&mut self, frame: &Frame, expr: &Expr) -> Option<Linear> {
        let value = match &expr.kind {
            ExprKind::Load(place) => {
                *frame.values.get(&self.loc(frame, place.var)).filter(|_| place.is_whole())?
            }
            ExprKind::Convert(inner) => self.value(frame, inner)?,
            ExprKind::Binary(BinaryOp::Add | BinaryOp::Mul, a, b) if constant(a).is_some() => {
                let ExprKind::Binary(op, ..) = expr.kind else { return None };
                return self.value(frame, &Expr::binary(op, (**b).clone(), (**a).clone()));
            }
            ExprKind::Binary(op, a, b) => {
                let left = self.value(frame, a)?;
                match (op, constant(b), expr.ty.is_int()) {
                    (BinaryOp::Add, Some(amount), _) => {
                        Linear { constant: left.constant.checked_add(amount)?, ..left }
                    }
                    (BinaryOp::Sub, Some(amount), true) => {
                        Linear { constant: left.constant.checked_sub(amount)?, ..left }
                    }
                    (BinaryOp::Mul, Some(factor), _) => left.times(factor)?,
                    (BinaryOp::Add, None, true) => left.plus(self.value(frame, b)?)?,
                    (BinaryOp::Sub, None, true) => left.plus(self.value(frame, b)?.times(-1)?)?,
                    (BinaryOp::Div, Some(divisor @ 1..), true) if left.is_seed() => {
                        Linear { seed: 0, quotient: 1, divisor, ..left }
                    }
                    (BinaryOp::And, Some(mask @ 1..), true) => {
                        let is_low_bits = (mask + 1).count_ones() == 1 && mask < 1 << left.bits;
                        (is_low_bits && left.quotient == 0 && !left.is_real).then_some(())?;
                        self.reduced(expr.ty, mask + 1, Some(0))?
                    }
                    _ => return None,
                }
            }
            ExprKind::Intrinsic(Intrinsic::Mod, operands) => {
                let (left, modulus) =
                    (self.value(frame, &operands[0])?, constant(&operands[1]).filter(|&value| value > 0)?);
                if left.is_seed() && expr.ty.is_int() {
                    Linear { quotient: -modulus, divisor: modulus, ..left }
                } else {
                    let most = left.seed.checked_mul(modulus - 1)?.checked_add(left.constant)?;
                    (left.quotient == 0 && left.seed > 0 && left.constant >= 0 && left.holds(most))
                        .then_some(())?;
                    self.reduced(expr.ty, modulus, Some(0))?
                }
            }
            _ => return None,
        };
        Some(Linear {
            bits: value.bits.min(precision(expr.ty)?),
            is_real: value.is_real || !expr.ty.is_int(),
            ..value
        })
    }
}
