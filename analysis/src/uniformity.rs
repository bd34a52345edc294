//! Which values are the same in every iteration of a loop, in the routines that it calls too.
//!
//! A variable *differs* if it is assigned from one that does, or under a condition that does. No account is taken of
//! the order of statements, or of which call reaches a routine.

use std::collections::{BTreeSet, HashSet};

use oxyc_ir::visit::{self, Part};
use oxyc_ir::{Arg, Callee, Do, Expr, ExprKind, Place, Stmt, StmtKind, UnitId, VarId};

use crate::alias_classes::Loc;
use crate::effects::Effects;
use crate::instance::Instance;
use crate::liveness::Liveness;
use crate::operands::{arg_exprs, guarded_loads, shape_exprs};

/// Some storage, throughout the program. Only a local or a dummy has a unit.
type Key = (Option<UnitId>, Loc);

fn key(unit: UnitId, loc: Loc) -> Key {
    (matches!(loc, Loc::Var(_)).then_some(unit), loc)
}

pub struct Uniformity<'a, 'p> {
    effects: &'a Effects<'p>,
    differing: HashSet<Key>,
    /// The units that are reached, and those of them whose statements do not run alike in all iterations.
    reached: BTreeSet<UnitId>,
    diverging: HashSet<UnitId>,
    /// The elements that are not named alike in all iterations.
    elements: HashSet<(UnitId, &'p Place)>,
    statements: Vec<&'p Stmt>,
    /// The dummies whose actual arguments are not always the same storage, or whose shapes differ.
    adrift: HashSet<(UnitId, VarId)>,
}

/// What a loop writes, and may take from one iteration to the next.
pub fn changing(instance: &Instance, counted: &Do) -> BTreeSet<Loc> {
    let carried = Liveness::new(instance.effects, instance.id, &counted.body, &BTreeSet::new()).at_entry();
    let is_private = |&loc: &Loc| {
        instance.var_of(loc).is_some_and(|var| instance.is_plain_scalar(var)) && !carried.contains(&loc)
    };
    instance.written_by(&counted.body).into_iter().filter(|loc| !is_private(loc)).collect()
}

impl<'a, 'p> Uniformity<'a, 'p> {
    /// `None` if the loop reaches a call or a view that is not followed.
    pub fn new(instance: &Instance<'a, 'p>, counted: &'p Do) -> Option<Self> {
        let mut sources = changing(instance, counted);
        sources.insert(instance.loc(counted.var));
        Uniformity::despite(instance, counted, sources)
    }

    /// The same, where only the values of `sources` differ to begin with. What holds does not depend on those.
    pub fn despite(instance: &Instance<'a, 'p>, counted: &'p Do, sources: BTreeSet<Loc>) -> Option<Self> {
        let (effects, root) = (instance.effects, instance.id);
        let names = sources.into_iter().flat_map(|loc| instance.context.overlaps.partners(loc).chain([loc]));
        let differing = names.map(|loc| key(root, loc)).collect();
        let (reached, diverging, elements, statements, adrift) = Default::default();
        let mut this = Uniformity { effects, differing, reached, diverging, elements, statements, adrift };
        loop {
            let size = |this: &Self| {
                this.differing.len() + this.reached.len() + this.diverging.len() + this.adrift.len()
            };
            let before = size(&this);
            this.statements.clear();
            this.block(root, &counted.body, false)?;
            for unit in this.reached.clone() {
                if unit == root {
                    return None;
                }
                this.block(unit, &effects.program.units[unit].body, false)?;
            }
            if size(&this) == before {
                return Some(this);
            }
        }
    }

    /// Whether each iteration names it equally often, with the same subscripts and bounds.
    pub fn holds_for(&self, unit: UnitId, place: &Place) -> bool {
        !self.elements.contains(&(unit, place))
    }

    /// Whether a dummy may start at different elements, or have different shapes.
    pub fn is_adrift(&self, unit: UnitId, var: VarId) -> bool {
        self.adrift.contains(&(unit, var)) || self.shape_differs(unit, var)
    }

    /// Those that do not run equally often in all iterations, or not on the same values.
    pub fn differing_statements(&self) -> &[&'p Stmt] {
        &self.statements
    }

    fn name(&self, unit: UnitId, var: VarId) -> Key {
        key(unit, self.effects.classes.loc(unit, var))
    }

    fn mark(&mut self, unit: UnitId, var: VarId) {
        self.differing.insert(self.name(unit, var));
    }

