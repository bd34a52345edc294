//! Which nests have their ranges tested, for the sake of the loop passes.

use std::collections::HashMap;

use oxyc_analysis::instance::Instance;
use oxyc_ir::{Stmt, StmtKind, VarId, Within};

use super::demand::wanted;
use super::{flow, fusion};
use crate::ranges::Demand;

/// For the loops that the function picks.
pub struct Transformations(pub fn(&Stmt) -> bool);

impl Demand for Transformations {
    fn nest(&self, block: &[Stmt]) -> usize {
        let is_nest = |stmt: &Stmt| {
            matches!(stmt.kind, StmtKind::Do(_))
                && (self.0)(stmt)
                && flow::is_quiet(std::slice::from_ref(stmt))
        };
        let mut count = usize::from(is_nest(&block[0]));
        while count > 0
            && let Some(next) =
                fusion::partner(&block[count - 1..]).filter(|&next| is_nest(&block[count - 1 + next]))
        {
            count += next;
        }
        count
    }

    fn wanted(&self, instance: &Instance, nest: &[Stmt]) -> HashMap<VarId, Within> {
        wanted(instance.unit(), nest)
    }
}
