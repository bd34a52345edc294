//! Which locations may still be read, at each point of a block.

use std::collections::{BTreeSet, HashMap};

use fixedbitset::FixedBitSet;
use oxyc_ir::{Stmt, UnitId, VarId};
use petgraph::Direction;
use petgraph::graph::NodeIndex;

use crate::alias_classes::Loc;
use crate::cfg::Cfg;
use crate::effects::{Effects, ModRef};

pub struct Liveness<'p, L = Loc> {
    cfg: Cfg<'p>,
    locs: Vec<L>,
    bit: HashMap<L, usize>,
    /// For each node, what it reads and what it overwrites.
    steps: Vec<(Vec<usize>, Vec<usize>)>,
    live_in: Vec<FixedBitSet>,
}

/// The variables that a block may read before it has assigned them, [by their names](ModRef::by_name).
pub fn exposed_by_name(block: &[Stmt]) -> BTreeSet<VarId> {
    let live = Liveness::over(Cfg::new(block, &|_| false), ModRef::by_name, &BTreeSet::new()).at_entry();
    live.into_iter().filter_map(|loc| if let Loc::Var(var) = loc { Some(var) } else { None }).collect()
}

impl<'p> Liveness<'p> {
    /// Solves a block of `unit`, given what is read after it. An array is never overwritten whole.
    pub fn new(effects: &Effects, unit: UnitId, block: &'p [Stmt], at_exit: &BTreeSet<Loc>) -> Self {
        let cfg = Cfg::new(block, &|stmt| effects.never_returns(unit, stmt));
        Liveness::over(cfg, |stmt| effects.of_stmt(unit, stmt), at_exit)
    }

    /// The same for any view of what statements do.
    pub(crate) fn over(cfg: Cfg<'p>, of_stmt: impl Fn(&Stmt) -> ModRef, at_exit: &BTreeSet<Loc>) -> Self {
        let step = |stmt: &Stmt| {
            let ModRef { exposed, overwritten, .. } = of_stmt(stmt);
            [exposed, overwritten]
        };
        Liveness::of_steps(cfg, step, at_exit)
    }
}

impl<'p, L: Copy + Ord + std::hash::Hash> Liveness<'p, L> {
    /// The same for locations of any kind, given those that each statement reads and those that it overwrites.
    pub(crate) fn of_steps(
        cfg: Cfg<'p>,
        mut step: impl FnMut(&Stmt) -> [BTreeSet<L>; 2],
        at_exit: &BTreeSet<L>,
    ) -> Self {
        let (mut locs, mut bit) = (Vec::new(), HashMap::new());
        let mut bits = |set: &BTreeSet<L>| -> Vec<usize> {
            let number = |&loc: &L| {
                *bit.entry(loc).or_insert_with(|| {
                    locs.push(loc);
                    locs.len() - 1
                })
            };
            set.iter().map(number).collect()
        };
        let mut steps = Vec::new();
        for node in cfg.graph.node_weights() {
            let [read, overwritten] = node.map(&mut step).unwrap_or_default();
            steps.push((bits(&read), bits(&overwritten)));
        }
        steps[cfg.exit.index()].0 = bits(at_exit);
        let mut this = Liveness { cfg, locs, bit, steps, live_in: Vec::new() };
        this.live_in = this.solve(|node| this.steps[node.index()].0.clone());
        this
    }

    fn solve(&self, reads: impl Fn(NodeIndex) -> Vec<usize>) -> Vec<FixedBitSet> {
        let graph = &self.cfg.graph;
        let mut live_in = vec![FixedBitSet::with_capacity(self.locs.len()); graph.node_count()];
        // Nodes were made from the last statement back, which is the order that settles fastest.
        let mut pending: BTreeSet<NodeIndex> = graph.node_indices().collect();
        while let Some(node) = pending.pop_first() {
            let mut live = FixedBitSet::with_capacity(self.locs.len());
            graph.neighbors(node).for_each(|next| live.union_with(&live_in[next.index()]));
            self.steps[node.index()].1.iter().for_each(|&bit| live.remove(bit));
            live.extend(reads(node));
            if live != live_in[node.index()] {
                live_in[node.index()] = live;
                pending.extend(graph.neighbors_directed(node, Direction::Incoming));
            }
        }
        live_in
    }

    fn set(&self, node: NodeIndex) -> BTreeSet<L> {
        self.live_in[node.index()].ones().map(|bit| self.locs[bit]).collect()
    }

    /// What may be read before it is overwritten.
    pub fn at_entry(&self) -> BTreeSet<L> {
        self.set(self.cfg.entry)
    }

    /// What may be read once a statement of the block has completed.
    pub fn after(&self, stmt: &Stmt) -> BTreeSet<L> {
        self.set(self.cfg.after(stmt))
    }

    pub fn is_live_after(&self, stmt: &Stmt, loc: L) -> bool {
        self.bit.get(&loc).is_some_and(|&bit| self.live_in[self.cfg.after(stmt).index()].contains(bit))
    }

    /// What is overwritten on every way through the block.
    pub fn overwritten(&self) -> BTreeSet<L> {
        let candidates: BTreeSet<usize> = self.steps.iter().flat_map(|step| step.1.iter().copied()).collect();
        let survives =
            self.solve(|node| candidates.iter().copied().take_while(|_| node == self.cfg.exit).collect());
        let killed = candidates.iter().filter(|&&bit| !survives[self.cfg.entry.index()].contains(bit));
        killed.map(|&bit| self.locs[bit]).collect()
    }
}
