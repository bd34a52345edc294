//! What a version of a nest must be like, for the planner to take it as it takes Fortran 77.

use std::collections::{BTreeSet, HashMap, HashSet};

use oxyc_analysis::alias_classes::Loc;
use oxyc_analysis::effects::Effects;
use oxyc_analysis::operands::intent;
use oxyc_ir::{
    Callee, Class, Distribution, Dope, Expr, ExprKind, Field, Intent, Role, Stmt, StmtId, StmtKind, Storage,
    Type, Unit, UnitId, VarId, visit,
};

use super::names;
use super::reach::Reach;
use super::region::Region;
use crate::convention::{actuals, formals};
use crate::outline::Outlined;

pub struct Sharing<'a, 'p> {
    pub effects: &'a Effects<'p>,
    pub reach: Reach<'a>,
    /// In the second round, the statements that the first has dealt with. That takes each of the other nests alone, and
    /// lets its arrays overlap and have any strides, so that the runtime must compare the PEs' sections.
    pub settled: Option<&'a HashSet<StmtId>>,
    /// The types and ranks of the dopes that are given other strides than those of a box.
    strided: HashSet<(Type, usize)>,
}

/// Whether a statement holds nests side by side, as a time loop does.
pub fn holds_several(stmt: &Stmt) -> bool {
    let mut found = false;
    visit::stmts(std::slice::from_ref(stmt), &mut |inner| {
        let loops = |block: &[Stmt]| {
            block
                .iter()
                .filter(|each| {
                    each.blocks().next().is_some() && crate::loops::has_loop(std::slice::from_ref(each))
                })
                .count()
        };
        found |= inner.blocks().any(|block| loops(block) > 1);
    });
    found && !stmt.has_directive()
}

/// Whether a stride that is put in a dope may be no box's. One that is only copied is judged where it came from.
fn is_stepped(dim: usize, stride: &Expr) -> bool {
    match &stride.kind {
        _ if let Some(stride) = stride.as_int() => stride < 0 || dim == 0 && stride != 1,
        ExprKind::Field(_, field) => dim == 0 && *field != Field::Stride(0),
        ExprKind::Load(word) => {
            dim == 0 && word.indices().last().and_then(Expr::as_int) > Some(Dope::stride_word(0) as i64)
        }
        _ => true,
    }
}

impl<'a, 'p> Sharing<'a, 'p> {
    pub fn new(effects: &'a Effects<'p>, settled: Option<&'a HashSet<StmtId>>) -> Self {
        let (program, mut strided) = (effects.program, HashSet::new());
        for unit in program.units.values() {
            visit::stmts(&unit.body, &mut |stmt| {
                if let StmtKind::Assign(word, value) = &stmt.kind
                    && let Some(mark) = program.records.dope_at(&unit.vars[word.var], word)
                    && let Some(number) = word.indices().last().and_then(Expr::as_int)
                {
                    let is_spaced = number == Dope::SPAN as i64
                        && value.as_int().is_some_and(|span| span as u64 != mark.ty.bytes());
                    let dim = (0..mark.rank).find(|&dim| Dope::stride_word(dim) as i64 == number);
                    strided.extend(
                        (is_spaced || dim.is_some_and(|dim| is_stepped(dim, value)))
                            .then_some((mark.ty, mark.rank)),
                    );
                }
            });
        }
        Sharing { effects, reach: Reach::new(program, &effects.calls), settled, strided }
    }

    /// The arrays of some statements that may well have any strides, and are named only element by element.
    pub fn strided(&self, id: UnitId, region: &Region) -> BTreeSet<VarId> {
        let (unit, mut found) = (self.unit(id), region.named.clone());
        found.retain(|&var| {
            let declared = &unit.vars[var];
            let Some(own) = declared.indirect().filter(|_| declared.is_array() && declared.ty != Type::Char)
            else {
                return false;
            };
            let is_packed =
                own.strides[0].as_int() == Some(1) && own.span.as_int() == Some(declared.ty.bytes() as i64);
            let is_stepped = own.strides.iter().enumerate().any(|(dim, stride)| is_stepped(dim, stride));
            let is_spaced = own.span.as_int().is_some_and(|span| span as u64 != declared.ty.bytes());
            is_stepped
                || is_spaced
                || !is_packed && self.strided.contains(&(declared.ty, declared.dims.len()))
        });
        visit::stmts(&region.body, &mut |stmt| {
            for part in visit::parts(stmt) {
                visit::places(part, &mut |place| _ = place.is_whole() && found.remove(&place.var));
                visit::exprs(part, &mut |expr| {
                    if let ExprKind::Field(var, Field::Stride(_)) = expr.kind {
                        found.remove(&var);
                    }
                });
            }
        });
        found
    }

