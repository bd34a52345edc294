//! The thresholds of a loop whose work [screens](oxyc_analysis::plan::stages::Screening) what it logs.

use std::collections::HashMap;

use oxyc_analysis::operands::loads;
use oxyc_analysis::plan::stages::{Stages, Threshold};
use oxyc_ir::build::{self, Code};
use oxyc_ir::{BinaryOp, Expr, UnaryOp, Unit, harmless, visit};

pub struct Thresholds<'s> {
    all: Vec<&'s Threshold>,
    /// Their values at the start of the chunk.
    pub held: HashMap<&'s Expr, Expr>,
}

impl<'s> Thresholds<'s> {
    pub fn hold(unit: &mut Unit, stages: &'s Stages, code: &mut Code) -> Thresholds<'s> {
        let (mut all, mut held) = (Vec::new(), HashMap::new());
        visit::stmts(&stages.body, &mut |stmt| {
            let screen = stages.commit.regions.get(&stmt.id).and_then(|region| region.screen.as_ref());
            for threshold in screen.into_iter().flat_map(|screen| &screen.thresholds) {
                let value = harmless::expr(unit, &threshold.value);
                held.entry(&threshold.value).or_insert_with(|| code.hold(unit, "threshold", value));
                all.extend((!all.contains(&threshold)).then_some(threshold));
            }
        });
        Thresholds { all, held }
    }

    /// The condition that one may now be easier to pass than the work took it to be.
    pub fn has_slipped(&self, unit: &Unit) -> Expr {
        let tests = self.all.iter().flat_map(|Threshold { value, rises }| {
            let outside = loads(value).into_iter().filter_map(|place| harmless::is_outside(unit, place));
            let op = if *rises { BinaryOp::Ge } else { BinaryOp::Le };
            let holds = Expr::binary(op, value.clone(), self.held[value].clone());
            outside.chain([Expr::unary(UnaryOp::Not, holds)])
        });
        harmless::expr(unit, &build::any(tests))
    }
}
