//! Likely values of integers, going by what the program assigns to them and passes for them.
//! `iend` is likely to be one less than `nx` if a statement somewhere says so.

use std::cell::OnceCell;
use std::collections::HashMap;

use oxyc_ir::{Arg, BinaryOp, Callee, Expr, ExprKind, Intrinsic, Place, StmtKind, UnitId, visit};

use crate::alias_classes::Loc;
use crate::effects::Effects;

/// For a size that nothing is known of.
const LARGE: i64 = 1000;
const DEEPEST: usize = 8;

/// A variable, and the subscripts of an element. Only a local has a unit.
type Name = (Option<UnitId>, Loc, Vec<Option<i64>>);

pub struct Guesses<'a, 'p> {
    effects: &'a Effects<'p>,
    /// The first value that each is given, in the unit that gives it.
    values: OnceCell<HashMap<Name, (UnitId, Expr)>>,
}

impl<'a, 'p> Guesses<'a, 'p> {
    pub fn new(effects: &'a Effects<'p>) -> Self {
        Guesses { effects, values: OnceCell::new() }
    }

    pub fn of(&self, unit: UnitId, expr: &Expr) -> i64 {
        self.within(unit, expr, DEEPEST, Some(LARGE)).unwrap_or(LARGE)
    }

    /// The same, if the program gives a value to all that it depends on.
    pub fn assigned(&self, unit: UnitId, expr: &Expr) -> Option<i64> {
        self.within(unit, expr, DEEPEST, None)
    }

    fn within(&self, unit: UnitId, expr: &Expr, depth: usize, unknown: Option<i64>) -> Option<i64> {
        let inner = |operand| self.within(unit, operand, depth, unknown);
        match &expr.kind {
            ExprKind::Load(place) => {
                let given = self.values.get_or_init(|| self.collect()).get(&self.name(unit, place));
                let value = given
                    .filter(|_| depth > 0)
                    .and_then(|(unit, value)| self.within(*unit, value, depth - 1, unknown));
                value.or(unknown)
            }
            ExprKind::Convert(operand) => inner(operand),
            ExprKind::Binary(BinaryOp::Add, a, b) => inner(a)?.checked_add(inner(b)?),
            ExprKind::Binary(BinaryOp::Sub, a, b) => inner(a)?.checked_sub(inner(b)?),
            ExprKind::Binary(BinaryOp::Mul, a, b) => inner(a)?.checked_mul(inner(b)?),
            ExprKind::Binary(BinaryOp::Div, a, b) => inner(a)?.checked_div(inner(b)?),
            ExprKind::Intrinsic(Intrinsic::Min, operands) => operands.iter().map(inner).min()?,
            ExprKind::Intrinsic(Intrinsic::Max, operands) => operands.iter().map(inner).max()?,
            _ => expr.as_int(),
        }
    }

    fn name(&self, unit: UnitId, place: &Place) -> Name {
        let loc = self.effects.classes.loc(unit, place.var);
        (
            matches!(loc, Loc::Var(_)).then_some(unit),
            loc,
            place.subscripts().iter().map(Expr::as_int).collect(),
        )
    }

    fn collect(&self) -> HashMap<Name, (UnitId, Expr)> {
        let (program, mut values) = (self.effects.program, HashMap::new());
        for (id, unit) in program.units.iter() {
            let mut give = |name: Name, value: Expr| {
                // A count that starts at zero does not stay there.
                if value.ty.is_int() && value.as_int() != Some(0) && !name.2.contains(&None) {
                    values.entry(name).or_insert((id, value));
                }
            };
            visit::stmts(&unit.body, &mut |stmt| match &stmt.kind {
                StmtKind::Assign(place, value) => give(self.name(id, place), value.clone()),
                StmtKind::Call(call) if let Callee::Unit(callee) = call.callee => {
                    for (&param, arg) in program.units[callee].params.iter().zip(&call.args) {
                        let value = match arg {
                            Arg::Temp(value) | Arg::Value(value) => value.clone(),
                            Arg::Ref(place) => Expr::load(unit.vars[place.var].ty, place.clone()),
                            _ => continue,
                        };
                        give(self.name(callee, &Place::of(param)), value);
                    }
                }
                _ => {}
            });
        }
        values
    }
}
