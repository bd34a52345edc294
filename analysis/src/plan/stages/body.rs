//! What is known of a loop's body once its exits are taken out, and which values it carries between iterations.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use oxyc_ir::{AreaId, Do, Place, ReduceOp, Stmt, StmtKind, Var};

use super::cost::Costs;
use super::dealings::Dealings;
use crate::alias_classes::Loc;
use crate::alias_classes::Root;
use crate::footprint::{Footprint, Reference, ScopeId};
use crate::induction;
use crate::instance::Instance;
use crate::liveness::Liveness;
use crate::operands::{is_text_buffer, loads, shape_exprs};
use crate::plan::live_out::LiveOut;

/// No larger an array is copied, to be set back later.
const LARGEST_KEPT: u64 = 1 << 20;
/// What is taken for the size of one whose bounds are not constant.
const ADJUSTABLE: u64 = 256;

pub(super) struct Body<'b, 'a, 'p> {
    pub instance: &'a Instance<'a, 'p>,
    pub live_out: &'a LiveOut<'a, 'p>,
    pub dealings: &'a Dealings,
    pub costs: &'a Costs<'a, 'p>,
    /// The loop as written.
    pub original: &'p Stmt,
    pub counted: &'b Do,
    pub block: &'b [Stmt],
    pub footprint: Footprint<'b>,
    scope: ScopeId,
    /// What an iteration may write, and the loop's variable.
    pub changing: BTreeSet<Loc>,
    /// Of one iteration and those after it.
    pub liveness: Liveness<'b>,
    pub exposed: BTreeSet<Loc>,
    filled: RefCell<BTreeMap<Loc, bool>>,
}

/// A value that one iteration may leave for the next.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Carried {
    Scalar,
    /// An array whose subscripts do not move with the loop, as the table of a random generator.
    Table,
    /// An array of counters whose values are used, as for filling bins.
    Counters,
}

impl<'b, 'a, 'p: 'b> Body<'b, 'a, 'p> {
    /// `pruned` is the loop without its exits.
    pub fn new(
        (instance, live_out): (&'a Instance<'a, 'p>, &'a LiveOut<'a, 'p>),
        (dealings, costs): (&'a Dealings, &'a Costs<'a, 'p>),
        original: &'p Stmt,
        pruned: &'b Stmt,
    ) -> Option<Self> {
        let (effects, id) = (instance.effects, instance.id);
        let StmtKind::Do(counted) = &pruned.kind else { return None };
        let footprint = Footprint::of(instance, std::slice::from_ref(pruned));
        let exposed = Liveness::new(effects, id, &counted.body, &BTreeSet::new()).at_entry();
        Some(Body {
            instance,
            live_out,
            dealings,
            costs,
            original,
            counted,
            block: &counted.body,
            scope: footprint.scope_of(pruned)?,
            footprint,
            changing: instance.written_by(std::slice::from_ref(pruned)),
            liveness: Liveness::new(effects, id, &counted.body, &exposed),
            exposed,
            filled: RefCell::default(),
        })
    }
}

