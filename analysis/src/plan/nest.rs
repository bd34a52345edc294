//! The plan for a nest: an outer loop or `ON` block, and the loops that are shared out with it.

use std::collections::HashMap;

use oxyc_ir::{DimDistribution, Do, Expr, Partition, ReduceOp, Stmt, StmtId, StmtKind, UnitId, VarId};

use super::checks::Checks;
use super::report::{Dependence, Kind, Report};
use super::slice::Slice;
use crate::footprint::beliefs::Belief;
use crate::footprint::index_arrays::IndexSection;
use crate::footprint::section::Section;
use crate::footprint::{ScopeId, Value};

#[derive(Default)]
pub struct Nest<'p> {
    /// The axes of the PEs that take part.
    pub team: u8,
    /// Whether it is reached from an iteration of another nest.
    pub inside: bool,
    /// The first is the outer one. The second, in a wavefront or a relay, is the one just inside it.
    pub loops: Vec<Shared<'p>>,
    /// The ranges that sections name, starting with those of `loops`.
    pub ranges: Vec<[Expr; 3]>,
    pub accesses: Vec<Access>,
    pub wavefront: Option<Wavefront>,
    /// Whether the totals of its `deferred_arrays` may pass from PE to PE instead, in strips of the second loop.
    pub relays: bool,
    /// Whether the PEs may pass them on whole, and take turns.
    pub may_take_turns: bool,
    /// On up to this many PEs, deferring terms for contested elements would be slower than the serial loop.
    pub too_few: i64,
    pub handler: Option<Slice<'p>>,
    /// Whether there is a handler, and it reports every reference that may bring iterations into conflict.
    pub handler_sees_all: bool,
    /// The scalars for which each statement notes when it ran, for a later merge.
    pub stamps: HashMap<StmtId, Vec<VarId>>,
    /// Updates of reductions that PEs along some axes repeat, so that only the first may make them.
    pub repeated: HashMap<StmtId, u8>,
    /// Whether each PE must run its iterations in their serial order.
    pub in_order: bool,
    pub has_error_exit: bool,
    /// The axes that are left for loops in an iteration to be shared out over, as nests of their own.
    pub spare: u8,
    /// Where the outer loop's body is divided, if it runs in batches.
    pub batches: Vec<Batch>,
    /// The arrays whose sums keep their serial order. Those of one list may overlap.
    pub deferred_arrays: Vec<Vec<VarId>>,
    /// The arrays of reals that only count, so that the serial result needs no order.
    pub counting_arrays: Vec<VarId>,
    /// If the outer loop may be dealt out in blocks to make room for its terms: about how many bytes an iteration defers.
    pub deferred_bytes: Option<Expr>,
    /// Scratch arrays.
    pub private: Vec<VarId>,
    /// What no section of `accesses` describes, and might reach other storage of a `COMMON` block.
    pub probes: Vec<Access>,
    /// The sections are right only if these conditions hold. Otherwise the runtime has every PE run all of it.
    pub believed: Vec<Expr>,
    /// What else they rest on, which the iterations must check.
    pub beliefs: Vec<Belief>,
    pub checks: Checks,
    /// The index arrays whose ranges the sections' limits need.
    pub index_sections: Vec<IndexSection>,
    /// The plan is right only if these conditions hold. Otherwise the loop is replicated.
    pub guards: Vec<Expr>,
    pub dependences: Vec<Dependence>,
}

