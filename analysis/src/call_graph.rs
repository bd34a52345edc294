//! Who calls whom, through procedure arguments and foreign code too.

use std::collections::{BTreeSet, HashMap};

use oxyc_frontend::ir::{Arg, Call, Callee, Id, Program, StmtKind, Unit, UnitId, UnitKind, VarId, visit};
use petgraph::graphmap::DiGraphMap;

/// What lies outside the program under analysis.
#[derive(Clone, Debug, Default)]
pub struct Surroundings {
    /// Other files are still to come, so any exported unit may be called with anything.
    pub partial: bool,
    /// The symbols that foreign objects import or define.
    pub foreign_symbols: Vec<String>,
}

impl Surroundings {
    /// Whether foreign code knows the unit or `COMMON` block of this name.
    pub fn knows(&self, name: &str) -> bool {
        let symbol = if name.is_empty() { "__BLNK__".to_owned() } else { format!("{name}_") };
        self.partial || self.foreign_symbols.contains(&symbol)
    }
}

/// What a call may run.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Targets {
    pub units: BTreeSet<UnitId>,
    pub foreign: bool,
}

#[derive(Debug)]
pub struct CallGraph {
    /// Groups of units that call one another, callees before their callers.
    pub groups: Vec<Vec<UnitId>>,
    /// The units that foreign code may call.
    pub callbacks: BTreeSet<UnitId>,
    /// See [`Surroundings::partial`].
    pub partial: bool,
    graph: DiGraphMap<UnitId, ()>,
    passed: HashMap<(UnitId, VarId), Targets>,
    on_cycle: Vec<bool>,
}

pub fn calls_in(unit: &Unit) -> Vec<&Call> {
    let mut calls = Vec::new();
    visit::stmts(&unit.body, &mut |stmt| match &stmt.kind {
        StmtKind::Call(call) if !matches!(call.callee, Callee::Runtime(_)) => calls.push(call),
        _ => {}
    });
    calls
}

impl CallGraph {
    pub fn new(program: &Program, surroundings: &Surroundings) -> CallGraph {
        let known =
            |unit: &Unit| unit.exported && unit.kind == UnitKind::Procedure && surroundings.knows(&unit.name);
        let mut this = CallGraph {
            groups: Vec::new(),
            callbacks: program.units.entries().filter(|(_, unit)| known(unit)).map(|(id, _)| id).collect(),
            partial: surroundings.partial,
            graph: DiGraphMap::new(),
            passed: HashMap::new(),
            on_cycle: vec![false; program.units.len()],
        };
        let calls: Vec<_> = program.units.iter().map(calls_in).collect();
        while this.pass_procedures(program, &calls) {}
        for id in program.units.ids() {
            this.graph.add_node(id);
            for call in &calls[id.index()] {
                for callee in this.targets(id, &call.callee).units {
                    this.graph.add_edge(id, callee, ());
                }
            }
        }
        this.groups = petgraph::algo::kosaraju_scc(&this.graph);
        for group in &this.groups {
            for &id in group {
                this.on_cycle[id.index()] = group.len() > 1 || this.graph.contains_edge(id, id);
            }
        }
        this
    }

    /// Carries procedure arguments one call further, and says whether anything changed.
    fn pass_procedures(&mut self, program: &Program, calls: &[Vec<&Call>]) -> bool {
        let before = (self.passed.clone(), self.callbacks.len());
        for id in program.units.ids() {
            if self.callbacks.contains(&id) {
                for &param in &program.units[id].params {
                    if program.units[id].vars[param].storage == oxyc_frontend::ir::Storage::Procedure {
                        self.passed.entry((id, param)).or_default().foreign = true;
                    }
                }
            }
            for call in &calls[id.index()] {
                for (position, arg) in call.args.iter().enumerate() {
                    let Arg::Procedure(procedure, _) = arg else { continue };
                    let (given, callees) = (self.targets(id, procedure), self.targets(id, &call.callee));
                    if callees.foreign {
                        self.callbacks.extend(&given.units);
                    }
                    for callee in callees.units {
                        if let Some(&param) = program.units[callee].params.get(position) {
                            let known = self.passed.entry((callee, param)).or_default();
                            known.units.extend(&given.units);
                            known.foreign |= given.foreign;
                        }
                    }
                }
            }
        }
        before.0 != self.passed || before.1 != self.callbacks.len()
    }

    pub fn targets(&self, caller: UnitId, callee: &Callee) -> Targets {
        match callee {
            Callee::Unit(unit) => Targets { units: [*unit].into(), foreign: false },
            Callee::External(_) => Targets { units: BTreeSet::new(), foreign: true },
            Callee::Dummy(var) => self.passed.get(&(caller, *var)).cloned().unwrap_or_default(),
            Callee::Runtime(_) => Targets::default(),
        }
    }

    /// Whether the unit may call itself, directly or not.
    pub fn is_recursive(&self, unit: UnitId) -> bool {
        self.on_cycle[unit.index()]
    }

    pub fn reaches(&self, from: UnitId, to: UnitId) -> bool {
        petgraph::algo::has_path_connecting(&self.graph, from, to, None)
    }
}
