//! Finds a loop's *switches*: tests that it does not change, and that guard what would keep it replicated.
//! `IF (timing) CALL timer_start(4)` is one, in the loop or in a routine that it calls.

mod jumps;
mod values;
mod walk;

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::rc::Rc;

use oxyc_ir::{Do, Expr, StmtId, StmtKind, Storage, UnitId, build, visit};

use crate::alias_classes::Loc;
use crate::aliases::Aliases;
use crate::cfg;
use crate::context::CallingContext;
use crate::effects::Effects;
use crate::instance::Instance;
use crate::liveness::Liveness;
use crate::operands::loads;
use values::Values;
use walk::Walker;

/// What goes from a loop's body or from a routine's, while the switches are off.
#[derive(Clone, Default)]
pub struct Cuts {
    pub taken: HashMap<StmtId, Taken>,
    /// The calls whose routines have cuts. Calls that pass the same switches share them.
    pub calls: BTreeMap<StmtId, (UnitId, Rc<Cuts>)>,
}

/// Where an `IF` or a jump by a value goes.
#[derive(Clone)]
pub struct Taken {
    /// The position of the block that runs, or of the case. Past the last case, there is no jump.
    pub way: usize,
    /// The later statements of its block that are then never reached.
    pub lost: Vec<StmtId>,
}

impl Cuts {
    fn is_empty(&self) -> bool {
        self.taken.is_empty() && self.calls.is_empty()
    }
}

/// Which branches may be cut off.
#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    All,
    /// Only those with no loop that computes.
    Brief,
}

/// A loop's switches.
pub struct Switched {
    /// If this holds before an iteration, the cuts are right from there on, unless a subscript that passes its bounds
    /// leads from `writes` to `tested`. It is safe to evaluate.
    pub guard: Expr,
    pub cuts: Cuts,
    pub tested: BTreeSet<Loc>,
    /// What the loop writes once it is cut.
    pub writes: BTreeSet<Loc>,
    /// Whether the loop turns a switch off itself.
    pub resets: bool,
}

pub struct Switches<'a, 'p> {
    effects: &'a Effects<'p>,
    aliases: &'a Aliases,
    reach: Reach,
    looping: HashSet<UnitId>,
}

impl<'a, 'p> Switches<'a, 'p> {
    /// The program must have been normalised.
    pub fn new(effects: &'a Effects<'p>, aliases: &'a Aliases, reach: Reach) -> Self {
        let mut looping = HashSet::new();
        for &unit in effects.calls.groups.iter().flatten() {
            let mut loops = effects.calls.is_recursive(unit);
            visit::stmts(&effects.program.units[unit].body, &mut |stmt| {
                loops |= match &stmt.kind {
                    StmtKind::Call(call) => {
                        effects.calls.targets(unit, &call.callee).units.iter().any(|to| looping.contains(to))
                    }
                    kind => matches!(kind, StmtKind::Do(_) | StmtKind::While(..)),
                }
            });
            looping.extend(loops.then_some(unit));
        }
        Switches { effects, aliases, reach, looping }
    }

    pub fn of(&self, unit: UnitId, counted: &'p Do) -> Option<Switched> {
        let (effects, overlaps, body) = (self.effects, &self.aliases.overlaps[unit], &counted.body);
        let mut may_branch = false;
        visit::stmts(body, &mut |stmt| {
            may_branch |= matches!(stmt.kind, StmtKind::If(..) | StmtKind::Call(_))
        });
        may_branch.then_some(())?;
        let context = CallingContext::default();
        let instance = Instance::new(effects, unit, &context);
        let exposed = Liveness::new(effects, unit, body, &BTreeSet::new()).at_entry();
        let mut carried = &exposed & &effects.of_block(unit, body).writes;
        carried.retain(|loc| matches!(loc, Loc::Class(_)));
        let labels = cfg::labels(body);

        // At first all is taken to stay as it is. Each round adds what the last one's cuts left written.
        let (mut changing, mut assumed) = (BTreeSet::from([instance.loc(counted.var)]), Vec::new());
        loop {
            let values = Values { instance: &instance, changing: &changing };
            let frame = values.of_loop(body, &exposed);
            let mut walker = Walker {
                values,
                reach: self.reach,
                labels: &labels,
                carried: &carried,
                assumed: &assumed,
                looping: &self.looping,
                walked: HashMap::new(),
            };
            let mut remains = walker.block(&frame, body);
            (remains.computes && !remains.cuts.is_empty()).then_some(())?;
            remains.writes.insert(instance.loc(counted.var));
            let names = |locs: &BTreeSet<Loc>| -> BTreeSet<Loc> {
                locs.iter().flat_map(|&loc| overlaps.partners(loc).chain([loc])).collect()
            };
            let guard = build::all(remains.clauses.iter().cloned().map(build::any));
            let tested: BTreeSet<Loc> = loads(&guard).iter().map(|place| instance.loc(place.var)).collect();
            let single: Vec<Expr> =
                remains.clauses.into_iter().filter(|tests| tests.len() == 1).flatten().collect();
            if !names(&remains.writes).is_disjoint(&tested) {
                changing.extend(names(&remains.writes));
            } else if assumed.is_empty() && !single.is_empty() {
                assumed = single;
            } else {
                let (cuts, writes, resets) =
                    (remains.cuts, remains.writes, !remains.resets.is_disjoint(&tested));
                return (tested.is_empty()
                    || !tested.iter().chain(&writes).any(|&loc| self.is_loose(unit, loc)))
                .then_some(Switched { guard, cuts, tested, writes, resets });
            }
        }
    }

    /// Whether a location may overlap anything: a view, or a dummy that foreign code passes.
    fn is_loose(&self, unit: UnitId, loc: Loc) -> bool {
        let Loc::Var(var) = loc else { return false };
        match self.effects.program.units[unit].vars[var].storage {
            Storage::Dummy => self.aliases.is_open(unit),
            ref storage => *storage == Storage::View,
        }
    }
}