/// A part of the outer loop's body, which ends with an inner loop whose reductions are merged.
pub struct Batch {
    /// The position of the statement after it.
    pub end: usize,
    /// The scalars that the rest of the iteration reads.
    pub kept: Vec<VarId>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Wavefront {
    /// Values flow along the outer loop, so the second runs in strips.
    Strips,
    /// Values flow along the second loop alone.
    Across,
}

pub struct Shared<'p> {
    /// A `DO` or an `ON`.
    pub stmt: &'p Stmt,
    pub placement: Placement,
    /// Its own axes, and those of the loops in it.
    pub spanned: u8,
    /// Whether it has the same range each time that it is reached.
    pub is_fixed: bool,
    /// Whether its variable is read afterwards.
    pub keeps_index: bool,
    /// Each induction variable, with what an iteration adds to it.
    pub inductions: Vec<(VarId, Expr)>,
    /// The scalars that the PEs bring together when it ends.
    pub merges: Vec<(VarId, Merge)>,
    pub(super) scope: ScopeId,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Placement {
    /// Every PE runs every iteration.
    Everywhere,
    /// The loop's own range is distributed.
    Own(DimDistribution),
    Follows(Vec<Anchor>),
}

/// Iteration `i` runs where the index `scale*i + shift` of an array's dimension lies.
#[derive(Clone, Debug, PartialEq)]
pub struct Anchor {
    pub var: VarId,
    pub dim: usize,
    pub distribution: DimDistribution,
    pub scale: Expr,
    pub shift: Expr,
    pub(crate) terms: (Value, Value),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Merge {
    Reduce(ReduceOp),
    /// A sum or product of reals, whose terms the runtime brings into serial order.
    Deferred,
    /// A reduction whose updates are logged, and made again by every PE in serial order when the loop ends.
    Replay,
    /// A search, as for `MAXLOC`, with whether a later value that is equal takes over.
    Extreme {
        op: ReduceOp,
        latest: bool,
        companions: Vec<VarId>,
        /// Whether a NaN restarts it. Its updates are then logged too, to be replayed if there was one.
        restarts: bool,
    },
    /// The value that was assigned last.
    Latest,
    /// Foreign code may have written it: the value of the last PE on which it changed.
    Changed,
    /// The value on the PE that ran the `ON` block.
    Adopt,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Access {
    pub section: Section,
    pub role: Role,
    pub reads: bool,
    pub writes: bool,
    /// Whether every element of the section is written.
    pub entire: bool,
    pub spills: bool,
    /// Whether the symbol handler finds its elements.
    pub inspected: bool,
    /// Whether the symbol handler reads its values.
    pub is_index_array: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    /// No PE needs what another writes.
    Plain,
    Sum(ReduceOp),
    /// Scratch space whose last contents are kept.
    Last,
    /// Values flow forwards between PEs, in a pipeline.
    Carried,
    /// Iterations may conflict, which is settled at run time.
    MayDepend,
    /// What is written is found afterwards, by comparing with a copy.
    Compared,
}

impl Merge {
    pub fn is_reduction(&self) -> bool {
        matches!(self, Merge::Reduce(_) | Merge::Deferred | Merge::Replay | Merge::Extreme { .. })
    }

    pub fn is_logged(&self) -> bool {
        matches!(self, Merge::Replay | Merge::Extreme { restarts: true, .. })
    }

    pub fn companions(&self) -> &[VarId] {
        if let Merge::Extreme { companions, .. } = self { companions } else { &[] }
    }
}

impl Placement {
    pub fn per_dim(&self) -> Vec<DimDistribution> {
        match self {
            Placement::Everywhere => Vec::new(),
            Placement::Own(distribution) => vec![*distribution],
            Placement::Follows(anchors) => anchors.iter().map(|anchor| anchor.distribution).collect(),
        }
    }

    pub fn axes(&self) -> u8 {
        self.per_dim().iter().fold(0, |axes, distribution| axes | distribution.mapping.axes())
    }

    /// Whether each PE gets one stretch of the iterations.
    pub fn is_split(&self) -> bool {
        self.per_dim().iter().all(|distribution| distribution.partition == Partition::Split)
    }

    /// Whether a PE's iterations are evenly spaced.
    pub fn is_even(&self) -> bool {
        self.per_dim()
            .iter()
            .all(|distribution| matches!(distribution.partition, Partition::Split | Partition::Scatter(1)))
    }
}

impl<'p> Shared<'p> {
    /// `None` for an `ON` block.
    pub fn counted(&self) -> Option<&'p Do> {
        if let StmtKind::Do(counted) = &self.stmt.kind { Some(counted) } else { None }
    }

    pub fn body(&self) -> &'p [Stmt] {
        self.stmt.blocks().next().map_or(&[], Vec::as_slice)
    }

    pub fn axes(&self) -> u8 {
        self.placement.axes()
    }
}

impl Nest<'_> {
    pub(super) fn add_guards(&mut self, conditions: impl IntoIterator<Item = Expr>) {
        for condition in conditions {
            self.guards.extend((!self.guards.contains(&condition)).then_some(condition));
        }
    }

    /// The expressions that give its ranges, and the sections of its probes and of some of its accesses.
    pub fn description<'n>(
        &'n self,
        accesses: impl Iterator<Item = &'n Access>,
    ) -> impl Iterator<Item = &'n Expr> {
        let sections = accesses.chain(&self.probes).flat_map(|access| access.section.exprs());
        sections.chain(self.ranges.iter().flatten()).chain(&self.believed).chain(&self.deferred_bytes)
    }

    pub fn tentative(&self) -> Option<&oxyc_ir::Tentative> {
        self.loops[0].stmt.tentative()
    }

    /// A loop's position among the nest's.
    pub fn number_of(&self, stmt: &Stmt) -> Option<usize> {
        self.loops.iter().position(|each| each.stmt.id == stmt.id)
    }
}

impl Report {
    /// One for each loop of a nest that is shared out.
    pub fn of(unit: UnitId, nest: &Nest) -> Vec<Report> {
        let kind = if nest.accesses.iter().any(|access| access.inspected) {
            Kind::Irregular
        } else if nest.accesses.iter().any(|access| access.role == Role::Carried) {
            Kind::Pipelined
        } else {
            Kind::Regular
        };
        let merges = nest.loops.iter().flat_map(|each| &each.merges);
        let scalars = merges.filter(|(_, merge)| merge.is_reduction()).map(|merge| merge.0);
        let sums = nest.accesses.iter().filter(|access| matches!(access.role, Role::Sum(_)));
        let mut reduced: Vec<VarId> = scalars.chain(sums.map(|access| access.section.var)).collect();
        reduced.sort();
        reduced.dedup();
        let report = |each: &Shared| Report {
            unit,
            span: each.stmt.span,
            kind,
            axes: each.axes(),
            obstacles: Vec::new(),
            dependences: nest.dependences.clone(),
            reduced: reduced.clone(),
        };
        nest.loops.iter().filter(|each| each.axes() != 0).map(report).collect()
    }
}