    fn unit(&self, id: UnitId) -> &Unit {
        &self.effects.program.units[id]
    }

    /// Whether a statement is worth a version by itself.
    pub fn is_wanted(&self, id: UnitId, stmt: &Stmt) -> bool {
        (self.settled.is_none() || !holds_several(stmt))
            && match &stmt.kind {
                StmtKind::Call(call) if !matches!(call.callee, Callee::Runtime(_)) => {
                    let mut passed = call.args.iter().filter_map(|arg| arg.place());
                    passed.any(|place| {
                        self.is_tested(id, place.var) && self.unit(id).vars[place.var].is_array()
                    })
                }
                StmtKind::ParBlock(_) => false,
                kind => matches!(kind, StmtKind::Do(_) | StmtKind::While(..)) || stmt.has_directive(),
            }
    }

    pub fn is_movable(&self, id: UnitId, block: &[Stmt]) -> bool {
        let mut is_fit = true;
        visit::stmts(block, &mut |stmt| {
            is_fit &= !matches!(stmt.kind, StmtKind::Bind(..))
                && self.settled.is_none_or(|settled| !settled.contains(&stmt.id))
        });
        is_fit && self.reach.hindrance(id, block).is_none()
    }

    /// Whether the planner could not tell what else its storage is, so that a test must.
    pub fn is_tested(&self, id: UnitId, var: VarId) -> bool {
        self.reach.covers(id, var) && self.unit(id).vars[var].dope.is_none()
    }

    /// Whether it has neighbours in an area, which a subscript may run on into.
    fn has_neighbours(&self, id: UnitId, var: VarId) -> bool {
        let declared = &self.unit(id).vars[var];
        matches!(declared.storage, Storage::Area(area, _) if declared.bytes() != Some(self.effects.program.areas[area].bytes))
    }

    /// Whether a scalar that an address may reach is tested against all that some statements name.
    pub fn is_apart_from_all(&self, id: UnitId, var: VarId, region: &Region) -> bool {
        let is_untested = |&other: &VarId| self.is_tested(id, other) && self.has_neighbours(id, other);
        let declared = &self.unit(id).vars[var];
        // A dummy may also be another name for storage that no address reaches.
        let is_only_addressed =
            declared.is_indirect() || declared.addressed && declared.storage != Storage::Dummy;
        is_only_addressed && !region.named.iter().any(is_untested)
    }

    pub fn note_calls(&self, id: UnitId, region: &mut Region) {
        let (unit, effects, mut written) = (self.unit(id), self.effects, BTreeSet::new());
        visit::stmts(&region.body, &mut |stmt| {
            let StmtKind::Call(call) = &stmt.kind else { return };
            let targets = effects.calls.targets(id, &call.callee);
            for (position, arg) in actuals(unit, call).iter().enumerate() {
                let writes = |&callee: &UnitId| {
                    let formal = formals(self.unit(callee)).get(position).copied();
                    formal.is_some_and(|formal| effects[callee].mod_ref.writes.contains(&Loc::Var(formal)))
                };
                let is_written = match call.callee {
                    Callee::Runtime(function) => {
                        function.params.get(position).is_none_or(|&param| intent(param, arg) != Intent::In)
                    }
                    _ => targets.foreign || targets.units.iter().any(writes),
                };
                written.extend(arg.place().filter(|_| is_written).map(|place| place.var));
            }
            written.extend(call.result);
            let changed = effects.of_stmt(id, stmt).writes;
            let is_changed = |&var: &VarId| {
                matches!(unit.vars[var].storage, Storage::Area(..))
                    && !unit.vars[var].addressed
                    && changed.contains(&effects.classes.loc(id, var))
            };
            written.extend(unit.vars.keys().filter(is_changed));
        });
        written.into_iter().for_each(|var| region.write(var, unit.vars[var].ty));
    }

