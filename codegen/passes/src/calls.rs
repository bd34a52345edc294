//! Where the calls of an SPMD program may lead, which decides what an emitter may assume across them.

use oxyc_ir::{Arg, Call, Callee, Effect, Program, SecondaryMap, StmtKind, Unit, UnitId, visit};
use petgraph::algo::tarjan_scc;
use petgraph::graphmap::DiGraphMap;

/// Every call in a unit.
pub fn calls(unit: &Unit) -> Vec<&Call> {
    let mut found = Vec::new();
    visit::stmts(&unit.body, &mut |stmt| {
        if let StmtKind::Call(call) = &stmt.kind {
            found.push(call);
        }
    });
    found
}

#[derive(Default)]
pub struct Calls {
    /// Whether the unit is passed as an argument.
    pub passed: SecondaryMap<UnitId, bool>,
    /// Whether it may be entered while it runs.
    pub reentrant: SecondaryMap<UnitId, bool>,
    /// Whether a call of it may move data between PEs.
    pub communicates: SecondaryMap<UnitId, bool>,
    /// The same of any dummy procedure or foreign routine.
    pub unknown_communicates: bool,
}

impl Calls {
    pub fn new(program: &Program) -> Calls {
        // `None` stands for whatever a dummy procedure or foreign routine turns out to be.
        let (mut this, mut graph) = (Calls::default(), DiGraphMap::<Option<UnitId>, ()>::new());
        for (id, unit) in program.units.iter() {
            graph.add_node(Some(id));
            if unit.exported {
                graph.add_edge(None, Some(id), ());
            }
            for call in calls(unit) {
                match &call.callee {
                    Callee::Unit(callee) => _ = graph.add_edge(Some(id), Some(*callee), ()),
                    Callee::Dummy(_) | Callee::External(_) => _ = graph.add_edge(Some(id), None, ()),
                    Callee::Runtime(function) => {
                        this.communicates[id] |= function.effect == Effect::Communicate
                    }
                }
                for arg in &call.args {
                    if let Arg::Procedure(Callee::Unit(passed), _) = *arg {
                        this.passed[passed] = true;
                        graph.add_edge(None, Some(passed), ());
                    }
                }
            }
        }
        // Callees come before their callers.
        for group in tarjan_scc(&graph) {
            let mut reached = group.iter().flat_map(|&node| graph.neighbors(node).chain([node]));
            let communicates =
                reached.any(|node| node.map_or(this.unknown_communicates, |id| this.communicates[id]));
            for &node in &group {
                let Some(id) = node else {
                    this.unknown_communicates = communicates;
                    continue;
                };
                this.communicates[id] = communicates;
                this.reentrant[id] =
                    program.units[id].recursive || group.len() > 1 || graph.contains_edge(node, node);
            }
        }
        this
    }
}
