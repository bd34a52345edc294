//! An estimated run of the program: its loops as they nest through calls, how often each runs, and
//! which elements of which arrays it touches. The directives that the advisor may change play no part.

use std::collections::BTreeSet;

use oxyc_ir::diagnostic::Diagnostic;
use oxyc_ir::id_type;
use oxyc_ir::source::Span;
use oxyc_ir::{Class, DimDistribution, Distribution, LoopDirective, Partition, PrimaryMap, UnitId, VarId};

use crate::affine::Poly;

id_type! {
    /// A loop as one chain of calls reaches it.
    LoopId
}
id_type! {
    /// A `DO` statement.
    SiteId
}
id_type! {
    /// An array's storage, under whatever names.
    ArrayId
}
id_type! {
    /// A loop index, or an integer whose value is not known.
    UnknownId
}

pub type Estimate = Poly<UnknownId>;

/// A set of enclosing loops: bit `d` stands for the one at depth `d`.
pub type Depths = u64;

/// The whole program, as a loop of one iteration at depth 0.
pub const ROOT: LoopId = LoopId(0);

#[derive(Default)]
pub struct Profile {
    /// Outer loops come before those inside them.
    pub loops: PrimaryMap<LoopId, Loop>,
    pub sites: PrimaryMap<SiteId, Site>,
    pub arrays: PrimaryMap<ArrayId, Array>,
    /// Most of the work lies in loops that end on a test.
    pub is_open_ended: bool,
}

pub struct Site {
    pub unit: UnitId,
    pub span: Span,
    pub directive: Option<LoopDirective>,
    pub verdict: Verdict,
    /// The `DO` around it in the same unit.
    pub parent: Option<SiteId>,
    /// It heads a nest that only copies one array to another.
    pub copies: bool,
    /// The loops inside it cannot be shared out along with it.
    pub solitary: bool,
    /// The advisor may give it a directive, or change the one that it has.
    pub editable: bool,
    /// It can have no directive, as the loop of an array statement cannot, but is shared out if its data are.
    pub follows: bool,
}

/// What a `LOOP` on one loop would come to.
#[derive(Clone, Default)]
pub struct Verdict {
    /// Whether it would be replicated.
    pub refused: bool,
    /// Why, if there is something to say.
    pub obstacle: Option<Diagnostic>,
    /// Whether that would be no obstacle in a loop with more work.
    pub suits_stages: bool,
    /// If it would run in stages. What follows is then said of its work.
    pub staging: Option<Staging>,
    pub proof: Proof,
    pub dependence: Option<(Waiting, Diagnostic)>,
    /// If that may well not occur.
    pub unproved: Option<Unproved>,
    pub private: Vec<VarId>,
    pub reduced: Vec<VarId>,
    pub sums: Vec<Sum>,
    /// Whether the totals of its array sums can pass from PE to PE.
    pub relays: bool,
}

/// A dependence that only the run can rule out.
#[derive(Clone)]
pub struct Unproved {
    /// The array's.
    pub name: String,
    /// That the iterations have to take turns.
    pub chance: f64,
    /// The share of an iteration that the symbol handler runs too.
    pub repeated: f64,
}

/// A sum of reals that no `REDUCE` names.
#[derive(Clone)]
pub struct Sum {
    pub var: VarId,
    pub name: String,
    /// Whether the loop's unit has that name for it.
    pub is_declared: bool,
    /// Whether a flag permits any order.
    pub is_permitted: bool,
}

/// What a sum adds to, under whatever names.
#[derive(Clone, Copy, PartialEq)]
pub enum Total {
    Scalar(usize),
    Array(ArrayId),
}

/// How a loop would run in [stages](crate::plan::stages).
#[derive(Clone)]
pub struct Staging {
    /// The share of an iteration's operations that every PE does.
    pub serial: f64,
    pub has_lead: bool,
    pub logs: bool,
    pub may_fail: bool,
    pub may_leave: bool,
    /// What is kept in serial order, in words.
    pub ordered: Vec<String>,
}

/// What it rests on that a loop's iterations are independent.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Proof {
    #[default]
    Complete,
    /// Scratch arrays are that only if a test of some sizes holds.
    Guarded,
    /// Some arrays only seem to be scratch space, and the run checks them.
    Checked,
    /// The run checks other variables too.
    Missing,
}

/// How iterations that depend on one another would be run.
#[derive(Clone, Copy, PartialEq)]
pub enum Waiting {
    /// As a wavefront, in strips.
    Strips,
    /// Each PE runs its block when the one before has finished.
    InTurn,
    /// In an order that the symbol handler works out.
    Inspected,
}