    fn shape_differs(&self, unit: UnitId, var: VarId) -> bool {
        let declared = &self.effects.program.units[unit].vars[var];
        declared.element_bytes().is_none() || shape_exprs(declared).any(|expr| self.differs(unit, expr))
    }

    pub fn differs(&self, unit: UnitId, expr: &Expr) -> bool {
        let mut differs = false;
        visit::exprs(Part::Expr(expr), &mut |part| differs |= matches!(part.kind, ExprKind::Field(..)));
        visit::places(Part::Expr(expr), &mut |place| {
            differs |= self.differing.contains(&self.name(unit, place.var))
                || !place.is_whole() && self.shape_differs(unit, place.var)
        });
        differs
    }

    /// `diverges` says whether a condition round the block differs.
    fn block(&mut self, unit: UnitId, block: &'p [Stmt], diverges: bool) -> Option<()> {
        for stmt in block {
            let diverges = diverges || self.diverging.contains(&unit);
            let (parts, mut differs) = (visit::parts(stmt), diverges);
            for part in parts {
                differs |= match part {
                    Part::Expr(expr) => self.differs(unit, expr),
                    Part::Place(place) => place.indices().any(|index| self.differs(unit, index)),
                };
            }
            self.note_elements(unit, stmt, diverges);
            self.statements.extend(differs.then_some(stmt));
            match &stmt.kind {
                StmtKind::Assign(place, _) if differs => self.mark(unit, place.var),
                StmtKind::Do(counted) if differs => self.mark(unit, counted.var),
                StmtKind::Goto(_) | StmtKind::Switch(..) | StmtKind::Return if differs => {
                    _ = self.diverging.insert(unit)
                }
                StmtKind::Call(call) if matches!(call.callee, Callee::Runtime(_) | Callee::External(_)) => {
                    (!call.args.iter().any(|arg| matches!(arg, Arg::Procedure(..)))).then_some(())?;
                    let written = self.effects.of_stmt(unit, stmt).writes;
                    self.differing.extend(written.into_iter().map(|loc| key(unit, loc)));
                }
                StmtKind::Call(call) => {
                    let Callee::Unit(id) = call.callee else { return None };
                    let callee = &self.effects.program.units[id];
                    self.reached.insert(id);
                    self.diverging.extend(diverges.then_some(id));
                    let is_alike =
                        callee.result.is_some_and(|own| !self.differing.contains(&self.name(id, own)));
                    call.result
                        .into_iter()
                        .filter(|_| diverges || !is_alike)
                        .for_each(|result| self.mark(unit, result));
                    for (arg, &param) in call.args.iter().zip(&callee.params) {
                        let actual = arg.place().map(|place| place.var);
                        let is_written = self.effects[id].mod_ref.writes.contains(&Loc::Var(param));
                        if arg_exprs(arg).into_iter().any(|expr| self.differs(unit, expr))
                            || actual.is_some_and(|var| {
                                self.differing.contains(&self.name(unit, var))
                                    || self.shape_differs(unit, var)
                            })
                        {
                            self.mark(id, param);
                        }
                        if arg.place().is_some_and(|place| {
                            self.is_adrift(unit, place.var)
                                || place.indices().any(|index| self.differs(unit, index))
                        }) {
                            self.adrift.insert((id, param));
                        }
                        if let Some(var) =
                            actual.filter(|_| is_written && self.differing.contains(&self.name(id, param)))
                        {
                            self.mark(unit, var);
                        }
                    }
                }
                StmtKind::Bind(..) => return None,
                _ => {}
            }
            stmt.blocks().try_for_each(|inner| self.block(unit, inner, differs))?;
        }
        Some(())
    }

    fn note_elements(&mut self, unit: UnitId, stmt: &'p Stmt, diverges: bool) {
        for part in visit::parts(stmt) {
            // One in an expression may stand under a condition there, and one in a loop's test is named as often as that.
            let mut has_condition = matches!(stmt.kind, StmtKind::While(..));
            if let Part::Expr(expr) = part {
                has_condition |= guarded_loads(expr).iter().any(|load| load.0.is_some());
            }
            visit::places(part, &mut |place| {
                let differs = place.indices().any(|index| self.differs(unit, index))
                    || self.shape_differs(unit, place.var);
                self.elements.extend((diverges || has_condition || differs).then_some((unit, place)));
            });
        }
    }
}
