//! A run-time test that some statements reach different storage by different names.

use std::collections::{BTreeMap, BTreeSet};

use oxyc_analysis::alias_classes::{AliasClassId, Loc, Root};
use oxyc_analysis::aliases::Aliases;
use oxyc_analysis::effects::Effects;
use oxyc_analysis::footprint::Purpose;
use oxyc_analysis::instance::Instance;
use oxyc_analysis::neighbours::addresses_reached;
use oxyc_ir::build::{self, Code};
use oxyc_ir::{BinaryOp, Block, Expr, Stmt, StmtKind, Unit, UnitId};

pub struct ApartTest {
    /// The address of the first byte that each name reaches, and that after the last.
    ranges: BTreeMap<Loc, [Expr; 2]>,
    pairs: BTreeSet<[Loc; 2]>,
}

impl ApartTest {
    /// `None` if what a name of one of the pairs reaches cannot be worked out before the statements. The `purpose`
    /// says whether calls are followed.
    pub fn new<'p>(
        instance: &Instance<'_, 'p>,
        stmts: &'p [Stmt],
        pairs: BTreeSet<[Loc; 2]>,
        purpose: Purpose,
    ) -> Option<ApartTest> {
        let locs: BTreeSet<Loc> = pairs.iter().flatten().copied().collect();
        let ranges = if locs.is_empty() {
            BTreeMap::new()
        } else {
            addresses_reached(instance, stmts, &locs, purpose)?
        };
        Some(ApartTest { ranges, pairs })
    }

    /// That each pair is apart, after the code that this adds. `None` if there are no pairs.
    pub fn condition(mut self, unit: &mut Unit, code: &mut Code) -> Option<Expr> {
        self.pairs.first()?;
        for (end, name) in self.ranges.values_mut().flat_map(|range| range.iter_mut().zip(["from", "to"])) {
            *end = code.hold(unit, name, end.clone());
        }
        let precedes = |a: Loc, b: Loc| {
            Expr::binary(BinaryOp::Le, self.ranges[&a][1].clone(), self.ranges[&b][0].clone())
        };
        Some(build::all(self.pairs.iter().map(|&[a, b]| build::any([precedes(a, b), precedes(b, a)]))))
    }

    /// Code that runs one version of the statements if each pair is apart, and otherwise the other.
    pub fn choose(self, unit: &mut Unit, apart: Stmt, otherwise: Block) -> Block {
        let mut code = Code::new(apart.span);
        let Some(holds) = self.condition(unit, &mut code) else { return vec![apart] };
        code.push(StmtKind::If(holds, vec![apart], otherwise));
        code.block
    }
}

/// The pairs of a location from each set that may lie in one area, each with two members of it that they may be.
pub fn neighbours(
    effects: &Effects,
    aliases: &Aliases,
    unit: UnitId,
    some: &BTreeSet<Loc>,
    others: &BTreeSet<Loc>,
) -> Vec<([Loc; 2], [AliasClassId; 2])> {
    let classes = |loc: Loc| {
        let class = |root| if let Root::Class(class) = root { Some(class) } else { None };
        aliases.roots(effects, unit, loc).into_iter().filter_map(class)
    };
    let mut found = Vec::new();
    for &own in some {
        for &other in others.iter().filter(|&&other| other != own) {
            for (a, b) in classes(own).flat_map(|a| classes(other).map(move |b| (a, b))) {
                found.extend(
                    effects.classes.neighbours(a).any(|each| each == b).then_some(([own, other], [a, b])),
                );
            }
        }
    }
    found
}