impl<'b, 'p> Body<'b, '_, 'p> {
    pub fn var(&self, loc: Loc) -> Option<&'p Var> {
        self.instance.var_of(loc).map(|var| &self.instance.unit().vars[var])
    }

    pub fn is_scalar(&self, loc: Loc) -> bool {
        self.instance.var_of(loc).is_some_and(|var| self.instance.is_plain_scalar(var))
    }

    /// Whether all who touch it see it as one variable of the unit.
    pub fn has_one_name(&self, loc: Loc) -> bool {
        let is_uniform = match loc {
            Loc::Class(class) => self.instance.effects.classes.all[class].uniform,
            Loc::Var(_) => true,
        };
        is_uniform
            && self.var(loc).is_some_and(|var| !var.ty.is_record() && var.storage != oxyc_ir::Storage::View)
            && self.instance.context.overlaps.partners(loc).all(|other| !self.touches(other))
    }

    fn touches(&self, loc: Loc) -> bool {
        self.references(loc).next().is_some()
    }

    /// Whether what an iteration leaves there may be read by a later one, or after the loop.
    pub fn is_lasting(&self, loc: Loc) -> bool {
        let last = self.original.blocks().next().and_then(|body| body.last());
        last.is_some_and(|last| self.live_out.is_live(self.instance.id, last, loc))
    }

    /// Whether an iteration may read there what was left before it.
    pub fn is_inherited(&self, loc: Loc) -> bool {
        let is_text = self.var(loc).is_some_and(is_text_buffer);
        self.exposed.contains(&loc) && !is_text && (self.is_scalar(loc) || !self.is_filled(loc))
    }

    /// The bytes of a variable, if a copy of it can be kept.
    pub fn kept_size(&self, loc: Loc) -> Option<u64> {
        let declared = self.var(loc).filter(|_| self.has_one_name(loc))?;
        let is_fixed = shape_exprs(declared).flat_map(loads).next().is_none();
        let has_end =
            declared.dims.iter().all(|dim| dim.upper.is_some()) && declared.element_bytes().is_some();
        let is_fit = has_end && declared.distribution.is_none() && !self.moves(loc);
        if is_fixed { declared.bytes() } else { Some(ADJUSTABLE) }
            .filter(|&bytes| is_fit && bytes <= LARGEST_KEPT)
    }

    pub fn references(&self, loc: Loc) -> impl Iterator<Item = &Reference<'b>> {
        self.footprint.within(self.scope).filter(move |each| each.loc == loc)
    }

    /// Whether the elements that are written go with the loop's variable.
    pub fn moves(&self, loc: Loc) -> bool {
        let index = self.footprint.scopes[self.scope].range.as_ref().map(|range| range.index);
        let moves = |each: &Reference| {
            each.subscripts.iter().any(|at| index.is_some_and(|index| at.mentions(&index)))
        };
        self.references(loc).any(|each| each.writes && moves(each))
    }

    /// Whether every iteration writes all that it reads of an array.
    pub fn is_filled(&self, loc: Loc) -> bool {
        *self.filled.borrow_mut().entry(loc).or_insert_with(|| self.covers_reads(loc))
    }

    fn covers_reads(&self, loc: Loc) -> bool {
        let Some(first) = self.references(loc).next() else { return true };
        let cover = self.footprint.cover(first.var);
        let mut reads = self.footprint.references.iter().filter(|(_, each)| each.loc == loc && !each.writes);
        reads.all(|(id, _)| {
            cover.reads.get(&id).is_some_and(|&scope| self.footprint.is_within(scope, Some(self.scope)))
        })
    }

    /// Whether an element that the unit names is within its bounds, whatever tests stand round it.
    pub fn is_always_in_bounds(&self, place: &Place) -> bool {
        let mut own = self.footprint.within(self.scope).filter(|each| each.place == Some(place));
        own.any(|each| each.certain && each.scope == Some(self.scope))
            && place.indices().all(|index| {
                let mut vars = crate::operands::loads(index).into_iter().map(|place| place.var);
                vars.all(|var| var == self.counted.var || !self.changing.contains(&self.instance.loc(var)))
            })
    }

    /// The `COMMON` blocks in which it has neighbours.
    pub fn areas(&self, loc: Loc) -> BTreeSet<AreaId> {
        let (effects, id, aliases) = (self.instance.effects, self.instance.id, self.live_out.aliases);
        let roots =
            aliases.roots(effects, id, loc).into_iter().filter(|_| aliases.has_neighbours(effects, id, loc));
        roots
            .filter_map(|root| if let Root::Class(class) = root { effects.classes.area(class) } else { None })
            .collect()
    }

    /// What is carried, but for inductions and reductions, which the planner sees to.
    pub fn carried(&self) -> BTreeMap<Loc, Carried> {
        let instance = self.instance;
        let inductions = induction::variables(instance.effects, instance.id, self.counted);
        let mut by_loc = BTreeMap::<Loc, Vec<&Reference>>::new();
        self.footprint.within(self.scope).for_each(|each| by_loc.entry(each.loc).or_default().push(each));
        let kind = |(loc, references): (Loc, Vec<&Reference>)| {
            let (var, first) = (references[0].var, &references[0].update);
            let is_reduced = first.is_some() && references.iter().all(|each| each.update == *first);
            let is_stepped = var == self.counted.var || inductions.iter().any(|each| each.0 == var);
            let declared = &instance.unit().vars[var];
            let is_written = references.iter().any(|each| each.writes);
            if !is_written
                || is_reduced
                || is_stepped
                || is_text_buffer(declared)
                || !self.exposed.contains(&loc)
            {
                return None;
            }
            let counts = |each: &&Reference| {
                declared.ty.is_int() && each.update.as_ref().is_some_and(|update| update.op == ReduceOp::Sum)
            };
            let kind = match declared.is_array() {
                false => Carried::Scalar,
                true if self.moves(loc) || self.is_filled(loc) => return None,
                true if references.iter().filter(|each| each.writes).all(counts) => Carried::Counters,
                true => Carried::Table,
            };
            Some((loc, kind))
        };
        by_loc.into_iter().filter_map(kind).collect()
    }
}
