//! Whether what a statement leaves in a variable may be read afterwards, by callers too.

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeSet, HashMap, HashSet};
use std::ops::Range;
use std::rc::Rc;

use oxyc_ir::{AreaId, Call, PrimaryMap, Side, Stmt, StmtId, StmtKind, Storage, UnitId, VarId, visit};

use crate::alias_classes::{AliasClassId, Loc, Root};
use crate::aliases::Aliases;
use crate::context::CallingContext;
use crate::effects::Effects;
use crate::footprint::cover::Cover;
use crate::footprint::limits::{FAR, sign};
use crate::footprint::{Footprint, Reference, ScopeId};
use crate::instance::Instance;
use crate::liveness::Liveness;
use crate::neighbours;

#[derive(Default)]
struct Facts<'p> {
    calls: Vec<(UnitId, &'p Stmt, &'p Call)>,
    liveness: OnceCell<Liveness<'p>>,
    footprint: OnceCell<Footprint<'p>>,
    covers: RefCell<HashMap<VarId, Rc<Cover>>>,
}

/// A unit, a location, and a statement; or with none, the unit's entry.
type Question = (UnitId, Loc, Option<StmtId>);

/// A read of an array in an area that is not proved to keep to the array's own alias class.
#[derive(PartialEq, Eq, Hash)]
struct Walk {
    class: AliasClassId,
    unit: UnitId,
    /// What it may reach of the area.
    bytes: Range<i64>,
    /// The scope of the unit's footprint, if there is one, of which each iteration writes what it reads.
    covered_in: Option<Option<ScopeId>>,
}

pub struct LiveOut<'a, 'p> {
    effects: &'a Effects<'p>,
    pub(super) aliases: &'a Aliases,
    units: PrimaryMap<UnitId, Facts<'p>>,
    answers: RefCell<HashMap<Question, bool>>,
    walks: RefCell<HashMap<AreaId, Rc<[Walk]>>>,
}

impl<'a, 'p> LiveOut<'a, 'p> {
    pub fn new(effects: &'a Effects<'p>, aliases: &'a Aliases) -> Self {
        let mut units: PrimaryMap<UnitId, Facts> =
            effects.program.units.values().map(|_| Facts::default()).collect();
        for (caller, unit) in effects.program.units.iter() {
            visit::stmts(&unit.body, &mut |stmt| {
                if let StmtKind::Call(call) = &stmt.kind {
                    for callee in effects.calls.targets(caller, &call.callee).units {
                        units[callee].calls.push((caller, stmt, call));
                    }
                }
            });
        }
        LiveOut { effects, aliases, units, answers: RefCell::default(), walks: RefCell::default() }
    }

    /// Whether the unit has callers that cannot be looked at.
    fn is_open(&self, unit: UnitId) -> bool {
        self.effects.calls.callbacks.contains(&unit) || self.effects.calls.is_recursive(unit)
    }

    /// What a callee's location is to a caller.
    fn actual(&self, caller: UnitId, call: &Call, callee: UnitId, loc: Loc) -> Option<Loc> {
        let Loc::Var(var) = loc else { return Some(loc) };
        let position = self.effects.program.units[callee].params.iter().position(|&param| param == var)?;
        Some(self.effects.classes.loc(caller, call.args.get(position)?.place()?.var))
    }