#[derive(Default)]
pub struct Loop {
    /// `None` for a loop that is no `DO`.
    pub site: Option<SiteId>,
    pub parent: LoopId,
    pub depth: u32,
    /// How often it starts.
    pub runs: f64,
    pub trips: f64,
    pub bounds: Option<(Estimate, Estimate)>,
    /// The length of a loop inside it rises or falls with its index.
    pub triangular: bool,
    /// Its own length changes as the loops around it go on.
    pub moving: bool,
    /// The sections that it touches change from one run to the next.
    pub shifting: bool,
    /// How many different references it makes, anywhere inside it.
    pub references: usize,
    /// It stands in an `ON` block.
    pub confined: bool,
    /// Operations over the whole run, outside its inner loops.
    pub own_work: f64,
    /// The same, with them.
    pub work: f64,
    /// The calls that make up input and output statements, anywhere inside it, over the whole run.
    pub transfers: f64,
    pub accesses: Vec<Use>,
    pub children: Vec<LoopId>,
    /// The dimensions that follow its index, anywhere inside it, in program order.
    pub indexed: Vec<Indexed>,
    /// The arrays that it writes where an index array says, with the dimension in question.
    pub scattered: BTreeSet<(ArrayId, usize)>,
    /// The arrays written anywhere inside it.
    pub written: BTreeSet<ArrayId>,
    /// And those that are read or written.
    pub touched: BTreeSet<ArrayId>,
    pub private: Vec<ArrayId>,
    pub reduced: Vec<ArrayId>,
    /// Of the sums in its site's verdict.
    pub totals: Vec<Total>,
    /// How often each of its own statements adds to a real.
    pub terms: Vec<(Total, f64)>,
}

#[derive(Clone)]
pub struct Use {
    pub array: ArrayId,
    pub write: bool,
    pub subscripts: Vec<Variation>,
    /// How often it happens.
    pub count: f64,
    pub span: Span,
}

#[derive(Clone, Default, PartialEq)]
pub struct Variation {
    pub varies: Depths,
    /// It is `scale*i + offset`, where `i` is the index of the deepest loop that it varies with.
    pub line: Option<Line>,
    /// The loops with which it varies in no affine way.
    pub irregular: Depths,
    /// The arrays that its value comes from.
    pub sources: BTreeSet<ArrayId>,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Line {
    pub depth: u32,
    pub scale: i64,
    /// A number for the offset's part that is not constant: equal parts have equal numbers.
    pub symbolic: usize,
    pub constant: i64,
}

pub struct Indexed {
    pub array: ArrayId,
    pub dim: usize,
    pub write: bool,
    pub line: Line,
    pub count: f64,
}

pub struct Array {
    /// Where its data directive stands or would stand.
    pub home: UnitId,
    pub is_indirect: bool,
    pub name: String,
    pub span: Span,
    pub element_bytes: f64,
    pub dims: Vec<Dimension>,
    pub directive: Option<Distribution>,
    /// A `DISTRIBUTE` names it.
    pub ranged: bool,
    /// What a `DISTRIBUTE` would say to distribute it over the part that is used.
    pub range: Option<UsedPart>,
    /// It belongs to a call made at this depth, so loops up to there have one for each iteration.
    pub born: u32,
    /// The array that it is carved out of, under another shape.
    pub piece_of: Option<ArrayId>,

    pub editable: bool,
}

pub struct UsedPart {
    /// Where the directive goes.
    pub span: Span,
    /// The array's name there, and the range in each dimension that is not used whole.
    pub name: String,
    pub ranges: Vec<Option<String>>,
}

pub struct Dimension {
    pub extent: f64,
    /// How much of that the busiest loop runs over.
    pub used: f64,
    /// Its upper bound is declared, so that it can be distributed.
    pub bounded: bool,
}

impl Array {
    /// The section for a `DISTRIBUTE`, if the array needs one when it is distributed in this way.
    pub fn used_section(&self, per_dim: &[Option<DimDistribution>]) -> Option<String> {
        let UsedPart { name, ranges, .. } = self.range.as_ref()?;
        let is_split = |distribution: &Option<DimDistribution>| {
            distribution.is_some_and(|distribution| distribution.partition == Partition::Split)
        };
        let parts: Vec<_> = ranges
            .iter()
            .zip(per_dim)
            .map(|(range, distribution)| range.as_deref().filter(|_| is_split(distribution)).unwrap_or("*"))
            .collect();
        parts.iter().any(|&part| part != "*").then(|| format!("{name}({})", parts.join(",")))
    }

    /// Whether it stays `LOCAL` whatever the advice. Its elements then lie where shared loops last wrote them.
    pub fn drifts(&self) -> bool {
        self.directive.as_ref().map_or(!self.editable, |directive| directive.class == Class::Local)
    }
}

impl Profile {
    /// A loop and all those inside it.
    pub fn within(&self, id: LoopId) -> Vec<LoopId> {
        let mut all = vec![id];
        let mut next = 0;
        while let Some(&outer) = all.get(next) {
            all.extend(&self.loops[outer].children);
            next += 1;
        }
        all
    }

    /// The loops around a loop, from the nearest out to [`ROOT`].
    pub fn around(&self, id: LoopId) -> impl Iterator<Item = LoopId> {
        std::iter::successors(Some(id), |&inner| (inner != ROOT).then(|| self.loops[inner].parent)).skip(1)
    }

    /// The `DO` statements around one in its unit, from the nearest out.
    pub fn sites_around(&self, site: SiteId) -> impl Iterator<Item = SiteId> {
        std::iter::successors(self.sites[site].parent, |&outer| self.sites[outer].parent)
    }

    pub fn site(&self, id: LoopId) -> Option<&Site> {
        self.loops[id].site.map(|site| &self.sites[site])
    }
}