    /// The variables that must lie apart, whatever their types: the PEs pass on whole elements.
    pub fn pairs(&self, id: UnitId, region: &Region) -> Vec<[VarId; 2]> {
        let (unit, mut touched) = (self.unit(id), BTreeSet::new());
        visit::block_places(&region.body, &mut |place| _ = touched.insert(place.var));
        touched.retain(|&var| {
            self.is_tested(id, var) && !(unit.vars[var].is_array() && self.has_neighbours(id, var))
        });
        let may_meet = |a: VarId, b: VarId| match [a, b].map(|var| &unit.vars[var].storage) {
            [Storage::Area(own, _), Storage::Area(other, _)] => own == other,
            [Storage::Dummy, Storage::Local | Storage::Automatic]
            | [Storage::Local | Storage::Automatic, Storage::Dummy] => false,
            both => both.iter().any(|storage| matches!(storage, Storage::Indirect(_) | Storage::Dummy)),
        };
        let all = touched.iter().flat_map(|&a| touched.range(..a).map(move |&b| [a, b]));
        let is_asked =
            |pair: [VarId; 2]| self.settled.is_none() || pair.iter().any(|&var| !unit.vars[var].is_array());
        all.filter(|&[a, b]| {
            is_asked([a, b]) && may_meet(a, b) && [a, b].iter().any(|var| region.written.contains(var))
        })
        .collect()
    }

    /// Whether a correct program may well fail the test for overlaps or for strides.
    pub fn may_fail(&self, id: UnitId, region: &Region) -> bool {
        let (unit, records) = (self.unit(id), &self.effects.program.records);
        let may_be_another =
            |var: &VarId| match (&unit.vars[*var], unit.vars[*var].indirect().map(|own| &own.base.kind)) {
                (declared, _) if !declared.is_array() => false,
                (_, Some(ExprKind::Load(word))) => {
                    records.dope_at(&unit.vars[word.var], word).is_none_or(|mark| mark.role == Role::Pointer)
                }
                (declared, base) => base.is_some() || declared.storage == Storage::Dummy,
            };
        let are_arrays = |pair: &&[VarId; 2]| pair.iter().all(|&var| unit.vars[var].is_array());
        self.pairs(id, region).iter().filter(are_arrays).flatten().any(may_be_another)
            || !self.strided(id, region).is_empty()
    }

    /// Tells the planner how the dummies are likely to be distributed. `params` has each by the caller's name for it.
    pub fn describe(&self, id: UnitId, outlined: &mut Outlined, params: &HashMap<VarId, VarId>) {
        let (old, unit) = (self.unit(id), &mut outlined.unit);
        for (&var, &param) in params.iter().filter(|each| self.is_tested(id, *each.0)) {
            let known = old.vars[var].distribution.clone().filter(|known| known.class != Class::Local);
            unit.vars[param].distribution =
                known.map(|known| Distribution { class: Class::Inherited, ..known });
            unit.vars[param].exclusive = self.settled.is_none() && !self.has_neighbours(id, var);
        }
        // The statements may reach an array by another name than the one in a clause.
        let mut touched = BTreeSet::new();
        visit::block_places(&unit.body, &mut |place| _ = touched.insert(place.var));
        let is_lost = |var: VarId| {
            !touched.contains(&var)
                && params.iter().any(|(&outer, &own)| own == var && old.vars[outer].is_indirect())
        };
        visit::stmts_mut(&mut unit.body, &mut |stmt| {
            if let StmtKind::Do(counted) = &mut stmt.kind {
                counted.reductions.retain(|clause| !is_lost(clause.var));
                counted
                    .directive
                    .iter_mut()
                    .for_each(|own| own.reductions.retain(|clause| !is_lost(clause.var)));
            }
        });
    }

    /// Whether some statements name what the planner must not see.
    pub fn names_tested(&self, id: UnitId, block: &[Stmt]) -> bool {
        let mut found = false;
        names::each(block, &mut |var| found |= self.is_tested(id, var));
        found
    }
}
