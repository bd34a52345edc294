//! A stand-in for a loop's work stage, which the planner can judge though the program has not been rewritten.

use oxyc_ir::{DimDistribution, Do, LoopDirective, Sharing, Stmt, StmtKind, Tentative, VarId};

use super::Stages;
use crate::instance::Instance;

impl Stages {
    /// The variables that the lead and the commit look after.
    pub fn serial_vars(&self, instance: &Instance) -> Vec<VarId> {
        let deferred = self.commit.locs.iter().filter_map(|&loc| instance.var_of(loc));
        self.lead.state.iter().copied().chain(deferred).collect()
    }

    /// The loop without its exits, as a tentative `LOOP` to which those variables are private. It has the loop's id.
    pub fn trial(
        self,
        instance: &Instance,
        stmt: &Stmt,
        counted: &Do,
        distribution: DimDistribution,
    ) -> Stmt {
        let tentative = Tentative {
            kept: Vec::new(),
            may_fail: true,
            may_overshoot: self.may_overshoot,
            has_neighbours: self.has_neighbours,
            has_test: self.test.is_some(),
            own: self.serial_vars(instance),
        };
        let plain = LoopDirective::plain(Sharing::Distributed(distribution), stmt.span);
        let directive =
            LoopDirective { tentative: Some(tentative), ..counted.directive.clone().unwrap_or(plain) };
        let work = Do { body: self.body, directive: Some(directive), ..counted.clone() };
        Stmt { id: stmt.id, span: stmt.span, kind: StmtKind::Do(Box::new(work)) }
    }
}
