//! The control flow graph of a block.

use std::cell::LazyCell;
use std::collections::{HashMap, HashSet};
use std::ops::Range;

use oxyc_ir::{Do, LabelId, Stmt, StmtId, StmtKind, visit};
use petgraph::graph::{DiGraph, NodeIndex};

pub struct Cfg<'p> {
    /// A node stands for what a statement does itself, apart from its blocks; or for a mere join.
    pub graph: DiGraph<Option<&'p Stmt>, ()>,
    pub entry: NodeIndex,
    /// Reached by running off the end, returning, or jumping out of the block.
    pub exit: NodeIndex,
    after: HashMap<StmtId, NodeIndex>,
}

struct Builder<'p, 'f> {
    cfg: Cfg<'p>,
    labels: HashMap<LabelId, NodeIndex>,
    jumps: Vec<(NodeIndex, LabelId)>,
    stops: &'f dyn Fn(&Stmt) -> bool,
}

impl<'p> Cfg<'p> {
    /// `stops` tells which calls never return.
    pub fn new(block: &'p [Stmt], stops: &dyn Fn(&Stmt) -> bool) -> Cfg<'p> {
        let mut graph = DiGraph::new();
        let exit = graph.add_node(None);
        let cfg = Cfg { graph, entry: exit, exit, after: HashMap::new() };
        let mut builder = Builder { cfg, labels: HashMap::new(), jumps: Vec::new(), stops };
        builder.cfg.entry = builder.block(block, exit);
        for (from, label) in builder.jumps {
            builder.cfg.graph.add_edge(from, builder.labels.get(&label).copied().unwrap_or(exit), ());
        }
        builder.cfg
    }

    /// Where control goes when the statement completes without a jump.
    pub fn after(&self, stmt: &Stmt) -> NodeIndex {
        self.after[&stmt.id]
    }
}

impl<'p> Builder<'p, '_> {
    fn block(&mut self, block: &'p [Stmt], next: NodeIndex) -> NodeIndex {
        block.iter().rev().fold(next, |next, stmt| self.stmt(stmt, next))
    }

    fn stmt(&mut self, stmt: &'p Stmt, next: NodeIndex) -> NodeIndex {
        let node = self.cfg.graph.add_node(Some(stmt));
        self.cfg.after.insert(stmt.id, next);
        self.jumps.extend(stmt.targets().into_iter().map(|label| (node, label)));
        let successors = match &stmt.kind {
            StmtKind::Goto(_) => Vec::new(),
            StmtKind::Call(_) if (self.stops)(stmt) => Vec::new(),
            StmtKind::Return => vec![self.cfg.exit],
            StmtKind::If(_, then, otherwise) => vec![self.block(then, next), self.block(otherwise, next)],
            StmtKind::While(_, body) => vec![self.block(body, node), next],
            StmtKind::ParBlock(body) | StmtKind::On(_, body) => vec![self.block(body, next)],
            StmtKind::Do(counted) => {
                let latch = self.cfg.graph.add_node(None);
                let body = self.block(&counted.body, latch);
                self.cfg.graph.extend_with_edges([(latch, body), (latch, next)]);
                vec![if constant_trips(counted).is_some_and(|trips| trips > 0) { body } else { latch }]
            }
            StmtKind::Label(label) => {
                self.labels.insert(*label, node);
                vec![next]
            }
            _ => vec![next],
        };
        self.cfg.graph.extend_with_edges(successors.into_iter().map(|to| (node, to)));
        node
    }
}

pub fn constant_trips(counted: &Do) -> Option<i64> {
    let (start, end, step) = (counted.start.as_int()?, counted.end.as_int()?, counted.step.as_int()?);
    Some(end.checked_sub(start)?.checked_add(step)?.checked_div(step)?.max(0))
}

pub fn labels(block: &[Stmt]) -> HashSet<LabelId> {
    let mut labels = HashSet::new();
    visit::stmts(block, &mut |stmt| {
        if let StmtKind::Label(label) = stmt.kind {
            labels.insert(label);
        }
    });
    labels
}

/// The first statement in the block that leaves it by a jump or a `RETURN`.
pub fn escape(block: &[Stmt]) -> Option<&Stmt> {
    let (labels, mut found) = (LazyCell::new(|| labels(block)), None);
    visit::stmts(block, &mut |stmt| {
        let leaves = || stmt.kind == StmtKind::Return || stmt.targets().iter().any(|to| !labels.contains(to));
        found = found.or_else(|| leaves().then_some(stmt));
    });
    found
}

/// The runs of a block's statements that jumps tie together, and whether one of the jumps goes back.
pub fn tangles(block: &[Stmt]) -> Vec<(Range<usize>, bool)> {
    let label = |(at, stmt): (usize, &Stmt)| {
        if let StmtKind::Label(label) = stmt.kind { Some((label, at)) } else { None }
    };
    let labels: HashMap<_, _> = block.iter().enumerate().filter_map(label).collect();
    let mut spans = Vec::new();
    for (at, stmt) in block.iter().enumerate().filter(|_| !labels.is_empty()) {
        visit::stmts(std::slice::from_ref(stmt), &mut |inner| {
            let targets = inner.targets().into_iter().filter_map(|target| labels.get(&target));
            spans.extend(targets.map(|&to| (at.min(to)..at.max(to) + 1, to < at)));
        });
    }
    spans.sort_by_key(|span| span.0.start);
    let mut tangles: Vec<(Range<usize>, bool)> = Vec::new();
    for (span, loops) in spans {
        match tangles.last_mut().filter(|last| span.start < last.0.end) {
            Some(last) => *last = (last.0.start..last.0.end.max(span.end), last.1 || loops),
            None => tangles.push((span, loops)),
        }
    }
    tangles
}
