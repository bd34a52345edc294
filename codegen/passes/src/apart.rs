//! A run-time test that some statements reach different storage by different names.

use std::collections::{BTreeMap, BTreeSet};

use oxyc_analysis::alias_classes::Loc;
use oxyc_analysis::instance::Instance;
use oxyc_analysis::neighbours::addresses_reached;
use oxyc_ir::build::{self, Code};
use oxyc_ir::{BinaryOp, Block, Expr, Stmt, StmtKind, Unit};

pub struct ApartTest {
    /// The address of the first byte that each name reaches, and that after the last.
    ranges: BTreeMap<Loc, [Expr; 2]>,
    pairs: BTreeSet<[Loc; 2]>,
}

impl ApartTest {
    /// `None` if what a name of one of the pairs reaches cannot be worked out before the statements.
    pub fn new<'p>(
        instance: &Instance<'_, 'p>,
        stmts: &'p [Stmt],
        pairs: BTreeSet<[Loc; 2]>,
    ) -> Option<ApartTest> {
        let ranges = addresses_reached(instance, stmts, &pairs.iter().flatten().copied().collect())?;
        Some(ApartTest { ranges, pairs })
    }

    /// Code that runs one version of the statements if each pair is apart, and otherwise the other.
    pub fn choose(mut self, unit: &mut Unit, apart: Stmt, otherwise: Block) -> Block {
        if self.pairs.is_empty() {
            return vec![apart];
        }
        let mut code = Code::new(apart.span);
        for (end, name) in self.ranges.values_mut().flat_map(|range| range.iter_mut().zip(["from", "to"])) {
            *end = code.hold(unit, name, end.clone());
        }
        let precedes = |a: Loc, b: Loc| {
            Expr::binary(BinaryOp::Le, self.ranges[&a][1].clone(), self.ranges[&b][0].clone())
        };
        let holds = build::all(self.pairs.iter().map(|&[a, b]| build::any([precedes(a, b), precedes(b, a)])));
        code.push(StmtKind::If(holds, vec![apart], otherwise));
        code.block
    }
}
