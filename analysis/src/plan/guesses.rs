//! Likely values of integers, going by what the program assigns to them and passes for them.
//! `iend` is likely to be one less than `nx` if a statement somewhere says so.

use std::cell::OnceCell;
use std::collections::HashMap;

use oxyc_ir::{Arg, Callee, Expr, ExprKind, Place, StmtKind, UnitId, visit};

use crate::affine::Poly;
use crate::alias_classes::Loc;
use crate::effects::Effects;
use crate::symbolic::{Evaluator, Operator};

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
        Guess { guesses: self, unit, depth, unknown }.value(expr)?.as_constant()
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

/// Evaluates in one unit, going back through at most `depth` assignments.
struct Guess<'g, 'a, 'p> {
    guesses: &'g Guesses<'a, 'p>,
    unit: UnitId,
    depth: usize,
    /// What is taken for a variable that nothing is known of.
    unknown: Option<i64>,
}

impl Evaluator for Guess<'_, '_, '_> {
    type Symbol = ();

    fn leaf(&mut self, expr: &Expr) -> Option<Poly<()>> {
        let Guess { guesses, unit, depth, unknown } = *self;
        match &expr.kind {
            ExprKind::Load(place) => {
                let given = guesses.values.get_or_init(|| guesses.collect()).get(&guesses.name(unit, place));
                let value = given
                    .filter(|_| depth > 0)
                    .and_then(|(unit, value)| guesses.within(*unit, value, depth - 1, unknown));
                value.or(unknown).map(Poly::constant)
            }
            ExprKind::Convert(operand) => self.value(operand),
            _ => None,
        }
    }

    fn inexact(&mut self, _: &Expr, _: Operator, _: Vec<Poly<()>>) -> Option<Poly<()>> {
        None
    }
}
