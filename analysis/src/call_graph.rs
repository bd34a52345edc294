//! Who calls whom, through procedure arguments and foreign code too.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use crate::environment::LinkEnvironment;
use oxyc_ir::{
    Arg, Call, Callee, EntityRef, Program, StmtKind, Unit, UnitId, UnitKind, VarId, library, visit,
};
use petgraph::graphmap::DiGraphMap;

/// What a call may run.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Targets {
    pub units: BTreeSet<UnitId>,
    pub foreign: bool,
    /// The foreign routines. The empty name stands for one that foreign code has passed to us.
    pub externals: BTreeSet<String>,
}

impl Targets {
    fn external(name: &str) -> Targets {
        Targets { units: BTreeSet::new(), foreign: true, externals: [name.to_owned()].into() }
    }

    fn join(&mut self, other: &Targets) {
        self.units.extend(&other.units);
        self.foreign |= other.foreign;
        self.externals.extend(other.externals.iter().cloned());
    }
}

#[derive(Debug)]
pub struct CallGraph {
    /// Groups of units that call one another, callees before their callers.
    pub groups: Vec<Vec<UnitId>>,
    /// The units that foreign code may call.
    pub callbacks: BTreeSet<UnitId>,
    /// The procedures that are passed to each foreign routine.
    pub handed: BTreeMap<String, Targets>,
    /// See [`LinkEnvironment::partial`].
    pub partial: bool,
    graph: DiGraphMap<UnitId, ()>,
    passed: HashMap<(UnitId, VarId), Targets>,
    on_cycle: Vec<bool>,
    paths: Vec<usize>,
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
    pub fn new(program: &Program, environment: &LinkEnvironment) -> CallGraph {
        let known =
            |unit: &Unit| unit.exported && unit.kind == UnitKind::Procedure && environment.knows(&unit.name);
        let mut this = CallGraph {
            groups: Vec::new(),
            callbacks: program.units.iter().filter(|(_, unit)| known(unit)).map(|(id, _)| id).collect(),
            handed: BTreeMap::new(),
            partial: environment.partial,
            graph: DiGraphMap::new(),
            passed: HashMap::new(),
            on_cycle: vec![false; program.units.len()],
            paths: vec![1; program.units.len()],
        };
        let calls: Vec<_> = program.units.values().map(calls_in).collect();
        while this.pass_procedures(program, &calls) | this.point_to_procedures(program) {}
        for id in program.units.keys() {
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
                if !this.on_cycle[id.index()] {
                    let callees = calls[id.index()].iter().map(|call| this.targets(id, &call.callee).units);
                    let below =
                        callees.filter_map(|units| units.iter().map(|unit| this.paths[unit.index()]).max());
                    this.paths[id.index()] = below.fold(1, usize::saturating_add);
                }
            }
        }
        this
    }

    /// Carries procedure arguments one call further, and says whether anything changed.
    fn pass_procedures(&mut self, program: &Program, calls: &[Vec<&Call>]) -> bool {
        let before = (self.passed.clone(), self.callbacks.len());
        for id in program.units.keys() {
            if self.callbacks.contains(&id) {
                for &param in &program.units[id].params {
                    if program.units[id].vars[param].storage == oxyc_ir::Storage::Procedure {
                        self.passed.entry((id, param)).or_default().join(&Targets::external(""));
                    }
                }
            }
            for call in &calls[id.index()] {
                for (position, arg) in call.args.iter().enumerate() {
                    let Arg::Procedure(procedure, _) = arg else { continue };
                    let (given, callees) = (self.targets(id, procedure), self.targets(id, &call.callee));
                    for routine in callees.externals {
                        self.callbacks.extend(&given.units);
                        self.handed.entry(routine).or_default().join(&given);
                    }
                    for callee in callees.units {
                        if let Some(&param) = program.units[callee].params.get(position) {
                            self.passed.entry((callee, param)).or_default().join(&given);
                        }
                    }
                }
            }
        }
        before.0 != self.passed || before.1 != self.callbacks.len()
    }

    /// A call through an address may run foreign code, or any procedure whose address is taken. Says whether that
    /// has been found of more.
    fn point_to_procedures(&mut self, program: &Program) -> bool {
        let (mut taken, mut addresses) = (Targets::external(""), Vec::new());
        for (id, unit) in program.units.iter() {
            visit::stmts(&unit.body, &mut |stmt| {
                let StmtKind::Call(call) = &stmt.kind else { return };
                if let [Arg::Procedure(procedure, _)] = &call.args[..]
                    && call.callee == Callee::Runtime(&library::LOC)
                {
                    taken.join(&self.targets(id, procedure));
                }
                addresses.extend(call.addresses(unit).map(|var| (id, var)));
            });
        }
        let mut has_grown =
            taken.units.iter().fold(false, |has_grown, &unit| self.callbacks.insert(unit) | has_grown);
        if !taken.units.is_empty() {
            self.handed.entry(String::new()).or_default().join(&taken);
        }
        for address in addresses {
            has_grown |= self.passed.insert(address, taken.clone()).is_none_or(|earlier| earlier != taken);
        }
        has_grown
    }

    pub fn targets(&self, caller: UnitId, callee: &Callee) -> Targets {
        match callee {
            Callee::Unit(unit) => Targets { units: [*unit].into(), ..Targets::default() },
            Callee::External(name) => Targets::external(name),
            Callee::Dummy(var) => self.passed.get(&(caller, *var)).cloned().unwrap_or_default(),
            Callee::Runtime(_) => Targets::default(),
        }
    }

    /// Whether the call may run foreign code that is not pure, also by passing it to a pure routine.
    pub fn runs_once(&self, program: &Program, caller: UnitId, call: &Call) -> bool {
        let is_impure = |targets: &Targets| {
            targets.externals.iter().any(|name| !name.is_empty() && !program.foreign.is_pure(name))
        };
        let passes_impure =
            |arg: &Arg| matches!(arg, Arg::Procedure(given, _) if is_impure(&self.targets(caller, given)));
        let targets = self.targets(caller, &call.callee);
        is_impure(&targets) || targets.foreign && call.args.iter().any(passes_impure)
    }

    /// Whether the unit may call itself, directly or not.
    pub fn is_recursive(&self, unit: UnitId) -> bool {
        self.on_cycle[unit.index()]
    }

    /// Whether so many paths of calls start at the unit that going down each of them costs too much.
    /// Their number can double with each level of calls. A path ends at a recursive unit.
    pub fn has_many_paths(&self, unit: UnitId) -> bool {
        const MOST_PATHS: usize = 64;
        self.paths[unit.index()] > MOST_PATHS
    }

    pub fn reaches(&self, from: UnitId, to: UnitId) -> bool {
        petgraph::algo::has_path_connecting(&self.graph, from, to, None)
    }
}
