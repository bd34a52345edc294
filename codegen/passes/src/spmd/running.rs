//! What is known of a nest while its code is being made.

use std::collections::{BTreeMap, BTreeSet};

use oxyc_analysis::alias_classes::Loc;
use oxyc_analysis::instance::Instance;
use oxyc_analysis::operands::loads;
use oxyc_analysis::plan::nest::{Access, Nest};
use oxyc_ir::build::Code;
use oxyc_ir::{BinaryOp, Expr, Unit, VarId};

use super::log::{Log, is_nan, offer_nan};

/// A nest whose code is being made.
pub struct Running<'n, 'p> {
    pub nest: &'n Nest<'p>,
    /// The accesses that the runtime is told of, in the order of their numbers.
    pub accesses: Vec<&'n Access>,
    pub written: BTreeSet<Loc>,
    /// What runs once, after the nest has started.
    pub opening: Code,
    /// What runs before each run of the outer loop.
    pub before_run: Code,
    /// Whether this PE's repeated work counts, by the axes along which it is repeated.
    pub is_first: BTreeMap<u8, VarId>,
    /// For each scalar whose merge goes by time, when this PE last set it.
    pub stamps: BTreeMap<VarId, Vec<VarId>>,
    /// For each scalar whose updates are logged.
    pub logs: BTreeMap<VarId, Log>,
    pub trial: Option<Trial>,
    /// The numbers of the loops round the statement at hand that have ordered sums.
    pub summing: Vec<usize>,
    /// The nest's loops round the statement at hand.
    pub levels: Vec<Level>,
    /// How often that statement runs in an outer iteration, if that is the same in each.
    pub times: Option<Expr>,
    /// The iterations of inner loops in each outer iteration, as far as those are the same in each.
    pub steady_count: Expr,
    /// The sum of the others.
    pub count: Option<VarId>,
}

impl Running<'_, '_> {
    /// Whether an expression reads only scalars that the nest leaves alone.
    pub fn is_steady(&self, instance: &Instance, expr: &Expr) -> bool {
        loads(expr).iter().all(|place| place.is_whole() && !self.written.contains(&instance.loc(place.var)))
    }
}

pub struct Level {
    /// Rises from one iteration to the next.
    pub progress: Expr,
    /// Counts the starts and ends of the loops inside, within one iteration.
    pub phase: Option<VarId>,
}

/// A search that runs [on trial](super::trials), with no log.
#[derive(Clone, Copy)]
pub struct Trial {
    pub extreme: VarId,
    pub has_met_nan: VarId,
}

impl Trial {
    /// Comes after the extreme is assigned.
    pub fn watch(self, unit: &Unit, code: &mut Code) {
        let so_far = unit.load(self.has_met_nan);
        code.assign(self.has_met_nan, Expr::binary(BinaryOp::Or, so_far, is_nan(unit, self.extreme)));
    }

    /// Comes before the merge.
    pub fn end(self, unit: &Unit, code: &mut Code) {
        offer_nan(unit, self.extreme, self.has_met_nan, code);
    }
}