    fn liveness(&self, id: UnitId) -> &Liveness<'p> {
        self.units[id].liveness.get_or_init(|| {
            let unit = &self.effects.program.units[id];
            let is_read = |&loc: &Loc| {
                self.is_open(id)
                    || self.units[id].calls.iter().any(|&(caller, stmt, call)| {
                        self.actual(caller, call, id, loc)
                            .is_some_and(|actual| self.is_live(caller, stmt, actual))
                    })
            };
            let written = self.effects[id].mod_ref.writes.iter().copied();
            let at_exit: BTreeSet<Loc> = written.filter(is_read).chain(unit.result.map(Loc::Var)).collect();
            Liveness::new(self.effects, id, &unit.body, &at_exit)
        })
    }

    /// Whether it may be read before it is overwritten as a whole, which an array never is.
    pub fn is_live(&self, unit: UnitId, stmt: &Stmt, loc: Loc) -> bool {
        let mut names = self.aliases.overlaps[unit].partners(loc).chain([loc]);
        names.any(|name| self.effects.is_addressed(name) || self.liveness(unit).is_live_after(stmt, name))
            || self.is_walked_over(unit, stmt, loc)
    }

    /// Whether a read of another array of its area may run on into it, and find what a statement has left.
    fn is_walked_over(&self, unit: UnitId, stmt: &Stmt, loc: Loc) -> bool {
        let classes = &self.effects.classes;
        let is_reached = |class: AliasClassId| {
            let Some((_, bytes)) = &classes.all[class].extent else { return false };
            let finds = |walk: &Walk| {
                let footprint = self.footprint(walk.unit);
                let is_between = |covered_in| {
                    footprint.scope_of(stmt).is_some_and(|own| {
                        Some(own) != covered_in && footprint.is_within(Some(own), covered_in)
                    })
                };
                walk.class != class
                    && walk.bytes.start < bytes.end as i64
                    && walk.bytes.end > bytes.start as i64
                    && walk.covered_in.is_none_or(is_between)
            };
            self.walks(class).iter().any(finds)
        };
        let roots = self.aliases.roots(self.effects, unit, loc);
        roots.into_iter().any(|root| matches!(root, Root::Class(class) if is_reached(class)))
    }

    /// The walks in the area that a class lies in.
    fn walks(&self, of: AliasClassId) -> Rc<[Walk]> {
        let classes = &self.effects.classes;
        let Some(area) = classes.area(of).filter(|_| classes.room(self.effects.program, of) != [0, 0]) else {
            return Rc::new([]);
        };
        let all = || {
            let in_area = classes.all.iter().filter(|&(class, _)| classes.area(class) == Some(area));
            let members = in_area
                .flat_map(|(class, own)| own.members.iter().map(move |&(unit, var)| (class, unit, var)));
            members.flat_map(|(class, unit, var)| self.walks_from(class, unit, var)).collect()
        };
        self.walks.borrow_mut().entry(area).or_insert_with(all).clone()
    }

    fn walks_from(&self, class: AliasClassId, unit: UnitId, var: VarId) -> HashSet<Walk> {
        let declared = &self.effects.program.units[unit].vars[var];
        let is_loose = neighbours::is_loose(self.effects, unit, var);
        let (&Storage::Area(_, start), Some((_, own))) =
            (&declared.storage, &self.effects.classes.all[class].extent)
        else {
            return HashSet::new();
        };
        if declared.temporary || !declared.is_array() && !is_loose {
            return HashSet::new();
        }
        let (footprint, size) = (self.footprint(unit), declared.element_bytes().unwrap_or(1) as i64);
        let (mut known, mut walks) = (HashMap::new(), HashSet::new());
        for (id, read) in footprint.references.iter().filter(|(_, each)| each.var == var && !each.writes) {
            let end = |side: Side| {
                let limit = footprint
                    .offset_limit(read, side)
                    .filter(|_| !(footprint.rests_on_belief(read) || is_loose && side == Side::Upper));
                let offset = limit.and_then(|limit| limit.constant()).unwrap_or(FAR) * sign(side);
                (offset + i64::from(side == Side::Upper)).saturating_mul(size).saturating_add(start as i64)
            };
            let bytes = known
                .entry((&read.subscripts, read.facts))
                .or_insert_with(|| end(Side::Lower)..end(Side::Upper))
                .clone();
            if bytes.start < own.start as i64 || bytes.end > own.end as i64 {
                let covered_in = self.cover(unit, var).reads.get(&id).copied();
                walks.insert(Walk { class, unit, bytes, covered_in });
            }
        }
        walks
    }

    fn footprint(&self, unit: UnitId) -> &Footprint<'p> {
        self.units[unit].footprint.get_or_init(|| {
            let context =
                CallingContext { overlaps: self.aliases.overlaps[unit].clone(), ..CallingContext::default() };
            Footprint::of(
                &Instance::new(self.effects, unit, &context),
                &self.effects.program.units[unit].body,
            )
        })
    }

    fn cover(&self, unit: UnitId, var: VarId) -> Rc<Cover> {
        let mut covers = self.units[unit].covers.borrow_mut();
        covers.entry(var).or_insert_with(|| self.footprint(unit).cover(var).into()).clone()
    }

    fn remember(&self, question: Question, work_out: impl FnOnce() -> bool) -> bool {
        if let Some(&known) = self.answers.borrow().get(&question) {
            return known;
        }
        self.answers.borrow_mut().insert(question, true);
        let answer = work_out();
        self.answers.borrow_mut().insert(question, answer);
        answer
    }

    /// Whether a reference is a read that may see what was there before its own statement.
    fn looks_back(&self, unit: UnitId, read: &Reference) -> bool {
        let StmtKind::Call(call) = &read.stmt.kind else { return !read.writes };
        let targets = self.effects.calls.targets(unit, &call.callee);
        let exposes = |&callee: &UnitId| {
            let mut reads = self.effects[callee].mod_ref.reads.iter();
            reads.any(|&loc| {
                self.actual(unit, call, callee, loc) == Some(read.loc) && self.is_read_on_entry(callee, loc)
            })
        };
        !read.writes
            && (read.place.is_some()
                || targets.foreign
                || targets.units.is_empty()
                || targets.units.iter().any(exposes))
    }

    fn is_read_on_entry(&self, unit: UnitId, loc: Loc) -> bool {
        self.remember((unit, loc, None), || {
            let footprint = self.footprint(unit);
            footprint.references.iter().filter(|(_, read)| read.loc == loc).any(|(id, read)| {
                let cover = self.cover(unit, read.var);
                !cover.reads.contains_key(&id) && self.looks_back(unit, read)
            })
        })
    }

    /// Whether the elements that a loop, an `ON` block or a call leaves in an array may be read.
    /// Those of scratch space are not, for each user fills what it reads.
    pub fn is_read(&self, unit: UnitId, stmt: &Stmt, loc: Loc) -> bool {
        self.is_live(unit, stmt, loc)
            && self.remember((unit, loc, Some(stmt.id)), || {
                self.effects.is_addressed(loc)
                    || self.aliases.overlaps[unit].partners(loc).next().is_some()
                    || self.is_walked_over(unit, stmt, loc)
                    || self.is_read_in_unit(unit, stmt, loc, true).unwrap_or(true)
                    || self.is_read_by_caller(unit, loc)
            })
    }

    /// The same for a loop that is known to fill what it reads. The unit's footprint may not show that, if the unit
    /// writes the array that holds the loop's sizes.
    pub(super) fn is_read_after_scratch(&self, unit: UnitId, stmt: &Stmt, loc: Loc) -> bool {
        self.is_read(unit, stmt, loc)
            && (self.aliases.overlaps[unit].partners(loc).next().is_some()
                || self.is_walked_over(unit, stmt, loc)
                || self.is_read_elsewhere(unit, stmt, loc))
    }

    /// Whether other statements than that one seem to read them.
    pub(super) fn is_read_elsewhere(&self, unit: UnitId, stmt: &Stmt, loc: Loc) -> bool {
        self.is_read(unit, stmt, loc)
            && (self.is_read_in_unit(unit, stmt, loc, false).unwrap_or(true)
                || self.is_read_by_caller(unit, loc))
    }

    fn is_read_in_unit(&self, unit: UnitId, stmt: &Stmt, loc: Loc, by_itself: bool) -> Option<bool> {
        let footprint = self.footprint(unit);
        let own = footprint.scope_of(stmt)?;
        let last =
            footprint.references.values().rposition(|each| footprint.is_within(each.scope, Some(own)))?;
        let outside = footprint.scopes[own].parent;
        let mut reads =
            footprint.references.iter().enumerate().filter(|(_, (_, read))| read.loc == loc && !read.writes);
        Some(reads.any(|(at, (id, read))| {
            let cover = self.cover(unit, read.var);
            // Within one iteration of this scope, all that it reads is written before.
            let covered_in = cover.reads.get(&id).copied().flatten();
            let mut loops = footprint.around(outside).take_while(|&scope| Some(scope) != covered_in);
            let comes_round = loops
                .any(|scope| footprint.scopes[scope].repeats && footprint.is_within(read.scope, Some(scope)));
            let sees = (at > last || comes_round) && footprint.is_within(outside, covered_in);
            sees && (by_itself || !footprint.is_within(read.scope, Some(own))) && self.looks_back(unit, read)
        }))
    }

    fn is_read_by_caller(&self, unit: UnitId, loc: Loc) -> bool {
        if matches!(loc, Loc::Var(var) if self.effects.program.units[unit].vars[var].storage != Storage::Dummy)
        {
            return false;
        }
        self.is_open(unit)
            || self.units[unit].calls.iter().any(|&(caller, stmt, call)| {
                self.actual(caller, call, unit, loc).is_some_and(|actual| self.is_read(caller, stmt, actual))
            })
    }
}
